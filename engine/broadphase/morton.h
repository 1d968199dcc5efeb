/* Puts points in Morton order, so that neighbours in space are neighbours in memory. */
#ifndef SCREE_BROADPHASE_MORTON_H
#define SCREE_BROADPHASE_MORTON_H

#include "core/simd.h"
#include "core/sort.h"

/* A key is ten bits an axis, below two bits of class. Each class sorts apart from the others. */
enum { SCREE_CLASS_SHIFT = 30, SCREE_CLASS_COUNT = 3, SCREE_SAMPLE_COUNT = 31 };

typedef SCREE_ARRAY(scree_sort_item) scree_sort_items;

typedef struct scree_morton {
    scree_sort_item *sorted; /* each value is a point's index */
    /* NULL, or keys on a finer grid that order the items within each long run of equal keys. */
    const scree_sort_item *fine;
    uint32_t count;
    const scree_sort_items *cuts; /* NULL, or those that it was sorted within */
    scree_point centre;           /* of the grid, and so among most of the points */

    scree_sort_items buffers[3];
    scree_indices counters;
} scree_morton;

/* Adds the class bits to the keys of a range of unsorted items. */
typedef void (*scree_classify)(const void *context, scree_range range, scree_sort_item *items);

/* `points` must be readable for one item past `count`, which is at least 1. */
scree_status SCREE_WIDE(scree_morton_sort)(scree_morton *order, scree_team *team,
                                           scree_memory *memory, const scree_point *points,
                                           uint32_t count, scree_classify classify,
                                           const void *context);
/* The same, but no point leaves its run. Each cut's value ends a run, and its key, which must rise
 * from cut to cut, becomes that of all the run's items. */
scree_status SCREE_WIDE(scree_morton_sort_within)(scree_morton *order, scree_team *team,
                                                  scree_memory *memory, const scree_point *points,
                                                  const scree_sort_items *cuts);
void SCREE_WIDE(scree_morton_free)(scree_morton *order, scree_memory *memory);

static inline scree_range cut_range(const scree_sort_items *cuts, size_t index)
{
    return (scree_range){index > 0 ? cuts->items[index - 1].value : 0, cuts->items[index].value};
}

/* Sorts a sample of at most SCREE_SAMPLE_COUNT values. */
static inline void sort_sample(double *values, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        double value = values[i];
        uint32_t place = i;
        for (; place > 0 && values[place - 1] > value; place--) {
            values[place] = values[place - 1];
        }
        values[place] = value;
    }
}

static inline uint32_t sample_size(uint32_t count)
{
    return index_min(SCREE_SAMPLE_COUNT, index_min(count, 4 + count / 16));
}

/* The i-th of `size` indices spread evenly over `count`. */
static inline uint32_t sample_index(uint32_t i, uint32_t size, uint32_t count)
{
    return (uint32_t)((2 * (uint64_t)i + 1) * count / (2 * (uint64_t)size));
}

/* The first of the items from `first` to `end` whose key is at least `key`; `end` if none is. */
static inline uint32_t first_with_key(const scree_sort_item *items, uint32_t first, uint32_t end,
                                      uint64_t key)
{
    if (first == end) {
        return end;
    }
    for (uint32_t left = end - first; left > 1;) {
        uint32_t half = left / 2;
        first += items[first + half].key < key ? half : 0;
        left -= half;
    }
    return first + (items[first].key < key);
}

/* Where two or more sorted items part at their highest differing key bit. */
static inline uint32_t morton_split(const scree_sort_item *items, const scree_sort_item *fine,
                                    uint32_t first, uint32_t end)
{
    if (SCREE_RARELY(items[first].key == items[end - 1].key)) {
        if (!fine || fine[first].key == fine[end - 1].key) {
            return first + (end - first) / 2;
        }
        items = fine;
    }
    uint32_t bit = highest_bit(items[first].key ^ items[end - 1].key);
    return first_with_key(items, first, end, items[end - 1].key >> bit << bit);
}

#endif
