/* Casts and overlaps of one form against another, piece by piece. */
#include "geometry/cast.h"

#include "geometry/toi.h"
#include "geometry/triangle.h"
#include "shapes/find.h"

/* A cast ends this close, as a share of the smaller piece's size, and never closer than rounding
 * allows, as a share of the coordinates. */
#define CAST_TOLERANCE 2e-5F
#define CAST_ROUNDING 2e-7F

/* The outer loop is over the pieces of `other`, and the inner over those of `form`. */
typedef struct meeting {
    const scree_form *form;
    float scale;
    const scree_posed_form *other;
    scree_piece piece; /* the other's present one */
    scree_vec3 translation;
    scree_form_hit best; /* its fraction is the limit */
    bool found;
} meeting;

/* Visits the other form's pieces that can meet the form. */
static bool visit_others(meeting *m, scree_piece_visitor visit)
{
    const scree_posed_form *other = m->other;
    if (scree_form_piece_count(other->form) == 1) {
        return visit(m, 0);
    }
    scree_box near = box_around(vec3_splat(0), vec3_splat(SCREE_HUGE));
    if (m->form->kind != SCREE_FORM_PLANE) {
        scree_box box = {vec3_scale(m->form->bounds.lower, m->scale),
                         vec3_scale(m->form->bounds.upper, m->scale)};
        near = box_transform(transform_invert(other->pose),
                             box_sweep(box, vec3_negate(m->translation)));
        near = box_pad(near, CAST_TOLERANCE * vec3_length(box_half_extents(near)));
    }
    return SCREE_WIDE(scree_form_visit_pieces)(other->form, other->scale, near, visit, m);
}

/* ---- Casts ---- */

static float size_of(const scree_piece *piece)
{
    return scree_piece_outer_radius(piece, scree_piece_centre(piece));
}

/* A triangle's rim has normals that the surface has not, where it goes on into the next triangle.
 * There the face's is taken, on the side of the moving piece. */
static scree_vec3 surface_normal(const meeting *m, const scree_piece *target,
                                 const scree_toi *impact)
{
    scree_vec3 normal = vec3_negate(impact->normal);
    if (target->kind != SCREE_PIECE_TRIANGLE) {
        return normal;
    }
    const scree_triangle *triangle = &target->triangle;
    float facing = vec3_dot(normal, triangle->normal);
    if (fabsf(facing) < SCREE_FACE_COSINE) {
        if (SCREE_WIDE(scree_triangle_may_push)(triangle, normal)) {
            return normal;
        }
        scree_vec3 centre =
            vec3_add_scaled(transform_apply(m->other->pose, scree_piece_centre(&m->piece)),
                            m->translation, impact->time);
        facing = vec3_dot(vec3_sub(centre, triangle->corners[0]), triangle->normal);
    }
    return vec3_scale(triangle->normal, copysignf(1, facing));
}

static float cast_at_piece(void *context, uint32_t number)
{
    meeting *m = context;
    scree_piece target = scree_form_piece(m->form, m->scale, number);
    scree_motion still = {.start = transform_identity()};
    scree_motion moving = {.start = m->other->pose, .travel = m->translation};
    float size = float_min(float_min(size_of(&target), size_of(&m->piece)), SCREE_MAX_SIZE);
    scree_toi_limits limits = {.tolerance = CAST_TOLERANCE * size +
                                            CAST_ROUNDING * vec3_length(moving.start.position),
                               .latest = m->best.fraction};
    scree_toi impact;
    if (!scree_time_of_impact(&m->piece, &moving, &target, &still, limits, &impact)) {
        return m->best.fraction;
    }
    /* The last step, which the search leaves out. A form that is not closing in never arrives. */
    float speed = vec3_dot(m->translation, impact.normal);
    float fraction = impact.time;
    if (impact.distance > 0 && speed > 0) {
        fraction +=
            float_min(impact.distance / speed, 16 * limits.tolerance / vec3_length(m->translation));
    } else if (impact.distance > 0) {
        return m->best.fraction;
    }
    uint32_t part = scree_form_part(m->form, number);
    if (fraction < m->best.fraction ||
        (fraction == m->best.fraction && (!m->found || part < m->best.part))) {
        m->best =
            (scree_form_hit){fraction, impact.point, surface_normal(m, &target, &impact), part};
        m->found = true;
    }
    return m->best.fraction;
}

static bool cast_piece(void *context, uint32_t number)
{
    meeting *m = context;
    m->piece = scree_form_piece(m->other->form, m->other->scale, number);
    SCREE_WIDE(scree_form_sweep_nearest)
    (m->form, m->scale, scree_piece_bounds(&m->piece, m->other->pose), m->translation,
     cast_at_piece, m);
    return true;
}

bool scree_form_cast_form(const scree_form *form, float scale, const scree_posed_form *moving,
                          scree_vec3 translation, float limit, scree_form_hit *hit)
{
    meeting m = {.form = form,
                 .scale = scale,
                 .other = moving,
                 .translation = translation,
                 .best.fraction = limit};
    visit_others(&m, cast_piece);
    if (m.found) {
        *hit = m.best;
    }
    return m.found;
}

/* ---- Overlaps: each visitor returns whether to go on, which is while nothing touches ---- */

static bool misses_piece(void *context, uint32_t number)
{
    meeting *m = context;
    scree_piece target = scree_form_piece(m->form, m->scale, number);
    scree_manifold_hint hint = {0};
    return SCREE_WIDE(scree_piece_gap)(&m->piece, &target, m->other->pose, 0, &hint).distance > 0;
}

static bool misses_form(meeting *m)
{
    return SCREE_WIDE(scree_form_visit_pieces)(
        m->form, m->scale, scree_piece_bounds(&m->piece, m->other->pose), misses_piece, m);
}

static bool piece_misses_form(void *context, uint32_t number)
{
    meeting *m = context;
    m->piece = scree_form_piece(m->other->form, m->other->scale, number);
    return misses_form(m);
}

bool scree_form_overlaps_form(const scree_form *form, float scale, const scree_posed_form *other)
{
    meeting m = {.form = form, .scale = scale, .other = other};
    return !visit_others(&m, piece_misses_form);
}

bool scree_form_overlaps_box(const scree_form *form, float scale, scree_vec3 half_extents,
                             scree_transform box_pose)
{
    scree_posed_form place = {.pose = box_pose};
    meeting m = {.form = form,
                 .scale = scale,
                 .other = &place,
                 .piece = scree_piece_of_core(SCREE_PIECE_BOX, half_extents, 0)};
    return !misses_form(&m);
}
