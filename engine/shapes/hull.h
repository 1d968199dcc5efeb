/* A convex polyhedron, laid out for support queries and face clipping. */
#ifndef SCREE_SHAPES_HULL_H
#define SCREE_SHAPES_HULL_H

#include "core/memory.h"
#include "math/wide.h"

/* A vertex's number fits a byte. Larger clouds keep the points that stand out most. */
enum { SCREE_MAX_HULL_VERTICES = 256, SCREE_MAX_HULL_POINTS = 1 << 24 };

/* A face with more corners is thinned out evenly. */
enum { SCREE_MAX_FACE_CORNERS = 32 };

/* A plane of the surface. Its corners outline all the vertices that nearly lie in it, so that a
 * side which is flat but for noise rests as one; the outlines of such faces overlap. */
typedef struct scree_hull_face {
    scree_vec3 normal;     /* outward */
    float offset;          /* of its plane along the normal */
    uint32_t first, count; /* its outline starts at outlines[first], and has this many corners */
} scree_hull_face;

/* One allocation holds this and all its arrays. */
typedef struct scree_hull {
    uint32_t vertex_count, group_count, face_count, face_group_count, triangle_count;
    scree_vec3 centre; /* of mass, and of the balls of these radii */
    float inner_radius, outer_radius;
    scree_wide3 *groups; /* the vertices, eight at a time; spare lanes repeat vertex 0 */
    scree_vec3 *vertices;
    scree_hull_face *faces;
    /* Each face's x, then y, then z: its corners anticlockwise from outside, and the first again.
     * Eight more may be read. */
    float *outlines;
    uint8_t *triangles;         /* the closed surface, three vertices each */
    scree_wide3 *normal_groups; /* the faces' normals, eight at a time */
    uint8_t *fans;      /* bit l of fans[v * face_group_count + g]: vertex v is on face 8 g + l */
    scree_vec3 *points; /* the caller's */
    size_t point_count;
    size_t users; /* forms: compounds share their parts' hulls */
    size_t size;  /* bytes */
} scree_hull;

/* A running search for the largest of many values that come eight at a time. */
typedef struct scree_ranking {
    scree_lanes best;
    scree_ints numbers;
} scree_ranking;

SCREE_INLINE scree_ranking ranking_start(void)
{
    return (scree_ranking){lanes_splat(-SCREE_HUGE), ints_splat(0)};
}

SCREE_INLINE void ranking_offer(scree_ranking *ranking, uint32_t group, scree_lanes values)
{
    scree_mask better = lanes_less(ranking->best, values);
    ranking->numbers = ints_select(better, ints_from(group * SCREE_LANES), ranking->numbers);
    ranking->best = lanes_max(values, ranking->best);
}

SCREE_INLINE uint32_t ranking_winner(const scree_ranking *ranking)
{
    scree_lanes top = lanes_splat(lanes_largest(ranking->best));
    return (uint32_t)ranking->numbers[lowest_bit(mask_bits(~lanes_less(ranking->best, top)))];
}

/* A vertex that lies furthest along `direction`. */
SCREE_INLINE uint32_t hull_support(const scree_hull *hull, scree_vec3 direction)
{
    scree_wide3 along = wide3_splat(direction);
    if (hull->group_count <= 2) {
        scree_lanes low = wide3_dot(hull->groups[0], along);
        scree_lanes high = wide3_dot(hull->groups[hull->group_count - 1], along);
        scree_lanes top = lanes_splat(lanes_largest(lanes_max(low, high)));
        return lowest_bit(mask_bits(~lanes_less(low, top)) | mask_bits(~lanes_less(high, top))
                                                                 << SCREE_LANES);
    }
    scree_ranking ranking = ranking_start();
    for (uint32_t group = 0; group < hull->group_count; group++) {
        ranking_offer(&ranking, group, wide3_dot(hull->groups[group], along));
    }
    uint32_t vertex = ranking_winner(&ranking);
    return vertex < hull->vertex_count ? vertex : 0;
}

SCREE_INLINE uint32_t hull_runner_up(const scree_hull *hull, scree_wide3 along, uint32_t top)
{
    scree_ranking others = ranking_start();
    for (uint32_t group = 0; group < hull->group_count; group++) {
        scree_ints numbers = ints_from(group * SCREE_LANES);
        scree_mask other = ints_less(numbers, ints_splat(hull->vertex_count)) &
                           ~ints_equal(numbers, ints_splat(top));
        scree_lanes heights = wide3_dot(hull->groups[group], along);
        ranking_offer(&others, group, lanes_select(other, heights, lanes_splat(-SCREE_HUGE)));
    }
    return ranking_winner(&others);
}

/* The face that meets a wall along the unit `direction`, given two vertices that do, or one twice.
 * It holds the two highest vertices: the best aligned face may not, and a hull lying on that edge
 * would rock. */
SCREE_INLINE const scree_hull_face *hull_facing(const scree_hull *hull, scree_vec3 direction,
                                                uint32_t top, uint32_t next)
{
    scree_wide3 along = wide3_splat(direction);
    next = next == top ? hull_runner_up(hull, along, top) : next;
    const uint8_t *first = &hull->fans[top * hull->face_group_count];
    const uint8_t *second = &hull->fans[next * hull->face_group_count];
    const scree_ints lane_bits = {1, 2, 4, 8, 16, 32, 64, 128};
    for (;; second = first) {
        scree_ranking faces = ranking_start();
        uint32_t shared = 0;
        for (uint32_t group = 0; group < hull->face_group_count; group++) {
            uint32_t both = first[group] & second[group];
            scree_mask holds = ints_equal(ints_splat(both) & lane_bits, lane_bits);
            scree_lanes alignment = wide3_dot(hull->normal_groups[group], along);
            ranking_offer(&faces, group, lanes_keep(holds, alignment + 2));
            shared |= both;
        }
        if (shared || second == first) {
            return &hull->faces[ranking_winner(&faces)];
        }
    }
}

#endif
