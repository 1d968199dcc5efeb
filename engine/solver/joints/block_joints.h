/* The joints that one block solves, and what the step makes of them. The store is left alone until
 * the step commits. */
#ifndef SCREE_SOLVER_JOINTS_BLOCK_JOINTS_H
#define SCREE_SOLVER_JOINTS_BLOCK_JOINTS_H

#include "solver/constraint.h"

/* The record of a joint's constraint. */
typedef struct scree_joint_record {
    scree_joint_slot *joint;
    struct scree_tree_joint *in_tree; /* NULL unless it is solved in a tree; see trees.h */
    scree_joint_memory state;         /* at the end of the step */
    /* A constraint's A is its anchored body if it has one, which may be the joint's b. */
    bool swapped;
    bool broken; /* it has given all that its strength allows */
} scree_joint_record;

/* Three or more joints that each took a light body's whole mass for their own would overcorrect
 * each other without bound. So they share it out, each by this claim, and the body's weight is the
 * sum of the claims on it; or zero, with fewer joints. Claims are whole numbers, to add up in any
 * order. */
#define SCREE_WHOLE_CLAIM 65536.0F

static inline uint32_t joint_claim(float own_inverse_mass, float other_inverse_mass)
{
    return 1 + (uint32_t)(SCREE_WHOLE_CLAIM * own_inverse_mass /
                          (own_inverse_mass + other_inverse_mass));
}

/* What every kind of joint reads: its frames and its forces. */
SCREE_INLINE void prefetch_joint(const scree_joint_slot *joint)
{
    __builtin_prefetch(&joint->def.frame_a);
    __builtin_prefetch(&joint->def.frame_b.rotation);
    __builtin_prefetch(joint->state.locks);
}

typedef struct scree_block_joints {
    scree_joint_record *records; /* in order of slot */
    uint32_t count;
    uint32_t breakable_count;
} scree_block_joints;

/* Finds the joints whose earlier dynamic body is in the block, and puts them before its contacts.
 * If a joint's other end is the world, its constraint names the one body twice. It also sets the
 * block's `split_weights`. */
scree_status scree_block_joints_find(scree_block_joints *block_joints,
                                     scree_constraints *constraints, const scree_colliding *scene,
                                     scree_range block, float *split_weights, scree_arena *store,
                                     scree_arena *scratch);

/* After the solve: the slots of those that have broken. */
scree_status scree_block_joints_find_broken(const scree_block_joints *block_joints,
                                            const scree_joints *joints, scree_indices *broken,
                                            scree_arena *store);

void scree_block_joints_commit(const scree_block_joints *block_joints);

#endif
