#ifndef SCREE_SHAPE_H
#define SCREE_SHAPE_H

#include <scree/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scree_compound_part {
    scree_shape shape;
    scree_pose pose;
} scree_compound_part;

scree_shape scree_shape_create_sphere(scree_world *world, float radius);
scree_shape scree_shape_create_box(scree_world *world, scree_vec3 half_extents);
/* Capsules and cylinders lie along local Y; a capsule's half_height leaves out its caps. */
scree_shape scree_shape_create_capsule(scree_world *world, float radius, float half_height);
scree_shape scree_shape_create_cylinder(scree_world *world, float radius, float half_height);
/* The solid half-space below local y = 0. Not for dynamic bodies. */
scree_shape scree_shape_create_plane(scree_world *world);
scree_shape scree_shape_create_hull(scree_world *world, const scree_vec3 *points, size_t count);
scree_shape scree_shape_create_compound(scree_world *world, const scree_compound_part *parts,
                                        size_t count);
/* Two-sided, so winding does not matter. Not for dynamic bodies. */
scree_shape scree_shape_create_mesh(scree_world *world, const scree_vec3 *vertices,
                                    size_t vertex_count, const uint32_t *indices,
                                    size_t triangle_count);
/* Sample (column, row) is heights[row * columns + column], at x = column * spacing and
 * z = row * spacing. Not for dynamic bodies. */
scree_shape scree_shape_create_height_field(scree_world *world, const float *heights,
                                            size_t columns, size_t rows, float spacing);
/* The surface in local space, three corners a triangle, for drawing. Counts corners. */
size_t scree_shape_read_triangles(const scree_world *world, scree_shape shape, scree_vec3 *out,
                                  size_t capacity);
/* No new body may use the shape; it stays readable until the last one that does is destroyed. */
scree_status scree_shape_destroy(scree_world *world, scree_shape shape);

#ifdef __cplusplus
}
#endif
#endif
