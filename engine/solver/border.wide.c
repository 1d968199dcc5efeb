#include "solver/border.h"

#include "core/error.h"
#include "solver/impacts.h"

/* All its constraints are given to the first of two blocks, as crossings into the second. */
static scree_status take_border(const scree_solver *solver, scree_border *border)
{
    scree_tier *tier = &border->tier;
    scree_arena *store = tier->pass.step->arenas->all.items;
    size_t row_count = tier->pass.bodies->awake_count;
    if (border->constraints.count == 0) {
        return SCREE_OK;
    }
    scree_solver own = *solver;
    SCREE_TAKE(store, own.colour_masks.items, row_count);
    memset(own.colour_masks.items, 0, row_count * sizeof *own.colour_masks.items);
    tier->block_count = 2;
    SCREE_TAKE(store, tier->blocks, tier->block_count);
    tier->blocks[0] = (scree_solver_block){.crossings = border->constraints.items};
    tier->blocks[1] = (scree_solver_block){0};
    SCREE_TAKE(store, tier->blocks->bin_places, SCREE_MASK_COLOURS + 1);
    for (int span = 0; span < SCREE_SPANS; span++) {
        tier->blocks->span_ends[span] = (uint32_t)border->constraints.count;
    }
    return SCREE_WIDE(scree_take_crossings)(&own, tier);
}

scree_status SCREE_WIDE(scree_open_border)(scree_solver *solver)
{
    scree_border *border = solver->border;
    scree_tier *tier = &solver->tiers[border->level];
    tier->border = border;
    border->tier = (scree_tier){.pass = tier->pass};
    border->lend(border, SCREE_PASS_PREPARE);
    scree_status status = take_border(solver, border);
    border->collect(border, SCREE_PASS_PREPARE);
    return status;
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

/* No part knows whether another's impact is over, so the count of rounds is set beforehand. Where
 * few contacts bounce, a blow may be a lone one that has far to go. */
void SCREE_WIDE(scree_strike_border)(scree_tier *tier)
{
    scree_border *border = tier->border;
    scree_tier *own = &border->tier;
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
        border->lend(border, SCREE_PASS_IMPACT);
        bool due = own->crossings_due;
        for (uint32_t sweep = 0; due && sweep < rounds; sweep++) {
            due = SCREE_WIDE(scree_run_crossings)(own, SCREE_PASS_IMPACT) > 0;
        }
        border->collect(border, SCREE_PASS_IMPACT);
        own->pass.sweep = (scree_sweep){0};
        if (unsettle_blocks(tier, number)) {
            SCREE_WIDE(scree_spread_impacts)(tier);
        }
    }
}
