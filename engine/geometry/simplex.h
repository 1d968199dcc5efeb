/* Up to four points of the difference A - B of two cores, and the nearest point of their span.
 *
 * It works in double precision: between a grain and a long edge the triangles are thin enough for
 * their normals to be lost in float. */
#ifndef SCREE_GEOMETRY_SIMPLEX_H
#define SCREE_GEOMETRY_SIMPLEX_H

#include "geometry/convex.h"
#include "shapes/precise.h"

typedef struct scree_difference {
    scree_precise point; /* on A, less on B */
    scree_vec3 on_b;
    uint8_t a, b; /* corner numbers */
} scree_difference;

typedef struct scree_simplex {
    scree_difference vertices[4];
    double weights[3]; /* of the nearest point; they need not sum to one */
    uint32_t count;
} scree_simplex;

SCREE_INLINE scree_difference difference_of(scree_corner a, scree_corner b)
{
    return (scree_difference){precise_between(a.point, b.point), b.point, (uint8_t)a.number,
                              (uint8_t)b.number};
}

/* The difference's furthest point along a direction. */
SCREE_INLINE scree_difference difference_support(const scree_convex *a, const scree_convex *b,
                                                 scree_vec3 direction)
{
    return difference_of(convex_support(a, direction), convex_support(b, vec3_negate(direction)));
}

/* How far rounding may have moved the point. */
SCREE_INLINE double difference_rounding(const scree_difference *d)
{
    scree_vec3 sizes = vec3_add(vec3_abs(precise_round(d->point)), vec3_abs(d->on_b));
    return 5e-7 * (double)vec3_largest(sizes);
}

/* The part of a simplex that is nearest to a target. */
typedef struct scree_feature {
    scree_precise offset; /* from its nearest point to the target */
    double square;        /* of the offset's length */
    double weights[3];
    uint8_t members[3], count; /* three run anticlockwise as seen from the target */
} scree_feature;

/* Here and below `p` holds the vertices as seen from the target. */
SCREE_INLINE scree_feature nearest_on_edge(const scree_precise *p, uint8_t i, uint8_t j)
{
    scree_precise edge = precise_sub(p[j], p[i]);
    double toward_j = -precise_dot(p[i], edge);
    double toward_i = precise_dot(p[j], edge);
    if (toward_j <= 0 || toward_i <= 0) {
        uint8_t end = toward_j <= 0 ? i : j;
        return (scree_feature){
            precise_scale(p[end], -1), precise_dot(p[end], p[end]), {1}, {end}, 1};
    }
    scree_precise offset =
        precise_scale(precise_add_scaled(p[i], edge, toward_j / (toward_i + toward_j)), -1);
    return (scree_feature){offset, precise_dot(offset, offset), {toward_i, toward_j}, {i, j}, 2};
}

/* The weights of the point where the triangle's plane is nearest. They sum to |normal|^2. */
SCREE_INLINE void plane_weights(scree_precise p, scree_precise q, scree_precise r,
                                scree_precise normal, double weights[3])
{
    weights[1] = precise_dot(precise_cross(precise_sub(r, p), p), normal);
    weights[2] = precise_dot(precise_cross(p, precise_sub(q, p)), normal);
    weights[0] = precise_dot(normal, normal) - weights[1] - weights[2];
}

static inline scree_feature nearest_on_triangle(const scree_precise *p, uint8_t i, uint8_t j,
                                                uint8_t k)
{
    scree_precise normal = precise_cross(precise_sub(p[j], p[i]), precise_sub(p[k], p[i]));
    double w[3];
    plane_weights(p[i], p[j], p[k], normal, w);
    if (w[0] > 0 && w[1] > 0 && w[2] > 0) {
        double height = -precise_dot(p[i], normal);
        double factor = height / precise_dot(normal, normal);
        scree_precise offset = precise_scale(normal, factor);
        return height >= 0
                   ? (scree_feature){offset, height * factor, {w[0], w[1], w[2]}, {i, j, k}, 3}
                   : (scree_feature){offset, height * factor, {w[0], w[2], w[1]}, {i, k, j}, 3};
    }
    const uint8_t ring[5] = {i, j, k, i, j};
    scree_feature best = {.square = INFINITY, .count = 1};
    for (int opposite = 0; opposite < 3; opposite++) {
        if (w[opposite] <= 0) {
            scree_feature edge = nearest_on_edge(p, ring[opposite + 1], ring[opposite + 2]);
            best = edge.square < best.square ? edge : best;
        }
    }
    return best;
}

/* The first three vertices face the target, and the last is new, so the nearest feature holds it.
 * A count of 4 says that the target is inside. */
static inline scree_feature nearest_on_tetrahedron(const scree_precise *p)
{
    scree_feature best = {.square = INFINITY, .count = 4};
    for (uint8_t i = 0; i < 3; i++) {
        uint8_t j = (uint8_t)next_corner(i);
        if (precise_dot(precise_cross(p[i], p[j]), p[3]) <= 0) {
            scree_feature face = nearest_on_triangle(p, i, j, 3);
            best = face.square < best.square ? face : best;
        }
    }
    return best;
}

SCREE_INLINE scree_feature simplex_nearest(const scree_simplex *simplex, scree_precise target)
{
    scree_precise p[4];
    p[0] = precise_sub(simplex->vertices[0].point, target);
    if (simplex->count == 1) {
        return (scree_feature){precise_scale(p[0], -1), precise_dot(p[0], p[0]), {1}, {0}, 1};
    }
    p[1] = precise_sub(simplex->vertices[1].point, target);
    if (simplex->count == 2) {
        return nearest_on_edge(p, 0, 1);
    }
    p[2] = precise_sub(simplex->vertices[2].point, target);
    if (simplex->count == 3) {
        return nearest_on_triangle(p, 0, 1, 2);
    }
    p[3] = precise_sub(simplex->vertices[3].point, target);
    return nearest_on_tetrahedron(p);
}

/* Keeps the feature's vertices alone. */
SCREE_INLINE void simplex_reduce(scree_simplex *simplex, const scree_feature *feature)
{
    const scree_difference kept[3] = {simplex->vertices[feature->members[0]],
                                      simplex->vertices[feature->members[1]],
                                      simplex->vertices[feature->members[2]]};
    memcpy(simplex->vertices, kept, sizeof kept);
    memcpy(simplex->weights, feature->weights, sizeof simplex->weights);
    simplex->count = feature->count;
}

#endif
