/* Batches of any kind of joint but pins. */
#include "solver/joints/aim.h"
#include "solver/joints/friction.h"
#include "solver/joints/tree_lanes.h"

typedef struct full_batch {
    scree_joint_batch joints;
    scree_joint_inertias inertias;
    scree_axis_counts counts; /* with the drives that any lane uses */
    scree_wide4 frames[2];
    scree_lanes lengths;               /* of rods; else zero */
    scree_lanes strengths[2];          /* the most impulse and angular impulse in a step; 0: any */
    scree_wide3 arm_b;                 /* as it is now */
    scree_wide3 total_torque;          /* of the step's impulses on b, about the end of that arm */
    scree_lanes closing_rate, sagging; /* 1/s: from a lock's error to its bias */
    scree_mask broken;
    bool tumbles; /* any body is anisotropic */
    bool rubs;    /* any joint has friction */
    scree_wide_softness limit_softness;
    scree_axes set;
    scree_drive drives[SCREE_MAX_DRIVES];
    scree_joint_friction friction;
} full_batch;

static scree_joint_kind run_joint_kind(const scree_run *run)
{
    return (scree_joint_kind)(run->kind - SCREE_FIRST_JOINT_KIND);
}

/* What a locked turn leaves of an axis's response; see SCREE_LEAST_FREEDOM. */
static scree_lanes least_turning(const scree_wide_velocity *body, scree_wide3 lever)
{
    scree_wide3 share = wide3_scale(lever, 1.0F / body->radius);
    return lanes_keep(lanes_positive(body->inverse_mass),
                      SCREE_LEAST_FREEDOM * body->inverse_mass * wide3_dot(share, share));
}

static void factor(full_batch *batch, const scree_joined *two, const scree_lanes crowding[2])
{
    const scree_wide_symmetric *inertias = batch->inertias.inverse;
    const scree_axis *axes = batch->set.axes;
    scree_lanes inverse_mass =
        two->a.inverse_mass * crowding[0] + two->b.inverse_mass * crowding[1];
    const scree_pair_locks *locks = &batch->joints.locks;
    scree_wide3 centres = {inverse_mass, inverse_mass, inverse_mass};
    if (SCREE_RARELY(locks->any)) {
        centres = centres_response(locks, two->a.inverse_mass * crowding[0],
                                   two->b.inverse_mass * crowding[1]);
    }
    for (uint32_t i = 0; i < batch->counts.all; i++) {
        scree_wide3 motion = wide3_mul(axes[i].linear, centres);
        scree_wide3 spin_a =
            wide3_scale(symmetric_apply(&inertias[0], axes[i].lever_a), crowding[0]);
        scree_wide3 spin_b =
            wide3_scale(symmetric_apply(&inertias[1], axes[i].lever_b), crowding[1]);
        scree_lanes row[SCREE_MAX_AXES];
        for (uint32_t j = 0; j <= i; j++) {
            row[j] = wide3_dot(motion, axes[j].linear) + wide3_dot(spin_a, axes[j].lever_a) +
                     wide3_dot(spin_b, axes[j].lever_b);
        }
        if (SCREE_RARELY(locks->any)) {
            row[i] += lanes_keep(locked_lanes(locks), least_turning(&two->a, axes[i].lever_a) +
                                                          least_turning(&two->b, axes[i].lever_b));
        }
        factor_row(&batch->set, batch->counts, i, row);
    }
}

/* The length by which a joint's locks and limits give. An angle counts as far as it moves the
 * surface. */
static scree_lanes gap_of(const full_batch *batch)
{
    scree_lanes square = lanes_zero();
    for (uint32_t i = 0; i < batch->counts.all; i++) {
        const scree_axis *axis = &batch->set.axes[i];
        scree_lanes error = axis->position;
        if (i >= batch->counts.locks) {
            const scree_drive *drive = &batch->drives[i - batch->counts.locks];
            error -= lanes_clamp(error, drive->lower, drive->upper);
        }
        scree_lanes scale = wide3_dot(axis->linear, axis->linear);
        scale = lanes_select(lanes_positive(scale), scale, batch->joints.size * batch->joints.size);
        square += lanes_keep(lanes_positive(axis->mass), error * error * scale);
    }
    return lanes_sqrt(square);
}

static void aim(full_batch *batch, const scree_pass *pass, const scree_run *run,
                const scree_joined *two, float elapsed)
{
    scree_stance now = stance_of(pass, &batch->joints, two, run->anchored, elapsed);
    now.gyroscopic = batch->inertias.gyroscopic;
    batch->arm_b = now.arm_b;
    SCREE_WIDE(scree_aim_axes)
    (batch->set.axes, run_joint_kind(run), batch->counts.all - batch->counts.locks, &now,
     batch->frames, &batch->lengths);
    factor(batch, two, batch->joints.crowding);
    batch->closing_rate = batch->joints.softness.bias_rate;
    batch->sagging = lanes_splat(1);
    if (pass->refined) {
        batch->sagging = sagging_share(&batch->set, batch->counts, &batch->joints.softness);
        scree_lanes gap = gap_of(batch);
        batch->closing_rate *= closing_share(pass, &batch->joints, gap, batch->sagging);
        watch_for_overload(pass, &batch->joints, gap);
    }
}

SCREE_INLINE scree_wrench wrench_add(scree_wrench sum, const scree_axis *axis, scree_lanes impulse)
{
    return (scree_wrench){wide3_add_scaled(sum.linear, axis->linear, impulse),
                          wide3_add_scaled(sum.on_a, axis->lever_a, impulse),
                          wide3_add_scaled(sum.on_b, axis->lever_b, impulse)};
}

static scree_wrench whole_wrench(const full_batch *batch)
{
    scree_wrench sum = {.on_a = batch->friction.impulse, .on_b = batch->friction.impulse};
    for (uint32_t i = 0; i < batch->counts.all; i++) {
        sum = wrench_add(sum, &batch->set.axes[i], batch->set.axes[i].impulse);
    }
    return sum;
}

/* On b, about its frame's origin. */
SCREE_INLINE scree_wide3 torque_of(const full_batch *batch, scree_wrench wrench)
{
    return wide3_sub(wrench.on_b, wide3_cross(batch->arm_b, wrench.linear));
}

/* ---- Loading and storing --------------------------------------------------------------------- */

static uint32_t drives_used(scree_joint_kind kind, const scree_joint_def *def)
{
    if (kind == SCREE_KIND_ROD || kind == SCREE_KIND_WELD) {
        return 0;
    }
    if (kind == SCREE_KIND_WHEEL || (kind == SCREE_KIND_BALL && def->twist.enabled)) {
        return 2;
    }
    return def->limit.enabled || def->motor.enabled || def->spring.hertz > 0;
}

static void load_layout(full_batch *batch, scree_joint_kind kind, float dt)
{
    uint32_t drives = 0;
    batch->lengths = batch->strengths[0] = batch->strengths[1] = lanes_zero();
    batch->broken = ints_splat(0);
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        const scree_joint_slot *joint = batch->joints.records[lane]->joint;
        drives = index_max(drives, drives_used(kind, &joint->def));
        batch->strengths[0][lane] = joint->def.break_force * dt;
        batch->strengths[1][lane] = joint->def.break_torque * dt;
        if (kind == SCREE_KIND_WHEEL) {
            scree_quat frame = joint_steered_frame(&joint->def);
            batch->frames[0].x[lane] = frame.x;
            batch->frames[0].y[lane] = frame.y;
            batch->frames[0].z[lane] = frame.z;
            batch->frames[0].w[lane] = frame.w;
        }
        if (kind == SCREE_KIND_ROD) {
            batch->lengths[lane] =
                joint->def.limit.enabled ? joint->def.limit.upper : joint->length;
        }
    }
    uint32_t locks = most_axes_of(kind).locks;
    batch->counts = (scree_axis_counts){locks, locks + drives};
    batch->total_torque = wide3_zero();
}

static void load_friction(full_batch *batch, const scree_pass *pass, scree_joint_kind kind)
{
    scree_joint_friction *friction = &batch->friction;
    *friction = (scree_joint_friction){0};
    for (uint32_t lane = 0; kind == SCREE_KIND_BALL && lane < SCREE_LANES; lane++) {
        const scree_joint_slot *joint = batch->joints.records[lane]->joint;
        if (joint->def.friction > 0) {
            friction->most[lane] = joint->def.friction * pass->substep;
            wide3_set_lane(&friction->impulse, lane,
                           vec3_scale(joint->state.friction, pass->warm_time));
        }
    }
    batch->rubs = mask_any(lanes_positive(friction->most));
}

/* A hinge counts its turns even with no drive, as its angle is aimed at all the same. */
static bool has_idle_angle(const full_batch *batch, const scree_run *run)
{
    return run_joint_kind(run) == SCREE_KIND_HINGE && batch->counts.all == batch->counts.locks;
}

static void load_impulses(full_batch *batch, const scree_pass *pass)
{
    scree_wide4 first = read_state(&batch->joints, offsetof(scree_joint_memory, locks));
    scree_wide4 last = read_state(&batch->joints, offsetof(scree_joint_memory, locks[2]));
    const scree_lanes forces[SCREE_MAX_LOCKS] = {first.x, first.y, last.x, last.y, last.z, last.w};
    for (uint32_t i = 0; i < SCREE_MAX_AXES; i++) {
        batch->set.axes[i].impulse = forces[i] * pass->warm_time;
        batch->set.axes[i].position = lanes_zero();
    }
    for (uint32_t i = 0; i < batch->counts.all - batch->counts.locks; i++) {
        scree_axis *axis = &batch->set.axes[batch->counts.locks + i];
        scree_drive *drive = &batch->drives[i];
        axis->position = SCREE_WIDE(scree_load_drive)(drive, &batch->joints, i, pass);
        axis->impulse = drive->spring + drive->motor + drive->limit;
    }
}

/* A spring's frequency is that of the bodies' whole masses, however crowded they are. */
static void load_springs(full_batch *batch, const scree_joined *two, float substep)
{
    const scree_lanes *crowding = batch->joints.crowding;
    const scree_lanes alone[2] = {lanes_splat(1), lanes_splat(1)};
    const scree_axis *axis = &batch->set.axes[batch->counts.locks];
    scree_lanes heft = alone[0];
    scree_mask crowded = lanes_greater(crowding[0] * crowding[1], heft);
    if (mask_any(crowded)) {
        factor(batch, two, alone);
        heft = axis->mass;
        factor(batch, two, crowding);
        heft = lanes_select(crowded, heft * axis->response, alone[0]);
    }
    SCREE_WIDE(scree_load_springs)(batch->drives, &batch->joints, &heft, substep);
}

static uint32_t prepare(const scree_pass *pass, scree_run *run)
{
    float substep = pass->substep;
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        full_batch *batch = (full_batch *)run->batches + index;
        batch->joints.inertias = &batch->inertias;
        SCREE_WIDE(scree_load_joints)(&batch->joints, batch->frames, pass, run, index);
        load_layout(batch, run_joint_kind(run), pass->step->dt);
        batch->tumbles = joints_tumble(pass, &batch->joints);
        load_impulses(batch, pass);
        load_friction(batch, pass, run_joint_kind(run));
        if (has_idle_angle(batch, run)) {
            batch->set.axes[batch->counts.all].position =
                read_state(&batch->joints, offsetof(scree_joint_memory, drives)).w;
        }
        scree_joined two =
            gather_joined(pass, pass->motions.previous, &batch->joints, run->anchored, 1);
        aim(batch, pass, run, &two, 0);
        if (batch->counts.all > batch->counts.locks) {
            load_springs(batch, &two, substep);
            batch->limit_softness = joint_softness(
                &batch->joints, run->anchored ? SCREE_ANCHORED_LIMIT_CYCLES : SCREE_JOINT_CYCLES,
                pass);
        }
        give_wrench(pass, &batch->joints, whole_wrench(batch), run->anchored);
    }
    return 0;
}

static void store(const scree_pass *pass, const scree_run *run, const full_batch *batch)
{
    const scree_axis *axes = batch->set.axes;
    float rate = pass->inverse_substep;
    scree_lanes locks[SCREE_MAX_LOCKS] = {0};
    for (uint32_t i = 0; i < batch->counts.locks; i++) {
        locks[i] = axes[i].impulse;
    }
    for (uint32_t bits = mask_bits(batch->broken); bits != 0; bits &= bits - 1) {
        batch->joints.records[lowest_bit(bits)]->broken = true;
    }
    write_forces(pass, &batch->joints, (scree_wide3){locks[0], locks[1], locks[2]});
    write_state(&batch->joints, offsetof(scree_joint_memory, locks[2]),
                (scree_wide4){locks[2] * rate, locks[3] * rate, locks[4] * rate, locks[5] * rate});
    for (uint32_t i = 0; i < batch->counts.all - batch->counts.locks; i++) {
        const scree_drive *drive = &batch->drives[i];
        write_state(&batch->joints,
                    offsetof(scree_joint_memory, drives) + i * sizeof(scree_drive_state),
                    (scree_wide4){drive->spring * rate, drive->motor * rate, drive->limit * rate,
                                  axes[batch->counts.locks + i].position});
    }
    if (has_idle_angle(batch, run)) {
        write_state(&batch->joints, offsetof(scree_joint_memory, drives),
                    (scree_wide4){.w = axes[batch->counts.all].position});
    }
    scree_wide3 torque = wide3_scale(batch->total_torque, lanes_splat(1.0F / pass->step->dt));
    scree_wide3 friction = wide3_scale(batch->friction.impulse, lanes_splat(rate));
    write_state(&batch->joints, offsetof(scree_joint_memory, torque), wide4_of(torque, friction.x));
    write_state(&batch->joints, offsetof(scree_joint_memory, torque.z),
                (scree_wide4){torque.z, friction.x, friction.y, friction.z});
}

/* ---- The passes ------------------------------------------------------------------------------ */

/* The share of a `wanted` impulse that a strength has left. Adds the lanes in which it is not all.
 */
static scree_lanes share_left(scree_lanes strength, scree_wide3 given, scree_wide3 wanted,
                              scree_mask *spent)
{
    scree_mask over =
        lanes_positive(strength) & lanes_greater(wide3_length(wide3_add(given, wanted)), strength);
    scree_lanes share = (strength - wide3_length(given)) / (wide3_length(wanted) + SCREE_TINY);
    *spent |= over;
    return lanes_select(over, lanes_clamp(share, lanes_zero(), lanes_splat(1)), lanes_splat(1));
}

/* A joint gives at most its break force and torque over the step, and lets go once either is spent.
 * Returns the lanes in which it is. */
static scree_mask hold_to_strength(full_batch *batch, scree_lanes *changes, scree_wide3 *rub)
{
    scree_mask spent = ints_splat(0);
    if (!mask_any(lanes_positive(batch->strengths[0] + batch->strengths[1]))) {
        return spent;
    }
    scree_wrench wanted = whole_wrench(batch);
    scree_lanes share = share_left(batch->strengths[0], batch->joints.total, wanted.linear, &spent);
    share = lanes_min(share, share_left(batch->strengths[1], batch->total_torque,
                                        torque_of(batch, wanted), &spent));
    scree_lanes lost = 1 - share;
    *rub = wide3_sub_scaled(*rub, batch->friction.impulse, lost);
    batch->friction.impulse = wide3_scale(batch->friction.impulse, share);
    for (uint32_t i = 0; i < batch->counts.all; i++) {
        scree_axis *axis = &batch->set.axes[i];
        scree_lanes kept = axis->impulse * share;
        changes[i] = lanes_select(spent, kept - (axis->impulse - changes[i]), changes[i]);
        axis->impulse = lanes_select(spent, kept, axis->impulse);
    }
    for (uint32_t i = 0; i < batch->counts.all - batch->counts.locks; i++) {
        scree_drive *drive = &batch->drives[i];
        drive->spring -= lost * drive->spring;
        drive->motor -= lost * drive->motor;
        drive->limit -= lost * drive->limit;
    }
    return spent;
}

/* Returns the impulses that it adds. */
static scree_wrench solve_batch(const scree_pass *pass, const scree_run *run, full_batch *batch,
                                scree_joined *two, bool biased)
{
    scree_mask overloaded = biased ? overloaded_in(run, &batch->joints) : ints_splat(0);
    const scree_wide_softness locks = rigid_where(overloaded, batch->joints.softness);
    const scree_wide_softness limits = rigid_where(overloaded, batch->limit_softness);
    const scree_manner how = {&locks, &limits, landing_rate(pass), biased, 1};
    const scree_axis *axes = batch->set.axes;
    scree_lanes speeds[SCREE_MAX_AXES] = {0};
    scree_lanes changes[SCREE_MAX_AXES] = {0};
    for (uint32_t i = 0; i < batch->counts.all; i++) {
        speeds[i] = axis_speed(&axes[i], two);
        if (biased) {
            scree_lanes error = i < batch->counts.locks ? axes[i].position : lanes_zero();
            speeds[i] += lanes_keep(~overloaded, axes[i].drift + error * batch->closing_rate);
        } else {
            speeds[i] -= axes[i].drift;
        }
    }
    if (batch->rubs && biased) {
        SCREE_WIDE(scree_soften_friction)
        (&batch->friction, &batch->set, &batch->joints, speeds);
    }
    solve_axes(&batch->set, batch->counts, batch->drives, speeds, changes, &how);
    scree_wide3 rub = wide3_zero();
    if (batch->rubs) {
        rub = SCREE_WIDE(scree_solve_friction)(&batch->friction, &batch->set, batch->counts,
                                               &batch->joints, two, changes);
    }
    scree_mask spent = hold_to_strength(batch, changes, &rub);
    batch->broken |= biased ? ints_splat(0) : spent;
    scree_wrench push = {.on_a = rub, .on_b = rub};
    for (uint32_t i = 0; i < batch->counts.all; i++) {
        push = wrench_add(push, &axes[i], changes[i]);
    }
    push_joined(two, &batch->joints, push);
    scatter_joined(pass->motions.velocity, &batch->joints, two, run->anchored);
    return push;
}

static uint32_t solve(const scree_pass *pass, scree_run *run)
{
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        full_batch *batch = (full_batch *)run->batches + index;
        scree_joined two =
            gather_joined(pass, pass->motions.velocity, &batch->joints, run->anchored, 1);
        solve_batch(pass, run, batch, &two, true);
    }
    return 0;
}

static uint32_t relax(const scree_pass *pass, scree_run *run)
{
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        full_batch *batch = (full_batch *)run->batches + index;
        scree_joint_batch *joints = &batch->joints;
        scree_wrench old = whole_wrench(batch);
        scree_wide3 old_torque = torque_of(batch, old);
        if (batch->tumbles) {
            SCREE_WIDE(scree_weigh_joints)(joints, pass, pass->motions.velocity, run->anchored);
        }
        scree_joined two = gather_joined(pass, pass->motions.velocity, joints, run->anchored, 1);
        aim(batch, pass, run, &two, pass->elapsed);
        if (!pass->last) {
            redirect_warm_start(pass, joints, old, whole_wrench(batch), run->anchored);
        }
        scree_wrench added = solve_batch(pass, run, batch, &two, false);
        joints->total = wide3_add(joints->total, wide3_add(old.linear, added.linear));
        batch->total_torque =
            wide3_add(batch->total_torque, wide3_add(old_torque, torque_of(batch, added)));
        if (pass->last) {
            store(pass, run, batch);
            scree_stance now = stance_of(pass, joints, &two, run->anchored, pass->elapsed);
            measure_joints(pass, joints, &two, now.arm_a, now.arm_b, gap_of(batch), batch->sagging,
                           ints_splat(0), run->anchored);
        }
    }
    return 0;
}

/* ---- For the direct solve -------------------------------------------------------------------- */

/* A limit that pushes is solved as a lock. `allowance` gets the speed that its gap excuses. */
static scree_axis lock_at_limit(scree_axis axis, const scree_drive *drive, float rate,
                                scree_lanes *allowance)
{
    scree_mask at_lower = lanes_positive(drive->limit);
    scree_mask pushes = at_lower | lanes_positive(-drive->limit);
    scree_lanes past = axis.position - lanes_select(at_lower, drive->lower, drive->upper);
    scree_mask open = lanes_positive(lanes_times_sign(past, drive->limit));
    *allowance = lanes_keep(pushes & open, past * rate);
    return (scree_axis){wide3_keep(pushes, axis.linear),  wide3_keep(pushes, axis.lever_a),
                        wide3_keep(pushes, axis.lever_b), lanes_keep(pushes & ~open, past),
                        lanes_keep(pushes, axis.drift),   .impulse = drive->limit};
}

static uint32_t read_locks(const scree_pass *pass, scree_run *run)
{
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        const full_batch *batch = (full_batch *)run->batches + index;
        if (!SCREE_WIDE(scree_overloaded_lanes)(&batch->joints)) {
            continue;
        }
        scree_joined two =
            gather_joined(pass, pass->motions.velocity, &batch->joints, run->anchored, 1);
        SCREE_WIDE(scree_write_sides)(&batch->joints, batch->counts, &two, batch->inertias.inverse);
        for (uint32_t i = 0; i < batch->counts.all; i++) {
            scree_axis axis = batch->set.axes[i];
            scree_lanes allowance = lanes_zero();
            if (i >= batch->counts.locks) {
                axis = lock_at_limit(axis, &batch->drives[i - batch->counts.locks],
                                     landing_rate(pass), &allowance);
            }
            SCREE_WIDE(scree_write_lock)
            (&batch->joints, i, &axis, axis_speed(&axis, &two) + allowance);
        }
    }
    return 0;
}

static uint32_t push_locks(const scree_pass *pass, scree_run *run)
{
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        full_batch *batch = (full_batch *)run->batches + index;
        if (!SCREE_WIDE(scree_overloaded_lanes)(&batch->joints)) {
            continue;
        }
        scree_lanes changes[SCREE_MAX_AXES];
        SCREE_WIDE(scree_read_lock_changes)(&batch->joints, changes, batch->counts.all);
        scree_wrench push = {0};
        for (uint32_t i = 0; i < batch->counts.all; i++) {
            batch->set.axes[i].impulse += changes[i];
            if (i >= batch->counts.locks) {
                batch->drives[i - batch->counts.locks].limit += changes[i];
            }
            push = wrench_add(push, &batch->set.axes[i], changes[i]);
        }
        give_wrench(pass, &batch->joints, push, run->anchored);
    }
    return 0;
}

const scree_kernels SCREE_WIDE(scree_joint_kernels) = {
    .lanes = SCREE_LANES,
    .batch_size = sizeof(full_batch),
    .passes = {[SCREE_PASS_PREPARE] = prepare,
               [SCREE_PASS_SOLVE] = solve,
               [SCREE_PASS_RELAX] = relax,
               [SCREE_PASS_READ_LOCKS] = read_locks,
               [SCREE_PASS_PUSH_LOCKS] = push_locks}};
