/* What of the solver needs no wide kernel. */
#include "solver/solver.h"

static void count_schedule(scree_solver_tally *tally, const scree_schedule *schedule,
                           uint32_t substeps)
{
    tally->batch_traffic += (1 + 2 * (size_t)substeps) * schedule->bytes;
}

scree_solver_tally scree_solver_count(const scree_solver *solver)
{
    scree_solver_tally tally = {.most_substeps = solver->tiers[0].substeps};
    for (const scree_tier *tier = solver->tiers; tier < solver->tiers + solver->tier_count;
         tier++) {
        for (uint32_t i = 0; i < tier->active_count; i++) {
            const scree_solver_block *block = &tier->blocks[tier->active[i]];
            tally.constraint_count += block->constraint_count;
            tally.refined_count += tier > solver->tiers ? block->member_count : 0;
            tally.most_substeps = tier->substeps;
            count_schedule(&tally, &block->interior, tier->substeps);
            overlaps_add(&tally.overlaps, block->interior.overlaps);
        }
        for (uint32_t i = 0; i < tier->stage_count; i++) {
            count_schedule(&tally, &tier->stages[i].schedule, tier->substeps);
        }
        for (uint32_t i = 0; i < SCREE_BANDS * tier->cluster_jobs; i++) {
            count_schedule(&tally, &tier->clusters[i], tier->substeps);
        }
        overlaps_add(&tally.overlaps, tier->crossing_overlaps);
        tally.crossing_count += tier->crossing_count;
    }
    return tally;
}

void scree_solver_free(scree_solver *solver, scree_memory *memory)
{
    SCREE_FREE(memory, &solver->velocities);
    SCREE_FREE(memory, &solver->shifts);
    SCREE_FREE(memory, &solver->rotations);
    SCREE_FREE(memory, &solver->needs);
    SCREE_FREE(memory, &solver->watched);
    SCREE_FREE(memory, &solver->turning);
    SCREE_FREE(memory, &solver->shaken);
    SCREE_FREE(memory, &solver->colour_masks);
}
