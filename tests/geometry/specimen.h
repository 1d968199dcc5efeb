/* Random convex shapes, each described a second time by closed forms that share no code with the
 * engine's geometry. */
#ifndef SCREE_TESTS_GEOMETRY_SPECIMEN_H
#define SCREE_TESTS_GEOMETRY_SPECIMEN_H

#include "shapes/piece.h"
#include "support/random.h"
#include "support/test.h"

enum { SPECIMEN_POINTS = 24, SPECIMEN_CORNERS = 6 * SPECIMEN_POINTS };

typedef struct specimen {
    scree_memory memory;
    scree_form form;
    scree_piece piece;
    scree_transform pose;
    float size;                           /* about its outer radius */
    scree_vec3 corners[SPECIMEN_CORNERS]; /* of a hull's or triangle's surface, scaled */
    size_t corner_count;
} specimen;

static inline void specimen_finish(specimen *s, float scale)
{
    s->piece = scree_form_piece(&s->form, scale, 0);
    s->pose = transform_identity();
    s->size = scale;
    if (s->form.hull || s->form.mesh || s->form.kind == SCREE_FORM_BOX) {
        s->corner_count = scree_form_read_triangles(&s->form, s->corners, SPECIMEN_CORNERS);
        for (size_t i = 0; i < s->corner_count; i++)
            s->corners[i] = vec3_scale(s->corners[i], scale);
    }
}

static inline void specimen_make(specimen *s, test_random *random, scree_piece_kind kind,
                                 float size)
{
    *s = (specimen){0};
    scree_vec3 half = vec3_add(random_in_cube(random, 0.3F), vec3_splat(0.45F));
    scree_vec3 points[SPECIMEN_POINTS];
    for (int i = 0; i < SPECIMEN_POINTS; i++)
        points[i] = vec3_add(random_unit_vector(random), vec3(0.1F, 0.2F, 0));
    scree_status status = SCREE_OK;
    if (kind == SCREE_PIECE_SPHERE)
        status = scree_form_make_sphere(&s->form, half.x);
    else if (kind == SCREE_PIECE_CAPSULE)
        status = scree_form_make_capsule(&s->form, half.x / 2, half.y);
    else if (kind == SCREE_PIECE_BOX)
        status = scree_form_make_box(&s->form, half);
    else if (kind == SCREE_PIECE_CYLINDER)
        status = scree_form_make_cylinder(&s->form, half.x, half.y);
    else if (kind == SCREE_PIECE_HULL)
        status = scree_form_make_hull(&s->form, &s->memory, points,
                                      8 + random_index(random, SPECIMEN_POINTS - 7));
    else if (kind == SCREE_PIECE_TRIANGLE)
        status = scree_form_make_mesh(&s->form, &s->memory, &(scree_team){.threads = 1}, points, 3,
                                      (const uint32_t[]){0, 1, 2}, 1);
    else
        status = scree_form_make_plane(&s->form);
    assert_that(status == SCREE_OK);
    specimen_finish(s, size);
    s->pose.rotation = random_rotation(random);
}

static inline void specimen_free(specimen *s)
{
    scree_form_release(&s->form, &s->memory);
    assert_that(s->memory.used == 0);
}

/* How far the posed shape reaches along a unit direction. A plane is asked along its normal. */
static inline float specimen_extent(const specimen *s, scree_vec3 direction)
{
    scree_vec3 d = quat_unrotate(s->pose.rotation, direction);
    float extent = -SCREE_HUGE;
    if (s->piece.kind == SCREE_PIECE_PLANE)
        extent = d.y > 0 && hypotf(d.x, d.z) < 2e-6F ? 0 : SCREE_HUGE;
    else if (s->piece.kind == SCREE_PIECE_CYLINDER)
        extent = hypotf(d.x, d.z) * s->piece.core.x + fabsf(d.y) * s->piece.core.y;
    else if (s->corner_count == 0)
        extent = fabsf(d.y) * s->piece.core.y + s->piece.radius;
    for (size_t i = 0; i < s->corner_count; i++)
        extent = fmaxf(extent, vec3_dot(s->corners[i], d));
    return extent + vec3_dot(s->pose.position, direction);
}

static inline float separation_along(const specimen *a, const specimen *b, scree_vec3 normal)
{
    return -specimen_extent(b, vec3_negate(normal)) - specimen_extent(a, normal);
}

static inline scree_vec3 normal_of_corners(const scree_vec3 *c)
{
    return vec3_unit_or(vec3_cross(vec3_sub(c[1], c[0]), vec3_sub(c[2], c[0])), vec3_splat(0));
}

/* Negative inside the posed shape, zero on it, positive outside, and never above the distance. */
static inline float specimen_level(const specimen *s, scree_vec3 point)
{
    scree_vec3 p = transform_unapply(s->pose, point);
    const scree_piece *piece = &s->piece;
    if (piece->kind == SCREE_PIECE_PLANE)
        return p.y;
    if (piece->kind == SCREE_PIECE_CYLINDER)
        return fmaxf(hypotf(p.x, p.z) - piece->core.x, fabsf(p.y) - piece->core.y);
    if (s->corner_count == 0)
        return vec3_length(vec3(p.x, fmaxf(fabsf(p.y) - piece->core.y, 0), p.z)) - piece->radius;
    float level = -SCREE_HUGE;
    for (const scree_vec3 *c = s->corners; c < s->corners + s->corner_count; c += 3)
        level = fmaxf(level, vec3_dot(vec3_sub(p, c[0]), normal_of_corners(c)));
    if (piece->kind == SCREE_PIECE_TRIANGLE) {
        const scree_vec3 *c = s->corners;
        level = fabsf(level);
        for (int k = 0; k < 3; k++) {
            scree_vec3 out = vec3_cross(vec3_sub(c[(k + 1) % 3], c[k]), normal_of_corners(c));
            level = fmaxf(level, vec3_dot(vec3_sub(p, c[k]), vec3_unit_or(out, out)));
        }
    }
    return level;
}

static inline scree_transform pose_in(const specimen *a, const specimen *b)
{
    return transform_mul(transform_invert(b->pose), a->pose);
}

#endif
