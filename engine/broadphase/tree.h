/* An 8-wide bounding volume hierarchy over items in Morton order. The items are cut into blocks,
 * each block's subtree is one job, and a small top tree joins them. */
#ifndef SCREE_BROADPHASE_TREE_H
#define SCREE_BROADPHASE_TREE_H

#include "broadphase/morton.h"
#include "math/box.h"
#include "math/wide.h"

typedef struct scree_wide_box {
    scree_wide3 lower, upper;
} scree_wide_box;

/* The most children of a node, and the most items of a leaf. */
enum { SCREE_TREE_ARITY_BITS = 3, SCREE_TREE_ARITY = 1 << SCREE_TREE_ARITY_BITS };

/* The solver's kernels, which alone may have more lanes, never look into a tree. */
_Static_assert((int)SCREE_TREE_ARITY == (int)SCREE_FEWEST_LANES,
               "a node's or a leaf's boxes are tested as one scree_wide_box");

/* A child is a node's index, or a leaf: this bit | first item << ARITY_BITS | item count - 1. */
#define SCREE_LEAF 0x80000000U

/* An unused lane has an empty box and an end of 0. A parent comes before its children, both in a
 * block and in the top tree. */
typedef struct scree_node {
    scree_wide_box boxes;
    scree_ints children;
    scree_ints ends; /* one past each child's last item */
} scree_node;

/* Deeper than 32 key bits, 30 finer ones and 27 halvings can make a walk. */
enum { SCREE_TREE_STACK = 1024 };

typedef struct scree_block {
    scree_range items;
    scree_range nodes; /* the first is its root */
} scree_block;

static inline uint32_t block_holding(const scree_block *blocks, uint32_t count, uint32_t item)
{
    uint32_t first = 0;
    for (uint32_t left = count; left > 1; left -= left / 2) {
        first += blocks[first + left / 2].items.first <= item ? left / 2 : 0;
    }
    return first;
}

enum { SCREE_SMALL_BLOCK = 512 }; /* items, in a block of a small world */

static inline size_t tree_most_blocks(size_t item_count)
{
    return item_count / SCREE_SMALL_BLOCK + 2 * SCREE_CLASS_COUNT;
}

typedef struct scree_tree {
    uint32_t item_count; /* 0: empty, and nothing below is valid */
    uint32_t root;
    scree_range top_nodes;
    uint32_t class_ends[SCREE_CLASS_COUNT]; /* in blocks: no block has items of two classes */
    float *lower[3], *upper[3];             /* the items' boxes, readable for 8 more */

    SCREE_ARRAY(scree_block) blocks;
    SCREE_ARRAY(scree_node) nodes;
    SCREE_ARRAY(float) box_storage;
    SCREE_ARRAY(uint8_t) leaf_sizes; /* at each leaf's first item */
    scree_sort_items block_keys;
} scree_tree;

/* Sets the boxes of one block's items. */
typedef void (*scree_box_filler)(void *context, scree_tree *tree, scree_range items);

/* After this a build over at most `count` items cannot fail. It empties the tree. */
scree_status SCREE_WIDE(scree_tree_reserve)(scree_tree *tree, scree_memory *memory, uint32_t count);
void SCREE_WIDE(scree_tree_build)(scree_tree *tree, scree_team *team, const scree_morton *order,
                                  scree_box_filler fill, void *context);
/* Keeps the tree's shape, and fits it to new boxes. */
void SCREE_WIDE(scree_tree_refit)(scree_tree *tree, scree_team *team, scree_box_filler fill,
                                  void *context);
void SCREE_WIDE(scree_tree_free)(scree_tree *tree, scree_memory *memory);

/* Returns false to stop the walk. */
typedef bool (*scree_item_visitor)(void *context, uint32_t item);

/* Visits the items whose boxes meet `box`. Returns false if it was stopped. */
bool SCREE_WIDE(scree_tree_visit)(const scree_tree *tree, scree_box box, scree_item_visitor visit,
                                  void *context);

/* The same in another order, which is quicker for a small box. */
bool SCREE_WIDE(scree_tree_visit_by_level)(const scree_tree *tree, scree_box box,
                                           scree_item_visitor visit, void *context);

/* Visits the numbers of the blocks that may have such items, in rising order. */
void SCREE_WIDE(scree_tree_visit_blocks)(const scree_tree *tree, scree_box box,
                                         scree_item_visitor visit, void *context);

static inline uint32_t leaf_first(uint32_t child)
{
    return (child ^ SCREE_LEAF) >> SCREE_TREE_ARITY_BITS;
}

static inline uint32_t leaf_size(uint32_t child)
{
    return child % SCREE_TREE_ARITY + 1;
}

static inline scree_box tree_item_box(const scree_tree *tree, uint32_t item)
{
    return (scree_box){vec3(tree->lower[0][item], tree->lower[1][item], tree->lower[2][item]),
                       vec3(tree->upper[0][item], tree->upper[1][item], tree->upper[2][item])};
}

static inline void tree_set_item_box(scree_tree *tree, uint32_t item, scree_box box)
{
    for (int axis = 0; axis < 3; axis++) {
        tree->lower[axis][item] = vec3_component(box.lower, axis);
        tree->upper[axis][item] = vec3_component(box.upper, axis);
    }
}

/* Eight items' boxes, of which only `readable` may be touched. */
SCREE_INLINE scree_wide_box tree_item_boxes(const scree_tree *tree, uint32_t first, size_t readable)
{
#define LOAD(array) lanes_load_first((array) + first, readable)
    return (scree_wide_box){{LOAD(tree->lower[0]), LOAD(tree->lower[1]), LOAD(tree->lower[2])},
                            {LOAD(tree->upper[0]), LOAD(tree->upper[1]), LOAD(tree->upper[2])}};
#undef LOAD
}

SCREE_INLINE void tree_set_item_boxes(scree_tree *tree, uint32_t first, size_t writable,
                                      const scree_wide_box *boxes)
{
    lanes_store_first(tree->lower[0] + first, boxes->lower.x, writable);
    lanes_store_first(tree->lower[1] + first, boxes->lower.y, writable);
    lanes_store_first(tree->lower[2] + first, boxes->lower.z, writable);
    lanes_store_first(tree->upper[0] + first, boxes->upper.x, writable);
    lanes_store_first(tree->upper[1] + first, boxes->upper.y, writable);
    lanes_store_first(tree->upper[2] + first, boxes->upper.z, writable);
}

SCREE_INLINE scree_wide_box wide_box_splat(scree_box box)
{
    return (scree_wide_box){wide3_splat(box.lower), wide3_splat(box.upper)};
}

SCREE_INLINE scree_mask wide_box_overlaps(const scree_wide_box *a, const scree_wide_box *b)
{
    return (lanes_at_most(a->lower.x, b->upper.x) & lanes_at_most(b->lower.x, a->upper.x)) &
           (lanes_at_most(a->lower.y, b->upper.y) & lanes_at_most(b->lower.y, a->upper.y)) &
           (lanes_at_most(a->lower.z, b->upper.z) & lanes_at_most(b->lower.z, a->upper.z));
}

/* Around the first `count` boxes. */
SCREE_INLINE scree_box wide_box_union(const scree_wide_box *boxes, uint32_t count)
{
    scree_mask used = mask_first(count);
    scree_wide3 lower = wide3_select(used, boxes->lower, wide3_splat(vec3_splat(SCREE_HUGE)));
    scree_wide3 upper = wide3_select(used, boxes->upper, wide3_splat(vec3_splat(-SCREE_HUGE)));
    return (scree_box){
        vec3(lanes_smallest(lower.x), lanes_smallest(lower.y), lanes_smallest(lower.z)),
        vec3(lanes_largest(upper.x), lanes_largest(upper.y), lanes_largest(upper.z))};
}

#endif
