/* From a normal to a manifold: the two faces that meet along it are clipped against each other. */
#ifndef SCREE_GEOMETRY_CLIP_H
#define SCREE_GEOMETRY_CLIP_H

#include "geometry/gjk.h"

/* A face whose normal has less than this along the view is edge-on, and only its edges count. */
#define SCREE_LEAST_FACING 0.1F

/* In slops: how far outside a face a point still counts as over it; by how much the clipped points
 * may miss the true distance before the nearest point joins them; how much less deep than the
 * deepest the first point may be; how far above that a point still bears weight; and the least
 * spacing. */
#define SCREE_OVERHANG 0.02F
#define SCREE_WITNESS_MARGIN 0.1F
#define SCREE_FIRST_POINT_BIAS 0.1F
#define SCREE_TOUCHING 2.0F
#define SCREE_SPACING 1.0F

/* Fixed in the working frame, and along no edge of a regular shape. */
SCREE_INLINE scree_vec3 tie_breaking_direction(void)
{
    return vec3(0.83F, 0.49F, 0.27F);
}

/* Sets the manifold's normal, count, points and separations. If `witnessed`, the pieces truly are
 * nearest at nearest->point, and the count is at least 1; if not, it is 0 unless the faces overlap
 * within the reach. A may be a plane. */
void SCREE_WIDE(scree_clip_faces)(const scree_convex *a, const scree_convex *b,
                                  const scree_gjk_result *nearest, bool witnessed,
                                  scree_manifold_limits limits, scree_manifold *manifold);

/* The manifold of the nearest point alone. */
SCREE_INLINE void manifold_of_point(const scree_gjk_result *nearest, float radius_b,
                                    scree_manifold *manifold)
{
    manifold->normal = nearest->normal;
    manifold->count = 1;
    manifold->points[0] = vec3_add_scaled(nearest->point, nearest->normal, -radius_b);
    manifold->separations[0] = nearest->distance;
}

#endif
