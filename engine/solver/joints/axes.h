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

/* With every drive that the kind may have. */
static inline scree_axis_counts most_axes_of(scree_joint_kind kind)
{
    static const scree_axis_counts counts[SCREE_JOINT_KINDS] = {
        [SCREE_KIND_PIN] = {3, 3},    [SCREE_KIND_BALL] = {3, 5}, [SCREE_KIND_HINGE] = {5, 6},
        [SCREE_KIND_SLIDER] = {5, 6}, [SCREE_KIND_ROD] = {1, 1},  [SCREE_KIND_TETHER] = {0, 1},
        [SCREE_KIND_WELD] = {6, 6},   [SCREE_KIND_WHEEL] = {4, 6}};
    return counts[kind];
}

SCREE_INLINE scree_lanes axis_speed(const scree_axis *axis, const scree_joined *two)
{
    return wide3_dot(axis->linear, wide3_sub(two->b.linear, two->a.linear)) +
           wide3_dot(axis->lever_b, two->b.angular) - wide3_dot(axis->lever_a, two->a.angular);
}

/* The entry of L in this row and an earlier column. */
SCREE_INLINE scree_lanes *axes_share(scree_axes *set, uint32_t row, uint32_t column)
{
    return &set->shares[row * (row - 1) / 2 + column];
}

/* Takes row i of the response matrix, up to its diagonal, into L and D. A drive is freed of the
 * locks alone, not of the other drive, which may give way. */
SCREE_INLINE void factor_row(scree_axes *set, scree_axis_counts counts, uint32_t i,
                             scree_lanes *row)
{
    scree_lanes least = SCREE_LEAST_INDEPENDENCE * row[i];
    SCREE_UNROLL_AXES
    for (uint32_t j = 0; j <= i; j++) {
        uint32_t locks = index_min(j, counts.locks);
        SCREE_UNROLL_AXES
        for (uint32_t k = 0; k < locks; k++) {
            row[j] -= row[k] * *axes_share(set, j, k);
        }
        if (j < i) {
            *axes_share(set, i, j) = row[j] * set->axes[j].mass;
        }
    }
    scree_mask acts = i < counts.locks ? lanes_positive(least) : lanes_greater(row[i], least);
    set->axes[i].response = lanes_max(row[i], least);
    set->axes[i].mass = lanes_keep(acts, 1.0F / set->axes[i].response);
}

/* A lock's impulse, in the terms of L^T. */
SCREE_INLINE scree_lanes held_by(scree_axes *set, scree_axis_counts counts, uint32_t i)
{
    scree_lanes held = set->axes[i].impulse;
    SCREE_UNROLL_AXES
    for (uint32_t j = i + 1; j < counts.all; j++) {
        held += *axes_share(set, j, i) * set->axes[j].impulse;
    }
    return held;
}

/* The share of the locks' error, up to 1, that their load holds open at this softness. */
SCREE_INLINE scree_lanes sagging_share(scree_axes *set, scree_axis_counts counts,
                                       const scree_wide_softness *softness)
{
    scree_lanes holding = lanes_zero();
    scree_lanes closing = lanes_zero();
    SCREE_UNROLL_AXES
    for (uint32_t i = 0; i < counts.locks; i++) {
        scree_lanes held = held_by(set, counts, i);
        holding += held * (held * set->axes[i].response);
        closing -= set->axes[i].impulse * set->axes[i].position;
    }
    holding *= 1 - softness->mass_scale;
    closing *= softness->mass_scale * softness->bias_rate;
    return lanes_select(lanes_less(holding, closing), holding / closing, lanes_splat(1));
}

/* `speeds` holds those of the locks before it, and gets this one's. Returns its change. */
SCREE_INLINE scree_lanes solve_lock(scree_axes *set, scree_axis_counts counts, uint32_t i,
                                    scree_lanes *speeds, const scree_manner *how)
{
    const scree_axis *axis = &set->axes[i];
    SCREE_UNROLL_AXES
    for (uint32_t j = 0; j < i; j++) {
        speeds[i] -= *axes_share(set, i, j) * speeds[j];
    }
    if (!how->biased) {
        return -how->overshoot * axis->mass * speeds[i];
    }
    scree_lanes held = held_by(set, counts, i);
    return how->locks->mass_scale * (held - axis->mass * speeds[i]) - held;
}

/* L^-1 turns the axes into ones that do not disturb each other, and L^T their impulses. Each is
 * then solved alone, and the changes are turned back. It uses up the axes' `speeds`, to which a
 * biased pass has added each drift and each lock's bias. */
SCREE_INLINE void solve_axes(scree_axes *set, scree_axis_counts counts, scree_drive *drives,
                             scree_lanes *speeds, scree_lanes *changes, const scree_manner *how)
{
    scree_axis *axes = set->axes;
    SCREE_UNROLL_AXES
    for (uint32_t i = 0; i < counts.locks; i++) {
        changes[i] = solve_lock(set, counts, i, speeds, how);
    }
    for (uint32_t i = counts.locks; i < counts.all; i++) {
        scree_lanes speed = speeds[i];
        for (uint32_t j = 0; j < i; j++) {
            speed += *axes_share(set, i, j) * axes[j].response * changes[j];
        }
        scree_coordinate now = {axes[i].position, speed, axes[i].response, axes[i].mass};
        changes[i] = solve_drive(&drives[i - counts.locks], now, how) - axes[i].impulse;
    }
    SCREE_UNROLL_AXES
    for (uint32_t left = counts.all; left > 0; left--) {
        uint32_t i = left - 1;
        uint32_t end = i < counts.locks ? counts.all : 0;
        SCREE_UNROLL_AXES
        for (uint32_t j = i + 1; j < end; j++) {
            changes[i] -= *axes_share(set, j, i) * changes[j];
        }
        axes[i].impulse += changes[i];
    }
}

#endif
