/* The inertia of eight dynamic bodies, from their shapes. */
#ifndef SCREE_BODIES_INERTIA_H
#define SCREE_BODIES_INERTIA_H

#include "bodies/bodies.h"

typedef struct scree_wide_principal {
    scree_wide3 moments;  /* per unit mass, at scale 1 */
    scree_wide4 rotation; /* from the principal axes to the body's */
    scree_lanes outer_radius;
} scree_wide_principal;

SCREE_INLINE scree_wide_principal gather_principal(const scree_bodies *bodies, const uint32_t *at)
{
    const void *forms[SCREE_LANES];
    SCREE_UNROLL
    for (int i = 0; i < SCREE_LANES; i++) {
        forms[i] = bodies_form(bodies, at[i]);
    }
    return (scree_wide_principal){wide3_of(wide4_read(forms, offsetof(scree_form, mass.inertia))),
                                  wide4_read(forms, offsetof(scree_form, mass.principal)),
                                  wide4_read(forms, offsetof(scree_form, outer_radius)).x};
}

/* Divided by a principal moment, this is the body's inverse inertia about that axis. */
SCREE_INLINE scree_lanes inverse_inertia_factor(const scree_wide_principal *principal,
                                                const scree_wide_velocity *velocity)
{
    scree_lanes inverse_scale = principal->outer_radius / velocity->radius;
    return velocity->inverse_mass * inverse_scale * inverse_scale;
}

/* The inverse inertia in world axes. In a planar world a body turns about Z alone. */
SCREE_INLINE scree_wide_symmetric gather_inverse_inertia(const scree_bodies *bodies,
                                                         const uint32_t *at, scree_wide4 rotation,
                                                         const scree_wide_velocity *velocity,
                                                         bool planar)
{
    scree_wide_principal principal = gather_principal(bodies, at);
    scree_lanes factor = inverse_inertia_factor(&principal, velocity);
    /* Spheres and cubes have the same inertia however they are turned. */
    scree_lanes each = factor / principal.moments.x;
    scree_lanes tilt = planar ? lanes_zero() : each;
    scree_mask anisotropic = ints_have(gather_tag(&bodies->rows, at).flags, SCREE_IS_ANISOTROPIC);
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

#endif
