/* A pair with a mesh or a compound becomes one pair for each two pieces that may meet. */
#include "bodies/state.h"
#include "core/error.h"
#include "narrowphase/candidates.h"
#include "shapes/find.h"

typedef struct expansion {
    scree_drafting *work;
    scree_draft draft;
    scree_candidate candidate;
    const scree_link *old, *old_end; /* last step's links that no piece has passed yet */
    scree_status status;

    const scree_form *form_a, *form_b;
    float scale_a, scale_b;
    scree_transform a_in_b; /* of the forms */
    scree_vec3 travel_of_a; /* in B's frame */
    float padding;
} expansion;

static uint64_t piece_order(uint32_t a, uint32_t b)
{
    return (uint64_t)a << 32 | b;
}

/* Pieces come in rising order at every step, so one pass over the old links matches them all. */
static const scree_link *recall_pieces(expansion *job)
{
    uint64_t wanted = piece_order(job->candidate.piece_a, job->candidate.piece_b);
    for (; job->old != job->old_end && job->old->other == job->draft.old->other; job->old++) {
        const scree_pieces *pieces = record_pieces(link_record(job->old));
        uint64_t order = piece_order(pieces->a, pieces->b);
        if (order >= wanted) {
            return order == wanted ? job->old : NULL;
        }
    }
    return NULL;
}

static scree_status add_pair(expansion *job)
{
    scree_drafting *work = job->work;
    if (work->drafts.count >= work->limit) {
        return SCREE_LIMIT_EXCEEDED;
    }
    SCREE_TRY(SCREE_EXTEND(work->scratch, &work->drafts, 1));
    SCREE_TRY(SCREE_EXTEND(work->scratch, &work->candidates, 1));
    scree_draft *draft = &work->drafts.items[work->drafts.count];
    *draft = job->draft;
    draft->old = recall_pieces(job);
    draft->record = draft->old ? link_record(draft->old) : &scree_blank_manifold;
    job->candidate.draft = (uint32_t)work->drafts.count++;
    work->candidates.items[work->candidates.count++] = job->candidate;
    return SCREE_OK;
}

static float visit_piece_of_b(void *context, uint32_t piece)
{
    expansion *job = context;
    job->candidate.piece_b = piece;
    job->status = add_pair(job);
    return job->status == SCREE_OK ? 1 : -1;
}

static float visit_piece_of_a(void *context, uint32_t piece)
{
    expansion *job = context;
    job->candidate.piece_a = piece;
    if (job->form_b->kind != SCREE_FORM_COMPOUND) {
        return visit_piece_of_b(job, 0);
    }
    scree_piece a = scree_form_piece(job->form_a, job->scale_a, piece);
    scree_box box = a.kind == SCREE_PIECE_PLANE
                        ? box_around(vec3_splat(0), vec3_splat(SCREE_MAX_SIZE))
                        : box_pad(scree_piece_bounds(&a, job->a_in_b), job->padding);
    SCREE_WIDE(scree_form_sweep_pieces)
    (job->form_b, job->scale_b, box, job->travel_of_a, visit_piece_of_b, job);
    return job->status == SCREE_OK ? 1 : -1;
}

/* How far from its straight path, relative to A, a point of B may come within the step. */
static float straying(const scree_colliding *scene, uint32_t a, uint32_t b, float distance,
                      float straight)
{
    const scree_rows *rows = &scene->bodies->rows;
    float dt = scene->step->dt;
    float radius_b = rows->velocity[b].radius;
    float turn_a = vec3_length(rows->velocity[a].angular) * dt;
    float turn_b = vec3_length(rows->velocity[b].angular) * dt;
    float travel = rows->surface[a].travel + rows->surface[b].travel;
    if (a >= rows->first_resting || b >= rows->first_resting) {
        travel += vec3_length(scene->broadphase->frame_velocity) * dt;
    }
    return margin_for(float_min(rows->surface[a].size, rows->surface[b].size)) +
           float_max(0, travel - straight) +
           float_min(turn_a, 2) * (distance + straight + radius_b) +
           float_min(turn_b, 2) * (radius_b - rows->extent[b].rounding);
}

scree_status SCREE_WIDE(scree_expand_pieces)(scree_drafting *work, const scree_link *old_end)
{
    const scree_bodies *bodies = work->scene->bodies;
    const scree_rows *rows = &bodies->rows;
    expansion job = {.work = work,
                     .draft = work->drafts.items[--work->drafts.count],
                     .candidate = work->candidates.items[--work->candidates.count],
                     .old_end = old_end};
    uint32_t a = job.candidate.a;
    uint32_t b = job.candidate.b;
    job.old = job.draft.old;
    job.form_a = bodies_form(bodies, a);
    job.form_b = bodies_form(bodies, b);
    job.scale_a = bodies_slot_of(bodies, a)->scale;

    scree_quat from_world = quat_conjugate(rows->rotation[a]);
    scree_vec3 offset = quat_rotate(from_world, point_sub(rows->position[b], rows->position[a]));
    scree_transform b_in_a = {vec3_add(offset, body_centre(bodies, a)),
                              quat_mul(from_world, rows->rotation[b])};
    scree_vec3 velocity = vec3_sub(rows->velocity[b].linear, rows->velocity[a].linear);
    scree_vec3 travel = quat_rotate(from_world, vec3_scale(velocity, work->scene->step->dt));
    job.padding = straying(work->scene, a, b, vec3_length(offset), vec3_length(travel));

    scree_vec3 half = vec3_add(rotated_half_extents(b_in_a.rotation, rows->extent[b].core),
                               vec3_splat(rows->extent[b].rounding + job.padding));
    half = vec3_min(half, vec3_splat(rows->velocity[b].radius + job.padding));
    scree_box box = box_around(b_in_a.position, half);

    if (job.form_b->kind == SCREE_FORM_COMPOUND) {
        job.scale_b = bodies_slot_of(bodies, b)->scale;
        b_in_a.position = transform_apply(b_in_a, vec3_negate(body_centre(bodies, b)));
        job.a_in_b = transform_invert(b_in_a);
        job.travel_of_a = quat_rotate(job.a_in_b.rotation, vec3_negate(travel));
    }
    if (job.form_a->kind >= SCREE_FORM_COMPOUND) {
        SCREE_WIDE(scree_form_sweep_pieces)
        (job.form_a, job.scale_a, box, travel, visit_piece_of_a, &job);
    } else {
        visit_piece_of_a(&job, 0);
    }
    return job.status;
}
