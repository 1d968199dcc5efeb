/* Triangles against spheres and capsules. A point of B's core is its height along the Y axis. */
#include "geometry/wide_triangle.h"

/* A ball that meets an edge within 25 degrees of the face's normal is nearly over the face. */
#define TURNING_COSINE 0.9F

typedef struct approach {
    scree_wide3 normal;
    scree_lanes distance; /* from the core */
    scree_lanes y;
} approach;

SCREE_INLINE scree_wide3 on_axis(scree_lanes y)
{
    return (scree_wide3){lanes_zero(), y, lanes_zero()};
}

/* From where the endless lines are nearest, each point in turn moves nearest to the other. */
SCREE_INLINE approach approach_rim(const scree_wide_triangle *t, scree_lanes half)
{
    scree_lanes zero = lanes_zero();
    scree_lanes one = lanes_splat(1);
    approach best = {wide3_zero(), lanes_splat(SCREE_HUGE), zero};
    for (uint32_t k = 0; k < 3; k++) {
        scree_wide3 from = t->corners[k];
        scree_wide3 edge = wide_edge_of(t, k);
        scree_lanes across = edge.x * edge.x + edge.z * edge.z + SCREE_TINY;
        scree_lanes toward = -(from.x * edge.x + from.z * edge.z);
        scree_lanes share = lanes_clamp(toward / across, zero, one);
        scree_lanes y = lanes_clamp(from.y + edge.y * share, -half, half);
        share =
            lanes_clamp((toward + (y - from.y) * edge.y) / (across + edge.y * edge.y), zero, one);
        scree_wide3 on_edge = wide3_add_scaled(from, edge, share);
        y = lanes_clamp(on_edge.y, -half, half);
        scree_wide3 offset = wide3_sub(on_axis(y), on_edge);
        scree_lanes square = wide3_dot(offset, offset);
        scree_mask nearer = lanes_less(square, best.distance);
        best = (approach){wide3_select(nearer, offset, best.normal),
                          lanes_min(square, best.distance), lanes_select(nearer, y, best.y)};
    }
    best.distance = lanes_sqrt(best.distance);
    best.normal = wide3_scale(best.normal, 1 / (best.distance + SCREE_TINY));
    return best;
}

/* The part of the axis that lies over the triangle, seen along a normal. */
typedef struct stretch {
    scree_lanes low, high;
    scree_lanes gap, slope; /* between the cores: gap + slope * y */
    scree_mask exists;
} stretch;

SCREE_INLINE stretch stretch_over(const scree_wide_triangle *t, scree_wide3 normal,
                                  scree_lanes half, scree_lanes overhang)
{
    scree_lanes facing = wide3_dot(t->normal, normal);
    scree_lanes inverse =
        lanes_times_sign(1 / lanes_max(lanes_abs(facing), lanes_splat(SCREE_LEAST_FACING)), facing);
    stretch s = {-half, half, -wide3_dot(t->corners[0], t->normal) * inverse, t->normal.y * inverse,
                 lanes_at_most(lanes_splat(SCREE_LEAST_FACING), lanes_abs(facing))};
    scree_wide3 up = wide3_scale(normal, lanes_times_sign(lanes_splat(1), facing));
    for (uint32_t k = 0; k < 3; k++) {
        scree_wide3 inward = wide3_cross(up, wide_edge_of(t, k));
        scree_wide3 size = wide3_abs(inward);
        scree_lanes outside =
            wide3_dot(inward, t->corners[k]) - overhang * (size.x + size.y + size.z);
        scree_lanes crossing = lanes_times_sign(outside / (size.y + SCREE_TINY), inward.y);
        scree_mask enters = ints_less(ints_splat(~0U), (scree_ints)inward.y);
        s.low = lanes_select(enters, lanes_max(crossing, s.low), s.low);
        s.high = lanes_select(enters, s.high, lanes_min(crossing, s.high));
    }
    s.exists &= lanes_at_most(s.low, s.high);
    return s;
}

SCREE_INLINE void set_point(scree_wide_manifold *manifold, int k, scree_lanes y,
                            scree_lanes separation, scree_lanes radius)
{
    manifold->arms[k] = wide3_sub_scaled(on_axis(y), manifold->normal, radius);
    manifold->separations[k] = separation;
    manifold->most_points = k + 1;
}

/* The end of the stretch that is further from the first point. */
SCREE_INLINE void add_far_point(scree_wide_manifold *manifold, const stretch *over,
                                scree_lanes first, scree_lanes radius,
                                const scree_wide_limits *limits)
{
    scree_lanes y =
        lanes_select(lanes_greater(first - over->low, over->high - first), over->low, over->high);
    scree_lanes separation = lanes_max(over->gap + over->slope * y - radius, manifold->distance);
    scree_lanes apart = (y - first) * (y - first) * (1 - manifold->normal.y * manifold->normal.y);
    scree_lanes spacing = SCREE_SPACING * limits->slop;
    scree_mask useful = over->exists & ~manifold->inactive_edge &
                        lanes_at_most(separation, limits->reach) &
                        lanes_greater(apart, spacing * spacing);
    set_point(manifold, 1, y, lanes_select(useful, separation, lanes_splat(SCREE_UNUSED)), radius);
}

scree_mask SCREE_WIDE(scree_collide_triangle_round)(const scree_wide_triangle *triangle,
                                                    scree_lanes half_height, scree_lanes radius,
                                                    const scree_wide_limits *limits,
                                                    scree_wide_manifold *manifold)
{
    scree_wide3 up = wide_facing_normal(triangle);
    scree_lanes lowest = -lanes_times_sign(half_height, up.y);
    scree_lanes height = wide3_dot(wide3_sub(on_axis(lowest), triangle->corners[0]), up);
    scree_mask above = lanes_positive(height);
    scree_mask on_face = above & wide_is_over(triangle, on_axis(lowest));
    approach nearest = approach_rim(triangle, half_height);
    scree_mask clear = on_face | lanes_greater(nearest.distance, SCREE_LEAST_CLEARANCE * radius);
    nearest = (approach){wide3_select(on_face, up, nearest.normal),
                         lanes_select(on_face, height, nearest.distance),
                         lanes_select(on_face, lowest, nearest.y)};

    scree_mask level = lanes_at_most(lanes_splat(SCREE_FACE_COSINE), wide3_dot(nearest.normal, up));
    scree_wide_peak peak = wide_peak_along(triangle, nearest.normal);
    scree_wide_rim rim = wide_rim_along(triangle, &peak, nearest.normal);
    scree_mask barred = ~level & ~rim.may_push;
    manifold->distance = nearest.distance - radius;
    manifold->normal = wide3_select(level, up, nearest.normal);
    scree_mask has_length = lanes_positive(half_height);
    if (limits->ahead) {
        /* A ball whose straight path sinks into a flat or hollow edge would by then have been
         * turned onto the face. */
        scree_mask is_near = lanes_greater(height, TURNING_COSINE * nearest.distance) |
                             face_may_stand_in(height - radius, manifold->distance,
                                               SCREE_RESTING_DEPTH * limits->slop);
        scree_mask turned = barred & ~rim.ridge & ~has_length & is_near &
                            lanes_less(manifold->distance, lanes_zero());
        manifold->distance = lanes_select(turned, height - radius, manifold->distance);
        manifold->normal = wide3_select(turned, up, manifold->normal);
        barred &= ~turned;
    }
    manifold->inactive_edge = barred;
    if (!mask_any(has_length)) {
        set_point(manifold, 0, lanes_zero(), manifold->distance, radius);
        return clear & above;
    }

    stretch over = stretch_over(triangle, wide3_select(barred, up, manifold->normal), half_height,
                                lanes_keep(~barred, SCREE_OVERHANG * limits->slop));
    scree_lanes lower_end = lanes_select(lanes_positive(over.slope), over.low, over.high);
    scree_lanes deepest = over.gap + over.slope * lower_end - radius;
    scree_mask by_face = has_length & barred & over.exists & lanes_at_most(deepest, limits->reach) &
                         face_may_stand_in(deepest, manifold->distance, limits->slop);
    scree_lanes first = lanes_select(by_face, lower_end, nearest.y);
    scree_lanes separation = lanes_select(by_face, deepest, manifold->distance);
    manifold->distance = lanes_min(separation, manifold->distance);
    manifold->normal = wide3_select(by_face, up, manifold->normal);
    manifold->inactive_edge = barred & ~by_face;
    set_point(manifold, 0, first, separation, radius);
    add_far_point(manifold, &over, first, radius, limits);

    scree_lanes level_y = lanes_times_sign(
        wide3_dot(triangle->corners[0], up) / (lanes_abs(up.y) + SCREE_TINY), up.y);
    scree_mask pierces =
        ~above & wide_is_over(triangle, on_axis(lanes_clamp(level_y, -half_height, half_height)));
    return clear & ~pierces & (has_length | above);
}
