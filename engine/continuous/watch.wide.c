#include "continuous/watch.h"

/* A body that moved less than half its inner radius cannot have put its centre through anything,
 * unless it was stopped in the way of a carrier. */
SCREE_INLINE uint32_t lanes_to_watch(const scree_colliding *scene, const scree_velocity *shifts,
                                     const uint32_t *at, scree_ints flags)
{
    const scree_rows *rows = &scene->bodies->rows;
    uint32_t old[SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        old[lane] = scene->broadphase->order.sorted[at[lane]].value;
    }
    scree_wide3 coast = wide3_of(gather_linear(scene->bodies->other.velocity, old));
    scree_lanes travel = lanes_max(wide3_length(wide3_of(gather_linear(shifts, at))),
                                   wide3_length(coast) * scene->step->dt);
    if (mask_any(ints_have(flags, SCREE_KIND_BITS))) {
        travel += wide3_length(wide3_of(gather_angular(shifts, at))) *
                  (gather_angular(rows->velocity, at).w - gather_extent(rows, at).rounding);
    }
    return mask_bits(lanes_greater(travel, 0.5F * gather_surface(rows, at).size) |
                     ints_have(flags, SCREE_IS_BULLET));
}

uint32_t SCREE_WIDE(scree_watch_block)(const scree_colliding *scene, const scree_velocity *shifts,
                                       scree_range block, uint8_t *watched)
{
    uint32_t count = 0;
    for (uint32_t first = block.first; first < block.end; first += SCREE_LANES) {
        uint32_t at[SCREE_LANES];
        lane_indices(at, first, block.end);
        scree_ints flags = gather_tag(&scene->bodies->rows, at).flags;
        uint32_t watch = lanes_to_watch(scene, shifts, at, flags);
        uint32_t swept =
            mask_bits(~ints_have(flags, SCREE_IS_UNSWEPT | SCREE_IS_SENSOR | SCREE_IS_FROZEN));
        for (uint32_t lane = 0; lane < index_min(SCREE_LANES, block.end - first); lane++) {
            uint8_t *own = &watched[first + lane];
            *own = (uint8_t)((*own | watch >> lane) & swept >> lane & 1);
            count += *own;
        }
    }
    return count;
}
