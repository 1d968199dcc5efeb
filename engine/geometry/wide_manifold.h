/* Eight contact manifolds at a time, and the kernels for spheres, capsules and boxes. Everything is
 * in A's frame. Fields mean what they do in scree_manifold, but for `arms`. */
#ifndef SCREE_GEOMETRY_WIDE_MANIFOLD_H
#define SCREE_GEOMETRY_WIDE_MANIFOLD_H

#include "geometry/manifold.h"
#include "math/wide.h"

/* The separation of a point that is not in use. Points in use come first. */
#define SCREE_UNUSED 1e9F

typedef struct scree_wide_manifold {
    scree_lanes distance;
    scree_wide3 normal;
    scree_wide3 arms[SCREE_MAX_POINTS]; /* from B's centre to points on its surface */
    scree_lanes separations[SCREE_MAX_POINTS];
    scree_mask inactive_edge;
    int most_points; /* no lane has more, and the later entries are not filled in */
} scree_wide_manifold;

/* Each shape is the box of half extents `core`, grown by `rounding`. */
typedef struct scree_wide_shapes {
    scree_wide3 core_a, core_b;
    scree_lanes rounding_a, rounding_b;
    scree_wide_transform b_in_a;
    scree_lanes slop, reach;
} scree_wide_shapes;

/* Spheres and capsules, in any mix. */
void SCREE_WIDE(scree_collide_rounds)(const scree_wide_shapes *shapes,
                                      scree_wide_manifold *manifold);
void SCREE_WIDE(scree_collide_box_sphere)(const scree_wide_shapes *shapes,
                                          scree_wide_manifold *manifold);
void SCREE_WIDE(scree_collide_box_capsule)(const scree_wide_shapes *shapes,
                                           scree_wide_manifold *manifold);
/* A is a sphere or a capsule, and B a box. */
void SCREE_WIDE(scree_collide_round_box)(const scree_wide_shapes *shapes,
                                         scree_wide_manifold *manifold);
void SCREE_WIDE(scree_collide_boxes)(const scree_wide_shapes *shapes,
                                     scree_wide_manifold *manifold);

/* That for two groups of eight at once, with AVX-512. The shapes and manifolds are those of eight
 * lanes, which the kernel's own file has no types for. It does not set `most_points`. */
void scree_collide_sixteen_boxes(const void *shapes_low, const void *shapes_high,
                                 void *manifold_low, void *manifold_high);

SCREE_INLINE scree_mask point_in_use(scree_lanes separation)
{
    return lanes_less(separation, lanes_splat(SCREE_UNUSED));
}

#endif
