/* The sub-step: accelerate and warm-start, resolve impacts, solve, move, relax. */
#include "core/error.h"
#include "solver/border.h"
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
    if (block->trees.count > 0) {
        scree_solve_joint_trees(&block->trees, &tier->pass, &block->interior);
    }
    if (block->fliers) {
        scree_time_free_flight(&tier->pass, block);
    }
    SCREE_WIDE(scree_begin_impacts)(tier, block);
}

static void solve_move_and_relax(const scree_tier *tier, scree_solver_block *block)
{
    (void)SCREE_WIDE(scree_schedule_run)(&block->interior, &tier->pass, SCREE_PASS_SOLVE);
    if (block->trees.count > 0) {
        scree_solve_joint_trees(&block->trees, &tier->pass, &block->interior);
        scree_close_joint_trees(&block->trees, &tier->pass);
    }
    move(&tier->pass, block);
    block->due = SCREE_WIDE(scree_schedule_relax)(&block->interior, &tier->pass);
    if (tier->pass.last) {
        schedule_sum_overlaps(&block->interior);
    }
    if (tier->pass.last && is_measured(&tier->pass, block->interior.overlaps)) {
        (void)SCREE_WIDE(scree_schedule_run)(&block->interior, &tier->pass, SCREE_PASS_MEASURE);
    }
}

static void measure_crossings(scree_tier *tier)
{
    tier->crossing_overlaps = SCREE_WIDE(scree_hubs_overlaps)(&tier->hubs);
    for (uint32_t i = 0; i < tier->stage_count; i++) {
        schedule_sum_overlaps(&tier->stages[i].schedule);
        overlaps_add(&tier->crossing_overlaps, tier->stages[i].schedule.overlaps);
    }
    for (uint32_t i = 0; i < SCREE_BANDS * tier->cluster_jobs; i++) {
        overlaps_add(&tier->crossing_overlaps, tier->clusters[i].overlaps);
    }
    if (is_measured(&tier->pass, tier->crossing_overlaps)) {
        (void)SCREE_WIDE(scree_run_crossings)(tier, SCREE_PASS_MEASURE);
    }
}

static void run_border(scree_tier *tier, scree_pass_kind kind)
{
    scree_border *border = tier->border;
    for (scree_border_set set = 0; set < SCREE_BORDER_SETS; set++) {
        scree_tier *own = &border->tiers[set];
        own->pass = tier->pass;
        border->lend(border, set, kind);
        bool due = SCREE_WIDE(scree_run_border_set)(border, set, kind);
        own->crossings_due = kind == SCREE_PASS_RELAX && due;
        if (kind == SCREE_PASS_RELAX && own->pass.last) {
            measure_crossings(own);
        }
    }
    border->collect(border, SCREE_CONTESTED, kind);
    border->collect(border, SCREE_UNCONTESTED, kind);
}

/* One sub-step of a tier. After the jobs of its blocks come those of its riders. */
typedef struct substep {
    scree_tier *tier;
    uint32_t index;
    scree_tier *const *riders;
    uint32_t rider_count;
} substep;

static void take_substep(substep job);

static size_t constraints_in_job(const void *context, size_t index)
{
    const substep *job = context;
    const scree_tier *tier = job->tier;
    if (index < tier->active_count) {
        return tier->blocks[tier->active[index]].constraint_count;
    }
    const scree_tier *rider = job->riders[index - tier->active_count];
    return rider->size * rider->substeps / tier->substeps;
}

/* A rider keeps pace with the tier that carries it. */
static scree_status solve_block_or_rider(void *context, size_t index, int worker)
{
    (void)worker;
    const substep *job = context;
    const scree_tier *tier = job->tier;
    if (index < tier->active_count) {
        solve_move_and_relax(tier, &tier->blocks[tier->active[index]]);
        return SCREE_OK;
    }
    scree_tier *rider = job->riders[index - tier->active_count];
    uint32_t end = (job->index + 1) * rider->substeps / tier->substeps;
    for (uint32_t next = job->index * rider->substeps / tier->substeps; next < end; next++) {
        take_substep((substep){.tier = rider, .index = next});
    }
    return SCREE_OK;
}

static void take_substep(substep job)
{
    scree_tier *tier = job.tier;
    scree_pass *pass = &tier->pass;
    scree_team *team = pass->step->team;
    pass->elapsed = (float)(job.index + 1) * pass->substep;
    pass->parity = pass->bodies->steps * tier->substeps + job.index;
    pass->first = job.index == 0;
    pass->last = job.index + 1 == tier->substeps;
    scree_parallel_ranges(team, tier->active_count, 1, accelerate_and_strike, tier);
    SCREE_WIDE(scree_spread_impacts)(tier);
    if (tier->border) {
        SCREE_WIDE(scree_strike_border)(tier);
        run_border(tier, SCREE_PASS_SOLVE);
    }
    (void)SCREE_WIDE(scree_run_crossings)(tier, SCREE_PASS_SOLVE);
    (void)scree_parallel_weighted(team, tier->active_count + job.rider_count, solve_block_or_rider,
                                  constraints_in_job, &job);
    tier->crossings_due = SCREE_WIDE(scree_run_crossings)(tier, SCREE_PASS_RELAX);
    if (tier->border) {
        run_border(tier, SCREE_PASS_RELAX);
    }
    if (pass->last) {
        measure_crossings(tier);
    }
}

static void take_substeps(scree_tier *tier, scree_tier *const *riders, uint32_t rider_count)
{
    for (uint32_t index = 0; index < tier->substeps; index++) {
        take_substep((substep){tier, index, riders, rider_count});
    }
}

static scree_status open_tier(const scree_solver *solver, scree_tier *tier)
{
    scree_arena *store = tier->pass.step->arenas->all.items;
    SCREE_TAKE(store, tier->active, tier->block_count);
    for (uint32_t i = 0; i < tier->block_count; i++) {
        tier->bounces |= tier->blocks[i].bounces;
        tier->active[tier->active_count] = i;
        tier->active_count += tier->blocks[i].member_count > 0;
        tier->size += tier->blocks[i].member_count + tier->blocks[i].constraint_count;
    }
    if (tier->size == 0) {
        return SCREE_OK;
    }
    size_t region_count = (tier->pass.bodies->awake_count >> SCREE_REGION_SHIFT) + 1;
    SCREE_TAKE(store, tier->regions, region_count);
    memset((void *)tier->regions, 0, region_count * sizeof *tier->regions);
    tier->next_sweep = 1;
    tier->spent = 0;
    return SCREE_WIDE(scree_take_crossings)(solver, tier);
}

/* A small tier has many short loops, which would keep every other thread waiting. So it rides: it
 * is solved on one thread, among the largest tier's jobs. One with a border must be led, even if it
 * is empty. */
scree_status SCREE_WIDE(scree_solver_solve)(scree_solver *solver)
{
    enum { LARGEST_RIDER = 1024 };
    scree_tier *end = solver->tiers + solver->tier_count;
    scree_tier *largest = solver->tiers;
    SCREE_TRY(solver->border ? SCREE_WIDE(scree_open_border)(solver) : SCREE_OK);
    for (scree_tier *tier = solver->tiers; tier < end; tier++) {
        SCREE_TRY(open_tier(solver, tier));
        largest = tier->size > largest->size ? tier : largest;
    }
    SCREE_TRY(solver->border ? solver->border->agree(solver->border) : SCREE_OK);
    scree_team alone = {.threads = 1};
    scree_step ridden = *largest->pass.step;
    ridden.team = &alone;
    scree_tier *riders[SCREE_LEVELS];
    uint32_t rider_count = 0;
    for (scree_tier *tier = solver->tiers; tier < end; tier++) {
        if (tier != largest && (tier->border || tier->size > LARGEST_RIDER)) {
            take_substeps(tier, NULL, 0);
        } else if (tier != largest && tier->size > 0) {
            riders[rider_count++] = tier;
            tier->pass.step = &ridden;
        }
    }
    if (largest->size > 0 || largest->border) {
        take_substeps(largest, riders, rider_count);
    }
    for (uint32_t i = 0; i < rider_count; i++) {
        riders[i]->pass.step = largest->pass.step;
    }
    return SCREE_OK;
}
