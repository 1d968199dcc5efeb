/* Bodies with locked axes, in a batch of contacts or joints. A locked turn is missing from the
 * inverse inertia (see bodies/inertia.h), and a locked direction from what an impulse does to the
 * centre. So a locked velocity is never anything but zero. */
#ifndef SCREE_SOLVER_LOCKS_H
#define SCREE_SOLVER_LOCKS_H

#include "bodies/inertia.h"

/* Locks may leave an impulse nothing to move. So each response has at least this share of the
 * centres' free one, and a contact with no more than that is left out: 0.6 degrees from locked. */
#define SCREE_LEAST_FREEDOM 1e-4F

typedef struct scree_pair_locks {
    bool any;
    uint8_t of[2][SCREE_LANES]; /* SCREE_LOCK_ bits, of side a and b; valid if there are any */
} scree_pair_locks;

static inline void load_pair_locks(scree_pair_locks *locks, const scree_bodies *bodies,
                                   const uint32_t *a, const uint32_t *b)
{
    scree_ints flags = gather_tag(&bodies->rows, a).flags | gather_tag(&bodies->rows, b).flags;
    locks->any = mask_any(ints_have(flags, SCREE_HAS_LOCKS));
    for (int lane = 0; locks->any && lane < SCREE_LANES; lane++) {
        locks->of[0][lane] = (uint8_t)bodies_locks(bodies, a[lane]);
        locks->of[1][lane] = (uint8_t)bodies_locks(bodies, b[lane]);
    }
}

SCREE_INLINE scree_ints side_locks(const scree_pair_locks *locks, int side)
{
#define LOCKS(lane) locks->of[side][lane]
    return (scree_ints){SCREE_EACH_LANE(LOCKS)};
#undef LOCKS
}

SCREE_INLINE scree_mask locked_lanes(const scree_pair_locks *locks)
{
    return ints_have(side_locks(locks, 0) | side_locks(locks, 1), UINT8_MAX);
}

/* b's centre gets the impulse, and a's the opposite. */
SCREE_INLINE void push_centres(scree_wide_velocity *a, scree_wide_velocity *b,
                               const scree_pair_locks *locks, scree_wide3 impulse)
{
    scree_wide3 on_a = impulse;
    scree_wide3 on_b = impulse;
    if (SCREE_RARELY(locks->any)) {
        on_a = wide3_unlocked(impulse, side_locks(locks, 0));
        on_b = wide3_unlocked(impulse, side_locks(locks, 1));
    }
    a->linear = wide3_sub_scaled(a->linear, on_a, a->inverse_mass);
    b->linear = wide3_add_scaled(b->linear, on_b, b->inverse_mass);
}

/* The speed at which a unit impulse along each world axis parts the centres, if there are locks. */
static inline scree_wide3 centres_response(const scree_pair_locks *locks, scree_lanes of_a,
                                           scree_lanes of_b)
{
    scree_lanes least = SCREE_LEAST_FREEDOM * (of_a + of_b);
    return wide3_max(
        wide3_add(wide3_unlocked((scree_wide3){of_a, of_a, of_a}, side_locks(locks, 0)),
                  wide3_unlocked((scree_wide3){of_b, of_b, of_b}, side_locks(locks, 1))),
        (scree_wide3){least, least, least});
}

/* From 0, if a push along `normal` at `arm` cannot move the body, to 1 or more. */
static inline scree_lanes freedom_at(const scree_wide_velocity *body, scree_ints locks,
                                     scree_wide3 arm, scree_wide3 normal)
{
    scree_wide3 along = wide3_unlocked(normal, locks);
    scree_wide3 about = wide3_unlocked(wide3_scale(wide3_cross(arm, normal), 1.0F / body->radius),
                                       locks / SCREE_LOCK_TURN_X);
    return lanes_keep(lanes_positive(body->inverse_mass),
                      wide3_dot(along, along) + wide3_dot(about, about));
}

#endif
