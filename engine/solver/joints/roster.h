/* The joints that one block solves, and what the step makes of them. The store is left alone until
 * the step commits. */
#ifndef SCREE_SOLVER_JOINTS_ROSTER_H
#define SCREE_SOLVER_JOINTS_ROSTER_H

#include "narrowphase/narrowphase.h"

/* The record of a joint's constraint. */
typedef struct scree_joint_record {
    scree_joint_slot *joint;
    scree_joint_state state; /* at the end of the step */
    /* A constraint's A is its anchored body if it has one, which may be the joint's b. */
    bool swapped;
} scree_joint_record;

typedef struct scree_roster {
    scree_joint_record *records; /* in order of slot */
    uint32_t count;
    uint32_t breakable_count;
} scree_roster;

/* Finds the joints whose earlier dynamic body is in the block, and puts them before its contacts.
 * If a joint's other end is the world, its constraint names the one body twice. */
scree_status scree_roster_draw_up(scree_roster *roster, scree_constraints *constraints,
                                  const scree_colliding *scene, scree_range block,
                                  scree_arena *store, scree_arena *scratch);

/* After the solve: the slots of those that bore more than their break force. */
scree_status scree_roster_find_broken(const scree_roster *roster, const scree_joints *joints,
                                      scree_indices *broken, scree_arena *store);

void scree_roster_commit(const scree_roster *roster);

#endif
