/* The sub-step's passes over manifolds. patch_batch.h explains x. */
#include "solver/patch_batch.h"

enum { PREFETCH_AHEAD = 2 }; /* batches */

SCREE_INLINE scree_wide3 centre_velocity(const scree_patch_batch *batch,
                                         const scree_two_bodies *two)
{
    return wide3_sub(wide3_add(two->b.linear, wide3_cross(two->b.angular, batch->arm_b)),
                     wide3_add(two->a.linear, wide3_cross(two->a.angular, batch->arm_a)));
}

/* Solving the points: x now, and the sum of the impulses so far. */
typedef struct progress {
    scree_wide3 x, sum;
} progress;

SCREE_INLINE progress project(const scree_patch_batch *batch, size_t points,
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

SCREE_INLINE scree_lanes point_speed(const scree_patch_batch *batch, size_t points, size_t k,
                                     scree_wide3 x)
{
    const scree_batch_spread *spread = batch_spread(batch, points);
    return points > 1 ? x.x + (spread->levers[k][0] * x.y + spread->levers[k][1] * x.z) : x.x;
}

SCREE_INLINE void push_point(progress *state, const scree_patch_batch *batch, size_t points,
                             size_t k, scree_lanes impulse)
{
    state->sum = add_point_impulse(state->sum, batch, points, k, impulse);
    if (points > 1) {
        const scree_batch_spread *spread = batch_spread(batch, points);
        scree_wide3 row = {lanes_splat(1), spread->levers[k][0], spread->levers[k][1]};
        state->x = wide3_add_scaled(state->x, symmetric_apply(&spread->response, row), impulse);
    }
}

SCREE_INLINE void apply_sum(scree_two_bodies *two, const scree_patch_batch *batch, size_t points,
                            scree_wide3 sum)
{
    push_two(two, batch, wide3_scale(batch->normal, sum.x), in_tangent_plane(batch, sum.y, sum.z),
             points > 1);
}

SCREE_INLINE void apply_sum_to(const scree_pass *pass, scree_velocity *velocities,
                               const scree_patch_batch *batch, size_t points, bool anchored,
                               scree_wide3 sum)
{
    scree_two_bodies two = gather_two(pass, velocities, batch, anchored);
    apply_sum(&two, batch, points, sum);
    scatter_two(velocities, batch, &two, anchored);
}

SCREE_INLINE scree_lanes total_impulse(const scree_patch_batch *batch, size_t points)
{
    scree_lanes sum = batch->points[0].impulse;
    SCREE_UNROLL
    for (size_t k = 1; k < points; k++) {
        sum += batch->points[k].impulse;
    }
    return sum;
}

/* Separations follow the bodies' shifts linearly. An anchored body's shift is its velocity's. */
SCREE_INLINE void update_separations(const scree_pass *pass, scree_patch_batch *batch,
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
SCREE_INLINE bool stays_open(const scree_patch_batch *batch, size_t points, scree_wide3 x,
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
SCREE_INLINE bool any_closes_fast(const scree_patch_batch *batch, size_t points, scree_wide3 x)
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
SCREE_INLINE scree_mask sweep_points(const scree_pass *pass, scree_patch_batch *batch,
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
SCREE_INLINE scree_mask lands_flat(const scree_patch_batch *batch, size_t points)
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
SCREE_INLINE void sweep_until_settled(const scree_pass *pass, scree_patch_batch *batch,
                                      size_t points, bool anchored, progress *state,
                                      const scree_softness *softness, scree_lanes closed_below)
{
    scree_mask unsettled = in_impact(batch->ceiling);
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

/* Sets the ceiling of the lanes that this sub-step will stop from a high speed. */
SCREE_INLINE void note_strikes(const scree_pass *pass, scree_patch_batch *batch, size_t points,
                               scree_wide3 x)
{
    scree_lanes warm = total_impulse(batch, points);
    scree_mask struck = ints_splat(0);
    for (size_t k = 0; k < points; k++) {
        scree_lanes separation = batch->points[k].separation;
        scree_lanes speed = point_speed(batch, points, k, x);
        struck |= strikes(speed, separation + speed * pass->step->substep,
                          arrives(pass, separation, warm));
    }
    batch->ceiling = lanes_select(struck, warm, lanes_splat(SCREE_NO_CEILING));
}

/* Keeps what a bounce needs to undo this pass. */
SCREE_INLINE void note_start(const scree_pass *pass, const scree_patch_batch *batch,
                             scree_patch_extras *extras, size_t points, scree_wide3 x)
{
    scree_lanes least_speed = lanes_splat(SCREE_HUGE);
    for (size_t k = 0; k < points; k++) {
        extras->points[k].warm = batch->points[k].impulse;
        extras->points[k].before = batch->points[k].separation;
        least_speed = lanes_min(least_speed, point_speed(batch, points, k, x));
    }
    extras->contact.undoable = may_bounce(least_speed, total_impulse(batch, points),
                                          pass->step->settings.restitution_threshold);
}

SCREE_INLINE void solve_batch(const scree_pass *pass, scree_patch_batch *batch,
                              scree_patch_extras *extras, size_t points, bool anchored)
{
    scree_two_bodies two = gather_two(pass, pass->motions.velocity, batch, anchored);
    progress state = project(batch, points, &two);
    if (batch->idle) {
        if (stays_open(batch, points, state.x, pass->step->substep)) {
            return;
        }
        SCREE_WIDE(scree_wake_patches)(pass, batch, points, anchored);
    }
    batch->ceiling = lanes_splat(SCREE_NO_CEILING);
    if (SCREE_RARELY(any_closes_fast(batch, points, state.x))) {
        note_strikes(pass, batch, points, state.x);
    }
    if (SCREE_RARELY(extras)) {
        note_start(pass, batch, extras, points, state.x);
    }
    sweep_until_settled(pass, batch, points, anchored, &state, &pass->softness[anchored],
                        lanes_zero());
    apply_sum(&two, batch, points, state.sum);
    scatter_two(pass->motions.velocity, batch, &two, anchored);
}

/* ---- Bouncing -------------------------------------------------------------------------------- */

static void undo_batch(const scree_pass *pass, scree_patch_batch *batch, scree_patch_extras *extras,
                       size_t points, bool anchored)
{
    scree_contact_extras *contact = &extras->contact;
    update_separations(pass, batch, points, anchored);
    scree_mask undoable = contact->undoable & lanes_positive(contact->restitution);
    scree_mask loaded = ints_splat(0);
    scree_lanes slop = batch_slop(pass, batch);
    scree_wide3 sum = wide3_zero();
    for (size_t k = 0; k < points; k++) {
        scree_batch_point *point = &batch->points[k];
        scree_point_extras *own = &extras->points[k];
        own->active = lanes_positive(point->impulse) | lanes_less(point->separation, slop);
        loaded |= lanes_positive(own->warm);
        scree_lanes excess =
            lanes_keep(undoable, lanes_max(point->impulse - own->warm, lanes_zero()));
        point->impulse -= excess;
        sum = add_point_impulse(sum, batch, points, k, -excess);
    }
    contact->pull = lanes_keep(~loaded, contact->full_pull);
    if (mask_any(lanes_less(sum.x, lanes_zero()))) {
        apply_sum_to(pass, pass->motions.velocity, batch, points, anchored, sum);
    }
}

/* Solves the inelastic problem on the active points, and applies that impulse 1 + e times. */
static bool bounce_batch(const scree_pass *pass, scree_patch_batch *batch,
                         scree_patch_extras *extras, size_t points, bool anchored)
{
    scree_contact_extras *contact = &extras->contact;
    scree_two_bodies two = gather_two(pass, pass->motions.velocity, batch, anchored);
    progress state = project(batch, points, &two);
    scree_lanes targets[SCREE_MAX_POINTS];
    scree_lanes warm = lanes_zero();
    scree_mask goes = ints_splat(0);
    for (size_t k = 0; k < points; k++) {
        const scree_point_extras *own = &extras->points[k];
        scree_lanes speed = point_speed(batch, points, k, state.x);
        scree_mask fast = own->active & fast_enough_to_bounce(contact, speed, pass->step);
        targets[k] = lanes_keep(fast, bounce_target(contact, speed,
                                                    own->before - batch->points[k].separation,
                                                    pass->step->substep));
        goes |= fast;
        warm += own->warm;
    }
    if (!mask_any(goes)) {
        return false;
    }

    scree_lanes impulses[SCREE_MAX_POINTS] = {0};
    scree_mask changing = goes;
    for (int sweep = 0; sweep < (points > 1 ? SCREE_IMPACT_SWEEPS : 1) && mask_any(changing);
         sweep++) {
        changing = ints_splat(0);
        for (size_t k = 0; k < points; k++) {
            scree_lanes mass = batch->points[k].mass;
            scree_lanes change = lanes_max(
                mass * (targets[k] - point_speed(batch, points, k, state.x)), -impulses[k]);
            change = lanes_keep(goes & extras->points[k].active, change);
            impulses[k] += change;
            push_point(&state, batch, points, k, change);
            changing |= lanes_greater(lanes_abs(change), SCREE_IMPACT_TOLERANCE * mass);
        }
    }
    scree_lanes factor = 1 + contact->restitution;
    for (size_t k = 0; k < points; k++) {
        batch->points[k].total += impulses[k] * factor;
    }
    scree_wide3 sum = wide3_scale(state.sum, factor);
    apply_sum_to(pass, pass->motions.velocity, batch, points, anchored, sum);
    apply_sum_to(pass, pass->motions.previous, batch, points, anchored, sum);
    contact->bounced += sum.x;
    contact->pull = lanes_keep(~goes, contact->pull);
    batch->ceiling = lanes_select(goes, warm, batch->ceiling);
    return true;
}

/* ---- Relaxing -------------------------------------------------------------------------------- */

SCREE_INLINE void solve_twist(scree_patch_batch *batch, size_t points, scree_two_bodies *two,
                              scree_lanes limit)
{
    scree_batch_spread *spread = batch_spread(batch, points);
    scree_lanes most = limit * spread->twist_arm;
    scree_lanes spin = wide3_dot(wide3_sub(two->b.angular, two->a.angular), batch->normal);
    scree_lanes twist = lanes_clamp(spread->twist - spread->twist_mass * spin, -most, most);
    turn_two(two, batch, wide3_scale(batch->normal, twist - spread->twist));
    spread->twist = twist;
}

/* Sticking takes the exact 2 x 2 solve. Sliding takes a scalar mass, since the matrix would turn
 * the friction away from the slip. */
SCREE_INLINE void solve_friction(scree_patch_batch *batch, const scree_lanes slip[2],
                                 scree_lanes limit, scree_lanes change[2])
{
    const scree_lanes *mass = batch->friction_mass;
    scree_lanes *friction = batch->friction;
    scree_lanes first = friction[0] - (mass[0] * slip[0] + mass[1] * slip[1]);
    scree_lanes second = friction[1] - (mass[1] * slip[0] + mass[2] * slip[1]);
    scree_mask slides = lanes_greater(first * first + second * second, limit * limit);

    scree_lanes sliding[2] = {friction[0] - batch->sliding_mass * slip[0],
                              friction[1] - batch->sliding_mass * slip[1]};
    scree_lanes factor = within_limit(sliding[0] * sliding[0] + sliding[1] * sliding[1], limit);
    first = lanes_select(slides, sliding[0] * factor, first);
    second = lanes_select(slides, sliding[1] * factor, second);
    change[0] = first - friction[0];
    change[1] = second - friction[1];
    friction[0] = first;
    friction[1] = second;
    batch->total_friction[0] += first;
    batch->total_friction[1] += second;
}

/* Solves friction as if the points' `sum` had been applied, then applies both. */
SCREE_INLINE void grip_and_push(scree_patch_batch *batch, size_t points, scree_two_bodies *two,
                                scree_wide3 sum, scree_lanes limit, bool planar)
{
    scree_wide3 velocity = centre_velocity(batch, two);
    scree_lanes slip[2] = {wide3_dot(velocity, batch->tangent) + batch->slip_by_push[0] * sum.x,
                           wide3_dot(velocity, second_tangent(batch)) +
                               batch->slip_by_push[1] * sum.x};
    if (points > 1) {
        const scree_batch_spread *spread = batch_spread(batch, points);
        slip[0] += spread->slip_by_turn[0][0] * sum.y + spread->slip_by_turn[0][1] * sum.z;
        slip[1] += spread->slip_by_turn[1][0] * sum.y + spread->slip_by_turn[1][1] * sum.z;
    }
    slip[1] = planar ? lanes_zero() : slip[1];
    scree_lanes friction[2];
    solve_friction(batch, slip, limit, friction);
    scree_wide3 impulse =
        wide3_add_scaled(in_tangent_plane(batch, friction[0], friction[1]), batch->normal, sum.x);
    push_two(two, batch, impulse, in_tangent_plane(batch, sum.y, sum.z), points > 1);
}

/* Keeps what is above the ceiling out of the next warm start. */
SCREE_INLINE void drop_impact(const scree_pass *pass, scree_patch_batch *batch,
                              scree_patch_extras *extras, size_t points, bool anchored)
{
    scree_mask impact = in_impact(batch->ceiling);
    scree_lanes total = total_impulse(batch, points);
    scree_lanes kept = lanes_min(total, batch->ceiling);
    scree_lanes pressed = extras ? total + extras->contact.bounced : total;
    scree_lanes lost_normal = lanes_keep(impact, 1 - kept / (total + SCREE_TINY));
    scree_lanes lost = lanes_keep(impact, 1 - kept / (pressed + SCREE_TINY));
    scree_wide3 sum = wide3_zero();
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        scree_lanes dropped = batch->points[k].impulse * lost_normal;
        batch->points[k].impulse -= dropped;
        sum = add_point_impulse(sum, batch, points, k, dropped);
    }
    const scree_lanes friction[2] = {batch->friction[0] * lost, batch->friction[1] * lost};
    batch->friction[0] -= friction[0];
    batch->friction[1] -= friction[1];
    scree_lanes twist = lanes_zero();
    if (points > 1) {
        twist = batch_spread(batch, points)->twist * lost;
        batch_spread(batch, points)->twist -= twist;
    }
    scree_two_bodies two = gather_two(pass, pass->motions.previous, batch, anchored);
    push_all(&two, batch, points, sum, friction, twist);
    if (extras) {
        scree_wide3 rolling = wide3_scale(extras->contact.rolling, lost);
        turn_two(&two, batch, rolling);
        extras->contact.rolling = wide3_sub(extras->contact.rolling, rolling);
        extras->contact.bounced = lanes_zero();
    }
    scatter_two(pass->motions.previous, batch, &two, anchored);
}

SCREE_INLINE void store(const scree_pass *pass, const scree_patch_batch *batch, size_t points)
{
    float per_substep = pass->inverse_substep;
    float per_step = 1.0F / pass->step->dt;
    scree_lanes forces[SCREE_MAX_POINTS];
    scree_lanes means[SCREE_MAX_POINTS];
    SCREE_UNROLL
    for (size_t k = 0; k < SCREE_MAX_POINTS; k++) {
        forces[k] = k < points ? batch->points[k].impulse * per_substep : lanes_zero();
        means[k] = k < points ? batch->points[k].total * per_step : lanes_zero();
    }
    scree_lanes twist =
        points > 1 ? batch_spread(batch, points)->twist * per_substep : lanes_zero();
    scree_wide3 friction =
        in_tangent_plane(batch, batch->friction[0] * per_substep, batch->friction[1] * per_substep);
    scree_wide3 mean = in_tangent_plane(batch, batch->total_friction[0] * per_step,
                                        batch->total_friction[1] * per_step);
    mean = wide3_add_scaled(mean, batch->normal, (means[0] + means[1]) + (means[2] + means[3]));
    wide4_write(batch->records, offsetof(scree_manifold, friction), wide4_of(friction, twist));
    wide4_write(batch->records, offsetof(scree_manifold, mean_force), wide4_of(mean, lanes_zero()));
    wide4_write(batch->records, offsetof(scree_manifold, forces),
                (scree_wide4){forces[0], forces[1], forces[2], forces[3]});
    wide4_write(batch->records, offsetof(scree_manifold, mean_forces),
                (scree_wide4){means[0], means[1], means[2], means[3]});
}

/* A point that was brought to the surface within this sub-step is struck only now. `before` holds
 * the separations that the sub-step began with. */
SCREE_INLINE void note_late_strikes(const scree_pass *pass, scree_patch_batch *batch, size_t points,
                                    scree_wide3 x, const scree_lanes *before)
{
    scree_lanes slop = batch_slop(pass, batch);
    scree_mask struck = ints_splat(0);
    for (size_t k = 0; k < points; k++) {
        struck |= strikes(point_speed(batch, points, k, x),
                          batch->points[k].separation - 0.1F * slop, lanes_positive(before[k]));
    }
    batch->ceiling = lanes_select(struck, lanes_min(batch->ceiling, total_impulse(batch, points)),
                                  batch->ceiling);
}

SCREE_INLINE void relax_batch(const scree_pass *pass, scree_patch_batch *batch,
                              scree_patch_extras *extras, size_t points, bool anchored)
{
    scree_lanes before[SCREE_MAX_POINTS];
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        before[k] = batch->points[k].separation;
    }
    update_separations(pass, batch, points, anchored);
    if (batch->idle) {
        if (stays_open(batch, points, wide3_zero(), 0)) {
            return;
        }
        SCREE_WIDE(scree_wake_patches)(pass, batch, points, anchored);
    }
    scree_two_bodies two = gather_two(pass, pass->motions.velocity, batch, anchored);
    progress state = project(batch, points, &two);
    if (SCREE_RARELY(any_closes_fast(batch, points, state.x))) {
        note_late_strikes(pass, batch, points, state.x, before);
    }
    scree_mask impact = in_impact(batch->ceiling);
    scree_lanes closed_below =
        SCREE_RARELY(mask_any(impact)) ? lanes_keep(impact, batch_slop(pass, batch)) : lanes_zero();
    sweep_until_settled(pass, batch, points, anchored, &state, NULL, closed_below);
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        batch->points[k].total += batch->points[k].impulse;
    }

    scree_lanes pressed = total_impulse(batch, points);
    if (SCREE_RARELY(extras)) {
        pressed += extras->contact.bounced;
    }
    scree_lanes limit = batch->friction_coefficient * pressed;
    grip_and_push(batch, points, &two, state.sum, limit, pass->step->settings.planar);
    if (points > 1) {
        solve_twist(batch, points, &two, limit);
    }
    if (SCREE_RARELY(extras)) {
        turn_two(
            &two, batch,
            resist_rolling(&extras->contact, wide3_sub(two.b.angular, two.a.angular), pressed));
    }
    scatter_two(pass->motions.velocity, batch, &two, anchored);
    if (SCREE_RARELY(mask_any(impact))) {
        drop_impact(pass, batch, extras, points, anchored);
    }
}

/* ---- Runs ------------------------------------------------------------------------------------ */

SCREE_INLINE bool solve(const scree_pass *shared, const scree_run *run, size_t points)
{
    const scree_pass pass = *shared;
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        prefetch_bytes(patch_batch(run, index + PREFETCH_AHEAD, points),
                       SCREE_PATCH_BATCH_SIZE(points));
        solve_batch(&pass, patch_batch(run, index, points), patch_extras(run, index, points),
                    points, run->anchored);
    }
    return false;
}

SCREE_INLINE bool relax(const scree_pass *shared, const scree_run *run, size_t points)
{
    const scree_pass pass = *shared;
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        scree_patch_batch *batch = patch_batch(run, index, points);
        scree_patch_extras *extras = patch_extras(run, index, points);
        prefetch_bytes(patch_batch(run, index + PREFETCH_AHEAD, points),
                       SCREE_PATCH_BATCH_SIZE(points));
        relax_batch(&pass, batch, extras, points, run->anchored);
        if (pass.last) {
            store(&pass, batch, points);
        }
        if (pass.last && extras) {
            SCREE_WIDE(scree_store_rolling)
            (&extras->contact, batch->records, run->kind, pass.inverse_substep);
        }
    }
    return false;
}

static bool undo(const scree_pass *pass, const scree_run *run)
{
    size_t points = (size_t)kind_points(run->kind);
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        scree_patch_extras *extras = patch_extras(run, index, points);
        if (extras && extras->contact.bounces) {
            undo_batch(pass, patch_batch(run, index, points), extras, points, run->anchored);
        }
    }
    return false;
}

static bool bounce(const scree_pass *pass, const scree_run *run)
{
    size_t points = (size_t)kind_points(run->kind);
    bool any = false;
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        scree_patch_extras *extras = patch_extras(run, index, points);
        if (extras && extras->contact.bounces) {
            any |=
                bounce_batch(pass, patch_batch(run, index, points), extras, points, run->anchored);
        }
    }
    return any;
}

#define DEFINE_KERNELS(name, points)                                                               \
    static bool solve_##points(const scree_pass *pass, const scree_run *run)                       \
    {                                                                                              \
        return solve(pass, run, points);                                                           \
    }                                                                                              \
    static bool relax_##points(const scree_pass *pass, const scree_run *run)                       \
    {                                                                                              \
        return relax(pass, run, points);                                                           \
    }                                                                                              \
    const scree_kernels SCREE_WIDE(name) = {SCREE_PATCH_BATCH_SIZE(points),                        \
                                            SCREE_PATCH_EXTRAS_SIZE(points),                       \
                                            SCREE_WIDE(scree_prepare_patches),                     \
                                            {solve_##points, undo, bounce, relax_##points}}

DEFINE_KERNELS(scree_one_point_kernels, 1);
DEFINE_KERNELS(scree_two_point_kernels, 2);
DEFINE_KERNELS(scree_four_point_kernels, 4);
