/* Puts a group's cylinders in the terms of geometry/cylinders.h. */
#include "geometry/cylinders.h"
#include "narrowphase/pair_frame.h"

SCREE_INLINE scree_mask is_cylinder(scree_ints flags)
{
    return ints_equal(flags & SCREE_KIND_BITS, ints_splat(SCREE_FORM_CYLINDER));
}

/* A plane has been cropped to one. */
SCREE_INLINE scree_mask is_box(scree_ints flags)
{
    return ints_equal(flags & SCREE_KIND_BITS, ints_splat(SCREE_FORM_BOX)) |
           ints_equal(flags & SCREE_KIND_BITS, ints_splat(SCREE_FORM_PLANE));
}

SCREE_INLINE scree_wide_cylinder cylinder_at(const scree_wide_transform *pose, scree_wide3 core)
{
    return (scree_wide_cylinder){pose->position, wide_axes_of(pose->rotation).y, core.x, core.y};
}

scree_mask SCREE_WIDE(scree_pair_frame_near_cylinders)(const scree_pair_frame *pair,
                                                       const scree_wide_transform *a_in_b,
                                                       scree_ints flags_b,
                                                       scree_wide_nearest *nearest)
{
    const scree_wide_shapes *shapes = &pair->shapes;
    const scree_wide_limits limits = {shapes->slop, shapes->reach, pair->ahead};
    const scree_wide_cylinder a = cylinder_at(a_in_b, shapes->core_a);
    const scree_wide_cylinder b = {wide3_zero(), wide3_splat(vec3(0, 1, 0)), shapes->core_b.x,
                                   shapes->core_b.y};
    *nearest = (scree_wide_nearest){b.axis, lanes_zero(), b.centre};
    scree_mask settled = is_cylinder(pair->flags_a) & is_cylinder(flags_b);
    if (mask_any(settled)) {
        settled = SCREE_WIDE(scree_find_nearest_of_cylinders)(&a, &b, &limits, settled, nearest);
    }
    scree_wide_nearest found;
    scree_mask lanes = is_box(pair->flags_a) & is_cylinder(flags_b);
    if (mask_any(lanes)) {
        const scree_wide_cylinder in_a = cylinder_at(&shapes->b_in_a, shapes->core_b);
        lanes &= SCREE_WIDE(scree_find_cylinder_over_box)(shapes->core_a, &in_a, &limits, &found);
        found.normal = wide_rotate(a_in_b->rotation, found.normal);
        found.point = wide_rotate(a_in_b->rotation, wide3_sub(found.point, in_a.centre));
        *nearest = nearest_select(lanes, &found, nearest);
        settled |= lanes;
    }
    lanes = is_cylinder(pair->flags_a) & is_box(flags_b);
    if (mask_any(lanes)) {
        lanes &= SCREE_WIDE(scree_find_cylinder_over_box)(shapes->core_b, &a, &limits, &found);
        found.normal = wide3_negate(found.normal);
        found.point = wide3_add_scaled(found.point, found.normal, found.distance);
        *nearest = nearest_select(lanes, &found, nearest);
        settled |= lanes;
    }
    return settled;
}
