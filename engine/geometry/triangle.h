/* Contact with one triangle of a surface. Beyond its face a triangle pushes only along normals that
 * the surface truly has there, so that flat and hollow edges make no bumps. */
#ifndef SCREE_GEOMETRY_TRIANGLE_H
#define SCREE_GEOMETRY_TRIANGLE_H

#include "geometry/clip.h"

/* A is the triangle, and the frame is B's own. On entry patch->normal is the last normal, or zero.
 */
void SCREE_WIDE(scree_collide_triangle)(const scree_convex *a, const scree_convex *b,
                                        scree_patch_limits limits, scree_patch_hint *hint,
                                        scree_patch *patch);

/* For a sphere about B's origin. `pose` is the triangle's frame in B's. */
void SCREE_WIDE(scree_collide_triangle_sphere)(const scree_triangle *triangle, scree_transform pose,
                                               float radius, float reach, scree_patch *patch);

#endif
