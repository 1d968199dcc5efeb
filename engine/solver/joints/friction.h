/* A ball joint's friction: one torque of a bounded size, against any turn. Like a drive, it feels
 * the inertia that the locks leave, and they answer it at once. */
#ifndef SCREE_SOLVER_JOINTS_FRICTION_H
#define SCREE_SOLVER_JOINTS_FRICTION_H

#include "solver/joints/axes.h"

typedef struct scree_joint_friction {
    scree_wide3 impulse; /* on b, in world axes */
    scree_lanes most;
} scree_joint_friction;

/* Before solve_axes() in a biased pass: makes the locks' softness allow for the friction's load. */
void SCREE_WIDE(scree_soften_friction)(const scree_joint_friction *friction, const scree_axes *set,
                                       const scree_joint_batch *batch, scree_lanes *speeds);

/* After it, with its `changes`, to which it adds the locks' answer. Returns the friction's own. */
scree_wide3 SCREE_WIDE(scree_solve_friction)(scree_joint_friction *friction, scree_axes *set,
                                             scree_axis_counts counts,
                                             const scree_joint_batch *batch,
                                             const scree_joined *two, scree_lanes *changes);

#endif
