#include "solver/joints/friction.h"

enum { BALL_LOCKS = 3, NEWTON_STEPS = 3 };

/* Of the free response: what rounding may leave of one that the locks take whole. */
#define LEAST_RESPONSE 1e-5F

/* The spin of b against a that a unit impulse along the axis gives. It is also the speed along the
 * axis that a unit torque gives. */
static scree_wide3 spin_by(const scree_axis *axis, const scree_joint_batch *batch)
{
    const scree_wide_symmetric *inverse = batch->inertias->inverse;
    return wide3_add_scaled(
        wide3_scale(symmetric_apply(&inverse[0], axis->lever_a), batch->crowding[0]),
        symmetric_apply(&inverse[1], axis->lever_b), batch->crowding[1]);
}

void SCREE_WIDE(scree_soften_friction)(const scree_joint_friction *friction, const scree_axes *set,
                                       const scree_joint_batch *batch, scree_lanes *speeds)
{
    scree_lanes leak = 1 / batch->softness.mass_scale - 1;
    for (uint32_t i = 0; i < BALL_LOCKS; i++) {
        scree_lanes more = leak * wide3_dot(spin_by(&set->axes[i], batch), friction->impulse);
        speeds[i] = lanes_select(lanes_positive(friction->most), speeds[i] + more, speeds[i]);
    }
}

static void add_square(scree_wide_symmetric *sum, scree_wide3 v, scree_lanes factor)
{
    scree_wide3 scaled = wide3_scale(v, factor);
    *sum = (scree_wide_symmetric){sum->xx + scaled.x * v.x, sum->xy + scaled.x * v.y,
                                  sum->xz + scaled.x * v.z, sum->yy + scaled.y * v.y,
                                  sum->yz + scaled.y * v.z, sum->zz + scaled.z * v.z};
}

static scree_wide_symmetric free_response(const scree_joint_batch *batch)
{
    const scree_wide_symmetric *a = &batch->inertias->inverse[0];
    const scree_wide_symmetric *b = &batch->inertias->inverse[1];
#define SUM(entry) (a->entry * batch->crowding[0] + b->entry * batch->crowding[1])
    return (scree_wide_symmetric){SUM(xx), SUM(xy), SUM(xz), SUM(yy), SUM(yz), SUM(zz)};
#undef SUM
}

/* (m + shift I)^-1 v, by elimination. */
static scree_wide3 solve_shifted(const scree_wide_symmetric *m, scree_lanes shift, scree_wide3 v)
{
    scree_lanes first = m->xx + shift;
    scree_lanes by_y = m->xy / first;
    scree_lanes by_z = m->xz / first;
    scree_lanes second = lanes_max(m->yy + shift - by_y * m->xy, 0.5F * shift);
    scree_lanes mixed = m->yz - by_y * m->xz;
    scree_lanes across = mixed / second;
    scree_lanes third = lanes_max(m->zz + shift - by_z * m->xz - across * mixed, 0.5F * shift);
    scree_lanes y = v.y - by_y * v.x;
    scree_lanes z = (v.z - by_z * v.x - across * y) / third;
    y = y / second - across * z;
    return (scree_wide3){v.x / first - by_y * y - by_z * z, y, z};
}

/* The impulse f that leaves the spin K f - `wanted`, which is zero if f is within `most`, and else
 * -shift f: straight against the slip. Newton's method finds that shift from 1 / |f|. */
static scree_wide3 bounded_impulse(const scree_wide_symmetric *response, scree_lanes least,
                                   scree_wide3 wanted, scree_lanes most)
{
    scree_lanes shift = least;
    scree_wide3 impulse = solve_shifted(response, shift, wanted);
    for (int i = 0; i < NEWTON_STEPS; i++) {
        scree_lanes size = wide3_length(impulse);
        scree_wide3 along = wide3_scale(impulse, 1 / size);
        scree_lanes mass = wide3_dot(along, solve_shifted(response, shift, along));
        shift += lanes_keep(lanes_greater(size, most), (size / most - 1) / mass);
        impulse = solve_shifted(response, shift, wanted);
    }
    return wide3_scale(impulse, lanes_min(most / wide3_length(impulse), lanes_splat(1)));
}

scree_wide3 SCREE_WIDE(scree_solve_friction)(scree_joint_friction *friction, scree_axes *set,
                                             scree_axis_counts counts,
                                             const scree_joint_batch *batch,
                                             const scree_joined *two, scree_lanes *changes)
{
    scree_wide_symmetric response = free_response(batch);
    scree_lanes least = LEAST_RESPONSE * (response.xx + response.yy + response.zz);
    scree_mask acts = lanes_positive(friction->most) & lanes_positive(least);
    scree_wide3 spin = wide3_sub(two->b.angular, two->a.angular);
    scree_wide3 couplings[BALL_LOCKS]; /* with the locks, in the terms of L^-1 */
    for (uint32_t i = 0; i < counts.all; i++) {
        scree_wide3 coupling = spin_by(&set->axes[i], batch);
        spin = wide3_add_scaled(spin, coupling, changes[i]);
        if (i < BALL_LOCKS) {
            for (uint32_t j = 0; j < i; j++) {
                coupling = wide3_sub_scaled(coupling, couplings[j], *axes_share(set, i, j));
            }
            couplings[i] = coupling;
            add_square(&response, coupling, -set->axes[i].mass);
        }
    }
    scree_wide3 old = friction->impulse;
    scree_wide3 wanted =
        wide3_sub(wide3_add_scaled(symmetric_apply(&response, old), old, least), spin);
    friction->impulse = wide3_keep(acts, bounded_impulse(&response, least, wanted, friction->most));
    scree_wide3 change = wide3_sub(friction->impulse, old);

    scree_lanes answers[BALL_LOCKS];
    for (uint32_t left = BALL_LOCKS; left > 0; left--) {
        uint32_t i = left - 1;
        answers[i] = -set->axes[i].mass * wide3_dot(couplings[i], change);
        for (uint32_t j = i + 1; j < BALL_LOCKS; j++) {
            answers[i] -= *axes_share(set, j, i) * answers[j];
        }
        changes[i] += lanes_keep(acts, answers[i]);
        set->axes[i].impulse += lanes_keep(acts, answers[i]);
    }
    return change;
}
