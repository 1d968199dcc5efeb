#include "shapes/piece_tree.h"

enum { ITEMS_PER_JOB = 8192 };

typedef struct item {
    float
        centre[3]; /* from the lowest corner of all: never negative, so its bits sort as it does */
    uint32_t index;
} item;

/* No two items have the same key. */
static uint64_t item_key(const item *it, int axis)
{
    uint32_t bits;
    memcpy(&bits, &it->centre[axis], sizeof bits);
    return (uint64_t)bits << 32 | it->index;
}

static void swap_items(item *a, item *b)
{
    item held = *a;
    *a = *b;
    *b = held;
}

/* Quickselect: moves the `wanted` items with the lowest keys to the front. */
static void select_lowest(item *items, uint32_t count, uint32_t wanted, int axis)
{
    while (wanted > 0 && wanted < count) {
        swap_items(&items[(scramble((uint64_t)count << 32 | wanted) >> 32) * count >> 32],
                   &items[count - 1]);
        uint64_t pivot = item_key(&items[count - 1], axis);
        uint32_t below = 0;
        for (uint32_t i = 0; i < count - 1; i++) {
            bool lower = item_key(&items[i], axis) < pivot;
            swap_items(&items[i], &items[below]);
            below += lower;
        }
        swap_items(&items[below], &items[count - 1]);
        if (wanted <= below) {
            count = below;
        } else {
            items += below + 1;
            count -= below + 1;
            wanted -= below + 1;
        }
    }
}

static int longest_axis(const item *items, uint32_t count)
{
    scree_box box = box_empty();
    for (const item *it = items; it < items + count; it++) {
        box = box_include(box, vec3(it->centre[0], it->centre[1], it->centre[2]));
    }
    scree_vec3 size = box_half_extents(box);
    if (size.x >= size.y && size.x >= size.z) {
        return 0;
    }
    return size.y >= size.z ? 1 : 2;
}

/* Cuts at powers of two, so that every aligned run of 8^k items is compact. */
static void arrange(item *items, uint32_t count)
{
    while (count > SCREE_LANES) {
        uint32_t first = 1U << highest_bit(count - 1);
        select_lowest(items, count, first, longest_axis(items, count));
        arrange(items, first);
        items += first;
        count -= first;
    }
}

/* The runs of `length` items, a power of two, each to be cut once or, if short, to the end. */
typedef struct round_of_cuts {
    item *items;
    uint32_t length;
} round_of_cuts;

static void cut_run(void *context, scree_range run)
{
    const round_of_cuts *round = context;
    item *items = round->items + run.first;
    uint32_t count = run.end - run.first;
    if (round->length <= ITEMS_PER_JOB) {
        arrange(items, count);
    } else {
        select_lowest(items, count, round->length / 2, longest_axis(items, count));
    }
}

static void arrange_in_parallel(scree_team *team, item *items, uint32_t count)
{
    round_of_cuts round = {items, 4U << highest_bit(count)};
    do {
        round.length /= 2;
        scree_parallel_ranges(team, count, round.length, cut_run, &round);
    } while (round.length > ITEMS_PER_JOB);
}

static scree_status find_order(scree_memory *memory, scree_team *team, const scree_box *boxes,
                               uint32_t count, uint32_t *order)
{
    item *items = scree_allocate(memory, count * sizeof *items);
    if (!items) {
        return SCREE_OUT_OF_MEMORY;
    }
    scree_vec3 lowest = boxes[0].lower;
    for (uint32_t i = 0; i < count; i++) {
        lowest = vec3_min(lowest, boxes[i].lower);
    }
    for (uint32_t i = 0; i < count; i++) {
        scree_vec3 centre = vec3_abs(vec3_sub(box_centre(boxes[i]), lowest));
        items[i] = (item){{centre.x, centre.y, centre.z}, i};
    }
    arrange_in_parallel(team, items, count);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = items[i].index;
    }
    scree_release(memory, items, count * sizeof *items);
    return SCREE_OK;
}

static scree_box node_box(const scree_piece_node *node)
{
    scree_box box = box_empty();
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        box = box_union(box, node_lane_box(node, lane));
    }
    return box;
}

static void fill_levels(scree_piece_tree *tree, const scree_box *boxes, uint32_t count,
                        const uint32_t *order)
{
    const scree_piece_node *below = NULL;
    for (uint32_t level = tree->level_count; level-- > 0;) {
        scree_piece_node *nodes = &tree->nodes[tree->level_starts[level]];
        for (uint32_t i = 0; i < round_up(count, SCREE_LANES); i++) {
            scree_box box = box_empty();
            if (i < count) {
                box = below ? node_box(&below[i]) : boxes[order[i]];
            }
            wide3_set_lane(&nodes[i / SCREE_LANES].lower, i % SCREE_LANES, box.lower);
            wide3_set_lane(&nodes[i / SCREE_LANES].upper, i % SCREE_LANES, box.upper);
        }
        below = nodes;
        count = (uint32_t)divide_up(count, SCREE_LANES);
    }
}

scree_status scree_piece_tree_build(scree_piece_tree *tree, scree_memory *memory, scree_team *team,
                                    const scree_box *boxes, uint32_t count, uint32_t *order)
{
    *tree = (scree_piece_tree){0};
    if (find_order(memory, team, boxes, count, order) != SCREE_OK) {
        return SCREE_OUT_OF_MEMORY;
    }
    size_t span = SCREE_LANES; /* pieces under one node */
    while (span < count) {
        span *= SCREE_LANES;
    }
    for (; span > 1; span /= SCREE_LANES) {
        tree->level_starts[tree->level_count++] = tree->node_count;
        tree->node_count += (uint32_t)divide_up(count, span);
    }
    tree->nodes = scree_allocate(memory, tree->node_count * sizeof *tree->nodes);
    if (!tree->nodes) {
        return SCREE_OUT_OF_MEMORY;
    }
    fill_levels(tree, boxes, count, order);
    return SCREE_OK;
}

void scree_piece_tree_free(scree_piece_tree *tree, scree_memory *memory)
{
    scree_release(memory, tree->nodes, tree->node_count * sizeof *tree->nodes);
    *tree = (scree_piece_tree){0};
}
