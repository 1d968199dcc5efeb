/* A body that leaves the range of coordinates or of floats keeps its old pose, and is frozen. */
#ifndef SCREE_SOLVER_FREEZING_H
#define SCREE_SOLVER_FREEZING_H

#include "bodies/bodies.h"

/* What a step has done to eight bodies. */
typedef struct scree_movement {
    scree_wide_velocity velocity;
    scree_wide3 shift, turn;
} scree_movement;

/* Floats are 64 m apart at the limit, so there the doubles decide. */
static inline scree_mask ends_in_range(const scree_rows *rows, const uint32_t *at,
                                       const scree_wide3 *shift)
{
    uint32_t bits = 0;
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        scree_point end = point_add(rows->position[at[lane]], wide3_lane(shift, lane));
        bool inside = fabs(end.x) <= SCREE_MAX_COORDINATE && fabs(end.y) <= SCREE_MAX_COORDINATE &&
                      fabs(end.z) <= SCREE_MAX_COORDINATE;
        bits |= (uint32_t)inside << lane;
    }
    return mask_from_bits(bits);
}

/* NaN fails every comparison. */
SCREE_INLINE scree_mask stays_in_range(const scree_rows *rows, const uint32_t *at,
                                       const scree_movement *moved)
{
    scree_wide3 place = wide3_abs(
        wide3_add(wide3_from_origin(rows->position, at, (scree_point){0, 0, 0}), moved->shift));
    scree_mask inside =
        lanes_less(place.x + place.y + place.z, lanes_splat(0.5F * (float)SCREE_MAX_COORDINATE));
    if (SCREE_RARELY(mask_any(~inside))) {
        inside = ends_in_range(rows, at, &moved->shift);
    }
    scree_lanes squares = wide3_dot(moved->velocity.linear, moved->velocity.linear) +
                          wide3_dot(moved->velocity.angular, moved->velocity.angular) +
                          wide3_dot(moved->turn, moved->turn);
    return inside & lanes_less(squares, lanes_splat(SCREE_HUGE));
}

/* A turn of some 1e8 radians in one step overflows its quaternion. */
SCREE_INLINE scree_mask is_rotation(scree_wide4 q)
{
    scree_lanes square = wide3_dot(wide3_of(q), wide3_of(q)) + q.w * q.w;
    return lanes_less(lanes_abs(square - 1), lanes_splat(1e-4F));
}

/* Returns whether any body was frozen. */
SCREE_INLINE bool freeze_unless(scree_mask sound, scree_movement *moved, scree_ints *flags)
{
    if (!SCREE_RARELY(mask_any(~sound))) {
        return false;
    }
    moved->velocity.linear = wide3_keep(sound, moved->velocity.linear);
    moved->velocity.angular = wide3_keep(sound, moved->velocity.angular);
    moved->shift = wide3_keep(sound, moved->shift);
    moved->turn = wide3_keep(sound, moved->turn);
    *flags |= ~sound & SCREE_IS_FROZEN;
    return true;
}

#endif
