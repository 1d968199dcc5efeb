/* The sub-stepped solver. A block solves its interior constraints by itself, in cache. Those that
 * cross between blocks are coloured together, and each of their colours is a parallel loop. */
#ifndef SCREE_SOLVER_SOLVER_H
#define SCREE_SOLVER_SOLVER_H

#include "solver/hubs.h"
#include "solver/pace.h"

/* A crossing's level is the highest bit in which its two blocks' numbers differ. */
enum { SCREE_LEVELS = 18 };

typedef struct scree_solver_block {
    _Alignas(SCREE_CACHE_LINE) scree_range rows;
    scree_schedule interior;
    size_t constraint_count;
    bool bounces; /* any of its constraints, crossings included */
    bool damped;  /* any of its bodies has SCREE_IS_DAMPED */

    scree_constraint *crossings; /* those that its bodies own, by level */
    uint32_t level_ends[SCREE_LEVELS];
    /* How many crossings it has in each bin, and later where they go. */
    uint32_t (*bin_places)[SCREE_BINS];
    uint32_t colour_count;
} scree_solver_block;

/* Runs that are one loop of jobs, or if they are few, one job. */
typedef struct scree_stage {
    scree_schedule schedule;
    bool parallel;
} scree_stage;

typedef struct scree_solver {
    SCREE_ARRAY(scree_velocity) velocities, shifts;
    SCREE_ARRAY(uint8_t) watched;
    scree_indices colour_masks;

    /* These last for one step. */
    scree_pass pass;
    scree_solver_block *blocks;
    uint32_t block_count;
    scree_stage stages[SCREE_MASK_COLOURS + 1];
    uint32_t stage_count;
    scree_hubs hubs;
    size_t crossing_count;
} scree_solver;

SCREE_WIDE_ENTRY(scree_status, scree_solver_begin,
                 (scree_solver * solver, const scree_bodies *bodies,
                  const scree_broadphase *broadphase, const scree_step *step, scree_pace pace));

/* Inside the block's job: colours, batches and warm-starts its interior, and sets the rest aside.
 */
SCREE_WIDE_ENTRY(scree_status, scree_solver_take_block,
                 (scree_solver * solver, uint32_t index, scree_constraints *constraints,
                  scree_arena *scratch));

/* The same for all the crossings, once every block is taken. */
SCREE_WIDE_ENTRY(scree_status, scree_solver_take_crossings, (scree_solver * solver));

/* Leaves the new velocities and the shifts in the solver, and the forces in the records. */
SCREE_WIDE_ENTRY(void, scree_solver_solve, (scree_solver * solver));

void SCREE_WIDE(scree_solver_free)(scree_solver *solver, scree_memory *memory);

/* One pass over the crossings. Returns whether anything bounced. */
bool SCREE_WIDE(scree_solver_run_crossings)(const scree_solver *solver, int kind);

#endif
