/* The sub-stepped solver. Bodies on one level of refinement make a tier, which shares no constraint
 * with any other and takes its own count of sub-steps. In a tier, a block solves its interior
 * constraints by itself, in cache. Those that cross between blocks are coloured together, and each
 * of their colours is a parallel loop, but for what clusters.h takes. */
#ifndef SCREE_SOLVER_SOLVER_H
#define SCREE_SOLVER_SOLVER_H

#include "solver/hubs.h"
#include "solver/joints/trees.h"
#include "step/pace.h"

/* A crossing's span is the highest bit in which its two blocks' numbers differ. */
enum { SCREE_SPANS = 18 };

enum { SCREE_BANDS = 2 }; /* of colours; see clusters.h */

/* One block's bodies of one tier. */
typedef struct scree_solver_block {
    _Alignas(SCREE_CACHE_LINE) scree_range rows; /* of the whole block */
    uint32_t *members, *turning;                 /* rows */
    uint32_t *fliers;                            /* rows; see flight.h. NULL: there can be none */
    uint32_t member_count, turning_count, flier_count;
    scree_schedule interior;
    scree_joint_trees trees;
    size_t constraint_count;
    bool damped;            /* any of its bodies is */
    bool bounces;           /* any of the whole block's contacts may */
    uint8_t crossing_flags; /* of all those that it owns */

    /* For the impact stage. */
    bool due;                    /* any of its contacts must be examined */
    uint32_t next_sweep;         /* the number after that of its last */
    uint32_t struck;             /* contacts, in its last round's first sweep */
    uint32_t work;               /* of that round */
    uint32_t spent;              /* on long lone impacts, in this step */
    _Atomic uint32_t mass_ratio; /* the greatest in this sub-step */
    bool spread;                 /* that round has found the impact not to be lone */
    bool shook;                  /* that round has changed something */
    bool settled;                /* it ended with a sweep that changed nothing */

    scree_constraint *crossings; /* those that its bodies own, by span */
    uint32_t span_ends[SCREE_SPANS];
    uint32_t first_crossing; /* the count of those that earlier blocks own */
    /* How many crossings it has in each bin, and later where they go. */
    uint32_t (*bin_places)[SCREE_BINS];
    uint32_t colour_count;
} scree_solver_block;

static inline uint32_t block_crossing_count(const scree_solver_block *block)
{
    return block->span_ends[SCREE_SPANS - 1];
}

/* Runs that are one loop of jobs, or if they are few, one job. */
typedef struct scree_stage {
    scree_schedule schedule;
    bool parallel;
} scree_stage;

typedef struct scree_tier {
    scree_pass pass;
    uint32_t substeps;
    scree_solver_block *blocks; /* one for each block of dynamic bodies */
    uint32_t block_count;
    uint32_t *active; /* the numbers of those with members */
    uint32_t active_count;

    scree_stage stages[SCREE_MASK_COLOURS + 1];
    uint32_t stage_count;
    /* The small ones, job by job: those of the band before the stages, and of that after them. */
    scree_schedule *clusters;
    uint32_t cluster_jobs; /* of each band */
    scree_hubs hubs;
    size_t crossing_count;
    scree_overlaps crossing_overlaps; /* those of hubs too */
    bool is_lone;                     /* its last impact was, if it had one */
    uint8_t crossing_flags;
    bool crossings_due, bounces;
    uint32_t next_sweep;
    size_t spent;                /* as in a block */
    _Atomic uint32_t *regions;   /* see scree_sweep */
    size_t size;                 /* the count of its bodies and constraints */
    struct scree_border *border; /* NULL unless it is the one that has the border */
} scree_tier;

typedef struct scree_solver {
    /* By row. Most are the arrays of scree_motions. */
    SCREE_ARRAY(scree_velocity) velocities, shifts;
    SCREE_ARRAY(scree_quat) rotations;
    SCREE_ARRAY(scree_need) needs;
    SCREE_ARRAY(uint8_t) watched, turning;
    scree_indices shaken;
    scree_indices colour_masks; /* the colours that a body's constraints have taken */

    /* Turns the constraints of each run round by this many places. It must change no result, and is
     * here so that a test can show that. */
    uint32_t lane_offset;
    bool shuns_clusters; /* the same: all crossings go colour by colour */

    /* These last for one step. */
    scree_tier *tiers; /* by level */
    uint32_t tier_count, block_count;
    const scree_block *rows_of_blocks;
    struct scree_border *border; /* NULL in a whole world; see border.h */
} scree_solver;

SCREE_WIDE_ENTRY(scree_status, scree_solver_begin,
                 (scree_solver * solver, const scree_bodies *bodies,
                  const scree_broadphase *broadphase, const scree_step *step, scree_pace pace,
                  const scree_joints *joints));

/* Inside the block's job: colours, batches and warm-starts its interior, and sets the rest aside.
 * It uses `constraints` up, and has no need to colour those that are `kept`. It may be called
 * again, for the same bodies on other levels. If a constraint joins two levels it does nothing but
 * set `uneven`. */
SCREE_WIDE_ENTRY(scree_status, scree_solver_take_block,
                 (scree_solver * solver, uint32_t index, scree_constraints *constraints,
                  const scree_kept_contacts *kept, scree_arena *scratch, bool *uneven));

/* Once every block is taken. Leaves the new velocities and the shifts in the solver, and the forces
 * in the cached contacts. */
SCREE_WIDE_ENTRY(scree_status, scree_solver_solve, (scree_solver * solver));

/* What a step's statistics say of it. */
typedef struct scree_solver_tally {
    size_t constraint_count, crossing_count, refined_count;
    size_t batch_traffic; /* bytes */
    uint32_t most_substeps;
    scree_overlaps overlaps;
} scree_solver_tally;

scree_solver_tally scree_solver_count(const scree_solver *solver);

void scree_solver_free(scree_solver *solver, scree_memory *memory);

/* Inside the solver. */

/* Colours, batches and warm-starts a tier's crossings. */
scree_status SCREE_WIDE(scree_take_crossings)(const scree_solver *solver, scree_tier *tier);
/* One pass over them. Returns the sum of what their runs do. */
uint32_t SCREE_WIDE(scree_run_crossings)(const scree_tier *tier, scree_pass_kind kind);

#endif
