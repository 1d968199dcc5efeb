/* Batches of pins: the free ball joints that chains and nets are made of. They are solved as the
 * other kinds are, but their axes follow from their arms, so a batch is a third of the size. */
#include "solver/joints/aim.h"

enum { PIN_AXES = 3, PREFETCH_AHEAD = 2 /* batches */ };

#define PIN_COUNTS ((scree_axis_counts){PIN_AXES, PIN_AXES})

/* The biased pass reads only up to the joints' arms. */
typedef struct pin_batch {
    scree_wide3 arm_a, arm_b; /* as they are now */
    scree_lanes positions[PIN_AXES], drifts[PIN_AXES], impulses[PIN_AXES], masses[PIN_AXES];
    scree_lanes shares[PIN_AXES];
    scree_joint_batch joints;
} pin_batch;

SCREE_INLINE void unpack(scree_axes *set, const pin_batch *batch, bool planar)
{
    SCREE_UNROLL
    for (int i = 0; i < PIN_AXES; i++) {
        point_axis(&set->axes[i], batch->arm_a, batch->arm_b, world_axis(i), planar);
        set->axes[i].position = batch->positions[i];
        set->axes[i].drift = batch->drifts[i];
        set->axes[i].impulse = batch->impulses[i];
        set->axes[i].mass = batch->masses[i];
        set->shares[i] = batch->shares[i];
    }
}

/* Leaves the axes in `set`, and packed in the batch. */
SCREE_INLINE void aim(scree_axes *set, pin_batch *batch, const scree_joined *shifts,
                      const scree_joined *two, const scree_step *step)
{
    scree_stance now = stance_of(&batch->joints, shifts, two, step);
    lock_origins(set->axes, &now);
    factor_axes(set, PIN_COUNTS, &batch->joints, two, batch->joints.crowding);
    batch->arm_a = now.arm_a;
    batch->arm_b = now.arm_b;
    SCREE_UNROLL
    for (int i = 0; i < PIN_AXES; i++) {
        batch->positions[i] = set->axes[i].position;
        batch->drifts[i] = set->axes[i].drift;
        batch->masses[i] = set->axes[i].mass;
        batch->shares[i] = set->shares[i];
        set->axes[i].impulse = batch->impulses[i];
    }
}

SCREE_INLINE scree_wide3 whole_impulse(const pin_batch *batch)
{
    return (scree_wide3){batch->impulses[0], batch->impulses[1], batch->impulses[2]};
}

SCREE_INLINE scree_wrench whole_wrench(const pin_batch *batch)
{
    scree_wide3 impulse = whole_impulse(batch);
    return (scree_wrench){impulse, wide3_cross(batch->arm_a, impulse),
                          wide3_cross(batch->arm_b, impulse)};
}

static void prepare(const scree_pass *pass, const scree_run *run)
{
    float substep = pass->step->substep;
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        pin_batch *batch = (pin_batch *)run->batches + index;
        prefetch_bytes(batch + 1, sizeof *batch);
        SCREE_WIDE(scree_load_joints)(&batch->joints, NULL, pass, run, index);
        scree_wide4 forces = read_state(&batch->joints, offsetof(scree_joint_state, locks));
        batch->impulses[0] = forces.x * substep;
        batch->impulses[1] = forces.y * substep;
        batch->impulses[2] = pass->step->settings.planar ? lanes_zero() : forces.z * substep;
        scree_joined two =
            gather_joined(pass, pass->motions.previous, &batch->joints, run->anchored, 1);
        scree_axes set;
        aim(&set, batch, NULL, &two, pass->step);
        warm_start(pass, &batch->joints, whole_wrench(batch), run->anchored);
    }
}

SCREE_INLINE void solve_batch(const scree_pass *pass, pin_batch *batch, scree_axes *set,
                              scree_joined *two, bool anchored, bool biased)
{
    const scree_manner how = {.locks = &batch->joints.softness, .biased = biased};
    push_joined(two, &batch->joints, solve_axes(set, PIN_COUNTS, NULL, two, &how));
    scatter_joined(pass->motions.velocity, &batch->joints, two, anchored);
    SCREE_UNROLL
    for (int i = 0; i < PIN_AXES; i++) {
        batch->impulses[i] = set->axes[i].impulse;
    }
}

static bool solve(const scree_pass *pass, const scree_run *run)
{
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        pin_batch *batch = (pin_batch *)run->batches + index;
        prefetch_bytes(batch + PREFETCH_AHEAD, offsetof(pin_batch, joints.arms));
        scree_joined two =
            gather_joined(pass, pass->motions.velocity, &batch->joints, run->anchored, 1);
        scree_axes set;
        unpack(&set, batch, pass->step->settings.planar);
        solve_batch(pass, batch, &set, &two, run->anchored, true);
    }
    return false;
}

static bool relax(const scree_pass *pass, const scree_run *run)
{
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        pin_batch *batch = (pin_batch *)run->batches + index;
        scree_joint_batch *joints = &batch->joints;
        prefetch_bytes(batch + 1, sizeof *batch);
        scree_wrench old = whole_wrench(batch);
        scree_joined shifts =
            gather_joined(pass, pass->motions.shift, joints, run->anchored, pass->elapsed);
        scree_joined two = gather_joined(pass, pass->motions.velocity, joints, run->anchored, 1);
        scree_axes set;
        aim(&set, batch, &shifts, &two, pass->step);
        if (!pass->last) {
            redirect_warm_start(pass, joints, old, whole_wrench(batch), run->anchored);
        }
        solve_batch(pass, batch, &set, &two, run->anchored, false);
        joints->total = wide3_add(joints->total, whole_impulse(batch));
        if (pass->last) {
            write_forces(pass, joints, whole_impulse(batch));
        }
    }
    return false;
}

const scree_kernels SCREE_WIDE(scree_pin_kernels) = {
    .batch_size = sizeof(pin_batch),
    .prepare = prepare,
    .passes = {[SCREE_PASS_SOLVE] = solve, [SCREE_PASS_RELAX] = relax}};
