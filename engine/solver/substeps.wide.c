/* The sub-step: accelerate and warm-start, resolve impacts, solve, move, relax. */
#include "core/error.h"
#include "solver/flight.h"
#include "solver/impacts.h"
#include "solver/strain.h"
#include "solver/turning.h"

/* The loss is taken off both rows, so that it is not repeated. */
static void damp(const scree_pass *pass, uint32_t row)
{
    const scree_slot *slot = bodies_slot_of(pass->bodies, row);
    float linear = slot->linear_damping * pass->substep;
    float angular = slot->angular_damping * pass->substep;
    scree_velocity *velocity = &pass->motions.velocity[row];
    scree_velocity *previous = &pass->motions.previous[row];
    scree_vec3 linear_loss = vec3_scale(previous->linear, 1 - 1 / (1 + linear));
    scree_vec3 angular_loss = vec3_scale(previous->angular, 1 - 1 / (1 + angular));
    velocity->linear = vec3_sub(velocity->linear, linear_loss);
    velocity->angular = vec3_sub(velocity->angular, angular_loss);
    previous->linear = vec3_sub(previous->linear, linear_loss);
    previous->angular = vec3_sub(previous->angular, angular_loss);
}

/* Gravity, forces and the warm start, all by repeating the last sub-step's change. The first
 * sub-step has had them already. */
static void accelerate(const scree_pass *pass, const scree_solver_block *block)
{
    scree_velocity *velocities = pass->motions.velocity;
    scree_velocity *previous = pass->motions.previous;
    const uint32_t *end = block->members + block->member_count;
    for (const uint32_t *row = pass->first ? end : block->members; row < end; row++) {
        size_t at = *row;
        scree_velocity_row velocity = velocity_load(velocities + at);
        velocity_store(velocities + at, velocity + (velocity - velocity_load(previous + at)));
        velocity_store(previous + at, velocity);
    }
    for (const uint32_t *row = block->members; block->damped && row < end; row++) {
        if (pass->bodies->rows.tag[*row].flags & SCREE_IS_DAMPED) {
            damp(pass, *row);
        }
    }
}

static void move(const scree_pass *pass, const scree_solver_block *block)
{
    const scree_velocity *velocities = pass->motions.velocity;
    scree_velocity *shifts = pass->motions.shift;
    float length = pass->substep;
    const uint32_t *end = block->members + block->member_count;
    for (const uint32_t *row = block->members; row < end; row++) {
        size_t at = *row;
        velocity_store(shifts + at,
                       velocity_load(shifts + at) + velocity_load(velocities + at) * length);
    }
    SCREE_WIDE(scree_turn_bodies)(pass, block->turning, block->turning_count);
}

static void accelerate_and_strike(void *context, scree_range active)
{
    const scree_tier *tier = context;
    scree_solver_block *block = &tier->blocks[tier->active[active.first]];
    accelerate(&tier->pass, block);
    if (block->fliers) {
        scree_time_free_flight(&tier->pass, block);
    }
    SCREE_WIDE(scree_begin_impacts)(tier, block);
}

static size_t constraints_in_block(const void *context, size_t active)
{
    const scree_tier *tier = context;
    return tier->blocks[tier->active[active]].constraint_count;
}

static scree_status solve_move_and_relax(void *context, size_t active, int worker)
{
    (void)worker;
    const scree_tier *tier = context;
    scree_solver_block *block = &tier->blocks[tier->active[active]];
    (void)SCREE_WIDE(scree_schedule_run)(&block->interior, &tier->pass, SCREE_PASS_SOLVE);
    move(&tier->pass, block);
    block->due = SCREE_WIDE(scree_schedule_run)(&block->interior, &tier->pass, SCREE_PASS_RELAX);
    if (tier->pass.last) {
        schedule_sum_overlaps(&block->interior);
    }
    if (tier->pass.last && is_measured(&tier->pass, block->interior.overlaps)) {
        (void)SCREE_WIDE(scree_schedule_run)(&block->interior, &tier->pass, SCREE_PASS_MEASURE);
    }
    return SCREE_OK;
}

static void take_substeps(const scree_solver *solver, scree_tier *tier)
{
    scree_pass *pass = &tier->pass;
    scree_team *team = pass->step->team;
    for (uint32_t index = 0; index < tier->substeps; index++) {
        pass->elapsed = (float)(index + 1) * pass->substep;
        pass->parity = pass->bodies->steps * tier->substeps + index;
        pass->first = index == 0;
        pass->last = index + 1 == tier->substeps;
        scree_parallel_ranges(team, tier->active_count, 1, accelerate_and_strike, tier);
        SCREE_WIDE(scree_spread_impacts)(solver, tier);
        (void)SCREE_WIDE(scree_run_crossings)(tier, SCREE_PASS_SOLVE);
        (void)scree_parallel_weighted(team, tier->active_count, solve_move_and_relax,
                                      constraints_in_block, tier);
        tier->crossings_due = SCREE_WIDE(scree_run_crossings)(tier, SCREE_PASS_RELAX);
    }
    tier->crossing_overlaps = SCREE_WIDE(scree_hubs_overlaps)(&tier->hubs);
    for (uint32_t i = 0; i < tier->stage_count; i++) {
        schedule_sum_overlaps(&tier->stages[i].schedule);
        overlaps_add(&tier->crossing_overlaps, tier->stages[i].schedule.overlaps);
    }
    if (is_measured(pass, tier->crossing_overlaps)) {
        (void)SCREE_WIDE(scree_run_crossings)(tier, SCREE_PASS_MEASURE);
    }
}

scree_status SCREE_WIDE(scree_solver_solve)(scree_solver *solver)
{
    /* Tiers share the regions, so each numbers its sweeps on from the last one's. */
    uint32_t next_sweep = 1;
    for (scree_tier *tier = solver->tiers; tier < solver->tiers + solver->tier_count; tier++) {
        SCREE_TAKE(tier->pass.step->arenas->all.items, tier->active, tier->block_count);
        for (uint32_t i = 0; i < tier->block_count; i++) {
            tier->bounces |= tier->blocks[i].bounces;
            tier->active[tier->active_count] = i;
            tier->active_count += tier->blocks[i].member_count > 0;
        }
        if (tier->active_count > 0) {
            SCREE_TRY(SCREE_WIDE(scree_take_crossings)(solver, tier));
            tier->next_sweep = next_sweep;
            take_substeps(solver, tier);
            next_sweep = tier->next_sweep;
        }
    }
    return SCREE_OK;
}
