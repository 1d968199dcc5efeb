/* The face, edge or point that a core turns toward a direction, seen along a contact's normal. */
#ifndef SCREE_GEOMETRY_OUTLINE_H
#define SCREE_GEOMETRY_OUTLINE_H

#include "geometry/convex.h"

enum { SCREE_OUTLINE_GROUPS = SCREE_MAX_FACE_CORNERS / SCREE_LANES };

/* A contact's frame: z is the normal. */
typedef struct scree_view {
    scree_basis axes;
    scree_vec3 origin;
} scree_view;

/* In a view's coordinates. Edge i runs from lane i of `starts` to lane i of `ends`. Three or more
 * run anticlockwise, and a count of 1 is a single segment. */
typedef struct scree_outline {
    scree_wide3 starts[SCREE_OUTLINE_GROUPS], ends[SCREE_OUTLINE_GROUPS];
    scree_vec3 normal; /* of a face, on either side */
    uint32_t count;
    float drop; /* of a circle that does not lie flat: from its middle to its lowest point */
} scree_outline;

/* From a core's own coordinates to a view's. */
typedef struct scree_projection {
    scree_basis rows;
    scree_vec3 offset;
} scree_projection;

SCREE_INLINE scree_projection projection_of(const scree_convex *c, const scree_view *view)
{
    return (scree_projection){{convex_unturn(c, view->axes.x), convex_unturn(c, view->axes.y),
                               convex_unturn(c, view->axes.z)},
                              basis_unapply(&view->axes, vec3_sub(c->position, view->origin))};
}

SCREE_INLINE scree_wide3 project(const scree_projection *p, scree_wide3 points)
{
    return (scree_wide3){wide3_dot(wide3_splat(p->rows.x), points) + p->offset.x,
                         wide3_dot(wide3_splat(p->rows.y), points) + p->offset.y,
                         wide3_dot(wide3_splat(p->rows.z), points) + p->offset.z};
}

SCREE_INLINE scree_wide3 four_lanes(scree_vec3 a, scree_vec3 b, scree_vec3 c, scree_vec3 d)
{
    return (scree_wide3){{a.x, b.x, c.x, d.x}, {a.y, b.y, c.y, d.y}, {a.z, b.z, c.z, d.z}};
}

/* Stores edges that run anticlockwise about the outline's normal. */
SCREE_INLINE void outline_set(scree_outline *o, uint32_t group, const scree_projection *p,
                              scree_wide3 from, scree_wide3 to)
{
    from = project(p, from);
    to = project(p, to);
    scree_mask reversed = lanes_less(lanes_splat(o->normal.z), lanes_zero());
    o->starts[group] = wide3_select(reversed, to, from);
    o->ends[group] = wide3_select(reversed, from, to);
}

SCREE_INLINE void outline_of_segment(scree_outline *o, const scree_projection *p, scree_vec3 middle,
                                     float half_height)
{
    o->count = 1;
    o->normal = vec3_splat(0);
    scree_vec3 half = {0, half_height, 0};
    outline_set(o, 0, p, wide3_splat(vec3_sub(middle, half)), wide3_splat(vec3_add(middle, half)));
}

SCREE_INLINE void outline_of_box(scree_outline *o, const scree_projection *p, scree_vec3 half,
                                 scree_vec3 toward)
{
    /* The corners of the faces +X, +Y and +Z, in turn, with the first one again. */
    static const float along[9] = {1, 1, 1, 1, 1};
    static const float first[9] = {1, -1, -1, 1, 1};
    static const float second[9] = {1, 1, -1, -1, 1};
    static const float *const patterns[5] = {first, second, along, first, second};
    scree_vec3 size = vec3_abs(toward);
    int axis = size.y > size.x;
    axis = size.z > float_max(size.x, size.y) ? 2 : axis;
    scree_vec3 unit = unit_axis(axis);
    half =
        vec3_mul(half, vec3_add_scaled(vec3_splat(1), unit, vec3_dot(toward, unit) < 0 ? -2 : 0));
    const float *const *xyz = &patterns[2 - axis];
    scree_wide3 from = {lanes_load(xyz[0]), lanes_load(xyz[1]), lanes_load(xyz[2])};
    scree_wide3 to = {lanes_load(xyz[0] + 1), lanes_load(xyz[1] + 1), lanes_load(xyz[2] + 1)};
    o->count = 4;
    o->normal = basis_unapply(&p->rows, unit);
    outline_set(o, 0, p, wide3_mul(from, wide3_splat(half)), wide3_mul(to, wide3_splat(half)));
}

/* A cap is a polygon of 16 corners, in the plane of the cylinder's X and Z. */
enum { SCREE_CAP_CORNERS = 2 * SCREE_LANES, SCREE_MOST_CAP_HALVINGS = SCREE_LANES };

/* In slops: how far the polygon's lowest corner may be above the rim's lowest point. */
#define SCREE_CAP_ERROR 0.3F

typedef struct scree_cap {
    float cosines[SCREE_CAP_CORNERS + 1], sines[SCREE_CAP_CORNERS + 1]; /* the first comes again */
    scree_vec3 first; /* the direction from which those angles count */
} scree_cap;

SCREE_INLINE scree_vec3 turn_about_y(scree_vec3 v, float cosine, float sine)
{
    return vec3(cosine * v.x + sine * v.z, 0, cosine * v.z - sine * v.x);
}

/* The lowest point of a tilted rim runs far for a small turn. A contact that followed it would lag
 * by a step, and so rock the body harder and harder. The corners therefore stay put on the body,
 * and near that point, at `out`, their spacing is halved until they are as good as the rim, which
 * lies `drop` lower there than at its middle. */
static inline void cap_toward(scree_cap *cap, scree_vec3 out, float drop, float slop)
{
    static const scree_cap even = {
        {1, 0.92387953F, 0.70710678F, 0.38268343F, 0, -0.38268343F, -0.70710678F, -0.92387953F, -1,
         -0.92387953F, -0.70710678F, -0.38268343F, 0, 0.38268343F, 0.70710678F, 0.92387953F, 1},
        {0, 0.38268343F, 0.70710678F, 0.92387953F, 1, 0.92387953F, 0.70710678F, 0.38268343F, 0,
         -0.38268343F, -0.70710678F, -0.92387953F, -1, -0.92387953F, -0.70710678F, -0.38268343F, 0},
        {1, 0, 0}};
    /* Its second and last corners are still to be placed. */
    static const scree_cap uneven = {
        {1, 1, 0.92387953F, 0.70710678F, 0.38268343F, 0, -0.5F, -0.8660254F, -1, -0.8660254F, -0.5F,
         0, 0.38268343F, 0.70710678F, 0.92387953F, 1, 1},
        {0, 0, 0.38268343F, 0.70710678F, 0.92387953F, 1, 0.8660254F, 0.5F, 0, -0.5F, -0.8660254F,
         -1, -0.92387953F, -0.70710678F, -0.38268343F, 0, 0},
        {1, 0, 0}};
    /* Of the even spacing, and of each halving. */
    static const float cosines[SCREE_MOST_CAP_HALVINGS + 1] = {
        0.92387953F, 0.98078528F, 0.99518473F, 0.99879546F, 0.99969882F,
        0.9999247F,  0.99998118F, 0.99999529F, 0.99999882F};
    static const float sines[SCREE_MOST_CAP_HALVINGS + 1] = {
        0.38268343F,  0.19509032F,   0.09801714F,   0.049067674F, 0.024541229F,
        0.012271538F, 0.0061358846F, 0.0030679568F, 0.0015339802F};
    float allowed = 8 * SCREE_CAP_ERROR * slop; /* a side of angle a is out by drop a^2 / 8 */
    scree_lanes spacings = lanes_load(sines);
    uint32_t halvings =
        count_bits(mask_bits(lanes_greater(drop * spacings * spacings, lanes_splat(allowed))));
    if (halvings == 0) {
        *cap = even;
        return;
    }
    *cap = uneven;
    scree_lanes along = lanes_load(even.cosines) * out.x + lanes_load(even.sines) * out.z;
    scree_lanes size = lanes_abs(along);
    uint32_t lane = lowest_bit(mask_bits(lanes_at_most(lanes_splat(lanes_largest(size)), size)) |
                               1U << (SCREE_LANES - 1));
    scree_vec3 first =
        vec3_scale(vec3(even.cosines[lane], 0, even.sines[lane]), copysignf(1, along[lane]));
    for (uint32_t k = 1; k <= halvings; k++) {
        float aside = first.z * out.x - first.x * out.z;
        const float turns[2][2] = {{1, 0}, {cosines[k], copysignf(sines[k], aside)}};
        const float *turn = turns[fabsf(aside) > 0.5F * sines[k]]; /* a branch would be a guess */
        first = turn_about_y(first, turn[0], turn[1]);
    }
    cap->first = first;
    cap->cosines[1] = cap->cosines[SCREE_CAP_CORNERS - 1] = cosines[halvings];
    cap->sines[1] = sines[halvings];
    cap->sines[SCREE_CAP_CORNERS - 1] = -sines[halvings];
}

/* Whichever of cap and side the smaller turn would lay flat, as with a box's faces. */
static inline void outline_of_cylinder(scree_outline *o, const scree_projection *p, scree_vec3 core,
                                       scree_vec3 toward, float slop)
{
    scree_vec3 out = radial_direction(toward);
    float tilt = vec3_dot(out, toward);
    if (tilt > fabsf(toward.y)) {
        outline_of_segment(o, p, vec3_scale(out, core.x), core.y);
        return;
    }
    scree_cap cap;
    cap_toward(&cap, out, tilt * core.x, slop);
    o->drop = tilt * core.x > slop ? tilt * core.x : 0;
    scree_vec3 first = vec3_scale(cap.first, core.x);
    scree_lanes height = lanes_splat(toward.y < 0 ? -core.y : core.y);
    o->count = SCREE_CAP_CORNERS;
    o->normal = basis_unapply(&p->rows, vec3(0, 1, 0));
    for (uint32_t group = 0; group < SCREE_CAP_CORNERS / SCREE_LANES; group++) {
        scree_wide3 rim[2];
        for (uint32_t end = 0; end < 2; end++) {
            scree_lanes sine = lanes_load(&cap.sines[group * SCREE_LANES + end]);
            scree_lanes cosine = lanes_load(&cap.cosines[group * SCREE_LANES + end]);
            rim[end] = (scree_wide3){cosine * first.x + sine * first.z, height,
                                     cosine * first.z - sine * first.x};
        }
        outline_set(o, group, p, rim[0], rim[1]);
    }
}

SCREE_INLINE void outline_of_hull(scree_outline *o, const scree_projection *p,
                                  const scree_convex *c, scree_vec3 toward, scree_touch touch)
{
    const scree_hull_face *face = hull_facing(c->hull, toward, touch.first, touch.second);
    o->count = face->count;
    o->normal = basis_unapply(&p->rows, face->normal);
    scree_lanes scale = lanes_splat(c->scale);
    uint32_t group = 0;
    do {
        const float *x = &c->hull->outlines[face->first + group * SCREE_LANES];
        const float *y = x + face->count + 1;
        const float *z = y + face->count + 1;
        scree_wide3 from = {lanes_load(x), lanes_load(y), lanes_load(z)};
        scree_wide3 to = {lanes_load(x + 1), lanes_load(y + 1), lanes_load(z + 1)};
        outline_set(o, group, p, wide3_scale(from, scale), wide3_scale(to, scale));
    } while (++group * SCREE_LANES < face->count);
}

/* `side` is 1 for A, which faces along the normal, and -1 for B. Not for planes. */
SCREE_INLINE void outline_of(scree_outline *o, const scree_convex *c, const scree_view *view,
                             float side, scree_touch touch, float slop)
{
    scree_projection p = projection_of(c, view);
    scree_vec3 toward = vec3_scale(p.rows.z, side);
    o->drop = 0;
    if (c->kind == SCREE_PIECE_HULL) {
        outline_of_hull(o, &p, c, toward, touch);
    } else if (c->kind == SCREE_PIECE_TRIANGLE) {
        const scree_vec3 *v = c->triangle.corners;
        o->count = 3;
        o->normal = basis_unapply(&p.rows, c->triangle.normal);
        outline_set(o, 0, &p, four_lanes(v[0], v[1], v[2], v[0]),
                    four_lanes(v[1], v[2], v[0], v[1]));
    } else if (c->kind == SCREE_PIECE_BOX) {
        outline_of_box(o, &p, c->core, toward);
    } else if (c->kind == SCREE_PIECE_CYLINDER) {
        outline_of_cylinder(o, &p, c->core, toward, slop);
    } else {
        outline_of_segment(o, &p, vec3_splat(0), c->core.y);
    }
}

#endif
