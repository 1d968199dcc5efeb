/* What the rest of the world needs of the public calls on joints. */
#ifndef SCREE_WORLD_JOINTS_H
#define SCREE_WORLD_JOINTS_H

#include "world/world.h"

/* Every field, but not that a body can move: a living joint's bodies may have changed type. */
scree_status scree_check_joint_def(const scree_world *world, const scree_joint_def *def);

/* Wakes the joint's bodies, and removes it. */
void scree_destroy_joint(scree_world *world, uint32_t slot);
void scree_destroy_joints_of(scree_world *world, uint32_t body_slot);

/* Before a checked `def` replaces `old`: turns a free wheel by the change of its steering. */
scree_status scree_steer_wheel(scree_world *world, const scree_joint_def *old,
                               const scree_joint_def *def);

#endif
