#include "core/memory.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

#if defined(__linux__)
#include <sys/mman.h>
#endif

enum { HUGE_PAGE = 2 << 20 };

/* The solver gathers from all over its arrays, so small pages cost it many TLB misses. */
static void ask_for_huge_pages(char *block, size_t size)
{
#if defined(MADV_HUGEPAGE)
    size_t lead = round_up((uintptr_t)block, HUGE_PAGE) - (uintptr_t)block;
    if (size >= lead + HUGE_PAGE) {
        (void)madvise(block + lead, (size - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
#else
    (void)block;
    (void)size;
#endif
}

static void *obtain(const scree_runtime *runtime, size_t size)
{
    if (runtime->allocate) {
        return runtime->allocate(size, SCREE_CACHE_LINE, runtime->context);
    }
    void *block = aligned_alloc(SCREE_CACHE_LINE, round_up(size, SCREE_CACHE_LINE));
    if (block) {
        ask_for_huge_pages(block, size);
    }
    return block;
}

void *scree_allocate(scree_memory *memory, size_t size)
{
    size = size_max(size, 1);
    size_t limit = memory->runtime.memory_limit;
    lock_acquire(&memory->lock);
    bool over_limit = limit != 0 && size > limit - size_min(limit, memory->used);
    void *block = over_limit || size > PTRDIFF_MAX ? NULL : obtain(&memory->runtime, size);
    if (block) {
        memory->used += size;
        memory->peak = size_max(memory->peak, memory->used);
    } else {
        memory->refused = size;
        memory->refused_by_limit = over_limit;
    }
    lock_release(&memory->lock);
    return block;
}

void *scree_allocate_zeroed(scree_memory *memory, size_t size)
{
    void *block = scree_allocate(memory, size);
    return block ? memset(block, 0, size) : NULL;
}

void scree_release(scree_memory *memory, void *block, size_t size)
{
    if (!block) {
        return;
    }
    size = size_max(size, 1);
    lock_acquire(&memory->lock);
    memory->used -= size;
    if (memory->runtime.release) {
        memory->runtime.release(block, size, memory->runtime.context);
    } else {
        free(block);
    }
    lock_release(&memory->lock);
}

size_t scree_memory_used(scree_memory *memory)
{
    lock_acquire(&memory->lock);
    size_t used = memory->used;
    lock_release(&memory->lock);
    return used;
}

scree_status scree_explain(scree_memory *memory, scree_status status)
{
    if (status != SCREE_OUT_OF_MEMORY) {
        return status;
    }
    lock_acquire(&memory->lock);
    if (memory->refused_by_limit) {
        scree_fail(status,
                   "out of memory: %zu more bytes, beside %zu in use, would pass "
                   "runtime.memory_limit = %zu",
                   memory->refused, memory->used, memory->runtime.memory_limit);
    } else {
        scree_fail(status, "out of memory: the allocator refused %zu bytes, with %zu in use",
                   memory->refused, memory->used);
    }
    lock_release(&memory->lock);
    return status;
}
