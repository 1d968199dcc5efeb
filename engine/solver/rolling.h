/* Rolling resistance: a torque against the relative spin, of at most an arm times the normal force.
 */
#ifndef SCREE_SOLVER_ROLLING_H
#define SCREE_SOLVER_ROLLING_H

#include "solver/contact_law.h"

typedef struct scree_wide_rolling {
    scree_lanes arm;
    scree_lanes response, mass; /* the spin that a unit impulse gives, and its inverse or zero */
    scree_wide3 impulse;        /* on B */
    scree_wide3 total;          /* of the step's impulses */
} scree_wide_rolling;

/* Of the bounding radii: r1 r2 / (r1 + r2), or B's own against an anchored body. */
SCREE_INLINE scree_lanes pair_radius(const scree_rows *rows, const scree_contact_head *head,
                                     bool anchored)
{
    scree_lanes a = gather_angular(rows->velocity, head->a).w;
    scree_lanes b = gather_angular(rows->velocity, head->b).w;
    return anchored ? b : a * b / (a + b);
}

SCREE_INLINE void load_rolling(scree_wide_rolling *rolling, const scree_pass *pass,
                               const scree_run *run, const scree_contact_head *head,
                               void *const *records, scree_lanes response)
{
    const scree_bodies *bodies = pass->bodies;
    float resistances[SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        resistances[lane] =
            float_max(bodies_slot_of(bodies, head->a[lane])->material.rolling_resistance,
                      bodies_slot_of(bodies, head->b[lane])->material.rolling_resistance);
    }
    rolling->arm = lanes_load(resistances) * pair_radius(&bodies->rows, head, run->anchored);
    rolling->response = response;
    rolling->mass = lanes_keep(lanes_positive(response), 1.0F / response);
    rolling->total = wide3_zero();
    scree_wide4 torque = wide4_read((const void *const *)records, code_record_size(run->kind));
    rolling->impulse = wide3_scale(
        wide3_of(torque), lanes_keep(lanes_positive(response), lanes_splat(pass->warm_time)));
}

SCREE_INLINE scree_mask stored_bonds(const scree_run *run, void *const *records)
{
    return lanes_positive(wide4_read((const void *const *)records, code_record_size(run->kind)).w);
}

SCREE_INLINE scree_lanes stored_sharers(const scree_run *run, void *const *records)
{
    size_t offset = code_record_size(run->kind) + offsetof(scree_rolling, mean_torque);
    return wide4_read((const void *const *)records, offset).w;
}

SCREE_INLINE void store_rolling(const scree_wide_rolling *rolling, scree_mask bonded,
                                const scree_pass *pass, const scree_run *run, void *const *records)
{
    size_t offset = code_record_size(run->kind);
    scree_wide3 torque = wide3_scale(rolling->impulse, lanes_splat(pass->inverse_substep));
    scree_wide3 mean = wide3_scale(rolling->total, lanes_splat(1 / pass->step->dt));
    wide4_write(records, offset, wide4_of(torque, lanes_keep(bonded, lanes_splat(1))));
    wide4_write(records, offset + offsetof(scree_rolling, mean_torque),
                wide4_of(mean, lanes_zero()));
}

/* Returns the change of the impulse. That is limited as a spin, since the square of a fine grain's
 * angular impulse is too small for a float. */
SCREE_INLINE scree_wide3 resist_rolling(scree_wide_rolling *rolling, scree_wide3 relative_spin,
                                        scree_lanes pressed)
{
    scree_wide3 wanted = wide3_sub_scaled(rolling->impulse, relative_spin, rolling->mass);
    scree_wide3 spin = wide3_scale(wanted, rolling->response);
    scree_lanes most = rolling->arm * pressed * rolling->response;
    wanted = wide3_scale(wanted, within_limit(wide3_dot(spin, spin), most));
    scree_wide3 change = wide3_sub(wanted, rolling->impulse);
    rolling->impulse = wanted;
    rolling->total = wide3_add(rolling->total, wanted);
    return change;
}

/* Takes a share out of the impulse, and returns that. */
SCREE_INLINE scree_wide3 drop_rolling(scree_wide_rolling *rolling, scree_lanes share)
{
    scree_wide3 dropped = wide3_scale(rolling->impulse, share);
    rolling->impulse = wide3_sub(rolling->impulse, dropped);
    return dropped;
}

#endif
