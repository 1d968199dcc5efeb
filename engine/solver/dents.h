/* A manifold is straight, and bodies that tumble over each other are not. So the next collision may
 * find an overlap that no force has made: a dent. Taken for a compressed spring, it would fade
 * slowly, and in a wedge its own friction would lock it in for good. A dented contact therefore
 * pushes out faster and grips less. A record's `sag` tells the rest of the overlap from the dent.
 */
#ifndef SCREE_SOLVER_DENTS_H
#define SCREE_SOLVER_DENTS_H

#include "solver/manifold_steps.h"

/* Overlap within the margin is neither sag nor dent. */
SCREE_INLINE scree_lanes depth_past_margin(scree_lanes separation, scree_lanes size)
{
    return lanes_max(-separation - wide_margin_for(size), lanes_zero());
}

SCREE_INLINE scree_lanes dent_of(const scree_manifold_batch *batch, scree_lanes depth)
{
    scree_lanes sag =
        wide4_read((const void *const *)batch->records, offsetof(scree_cached_manifold, normal)).w;
    return lanes_clamp(depth - sag, lanes_zero(), depth);
}

/* `least` is the least separation as the step begins, and `size` that of the thinner dynamic body.
 */
SCREE_INLINE void loosen_dents(scree_manifold_batch *batch, scree_lanes least, scree_lanes size,
                               bool anchored)
{
    scree_lanes depth = depth_past_margin(least, size);
    if (SCREE_RARELY(mask_any(lanes_positive(depth)))) {
        scree_lanes dented = lanes_keep(lanes_positive(depth), dent_of(batch, depth) / -least);
        batch->share *= 1 + SCREE_DENT_HASTE * dented;
        batch->friction_coefficient *= anchored ? lanes_splat(1) : 1 - dented;
    }
}

/* After the last sub-step. What the solver itself has let the bodies sink is sag. */
SCREE_INLINE void store_sag(const scree_manifold_batch *batch, size_t points, scree_lanes size)
{
    scree_lanes least = batch->points[0].start;
    for (size_t k = 1; k < points; k++) {
        least = lanes_min(least, batch->points[k].start);
    }
    scree_lanes before = depth_past_margin(least, size);
    scree_lanes after = depth_past_margin(least_separation(batch, points), size);
    uint32_t deep = mask_bits(lanes_positive(before + after));
    if (SCREE_RARELY(deep != 0)) {
        scree_lanes sag =
            lanes_max(after - SCREE_DENT_MEMORY * dent_of(batch, before), lanes_zero());
        for (; deep != 0; deep &= deep - 1) {
            ((scree_cached_manifold *)batch->records[lowest_bit(deep)])->sag =
                sag[lowest_bit(deep)];
        }
    }
}

#endif
