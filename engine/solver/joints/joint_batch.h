/* What a batch of any kind of joint begins with: its bodies, and how to read and push them. */
#ifndef SCREE_SOLVER_JOINTS_JOINT_BATCH_H
#define SCREE_SOLVER_JOINTS_JOINT_BATCH_H

#include "solver/joints/block_joints.h"
#include "solver/locks.h"
#include "solver/strain.h"

typedef struct scree_wide_softness {
    scree_lanes bias_rate, mass_scale;
} scree_wide_softness;

/* Of the joints' a and b, in world axes, as they are now. */
typedef struct scree_joint_inertias {
    scree_wide_symmetric inverse[2];
    scree_wide3 gyroscopic[2]; /* rad/s^2: how a free body's own turning changes its spin */
} scree_joint_inertias;

/* Index 0 is the joints' a, and 1 their b. Vectors are in world axes, as the step began,
 * unless they say otherwise. */
typedef struct scree_joint_batch {
    uint32_t a[SCREE_LANES], b[SCREE_LANES]; /* the constraints' rows */
    scree_wide_softness softness;            /* of the locks */
    scree_wide3 arms[2];                     /* in the bodies' own axes */
    scree_lanes crowding[2]; /* the joint has one part in this many of the body's mass */
    scree_lanes size;        /* m: the inner radius of the thinner dynamic body */
    scree_wide3 offset;      /* from a's position to b's */
    scree_wide3 total;       /* of the step's impulses on b */
    scree_joint_record *records[SCREE_LANES];
    scree_joint_inertias *inertias;
    scree_pair_locks locks; /* of the bodies; a pin's have none */
    /* In an anchored run. */
    scree_mask swapped, kinematic;
    scree_wide4 anchor_rotation;
} scree_joint_batch;

static inline bool is_round(const scree_run *run)
{
    return run->kind == SCREE_FIRST_JOINT_KIND + SCREE_KIND_ROUND_PIN;
}

/* As softness_of, at `cycles` or, between crowded bodies, fewer. */
SCREE_INLINE scree_wide_softness joint_softness(const scree_joint_batch *batch, float cycles,
                                                const scree_pass *pass)
{
    float substep = pass->substep;
    scree_lanes phase = 2 * SCREE_PI * pass->firmness *
                        lanes_max(cycles / lanes_max(batch->crowding[0], batch->crowding[1]),
                                  lanes_splat(SCREE_CROWDED_CYCLES));
    scree_lanes spread = 2 * pass->damping * SCREE_JOINT_DAMPING_RATIO + phase;
    return (scree_wide_softness){phase / (spread * substep), phase * spread / (1 + phase * spread)};
}

/* The factor on the bias of a joint whose load explains only `sagging` of its `gap`. A joint is
 * stiffened as its load rises, so to close the rest now would take more work than opening it did,
 * which is energy from nowhere. What is within tolerance waits for the load to pass. */
SCREE_INLINE scree_lanes closing_share(const scree_pass *pass, const scree_joint_batch *batch,
                                       scree_lanes gap, scree_lanes sagging)
{
    scree_lanes slack = 2 * pass->step->settings.tolerance * batch->size;
    scree_lanes excess = lanes_min((1 - sagging) * gap, slack);
    scree_lanes waiting = lanes_max(excess - SCREE_LEAST_WAITING_SLACK * slack, lanes_zero());
    return 1 - (1 - SCREE_SLACK_CLOSING) * waiting / (gap + SCREE_TINY);
}

/* Fills one in, and the inertias that it points to. `frames`, unless NULL, gets the rotations of
 * both frames on their bodies. */
void SCREE_WIDE(scree_load_joints)(scree_joint_batch *batch, scree_wide4 *frames,
                                   const scree_pass *pass, const scree_run *run, uint32_t index);

/* Whether any of its bodies has an inertia that changes as it turns. */
SCREE_INLINE bool joints_tumble(const scree_pass *pass, const scree_joint_batch *batch)
{
    const scree_rows *rows = &pass->bodies->rows;
    scree_ints flags = gather_tag(rows, batch->a).flags | gather_tag(rows, batch->b).flags;
    return mask_any(ints_have(flags, SCREE_IS_ANISOTROPIC)) && !pass->step->settings.planar;
}

/* Finds the inertias again, for bodies that have turned and have these velocities. */
void SCREE_WIDE(scree_weigh_joints)(scree_joint_batch *batch, const scree_pass *pass,
                                    const scree_velocity *velocities, bool anchored);

/* The velocities or the shifts of the joints' a and b. */
typedef struct scree_joined {
    scree_wide_velocity a, b;
} scree_joined;

SCREE_INLINE scree_wide_velocity select_velocity(scree_mask mask, const scree_wide_velocity *yes,
                                                 const scree_wide_velocity *no)
{
    return (scree_wide_velocity){wide3_select(mask, yes->linear, no->linear),
                                 lanes_select(mask, yes->inverse_mass, no->inverse_mass),
                                 wide3_select(mask, yes->angular, no->angular),
                                 lanes_select(mask, yes->radius, no->radius)};
}

/* An anchored body is in no row of `from`. It gets its steady velocity times `time`. */
SCREE_INLINE scree_joined gather_joined(const scree_pass *pass, const scree_velocity *from,
                                        const scree_joint_batch *batch, bool anchored, float time)
{
    scree_wide_velocity moving = gather_velocity(from, batch->b);
    if (!anchored) {
        return (scree_joined){gather_velocity(from, batch->a), moving};
    }
    scree_wide_velocity steady = {0};
    if (mask_any(batch->kinematic)) {
        scree_wide_velocity own = gather_velocity(pass->bodies->rows.velocity, batch->a);
        steady.linear = wide3_keep(batch->kinematic, wide3_scale(own.linear, lanes_splat(time)));
        steady.angular = wide3_keep(batch->kinematic, wide3_scale(own.angular, lanes_splat(time)));
    }
    return (scree_joined){select_velocity(batch->swapped, &moving, &steady),
                          select_velocity(batch->swapped, &steady, &moving)};
}

SCREE_INLINE void scatter_joined(scree_velocity *to, const scree_joint_batch *batch,
                                 const scree_joined *two, bool anchored)
{
    if (anchored) {
        scree_wide_velocity moving = select_velocity(batch->swapped, &two->a, &two->b);
        scatter_velocity(to, batch->b, &moving);
    } else {
        scatter_velocity(to, batch->a, &two->a);
        scatter_velocity(to, batch->b, &two->b);
    }
}

/* Impulses along several axes, added up. b gets them, and a the opposite. */
typedef struct scree_wrench {
    scree_wide3 linear, on_a, on_b;
} scree_wrench;

SCREE_INLINE void push_joined(scree_joined *two, const scree_joint_batch *batch, scree_wrench push)
{
    push_centres(&two->a, &two->b, &batch->locks, push.linear);
    two->a.angular =
        wide3_sub(two->a.angular, symmetric_apply(&batch->inertias->inverse[0], push.on_a));
    two->b.angular =
        wide3_add(two->b.angular, symmetric_apply(&batch->inertias->inverse[1], push.on_b));
}

SCREE_INLINE void give_wrench(const scree_pass *pass, const scree_joint_batch *batch,
                              scree_wrench push, bool anchored)
{
    scree_joined two = gather_joined(pass, pass->motions.velocity, batch, anchored, 1);
    push_joined(&two, batch, push);
    scatter_joined(pass->motions.velocity, batch, &two, anchored);
}

/* The next sub-step repeats this one's impulses, and must do so along the axes as they are now. So
 * the old aim is taken out of what it repeats, and the new one put in. */
SCREE_INLINE void redirect_warm_start(const scree_pass *pass, const scree_joint_batch *batch,
                                      scree_wrench old, scree_wrench aimed, bool anchored)
{
    scree_joined two = gather_joined(pass, pass->motions.previous, batch, anchored, 1);
    push_joined(&two, batch,
                (scree_wrench){wide3_sub(old.linear, aimed.linear), wide3_sub(old.on_a, aimed.on_a),
                               wide3_sub(old.on_b, aimed.on_b)});
    scatter_joined(pass->motions.previous, batch, &two, anchored);
}

/* The square of the rate at which a lever turns. A spin about the lever itself does not turn it,
 * and one much shorter than its body hardly counts. */
SCREE_INLINE scree_lanes lever_spin(const scree_wide_velocity *body, scree_wide3 arm)
{
    scree_wide3 velocity = wide3_cross(body->angular, arm);
    scree_lanes least = 0.1F * body->radius;
    return wide3_dot(velocity, velocity) /
           lanes_max(wide3_dot(arm, arm), least * least + SCREE_TINY);
}

/* The fall that would give a body's surface its speed. The world has no radius, and no speed. */
SCREE_INLINE scree_lanes fall_in_radii(const scree_pass *pass, const scree_wide_velocity *body)
{
    scree_lanes speed = wide3_length(body->linear) + wide3_length(body->angular) * body->radius;
    return speed * speed / (2 * pass->step->gravity * body->radius + SCREE_TINY);
}

/* In the last sub-step. A joint needs shorter ones if its gap is out of tolerance, or if its levers
 * turn too far in one. The slack that is still closing does not count; see closing_share().
 * `round` are pins whose dynamic bodies turn alike about every axis. */
SCREE_INLINE void measure_joints(const scree_pass *pass, const scree_joint_batch *batch,
                                 const scree_joined *two, scree_wide3 arm_a, scree_wide3 arm_b,
                                 scree_lanes gap, scree_lanes sagging, scree_mask round,
                                 bool anchored)
{
    scree_thinner thinner = gather_thinner(pass, batch->a, batch->b, anchored);
    scree_lanes whole = need_of(pass, &thinner, gap);
    scree_lanes sag = sagging * whole;
    note_strain(pass, &thinner, lanes_max(sag, whole - 1));
    scree_lanes fall = lanes_max(fall_in_radii(pass, &two->a), fall_in_radii(pass, &two->b));
    scree_lanes headroom =
        lanes_clamp(fall * (SCREE_JOINT_HEADROOM / SCREE_WHIPPING_RADII),
                    lanes_splat(SCREE_LEAST_HEADROOM), lanes_splat(SCREE_JOINT_HEADROOM));
    headroom = lanes_select(round, lanes_splat(1), headroom);
    float per_turn = pass->substep / SCREE_MOST_JOINTED_TURN;
    scree_lanes spin = lanes_max(lever_spin(&two->a, arm_a), lever_spin(&two->b, arm_b));
    note_swing(pass, &thinner, lanes_max(headroom * sag, spin * per_turn * per_turn));
}

/* Four floats of each joint's state, from `offset` on. */
SCREE_INLINE scree_wide4 read_state(const scree_joint_batch *batch, size_t offset)
{
    const void *states[SCREE_LANES];
    SCREE_UNROLL
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        states[lane] = &batch->records[lane]->joint->state;
    }
    return wide4_read(states, offset);
}

/* What is not finite would outlast the body that it froze. */
SCREE_INLINE scree_lanes finite_part(scree_lanes value)
{
    return lanes_keep(lanes_less(lanes_abs(value), lanes_splat(SCREE_HUGE)), value);
}

/* The same, into the records. */
SCREE_INLINE void write_state(const scree_joint_batch *batch, size_t offset, scree_wide4 row)
{
    wide4_write((void *const *)batch->records, offsetof(scree_joint_record, state) + offset,
                (scree_wide4){finite_part(row.x), finite_part(row.y), finite_part(row.z),
                              finite_part(row.w)});
}

/* The force and the first three locks, in two rows that overlap. */
SCREE_INLINE void write_forces(const scree_pass *pass, const scree_joint_batch *batch,
                               scree_wide3 impulses)
{
    scree_wide3 force = wide3_scale(batch->total, lanes_splat(1.0F / pass->step->dt));
    scree_wide3 locks = wide3_scale(impulses, lanes_splat(pass->inverse_substep));
    write_state(batch, offsetof(scree_joint_memory, force), wide4_of(force, locks.x));
    write_state(batch, offsetof(scree_joint_memory, force.z),
                (scree_wide4){force.z, locks.x, locks.y, locks.z});
}

#endif
