/* The impact stage, at the start of each sub-step.
 *
 * A blow is given once: as a warm start it would throw the bodies apart again. So it never enters a
 * contact's lasting impulse. A contact that will close fast within the sub-step is stopped or
 * bounced here, and its bodies' shifts are put back so that this acts at the time of the touch.
 * That shakes its bodies, whose other contacts are then visited, sweep after sweep and from block
 * to block, until all agree. Whatever is left over, the soft step takes for a load,
 * unless the contact rattles (see contact_law.h), when it waits for the next sub-step.
 *
 * A sweep hands on only a part of a blow: a half between equal masses, and a hundredth from a heavy
 * body through a light one. A lone impact gets the thousands of sweeps that this may take. In an
 * avalanche, whose load is one that lasts, a blow goes on only into anchored bodies or by a bounce.
 */
#ifndef SCREE_SOLVER_IMPACTS_H
#define SCREE_SOLVER_IMPACTS_H

#include "solver/solver.h"

/* A block's first round, inside a job. */
void SCREE_WIDE(scree_begin_impacts)(const scree_tier *tier, scree_solver_block *block);

/* Once every block has had that: the crossings, and any further rounds. */
void SCREE_WIDE(scree_spread_impacts)(scree_tier *tier);

#endif
