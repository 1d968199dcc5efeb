/** @file
 * Shapes: immutable, owned by the world, and shared by any number of bodies.
 *
 * Lengths are in metres, before a body's scale. Arrays are copied. A creator returns a null handle,
 * with ::SCREE_INVALID_ARGUMENT, for a size that is not finite and above 0. */
#ifndef SCREE_SHAPE_H
#define SCREE_SHAPE_H

#include <scree/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One piece of a compound. */
typedef struct scree_compound_part {
    scree_shape shape; /**< The piece's shape. */
    scree_pose pose;   /**< Where it lies in the compound. */
} scree_compound_part;

/** Makes a ball about the origin. */
scree_shape scree_shape_create_sphere(scree_world *world, float radius);

/** Makes a box that reaches `half_extents` to either side of the origin. */
scree_shape scree_shape_create_box(scree_world *world, scree_vec3 half_extents);

/** Makes a capsule along local Y, centred on the origin. `half_height` leaves out its caps. */
scree_shape scree_shape_create_capsule(scree_world *world, float radius, float half_height);

/** Makes a cylinder along local Y, centred on the origin. It is truly round, and rolls smoothly. */
scree_shape scree_shape_create_cylinder(scree_world *world, float radius, float half_height);

/** Makes the solid half-space below local y = 0. Not for dynamic bodies. */
scree_shape scree_shape_create_plane(scree_world *world);

/** Makes the convex hull of `count` points.
 *
 * Duplicate, interior and coplanar points are fine, and a hull of very many corners is simplified.
 * Its centre of mass need not be the origin.
 * @return A null handle, with ::SCREE_INVALID_ARGUMENT, if the points enclose no volume. */
scree_shape scree_shape_create_hull(scree_world *world, const scree_vec3 *points, size_t count);

/** Makes one rigid shape of `count` parts, at least one.
 *
 * Its mass is the sum of theirs, so a region where parts overlap counts twice. Contacts and hits
 * report the index of the part. */
scree_shape scree_shape_create_compound(scree_world *world, const scree_compound_part *parts,
                                        size_t count);

/** Makes a surface of triangles, each three `indices` into `vertices`. Not for dynamic bodies.
 *
 * It is two-sided, so winding does not matter. Unwelded vertices, and duplicate and zero-area
 * triangles, are fine. Contacts and hits report the index of the triangle as given here.
 * @return A null handle, with ::SCREE_INVALID_ARGUMENT, for an index out of range or a vertex that
 * is not finite. */
scree_shape scree_shape_create_mesh(scree_world *world, const scree_vec3 *vertices,
                                    size_t vertex_count, const uint32_t *indices,
                                    size_t triangle_count);

/** A height field's sample around which there is no ground. */
#define SCREE_HOLE 3.402823466e38F

/** Makes terrain from a grid of at least 2 by 2 heights. Not for dynamic bodies.
 *
 * Sample (column, row) is `heights[row * columns + column]`, and lies at x = column * spacing and
 * z = row * spacing. The triangles that have a corner at a ::SCREE_HOLE are left out.
 * @return A null handle, with ::SCREE_INVALID_ARGUMENT, if the holes leave no triangle. */
scree_shape scree_shape_create_height_field(scree_world *world, const float *heights,
                                            size_t columns, size_t rows, float spacing);

/** Lists the shape's surface in local space, three corners a triangle, for drawing. Round surfaces
 * are approximated. `capacity` and the result count corners. */
size_t scree_shape_read_triangles(const scree_world *world, scree_shape shape, scree_vec3 *out,
                                  size_t capacity);

/** Gives up a shape. No new body may use it; it stays readable until the last body that does is
 * destroyed. */
scree_status scree_shape_destroy(scree_world *world, scree_shape shape);

#ifdef __cplusplus
}
#endif
#endif
