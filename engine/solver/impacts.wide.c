#include "solver/impacts.h"

/* ---- One block ------------------------------------------------------------------------------- */

/* Work is counted in contacts, and never in batches, so that packing has no say. */
static uint32_t sweep_work(size_t contacts)
{
    return (uint32_t)size_min(contacts, SCREE_LONE_IMPACT_WORK) + SCREE_LEAST_SWEEP_WORK;
}

/* Whether an impact that began at `struck` contacts, and has just `changed` so many, may go on as a
 * lone one. Half of what earlier sub-steps have `spent` counts against it, so that a whole step
 * takes at most twice the work of one. */
static bool stays_lone(const scree_pass *pass, size_t struck, size_t changed, uint32_t sweeps,
                       size_t work, size_t spent, uint32_t mass_ratio)
{
    /* A body that is being crushed has such an impact in every sub-step of every slice. */
    float share = pass->step->is_slice ? pass->firmness : 1;
    return size_max(struck, changed) <= SCREE_LONE_IMPACT_CONTACTS &&
           sweeps < SCREE_SWEEPS_PER_MASS_RATIO * (mass_ratio + 1) &&
           (work + spent / 2) * size_max(struck * struck, 1) <
               (size_t)(share * SCREE_LONE_IMPACT_WORK);
}

/* Sweeps until nothing changes, from `sweep` on. Only in its first round does a block judge for
 * itself whether the impact is lone; in the others it must not work long on a stale border. */
static void run_round(const scree_tier *tier, scree_solver_block *block, scree_sweep sweep)
{
    scree_pass pass = tier->pass;
    scree_sweep *next = &pass.sweep;
    *next = sweep;
    next->mass_ratio = &block->mass_ratio;
    uint32_t done = 0;
    do {
        uint32_t changed =
            SCREE_WIDE(scree_schedule_run)(&block->interior, &pass, SCREE_PASS_IMPACT);
        block->work += sweep_work(block->constraint_count);
        block->shook |= changed > 0;
        block->settled = changed == 0;
        block->struck = next->first ? changed : block->struck;
        next->lone =
            (next->first || next->lone) && stays_lone(&pass, block->struck, changed, ++done,
                                                      block->work, block->spent, block->mass_ratio);
        block->spread |= !next->lone;
        next->first = false;
        next->since = next->number++;
    } while (!block->settled &&
             ((next->lone && sweep.first) || next->number - sweep.number < SCREE_IMPACT_SWEEPS));
    block->next_sweep = next->number;
    block->spent += next->number - sweep.number > SCREE_IMPACT_SWEEPS ? block->work : 0;
}

static void open_round(scree_solver_block *block)
{
    block->struck = block->work = 0;
    block->shook = block->spread = false;
}

void SCREE_WIDE(scree_begin_impacts)(const scree_tier *tier, scree_solver_block *block)
{
    open_round(block);
    block->settled = true;
    atomic_store_explicit(&block->mass_ratio, 0, memory_order_relaxed);
    block->next_sweep = tier->next_sweep;
    if (block->due) {
        scree_sweep first = {.number = tier->next_sweep, .since = tier->next_sweep, .first = true};
        run_round(tier, block, first);
    }
}

/* ---- Across blocks --------------------------------------------------------------------------- */

typedef struct spreading {
    const scree_tier *tier;
    const _Atomic uint32_t *regions;
    bool lone;
} spreading;

static void continue_block(void *context, scree_range active)
{
    const spreading *job = context;
    const scree_tier *tier = job->tier;
    scree_solver_block *block = &tier->blocks[tier->active[active.first]];
    open_round(block);
    bool reached = !block->settled;
    for (uint32_t region = block->rows.first >> SCREE_REGION_SHIFT;
         region <= (block->rows.end - 1) >> SCREE_REGION_SHIFT; region++) {
        reached |=
            atomic_load_explicit(&job->regions[region], memory_order_relaxed) >= block->next_sweep;
    }
    if (reached && block->interior.run_count > 0) {
        scree_sweep next = {.number = tier->next_sweep,
                            .since = block->next_sweep - !block->settled,
                            .lone = job->lone};
        run_round(tier, block, next);
    }
}

typedef struct round_total {
    size_t struck, work;
    uint32_t mass_ratio;
    bool shook, spread, settled;
} round_total;

static round_total close_round(scree_tier *tier)
{
    round_total total = {.settled = true};
    for (uint32_t i = 0; i < tier->active_count; i++) {
        const scree_solver_block *block = &tier->blocks[tier->active[i]];
        total.struck += block->struck;
        total.work += block->work;
        total.shook |= block->shook;
        total.spread |= block->spread;
        total.mass_ratio = index_max(total.mass_ratio, block->mass_ratio);
        total.settled &= block->settled;
        tier->next_sweep = index_max(tier->next_sweep, block->next_sweep);
    }
    return total;
}

void SCREE_WIDE(scree_spread_impacts)(scree_tier *tier)
{
    _Atomic uint32_t mass_ratio = 0;
    scree_sweep *sweep = &tier->pass.sweep;
    *sweep = (scree_sweep){.since = tier->next_sweep,
                           .first = true,
                           .lone = true,
                           .mass_ratio = &mass_ratio,
                           .regions = tier->regions};
    round_total blocks = close_round(tier);
    size_t struck = blocks.struck;
    size_t work = 0;
    size_t spent = 0;
    uint32_t changed = 0;
    bool due = tier->crossings_due || blocks.shook;
    for (uint32_t round = 0; due; round++) {
        work += blocks.work + sweep_work(tier->crossing_count);
        sweep->lone = sweep->lone && !blocks.spread &&
                      stays_lone(&tier->pass, struck, changed, round, work, tier->spent,
                                 index_max(mass_ratio, blocks.mass_ratio));
        sweep->number = tier->next_sweep++;
        bool visits = sweep->lone || (sweep->first && tier->crossings_due) ||
                      tier->crossing_flags & SCREE_CONSTRAINT_BOUNCES;
        changed = visits ? SCREE_WIDE(scree_run_crossings)(tier, SCREE_PASS_IMPACT) : 0;
        struck += sweep->first ? changed : 0;
        sweep->first = false;
        sweep->since = sweep->number;
        if (changed == 0 && blocks.settled) {
            break;
        }
        spreading job = {tier, tier->regions,
                         sweep->lone && size_max(struck, changed) <= SCREE_LONE_IMPACT_CONTACTS};
        scree_parallel_ranges(tier->pass.step->team, tier->active_count, 1, continue_block, &job);
        blocks = close_round(tier);
        spent = round >= SCREE_IMPACT_ROUNDS ? work : 0;
        due = (changed > 0 || blocks.shook) &&
              (job.lone || (tier->bounces && round + 1 < SCREE_IMPACT_ROUNDS));
    }
    tier->spent += spent;
    tier->is_lone = sweep->lone && !blocks.spread;
    *sweep = (scree_sweep){0};
}
