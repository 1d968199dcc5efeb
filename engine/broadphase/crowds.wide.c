#include "broadphase/crowds.h"

/* The boxes of a pile of spheres take up its room about once, and those of tumbled cubes twice. */
#define CROWD_RATIO 3.0F
/* Where bodies travel past their radii, nearly every two boxes that meet would make a contact. */
#define FAST_CROWD_RATIO 1.0F

enum {
    LEAST_CROWD = 64, /* fewer bodies cannot drown in pairs, however they lie and move */
    CROWD_SAMPLES = 12
};

static bool group_is_crowded(const scree_tree *tree, const scree_convoys *convoys,
                             const scree_rows *rows, uint32_t first)
{
    uint32_t at[SCREE_LANES];
    lane_indices(at, first, first + SCREE_LANES);
    scree_wide3 centre = wide3_from_origin(rows->position, at, rows->position[first]);
    scree_wide_surface surface = gather_surface(rows, at);
    scree_wide3 inner = {surface.size, surface.size, surface.size};
    scree_wide_box places = {wide3_sub(centre, inner), wide3_add(centre, inner)};
    scree_box stand = wide_box_union(&places, SCREE_LANES);
    scree_vec3 room = vec3_sub(stand.upper, stand.lower);

    scree_wide_box boxes = tree_item_boxes(tree, first, SCREE_LANES);
    scree_vec3 shared = convoy_travel(convoys, tree, first);
    scree_wide3 sides =
        wide3_sub(wide3_sub(boxes.upper, boxes.lower), wide3_splat(vec3_abs(shared)));
    scree_lanes shares = (sides.x / room.x) * (sides.y / room.y) * (sides.z / room.z);
    float sum = 0;
    for (int lane = 0; lane < SCREE_LANES; lane++) {
        sum += shares[lane];
    }
    uint32_t fast = mask_bits(
        lanes_greater(surface.travel - vec3_length(shared), gather_angular(rows->velocity, at).w));
    return sum > (2 * count_bits(fast) > SCREE_LANES ? FAST_CROWD_RATIO : CROWD_RATIO);
}

/* Eight rows in a run often straddle a jump of the curve, so a quarter of the votes is enough. */
bool SCREE_WIDE(scree_is_crowd)(const scree_tree *tree, const scree_convoys *convoys,
                                const scree_rows *rows, scree_range block)
{
    uint32_t count = block.end - block.first;
    if (count < LEAST_CROWD || rows->tag[block.first].flags & SCREE_IS_KINEMATIC) {
        return false;
    }
    uint32_t votes = 0;
    for (uint32_t i = 0; i < CROWD_SAMPLES; i++) {
        uint32_t group = sample_index(i, CROWD_SAMPLES, count / SCREE_LANES);
        votes += group_is_crowded(tree, convoys, rows, block.first + group * SCREE_LANES);
    }
    return 4 * votes >= CROWD_SAMPLES;
}
