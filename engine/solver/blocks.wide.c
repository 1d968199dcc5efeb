/* Sets the solver up, block by block. */
#include "bodies/state.h"
#include "core/error.h"
#include "solver/solver.h"
#include "solver/turning.h"

static scree_pass pass_for(const scree_solver *solver, const scree_bodies *bodies,
                           const scree_step *step, scree_pace pace, uint32_t substeps)
{
    float substep = step->dt / (float)substeps;
    float firmness = pace_firmness(pace, step->dt);
    float damping = float_max(1, (float)substeps / SCREE_DAMPED_SUBSTEPS);
    float ratio = float_min(damping * SCREE_CONTACT_DAMPING_RATIO, SCREE_MOST_DAMPING_RATIO);
    scree_pass pass = {.motions = {solver->velocities.items, bodies->rows.velocity,
                                   solver->shifts.items, solver->turning.items,
                                   solver->rotations.items, solver->shaken.items,
                                   solver->needs.items},
                       .bodies = bodies,
                       .step = step,
                       .watched = solver->watched.items,
                       .substep = substep,
                       .inverse_substep = 1.0F / substep,
                       .unit_speed = step->gravity * step->dt,
                       .seating = SCREE_SEATING * step->gravity * substep,
                       .refined = substeps > (uint32_t)step->settings.substeps,
                       .damping = damping,
                       .firmness = firmness,
                       .warm_time = substep * pace_warmth(pace, step->dt)};
    for (int anchored = 0; anchored < 2; anchored++) {
        float factor = anchored && step->is_slice ? SCREE_SLICED_ANCHORING * firmness : firmness;
        pass.softness[anchored][0] = softness_of(factor * SCREE_CONTACT_CYCLES, ratio, substep);
        pass.softness[anchored][1] = softness_of(factor * SCREE_FACE_CYCLES, ratio, substep);
    }
    return pass;
}

static scree_status reserve_rows(scree_solver *solver, scree_memory *memory, size_t count)
{
    SCREE_TRY(SCREE_RENEW(memory, &solver->velocities, count));
    SCREE_TRY(SCREE_RENEW(memory, &solver->shifts, count));
    SCREE_TRY(SCREE_RENEW(memory, &solver->rotations, count));
    SCREE_TRY(SCREE_RENEW(memory, &solver->needs, count));
    SCREE_TRY(SCREE_RENEW(memory, &solver->watched, count));
    SCREE_TRY(SCREE_RENEW(memory, &solver->turning, count));
    SCREE_TRY(SCREE_RENEW(memory, &solver->shaken, count));
    return SCREE_RENEW(memory, &solver->colour_masks, count);
}

scree_status SCREE_WIDE(scree_solver_begin)(scree_solver *solver, const scree_bodies *bodies,
                                            const scree_broadphase *broadphase,
                                            const scree_step *step, scree_pace pace,
                                            const scree_joints *joints)
{
    scree_arena *store = step->arenas->all.items;
    SCREE_TRY(reserve_rows(solver, step->memory, bodies->awake_count));
    float *split_weights = NULL;
    if (joints->count > 0) {
        SCREE_TAKE(store, split_weights, bodies->awake_count);
    }
    solver->block_count = broadphase_dynamic_blocks(broadphase);
    solver->tier_count = top_level(&step->settings) + 1;
    SCREE_TAKE(store, solver->tiers, solver->tier_count);
    for (uint32_t level = 0; level < solver->tier_count; level++) {
        uint32_t substeps = level_substeps(&step->settings, level);
        scree_tier *tier = &solver->tiers[level];
        *tier = (scree_tier){.pass = pass_for(solver, bodies, step, pace, substeps),
                             .substeps = substeps,
                             .block_count = solver->block_count};
        tier->pass.joints = joints;
        tier->pass.split_weights = split_weights;
        SCREE_TAKE(store, tier->blocks, solver->block_count);
    }
    solver->rows_of_blocks = broadphase->tree.blocks.items;
    return SCREE_OK;
}

/* The first sub-step's gravity and forces. */
SCREE_INLINE void start_velocity(const scree_pass *pass, uint32_t row, scree_velocity_row gain)
{
    const scree_rows *rows = &pass->bodies->rows;
    scree_velocity *velocity = &pass->motions.velocity[row];
    if (SCREE_RARELY(rows->tag[row].flags &
                     (SCREE_IS_DAMPED | SCREE_HAS_FORCE | SCREE_IS_FROZEN))) {
        scree_acceleration own = scree_body_acceleration(pass->bodies, row, &pass->step->settings);
        *velocity = rows->velocity[row];
        velocity->linear = vec3_add_scaled(velocity->linear, own.linear, pass->substep);
        velocity->angular = vec3_add_scaled(velocity->angular, own.angular, pass->substep);
    } else {
        velocity_store(velocity, velocity_load(&rows->velocity[row]) + gain);
    }
}

/* Lists the block's bodies of one level, and starts them off. */
static scree_status take_members(const scree_pass *shared, scree_solver_block *block,
                                 uint32_t level, scree_arena *store)
{
    const scree_pass pass = *shared;
    const scree_rows *rows = &pass.bodies->rows;
    scree_vec3 gain = vec3_scale(acting_gravity(&pass.step->settings), pass.substep);
    uint32_t *members;
    SCREE_TAKE(store, members, block->member_count);
    uint32_t count = 0;
    uint32_t all_flags = 0;
    for (uint32_t row = block->rows.first, end = block->rows.end; row < end; row++) {
        uint32_t flags = rows->tag[row].flags;
        if (flags_level(flags) == level) {
            members[count++] = row;
            all_flags |= flags;
            start_velocity(&pass, row, (scree_velocity_row){gain.x, gain.y, gain.z});
        }
    }
    block->members = members;
    block->damped = all_flags & SCREE_IS_DAMPED;
    if (all_flags & SCREE_HAS_BOUNCE && !vec3_is_zero(gain)) {
        SCREE_TAKE(store, block->fliers, count);
    }
    if (all_flags & (SCREE_HAS_JOINTS | SCREE_IS_ANISOTROPIC)) {
        SCREE_TAKE(store, block->turning, count);
        for (const uint32_t *row = members; row < members + count; row++) {
            if (body_turns(&pass, *row)) {
                block->turning[block->turning_count++] = *row;
                pass.motions.turning[*row] = 1;
                pass.motions.rotation[*row] = rows->rotation[*row];
            }
        }
    }
    return SCREE_OK;
}

/* Sorts them by span, which each carries as its colour meanwhile. */
static scree_status set_aside(const scree_solver *solver, scree_solver_block *block, uint32_t index,
                              scree_constraint *const *crossings, uint32_t count,
                              scree_arena *store)
{
    uint32_t places[SCREE_SPANS + 1] = {0};
    uint8_t flags = 0;
    for (uint32_t i = 0; i < count; i++) {
        scree_constraint *one = crossings[i];
        one->colour = highest_bit(index ^ block_holding(solver->rows_of_blocks, solver->block_count,
                                                        index_max(one->a, one->b)));
        places[one->colour + 1]++;
        flags |= one->flags;
    }
    block->crossing_flags = flags;
    for (int span = 0; span < SCREE_SPANS; span++) {
        block->span_ends[span] = places[span + 1] += places[span];
    }
    SCREE_TAKE(store, block->crossings, count);
    for (uint32_t i = 0; i < count; i++) {
        block->crossings[places[crossings[i]->colour]++] = *crossings[i];
    }
    if (count > 0) {
        SCREE_TAKE(store, block->bin_places, SCREE_MASK_COLOURS + 1);
    }
    return SCREE_OK;
}

/* Greedy, and those against anchored bodies last: what is solved last holds best. `masks` and
 * `next` start at zero, for the block's rows. Returns the number of colours. */
static uint32_t colour_interior(scree_constraint *const *constraints, size_t count,
                                size_t anchored_count, scree_range block, uint32_t *masks,
                                uint32_t *next)
{
    uint32_t colour_count = 0;
    for (size_t i = 0; i < count - anchored_count; i++) {
        uint32_t a = constraints[i]->a - block.first;
        uint32_t b = constraints[i]->b - block.first;
        uint32_t colour = take_colour(masks + a, masks + b);
        if (SCREE_RARELY(colour == SCREE_MASK_COLOURS)) {
            colour += take_next_colour(next + a, next + b);
        }
        constraints[i]->colour = colour;
        colour_count = index_max(colour_count, colour + 1);
    }
    memset(next, 0, (block.end - block.first) * sizeof *next);
    uint32_t first_anchored = colour_count;
    for (size_t i = count - anchored_count; i < count; i++) {
        constraints[i]->colour = first_anchored + next[constraints[i]->b - block.first]++;
        colour_count = index_max(colour_count, constraints[i]->colour + 1);
    }
    return colour_count;
}

/* A block's constraints are sorted by these, and then by rank. */
enum { BETWEEN_OWN, ANCHORED, CROSSING, SORTS };

/* `ends` gets where each sort ends. It uses up the ranks, and `places` is to work in. Counting and
 * placing in one loop would have each store wait for a count. */
static void sort_constraints(scree_constraint **sorted, uint32_t ends[SORTS], scree_constraint *all,
                             size_t count, scree_range rows, uint32_t *places)
{
    uint32_t starts[SORTS * SCREE_RANKS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        scree_constraint *one = &all[i];
        uint32_t crosses = index_max(one->a, one->b) >= rows.end ? CROSSING : BETWEEN_OWN;
        uint32_t key = one->colour +
                       SCREE_RANKS * (one->flags & SCREE_CONSTRAINT_ANCHORED ? ANCHORED : crosses);
        one->colour = key;
        places[i] = starts[key + 1]++;
    }
    for (int key = 1; key <= SORTS * SCREE_RANKS; key++) {
        starts[key] += starts[key - 1];
    }
    for (size_t i = 0; i < count; i++) {
        sorted[starts[all[i].colour] + places[i]] = &all[i];
    }
    for (int sort = 0; sort < SORTS; sort++) {
        ends[sort] = starts[(sort + 1) * SCREE_RANKS];
    }
}

/* Adds those of one level to `list`, and returns their count. */
static uint32_t list_kept_crossings(scree_constraint **list, const scree_kept_contacts *kept,
                                    uint32_t level)
{
    uint32_t count = 0;
    uint32_t first = kept->run_count > 0 ? kept->run_ends[kept->run_count - 1] : 0;
    for (uint32_t i = first; i < kept->count; i++) {
        list[count] = (scree_constraint *)kept->items[i];
        count += kept->items[i]->level == level;
    }
    return count;
}

static scree_status prepare_interior(const scree_solver *solver, const scree_tier *tier,
                                     scree_solver_block *block, scree_arena *store,
                                     scree_arena *scratch)
{
    scree_schedule *interior = &block->interior;
    size_t count = 0;
    for (uint32_t i = 0; i < interior->run_count; i++) {
        count += interior->runs[i].count;
    }
    block->constraint_count = count + block_crossing_count(block);
    SCREE_TRY(count > 0 ? SCREE_WIDE(scree_schedule_allocate)(interior, store) : SCREE_OK);
    if (block->turning_count > 0 && block->turning_count < block->member_count) {
        SCREE_TRY(SCREE_WIDE(scree_schedule_group_turning)(interior, tier->pass.motions.turning,
                                                           count, scratch));
    }
    SCREE_WIDE(scree_schedule_repack)(interior, solver->lane_offset);
    block->due = SCREE_WIDE(scree_schedule_run)(interior, &tier->pass, SCREE_PASS_PREPARE);
    return SCREE_OK;
}

/* `fresh` are the constraints of one tier, and `kept` those of all. */
static scree_status take_constraints(const scree_solver *solver, uint32_t level, uint32_t index,
                                     scree_constraints fresh, const scree_kept_contacts *kept,
                                     scree_arena *store, scree_arena *scratch)
{
    const scree_tier *tier = &solver->tiers[level];
    scree_solver_block *block = &tier->blocks[index];
    scree_simd simd = tier->pass.step->simd;
    scree_range rows = block->rows;
    size_t row_count = rows.end - rows.first;
    scree_constraint **all;
    uint32_t ends[SORTS];
    SCREE_TAKE(scratch, all, fresh.count + kept->count + 1);
    uint32_t *places;
    SCREE_TAKE(scratch, places, fresh.count + 1);
    sort_constraints(all, ends, fresh.items, fresh.count, rows, places);
    size_t count = ends[ANCHORED];
    size_t anchored_count = count - ends[BETWEEN_OWN];
    ends[CROSSING] += list_kept_crossings(all + fresh.count, kept, level);
    SCREE_TRY(set_aside(solver, block, index, all + count, ends[CROSSING] - ends[ANCHORED], store));

    uint32_t *masks;
    SCREE_TAKE(scratch, masks, 2 * row_count);
    memset(masks, 0, 2 * row_count * sizeof *masks);
    uint32_t colour_count =
        colour_interior(all, count, anchored_count, rows, masks, masks + row_count);
    SCREE_TRY(SCREE_WIDE(scree_schedule_sort)(&block->interior, all, count, colour_count, simd,
                                              store, scratch));
    if (kept->run_count > 0) {
        SCREE_TRY(SCREE_WIDE(scree_schedule_add_kept)(&block->interior, kept, level, simd, store));
    }
    SCREE_TRY(prepare_interior(solver, tier, block, store, scratch));
    if (block->turning_count == 0 || !tier->pass.refined) {
        return SCREE_OK;
    }
    return scree_find_joint_trees(&block->trees, &tier->pass, &block->interior, all, count, rows,
                                  store, scratch);
}

static void clear_rows(const scree_solver *solver, scree_range rows)
{
#define CLEAR(array)                                                                               \
    memset((array).items + rows.first, 0, (rows.end - rows.first) * sizeof *(array).items)
    CLEAR(solver->shifts);
    CLEAR(solver->needs);
    CLEAR(solver->watched);
    CLEAR(solver->turning);
    CLEAR(solver->shaken);
    CLEAR(solver->colour_masks);
#undef CLEAR
}

/* Neighbours mostly have one level, and a count in memory would wait for itself. */
static void count_members(uint32_t counts[SCREE_LEVELS], const scree_tag *tags, scree_range rows)
{
    for (uint32_t first = rows.first, end = first; first < rows.end; first = end) {
        uint32_t level = flags_level(tags[first].flags);
        while (end < rows.end && flags_level(tags[end].flags) == level) {
            end++;
        }
        counts[level] += end - first;
    }
}

scree_status SCREE_WIDE(scree_solver_take_block)(scree_solver *solver, uint32_t index,
                                                 scree_constraints *constraints,
                                                 const scree_kept_contacts *kept,
                                                 scree_arena *scratch, bool *uneven)
{
    const scree_pass *pass = &solver->tiers[0].pass;
    const scree_constraint *end = constraints->items + constraints->count;
    scree_range rows = solver->rows_of_blocks[index].items;
    scree_arena *store = arenas_for_block(pass->step->arenas, index, solver->block_count);
    uint32_t flags = kept->flags;
    for (const scree_constraint *one = constraints->items; one < end; one++) {
        flags |= one->flags;
    }
    *uneven = flags & SCREE_CONSTRAINT_UNEVEN;
    if (*uneven) {
        return SCREE_OK;
    }
    clear_rows(solver, rows);
    uint32_t member_counts[SCREE_LEVELS] = {0};
    count_members(member_counts, pass->bodies->rows.tag, rows);
    for (uint32_t level = 0; level < solver->tier_count; level++) {
        const scree_tier *tier = &solver->tiers[level];
        scree_solver_block *block = &tier->blocks[index];
        *block = (scree_solver_block){.rows = rows, .member_count = member_counts[level]};
        if (block->member_count == 0) {
            continue;
        }
        scree_constraints own = *constraints;
        if (block->member_count < rows.end - rows.first) {
            SCREE_TAKE(scratch, own.items, constraints->count + 1);
            own.count = 0;
            for (const scree_constraint *one = constraints->items; one < end; one++) {
                own.items[own.count] = *one;
                own.count += one->level == level;
            }
        }
        block->bounces = flags & SCREE_CONSTRAINT_BOUNCES;
        SCREE_TRY(take_members(&tier->pass, block, level, store));
        SCREE_TRY(take_constraints(solver, level, index, own, kept, store, scratch));
    }
    return SCREE_OK;
}
