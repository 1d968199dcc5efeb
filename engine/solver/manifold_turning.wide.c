/* Keeps the manifolds of turning bodies true within a step; see turning.h. */
#include "bodies/inertia.h"
#include "solver/manifold_steps.h"
#include "solver/turning.h"

/* A top or a wheel spins through its point of contact, which does not go round with it, but does
 * follow its axis. So the arm of a fast spinner is turned by the part of the spin that is across
 * the nearest principal axis. Returns the lanes in which it is. */
static scree_mask swing_arm(const scree_pass *pass, const uint32_t *at, scree_wide3 *arm)
{
    scree_wide3 spin = wide3_of(gather_angular(pass->motions.velocity, at));
    scree_mask spins =
        lanes_greater(wide3_length(spin) * pass->step->dt, lanes_splat(SCREE_FAST_TURN));
    if (!mask_any(spins)) {
        return spins;
    }
    spins &= mask_from_bits(turning_lanes(pass, at)) &
             ints_have(gather_tag(&pass->bodies->rows, at).flags, SCREE_IS_ANISOTROPIC);
    if (mask_any(spins)) {
        scree_wide_principal principal = gather_principal(pass->bodies, at);
        scree_wide4 axes = wide_quat_mul(gather_rotations(pass, at, true), principal.rotation);
        scree_wide3 local = wide_unrotate(axes, spin);
        scree_wide3 size = wide3_abs(local);
        scree_lanes most = lanes_max(size.x, lanes_max(size.y, size.z));
        scree_wide3 across = {lanes_keep(lanes_less(size.x, most), local.x),
                              lanes_keep(lanes_less(size.y, most), local.y),
                              lanes_keep(lanes_less(size.z, most), local.z)};
        scree_wide3 swing = wide3_scale(wide_rotate(axes, across), lanes_splat(pass->substep));
        /* A body that tumbles about no one axis is met at ever new points. */
        spins &= lanes_less(wide3_length(across), SCREE_STEADY_SPIN_SHARE * most);
        /* An arm that was found far ahead runs on along the normal, and is no lever to swing. */
        spins &= lanes_less(wide3_length(*arm), 2 * gather_angular(pass->motions.velocity, at).w);
        *arm = wide3_select(spins, wide_rotate(wide_quat_from_turn(swing), *arm), *arm);
    }
    return spins;
}

void SCREE_WIDE(scree_turn_manifolds)(const scree_pass *pass, scree_manifold_batch *batch,
                                      size_t points, bool anchored, const scree_two_bodies *shifts)
{
    scree_wide3 moved = project(batch, points, shifts).x;
    scree_wide3 old_a = batch->arm_a;
    scree_wide3 old_b = batch->arm_b;
    scree_mask swung = swing_arm(pass, batch->head.b, &batch->arm_b);
    if (!anchored) {
        swung |= swing_arm(pass, batch->head.a, &batch->arm_a);
    }
    SCREE_WIDE(scree_weigh_manifolds)(pass, batch, points, anchored);
    if (!mask_any(swung)) {
        return;
    }
    /* The separations go on from where they are, and the warm start acts at the new arms. */
    scree_lanes jump = project(batch, points, shifts).x.x - moved.x;
    for (size_t k = 0; k < points; k++) {
        batch->points[k].start -= lanes_keep(point_in_use(batch->points[k].start), jump);
    }
    scree_wide3 impulse =
        wide3_add_scaled(in_tangent_plane(batch, batch->friction[0], batch->friction[1]),
                         batch->normal, total_impulse(batch, points));
    scree_two_bodies two = gather_two(pass, pass->motions.previous, batch, anchored);
    two.a.angular = wide3_add(
        two.a.angular, spin_from(batch, 0, wide3_cross(wide3_sub(batch->arm_a, old_a), impulse)));
    two.b.angular = wide3_sub(
        two.b.angular, spin_from(batch, 1, wide3_cross(wide3_sub(batch->arm_b, old_b), impulse)));
    scatter_two(pass->motions.previous, batch, &two, anchored);
}
