/* The steps that the passes over manifolds share. manifold_batch.h explains x. */
#ifndef SCREE_SOLVER_MANIFOLD_STEPS_H
#define SCREE_SOLVER_MANIFOLD_STEPS_H

#include "solver/manifold_batch.h"
#include "solver/materials.h"

SCREE_INLINE scree_wide3 centre_velocity(const scree_manifold_batch *batch,
                                         const scree_two_bodies *two)
{
    return wide3_sub(wide3_add(two->b.linear, wide3_cross(two->b.angular, batch->arm_b)),
                     wide3_add(two->a.linear, wide3_cross(two->a.angular, batch->arm_a)));
}

/* Solving the points: x now, and the sum of the impulses so far. */
typedef struct progress {
    scree_wide3 x, sum;
} progress;

SCREE_INLINE progress project(const scree_manifold_batch *batch, size_t points,
                              const scree_two_bodies *two)
{
    progress state = {wide3_zero(), wide3_zero()};
    state.x.x = wide3_dot(centre_velocity(batch, two), batch->normal);
    if (points > 1) {
        scree_wide3 spin = wide3_sub(two->b.angular, two->a.angular);
        state.x.y = wide3_dot(spin, batch->tangent);
        state.x.z = wide3_dot(spin, second_tangent(batch));
    }
    return state;
}

SCREE_INLINE scree_lanes point_speed(const scree_manifold_batch *batch, size_t points, size_t k,
                                     scree_wide3 x)
{
    const scree_batch_spread *spread = batch_spread(batch, points);
    return points > 1 ? x.x + (spread->levers[k][0] * x.y + spread->levers[k][1] * x.z) : x.x;
}

SCREE_INLINE void push_point(progress *state, const scree_manifold_batch *batch, size_t points,
                             size_t k, scree_lanes impulse)
{
    state->sum = add_point_impulse(state->sum, batch, points, k, impulse);
    if (points > 1) {
        const scree_batch_spread *spread = batch_spread(batch, points);
        scree_wide3 row = {lanes_splat(1), spread->levers[k][0], spread->levers[k][1]};
        state->x = wide3_add_scaled(state->x, symmetric_apply(&spread->response, row), impulse);
    }
}

SCREE_INLINE void apply_sum(scree_two_bodies *two, const scree_manifold_batch *batch, size_t points,
                            scree_wide3 sum)
{
    push_two(two, batch, wide3_scale(batch->normal, sum.x), in_tangent_plane(batch, sum.y, sum.z),
             points > 1);
}

SCREE_INLINE scree_lanes total_impulse(const scree_manifold_batch *batch, size_t points)
{
    scree_lanes sum = batch->points[0].impulse;
    SCREE_UNROLL
    for (size_t k = 1; k < points; k++) {
        sum += batch->points[k].impulse;
    }
    return sum;
}

/* The greatest speed that the impulses give a loaded point. The batch must not be idle. */
SCREE_INLINE scree_lanes load_speed(const scree_manifold_batch *batch, size_t points)
{
    if (points == 1) {
        return batch->points[0].impulse / batch->points[0].mass;
    }
    scree_wide3 sum = wide3_zero();
    for (size_t k = 0; k < points; k++) {
        sum = add_point_impulse(sum, batch, points, k, batch->points[k].impulse);
    }
    scree_wide3 x = symmetric_apply(&batch_spread(batch, points)->response, sum);
    scree_lanes speed = lanes_zero();
    for (size_t k = 0; k < points; k++) {
        speed = lanes_max(speed, lanes_keep(lanes_positive(batch->points[k].impulse),
                                            point_speed(batch, points, k, x)));
    }
    return speed;
}

SCREE_INLINE scree_lanes least_separation(const scree_manifold_batch *batch, size_t points)
{
    scree_lanes least = batch->points[0].separation;
    SCREE_UNROLL
    for (size_t k = 1; k < points; k++) {
        least = lanes_min(least, batch->points[k].separation);
    }
    return least;
}

/* The mass at the centre, of a batch that is not idle. */
SCREE_INLINE scree_lanes centre_mass(const scree_manifold_batch *batch, size_t points)
{
    return points > 1 ? 1.0F / batch_spread(batch, points)->response.xx : batch->points[0].mass;
}

/* An impulse that the points in use share equally, such as cohesion's: each point's part. */
SCREE_INLINE void share_out(scree_lanes parts[SCREE_MAX_POINTS], const scree_manifold_batch *batch,
                            size_t points, scree_lanes impulse)
{
    scree_lanes count = lanes_zero();
    for (size_t k = 0; k < points; k++) {
        count += lanes_keep(point_in_use(batch->points[k].start), lanes_splat(1));
    }
    for (size_t k = 0; k < points; k++) {
        parts[k] = lanes_keep(point_in_use(batch->points[k].start), impulse / count);
    }
}

/* Gives the bodies such an impulse, in `rows`. */
SCREE_INLINE void push_evenly(const scree_pass *pass, scree_velocity *rows,
                              const scree_manifold_batch *batch, size_t points, bool anchored,
                              scree_lanes impulse)
{
    scree_lanes parts[SCREE_MAX_POINTS];
    share_out(parts, batch, points, impulse);
    scree_wide3 sum = wide3_zero();
    for (size_t k = 0; k < points; k++) {
        sum = add_point_impulse(sum, batch, points, k, parts[k]);
    }
    scree_two_bodies two = gather_two(pass, rows, batch, anchored);
    apply_sum(&two, batch, points, sum);
    scatter_two(rows, batch, &two, anchored);
}

/* An anchored body's shift is its velocity's, for `time`. */
SCREE_INLINE scree_two_bodies gather_shifts(const scree_pass *pass,
                                            const scree_manifold_batch *batch, bool anchored,
                                            float time)
{
    scree_two_bodies shifts = gather_two(pass, pass->motions.shift, batch, anchored);
    if (anchored) {
        shifts.a.linear = wide3_scale(shifts.a.linear, lanes_splat(time));
        shifts.a.angular = wide3_scale(shifts.a.angular, lanes_splat(time));
    }
    return shifts;
}

/* What one pass asks of a manifold's points. */
typedef struct point_problem {
    scree_lanes impulses[SCREE_MAX_POINTS];
    scree_lanes biases[SCREE_MAX_POINTS];
    scree_lanes caps[SCREE_MAX_POINTS]; /* the most that each impulse may be, if `capped` */
    scree_mask flat; /* the lanes whose biases lie in one plane, and whose caps are out of reach */
} point_problem;

/* The lanes in which no point would close too fast if all let go. */
SCREE_INLINE scree_mask may_let_go(const scree_manifold_batch *batch, size_t points, progress state,
                                   const point_problem *problem)
{
    for (size_t k = 0; k < points; k++) {
        push_point(&state, batch, points, k, -problem->impulses[k]);
    }
    scree_mask closes = ints_splat(0);
    for (size_t k = 0; k < points; k++) {
        closes |= lanes_less(point_speed(batch, points, k, state.x), -problem->biases[k]);
    }
    return ~closes;
}

/* If every point pushes, the impulses follow from one linear solve. With r the row of a point in
 * the terms of x, R the response and G the sum of r r^T, each point's changes by
 * -r . (G R G)^-1 (the sum of r (speed + bias)); two points just invert their own response. That is
 * exact, and favours no point, so a square hit leaves no spin. Returns the lanes that it suits. */
SCREE_INLINE scree_mask solve_as_block(scree_manifold_batch *batch, size_t points, progress *state,
                                       point_problem *problem, scree_mask suits)
{
    if (!batch->factored) {
        SCREE_WIDE(scree_factor_manifolds)(batch, points);
    }
    const scree_batch_spread *spread = batch_spread(batch, points);
    const scree_wide_symmetric *mass = &spread->block_mass;
    scree_lanes changes[SCREE_MAX_POINTS];
    scree_wide3 errors = wide3_zero();
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        changes[k] = lanes_keep(point_in_use(batch->points[k].start),
                                point_speed(batch, points, k, state->x) + problem->biases[k]);
        errors = add_point_impulse(errors, batch, points, k, changes[k]);
    }
    if (points == 2) {
        scree_lanes first = changes[0];
        changes[0] = -(mass->xx * first + mass->xy * changes[1]);
        changes[1] = -(mass->xy * first + mass->yy * changes[1]);
    } else {
        scree_wide3 plane = wide3_negate(symmetric_apply(mass, errors));
        SCREE_UNROLL
        for (size_t k = 0; k < points; k++) {
            changes[k] = lanes_keep(point_in_use(batch->points[k].start),
                                    point_speed(batch, points, k, plane));
        }
    }
    /* It also serves if all let go, as when a push-out is taken back: that ends at zero but for
     * rounding. */
    scree_lanes least = lanes_splat(SCREE_HUGE);
    scree_lanes most = -least;
    scree_lanes total = lanes_zero();
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        least = lanes_min(least, problem->impulses[k] + changes[k]);
        most = lanes_max(most, problem->impulses[k] + changes[k]);
        total += problem->impulses[k];
    }
    scree_lanes rounding = SCREE_BLOCK_ROUNDING * total;
    scree_mask pulls = ~lanes_at_most(-rounding, least);
    suits &= spread->has_block & (~pulls | lanes_at_most(most, rounding));
    if (mask_any(suits & pulls)) {
        suits &= ~pulls | may_let_go(batch, points, *state, problem);
    }
    scree_wide3 sum = wide3_zero();
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        changes[k] = lanes_keep(suits, lanes_max(changes[k], -problem->impulses[k]));
        problem->impulses[k] += changes[k];
        sum = add_point_impulse(sum, batch, points, k, changes[k]);
    }
    state->sum = wide3_add(state->sum, sum);
    state->x = wide3_add(state->x, symmetric_apply(&spread->response, sum));
    return suits;
}

/* One iteration over the points of the `live` lanes: as a block, or else by Gauss-Seidel. A fixed
 * order would make towers lean, so it changes with each sub-step. Returns the lanes that are still
 * changing. */
SCREE_INLINE scree_mask iterate_points(const scree_pass *pass, scree_manifold_batch *batch,
                                       size_t points, progress *state, point_problem *problem,
                                       bool capped, scree_mask live)
{
    scree_mask changing = ints_splat(0);
    if (points > 1 && mask_any(live & problem->flat)) {
        live &= ~solve_as_block(batch, points, state, problem, live & problem->flat);
        if (!mask_any(live)) {
            return changing;
        }
    }
    SCREE_UNROLL
    for (size_t i = 0; i < points; i++) {
        size_t k = i ^ (pass->parity & (points - 1));
        scree_lanes old = problem->impulses[k];
        scree_lanes impulse =
            point_impulse(old, batch->points[k].mass, point_speed(batch, points, k, state->x),
                          problem->biases[k]);
        impulse = lanes_select(live, capped ? lanes_min(impulse, problem->caps[k]) : impulse, old);
        problem->impulses[k] = impulse;
        push_point(state, batch, points, k, impulse - old);
        changing |= is_felt(pass, 16 * (impulse - old), batch->points[k].mass);
    }
    return changing;
}

uint32_t SCREE_WIDE(scree_measure_manifolds)(const scree_pass *pass, scree_run *run);
uint32_t SCREE_WIDE(scree_strike_manifolds)(const scree_pass *pass, scree_run *run);

#endif
