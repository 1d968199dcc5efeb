/* The pairs of one block: bodies whose boxes overlap and whose masks let them meet. In a convoy
 * the boxes must overlap as it sees them, and in a crowd their courses must meet too. */
#ifndef SCREE_BROADPHASE_PAIRS_H
#define SCREE_BROADPHASE_PAIRS_H

#include "broadphase/broadphase.h"
#include "broadphase/overload.h"
#include "core/error.h"

/* Rows, in rising order of owner. Each array has room for eight more. */
typedef struct scree_pairs {
    scree_indices owners; /* in the block */
    scree_indices others; /* an awake row of this block or a later one, or a resting row */
} scree_pairs;

/* For `extra` pairs after the first `count`. */
SCREE_INLINE scree_status pairs_make_room(scree_pairs *pairs, size_t count, size_t extra,
                                          scree_arena *scratch)
{
    if (SCREE_RARELY(count + extra + SCREE_LANES > pairs->others.capacity)) {
        pairs->owners.count = pairs->others.count = count;
        SCREE_TRY(SCREE_EXTEND(scratch, &pairs->owners, extra + SCREE_LANES));
        SCREE_TRY(SCREE_EXTEND(scratch, &pairs->others, extra + SCREE_LANES));
    }
    return SCREE_OK;
}

SCREE_INLINE scree_status pairs_add(scree_pairs *pairs, uint32_t owner, uint32_t other,
                                    scree_arena *scratch)
{
    SCREE_TRY(pairs_make_room(pairs, pairs->others.count, 1, scratch));
    pairs->owners.items[pairs->owners.count++] = owner;
    pairs->others.items[pairs->others.count++] = other;
    return SCREE_OK;
}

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

/* The same for some rows of the block, with awake and static bodies, in a step with no crowd. */
scree_status SCREE_WIDE(scree_find_pairs_of)(scree_pairs *pairs, const scree_broadphase *broadphase,
                                             const scree_bodies *bodies, const scree_step *step,
                                             scree_range block, const scree_indices *rows,
                                             scree_arena *scratch);

#endif
