/* The public rays, shape casts and overlaps. */
#include "world/queries.h"

#include "bodies/state.h"
#include "queries/contacts.h"
#include "queries/rays.h"
#include "queries/volumes.h"
#include "world/checks.h"

/* About a tenth of a millisecond's work. */
enum { RAYS_PER_JOB = 256 };

scree_filter scree_filter_default(void)
{
    return (scree_filter){.mask = UINT64_MAX};
}

scree_search scree_world_search(const scree_world *world, const scree_filter *filter)
{
    if (!query_index_is_ready(&world->query_index)) {
        /* No caller can see the trees, so the world is still constant to them. */
        scree_world *own = (scree_world *)world;
        scree_team team = scree_world_team(world);
        SCREE_PICK(world->simd, scree_query_index_refresh)
        (&own->query_index, &own->broadphase, &own->bodies, &team, &own->memory);
    }
    scree_filter chosen = filter ? *filter : scree_filter_default();
    bool ignores = bodies_contain(&world->bodies, chosen.ignore);
    return (scree_search){.bodies = &world->bodies,
                          .broadphase = &world->broadphase,
                          .simd = world->simd,
                          .mask = chosen.mask,
                          .ignored_slot = ignores ? handle_slot(chosen.ignore) : SCREE_NONE,
                          .ignored_flags = chosen.sensors ? 0U : SCREE_IS_SENSOR};
}

/* ---- Rays ------------------------------------------------------------------------------------ */

static scree_status check_ray(const void *rays, size_t index)
{
    const scree_ray *ray = (const scree_ray *)rays + index;
    SCREE_TRY(scree_check_point("ray.origin", ray->origin));
    return scree_check_vector("ray.translation", ray->translation);
}

scree_hit scree_cast_ray(const scree_world *world, scree_ray ray, const scree_filter *filter)
{
    SCREE_ENTER();
    scree_hit hit = {0};
    if (scree_check_world(world) == SCREE_OK && check_ray(&ray, 0) == SCREE_OK) {
        scree_search search = scree_world_search(world, filter);
        SCREE_PICK(world->simd, scree_search_rays)(&search, &ray, 1, &hit);
    }
    return hit;
}

size_t scree_cast_ray_all(const scree_world *world, scree_ray ray, const scree_filter *filter,
                          scree_hit *out, size_t capacity)
{
    SCREE_ENTER();
    if (scree_check_world(world) != SCREE_OK || check_ray(&ray, 0) != SCREE_OK ||
        scree_check_array("out", out, capacity) != SCREE_OK) {
        return 0;
    }
    scree_search search = scree_world_search(world, filter);
    return SCREE_PICK(world->simd, scree_search_ray_all)(&search, ray, out, capacity);
}

typedef struct volley {
    scree_search search;
    const scree_ray *rays;
    scree_hit *hits;
} volley;

static void cast_range(void *context, scree_range range)
{
    const volley *job = context;
    SCREE_PICK(job->search.simd, scree_search_rays)
    (&job->search, job->rays + range.first, range.end - range.first, job->hits + range.first);
}

static scree_status check_rays(const scree_world *world, const scree_ray *rays, size_t count)
{
    SCREE_TRY(scree_check_world(world));
    SCREE_TRY(scree_check_array("rays", rays, count));
    return scree_check_each(world, count, check_ray, rays);
}

scree_status scree_cast_rays(const scree_world *world, const scree_ray *rays, size_t count,
                             const scree_filter *filter, scree_hit *hits)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_array("hits", hits, count));
    scree_status status = check_rays(world, rays, count);
    if (status == SCREE_OK) {
        volley job = {scree_world_search(world, filter), rays, hits};
        scree_team team = scree_world_team(world);
        scree_parallel_ranges(&team, count, RAYS_PER_JOB, cast_range, &job);
    } else if (count > 0 && count <= INT32_MAX) {
        memset(hits, 0, count * sizeof *hits);
    }
    return status;
}

/* ---- Shapes and boxes ------------------------------------------------------------------------ */

static scree_status place_shape(const scree_world *world, scree_shape shape, float scale,
                                scree_pose pose, scree_posed_shape *posed_shape)
{
    SCREE_TRY(scree_check_world(world));
    uint32_t index;
    SCREE_TRY(scree_shape_store_find(&world->shapes, shape, false, "shape", &index));
    const scree_form *form = shape_store_form(&world->shapes, index);
    SCREE_TRY(scree_check_scale(form, scale));
    SCREE_TRY(scree_check_point("pose.position", pose.position));
    SCREE_TRY(scree_check_rotation("pose.rotation", pose.rotation));
    pose.rotation = scree_unit_rotation(pose.rotation);
    *posed_shape = scree_posed_shape_of_form(form, scale, pose);
    return SCREE_OK;
}

scree_hit scree_cast_shape(const scree_world *world, scree_shape shape, float scale,
                           scree_pose pose, scree_vec3 translation, const scree_filter *filter)
{
    SCREE_ENTER();
    scree_posed_shape posed_shape;
    if (place_shape(world, shape, scale, pose, &posed_shape) != SCREE_OK ||
        scree_check_vector("translation", translation) != SCREE_OK) {
        return (scree_hit){0};
    }
    scree_search search = scree_world_search(world, filter);
    return scree_search_cast(&search, &posed_shape, translation);
}

static size_t list_overlaps(const scree_world *world, const scree_posed_shape *posed_shape,
                            const scree_filter *filter, scree_body *out, size_t capacity)
{
    if (scree_check_array("out", out, capacity) != SCREE_OK) {
        return 0;
    }
    scree_search search = scree_world_search(world, filter);
    return scree_search_overlaps(&search, posed_shape, out, capacity);
}

size_t scree_overlap_aabb(const scree_world *world, scree_aabb box, const scree_filter *filter,
                          scree_body *out, size_t capacity)
{
    SCREE_ENTER();
    if (scree_check_world(world) != SCREE_OK || scree_check_box("box", box) != SCREE_OK) {
        return 0;
    }
    scree_posed_shape posed_shape =
        scree_posed_shape_of_box(scree_cell_trim(&world->bodies.cell, box));
    return list_overlaps(world, &posed_shape, filter, out, capacity);
}

size_t scree_overlap_shape(const scree_world *world, scree_shape shape, float scale,
                           scree_pose pose, const scree_filter *filter, scree_body *out,
                           size_t capacity)
{
    SCREE_ENTER();
    scree_posed_shape posed_shape;
    if (place_shape(world, shape, scale, pose, &posed_shape) != SCREE_OK) {
        return 0;
    }
    return list_overlaps(world, &posed_shape, filter, out, capacity);
}

size_t scree_collide_shape(const scree_world *world, scree_shape shape, float scale,
                           scree_pose pose, float margin, const scree_filter *filter,
                           scree_contact *out, size_t capacity)
{
    SCREE_ENTER();
    scree_posed_shape posed_shape;
    if (place_shape(world, shape, scale, pose, &posed_shape) != SCREE_OK ||
        scree_check_range("margin", margin, 0, SCREE_MAX_SIZE) != SCREE_OK ||
        scree_check_array("out", out, capacity) != SCREE_OK) {
        return 0;
    }
    scree_search search = scree_world_search(world, filter);
    return scree_search_contacts(&search, &posed_shape, margin, out, capacity);
}
