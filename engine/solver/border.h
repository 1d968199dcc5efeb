/* In a part of a larger world, the border is the constraints that have a ghost. They are solved as
 * crossings are, in a turn of their own in each pass. So each sees its bodies' whole masses and
 * latest velocities: their owners lend them before the turn, and collect the changes after it. */
#ifndef SCREE_SOLVER_BORDER_H
#define SCREE_SOLVER_BORDER_H

#include "solver/solver.h"

typedef struct scree_border {
    scree_constraints constraints;
    /* These two are the same in every part. */
    uint32_t level;        /* of every island on a border */
    uint64_t bouncy_count; /* of the contacts on all borders */

    /* These wait for other parts. The leading thread calls them. */
    void (*lend)(struct scree_border *border, scree_pass_kind kind);
    void (*collect)(struct scree_border *border, scree_pass_kind kind);
    /* Once nothing in the solver can fail. It fails if another part has. */
    scree_status (*agree)(struct scree_border *border);

    scree_tier tier; /* the solver's: its crossings are the constraints */
} scree_border;

/* Colours, batches and warm-starts it. It lends and collects even if it fails. */
scree_status SCREE_WIDE(scree_open_border)(scree_solver *solver);

/* A tier's impact stage at its border, once it has had its own. */
void SCREE_WIDE(scree_strike_border)(scree_tier *tier);

#endif
