/* An octree, built top-down each frame and searched on the way. A box goes to every octant that it
 * reaches, unless it is as large as they are: then it is tested where it is. */
#include "broadphase/method.h"

#include <stdlib.h>

enum {
    LEAF_BOXES = 24, /* below this, splitting costs more than the tests that it saves */
    DEEPEST = 24     /* a float resolves no more halvings */
};

typedef struct octree {
    uint32_t *stack; /* the boxes of each node on the path from the root */
    size_t capacity;
    const bench_box *boxes;
    pair_list *pairs;
} octree;

typedef struct octree_node {
    bench_box cell; /* without its upper faces */
    size_t first, end;
    int depth;
} octree_node;

static void *create(const bench_box *boxes, uint32_t count)
{
    (void)boxes;
    (void)count;
    return allocate(1, sizeof(octree));
}

/* Of the cells that two boxes share, the one with the lowest corner of their overlap reports. */
static bool cell_reports(const bench_box *cell, const bench_box *a, const bench_box *b)
{
    for (int axis = 0; axis < 3; axis++) {
        const float corner = greater(a->lower[axis], b->lower[axis]);
        if (corner < cell->lower[axis] || corner >= cell->upper[axis]) {
            return false;
        }
    }
    return true;
}

/* Tests the box at `place` against the node's others, and takes it out of the node. */
static void settle_box(octree *self, octree_node *node, size_t place)
{
    const uint32_t index = self->stack[place];
    self->stack[place] = self->stack[--node->end];
    for (size_t i = node->first; i < node->end; i++) {
        const bench_box *a = &self->boxes[index];
        const bench_box *b = &self->boxes[self->stack[i]];
        if (boxes_overlap(a, b) && cell_reports(&node->cell, a, b)) {
            add_pair(self->pairs, index, self->stack[i]);
        }
    }
}

static bench_box octant_of(const bench_box *cell, unsigned octant)
{
    bench_box part = *cell;
    for (unsigned axis = 0; axis < 3; axis++) {
        const float middle = (cell->lower[axis] + cell->upper[axis]) / 2;
        *((octant >> axis & 1U) ? &part.lower[axis] : &part.upper[axis]) = middle;
    }
    return part;
}

static float width_of(const bench_box *box)
{
    const int axis = longest_axis(box);
    return box->upper[axis] - box->lower[axis];
}

static void search(octree *self, octree_node parent)
{
    const bool leaf = parent.end - parent.first <= LEAF_BOXES || parent.depth == DEEPEST;
    const float octant_width = width_of(&parent.cell) / 2;
    for (size_t place = parent.end; place-- > parent.first;) {
        if (leaf || width_of(&self->boxes[self->stack[place]]) > octant_width) {
            settle_box(self, &parent, place);
        }
    }
    const size_t count = parent.end - parent.first;
    self->stack = reserve(self->stack, &self->capacity, parent.end + count, sizeof(uint32_t));
    for (unsigned octant = 0; octant < 8 && count > 1; octant++) {
        octree_node child = {octant_of(&parent.cell, octant), parent.end, parent.end,
                             parent.depth + 1};
        for (size_t i = parent.first; i < parent.end; i++) {
            self->stack[child.end] = self->stack[i];
            child.end += boxes_overlap(&self->boxes[self->stack[i]], &child.cell);
        }
        search(self, child);
    }
}

static void find_pairs(void *state, const bench_box *boxes, uint32_t count, pair_list *pairs)
{
    octree *self = state;
    self->boxes = boxes;
    self->pairs = pairs;
    self->stack = reserve(self->stack, &self->capacity, count, sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        self->stack[i] = i;
    }
    bench_box cube = bounds_of(boxes, count);
    const float width = width_of(&cube) * 1.01F + 1; /* no box may lie on an upper face */
    for (int axis = 0; axis < 3; axis++) {
        cube.upper[axis] = cube.lower[axis] + width;
    }
    search(self, (octree_node){cube, 0, count, 0});
}

static void destroy(void *state)
{
    free(((octree *)state)->stack);
    free(state);
}

const bench_method octree_method = {"octree", create, find_pairs, destroy};
