/* Finding equal triples of words: the same vertex, the same edge or the same triangle. */
#ifndef SCREE_SHAPES_DUPLICATES_H
#define SCREE_SHAPES_DUPLICATES_H

#include "core/memory.h"

typedef struct scree_triple {
    uint32_t words[3];
} scree_triple;

/* firsts[i] becomes the number of the first triple that equals triple i. */
scree_status scree_find_duplicates(scree_memory *memory, const scree_triple *triples, size_t count,
                                   uint32_t *firsts);

#endif
