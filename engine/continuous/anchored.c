/* A body against static and kinematic ones. Its path is followed in legs, each from one obstacle to
 * the next, in the order in which it meets them. */
#include "continuous/sweep.h"

#include "bodies/state.h"

/* Three legs may keep their turn, and a corner has three walls. */
enum { TURNING_LEGS = 3, MOST_LEGS = 7, SLIDING_PASSES = 8 };

/* A sliding body keeps its turn if moving it by this share of its outer radius makes room for that.
 * One that rolls would else be held still for ever, with no contact to slow it. */
#define ROOM_TO_TURN 0.1F

/* A body slides away from a wall by this share of its travel, so that rounding makes no new hit. */
#define SLIDING_LIFT 1e-4F

typedef struct wall {
    scree_vec3 normal;
    scree_vec3 arm; /* from the body's position to where they met */
    float least;    /* that the body must move there along the normal, in a whole step */
} wall;

typedef struct journey {
    const scree_sweeping *scene;
    scree_path leg; /* to the end of the step */
    float time;     /* the share of the step at which the leg starts */
    scree_vec3 turn_so_far;
    scree_strictness rule;
    bool pushed;      /* it has met something that moves */
    uint32_t carrier; /* the row that it rides on, or SCREE_NONE */
    wall walls[MOST_LEGS];
    int wall_count;

    /* The leg's first obstacle. The lower slot wins a tie, whatever order they are found in. */
    scree_meeting met;
    uint32_t slot;
} journey;

static scree_path path_from_now(const journey *job, uint32_t row)
{
    scree_path path = scree_sweep_path_of(job->scene, row);
    return scree_path_rest(&path, job->time);
}

static bool try_row(void *context, uint32_t row)
{
    journey *job = context;
    const scree_bodies *bodies = job->scene->bodies;
    uint32_t slot = bodies->rows.tag[row].slot;
    if (row != job->carrier && scree_sweep_may_meet(job->scene, job->leg.row, row)) {
        scree_path obstacle = path_from_now(job, row);
        scree_strictness rule = job->rule;
        rule.whole |= vec3_length(obstacle.turn) > SCREE_LINEAR_TURN;
        scree_meeting met = scree_paths_meet(bodies, &job->leg, &obstacle, rule);
        if (met.time < job->met.time || (met.time == job->met.time && slot < job->slot)) {
            job->met = met;
            job->slot = slot;
        }
    }
    return true;
}

/* Goes along the leg to its first obstacle. Returns false if there is none. */
static bool go_to_obstacle(journey *job, bool kinematic_too)
{
    job->met.time = SCREE_NEVER;
    if (kinematic_too) {
        scree_box box =
            scree_sweep_path_box(job->scene, &job->leg, job->scene->broadphase->order.centre);
        scree_sweep_visit_kinematic(job->scene, box, try_row, job);
    }
    if (!vec3_is_zero(job->leg.travel) || !vec3_is_zero(job->leg.turn)) {
        scree_box box = scree_sweep_path_box(job->scene, &job->leg, (scree_point){0, 0, 0});
        (void)scree_sweep_visit_static(job->scene, box, try_row, job);
    }
    if (!(job->met.time < 1)) {
        return false;
    }
    scree_path rest = scree_path_rest(&job->leg, job->met.time);
    job->met.point = vec3_sub(job->met.point, point_sub(rest.start, job->leg.start));
    job->turn_so_far = vec3_add_scaled(job->turn_so_far, job->leg.turn, job->met.time);
    job->time += (1 - job->time) * job->met.time;
    job->leg = rest;
    job->rule.whole = true;
    return true;
}

/* How much too little the body moves away from the wall. */
static float shortfall(const journey *job, const wall *w, scree_vec3 travel, scree_vec3 turn)
{
    return w->least * (1 - job->time) -
           vec3_dot(vec3_add(travel, vec3_cross(turn, w->arm)), w->normal);
}

/* The nearest travel that keeps off every wall so far. */
static void slide(journey *job)
{
    scree_vec3 travel = scree_path_shift(&job->leg, vec3_splat(0));
    const wall *newest = &job->walls[job->wall_count - 1];
    float room = ROOM_TO_TURN * job->scene->bodies->rows.velocity[job->leg.row].radius +
                 float_max(shortfall(job, newest, travel, vec3_splat(0)), 0);
    if (job->wall_count > TURNING_LEGS || shortfall(job, newest, travel, job->leg.turn) > room) {
        job->leg.turn = vec3_splat(0);
    }
    float lift = SLIDING_LIFT * vec3_length(travel);
    for (int pass = 0; pass < SLIDING_PASSES; pass++) {
        for (const wall *w = job->walls; w <= newest; w++) {
            float lack = shortfall(job, w, travel, job->leg.turn) + lift;
            travel = vec3_add_scaled(travel, w->normal, float_max(lack, 0));
        }
    }
    job->leg.travel = travel;
    job->leg.hub = vec3_splat(0);
    job->carrier = SCREE_NONE;
}

/* A body stays with an obstacle that it had no contact with, so as to have its impact in the next
 * step. Along one that it had, it slides and keeps its travel, unless that turns. So it does when
 * something else is pushing it, which would otherwise pass through it. */
static void start_next_leg(journey *job, bool last)
{
    const scree_bodies *bodies = job->scene->bodies;
    uint32_t row = bodies_row(bodies, job->slot);
    scree_path obstacle = path_beside(bodies, path_from_now(job, row), &job->leg);
    scree_path riding = scree_path_riding(&job->leg, &obstacle);
    bool moves = !vec3_is_zero(obstacle.travel) || !vec3_is_zero(obstacle.turn);
    scree_vec3 normal = job->met.normal;
    if (job->scene->step->settings.planar) {
        normal = vec3_unit_or(vec3(normal.x, normal.y, 0), vec3_splat(0));
    }
    uint32_t locks = bodies_locks(bodies, job->leg.row) & SCREE_LOCKS_ALONG;
    normal = locks != 0 ? vec3_unit_or(vec3_unlocked(normal, locks), vec3_splat(0)) : normal;
    float least = vec3_dot(scree_path_shift(&riding, job->met.point), normal);
    job->walls[job->wall_count++] =
        (wall){normal, job->met.point, least / (1 - job->time + SCREE_TINY)};

    bool caught = job->pushed || (moves && job->wall_count > 1);
    bool known = vec3_is_zero(obstacle.turn) && job->carrier == SCREE_NONE &&
                 scree_had_contact(&bodies->rows, job->leg.row, row, job->met.piece);
    if (!last && (caught || known)) {
        slide(job);
    } else {
        job->leg = riding;
        job->carrier = row;
    }
    job->pushed |= moves;
}

bool scree_sweep_meets_anchored(const scree_sweeping *scene, const scree_path *path,
                                scree_strictness rule)
{
    journey job = {.scene = scene, .leg = *path, .rule = rule, .carrier = SCREE_NONE};
    return go_to_obstacle(&job, true);
}

bool scree_sweep_anchored(const scree_sweeping *scene, scree_path *path, bool whole)
{
    journey job = {.scene = scene, .leg = *path, .rule = {whole, 0}, .carrier = SCREE_NONE};
    while (job.wall_count < MOST_LEGS && go_to_obstacle(&job, true)) {
        start_next_leg(&job, job.wall_count == MOST_LEGS - 1);
    }
    if (job.wall_count == 0) {
        return false;
    }
    /* Where a body is crushed, static ones have the last word. */
    if (job.wall_count == MOST_LEGS && go_to_obstacle(&job, false)) {
        job.leg.travel = job.leg.turn = vec3_splat(0);
    }
    scree_sweep_end_with(path, &job.leg, job.turn_so_far);
    return true;
}
