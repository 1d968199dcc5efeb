/* In a part of a larger world, the border is the constraints that have a ghost. They are solved as
 * crossings are, in a turn of their own in each pass. So each sees its bodies' whole masses and
 * latest velocities: their owners lend them before the turn, and collect the changes after it. */
#ifndef SCREE_SOLVER_BORDER_H
#define SCREE_SOLVER_BORDER_H

#include "solver/solver.h"

/* A constraint is contested if another part's border touches one of its bodies too. Those are lent
 * to one part after the other, and within the loan of the rest. */
typedef enum scree_border_set {
    SCREE_UNCONTESTED,
    SCREE_CONTESTED,
    SCREE_BORDER_SETS
} scree_border_set;

typedef struct scree_border {
    scree_constraints constraints[SCREE_BORDER_SETS];
    /* In a slice: those of a ghost with a kinematic stand-in. They go with the contested ones. */
    scree_constraints anchored;
    /* These three are the same in every part. */
    uint32_t level;   /* of every island on a border */
    bool bounces;     /* some contact on a border may */
    bool may_be_lone; /* an impact may reach one, and none so far has been too large for that */

    /* These wait for other parts. The leading thread calls them. */
    void (*lend)(struct scree_border *border, scree_border_set set, scree_pass_kind kind);
    void (*collect)(struct scree_border *border, scree_border_set set, scree_pass_kind kind);
    uint64_t (*sum)(struct scree_border *border, uint64_t count); /* over all parts */
    /* Once nothing in the solver can fail. It fails if another part has. */
    scree_status (*agree)(struct scree_border *border);

    scree_tier tiers[SCREE_BORDER_SETS]; /* the solver's: their crossings are the constraints */
    scree_schedule anchored_schedule;
    uint32_t last_sweep; /* it has seen what was shaken before this one */
} scree_border;

/* Colours, batches and warm-starts it. It lends and collects even if it fails. */
scree_status SCREE_WIDE(scree_open_border)(scree_solver *solver);

/* One pass over a set whose bodies are on loan, as scree_run_crossings(). */
uint32_t SCREE_WIDE(scree_run_border_set)(const scree_border *border, scree_border_set set,
                                          scree_pass_kind kind);

/* A tier's impact stage at its border, once it has had its own. */
void SCREE_WIDE(scree_strike_border)(scree_tier *tier);

#endif
