#include "core/memory.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

/* Sanitizers only watch what comes from malloc. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define WATCHED_HEAP
#endif
#endif

#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__) && !defined(WATCHED_HEAP)
#include <sys/mman.h>
#include <unistd.h>

/* Large blocks are mapped directly. malloc would keep each outgrown one resident, and the solver,
 * which gathers from all over its arrays, is quicker on huge pages. */
enum { MAPPED_FROM = 1 << 17, HUGE_PAGE = 2 << 20 };

static void *map_block(size_t size)
{
    size = round_up(size, (size_t)sysconf(_SC_PAGESIZE));
    size_t slack = size >= HUGE_PAGE ? HUGE_PAGE : 0;
    char *start =
        mmap(NULL, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) { /* NOLINT(performance-no-int-to-ptr) */
        return NULL;
    }
    if (slack == 0) {
        return start;
    }
    size_t lead = round_up((uintptr_t)start, HUGE_PAGE) - (uintptr_t)start;
    if (lead > 0) {
        (void)munmap(start, lead);
    }
    (void)munmap(start + lead + size, slack - lead);
    (void)madvise(start + lead, size, MADV_HUGEPAGE);
    return start + lead;
}

static void *system_allocate(size_t size)
{
    return size >= MAPPED_FROM ? map_block(size)
                               : aligned_alloc(SCREE_CACHE_LINE, round_up(size, SCREE_CACHE_LINE));
}

static void system_release(void *block, size_t size)
{
    if (size >= MAPPED_FROM) {
        (void)munmap(block, size);
    } else {
        free(block);
    }
}

#else

static void *system_allocate(size_t size)
{
    return scree_aligned_allocate(SCREE_CACHE_LINE, round_up(size, SCREE_CACHE_LINE));
}

static void system_release(void *block, size_t size)
{
    (void)size;
    scree_aligned_release(block);
}

#endif

static void *obtain(const scree_runtime *runtime, size_t size)
{
    return runtime->allocate ? runtime->allocate(size, SCREE_CACHE_LINE, runtime->context)
                             : system_allocate(size);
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
        system_release(block, size);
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
