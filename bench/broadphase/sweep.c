/* Sweep-and-prune along the longest axis, whose order an insertion sort keeps from frame to frame;
 * and multi-box pruning, which runs the same sweep in each region of a grid across that axis. */
#include "broadphase/method.h"

#include <stdlib.h>

enum { REGIONS_ACROSS = 8, REGIONS = REGIONS_ACROSS * REGIONS_ACROSS };

typedef struct region {
    tagged_box *boxes;
    size_t count, capacity;
} region;

typedef struct sweep {
    int axis;
    tagged_box *order;
    bench_box bounds; /* of the first frame; the outer regions reach beyond them */
    region regions[REGIONS];
} sweep;

static int compare_starts(const void *left, const void *right, void *axis)
{
    const float a = ((const tagged_box *)left)->box.lower[*(int *)axis];
    const float b = ((const tagged_box *)right)->box.lower[*(int *)axis];
    return (a > b) - (a < b);
}

static void *create(const bench_box *boxes, uint32_t count)
{
    sweep *self = allocate(1, sizeof *self);
    self->bounds = bounds_of(boxes, count);
    self->axis = longest_axis(&self->bounds);
    self->order = tag_boxes(boxes, count);
    qsort_r(self->order, count, sizeof *self->order, compare_starts, &self->axis);
    return self;
}

static void restore_order(sweep *self, const bench_box *boxes, uint32_t count)
{
    refresh_tagged(self->order, boxes, count);
    const int axis = self->axis;
    for (uint32_t i = 1; i < count; i++) {
        const tagged_box moving = self->order[i];
        uint32_t place = i;
        while (place > 0 && self->order[place - 1].box.lower[axis] > moving.box.lower[axis]) {
            self->order[place] = self->order[place - 1];
            place--;
        }
        self->order[place] = moving;
    }
}

static void sweep_boxes(const tagged_box *sorted, size_t count, int axis, pair_list *pairs)
{
    for (size_t a = 0; a < count; a++) {
        const float end = sorted[a].box.upper[axis];
        for (size_t b = a + 1; b < count && sorted[b].box.lower[axis] <= end; b++) {
            if (boxes_overlap(&sorted[a].box, &sorted[b].box)) {
                add_pair(pairs, sorted[a].index, sorted[b].index);
            }
        }
    }
}

static void sweep_all(void *state, const bench_box *boxes, uint32_t count, pair_list *pairs)
{
    sweep *self = state;
    restore_order(self, boxes, count);
    sweep_boxes(self->order, count, self->axis, pairs);
}

/* The row (across = 1) or column (across = 2) of regions that holds the point. */
static int strip_of(const sweep *self, const float point[3], int across)
{
    const int axis = (self->axis + across) % 3;
    const float width = self->bounds.upper[axis] - self->bounds.lower[axis];
    const float strip = (point[axis] - self->bounds.lower[axis]) / width * REGIONS_ACROSS;
    return (int)lesser(greater(strip, 0), REGIONS_ACROSS - 1);
}

static void deal_to_regions(sweep *self, const tagged_box *tagged)
{
    const int last_row = strip_of(self, tagged->box.upper, 1);
    const int first_column = strip_of(self, tagged->box.lower, 2);
    const int last_column = strip_of(self, tagged->box.upper, 2);
    for (int row = strip_of(self, tagged->box.lower, 1); row <= last_row; row++) {
        for (int column = first_column; column <= last_column; column++) {
            region *into = &self->regions[row * REGIONS_ACROSS + column];
            into->boxes = reserve(into->boxes, &into->capacity, into->count + 1, sizeof *tagged);
            into->boxes[into->count++] = *tagged;
        }
    }
}

/* Of the regions that two boxes share, the one with the lowest corner of their overlap reports. */
static int reporting_region(const sweep *self, const bench_box *a, const bench_box *b)
{
    const float corner[3] = {greater(a->lower[0], b->lower[0]), greater(a->lower[1], b->lower[1]),
                             greater(a->lower[2], b->lower[2])};
    return strip_of(self, corner, 1) * REGIONS_ACROSS + strip_of(self, corner, 2);
}

static void sweep_regions(void *state, const bench_box *boxes, uint32_t count, pair_list *pairs)
{
    sweep *self = state;
    restore_order(self, boxes, count);
    for (uint32_t i = 0; i < count; i++) {
        deal_to_regions(self, &self->order[i]);
    }
    for (int index = 0; index < REGIONS; index++) {
        size_t kept = pairs->count;
        sweep_boxes(self->regions[index].boxes, self->regions[index].count, self->axis, pairs);
        for (size_t i = kept; i < pairs->count; i++) {
            const box_pair pair = pairs->pairs[i];
            pairs->pairs[kept] = pair;
            kept += reporting_region(self, &boxes[pair.a], &boxes[pair.b]) == index;
        }
        pairs->count = kept;
        self->regions[index].count = 0;
    }
}

static void destroy(void *state)
{
    sweep *self = state;
    for (int index = 0; index < REGIONS; index++) {
        free(self->regions[index].boxes);
    }
    free(self->order);
    free(self);
}

const bench_method sweep_method = {"sweep and prune", create, sweep_all, destroy};
const bench_method multi_box_method = {"multi-box pruning", create, sweep_regions, destroy};
