/* One moving box on its way through the trees. */
#ifndef SCREE_QUERIES_WALK_H
#define SCREE_QUERIES_WALK_H

#include "queries/index.h"
#include "queries/search.h"

#include <float.h>

/* What rounding may cost a coordinate or a time, as a share of it. */
#define WALK_ROUNDING (4 * FLT_EPSILON)
/* A shorter travel is taken as this long, so that no time is 0 times infinity. */
#define WALK_LEAST_TRAVEL 1e-20F /* m */

/* Along one axis, a box is entered when the moving box's front passes its near side, and is left
 * when the back passes its far side. */
typedef struct scree_walk {
    float front[3], back[3]; /* in the present tree's frame */
    float pace[3];           /* 1 / travel */
    uint32_t near[3],
        far[3]; /* of a box's six sides, lower ones first, as float offsets in a node */
    float limit;
    const scree_search *search;
    scree_row_visitor visit;
    void *context;
} scree_walk;

SCREE_INLINE void walk_begin(scree_walk *self, const scree_search *search, scree_vec3 travel,
                             scree_row_visitor visit, void *context)
{
    self->limit = 1;
    self->search = search;
    self->visit = visit;
    self->context = context;
    SCREE_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        float along = vec3_component(travel, axis);
        uint32_t backward = signbit(along) != 0;
        self->near[axis] = ((uint32_t)axis + 3 * backward) * SCREE_LANES;
        self->far[axis] = ((uint32_t)axis + 3 * (1 - backward)) * SCREE_LANES;
        self->pace[axis] = copysignf(1 / float_max(fabsf(along), WALK_LEAST_TRAVEL), along);
    }
}

SCREE_INLINE void walk_place_axis(scree_walk *self, int axis, double lower, double upper)
{
    float least = (float)lower - WALK_ROUNDING * fabsf((float)lower);
    float most = (float)upper + WALK_ROUNDING * fabsf((float)upper);
    const float ends[2] = {most, least};
    self->front[axis] = ends[self->pace[axis] < 0];
    self->back[axis] = ends[self->pace[axis] > 0];
}

SCREE_INLINE void walk_place(scree_walk *self, const scree_aabb *box, scree_point origin)
{
    walk_place_axis(self, 0, box->lower.x - origin.x, box->upper.x - origin.x);
    walk_place_axis(self, 1, box->lower.y - origin.y, box->upper.y - origin.y);
    walk_place_axis(self, 2, box->lower.z - origin.z, box->upper.z - origin.z);
}

/* Which of eight boxes are met in time, and when at the earliest. Empty ones never are. */
SCREE_INLINE scree_mask walk_meet_sides(const scree_walk *self, const scree_lanes near[3],
                                        const scree_lanes far[3], scree_lanes *times)
{
    scree_lanes enter = lanes_zero();
    scree_lanes leave = lanes_splat(self->limit);
    SCREE_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        enter = lanes_max((near[axis] - self->front[axis]) * self->pace[axis], enter);
        leave = lanes_min((far[axis] - self->back[axis]) * self->pace[axis], leave);
    }
    *times = enter * (1 - WALK_ROUNDING);
    return lanes_at_most(*times, leave);
}

SCREE_INLINE scree_mask walk_meet_boxes(const scree_walk *self, const scree_wide_box *boxes,
                                        scree_lanes *times)
{
    scree_lanes near[3];
    scree_lanes far[3];
    SCREE_UNROLL
    for (size_t axis = 0; axis < 3; axis++) {
        near[axis] = lanes_load((const float *)boxes + self->near[axis]);
        far[axis] = lanes_load((const float *)boxes + self->far[axis]);
    }
    return walk_meet_sides(self, near, far, times);
}

typedef struct scree_item_sides {
    const float *sides[6];
} scree_item_sides;

SCREE_INLINE scree_item_sides item_sides_of(const scree_tree *tree)
{
    return (scree_item_sides){{tree->lower[0], tree->lower[1], tree->lower[2], tree->upper[0],
                               tree->upper[1], tree->upper[2]}};
}

SCREE_INLINE scree_mask walk_meet_leaf(const scree_walk *self, const scree_item_sides *items,
                                       uint32_t leaf, scree_lanes *times)
{
    scree_lanes near[3];
    scree_lanes far[3];
    SCREE_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        near[axis] = lanes_load(items->sides[self->near[axis] / SCREE_LANES] + leaf_first(leaf));
        far[axis] = lanes_load(items->sides[self->far[axis] / SCREE_LANES] + leaf_first(leaf));
    }
    return walk_meet_sides(self, near, far, times) & mask_first(leaf_size(leaf));
}

SCREE_INLINE void walk_offer(scree_walk *self, uint32_t row)
{
    const scree_search *search = self->search;
    const scree_tag *tag = &search->bodies->rows.tag[row];
    uint64_t category =
        tag->flags & SCREE_HAS_FILTER ? search->bodies->slots.items[tag->slot].category : 1;
    if (category & search->mask && !(tag->flags & search->ignored_flags) &&
        tag->slot != search->ignored_slot && !bodies_is_ghost(search->bodies, tag->slot)) {
        self->limit = self->visit(self->context, row);
    }
}

/* `grove` is NULL for the awake tree. It may give SCREE_NONE. */
SCREE_INLINE uint32_t search_item_row(const scree_search *search, const scree_grove *grove,
                                      uint32_t item)
{
    return grove ? bodies_row(search->bodies, grove->slots.items[item])
                 : awake_item_row(search->broadphase, search->bodies, item);
}

SCREE_INLINE void walk_offer_item(scree_walk *self, const scree_grove *grove, uint32_t item)
{
    uint32_t row = search_item_row(self->search, grove, item);
    if (row != SCREE_NONE) {
        walk_offer(self, row);
    }
}

/* Takes up to SCREE_RAY_PACKET_SIZE placed walks through one tree together. Returns a bit for each
 * that ran out of room, and must walk the tree again alone. */
uint32_t SCREE_WIDE(scree_fly_through)(scree_walk *walks, uint32_t count, const scree_tree *tree,
                                       const scree_grove *grove);

#endif
