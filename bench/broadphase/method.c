#include "broadphase/method.h"

const bench_method *const classic_methods[METHOD_COUNT] = {
    &all_pairs_method, &grid_method,        &octree_method,       &sweep_method,
    &multi_box_method, &median_tree_method, &dynamic_tree_method,
};

bench_box bounds_of(const bench_box *boxes, uint32_t count)
{
    bench_box bounds = boxes[0];
    for (uint32_t i = 1; i < count; i++) {
        bounds = box_union(&bounds, &boxes[i]);
    }
    return bounds;
}

int longest_axis(const bench_box *bounds)
{
    int longest = 0;
    for (int axis = 1; axis < 3; axis++) {
        if (bounds->upper[axis] - bounds->lower[axis] >
            bounds->upper[longest] - bounds->lower[longest]) {
            longest = axis;
        }
    }
    return longest;
}

tagged_box *tag_boxes(const bench_box *boxes, uint32_t count)
{
    tagged_box *tagged = allocate(count, sizeof *tagged);
    for (uint32_t i = 0; i < count; i++) {
        tagged[i] = (tagged_box){boxes[i], i};
    }
    return tagged;
}

void refresh_tagged(tagged_box *tagged, const bench_box *boxes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        tagged[i].box = boxes[tagged[i].index];
    }
}
