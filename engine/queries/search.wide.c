#include "queries/search.h"

#include "bodies/state.h"
#include "queries/index.h"

#include <float.h>

/* What rounding may cost a coordinate or a time, as a share of it. */
#define ROUNDING (4 * FLT_EPSILON)
/* A shorter travel is taken as this long, so that no time is 0 times infinity. */
#define LEAST_TRAVEL 1e-20F /* m */

/* Along one axis, a box is entered when the moving box's front passes its near side, and is left
 * when the back passes its far side. */
typedef struct walk {
    scree_lanes front[3], back[3]; /* in the present tree's frame */
    scree_lanes pace[3];           /* 1 / travel */
    bool backward[3];
    float limit;
    const scree_search *search;
    scree_row_visitor visit;
    void *context;
} walk;

SCREE_INLINE void place_axis(walk *self, int axis, double lower, double upper)
{
    float least = (float)lower - ROUNDING * fabsf((float)lower);
    float most = (float)upper + ROUNDING * fabsf((float)upper);
    const float ends[2] = {most, least};
    self->front[axis] = lanes_splat(ends[self->backward[axis]]);
    self->back[axis] = lanes_splat(ends[!self->backward[axis]]);
}

SCREE_INLINE void place(walk *self, const scree_aabb *box, scree_point origin)
{
    place_axis(self, 0, box->lower.x - origin.x, box->upper.x - origin.x);
    place_axis(self, 1, box->lower.y - origin.y, box->upper.y - origin.y);
    place_axis(self, 2, box->lower.z - origin.z, box->upper.z - origin.z);
}

/* Which of eight boxes are met in time, and when at the earliest. Empty ones never are. */
SCREE_INLINE uint32_t meet_sides(const walk *self, const scree_lanes near[3],
                                 const scree_lanes far[3], scree_lanes *times)
{
    scree_lanes enter = lanes_zero();
    scree_lanes leave = lanes_splat(self->limit);
    SCREE_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        enter = lanes_max((near[axis] - self->front[axis]) * self->pace[axis], enter);
        leave = lanes_min((far[axis] - self->back[axis]) * self->pace[axis], leave);
    }
    *times = enter * (1 - ROUNDING);
    return mask_bits(lanes_at_most(*times, leave));
}

SCREE_INLINE uint32_t meet_boxes(const walk *self, const scree_wide_box *boxes, scree_lanes *times)
{
    scree_lanes near[3];
    scree_lanes far[3];
    SCREE_UNROLL
    for (size_t axis = 0; axis < 3; axis++) {
        const char *lower = (const char *)boxes + axis * sizeof(scree_lanes);
        near[axis] = lanes_load(lower + self->backward[axis] * sizeof(scree_wide3));
        far[axis] = lanes_load(lower + !self->backward[axis] * sizeof(scree_wide3));
    }
    return meet_sides(self, near, far, times);
}

SCREE_INLINE uint32_t meet_leaf(const walk *self, const scree_tree *tree, uint32_t leaf,
                                scree_lanes *times)
{
    scree_lanes near[3];
    scree_lanes far[3];
    SCREE_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float *sides[2] = {tree->lower[axis], tree->upper[axis]};
        near[axis] = lanes_load(sides[self->backward[axis]] + leaf_first(leaf));
        far[axis] = lanes_load(sides[!self->backward[axis]] + leaf_first(leaf));
    }
    return meet_sides(self, near, far, times) & bits_first(leaf_size(leaf));
}

SCREE_INLINE void offer(walk *self, uint32_t row)
{
    const scree_search *search = self->search;
    const scree_tag *tag = &search->bodies->rows.tag[row];
    uint64_t category =
        tag->flags & SCREE_HAS_FILTER ? search->bodies->slots.items[tag->slot].category : 1;
    if (category & search->mask && !(tag->flags & search->ignored_flags) &&
        tag->slot != search->ignored_slot) {
        self->limit = self->visit(self->context, row);
    }
}

/* `grove` is NULL for the awake tree. */
SCREE_INLINE void offer_item(walk *self, const scree_grove *grove, uint32_t item)
{
    const scree_search *search = self->search;
    uint32_t row = grove ? bodies_row(search->bodies, grove->slots.items[item])
                         : awake_item_row(search->broadphase, search->bodies, item);
    if (row != SCREE_NONE) {
        offer(self, row);
    }
}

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

SCREE_INLINE void walk_leaf(walk *self, const scree_tree *tree, const scree_grove *grove,
                            uint32_t leaf)
{
    scree_lanes times;
    uint32_t met = meet_leaf(self, tree, leaf, &times);
    pending items[SCREE_LANES];
    pending *top = push_in_order(items, ints_from(leaf_first(leaf)), times, met);
    for (; top > items && top[-1].time <= self->limit; top--) {
        offer_item(self, grove, top[-1].child);
    }
}

static void walk_tree(walk *self, const scree_tree *tree, const scree_grove *grove)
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
            uint32_t met = meet_boxes(self, &node->boxes, &times);
            top = push_in_order(top, node->children, times, met);
        }
    }
}

/* For a body that is in no tree. */
static void offer_if_met(walk *self, uint32_t row)
{
    scree_wide_box own =
        wide_box_splat(scree_body_bounds(self->search->bodies, row, (scree_point){0, 0, 0}));
    scree_lanes times;
    if (meet_boxes(self, &own, &times) != 0) {
        offer(self, row);
    }
}

SCREE_INLINE void walk_forest(walk *self, const scree_forest *forest)
{
    size_t unvisited = forest->count - forest->waiting.count;
    for (const scree_grove *grove = forest->levels; unvisited > 0; grove++) {
        if (grove->live_count > 0) {
            walk_tree(self, &grove->tree, grove);
        }
        unvisited -= grove->live_count;
    }
    for (size_t i = 0; i < forest->waiting.count; i++) {
        offer_if_met(self, bodies_row(self->search->bodies, forest->waiting.items[i]));
    }
}

static void walk_unlisted(walk *self)
{
    const scree_bodies *bodies = self->search->bodies;
    for (uint32_t row = 0; row < bodies->awake_count; row++) {
        if (bodies_slot_of(bodies, row)->listing == SCREE_NONE) {
            offer_if_met(self, row);
        }
    }
}

void SCREE_WIDE(scree_search_along)(const scree_search *search, const scree_aabb *box,
                                    scree_vec3 travel, scree_row_visitor visit, void *context)
{
    walk self;
    self.limit = 1;
    self.search = search;
    self.visit = visit;
    self.context = context;
    SCREE_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        float along = vec3_component(travel, axis);
        self.backward[axis] = signbit(along) != 0;
        self.pace[axis] = lanes_splat(copysignf(1 / float_max(fabsf(along), LEAST_TRAVEL), along));
    }
    const scree_broadphase *broadphase = search->broadphase;
    if (broadphase->tree.item_count > 0) {
        place(&self, box, broadphase->order.centre);
        walk_tree(&self, &broadphase->tree, NULL);
    }
    place(&self, box, (scree_point){0, 0, 0});
    walk_forest(&self, &broadphase->edited);
    walk_forest(&self, &broadphase->sleepers);
    walk_forest(&self, &broadphase->statics);
    if (broadphase->tree_is_partial) {
        walk_unlisted(&self);
    }
}
