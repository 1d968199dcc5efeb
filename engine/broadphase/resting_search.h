/* The part of the pair search that asks a forest of static or sleeping bodies, once for a leaf. */
#ifndef SCREE_BROADPHASE_RESTING_SEARCH_H
#define SCREE_BROADPHASE_RESTING_SEARCH_H

#include "broadphase/pairs.h"

typedef struct scree_resting_search {
    const scree_forest *forest;
    const scree_bodies *bodies;
    const scree_step *step;
    scree_arena *scratch;
    scree_vec3 origin; /* of the awake tree's boxes */
    scree_box bounds;  /* of the forest, in a periodic cell */

    /* The bodies that some of `askers` meet. Key: slot; value: a bit for each asker. */
    scree_sort_items found;
    bool is_shared; /* those are all of the leaf's */
    uint32_t flags; /* every flag that any so far has had */

    scree_wide_box askers;
    uint32_t asker_bits;
    size_t limit;
    bool is_across; /* another image of the askers is asking */
    scree_status status;
} scree_resting_search;

/* Whether none of these bodies, which are within `box`, need ask the forest. */
bool SCREE_WIDE(scree_are_in_the_open)(const scree_resting_search *job, scree_box box,
                                       scree_range items);

scree_status SCREE_WIDE(scree_resting_near_leaf)(scree_resting_search *job,
                                                 const scree_wide_box *boxes, scree_range leaf);

/* After that, for each of the leaf's bodies in turn. */
scree_status SCREE_WIDE(scree_add_resting_pairs)(scree_resting_search *job, scree_pairs *pairs,
                                                 uint32_t row, uint32_t lane);

#endif
