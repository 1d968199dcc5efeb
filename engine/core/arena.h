/* Memory that is taken piece by piece and given back all at once. An arena settles on one chunk of
 * the size that it needs, so a steady scene allocates nothing, and shrinks again after a spike. */
#ifndef SCREE_CORE_ARENA_H
#define SCREE_CORE_ARENA_H

#include "core/array.h"

/* A run of steps that have needed under half of what is held. */
typedef struct scree_lull {
    size_t steps, most; /* the most bytes that any of them needed */
} scree_lull;

typedef struct scree_arena {
    _Alignas(SCREE_CACHE_LINE) scree_memory *memory;
    struct scree_chunk *chunks; /* the newest first */
    size_t taken;               /* bytes, since the last reset */
    size_t wanted;              /* the size of the next first chunk */
    size_t most_taken;          /* between two resets, in this step */
    scree_lull lull;
    struct scree_spares *spares; /* NULL, or where it borrows each chunk but the first */
    scree_lock lock;
} scree_arena;

/* Aligned to a cache line, or NULL. Any thread may call it. */
void *scree_arena_take(scree_arena *arena, size_t size);
void scree_arena_reset(scree_arena *arena);
void scree_arena_free(scree_arena *arena);

/* Points `pointer` at `count` new items, or returns SCREE_OUT_OF_MEMORY from the function. */
#define SCREE_TAKE(arena, pointer, count)                                                          \
    do {                                                                                           \
        (pointer) = scree_arena_take(arena, (count) * sizeof(__typeof__(*(pointer))));             \
        if (!(pointer)) {                                                                          \
            return SCREE_OUT_OF_MEMORY;                                                            \
        }                                                                                          \
    } while (0)

/* SCREE_RESERVE_MORE, for a SCREE_ARRAY that lives in an arena. */
#define SCREE_EXTEND(arena, array, extra)                                                          \
    ((array)->count + (extra) <= (array)->capacity                                                 \
         ? SCREE_OK                                                                                \
         : scree_arena_grow(arena, &(array)->items, &(array)->capacity, (array)->count,            \
                            (array)->count + (extra), SCREE_ITEM_SIZE(array)))

scree_status scree_arena_grow(scree_arena *arena, void *items, size_t *capacity, size_t count,
                              size_t wanted, size_t item_size);

/* Chunks for the jobs that outgrow their worker's arena. They are shared, so that one huge job
 * takes its memory once, and not once for each thread that might run it. */
typedef struct scree_spares {
    struct scree_chunk *chunks;
    scree_lock lock;
} scree_spares;

/* Several arenas, so that threads neither wait for each other nor share pages. */
typedef struct scree_arenas {
    SCREE_ARRAY(scree_arena) all;
    size_t in_use;

    /* For scratch alone. */
    size_t size, last_need; /* of each arena, and of the largest job of the step before the last */
    scree_lull lull;
    scree_spares spares;
} scree_arenas;

/* Empties them for what the blocks of a step keep. */
scree_status scree_arenas_open_step(scree_arenas *arenas, scree_memory *memory, int threads,
                                    size_t block_count);

/* A block's arena goes by the thread that starts with it, whichever thread then runs it. */
static inline scree_arena *arenas_for_block(const scree_arenas *arenas, size_t block,
                                            size_t block_count)
{
    return &arenas->all.items[block * arenas->in_use / block_count];
}

/* Readies one arena for each worker, all of one size: any may get any job. */
scree_status scree_arenas_open_scratch(scree_arenas *arenas, scree_memory *memory, int threads);

/* The worker's arena, emptied for a new job. */
scree_arena *scree_arenas_scratch(const scree_arenas *arenas, int worker);

void scree_arenas_free(scree_arenas *arenas, scree_memory *memory);

#endif
