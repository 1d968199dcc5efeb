#include "shapes/duplicates.h"

#include <string.h>

/* Triples by which the table is fetched ahead: a large table misses the cache every time. */
enum { LOOK_AHEAD = 16 };

static uint64_t hash_triple(const scree_triple *triple)
{
    uint64_t head = (uint64_t)triple->words[0] << 32 | triple->words[1];
    return scramble(scramble(head) + triple->words[2]);
}

scree_status scree_find_duplicates(scree_memory *memory, const scree_triple *triples, size_t count,
                                   uint32_t *firsts)
{
    size_t size = (size_t)2 << highest_bit(count + count / 2 + 1);
    uint32_t *table = scree_allocate(memory, size * sizeof *table);
    if (!table) {
        return SCREE_OUT_OF_MEMORY;
    }
    memset(table, 0xff, size * sizeof *table);
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count) {
            __builtin_prefetch(&table[hash_triple(&triples[i + LOOK_AHEAD]) & (size - 1)]);
        }
        size_t slot = hash_triple(&triples[i]) & (size - 1);
        while (table[slot] != SCREE_NONE &&
               memcmp(&triples[table[slot]], &triples[i], sizeof *triples) != 0) {
            slot = (slot + 1) & (size - 1);
        }
        if (table[slot] == SCREE_NONE) {
            table[slot] = (uint32_t)i;
        }
        firsts[i] = table[slot];
    }
    scree_release(memory, table, size * sizeof *table);
    return SCREE_OK;
}
