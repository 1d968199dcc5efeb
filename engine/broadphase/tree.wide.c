#include "broadphase/tree.h"

#include "core/error.h"

enum {
    /* Items in a block. Larger blocks have fewer contacts between them, and smaller ones give more
     * threads work. The size goes by the items alone, so results do not depend on threads. */
    SMALL_BLOCK = SCREE_SMALL_BLOCK,
    MEDIUM_BLOCK = 1024,
    LARGE_BLOCK = 2048,
    MEDIUM_FROM = 1 << 14,
    LARGE_FROM = 1 << 21,
    /* A node is full or holds over 8 items in leaves, so a subtree has under one for 7 items. */
    ITEMS_PER_NODE = 7,
    CUTS_PER_JOB = 64
};

static uint32_t block_size_for(uint32_t count)
{
    return count < MEDIUM_FROM ? SMALL_BLOCK : count < LARGE_FROM ? MEDIUM_BLOCK : LARGE_BLOCK;
}

scree_status SCREE_WIDE(scree_tree_reserve)(scree_tree *tree, scree_memory *memory, uint32_t count)
{
    tree->item_count = 0;
    tree->blocks.count = 0;
    size_t blocks = tree_most_blocks(count);
    SCREE_TRY(SCREE_RENEW(memory, &tree->blocks, blocks));
    SCREE_TRY(SCREE_RENEW(memory, &tree->block_keys, blocks));
    SCREE_TRY(SCREE_RENEW(memory, &tree->nodes, count / ITEMS_PER_NODE + 2 * blocks));
    SCREE_TRY(SCREE_RENEW(memory, &tree->leaf_sizes, count));
    /* The odd cache line keeps the six arrays out of each other's cache sets. */
    size_t stride = round_up(count + SCREE_LANES, 32) + 16;
    SCREE_TRY(SCREE_RENEW(memory, &tree->box_storage, 6 * stride));
    for (size_t axis = 0; axis < 3; axis++) {
        tree->lower[axis] = tree->box_storage.items + axis * stride;
        tree->upper[axis] = tree->box_storage.items + (3 + axis) * stride;
    }
    return SCREE_OK;
}

void SCREE_WIDE(scree_tree_free)(scree_tree *tree, scree_memory *memory)
{
    SCREE_FREE(memory, &tree->blocks);
    SCREE_FREE(memory, &tree->block_keys);
    SCREE_FREE(memory, &tree->nodes);
    SCREE_FREE(memory, &tree->leaf_sizes);
    SCREE_FREE(memory, &tree->box_storage);
    tree->item_count = 0;
}

typedef struct building {
    scree_tree *tree;
    const scree_morton *order;
    scree_box_filler fill;
    void *context;
} building;

/* Lays out each block's window: it is to start at the best split within `items`. */
static void plan_blocks(scree_tree *tree, const scree_morton *order)
{
    uint32_t size = block_size_for(order->count);
    uint32_t first = 0;
    for (uint64_t group = 0; group < SCREE_CLASS_COUNT; group++) {
        uint32_t end =
            first_with_key(order->sorted, first, order->count, (group + 1) << SCREE_CLASS_SHIFT);
        uint32_t count = end == first ? 0 : index_max(1, (end - first + size / 2) / size);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t middle = first + (uint32_t)((uint64_t)(end - first) * i / count);
            uint32_t play = i == 0 ? 0 : size / 3;
            tree->blocks.items[tree->blocks.count++].items =
                (scree_range){middle - play, middle + play};
        }
        tree->class_ends[group] = (uint32_t)tree->blocks.count;
        first = end;
    }
}

/* The windows of blocks that are given have no play. */
static void adopt_cuts(scree_tree *tree, const scree_sort_items *cuts)
{
    for (uint32_t i = 0; i < cuts->count; i++) {
        uint32_t first = cut_range(cuts, i).first;
        tree->blocks.items[i].items = (scree_range){first, first};
    }
    tree->blocks.count = cuts->count;
    for (uint64_t group = 0; group < SCREE_CLASS_COUNT; group++) {
        tree->class_ends[group] =
            first_with_key(cuts->items, 0, (uint32_t)cuts->count, (group + 1) << SCREE_CLASS_SHIFT);
    }
}

static void cut_blocks(void *context, scree_range range)
{
    const building *job = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        scree_range *window = &job->tree->blocks.items[i].items;
        if (window->first != window->end) {
            window->first =
                morton_split(job->order->sorted, job->order->fine, window->first, window->end);
        }
        job->tree->block_keys.items[i] = job->order->sorted[window->first];
    }
}

/* Splits the largest part until there are eight, or none is above `small`. Returns their count. */
static uint32_t split_in_eight(const scree_sort_item *keys, const scree_sort_item *fine,
                               scree_range range, uint32_t small,
                               uint32_t cuts[2 * SCREE_TREE_ARITY])
{
    cuts[0] = range.first;
    cuts[1] = range.end;
    uint32_t count = 1;
    for (; count < SCREE_TREE_ARITY; count++) {
        uint32_t largest = 0; /* size << ARITY_BITS | part */
        for (uint32_t i = 0; i < count; i++) {
            largest = index_max(largest, (cuts[i + 1] - cuts[i]) << SCREE_TREE_ARITY_BITS | i);
        }
        if (largest >> SCREE_TREE_ARITY_BITS <= small) {
            break;
        }
        uint32_t part = largest % SCREE_TREE_ARITY;
        uint32_t cut = morton_split(keys, fine, cuts[part], cuts[part + 1]);
        ints_store(cuts + part + 2, ints_load(cuts + part + 1));
        cuts[part + 1] = cut;
    }
    return count;
}

static scree_node *open_node(scree_tree *tree, scree_range *nodes)
{
    scree_node *node = &tree->nodes.items[nodes->end++];
    node->children = node->ends = ints_splat(0);
    return node;
}

static uint32_t shape_subtree(const building *job, scree_range items, scree_range *nodes)
{
    uint32_t index = nodes->end;
    scree_node *node = open_node(job->tree, nodes);
    uint32_t cuts[2 * SCREE_TREE_ARITY] = {0};
    uint32_t count =
        split_in_eight(job->order->sorted, job->order->fine, items, SCREE_TREE_ARITY, cuts);
    for (uint32_t i = 0; i < count; i++) {
        scree_range part = {cuts[i], cuts[i + 1]};
        uint32_t size = part.end - part.first;
        uint32_t child = SCREE_LEAF | part.first << SCREE_TREE_ARITY_BITS | (size - 1);
        if (size <= SCREE_TREE_ARITY) {
            job->tree->leaf_sizes.items[part.first] = (uint8_t)size;
        } else {
            child = shape_subtree(job, part, nodes);
        }
        node->children[i] = (int32_t)child;
        node->ends[i] = (int32_t)part.end;
    }
    return index;
}

static uint32_t shape_top(scree_tree *tree, scree_range blocks)
{
    if (blocks.end - blocks.first == 1) {
        return tree->blocks.items[blocks.first].nodes.first;
    }
    uint32_t index = tree->top_nodes.end;
    scree_node *node = open_node(tree, &tree->top_nodes);
    uint32_t cuts[2 * SCREE_TREE_ARITY] = {0};
    uint32_t count = split_in_eight(tree->block_keys.items, NULL, blocks, 1, cuts);
    for (uint32_t i = 0; i < count; i++) {
        node->children[i] = (int32_t)shape_top(tree, (scree_range){cuts[i], cuts[i + 1]});
        node->ends[i] = (int32_t)tree->blocks.items[cuts[i + 1] - 1].items.end;
    }
    return index;
}

/* Children first. `item_end` is where the boxes of other jobs begin. */
static void fit_nodes(scree_tree *tree, scree_range nodes, uint32_t item_end)
{
    for (uint32_t index = nodes.end; index-- > nodes.first;) {
        scree_node *node = &tree->nodes.items[index];
        node->boxes = wide_box_splat(box_empty());
        for (uint32_t i = 0; i < SCREE_TREE_ARITY && node->ends[i] != 0; i++) {
            uint32_t child = (uint32_t)node->children[i];
            scree_box box;
            if (child & SCREE_LEAF) {
                uint32_t first = leaf_first(child);
                scree_wide_box boxes = tree_item_boxes(tree, first, item_end - first);
                box = wide_box_union(&boxes, leaf_size(child));
            } else {
                box = wide_box_union(&tree->nodes.items[child].boxes, SCREE_TREE_ARITY);
            }
            wide3_set_lane(&node->boxes.lower, i, box.lower);
            wide3_set_lane(&node->boxes.upper, i, box.upper);
        }
    }
}

/* Without an order the block keeps its shape. */
static scree_status build_block(void *context, size_t index, int worker)
{
    (void)worker;
    const building *job = context;
    scree_block *block = &job->tree->blocks.items[index];
    job->fill(job->context, job->tree, block->items);
    if (job->order) {
        uint32_t first = block->items.first / ITEMS_PER_NODE + (uint32_t)index;
        scree_range nodes = {first, first};
        shape_subtree(job, block->items, &nodes);
        block->nodes = nodes;
    }
    fit_nodes(job->tree, block->nodes, block->items.end);
    return SCREE_OK;
}

void SCREE_WIDE(scree_tree_build)(scree_tree *tree, scree_team *team, const scree_morton *order,
                                  scree_box_filler fill, void *context)
{
    building job = {tree, order, fill, context};
    tree->item_count = order->count;
    tree->blocks.count = 0;
    if (order->cuts) {
        adopt_cuts(tree, order->cuts);
    } else {
        plan_blocks(tree, order);
    }
    uint32_t count = (uint32_t)tree->blocks.count;
    scree_parallel_ranges(team, count, CUTS_PER_JOB, cut_blocks, &job);
    for (uint32_t i = 0; i < count; i++) {
        scree_block *block = &tree->blocks.items[i];
        block->items.end = i + 1 < count ? block[1].items.first : order->count;
    }
    (void)scree_parallel_for(team, count, build_block, &job);

    uint32_t first_top = order->count / ITEMS_PER_NODE + count + 1;
    tree->top_nodes = (scree_range){first_top, first_top};
    tree->root = shape_top(tree, (scree_range){0, count});
    fit_nodes(tree, tree->top_nodes, 0);
}

void SCREE_WIDE(scree_tree_refit)(scree_tree *tree, scree_team *team, scree_box_filler fill,
                                  void *context)
{
    if (tree->item_count > 0) {
        building job = {tree, NULL, fill, context};
        (void)scree_parallel_for(team, tree->blocks.count, build_block, &job);
        fit_nodes(tree, tree->top_nodes, 0);
    }
}

bool SCREE_WIDE(scree_tree_visit)(const scree_tree *tree, scree_box box, scree_item_visitor visit,
                                  void *context)
{
    scree_wide_box query = wide_box_splat(box);
    uint32_t stack[SCREE_TREE_STACK];
    stack[0] = tree->root;
    for (uint32_t depth = tree->item_count > 0; depth > 0;) {
        uint32_t child = stack[--depth];
        if (!(child & SCREE_LEAF)) {
            const scree_node *node = &tree->nodes.items[child];
            scree_mask met =
                wide_box_overlaps(&node->boxes, &query) & ints_less(ints_splat(0), node->ends);
            depth += ints_append(stack + depth, node->children, mask_bits(met));
            continue;
        }
        scree_wide_box boxes = tree_item_boxes(tree, leaf_first(child), SCREE_TREE_ARITY);
        uint32_t met = mask_bits(wide_box_overlaps(&boxes, &query)) & bits_first(leaf_size(child));
        for (; met != 0; met &= met - 1) {
            if (!visit(context, leaf_first(child) + lowest_bit(met))) {
                return false;
            }
        }
    }
    return true;
}

static bool visit_blocks_under(const scree_tree *tree, uint32_t index, const scree_wide_box *query,
                               scree_item_visitor visit, void *context)
{
    const scree_node *node = &tree->nodes.items[index];
    if (index < tree->top_nodes.first) {
        return visit(context, block_holding(tree->blocks.items, (uint32_t)tree->blocks.count,
                                            (uint32_t)node->ends[0] - 1));
    }
    scree_mask met = wide_box_overlaps(&node->boxes, query) & ints_less(ints_splat(0), node->ends);
    for (uint32_t bits = mask_bits(met); bits != 0; bits &= bits - 1) {
        if (!visit_blocks_under(tree, (uint32_t)node->children[lowest_bit(bits)], query, visit,
                                context)) {
            return false;
        }
    }
    return true;
}

void SCREE_WIDE(scree_tree_visit_blocks)(const scree_tree *tree, scree_box box,
                                         scree_item_visitor visit, void *context)
{
    scree_wide_box query = wide_box_splat(box);
    (void)visit_blocks_under(tree, tree->root, &query, visit, context);
}

/* The loads of one level overlap, and nothing branches on a box until the items are visited. */
bool SCREE_WIDE(scree_tree_visit_by_level)(const scree_tree *tree, scree_box box,
                                           scree_item_visitor visit, void *context)
{
    enum { MOST_MET = 64 }; /* nodes and leaves */
    scree_wide_box query = wide_box_splat(box);
    uint32_t nodes[MOST_MET + SCREE_TREE_ARITY] = {tree->root};
    uint32_t leaves[MOST_MET + SCREE_TREE_ARITY];
    uint32_t node_count = tree->item_count > 0;
    uint32_t leaf_count = 0;
    for (uint32_t next = 0; next < node_count; next++) {
        if (SCREE_RARELY(node_count + leaf_count > MOST_MET)) {
            return SCREE_WIDE(scree_tree_visit)(tree, box, visit, context);
        }
        const scree_node *node = &tree->nodes.items[nodes[next]];
        uint32_t met = mask_bits(wide_box_overlaps(&node->boxes, &query) &
                                 ints_less(ints_splat(0), node->ends));
        uint32_t leaf_bits = met & mask_bits(node->children);
        leaf_count += ints_append(leaves + leaf_count, node->children, leaf_bits);
        node_count += ints_append(nodes + node_count, node->children, met ^ leaf_bits);
    }
    uint32_t items[(MOST_MET + SCREE_TREE_ARITY) * SCREE_TREE_ARITY];
    uint32_t count = 0;
    for (const uint32_t *leaf = leaves; leaf < leaves + leaf_count; leaf++) {
        scree_wide_box boxes = tree_item_boxes(tree, leaf_first(*leaf), SCREE_TREE_ARITY);
        uint32_t met = mask_bits(wide_box_overlaps(&boxes, &query)) & bits_first(leaf_size(*leaf));
        count += ints_append(items + count, ints_from(leaf_first(*leaf)), met);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!visit(context, items[i])) {
            return false;
        }
    }
    return true;
}
