/* A world's allocator: counted, limited, and safe to call from any job. */
#ifndef SCREE_CORE_MEMORY_H
#define SCREE_CORE_MEMORY_H

#include "core/basics.h"
#include "core/lock.h"

#include <scree/world.h>

/* All zero is the C library's allocator, with no limit. */
typedef struct scree_memory {
    scree_runtime runtime;
    scree_lock lock;
    size_t used, peak; /* bytes */
    size_t refused;    /* the size of the latest allocation that failed */
    bool refused_by_limit;
} scree_memory;

/* Uninitialised and aligned to a cache line, or NULL. It records no error. */
void *scree_allocate(scree_memory *memory, size_t size);
void *scree_allocate_zeroed(scree_memory *memory, size_t size);
/* `size` is the size that was asked for. NULL is ignored. */
void scree_release(scree_memory *memory, void *block, size_t size);
size_t scree_memory_used(scree_memory *memory);

/* Passes a status through, and gives SCREE_OUT_OF_MEMORY its message. Public calls end with it. */
scree_status scree_explain(scree_memory *memory, scree_status status);

#endif
