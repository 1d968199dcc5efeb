#include "queries/posed_shape.h"

#include "bodies/state.h"
#include "geometry/cast.h"
#include "shapes/find.h"

/* A half-space is a block of this half extent, which covers every place. */
#define PLANE_REACH 1e10 /* m */
/* A cast starts this share of the smaller posed shape's size before their bounds meet. */
#define RUN_UP 0.0625
/* What a form's floats may be off by, as a share of its reach. */
#define FORM_ROUNDING 1e-5
/* A block is cropped to this many of the other posed shape's sizes around that posed shape's
 * bounds. */
#define CROP_ROOM 4.0
/* A cast goes in legs, as a long one has coarse floats. The first is this many sizes long, and each
 * next one this many times the last. */
#define LEG_RATIO 16.0

scree_posed_shape scree_posed_shape_of_form(const scree_form *form, float scale, scree_pose pose)
{
    scree_posed_shape posed_shape = {
        .scale = scale, .pose = pose, .frame = frame_of(pose.rotation)};
    if (form->kind == SCREE_FORM_PLANE) {
        posed_shape.is_plane = true;
        posed_shape.centre.y = -PLANE_REACH;
        posed_shape.half = precise_splat(PLANE_REACH);
    } else {
        posed_shape.form = form->kind == SCREE_FORM_BOX ? NULL : form;
        posed_shape.centre = precise(vec3_scale(box_centre(form->bounds), scale));
        posed_shape.half = precise(vec3_scale(box_half_extents(form->bounds), scale));
    }
    return posed_shape;
}

scree_posed_shape scree_posed_shape_of_body(const scree_bodies *bodies, uint32_t row)
{
    return scree_posed_shape_of_form(bodies_form(bodies, row), bodies_slot_of(bodies, row)->scale,
                                     body_pose(bodies, row));
}

scree_posed_shape scree_posed_shape_of_box(scree_aabb box)
{
    scree_precise half = precise_scale(precise_sub(box.upper, box.lower), 0.5);
    return (scree_posed_shape){.pose = {precise_add(box.lower, half), quat_identity()},
                               .frame = frame_of(quat_identity()),
                               .half = half};
}

static double size_of(const scree_posed_shape *posed_shape)
{
    return precise_largest(posed_shape->half);
}

static double rounding_of(const scree_posed_shape *posed_shape)
{
    return posed_shape->form
               ? FORM_ROUNDING * precise_largest(precise_add(precise_abs(posed_shape->centre),
                                                             posed_shape->half))
               : 0;
}

/* ---- Bounds ---------------------------------------------------------------------------------- */

typedef struct outline {
    scree_precise centre, half;
} outline;

/* The posed shape's bounds along the axes of another frame, from that frame's origin. */
static outline outline_in(const scree_posed_shape *posed_shape, const scree_frame *frame,
                          scree_point origin)
{
    scree_frame turned = {frame_unapply(frame, posed_shape->frame.x),
                          frame_unapply(frame, posed_shape->frame.y),
                          frame_unapply(frame, posed_shape->frame.z)};
    scree_frame spread = {precise_abs(turned.x), precise_abs(turned.y), precise_abs(turned.z)};
    return (outline){
        precise_add(frame_unapply(frame, precise_sub(posed_shape->pose.position, origin)),
                    frame_apply(&turned, posed_shape->centre)),
        frame_apply(&spread, posed_shape->half)};
}

static outline seen_from(const scree_posed_shape *viewer, const scree_posed_shape *posed_shape)
{
    return outline_in(posed_shape, &viewer->frame, viewer->pose.position);
}

scree_aabb scree_posed_shape_bounds(const scree_posed_shape *posed_shape)
{
    scree_frame world = frame_of(quat_identity());
    outline seen = outline_in(posed_shape, &world, precise_splat(0));
    scree_precise half = precise_add(seen.half, precise_splat(rounding_of(posed_shape)));
    return (scree_aabb){precise_sub(seen.centre, half), precise_add(seen.centre, half)};
}

/* While the bounds of `moving` are within `room` of those of `still`, along the latter's axes. */
static scree_span span_near(const scree_posed_shape *still, const scree_posed_shape *moving,
                            scree_precise travel, double room)
{
    outline seen = seen_from(still, moving);
    return span_in_box(precise_sub(seen.centre, still->centre),
                       frame_unapply(&still->frame, travel),
                       precise_add(precise_add(seen.half, still->half), precise_splat(room)));
}

/* The same along the axes of both. */
static scree_span span_together(const scree_posed_shape *still, const scree_posed_shape *moving,
                                scree_precise travel, double room)
{
    room += rounding_of(still) + rounding_of(moving);
    return span_common(span_common(span_near(still, moving, travel, room), (scree_span){0, 1}),
                       span_near(moving, still, precise_scale(travel, -1), room));
}

/* ---- Cropping -------------------------------------------------------------------------------- */

static void crop_axis(double *centre, double *half, double kept_centre, double kept_half)
{
    double lower = double_max(*centre - *half, kept_centre - kept_half);
    double upper = double_min(*centre + *half, kept_centre + kept_half);
    *centre = 0.5 * (lower + upper);
    *half = double_max(0.5 * (upper - lower), 0);
}

/* Cuts a block down to what lies within `room` of the other posed shape's path, or a little more,
 * and centres it on its origin. */
static void crop(scree_posed_shape *block, const scree_posed_shape *other, scree_precise travel,
                 double room)
{
    if (block->form) {
        return;
    }
    outline kept = seen_from(block, other);
    scree_precise midway = precise_scale(frame_unapply(&block->frame, travel), 0.5);
    kept.centre = precise_add(kept.centre, midway);
    kept.half = precise_add(precise_add(kept.half, precise_abs(midway)),
                            precise_splat(CROP_ROOM * size_of(other) + room));
    crop_axis(&block->centre.x, &block->half.x, kept.centre.x, kept.half.x);
    crop_axis(&block->centre.y, &block->half.y, kept.centre.y, kept.half.y);
    crop_axis(&block->centre.z, &block->half.z, kept.centre.z, kept.half.z);
    block->pose.position =
        precise_add(block->pose.position, frame_apply(&block->frame, block->centre));
    block->centre = precise_splat(0);
}

/* A posed shape as the geometry takes it, in the frame of `viewer`. A block's form is made in
 * `spare`.
 */
static scree_posed_form posed_for(const scree_posed_shape *viewer,
                                  const scree_posed_shape *posed_shape, scree_form *spare)
{
    scree_precise offset = precise_sub(posed_shape->pose.position, viewer->pose.position);
    scree_transform pose = {
        precise_round(frame_unapply(&viewer->frame, offset)),
        quat_mul(quat_conjugate(viewer->pose.rotation), posed_shape->pose.rotation)};
    if (posed_shape->form) {
        return (scree_posed_form){posed_shape->form, posed_shape->scale, pose};
    }
    scree_vec3 half = precise_round(posed_shape->half);
    *spare = (scree_form){.kind = SCREE_FORM_BOX,
                          .core = half,
                          .bounds = box_around(vec3_splat(0), half),
                          .inner_radius = vec3_smallest(half),
                          .outer_radius = vec3_length(half),
                          .mass.principal = quat_identity()};
    return (scree_posed_form){spare, 1, pose};
}

/* ---- Overlaps and casts ---------------------------------------------------------------------- */

/* Whether the bounds alone prove an overlap. */
static bool surely_holds(const scree_posed_shape *block, const scree_posed_shape *other)
{
    if (block->form) {
        return false;
    }
    outline seen = seen_from(block, other);
    if (block->is_plane && !other->form) {
        return seen.centre.y <= seen.half.y;
    }
    scree_precise reach =
        precise_add(precise_abs(precise_sub(seen.centre, block->centre)), seen.half);
    return precise_largest(precise_sub(reach, block->half)) <= 0;
}

bool scree_posed_shapes_overlap(scree_posed_shape query, scree_posed_shape body)
{
    if (surely_holds(&query, &body) || surely_holds(&body, &query)) {
        return true;
    }
    scree_precise still = precise_splat(0);
    scree_span span = span_together(&body, &query, still, 0);
    if (span.enter > span.leave) {
        return false;
    }
    crop(&body, &query, still, 0);
    crop(&query, &body, still, 0);
    scree_form spares[2];
    scree_posed_form target = posed_for(&body, &body, &spares[0]);
    scree_posed_form other = posed_for(&body, &query, &spares[1]);
    return scree_form_overlaps_form(target.form, target.scale, &other);
}

/* One leg of a cast, from `leg.enter` to `leg.leave` of the travel. */
static bool cast_leg(scree_posed_shape moving, scree_precise travel, scree_posed_shape body,
                     scree_span leg, scree_nearest_hit *hit)
{
    double length = leg.leave - leg.enter;
    scree_precise stretch = precise_scale(travel, length);
    moving.pose.position = precise_add_scaled(moving.pose.position, travel, leg.enter);
    crop(&body, &moving, stretch, 0);
    crop(&moving, &body, precise_scale(stretch, -1), 0);

    scree_form spares[2];
    scree_posed_form target = posed_for(&body, &body, &spares[0]);
    scree_posed_form other = posed_for(&body, &moving, &spares[1]);
    scree_form_hit met;
    if (!scree_form_cast_form(target.form, target.scale, &other,
                              precise_round(frame_unapply(&body.frame, stretch)), 1, &met)) {
        return false;
    }
    *hit = (scree_nearest_hit){
        .fraction = leg.enter + length * (double)met.fraction,
        .part = met.part,
        .point = precise_add(body.pose.position, frame_apply(&body.frame, precise(met.point))),
        .normal = frame_apply(&body.frame, precise(met.normal))};
    return true;
}

bool scree_posed_shape_cast(scree_posed_shape moving, scree_precise travel, scree_posed_shape body,
                            double limit, scree_nearest_hit *hit)
{
    if (moving.is_plane && body.is_plane) {
        scree_span span = span_together(&body, &moving, travel, 0);
        *hit = (scree_nearest_hit){span.enter, .point = body.pose.position, .normal = body.frame.y};
        return span.enter <= span.leave;
    }
    double size = double_min(size_of(&moving), size_of(&body));
    scree_span rest = span_together(&body, &moving, travel, RUN_UP * size);
    /* The limit cuts no leg short, so no bit of the answer depends on it. */
    double length = LEG_RATIO * size / double_max(precise_length(travel), size);
    while (rest.enter <= double_min(rest.leave, limit)) {
        scree_span leg = {rest.enter, double_min(rest.enter + length, rest.leave)};
        if (cast_leg(moving, travel, body, leg, hit)) {
            return true;
        }
        rest.enter = leg.leave < rest.leave ? leg.leave : HUGE_VAL;
        length *= LEG_RATIO;
    }
    return false;
}

/* ---- Pairs of pieces ------------------------------------------------------------------------- */

typedef struct pairing {
    scree_posed_form query, body;
    float margin;
    scree_piece_pair pair;
    scree_pair_visitor visit;
    void *context;
} pairing;

static bool pair_with_body_piece(void *context, uint32_t number)
{
    pairing *job = context;
    job->pair.body = scree_form_piece(job->body.form, job->body.scale, number);
    job->pair.body_part = scree_form_part(job->body.form, number);
    job->visit(job->context, &job->pair);
    return true;
}

static bool pair_query_piece(void *context, uint32_t number)
{
    pairing *job = context;
    job->pair.query = scree_form_piece(job->query.form, job->query.scale, number);
    job->pair.query_part = scree_form_part(job->query.form, number);
    scree_box near = box_pad(scree_piece_bounds(&job->pair.query, job->pair.pose), job->margin);
    return SCREE_WIDE(scree_form_visit_pieces)(job->body.form, job->body.scale, near,
                                               pair_with_body_piece, job);
}

/* The cut sides of a block must be no way out for what lies deep within it. */
static void crop_around(scree_posed_shape *block, const scree_posed_shape *other, double margin)
{
    scree_precise offset = precise_abs(precise_sub(seen_from(block, other).centre, block->centre));
    double depth = double_max(-precise_largest(precise_sub(offset, block->half)), 0);
    crop(block, other, precise_splat(0), margin + 2 * depth);
}

void scree_posed_shapes_pair_up(scree_posed_shape query, scree_posed_shape body, float margin,
                                scree_pair_visitor visit, void *context)
{
    scree_span span = span_together(&body, &query, precise_splat(0), margin);
    if (span.enter > span.leave) {
        return;
    }
    crop_around(&body, &query, margin);
    crop_around(&query, &body, margin);
    scree_form spares[2];
    pairing job = {posed_for(&body, &query, &spares[0]), posed_for(&body, &body, &spares[1]),
                   margin, .visit = visit, .context = context};
    job.pair.pose = job.query.pose;
    job.pair.frame = body.pose;
    outline seen = seen_from(&query, &body);
    double room = (double)margin + rounding_of(&query) + rounding_of(&body) +
                  FORM_ROUNDING * precise_largest(precise_add(precise_abs(seen.centre), seen.half));
    scree_box near = box_around(precise_round(seen.centre),
                                precise_round(precise_add(seen.half, precise_splat(room))));
    SCREE_WIDE(scree_form_visit_pieces)
    (job.query.form, job.query.scale, near, pair_query_piece, &job);
}
