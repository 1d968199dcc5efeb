#include "continuous/meeting.h"

#include "bodies/state.h"
#include "geometry/convex.h"
#include "geometry/passage.h"
#include "narrowphase/one_way.h"
#include "shapes/find.h"

/* The centre is stopped this share of the inner radius from a surface, give or take a tenth of it.
 */
#define CENTRE_CLEARANCE 0.5F
/* Two pieces that overlap by their summed inner radii may be pushed out on the wrong side. They are
 * kept to this share of that. */
#define SAFE_OVERLAP 0.75F
/* In slops: the room that pieces which are already deeper than that get, for rounding. */
#define LEAST_ROOM 0.01F
/* A normal within about 25 degrees of a triangle's is its face's. */
#define FACE_COSINE 0.9F

/* In a frame whose origin is the mover's start. */
typedef struct search {
    const scree_form *form;
    float scale;
    scree_motion obstacle, mover;
    scree_piece piece, centre; /* of the mover */
    scree_vec3 origin;         /* the mover's start, in the obstacle's form frame */
    scree_vec3 start;          /* of the piece's centre, in that frame */
    scree_passage way;         /* of that centre */
    float radius;              /* of the piece about it */
    float clearance, slop;
    float end_depth;
    bool whole, had_contact;
    uint32_t visited; /* the obstacle's piece */
    scree_meeting first;
} search;

static bool links_touch(const scree_history *history, uint32_t slot, uint32_t piece)
{
    for (uint32_t i = 0; i < history->link_count; i++) {
        const scree_link *link = &history->links[i];
        if (link->other == slot && code_kind(link->code) != SCREE_CONTACT_GAP &&
            (piece == SCREE_NONE || !(link->code & SCREE_LINK_PIECES) ||
             record_pieces(link_record(link))->a == piece)) {
            return true;
        }
    }
    return false;
}

bool scree_had_contact(const scree_rows *rows, uint32_t row, uint32_t anchored, uint32_t piece)
{
    return links_touch(&rows->history[row], rows->tag[anchored].slot, piece) ||
           links_touch(&rows->history[anchored], rows->tag[row].slot, piece);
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

static void note(search *job, const scree_toi *impact)
{
    if (impact->time < job->first.time) {
        job->first = (scree_meeting){impact->time, impact->normal, impact->point, job->visited};
    }
}

/* Whether `own` comes within `target` of the obstacle before any meeting so far. */
static bool reaches(const search *job, const scree_piece *obstacle, const scree_motion *motion,
                    const scree_piece *own, float target, float tolerance, scree_toi *impact)
{
    scree_toi_limits limits = {target, tolerance, float_min(job->first.time, 1)};
    return scree_time_of_impact(obstacle, motion, own, &job->mover, limits, impact);
}

/* It may go a little deeper than it starts. A triangle's face needs no limit to that: it pushes to
 * the side that the centre is on. */
static void sweep_shape(search *job, const scree_piece *obstacle, const scree_motion *motion)
{
    scree_gap gap = gap_at_start(obstacle, motion, &job->piece, &job->mover, job->slop);
    float overlap = float_max(-gap.distance, 0);
    float further = job->had_contact ? job->clearance : job->slop;
    scree_vec3 normal =
        quat_unrotate(motion->start.rotation, quat_rotate(job->mover.start.rotation, gap.normal));
    if (obstacle->kind != SCREE_PIECE_TRIANGLE ||
        fabsf(vec3_dot(normal, obstacle->triangle.normal)) < FACE_COSINE) {
        float radii = scree_piece_inner_radius(&job->piece) + scree_piece_inner_radius(obstacle);
        further = float_min(
            further, float_max(0.5F * (SAFE_OVERLAP * radii - overlap), LEAST_ROOM * job->slop));
    }
    scree_toi impact;
    if (reaches(job, obstacle, motion, &job->piece, -(overlap + further), 0.25F * further,
                &impact)) {
        note(job, &impact);
    }
}

/* No less than the piece reaches through the triangle's plane, from the side that its centre is on.
 */
static float depth_past_plane(const scree_piece *piece, const scree_triangle *triangle,
                              scree_transform triangle_in_form)
{
    scree_vec3 corner = transform_apply(triangle_in_form, triangle->corners[0]);
    scree_vec3 down = quat_rotate(triangle_in_form.rotation, triangle->normal);
    down =
        vec3_dot(vec3_sub(corner, scree_piece_centre(piece)), down) < 0 ? vec3_negate(down) : down;
    scree_convex convex;
    convex_at(&convex, piece, piece->transform);
    return vec3_dot(vec3_sub(convex_support(&convex, down).point, corner), down) + convex.radius;
}

/* What it has sunk from the start is the doing of its turn, and what it had before is its load's.
 */
static void check_end(search *job, const scree_piece *obstacle, const scree_motion *motion)
{
    scree_manifold_hint hint = {0};
    scree_transform pose = transform_mul(transform_invert(scree_motion_at(&job->mover, 1)),
                                         scree_motion_at(motion, 1));
    if (obstacle->kind == SCREE_PIECE_TRIANGLE &&
        depth_past_plane(&job->piece, &obstacle->triangle, pose) <= job->end_depth) {
        return;
    }
    float depth = -SCREE_WIDE(scree_piece_gap)(obstacle, &job->piece, pose, 0, &hint).distance;
    if (depth > job->end_depth &&
        depth + gap_at_start(obstacle, motion, &job->piece, &job->mover, 0).distance > job->slop) {
        job->first = (scree_meeting){.time = 0, .piece = job->visited};
    }
}

/* A centre that starts too near may leave or slide. If it would come much nearer it may not move at
 * all, since ever smaller steps would bring it through in the end. */
static void sweep_centre(search *job, const scree_piece *obstacle, const scree_motion *motion)
{
    float tolerance = 0.1F * job->clearance;
    scree_gap gap = gap_at_start(obstacle, motion, &job->centre, &job->mover, 2 * job->clearance);
    scree_toi impact;
    if (gap.distance > job->clearance + 2 * tolerance) {
        if (reaches(job, obstacle, motion, &job->centre, job->clearance, tolerance, &impact)) {
            note(job, &impact);
        }
    } else if (gap.distance > 0) {
        scree_vec3 point = transform_apply(job->mover.start, scree_piece_centre(&job->centre));
        scree_vec3 travel =
            vec3_sub(travel_of_point(&job->mover, point), travel_of_point(motion, point));
        scree_vec3 normal = quat_rotate(job->mover.start.rotation, gap.normal);
        float closing = -vec3_dot(travel, normal);
        float allowed = float_max(0, gap.distance - 0.5F * job->clearance);
        if (closing > allowed) {
            note(job, &(scree_toi){allowed / closing, gap.distance, normal, point});
        }
        /* A curved path may come back. */
        if ((!vec3_is_zero(motion->turn) || !vec3_is_zero(job->mover.turn)) &&
            job->first.time > 0 &&
            reaches(job, obstacle, motion, &job->centre, 0.4F * gap.distance, 0.1F * gap.distance,
                    &impact)) {
            note(job, allowed > 0 ? &impact : &(scree_toi){0, gap.distance, normal, point});
        }
    }
}

/* Far from an obstacle's origin floats are coarse, so what can be is moved up to the mover. */
static scree_motion recentre(const search *job, scree_piece *piece)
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

/* The least distance that the piece's centre keeps from a triangle's plane. */
static float least_height(const search *job, const scree_triangle *triangle)
{
    scree_vec3 offset = vec3_sub(job->start, triangle->corners[0]);
    float first = vec3_dot(offset, triangle->normal);
    float last = first + vec3_dot(job->way.chord, triangle->normal);
    return float_max(float_min(first, last), -float_max(first, last)) - job->way.straying -
           4 * FLT_EPSILON * vec3_length(offset);
}

/* Most triangles near a path are those that it runs along, and need no search. */
static float visit_piece(void *context, uint32_t index)
{
    search *job = context;
    scree_piece obstacle = scree_form_piece(job->form, job->scale, index);
    float height =
        obstacle.kind == SCREE_PIECE_TRIANGLE ? least_height(job, &obstacle.triangle) : -SCREE_HUGE;
    scree_motion motion = recentre(job, &obstacle);
    job->visited = index;
    if (job->end_depth > 0 && job->radius - height > job->end_depth) {
        check_end(job, &obstacle, &motion);
    }
    if (job->whole &&
        job->radius - height > 0.5F * (job->had_contact ? job->clearance : job->slop)) {
        sweep_shape(job, &obstacle, &motion);
    }
    if (height < 1.5F * job->clearance) {
        sweep_centre(job, &obstacle, &motion);
    }
    return float_min(job->first.time, 1);
}

/* Follows the piece's centre in the obstacle's form frame. Returns what holds the part of the piece
 * that is swept, while the box moves along the way's chord. */
static scree_box follow_piece(search *job, scree_vec3 travel)
{
    const scree_motion *mover = &job->mover;
    const scree_motion *obstacle = &job->obstacle;
    scree_transform pose = transform_mul(transform_invert(obstacle->start), mover->start);
    scree_vec3 hub = transform_apply(pose, mover->pivot);
    scree_vec3 arm = vec3_sub(hub, obstacle->pivot);
    scree_passage way =
        passage_of_point(arm, travel, quat_unrotate(obstacle->start.rotation, obstacle->turn));
    float turn = float_min(vec3_length(mover->turn) + vec3_length(obstacle->turn), 2);
    scree_vec3 centre = job->centre.transform.position;
    job->start = transform_apply(pose, centre);
    job->radius = scree_piece_outer_radius(&job->piece, centre);
    job->way = way;
    job->way.straying += turn * vec3_length(vec3_sub(centre, mover->pivot)) +
                         8 * FLT_EPSILON * (vec3_length(hub) + vec3_length(travel));

    const scree_piece *piece = job->whole || job->end_depth > 0 ? &job->piece : &job->centre;
    float radius = scree_piece_outer_radius(piece, mover->pivot);
    scree_box box = box_pad(scree_piece_bounds(piece, pose), turn * radius);
    scree_box ball = box_around(hub, vec3_splat(radius));
    box = (scree_box){vec3_max(box.lower, ball.lower), vec3_min(box.upper, ball.upper)};
    return box_pad(box, way.straying + 2 * job->clearance);
}

static scree_meeting solids_meet(const scree_bodies *bodies, const scree_path *mover,
                                 const scree_path *obstacle, scree_strictness rule)
{
    const scree_rows *rows = &bodies->rows;
    search job = {.form = bodies_form(bodies, obstacle->row),
                  .scale = bodies_slot_of(bodies, obstacle->row)->scale,
                  .obstacle = scree_path_motion(bodies, obstacle, mover->start),
                  .mover = scree_path_motion(bodies, mover, mover->start),
                  .slop = slop_for(rows->surface[mover->row].size, bodies->fall),
                  .end_depth = rule.end_depth,
                  .whole = rule.whole,
                  .had_contact =
                      rule.whole && scree_had_contact(rows, mover->row, obstacle->row, SCREE_NONE),
                  .first.time = SCREE_NEVER};
    job.origin = transform_unapply(job.obstacle.start, vec3_splat(0));
    scree_vec3 travel =
        quat_unrotate(obstacle->rotation, vec3_sub(mover->travel, obstacle->travel));

    const scree_form *form = bodies_form(bodies, mover->row);
    for (uint32_t i = 0; i < scree_form_piece_count(form); i++) {
        job.piece = scree_form_piece(form, bodies_slot_of(bodies, mover->row)->scale, i);
        job.centre = scree_piece_of_core(SCREE_PIECE_SPHERE, vec3_splat(0), 0);
        job.centre.transform.position = scree_piece_centre(&job.piece);
        job.centre.placed = true;
        job.clearance = CENTRE_CLEARANCE * scree_piece_inner_radius(&job.piece);
        scree_box box = follow_piece(&job, travel);
        SCREE_WIDE(scree_form_sweep_nearest)
        (job.form, job.scale, box, job.way.chord, visit_piece, &job);
    }
    return job.first;
}

static scree_meeting meet_image(const scree_bodies *bodies, const scree_path *mover,
                                const scree_path *obstacle, scree_strictness rule)
{
    scree_meeting met = solids_meet(bodies, mover, obstacle, rule);
    uint32_t either = bodies->rows.tag[mover->row].flags | bodies->rows.tag[obstacle->row].flags;
    /* One that is known only to have ended too deep has no normal, and its slices must judge. */
    bool may_face = !(either & SCREE_IS_ONE_WAY) || vec3_is_zero(met.normal) ||
                    scree_sides_face(bodies, obstacle->row, mover->row, met.normal);
    if (either & SCREE_IS_ONE_WAY && met.time < 1 &&
        (!may_face || scree_passes_through(bodies, obstacle->row, mover->row))) {
        met.time = SCREE_NEVER;
    }
    return met;
}

typedef struct image_search {
    const scree_bodies *bodies;
    const scree_path *mover;
    scree_strictness rule;
    scree_meeting first;
} image_search;

static float try_image(void *context, const scree_path *image)
{
    image_search *job = context;
    scree_meeting met = meet_image(job->bodies, job->mover, image, job->rule);
    job->first = met.time < job->first.time ? met : job->first;
    return float_min(job->first.time, 1);
}

scree_meeting scree_paths_meet(const scree_bodies *bodies, const scree_path *mover,
                               const scree_path *obstacle, scree_strictness rule)
{
    if (!bodies->rows.cell) {
        return meet_image(bodies, mover, obstacle, rule);
    }
    image_search job = {bodies, mover, rule, {.time = SCREE_NEVER}};
    scree_path_visit_images(bodies, mover, obstacle, try_image, &job);
    return job.first;
}
