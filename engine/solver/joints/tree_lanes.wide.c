#include "solver/joints/tree_lanes.h"

/* NULL unless the lane's joint is solved directly. */
static scree_tree_joint *overloaded_at(const scree_joint_batch *batch, uint32_t lane)
{
    scree_tree_joint *joint = batch->records[lane]->in_tree;
    return joint && joint->tree->is_overloaded ? joint : NULL;
}

uint32_t SCREE_WIDE(scree_overloaded_lanes)(const scree_joint_batch *batch)
{
    uint32_t bits = 0;
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        bits |= (uint32_t)(overloaded_at(batch, lane) != NULL) << lane;
    }
    return bits;
}

static scree_tree_side side_at(const scree_wide_symmetric *m, float inverse_mass, float compliance,
                               uint32_t lane)
{
    return (scree_tree_side){inverse_mass,
                             {{m->xx[lane], m->xy[lane], m->xz[lane]},
                              {m->xy[lane], m->yy[lane], m->yz[lane]},
                              {m->xz[lane], m->yz[lane], m->zz[lane]}},
                             compliance};
}

/* The same, but NULL too in the lanes that repeat a short batch's last joint. */
static scree_tree_joint *written_at(const scree_joint_batch *batch, uint32_t lane)
{
    return lane > 0 && batch->records[lane] == batch->records[lane - 1]
               ? NULL
               : overloaded_at(batch, lane);
}

void SCREE_WIDE(scree_write_sides)(const scree_joint_batch *batch, scree_axis_counts counts,
                                   const scree_joined *two,
                                   const scree_wide_symmetric inverse_inertias[2])
{
    const scree_wide_softness *softness = &batch->softness;
    scree_lanes compliance =
        (1 - softness->mass_scale) / (softness->mass_scale * softness->bias_rate);
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        scree_tree_joint *joint = written_at(batch, lane);
        if (joint) {
            joint->count = counts.all;
            joint->lock_count = counts.locks;
            joint->closing_rate = softness->bias_rate[lane];
            joint->size = batch->size[lane];
            joint->sides[0] = side_at(&inverse_inertias[0], two->a.inverse_mass[lane],
                                      compliance[lane] * batch->crowding[0][lane], lane);
            joint->sides[1] = side_at(&inverse_inertias[1], two->b.inverse_mass[lane],
                                      compliance[lane] * batch->crowding[1][lane], lane);
        }
    }
}

void SCREE_WIDE(scree_write_lock)(const scree_joint_batch *batch, uint32_t index,
                                  const scree_axis *axis, scree_lanes speed)
{
    scree_lanes closing = axis->drift + axis->position * batch->softness.bias_rate;
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        scree_tree_joint *joint = written_at(batch, lane);
        if (joint) {
            joint->rows[index] = (scree_lock_row){
                .linear = wide3_lane(&axis->linear, lane),
                .levers = {wide3_lane(&axis->lever_a, lane), wide3_lane(&axis->lever_b, lane)},
                .speed = speed[lane],
                .closing = closing[lane],
                .impulse = axis->impulse[lane]};
        }
    }
}

void SCREE_WIDE(scree_read_lock_changes)(const scree_joint_batch *batch, scree_lanes *changes,
                                         uint32_t count)
{
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        const scree_tree_joint *joint = overloaded_at(batch, lane);
        for (uint32_t i = 0; i < count; i++) {
            changes[i][lane] = joint ? joint->rows[i].change : 0;
        }
    }
}
