/* The classic broadphases, each small and on one thread, behind one interface. */
#ifndef BENCH_METHOD_H
#define BENCH_METHOD_H

#include "support/support.h"

#include <stdbool.h>

typedef struct bench_box {
    float lower[3], upper[3];
} bench_box;

typedef struct box_pair {
    uint32_t a, b; /* a < b */
} box_pair;

typedef struct pair_list {
    box_pair *pairs;
    size_t count, capacity;
} pair_list;

typedef struct bench_method {
    const char *name;
    /* The state that is kept between frames, from the first frame's boxes: one or more. */
    void *(*create)(const bench_box *boxes, uint32_t count);
    /* Appends each pair of boxes that overlap or touch, once. */
    void (*find_pairs)(void *state, const bench_box *boxes, uint32_t count, pair_list *pairs);
    void (*destroy)(void *state);
} bench_method;

extern const bench_method all_pairs_method, grid_method, octree_method, sweep_method,
    multi_box_method, median_tree_method, dynamic_tree_method;

enum { METHOD_COUNT = 7 };
extern const bench_method *const classic_methods[METHOD_COUNT];

/* A box that carries its index along when it is sorted. */
typedef struct tagged_box {
    bench_box box;
    uint32_t index;
} tagged_box;

static inline float lesser(float a, float b)
{
    return a < b ? a : b;
}

static inline float greater(float a, float b)
{
    return a > b ? a : b;
}

/* Without branches, which would mostly be mispredicted. */
static inline bool boxes_overlap(const bench_box *a, const bench_box *b)
{
    int apart = 0;
    for (int axis = 0; axis < 3; axis++) {
        apart |= (a->lower[axis] > b->upper[axis]) | (b->lower[axis] > a->upper[axis]);
    }
    return !apart;
}

static inline bench_box box_union(const bench_box *a, const bench_box *b)
{
    bench_box both;
    for (int axis = 0; axis < 3; axis++) {
        both.lower[axis] = lesser(a->lower[axis], b->lower[axis]);
        both.upper[axis] = greater(a->upper[axis], b->upper[axis]);
    }
    return both;
}

static inline void add_pair(pair_list *list, uint32_t a, uint32_t b)
{
    if (list->count == list->capacity) {
        list->pairs = reserve(list->pairs, &list->capacity, list->count + 1, sizeof(box_pair));
    }
    list->pairs[list->count++] = a < b ? (box_pair){a, b} : (box_pair){b, a};
}

bench_box bounds_of(const bench_box *boxes, uint32_t count);
int longest_axis(const bench_box *bounds);
tagged_box *tag_boxes(const bench_box *boxes, uint32_t count);

/* Brings tagged boxes up to date, in the order that they have. */
void refresh_tagged(tagged_box *tagged, const bench_box *boxes, uint32_t count);

#endif
