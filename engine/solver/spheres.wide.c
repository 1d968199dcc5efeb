/* Contacts between two dynamic spheres. A normal impulse cannot turn a sphere and its inertia is a
 * scalar, so a batch is small, and the biased pass never touches the spins. */
#include "solver/contact_rules.h"

/* A solid sphere's inverse inertia is this times its inverse mass over its radius squared. */
#define INVERSE_INERTIA 2.5F

enum { PREFETCH_AHEAD = 4 }; /* batches */

/* In the order of use: the biased pass reads only up to `start`. */
typedef struct sphere_batch {
    scree_contact_head head;
    scree_wide3 normal;
    scree_lanes separation, impulse;

    scree_lanes start; /* the separation at the start of the step */
    scree_lanes friction_coefficient;
    scree_wide3 friction;
    scree_wide3 total; /* of all impulses in the step */
    void *records[SCREE_LANES];
} sphere_batch;

typedef struct sphere_extras {
    scree_contact_extras contact;
    scree_point_extras point;
} sphere_extras;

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
    scree_lanes speed, mass;
} two_centres;

SCREE_INLINE two_centres gather_centres(const scree_velocity *velocities, const sphere_batch *batch)
{
    scree_wide4 a = gather_linear(velocities, batch->head.a);
    scree_wide4 b = gather_linear(velocities, batch->head.b);
    return (two_centres){a, b, wide3_dot(wide3_sub(wide3_of(b), wide3_of(a)), batch->normal),
                         1.0F / (a.w + b.w)};
}

SCREE_INLINE void push_centres(scree_velocity *velocities, const sphere_batch *batch,
                               const two_centres *centres, scree_lanes impulse)
{
    scree_wide4 a = centres->a;
    scree_wide4 b = centres->b;
    scree_wide3 normal = batch->normal;
    scatter_linear(velocities, batch->head.a,
                   wide4_of(wide3_sub_scaled(wide3_of(a), normal, impulse * a.w), a.w));
    scatter_linear(velocities, batch->head.b,
                   wide4_of(wide3_add_scaled(wide3_of(b), normal, impulse * b.w), b.w));
}

SCREE_INLINE scree_lanes separation_now(const scree_pass *pass, const sphere_batch *batch)
{
    scree_wide3 shift = wide3_sub(wide3_of(gather_linear(pass->motions.shift, batch->head.b)),
                                  wide3_of(gather_linear(pass->motions.shift, batch->head.a)));
    return batch->start + wide3_dot(shift, batch->normal);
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

SCREE_INLINE void prepare_geometry(const scree_pass *pass, sphere_batch *batch)
{
    const scree_rows *rows = &pass->bodies->rows;
    sphere_pair spheres = gather_spheres(rows->velocity, batch);
    scree_wide3 offset =
        wide3_between(rows->position, batch->head.b, rows->position, batch->head.a);
    scree_lanes radii = spheres.a.radius + spheres.b.radius;
    scree_wide3 ahead =
        look_ahead(offset, wide3_sub(spheres.b.linear, spheres.a.linear), radii, pass->step->dt);
    batch->normal = wide3_unit_or(ahead, wide3_length(ahead), wide3_splat(vec3(0, 1, 0)));
    batch->start = wide3_dot(offset, batch->normal) - radii;
    if (pass->step->settings.planar) {
        scree_mask useless;
        scree_lanes stretch = flatten_normal(&batch->normal, &useless);
        batch->start = lanes_select(useless, lanes_splat(SCREE_UNUSED), batch->start * stretch);
    }
    batch->separation = batch->start;
    batch->friction_coefficient = gather_surface(rows, batch->head.a).friction_root *
                                  gather_surface(rows, batch->head.b).friction_root;
}

static void prepare(const scree_pass *pass, const scree_run *run)
{
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        sphere_batch *batch = (sphere_batch *)run->batches + index;
        prefetch_bytes(batch + 2, sizeof *batch);
        SCREE_UNROLL
        for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
            const scree_constraint *contact = run_constraint(run, index, lane);
            batch->head.a[lane] = contact->a;
            batch->head.b[lane] = contact->b;
            batch->records[lane] = contact->record;
        }
        prepare_geometry(pass, batch);
        scree_wide3 warm = wide3_of(wide4_read((const void *const *)batch->records, 0));
        warm = wide3_scale(warm, lanes_splat(pass->warm_time));
        scree_lanes along = wide3_dot(warm, batch->normal);
        batch->impulse = lanes_max(along, lanes_zero());
        batch->friction = wide3_sub_scaled(warm, batch->normal, along);
        batch->total = wide3_zero();
    }
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        const sphere_batch *batch = (sphere_batch *)run->batches + index;
        sphere_pair spheres = gather_spheres(pass->motions.velocity, batch);
        push(&spheres, batch->normal,
             wide3_add_scaled(batch->friction, batch->normal, batch->impulse), batch->friction);
        if (SCREE_RARELY(run->extras)) {
            scree_contact_extras *extras = &((sphere_extras *)run->extras)[index].contact;
            SCREE_WIDE(scree_prepare_extras)(extras, pass, run, index, &batch->normal);
            extras->rolling_mass =
                1.0F / (inverse_inertia(&spheres.a) + inverse_inertia(&spheres.b));
            turn(&spheres, extras->rolling);
        }
        scatter_spheres(pass->motions.velocity, batch, &spheres);
    }
}

/* ---- The passes ------------------------------------------------------------------------------ */

static bool solve(const scree_pass *pass, const scree_run *run)
{
    scree_velocity *velocities = pass->motions.velocity;
    scree_softness softness = pass->softness[0];
    float inverse_substep = pass->inverse_substep;
    float substep = pass->step->substep;
    sphere_extras *extras = run->extras;
    sphere_batch *batch = run->batches;
    scree_mask any_struck = ints_splat(0);
    for (const sphere_batch *end = batch + run_batch_count(run); batch < end; batch++) {
        prefetch_bytes(batch + PREFETCH_AHEAD, offsetof(sphere_batch, start));
        two_centres centres = gather_centres(velocities, batch);
        scree_lanes warm = batch->impulse;
        scree_lanes separation = batch->separation;
        scree_lanes impulse =
            solve_point(warm, centres.mass, centres.speed, separation, softness, inverse_substep);
        batch->impulse = impulse;
        scree_mask struck = strikes(centres.speed, separation + centres.speed * substep,
                                    arrives(pass, separation, warm));
        batch->head.ceiling = lower_ceiling(raised_ceiling(warm), struck);
        any_struck |= struck;
        if (mask_any(lanes_positive(impulse + warm))) {
            push_centres(velocities, batch, &centres, impulse - warm);
        }
        if (SCREE_RARELY(extras)) {
            extras->point.warm = warm;
            extras->point.before = separation;
            extras->contact.undoable =
                may_bounce(&extras->point, centres.speed, centres.mass, pass->step) |
                ~lanes_positive(warm);
            extras++;
        }
    }
    return mask_any(any_struck);
}

SCREE_INLINE scree_lanes slop_of(const scree_pass *pass, const sphere_batch *batch)
{
    const scree_velocity *rows = pass->motions.previous;
    return wide_slop_for(
        lanes_min(gather_angular(rows, batch->head.a).w, gather_angular(rows, batch->head.b).w));
}

static bool undo(const scree_pass *pass, const scree_run *run)
{
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        sphere_batch *batch = (sphere_batch *)run->batches + index;
        sphere_extras *extras = (sphere_extras *)run->extras + index;
        if (!extras->contact.bounces) {
            continue;
        }
        batch->separation = separation_now(pass, batch);
        extras->point.active =
            lanes_positive(batch->impulse) | lanes_less(batch->separation, slop_of(pass, batch));
        extras->contact.pull =
            lanes_keep(~lanes_positive(extras->point.warm), extras->contact.full_pull);
        scree_lanes excess =
            lanes_keep(extras->contact.undoable & lanes_positive(extras->contact.restitution),
                       lanes_max(batch->impulse - extras->point.warm, lanes_zero()));
        if (mask_any(lanes_positive(excess))) {
            two_centres centres = gather_centres(pass->motions.velocity, batch);
            push_centres(pass->motions.velocity, batch, &centres, -excess);
            batch->impulse -= excess;
        }
    }
    return false;
}

static bool bounce(const scree_pass *pass, const scree_run *run)
{
    bool any = false;
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        sphere_batch *batch = (sphere_batch *)run->batches + index;
        sphere_extras *extras = (sphere_extras *)run->extras + index;
        scree_contact_extras *contact = &extras->contact;
        if (!contact->bounces || !mask_any(extras->point.active)) {
            continue;
        }
        two_centres centres = gather_centres(pass->motions.velocity, batch);
        scree_mask goes =
            fast_enough_to_bounce(contact, &extras->point, centres.speed, centres.mass, pass->step);
        if (!mask_any(goes)) {
            continue;
        }
        scree_lanes target = bounce_target(
            contact, centres.speed, extras->point.before - batch->separation, pass->step->substep);
        scree_lanes impulse = lanes_keep(goes, (1 + contact->restitution) * centres.mass *
                                                   lanes_max(target - centres.speed, lanes_zero()));
        push_centres(pass->motions.velocity, batch, &centres, impulse);
        centres = gather_centres(pass->motions.previous, batch);
        push_centres(pass->motions.previous, batch, &centres, impulse);
        contact->bounced += impulse;
        contact->pull = lanes_keep(~goes, contact->pull);
        batch->head.ceiling = lower_ceiling(batch->head.ceiling, goes);
        any = true;
    }
    return any;
}

/* A ball that was brought to the surface within this sub-step is struck only now. Returns the
 * ceiling. */
SCREE_INLINE scree_lanes note_late_strikes(const sphere_batch *batch, scree_lanes speed,
                                           scree_lanes separation, scree_lanes slop)
{
    return lower_ceiling(batch->head.ceiling, strikes(speed, separation - 0.1F * slop,
                                                      lanes_positive(batch->separation)));
}

static uint32_t absorb(const scree_pass *pass, const scree_run *run, uint32_t index,
                       scree_mask shaken)
{
    sphere_batch *batch = (sphere_batch *)run->batches + index;
    two_centres centres = gather_centres(pass->motions.velocity, batch);
    scree_lanes separation = separation_now(pass, batch);
    scree_lanes slop = slop_of(pass, batch);
    scree_lanes impulse =
        relax_point(batch->impulse, centres.mass, centres.speed, separation,
                    lanes_greater(separation, lanes_keep(shaken, slop)), pass->inverse_substep);
    scree_mask changed = shaken & absorbs(impulse - batch->impulse, centres.mass);
    push_centres(pass->motions.velocity, batch, &centres, impulse - batch->impulse);
    batch->head.ceiling =
        lower_ceiling(note_late_strikes(batch, centres.speed, separation, slop), changed);
    batch->impulse = impulse;
    return mask_bits(changed);
}

/* Keeps what is above the ceiling out of the next warm start. */
static void drop_impact(const scree_pass *pass, sphere_batch *batch, scree_contact_extras *extras)
{
    scree_lanes kept = lanes_select(in_impact(batch->head.ceiling),
                                    lanes_min(batch->impulse, batch->head.ceiling), batch->impulse);
    scree_lanes pressed = batch->impulse + (extras ? extras->bounced : lanes_zero());
    scree_lanes lost =
        lanes_keep(in_impact(batch->head.ceiling), 1 - kept / (pressed + SCREE_TINY));
    scree_wide3 friction = wide3_scale(batch->friction, lost);
    sphere_pair spheres = gather_spheres(pass->motions.previous, batch);
    push(&spheres, batch->normal, wide3_add_scaled(friction, batch->normal, batch->impulse - kept),
         friction);
    if (extras) {
        scree_wide3 rolling = wide3_scale(extras->rolling, lost);
        turn(&spheres, rolling);
        extras->rolling = wide3_sub(extras->rolling, rolling);
        extras->bounced = lanes_zero();
    }
    scatter_spheres(pass->motions.previous, batch, &spheres);
    batch->impulse = kept;
    batch->friction = wide3_sub(batch->friction, friction);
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
SCREE_INLINE bool is_idle(const sphere_batch *batch, const scree_contact_extras *extras,
                          scree_lanes separation)
{
    if (mask_any(lanes_positive(batch->impulse) | ~lanes_positive(separation))) {
        return false;
    }
    scree_lanes grip = wide3_dot(batch->friction, batch->friction);
    if (extras) {
        grip += extras->bounced + wide3_dot(extras->rolling, extras->rolling);
    }
    return !mask_any(lanes_positive(grip));
}

SCREE_INLINE void relax_batch(const scree_pass *pass, sphere_batch *batch,
                              scree_contact_extras *extras)
{
    scree_wide3 normal = batch->normal;
    scree_lanes separation = separation_now(pass, batch);
    if (is_idle(batch, extras, separation)) {
        batch->separation = separation;
        return;
    }
    sphere_pair spheres = gather_spheres(pass->motions.velocity, batch);
    scree_wide3 relative = wide3_sub(spheres.b.linear, spheres.a.linear);
    scree_lanes speed = wide3_dot(relative, normal);
    scree_lanes mass = 1.0F / (spheres.a.inverse_mass + spheres.b.inverse_mass);
    scree_lanes slop = wide_slop_for(lanes_min(spheres.a.radius, spheres.b.radius));

    scree_lanes old = batch->impulse;
    scree_lanes ceiling = note_late_strikes(batch, speed, separation, slop);
    scree_mask impact = in_impact(ceiling);
    scree_mask open = lanes_greater(separation, lanes_keep(impact, slop));
    scree_lanes impulse = relax_point(old, mass, speed, separation, open, pass->inverse_substep);
    scree_lanes pressed = extras ? impulse + extras->bounced : impulse;
    if (extras) {
        turn(&spheres,
             resist_rolling(extras, wide3_sub(spheres.b.angular, spheres.a.angular), pressed));
    }

    scree_wide3 rims = wide3_add_scaled(wide3_scale(spheres.a.angular, spheres.a.radius),
                                        spheres.b.angular, spheres.b.radius);
    scree_wide3 slip =
        wide3_sub(wide3_sub_scaled(relative, normal, speed), wide3_cross(rims, normal));
    scree_wide3 friction =
        wide3_sub_scaled(batch->friction, slip, mass * (1 / (1 + INVERSE_INERTIA)));
    friction = wide3_scale(friction, within_limit(wide3_dot(friction, friction),
                                                  batch->friction_coefficient * pressed));
    scree_wide3 change = wide3_sub(friction, batch->friction);
    push(&spheres, normal, wide3_add_scaled(change, normal, impulse - old), change);
    scatter_spheres(pass->motions.velocity, batch, &spheres);

    batch->separation = separation;
    batch->impulse = impulse;
    batch->friction = friction;
    batch->total = wide3_add(batch->total, wide3_add_scaled(friction, normal, pressed));
    if (SCREE_RARELY(mask_any(impact))) {
        batch->head.ceiling = ceiling;
        drop_impact(pass, batch, extras);
    }
}

static bool relax(const scree_pass *shared, const scree_run *run)
{
    const scree_pass pass = *shared;
    sphere_batch *batches = run->batches;
    uint32_t count = run_batch_count(run);
    if (!run->extras) {
        for (uint32_t index = 0; index < count; index++) {
            prefetch_bytes(batches + index + PREFETCH_AHEAD, sizeof *batches);
            relax_batch(&pass, batches + index, NULL);
            if (pass.last) {
                store(&pass, batches + index);
            }
        }
        return false;
    }
    for (uint32_t index = 0; index < count; index++) {
        scree_contact_extras *extras = &((sphere_extras *)run->extras)[index].contact;
        relax_batch(&pass, batches + index, extras);
        if (pass.last) {
            store(&pass, batches + index);
            SCREE_WIDE(scree_store_rolling)
            (extras, batches[index].records, SCREE_CONTACT_SPHERES, pass.inverse_substep);
        }
    }
    return false;
}

const scree_kernels SCREE_WIDE(scree_sphere_kernels) = {.batch_size = sizeof(sphere_batch),
                                                        .extras_size = sizeof(sphere_extras),
                                                        .prepare = prepare,
                                                        .passes = {solve, undo, bounce, relax},
                                                        .absorb = absorb};
