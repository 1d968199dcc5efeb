/* Between a batch's lanes and the joints of trees.h. */
#ifndef SCREE_SOLVER_JOINTS_TREE_LANES_H
#define SCREE_SOLVER_JOINTS_TREE_LANES_H

#include "solver/joints/axes.h"
#include "solver/joints/trees.h"

/* A load that comes within a step shows in its `gap`, and so does one that a coarser level bore.
 * But a gap may also be a contact's blow. Solved rigidly, that would leave a warm start that the
 * next step's springs cannot take back. */
SCREE_INLINE void watch_for_overload(const scree_pass *pass, const scree_joint_batch *batch,
                                     scree_lanes gap)
{
    scree_mask over = lanes_greater(gap, 2 * pass->step->settings.tolerance * batch->size);
    for (uint32_t bits = mask_bits(over); bits != 0; bits &= bits - 1) {
        const scree_tree_joint *joint = batch->records[lowest_bit(bits)]->in_tree;
        if (joint && !joint->tree->has_contact) {
            joint->tree->is_overloaded = true;
        }
    }
}

/* The lanes whose joints are in trees that are overloaded. Only those are written and read. */
uint32_t SCREE_WIDE(scree_overloaded_lanes)(const scree_joint_batch *batch);

/* The same for the solving pass, which in most runs need not look. */
SCREE_INLINE scree_mask overloaded_in(const scree_run *run, const scree_joint_batch *batch)
{
    return mask_from_bits(run->has_overload ? SCREE_WIDE(scree_overloaded_lanes)(batch) : 0);
}

/* In the solving pass such a joint is rigid, and closes no gap. Its gap is too small to bear its
 * load, so as a spring it would fling its light bodies about until the direct solve stopped them.
 * Their contacts and motors would answer that, and keep the impulse. */
SCREE_INLINE scree_wide_softness rigid_where(scree_mask overloaded, scree_wide_softness softness)
{
    return (scree_wide_softness){lanes_keep(~overloaded, softness.bias_rate),
                                 lanes_select(overloaded, lanes_splat(1), softness.mass_scale)};
}

/* `inverse_inertias` are those of the joints' a and b. */
void SCREE_WIDE(scree_write_sides)(const scree_joint_batch *batch, scree_axis_counts counts,
                                   const scree_joined *two,
                                   const scree_wide_symmetric inverse_inertias[2]);

void SCREE_WIDE(scree_write_lock)(const scree_joint_batch *batch, uint32_t index,
                                  const scree_axis *axis, scree_lanes speed);

/* What the direct solve adds to each lock's impulse: zero in the other lanes. */
void SCREE_WIDE(scree_read_lock_changes)(const scree_joint_batch *batch, scree_lanes *changes,
                                         uint32_t count);

#endif
