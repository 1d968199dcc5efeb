/* From a normal to a patch: the two faces that meet along it are clipped against each other. */
#ifndef SCREE_GEOMETRY_CLIP_H
#define SCREE_GEOMETRY_CLIP_H

#include "geometry/nearest.h"

/* Sets the patch's normal, count, points and separations. If `witnessed`, the pieces truly are
 * nearest at nearest->point, and the count is at least 1; if not, it is 0 unless the faces overlap
 * within the reach. A may be a plane. */
void SCREE_WIDE(scree_clip_faces)(const scree_convex *a, const scree_convex *b,
                                  const scree_nearest *nearest, bool witnessed,
                                  scree_patch_limits limits, scree_patch *patch);

/* The patch of the nearest point alone. */
SCREE_INLINE void patch_of_point(const scree_nearest *nearest, float radius_b, scree_patch *patch)
{
    patch->normal = nearest->normal;
    patch->count = 1;
    patch->points[0] = vec3_add_scaled(nearest->point, nearest->normal, -radius_b);
    patch->separations[0] = nearest->distance;
}

#endif
