/* A piece as the convex algorithms see it: a core, grown by a radius, in a pair's working frame. */
#ifndef SCREE_GEOMETRY_CONVEX_H
#define SCREE_GEOMETRY_CONVEX_H

#include "shapes/basis.h"
#include "shapes/piece.h"

typedef struct scree_convex {
    scree_piece_kind kind;
    bool turned; /* false: its axes are the frame's, and `basis` is not set */
    float radius;
    float thickness; /* the core's inner radius */
    scree_vec3 position;
    scree_basis basis;
    union {
        struct {
            scree_vec3 core;
            float scale;
            const scree_hull *hull;
        };
        scree_triangle triangle; /* already in the frame */
    };
} scree_convex;

/* A point of a core. A box's corners are numbered by their negative axes; a cylinder's have no
 * numbers. */
typedef struct scree_corner {
    scree_vec3 point;
    uint32_t number;
} scree_corner;

/* Two corners of the feature that touches, or one twice. */
typedef struct scree_touch {
    uint8_t first, second;
} scree_touch;

SCREE_INLINE scree_touch touch_at(scree_corner corner)
{
    return (scree_touch){(uint8_t)corner.number, (uint8_t)corner.number};
}

SCREE_INLINE scree_vec3 convex_turn(const scree_convex *c, scree_vec3 local)
{
    return c->turned ? basis_apply(&c->basis, local) : local;
}

SCREE_INLINE scree_vec3 convex_unturn(const scree_convex *c, scree_vec3 direction)
{
    return c->turned ? basis_unapply(&c->basis, direction) : direction;
}

SCREE_INLINE scree_vec3 convex_place(const scree_convex *c, scree_vec3 local)
{
    return vec3_add(convex_turn(c, local), c->position);
}

SCREE_INLINE scree_vec3 convex_long_axis(const scree_convex *c)
{
    return c->turned ? c->basis.y : vec3(0, 1, 0);
}

/* The piece whose own frame is the working one. */
SCREE_INLINE void convex_at_origin(scree_convex *c, const scree_piece *piece)
{
    c->kind = piece->kind;
    c->turned = false;
    c->position = vec3_splat(0);
    if (piece->kind == SCREE_PIECE_TRIANGLE) {
        c->radius = c->thickness = 0;
        c->triangle = piece->triangle;
        return;
    }
    c->radius = piece->radius;
    c->core = piece->core;
    c->scale = piece->scale;
    c->hull = piece->hull;
    c->thickness = piece->kind == SCREE_PIECE_HULL ? piece->hull->inner_radius * piece->scale
                                                   : vec3_smallest(piece->core);
}

/* The piece whose own frame has this pose in the working one. */
SCREE_INLINE void convex_at(scree_convex *c, const scree_piece *piece, scree_transform pose)
{
    scree_basis basis = basis_of(pose.rotation);
    if (piece->kind != SCREE_PIECE_TRIANGLE) {
        convex_at_origin(c, piece);
        c->turned = true;
        c->basis = basis;
        c->position = pose.position;
        return;
    }
    c->kind = SCREE_PIECE_TRIANGLE;
    c->turned = false;
    c->radius = c->thickness = 0;
    c->position = vec3_splat(0);
    memcpy(c->triangle.bends, piece->triangle.bends, sizeof c->triangle.bends);
    c->triangle.straight = piece->triangle.straight;
    /* Moving before turning rounds the three corners alike, however far the mesh's origin is. */
    scree_vec3 shift = basis_unapply(&basis, pose.position);
    SCREE_UNROLL
    for (int k = 0; k < 3; k++) {
        c->triangle.corners[k] = basis_apply(&basis, vec3_add(piece->triangle.corners[k], shift));
    }
    c->triangle.normal = basis_apply(&basis, piece->triangle.normal);
}

SCREE_INLINE scree_vec3 convex_centre(const scree_convex *c)
{
    if (c->kind == SCREE_PIECE_TRIANGLE) {
        const scree_vec3 *corners = c->triangle.corners;
        return vec3_scale(vec3_add(vec3_add(corners[0], corners[1]), corners[2]), 1.0F / 3);
    }
    return c->kind == SCREE_PIECE_HULL ? convex_place(c, vec3_scale(c->hull->centre, c->scale))
                                       : c->position;
}

/* Any number gives some corner. Not for cylinders. */
SCREE_INLINE scree_corner convex_corner(const scree_convex *c, uint32_t number)
{
    static const float signs[2] = {1, -1};
    if (c->kind == SCREE_PIECE_TRIANGLE) {
        number = index_min(number, 2);
        return (scree_corner){c->triangle.corners[number], number};
    }
    scree_vec3 local;
    if (c->kind == SCREE_PIECE_HULL) {
        number = index_min(number, c->hull->vertex_count - 1);
        local = vec3_scale(c->hull->vertices[number], c->scale);
    } else {
        local = vec3_mul(c->core,
                         vec3(signs[number & 1], signs[number >> 1 & 1], signs[number >> 2 & 1]));
    }
    return (scree_corner){convex_place(c, local), number};
}

/* The direction's part across the Y axis, at unit length. */
SCREE_INLINE scree_vec3 radial_direction(scree_vec3 local)
{
    return vec3_unit_or(vec3(local.x, 0, local.z), vec3(1, 0, 0));
}

/* The core's furthest point along a direction. */
SCREE_INLINE scree_corner convex_support(const scree_convex *c, scree_vec3 direction)
{
    if (c->kind == SCREE_PIECE_TRIANGLE) {
        const scree_vec3 *corners = c->triangle.corners;
        float second = vec3_dot(vec3_sub(corners[1], corners[0]), direction);
        float third = vec3_dot(vec3_sub(corners[2], corners[0]), direction);
        uint32_t last = third > float_max(second, 0);
        return convex_corner(c, (uint32_t)(second > 0) | last << 1);
    }
    scree_vec3 local = convex_unturn(c, direction);
    if (c->kind == SCREE_PIECE_HULL) {
        return convex_corner(c, hull_support(c->hull, local));
    }
    if (c->kind == SCREE_PIECE_CYLINDER) {
        scree_vec3 point = vec3_scale(radial_direction(local), c->core.x);
        point.y = local.y < 0 ? -c->core.y : c->core.y;
        return (scree_corner){convex_place(c, point), 0};
    }
    return convex_corner(c, (uint32_t)((local.x < 0) | (local.y < 0) << 1 | (local.z < 0) << 2));
}

/* A unit vector at right angles to a unit one, with no branch (Duff and others, 2017). */
SCREE_INLINE scree_vec3 perpendicular_to(scree_vec3 n)
{
    float sign = copysignf(1, n.z);
    float a = -1 / (sign + n.z);
    return vec3(1 + sign * n.x * n.x * a, sign * n.x * n.y * a, -sign * n.x);
}

#endif
