#include "bodies/state.h"
#include "queries/walk.h"

typedef struct pending {
    uint32_t child;
    float time;
} pending;

/* Adds the lanes in `met` to a stack, with the earliest on top, and returns the new top. */
SCREE_INLINE pending *push_in_order(pending *top, scree_ints children, scree_lanes times,
                                    uint32_t met)
{
    const pending *first = top;
    for (; met != 0; met &= met - 1) {
        pending added = {(uint32_t)children[lowest_bit(met)], times[lowest_bit(met)]};
        pending *at = top++;
        for (; at > first && at[-1].time < added.time; at--) {
            *at = at[-1];
        }
        *at = added;
    }
    return top;
}

SCREE_INLINE void walk_leaf(scree_walk *self, const scree_tree *tree, const scree_grove *grove,
                            uint32_t leaf)
{
    scree_lanes times;
    scree_item_sides sides = item_sides_of(tree);
    scree_mask met = walk_meet_leaf(self, &sides, leaf, &times);
    pending items[SCREE_TREE_ARITY];
    pending *top = push_in_order(items, ints_from(leaf_first(leaf)), times, mask_bits(met));
    for (; top > items && top[-1].time <= self->limit; top--) {
        walk_offer_item(self, grove, top[-1].child);
    }
}

static void walk_tree(scree_walk *self, const scree_tree *tree, const scree_grove *grove)
{
    pending stack[SCREE_TREE_STACK];
    stack[0] = (pending){tree->root, 0};
    for (pending *top = stack + 1; top > stack;) {
        pending next = *--top;
        if (next.time > self->limit) {
            continue;
        }
        if (next.child & SCREE_LEAF) {
            walk_leaf(self, tree, grove, next.child);
        } else {
            const scree_node *node = &tree->nodes.items[next.child];
            scree_lanes times;
            scree_mask met = walk_meet_boxes(self, &node->boxes, &times);
            top = push_in_order(top, node->children, times, mask_bits(met));
        }
    }
}

/* Walks of one search that go through the same trees. */
typedef struct party {
    const scree_search *search;
    scree_walk *walks;
    const scree_aabb *boxes;
    uint32_t count;
} party;

SCREE_INLINE void place_party(party all, scree_point origin)
{
    for (uint32_t i = 0; i < all.count; i++) {
        walk_place(&all.walks[i], &all.boxes[i], origin);
    }
}

SCREE_INLINE void cross_tree(party all, const scree_tree *tree, const scree_grove *grove)
{
    if (tree->item_count <= SCREE_TREE_ARITY) {
        for (uint32_t i = 0; i < all.count; i++) {
            walk_leaf(&all.walks[i], tree, grove, SCREE_LEAF | (tree->item_count - 1));
        }
        return;
    }
    uint32_t alone =
        all.count == 1 ? 1 : SCREE_WIDE(scree_fly_through)(all.walks, all.count, tree, grove);
    for (; alone != 0; alone &= alone - 1) {
        walk_tree(&all.walks[lowest_bit(alone)], tree, grove);
    }
}

/* For a body that is in no tree. */
static void offer_if_met(party all, uint32_t row)
{
    scree_wide_box own =
        wide_box_splat(scree_body_bounds(all.search->bodies, row, (scree_point){0, 0, 0}));
    for (uint32_t i = 0; i < all.count; i++) {
        scree_lanes times;
        if (mask_any(walk_meet_boxes(&all.walks[i], &own, &times))) {
            walk_offer(&all.walks[i], row);
        }
    }
}

SCREE_INLINE void cross_forest(party all, const scree_forest *forest)
{
    size_t unvisited = forest->count - forest->waiting.count;
    for (const scree_grove *grove = forest->levels; unvisited > 0; grove++) {
        if (grove->live_count > 0) {
            cross_tree(all, &grove->tree, grove);
        }
        unvisited -= grove->live_count;
    }
    for (size_t i = 0; i < forest->waiting.count; i++) {
        offer_if_met(all, bodies_row(all.search->bodies, forest->waiting.items[i]));
    }
}

static void offer_unlisted(party all)
{
    const scree_bodies *bodies = all.search->bodies;
    for (uint32_t row = 0; row < bodies->awake_count; row++) {
        if (bodies_slot_of(bodies, row)->listing == SCREE_NONE) {
            offer_if_met(all, row);
        }
    }
}

SCREE_INLINE void cross_world(party all)
{
    const scree_broadphase *broadphase = all.search->broadphase;
    if (broadphase->tree.item_count > 0) {
        place_party(all, broadphase->order.centre);
        cross_tree(all, &broadphase->tree, NULL);
    }
    place_party(all, (scree_point){0, 0, 0});
    cross_forest(all, &broadphase->edited);
    cross_forest(all, &broadphase->sleepers);
    cross_forest(all, &broadphase->statics);
    if (broadphase->tree_is_partial) {
        offer_unlisted(all);
    }
}

void SCREE_WIDE(scree_search_along)(const scree_search *search, const scree_aabb *box,
                                    scree_vec3 travel, scree_row_visitor visit, void *context)
{
    scree_walk self;
    walk_begin(&self, search, travel, visit, context);
    cross_world((party){search, &self, box, 1});
}

void SCREE_WIDE(scree_search_ray_packet)(const scree_search *search,
                                         const scree_ray_packet *ray_packet,
                                         scree_row_visitor visit)
{
    scree_walk walks[SCREE_RAY_PACKET_SIZE];
    for (uint32_t i = 0; i < ray_packet->count; i++) {
        walk_begin(&walks[i], search, ray_packet->travels[i], visit, ray_packet->contexts[i]);
    }
    cross_world((party){search, walks, ray_packet->boxes, ray_packet->count});
}
