/* Contacts between two dynamic spheres. A normal impulse cannot turn a sphere and its inertia is a
 * scalar, so a batch is small, and the biased pass never touches the spins. */
#include "solver/impact_pass.h"
#include "solver/materials.h"
#include "solver/strain.h"

/* A solid sphere's inverse inertia is this times its inverse mass over its radius squared. */
#define INVERSE_INERTIA 2.5F

enum { PREFETCH_AHEAD = 32 / SCREE_LANES }; /* batches */

/* In the order of use: the biased pass reads only up to `start`. */
typedef struct sphere_batch {
    scree_contact_head head;
    scree_wide3 normal;
    scree_lanes separation, impulse, push_out;

    scree_lanes start; /* the separation at the start of the step */
    scree_lanes friction_coefficient;
    scree_wide3 friction;
    scree_wide3 total; /* of all impulses in the step */
    void *records[SCREE_LANES];
} sphere_batch;

_Static_assert(sizeof(sphere_batch) <= 18 * sizeof(scree_lanes), "a pile streams these");

typedef struct sphere_pair {
    scree_wide_velocity a, b;
} sphere_pair;

SCREE_INLINE sphere_pair gather_spheres(const scree_velocity *velocities, const sphere_batch *batch)
{
    return (sphere_pair){gather_velocity(velocities, batch->head.a),
                         gather_velocity(velocities, batch->head.b)};
}

SCREE_INLINE void scatter_spheres(scree_velocity *velocities, const sphere_batch *batch,
                                  const sphere_pair *spheres)
{
    scatter_velocity(velocities, batch->head.a, &spheres->a);
    scatter_velocity(velocities, batch->head.b, &spheres->b);
}

/* B gets `impulse`, whose part across the normal is `friction`, and A the opposite. */
SCREE_INLINE void push(sphere_pair *spheres, scree_wide3 normal, scree_wide3 impulse,
                       scree_wide3 friction)
{
    scree_wide3 twist = wide3_cross(normal, friction);
    scree_lanes shared = INVERSE_INERTIA / (spheres->a.radius * spheres->b.radius);
    spheres->a.linear = wide3_sub_scaled(spheres->a.linear, impulse, spheres->a.inverse_mass);
    spheres->b.linear = wide3_add_scaled(spheres->b.linear, impulse, spheres->b.inverse_mass);
    spheres->a.angular = wide3_sub_scaled(spheres->a.angular, twist,
                                          shared * spheres->a.inverse_mass * spheres->b.radius);
    spheres->b.angular = wide3_sub_scaled(spheres->b.angular, twist,
                                          shared * spheres->b.inverse_mass * spheres->a.radius);
}

SCREE_INLINE scree_lanes inverse_inertia(const scree_wide_velocity *ball)
{
    return INVERSE_INERTIA * ball->inverse_mass / (ball->radius * ball->radius);
}

SCREE_INLINE void turn(sphere_pair *spheres, scree_wide3 impulse)
{
    spheres->a.angular =
        wide3_sub_scaled(spheres->a.angular, impulse, inverse_inertia(&spheres->a));
    spheres->b.angular =
        wide3_add_scaled(spheres->b.angular, impulse, inverse_inertia(&spheres->b));
}

/* The linear rows alone, for impulses along the normal. */
typedef struct two_centres {
    scree_wide4 a, b;
    scree_lanes speed; /* along the normal; or of shifts, how far they have parted */
} two_centres;

SCREE_INLINE two_centres gather_centres(const scree_velocity *from, const sphere_batch *batch)
{
    scree_wide4 a = gather_linear(from, batch->head.a);
    scree_wide4 b = gather_linear(from, batch->head.b);
    return (two_centres){a, b, wide3_dot(wide3_sub(wide3_of(b), wide3_of(a)), batch->normal)};
}

/* `masses` are velocities, whose rows hold the inverse masses. */
SCREE_INLINE void push_centres(scree_velocity *to, const sphere_batch *batch,
                               const two_centres *centres, const two_centres *masses,
                               scree_lanes impulse)
{
    scree_wide4 a = centres->a;
    scree_wide4 b = centres->b;
    scree_wide3 normal = batch->normal;
    scatter_linear(to, batch->head.a,
                   wide4_of(wide3_sub_scaled(wide3_of(a), normal, impulse * masses->a.w), a.w));
    scatter_linear(to, batch->head.b,
                   wide4_of(wide3_add_scaled(wide3_of(b), normal, impulse * masses->b.w), b.w));
}

/* ---- Preparing ------------------------------------------------------------------------------- */

/* The offset at the moment of impact, or of closest approach: the normal there neither deflects a
 * near miss nor misdirects a glancing hit. The time of impact is the smaller root of
 * |offset + velocity t|^2 = radii^2. */
SCREE_INLINE scree_wide3 look_ahead(scree_wide3 offset, scree_wide3 velocity, scree_lanes radii,
                                    float dt)
{
    scree_lanes closing = -wide3_dot(offset, velocity);
    scree_lanes speed_square = wide3_dot(velocity, velocity);
    scree_lanes excess = wide3_dot(offset, offset) - radii * radii;
    scree_lanes root =
        lanes_sqrt(lanes_max(closing * closing - speed_square * excess, lanes_zero()));
    scree_lanes time = lanes_clamp((closing - root) / (speed_square + SCREE_TINY), lanes_zero(),
                                   lanes_splat(SCREE_LOOK_AHEAD_STEPS * dt));
    return wide3_add_scaled(offset, velocity, time);
}

/* Returns the lanes that are due to be struck. */
SCREE_INLINE scree_mask prepare_geometry(const scree_pass *pass, sphere_batch *batch)
{
    const scree_rows *rows = &pass->bodies->rows;
    sphere_pair spheres = gather_spheres(rows->velocity, batch);
    scree_wide3 offset = gather_offset(rows, batch->head.a, batch->head.b);
    scree_wide3 velocity = wide3_sub(spheres.b.linear, spheres.a.linear);
    scree_lanes radii = spheres.a.radius + spheres.b.radius;
    scree_wide3 ahead = look_ahead(offset, velocity, radii, pass->step->dt);
    batch->normal = wide3_unit_or(ahead, wide3_length(ahead), wide3_splat(vec3(0, 1, 0)));
    batch->start = wide3_dot(offset, batch->normal) - radii;
    if (pass->step->settings.planar) {
        scree_mask useless;
        scree_lanes stretch = flatten_normal(&batch->normal, &useless);
        batch->start = lanes_select(useless, lanes_splat(SCREE_UNUSED), batch->start * stretch);
    }
    batch->separation = batch->start;
    batch->push_out = push_out_for(pass, lanes_min(spheres.a.radius, spheres.b.radius));
    batch->friction_coefficient = gather_surface(rows, batch->head.a).friction_root *
                                  gather_surface(rows, batch->head.b).friction_root;
    return falls_due(pass, batch->start, wide3_dot(velocity, batch->normal) * pass->substep);
}

static uint32_t prepare(const scree_pass *pass, scree_run *run)
{
    uint32_t due = 0;
    sphere_batch *batches = run->batches;
    list_contacts(run, 0, &batches->head, batches->records);
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        sphere_batch *batch = batches + index;
        prefetch_bytes(batch + PREFETCH_AHEAD, sizeof *batch);
        if (index + 1 < run_batch_count(run)) {
            list_contacts(run, index + 1, &batch[1].head, batch[1].records);
        }
        due |= set_due(&run->states[index], prepare_geometry(pass, batch));
        scree_wide3 warm = wide3_of(wide4_read((const void *const *)batch->records, 0));
        warm = wide3_scale(warm, lanes_splat(pass->warm_time));
        scree_lanes along = wide3_dot(warm, batch->normal);
        batch->impulse = lanes_max(along, lanes_zero());
        batch->friction = wide3_sub_scaled(warm, batch->normal, along);
        batch->total = wide3_zero();
    }
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        sphere_batch *batch = (sphere_batch *)run->batches + index;
        sphere_pair spheres = gather_spheres(pass->motions.velocity, batch);
        if (pass->refined) {
            batch->push_out =
                eased_push_out(pass, batch->push_out, batch->start,
                               batch->impulse * (spheres.a.inverse_mass + spheres.b.inverse_mass),
                               0.5F / lanes_min(spheres.a.radius, spheres.b.radius),
                               contact_softness(pass, 1, false));
        }
        run->overlaps.uneven |=
            mask_any(are_uneven(spheres.a.inverse_mass, spheres.b.inverse_mass));
        scree_lanes impulse = batch->impulse;
        if (run->rolling) {
            scree_wide_rolling *rolling = &run->rolling[index];
            load_rolling(rolling, pass, run, &batch->head, batch->records,
                         inverse_inertia(&spheres.a) + inverse_inertia(&spheres.b));
            turn(&spheres, rolling->impulse);
        }
        if (run_material(run, index)) {
            SCREE_WIDE(scree_load_material)
            (pass, run, index, &batch->head, batch->records, &batch->friction_coefficient);
            bond_touching(run_material(run, index), batch->start);
            impulse -= pull_of(run_material(run, index));
        }
        push(&spheres, batch->normal, wide3_add_scaled(batch->friction, batch->normal, impulse),
             batch->friction);
        scatter_spheres(pass->motions.velocity, batch, &spheres);
    }
    return due;
}

/* ---- The passes ------------------------------------------------------------------------------ */

static uint32_t strike(const scree_pass *pass, const scree_run *run, uint32_t index, uint32_t lanes,
                       uint32_t shaken)
{
    const scree_motions *motions = &pass->motions;
    sphere_batch *batch = (sphere_batch *)run->batches + index;
    two_centres before = gather_centres(motions->previous, batch);
    two_centres shifts = gather_centres(motions->shift, batch);
    scree_mask live = mask_from_bits(lanes);
    scree_lanes was = batch->separation;
    scree_lanes moved = batch->start + shifts.speed;
    scree_lanes mass = 1.0F / (before.a.w + before.b.w);
    scree_wide3 velocity = wide3_sub(wide3_of(before.b), wide3_of(before.a));
    scree_mask rattling = is_lively(pass, wide3_dot(velocity, velocity)) &
                          moves_fast(pass, before.speed, mass, batch->impulse);
    if (run->states[index].struck) {
        rattling |= has_bounced(pass, run_blows(run, index, 1), mass, batch->impulse);
    }
    const scree_wide_material *material = run_material(run, index);
    scree_mask hard = ~yields(pass, material, was, before.speed, mass);
    rattling = set_rattling(pass, &run->states[index], lanes, rattling & hard, &batch->push_out);
    batch->separation = lanes_select(live, separation_for_soft_step(moved, was, rattling), was);
    live &= hard;
    if (!run->states[index].struck &&
        !mask_any(live & may_arrive(pass, was, moved, before.speed))) {
        return 0;
    }
    two_centres now = gather_centres(motions->velocity, batch);
    scree_approach point = approach_of(pass, was, moved, before.speed, now.speed - before.speed);
    point.load = batch->impulse;
    point.mass = mass;
    scree_blows *blows = open_blows(run, index, 1);
    scree_point_blow old = blows->points[0];

    scree_lanes bounce = lanes_zero();
    scree_lanes left = lanes_zero();
    scree_mask bouncing = live & mask_from_bits(run->states[index].bouncy);
    if (mask_any(bouncing)) {
        bouncing &= bounces(pass, &point);
        left = share_left(&point);
        bounce = lanes_keep(bouncing, (1 + restitution_of(pass, &batch->head, material)) *
                                          point.mass * -speed_at_arrival(&point, left));
    }
    scree_mask stopping =
        live & ~bouncing & ~rattling &
        (is_struck(pass, &point, mask_from_bits(shaken)) | lanes_positive(old.impulse + old.lift));
    scree_lanes lift = lanes_select(
        stopping, point_impulse(old.lift, point.mass, point.room, lanes_splat(pass->seating)),
        old.lift);
    scree_mask touches = arrives(point.room, point.speed) | lanes_positive(old.impulse + lift);
    scree_lanes impulse = lanes_select(
        stopping & touches, point_impulse(old.impulse, point.mass, point.speed, lanes_zero()),
        old.impulse);
    blows->points[0] = (scree_point_blow){impulse, lift};
    blows->bounced += bounce;

    scree_lanes kick = impulse - old.impulse + bounce;
    scree_lanes move = lift - old.lift + bounce * left;
    scree_lanes change = lanes_abs(kick) + lanes_abs(move);
    if (mask_any(lanes_positive(change))) {
        push_centres(motions->velocity, batch, &now, &now, kick);
        push_centres(motions->previous, batch, &before, &now, kick);
        push_centres(motions->shift, batch, &shifts, &now, (move - kick) * pass->substep);
    }
    return mask_bits(bouncing | is_felt(pass, change, point.mass));
}

static uint32_t impact(const scree_pass *pass, scree_run *run)
{
    return strike_run(pass, run,
                      (scree_striker){sizeof(sphere_batch), SCREE_BLOWS_SIZE(1), strike});
}

/* A `plain` run has no rolling resistance, and so no materials. It gets code of its own. */
SCREE_INLINE void solve_run(const scree_pass *shared, scree_run *run, bool plain)
{
    const scree_pass pass = *shared;
    scree_velocity *velocities = pass.motions.velocity;
    scree_softness softness = contact_softness(&pass, 1, false);
    for (uint32_t index = 0, count = run_batch_count(run); index < count; index++) {
        sphere_batch *batch = (sphere_batch *)run->batches + index;
        prefetch_bytes(batch + PREFETCH_AHEAD, offsetof(sphere_batch, start));
        two_centres centres = gather_centres(velocities, batch);
        scree_lanes warm = batch->impulse;
        scree_lanes mass = 1.0F / (centres.a.w + centres.b.w);
        scree_contact_spring spring = rigid_spring(&pass, softness, batch->push_out);
        const scree_wide_material *material = plain ? NULL : run_material(run, index);
        if (material && material->elastic) {
            hertz_spring(&spring, &pass, material, batch->separation, centres.speed, mass,
                         warm / mass);
        }
        scree_lanes impulse =
            point_impulse(warm, mass, centres.speed, solve_bias(batch->separation, &spring, &pass));
        batch->impulse = impulse = soften(impulse, batch->separation, &spring);
        if (mask_any(lanes_positive(impulse + warm))) {
            push_centres(velocities, batch, &centres, &centres, impulse - warm);
        }
    }
}

static uint32_t solve(const scree_pass *pass, scree_run *run)
{
    if (run->rolling) {
        solve_run(pass, run, false);
    } else {
        solve_run(pass, run, true);
    }
    return 0;
}

/* Keeps the friction of a blow out of the next warm start. */
static void drop_friction(const scree_pass *pass, sphere_batch *batch, scree_wide_rolling *rolling,
                          scree_lanes share)
{
    scree_wide3 friction = wide3_scale(batch->friction, share);
    if (!rolling && !mask_any(lanes_positive(wide3_dot(friction, friction)))) {
        return;
    }
    sphere_pair spheres = gather_spheres(pass->motions.previous, batch);
    push(&spheres, batch->normal, friction, friction);
    if (rolling) {
        turn(&spheres, drop_rolling(rolling, share));
    }
    scatter_spheres(pass->motions.previous, batch, &spheres);
    batch->friction = wide3_sub(batch->friction, friction);
}

/* The next sub-step repeats the pull as it is then. */
static void cohere(const scree_pass *pass, sphere_batch *batch, scree_wide_material *material,
                   scree_lanes blow)
{
    batch->total = wide3_sub_scaled(batch->total, batch->normal, pull_of(material));
    scree_lanes change = update_bonds(material, batch->separation, blow);
    if (mask_any(lanes_positive(lanes_abs(change)))) {
        two_centres before = gather_centres(pass->motions.previous, batch);
        push_centres(pass->motions.previous, batch, &before, &before, change);
    }
}

SCREE_INLINE void store(const scree_pass *pass, const sphere_batch *batch)
{
    scree_wide3 force =
        wide3_scale(wide3_add_scaled(batch->friction, batch->normal, batch->impulse),
                    lanes_splat(pass->inverse_substep));
    scree_wide3 mean = wide3_scale(batch->total, lanes_splat(1.0F / pass->step->dt));
    /* Two rows that overlap cover the record's six floats. */
    wide4_write(batch->records, 0, wide4_of(force, mean.x));
    wide4_write(batch->records, offsetof(scree_cached_spheres, force.z),
                (scree_wide4){force.z, mean.x, mean.y, mean.z});
}

/* Every lane is open and bears no impulse, so relaxing would change nothing. */
SCREE_INLINE bool is_idle(const sphere_batch *batch, const scree_wide_rolling *rolling)
{
    if (mask_any(lanes_positive(batch->impulse) | ~lanes_positive(batch->separation))) {
        return false;
    }
    scree_lanes grip = wide3_dot(batch->friction, batch->friction);
    if (rolling) {
        grip += wide3_dot(rolling->impulse, rolling->impulse);
    }
    return !mask_any(lanes_positive(grip));
}

/* `blows` is NULL unless the batch was struck, and `overlaps` unless the sub-step is the last. */
SCREE_INLINE void relax_batch(const scree_pass *pass, sphere_batch *batch,
                              scree_wide_rolling *rolling, const scree_wide_material *material,
                              const scree_blows *blows, scree_batch_state status, uint32_t live,
                              scree_wide_overlaps *overlaps)
{
    scree_wide3 normal = batch->normal;
    sphere_pair spheres = gather_spheres(pass->motions.velocity, batch);
    scree_wide3 relative = wide3_sub(spheres.b.linear, spheres.a.linear);
    scree_lanes speed = wide3_dot(relative, normal);
    scree_lanes inverse_mass = spheres.a.inverse_mass + spheres.b.inverse_mass;
    scree_lanes mass = 1.0F / inverse_mass;

    scree_lanes old = batch->impulse;
    scree_lanes bias = relax_bias(batch->separation, pass->inverse_substep);
    scree_lanes impulse = lanes_min(point_impulse(old, mass, speed, bias),
                                    relax_cap(old, lanes_positive(batch->separation) |
                                                       awaits_bounce(pass, status, old, speed)));
    if (material) {
        /* A spring is a force, and so is not relaxed. */
        impulse = lanes_select(elastic_lanes(material), old, impulse);
    }
    scree_lanes blow = blows ? blows_total(blows, 1) : lanes_zero();
    scree_lanes pressed = impulse + blow;
    if (rolling) {
        turn(&spheres,
             resist_rolling(rolling, wide3_sub(spheres.b.angular, spheres.a.angular), pressed));
    }

    scree_wide3 rims = wide3_add_scaled(wide3_scale(spheres.a.angular, spheres.a.radius),
                                        spheres.b.angular, spheres.b.radius);
    scree_wide3 slip =
        wide3_sub(wide3_sub_scaled(relative, normal, speed), wide3_cross(rims, normal));
    if (material && material->conveys) {
        slip = wide3_add(slip, wide3_across(material->surface_velocity, normal));
        slip.z = pass->step->settings.planar ? lanes_zero() : slip.z;
    }
    scree_wide3 friction =
        wide3_sub_scaled(batch->friction, slip, mass * (1 / (1 + INVERSE_INERTIA)));
    friction = wide3_scale(friction, within_limit(wide3_dot(friction, friction),
                                                  batch->friction_coefficient * pressed));
    scree_wide3 change = wide3_sub(friction, batch->friction);
    push(&spheres, normal, wide3_add_scaled(change, normal, impulse - old), change);
    scatter_spheres(pass->motions.velocity, batch, &spheres);

    batch->impulse = impulse;
    batch->friction = friction;
    batch->total = wide3_add(batch->total, wide3_add_scaled(friction, normal, pressed));
    if (overlaps) {
        scree_thinner thinner =
            thinner_of(batch->head.a, batch->head.b, spheres.a.radius, spheres.b.radius, false);
        note_overlaps(overlaps, &thinner, batch->separation, impulse, live);
    }
    if (SCREE_RARELY(blows)) {
        drop_friction(pass, batch, rolling, share_of_blow(blow, pressed));
    }
}

SCREE_INLINE scree_lanes separation_now(const scree_pass *pass, const sphere_batch *batch)
{
    return batch->start + gather_centres(pass->motions.shift, batch).speed;
}

SCREE_INLINE void prefetch_for_relaxing(const sphere_batch *batch,
                                        const scree_wide_rolling *rolling, bool last)
{
    prefetch_bytes(&batch[PREFETCH_AHEAD].start, sizeof *batch - offsetof(sphere_batch, start));
    if (last) {
        prefetch_records(batch->records, 0,
                         rolling ? 2 * SCREE_CACHE_LINE : sizeof(scree_cached_spheres));
    }
    if (rolling) {
        prefetch_bytes(rolling + PREFETCH_AHEAD, sizeof *rolling);
    }
}

SCREE_INLINE uint32_t relax_run(const scree_pass *shared, scree_run *run, bool plain)
{
    const scree_pass pass = *shared;
    scree_wide_overlaps overlaps = {0};
    /* It is found a batch ahead, so that the branches on it need not wait. */
    scree_lanes next = separation_now(&pass, run->batches);
    uint32_t due = 0;
    for (uint32_t index = 0, count = run_batch_count(run); index < count; index++) {
        sphere_batch *batch = (sphere_batch *)run->batches + index;
        scree_wide_rolling *rolling = plain ? NULL : &run->rolling[index];
        scree_wide_material *material = plain ? NULL : run_material(run, index);
        const scree_blows *blows = run->states[index].struck ? run_blows(run, index, 1) : NULL;
        prefetch_for_relaxing(batch, rolling, pass.last);
        scree_lanes separation = next;
        if (index + 1 < count) {
            next = separation_now(&pass, batch + 1);
        }
        due |= set_due(&run->states[index],
                       falls_due(&pass, separation, separation - batch->separation));
        batch->separation = separation;
        if (blows || !is_idle(batch, rolling)) {
            relax_batch(&pass, batch, rolling, material, blows, run->states[index],
                        run_live_lanes(run, index), pass.last ? &overlaps : NULL);
        }
        if (material && material->coheres) {
            cohere(shared, batch, material, blows ? blows_total(blows, 1) : lanes_zero());
        }
        if (pass.last) {
            store(&pass, batch);
        }
        if (pass.last && rolling) {
            store_rolling(rolling, bonds_of(material), &pass, run, batch->records);
        }
    }
    if (pass.last) {
        sum_overlaps(&run->overlaps, &overlaps);
    }
    return due;
}

static uint32_t relax(const scree_pass *pass, scree_run *run)
{
    return run->rolling ? relax_run(pass, run, false) : relax_run(pass, run, true);
}

static uint32_t measure(const scree_pass *pass, scree_run *run)
{
    float compliance = contact_softness(pass, 1, false).compliance;
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        const sphere_batch *batch = (sphere_batch *)run->batches + index;
        sphere_pair spheres = gather_spheres(pass->motions.velocity, batch);
        scree_thinner thinner =
            thinner_of(batch->head.a, batch->head.b, spheres.a.radius, spheres.b.radius, false);
        scree_lanes speed = batch->impulse * (spheres.a.inverse_mass + spheres.b.inverse_mass);
        const scree_wide_material *material = run_material(run, index);
        if (material && material->elastic) {
            scree_lanes mass = 1.0F / (spheres.a.inverse_mass + spheres.b.inverse_mass);
            note_strain(pass, &thinner, hertz_need(pass, material, batch->separation, mass));
            speed = lanes_keep(~elastic_lanes(material), speed);
        }
        scree_lanes overlap = note_sag(pass, &thinner, batch->separation, speed * compliance);
        foresee_load(pass, &batch->head, &thinner, batch->normal, speed, overlap, compliance);
    }
    return 0;
}

const scree_kernels SCREE_WIDE(scree_sphere_kernels) = {
    .lanes = SCREE_LANES,
    .batch_size = sizeof(sphere_batch),
    .blows_size = SCREE_BLOWS_SIZE(1),
    .rolling_size = sizeof(scree_wide_rolling),
    .material_size = sizeof(scree_wide_material),
    .passes = {[SCREE_PASS_PREPARE] = prepare,
               [SCREE_PASS_IMPACT] = impact,
               [SCREE_PASS_SOLVE] = solve,
               [SCREE_PASS_RELAX] = relax,
               [SCREE_PASS_MEASURE] = measure}};
