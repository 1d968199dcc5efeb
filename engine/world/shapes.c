/* The public calls on shapes. */
#include "shapes/checks.h"
#include "shapes/compound.h"
#include "world/world.h"

#include <stdio.h>

/* Stores a form, if `made` says that there is one. */
static scree_shape add_shape(scree_world *world, scree_form *form, scree_status made)
{
    scree_shape shape = {0};
    if (made == SCREE_OK) {
        made = scree_shape_store_add(&world->shapes, &world->memory, form, &shape);
    }
    scree_explain(&world->memory, made);
    return shape;
}

/* The body of a creator, whose `make` fills `form`. */
#define CREATE(make)                                                                               \
    SCREE_ENTER();                                                                                 \
    scree_form form;                                                                               \
    return scree_check_world(world) == SCREE_OK ? add_shape(world, &form, make) : (scree_shape)    \
    {                                                                                              \
        0                                                                                          \
    }

scree_shape scree_shape_create_sphere(scree_world *world, float radius)
{
    CREATE(scree_form_make_sphere(&form, radius));
}

scree_shape scree_shape_create_box(scree_world *world, scree_vec3 half_extents)
{
    CREATE(scree_form_make_box(&form, half_extents));
}

scree_shape scree_shape_create_capsule(scree_world *world, float radius, float half_height)
{
    CREATE(scree_form_make_capsule(&form, radius, half_height));
}

scree_shape scree_shape_create_cylinder(scree_world *world, float radius, float half_height)
{
    CREATE(scree_form_make_cylinder(&form, radius, half_height));
}

scree_shape scree_shape_create_plane(scree_world *world)
{
    CREATE(scree_form_make_plane(&form));
}

scree_shape scree_shape_create_hull(scree_world *world, const scree_vec3 *points, size_t count)
{
    CREATE(scree_form_make_hull(&form, &world->memory, points, count));
}

static scree_status place_part(const scree_world *world, const scree_compound_part *part,
                               uint32_t number, scree_placement *placement)
{
    uint32_t index = shape_store_lookup(&world->shapes, part->shape, true);
    if (index == SCREE_NONE) {
        char field[32];
        snprintf(field, sizeof field, "parts[%u].shape", number);
        return scree_shape_store_find(&world->shapes, part->shape, true, field, &index);
    }
    scree_quat q = part->pose.rotation;
    float square = q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w;
    if (!(square > 1e-30F && square < 1e30F)) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "parts[%u].pose.rotation is (%g, %g, %g, %g); it must be finite and not "
                          "zero",
                          number, (double)q.x, (double)q.y, (double)q.z, (double)q.w);
    }
    scree_vec3 position = point_sub(part->pose.position, (scree_point){0, 0, 0});
    *placement = (scree_placement){
        shape_store_form(&world->shapes, index), {position, quat_normalise(q)}, number};
    return SCREE_OK;
}

static scree_status make_compound(scree_world *world, scree_form *form,
                                  const scree_compound_part *parts, size_t count)
{
    SCREE_TRY(check_item_count("count", count, 1, SCREE_MAX_COMPOUND_PIECES));
    SCREE_TRY(check_items("parts", parts));
    scree_placement *placements = scree_allocate(&world->memory, count * sizeof *placements);
    if (!placements) {
        return SCREE_OUT_OF_MEMORY;
    }
    scree_status status = SCREE_OK;
    for (uint32_t i = 0; i < count && status == SCREE_OK; i++) {
        status = place_part(world, &parts[i], i, &placements[i]);
    }
    if (status == SCREE_OK) {
        status = scree_form_make_compound(form, &world->memory, placements, count);
    }
    scree_release(&world->memory, placements, count * sizeof *placements);
    return status;
}

scree_shape scree_shape_create_compound(scree_world *world, const scree_compound_part *parts,
                                        size_t count)
{
    CREATE(make_compound(world, &form, parts, count));
}

scree_shape scree_shape_create_mesh(scree_world *world, const scree_vec3 *vertices,
                                    size_t vertex_count, const uint32_t *indices,
                                    size_t triangle_count)
{
    scree_team team = world ? scree_world_team(world) : (scree_team){0};
    CREATE(scree_form_make_mesh(&form, &world->memory, &team, vertices, vertex_count, indices,
                                triangle_count));
}

scree_shape scree_shape_create_height_field(scree_world *world, const float *heights,
                                            size_t columns, size_t rows, float spacing)
{
    scree_team team = world ? scree_world_team(world) : (scree_team){0};
    CREATE(scree_form_make_height_field(&form, &world->memory, &team, heights, columns, rows,
                                        spacing));
}

scree_status scree_shape_destroy(scree_world *world, scree_shape shape)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_world(world));
    uint32_t index;
    SCREE_TRY(scree_shape_store_find(&world->shapes, shape, true, "shape", &index));
    scree_shape_store_destroy(&world->shapes, &world->memory, index);
    return SCREE_OK;
}

static bool can_read(const scree_world *world, const void *out, size_t capacity)
{
    return scree_check_world(world) == SCREE_OK &&
           (capacity == 0 || check_items("out", out) == SCREE_OK);
}

size_t scree_shape_read_triangles(const scree_world *world, scree_shape shape, scree_vec3 *out,
                                  size_t capacity)
{
    SCREE_ENTER();
    uint32_t index;
    if (!can_read(world, out, capacity) ||
        scree_shape_store_find(&world->shapes, shape, false, "shape", &index) != SCREE_OK) {
        return 0;
    }
    return scree_form_read_triangles(shape_store_form(&world->shapes, index), out, capacity);
}

size_t scree_world_list_shapes(const scree_world *world, scree_shape *out, size_t capacity)
{
    SCREE_ENTER();
    return can_read(world, out, capacity) ? scree_shape_store_list(&world->shapes, out, capacity)
                                          : 0;
}
