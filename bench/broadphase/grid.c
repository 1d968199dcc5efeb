/* A uniform grid, hashed so that empty space is free, and refilled each frame by a counting sort.
 * A box enters every cell that it covers. */
#include "broadphase/method.h"

#include <stdlib.h>
#include <string.h>

/* A cell's width in mean box widths: smaller cells repeat boxes, larger ones test more pairs. */
#define CELL_WIDTHS 2.0

enum { KEY_BITS = 21 }; /* an axis; cells that far apart share a key, and only cost tests */

typedef struct entry {
    uint64_t cell;
    uint32_t index;
} entry;

typedef struct grid {
    float cells_per_metre;
    entry *entries, *sorted;
    size_t *ends; /* of each bucket in `sorted` */
    size_t entry_count, entry_capacity, sorted_capacity, end_capacity;
} grid;

static void *create(const bench_box *boxes, uint32_t count)
{
    double widths = 0;
    for (uint32_t i = 0; i < count; i++) {
        const int axis = longest_axis(&boxes[i]);
        widths += boxes[i].upper[axis] - boxes[i].lower[axis];
    }
    grid *self = allocate(1, sizeof *self);
    self->cells_per_metre = widths > 0 ? (float)(count / (CELL_WIDTHS * widths)) : 1;
    return self;
}

static int64_t cell_of(const grid *self, float coordinate)
{
    const float scaled = coordinate * self->cells_per_metre;
    const int64_t truncated = (int64_t)scaled;
    return truncated - (scaled < (float)truncated);
}

static uint64_t cell_key(int64_t x, int64_t y, int64_t z)
{
    const uint64_t mask = (UINT64_C(1) << KEY_BITS) - 1;
    return ((uint64_t)x & mask) | ((uint64_t)y & mask) << KEY_BITS |
           ((uint64_t)z & mask) << 2 * KEY_BITS;
}

static size_t bucket_of(uint64_t cell, size_t buckets)
{
    return (size_t)(((cell * 0x9E3779B97F4A7C15U) >> 32) * buckets >> 32);
}

static void enter_box(grid *self, const bench_box *box, uint32_t index)
{
    int64_t first[3];
    int64_t last[3];
    size_t cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = cell_of(self, box->lower[axis]);
        last[axis] = cell_of(self, box->upper[axis]);
        cells *= (size_t)(last[axis] - first[axis] + 1);
    }
    self->entries =
        reserve(self->entries, &self->entry_capacity, self->entry_count + cells, sizeof(entry));
    for (int64_t z = first[2]; z <= last[2]; z++) {
        for (int64_t y = first[1]; y <= last[1]; y++) {
            for (int64_t x = first[0]; x <= last[0]; x++) {
                self->entries[self->entry_count++] = (entry){cell_key(x, y, z), index};
            }
        }
    }
}

static void sort_into_buckets(grid *self, size_t buckets)
{
    self->sorted = reserve(self->sorted, &self->sorted_capacity, self->entry_count, sizeof(entry));
    self->ends = reserve(self->ends, &self->end_capacity, buckets + 1, sizeof(size_t));
    memset(self->ends, 0, (buckets + 1) * sizeof(size_t));
    for (size_t i = 0; i < self->entry_count; i++) {
        self->ends[bucket_of(self->entries[i].cell, buckets) + 1]++;
    }
    for (size_t i = 1; i < buckets; i++) {
        self->ends[i] += self->ends[i - 1];
    }
    for (size_t i = 0; i < self->entry_count; i++) {
        self->sorted[self->ends[bucket_of(self->entries[i].cell, buckets)]++] = self->entries[i];
    }
}

/* Of the cells that two boxes share, the one with the lowest corner of their overlap reports. */
static uint64_t reporting_cell(const grid *self, const bench_box *a, const bench_box *b)
{
    return cell_key(cell_of(self, greater(a->lower[0], b->lower[0])),
                    cell_of(self, greater(a->lower[1], b->lower[1])),
                    cell_of(self, greater(a->lower[2], b->lower[2])));
}

static void search_bucket(const grid *self, const bench_box *boxes, size_t bucket, pair_list *pairs)
{
    const entry *end = self->sorted + self->ends[bucket];
    for (const entry *a = self->sorted + (bucket ? self->ends[bucket - 1] : 0); a < end; a++) {
        for (const entry *b = a + 1; b < end; b++) {
            if (a->cell == b->cell && boxes_overlap(&boxes[a->index], &boxes[b->index]) &&
                reporting_cell(self, &boxes[a->index], &boxes[b->index]) == a->cell) {
                add_pair(pairs, a->index, b->index);
            }
        }
    }
}

static void find_pairs(void *state, const bench_box *boxes, uint32_t count, pair_list *pairs)
{
    grid *self = state;
    self->entry_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        enter_box(self, &boxes[i], i);
    }
    const size_t buckets = self->entry_count;
    sort_into_buckets(self, buckets);
    for (size_t bucket = 0; bucket < buckets; bucket++) {
        search_bucket(self, boxes, bucket, pairs);
    }
}

static void destroy(void *state)
{
    grid *self = state;
    free(self->entries);
    free(self->sorted);
    free(self->ends);
    free(self);
}

const bench_method grid_method = {"uniform grid", create, find_pairs, destroy};
