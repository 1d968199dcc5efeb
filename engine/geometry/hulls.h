/* Eight pairs of hulls. Their hints are tried together, those that fail search alone, and their
 * faces are then clipped together. Everything is in B's form frame. */
#ifndef SCREE_GEOMETRY_HULLS_H
#define SCREE_GEOMETRY_HULLS_H

#include "geometry/collide.h"
#include "geometry/facets.h"

typedef struct scree_wide_hull {
    const scree_hull *hulls[SCREE_LANES];
    scree_lanes scale;
} scree_wide_hull;

typedef struct scree_hull_pairs {
    scree_wide_hull a, b;
    scree_wide_axes axes; /* of A's form */
    scree_wide3 position;
    scree_manifold_hint *hints[SCREE_LANES];
    uint32_t bits; /* the lanes to collide; the others need no hulls or hints */
} scree_hull_pairs;

/* On entry manifold->normal is the last normal, or zero. Arms are from the form's origin. */
void SCREE_WIDE(scree_collide_hulls)(const scree_hull_pairs *pairs, const scree_wide_limits *limits,
                                     scree_wide_manifold *manifold);

#endif
