/* The public calls that save and load worlds. */
#include "snapshot/snapshot.h"
#include "world/checks.h"
#include "world/joints.h"

#include <float.h>

static scree_status check_settings(const scree_settings *settings)
{
    SCREE_TRY(scree_check_vector("gravity", settings->gravity));
    SCREE_TRY(
        scree_check_accuracy(settings->substeps, settings->max_substeps, settings->tolerance));
    SCREE_TRY(scree_check_range("sleep_speed", settings->sleep_speed, 0, FLT_MAX));
    return scree_check_range("restitution_threshold", settings->restitution_threshold, 0, FLT_MAX);
}

static scree_contents contents_of(scree_world *world)
{
    return (scree_contents){.settings = &world->settings,
                            .time = &world->time,
                            .pace = &world->pace,
                            .stats = &world->stats,
                            .shapes = &world->shapes,
                            .bodies = &world->bodies,
                            .broadphase = &world->broadphase,
                            .links = &world->links[0],
                            .sleep = &world->sleep,
                            .joints = &world->joints,
                            .events = &world->events,
                            .epoch = &world->epoch,
                            .memory = &world->memory,
                            .team = scree_world_team(world),
                            .world = world,
                            .check_settings = check_settings,
                            .check_cell = scree_check_cell,
                            .check_pair = scree_check_pair_material,
                            .check_body = scree_check_body_def,
                            .check_joint = scree_check_joint_def};
}

static scree_status save(const scree_world *world, const scree_medium *medium, bool is_state,
                         size_t *size)
{
    /* It borrows working memory, as a query may, and changes nothing else. */
    scree_contents contents = contents_of((scree_world *)world);
    contents.is_state = is_state;
    return scree_explain(contents.memory, scree_snapshot_save(&contents, medium, size));
}

scree_status scree_save_to_memory(const scree_world *world, void *out, size_t capacity,
                                  size_t *size)
{
    return save(world, &(scree_medium){.bytes = out, .size = capacity}, false, size);
}

static scree_world *load(const scree_medium *medium, const scree_runtime *runtime)
{
    scree_world_def def = scree_world_def_default();
    def.runtime = runtime ? *runtime : def.runtime;
    scree_world *world = NULL;
    if (scree_world_make(&def, &world) != SCREE_OK) {
        return NULL;
    }
    scree_contents contents = contents_of(world);
    if (scree_explain(&world->memory, scree_snapshot_load(&contents, medium)) != SCREE_OK) {
        scree_world_free(world);
        return NULL;
    }
    return world;
}

static size_t save_to_memory(const scree_world *world, void *out, size_t capacity, bool is_state)
{
    size_t size = 0;
    bool saved =
        scree_check_whole(world, "scree_domain_save_file()") == SCREE_OK &&
        scree_check_array("out", out, capacity) == SCREE_OK &&
        save(world, &(scree_medium){.bytes = out, .size = capacity}, is_state, &size) == SCREE_OK;
    return saved ? size : 0;
}

size_t scree_world_save(const scree_world *world, void *out, size_t capacity)
{
    SCREE_ENTER();
    return save_to_memory(world, out, capacity, false);
}

size_t scree_world_save_state(const scree_world *world, void *out, size_t capacity)
{
    SCREE_ENTER();
    return save_to_memory(world, out, capacity, true);
}

scree_status scree_world_restore_state(scree_world *world, const void *data, size_t size)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_whole(world, "scree_domain_load_file()"));
    SCREE_TRY(scree_check_array("data", data, size));
    scree_contents contents = contents_of(world);
    contents.is_state = true;
    contents.links = &world->links[1];
    scree_medium medium = {.bytes = (uint8_t *)data, .size = size};
    /* Even a failure may leave static bodies waiting for a tree. */
    query_index_note_edit(&world->query_index);
    SCREE_TRY(scree_explain(&world->memory, scree_snapshot_restore(&contents, &medium)));
    scree_arenas links = world->links[0];
    world->links[0] = world->links[1];
    world->links[1] = links;
    /* The awake bodies are all edited ones now. */
    world->broadphase.tree.item_count = 0;
    world->broadphase.tree_is_partial = false;
    return SCREE_OK;
}

scree_world *scree_world_load(const void *data, size_t size, const scree_runtime *runtime)
{
    SCREE_ENTER();
    if (scree_check_array("data", data, size) != SCREE_OK) {
        return NULL;
    }
    return load(&(scree_medium){.bytes = (uint8_t *)data, .size = size}, runtime);
}

scree_status scree_world_save_file(const scree_world *world, const char *path)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_whole(world, "scree_domain_save_file()"));
    SCREE_TRY(scree_check_pointer("path", path));
    scree_replacement replacement;
    size_t size = 0;
    SCREE_TRY(scree_replacement_begin(&replacement, path));
    return scree_replacement_end(&replacement, save(world, &replacement.file, false, &size));
}

scree_world *scree_world_load_file(const char *path, const scree_runtime *runtime)
{
    SCREE_ENTER();
    scree_medium file;
    if (scree_check_pointer("path", path) != SCREE_OK || scree_file_open(&file, path) != SCREE_OK) {
        return NULL;
    }
    scree_world *world = load(&file, runtime);
    scree_file_close(&file);
    return world;
}
