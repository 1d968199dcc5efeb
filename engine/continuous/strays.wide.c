#include "continuous/strays.h"

#include "bodies/state.h"

enum { MOST_MET = 128 }; /* nodes and leaves; more are left to a search for each stray */

/* Of the distance from the first stray: more than floats round it by. */
#define ROUNDING 1e-6F

typedef struct strays {
    scree_point origin; /* the first one's position */
    scree_wide3 centres;
    scree_lanes radii, sizes;
    scree_wide_box boxes; /* in the tree's frame */
} strays;

/* Each box is padded by as much as it has left the predicted one, since others may have too. */
SCREE_INLINE strays gather_strays(const scree_sweeping *scene, const uint32_t *at)
{
    const scree_rows *rows = &scene->bodies->rows;
    const scree_tree *tree = &scene->broadphase->tree;
    strays all = {.origin = rows->position[at[0]],
                  .radii = gather_angular(rows->velocity, at).w,
                  .sizes = gather_surface(rows, at).size};
    all.centres = wide3_from_origin(rows->position, at, all.origin);
    scree_wide3 centres = wide3_from_origin(rows->position, at, scene->broadphase->order.centre);
    const scree_lanes along[3] = {centres.x, centres.y, centres.z};
    scree_lanes out = lanes_zero();
    for (int axis = 0; axis < 3; axis++) {
        scree_lanes lower = (scree_lanes)ints_gather((const uint32_t *)tree->lower[axis], at);
        scree_lanes upper = (scree_lanes)ints_gather((const uint32_t *)tree->upper[axis], at);
        out = lanes_max(
            out, lanes_max(along[axis] + all.radii - upper, lower - (along[axis] - all.radii)));
    }
    scree_wide3 radii = {all.radii, all.radii, all.radii};
    scree_wide3 padding = {out, out, out};
    all.boxes = (scree_wide_box){wide3_sub(wide3_sub(centres, radii), padding),
                                 wide3_add(wide3_add(centres, radii), padding)};
    return all;
}

/* One walk for all. Returns the count of leaves, or 0 if there are too many. */
static uint32_t find_leaves(uint32_t *leaves, const scree_tree *tree, const scree_wide_box *boxes)
{
    uint32_t nodes[MOST_MET + SCREE_TREE_ARITY];
    uint32_t leaf_count = 0;
    nodes[0] = tree->root;
    for (uint32_t next = 0, node_count = 1; next < node_count; next++) {
        if (SCREE_RARELY(node_count + leaf_count > MOST_MET)) {
            return 0;
        }
        const scree_node *node = &tree->nodes.items[nodes[next]];
        scree_mask any = ints_splat(0);
        SCREE_UNROLL
        for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
            scree_wide_box query = wide_box_splat(
                (scree_box){wide3_lane(&boxes->lower, lane), wide3_lane(&boxes->upper, lane)});
            any |= wide_box_overlaps(&node->boxes, &query);
        }
        uint32_t met = mask_bits(any & ints_less(ints_splat(0), node->ends));
        uint32_t leaf_bits = met & mask_bits(node->children);
        leaf_count += ints_append(leaves + leaf_count, node->children, leaf_bits);
        node_count += ints_append(nodes + node_count, node->children, met ^ leaf_bits);
    }
    return leaf_count;
}

SCREE_INLINE void prefetch_leaf(const scree_rows *rows, uint32_t first)
{
    prefetch_bytes(&rows->position[first], SCREE_TREE_ARITY * sizeof *rows->position);
    prefetch_bytes(&rows->velocity[first], SCREE_TREE_ARITY * sizeof *rows->velocity);
    prefetch_bytes(&rows->surface[first], SCREE_TREE_ARITY * sizeof *rows->surface);
}

/* The strays that are deep in one of a leaf's bodies; or all, if those are kinematic. */
SCREE_INLINE uint32_t sunk_in_leaf(const scree_sweeping *scene, const strays *all,
                                   const uint32_t *own, uint32_t leaf)
{
    const scree_rows *rows = &scene->bodies->rows;
    if (leaf_first(leaf) >= broadphase_dynamic_rows(scene->broadphase)) {
        return SCREE_ALL_LANES;
    }
    uint32_t at[SCREE_LANES];
    lane_indices(at, leaf_first(leaf), leaf_first(leaf) + leaf_size(leaf));
    scree_wide3 centres = wide3_from_origin(rows->position, at, all->origin);
    scree_wide3 far = wide3_abs(centres);
    scree_lanes radii = gather_angular(rows->velocity, at).w;
    radii += ROUNDING * (far.x + far.y + far.z + radii);
    scree_lanes sizes = gather_surface(rows, at).size;
    float depth = struck_depth(scene->step);
    uint32_t sunk = 0;
    SCREE_UNROLL
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        scree_wide3 offset = wide3_sub(centres, wide3_splat(wide3_lane(&all->centres, lane)));
        scree_lanes reach = radii + (1 + ROUNDING) * all->radii[lane] -
                            depth * lanes_min(sizes, lanes_splat(all->sizes[lane]));
        sunk |= (uint32_t)mask_any(lanes_at_most(wide3_dot(offset, offset), reach * reach) &
                                   ~ints_equal(ints_load(at), ints_splat(own[lane])))
                << lane;
    }
    return sunk;
}

/* Around all their paths, in the world's frame. */
SCREE_INLINE scree_box box_of_paths(const scree_sweeping *scene, const strays *all,
                                    const uint32_t *at)
{
    scree_wide3 starts = wide3_sub(all->centres, wide3_of(gather_linear(scene->shifts, at)));
    scree_wide3 radii = {all->radii, all->radii, all->radii};
    scree_wide_box boxes = {wide3_sub(wide3_min(starts, all->centres), radii),
                            wide3_add(wide3_max(starts, all->centres), radii)};
    return scree_box_shift(wide_box_union(&boxes, SCREE_LANES),
                           point_sub(all->origin, (scree_point){0, 0, 0}));
}

uint32_t SCREE_WIDE(scree_clear_strays)(const scree_sweeping *scene,
                                        const uint32_t rows[SCREE_LANES])
{
    if (scene->bodies->rows.cell) {
        return 0;
    }
    strays all = gather_strays(scene, rows);
    if (scree_sweep_nears_static(scene, box_of_paths(scene, &all, rows))) {
        return 0;
    }
    uint32_t leaves[MOST_MET + SCREE_TREE_ARITY];
    uint32_t count = find_leaves(leaves, &scene->broadphase->tree, &all.boxes);
    for (uint32_t i = 0; i < count; i++) {
        prefetch_leaf(&scene->bodies->rows, leaf_first(leaves[i]));
    }
    uint32_t clear = count > 0 ? SCREE_ALL_LANES : 0;
    for (uint32_t i = 0; i < count; i++) {
        clear &= ~sunk_in_leaf(scene, &all, rows, leaves[i]);
    }
    return clear;
}
