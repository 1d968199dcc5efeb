/* How one contact point behaves, whatever kind of batch it is in. `speed` is the rate at which the
 * separation grows, and `mass` the impulse that changes it by 1 m/s. */
#ifndef SCREE_SOLVER_CONTACT_RULES_H
#define SCREE_SOLVER_CONTACT_RULES_H

#include "solver/batch.h"

/* An open point may close its gap in this sub-step and no more, so the body lands on the surface.
 * An overlapping one is pushed out softly. Returns the point's new total impulse. */
SCREE_INLINE scree_lanes solve_point(scree_lanes impulse, scree_lanes mass, scree_lanes speed,
                                     scree_lanes separation, scree_softness softness,
                                     float inverse_substep)
{
    scree_mask open = lanes_positive(separation);
    scree_lanes push_out =
        lanes_max(separation * softness.bias_rate, lanes_splat(-SCREE_MAX_PUSH_OUT));
    scree_lanes bias = lanes_select(open, separation * inverse_substep, push_out);
    scree_lanes scale = lanes_select(open, lanes_splat(1), lanes_splat(softness.mass_scale));
    return lanes_max(scale * (impulse - mass * (speed + bias)), lanes_zero());
}

/* A closed point stops dead. An open one may only lose impulse, or it would brake a body that has
 * not landed yet. */
SCREE_INLINE scree_lanes relax_point(scree_lanes impulse, scree_lanes mass, scree_lanes speed,
                                     scree_lanes separation, scree_mask open, float inverse_substep)
{
    scree_lanes wanted = impulse - mass * (speed + lanes_keep(open, separation * inverse_substep));
    return lanes_max(lanes_select(open, lanes_min(wanted, impulse), wanted), lanes_zero());
}

/* Whether a point is being stopped from a high speed. Such an impulse is given once: as a warm
 * start it would throw the bodies apart again. So the contact's impulse before it is kept as a
 * ceiling, and what is above that after the relax pass is dropped.
 *
 * A point that is not just `arriving` may be pressed this fast by its neighbours' push-out. That is
 * a load, which a pile can only learn to bear through the warm start. */
SCREE_INLINE scree_mask strikes(scree_lanes speed, scree_lanes separation_after,
                                scree_mask arriving)
{
    scree_lanes least = lanes_select(arriving, lanes_splat(-SCREE_IMPACT_SPEED),
                                     lanes_splat(-2 * SCREE_MAX_PUSH_OUT));
    return lanes_less(speed, least) & lanes_less(separation_after, lanes_zero());
}

/* An overlap that the step begins with arrives too, unless it is already loaded. */
SCREE_INLINE scree_mask arrives(const scree_pass *pass, scree_lanes separation, scree_lanes warm)
{
    return pass->first ? lanes_positive(separation) | ~lanes_positive(warm)
                       : lanes_positive(separation);
}

/* A ceiling is the impulse that the sub-step began with. Its sign bit is set until an impact puts
 * it in force. */
SCREE_INLINE scree_lanes lower_ceiling(scree_lanes ceiling, scree_mask struck)
{
    return lanes_keep(~(struck & INT32_MIN), ceiling);
}

SCREE_INLINE scree_lanes raised_ceiling(scree_lanes warm)
{
    return (scree_lanes)((scree_ints)warm | INT32_MIN);
}

SCREE_INLINE scree_mask in_impact(scree_lanes ceiling)
{
    return ints_less(ints_splat(UINT32_MAX), (scree_ints)ceiling);
}

/* Whether a change of impulse is large enough to pass a shock on. */
SCREE_INLINE scree_mask absorbs(scree_lanes change, scree_lanes mass)
{
    return lanes_greater(lanes_abs(change), SCREE_SHOCK_TOLERANCE * mass);
}

/* The factor that shortens a vector of this squared length to `limit`, or 1. */
SCREE_INLINE scree_lanes within_limit(scree_lanes square, scree_lanes limit)
{
    return lanes_min(limit / lanes_sqrt(square + SCREE_TINY), lanes_splat(1));
}

/* In a planar world a contact pushes within the plane. Returns the factor that turns separations
 * along the old normal into those along the new, and tells which normals are too steep to use. */
SCREE_INLINE scree_lanes flatten_normal(scree_wide3 *normal, scree_mask *useless)
{
    scree_wide3 flat = {normal->x, normal->y, lanes_zero()};
    scree_lanes length = wide3_length(flat);
    *useless = lanes_less(length, lanes_splat(0.1F));
    scree_lanes stretch = 1.0F / lanes_max(length, lanes_splat(0.1F));
    *normal = wide3_select(*useless, wide3_splat(vec3(1, 0, 0)), wide3_scale(flat, stretch));
    return stretch;
}

/* ---- Bouncing and rolling -------------------------------------------------------------------- */

typedef struct scree_contact_extras {
    scree_lanes restitution;
    scree_lanes pull;    /* the acceleration that closes the gap; 0 once it has bounced */
    scree_lanes bounced; /* the impulse of this sub-step's bounces */
    scree_mask undoable;

    scree_lanes rolling_arm, rolling_mass; /* the torque limit is the arm times the normal force */
    scree_wide3 rolling;
    scree_lanes full_pull;
    scree_mask rolls;
    bool bounces; /* in any lane */
} scree_contact_extras;

typedef struct scree_point_extras {
    scree_lanes warm;   /* the impulse that the sub-step began with */
    scree_lanes before; /* the separation then */
    scree_mask active;  /* it pushed, or lies within a slop */
} scree_point_extras;

/* Fills in all but the rolling mass. */
void SCREE_WIDE(scree_prepare_extras)(scree_contact_extras *extras, const scree_pass *pass,
                                      const scree_run *run, uint32_t batch,
                                      const scree_wide3 *normal);
void SCREE_WIDE(scree_store_rolling)(const scree_contact_extras *extras, void *const *records,
                                     scree_contact_kind kind, float inverse_substep);

/* A blow that is less than the point's steady load, or could hardly lift the body out of its
 * overlap, is no bounce. Under a low threshold a pile would else bounce for ever, and never learn
 * its load. */
SCREE_INLINE scree_mask stands_out(const scree_point_extras *point, scree_lanes approach,
                                   scree_lanes mass, const scree_step *step)
{
    float per_overlap = 2 * SCREE_BOUNCE_CLEARANCE * vec3_length(step->settings.gravity);
    return lanes_greater(approach * mass, point->warm) &
           lanes_greater(approach * approach, -per_overlap * point->before);
}

/* A resting contact keeps what it solved for, or bouncy piles would be softer than others. */
SCREE_INLINE scree_mask may_bounce(const scree_point_extras *point, scree_lanes speed,
                                   scree_lanes mass, const scree_step *step)
{
    return lanes_less(speed, lanes_splat(-0.05F * step->settings.restitution_threshold)) &
           stands_out(point, -speed, mass, step);
}

SCREE_INLINE scree_mask fast_enough_to_bounce(const scree_contact_extras *extras,
                                              const scree_point_extras *point, scree_lanes speed,
                                              scree_lanes mass, const scree_step *step)
{
    float threshold = float_max(step->settings.restitution_threshold, SCREE_IMPACT_TOLERANCE);
    scree_lanes approach = -speed - lanes_max(extras->pull, lanes_zero()) * step->substep;
    return point->active & lanes_greater(approach, lanes_splat(threshold)) &
           stands_out(point, approach, mass, step) & lanes_positive(extras->restitution);
}

/* A bounce is the impulse that reaches this speed, applied 1 + e times. The speed is zero but for
 * gravity: the approach speed u holds a whole sub-step h of the pull a, yet the gap closed by ds at
 * u_c = sqrt((u - a h / 2)^2 + 2 a ds), and the body must leave as if at e u_c. */
SCREE_INLINE scree_lanes bounce_target(const scree_contact_extras *extras, scree_lanes speed,
                                       scree_lanes closed, float substep)
{
    scree_lanes half_gain = 0.5F * substep * extras->pull;
    scree_lanes start = -speed - half_gain;
    scree_lanes at_contact =
        lanes_sqrt(lanes_max(start * start + 2 * extras->pull * closed, lanes_zero()));
    scree_lanes target =
        (extras->restitution * (at_contact + speed) + half_gain) / (1 + extras->restitution);
    return lanes_keep(lanes_positive(lanes_abs(extras->pull)), target);
}

/* Returns the change of the rolling impulse on B. */
SCREE_INLINE scree_wide3 resist_rolling(scree_contact_extras *extras, scree_wide3 relative_spin,
                                        scree_lanes normal_impulse)
{
    scree_wide3 wanted = wide3_sub_scaled(extras->rolling, relative_spin, extras->rolling_mass);
    wanted = wide3_scale(
        wanted, within_limit(wide3_dot(wanted, wanted), extras->rolling_arm * normal_impulse));
    scree_wide3 change = wide3_sub(wanted, extras->rolling);
    extras->rolling = wanted;
    return change;
}

#endif
