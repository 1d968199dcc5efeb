/* Aims axes at the bodies as they are now. That is done in every sub-step: a taut chain whose
 * levers lag by a whole step shakes itself apart. */
#ifndef SCREE_SOLVER_JOINTS_AIM_H
#define SCREE_SOLVER_JOINTS_AIM_H

#include "solver/joints/axes.h"

/* The joints as they are now, in world axes. */
typedef struct scree_stance {
    scree_wide4 turn_a, turn_b; /* since the step began */
    scree_wide3 arm_a, arm_b;
    scree_wide3 gap; /* from a's origin to b's */
    const scree_joined *velocities;
    scree_lanes half_substep;
    bool planar;
} scree_stance;

/* `shifts` is NULL as the step begins. */
SCREE_INLINE scree_stance stance_of(const scree_joint_batch *batch, const scree_joined *shifts,
                                    const scree_joined *velocities, const scree_step *step)
{
    scree_stance now;
    now.turn_a = now.turn_b = (scree_wide4){.w = lanes_splat(1)};
    now.arm_a = batch->arms[0];
    now.arm_b = batch->arms[1];
    now.gap = batch->offset;
    if (shifts) {
        now.turn_a = wide_quat_from_turn(shifts->a.angular);
        now.turn_b = wide_quat_from_turn(shifts->b.angular);
        now.arm_a = wide_rotate(now.turn_a, now.arm_a);
        now.arm_b = wide_rotate(now.turn_b, now.arm_b);
        now.gap = wide3_add(now.gap, wide3_sub(shifts->b.linear, shifts->a.linear));
    }
    now.gap = wide3_add(now.gap, wide3_sub(now.arm_b, now.arm_a));
    now.velocities = velocities;
    now.half_substep = lanes_splat(0.5F * step->substep);
    now.planar = step->settings.planar;
    return now;
}

/* How much faster, over a sub-step, the end of an arm moves than its velocity says. Without it
 * a swing loses energy. It fades for a
 * turn too large to be taken for a parabola. */
SCREE_INLINE scree_wide3 curving(const scree_stance *now, scree_wide3 spin, scree_wide3 arm)
{
    scree_lanes half = now->half_substep;
    return wide3_scale(wide3_cross(spin, wide3_cross(spin, arm)),
                       half / (1 + 4 * half * half * wide3_dot(spin, spin)));
}

SCREE_INLINE scree_wide3 gap_drift(const scree_stance *now)
{
    return wide3_sub(curving(now, now->velocities->b.angular, now->arm_b),
                     curving(now, now->velocities->a.angular, now->arm_a));
}

SCREE_INLINE scree_wide3 gap_velocity(const scree_joined *two, scree_wide3 arm_a, scree_wide3 arm_b)
{
    return wide3_sub(wide3_add(two->b.linear, wide3_cross(two->b.angular, arm_b)),
                     wide3_add(two->a.linear, wide3_cross(two->a.angular, arm_a)));
}

/* The axes of any kind but a pin. `frames` are as the step began, and `lengths` are a rod's. An
 * angle is read as the value nearest to the axis's last position. */
void SCREE_WIDE(scree_aim_axes)(scree_axis *axes, scree_joint_kind kind, uint32_t drive_count,
                                const scree_stance *now, const scree_wide4 frames[2],
                                const scree_lanes *lengths);

#endif
