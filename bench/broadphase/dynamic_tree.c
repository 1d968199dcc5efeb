/* An incremental tree of boxes with margins. Only a box that leaves its margin is inserted again
 * and looks for new neighbours; rotations keep the tree's surface area low. */
#include "broadphase/method.h"

#include <stdlib.h>

/* A margin in box widths: wider ones move less often, and keep more pairs that do not touch. */
#define MARGIN_WIDTHS 0.2F

#define NONE UINT32_MAX

typedef struct node {
    bench_box bounds;
    uint32_t parent, children[2];
} node;

/* Node i is the leaf of box i, and the inner nodes follow the leaves. */
typedef struct tree {
    node *nodes;
    uint32_t leaf_count, root;
    bool *moved;
    pair_list neighbours; /* the leaves whose margins overlap */
} tree;

static float area_of(bench_box box)
{
    const float x = box.upper[0] - box.lower[0];
    const float y = box.upper[1] - box.lower[1];
    const float z = box.upper[2] - box.lower[2];
    return x * y + y * z + z * x;
}

static bench_box union_of(const tree *self, uint32_t a, uint32_t b)
{
    return box_union(&self->nodes[a].bounds, &self->nodes[b].bounds);
}

static uint32_t sibling_of(const tree *self, uint32_t index)
{
    const uint32_t *children = self->nodes[self->nodes[index].parent].children;
    return children[children[0] == index];
}

/* Hangs `arriving` under `parent`, where `leaving` was. */
static void relink(tree *self, uint32_t parent, uint32_t leaving, uint32_t arriving)
{
    self->nodes[arriving].parent = parent;
    if (parent == NONE) {
        self->root = arriving;
    } else {
        uint32_t *children = self->nodes[parent].children;
        children[children[1] == leaving] = arriving;
    }
}

/* Swaps a child with a grandchild on the other side, if one such swap shrinks that side. */
static void rotate(tree *self, uint32_t index)
{
    float best_gain = 0;
    uint32_t rising = NONE;
    for (int side = 0; side < 2; side++) {
        const uint32_t inner = self->nodes[index].children[side];
        const uint32_t other = self->nodes[index].children[1 - side];
        for (int i = 0; i < 2 && inner >= self->leaf_count; i++) {
            const uint32_t staying = self->nodes[inner].children[1 - i];
            const float gain =
                area_of(self->nodes[inner].bounds) - area_of(union_of(self, other, staying));
            if (gain > best_gain) {
                best_gain = gain;
                rising = self->nodes[inner].children[i];
            }
        }
    }
    if (rising != NONE) {
        const uint32_t inner = self->nodes[rising].parent;
        const uint32_t sinking = sibling_of(self, inner);
        self->nodes[inner].bounds = union_of(self, sinking, sibling_of(self, rising));
        relink(self, inner, rising, sinking);
        relink(self, index, sinking, rising);
    }
}

static void refit_upwards(tree *self, uint32_t index)
{
    for (; index != NONE; index = self->nodes[index].parent) {
        node *inner = &self->nodes[index];
        inner->bounds = union_of(self, inner->children[0], inner->children[1]);
        rotate(self, index);
    }
}

/* The least area that the tree gains if the leaf goes beside or below the node. */
static float descent_cost(const tree *self, uint32_t index, uint32_t leaf)
{
    const float joined = area_of(union_of(self, index, leaf));
    return index < self->leaf_count
               ? joined
               : joined - area_of(self->nodes[index].bounds) + area_of(self->nodes[leaf].bounds);
}

static uint32_t choose_sibling(const tree *self, uint32_t leaf)
{
    uint32_t index = self->root;
    while (index >= self->leaf_count) {
        const node *inner = &self->nodes[index];
        const float first = descent_cost(self, inner->children[0], leaf);
        const float second = descent_cost(self, inner->children[1], leaf);
        if (area_of(inner->bounds) < lesser(first, second)) {
            break;
        }
        index = inner->children[second < first];
    }
    return index;
}

static void insert_leaf(tree *self, uint32_t leaf, uint32_t spare)
{
    const uint32_t sibling = choose_sibling(self, leaf);
    relink(self, self->nodes[sibling].parent, sibling, spare);
    self->nodes[spare].children[0] = sibling;
    self->nodes[spare].children[1] = leaf;
    self->nodes[sibling].parent = spare;
    self->nodes[leaf].parent = spare;
    refit_upwards(self, spare);
}

/* Returns the inner node that this frees. */
static uint32_t remove_leaf(tree *self, uint32_t leaf)
{
    const uint32_t parent = self->nodes[leaf].parent;
    const uint32_t grandparent = self->nodes[parent].parent;
    relink(self, grandparent, parent, sibling_of(self, leaf));
    refit_upwards(self, grandparent);
    return parent;
}

static bench_box with_margin(bench_box box)
{
    for (int axis = 0; axis < 3; axis++) {
        const float margin = MARGIN_WIDTHS * (box.upper[axis] - box.lower[axis]);
        box.lower[axis] -= margin;
        box.upper[axis] += margin;
    }
    return box;
}

static bool contains(const bench_box *outer, const bench_box *inner)
{
    for (int axis = 0; axis < 3; axis++) {
        if (inner->lower[axis] < outer->lower[axis] || inner->upper[axis] > outer->upper[axis]) {
            return false;
        }
    }
    return true;
}

static void *create(const bench_box *boxes, uint32_t count)
{
    tree *self = allocate(1, sizeof *self);
    self->nodes = allocate(2 * (size_t)count, sizeof(node));
    self->moved = allocate(count, sizeof(bool));
    self->leaf_count = count;
    for (uint32_t leaf = 0; leaf < count; leaf++) {
        self->nodes[leaf] = (node){.bounds = with_margin(boxes[leaf]), .parent = NONE};
        self->moved[leaf] = true;
        if (leaf > 0) {
            insert_leaf(self, leaf, count + leaf);
        }
    }
    return self;
}

/* When both leaves have moved, the later one reports. */
static void find_neighbours(tree *self, uint32_t leaf, uint32_t index)
{
    const node *at = &self->nodes[index];
    if (!boxes_overlap(&at->bounds, &self->nodes[leaf].bounds)) {
        return;
    }
    if (index >= self->leaf_count) {
        find_neighbours(self, leaf, at->children[0]);
        find_neighbours(self, leaf, at->children[1]);
    } else if (index < leaf || !self->moved[index]) {
        add_pair(&self->neighbours, leaf, index);
    }
}

static void update_neighbours(tree *self)
{
    pair_list *list = &self->neighbours;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const box_pair pair = list->pairs[i];
        list->pairs[kept] = pair;
        kept += !self->moved[pair.a] && !self->moved[pair.b];
    }
    list->count = kept;
    for (uint32_t leaf = 0; leaf < self->leaf_count; leaf++) {
        if (self->moved[leaf]) {
            find_neighbours(self, leaf, self->root);
        }
    }
    for (uint32_t leaf = 0; leaf < self->leaf_count; leaf++) {
        self->moved[leaf] = false;
    }
}

static void find_pairs(void *state, const bench_box *boxes, uint32_t count, pair_list *pairs)
{
    tree *self = state;
    for (uint32_t leaf = 0; leaf < count && count > 1; leaf++) {
        if (!contains(&self->nodes[leaf].bounds, &boxes[leaf])) {
            const uint32_t spare = remove_leaf(self, leaf);
            self->nodes[leaf].bounds = with_margin(boxes[leaf]);
            self->moved[leaf] = true;
            insert_leaf(self, leaf, spare);
        }
    }
    update_neighbours(self);
    for (size_t i = 0; i < self->neighbours.count; i++) {
        const box_pair pair = self->neighbours.pairs[i];
        if (boxes_overlap(&boxes[pair.a], &boxes[pair.b])) {
            add_pair(pairs, pair.a, pair.b);
        }
    }
}

static void destroy(void *state)
{
    tree *self = state;
    free(self->nodes);
    free(self->moved);
    free(self->neighbours.pairs);
    free(self);
}

const bench_method dynamic_tree_method = {"incremental tree", create, find_pairs, destroy};
