/* Eight triangles against eight spheres, capsules or boxes, by the rules of triangle.h. Everything
 * is in the frame of B, the solid. */
#ifndef SCREE_GEOMETRY_WIDE_TRIANGLE_H
#define SCREE_GEOMETRY_WIDE_TRIANGLE_H

#include "geometry/facets.h"
#include "geometry/triangle.h"

typedef struct scree_wide_triangle {
    scree_wide3 corners[3];
    scree_wide3 normal;
    scree_ints bends[3], straight;
} scree_wide_triangle;

/* Each returns the lanes that it has settled. The rare others are left to the scalar routine. */
scree_mask SCREE_WIDE(scree_collide_triangle_round)(const scree_wide_triangle *triangle,
                                                    scree_lanes half_height, scree_lanes radius,
                                                    const scree_wide_limits *limits,
                                                    scree_wide_manifold *manifold);
scree_mask SCREE_WIDE(scree_collide_triangle_box)(const scree_wide_triangle *triangle,
                                                  const scree_wide3 *core,
                                                  const scree_wide_limits *limits,
                                                  scree_wide_manifold *manifold);

/* Scaled, and with `origin` taken from the corners. */
SCREE_INLINE scree_wide_triangle wide_triangle_read(const void *const triangles[SCREE_LANES],
                                                    scree_lanes scale, scree_wide3 origin)
{
    scree_wide_triangle t;
    SCREE_UNROLL
    for (size_t k = 0; k < 3; k++) {
        scree_wide4 row =
            wide4_read(triangles, offsetof(scree_triangle, corners) + k * sizeof(scree_vec3));
        t.corners[k] = wide3_sub(wide3_scale(wide3_of(row), scale), origin);
    }
    scree_wide4 row = wide4_read(triangles, offsetof(scree_triangle, normal));
    t.normal = wide3_of(row);
    /* Each word holds two 16-bit fields, the first in its low half. */
    scree_ints first = (scree_ints)row.w;
    scree_ints second = (scree_ints)wide4_read(triangles, offsetof(scree_triangle, normal.y)).w;
    t.bends[0] = ((first & 0xffff) ^ 0x8000) - 0x8000;
    t.bends[1] = first >> 16;
    t.bends[2] = ((second & 0xffff) ^ 0x8000) - 0x8000;
    t.straight = second >> 16;
    return t;
}

SCREE_INLINE scree_wide3 wide_edge_of(const scree_wide_triangle *t, uint32_t k)
{
    return wide3_sub(t->corners[next_corner(k)], t->corners[k]);
}

/* The normal on the side of B's centre. */
SCREE_INLINE scree_wide3 wide_facing_normal(const scree_wide_triangle *t)
{
    scree_lanes height = -wide3_dot(t->corners[0], t->normal);
    return wide3_scale(t->normal, lanes_times_sign(lanes_splat(1), height));
}

SCREE_INLINE scree_mask wide_is_over(const scree_wide_triangle *t, scree_wide3 point)
{
    scree_mask over = ~ints_splat(0);
    SCREE_UNROLL
    for (uint32_t k = 0; k < 3; k++) {
        scree_wide3 inward = wide3_cross(t->normal, wide_edge_of(t, k));
        over &= lanes_at_most(lanes_zero(), wide3_dot(inward, wide3_sub(point, t->corners[k])));
    }
    return over;
}

/* One of three corners or edges: `third` overrides `second`, and neither is the first. */
typedef struct scree_wide_corner {
    scree_mask second, third;
} scree_wide_corner;

SCREE_INLINE scree_wide3 corner_pick(scree_wide_corner k, scree_wide3 first, scree_wide3 second,
                                     scree_wide3 third)
{
    return wide3_select(k.third, third, wide3_select(k.second, second, first));
}

SCREE_INLINE scree_ints corner_pick_ints(scree_wide_corner k, scree_ints first, scree_ints second,
                                         scree_ints third)
{
    return ints_select(k.third, third, ints_select(k.second, second, first));
}

/* The corner that is furthest along a direction, and the edges that meet there. */
typedef struct scree_wide_peak {
    scree_wide_corner corner;
    scree_wide3 leaving, arriving;
} scree_wide_peak;

SCREE_INLINE scree_wide_peak wide_peak_along(const scree_wide_triangle *t, scree_wide3 direction)
{
    const scree_wide3 edges[3] = {wide_edge_of(t, 0), wide_edge_of(t, 1), wide_edge_of(t, 2)};
    scree_lanes second = wide3_dot(edges[0], direction);
    scree_lanes third = -wide3_dot(edges[2], direction);
    scree_wide_corner top = {lanes_positive(second),
                             lanes_greater(third, lanes_max(second, lanes_zero()))};
    return (scree_wide_peak){top, corner_pick(top, edges[0], edges[1], edges[2]),
                             corner_pick(top, edges[2], edges[0], edges[1])};
}

/* The edge that faces a normal most. */
typedef struct scree_wide_rim {
    scree_mask may_push; /* along that normal; as scree_triangle_may_push() */
    scree_mask ridge;    /* the surface falls away beyond it */
} scree_wide_rim;

SCREE_INLINE scree_wide_rim wide_rim_along(const scree_wide_triangle *t,
                                           const scree_wide_peak *peak, scree_wide3 normal)
{
    scree_wide3 leaving =
        wide3_scale(peak->leaving, 1 / (wide3_length(peak->leaving) + SCREE_TINY));
    scree_wide3 arriving =
        wide3_scale(peak->arriving, 1 / (wide3_length(peak->arriving) + SCREE_TINY));
    scree_wide3 sideways = wide3_cross(t->normal, normal);
    scree_mask first = lanes_at_most(wide3_dot(arriving, sideways), wide3_dot(leaving, sideways));
    scree_wide3 along = wide3_select(first, leaving, arriving);
    scree_mask straight = ints_have(
        corner_pick_ints(peak->corner, t->straight, t->straight >> 1, t->straight >> 2), 1);
    scree_mask along_crease = straight & lanes_greater(lanes_abs(wide3_dot(along, normal)),
                                                       lanes_splat(SCREE_WEDGE_TOLERANCE));

    scree_ints steps =
        ints_select(first, corner_pick_ints(peak->corner, t->bends[0], t->bends[1], t->bends[2]),
                    corner_pick_ints(peak->corner, t->bends[2], t->bends[0], t->bends[1]));
    scree_lanes bend = __builtin_convertvector(steps, scree_lanes) * (1.0F / SCREE_BEND_RIGHT);
    scree_lanes ahead = 1 - lanes_abs(bend);
    scree_lanes rise =
        lanes_times_sign(lanes_abs(1 - lanes_abs(ahead)), bend) * wide3_dot(t->normal, normal);
    scree_mask ridge = lanes_less(lanes_min(rise, ahead), lanes_zero());
    scree_mask falls = lanes_at_most(ahead * wide3_dot(along, sideways) + rise,
                                     lanes_keep(ridge, lanes_splat(0.7F * SCREE_WEDGE_TOLERANCE)));
    return (scree_wide_rim){~along_crease & falls, ridge};
}

/* Where the true normal must not push, the points over the face do, unless they are much deeper
 * than the pieces overlap. */
SCREE_INLINE scree_mask face_may_stand_in(scree_lanes deepest, scree_lanes distance,
                                          scree_lanes slop)
{
    return point_in_use(deepest) &
           lanes_at_most(2 * lanes_min(distance, lanes_zero()) - slop, deepest);
}

#endif
