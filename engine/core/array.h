/* Growable arrays of any type. All zero is an empty one. */
#ifndef SCREE_CORE_ARRAY_H
#define SCREE_CORE_ARRAY_H

#include "core/memory.h"

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): `type` is a type */
#define SCREE_ARRAY(type)                                                                          \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define SCREE_ITEM_SIZE(array) sizeof(__typeof__(*(array)->items))

/* Room for `wanted` items in all, keeping the first `count`. A failure changes nothing. */
#define SCREE_RESERVE(memory, array, wanted)                                                       \
    ((wanted) <= (array)->capacity                                                                 \
         ? SCREE_OK                                                                                \
         : scree_array_grow(memory, &(array)->items, &(array)->capacity, (array)->count, wanted,   \
                            SCREE_ITEM_SIZE(array)))

/* Room for `extra` items after the present ones. */
#define SCREE_RESERVE_MORE(memory, array, extra)                                                   \
    SCREE_RESERVE(memory, array, (array)->count + (extra))

/* Empties the array, with room for `wanted` items. */
#define SCREE_RENEW(memory, array, wanted)                                                         \
    ((array)->count = 0, SCREE_RESERVE(memory, array, wanted))

#define SCREE_FREE(memory, array)                                                                  \
    (scree_release(memory, (void *)(array)->items, (array)->capacity * SCREE_ITEM_SIZE(array)),    \
     (array)->items = NULL, (array)->count = (array)->capacity = 0)
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

typedef SCREE_ARRAY(uint32_t) scree_indices;

/* `items` is the address of the array's pointer. */
scree_status scree_array_grow(scree_memory *memory, void *items, size_t *capacity, size_t count,
                              size_t wanted, size_t item_size);

/* The capacity to move to: exact for one large request, geometric for many small ones. */
static inline size_t grown_capacity(size_t capacity, size_t wanted)
{
    return size_max(size_max(wanted, 16), capacity + capacity / 2);
}

#endif
