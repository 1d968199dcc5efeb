/* Free rotation. Within a step a body's inertia is held fixed, so that contacts can never give it
 * energy. This then adds what its own turning does to its spin, at constant angular momentum. */
#ifndef SCREE_SOLVER_SPIN_H
#define SCREE_SOLVER_SPIN_H

#include "bodies/inertia.h"

enum { SCREE_MAX_SPIN_PIECES = 16 };

/* The share of a spin's energy that holding its momentum may change in a step. */
#define SCREE_HELD_SPIN_ENERGY 0.02F

/* In the principal axes. */
typedef struct scree_tumble {
    scree_wide4 turned; /* since the start of the step */
    scree_wide3 momentum;
} scree_tumble;

SCREE_INLINE void tumble_by(scree_tumble *body, scree_wide3 turn)
{
    scree_wide4 rotation = wide_quat_from_turn(turn);
    body->turned = wide_quat_mul(body->turned, rotation);
    body->momentum = wide_unrotate(rotation, body->momentum);
}

/* The energy is that of a sphere with the middle moment, plus one term for each other axis. Each
 * term alone is a steady turn about its axis, so they are taken in turn, and the sphere's last.
 * That is exact for a body with two equal moments. Returns the turn in the principal axes. */
SCREE_INLINE scree_tumble tumble_freely(scree_wide3 spin, scree_wide3 moments, float dt, int pieces)
{
    scree_wide3 inverse = {1.0F / moments.x, 1.0F / moments.y, 1.0F / moments.z};
    scree_lanes middle = lanes_max(lanes_min(inverse.x, inverse.y),
                                   lanes_min(lanes_max(inverse.x, inverse.y), inverse.z));
    scree_wide3 rates = wide3_scale(wide3_sub(inverse, (scree_wide3){middle, middle, middle}),
                                    lanes_splat(dt / (float)pieces));
    scree_wide3 outer = wide3_min(rates, wide3_zero());
    scree_wide3 inner = wide3_max(rates, wide3_zero());
    outer = wide3_scale(outer, lanes_splat(0.5F));
    scree_tumble body = {{.w = lanes_splat(1)}, wide3_mul(spin, moments)};
    for (int turn = 0; turn < 3 * pieces; turn++) {
        tumble_by(&body, wide3_mul(body.momentum, turn % 3 == 1 ? inner : outer));
    }
    body.turned =
        wide_quat_mul(body.turned, wide_quat_from_turn(wide3_scale(body.momentum, middle * dt)));
    return body;
}

/* Twice the energy. */
SCREE_INLINE scree_lanes spin_energy(scree_wide3 momentum, scree_wide3 moments)
{
    scree_wide3 square = wide3_mul(momentum, momentum);
    return square.x / moments.x + square.y / moments.y + square.z / moments.z;
}

/* `rotation` goes from the start of the step to its end. `turn` is the solver's, at fixed inertia:
 * its difference from a steady turn at `spin` is what the contacts did, and is kept. The
 * momentum turns with that difference, which leaves the energy alone. But joints make a difference
 * in every step, and a `jointed` body's momentum would drift, so it stays put if that costs little.
 */
SCREE_INLINE void spin_anisotropic(const scree_wide_principal *principal, scree_wide4 *rotation,
                                   scree_wide3 *spin, scree_wide4 turn, scree_mask jointed,
                                   float dt)
{
    scree_lanes angle = wide3_length(*spin) * dt;
    float most = float_min(lanes_largest(angle) / SCREE_LINEAR_TURN, SCREE_MAX_SPIN_PIECES - 1);
    scree_wide4 axes = wide_quat_mul(*rotation, principal->rotation);
    scree_wide3 local = wide_unrotate(axes, *spin);
    scree_tumble body = tumble_freely(local, principal->moments, dt, 1 + (int)most);

    scree_wide3 moments = principal->moments;
    scree_wide3 momentum = wide_rotate(axes, wide3_mul(local, moments));
    scree_wide4 steady_undone = wide_quat_from_turn(wide3_scale(*spin, lanes_splat(-dt)));
    axes = wide_quat_normalise(
        wide_quat_mul(wide_quat_mul(turn, steady_undone), wide_quat_mul(axes, body.turned)));
    *rotation = wide_quat_mul(axes, wide_quat_conjugate(principal->rotation));

    if (mask_any(jointed)) {
        scree_wide3 held = wide_unrotate(axes, momentum);
        scree_lanes turned = spin_energy(body.momentum, moments);
        scree_mask cheap = lanes_less(lanes_abs(spin_energy(held, moments) - turned),
                                      SCREE_HELD_SPIN_ENERGY * turned);
        body.momentum = wide3_select(jointed & cheap, held, body.momentum);
    }
    scree_wide3 after = {body.momentum.x / moments.x, body.momentum.y / moments.y,
                         body.momentum.z / moments.z};
    /* The splitting's small error in energy swings both ways. A fast spin's is not small. */
    scree_lanes energy = wide3_dot(after, body.momentum);
    scree_lanes allowed = wide3_dot(local, wide3_mul(local, moments));
    scree_mask gained =
        lanes_greater(angle, lanes_splat(SCREE_LINEAR_TURN)) & lanes_greater(energy, allowed);
    after = wide3_scale(
        after, lanes_select(gained, lanes_sqrt(allowed / (energy + SCREE_TINY)), lanes_splat(1)));
    *spin = wide_rotate(axes, after);
}

#endif
