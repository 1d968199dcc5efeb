/* The impact pass over manifolds. contact_law.h has the rules. */
#include "solver/dents.h"
#include "solver/impact_pass.h"
#include "solver/strain.h"

/* A bias that keeps a point from pushing. */
#define LEFT_OUT SCREE_UNUSED

/* In slops: a point as near as this, when another arrives, arrives with it. */
#define TOUCHING_SLOPS 0.1F

/* Sums of impulses, in the terms of x. */
typedef struct outcome {
    scree_wide3 kick; /* on the velocities */
    scree_wide3 move; /* on the places at the end of the sub-step */
    scree_mask felt;
} outcome;

typedef struct visit {
    const scree_pass *pass;
    scree_manifold_batch *batch;
    const scree_wide_material *material;
    scree_blows *blows;
    scree_approach points[SCREE_MAX_POINTS];
    scree_lanes touching; /* the room within which a point touches */
    int iterations;
    outcome done;
} visit;

/* Points start at the speeds in their biases, so x is only what the impulses add. */
static progress iterate_until_settled(const visit *job, size_t points, point_problem *problem,
                                      scree_mask live)
{
    progress state = {wide3_zero(), wide3_zero()};
    if (points == 1) {
        (void)iterate_points(job->pass, job->batch, 1, &state, problem, false, live);
    }
    for (int i = 0; points > 1 && i < job->iterations && mask_any(live); i++) {
        live &= points == 2
                    ? iterate_points(job->pass, job->batch, 2, &state, problem, false, live)
                    : iterate_points(job->pass, job->batch, 4, &state, problem, false, live);
    }
    return state;
}

/* At the time when the first point arrives, finds the impulses that would stop those that touch,
 * and gives them 1 + e times. They are scaled to lose exactly the energy that e says, however far
 * the iteration has come. */
SCREE_INLINE void bounce(visit *job, size_t points, scree_mask live)
{
    scree_manifold_batch *batch = job->batch;
    scree_lanes left = lanes_zero();
    for (size_t k = 0; k < points; k++) {
        left = lanes_max(
            left, lanes_keep(bounces(job->pass, &job->points[k]), share_left(&job->points[k])));
    }
    point_problem problem;
    problem.flat = live;
    for (size_t k = 0; k < points; k++) {
        const scree_approach *point = &job->points[k];
        scree_mask touches = lanes_less(point->room - left * point->speed, job->touching) |
                             arrives(point->room - left * point->speed, point->speed);
        problem.impulses[k] = lanes_zero();
        problem.biases[k] =
            lanes_select(touches, speed_at_arrival(point, left), lanes_splat(LEFT_OUT));
        problem.flat &= touches | ~point_in_use(batch->points[k].start);
    }
    progress stop = iterate_until_settled(job, points, &problem, live);
    scree_lanes factor = 1 + restitution_of(job->pass, &batch->head, job->material);
    if (points > 1) {
        scree_lanes per_impulse = 1.0F / (stop.sum.x + SCREE_TINY);
        scree_lanes approach = lanes_zero();
        for (size_t k = 0; k < points; k++) {
            approach -= problem.impulses[k] * per_impulse * problem.biases[k];
        }
        scree_lanes response = wide3_dot(wide3_scale(stop.sum, per_impulse), stop.x);
        factor *= lanes_clamp(approach / (response + SCREE_TINY), lanes_zero(), lanes_splat(2));
    }
    for (size_t k = 0; k < points; k++) {
        batch->points[k].total += problem.impulses[k] * factor;
    }
    job->blows->bounced += stop.sum.x * factor;
    job->done =
        (outcome){wide3_scale(stop.sum, factor), wide3_scale(stop.sum, factor * left), live};
}

/* First lifts the points to where they end the sub-step on the surface, and then stops those that
 * do. */
SCREE_INLINE void stop(visit *job, size_t points, scree_mask live)
{
    scree_manifold_batch *batch = job->batch;
    point_problem lifts;
    lifts.flat = live;
    for (size_t k = 0; k < points; k++) {
        lifts.impulses[k] = job->blows->points[k].lift;
        lifts.biases[k] = job->points[k].room + job->pass->seating;
    }
    progress lifted = iterate_until_settled(job, points, &lifts, live);

    point_problem stops;
    stops.flat = live;
    for (size_t k = 0; k < points; k++) {
        const scree_approach *point = &job->points[k];
        scree_lanes room = point->room + point_speed(batch, points, k, lifted.x);
        stops.impulses[k] = job->blows->points[k].impulse;
        scree_mask touches = lanes_less(room, job->touching) | arrives(room, point->speed) |
                             lanes_positive(stops.impulses[k] + lifts.impulses[k]);
        stops.biases[k] = lanes_select(touches, point->speed, lanes_splat(LEFT_OUT));
        stops.flat &= touches | ~point_in_use(batch->points[k].start);
    }
    progress stopped = iterate_until_settled(job, points, &stops, live);

    for (size_t k = 0; k < points; k++) {
        scree_point_blow *blow = &job->blows->points[k];
        scree_lanes change = stops.impulses[k] - blow->impulse;
        job->done.felt |=
            is_felt(job->pass, lanes_abs(change) + lanes_abs(lifts.impulses[k] - blow->lift),
                    batch->points[k].mass);
        batch->points[k].total += change;
        *blow = (scree_point_blow){stops.impulses[k], lifts.impulses[k]};
    }
    job->done.kick = wide3_add(job->done.kick, stopped.sum);
    job->done.move = wide3_add(job->done.move, lifted.sum);
}

/* A slow point rests if it is loaded, or if a sub-step's fall would close it. An idle batch has no
 * masses, and no loads to compare them with. */
SCREE_INLINE scree_mask rattles(const scree_pass *pass, const scree_manifold_batch *batch,
                                size_t points, const scree_two_bodies *two)
{
    scree_wide3 x = project(batch, points, two).x;
    scree_wide3 velocity = centre_velocity(batch, two);
    scree_mask lively = is_lively(pass, wide3_dot(velocity, velocity));
    scree_mask any_fast = ints_splat(0);
    scree_mask any_rests = ints_splat(0);
    for (size_t k = 0; k < points; k++) {
        const scree_batch_point *point = &batch->points[k];
        scree_lanes speed = point_speed(batch, points, k, x);
        scree_mask fast =
            moves_fast(pass, speed, batch->idle ? lanes_zero() : point->mass, point->impulse);
        lively |= is_lively(pass, speed * speed);
        any_fast |= fast & point_in_use(point->start);
        any_rests |= ~fast & (lanes_positive(point->impulse) |
                              may_arrive(pass, point->separation, point->separation, speed));
    }
    return lively & any_fast & ~any_rests;
}

/* A contact that is `pressed` and deep keeps its spring however it is shaken, or it would sink on
 * for as long as that lasts. */
SCREE_INLINE scree_mask is_crushed(const scree_pass *pass, const scree_manifold_batch *batch,
                                   size_t points, bool anchored, scree_mask pressed)
{
    if (!mask_any(pressed)) {
        return pressed;
    }
    scree_lanes size = gather_thinner(pass, batch->head.a, batch->head.b, anchored).size;
    return pressed & lanes_positive(depth_past_margin(least_separation(batch, points), size));
}

/* Returns the `lanes` that rattle. A spinning drum presses what it carries by a blow in each step,
 * and so with no load. */
SCREE_INLINE scree_mask find_rattling(const scree_pass *pass, const scree_run *run, uint32_t index,
                                      size_t points, uint32_t lanes, const scree_two_bodies *before,
                                      scree_mask hard)
{
    scree_manifold_batch *batch = manifold_batch(run, index, points);
    scree_lanes load = total_impulse(batch, points);
    scree_mask rattling = rattles(pass, batch, points, before);
    if (run->states[index].struck) {
        rattling |= has_bounced(pass, run_blows(run, index, points), batch->points[0].mass, load);
    }
    scree_mask carries = run->anchored
                             ? lanes_positive(wide3_dot(before->a.angular, before->a.angular))
                             : ints_splat(0);
    scree_mask crushed =
        is_crushed(pass, batch, points, run->anchored, carries | lanes_positive(load));
    scree_lanes push_out = batch->push_out;
    rattling = set_rattling(pass, &run->states[index], lanes,
                            rattling & hard & ~(carries & crushed), &batch->push_out);
    batch->push_out =
        lanes_select(~rattling & ~lanes_positive(push_out) & crushed, push_out, batch->push_out);
    return rattling;
}

SCREE_INLINE uint32_t strike(const scree_pass *pass, const scree_run *run, uint32_t index,
                             size_t points, uint32_t lanes, uint32_t shaken)
{
    scree_manifold_batch *batch = manifold_batch(run, index, points);
    const scree_motions *motions = &pass->motions;
    bool anchored = run->anchored;
    scree_two_bodies before = gather_two(pass, motions->previous, batch, anchored);
    scree_two_bodies shifts = gather_shifts(pass, batch, anchored, pass->elapsed - pass->substep);
    scree_wide3 x = project(batch, points, &before).x;
    scree_wide3 shifted = project(batch, points, &shifts).x;
    const scree_wide_material *material = run_material(run, index);
    scree_mask hard = material ? ~yields(pass, material, least_separation(batch, points), x.x,
                                         centre_mass(batch, points))
                               : ~ints_splat(0);
    scree_mask rattling = run->states[index].bouncy != 0
                              ? find_rattling(pass, run, index, points, lanes, &before, hard)
                              : ints_splat(0);
    scree_lanes was[SCREE_MAX_POINTS];
    scree_lanes moved[SCREE_MAX_POINTS];
    scree_mask live = mask_from_bits(lanes);
    scree_mask arriving = ints_splat(0);
    for (size_t k = 0; k < points; k++) {
        scree_batch_point *own = &batch->points[k];
        was[k] = own->separation;
        moved[k] = own->start + point_speed(batch, points, k, shifted);
        own->separation =
            lanes_select(live, separation_for_soft_step(moved[k], was[k], rattling), was[k]);
        arriving |= may_arrive(pass, was[k], moved[k], point_speed(batch, points, k, x));
    }
    live &= hard;
    if (!run->states[index].struck && !mask_any(live & arriving)) {
        return 0;
    }
    if (batch->idle) {
        SCREE_WIDE(scree_weigh_manifolds)(pass, batch, points, anchored);
    }

    scree_two_bodies now = gather_two(pass, motions->velocity, batch, anchored);
    scree_wide3 gain = wide3_sub(project(batch, points, &now).x, x);
    visit job;
    job.pass = pass;
    job.batch = batch;
    job.material = material;
    job.iterations = anchored ? SCREE_ANCHORED_ITERATIONS : SCREE_POINT_ITERATIONS;
    job.blows = open_blows(run, index, points);
    scree_mask bouncy = live & mask_from_bits(run->states[index].bouncy);
    scree_mask bouncing = ints_splat(0);
    scree_mask stopping = ints_splat(0);
    for (size_t k = 0; k < points; k++) {
        scree_approach *point = &job.points[k];
        *point = approach_of(pass, was[k], moved[k], point_speed(batch, points, k, x),
                             point_speed(batch, points, k, gain));
        point->mass = batch->points[k].mass;
        point->load = batch->points[k].impulse;
        bouncing |= mask_any(bouncy) ? bouncy & bounces(pass, point) : bouncy;
        stopping |= is_struck(pass, point, mask_from_bits(shaken)) |
                    lanes_positive(job.blows->points[k].impulse + job.blows->points[k].lift);
    }
    stopping &= live & ~bouncing & ~rattling;
    if (!mask_any(stopping | bouncing)) {
        return 0;
    }

    const scree_rows *rows = &pass->bodies->rows;
    scree_lanes size = lanes_min(gather_surface(rows, batch->head.a).size,
                                 gather_surface(rows, batch->head.b).size);
    job.touching = TOUCHING_SLOPS * pass->inverse_substep * wide_slop_for(size, pass->bodies->fall);
    job.done = (outcome){wide3_zero(), wide3_zero(), ints_splat(0)};
    if (mask_any(bouncing)) {
        bounce(&job, points, bouncing);
    }
    if (mask_any(stopping)) {
        stop(&job, points, stopping);
    }

    shifts.a.inverse_mass = now.a.inverse_mass;
    shifts.b.inverse_mass = now.b.inverse_mass;
    apply_sum(&now, batch, points, job.done.kick);
    apply_sum(&before, batch, points, job.done.kick);
    apply_sum(&shifts, batch, points,
              wide3_scale(wide3_sub(job.done.move, job.done.kick), lanes_splat(pass->substep)));
    scatter_two(motions->velocity, batch, &now, anchored);
    scatter_two(motions->previous, batch, &before, anchored);
    scatter_two(motions->shift, batch, &shifts, anchored);
    return mask_bits(job.done.felt);
}

static uint32_t strike_one(const scree_pass *pass, const scree_run *run, uint32_t index,
                           uint32_t lanes, uint32_t shaken)
{
    return strike(pass, run, index, 1, lanes, shaken);
}

static uint32_t strike_several(const scree_pass *pass, const scree_run *run, uint32_t index,
                               uint32_t lanes, uint32_t shaken)
{
    return strike(pass, run, index, run->kind == SCREE_CONTACT_TWO_POINTS ? 2 : 4, lanes, shaken);
}

uint32_t SCREE_WIDE(scree_strike_manifolds)(const scree_pass *pass, scree_run *run)
{
    return strike_run(
        pass, run,
        (scree_striker){run->kernels->batch_size, run->kernels->blows_size,
                        run->kind == SCREE_CONTACT_ONE_POINT ? strike_one : strike_several});
}
