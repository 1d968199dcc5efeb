/* Worlds with a periodic cell. */
#ifndef SCREE_TESTS_GRAINS_CELL_H
#define SCREE_TESTS_GRAINS_CELL_H

#include "grains/grains.h"

/* `axes` names the periodic ones, as "xz". */
static inline scree_world_def with_cell(scree_world_def def, const char *axes, scree_aabb cell)
{
    for (; *axes; axes++)
        def.periodic[*axes - 'x'] = true;
    def.cell = cell;
    return def;
}

/* Between the nearest images of two places. */
static inline double distance_in(const scree_world *world, vector a, vector b)
{
    scree_aabb cell = scree_world_cell(world);
    const double lengths[3] = {cell.upper.x - cell.lower.x, cell.upper.y - cell.lower.y,
                               cell.upper.z - cell.lower.z};
    double along[3] = {a.x - b.x, a.y - b.y, a.z - b.z};
    for (int axis = 0; axis < 3; axis++)
        along[axis] = lengths[axis] > 0 ? remainder(along[axis], lengths[axis]) : along[axis];
    return vector_length((vector){along[0], along[1], along[2]});
}

#endif
