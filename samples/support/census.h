/* A world's bodies and their shapes' triangles, read in bulk for drawing or export. */
#ifndef SAMPLES_CENSUS_H
#define SAMPLES_CENSUS_H

#include <scree/scree.h>

typedef struct census_shape {
    scree_shape handle;
    scree_vec3 *corners; /* three a triangle */
    size_t corner_count;
    scree_vec3 size;   /* m, along its own axes, at scale 1 */
    float ball_radius; /* 0 unless it is a ball */
} census_shape;

/* Starts zeroed. Shapes are immutable, so each is read once, and keeps its index. */
typedef struct census {
    size_t count;
    scree_body *bodies;
    scree_body_def *defs;
    size_t *shape_indices;
    census_shape *shapes;
    size_t shape_count;
    size_t body_capacity, def_capacity, index_capacity, shape_capacity;
} census;

/* Reads the world as it is now. */
void census_take(census *all, const scree_world *world);

void census_free(census *all);

#endif
