/* The part of a batch that only bouncing and rolling contacts have. */
#include "bodies/state.h"
#include "solver/contact_rules.h"

static float rolling_arm(const scree_bodies *bodies, const scree_constraint *contact)
{
    float resistance = float_max(bodies_slot_of(bodies, contact->a)->material.rolling_resistance,
                                 bodies_slot_of(bodies, contact->b)->material.rolling_resistance);
    float a = bodies->rows.velocity[contact->a].radius;
    float b = bodies->rows.velocity[contact->b].radius;
    return resistance * (contact->flags & SCREE_CONSTRAINT_ANCHORED ? b : a * b / (a + b));
}

/* The acceleration that closes the gap. Plain bodies fall alike, and have none. */
static float pull_along(const scree_pass *pass, const scree_constraint *contact, scree_vec3 normal)
{
    const scree_bodies *bodies = pass->bodies;
    const scree_settings *settings = &pass->step->settings;
    uint32_t either = bodies->rows.tag[contact->a].flags | bodies->rows.tag[contact->b].flags;
    if (!(either & (SCREE_IS_ANCHORED | SCREE_IS_DAMPED | SCREE_HAS_FORCE))) {
        return 0;
    }
    return vec3_dot(vec3_sub(scree_body_acceleration(bodies, contact->a, settings).linear,
                             scree_body_acceleration(bodies, contact->b, settings).linear),
                    normal);
}

void SCREE_WIDE(scree_prepare_extras)(scree_contact_extras *extras, const scree_pass *pass,
                                      const scree_run *run, uint32_t batch,
                                      const scree_wide3 *normal)
{
    const scree_bodies *bodies = pass->bodies;
    const scree_rows *rows = &bodies->rows;

    extras->pull = extras->full_pull = extras->bounced = extras->rolling_arm = lanes_zero();
    extras->undoable = extras->rolls = ints_splat(0);
    extras->rolling = wide3_zero();
    extras->restitution = lanes_zero();
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        const scree_constraint *contact = run_constraint(run, batch, lane);

        if (contact->flags & SCREE_CONSTRAINT_BOUNCES) {
            extras->restitution[lane] = float_max(rows->surface[contact->a].restitution,
                                                  rows->surface[contact->b].restitution);
            extras->full_pull[lane] = pull_along(pass, contact, wide3_lane(normal, lane));
        }
        if (contact->flags & SCREE_CONSTRAINT_ROLLS) {
            extras->rolls[lane] = -1;
            extras->rolling_arm[lane] = rolling_arm(bodies, contact);
            scree_vec3 torque = record_rolling(contact->record, run->kind)->torque;
            wide3_set_lane(&extras->rolling, lane, vec3_scale(torque, pass->warm_time));
        }
    }
    extras->bounces = mask_any(lanes_positive(extras->restitution));
}

void SCREE_WIDE(scree_store_rolling)(const scree_contact_extras *extras, void *const *records,
                                     scree_contact_kind kind, float inverse_substep)
{
    for (uint32_t bits = mask_bits(extras->rolls); bits != 0; bits &= bits - 1) {
        uint32_t lane = lowest_bit(bits);
        record_rolling(records[lane], kind)->torque =
            vec3_scale(wide3_lane(&extras->rolling, lane), inverse_substep);
    }
}
