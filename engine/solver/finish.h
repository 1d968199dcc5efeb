/* The end of the solve: each body's shift becomes its new pose. */
#ifndef SCREE_SOLVER_FINISH_H
#define SCREE_SOLVER_FINISH_H

#include "solver/solver.h"

/* What the later stages need to know of one block. */
typedef struct scree_outcome {
    uint32_t flags;         /* of all its bodies together */
    uint32_t moving_count;  /* dynamic bodies, and kinematic ones with a velocity */
    uint32_t drowsy_count;  /* bodies that have been still for long enough to sleep */
    uint32_t watched_count; /* bodies that the sweep must check, as marked in solver->watched */
} scree_outcome;

/* For every block of the tree, kinematic ones too. A body that has left the range of coordinates or
 * of floats keeps its old pose, and gets SCREE_IS_FROZEN. */
SCREE_WIDE_ENTRY(scree_outcome, scree_solver_finish_block,
                 (const scree_solver *solver, scree_range rows));

#endif
