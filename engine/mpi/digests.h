/* Hashes of what must be the same on every rank. */
#ifndef SCREE_MPI_DIGESTS_H
#define SCREE_MPI_DIGESTS_H

#include "world/world.h"

/* With the periodic cell and the pairs of materials. */
uint64_t scree_settings_digest(const scree_world *world);
uint64_t scree_shapes_digest(const scree_shape_store *shapes);
uint64_t scree_body_digest(const scree_bodies *bodies, uint32_t row);

/* Whether two definitions agree in all but the pose and the velocities. */
bool scree_same_make(const scree_body_def *a, const scree_body_def *b);

#endif
