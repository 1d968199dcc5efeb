/* The pairs of one block: bodies whose boxes overlap and whose masks let them meet. In a convoy
 * the boxes must overlap as it sees them, and in a crowd their courses must meet too. */
#ifndef SCREE_BROADPHASE_PAIRS_H
#define SCREE_BROADPHASE_PAIRS_H

#include "broadphase/broadphase.h"
#include "broadphase/overload.h"

/* Rows, in rising order of owner. Each array has room for eight more. */
typedef struct scree_pairs {
    scree_indices owners; /* in the block */
    scree_indices others; /* a later awake row, or a resting one */
} scree_pairs;

typedef enum scree_partners { SCREE_AWAKE_AND_STATIC, SCREE_SLEEPERS } scree_partners;

static inline size_t pair_limit(scree_range block)
{
    return (size_t)(block.end - block.first) * SCREE_MAX_PAIRS_PER_BODY +
           SCREE_SPARE_PAIRS_PER_BLOCK;
}

/* The lists live in `scratch`. Past the pair limit it gives a status of overload.h. */
SCREE_WIDE_ENTRY(scree_status, scree_find_pairs,
                 (scree_pairs * pairs, const scree_broadphase *broadphase,
                  const scree_bodies *bodies, const scree_step *step, scree_range block,
                  scree_partners partners, scree_arena *scratch));

#endif
