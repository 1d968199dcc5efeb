#include "support/census.h"

#include "support/basics.h"
#include "support/vector.h"

#include <stdlib.h>

/* A ball's triangles all lie close under the sphere through their corners. */
static float ball_radius(const scree_vec3 *corners, size_t count)
{
    float radius = length(corners[0]);
    for (size_t i = 0; i < count; i += 3) {
        scree_vec3 centre = scaled(add(add(corners[i], corners[i + 1]), corners[i + 2]), 1.0F / 3);
        if (fabsf(length(corners[i]) - radius) > 1e-4F * radius ||
            length(centre) < 0.97F * radius) {
            return 0;
        }
    }
    return radius;
}

static census_shape read_shape(const scree_world *world, scree_shape handle)
{
    size_t count = scree_shape_read_triangles(world, handle, NULL, 0);
    scree_vec3 *corners = allocate(count, sizeof *corners);
    scree_shape_read_triangles(world, handle, corners, count);
    bounds box = bounds_of(corners, count);
    return (census_shape){handle, corners, count, subtract(box.upper, box.lower),
                          ball_radius(corners, count)};
}

/* A search is enough: the samples share a few dozen shapes. */
static size_t shape_index(census *all, const scree_world *world, scree_shape handle)
{
    for (size_t i = all->shape_count; i-- > 0;) {
        if (all->shapes[i].handle.id == handle.id) {
            return i;
        }
    }
    all->shapes =
        reserve(all->shapes, &all->shape_capacity, all->shape_count + 1, sizeof *all->shapes);
    all->shapes[all->shape_count] = read_shape(world, handle);
    return all->shape_count++;
}

void census_take(census *all, const scree_world *world)
{
    size_t count = all->count = scree_world_list_bodies(world, NULL, 0);
    all->bodies = reserve(all->bodies, &all->body_capacity, count, sizeof *all->bodies);
    all->defs = reserve(all->defs, &all->def_capacity, count, sizeof *all->defs);
    all->shape_indices = reserve(all->shape_indices, &all->index_capacity, count, sizeof(size_t));
    scree_world_list_bodies(world, all->bodies, count);
    scree_bodies_read_defs(world, all->bodies, count, all->defs);
    check_last_call();
    for (size_t i = 0; i < count; i++) {
        all->shape_indices[i] = shape_index(all, world, all->defs[i].shape);
    }
}

void census_free(census *all)
{
    for (size_t i = 0; i < all->shape_count; i++) {
        free(all->shapes[i].corners);
    }
    free(all->shapes);
    free(all->shape_indices);
    free(all->defs);
    free(all->bodies);
}
