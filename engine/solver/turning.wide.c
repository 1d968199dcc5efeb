#include "solver/turning.h"

#include "solver/spin.h"

/* The spin that the same angular momentum gives, once the principal axes have moved. */
SCREE_INLINE scree_wide3 carry_spin(scree_wide3 spin, scree_wide4 from, scree_wide4 to,
                                    scree_wide3 moments)
{
    scree_wide3 momentum = wide_rotate(from, wide3_mul(wide_unrotate(from, spin), moments));
    return wide_rotate(to, spin_of(wide_unrotate(to, momentum), moments));
}

/* The torque that the next sub-step repeats stays as it is in world axes. */
static scree_wide4 tumble(const scree_pass *pass, const uint32_t *at, scree_mask anisotropic,
                          scree_wide4 rotation)
{
    const scree_motions *motions = &pass->motions;
    scree_wide_principal principal = gather_principal(pass->bodies, at);
    scree_wide4 spin = gather_angular(motions->velocity, at);
    scree_wide4 previous = gather_angular(motions->previous, at);
    scree_wide4 axes = wide_quat_mul(rotation, principal.rotation);
    scree_wide4 turn;
    scree_wide3 own = wide3_keep(anisotropic, wide3_of(spin));
    scree_wide3 after =
        wide3_add(own, tumble_change(&turn, own, axes, principal.moments, pass->substep));
    scree_wide4 turned = wide_quat_normalise(wide_quat_mul(axes, turn));
    scree_wide3 gain =
        carry_spin(wide3_sub(wide3_of(spin), wide3_of(previous)), axes, turned, principal.moments);
    scatter_angular(motions->velocity, at,
                    wide4_select(anisotropic, wide4_of(after, spin.w), spin));
    scatter_angular(motions->previous, at,
                    wide4_select(anisotropic, wide4_of(wide3_sub(after, gain), spin.w), previous));
    return wide_quat_mul(turned, wide_quat_conjugate(principal.rotation));
}

void SCREE_WIDE(scree_turn_bodies)(const scree_pass *pass, const uint32_t *rows, uint32_t count)
{
    for (uint32_t first = 0; first < count; first += SCREE_LANES) {
        uint32_t at[SCREE_LANES];
        SCREE_UNROLL
        for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
            at[lane] = rows[index_min(first + lane, count - 1)];
        }
        scree_wide4 before = SCREE_GATHER(pass->motions.rotation, at);
        scree_wide3 spin = wide3_of(gather_angular(pass->motions.velocity, at));
        scree_wide4 after = wide_quat_mul(
            wide_quat_from_turn(wide3_scale(spin, lanes_splat(pass->substep))), before);
        scree_mask anisotropic =
            ints_have(gather_tag(&pass->bodies->rows, at).flags, SCREE_IS_ANISOTROPIC);
        if (mask_any(anisotropic) && !pass->step->settings.planar) {
            after = wide4_select(anisotropic, tumble(pass, at, anisotropic, before), after);
        }
        SCREE_SCATTER(pass->motions.rotation, at, after);
    }
}
