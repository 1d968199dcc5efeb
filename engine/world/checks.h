/* Checks of the caller's input. Each records an error that names `field` and its value. */
#ifndef SCREE_WORLD_CHECKS_H
#define SCREE_WORLD_CHECKS_H

#include "world/world.h"

scree_status scree_check_pointer(const char *field, const void *pointer);
/* An array may be NULL only if it has no items. */
scree_status scree_check_array(const char *field, const void *array, size_t count);
scree_status scree_check_pair_material(const scree_pair_material *pair);
scree_status scree_check_range(const char *field, float value, float lower, float upper);
scree_status scree_check_vector(const char *field, scree_vec3 vector);
scree_status scree_check_point(const char *field, scree_point point);
scree_status scree_check_box(const char *field, scree_aabb box);
scree_status scree_check_rotation(const char *field, scree_quat rotation);
scree_status scree_check_scale(const scree_form *form, float scale);
scree_status scree_check_body_type(const char *field, scree_body_type type);
scree_status scree_check_body(const scree_world *world, const char *field, scree_body body);
scree_status scree_check_body_or_ghost(const scree_world *world, const char *field,
                                       scree_body body);
/* That the world is no part of a larger one. `instead` is the call to use if it is. */
scree_status scree_check_whole(const scree_world *world, const char *instead);
scree_status scree_check_body_def(const scree_world *world, const scree_body_def *def);

scree_status scree_check_cell(const bool periodic[3], scree_aabb cell);
/* That a dynamic body of this outer radius is small enough for the cell. */
scree_status scree_check_fit(const scree_cell *cell, float radius);

/* Checks the items of a bulk call in parallel. The error is that of the first bad one, with its
 * index. */
typedef scree_status (*scree_item_check)(const void *context, size_t index);
scree_status scree_check_each(const scree_world *world, size_t count, scree_item_check check,
                              const void *context);

/* The world, the array and every handle in it. */
scree_status scree_check_bodies(const scree_world *world, const scree_body *bodies, size_t count);
/* The same, and that no handle is given twice. */
scree_status scree_check_distinct_bodies(scree_world *world, const scree_body *bodies,
                                         size_t count);

/* Items of a bulk call that one job takes. */
enum { SCREE_ITEMS_PER_JOB = 2048 };

#endif
