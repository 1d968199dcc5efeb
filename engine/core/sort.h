/* A stable parallel radix sort of (key, value) items. */
#ifndef SCREE_CORE_SORT_H
#define SCREE_CORE_SORT_H

#include "core/parallel.h"

typedef struct scree_sort_item {
    uint32_t value, key;
} scree_sort_item;

/* The number of counters that a sort of `count` items works in. */
size_t scree_sort_counter_count(size_t count);

/* Sorts by key, keeping the order of equal keys. `spare` holds `count` items too, and the result is
 * in whichever of the two arrays is returned. */
scree_sort_item *scree_sort(scree_team *team, scree_sort_item *items, scree_sort_item *spare,
                            size_t count, uint32_t *counters);

/* The same on the calling thread alone, for use inside a job. The result is in `items`. */
void scree_sort_here(scree_sort_item *items, scree_sort_item *spare, size_t count);

#endif
