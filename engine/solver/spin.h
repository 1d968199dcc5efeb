/* Free rotation: what an anisotropic body's own turning does to its spin, at constant angular
 * momentum. */
#ifndef SCREE_SOLVER_SPIN_H
#define SCREE_SOLVER_SPIN_H

#include "bodies/inertia.h"

SCREE_INLINE scree_wide3 spin_of(scree_wide3 momentum, scree_wide3 moments)
{
    return (scree_wide3){momentum.x / moments.x, momentum.y / moments.y, momentum.z / moments.z};
}

/* Euler's equations, in world axes. */
SCREE_INLINE scree_wide3 gyroscopic_acceleration(const scree_wide_principal *principal,
                                                 scree_wide4 rotation, scree_wide3 spin)
{
    scree_wide4 axes = wide_quat_mul(rotation, principal->rotation);
    scree_wide3 local = wide_unrotate(axes, spin);
    scree_wide3 torque = wide3_cross(wide3_mul(local, principal->moments), local);
    return wide_rotate(axes, spin_of(torque, principal->moments));
}

/* The energy is that of a sphere with the middle moment, plus one term for each other axis. Each
 * term alone is a steady turn about its axis, so they are taken in turn, and the sphere's last.
 * That is exact for a body with two equal moments, and for any other the energy is put right
 * afterwards. `spin` is in the principal axes, before and after, as is the turn that it returns. */
SCREE_INLINE scree_wide4 tumble_freely(scree_wide3 *spin, scree_wide3 moments, float dt)
{
    scree_ints pieces = 1 + lanes_truncate(lanes_min(wide3_length(*spin) * (dt / SCREE_LINEAR_TURN),
                                                     lanes_splat(SCREE_MAX_SPIN_PIECES - 1)));
    scree_wide3 inverse = spin_of(wide3_splat(vec3_splat(1)), moments);
    scree_lanes middle = lanes_max(lanes_min(inverse.x, inverse.y),
                                   lanes_min(lanes_max(inverse.x, inverse.y), inverse.z));
    scree_wide3 rates = wide3_scale(wide3_sub(inverse, (scree_wide3){middle, middle, middle}),
                                    dt / __builtin_convertvector(pieces, scree_lanes));
    scree_wide3 outer = wide3_scale(wide3_min(rates, wide3_zero()), lanes_splat(0.5F));
    scree_wide3 inner = wide3_max(rates, wide3_zero());
    scree_wide3 first = wide3_mul(*spin, moments);
    scree_wide3 momentum = first;
    scree_lanes energy = wide3_dot(*spin, first);
    scree_wide4 turned = {.w = lanes_splat(1)};
    scree_mask going;
    for (uint32_t turn = 0; mask_any(going = ints_less(ints_splat(turn / 3), pieces)); turn++) {
        scree_wide4 rotation = wide_quat_from_turn(
            wide3_keep(going, wide3_mul(momentum, turn % 3 == 1 ? inner : outer)));
        turned = wide_quat_mul(turned, rotation);
        momentum = wide_unrotate(rotation, momentum);
    }
    /* Only changes are added, or the same rounding would build up from sub-step to sub-step. */
    *spin = wide3_add(*spin, wide3_mul(wide3_sub(momentum, first), inverse));
    scree_lanes found = wide3_dot(*spin, wide3_mul(*spin, moments));
    scree_lanes lack = (energy - found) / (found + lanes_sqrt(energy) * lanes_sqrt(found));
    *spin = wide3_add_scaled(*spin, *spin, lanes_keep(lanes_positive(found), lack));
    return wide_quat_mul(turned, wide_quat_from_turn(wide3_scale(momentum, middle * dt)));
}

/* The change of spin in world axes, for a body with these principal `axes`. It gives the body's
 * `turn`, in those. */
SCREE_INLINE scree_wide3 tumble_change(scree_wide4 *turn, scree_wide3 spin, scree_wide4 axes,
                                       scree_wide3 moments, float dt)
{
    scree_wide3 before = wide_unrotate(axes, spin);
    scree_wide3 after = before;
    *turn = tumble_freely(&after, moments, dt);
    return wide_rotate(axes, wide3_sub(wide_rotate(*turn, after), before));
}

/* For a body whose inertia was held fixed through the step, so that contacts could never give it
 * energy. `rotation` goes from the start of the step to its end. `turn` is the solver's: its
 * difference from a steady turn at `spin` is what the contacts did, and is kept. The momentum turns
 * with that difference, which leaves the energy alone. */
SCREE_INLINE void spin_anisotropic(const scree_wide_principal *principal, scree_wide4 *rotation,
                                   scree_wide3 *spin, scree_wide4 turn, float dt)
{
    scree_wide4 axes = wide_quat_mul(*rotation, principal->rotation);
    scree_wide4 tumbled;
    scree_wide3 change = tumble_change(&tumbled, *spin, axes, principal->moments, dt);
    scree_wide4 by_contacts =
        wide_quat_mul(turn, wide_quat_from_turn(wide3_scale(*spin, lanes_splat(-dt))));
    axes = wide_quat_normalise(wide_quat_mul(by_contacts, wide_quat_mul(axes, tumbled)));
    *rotation = wide_quat_mul(axes, wide_quat_conjugate(principal->rotation));
    *spin = wide_rotate(by_contacts, wide3_add(*spin, change));
}

#endif
