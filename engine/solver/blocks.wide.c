/* Sets the solver up, block by block. */
#include "bodies/state.h"
#include "core/error.h"
#include "solver/solver.h"

scree_status SCREE_WIDE(scree_solver_begin)(scree_solver *solver, const scree_bodies *bodies,
                                            const scree_broadphase *broadphase,
                                            const scree_step *step, scree_pace pace)
{
    size_t count = bodies->awake_count;
    SCREE_TRY(SCREE_RENEW(step->memory, &solver->velocities, count));
    SCREE_TRY(SCREE_RENEW(step->memory, &solver->shifts, count));
    SCREE_TRY(SCREE_RENEW(step->memory, &solver->watched, count));
    SCREE_TRY(SCREE_RENEW(step->memory, &solver->colour_masks, count));
    solver->block_count = broadphase_dynamic_blocks(broadphase);
    solver->stage_count = 0;
    solver->hubs.round_count = 0;
    solver->crossing_count = 0;
    SCREE_TAKE(step->arenas->all.items, solver->blocks, solver->block_count);
    for (uint32_t i = 0; i < solver->block_count; i++) {
        solver->blocks[i].rows = broadphase->tree.blocks.items[i].items;
    }
    float firmness = pace_firmness(pace, step->dt);
    solver->pass = (scree_pass){
        .motions = {solver->velocities.items, bodies->rows.velocity, solver->shifts.items},
        .bodies = bodies,
        .step = step,
        .watched = solver->watched.items,
        .softness = {softness_of(firmness * SCREE_CONTACT_CYCLES, SCREE_CONTACT_DAMPING_RATIO,
                                 step->substep),
                     softness_of(firmness * SCREE_ANCHORED_CYCLES, SCREE_CONTACT_DAMPING_RATIO,
                                 step->substep)},
        .inverse_substep = 1.0F / step->substep,
        .firmness = firmness,
        .warm_time = step->substep * pace_warmth(pace, step->dt)};
    return SCREE_OK;
}

void SCREE_WIDE(scree_solver_free)(scree_solver *solver, scree_memory *memory)
{
    SCREE_FREE(memory, &solver->velocities);
    SCREE_FREE(memory, &solver->shifts);
    SCREE_FREE(memory, &solver->watched);
    SCREE_FREE(memory, &solver->colour_masks);
}

/* The first sub-step's gravity and forces. Returns all the bodies' flags. */
static uint32_t start_velocities(const scree_pass *pass, scree_range block)
{
    const scree_rows *rows = &pass->bodies->rows;
    const scree_step *step = pass->step;
    scree_vec3 gain = vec3_scale(acting_gravity(&step->settings), step->substep);
    scree_lanes gain_row = {gain.x, gain.y, gain.z};
    uint32_t flags = 0;
    for (uint32_t row = block.first; row < block.end; row++) {
        flags |= rows->tag[row].flags;
        scree_velocity *velocity = &pass->motions.velocity[row];
        if (SCREE_RARELY(rows->tag[row].flags &
                         (SCREE_IS_DAMPED | SCREE_HAS_FORCE | SCREE_IS_FROZEN))) {
            scree_acceleration own = scree_body_acceleration(pass->bodies, row, &step->settings);
            *velocity = rows->velocity[row];
            velocity->linear = vec3_add_scaled(velocity->linear, own.linear, step->substep);
            velocity->angular = vec3_add_scaled(velocity->angular, own.angular, step->substep);
        } else {
            lanes_store(velocity, lanes_load(&rows->velocity[row]) + gain_row);
        }
    }
    return flags;
}

static uint32_t block_holding(const scree_solver *solver, uint32_t row)
{
    uint32_t first = 0;
    for (uint32_t left = solver->block_count; left > 1; left -= left / 2) {
        first += solver->blocks[first + left / 2].rows.first <= row ? left / 2 : 0;
    }
    return first;
}

/* Sorts them by level, which each carries as its colour meanwhile. */
static scree_status set_aside(scree_solver *solver, uint32_t index, scree_constraint *crossings,
                              uint32_t count, scree_arena *store)
{
    scree_solver_block *block = &solver->blocks[index];
    uint32_t places[SCREE_LEVELS + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = block_holding(solver, index_max(crossings[i].a, crossings[i].b));
        crossings[i].colour = highest_bit(index ^ other);
        places[crossings[i].colour + 1]++;
    }
    for (int level = 0; level < SCREE_LEVELS; level++) {
        block->level_ends[level] = places[level + 1] += places[level];
    }
    SCREE_TAKE(store, block->crossings, count);
    for (uint32_t i = 0; i < count; i++) {
        block->crossings[places[crossings[i].colour]++] = crossings[i];
    }
    block->colour_count = 0;
    if (count > 0) {
        SCREE_TAKE(store, block->bin_places, SCREE_MASK_COLOURS + 1);
    }
    return SCREE_OK;
}

/* Greedy, and those against anchored bodies last: what is solved last holds best. `masks` and
 * `next` start at zero, for the block's rows. Returns the number of colours. */
static uint32_t colour_interior(scree_constraint *constraints, size_t count, size_t anchored_count,
                                scree_range block, uint32_t *masks, uint32_t *next)
{
    uint32_t colour_count = 0;
    for (size_t i = 0; i < count - anchored_count; i++) {
        uint32_t a = constraints[i].a - block.first;
        uint32_t b = constraints[i].b - block.first;
        uint32_t colour = take_colour(masks + a, masks + b);
        if (SCREE_RARELY(colour == SCREE_MASK_COLOURS)) {
            colour += take_next_colour(next + a, next + b);
        }
        constraints[i].colour = colour;
        colour_count = index_max(colour_count, colour + 1);
    }
    memset(next, 0, (block.end - block.first) * sizeof *next);
    uint32_t first_anchored = colour_count;
    for (size_t i = count - anchored_count; i < count; i++) {
        constraints[i].colour = first_anchored + next[constraints[i].b - block.first]++;
        colour_count = index_max(colour_count, constraints[i].colour + 1);
    }
    return colour_count;
}

scree_status SCREE_WIDE(scree_solver_take_block)(scree_solver *solver, uint32_t index,
                                                 scree_constraints *constraints,
                                                 scree_arena *scratch)
{
    scree_solver_block *block = &solver->blocks[index];
    scree_range rows = block->rows;
    size_t row_count = rows.end - rows.first;
    scree_arena *store = arenas_for_block(solver->pass.step->arenas, index, solver->block_count);
    block->damped = start_velocities(&solver->pass, rows) & SCREE_IS_DAMPED;
    memset(solver->watched.items + rows.first, 0, row_count);

    /* The interior is packed in place; crossings fill `others` from the front, anchored from the
     * back. */
    scree_constraint *all = constraints->items;
    size_t total = constraints->count;
    scree_constraint *others;
    SCREE_TAKE(scratch, others, total);
    scree_constraint *inner = all;
    scree_constraint *crossing = others;
    scree_constraint *anchored = others + total;
    uint32_t flags = 0;
    for (size_t i = 0; i < total; i++) {
        const scree_constraint *one = &all[i];
        flags |= one->flags;
        if (one->flags & SCREE_CONSTRAINT_ANCHORED) {
            *--anchored = *one;
        } else {
            bool crosses = index_max(one->a, one->b) >= rows.end;
            *crossing = *one;
            *inner = *one;
            inner += !crosses;
            crossing += crosses;
        }
    }
    size_t anchored_count = (size_t)(others + total - anchored);
    for (size_t i = 0; i < anchored_count; i++) {
        *inner++ = others[total - 1 - i];
    }
    block->constraint_count = total;
    block->bounces = flags & SCREE_CONSTRAINT_BOUNCES;
    SCREE_TRY(set_aside(solver, index, others, (uint32_t)(crossing - others), store));

    uint32_t *masks = solver->colour_masks.items + rows.first;
    uint32_t *next;
    SCREE_TAKE(scratch, next, row_count);
    memset(masks, 0, row_count * sizeof *masks);
    memset(next, 0, row_count * sizeof *next);
    size_t count = (size_t)(inner - all);
    uint32_t colour_count = colour_interior(all, count, anchored_count, rows, masks, next);
    memset(masks, 0, row_count * sizeof *masks);

    SCREE_TRY(SCREE_WIDE(scree_schedule_build)(&block->interior, all, count, colour_count, store,
                                               scratch));
    SCREE_WIDE(scree_schedule_run)(&block->interior, &solver->pass, SCREE_PASS_PREPARE);
    return SCREE_OK;
}
