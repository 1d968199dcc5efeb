/* Batches of pins: the free ball joints that chains and nets are made of. Their axes are the
 * world's, so the rows follow from the arms and are never stored: a batch is a third of the size.
 */
#include "solver/joints/aim.h"
#include "solver/joints/tree_lanes.h"

enum { PIN_AXES = 3, PREFETCH_AHEAD = 2 /* batches */ };

#define PIN_COUNTS ((scree_axis_counts){PIN_AXES, PIN_AXES})

/* The biased pass reads only up to the joints' arms, and their inertias unless they are round. A
 * run's inertias follow its batches, where those that are round never touch them. */
typedef struct pin_batch {
    scree_wide3 arm_a, arm_b; /* as they are now */
    scree_wide3 bias;         /* the speed that closes the gap, and offsets its drift */
    scree_lanes impulses[PIN_AXES], masses[PIN_AXES], shares[PIN_AXES];
    scree_lanes round_inertias[2]; /* inverse */
    scree_joint_batch joints;
} pin_batch;

/* Constant wherever it is inlined, so that round pins get code of their own. */
typedef struct pin_sort {
    bool round, anchored;
} pin_sort;

#define ROUND ((pin_sort){.round = true})

SCREE_INLINE scree_wide3 spin_from(const pin_batch *batch, pin_sort sort, int side,
                                   scree_wide3 torque)
{
    return sort.round ? wide3_scale(torque, batch->round_inertias[side])
                      : symmetric_apply(&batch->joints.inertias->inverse[side], torque);
}

SCREE_INLINE void prefetch_ahead(const pin_batch *batch, const scree_run *run, size_t size)
{
    prefetch_bytes(batch + PREFETCH_AHEAD, size);
    if (!is_round(run)) {
        prefetch_bytes(batch->joints.inertias + PREFETCH_AHEAD, sizeof(scree_joint_inertias));
    }
}

/* Adds what a body's turning does to the response at the end of its arm r: -[r]x I [r]x. */
SCREE_INLINE void add_turning(scree_wide_symmetric *sum, const pin_batch *batch, pin_sort sort,
                              int side, scree_wide3 r)
{
    scree_lanes crowding = batch->joints.crowding[side];
    if (sort.round) {
        scree_wide3 scaled = wide3_scale(r, crowding * batch->round_inertias[side]);
        scree_wide3 square = wide3_mul(scaled, r);
        sum->xx += square.y + square.z;
        sum->xy -= scaled.x * r.y;
        sum->xz -= scaled.x * r.z;
        sum->yy += square.x + square.z;
        sum->yz -= scaled.y * r.z;
        sum->zz += square.x + square.y;
        return;
    }
    const scree_wide_symmetric *m = &batch->joints.inertias->inverse[side];
    scree_wide3 x = {m->xy * r.z - m->xz * r.y, m->yy * r.z - m->yz * r.y,
                     m->yz * r.z - m->zz * r.y};
    scree_wide3 y = {m->xz * r.x - m->xx * r.z, m->yz * r.x - m->xy * r.z,
                     m->zz * r.x - m->xz * r.z};
    scree_wide3 z = {.x = m->xx * r.y - m->xy * r.x, .y = m->xy * r.y - m->yy * r.x};
    r = wide3_scale(r, crowding);
    sum->xx += x.y * r.z - x.z * r.y;
    sum->xy += x.z * r.x - x.x * r.z;
    sum->xz += x.x * r.y - x.y * r.x;
    sum->yy += y.z * r.x - y.x * r.z;
    sum->yz += y.x * r.y - y.y * r.x;
    sum->zz += z.x * r.y - z.y * r.x;
}

/* Returns the gaps, and their drift. */
SCREE_INLINE scree_wide3 aim(const scree_pass *pass, pin_batch *batch, pin_sort sort,
                             const scree_joined *two, float elapsed, scree_wide3 *drift,
                             scree_lanes *sagging)
{
    const scree_joint_batch *joints = &batch->joints;
    scree_stance now = stance_of(pass, joints, two, sort.anchored, elapsed);
    now.gyroscopic = sort.round ? NULL : joints->inertias->gyroscopic;
    batch->arm_a = now.arm_a;
    batch->arm_b = now.arm_b;
    *drift = gap_drift(&now);

    scree_lanes plain =
        two->a.inverse_mass * joints->crowding[0] + two->b.inverse_mass * joints->crowding[1];
    scree_wide_symmetric k = {.xx = plain, .yy = plain, .zz = now.planar ? lanes_zero() : plain};
    add_turning(&k, batch, sort, 0, now.arm_a);
    add_turning(&k, batch, sort, 1, now.arm_b);
    scree_lanes rows[PIN_AXES][PIN_AXES] = {{k.xx}, {k.xy, k.yy}, {k.xz, k.yz, k.zz}};
    scree_axes set;
    SCREE_UNROLL
    for (uint32_t i = 0; i < PIN_AXES; i++) {
        factor_row(&set, PIN_COUNTS, i, rows[i]);
        batch->masses[i] = set.axes[i].mass;
    }
    SCREE_UNROLL
    for (uint32_t i = 0; i < PIN_AXES; i++) {
        batch->shares[i] = set.shares[i];
    }
    scree_lanes rate = joints->softness.bias_rate;
    *sagging = lanes_splat(1);
    if (pass->refined) {
        const scree_lanes gaps[PIN_AXES] = {now.gap.x, now.gap.y, now.gap.z};
        SCREE_UNROLL
        for (uint32_t i = 0; i < PIN_AXES; i++) {
            set.axes[i].impulse = batch->impulses[i];
            set.axes[i].position = gaps[i];
        }
        *sagging = sagging_share(&set, PIN_COUNTS, &joints->softness);
        scree_lanes gap = wide3_length(now.gap);
        rate *= closing_share(pass, joints, gap, *sagging);
        watch_for_overload(pass, joints, gap);
    }
    batch->bias = wide3_add_scaled(*drift, now.gap, rate);
    return now.gap;
}

SCREE_INLINE scree_wide3 whole_impulse(const pin_batch *batch)
{
    return (scree_wide3){batch->impulses[0], batch->impulses[1], batch->impulses[2]};
}

SCREE_INLINE scree_wrench wrench_of(const pin_batch *batch, scree_wide3 impulse)
{
    return (scree_wrench){impulse, wide3_cross(batch->arm_a, impulse),
                          wide3_cross(batch->arm_b, impulse)};
}

SCREE_INLINE void push_pins(const scree_pass *pass, const pin_batch *batch, pin_sort sort,
                            scree_joined *two, scree_wide3 impulse)
{
    scree_wrench push = wrench_of(batch, impulse);
    two->a.linear = wide3_sub_scaled(two->a.linear, push.linear, two->a.inverse_mass);
    two->b.linear = wide3_add_scaled(two->b.linear, push.linear, two->b.inverse_mass);
    two->a.angular = wide3_sub(two->a.angular, spin_from(batch, sort, 0, push.on_a));
    two->b.angular = wide3_add(two->b.angular, spin_from(batch, sort, 1, push.on_b));
    scatter_joined(pass->motions.velocity, &batch->joints, two, sort.anchored);
}

static uint32_t prepare(const scree_pass *pass, scree_run *run)
{
    scree_joint_inertias *kept =
        (scree_joint_inertias *)((pin_batch *)run->batches + run_batch_count(run));
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        pin_batch *batch = (pin_batch *)run->batches + index;
        prefetch_bytes(batch + 2, sizeof *batch);
        scree_joint_inertias inertias;
        batch->joints.inertias = &inertias;
        SCREE_WIDE(scree_load_joints)(&batch->joints, NULL, pass, run, index);
        batch->round_inertias[0] = inertias.inverse[0].xx;
        batch->round_inertias[1] = inertias.inverse[1].xx;
        batch->joints.inertias = &kept[index];
        if (!is_round(run)) {
            kept[index] = inertias;
        }
        scree_wide4 forces = read_state(&batch->joints, offsetof(scree_joint_memory, locks));
        batch->impulses[0] = forces.x * pass->warm_time;
        batch->impulses[1] = forces.y * pass->warm_time;
        batch->impulses[2] =
            pass->step->settings.planar ? lanes_zero() : forces.z * pass->warm_time;
        scree_joined two =
            gather_joined(pass, pass->motions.previous, &batch->joints, run->anchored, 1);
        pin_sort sort = {is_round(run), run->anchored};
        scree_wide3 drift;
        scree_lanes sagging;
        (void)aim(pass, batch, sort, &two, 0, &drift, &sagging);
        two = gather_joined(pass, pass->motions.velocity, &batch->joints, run->anchored, 1);
        push_pins(pass, batch, sort, &two, whole_impulse(batch));
    }
    return 0;
}

SCREE_INLINE void solve_batch(const scree_pass *pass, pin_batch *batch, pin_sort sort,
                              scree_joined *two, scree_wide3 bias,
                              const scree_wide_softness *softness)
{
    const scree_manner how = {.locks = softness,
                              .biased = softness != NULL,
                              .overshoot = sort.round ? SCREE_ROUND_PIN_OVERSHOOT : 1};
    scree_wide3 speed = gap_velocity(two, batch->arm_a, batch->arm_b);
    speed = wide3_add(speed, bias);
    scree_lanes speeds[PIN_AXES] = {speed.x, speed.y, speed.z};
    scree_lanes changes[PIN_AXES];
    scree_axes set;
    SCREE_UNROLL
    for (int i = 0; i < PIN_AXES; i++) {
        set.axes[i].impulse = batch->impulses[i];
        set.axes[i].mass = batch->masses[i];
        set.shares[i] = batch->shares[i];
    }
    solve_axes(&set, PIN_COUNTS, NULL, speeds, changes, &how);
    SCREE_UNROLL
    for (int i = 0; i < PIN_AXES; i++) {
        batch->impulses[i] = set.axes[i].impulse;
    }
    push_pins(pass, batch, sort, two, (scree_wide3){changes[0], changes[1], changes[2]});
}

/* As redirect_warm_start, for one side of joints whose impulse has only moved by `shift`. */
SCREE_INLINE void redirect_side(const scree_pass *pass, const pin_batch *batch, pin_sort sort,
                                int side, scree_wide3 shift, scree_wide3 impulse)
{
    const uint32_t *rows = side == 0 ? batch->joints.a : batch->joints.b;
    scree_velocity *previous = pass->motions.previous;
    scree_wide4 old = gather_angular(previous, rows);
    scree_wide3 spin =
        wide3_sub(wide3_of(old), spin_from(batch, sort, side, wide3_cross(shift, impulse)));
    scatter_angular(previous, rows, wide4_of(spin, old.w));
}

SCREE_INLINE void close_gaps(const scree_pass *pass, const scree_run *run, pin_batch *batch,
                             pin_sort sort)
{
    scree_joined two =
        gather_joined(pass, pass->motions.velocity, &batch->joints, sort.anchored, 1);
    scree_mask overloaded = overloaded_in(run, &batch->joints);
    const scree_wide_softness softness = rigid_where(overloaded, batch->joints.softness);
    solve_batch(pass, batch, sort, &two, wide3_keep(~overloaded, batch->bias), &softness);
}

static uint32_t solve(const scree_pass *shared, scree_run *run)
{
    const scree_pass pass = *shared;
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        pin_batch *batch = (pin_batch *)run->batches + index;
        prefetch_ahead(batch, run, offsetof(pin_batch, joints.arms));
        if (is_round(run)) {
            close_gaps(&pass, run, batch, ROUND);
        } else {
            close_gaps(&pass, run, batch, (pin_sort){.anchored = run->anchored});
        }
    }
    return 0;
}

SCREE_INLINE scree_mask round_lanes(const scree_pass *pass, const scree_joint_batch *joints,
                                    pin_sort sort)
{
    if (sort.anchored) {
        return ~ints_have(gather_tag(&pass->bodies->rows, joints->b).flags, SCREE_IS_ANISOTROPIC);
    }
    return sort.round ? ~ints_splat(0) : ints_splat(0);
}

SCREE_INLINE void relax_batch(const scree_pass *pass, pin_batch *batch, pin_sort sort)
{
    scree_joint_batch *joints = &batch->joints;
    scree_wide3 impulse = whole_impulse(batch);
    scree_wide3 old_a = batch->arm_a;
    scree_wide3 old_b = batch->arm_b;
    if (!sort.round && joints_tumble(pass, joints)) {
        SCREE_WIDE(scree_weigh_joints)(joints, pass, pass->motions.velocity, sort.anchored);
    }
    scree_joined two = gather_joined(pass, pass->motions.velocity, joints, sort.anchored, 1);
    scree_wide3 drift;
    scree_lanes sagging;
    scree_wide3 gap = aim(pass, batch, sort, &two, pass->elapsed, &drift, &sagging);
    if (!pass->last && sort.anchored) {
        scree_wrench old = {impulse, wide3_cross(old_a, impulse), wide3_cross(old_b, impulse)};
        redirect_warm_start(pass, joints, old, wrench_of(batch, impulse), true);
    } else if (!pass->last) {
        redirect_side(pass, batch, sort, 0, wide3_sub(old_a, batch->arm_a), impulse);
        redirect_side(pass, batch, sort, 1, wide3_sub(batch->arm_b, old_b), impulse);
    }
    solve_batch(pass, batch, sort, &two, wide3_negate(drift), NULL);
    joints->total = wide3_add(joints->total, whole_impulse(batch));
    if (pass->last) {
        gap.z = pass->step->settings.planar ? lanes_zero() : gap.z;
        measure_joints(pass, joints, &two, batch->arm_a, batch->arm_b, wide3_length(gap), sagging,
                       round_lanes(pass, joints, sort), sort.anchored);
    }
}

static uint32_t relax(const scree_pass *shared, scree_run *run)
{
    const scree_pass pass = *shared;
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        pin_batch *batch = (pin_batch *)run->batches + index;
        prefetch_ahead(batch, run, offsetof(pin_batch, joints.swapped));
        for (uint32_t lane = 0; pass.last && lane < SCREE_LANES; lane++) {
            __builtin_prefetch(&batch->joints.records[lane]->state);
        }
        if (is_round(run)) {
            relax_batch(&pass, batch, ROUND);
        } else {
            relax_batch(&pass, batch, (pin_sort){.anchored = run->anchored});
        }
        if (pass.last) {
            write_forces(&pass, &batch->joints, whole_impulse(batch));
        }
    }
    return 0;
}

static uint32_t read_locks(const scree_pass *pass, scree_run *run)
{
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        const pin_batch *batch = (pin_batch *)run->batches + index;
        const scree_joint_batch *joints = &batch->joints;
        if (!SCREE_WIDE(scree_overloaded_lanes)(joints)) {
            continue;
        }
        scree_joined two = gather_joined(pass, pass->motions.velocity, joints, run->anchored, 1);
        /* The velocities hold the warm start, which may repeat a blow that is over. */
        scree_joined before = gather_joined(pass, pass->motions.previous, joints, run->anchored, 1);
        scree_stance now =
            stance_of(pass, joints, &before, run->anchored, pass->elapsed - pass->substep);
        scree_joint_inertias round = {0};
        for (int side = 0; side < 2; side++) {
            scree_wide_symmetric *inverse = &round.inverse[side];
            inverse->xx = inverse->yy = inverse->zz = batch->round_inertias[side];
        }
        const scree_joint_inertias *inertias = is_round(run) ? &round : joints->inertias;
        now.gyroscopic = inertias->gyroscopic;
        scree_axis locks[PIN_AXES];
        SCREE_WIDE(scree_aim_axes)(locks, SCREE_KIND_PIN, 0, &now, NULL, NULL);
        SCREE_WIDE(scree_write_sides)(joints, PIN_COUNTS, &two, inertias->inverse);
        for (uint32_t i = 0; i < PIN_AXES; i++) {
            locks[i].impulse = batch->impulses[i];
            SCREE_WIDE(scree_write_lock)(joints, i, &locks[i], axis_speed(&locks[i], &two));
        }
    }
    return 0;
}

static uint32_t push_locks(const scree_pass *pass, scree_run *run)
{
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        pin_batch *batch = (pin_batch *)run->batches + index;
        if (SCREE_WIDE(scree_overloaded_lanes)(&batch->joints)) {
            scree_lanes changes[PIN_AXES];
            SCREE_WIDE(scree_read_lock_changes)(&batch->joints, changes, PIN_AXES);
            for (int i = 0; i < PIN_AXES; i++) {
                batch->impulses[i] += changes[i];
            }
            scree_joined two =
                gather_joined(pass, pass->motions.velocity, &batch->joints, run->anchored, 1);
            push_pins(pass, batch, (pin_sort){is_round(run), run->anchored}, &two,
                      (scree_wide3){changes[0], changes[1], changes[2]});
        }
    }
    return 0;
}

const scree_kernels SCREE_WIDE(scree_pin_kernels) = {
    .lanes = SCREE_LANES,
    .batch_size = sizeof(pin_batch) + sizeof(scree_joint_inertias),
    .passes = {[SCREE_PASS_PREPARE] = prepare,
               [SCREE_PASS_SOLVE] = solve,
               [SCREE_PASS_RELAX] = relax,
               [SCREE_PASS_READ_LOCKS] = read_locks,
               [SCREE_PASS_PUSH_LOCKS] = push_locks}};
