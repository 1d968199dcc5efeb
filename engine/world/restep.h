/* Where contacts could not be trusted for a whole step, a group of bodies takes that step again in
 * slices. Each slice is a whole step of the group alone, and may be sliced in its turn. */
#ifndef SCREE_WORLD_RESTEP_H
#define SCREE_WORLD_RESTEP_H

#include "solver/solver.h"

/* What the slices of one depth work in. All zero is empty. */
typedef struct scree_slice_space {
    scree_broadphase broadphase; /* its forests are the world's, while it is in use */
    scree_solver solver;
    scree_arenas arenas;
    uint32_t idle_steps;
} scree_slice_space;

void scree_slice_space_free(scree_slice_space *space, scree_memory *memory);

#endif
