/* Boxes against a half-space, in the forests' frame. */
#ifndef SCREE_BROADPHASE_PLANES_H
#define SCREE_BROADPHASE_PLANES_H

#include "bodies/bodies.h"
#include "broadphase/tree.h"

static inline bool box_is_of_plane(scree_box box)
{
    return box.upper.x > (float)(2 * SCREE_MAX_COORDINATE);
}

/* A plane's own box is boundless, so others are tested against the plane itself. */
static inline scree_mask boxes_reach_plane(const scree_wide_box *boxes, const scree_rows *rows,
                                           uint32_t row)
{
    scree_vec3 normal = quat_rotate(rows->rotation[row], vec3(0, 1, 0));
    scree_wide3 up = wide3_splat(normal);
    scree_wide3 on_plane = wide3_splat(point_sub(rows->position[row], (scree_point){0, 0, 0}));
    scree_wide3 low = wide3_mul(wide3_sub(boxes->lower, on_plane), up);
    scree_wide3 high = wide3_mul(wide3_sub(boxes->upper, on_plane), up);
    scree_wide3 lowest = wide3_min(low, high);
    scree_wide3 far = wide3_add(wide3_abs(boxes->lower), wide3_abs(on_plane));
    scree_lanes rounding = 1e-6F * (far.x + far.y + far.z);
    return lanes_at_most(lowest.x + lowest.y + lowest.z, rounding);
}

#endif
