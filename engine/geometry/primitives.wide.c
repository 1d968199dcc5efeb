/* Pairs with a sphere or a capsule: the nearest points of their cores, and for a capsule a second
 * point, so that it can lie on its side. */
#include "geometry/wide_manifold.h"

/* The second point's own normal must be within 18 degrees of the first's. */
#define AGREEING_COSINE 0.95F
/* Nearer to the first than this share of the capsule's half height, it would add nothing. */
#define DISTINCT_SHARE 0.05F

/* From A's surface to a point of B's core. */
typedef struct approach {
    scree_wide3 normal;
    scree_lanes distance;
} approach;

SCREE_INLINE scree_wide3 clamp_to_core(scree_wide3 point, scree_wide3 core)
{
    return wide3_min(wide3_max(point, wide3_negate(core)), core);
}

SCREE_INLINE approach approach_outside(scree_wide3 point, scree_wide3 core, scree_wide3 fallback)
{
    scree_wide3 gap = wide3_sub(point, clamp_to_core(point, core));
    scree_lanes distance = wide3_length(gap);
    return (approach){wide3_unit_or(gap, distance, fallback), distance};
}

/* The face with the greatest of three separations. Ties go to Y, which is mostly up. */
SCREE_INLINE approach approach_by_face(scree_wide3 separations, scree_wide3 side)
{
    scree_mask y = lanes_at_most(lanes_max(separations.x, separations.z), separations.y);
    scree_mask x = ~y & lanes_at_most(separations.z, separations.x);
    scree_lanes one = lanes_splat(1);
    return (approach){{lanes_keep(x, lanes_times_sign(one, side.x)),
                       lanes_keep(y, lanes_times_sign(one, side.y)),
                       lanes_keep(~(x | y), lanes_times_sign(one, side.z))},
                      lanes_max(separations.x, lanes_max(separations.y, separations.z))};
}

SCREE_INLINE scree_wide3 capsule_axis(const scree_wide_shapes *shapes)
{
    return wide_axes_of(shapes->b_in_a.rotation).y;
}

SCREE_INLINE void set_first_point(scree_wide_manifold *manifold, const scree_wide_shapes *shapes,
                                  approach nearest, scree_wide3 on_core)
{
    manifold->normal = nearest.normal;
    manifold->distance = nearest.distance - shapes->rounding_a - shapes->rounding_b;
    manifold->separations[0] = manifold->distance;
    manifold->arms[0] = wide3_sub_scaled(on_core, nearest.normal, shapes->rounding_b);
    manifold->inactive_edge = ints_splat(0);
    manifold->most_points = 1;
}

/* Of the stretch of B's axis from `low` to `high`, the end further from the first point. */
SCREE_INLINE void add_far_point(scree_wide_manifold *manifold, const scree_wide_shapes *shapes,
                                scree_wide3 axis, scree_lanes first, scree_lanes low,
                                scree_lanes high)
{
    scree_lanes along = lanes_select(lanes_greater(first - low, high - first), low, high);
    scree_wide3 on_core = wide3_scale(axis, along);
    scree_wide3 point = wide3_add(shapes->b_in_a.position, on_core);
    approach own = approach_outside(point, shapes->core_a, manifold->normal);
    scree_lanes in_plane = manifold->distance + wide3_dot(axis, manifold->normal) * (along - first);
    scree_lanes separation =
        lanes_select(lanes_positive(own.distance),
                     own.distance - shapes->rounding_a - shapes->rounding_b, in_plane);
    scree_mask useful =
        lanes_at_most(low, high) & lanes_at_most(separation, shapes->reach) &
        lanes_greater(lanes_abs(along - first), DISTINCT_SHARE * shapes->core_b.y) &
        lanes_greater(wide3_dot(own.normal, manifold->normal), lanes_splat(AGREEING_COSINE));
    manifold->separations[1] = lanes_select(useful, separation, lanes_splat(SCREE_UNUSED));
    manifold->arms[1] = wide3_sub_scaled(on_core, manifold->normal, shapes->rounding_b);
    manifold->most_points = 2;
}

/* 1 / value, with zero taken as a tiny number of its sign. */
SCREE_INLINE scree_lanes safe_inverse(scree_lanes value)
{
    return lanes_times_sign(1.0F / lanes_max(lanes_abs(value), lanes_splat(1e-12F)), value);
}

void SCREE_WIDE(scree_collide_rounds)(const scree_wide_shapes *shapes,
                                      scree_wide_manifold *manifold)
{
    scree_wide3 centre = shapes->b_in_a.position;
    scree_wide3 axis = capsule_axis(shapes);
    scree_lanes half_a = shapes->core_a.y;
    scree_lanes half_b = shapes->core_b.y;

    /* The lines' nearest place on B, or for parallel ones an end; then each in turn to the other.
     */
    scree_lanes sine_square = axis.x * axis.x + axis.z * axis.z;
    scree_lanes along = -(centre.x * axis.x + centre.z * axis.z) / (sine_square + SCREE_TINY);
    along = lanes_select(lanes_greater(sine_square, lanes_splat(1e-12F)), along, half_b);
    along = lanes_clamp(along, -half_b, half_b);
    scree_lanes height = lanes_clamp(centre.y + axis.y * along, -half_a, half_a);
    along = lanes_clamp(axis.y * height - wide3_dot(axis, centre), -half_b, half_b);

    /* Cores that cross part at right angles to both. */
    scree_wide3 across = {axis.z, lanes_zero(), -axis.x};
    across = wide3_unit_or(across, lanes_sqrt(sine_square), wide3_splat(vec3(1, 0, 0)));
    scree_wide3 on_core = wide3_scale(axis, along);
    approach nearest = approach_outside(wide3_add(centre, on_core), shapes->core_a, across);
    scree_mask crossing = lanes_less(nearest.distance, 1e-3F * shapes->slop);
    nearest.normal = wide3_select(crossing, across, nearest.normal);
    set_first_point(manifold, shapes, nearest, on_core);

    scree_lanes inverse = safe_inverse(axis.y);
    scree_lanes middle = -centre.y * inverse;
    scree_lanes span = half_a * lanes_abs(inverse);
    add_far_point(manifold, shapes, axis, along, lanes_max(middle - span, -half_b),
                  lanes_min(middle + span, half_b));
}

void SCREE_WIDE(scree_collide_box_sphere)(const scree_wide_shapes *shapes,
                                          scree_wide_manifold *manifold)
{
    scree_wide3 centre = shapes->b_in_a.position;
    approach inside = approach_by_face(wide3_sub(wide3_abs(centre), shapes->core_a), centre);
    approach nearest = approach_outside(centre, shapes->core_a, inside.normal);
    nearest.distance =
        lanes_select(lanes_positive(inside.distance), nearest.distance, inside.distance);
    set_first_point(manifold, shapes, nearest, wide3_zero());
}

/* The slope of the squared distance from a box along a segment is piecewise linear and rising, with
 * a kink at each face's plane. This brackets its zero between two kinks. */
typedef struct bracket {
    scree_lanes low, low_slope, high, high_slope;
} bracket;

SCREE_INLINE scree_lanes distance_slope(const scree_wide_shapes *shapes, scree_wide3 axis,
                                        scree_lanes along)
{
    scree_wide3 point = wide3_add_scaled(shapes->b_in_a.position, axis, along);
    return wide3_dot(axis, wide3_sub(point, clamp_to_core(point, shapes->core_a)));
}

SCREE_INLINE void narrow_bracket(bracket *range, const scree_wide_shapes *shapes, scree_wide3 axis,
                                 scree_lanes kink)
{
    scree_lanes slope = distance_slope(shapes, axis, kink);
    scree_mask within = lanes_less(range->low, kink) & lanes_less(kink, range->high);
    scree_mask falling = lanes_less(slope, lanes_zero());
    range->low = lanes_select(within & falling, kink, range->low);
    range->low_slope = lanes_select(within & falling, slope, range->low_slope);
    range->high = lanes_select(within & ~falling, kink, range->high);
    range->high_slope = lanes_select(within & ~falling, slope, range->high_slope);
}

SCREE_INLINE scree_lanes nearest_along(const scree_wide_shapes *shapes, scree_wide3 axis,
                                       scree_wide3 enters, scree_wide3 leaves)
{
    scree_lanes half = shapes->core_b.y;
    bracket range = {-half, distance_slope(shapes, axis, -half), half,
                     distance_slope(shapes, axis, half)};
    const scree_lanes kinks[6] = {enters.x, enters.y, enters.z, leaves.x, leaves.y, leaves.z};
    for (int i = 0; i < 6; i++) {
        narrow_bracket(&range, shapes, axis, kinks[i]);
    }
    scree_lanes share =
        -range.low_slope / lanes_max(range.high_slope - range.low_slope, lanes_splat(SCREE_TINY));
    return range.low + (range.high - range.low) * lanes_clamp(share, lanes_zero(), lanes_splat(1));
}

void SCREE_WIDE(scree_collide_box_capsule)(const scree_wide_shapes *shapes,
                                           scree_wide_manifold *manifold)
{
    scree_wide3 centre = shapes->b_in_a.position;
    scree_wide3 axis = capsule_axis(shapes);
    scree_lanes half = shapes->core_b.y;
    /* Where the axis enters and leaves the slab between each pair of faces. */
    scree_wide3 inverse = {safe_inverse(axis.x), safe_inverse(axis.y), safe_inverse(axis.z)};
    scree_wide3 middle = wide3_negate(wide3_mul(centre, inverse));
    scree_wide3 span = wide3_mul(shapes->core_a, wide3_abs(inverse));
    scree_wide3 enters = wide3_sub(middle, span);
    scree_wide3 leaves = wide3_add(middle, span);

    scree_lanes along = nearest_along(shapes, axis, enters, leaves);
    scree_wide3 depths =
        wide3_sub_scaled(wide3_sub(wide3_abs(centre), shapes->core_a), wide3_abs(axis), half);
    approach inside = approach_by_face(depths, centre);
    approach nearest =
        approach_outside(wide3_add_scaled(centre, axis, along), shapes->core_a, inside.normal);
    /* An axis that pierces the box leaves by the nearest face, deeper end first. */
    scree_mask pierces = lanes_less(nearest.distance, 0.1F * shapes->slop);
    nearest = (approach){wide3_select(pierces, inside.normal, nearest.normal),
                         lanes_select(pierces, inside.distance, nearest.distance)};

    /* The stretch of the axis that lies over the nearest face, or beside the nearest edge. */
    scree_wide3 steep = wide3_abs(nearest.normal);
    scree_lanes level = lanes_splat(0.3F);
    scree_mask x = lanes_less(steep.x, level);
    scree_mask y = lanes_less(steep.y, level);
    scree_mask z = lanes_less(steep.z, level);
    scree_lanes low =
        lanes_max(lanes_max(-half, lanes_select(x, enters.x, -half)),
                  lanes_max(lanes_select(y, enters.y, -half), lanes_select(z, enters.z, -half)));
    scree_lanes high =
        lanes_min(lanes_min(half, lanes_select(x, leaves.x, half)),
                  lanes_min(lanes_select(y, leaves.y, half), lanes_select(z, leaves.z, half)));
    scree_lanes deeper = lanes_select(lanes_positive(wide3_dot(axis, nearest.normal)), low, high);
    along = lanes_select(pierces & lanes_at_most(low, high), deeper, along);

    set_first_point(manifold, shapes, nearest, wide3_scale(axis, along));
    add_far_point(manifold, shapes, axis, along, low, high);
}

void SCREE_WIDE(scree_collide_round_box)(const scree_wide_shapes *shapes,
                                         scree_wide_manifold *manifold)
{
    scree_wide_shapes swapped = {shapes->core_b,
                                 shapes->core_a,
                                 shapes->rounding_b,
                                 shapes->rounding_a,
                                 wide_transform_invert(shapes->b_in_a),
                                 shapes->slop,
                                 shapes->reach};
    SCREE_WIDE(scree_collide_box_capsule)(&swapped, manifold);
    scree_wide_axes axes = wide_axes_of(shapes->b_in_a.rotation);
    for (int k = 0; k < manifold->most_points; k++) {
        scree_lanes separation = manifold->separations[k];
        scree_wide3 on_box =
            wide3_sub_scaled(wide3_add(swapped.b_in_a.position, manifold->arms[k]),
                             manifold->normal, lanes_keep(point_in_use(separation), separation));
        manifold->arms[k] = axes_apply(&axes, on_box);
    }
    manifold->normal = wide3_negate(axes_apply(&axes, manifold->normal));
}
