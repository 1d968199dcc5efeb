/* Makes a body's manifolds agree when it lands on several at once: across the triangles of a mesh,
 * on two tiles, or on its four legs.
 *
 * Solved once each, the first would take the whole blow and tip the body over its edge. So a struck
 * body's manifolds with static and kinematic bodies are solved again until none changes. */
#ifndef SCREE_SOLVER_LANDINGS_H
#define SCREE_SOLVER_LANDINGS_H

#include "solver/schedule.h"

/* For one block: after the solve pass, and again once its bodies have `moved`. `marks` has room for
 * a number for each row of the world. */
void SCREE_WIDE(scree_level_landings)(const scree_schedule *interior, const scree_pass *pass,
                                      scree_range rows, uint32_t *marks, bool moved);

#endif
