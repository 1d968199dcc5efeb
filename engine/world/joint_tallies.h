/* The joints of a group that is stepped again. Each slice hands its forces to the next through the
 * store, which must be as it was when the slices end. */
#ifndef SCREE_WORLD_JOINT_TALLIES_H
#define SCREE_WORLD_JOINT_TALLIES_H

#include "continuous/group.h"

struct scree_stepping;

/* Those of one member, but for any that an earlier member has. */
typedef struct scree_joint_tallies {
    struct scree_joint_tally *items;
    uint32_t count;
} scree_joint_tallies;

scree_status scree_open_joint_tallies(scree_joint_tallies *tallies,
                                      const struct scree_stepping *whole, const scree_group *group,
                                      uint32_t row, scree_arena *store);
void scree_tally_joints(const scree_joint_tallies *tallies, const struct scree_stepping *slice);
void scree_restore_joints(const scree_joint_tallies *tallies);
/* Gives the whole step's records what the slices have made of them. */
void scree_adopt_joints(const scree_joint_tallies *tallies);

#endif
