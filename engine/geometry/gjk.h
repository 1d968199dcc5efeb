/* The direction along which two convex pieces are furthest apart, or overlap least. */
#ifndef SCREE_GEOMETRY_GJK_H
#define SCREE_GEOMETRY_GJK_H

#include "geometry/collide.h"
#include "geometry/simplex.h"

/* An overlap counts as shallow up to this share of the cores' summed inner radii. */
#define SCREE_SHALLOW_SHARE 0.25
/* In slops: how far a vertex may rise above last time's face before another is sought, the depth
 * at which any face will do, and the same for a cylinder, which has no faces to judge by. */
#define SCREE_FACE_TOLERANCE 0.02
#define SCREE_HARMLESS_DEPTH 0.5
#define SCREE_CURVED_DEPTH 8.0

typedef struct scree_gjk_result {
    scree_vec3 normal; /* from A to B; on entry a guess, or zero */
    float distance;    /* between the surfaces, along the normal */
    /* Within the reach: */
    scree_vec3 point; /* on B's core */
    scree_touch touch_a, touch_b;
} scree_gjk_result;

/* With a slop above zero, an overlap of a few slops may keep the direction that it had, though
 * another is a little shorter. Neither piece is a plane. */
void SCREE_WIDE(scree_gjk)(const scree_convex *a, const scree_convex *b,
                           scree_manifold_limits limits, scree_manifold_hint *hint,
                           scree_gjk_result *nearest);

/* A direction, and how far apart the cores are along it. */
typedef struct scree_axis {
    scree_vec3 normal;
    double separation;
} scree_axis;

/* For cores that touch or overlap: the shortest way out, by the expanding polytope algorithm. It
 * starts from the simplex's vertices, of which it needs one. */
scree_axis SCREE_WIDE(scree_epa)(const scree_convex *a, const scree_convex *b,
                                 const scree_simplex *simplex);

#endif
