/* The rows that every joint is built from.
 *
 * A joint is a few axes, each of which measures one way in which its bodies move against each
 * other. The first are locks, which allow no motion. The rest are drives (drives.h), on which a
 * spring, a motor and a limit act. A kind of joint only says which axes it has (aim.h).
 *
 * A joint's axes are solved together, by factoring their response matrix as L D L^T. So a drive
 * feels the mass that the locks leave it: a door's inertia about its hinge, not about its centre.
 */
#ifndef SCREE_SOLVER_JOINTS_AXES_H
#define SCREE_SOLVER_JOINTS_AXES_H

#include "solver/joints/drives.h"

enum { SCREE_MAX_AXES = 6 };

/* An axis with less than this share of its response left by the locks before it repeats them, as
 * far as floats can tell. */
#define SCREE_LEAST_INDEPENDENCE 1e-6F

/* Enough for a pin's loops over axes to vanish, and little code for the other kinds. */
#if defined(__OPTIMIZE__) && !defined(SCREE_SANITIZED)
#define SCREE_UNROLL_AXES _Pragma("GCC unroll 3")
#else
#define SCREE_UNROLL_AXES
#endif

/* Its speed is linear . (b's velocity - a's) + lever_b . b's spin - lever_a . a's spin. */
typedef struct scree_axis {
    scree_wide3 linear, lever_a, lever_b;
    scree_lanes position; /* a lock's error, or a drive's coordinate */
    scree_lanes drift;    /* the mean speed that a sub-step's turning adds */
    scree_lanes impulse;
    scree_lanes response, mass; /* D, and its inverse or zero */
} scree_axis;

typedef struct scree_axes {
    scree_axis axes[SCREE_MAX_AXES];
    scree_lanes shares[SCREE_MAX_AXES * (SCREE_MAX_AXES - 1) / 2]; /* L, below its diagonal */
} scree_axes;

typedef struct scree_axis_counts {
    uint32_t locks, all;
} scree_axis_counts;

/* The entry of L in this row and an earlier column. */
SCREE_INLINE scree_lanes *axes_share(scree_axes *set, uint32_t row, uint32_t column)
{
    return &set->shares[row * (row - 1) / 2 + column];
}

SCREE_INLINE scree_lanes axis_speed(const scree_axis *axis, const scree_joined *two)
{
    return wide3_dot(axis->linear, wide3_sub(two->b.linear, two->a.linear)) +
           wide3_dot(axis->lever_b, two->b.angular) - wide3_dot(axis->lever_a, two->a.angular);
}

SCREE_INLINE scree_wrench wrench_add(scree_wrench sum, const scree_axis *axis, scree_lanes impulse)
{
    return (scree_wrench){wide3_add_scaled(sum.linear, axis->linear, impulse),
                          wide3_add_scaled(sum.on_a, axis->lever_a, impulse),
                          wide3_add_scaled(sum.on_b, axis->lever_b, impulse)};
}

/* Of every axis's whole impulse. */
SCREE_INLINE scree_wrench axes_wrench(const scree_axes *set, scree_axis_counts counts)
{
    scree_wrench sum = {0};
    SCREE_UNROLL_AXES
    for (uint32_t i = 0; i < counts.all; i++) {
        sum = wrench_add(sum, &set->axes[i], set->axes[i].impulse);
    }
    return sum;
}

/* L D L^T of the response matrix. A drive is freed of the locks alone, not of the other drive,
 * which may give way. */
SCREE_INLINE void factor_axes(scree_axes *set, scree_axis_counts counts,
                              const scree_joint_batch *batch, const scree_joined *two,
                              const scree_lanes crowding[2])
{
    scree_lanes inverse_mass =
        two->a.inverse_mass * crowding[0] + two->b.inverse_mass * crowding[1];
    SCREE_UNROLL_AXES
    for (uint32_t i = 0; i < counts.all; i++) {
        scree_axis *axis = &set->axes[i];
        scree_wide3 motion = wide3_scale(axis->linear, inverse_mass);
        scree_wide3 spin_a =
            wide3_scale(symmetric_apply(&batch->inertias[0], axis->lever_a), crowding[0]);
        scree_wide3 spin_b =
            wide3_scale(symmetric_apply(&batch->inertias[1], axis->lever_b), crowding[1]);
        scree_lanes row[SCREE_MAX_AXES];
        scree_lanes whole = lanes_zero();
        SCREE_UNROLL_AXES
        for (uint32_t j = 0; j <= i; j++) {
            const scree_axis *other = &set->axes[j];
            row[j] = whole = wide3_dot(motion, other->linear) + wide3_dot(spin_a, other->lever_a) +
                             wide3_dot(spin_b, other->lever_b);
            uint32_t locks = index_min(j, counts.locks);
            SCREE_UNROLL_AXES
            for (uint32_t k = 0; k < locks; k++) {
                row[j] -= row[k] * *axes_share(set, j, k);
            }
            if (j < i) {
                *axes_share(set, i, j) = row[j] * other->mass;
            }
        }
        scree_lanes least = SCREE_LEAST_INDEPENDENCE * whole;
        scree_mask acts = i < counts.locks ? lanes_positive(least) : lanes_greater(row[i], least);
        axis->response = lanes_max(row[i], least);
        axis->mass = lanes_keep(acts, 1.0F / axis->response);
    }
}

/* `speeds` holds those of the locks before it, and gets this one's. Returns its change. */
SCREE_INLINE scree_lanes solve_lock(scree_axes *set, scree_axis_counts counts, uint32_t i,
                                    scree_lanes *speeds, const scree_manner *how)
{
    const scree_axis *axis = &set->axes[i];
    if (how->biased) {
        speeds[i] += axis->drift + axis->position * how->locks->bias_rate;
    }
    SCREE_UNROLL_AXES
    for (uint32_t j = 0; j < i; j++) {
        speeds[i] -= *axes_share(set, i, j) * speeds[j];
    }
    if (!how->biased) {
        return -SCREE_JOINT_OVERSHOOT * axis->mass * speeds[i];
    }
    scree_lanes held = axis->impulse;
    SCREE_UNROLL_AXES
    for (uint32_t j = i + 1; j < counts.all; j++) {
        held += *axes_share(set, j, i) * set->axes[j].impulse;
    }
    return how->locks->mass_scale * (held - axis->mass * speeds[i]) - held;
}

/* L^-1 turns the axes into ones that do not disturb each other, and L^T their impulses. Each is
 * then solved alone, and the changes are turned back. Returns their sum, for the bodies. */
SCREE_INLINE scree_wrench solve_axes(scree_axes *set, scree_axis_counts counts, scree_drive *drives,
                                     const scree_joined *two, const scree_manner *how)
{
    scree_axis *axes = set->axes;
    scree_lanes speeds[SCREE_MAX_AXES];
    scree_lanes changes[SCREE_MAX_AXES];
    SCREE_UNROLL_AXES
    for (uint32_t i = 0; i < counts.locks; i++) {
        speeds[i] = axis_speed(&axes[i], two);
        changes[i] = solve_lock(set, counts, i, speeds, how);
    }
    for (uint32_t i = counts.locks; i < counts.all; i++) {
        scree_lanes speed = axis_speed(&axes[i], two);
        for (uint32_t j = 0; j < i; j++) {
            speed += *axes_share(set, i, j) * axes[j].response * changes[j];
        }
        scree_coordinate now = {axes[i].position, how->biased ? speed + axes[i].drift : speed,
                                axes[i].response, axes[i].mass};
        changes[i] = solve_drive(&drives[i - counts.locks], now, how) - axes[i].impulse;
    }
    scree_wrench push = {0};
    SCREE_UNROLL_AXES
    for (uint32_t left = counts.all; left > 0; left--) {
        uint32_t i = left - 1;
        uint32_t end = i < counts.locks ? counts.all : 0;
        SCREE_UNROLL_AXES
        for (uint32_t j = i + 1; j < end; j++) {
            changes[i] -= *axes_share(set, j, i) * changes[j];
        }
        axes[i].impulse += changes[i];
        push = wrench_add(push, &axes[i], changes[i]);
    }
    return push;
}

#endif
