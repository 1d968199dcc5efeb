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
    tier->blocks[0] = (scree_solver_block){.crossings = constraints->items,
                                           .crossing_flags = SCREE_CONSTRAINT_ANISOTROPIC |
                                                             SCREE_CONSTRAINT_MATERIAL};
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
    border->last_sweep = 1;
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

/* Returns how many contacts its first sweep has changed. */
static uint32_t strike_set(const scree_border *border, scree_border_set set)
{
    const scree_tier *own = &border->tiers[set];
    if (!own->crossings_due && !own->pass.sweep.lone) {
        return 0;
    }
    uint32_t first = SCREE_WIDE(scree_run_border_set)(border, set, SCREE_PASS_IMPACT);
    uint32_t most = own->pass.sweep.lone ? SCREE_IMPACT_SWEEPS
                    : border->bounces    ? SCREE_BORDER_ROUNDS
                                         : 1;
    for (uint32_t sweeps = 1, changed = first; changed > 0 && sweeps < most; sweeps++) {
        changed = SCREE_WIDE(scree_run_border_set)(border, set, SCREE_PASS_IMPACT);
    }
    return first;
}

/* The same for the whole border, after which the blocks go on with what it has shaken. */
static uint32_t strike_round(scree_tier *tier)
{
    scree_border *border = tier->border;
    _Atomic uint32_t mass_ratio = 0;
    scree_pass pass = tier->pass;
    pass.sweep = (scree_sweep){.number = ++tier->next_sweep,
                               .since = border->last_sweep,
                               .first = true,
                               .lone = border->may_be_lone && tier->is_lone,
                               .mass_ratio = &mass_ratio,
                               .regions = tier->regions};
    border->last_sweep = pass.sweep.number;
    border->tiers[SCREE_UNCONTESTED].pass = border->tiers[SCREE_CONTESTED].pass = pass;
    border->lend(border, SCREE_UNCONTESTED, SCREE_PASS_IMPACT);
    uint32_t changed = strike_set(border, SCREE_UNCONTESTED);
    border->lend(border, SCREE_CONTESTED, SCREE_PASS_IMPACT);
    uint32_t contested = strike_set(border, SCREE_CONTESTED);
    border->collect(border, SCREE_CONTESTED, SCREE_PASS_IMPACT);
    changed += contested > 0 && border->bounces ? strike_set(border, SCREE_UNCONTESTED) : 0;
    border->collect(border, SCREE_UNCONTESTED, SCREE_PASS_IMPACT);
    if (unsettle_blocks(tier, pass.sweep.number)) {
        SCREE_WIDE(scree_spread_impacts)(tier);
    }
    return changed + contested;
}

/* A lone impact goes on until no border changes, which takes a word from every part in each round.
 * Once one is found not to be lone, the rest of the step has a set count of rounds instead. */
void SCREE_WIDE(scree_strike_border)(scree_tier *tier)
{
    enum { LONE_ROUNDS = 64 }; /* each costs messages; a mass ratio of 7 takes as many */
    scree_border *border = tier->border;
    uint32_t set_rounds = border->bounces ? SCREE_BORDER_ROUNDS : 1;
    for (uint32_t round = 0; round < (border->may_be_lone ? LONE_ROUNDS : set_rounds); round++) {
        uint64_t changed = strike_round(tier);
        if (border->may_be_lone) {
            changed = border->sum(border, tier->is_lone ? changed : UINT32_MAX);
            border->may_be_lone = changed <= SCREE_LONE_IMPACT_CONTACTS;
            if (changed == 0) {
                break;
            }
        }
    }
    border->last_sweep = tier->next_sweep;
}
