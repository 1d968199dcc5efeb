/* What a collision kernel answers for two convex pieces, A and B. Everything is in B's frame. */
#ifndef SCREE_GEOMETRY_MANIFOLD_H
#define SCREE_GEOMETRY_MANIFOLD_H

#include "math/quat.h"

#include <stdint.h>

enum { SCREE_MAX_POINTS = 4 };

/* What two pieces bore in the last step. */
typedef struct scree_manifold_load {
    float press; /* how far it would move them in a step, if nothing bore it */
    int count;
    scree_vec3 points[SCREE_MAX_POINTS]; /* that had a share of it, the greatest first */
} scree_manifold_load;

typedef struct scree_manifold_limits {
    float slop;  /* overlap that goes unnoticed; also by how much a rival feature must win */
    float reach; /* pieces and points further apart than this are of no interest */
    const scree_manifold_load *load; /* NULL: they bore none */
} scree_manifold_limits;

typedef struct scree_manifold {
    /* Signed, and never above the true distance. Beyond the reach nothing else is filled in but
     * the normal, along which the pieces are this far apart. */
    float distance;
    scree_vec3 normal;                   /* from A to B */
    int count;                           /* 1 to 4, within the reach */
    scree_vec3 points[SCREE_MAX_POINTS]; /* on B's surface */
    float separations[SCREE_MAX_POINTS]; /* from A's surface to each point, along the normal */
    /* The nearest features must not push, as at a mesh's inner edge, where the neighbouring
     * triangle does. The one point still tells look-ahead how the pieces approach. */
    bool inactive_edge;
} scree_manifold;

#endif
