/* A binary tree of boxes, rebuilt each frame by splitting at the median of the longest axis, and
 * searched against itself. */
#include "broadphase/method.h"

#include <stdlib.h>

enum { LEAF_BOXES = 4 };

typedef struct node {
    bench_box bounds;
    uint32_t first, count;
    uint32_t children; /* the first of two; 0 in a leaf */
} node;

typedef struct tree {
    tagged_box *boxes;
    node *nodes;
    uint32_t node_count;
} tree;

static void *create(const bench_box *boxes, uint32_t count)
{
    tree *self = allocate(1, sizeof *self);
    self->boxes = tag_boxes(boxes, count);
    self->nodes = allocate(2 * (size_t)count, sizeof(node));
    return self;
}

static float key_of(const tagged_box *tagged, int axis)
{
    return tagged->box.lower[axis] + tagged->box.upper[axis];
}

/* Hoare's selection: afterwards no box in the first half lies beyond one in the second. */
static void split_at_median(tagged_box *boxes, int64_t count, int axis)
{
    const int64_t middle = count / 2;
    int64_t first = 0;
    int64_t last = count - 1;
    while (first < last) {
        const float pivot = key_of(&boxes[middle], axis);
        int64_t up = first;
        int64_t down = last;
        while (up <= down) {
            while (key_of(&boxes[up], axis) < pivot) {
                up++;
            }
            while (key_of(&boxes[down], axis) > pivot) {
                down--;
            }
            if (up <= down) {
                const tagged_box held = boxes[up];
                boxes[up++] = boxes[down];
                boxes[down--] = held;
            }
        }
        first = down < middle ? up : first;
        last = middle < up ? down : last;
    }
}

static void build(tree *self, node *into, uint32_t first, uint32_t count)
{
    *into = (node){self->boxes[first].box, first, count, 0};
    for (uint32_t i = first + 1; i < first + count; i++) {
        into->bounds = box_union(&into->bounds, &self->boxes[i].box);
    }
    if (count > LEAF_BOXES) {
        split_at_median(self->boxes + first, count, longest_axis(&into->bounds));
        into->children = self->node_count;
        self->node_count += 2;
        build(self, &self->nodes[into->children], first, count / 2);
        build(self, &self->nodes[into->children + 1], first + count / 2, count - count / 2);
    }
}

static void search_leaves(const tree *self, const node *a, const node *b, pair_list *pairs)
{
    for (uint32_t i = a->first; i < a->first + a->count; i++) {
        for (uint32_t j = a == b ? i + 1 : b->first; j < b->first + b->count; j++) {
            if (boxes_overlap(&self->boxes[i].box, &self->boxes[j].box)) {
                add_pair(pairs, self->boxes[i].index, self->boxes[j].index);
            }
        }
    }
}

static void search_between(const tree *self, const node *a, const node *b, pair_list *pairs)
{
    if (!boxes_overlap(&a->bounds, &b->bounds)) {
        return;
    }
    const node *larger = a->count >= b->count ? a : b;
    const node *smaller = a->count >= b->count ? b : a;
    if (larger->children) {
        search_between(self, &self->nodes[larger->children], smaller, pairs);
        search_between(self, &self->nodes[larger->children + 1], smaller, pairs);
    } else {
        search_leaves(self, a, b, pairs);
    }
}

static void find_pairs(void *state, const bench_box *boxes, uint32_t count, pair_list *pairs)
{
    tree *self = state;
    refresh_tagged(self->boxes, boxes, count);
    self->node_count = 1;
    build(self, self->nodes, 0, count);
    for (const node *at = self->nodes; at < self->nodes + self->node_count; at++) {
        if (at->children) {
            search_between(self, &self->nodes[at->children], &self->nodes[at->children + 1], pairs);
        } else {
            search_leaves(self, at, at, pairs);
        }
    }
}

static void destroy(void *state)
{
    tree *self = state;
    free(self->boxes);
    free(self->nodes);
    free(self);
}

const bench_method median_tree_method = {"median-split BVH", create, find_pairs, destroy};
