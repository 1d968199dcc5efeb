/* Making a world, and its settings and statistics. */
#include "bodies/state.h"
#include "islands/levels.h"
#include "world/checks.h"
#include "world/environment.h"

#include <float.h>

const char *scree_version(void)
{
    return SCREE_VERSION_STRING;
}

scree_world_def scree_world_def_default(void)
{
    return (scree_world_def){.gravity = {0, -9.81F, 0},
                             .substeps = 4,
                             .restitution_threshold = 1,
                             .sleeping = true,
                             .max_substeps = SCREE_DEFAULT_MAX_SUBSTEPS,
                             .tolerance = SCREE_DEFAULT_TOLERANCE};
}

static float tolerance_or_default(float tolerance)
{
    return tolerance == 0 ? SCREE_DEFAULT_TOLERANCE : tolerance;
}

scree_status scree_check_accuracy(int substeps, int max_substeps, float tolerance)
{
    if (substeps < 1 || substeps > SCREE_MAX_SUBSTEPS) {
        return scree_fail(SCREE_INVALID_ARGUMENT, "substeps is %d; it must be from 1 to %d",
                          substeps, SCREE_MAX_SUBSTEPS);
    }
    if (max_substeps < 0 || max_substeps > SCREE_MAX_SUBSTEPS) {
        return scree_fail(SCREE_INVALID_ARGUMENT, "max_substeps is %d; it must be from 0 to %d",
                          max_substeps, SCREE_MAX_SUBSTEPS);
    }
    return scree_check_range("tolerance", tolerance, SCREE_MIN_TOLERANCE, FLT_MAX);
}

scree_status scree_check_allocator(const scree_runtime *runtime)
{
    if (!runtime->allocate != !runtime->release) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "runtime.%s is NULL; give both allocate and release, or neither",
                          runtime->allocate ? "release" : "allocate");
    }
    return SCREE_OK;
}

static scree_status check_def(const scree_world_def *def)
{
    SCREE_TRY(scree_check_pointer("def", def));
    SCREE_TRY(scree_check_vector("gravity", def->gravity));
    SCREE_TRY(scree_check_accuracy(def->substeps, def->max_substeps,
                                   tolerance_or_default(def->tolerance)));
    SCREE_TRY(scree_check_allocator(&def->runtime));
    SCREE_TRY(scree_check_cell(def->periodic, def->cell));
    SCREE_TRY(scree_check_range("sleep_speed", def->sleep_speed, 0, FLT_MAX));
    return scree_check_range("restitution_threshold", def->restitution_threshold, 0, FLT_MAX);
}

scree_status scree_world_make(const scree_world_def *def, scree_world **out)
{
    SCREE_TRY(check_def(def));
    int threads;
    scree_simd simd;
    SCREE_TRY(
        scree_choose_threads(&def->runtime, "runtime.threads", def->runtime.threads, &threads));
    SCREE_TRY(scree_choose_simd(&simd));
    scree_memory memory = {.runtime = def->runtime};
    scree_world *world = scree_allocate_zeroed(&memory, sizeof *world);
    if (!world) {
        return scree_explain(&memory, SCREE_OUT_OF_MEMORY);
    }
    memcpy(&world->memory, &memory, sizeof memory);
    world->threads = threads;
    world->simd = simd;
    world->settings = (scree_settings){def->gravity,
                                       def->substeps,
                                       def->max_substeps,
                                       tolerance_or_default(def->tolerance),
                                       def->restitution_threshold,
                                       def->sleeping,
                                       def->planar,
                                       def->sleep_speed};
    scree_bodies_init(&world->bodies, &world->shapes);
    scree_bodies_set_cell(&world->bodies, scree_cell_of(def->periodic, def->cell));
    *out = world;
    return SCREE_OK;
}

scree_world *scree_world_create(const scree_world_def *def)
{
    SCREE_ENTER();
    scree_world *world = NULL;
    (void)scree_world_make(def, &world);
    return world;
}

void scree_world_free(scree_world *world)
{
    scree_memory *memory = &world->memory;
    SCREE_FREE(memory, &world->log.jobs);
    SCREE_FREE(memory, &world->frozen);
    SCREE_FREE(memory, &world->places);
    scree_arenas_free(&world->scratch, memory);
    scree_arenas_free(&world->arenas, memory);
    scree_arenas_free(&world->links[0], memory);
    scree_arenas_free(&world->links[1], memory);
    scree_solver_free(&world->solver, memory);
    for (int depth = 0; depth < SCREE_SLICE_DEPTH; depth++) {
        scree_slice_space_free(&world->slices[depth], memory);
    }
    scree_sleep_free(&world->sleep, memory);
    scree_epoch_free(&world->epoch, memory);
    scree_events_free(&world->events, memory);
    SCREE_WIDE(scree_broadphase_free)(&world->broadphase, memory);
    scree_joints_free(&world->joints, memory);
    scree_bodies_free(&world->bodies, memory);
    scree_shape_store_free(&world->shapes, memory);
    scree_memory last = {.runtime = memory->runtime, .used = sizeof *world};
    scree_release(&last, world, sizeof *world);
}

void scree_world_destroy(scree_world *world)
{
    SCREE_ENTER();
    if (world && scree_check_whole(world, "scree_domain_destroy()") == SCREE_OK) {
        scree_world_free(world);
    }
}

scree_status scree_world_set_gravity(scree_world *world, scree_vec3 gravity)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_world(world));
    SCREE_TRY(scree_check_vector("gravity", gravity));
    if (!vec3_is_zero(vec3_sub(gravity, world->settings.gravity))) {
        scree_request_wake_all(&world->sleep);
        epoch_end(&world->epoch);
    }
    world->settings.gravity = gravity;
    return SCREE_OK;
}

scree_status scree_world_set_accuracy(scree_world *world, int substeps, int max_substeps,
                                      float tolerance)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_world(world));
    tolerance = tolerance_or_default(tolerance);
    SCREE_TRY(scree_check_accuracy(substeps, max_substeps, tolerance));
    scree_settings *settings = &world->settings;
    if (substeps != settings->substeps || max_substeps != settings->max_substeps ||
        tolerance != settings->tolerance) {
        settings->substeps = substeps;
        settings->max_substeps = max_substeps;
        settings->tolerance = tolerance;
        scree_team team = scree_world_team(world);
        scree_cap_levels(&world->bodies, &team, settings);
        scree_request_wake_all(&world->sleep);
    }
    return SCREE_OK;
}

scree_status scree_world_set_threads(scree_world *world, int threads)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_world(world));
    return scree_choose_threads(&world->memory.runtime, "threads", threads, &world->threads);
}

double scree_world_time(const scree_world *world)
{
    SCREE_ENTER();
    return scree_check_world(world) == SCREE_OK ? world->time : 0;
}

scree_stats scree_world_stats(const scree_world *world)
{
    SCREE_ENTER();
    if (scree_check_world(world) != SCREE_OK) {
        return (scree_stats){0};
    }
    scree_stats stats = world->stats;
    stats.threads = world->threads;
    stats.simd = scree_simd_name(world->simd);
    stats.body_count = bodies_own_count(&world->bodies);
    /* Queries on other threads may be allocating. */
    scree_memory *memory = (scree_memory *)&world->memory;
    lock_acquire(&memory->lock);
    stats.memory_bytes = memory->used;
    stats.peak_memory_bytes = memory->peak;
    lock_release(&memory->lock);
    return stats;
}

scree_status scree_world_record_jobs(scree_world *world, bool enabled)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_world(world));
    world->log.memory = enabled ? &world->memory : NULL;
    if (!enabled) {
        SCREE_FREE(&world->memory, &world->log.jobs);
    }
    return SCREE_OK;
}

size_t scree_world_read_jobs(const scree_world *world, scree_job *out, size_t capacity)
{
    SCREE_ENTER();
    if (scree_check_world(world) != SCREE_OK ||
        scree_check_array("out", out, capacity) != SCREE_OK) {
        return 0;
    }
    for (size_t i = 0; i < size_min(capacity, world->log.jobs.count); i++) {
        out[i] = world->log.jobs.items[i];
    }
    return world->log.jobs.count;
}
