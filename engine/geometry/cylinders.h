/* Where eight cylinders are nearest to eight others, or to boxes. GJK only creeps up on a curved
 * surface. Here each pair of features gives its normal outright, and the best is then proved by a
 * point on each body. A lane without that proof is left for GJK. */
#ifndef SCREE_GEOMETRY_CYLINDERS_H
#define SCREE_GEOMETRY_CYLINDERS_H

#include "geometry/facets.h"

typedef struct scree_wide_cylinder {
    scree_wide3 centre, axis;
    scree_lanes radius, half_height;
} scree_wide_cylinder;

/* Returns those of the `wanted` lanes that it has settled. As with scree_gjk(), a distance beyond
 * the reach may be an underestimate, and has no point. */
scree_mask SCREE_WIDE(scree_find_nearest_of_cylinders)(const scree_wide_cylinder *a,
                                                       const scree_wide_cylinder *b,
                                                       const scree_wide_limits *limits,
                                                       scree_mask wanted,
                                                       scree_wide_nearest *nearest);

/* The same for a box A, about the origin and along the axes. It settles only the lanes in which the
 * cylinder is over a face. */
scree_mask SCREE_WIDE(scree_find_cylinder_over_box)(scree_wide3 half_extents,
                                                    const scree_wide_cylinder *b,
                                                    const scree_wide_limits *limits,
                                                    scree_wide_nearest *nearest);

#endif
