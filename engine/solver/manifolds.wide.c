/* The two passes that every manifold gets in every sub-step: solve and relax. */
#include "solver/manifold_steps.h"

enum { PREFETCH_AHEAD = 2 }; /* batches */

/* Sets the ceiling of the lanes that this sub-step will stop from a high speed. */
SCREE_INLINE void note_strikes(const scree_pass *pass, scree_manifold_batch *batch, size_t points,
                               scree_wide3 x)
{
    scree_lanes warm = lanes_abs(batch->head.ceiling);
    scree_mask struck = ints_splat(0);
    for (size_t k = 0; k < points; k++) {
        scree_lanes separation = batch->points[k].separation;
        scree_lanes speed = point_speed(batch, points, k, x);
        struck |= strikes(speed, separation + speed * pass->step->substep,
                          arrives(pass, separation, warm));
    }
    batch->head.ceiling = lower_ceiling(batch->head.ceiling, struck);
}

/* Keeps what a bounce needs to undo this pass. */
SCREE_INLINE void note_start(const scree_pass *pass, const scree_manifold_batch *batch,
                             scree_manifold_extras *extras, size_t points, scree_wide3 x)
{
    scree_mask undoable = ~lanes_positive(total_impulse(batch, points));
    for (size_t k = 0; k < points; k++) {
        const scree_batch_point *point = &batch->points[k];
        extras->points[k].warm = point->impulse;
        extras->points[k].before = point->separation;
        undoable |= may_bounce(&extras->points[k], point_speed(batch, points, k, x), point->mass,
                               pass->step);
    }
    extras->contact.undoable = undoable;
}

SCREE_INLINE void solve_batch(const scree_pass *pass, scree_manifold_batch *batch,
                              scree_manifold_extras *extras, size_t points, bool anchored)
{
    scree_two_bodies two = gather_two(pass, pass->motions.velocity, batch, anchored);
    progress state = project(batch, points, &two);
    if (batch->idle) {
        if (stays_open(batch, points, state.x, pass->step->substep)) {
            return;
        }
        SCREE_WIDE(scree_wake_manifolds)(pass, batch, points, anchored);
    }
    batch->head.ceiling = raised_ceiling(total_impulse(batch, points));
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

uint32_t SCREE_WIDE(scree_solve_manifolds_again)(const scree_pass *pass, const scree_run *run,
                                                 uint32_t index, scree_mask shaken)
{
    size_t points = (size_t)kind_points(run->kind);
    scree_manifold_batch *batch = manifold_batch(run, index, points);
    scree_lanes old[SCREE_MAX_POINTS];
    for (size_t k = 0; k < points; k++) {
        old[k] = batch->points[k].impulse;
    }
    if (batch->idle) {
        solve_batch(pass, batch, manifold_extras(run, index, points), points, run->anchored);
    } else {
        scree_two_bodies two = gather_two(pass, pass->motions.velocity, batch, run->anchored);
        progress state = project(batch, points, &two);
        sweep_until_settled(pass, batch, points, run->anchored, &state,
                            &pass->softness[run->anchored], lanes_zero());
        apply_sum(&two, batch, points, state.sum);
        scatter_two(pass->motions.velocity, batch, &two, run->anchored);
    }
    return batch->idle ? 0 : join_impact(batch, points, old, shaken);
}

/* ---- Relaxing -------------------------------------------------------------------------------- */

SCREE_INLINE void solve_twist(scree_manifold_batch *batch, size_t points, scree_two_bodies *two,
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
SCREE_INLINE void solve_friction(scree_manifold_batch *batch, const scree_lanes slip[2],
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
SCREE_INLINE void grip_and_push(scree_manifold_batch *batch, size_t points, scree_two_bodies *two,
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
SCREE_INLINE void drop_impact(const scree_pass *pass, scree_manifold_batch *batch,
                              scree_manifold_extras *extras, size_t points, bool anchored)
{
    scree_mask impact = in_impact(batch->head.ceiling);
    scree_lanes total = total_impulse(batch, points);
    scree_lanes kept = lanes_min(total, lanes_abs(batch->head.ceiling));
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

SCREE_INLINE void store(const scree_pass *pass, const scree_manifold_batch *batch, size_t points)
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
    wide4_write(batch->records, offsetof(scree_cached_manifold, friction),
                wide4_of(friction, twist));
    wide4_write(batch->records, offsetof(scree_cached_manifold, mean_force),
                wide4_of(mean, lanes_zero()));
    wide4_write(batch->records, offsetof(scree_cached_manifold, forces),
                (scree_wide4){forces[0], forces[1], forces[2], forces[3]});
    wide4_write(batch->records, offsetof(scree_cached_manifold, mean_forces),
                (scree_wide4){means[0], means[1], means[2], means[3]});
}

SCREE_INLINE void relax_batch(const scree_pass *pass, scree_manifold_batch *batch,
                              scree_manifold_extras *extras, size_t points, bool anchored)
{
    scree_lanes before[SCREE_MAX_POINTS];
    if (!catch_up(pass, batch, points, anchored, before)) {
        return;
    }
    scree_two_bodies two = gather_two(pass, pass->motions.velocity, batch, anchored);
    progress state = project(batch, points, &two);
    if (SCREE_RARELY(any_closes_fast(batch, points, state.x))) {
        note_late_strikes(pass, batch, points, state.x, before);
    }
    scree_mask impact = in_impact(batch->head.ceiling);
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

/* A block is relaxed from the cache, so memory is idle meanwhile. The next block's batches lie
 * about this far on, and are fetched now for its solve pass. */
SCREE_INLINE void prefetch_next_block(const void *from, size_t size)
{
    enum { BLOCK_BYTES = 384 << 10 };
    SCREE_UNROLL
    for (size_t done = 0; done < size; done += SCREE_CACHE_LINE) {
        __builtin_prefetch((const char *)from + BLOCK_BYTES + done, 0, 1);
    }
}

/* ---- Runs ------------------------------------------------------------------------------------ */

SCREE_INLINE bool solve(const scree_pass *shared, const scree_run *run, size_t points)
{
    const scree_pass pass = *shared;
    scree_mask struck = ints_splat(0);
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        scree_manifold_batch *batch = manifold_batch(run, index, points);
        prefetch_bytes(manifold_batch(run, index + PREFETCH_AHEAD, points),
                       SCREE_MANIFOLD_BATCH_SIZE(points));
        if (run->tensors) {
            prefetch_bytes(batch->tensors + PREFETCH_AHEAD, sizeof *batch->tensors);
        }
        solve_batch(&pass, batch, manifold_extras(run, index, points), points, run->anchored);
        struck |= in_impact(batch->head.ceiling);
    }
    return mask_any(struck);
}

SCREE_INLINE bool relax(const scree_pass *shared, const scree_run *run, size_t points)
{
    const scree_pass pass = *shared;
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        scree_manifold_batch *batch = manifold_batch(run, index, points);
        scree_manifold_extras *extras = manifold_extras(run, index, points);
        prefetch_next_block(batch, SCREE_MANIFOLD_BATCH_SIZE(points));
        if (run->tensors) {
            prefetch_next_block(batch->tensors, sizeof *batch->tensors);
        }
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

#define DEFINE_KERNELS(name, points)                                                               \
    static bool solve_##points(const scree_pass *pass, const scree_run *run)                       \
    {                                                                                              \
        return solve(pass, run, points);                                                           \
    }                                                                                              \
    static bool relax_##points(const scree_pass *pass, const scree_run *run)                       \
    {                                                                                              \
        return relax(pass, run, points);                                                           \
    }                                                                                              \
    const scree_kernels SCREE_WIDE(name) = {                                                       \
        .batch_size = SCREE_MANIFOLD_BATCH_SIZE(points),                                           \
        .extras_size = SCREE_MANIFOLD_EXTRAS_SIZE(points),                                         \
        .tensors_size = sizeof(scree_tensors),                                                     \
        .prepare = SCREE_WIDE(scree_prepare_manifolds),                                            \
        .passes = {solve_##points, SCREE_WIDE(scree_undo_manifolds),                               \
                   SCREE_WIDE(scree_bounce_manifolds), relax_##points},                            \
        .absorb = SCREE_WIDE(scree_absorb_in_manifolds)}

DEFINE_KERNELS(scree_one_point_kernels, 1);
DEFINE_KERNELS(scree_two_point_kernels, 2);
DEFINE_KERNELS(scree_four_point_kernels, 4);
