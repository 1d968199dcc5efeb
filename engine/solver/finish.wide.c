#include "solver/finish.h"

#include "solver/spin.h"

typedef struct movement {
    scree_wide_velocity velocity;
    scree_wide3 shift, turn;
} movement;

SCREE_INLINE movement read_movement(const scree_pass *pass, const uint32_t *at, bool kinematic)
{
    if (kinematic) {
        scree_wide_velocity velocity = gather_velocity(pass->bodies->rows.velocity, at);
        scree_lanes dt = lanes_splat(pass->step->dt);
        return (movement){velocity, wide3_scale(velocity.linear, dt),
                          wide3_scale(velocity.angular, dt)};
    }
    scree_wide_velocity shift = gather_velocity(pass->motions.shift, at);
    return (movement){gather_velocity(pass->motions.velocity, at), shift.linear, shift.angular};
}

SCREE_INLINE scree_wide4 turn_bodies(const scree_pass *pass, const uint32_t *at, scree_ints flags,
                                     movement *moved)
{
    scree_wide4 before = SCREE_GATHER(pass->bodies->rows.rotation, at);
    scree_wide4 turn = wide_quat_from_turn(moved->turn);
    scree_wide4 after = wide_quat_mul(turn, before);
    scree_mask anisotropic = ints_have(flags, SCREE_IS_ANISOTROPIC);
    if (mask_any(anisotropic) && !pass->step->settings.planar) {
        scree_wide_principal principal = gather_principal(pass->bodies, at);
        scree_wide4 tumbled = before;
        scree_wide3 spin = wide3_keep(anisotropic, moved->velocity.angular);
        spin_anisotropic(&principal, &tumbled, &spin, turn, ints_have(flags, SCREE_HAS_JOINTS),
                         pass->step->dt);
        after = wide4_select(anisotropic, tumbled, after);
        moved->velocity.angular = wide3_select(anisotropic, spin, moved->velocity.angular);
    }
    scree_mask turned = lanes_positive(wide3_dot(moved->turn, moved->turn));
    return wide4_select(turned, wide_quat_normalise(after), before);
}

/* Floats are 64 m apart at the limit, so there the doubles decide. */
static scree_mask ends_in_range(const scree_rows *rows, const uint32_t *at,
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
                                       const movement *moved)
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
SCREE_INLINE bool freeze_unless(scree_mask sound, movement *moved, scree_ints *flags)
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

/* Pushing out moves a body without leaving it a velocity, so the shift counts too. */
SCREE_INLINE uint32_t still_lanes(const movement *moved, float dt)
{
    scree_lanes radius = moved->velocity.radius;
    scree_lanes speed =
        wide3_length(moved->velocity.linear) + wide3_length(moved->velocity.angular) * radius;
    scree_lanes travel = wide3_length(moved->shift) + wide3_length(moved->turn) * radius;
    scree_lanes limit =
        lanes_min(lanes_splat(SCREE_MAX_STILL_SPEED), SCREE_STILL_RADII_PER_SECOND * radius);
    return mask_bits(lanes_less(speed, limit) & lanes_less(travel, limit * dt));
}

static uint32_t count_stillness(scree_history *histories, uint32_t count, uint32_t still, float dt)
{
    uint32_t drowsy = 0;
    for (uint32_t lane = 0; lane < count; lane++) {
        float *time = &histories[lane].still_time;
        *time = still >> lane & 1 ? *time + dt : 0;
        drowsy += *time >= SCREE_TIME_TO_SLEEP;
    }
    return drowsy;
}

/* A body that moved less than half its inner radius cannot have put its centre through anything,
 * unless it was stopped in the way of a carrier. */
SCREE_INLINE uint32_t lanes_to_watch(const scree_pass *pass, const uint32_t *at, scree_ints flags,
                                     const movement *moved)
{
    const scree_rows *rows = &pass->bodies->rows;
    scree_wide3 coast = wide3_of(gather_linear(rows->velocity, at));
    scree_lanes travel =
        lanes_max(wide3_length(moved->shift), wide3_length(coast) * pass->step->dt);
    if (mask_any(ints_have(flags, SCREE_KIND_BITS))) {
        travel +=
            wide3_length(moved->turn) * (moved->velocity.radius - gather_extent(rows, at).rounding);
    }
    return mask_bits(lanes_greater(travel, 0.5F * gather_surface(rows, at).size) |
                     ints_have(flags, SCREE_IS_BULLET));
}

scree_outcome SCREE_WIDE(scree_solver_finish_block)(const scree_solver *solver, scree_range block)
{
    const scree_pass *pass = &solver->pass;
    const scree_rows rows = pass->bodies->rows;
    bool kinematic = rows.tag[block.first].flags & SCREE_IS_KINEMATIC;
    scree_outcome outcome = {0};
    if (kinematic) {
        memset(pass->watched + block.first, 0, block.end - block.first);
    }
    for (uint32_t first = block.first; first < block.end; first += SCREE_LANES) {
        uint32_t at[SCREE_LANES];
        lane_indices(at, first, block.end);
        uint32_t count = index_min(SCREE_LANES, block.end - first);
        scree_ints flags = gather_tag(&rows, at).flags;
        movement moved = read_movement(pass, at, kinematic);
        scree_mask sound = stays_in_range(&rows, at, &moved) & ~ints_have(flags, SCREE_IS_FROZEN);
        freeze_unless(sound, &moved, &flags);
        scree_wide4 rotation = turn_bodies(pass, at, flags, &moved);
        sound = is_rotation(rotation);
        if (freeze_unless(sound, &moved, &flags)) {
            rotation = wide4_select(sound, rotation, SCREE_GATHER(rows.rotation, at));
        }
        SCREE_SCATTER(rows.rotation, at, rotation);
        uint32_t watch = lanes_to_watch(pass, at, flags, &moved);
        scatter_velocity(rows.velocity, at, &moved.velocity);

        uint32_t swept = kinematic
                             ? 0
                             : mask_bits(~ints_have(flags, SCREE_IS_UNSWEPT | SCREE_IS_SENSOR |
                                                               SCREE_IS_FROZEN));
        for (uint32_t lane = 0; lane < count; lane++) {
            uint32_t row = first + lane;
            rows.position[row] = point_add(rows.position[row], wide3_lane(&moved.shift, lane));
            rows.tag[row].flags = (uint32_t)flags[lane] & ~(uint32_t)SCREE_HAS_FORCE;
            outcome.flags |= (uint32_t)flags[lane];
            pass->watched[row] =
                (uint8_t)((pass->watched[row] | watch >> lane) & swept >> lane & 1);
            outcome.watched_count += pass->watched[row];
        }

        scree_lanes squares = wide3_dot(moved.velocity.linear, moved.velocity.linear) +
                              wide3_dot(moved.velocity.angular, moved.velocity.angular);
        outcome.moving_count +=
            kinematic ? count_bits(mask_bits(lanes_positive(squares)) & bits_first(count)) : count;
        if (pass->step->settings.sleeping && !kinematic) {
            uint32_t still =
                still_lanes(&moved, pass->step->dt) & ~mask_bits(ints_have(flags, SCREE_HAS_FORCE));
            outcome.drowsy_count +=
                count_stillness(rows.history + first, count, still, pass->step->dt);
        }
    }
    return outcome;
}
