#include "core/arena.h"

#include "core/error.h"

#include <string.h>

enum {
    MIN_CHUNK = 4096,
    MOST_SCRATCH = 8 << 20, /* for each worker; a block of a dense pile needs less */
    /* Memory goes back once (the steps of a lull) x (what is held / what they need) is this. So a
     * spike is gone at once, and a scene that swings a little allocates seldom. */
    PATIENCE = 64,
    BLOCKS_PER_ARENA = 8 /* with fewer, an arena's needs swing too much from step to step */
};

typedef struct scree_chunk {
    _Alignas(SCREE_CACHE_LINE) struct scree_chunk *older;
    size_t size, taken; /* of the bytes that follow */
    size_t idle_steps;  /* as a spare */
    bool is_borrowed;
} scree_chunk;

static size_t with_headroom(size_t size)
{
    return size + size / 16;
}

static void release_chunk(scree_memory *memory, scree_chunk *chunk)
{
    scree_release(memory, chunk, sizeof *chunk + chunk->size);
}

/* Takes out the smallest that is large enough, if there is one. */
static scree_chunk *take_spare(scree_spares *spares, size_t size)
{
    lock_acquire(&spares->lock);
    scree_chunk **best = NULL;
    for (scree_chunk **place = &spares->chunks; *place; place = &(*place)->older) {
        if ((*place)->size >= size && (!best || (*place)->size < (*best)->size)) {
            best = place;
        }
    }
    scree_chunk *chunk = best ? *best : NULL;
    if (chunk) {
        *best = chunk->older;
    }
    lock_release(&spares->lock);
    return chunk;
}

static bool add_chunk(scree_arena *arena, size_t size, bool borrowed)
{
    scree_chunk *chunk = borrowed ? take_spare(arena->spares, size) : NULL;
    if (chunk) {
        size = chunk->size;
    } else {
        size = borrowed ? with_headroom(size) : size;
        chunk = scree_allocate(arena->memory, sizeof *chunk + size);
    }
    if (chunk) {
        *chunk = (scree_chunk){.older = arena->chunks, .size = size, .is_borrowed = borrowed};
        arena->chunks = chunk;
    }
    return chunk != NULL;
}

static void return_borrowed(scree_arena *arena)
{
    while (arena->chunks && arena->chunks->is_borrowed) {
        scree_chunk *chunk = arena->chunks;
        arena->chunks = chunk->older;
        lock_acquire(&arena->spares->lock);
        chunk->older = arena->spares->chunks;
        arena->spares->chunks = chunk;
        lock_release(&arena->spares->lock);
    }
}

/* Counts a step that needed `need` of the `held` bytes. Returns how many to hold from now on. */
static size_t worth_holding(scree_lull *lull, size_t held, size_t need)
{
    need = size_max(lull->most, need);
    size_t enough = with_headroom(need) + MIN_CHUNK;
    bool idle = held > 2 * enough;
    bool over = idle && (lull->steps + 1) * (held / enough) >= PATIENCE;
    *lull = idle && !over ? (scree_lull){lull->steps + 1, need} : (scree_lull){0};
    return over ? enough : held;
}

void *scree_arena_take(scree_arena *arena, size_t size)
{
    size = round_up(size, SCREE_CACHE_LINE);
    void *piece = NULL;
    lock_acquire(&arena->lock);
    bool fits = arena->chunks && size <= arena->chunks->size - arena->chunks->taken;
    size_t usual = arena->chunks ? arena->taken / 16 : arena->wanted;
    if (fits ||
        add_chunk(arena, size_max(size, size_max(usual, MIN_CHUNK)), arena->spares != NULL)) {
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
        release_chunk(arena->memory, chunk);
    }
    arena->taken = 0;
}

void scree_arena_reset(scree_arena *arena)
{
    arena->most_taken = size_max(arena->most_taken, arena->taken);
    return_borrowed(arena);
    if (arena->chunks && arena->chunks->older) {
        arena->wanted = with_headroom(arena->taken);
        scree_arena_free(arena);
    } else if (arena->chunks) {
        arena->chunks->taken = 0;
    }
    arena->taken = 0;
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

/* A count that hovers at a boundary must not reallocate at every step. */
static size_t steadied(const scree_arenas *arenas, size_t count)
{
    return arenas->in_use == count + 1 ? arenas->in_use : count;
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
    SCREE_TRY(use_arenas(arenas, memory, size_min(steadied(arenas, count), (size_t)threads)));
    for (size_t i = 0; i < arenas->in_use; i++) {
        scree_arena *arena = &arenas->all.items[i];
        size_t need = arena->taken;
        scree_arena_reset(arena);
        size_t held = arena->chunks ? arena->chunks->size : 0;
        size_t worth = worth_holding(&arena->lull, held, need);
        if (worth < held) {
            arena->wanted = worth;
            scree_arena_free(arena);
        }
    }
    return SCREE_OK;
}

/* Gives back the spares that have been idle too long for their size, or all of them. */
static void release_spares(scree_arenas *arenas, scree_memory *memory, bool all)
{
    for (scree_chunk **place = &arenas->spares.chunks; *place;) {
        scree_chunk *chunk = *place;
        size_t weight = 1 + PATIENCE * chunk->size / (4 * arenas->size + MIN_CHUNK);
        if (all || chunk->idle_steps++ * weight >= PATIENCE) {
            *place = chunk->older;
            release_chunk(memory, chunk);
        } else {
            place = &chunk->older;
        }
    }
}

/* The arenas grow only to what two steps in a row have needed, so no spike reaches them. */
scree_status scree_arenas_open_scratch(scree_arenas *arenas, scree_memory *memory, int threads)
{
    size_t need = 0;
    for (size_t i = 0; i < arenas->in_use; i++) {
        scree_arena *arena = &arenas->all.items[i];
        scree_arena_reset(arena);
        need = size_max(need, arena->most_taken);
        arena->most_taken = 0;
    }
    size_t lasting = size_min(size_min(need, arenas->last_need), MOST_SCRATCH);
    arenas->last_need = need;
    bool grows = lasting > arenas->size;
    arenas->size = grows ? with_headroom(size_min(need, 2 * lasting)) : arenas->size;
    arenas->size = size_min(worth_holding(&arenas->lull, arenas->size, need), MOST_SCRATCH);
    release_spares(arenas, memory, grows);

    SCREE_TRY(use_arenas(arenas, memory, steadied(arenas, (size_t)threads)));
    for (size_t i = 0; i < arenas->in_use; i++) {
        scree_arena *arena = &arenas->all.items[i];
        arena->spares = &arenas->spares;
        if ((arena->chunks ? arena->chunks->size : 0) != arenas->size) {
            scree_arena_free(arena);
            if (!add_chunk(arena, arenas->size, false)) {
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
    release_spares(arenas, memory, true);
    SCREE_FREE(memory, &arenas->all);
    *arenas = (scree_arenas){0};
}
