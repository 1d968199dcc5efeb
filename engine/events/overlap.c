#include "events/overlap.h"

#include "bodies/state.h"
#include "shapes/find.h"

/* In a frame whose origin is where the body with fewer pieces starts. */
typedef struct meeting {
    const scree_form *form; /* of the other, whose pieces are found by place */
    float scale;
    scree_motion few, many;
    scree_piece piece;
    float distance;
    bool still, met;
} meeting;

static scree_transform few_in_many(const meeting *job)
{
    return transform_mul(transform_invert(job->many.start), job->few.start);
}

static float try_piece(void *context, uint32_t index)
{
    meeting *job = context;
    scree_piece piece = scree_form_piece(job->form, job->scale, index);
    if (job->still) {
        scree_manifold_hint hint = {0};
        scree_transform pose = transform_mul(transform_invert(job->few.start), job->many.start);
        job->met |=
            SCREE_WIDE(scree_piece_gap)(&piece, &job->piece, pose, job->distance, &hint).distance <=
            job->distance;
    } else {
        scree_toi impact;
        scree_toi_limits limits = {job->distance, -0.5F * job->distance, 1};
        job->met |=
            scree_time_of_impact(&piece, &job->many, &job->piece, &job->few, limits, &impact) &&
            impact.distance < 0;
    }
    return job->met ? -1 : 1;
}

/* How far a turn can move a point at this distance from its pivot. */
static float swing_of(const scree_path *path, float radius)
{
    return float_min(vec3_length(path->turn), 2) * radius;
}

/* A distance below zero sweeps the paths. Any other looks at their starts. */
static bool paths_meet(const scree_bodies *bodies, const scree_path *many, const scree_path *few,
                       float distance)
{
    if (scree_form_piece_count(bodies_form(bodies, few->row)) >
        scree_form_piece_count(bodies_form(bodies, many->row))) {
        const scree_path *other = many;
        many = few;
        few = other;
    }
    meeting job = {.form = bodies_form(bodies, many->row),
                   .scale = bodies_slot_of(bodies, many->row)->scale,
                   .few = scree_path_motion(bodies, few, few->start),
                   .many = scree_path_motion(bodies, many, few->start),
                   .distance = distance,
                   .still = distance >= 0};
    scree_transform pose = few_in_many(&job);
    scree_vec3 travel = quat_unrotate(many->rotation, vec3_sub(few->travel, many->travel));
    float radius = bodies->rows.velocity[few->row].radius;
    float arm = vec3_length(point_sub(few->start, many->start)) + vec3_length(travel) + radius;
    float padding = fabsf(distance) + swing_of(few, radius) + swing_of(many, arm);

    const scree_form *form = bodies_form(bodies, few->row);
    for (uint32_t i = 0; !job.met && i < scree_form_piece_count(form); i++) {
        job.piece = scree_form_piece(form, bodies_slot_of(bodies, few->row)->scale, i);
        scree_box box = box_pad(scree_piece_bounds(&job.piece, pose), padding);
        SCREE_WIDE(scree_form_sweep_pieces)(job.form, job.scale, box, travel, try_piece, &job);
    }
    return job.met;
}

/* From a place in its frame to the rounded box that is the body or holds it. Zero or less inside.
 */
static float distance_to_extent(const scree_extent *extent, scree_vec3 place)
{
    scree_vec3 outside = vec3_max(vec3_sub(vec3_abs(place), extent->core), vec3_splat(0));
    return vec3_length(outside) - extent->rounding;
}

static bool is_rounded_box(const scree_rows *rows, uint32_t row)
{
    return flags_kind(rows->tag[row].flags) <= SCREE_FORM_BOX;
}

bool scree_bodies_within(const scree_bodies *bodies, uint32_t a, uint32_t b, float distance)
{
    const scree_rows *rows = &bodies->rows;
    scree_vec3 place = quat_unrotate(rows->rotation[a], rows_offset(rows, a, b));
    float to_centre = distance_to_extent(&rows->extent[a], place);
    if (to_centre > rows->velocity[b].radius + distance) {
        return false;
    }
    if (is_rounded_box(rows, a) && is_rounded_box(rows, b) &&
        to_centre <= rows->surface[b].size + distance) {
        return true;
    }
    scree_path still_a = {a, .start = rows->position[a], .rotation = rows->rotation[a]};
    scree_path still_b = {b, .start = rows->position[b], .rotation = rows->rotation[b]};
    still_a = path_beside(bodies, still_a, &still_b);
    return paths_meet(bodies, &still_a, &still_b, distance);
}

static bool images_overlap(const scree_bodies *bodies, const scree_path *a, const scree_path *b,
                           float depth)
{
    const scree_rows *rows = &bodies->rows;
    float travel = vec3_length(vec3_sub(b->travel, a->travel));
    float reach = rows->velocity[b->row].radius + travel;
    reach += swing_of(a, vec3_length(point_sub(b->start, a->start)) + reach);
    scree_vec3 place = quat_unrotate(a->rotation, point_sub(b->start, a->start));
    return distance_to_extent(&rows->extent[a->row], place) <= reach &&
           paths_meet(bodies, a, b, -depth);
}

typedef struct passage {
    const scree_bodies *bodies;
    const scree_path *b;
    float depth;
    bool met;
} passage;

static float try_image(void *context, const scree_path *a)
{
    passage *job = context;
    job->met = images_overlap(job->bodies, a, job->b, job->depth);
    return job->met ? -1 : 1;
}

bool scree_paths_overlap(const scree_bodies *bodies, const scree_path *a, const scree_path *b,
                         float depth)
{
    if (!bodies->rows.cell) {
        return images_overlap(bodies, a, b, depth);
    }
    passage job = {bodies, b, depth, false};
    scree_path_visit_images(bodies, b, a, try_image, &job);
    return job.met;
}
