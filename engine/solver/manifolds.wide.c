/* The two passes that every manifold gets in every sub-step: solve and relax. */
#include "solver/dents.h"
#include "solver/strain.h"

enum { PREFETCH_AHEAD = 16 / SCREE_LANES }; /* batches */

/* A manifold's deepest overlap, as far as it can lever other points. */
SCREE_INLINE scree_lanes levering_depth(const scree_manifold_batch *batch, size_t points)
{
    return points > 1 ? lanes_max(-least_separation(batch, points), lanes_zero()) : lanes_zero();
}

/* As a deep point gives way, it levers the others up. One that pushes across so small a gap has
 * landed. Were it rigid, the deep one would sink the more, and were it free to close its gap, the
 * body would keep that speed for ever. */
SCREE_INLINE scree_mask is_still_open(const scree_batch_point *point, scree_lanes depth)
{
    return lanes_greater(point->separation, lanes_keep(lanes_positive(point->impulse), depth));
}

/* Takes the points' impulses, and finds the lanes whose points are all closed. */
SCREE_INLINE void open_problem(point_problem *problem, const scree_manifold_batch *batch,
                               size_t points)
{
    problem->flat = ~ints_splat(0);
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        const scree_batch_point *point = &batch->points[k];
        problem->impulses[k] = point->impulse;
        problem->flat &= ~(lanes_positive(point->separation) & point_in_use(point->start));
    }
}

/* What one iteration leaves over changes with the order of the points, and so shakes a structure
 * whose joints gape, or keeps a body rocking on a narrow foot. A refined tier can afford more, and
 * so can the few faces that lie on what cannot move. */
SCREE_INLINE void solve_points(const scree_pass *pass, scree_manifold_batch *batch, size_t points,
                               progress *state, point_problem *problem, bool capped, bool anchored,
                               scree_mask live)
{
    int left =
        (points > 1 && pass->refined) || (points > 2 && anchored) ? SCREE_REFINED_ITERATIONS : 1;
    do {
        live &= iterate_points(pass, batch, points, state, problem, capped, live);
    } while (--left > 0 && mask_any(live));
}

SCREE_INLINE void solve_batch(const scree_pass *pass, scree_manifold_batch *batch,
                              const scree_wide_material *material, size_t points, bool anchored)
{
    /* What friction alone uses is left for the relaxing pass to fetch, which has memory idle. */
    const scree_manifold_batch *next =
        (const void *)((const char *)batch + PREFETCH_AHEAD * SCREE_MANIFOLD_BATCH_SIZE(points));
    const void *ahead = next->points;
    size_t size = SCREE_MANIFOLD_BATCH_SIZE(points) - sizeof *batch;
    prefetch_part(next, offsetof(scree_manifold_batch, friction_coefficient), 0, 2);
    scree_contact_spring spring =
        rigid_spring(pass, contact_softness(pass, points, anchored), batch->push_out);
    scree_lanes share = batch->share;
    scree_two_bodies two = gather_two(pass, pass->motions.velocity, batch, anchored);
    progress state = project(batch, points, &two);
    prefetch_part(next, offsetof(scree_manifold_batch, friction_coefficient), 1, 2);
    if (material && material->elastic) {
        hertz_spring(&spring, pass, material, least_separation(batch, points), state.x.x,
                     centre_mass(batch, points), load_speed(batch, points));
        share = lanes_select(elastic_lanes(material), lanes_splat(1), share);
    }
    point_problem problem;
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        scree_lanes separation = batch->points[k].separation;
        separation = lanes_select(lanes_positive(separation), separation, separation * share);
        problem.biases[k] = solve_bias(separation, &spring, pass);
    }
    scree_mask any_pushes = ints_splat(0);
    scree_mask all_land = ~ints_splat(0);
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        const scree_batch_point *point = &batch->points[k];
        scree_mask pushes = lanes_less(point_speed(batch, points, k, state.x), -problem.biases[k]);
        any_pushes |= pushes;
        all_land &= (pushes & lanes_positive(point->separation)) | ~point_in_use(point->start);
    }
    if (batch->idle) {
        if (!mask_any(any_pushes)) {
            return;
        }
        SCREE_WIDE(scree_weigh_manifolds)(pass, batch, points, anchored);
    }
    prefetch_part(ahead, size, 0, 2);
    open_problem(&problem, batch, points);
    problem.flat = (problem.flat & ~lanes_positive(batch->push_out)) | all_land;
    solve_points(pass, batch, points, &state, &problem, false, anchored, ~ints_splat(0));
    scree_wide3 sum = wide3_zero();
    scree_lanes depth = levering_depth(batch, points);
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        scree_batch_point *point = &batch->points[k];
        scree_lanes gap = lanes_keep(is_still_open(point, depth), point->separation);
        scree_lanes impulse = soften(problem.impulses[k], gap, &spring);
        sum = add_point_impulse(sum, batch, points, k, impulse - point->impulse);
        point->impulse = impulse;
    }
    prefetch_part(ahead, size, 1, 2);
    apply_sum(&two, batch, points, sum);
    scatter_two(pass->motions.velocity, batch, &two, anchored);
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
    spread->total_twist += twist;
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

/* The arms stay as the step began. But on a turntable the point under a body moves on, and so has
 * another velocity. This is the velocity at the centre with that added, as at the middle of the
 * sub-step. `parted` is how far B has moved from A. */
SCREE_INLINE scree_wide3 slip_of(const scree_pass *pass, const scree_manifold_batch *batch,
                                 const scree_two_bodies *two, scree_wide3 parted, bool anchored)
{
    scree_wide3 velocity = centre_velocity(batch, two);
    scree_wide3 spin = two->a.angular;
    scree_lanes turn = wide3_dot(spin, spin) * (pass->step->dt * pass->step->dt);
    scree_mask carries =
        lanes_greater(turn, lanes_splat(SCREE_LEAST_CARRYING_TURN * SCREE_LEAST_CARRYING_TURN));
    if (!mask_any(carries)) {
        return velocity;
    }
    if (!anchored) {
        /* It would drive a pair that does not turn slowly and as one. */
        scree_wide3 against = wide3_sub(two->b.angular, spin);
        carries &= lanes_less(wide3_dot(against, against), 0.01F * wide3_dot(spin, spin)) &
                   lanes_less(turn, lanes_splat(SCREE_LINEAR_TURN * SCREE_LINEAR_TURN));
    }
    scree_wide3 travel = wide3_sub(two->b.linear, two->a.linear);
    scree_wide3 moved = wide3_sub_scaled(parted, travel, lanes_splat(0.5F * pass->substep));
    return wide3_select(carries, wide3_add(velocity, wide3_cross(moved, spin)), velocity);
}

/* Solves friction, and applies it together with the points' `sum`. Neither sees the other's change:
 * if friction did, the two would be coupled one way only, and a tall pile would flutter. */
SCREE_INLINE void grip_and_push(scree_manifold_batch *batch, size_t points, scree_two_bodies *two,
                                scree_wide3 velocity, scree_wide3 sum, scree_lanes limit,
                                bool planar)
{
    const scree_lanes slip[2] = {wide3_dot(velocity, batch->tangent),
                                 planar ? lanes_zero()
                                        : wide3_dot(velocity, second_tangent(batch))};
    scree_lanes friction[2];
    solve_friction(batch, slip, limit, friction);
    scree_wide3 impulse =
        wide3_add_scaled(in_tangent_plane(batch, friction[0], friction[1]), batch->normal, sum.x);
    push_two(two, batch, impulse, in_tangent_plane(batch, sum.y, sum.z), points > 1);
}

/* Keeps the friction of a blow out of the next warm start. */
SCREE_INLINE void drop_friction(const scree_pass *pass, scree_manifold_batch *batch,
                                scree_wide_rolling *rolling, size_t points, bool anchored,
                                scree_lanes share)
{
    const scree_lanes friction[2] = {batch->friction[0] * share, batch->friction[1] * share};
    batch->friction[0] -= friction[0];
    batch->friction[1] -= friction[1];
    scree_lanes twist = lanes_zero();
    if (points > 1) {
        twist = batch_spread(batch, points)->twist * share;
        batch_spread(batch, points)->twist -= twist;
    }
    scree_two_bodies two = gather_two(pass, pass->motions.previous, batch, anchored);
    push_all(&two, batch, points, wide3_zero(), friction, twist);
    if (rolling) {
        turn_two(&two, batch, drop_rolling(rolling, share));
    }
    scatter_two(pass->motions.previous, batch, &two, anchored);
}

/* The next sub-step repeats the pull as it is then. */
static void cohere(const scree_pass *pass, scree_manifold_batch *batch,
                   scree_wide_material *material, const scree_blows *blows, size_t points,
                   bool anchored)
{
    scree_lanes parts[SCREE_MAX_POINTS];
    share_out(parts, batch, points, pull_of(material));
    for (size_t k = 0; k < points; k++) {
        batch->points[k].total -= parts[k];
    }
    scree_lanes change = update_bonds(material, least_separation(batch, points),
                                      blows ? blows_total(blows, points) : lanes_zero());
    if (mask_any(lanes_positive(lanes_abs(change)))) {
        push_evenly(pass, pass->motions.previous, batch, points, anchored, change);
    }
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
    if (points > 1) {
        scree_lanes mean_twist = batch_spread(batch, points)->total_twist * per_step;
        SCREE_UNROLL
        for (int lane = 0; lane < SCREE_LANES; lane++) {
            ((scree_cached_manifold *)batch->records[lane])->mean_twist = mean_twist[lane];
        }
    }
    wide4_write(batch->records, offsetof(scree_cached_manifold, forces),
                (scree_wide4){forces[0], forces[1], forces[2], forces[3]});
    wide4_write(batch->records, offsetof(scree_cached_manifold, mean_forces),
                (scree_wide4){means[0], means[1], means[2], means[3]});
}

/* Brings the separations up to date, which follow the shifts linearly. Returns the lanes that are
 * due to be struck, and tells those that are closed. */
SCREE_INLINE scree_mask follow_shifts(const scree_pass *pass, scree_manifold_batch *batch,
                                      size_t points, const scree_two_bodies *shifts,
                                      scree_mask *closed)
{
    scree_wide3 x = project(batch, points, shifts).x;
    scree_mask due = *closed = ints_splat(0);
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        scree_batch_point *point = &batch->points[k];
        scree_lanes separation = point->start + point_speed(batch, points, k, x);
        due |= falls_due(pass, separation, separation - point->separation);
        *closed |= ~lanes_positive(separation);
        point->separation = separation;
    }
    return due;
}

/* `parted` is how far B has moved from A. `blows` is NULL unless the batch was struck. */
SCREE_INLINE void relax_batch(const scree_pass *pass, scree_manifold_batch *batch,
                              scree_wide_rolling *rolling, const scree_wide_material *material,
                              const scree_blows *blows, scree_batch_state status, size_t points,
                              bool anchored, scree_wide3 parted)
{
    scree_two_bodies two = gather_two(pass, pass->motions.velocity, batch, anchored);
    progress state = project(batch, points, &two);
    point_problem problem;
    problem.flat = ~ints_splat(0);
    scree_lanes depth = levering_depth(batch, points);
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        const scree_batch_point *point = &batch->points[k];
        scree_mask open = is_still_open(point, depth);
        scree_mask waits =
            awaits_bounce(pass, status, point->impulse, point_speed(batch, points, k, state.x));
        problem.impulses[k] = point->impulse;
        problem.biases[k] = lanes_keep(open, relax_bias(point->separation, pass->inverse_substep));
        problem.caps[k] = relax_cap(point->impulse, open | waits);
        problem.flat &= ~waits & ~(open & point_in_use(point->start));
    }
    /* A spring is a force, and so is not relaxed. */
    solve_points(pass, batch, points, &state, &problem, true, anchored, ~elastic_lanes(material));
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        batch->points[k].impulse = problem.impulses[k];
        batch->points[k].total += problem.impulses[k];
    }

    scree_lanes blow = SCREE_RARELY(blows) ? blows_total(blows, points) : lanes_zero();
    scree_lanes pressed = total_impulse(batch, points) + blow;
    scree_lanes limit = batch->friction_coefficient * pressed;
    scree_wide3 velocity = slip_of(pass, batch, &two, parted, anchored);
    if (material && material->conveys) {
        velocity = wide3_add(velocity, material->surface_velocity);
    }
    grip_and_push(batch, points, &two, velocity, state.sum, limit, pass->step->settings.planar);
    if (points > 1) {
        solve_twist(batch, points, &two, limit);
    }
    if (rolling) {
        turn_two(&two, batch,
                 resist_rolling(rolling, wide3_sub(two.b.angular, two.a.angular), pressed));
    }
    scatter_two(pass->motions.velocity, batch, &two, anchored);
    if (SCREE_RARELY(blows)) {
        drop_friction(pass, batch, rolling, points, anchored, share_of_blow(blow, pressed));
    }
}

/* ---- Runs ------------------------------------------------------------------------------------ */

SCREE_INLINE uint32_t solve(const scree_pass *shared, const scree_run *run, size_t points)
{
    const scree_pass pass = *shared;
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        scree_manifold_batch *batch = manifold_batch(run, index, points);
        if (run->tensors) {
            prefetch_bytes(batch->tensors + PREFETCH_AHEAD, sizeof *batch->tensors);
        }
        solve_batch(&pass, batch, run_material(run, index), points, run->anchored);
    }
    return 0;
}

SCREE_INLINE uint32_t relax(const scree_pass *shared, scree_run *run, size_t points)
{
    const scree_pass pass = *shared;
    scree_wide_overlaps overlaps = {0};
    uint32_t due = 0;
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        scree_manifold_batch *batch = manifold_batch(run, index, points);
        scree_wide_rolling *rolling = run->rolling ? &run->rolling[index] : NULL;
        scree_wide_material *material = run_material(run, index);
        const scree_blows *blows = run->states[index].struck ? run_blows(run, index, points) : NULL;
        prefetch_bytes(&manifold_batch(run, index + 1, points)->friction_coefficient,
                       sizeof *batch - offsetof(scree_manifold_batch, friction_coefficient));
        if (rolling) {
            prefetch_bytes(rolling + 1, sizeof *rolling);
        }
        if (pass.last) {
            prefetch_records(batch->records, offsetof(scree_cached_manifold, friction),
                             offsetof(scree_cached_manifold, points));
        }
        scree_two_bodies shifts = gather_shifts(&pass, batch, run->anchored, pass.elapsed);
        scree_mask closed;
        due |= set_due(&run->states[index], follow_shifts(&pass, batch, points, &shifts, &closed));
        if (SCREE_RARELY(batch->turns)) {
            SCREE_WIDE(scree_turn_manifolds)(shared, batch, points, run->anchored, &shifts);
        } else if (batch->idle && mask_any(closed)) {
            SCREE_WIDE(scree_weigh_manifolds)(shared, batch, points, run->anchored);
        }
        if (!batch->idle) {
            relax_batch(&pass, batch, rolling, material, blows, run->states[index], points,
                        run->anchored, wide3_sub(shifts.b.linear, shifts.a.linear));
        }
        if (material && material->coheres) {
            cohere(shared, batch, material, blows, points, run->anchored);
        }
        if (pass.last) {
            store(&pass, batch, points);
        }
        if (pass.last && !batch->idle) {
            scree_thinner thinner =
                gather_thinner(&pass, batch->head.a, batch->head.b, run->anchored);
            note_overlaps(&overlaps, &thinner, least_separation(batch, points),
                          total_impulse(batch, points), run_live_lanes(run, index));
            store_sag(batch, points, thinner.size);
        }
        if (pass.last && rolling) {
            store_rolling(rolling, bonds_of(material), &pass, run, batch->records);
        }
    }
    if (pass.last) {
        sum_overlaps(&run->overlaps, &overlaps);
        run->overlaps.face_count = points == SCREE_MAX_POINTS ? overlaps.count : 0;
    }
    return due;
}

#define DEFINE_KERNELS(name, points)                                                               \
    static uint32_t solve_##points(const scree_pass *pass, scree_run *run)                         \
    {                                                                                              \
        return solve(pass, run, points);                                                           \
    }                                                                                              \
    static uint32_t relax_##points(const scree_pass *pass, scree_run *run)                         \
    {                                                                                              \
        return relax(pass, run, points);                                                           \
    }                                                                                              \
    const scree_kernels SCREE_WIDE(name) = {                                                       \
        .lanes = SCREE_LANES,                                                                      \
        .batch_size = SCREE_MANIFOLD_BATCH_SIZE(points),                                           \
        .blows_size = SCREE_BLOWS_SIZE(points),                                                    \
        .tensors_size = sizeof(scree_tensors),                                                     \
        .rolling_size = sizeof(scree_wide_rolling),                                                \
        .material_size = sizeof(scree_wide_material),                                              \
        .passes = {[SCREE_PASS_PREPARE] = SCREE_WIDE(scree_prepare_manifolds),                     \
                   [SCREE_PASS_IMPACT] = SCREE_WIDE(scree_strike_manifolds),                       \
                   [SCREE_PASS_SOLVE] = solve_##points,                                            \
                   [SCREE_PASS_RELAX] = relax_##points,                                            \
                   [SCREE_PASS_MEASURE] = SCREE_WIDE(scree_measure_manifolds)}}

DEFINE_KERNELS(scree_one_point_kernels, 1);
DEFINE_KERNELS(scree_two_point_kernels, 2);
DEFINE_KERNELS(scree_four_point_kernels, 4);
