/* Filling a region with new bodies. */
#include "filling/places.h"
#include "world/checks.h"
#include "world/edits.h"
#include "world/queries.h"

typedef struct def_list {
    const scree_world *world;
    const scree_body_def *defs;
} def_list;

static scree_status check_def(const void *context, size_t index)
{
    const def_list *list = context;
    const scree_shape_store *shapes = &list->world->shapes;
    SCREE_TRY(scree_check_body_def(list->world, &list->defs[index]));
    uint32_t shape;
    SCREE_TRY(scree_shape_store_find(shapes, list->defs[index].shape, true, "shape", &shape));
    scree_form_kind kind = shape_store_form(shapes, shape)->kind;
    if (kind == SCREE_FORM_PLANE || kind == SCREE_FORM_MESH) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "shape is a plane, mesh or height field; it must be a solid");
    }
    return SCREE_OK;
}

static scree_status fill(scree_world *world, const scree_body_def *defs, size_t count,
                         scree_aabb region, uint64_t seed, scree_body *out, size_t *added)
{
    SCREE_TRY(scree_check_world(world));
    SCREE_TRY(scree_check_array("defs", defs, count));
    SCREE_TRY(scree_check_box("region", region));
    if (count > SCREE_MAX_BODIES) {
        return scree_fail(SCREE_LIMIT_EXCEEDED, "count is %zu; a world can hold %d bodies", count,
                          SCREE_MAX_BODIES);
    }
    SCREE_TRY(scree_check_each(world, count, check_def, &(def_list){world, defs}));
    if (count == 0) {
        return SCREE_OK;
    }
    scree_team team = scree_world_team(world);
    scree_filling filling = {scree_world_search(world, NULL),
                             defs,
                             (uint32_t)count,
                             scree_cell_trim(&world->bodies.cell, region),
                             seed,
                             world->settings.planar,
                             &team,
                             &world->memory};
    scree_body_defs placed = {0};
    scree_status status = scree_find_places(&filling, &placed);
    if (status == SCREE_OK) {
        status = scree_create_bodies(world, placed.items, placed.count, out);
    }
    *added = status == SCREE_OK ? placed.count : 0;
    SCREE_FREE(&world->memory, &placed);
    return scree_explain(&world->memory, status);
}

size_t scree_bodies_fill(scree_world *world, const scree_body_def *defs, size_t count,
                         scree_aabb region, uint64_t seed, scree_body *out)
{
    SCREE_ENTER();
    size_t added = 0;
    (void)fill(world, defs, count, region, seed, out, &added);
    return added;
}
