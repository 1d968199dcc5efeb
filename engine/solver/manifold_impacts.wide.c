/* The passes that only manifolds in an impact need. */
#include "solver/manifold_steps.h"

static void undo_batch(const scree_pass *pass, scree_manifold_batch *batch,
                       scree_manifold_extras *extras, size_t points, bool anchored)
{
    scree_contact_extras *contact = &extras->contact;
    update_separations(pass, batch, points, anchored);
    scree_mask undoable = contact->undoable & lanes_positive(contact->restitution);
    scree_mask loaded = ints_splat(0);
    scree_lanes slop = batch_slop(pass, batch);
    scree_wide3 sum = wide3_zero();
    for (size_t k = 0; k < points; k++) {
        scree_batch_point *point = &batch->points[k];
        scree_point_extras *own = &extras->points[k];
        own->active = lanes_positive(point->impulse) | lanes_less(point->separation, slop);
        loaded |= lanes_positive(own->warm);
        scree_lanes excess =
            lanes_keep(undoable, lanes_max(point->impulse - own->warm, lanes_zero()));
        point->impulse -= excess;
        sum = add_point_impulse(sum, batch, points, k, -excess);
    }
    contact->pull = lanes_keep(~loaded, contact->full_pull);
    if (mask_any(lanes_less(sum.x, lanes_zero()))) {
        apply_sum_to(pass, pass->motions.velocity, batch, points, anchored, sum);
    }
}

/* Solves the inelastic problem on the active points, and applies that impulse 1 + e times. */
static bool bounce_batch(const scree_pass *pass, scree_manifold_batch *batch,
                         scree_manifold_extras *extras, size_t points, bool anchored)
{
    scree_contact_extras *contact = &extras->contact;
    scree_two_bodies two = gather_two(pass, pass->motions.velocity, batch, anchored);
    progress state = project(batch, points, &two);
    scree_lanes targets[SCREE_MAX_POINTS];

    scree_mask goes = ints_splat(0);
    for (size_t k = 0; k < points; k++) {
        const scree_point_extras *own = &extras->points[k];
        scree_lanes speed = point_speed(batch, points, k, state.x);
        scree_mask fast =
            fast_enough_to_bounce(contact, own, speed, batch->points[k].mass, pass->step);
        targets[k] = lanes_keep(fast, bounce_target(contact, speed,
                                                    own->before - batch->points[k].separation,
                                                    pass->step->substep));
        goes |= fast;
    }
    if (!mask_any(goes)) {
        return false;
    }

    scree_lanes impulses[SCREE_MAX_POINTS] = {0};
    scree_mask changing = goes;
    for (int sweep = 0; sweep < (points > 1 ? SCREE_IMPACT_SWEEPS : 1) && mask_any(changing);
         sweep++) {
        changing = ints_splat(0);
        for (size_t k = 0; k < points; k++) {
            scree_lanes mass = batch->points[k].mass;
            scree_lanes change = lanes_max(
                mass * (targets[k] - point_speed(batch, points, k, state.x)), -impulses[k]);
            change = lanes_keep(goes & extras->points[k].active, change);
            impulses[k] += change;
            push_point(&state, batch, points, k, change);
            changing |= lanes_greater(lanes_abs(change), SCREE_IMPACT_TOLERANCE * mass);
        }
    }
    scree_lanes factor = 1 + contact->restitution;
    for (size_t k = 0; k < points; k++) {
        batch->points[k].total += impulses[k] * factor;
    }
    scree_wide3 sum = wide3_scale(state.sum, factor);
    apply_sum_to(pass, pass->motions.velocity, batch, points, anchored, sum);
    apply_sum_to(pass, pass->motions.previous, batch, points, anchored, sum);
    contact->bounced += sum.x;
    contact->pull = lanes_keep(~goes, contact->pull);
    batch->head.ceiling = lower_ceiling(batch->head.ceiling, goes);
    return true;
}

bool SCREE_WIDE(scree_undo_manifolds)(const scree_pass *pass, const scree_run *run)
{
    size_t points = (size_t)kind_points(run->kind);
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        scree_manifold_extras *extras = manifold_extras(run, index, points);
        if (extras && extras->contact.bounces) {
            undo_batch(pass, manifold_batch(run, index, points), extras, points, run->anchored);
        }
    }
    return false;
}

bool SCREE_WIDE(scree_bounce_manifolds)(const scree_pass *pass, const scree_run *run)
{
    size_t points = (size_t)kind_points(run->kind);
    bool any = false;
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        scree_manifold_extras *extras = manifold_extras(run, index, points);
        if (extras && extras->contact.bounces) {
            any |= bounce_batch(pass, manifold_batch(run, index, points), extras, points,
                                run->anchored);
        }
    }
    return any;
}

uint32_t SCREE_WIDE(scree_absorb_in_manifolds)(const scree_pass *pass, const scree_run *run,
                                               uint32_t index, scree_mask shaken)
{
    size_t points = (size_t)kind_points(run->kind);
    scree_manifold_batch *batch = manifold_batch(run, index, points);
    scree_lanes before[SCREE_MAX_POINTS];
    if (!catch_up(pass, batch, points, run->anchored, before)) {
        return 0;
    }
    scree_two_bodies two = gather_two(pass, pass->motions.velocity, batch, run->anchored);
    progress state = project(batch, points, &two);
    note_late_strikes(pass, batch, points, state.x, before);
    scree_lanes old[SCREE_MAX_POINTS];
    for (size_t k = 0; k < points; k++) {
        old[k] = batch->points[k].impulse;
    }
    sweep_until_settled(pass, batch, points, run->anchored, &state, NULL,
                        lanes_keep(shaken, batch_slop(pass, batch)));
    apply_sum(&two, batch, points, state.sum);
    scatter_two(pass->motions.velocity, batch, &two, run->anchored);
    return join_impact(batch, points, old, shaken);
}
