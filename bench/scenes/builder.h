/* The parts that scenes are described with. */
#ifndef BENCH_BUILDER_H
#define BENCH_BUILDER_H

#include "scenes/scene.h"

#define WALL_THICKNESS 2.0 /* m */

uint32_t add_shape(bench_scene *scene, scene_shape shape);
uint32_t add_sphere(bench_scene *scene, float radius);
uint32_t add_cube(bench_scene *scene, float half_extent);

/* An unturned body at rest. The pointer holds until the next body is added. */
scene_body *add_body(bench_scene *scene, uint32_t shape, scree_point position, body_role role);
void add_joint(bench_scene *scene, size_t a, size_t b, float hinge_limit);

/* A body of its own box shape that fills the space. */
void add_slab(bench_scene *scene, scree_aabb space, body_role role);

/* A square floor whose top is at y = 0, and the bounds above it. */
void add_floor(bench_scene *scene, double half_width);

typedef enum room_side { SIDES_X = 1, SIDES_Z = 2, SIDE_FLOOR = 4, SIDE_CEILING = 8 } room_side;

/* Walls on the given sides of the space, which becomes the scene's bounds. */
void add_room(bench_scene *scene, scree_aabb inside, unsigned sides);

/* The coordinate of place `index` in a row of `side` places that is centred on zero. */
double centred(size_t index, size_t side, double spacing);

/* The nearest whole number, at least 1. */
size_t nearest_count(double count);

scree_vec3 random_direction(bench_generator *random, double length);
scree_quat random_rotation(bench_generator *random);

#endif
