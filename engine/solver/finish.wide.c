#include "solver/finish.h"

#include "solver/flight.h"
#include "solver/freezing.h"
#include "solver/spin.h"
#include "solver/turning.h"

SCREE_INLINE scree_movement read_movement(const scree_pass *pass, const uint32_t *at,
                                          bool kinematic)
{
    if (kinematic) {
        scree_wide_velocity velocity = gather_velocity(pass->bodies->rows.velocity, at);
        scree_lanes dt = lanes_splat(pass->step->dt);
        return (scree_movement){velocity, wide3_scale(velocity.linear, dt),
                                wide3_scale(velocity.angular, dt)};
    }
    scree_wide_velocity shift = gather_velocity(pass->motions.shift, at);
    return (scree_movement){gather_velocity(pass->motions.velocity, at), shift.linear,
                            shift.angular};
}

SCREE_INLINE scree_wide4 turn_bodies(const scree_pass *pass, const uint32_t *at, scree_ints flags,
                                     bool kinematic, scree_movement *moved)
{
    scree_wide4 before = SCREE_GATHER(pass->bodies->rows.rotation, at);
    scree_mask turned = lanes_positive(wide3_dot(moved->turn, moved->turn));
    if (!mask_any(turned | ints_have(flags, SCREE_IS_ANISOTROPIC))) {
        return before;
    }
    scree_wide4 turn = wide_quat_from_turn(moved->turn);
    scree_wide4 after = wide_quat_mul(turn, before);
    scree_mask followed = mask_from_bits(kinematic ? 0 : turning_lanes(pass, at));
    scree_mask anisotropic = ints_have(flags, SCREE_IS_ANISOTROPIC) & ~followed;
    if (mask_any(anisotropic) && !pass->step->settings.planar) {
        scree_wide_principal principal = gather_principal(pass->bodies, at);
        scree_wide4 tumbled = before;
        scree_wide3 spin = wide3_keep(anisotropic, moved->velocity.angular);
        spin_anisotropic(&principal, &tumbled, &spin, turn, pass->step->dt);
        after = wide4_select(anisotropic, tumbled, after);
        moved->velocity.angular = wide3_select(anisotropic, spin, moved->velocity.angular);
    }
    if (mask_any(followed)) {
        after = wide4_select(followed, gather_rotations(pass, at, true), after);
    }
    return wide4_select(turned, wide_quat_normalise(after), before);
}

/* A motion that only decays is ended before its square is denormal, which some processors are very
 * slow at. */
SCREE_INLINE scree_wide3 unless_negligible(scree_wide3 velocity, scree_lanes least)
{
    scree_wide3 size = wide3_abs(velocity);
    return (scree_wide3){lanes_keep(~lanes_less(size.x, least), velocity.x),
                         lanes_keep(~lanes_less(size.y, least), velocity.y),
                         lanes_keep(~lanes_less(size.z, least), velocity.z)};
}

scree_outcome SCREE_WIDE(scree_solver_finish_block)(const scree_solver *solver, uint32_t index)
{
    scree_range block = solver->rows_of_blocks[index].items;
    const scree_pass *pass = &solver->tiers[0].pass;
    const scree_rows rows = pass->bodies->rows;
    bool kinematic = rows.tag[block.first].flags & SCREE_IS_KINEMATIC;
    scree_outcome outcome = {0};
    if (!kinematic) {
        scree_end_free_flight(solver, index);
    }
    for (uint32_t first = block.first; first < block.end; first += SCREE_LANES) {
        uint32_t at[SCREE_LANES];
        lane_indices(at, first, block.end);
        uint32_t count = index_min(SCREE_LANES, block.end - first);
        scree_ints flags = gather_tag(&rows, at).flags;
        scree_movement moved = read_movement(pass, at, kinematic);
        scree_mask sound = stays_in_range(&rows, at, &moved) & ~ints_have(flags, SCREE_IS_FROZEN);
        freeze_unless(sound, &moved, &flags);
        scree_wide4 rotation = turn_bodies(pass, at, flags, kinematic, &moved);
        sound = is_rotation(rotation);
        if (freeze_unless(sound, &moved, &flags)) {
            rotation = wide4_select(sound, rotation, SCREE_GATHER(rows.rotation, at));
        }
        SCREE_SCATTER(rows.rotation, at, rotation);
        scree_wide3 motion = wide3_add(wide3_abs(moved.shift), wide3_abs(moved.turn));
        flags = (flags & ~SCREE_HAS_MOVED) |
                (lanes_positive(motion.x + motion.y + motion.z) & SCREE_HAS_MOVED);
        scree_lanes least = lanes_splat(kinematic ? 0 : SCREE_NEGLIGIBLE_MOTION / pass->step->dt);
        moved.velocity.linear =
            unless_negligible(moved.velocity.linear,
                              lanes_min(least * moved.velocity.radius,
                                        lanes_splat(SCREE_NEGLIGIBLE_MOTION * pass->unit_speed)));
        moved.velocity.angular = unless_negligible(
            moved.velocity.angular,
            lanes_min(least, SCREE_NEGLIGIBLE_MOTION * pass->unit_speed / moved.velocity.radius));
        scatter_velocity(rows.velocity, at, &moved.velocity);
        for (uint32_t lane = 0; lane < count; lane++) {
            uint32_t row = first + lane;
            rows.position[row] = point_add(rows.position[row], wide3_lane(&moved.shift, lane));
            if (SCREE_RARELY(flags[lane] & SCREE_HAS_FORCE)) {
                rows.history[row].still_time = 0;
            }
            rows.tag[row].flags = (uint32_t)flags[lane] & ~(uint32_t)SCREE_HAS_FORCE;
            outcome.flags |= (uint32_t)flags[lane];
        }
        scree_lanes squares = wide3_dot(moved.velocity.linear, moved.velocity.linear) +
                              wide3_dot(moved.velocity.angular, moved.velocity.angular);
        outcome.moving_count +=
            kinematic ? count_bits(mask_bits(lanes_positive(squares)) & bits_first(count)) : count;
    }
    return outcome;
}
