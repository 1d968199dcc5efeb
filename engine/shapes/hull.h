/* A convex polyhedron, laid out for support queries and face clipping. */
#ifndef SCREE_SHAPES_HULL_H
#define SCREE_SHAPES_HULL_H

#include "core/memory.h"
#include "math/wide.h"

/* A vertex's number fits a byte. Larger clouds keep the points that stand out most. */
enum { SCREE_MAX_HULL_VERTICES = 256, SCREE_MAX_HULL_POINTS = 1 << 24 };

typedef struct scree_hull_face {
    scree_vec3 normal;     /* outward */
    float offset;          /* of its plane along the normal */
    uint16_t first, count; /* in `corners`, anticlockwise from outside */
} scree_hull_face;

/* One allocation holds this and all its arrays. */
typedef struct scree_hull {
    uint32_t vertex_count, group_count, face_count;
    scree_vec3 centre; /* of mass, and of the balls of these radii */
    float inner_radius, outer_radius;
    scree_wide3 *groups; /* the vertices, eight at a time; spare lanes repeat vertex 0 */
    scree_vec3 *vertices;
    scree_hull_face *faces;
    uint8_t *corners;
    /* Vertex v is a corner of the faces fans[fan_starts[v]] to fans[fan_starts[v + 1] - 1]. */
    uint16_t *fan_starts, *fans;
    scree_vec3 *points; /* the caller's */
    size_t point_count;
    size_t users; /* forms: compounds share their parts' hulls */
    size_t size;  /* bytes */
} scree_hull;

/* The first of the vertices that lie furthest along `direction`. */
SCREE_INLINE uint32_t hull_support(const scree_hull *hull, scree_vec3 direction)
{
    scree_wide3 along = wide3_splat(direction);
    scree_lanes best = wide3_dot(hull->groups[0], along);
    if (hull->group_count <= 2) {
        scree_lanes rest = wide3_dot(hull->groups[hull->group_count - 1], along);
        scree_lanes top = lanes_splat(lanes_largest(lanes_max(best, rest)));
        uint32_t bits = mask_bits(~lanes_less(best, top)) | mask_bits(~lanes_less(rest, top)) << 8;
        return lowest_bit(bits);
    }
    scree_ints groups = ints_splat(0);
    for (uint32_t group = 1; group < hull->group_count; group++) {
        scree_lanes heights = wide3_dot(hull->groups[group], along);
        groups = ints_select(lanes_less(best, heights), ints_splat(group), groups);
        best = lanes_max(heights, best);
    }
    uint32_t lane = lowest_bit(mask_bits(~lanes_less(best, lanes_splat(lanes_largest(best)))));
    uint32_t vertex = (uint32_t)groups[lane] * SCREE_LANES + lane;
    return vertex < hull->vertex_count ? vertex : 0;
}

#endif
