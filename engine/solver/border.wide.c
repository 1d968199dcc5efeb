#include "solver/border.h"

#include "core/error.h"
#include "solver/impacts.h"

/* All its constraints are given to the first of two blocks, as crossings into the second. */
static scree_status take_set(const scree_solver *solver, scree_border_set set)
{
    scree_tier *tier = &solver->border->tiers[set];
    const scree_constraints *constraints = &solver->border->constraints[set];
    scree_arena *store = tier->pass.step->arenas->all.items;
    if (constraints->count == 0) {
        return SCREE_OK;
    }
    scree_solver own = *solver;
    SCREE_TAKE(store, own.colour_masks.items, tier->pass.bodies->awake_count);
    for (size_t i = 0; i < constraints->count; i++) {
        own.colour_masks.items[constraints->items[i].a] = 0;
        own.colour_masks.items[constraints->items[i].b] = 0;
    }
    tier->block_count = 2;
    SCREE_TAKE(store, tier->blocks, tier->block_count);
    tier->blocks[0] = (scree_solver_block){.crossings = constraints->items};
    tier->blocks[1] = (scree_solver_block){0};
    SCREE_TAKE(store, tier->blocks->bin_places, SCREE_MASK_COLOURS + 1);
    for (int span = 0; span < SCREE_SPANS; span++) {
        tier->blocks->span_ends[span] = (uint32_t)constraints->count;
    }
    return SCREE_WIDE(scree_take_crossings)(&own, tier);
}

static scree_status take_anchored(scree_border *border)
{
    scree_tier *tier = &border->tiers[SCREE_CONTESTED];
    const scree_step *step = tier->pass.step;
    scree_arena *store = step->arenas->all.items;
    scree_constraint *all = border->anchored.items;
    size_t count = border->anchored.count;
    uint32_t *next;
    uint32_t colour_count = 0;
    SCREE_TAKE(store, next, tier->pass.bodies->awake_count);
    for (size_t i = 0; i < count; i++) {
        next[all[i].b] = 0;
    }
    for (size_t i = 0; i < count; i++) {
        all[i].colour = next[all[i].b]++;
        colour_count = index_max(colour_count, all[i].colour + 1);
    }
    SCREE_TRY(SCREE_WIDE(scree_schedule_build)(&border->anchored_schedule, all, count, colour_count,
                                               step->simd, store, store));
    tier->crossings_due |= SCREE_WIDE(scree_schedule_run)(&border->anchored_schedule, &tier->pass,
                                                          SCREE_PASS_PREPARE) > 0;
    return SCREE_OK;
}

scree_status SCREE_WIDE(scree_open_border)(scree_solver *solver)
{
    scree_border *border = solver->border;
    scree_tier *tier = &solver->tiers[border->level];
    tier->border = border;
    scree_status status = SCREE_OK;
    for (scree_border_set set = 0; set < SCREE_BORDER_SETS; set++) {
        border->tiers[set] = (scree_tier){.pass = tier->pass};
        border->lend(border, set, SCREE_PASS_PREPARE);
        status = status == SCREE_OK ? take_set(solver, set) : status;
    }
    status = status == SCREE_OK && border->anchored.count > 0 ? take_anchored(border) : status;
    border->collect(border, SCREE_CONTESTED, SCREE_PASS_PREPARE);
    border->collect(border, SCREE_UNCONTESTED, SCREE_PASS_PREPARE);
    return status;
}

uint32_t SCREE_WIDE(scree_run_border_set)(const scree_border *border, scree_border_set set,
                                          scree_pass_kind kind)
{
    const scree_tier *own = &border->tiers[set];
    uint32_t result = SCREE_WIDE(scree_run_crossings)(own, kind);
    if (set == SCREE_CONTESTED) {
        result += SCREE_WIDE(scree_schedule_run)(&border->anchored_schedule, &own->pass, kind);
    }
    return result;
}

/* Has the blocks that a sweep has shaken go on from there. Returns whether there are any. */
static bool unsettle_blocks(const scree_tier *tier, uint32_t sweep)
{
    bool any = false;
    for (uint32_t i = 0; i < tier->active_count; i++) {
        scree_solver_block *block = &tier->blocks[tier->active[i]];
        for (uint32_t region = block->rows.first >> SCREE_REGION_SHIFT;
             region <= (block->rows.end - 1) >> SCREE_REGION_SHIFT; region++) {
            if (atomic_load_explicit(&tier->regions[region], memory_order_relaxed) >= sweep) {
                any = block->shook = true;
                block->settled = false;
            }
        }
    }
    return any;
}

/* Returns whether it has changed anything. */
static bool strike_set(const scree_border *border, scree_border_set set, uint32_t most_sweeps)
{
    uint32_t sweeps = 0;
    while (border->tiers[set].crossings_due && sweeps < most_sweeps &&
           SCREE_WIDE(scree_run_border_set)(border, set, SCREE_PASS_IMPACT) > 0) {
        sweeps++;
    }
    return sweeps > 0;
}

/* No part knows whether another's impact is over, so the count of rounds is set beforehand. Where
 * few contacts bounce, a blow may be a lone one that has far to go. */
void SCREE_WIDE(scree_strike_border)(scree_tier *tier)
{
    scree_border *border = tier->border;
    scree_tier *own = border->tiers;
    uint32_t rounds = border->bouncy_count == 0                            ? 1
                      : border->bouncy_count <= SCREE_LONE_IMPACT_CONTACTS ? SCREE_IMPACT_ROUNDS
                                                                           : SCREE_BORDER_ROUNDS;
    for (uint32_t round = 0; round < rounds; round++) {
        _Atomic uint32_t mass_ratio = 0;
        uint32_t number = tier->next_sweep;
        own->pass = tier->pass;
        own->pass.sweep = (scree_sweep){.number = number,
                                        .since = number,
                                        .first = true,
                                        .mass_ratio = &mass_ratio,
                                        .regions = tier->regions};
        own[SCREE_CONTESTED].pass = own->pass;
        border->lend(border, SCREE_UNCONTESTED, SCREE_PASS_IMPACT);
        (void)strike_set(border, SCREE_UNCONTESTED, rounds);
        border->lend(border, SCREE_CONTESTED, SCREE_PASS_IMPACT);
        bool has_struck = strike_set(border, SCREE_CONTESTED, rounds);
        border->collect(border, SCREE_CONTESTED, SCREE_PASS_IMPACT);
        (void)strike_set(border, SCREE_UNCONTESTED, has_struck ? rounds - 1 : 0);
        border->collect(border, SCREE_UNCONTESTED, SCREE_PASS_IMPACT);
        if (unsettle_blocks(tier, number)) {
            SCREE_WIDE(scree_spread_impacts)(tier);
        }
    }
}
