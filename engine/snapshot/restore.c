/* Restoring a state in place. What the world has is set aside, the state is loaded into the room
 * that this leaves, and then either the one or the other is dropped. A level that the world has
 * already stays where it is throughout, with its rows, its slots and its trees. */
#include "snapshot/sections.h"

/* The stores that are set aside whole. */
#define SMALL_STORES(STORE)                                                                        \
    STORE(scree_settings, settings, *world->settings)                                              \
    STORE(double, time, *world->time)                                                              \
    STORE(scree_pace, pace, *world->pace)                                                          \
    STORE(scree_stats, stats, *world->stats)                                                       \
    STORE(scree_forest, sleepers, world->broadphase->sleepers)                                     \
    STORE(scree_forest, edited, world->broadphase->edited)                                         \
    STORE(scree_materials, materials, world->bodies->materials)                                    \
    STORE(scree_sleep, sleep, *world->sleep)                                                       \
    STORE(scree_joints, joints, *world->joints)                                                    \
    STORE(scree_epoch, epoch, *world->epoch)                                                       \
    STORE(scree_events, events, *world->events)

typedef struct kept_body {
    scree_row row;
    scree_push push;
} kept_body;

typedef struct aside {
#define STORE(type, name, place) type name;
    SMALL_STORES(STORE)
#undef STORE
    /* If the level stays, these two are copies, of which only the counts are of use. */
    scree_bodies bodies;
    scree_forest statics;
    const scree_contents *world;
    kept_body *loose; /* the bodies that are not of that level, by number */
    size_t loose_count;
} aside;

static void swap_small_stores(aside *old)
{
    const scree_contents *world = old->world;
    /* NOLINTBEGIN(bugprone-macro-parentheses) */
#define STORE(type, name, place)                                                                   \
    {                                                                                              \
        type other = place;                                                                        \
        place = old->name;                                                                         \
        old->name = other;                                                                         \
    }
    SMALL_STORES(STORE)
#undef STORE
    /* NOLINTEND(bugprone-macro-parentheses) */
}

static void free_small_stores(aside *old)
{
    scree_memory *memory = old->world->memory;
    scree_forest_free(&old->sleepers, memory);
    scree_forest_free(&old->edited, memory);
    SCREE_FREE(memory, &old->materials.pairs);
    scree_sleep_free(&old->sleep, memory);
    scree_joints_free(&old->joints, memory);
    scree_epoch_free(&old->epoch, memory);
    scree_events_free(&old->events, memory);
}

/* ---- Around a level that stays --------------------------------------------------------------- */

static void copy_out(void *context, scree_range range)
{
    const aside *old = context;
    const scree_bodies *bodies = old->world->bodies;
    for (uint32_t i = range.first; i < range.end; i++) {
        kept_body *kept = &old->loose[i];
        kept->row = rows_read(&bodies->rows, numbered_row(old->world, i));
        if (kept->row.tag.flags & SCREE_HAS_FORCE) {
            kept->push = bodies->pushes.items[kept->row.tag.slot];
        }
    }
}

static void copy_back(void *context, scree_range range)
{
    const aside *old = context;
    const scree_bodies *bodies = old->world->bodies;
    for (uint32_t i = range.first; i < range.end; i++) {
        const kept_body *kept = &old->loose[i];
        rows_write(&bodies->rows, numbered_row(old->world, i), &kept->row);
        if (kept->row.tag.flags & SCREE_HAS_FORCE) {
            bodies->pushes.items[kept->row.tag.slot] = kept->push;
        }
    }
}

/* Calls it for each static body that is not of the level. */
static void list_loose_statics(const aside *old,
                               void (*change)(scree_forest *, scree_bodies *, uint32_t))
{
    for (size_t i = old->bodies.awake_count; i < old->loose_count; i++) {
        if (old->loose[i].row.tag.flags & SCREE_IS_STATIC) {
            change(&old->world->broadphase->statics, old->world->bodies,
                   old->loose[i].row.tag.slot);
        }
    }
}

/* The loose slots are kept by their section, as it overwrites them. */
static void clear_around_level(aside *old, scree_team *team)
{
    scree_bodies *bodies = old->world->bodies;
    scree_joints_unhook(&old->joints, bodies);
    scree_parallel_ranges(team, old->loose_count, SCREE_LARGE_ITEMS_PER_BLOCK, copy_out, old);
    list_loose_statics(old, scree_forest_remove);
    old->statics = old->world->broadphase->statics;
    bodies->awake_count = 0;
    bodies->resting_count = old->world->level_count;
    bodies->first_free = bodies->first_retired = SCREE_NONE;
}

static void put_back_around_level(aside *old, scree_loading *load)
{
    scree_bodies *bodies = old->world->bodies;
    scree_joints_unhook(old->world->joints, bodies);
    for (size_t i = 0; i < load->loose_slots.count; i++) {
        const scree_loose_slot *loose = &load->loose_slots.items[i];
        if (load->old_slot_count > 0 && loose->slot < load->old_slot_count) {
            bodies->slots.items[loose->slot] = loose->old;
            bodies->locations.items[loose->slot] = loose->old_location;
        }
    }
    /* The arrays may have grown, and stay so. */
#define PUT_BACK(member) bodies->member = old->bodies.member
    PUT_BACK(awake_count), PUT_BACK(resting_count), PUT_BACK(first_moved);
    PUT_BACK(slots.count), PUT_BACK(locations.count), PUT_BACK(pushes.count);
    PUT_BACK(traits.all.count), PUT_BACK(traits.free.count);
    PUT_BACK(first_free), PUT_BACK(first_retired), PUT_BACK(steps), PUT_BACK(fall);
    PUT_BACK(cell), PUT_BACK(rows.cell), PUT_BACK(other.cell);
#undef PUT_BACK
    scree_parallel_ranges(&load->team, old->loose_count, SCREE_LARGE_ITEMS_PER_BLOCK, copy_back,
                          old);
    scree_forest *statics = &old->world->broadphase->statics;
    statics->count = old->statics.count;
    statics->waiting.count = old->statics.waiting.count;
    list_loose_statics(old, scree_forest_add);
    scree_joints_rehook(&old->joints, bodies);
}

static scree_status restore_around_level(aside *old, scree_loading *load,
                                         const scree_medium *medium, scree_arena *work)
{
    const scree_contents *world = old->world;
    scree_forest *statics = &world->broadphase->statics;
    old->loose_count = numbered_count(world);
    SCREE_TAKE(work, old->loose, old->loose_count);
    SCREE_TRY(scree_forest_reserve(statics, world->memory, statics->count - world->level_count));
    clear_around_level(old, &load->team);
    scree_status status = scree_load_sections(load, medium);
    if (status != SCREE_OK) {
        put_back_around_level(old, load);
        return status;
    }
    for (size_t i = 0; i < old->loose_count; i++) {
        scree_bodies_give_shape_back(world->bodies, world->shapes, world->memory,
                                     old->loose[i].row.tag.shape);
    }
    return SCREE_OK;
}

/* ---- With the level -------------------------------------------------------------------------- */

static scree_status restore_with_level(aside *old, scree_loading *load, const scree_medium *medium)
{
    const scree_contents *world = old->world;
    scree_forest *statics = &world->broadphase->statics;
    old->statics = *statics;
    *statics = (scree_forest){0};
    scree_bodies_init(world->bodies, world->shapes);
    scree_status status = scree_load_sections(load, medium);
    if (status != SCREE_OK) {
        scree_bodies_free(world->bodies, world->memory);
        scree_forest_free(statics, world->memory);
        *world->bodies = old->bodies;
        *statics = old->statics;
        return status;
    }
    const scree_contents before = {.bodies = &old->bodies};
    for (uint32_t i = 0; i < numbered_count(&before); i++) {
        scree_shape_store_release(world->shapes, world->memory,
                                  bodies_shape(&old->bodies, numbered_row(&before, i)), 1);
    }
    scree_bodies_free(&old->bodies, world->memory);
    scree_forest_free(&old->statics, world->memory);
    return SCREE_OK;
}

scree_status scree_snapshot_restore(const scree_contents *contents, const scree_medium *medium)
{
    scree_loading load = {.world = *contents};
    SCREE_TRY(scree_load_frame(&load, medium));
    aside old = {.world = &load.world};
    scree_arena work = {.memory = contents->memory};
    swap_small_stores(&old);
    old.bodies = *contents->bodies;
    scree_status status = load.keeps_level ? restore_around_level(&old, &load, medium, &work)
                                           : restore_with_level(&old, &load, medium);
    if (status == SCREE_OK) {
        contents->bodies->level =
            (scree_level){load.level.digest, load.level.count, load.level.slot_end};
    } else {
        swap_small_stores(&old);
    }
    free_small_stores(&old);
    scree_arena_free(&work);
    scree_load_end(&load);
    return status;
}
