/* The contact law: how one point behaves, whatever kind of batch it is in. `speed` is the rate at
 * which the separation grows, and `mass` the impulse that changes it by 1 m/s.
 *
 * Every pass asks the same of a point: an impulse, never negative, that leaves speed + bias at or
 * above zero. The passes differ only in their bias, and in what they do with the impulse. */
#ifndef SCREE_SOLVER_CONTACT_LAW_H
#define SCREE_SOLVER_CONTACT_LAW_H

#include "solver/batch.h"

/* The point's new total impulse. */
SCREE_INLINE scree_lanes point_impulse(scree_lanes impulse, scree_lanes mass, scree_lanes speed,
                                       scree_lanes bias)
{
    return lanes_max(impulse - mass * (speed + bias), lanes_zero());
}

/* ---- Lasting forces: the soft step ----------------------------------------------------------- */

/* The speed that an overlap may be undone at, as a negative bias. */
SCREE_INLINE scree_lanes push_out_for(const scree_pass *pass, scree_lanes radius)
{
    return -lanes_sqrt(2 * SCREE_PUSH_OUT_RADII * pass->step->gravity * radius);
}

/* In a refined tier, an overlap is mostly what a coarser level has left. Undone at the usual rate,
 * that would throw a tall structure into the air. So what is within tolerance, and is not the sag
 * of the present load, is undone slowly. `load` is the speed that the contact's impulse gives. */
SCREE_INLINE scree_lanes eased_push_out(const scree_pass *pass, scree_lanes push_out,
                                        scree_lanes separation, scree_lanes load,
                                        scree_lanes per_thickness, scree_softness softness)
{
    scree_lanes slack = pass->step->settings.tolerance / per_thickness;
    scree_lanes most =
        lanes_max(load * softness.compliance, -separation - slack) + SCREE_SLACK_CLOSING * slack;
    return lanes_max(push_out, -most * softness.bias_rate);
}

/* How the solving pass treats each lane; see softness_of(). */
typedef struct scree_contact_spring {
    scree_lanes bias_rate, mass_scale, push_out;
    scree_lanes seating; /* SCREE_UNUSED lets an open point pass the surface */
} scree_contact_spring;

SCREE_INLINE scree_contact_spring rigid_spring(const scree_pass *pass, scree_softness softness,
                                               scree_lanes push_out)
{
    return (scree_contact_spring){lanes_splat(softness.bias_rate), lanes_splat(softness.mass_scale),
                                  push_out, lanes_splat(pass->seating)};
}

/* An open point may close its gap in this sub-step and no more, so the body lands on the surface.
 * An overlapping one is pushed out. */
SCREE_INLINE scree_lanes solve_bias(scree_lanes separation, const scree_contact_spring *spring,
                                    const scree_pass *pass)
{
    return lanes_select(lanes_positive(separation),
                        separation * pass->inverse_substep + spring->seating,
                        lanes_max(separation * spring->bias_rate, spring->push_out));
}

/* A closed point then gives up a share of its impulse, which makes it a spring. That comes after
 * all a manifold's points are solved, or four points would be stiffer than two passes can hold. */
SCREE_INLINE scree_lanes soften(scree_lanes impulse, scree_lanes separation,
                                const scree_contact_spring *spring)
{
    return lanes_select(lanes_positive(separation), impulse, impulse * spring->mass_scale);
}

/* In the relaxing pass a closed point stops dead. */
SCREE_INLINE scree_lanes relax_bias(scree_lanes separation, float inverse_substep)
{
    return lanes_max(separation, lanes_zero()) * inverse_substep;
}

/* An open one may only lose impulse, or it would brake a body that has not landed yet. Nor may one
 * that is to bounce gain any. */
SCREE_INLINE scree_lanes relax_cap(scree_lanes impulse, scree_mask open_or_bouncing)
{
    return lanes_select(open_or_bouncing, impulse, lanes_splat(SCREE_HUGE));
}

/* A closed point that bears nothing and has begun to close fast, as a tumbling body's may while it
 * moves, is the next impact stage's. So is any point of a contact that rattles; see moves_fast().
 */
SCREE_INLINE scree_mask awaits_bounce(const scree_pass *pass, scree_batch_state state,
                                      scree_lanes impulse, scree_lanes speed)
{
    if (!SCREE_RARELY(state.bouncy != 0)) {
        return ints_splat(0);
    }
    float least = float_max(pass->step->settings.restitution_threshold,
                            SCREE_PASSED_ON_SPEED * pass->unit_speed);
    return mask_from_bits(state.rattling) |
           (mask_from_bits(state.bouncy) & ~lanes_positive(impulse) &
            lanes_less(speed, lanes_splat(-least)));
}

/* The factor that shortens a vector of this squared length to `limit`, or 1. */
SCREE_INLINE scree_lanes within_limit(scree_lanes square, scree_lanes limit)
{
    /* Zero over zero gives the 1 too. */
    return lanes_min(limit / lanes_sqrt(square), lanes_splat(1));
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

/* ---- Blows: the impact stage ----------------------------------------------------------------- */

/* What impacts have given one point in this sub-step. */
typedef struct scree_point_blow {
    scree_lanes impulse; /* to stop it; a later visit may take this back */
    scree_lanes lift;    /* the same for its place: times the sub-step, it acts on the shifts */
} scree_point_blow;

typedef struct scree_blows {
    scree_lanes bounced; /* the impulse of its bounces, which are final */
    scree_point_blow points[];
} scree_blows;

#define SCREE_BLOWS_SIZE(points) (sizeof(scree_blows) + (points) * sizeof(scree_point_blow))

SCREE_INLINE scree_blows *run_blows(const scree_run *run, uint32_t index, size_t points)
{
    return (void *)((char *)run->blows + index * SCREE_BLOWS_SIZE(points));
}

/* They are cleared when a batch is first struck, so that most are never touched. */
SCREE_INLINE scree_blows *open_blows(const scree_run *run, uint32_t index, size_t points)
{
    scree_blows *blows = run_blows(run, index, points);
    if (!run->states[index].struck) {
        run->states[index].struck = true;
        blows->bounced = lanes_zero();
        for (size_t k = 0; k < points; k++) {
            blows->points[k] = (scree_point_blow){lanes_zero(), lanes_zero()};
        }
    }
    return blows;
}

/* For friction: the whole impulse of a struck batch's impacts. */
SCREE_INLINE scree_lanes blows_total(const scree_blows *blows, size_t points)
{
    scree_lanes sum = blows->bounced;
    for (size_t k = 0; k < points; k++) {
        sum += blows->points[k].impulse;
    }
    return sum;
}

/* The share of a friction that came of a blow, and so must not be repeated either. */
SCREE_INLINE scree_lanes share_of_blow(scree_lanes blow, scree_lanes pressed)
{
    return lanes_keep(lanes_positive(blow), blow / (pressed + SCREE_TINY));
}

/* Whether a point that moves by `travel` in each sub-step will be struck in the next. The spare
 * quarter is for what it gains meanwhile. */
SCREE_INLINE scree_mask falls_due(const scree_pass *pass, scree_lanes separation,
                                  scree_lanes travel)
{
    return lanes_less(travel, lanes_splat(-SCREE_IMPACT_SPEED * pass->unit_speed * pass->substep)) &
           lanes_less(separation + 1.25F * travel, lanes_zero());
}

/* One point as an impact pass finds it. */
typedef struct scree_approach {
    scree_lanes speed;
    scree_lanes gain; /* the part of that speed that gravity and the warm start have just added */
    /* Its separation at the end of the sub-step, over the sub-step. An overlap that it began with
     * is the soft step's to undo, and does not count. */
    scree_lanes room;
    scree_lanes mass, load; /* `load` is its lasting impulse */
    scree_mask was_open;
} scree_approach;

/* `was` is its separation for the soft step so far, and `moved` that which the shifts give it.
 * `speed` is from before this sub-step's `gain`. A large gain is a warm start which the soft step
 * will take back, and a blow that answered it would be left over as energy from nowhere. */
SCREE_INLINE scree_approach approach_of(const scree_pass *pass, scree_lanes was, scree_lanes moved,
                                        scree_lanes speed, scree_lanes gain)
{
    scree_lanes most = lanes_splat(pass->unit_speed);
    scree_approach point;
    point.gain = lanes_clamp(gain, -most, most);
    point.speed = speed + point.gain;
    point.room = (moved - lanes_min(was, lanes_zero())) * pass->inverse_substep + point.speed;
    point.was_open = lanes_positive(was);
    return point;
}

/* A blow puts the shifts back, as if the new velocity had held for the whole sub-step. The soft
 * step must start from there too, but must not take that for an overlap. Nor may it open a closed
 * point that is `rattling`, and then brake it before it has bounced. */
SCREE_INLINE scree_lanes separation_for_soft_step(scree_lanes moved, scree_lanes before,
                                                  scree_mask rattling)
{
    return lanes_select(rattling & ~lanes_positive(before), before,
                        lanes_max(moved, lanes_min(before, lanes_splat(SCREE_TINY))));
}

SCREE_INLINE scree_mask arrives(scree_lanes room, scree_lanes speed)
{
    return lanes_less(room, SCREE_ARRIVAL_SHARE * lanes_abs(speed));
}

/* The quick test before all the others, which needs no gain. */
SCREE_INLINE scree_mask may_arrive(const scree_pass *pass, scree_lanes was, scree_lanes moved,
                                   scree_lanes speed)
{
    scree_approach point = approach_of(pass, was, moved, speed, lanes_splat(-pass->unit_speed));
    return arrives(point.room, point.speed);
}

/* A blow that is less than the point's load is a part of that load. */
SCREE_INLINE scree_mask stands_out(const scree_approach *point)
{
    return lanes_greater(-point->speed * point->mass, point->load);
}

/* Whether a point joins an impact: because it is fast, or because a blow has `shaken` its bodies.
 */
SCREE_INLINE scree_mask is_struck(const scree_pass *pass, const scree_approach *point,
                                  scree_mask shaken)
{
    scree_mask fast = lanes_less(point->speed, lanes_splat(-SCREE_IMPACT_SPEED * pass->unit_speed));
    return (fast & stands_out(point) & arrives(point->room, point->speed)) |
           (shaken &
            lanes_less(point->room, lanes_splat(-SCREE_PASSED_ON_SPEED * pass->unit_speed)));
}

/* The share of the sub-step that is left when the point arrives. It is above 1 if an earlier blow,
 * resolved out of turn, has put the point inside. */
SCREE_INLINE scree_lanes share_left(const scree_approach *point)
{
    return lanes_clamp(point->room / lanes_min(point->speed, lanes_splat(-SCREE_TINY)),
                       lanes_zero(), lanes_splat(2));
}

/* A sub-step's speed is the true one at its middle. A bounce must reverse the true one at its own
 * time, or it would gain or lose energy against gravity. */
SCREE_INLINE scree_lanes speed_at_arrival(const scree_approach *point, scree_lanes left)
{
    return point->speed + (0.5F - left) * point->gain;
}

/* A closed point that only this sub-step's gain has set moving is at rest, however low the
 * threshold. */
SCREE_INLINE scree_mask bounces(const scree_pass *pass, const scree_approach *point)
{
    scree_lanes least = lanes_max(
        lanes_splat(pass->step->settings.restitution_threshold),
        lanes_keep(~point->was_open | lanes_positive(point->load), lanes_abs(point->gain)));
    return lanes_less(speed_at_arrival(point, share_left(point)), -least) &
           lanes_less(point->speed, lanes_zero()) & stands_out(point) &
           arrives(point->room, point->speed);
}

/* A bouncy contact rattles while a point moves fast, either way, and none rests. Its closed points
 * are then neither stopped nor pushed out, so what one impact stage leaves over is bounced by the
 * next, and keeps its energy. */
SCREE_INLINE scree_mask moves_fast(const scree_pass *pass, scree_lanes speed, scree_lanes mass,
                                   scree_lanes load)
{
    float least = float_max(pass->step->settings.restitution_threshold,
                            SCREE_RATTLING_SPEED * pass->step->gravity * pass->substep);
    return lanes_greater(lanes_abs(speed), lanes_splat(least)) &
           ~lanes_less(lanes_abs(speed) * mass, load);
}

/* But not while its surfaces pass each other slowly, or a stack would chatter for ever. */
SCREE_INLINE scree_mask is_lively(const scree_pass *pass, scree_lanes speed_square)
{
    float least = SCREE_IMPACT_SPEED * pass->unit_speed;
    return lanes_greater(speed_square, lanes_splat(least * least));
}

/* One with no `load` also rattles if it has just bounced hard: it may be slow by chance. */
SCREE_INLINE scree_mask has_bounced(const scree_pass *pass, const scree_blows *blows,
                                    scree_lanes mass, scree_lanes load)
{
    return lanes_greater(blows->bounced, SCREE_IMPACT_SPEED * pass->unit_speed * mass) &
           ~lanes_positive(load);
}

/* Returns which of the `lanes` that were examined rattle. Their closed points are left out of the
 * soft step. A bouncy contact that has rattled or been shaken undoes no overlap for the rest of the
 * step: that would lift its bodies for nothing, or wind them up in a wedge. */
SCREE_INLINE scree_mask set_rattling(const scree_pass *pass, scree_batch_state *state,
                                     uint32_t lanes, scree_mask rattles, scree_lanes *push_out)
{
    uint32_t bouncy = lanes & state->bouncy;
    uint32_t calmed = bouncy & (pass->sweep.first ? state->rattling : SCREE_ALL_LANES);
    scree_mask rattling = rattles & mask_from_bits(bouncy);
    state->rattling = (uint16_t)((state->rattling & ~lanes) | mask_bits(rattling));
    *push_out = lanes_select(rattling, lanes_splat(SCREE_UNUSED),
                             lanes_keep(~mask_from_bits(calmed), *push_out));
    return rattling;
}

/* Whether a change of impulse is large enough for the contacts around to be visited again. */
SCREE_INLINE scree_mask is_felt(const scree_pass *pass, scree_lanes change, scree_lanes mass)
{
    return lanes_greater(lanes_abs(change), SCREE_IMPACT_TOLERANCE * pass->unit_speed * mass);
}

/* ---- Listing --------------------------------------------------------------------------------- */

/* Fills in one batch's rows, records and state. Returns each contact's count of siblings. */
SCREE_INLINE scree_ints list_contacts(scree_run *run, uint32_t index, scree_contact_head *head,
                                      void *records[SCREE_LANES])
{
    const scree_constraint *const *contacts = run->constraints + (size_t)index * SCREE_LANES;
    const scree_constraint *padded[SCREE_LANES];
    if (SCREE_RARELY(run_live_lanes(run, index) != SCREE_ALL_LANES)) {
        for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
            padded[lane] = run_constraint(run, index, lane);
        }
        contacts = padded;
    }
    scree_wide4 rows = wide4_read((const void *const *)contacts, 0);
    lanes_store(head->a, rows.x);
    lanes_store(head->b, rows.y);
    SCREE_UNROLL
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        records[lane] = contacts[lane]->record;
    }
    scree_ints flags = (scree_ints)rows.w >> SCREE_CONSTRAINT_SHIFT(flags);
    uint32_t bouncy = mask_bits(ints_have(flags, SCREE_CONSTRAINT_BOUNCES));
    run->bounces |= bouncy != 0;
    run->states[index] =
        (scree_batch_state){.bouncy = (uint16_t)bouncy,
                            .has_material = mask_any(ints_have(flags, SCREE_CONSTRAINT_MATERIAL))};
    return (scree_ints)rows.w >> SCREE_CONSTRAINT_SHIFT(siblings) & UINT8_MAX;
}

/* Ends a batch's sub-step. Returns its lanes that the next impact stage must examine. */
SCREE_INLINE uint32_t set_due(scree_batch_state *state, scree_mask due)
{
    state->due = (uint16_t)mask_bits(due);
    state->struck = false;
    return state->due | state->bouncy;
}

#endif
