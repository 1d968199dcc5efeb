/* Exact free flight, for bodies that bounce.
 *
 * A sub-step moves a body at the velocity that it ends with, so a velocity runs half a sub-step
 * ahead of its position, and a bouncing body's energy would seem to swing by g h v / 2. So one on
 * which no constraint acts is given half its gravity in the first sub-step, and the other half at
 * the end. */
#ifndef SCREE_SOLVER_FLIGHT_H
#define SCREE_SOLVER_FLIGHT_H

#include "solver/solver.h"

/* In each sub-step, once a block with `fliers` has been accelerated. */
void scree_time_free_flight(const scree_pass *pass, scree_solver_block *block);

/* After the last. */
void scree_end_free_flight(const scree_solver *solver, uint32_t block);

#endif
