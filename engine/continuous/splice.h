/* Makes one step's links of those of its slices. Each pair of pieces keeps the record of the last
 * slice in which it bore a load, with its mean force over them all. So events, forces and sleep see
 * every blow, and read it as they read any other. */
#ifndef SCREE_CONTINUOUS_SPLICE_H
#define SCREE_CONTINUOUS_SPLICE_H

#include "continuous/group.h"

/* What one slice says of one pair of pieces. A member's are a chain, in no order. */
typedef struct scree_excerpt scree_excerpt;
typedef scree_excerpt *_Atomic scree_excerpts;

/* A slice that has just ended. */
typedef struct scree_slice {
    scree_sweeping scene;
    uint32_t number;
    const uint32_t *places;   /* by awake row: the place in the group */
    const scree_row *starts;  /* by place: as the whole step began */
    const bool *is_stand_in;  /* by place: a dynamic body that is kinematic in the slices */
    scree_excerpts *excerpts; /* by place */
} scree_slice;

/* Chains what counts of a member's links to the earlier member of each pair. */
scree_status scree_take_excerpts(const scree_slice *slice, uint32_t row, scree_arena *store);

/* Gives a member of the whole step its links, in `store`. Those to dynamic bodies that are not
 * members stay as they were. */
scree_status scree_splice_links(const scree_bodies *bodies, const scree_group *group, uint32_t row,
                                scree_excerpt *chain, scree_arena *store, scree_arena *scratch);

#endif
