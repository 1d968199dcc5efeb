/* Triangles against boxes: the separating axis test on all 13 axes, then the box's face that meets
 * the triangle is clipped against it. */
#include "geometry/wide_triangle.h"

/* An edge that is closer to parallel with the box's than this gives no axis that others do not. */
#define MIN_SINE_SQUARE 1e-6F

/* A normal of any length, and the gap along it as a signed square, which orders alike. */
typedef struct axis {
    scree_wide3 direction;
    scree_lanes square;
} axis;

SCREE_INLINE void offer(axis *best, scree_wide3 direction, scree_lanes square, scree_mask usable)
{
    scree_mask better = usable & lanes_greater(square, best->square);
    *best = (axis){wide3_select(better, direction, best->direction),
                   lanes_select(better, square, best->square)};
}

/* (y, z, x), so that one formula serves each of the box's axes in turn. */
SCREE_INLINE scree_wide3 cycle(scree_wide3 v)
{
    return (scree_wide3){v.y, v.z, v.x};
}

/* The box's two faces across x, and its edges along x with each of the triangle's. */
SCREE_INLINE void offer_axes_of_x(axis *best, const scree_wide3 corners[3], scree_wide3 core)
{
    scree_lanes zero = lanes_zero();
    scree_lanes below = -lanes_max(corners[0].x, lanes_max(corners[1].x, corners[2].x));
    scree_lanes above = lanes_min(corners[0].x, lanes_min(corners[1].x, corners[2].x));
    scree_lanes gap = lanes_max(below, above) - core.x;
    offer(best, (scree_wide3){lanes_times_sign(lanes_splat(1), below - above), zero, zero},
          gap * lanes_abs(gap), ~ints_splat(0));
    SCREE_UNROLL
    for (uint32_t k = 0; k < 3; k++) {
        scree_wide3 edge = wide3_sub(corners[next_corner(k)], corners[k]);
        scree_wide3 back = wide3_sub(corners[k], corners[next_corner(next_corner(k))]);
        scree_lanes side = edge.y * back.z - edge.z * back.y;
        scree_wide3 outward = {zero, lanes_times_sign(-edge.z, side),
                               lanes_times_sign(edge.y, side)};
        gap = -(outward.y * corners[k].y + outward.z * corners[k].z) - lanes_abs(edge.z) * core.y -
              lanes_abs(edge.y) * core.z;
        scree_lanes length_square = edge.y * edge.y + edge.z * edge.z;
        offer(best, outward, gap * (lanes_abs(gap) / (length_square + SCREE_TINY)),
              lanes_greater(length_square, MIN_SINE_SQUARE * edge.x * edge.x));
    }
}

SCREE_INLINE scree_wide_nearest best_axis(const scree_wide_triangle *t, scree_wide3 core,
                                          const scree_wide_nearest *face)
{
    axis best = {face->normal, face->distance * lanes_abs(face->distance)};
    scree_wide3 corners[3] = {t->corners[0], t->corners[1], t->corners[2]};
    SCREE_UNROLL
    for (int turn = 0; turn < 3; turn++) {
        offer_axes_of_x(&best, corners, core);
        best.direction = cycle(best.direction);
        core = cycle(core);
        SCREE_UNROLL
        for (int k = 0; k < 3; k++) {
            corners[k] = cycle(corners[k]);
        }
    }
    return (scree_wide_nearest){wide3_scale(best.direction, 1 / wide3_length(best.direction)),
                                lanes_times_sign(lanes_sqrt(lanes_abs(best.square)), best.square),
                                face->point};
}

SCREE_INLINE scree_wide3 lowest_corner(scree_wide3 core, scree_wide3 normal)
{
    return (scree_wide3){lanes_times_sign(-core.x, normal.x), lanes_times_sign(-core.y, normal.y),
                         lanes_times_sign(-core.z, normal.z)};
}

/* Along the axes that the normal lacks, the box's feature is a face or an edge. There the point is
 * put opposite the triangle's highest edge. */
SCREE_INLINE scree_wide3 witness_of(const scree_wide_triangle *t, const scree_wide_peak *peak,
                                    scree_wide3 core, scree_wide3 normal)
{
    scree_wide3 top = corner_pick(peak->corner, t->corners[0], t->corners[1], t->corners[2]);
    scree_mask leaves =
        lanes_greater(wide3_dot(peak->leaving, normal), -wide3_dot(peak->arriving, normal));
    scree_wide3 edge = wide3_select(leaves, peak->leaving, wide3_negate(peak->arriving));
    scree_mask x = lanes_positive(lanes_abs(normal.x));
    scree_mask y = lanes_positive(lanes_abs(normal.y));
    scree_mask z = lanes_positive(lanes_abs(normal.z));
    scree_wide3 across = {lanes_keep(x, edge.x), lanes_keep(y, edge.y), lanes_keep(z, edge.z)};
    scree_wide3 corner = lowest_corner(core, normal);
    scree_lanes share =
        wide3_dot(wide3_sub(corner, top), across) / (wide3_dot(across, across) + SCREE_TINY);
    scree_wide3 opposite =
        wide3_add_scaled(top, edge, lanes_clamp(share, lanes_zero(), lanes_splat(1)));
    opposite = wide3_min(wide3_max(opposite, wide3_negate(core)), core);
    return (scree_wide3){lanes_select(x, corner.x, opposite.x),
                         lanes_select(y, corner.y, opposite.y),
                         lanes_select(z, corner.z, opposite.z)};
}

/* Whether the line from the box's centre to a point at this depth goes through the triangle. */
SCREE_INLINE scree_mask reaches_through(const scree_wide_triangle *t, scree_wide3 normal,
                                        scree_wide3 point, scree_lanes depth)
{
    return wide_is_over(t, wide3_scale(point, 1 + depth / wide3_dot(point, normal)));
}

/* As rests_on_face in triangle.wide.c. Deeper overlaps are left to the separating axis. */
SCREE_INLINE scree_mask rests_on_face(const scree_wide_triangle *t, const scree_wide_nearest *face,
                                      scree_lanes slop)
{
    scree_lanes depth = lanes_max(-face->distance, lanes_zero());
    return lanes_at_most(depth, SCREE_RESTING_DEPTH * slop) & wide_is_over(t, face->point) &
           reaches_through(t, face->normal, face->point, depth);
}

/* The face that looks most against `normal`. */
SCREE_INLINE void facet_of_box(scree_wide_facet *facet, scree_wide3 core, scree_wide3 normal)
{
    scree_wide3 size = wide3_abs(normal);
    scree_mask z = lanes_greater(size.z, lanes_max(size.x, size.y));
    scree_mask y = ~z & lanes_greater(size.y, size.x);
    scree_lanes one = lanes_splat(1);
    facet->normal =
        (scree_wide3){lanes_keep(~(y | z), one), lanes_keep(y, one), lanes_keep(z, one)};
    scree_wide3 centre = wide3_mul(facet->normal, lowest_corner(core, normal));
    scree_wide3 first = wide3_mul(cycle(cycle(facet->normal)), core);
    scree_wide3 second = wide3_mul(cycle(facet->normal), core);
    facet->corners[0] = wide3_add(wide3_add(centre, first), second);
    facet->corners[1] = wide3_add(wide3_sub(centre, first), second);
    facet->corners[2] = wide3_sub(wide3_sub(centre, first), second);
    facet->corners[3] = wide3_sub(wide3_add(centre, first), second);
    facet->count = 4;
}

SCREE_INLINE void mark_inactive_edges(scree_wide_manifold *manifold,
                                      const scree_wide_nearest *nearest, scree_mask inactive_edge)
{
    manifold->inactive_edge = inactive_edge;
    manifold->normal = wide3_select(inactive_edge, nearest->normal, manifold->normal);
    manifold->arms[0] = wide3_select(inactive_edge, nearest->point, manifold->arms[0]);
    for (int k = 0; k < SCREE_MAX_POINTS; k++) {
        manifold->separations[k] =
            lanes_select(inactive_edge, k == 0 ? nearest->distance : lanes_splat(SCREE_UNUSED),
                         manifold->separations[k]);
    }
    manifold->distance = lanes_min(nearest->distance, manifold->separations[0]);
}

scree_mask SCREE_WIDE(scree_collide_triangle_box)(const scree_wide_triangle *triangle,
                                                  const scree_wide3 *core,
                                                  const scree_wide_limits *limits,
                                                  scree_wide_manifold *manifold)
{
    scree_wide_nearest face;
    face.normal = wide_facing_normal(triangle);
    face.point = lowest_corner(*core, face.normal);
    face.distance = wide3_dot(wide3_sub(face.point, triangle->corners[0]), face.normal);
    scree_mask rests = rests_on_face(triangle, &face, limits->slop);
    scree_wide_nearest nearest = best_axis(triangle, *core, &face);
    scree_wide_peak peak = wide_peak_along(triangle, nearest.normal);
    nearest.point = witness_of(triangle, &peak, *core, nearest.normal);
    nearest = nearest_select(rests, &face, &nearest);

    scree_mask level =
        lanes_at_most(lanes_splat(SCREE_FACE_COSINE), wide3_dot(nearest.normal, face.normal));
    scree_mask barred = ~level & ~wide_rim_along(triangle, &peak, nearest.normal).may_push;
    scree_wide_nearest view = nearest_select(barred, &face, &nearest);
    view.normal = wide3_select(level, face.normal, view.normal);
    /* The face's normal may be the best axis while the box is off to one side of it. */
    scree_mask witnessed =
        rests | (~barred & (~level | lanes_less(nearest.distance, limits->slop)));

    scree_wide_facet a;
    memcpy(a.corners, triangle->corners, sizeof triangle->corners);
    a.normal = triangle->normal;
    a.count = 3;
    scree_wide_facet b;
    facet_of_box(&b, *core, view.normal);
    scree_mask settled = SCREE_WIDE(scree_clip_facets)(&a, &b, &view, witnessed, limits, manifold);
    scree_lanes deepest = manifold->separations[0];
    scree_mask inactive = ~witnessed & ~face_may_stand_in(deepest, nearest.distance, limits->slop);
    /* As push_by_face in triangle.wide.c. */
    scree_mask sunk = inactive & lanes_less(deepest, lanes_zero());
    if (mask_any(sunk)) {
        inactive &= ~(sunk & reaches_through(triangle, face.normal, manifold->arms[0], -deepest));
    }
    mark_inactive_edges(manifold, &nearest, inactive);
    return settled | lanes_greater(nearest.distance, limits->reach);
}
