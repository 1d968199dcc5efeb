/* The sub-step: accelerate and warm-start, solve, move, bounce, absorb shocks, relax. */
#include "solver/landings.h"
#include "solver/shocks.h"
#include "solver/solver.h"

typedef struct substep {
    scree_solver *solver;
    atomic_bool bounced;
} substep;

/* The loss is taken off both rows, so that it is not repeated. */
static void damp(const scree_pass *pass, uint32_t row)
{
    const scree_slot *slot = bodies_slot_of(pass->bodies, row);
    float linear = slot->linear_damping * pass->step->substep;
    float angular = slot->angular_damping * pass->step->substep;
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
static void accelerate(void *context, scree_range blocks)
{
    const substep *job = context;
    const scree_pass *pass = &job->solver->pass;
    const scree_solver_block *block = &job->solver->blocks[blocks.first];
    scree_velocity *velocities = pass->motions.velocity;
    scree_velocity *previous = pass->motions.previous;
    for (uint32_t row = block->rows.first, end = block->rows.end; row < end && !pass->first;
         row++) {
        scree_lanes velocity = lanes_load(velocities + row);
        lanes_store(velocities + row, velocity + (velocity - lanes_load(previous + row)));
        lanes_store(previous + row, velocity);
    }
    for (uint32_t row = block->rows.first; block->damped && row < block->rows.end; row++) {
        if (pass->bodies->rows.tag[row].flags & SCREE_IS_DAMPED) {
            damp(pass, row);
        }
    }
}

/* Returns whether anything was struck. */
static bool solve_and_move(const substep *job, const scree_solver_block *block)
{
    const scree_pass *pass = &job->solver->pass;
    bool struck = SCREE_WIDE(scree_schedule_run)(&block->interior, pass, SCREE_PASS_SOLVE);
    if (struck) {
        /* Colouring is over, so its masks are free. */
        SCREE_WIDE(scree_level_landings)
        (&block->interior, pass, block->rows, job->solver->colour_masks.items, false);
    }
    const scree_velocity *velocities = pass->motions.velocity;
    scree_velocity *shifts = pass->motions.shift;
    float length = pass->step->substep;
    bool first = pass->first;
    for (uint32_t row = block->rows.first, end = block->rows.end; row < end; row++) {
        scree_lanes before = first ? lanes_zero() : lanes_load(shifts + row);
        lanes_store(shifts + row, before + lanes_load(velocities + row) * length);
    }
    return struck;
}

static void relax_block(const scree_solver *solver, const scree_solver_block *block, bool struck)
{
    if (struck) {
        uint32_t *marks = solver->colour_masks.items;
        SCREE_WIDE(scree_level_landings)(&block->interior, &solver->pass, block->rows, marks, true);
        SCREE_WIDE(scree_absorb_shocks)(&block->interior, &solver->pass, block->rows, marks);
    }
    SCREE_WIDE(scree_schedule_run)(&block->interior, &solver->pass, SCREE_PASS_RELAX);
}

static void relax(void *context, scree_range blocks)
{
    const substep *job = context;
    relax_block(job->solver, &job->solver->blocks[blocks.first], true);
}

static void solve_move_and_relax(void *context, scree_range blocks)
{
    const substep *job = context;
    const scree_solver_block *block = &job->solver->blocks[blocks.first];
    relax_block(job->solver, block, solve_and_move(job, block));
}

static void solve_move_and_undo(void *context, scree_range blocks)
{
    const substep *job = context;
    const scree_solver_block *block = &job->solver->blocks[blocks.first];
    (void)solve_and_move(job, block);
    SCREE_WIDE(scree_schedule_run)(&block->interior, &job->solver->pass, SCREE_PASS_UNDO);
}

/* One bounce leads to the next, as down a row of touching balls. */
static void bounce(void *context, scree_range blocks)
{
    substep *job = context;
    const scree_schedule *interior = &job->solver->blocks[blocks.first].interior;
    int sweeps = 0;
    while (sweeps < SCREE_BOUNCE_ROUNDS &&
           SCREE_WIDE(scree_schedule_run)(interior, &job->solver->pass, SCREE_PASS_BOUNCE)) {
        sweeps++;
    }
    if (sweeps == SCREE_BOUNCE_ROUNDS) {
        atomic_store_explicit(&job->bounced, true, memory_order_relaxed);
    }
}

static void for_each_block(substep *job, scree_range_function function)
{
    scree_parallel_ranges(job->solver->pass.step->team, job->solver->block_count, 1, function, job);
}

/* Every undo must come before any bounce, so these passes cannot share a block's job. */
static void solve_with_bounces(substep *job)
{
    for_each_block(job, solve_move_and_undo);
    SCREE_WIDE(scree_solver_run_crossings)(job->solver, SCREE_PASS_UNDO);
    bool unsettled = true;
    for (int round = 0; unsettled && round < SCREE_BOUNCE_ROUNDS; round++) {
        atomic_store_explicit(&job->bounced, false, memory_order_relaxed);
        for_each_block(job, bounce);
        unsettled = SCREE_WIDE(scree_solver_run_crossings)(job->solver, SCREE_PASS_BOUNCE) ||
                    atomic_load_explicit(&job->bounced, memory_order_relaxed);
    }
    for_each_block(job, relax);
}

void SCREE_WIDE(scree_solver_solve)(scree_solver *solver)
{
    bool bounces = false;
    bool damped = false;
    for (uint32_t i = 0; i < solver->block_count; i++) {
        bounces |= solver->blocks[i].bounces;
        damped |= solver->blocks[i].damped;
    }
    scree_pass *pass = &solver->pass;
    uint32_t count = (uint32_t)pass->step->settings.substeps;
    for (uint32_t index = 0; index < count; index++) {
        substep job = {.solver = solver};
        pass->elapsed = (float)(index + 1) * pass->step->substep;
        pass->parity = pass->bodies->steps * count + index;
        pass->first = index == 0;
        pass->last = index + 1 == count;
        if (!pass->first || damped) {
            for_each_block(&job, accelerate);
        }
        SCREE_WIDE(scree_solver_run_crossings)(solver, SCREE_PASS_SOLVE);
        if (bounces) {
            solve_with_bounces(&job);
        } else {
            for_each_block(&job, solve_move_and_relax);
        }
        SCREE_WIDE(scree_solver_run_crossings)(solver, SCREE_PASS_RELAX);
    }
}
