/* The bodies that are stepped again with those whose paths were unsound. A group reaches only a few
 * bodies from each of those, so it stays local in a pile of any size. */
#ifndef SCREE_CONTINUOUS_GROUP_H
#define SCREE_CONTINUOUS_GROUP_H

#include "continuous/sweep.h"

/* That one unsound body brings: a ragdoll, a vehicle or two rings of a pile fit. A body with as
 * many partners is never a member, since it could only follow them. */
enum { SCREE_MOST_MEMBERS = 64 };

/* Bits, of which the first has the last word. */
enum scree_role {
    SCREE_MEMBER = 1,   /* it is solved again */
    SCREE_BOUNDARY = 2, /* it follows the path that it has, as a kinematic body */
    /* The same for its joints alone. Its contacts go on pushing as they did, since as a kinematic
     * body it would crush a member against a wall. */
    SCREE_HOLDER = 4,
    /* For the parts of a larger world. */
    SCREE_HAS_ROOM = 8,  /* the gathering that took it could have taken more */
    SCREE_IS_PUSHED = 16 /* it has an entry in `foreign_pushes` */
};

/* All of a step's groups together. */
typedef struct scree_group {
    uint32_t *rows; /* members and boundary, in rising order */
    uint32_t count, member_count;
    _Atomic uint8_t *roles;     /* by awake row */
    bool is_shared;             /* all parts of a larger world take their slices together */
    scree_push *foreign_pushes; /* by awake row: from bodies with no role, in other parts */
} scree_group;

/* Gives the roles. */
scree_status scree_gather_group(scree_group *group, const scree_sweeping *scene);

typedef enum scree_growth { SCREE_BY_NONE, SCREE_BY_PARTNERS, SCREE_BY_BYSTANDERS } scree_growth;

/* For a body that another part of the world has made a member. Any job may call it. */
void scree_extend_group(scree_group *group, const scree_sweeping *scene, uint32_t row,
                        scree_growth growth);

/* Once all have their roles: fills `rows` and the counts. */
scree_status scree_list_group(scree_group *group, const scree_sweeping *scene);

/* Adds to `push` the mean forces on a member of the bodies that are neither members nor boundary.
 * Returns whether there are any. */
bool scree_push_from_outside(const scree_group *group, const scree_sweeping *scene, uint32_t row,
                             scree_push *push);

/* For any row. */
static inline bool group_has_member(const scree_group *group, const scree_bodies *bodies,
                                    uint32_t row)
{
    return row < bodies->awake_count &&
           atomic_load_explicit(&group->roles[row], memory_order_relaxed) & SCREE_MEMBER;
}

#endif
