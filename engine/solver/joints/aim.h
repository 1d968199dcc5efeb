/* Aims axes at the bodies as they are now. That is done in every sub-step: a taut chain whose
 * levers lag by a whole step shakes itself apart. */
#ifndef SCREE_SOLVER_JOINTS_AIM_H
#define SCREE_SOLVER_JOINTS_AIM_H

#include "solver/joints/axes.h"

/* The joints as they are now, in world axes. */
typedef struct scree_stance {
    scree_wide4 rotation_a, rotation_b;
    scree_wide3 arm_a, arm_b;
    scree_wide3 gap; /* from a's origin to b's */
    const scree_joined *velocities;
    const scree_wide3 *gyroscopic; /* see scree_joint_inertias. NULL: both bodies are round */
    scree_lanes half_substep;
    bool planar;
} scree_stance;

/* `elapsed` is 0 as the step begins. */
SCREE_INLINE scree_stance stance_of(const scree_pass *pass, const scree_joint_batch *batch,
                                    const scree_joined *velocities, bool anchored, float elapsed)
{
    scree_stance now;
    now.rotation_b = SCREE_GATHER(pass->motions.rotation, batch->b);
    if (anchored) {
        scree_wide3 spin =
            wide3_select(batch->swapped, velocities->b.angular, velocities->a.angular);
        scree_wide4 steady = wide_quat_mul(
            wide_quat_from_turn(wide3_scale(spin, lanes_splat(elapsed))), batch->anchor_rotation);
        now.rotation_a = wide4_select(batch->swapped, now.rotation_b, steady);
        now.rotation_b = wide4_select(batch->swapped, steady, now.rotation_b);
    } else {
        now.rotation_a = SCREE_GATHER(pass->motions.rotation, batch->a);
    }
    now.arm_a = wide_rotate(now.rotation_a, batch->arms[0]);
    now.arm_b = wide_rotate(now.rotation_b, batch->arms[1]);
    now.gap = wide3_add(batch->offset, wide3_sub(now.arm_b, now.arm_a));
    if (elapsed > 0) {
        scree_joined shifts = gather_joined(pass, pass->motions.shift, batch, anchored, elapsed);
        now.gap = wide3_add(now.gap, wide3_sub(shifts.b.linear, shifts.a.linear));
    }
    now.velocities = velocities;
    now.gyroscopic = NULL;
    now.half_substep = lanes_splat(0.5F * pass->substep);
    now.planar = pass->step->settings.planar;
    return now;
}

/* Half a sub-step, which fades for a turn too large to be taken for a parabola. */
SCREE_INLINE scree_lanes curving_time(const scree_stance *now, scree_wide3 spin)
{
    scree_lanes half = now->half_substep;
    return half / (1 + 4 * half * half * wide3_dot(spin, spin));
}

/* How much faster, over the next sub-step, the end of an arm moves than its velocity says; and so
 * how much slower it moved over the last. Both passes must allow for it. If one did not, a joint
 * that is not fully solved would take the difference for a gap, and drive its bodies like a motor.
 */
SCREE_INLINE scree_wide3 curving(const scree_stance *now, int side, scree_wide3 spin,
                                 scree_wide3 arm)
{
    scree_wide3 acceleration = wide3_cross(spin, wide3_cross(spin, arm));
    if (now->gyroscopic) {
        acceleration = wide3_add(acceleration, wide3_cross(now->gyroscopic[side], arm));
    }
    return wide3_scale(acceleration, curving_time(now, spin));
}

SCREE_INLINE scree_wide3 gap_drift(const scree_stance *now)
{
    return wide3_sub(curving(now, 1, now->velocities->b.angular, now->arm_b),
                     curving(now, 0, now->velocities->a.angular, now->arm_a));
}

/* The same for the spin of b against a. */
SCREE_INLINE scree_wide3 spin_drift(const scree_stance *now)
{
    const scree_joined *two = now->velocities;
    scree_wide3 wobble = wide3_cross(two->b.angular, two->a.angular);
    return wide3_add_scaled(
        wide3_sub(wide3_scale(now->gyroscopic[1], curving_time(now, two->b.angular)),
                  wide3_scale(now->gyroscopic[0], curving_time(now, two->a.angular))),
        wobble, now->half_substep);
}

SCREE_INLINE scree_wide3 gap_velocity(const scree_joined *two, scree_wide3 arm_a, scree_wide3 arm_b)
{
    return wide3_sub(wide3_add(two->b.linear, wide3_cross(two->b.angular, arm_b)),
                     wide3_add(two->a.linear, wide3_cross(two->a.angular, arm_a)));
}

/* The axes of any kind. `frames` are on their bodies, and `lengths` are a rod's; a pin has neither.
 * An angle is read as the value nearest to the axis's last position. */
void SCREE_WIDE(scree_aim_axes)(scree_axis *axes, scree_joint_kind kind, uint32_t drive_count,
                                const scree_stance *now, const scree_wide4 frames[2],
                                const scree_lanes *lengths);

#endif
