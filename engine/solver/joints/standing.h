/* One joint between steps, seen along the axes that the solver would give it. */
#ifndef SCREE_SOLVER_JOINTS_STANDING_H
#define SCREE_SOLVER_JOINTS_STANDING_H

#include "joints/store.h"

/* Its coordinate, speed and twist. */
scree_joint_state scree_joint_standing(const scree_joint_slot *joint, const scree_bodies *bodies);

/* For a joint that has become of this kind: shares its last force and torque out among its axes. */
void scree_joint_share_load(scree_joint_slot *joint, scree_joint_kind kind,
                            const scree_bodies *bodies, bool planar);

#endif
