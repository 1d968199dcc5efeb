#include "continuous/watch.h"

#include "bodies/state.h"
#include "continuous/bends.h"

/* In radii a step: a slower ball passes the corners of a bend one at a time. This one is watched if
 * two lay ahead. Other shapes meet several surfaces whenever they tumble, and count only when they
 * are fast. */
#define BRISK_TRAVEL 0.1F

/* Two that have each left their box by this much, and by half their margin, may overlap too far. */
SCREE_INLINE scree_mask has_left_box(const scree_step *step, scree_wide3 coast, scree_wide3 shift,
                                     scree_lanes size)
{
    scree_vec3 fall = vec3_scale(acting_gravity(&step->settings), step->dt * step->dt);
    scree_wide3 both = wide3_add(coast, wide3_splat(fall));
    scree_wide3 back = wide3_min(wide3_zero(), wide3_min(coast, both));
    scree_wide3 forth = wide3_max(wide3_zero(), wide3_max(coast, both));
    scree_wide3 out = wide3_sub(shift, wide3_max(back, wide3_min(shift, forth)));
    scree_lanes allowed = 0.5F * (struck_depth(step) * size + wide_margin_for(size));
    return lanes_greater(wide3_dot(out, out), allowed * allowed);
}

/* A body that moved less than half its inner radius cannot have put its centre through anything,
 * unless it was stopped in the way of a carrier. A point that swings through an angle leaves its
 * tangent by half the angle times the swing. */
SCREE_INLINE scree_ints reasons_to_watch(const scree_colliding *scene, const scree_velocity *shifts,
                                         const uint32_t *at, scree_ints flags)
{
    const scree_rows *rows = &scene->bodies->rows;
    const scree_step *step = scene->step;
    uint32_t old[SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        old[lane] = scene->broadphase->order.sorted[at[lane]].value;
    }
    scree_wide3 coast = wide3_scale(wide3_of(gather_linear(scene->bodies->other.velocity, old)),
                                    lanes_splat(step->dt));
    scree_wide3 shift = wide3_of(gather_linear(shifts, at));
    scree_lanes travel = lanes_sqrt(lanes_max(wide3_dot(shift, shift), wide3_dot(coast, coast)));
    scree_lanes size = gather_surface(rows, at).size;
    scree_ints reasons = ints_splat(0);
    if (mask_any(ints_have(flags, SCREE_KIND_BITS))) {
        scree_lanes turn = wide3_length(wide3_of(gather_angular(shifts, at)));
        scree_lanes swing =
            turn * (gather_angular(rows->velocity, at).w - gather_extent(rows, at).rounding);
        travel += swing;
        reasons |=
            lanes_greater(0.5F * turn * swing, 2 * step->settings.tolerance * size) & SCREE_CURVES;
    }
    reasons |= has_left_box(step, coast, shift, size) & SCREE_HAS_LEFT_BOX;
    scree_mask fast = lanes_greater(travel, 0.5F * size) | ints_have(flags, SCREE_IS_BULLET);
    scree_wide3 bent = wide3_sub(shift, coast);
    scree_lanes least = SCREE_LEAST_SLOP_PER_SIZE * size;
    scree_mask brisk = ~fast & ~ints_have(flags, SCREE_KIND_BITS) &
                       lanes_greater(travel, BRISK_TRAVEL * size) &
                       lanes_greater(wide3_dot(bent, bent), least * least);
    for (uint32_t bits = mask_bits(brisk); bits != 0; bits &= bits - 1) {
        fast[lowest_bit(bits)] =
            scree_count_bends(&rows->history[at[lowest_bit(bits)]], true) >= 2 ? -1 : 0;
    }
    return reasons | (fast & SCREE_IS_FAST);
}

/* Of a kinematic body, which may then have passed one that has hardly moved. Its row tells what it
 * is, since another job may be writing its flags. */
static bool has_lost_sight(const scree_colliding *scene, uint32_t row)
{
    const scree_bodies *bodies = scene->bodies;
    const scree_history *history = &bodies->rows.history[row];
    for (uint32_t i = 0; i < history->link_count; i++) {
        const scree_link *link = &history->links[i];
        if (!record_lost_sight(link->code, link_record(link))) {
            continue;
        }
        uint32_t other = bodies_row(bodies, link->other);
        if (other >= broadphase_dynamic_rows(scene->broadphase) && other < bodies->awake_count) {
            return true;
        }
    }
    return false;
}

uint32_t SCREE_WIDE(scree_watch_block)(const scree_colliding *scene, const scree_velocity *shifts,
                                       scree_range block, uint8_t *watched)
{
    bool has_kinematic = scene->broadphase->awake_flags & SCREE_IS_KINEMATIC;
    uint32_t count = 0;
    for (uint32_t first = block.first; first < block.end; first += SCREE_LANES) {
        uint32_t at[SCREE_LANES];
        lane_indices(at, first, block.end);
        scree_ints flags = gather_tag(&scene->bodies->rows, at).flags;
        scree_ints reasons = reasons_to_watch(scene, shifts, at, flags);
        scree_mask swept = ~ints_have(flags, SCREE_IS_UNSWEPT | SCREE_IS_SENSOR | SCREE_IS_FROZEN);
        for (uint32_t lane = 0; lane < index_min(SCREE_LANES, block.end - first); lane++) {
            uint8_t *own = &watched[first + lane];
            *own |= (uint8_t)reasons[lane];
            if (has_kinematic && !(*own & SCREE_IS_FAST) && has_lost_sight(scene, first + lane)) {
                *own |= SCREE_IS_FAST;
            }
            *own &= (uint8_t)swept[lane];
            count += *own != 0;
        }
    }
    return count;
}
