/* Contact with one triangle of a surface. Beyond its face a triangle pushes only along normals that
 * the surface truly has there, so that flat and hollow edges make no bumps. */
#ifndef SCREE_GEOMETRY_TRIANGLE_H
#define SCREE_GEOMETRY_TRIANGLE_H

#include "geometry/clip.h"

/* Radians by which a normal may leave an edge's wedge, or differ from the face's and count as that.
 * It is above the bend that meshes take as flat, so some triangle holds a body over every seam. */
#define SCREE_WEDGE_TOLERANCE 0.005F
#define SCREE_FACE_COSINE (1 - SCREE_WEDGE_TOLERANCE * SCREE_WEDGE_TOLERANCE / 2)

/* In slops: an overlap with the face this shallow is never better undone sideways. */
#define SCREE_RESTING_DEPTH 4.0F

/* In radii: a capsule's axis closer than this to an edge gives no trustworthy normal in float. */
#define SCREE_LEAST_CLEARANCE 0.25F

/* Whether `normal`, along which the triangle's rim is what touches, is one of the surface's. */
SCREE_WIDE_ENTRY(bool, scree_triangle_may_push, (const scree_triangle *t, scree_vec3 normal));

/* A is the triangle, and the frame is B's own. On entry manifold->normal is the last normal, or
 * zero.
 */
void SCREE_WIDE(scree_collide_triangle)(const scree_convex *a, const scree_convex *b,
                                        scree_manifold_limits limits, scree_manifold_hint *hint,
                                        scree_manifold *manifold);

/* For a sphere about B's origin. `pose` is the triangle's frame in B's. */
void SCREE_WIDE(scree_collide_triangle_sphere)(const scree_triangle *triangle, scree_transform pose,
                                               float radius, float reach, scree_manifold *manifold);

#endif
