/* The end of the solve: each body's shift becomes its new pose. */
#ifndef SCREE_SOLVER_FINISH_H
#define SCREE_SOLVER_FINISH_H

#include "solver/solver.h"

/* What the later stages need to know of one block. */
typedef struct scree_outcome {
    uint32_t flags;        /* of all its bodies together */
    uint32_t moving_count; /* dynamic bodies, and kinematic ones with a velocity */
} scree_outcome;

/* For every block of the tree, kinematic ones too. Some bodies may get SCREE_IS_FROZEN. */
SCREE_WIDE_ENTRY(scree_outcome, scree_solver_finish_block,
                 (const scree_solver *solver, uint32_t index));

#endif
