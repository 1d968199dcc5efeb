/* Axis-aligned boxes in single precision. */
#ifndef SCREE_MATH_BOX_H
#define SCREE_MATH_BOX_H

#include "math/quat.h"

typedef struct scree_box {
    scree_vec3 lower, upper;
} scree_box;

static inline scree_box box_empty(void)
{
    return (scree_box){vec3_splat(SCREE_HUGE), vec3_splat(-SCREE_HUGE)};
}

static inline scree_box box_around(scree_vec3 centre, scree_vec3 half_extents)
{
    return (scree_box){vec3_sub(centre, half_extents), vec3_add(centre, half_extents)};
}

static inline scree_vec3 box_centre(scree_box box)
{
    return vec3_scale(vec3_add(box.lower, box.upper), 0.5F);
}

static inline scree_vec3 box_half_extents(scree_box box)
{
    return vec3_scale(vec3_sub(box.upper, box.lower), 0.5F);
}

static inline scree_box box_union(scree_box a, scree_box b)
{
    return (scree_box){vec3_min(a.lower, b.lower), vec3_max(a.upper, b.upper)};
}

static inline scree_box box_include(scree_box box, scree_vec3 point)
{
    return box_union(box, (scree_box){point, point});
}

static inline scree_box box_pad(scree_box box, float padding)
{
    return (scree_box){vec3_sub(box.lower, vec3_splat(padding)),
                       vec3_add(box.upper, vec3_splat(padding))};
}

/* All that the box covers as it moves by `travel`. */
static inline scree_box box_sweep(scree_box box, scree_vec3 travel)
{
    return box_union(box, (scree_box){vec3_add(box.lower, travel), vec3_add(box.upper, travel)});
}

static inline bool box_overlaps(scree_box a, scree_box b)
{
    return a.lower.x <= b.upper.x && b.lower.x <= a.upper.x && a.lower.y <= b.upper.y &&
           b.lower.y <= a.upper.y && a.lower.z <= b.upper.z && b.lower.z <= a.upper.z;
}

/* The half extents of the box around a rotated one. */
static inline scree_vec3 rotated_half_extents(scree_quat rotation, scree_vec3 half_extents)
{
    scree_vec3 x = vec3_abs(quat_rotate(rotation, vec3(half_extents.x, 0, 0)));
    scree_vec3 y = vec3_abs(quat_rotate(rotation, vec3(0, half_extents.y, 0)));
    scree_vec3 z = vec3_abs(quat_rotate(rotation, vec3(0, 0, half_extents.z)));
    return vec3_add(vec3_add(x, y), z);
}

static inline scree_box box_transform(scree_transform transform, scree_box box)
{
    return box_around(transform_apply(transform, box_centre(box)),
                      rotated_half_extents(transform.rotation, box_half_extents(box)));
}

#endif
