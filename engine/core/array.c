#include "core/array.h"

#include <string.h>

scree_status scree_array_grow(scree_memory *memory, void *items, size_t *capacity, size_t count,
                              size_t wanted, size_t item_size)
{
    size_t grown = grown_capacity(*capacity, wanted);
    void *fresh =
        scree_allocate(memory, grown > SIZE_MAX / item_size ? SIZE_MAX : grown * item_size);
    if (!fresh) {
        return SCREE_OUT_OF_MEMORY;
    }
    void *old;
    memcpy(&old, items, sizeof old);
    if (count > 0) {
        memcpy(fresh, old, count * item_size);
    }
    scree_release(memory, old, *capacity * item_size);
    memcpy(items, &fresh, sizeof fresh);
    *capacity = grown;
    return SCREE_OK;
}
