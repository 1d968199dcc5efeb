/* One run's impact pass, for any kind of contact: which of its lanes to examine, and whom that
 * shakes. See impacts.h. */
#ifndef SCREE_SOLVER_IMPACT_PASS_H
#define SCREE_SOLVER_IMPACT_PASS_H

#include "solver/batch.h"

typedef struct scree_striker {
    size_t batch_size, blows_size;
    /* Resolves the impacts of one batch's `lanes`, of which some may be `shaken`, and returns those
     * whose bodies it has changed. */
    uint32_t (*strike)(const scree_pass *pass, const scree_run *run, uint32_t index, uint32_t lanes,
                       uint32_t shaken);
} scree_striker;

/* An anchored body is never shaken, and its row is not this job's to read. */
SCREE_INLINE uint32_t shaken_lanes(const scree_pass *pass, const scree_contact_head *head,
                                   bool anchored)
{
    scree_ints before = ints_splat(pass->sweep.since - 1);
    scree_mask shaken = ints_less(before, ints_gather(pass->motions.shaken, head->b));
    return mask_bits(
        anchored ? shaken : shaken | ints_less(before, ints_gather(pass->motions.shaken, head->a)));
}

static inline void note_mass_ratio(const scree_pass *pass, uint32_t a, uint32_t b)
{
    float ratio = pass->motions.velocity[a].inverse_mass / pass->motions.velocity[b].inverse_mass;
    uint32_t own = (uint32_t)float_min(float_max(ratio, 1 / ratio), SCREE_LONE_IMPACT_WORK);
    uint32_t seen = atomic_load_explicit(pass->sweep.mass_ratio, memory_order_relaxed);
    while (seen < own && !atomic_compare_exchange_weak(pass->sweep.mass_ratio, &seen, own)) {
    }
}

enum { SCREE_STRIKE_AHEAD = 48 / SCREE_LANES }; /* batches, of which most are passed by */

/* The first sweep is the sub-step's first look at the block, which is not in cache. */
SCREE_INLINE void prefetch_if_due(const scree_run *run, scree_striker kind, uint32_t index)
{
    if (index < run_batch_count(run) && (run->states[index].due | run->states[index].bouncy) != 0) {
        prefetch_bytes((const char *)run->batches + index * kind.batch_size, kind.batch_size);
        prefetch_bytes((const char *)run->blows + index * kind.blows_size, kind.blows_size);
    }
}

SCREE_INLINE uint32_t strike_run(const scree_pass *pass, const scree_run *run, scree_striker kind)
{
    const scree_sweep *sweep = &pass->sweep;
    uint32_t passes_on = run->anchored || sweep->lone ? SCREE_ALL_LANES : 0;
    uint32_t count = 0;
    bool any = sweep->first || passes_on != 0 || run->bounces;
    for (uint32_t index = 0; any && index < run_batch_count(run); index++) {
        scree_batch_state state = run->states[index];
        if (sweep->first) {
            prefetch_if_due(run, kind, index + SCREE_STRIKE_AHEAD);
        }
        const scree_contact_head *head =
            (const void *)((const char *)run->batches + index * kind.batch_size);
        uint32_t open = passes_on | (sweep->first ? 0 : state.bouncy);
        uint32_t shaken = open != 0 ? open & shaken_lanes(pass, head, run->anchored) : 0;
        uint32_t lanes = shaken | (sweep->first ? state.due | state.bouncy : 0);
        uint32_t changed =
            lanes != 0 ? kind.strike(pass, run, index, lanes, shaken & passes_on) : 0;
        for (changed &= run_live_lanes(run, index); changed != 0; changed &= changed - 1) {
            pass_shake(pass, head->b[lowest_bit(changed)]);
            if (!run->anchored) {
                pass_shake(pass, head->a[lowest_bit(changed)]);
            }
            /* Only a lone impact has a use for it. */
            if (!run->anchored && count <= SCREE_LONE_IMPACT_CONTACTS) {
                note_mass_ratio(pass, head->a[lowest_bit(changed)], head->b[lowest_bit(changed)]);
            }
            count++;
        }
    }
    return count;
}

#endif
