#include "core/arena.h"

#include "core/error.h"

#include <string.h>

enum {
    MIN_CHUNK = 4096,
    BLOCKS_PER_ARENA = 8 /* with fewer, an arena's needs swing too much from step to step */
};

typedef struct scree_chunk {
    _Alignas(SCREE_CACHE_LINE) struct scree_chunk *older;
    size_t size, taken; /* of the bytes that follow */
} scree_chunk;

static size_t with_headroom(size_t size)
{
    return size + size / 16;
}

static bool add_chunk(scree_arena *arena, size_t size)
{
    scree_chunk *chunk = scree_allocate(arena->memory, sizeof *chunk + size);
    if (chunk) {
        *chunk = (scree_chunk){.older = arena->chunks, .size = size};
        arena->chunks = chunk;
    }
    return chunk != NULL;
}

void *scree_arena_take(scree_arena *arena, size_t size)
{
    size = round_up(size, SCREE_CACHE_LINE);
    void *piece = NULL;
    lock_acquire(&arena->lock);
    bool fits = arena->chunks && size <= arena->chunks->size - arena->chunks->taken;
    size_t usual = arena->chunks ? arena->taken / 16 : arena->wanted;
    if (fits || add_chunk(arena, size_max(size, size_max(usual, MIN_CHUNK)))) {
        piece = (char *)(arena->chunks + 1) + arena->chunks->taken;
        arena->chunks->taken += size;
        arena->taken += size;
    }
    lock_release(&arena->lock);
    return piece;
}

void scree_arena_free(scree_arena *arena)
{
    while (arena->chunks) {
        scree_chunk *chunk = arena->chunks;
        arena->chunks = chunk->older;
        scree_release(arena->memory, chunk, sizeof *chunk + chunk->size);
    }
    arena->taken = 0;
}

void scree_arena_reset(scree_arena *arena)
{
    if (arena->chunks && arena->chunks->older) {
        arena->wanted = with_headroom(arena->taken);
        scree_arena_free(arena);
    } else if (arena->chunks) {
        arena->chunks->taken = arena->taken = 0;
    }
}

scree_status scree_arena_grow(scree_arena *arena, void *items, size_t *capacity, size_t count,
                              size_t wanted, size_t item_size)
{
    size_t grown = size_max(wanted, 2 * *capacity);
    void *fresh = scree_arena_take(arena, grown * item_size);
    if (!fresh) {
        return SCREE_OUT_OF_MEMORY;
    }
    if (count > 0) {
        void *old;
        memcpy(&old, items, sizeof old);
        memcpy(fresh, old, count * item_size);
    }
    memcpy(items, &fresh, sizeof fresh);
    *capacity = grown;
    return SCREE_OK;
}

static scree_status use_arenas(scree_arenas *arenas, scree_memory *memory, size_t count)
{
    SCREE_TRY(SCREE_RESERVE(memory, &arenas->all, count));
    while (arenas->all.count < count) {
        arenas->all.items[arenas->all.count++] = (scree_arena){.memory = memory};
    }
    while (arenas->all.count > count) {
        scree_arena_free(&arenas->all.items[--arenas->all.count]);
    }
    arenas->in_use = count;
    return SCREE_OK;
}

scree_status scree_arenas_open_step(scree_arenas *arenas, scree_memory *memory, int threads,
                                    size_t block_count)
{
    size_t count = size_max(1, size_min((size_t)threads, block_count / BLOCKS_PER_ARENA));
    /* A count that hovers at a boundary must not reallocate at every step. */
    bool near_enough = arenas->in_use == count + 1 && arenas->in_use <= (size_t)threads;
    SCREE_TRY(use_arenas(arenas, memory, near_enough ? arenas->in_use : count));
    for (size_t i = 0; i < arenas->in_use; i++) {
        scree_arena *arena = &arenas->all.items[i];
        bool oversized = arena->chunks && arena->chunks->size > 16 * (arena->taken + MIN_CHUNK);
        if (oversized) {
            arena->wanted = with_headroom(arena->taken);
            scree_arena_free(arena);
        }
        scree_arena_reset(arena);
    }
    return SCREE_OK;
}

scree_status scree_arenas_open_scratch(scree_arenas *arenas, scree_memory *memory, int threads)
{
    SCREE_TRY(use_arenas(arenas, memory, size_max((size_t)threads, arenas->in_use)));
    size_t wanted = 0;
    for (size_t i = 0; i < arenas->in_use; i++) {
        scree_arena *arena = &arenas->all.items[i];
        scree_arena_reset(arena);
        wanted = size_max(wanted, arena->chunks ? arena->chunks->size : arena->wanted);
    }
    for (int i = 0; i < threads && wanted > 0; i++) {
        scree_arena *arena = &arenas->all.items[i];
        if (!arena->chunks || arena->chunks->size < wanted) {
            scree_arena_free(arena);
            if (!add_chunk(arena, wanted)) {
                return SCREE_OUT_OF_MEMORY;
            }
        }
    }
    return SCREE_OK;
}

scree_arena *scree_arenas_scratch(const scree_arenas *arenas, int worker)
{
    scree_arena_reset(&arenas->all.items[worker]);
    return &arenas->all.items[worker];
}

void scree_arenas_free(scree_arenas *arenas, scree_memory *memory)
{
    for (size_t i = 0; i < arenas->all.count; i++) {
        scree_arena_free(&arenas->all.items[i]);
    }
    SCREE_FREE(memory, &arenas->all);
    arenas->in_use = 0;
}
