/* The public walk: checks, a plan, and then the changes that carry it out. */
#include "character/walk.h"
#include "world/checks.h"
#include "world/edits.h"
#include "world/queries.h"

#include <float.h>

scree_walk_def scree_walk_def_default(void)
{
    return (scree_walk_def){
        .up = {0, 1, 0}, .max_slope = 0.8F, .step_height = 0.3F, .max_push = 500};
}

static scree_status check_def(const scree_walk_def *def, bool planar)
{
    SCREE_TRY(scree_check_vector("up", def->up));
    if (vec3_is_zero(def->up) || (planar && def->up.z != 0)) {
        return scree_fail(SCREE_INVALID_ARGUMENT, "up is (%g, %g, %g); it must %s",
                          (double)def->up.x, (double)def->up.y, (double)def->up.z,
                          def->up.z != 0 ? "have z = 0 in a planar world" : "not be zero");
    }
    SCREE_TRY(scree_check_range("max_slope", def->max_slope, 0, SCREE_PI / 2));
    SCREE_TRY(scree_check_range("step_height", def->step_height, 0, SCREE_MAX_SIZE));
    return scree_check_range("max_push", def->max_push, 0, FLT_MAX);
}

static scree_status check_walk(const scree_world *world, scree_body body, scree_vec3 velocity,
                               float dt)
{
    SCREE_TRY(scree_check_body(world, "body", body));
    uint32_t flags = world->bodies.rows.tag[bodies_row(&world->bodies, handle_slot(body))].flags;
    if (!(flags & SCREE_IS_KINEMATIC)) {
        return scree_fail(SCREE_INVALID_ARGUMENT, "body is %s; it must be kinematic to walk",
                          flags & SCREE_IS_STATIC ? "static" : "dynamic");
    }
    if (flags_kind(flags) == SCREE_FORM_PLANE || flags_kind(flags) == SCREE_FORM_MESH) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "body is a plane, mesh or height field; it must be a solid to walk");
    }
    SCREE_TRY(scree_check_vector("velocity", velocity));
    SCREE_TRY(scree_check_range("dt", dt, SCREE_MIN_DT, SCREE_MAX_DT));
    return scree_check_range("the travel, velocity * dt,", vec3_largest(vec3_abs(velocity)) * dt, 0,
                             SCREE_MAX_SIZE);
}

static scree_status walk(scree_world *world, scree_walker *walker, scree_vec3 velocity)
{
    scree_bodies *bodies = &world->bodies;
    SCREE_TRY(scree_walker_plan(walker, velocity));
    if (walker->shoves.count > 0) {
        SCREE_TRY(scree_bodies_reserve_pushes(bodies, &world->memory));
    }
    for (size_t i = 0; i < walker->shoves.count; i++) {
        const scree_shove *shove = &walker->shoves.items[i];
        scree_push_body(world, bodies->rows.tag[shove->row].slot, shove->force);
    }
    scree_launch_body(world, bodies->rows.tag[walker->around.row].slot,
                      vec3_scale(walker->place, 1 / walker->around.dt));
    return SCREE_OK;
}

scree_footing scree_body_walk(scree_world *world, scree_body body, scree_vec3 velocity, float dt,
                              const scree_walk_def *def)
{
    SCREE_ENTER();
    scree_walk_def chosen = def ? *def : scree_walk_def_default();
    if (check_walk(world, body, velocity, dt) != SCREE_OK ||
        check_def(&chosen, world->settings.planar) != SCREE_OK) {
        return (scree_footing){0};
    }
    chosen.up = precise_round(precise_unit(precise(chosen.up)));
    velocity.z = world->settings.planar ? 0 : velocity.z;
    scree_filter filter = {.mask = UINT64_MAX, .ignore = body};
    scree_walker walker = scree_walker_make(
        scree_world_search(world, &filter), &world->joints, &world->memory,
        bodies_row(&world->bodies, handle_slot(body)), chosen, dt, world->settings.planar);
    scree_status status = scree_explain(&world->memory, walk(world, &walker, velocity));
    scree_walker_free(&walker);
    return status == SCREE_OK ? walker.footing : (scree_footing){0};
}
