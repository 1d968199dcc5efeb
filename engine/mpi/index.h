/* From a body's identity, which all ranks share, to its slot on this one. */
#ifndef SCREE_MPI_INDEX_H
#define SCREE_MPI_INDEX_H

#include "core/arena.h"

typedef struct scree_index_entry {
    uint64_t identity; /* 0: the entry is free */
    uint32_t slot;
} scree_index_entry;

/* A hash table with linear probing, which lives in an arena. All zero is empty. */
typedef struct scree_index {
    scree_index_entry *entries;
    size_t count, capacity; /* a power of two */
} scree_index;

/* Room for `count` more. */
scree_status scree_index_reserve(scree_index *index, size_t count, scree_arena *store);

/* There must be room. It replaces an earlier slot. */
void scree_index_set(scree_index *index, uint64_t identity, uint32_t slot);
/* For one that it has. Jobs may do this side by side. */
void scree_index_change(const scree_index *index, uint64_t identity, uint32_t slot);

/* SCREE_NONE if it has none. */
uint32_t scree_index_find(const scree_index *index, uint64_t identity);

#endif
