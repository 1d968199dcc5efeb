/* Wrapping a point cloud in triangles: Quickhull, with exact arithmetic on a fine grid. */
#ifndef SCREE_SHAPES_WRAP_H
#define SCREE_SHAPES_WRAP_H

#include "shapes/hull.h"

enum { SCREE_MAX_WRAP_TRIANGLES = 2 * SCREE_MAX_HULL_VERTICES - 4 };

typedef struct scree_wrap {
    scree_vec3 vertices[SCREE_MAX_HULL_VERTICES];
    uint8_t triangles[SCREE_MAX_WRAP_TRIANGLES][3]; /* anticlockwise from outside */
    uint32_t vertex_count, triangle_count;
    double tolerance; /* metres: a point this close to a plane lies in it */
} scree_wrap;

/* The points must be finite. A cloud with no volume is refused, with the cause. */
scree_status scree_wrap_points(scree_wrap *wrap, scree_memory *memory, const scree_vec3 *points,
                               uint32_t count);

#endif
