/* What a world knows of being one part of a larger one. engine/mpi fills it in, and a whole world
 * has none. Besides its own bodies, a part holds ghosts: copies of other parts' bodies nearby. */
#ifndef SCREE_BODIES_PART_H
#define SCREE_BODIES_PART_H

#include "core/array.h"

#include <scree/contact.h>

enum scree_part_mark {
    SCREE_IS_GHOST = 1, /* to the caller, who never sees it */
    /* These two hold within a step. */
    SCREE_IS_FOREIGN = 2,   /* another part moves it */
    SCREE_IS_UNCLAIMED = 4, /* and does not tell this one where to */
    SCREE_FIRST_SPARE_MARK = 8
};

typedef struct scree_part {
    /* By slot. Bodies made since the last step may lie past their ends. */
    SCREE_ARRAY(uint8_t) marks;
    SCREE_ARRAY(uint64_t) identities; /* the same in every part, and so they order a pair */
    size_t ghost_count;

    /* Whether the pair in these slots is this part's to solve and report. Any job may call it. */
    bool (*keeps)(const struct scree_part *part, uint32_t a, uint32_t b);
    /* Adds to each body's load that of the contacts which other parts have solved. */
    void (*add_loads)(const struct scree_part *part, const scree_body *bodies, size_t count,
                      scree_load *loads);
} scree_part;

/* Each of these takes NULL for a whole world. */

static inline bool part_marks(const scree_part *part, uint32_t slot, uint32_t marks)
{
    return SCREE_RARELY(part) && slot < part->marks.count && part->marks.items[slot] & marks;
}

/* Of two bodies of one kind, the one for which this is lower is the pair's A. */
static inline uint64_t part_order(const scree_part *part, uint32_t slot)
{
    return part && slot < part->identities.count ? part->identities.items[slot] : slot;
}

#endif
