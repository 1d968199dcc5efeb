#include "continuous/path.h"

#include "bodies/state.h"
#include "shapes/find.h"

/* The centre is stopped this share of the inner radius from a surface, give or take a tenth of it.
 */
#define CENTRE_CLEARANCE 0.5F

/* In a frame whose origin is the mover's start. */
typedef struct meeting {
    const scree_form *form;
    float scale;
    scree_motion obstacle, mover;
    scree_piece piece, centre; /* of the mover */
    scree_vec3 origin;         /* the mover's start, in the obstacle's form frame */
    float clearance, slop;
    float depth; /* that the whole shape may go in; negative: it is not swept */
    float time;
} meeting;

static bool links_touch(const scree_history *history, uint32_t slot)
{
    for (uint32_t i = 0; i < history->link_count; i++) {
        if (history->links[i].other == slot &&
            code_kind(history->links[i].code) != SCREE_CONTACT_GAP) {
            return true;
        }
    }
    return false;
}

static bool had_contact(const scree_rows *rows, uint32_t a, uint32_t b)
{
    return links_touch(&rows->history[a], rows->tag[b].slot) ||
           links_touch(&rows->history[b], rows->tag[a].slot);
}

static scree_gap gap_at_start(const scree_piece *obstacle, const scree_motion *motion,
                              const scree_piece *own, const scree_motion *mover, float reach)
{
    scree_manifold_hint hint = {0};
    scree_transform pose = transform_mul(transform_invert(mover->start), motion->start);
    return SCREE_WIDE(scree_piece_gap)(obstacle, own, pose, reach, &hint);
}

static scree_vec3 travel_of_point(const scree_motion *motion, scree_vec3 point)
{
    scree_vec3 arm = vec3_sub(point, transform_apply(motion->start, motion->pivot));
    return vec3_add(motion->travel, vec3_cross(motion->turn, arm));
}

static void sweep(meeting *job, const scree_piece *obstacle, const scree_motion *motion,
                  const scree_piece *own, float target, float tolerance)
{
    scree_toi impact;
    scree_toi_limits limits = {target, tolerance, float_min(job->time, 1)};
    if (scree_time_of_impact(obstacle, motion, own, &job->mover, limits, &impact)) {
        job->time = float_min(job->time, impact.time);
    }
}

/* A centre that starts too near may leave or slide, and come no nearer. */
static void sweep_centre(meeting *job, const scree_piece *obstacle, const scree_motion *motion)
{
    float tolerance = 0.1F * job->clearance;
    scree_gap gap = gap_at_start(obstacle, motion, &job->centre, &job->mover, 2 * job->clearance);
    if (gap.distance > job->clearance + 2 * tolerance) {
        sweep(job, obstacle, motion, &job->centre, job->clearance, tolerance);
    } else if (gap.distance > 0) {
        scree_vec3 point = transform_apply(job->mover.start, scree_piece_centre(&job->centre));
        scree_vec3 travel =
            vec3_sub(travel_of_point(&job->mover, point), travel_of_point(motion, point));
        float closing = -vec3_dot(travel, quat_rotate(job->mover.start.rotation, gap.normal));
        float allowed = float_max(0, gap.distance - 0.5F * job->clearance);
        if (closing > allowed) {
            job->time = float_min(job->time, allowed / closing);
        } else if (!vec3_is_zero(motion->turn) || job->piece.placed) {
            /* A curved path may come back. */
            sweep(job, obstacle, motion, &job->centre, 0.4F * gap.distance, 0.1F * gap.distance);
        }
    }
}

/* Far from an obstacle's origin floats are coarse, so what can be is moved up to the mover. */
static scree_motion recentre(const meeting *job, scree_piece *piece)
{
    scree_motion motion = job->obstacle;
    scree_vec3 shift = job->origin;
    if (piece->kind == SCREE_PIECE_TRIANGLE) {
        for (int k = 0; k < 3; k++) {
            piece->triangle.corners[k] = vec3_sub(piece->triangle.corners[k], shift);
        }
    } else if (piece->kind == SCREE_PIECE_PLANE) {
        shift.y = 0;
    } else {
        return motion;
    }
    motion.start.position = quat_rotate(motion.start.rotation, vec3_sub(shift, job->origin));
    motion.pivot = vec3_sub(motion.pivot, shift);
    return motion;
}

static float visit_piece(void *context, uint32_t index)
{
    meeting *job = context;
    scree_piece obstacle = scree_form_piece(job->form, job->scale, index);
    scree_motion motion = recentre(job, &obstacle);
    if (job->depth >= 0) {
        float overlap = float_min(
            gap_at_start(&obstacle, &motion, &job->piece, &job->mover, job->slop).distance, 0);
        sweep(job, &obstacle, &motion, &job->piece, overlap - job->depth, 0.25F * job->depth);
    }
    sweep_centre(job, &obstacle, &motion);
    return float_min(job->time, 1);
}

scree_motion scree_path_motion(const scree_bodies *bodies, const scree_path *path,
                               scree_point origin)
{
    scree_vec3 pivot = body_centre(bodies, path->row);
    scree_vec3 position =
        vec3_sub(point_sub(path->start, origin), quat_rotate(path->rotation, pivot));
    return (scree_motion){{position, path->rotation}, pivot, path->travel, path->turn};
}

float scree_path_meets(const scree_bodies *bodies, const scree_path *mover,
                       const scree_path *obstacle, bool whole)
{
    const scree_rows *rows = &bodies->rows;
    float size = rows->surface[mover->row].size;
    meeting job = {.form = bodies_form(bodies, obstacle->row),
                   .scale = bodies_slot_of(bodies, obstacle->row)->scale,
                   .obstacle = scree_path_motion(bodies, obstacle, mover->start),
                   .mover = scree_path_motion(bodies, mover, mover->start),
                   .slop = slop_for(size, bodies->fall),
                   .depth = -1,
                   .time = SCREE_NEVER};
    if (whole) {
        job.depth =
            had_contact(rows, mover->row, obstacle->row) ? CENTRE_CLEARANCE * size : job.slop;
    }
    job.origin = transform_unapply(job.obstacle.start, vec3_splat(0));
    scree_vec3 travel =
        quat_unrotate(obstacle->rotation, vec3_sub(mover->travel, obstacle->travel));
    float radius = rows->velocity[mover->row].radius;
    float swing = float_min(vec3_length(obstacle->turn), 2) *
                  (vec3_length(vec3_sub(job.origin, job.obstacle.pivot)) + vec3_length(travel));
    scree_box box = box_around(job.origin, vec3_splat(radius + swing));

    const scree_form *form = bodies_form(bodies, mover->row);
    for (uint32_t i = 0; i < scree_form_piece_count(form); i++) {
        job.piece = scree_form_piece(form, bodies_slot_of(bodies, mover->row)->scale, i);
        job.centre = scree_piece_of_core(SCREE_PIECE_SPHERE, vec3_splat(0), 0);
        job.centre.transform.position = scree_piece_centre(&job.piece);
        job.centre.placed = true;
        job.clearance = CENTRE_CLEARANCE * float_max(size, scree_piece_inner_radius(&job.piece));
        SCREE_WIDE(scree_form_sweep_nearest)(job.form, job.scale, box, travel, visit_piece, &job);
    }
    return job.time;
}
