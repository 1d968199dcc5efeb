/* Carries a lone impact through the bodies behind it, at once.
 *
 * One pass a sub-step hands only part of a blow on: a half between equal masses, and a hundredth
 * from a heavy body through a light one. The warm start would learn the rest, overshoot, and throw
 * the bodies apart. So the contacts that a blow shakes are relaxed again and again until they
 * agree, and all count as part of the impact. An avalanche is left to the warm start: it would cost
 * far more, and its load is one that lasts. */
#ifndef SCREE_SOLVER_SHOCKS_H
#define SCREE_SOLVER_SHOCKS_H

#include "solver/schedule.h"

/* For one block, after its bodies have moved. `marks` has room for a number for each row of the
 * world. */
void SCREE_WIDE(scree_absorb_shocks)(const scree_schedule *interior, const scree_pass *pass,
                                     scree_range rows, uint32_t *marks);

#endif
