/* Brings the broadphase's trees up to date for queries. The first query after a change does the
 * work, so a world that never asks pays nothing. */
#ifndef SCREE_QUERIES_INDEX_H
#define SCREE_QUERIES_INDEX_H

#include "broadphase/broadphase.h"

/* All zero is out of date. */
typedef struct scree_query_index {
    scree_lock lock;
    atomic_bool is_ready; /* while set, no query changes a tree */
    bool tree_is_fitted;  /* the awake tree holds the bodies as they are, not the step's guesses */
} scree_query_index;

/* Bodies have been added to a forest. This is for speed alone: queries find waiting bodies too. */
static inline void query_index_note_edit(scree_query_index *index)
{
    atomic_store_explicit(&index->is_ready, false, memory_order_relaxed);
}

static inline void query_index_note_step(scree_query_index *index)
{
    index->tree_is_fitted = false;
    query_index_note_edit(index);
}

static inline bool query_index_is_ready(const scree_query_index *index)
{
    return atomic_load_explicit(&index->is_ready, memory_order_acquire);
}

/* Many threads may call it at once, each with a team that it may shrink. It cannot fail: without
 * memory, bodies go on waiting. */
SCREE_WIDE_ENTRY(void, scree_query_index_refresh,
                 (scree_query_index * index, scree_broadphase *broadphase,
                  const scree_bodies *bodies, scree_team *team, scree_memory *memory));

/* The row of an item of the awake tree, or SCREE_NONE if its body is gone or in a forest now. */
static inline uint32_t awake_item_row(const scree_broadphase *broadphase,
                                      const scree_bodies *bodies, uint32_t item)
{
    uint32_t slot = broadphase->tree_slots.items[item];
    /* The usual case, which spares the cache miss on the slot. */
    if (broadphase->edited.count == 0 && item < bodies->awake_count &&
        bodies->rows.tag[item].slot == slot) {
        return item;
    }
    bool counts =
        bodies_slot_lives(bodies, slot) && bodies->slots.items[slot].listing == SCREE_NONE;
    return counts ? bodies_row(bodies, slot) : SCREE_NONE;
}

#endif
