/* The steps that the passes over manifolds share. manifold_batch.h explains x. */
#ifndef SCREE_SOLVER_MANIFOLD_STEPS_H
#define SCREE_SOLVER_MANIFOLD_STEPS_H

#include "solver/manifold_batch.h"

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

SCREE_INLINE void apply_sum_to(const scree_pass *pass, scree_velocity *velocities,
                               const scree_manifold_batch *batch, size_t points, bool anchored,
                               scree_wide3 sum)
{
    scree_two_bodies two = gather_two(pass, velocities, batch, anchored);
    apply_sum(&two, batch, points, sum);
    scatter_two(velocities, batch, &two, anchored);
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

/* Separations follow the bodies' shifts linearly. An anchored body's shift is its velocity's. */
SCREE_INLINE void update_separations(const scree_pass *pass, scree_manifold_batch *batch,
                                     size_t points, bool anchored)
{
    scree_two_bodies shifts = gather_two(pass, pass->motions.shift, batch, anchored);
    if (anchored) {
        shifts.a.linear = wide3_scale(shifts.a.linear, lanes_splat(pass->elapsed));
        shifts.a.angular = wide3_scale(shifts.a.angular, lanes_splat(pass->elapsed));
    }
    scree_wide3 x = project(batch, points, &shifts).x;
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        batch->points[k].separation = batch->points[k].start + point_speed(batch, points, k, x);
    }
}

/* Whether every point is open, and will be after moving at x for `time`. */
SCREE_INLINE bool stays_open(const scree_manifold_batch *batch, size_t points, scree_wide3 x,
                             float time)
{
    scree_mask open = ~ints_splat(0);
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        scree_lanes closing = lanes_min(point_speed(batch, points, k, x), lanes_zero());
        open &= lanes_positive(batch->points[k].separation + closing * time);
    }
    return !mask_any(~open);
}

/* The cheap test before strikes(). */
SCREE_INLINE bool any_closes_fast(const scree_manifold_batch *batch, size_t points, scree_wide3 x)
{
    scree_lanes least = point_speed(batch, points, 0, x);
    SCREE_UNROLL
    for (size_t k = 1; k < points; k++) {
        least = lanes_min(least, point_speed(batch, points, k, x));
    }
    return mask_any(lanes_less(least, lanes_splat(-SCREE_IMPACT_SPEED)));
}

/* One Gauss-Seidel sweep over the points. A fixed order would make towers lean, so it changes with
 * each sub-step. Returns the lanes that are still changing. */
SCREE_INLINE scree_mask sweep_points(const scree_pass *pass, scree_manifold_batch *batch,
                                     size_t points, progress *state, const scree_softness *softness,
                                     scree_lanes closed_below)
{
    scree_mask changing = ints_splat(0);
    SCREE_UNROLL
    for (size_t i = 0; i < points; i++) {
        size_t k = i ^ (pass->parity & (points - 1));
        scree_batch_point *point = &batch->points[k];
        scree_lanes speed = point_speed(batch, points, k, state->x);
        scree_lanes impulse =
            softness ? solve_point(point->impulse, point->mass, speed, point->separation, *softness,
                                   pass->inverse_substep)
                     : relax_point(point->impulse, point->mass, speed, point->separation,
                                   lanes_greater(point->separation, closed_below),
                                   pass->inverse_substep);
        scree_lanes change = impulse - point->impulse;
        point->impulse = impulse;
        push_point(state, batch, points, k, change);
        changing |= lanes_greater(lanes_abs(change), SCREE_IMPACT_TOLERANCE * point->mass);
    }
    return changing;
}

/* The lanes in which three points or more push. */
SCREE_INLINE scree_mask lands_flat(const scree_manifold_batch *batch, size_t points)
{
    scree_ints pushing = ints_splat(0);
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        pushing -= lanes_positive(batch->points[k].impulse);
    }
    return ints_less(ints_splat(2), pushing);
}

/* One sweep leaves a flat landing spinning, so an impact's points are swept until they agree. A
 * corner or an edge in a heap gets fewer sweeps: its neighbours would at once undo finer work. */
SCREE_INLINE void sweep_until_settled(const scree_pass *pass, scree_manifold_batch *batch,
                                      size_t points, bool anchored, progress *state,
                                      const scree_softness *softness, scree_lanes closed_below)
{
    scree_mask unsettled = in_impact(batch->head.ceiling);
    if (points == 1 || !mask_any(unsettled)) {
        (void)sweep_points(pass, batch, points, state, softness, closed_below);
        return;
    }
    for (int sweep = 1; sweep <= SCREE_IMPACT_SWEEPS && mask_any(unsettled); sweep++) {
        unsettled &= sweep_points(pass, batch, points, state, softness, closed_below);
        if (sweep >= SCREE_TILTED_IMPACT_SWEEPS && !anchored) {
            unsettled &= lands_flat(batch, points);
        }
    }
}

/* Brings the separations up to date once the bodies have moved, leaving the old ones in `before`.
 * Returns false if the batch is still idle. */
SCREE_INLINE bool catch_up(const scree_pass *pass, scree_manifold_batch *batch, size_t points,
                           bool anchored, scree_lanes *before)
{
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        before[k] = batch->points[k].separation;
    }
    update_separations(pass, batch, points, anchored);
    if (batch->idle) {
        if (stays_open(batch, points, wide3_zero(), 0)) {
            return false;
        }
        SCREE_WIDE(scree_wake_manifolds)(pass, batch, points, anchored);
    }
    return true;
}

/* A point that was brought to the surface within this sub-step is struck only now. `before` holds
 * the separations that the sub-step began with. */
SCREE_INLINE void note_late_strikes(const scree_pass *pass, scree_manifold_batch *batch,
                                    size_t points, scree_wide3 x, const scree_lanes *before)
{
    scree_lanes slop = batch_slop(pass, batch);
    scree_mask struck = ints_splat(0);
    for (size_t k = 0; k < points; k++) {
        struck |= strikes(point_speed(batch, points, k, x),
                          batch->points[k].separation - 0.1F * slop, lanes_positive(before[k]));
    }
    batch->head.ceiling = lower_ceiling(batch->head.ceiling, struck);
}

/* The `shaken` lanes whose impulses now differ from `old` join the impact. Returns them. */
SCREE_INLINE uint32_t join_impact(scree_manifold_batch *batch, size_t points,
                                  const scree_lanes *old, scree_mask shaken)
{
    scree_mask changed = ints_splat(0);
    for (size_t k = 0; k < points; k++) {
        changed |= absorbs(batch->points[k].impulse - old[k], batch->points[k].mass);
    }
    batch->head.ceiling = lower_ceiling(batch->head.ceiling, shaken & changed);
    return mask_bits(shaken & changed);
}

/* The rare passes, for any count of points. */
uint32_t SCREE_WIDE(scree_solve_manifolds_again)(const scree_pass *pass, const scree_run *run,
                                                 uint32_t index, scree_mask shaken);
bool SCREE_WIDE(scree_undo_manifolds)(const scree_pass *pass, const scree_run *run);
bool SCREE_WIDE(scree_bounce_manifolds)(const scree_pass *pass, const scree_run *run);
uint32_t SCREE_WIDE(scree_absorb_in_manifolds)(const scree_pass *pass, const scree_run *run,
                                               uint32_t index, scree_mask shaken);

#endif
