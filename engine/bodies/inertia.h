/* The inertia of eight dynamic bodies, from their shapes. */
#ifndef SCREE_BODIES_INERTIA_H
#define SCREE_BODIES_INERTIA_H

#include "bodies/bodies.h"

typedef struct scree_wide_principal {
    scree_wide3 moments;  /* per unit mass, at scale 1 */
    scree_wide4 rotation; /* from the principal axes to the body's */
    scree_lanes outer_radius;
    scree_ints flags; /* of the bodies */
} scree_wide_principal;

SCREE_INLINE scree_wide_principal gather_principal(const scree_bodies *bodies, const uint32_t *at)
{
    const void *forms[SCREE_LANES];
    scree_wide_tag tags = gather_tag(&bodies->rows, at);
    uint32_t shapes[SCREE_LANES];
    ints_store(shapes, tags.shape);
    if (SCREE_RARELY(mask_any(ints_have(tags.shape, SCREE_IN_TRAITS)))) {
        for (int i = 0; i < SCREE_LANES; i++) {
            forms[i] = tagged_form(bodies, shapes[i]);
        }
    } else {
        SCREE_UNROLL
        for (int i = 0; i < SCREE_LANES; i++) {
            forms[i] = shape_store_form(bodies->shapes, shapes[i]);
        }
    }
    return (scree_wide_principal){wide3_of(wide4_read(forms, offsetof(scree_form, mass.inertia))),
                                  wide4_read(forms, offsetof(scree_form, mass.principal)),
                                  wide4_read(forms, offsetof(scree_form, outer_radius)).x,
                                  tags.flags};
}

/* Divided by a principal moment, this is the body's inverse inertia about that axis. */
SCREE_INLINE scree_lanes inverse_inertia_factor(const scree_wide_principal *principal,
                                                const scree_wide_velocity *velocity)
{
    scree_lanes inverse_scale = principal->outer_radius / velocity->radius;
    return velocity->inverse_mass * inverse_scale * inverse_scale;
}

/* Without regard to locks. Only the `anisotropic` lanes may have moments that differ. */
SCREE_INLINE scree_wide_symmetric free_inverse_inertia(scree_wide_principal principal,
                                                       scree_wide4 rotation,
                                                       const scree_wide_velocity *velocity,
                                                       scree_mask anisotropic, bool planar)
{
    scree_lanes factor = inverse_inertia_factor(&principal, velocity);
    /* Spheres and cubes have the same inertia however they are turned. */
    scree_lanes each = factor / principal.moments.x;
    scree_lanes tilt = planar ? lanes_zero() : each;
    if (!mask_any(anisotropic)) {
        return (scree_wide_symmetric){tilt, lanes_zero(), lanes_zero(), tilt, lanes_zero(), each};
    }
    scree_wide_axes axes = wide_axes_of(wide_quat_mul(rotation, principal.rotation));
    if (planar) {
        scree_wide3 z = {axes.x.z, axes.y.z, axes.z.z};
        return (scree_wide_symmetric){
            .zz = lanes_select(anisotropic, factor / wide3_dot(wide3_mul(z, z), principal.moments),
                               each)};
    }
    scree_wide3 x = wide3_scale(axes.x, each);
    scree_wide3 y = wide3_scale(axes.y, factor / principal.moments.y);
    scree_wide3 z = wide3_scale(axes.z, factor / principal.moments.z);
    return (scree_wide_symmetric){
        lanes_select(anisotropic, x.x * axes.x.x + y.x * axes.y.x + z.x * axes.z.x, each),
        lanes_keep(anisotropic, x.x * axes.x.y + y.x * axes.y.y + z.x * axes.z.y),
        lanes_keep(anisotropic, x.x * axes.x.z + y.x * axes.y.z + z.x * axes.z.z),
        lanes_select(anisotropic, x.y * axes.x.y + y.y * axes.y.y + z.y * axes.z.y, each),
        lanes_keep(anisotropic, x.y * axes.x.z + y.y * axes.y.z + z.y * axes.z.z),
        lanes_select(anisotropic, x.z * axes.x.z + y.z * axes.y.z + z.z * axes.z.z, each)};
}

SCREE_INLINE scree_ints gather_locks(const scree_bodies *bodies, const uint32_t *at)
{
    uint32_t locks[SCREE_LANES];
    for (int i = 0; i < SCREE_LANES; i++) {
        locks[i] = bodies_locks(bodies, at[i]);
    }
    return ints_load(locks);
}

/* vec3_unlocked(), for eight. */
SCREE_INLINE scree_wide3 wide3_unlocked(scree_wide3 v, scree_ints locks)
{
    return (scree_wide3){lanes_keep(~ints_have(locks, SCREE_LOCK_X), v.x),
                         lanes_keep(~ints_have(locks, SCREE_LOCK_Y), v.y),
                         lanes_keep(~ints_have(locks, SCREE_LOCK_Z), v.z)};
}

/* A lock answers a torque with one about its own axis, such that no spin is left there. That takes
 * the axis's row and column out by elimination. Each round does so for X, and renames the axes. */
static inline void lock_turns(scree_wide_symmetric *m, scree_ints locks)
{
    for (uint32_t lock = SCREE_LOCK_TURN_X; lock <= SCREE_LOCK_TURN_Z; lock *= 2) {
        scree_mask held = ints_have(locks, lock) & lanes_positive(m->xx);
        scree_lanes by_y = lanes_keep(held, m->xy / m->xx);
        scree_lanes by_z = lanes_keep(held, m->xz / m->xx);
        *m = (scree_wide_symmetric){.xx = m->yy - by_y * m->xy,
                                    .xy = lanes_select(held, m->yz - by_y * m->xz, m->yz),
                                    .xz = lanes_keep(~held, m->xy),
                                    .yy = m->zz - by_z * m->xz,
                                    .yz = lanes_keep(~held, m->xz),
                                    .zz = lanes_keep(~held, m->xx)};
    }
}

/* The inverse inertia in world axes. In a planar world a body turns about Z alone. */
SCREE_INLINE scree_wide_symmetric gather_inverse_inertia(
    const scree_bodies *bodies, const uint32_t *at, const scree_wide_principal *principal,
    scree_wide4 rotation, const scree_wide_velocity *velocity, bool planar)
{
    scree_ints flags = principal->flags;
    scree_wide_symmetric inverse =
        free_inverse_inertia(*principal, rotation, velocity,
                             ints_have(flags, SCREE_IS_ANISOTROPIC | SCREE_HAS_LOCKS), planar);
    if (SCREE_RARELY(mask_any(ints_have(flags, SCREE_HAS_LOCKS)))) {
        scree_wide_symmetric locked = inverse;
        lock_turns(&locked, gather_locks(bodies, at));
        return locked;
    }
    return inverse;
}

#endif
