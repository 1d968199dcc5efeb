#include "mpi/index.h"

#include <string.h>

static scree_index_entry *entry_for(const scree_index *index, uint64_t identity)
{
    size_t place = (size_t)scramble(identity);
    for (;; place++) {
        scree_index_entry *entry = &index->entries[place & (index->capacity - 1)];
        if (entry->identity == identity || entry->identity == 0) {
            return entry;
        }
    }
}

scree_status scree_index_reserve(scree_index *index, size_t count, scree_arena *store)
{
    size_t least = 3 * (index->count + count) / 2 + 1;
    if (least <= index->capacity) {
        return SCREE_OK;
    }
    scree_index grown = {.capacity = (size_t)2 << highest_bit(least)};
    SCREE_TAKE(store, grown.entries, grown.capacity);
    memset(grown.entries, 0, grown.capacity * sizeof *grown.entries);
    for (size_t i = 0; i < index->capacity; i++) {
        if (index->entries[i].identity != 0) {
            scree_index_set(&grown, index->entries[i].identity, index->entries[i].slot);
        }
    }
    *index = grown;
    return SCREE_OK;
}

void scree_index_set(scree_index *index, uint64_t identity, uint32_t slot)
{
    scree_index_entry *entry = entry_for(index, identity);
    index->count += entry->identity == 0;
    *entry = (scree_index_entry){identity, slot};
}

void scree_index_change(const scree_index *index, uint64_t identity, uint32_t slot)
{
    entry_for(index, identity)->slot = slot;
}

uint32_t scree_index_find(const scree_index *index, uint64_t identity)
{
    const scree_index_entry *entry = index->count > 0 ? entry_for(index, identity) : NULL;
    return entry && entry->identity != 0 ? entry->slot : SCREE_NONE;
}
