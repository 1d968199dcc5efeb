#include "world/edits.h"

#include "bodies/state.h"

/* More sleepers than this are worth a tree before they are searched. */
enum { FEW_WAITING = 64 };

scree_status scree_reserve_bodies(scree_world *world, scree_team *team, size_t moving, size_t fixed)
{
    query_index_note_edit(&world->query_index);
    SCREE_TRY(scree_forest_reserve(&world->broadphase.edited, &world->memory, moving));
    SCREE_TRY(scree_forest_reserve(&world->broadphase.statics, &world->memory, fixed));
    return scree_bodies_reserve_rows(&world->bodies, team, &world->memory, moving, fixed);
}

scree_status scree_reserve_traits(scree_world *world, const scree_body_def *defs, size_t count,
                                  size_t trait_count)
{
    for (size_t i = 0; trait_count > 0 && i < count; i++) {
        if (def_has_traits(&defs[i])) {
            scree_traits traits;
            SCREE_TRY(scree_traits_from_def(&traits, &defs[i], &world->shapes, &world->memory));
        }
    }
    return scree_trait_pool_reserve(&world->bodies.traits, &world->memory, trait_count);
}

uint32_t scree_take_shape(scree_world *world, const scree_body_def *def)
{
    uint32_t shape = shape_store_lookup(&world->shapes, def->shape, false);
    scree_shape_store_retain(&world->shapes, shape, 1);
    if (!def_has_traits(def)) {
        return shape;
    }
    scree_traits traits;
    (void)scree_traits_from_def(&traits, def, &world->shapes, &world->memory);
    return scree_trait_pool_take(&world->bodies.traits, &traits);
}

scree_forest *scree_forest_of(scree_world *world, uint32_t slot)
{
    if (!(world->bodies.locations.items[slot] & SCREE_RESTING)) {
        return &world->broadphase.edited;
    }
    bool sleeps = world->bodies.slots.items[slot].island != SCREE_NONE;
    return sleeps ? &world->broadphase.sleepers : &world->broadphase.statics;
}

/* A dynamic body touches only its own island, and the next step wakes whatever it has met since.
 * But one that was put to sleep by hand may never have met its neighbours; see SCREE_NEVER_STILL.
 */
void scree_disturb(scree_world *world, uint32_t slot)
{
    scree_forest *sleepers = &world->broadphase.sleepers;
    if (sleepers->count == 0) {
        return;
    }
    scree_request_wake(&world->sleep, &world->bodies, slot);
    uint32_t row = bodies_row(&world->bodies, slot);
    uint32_t flags = world->bodies.rows.tag[row].flags;
    if (flags & SCREE_IS_ANCHORED) {
        scree_request_wake_joined(&world->sleep, &world->joints, &world->bodies, slot);
    }
    bool unlinked = flags & SCREE_IS_ANCHORED || world->bodies.rows.history[row].still_time < 0;
    if (unlinked && !(flags & SCREE_IS_SENSOR)) {
        if (sleepers->waiting.count > FEW_WAITING) {
            /* Without memory for that the search is slower, and no less right. */
            scree_team team = scree_world_team(world);
            (void)scree_forest_merge(sleepers, &world->bodies, &team, &world->memory);
        }
        scree_request_wake_around(&world->sleep, sleepers, &world->bodies, row);
    }
}

void scree_note_edit(scree_world *world, uint32_t slot)
{
    bodies_note_edit(&world->bodies, slot);
    epoch_end(&world->epoch);
}

void scree_withdraw_body(scree_world *world, uint32_t slot)
{
    scree_disturb(world, slot);
    scree_note_edit(world, slot);
    events_note_body(&world->events,
                     world->bodies.rows.tag[bodies_row(&world->bodies, slot)].flags);
    if (world->bodies.slots.items[slot].listing != SCREE_NONE) {
        scree_forest_remove(scree_forest_of(world, slot), &world->bodies, slot);
    }
    world->bodies.slots.items[slot].island = SCREE_NONE;
    scree_bodies_vacate_row(&world->bodies, world->bodies.locations.items[slot]);
}

void scree_unplace_body(scree_world *world, uint32_t slot)
{
    scree_withdraw_body(world, slot);
    scree_bodies_fill_row(&world->bodies, world->bodies.locations.items[slot]);
}

void scree_place_body(scree_world *world, const scree_row *row)
{
    scree_bodies *bodies = &world->bodies;
    uint32_t slot = row->tag.slot;
    uint32_t location = row->tag.flags & SCREE_IS_STATIC ? SCREE_RESTING | bodies->resting_count++
                                                         : bodies->awake_count++;
    bodies->locations.items[slot] = location;
    rows_write(&bodies->rows, bodies_row_at(bodies, location), row);
    rows_admit(&bodies->rows, bodies_row_at(bodies, location));
    scree_forest_add(scree_forest_of(world, slot), bodies, slot);
    scree_disturb(world, slot);
    events_note_body(&world->events, row->tag.flags);
}

void scree_relist_body(scree_world *world, uint32_t slot)
{
    scree_forest *forest = scree_forest_of(world, slot);
    if (world->bodies.slots.items[slot].listing != SCREE_NONE) {
        scree_forest_remove(forest, &world->bodies, slot);
    }
    scree_forest_add(forest, &world->bodies, slot);
    scree_note_edit(world, slot);
    events_note_move(&world->events,
                     world->bodies.rows.tag[bodies_row(&world->bodies, slot)].flags);
    query_index_note_edit(&world->query_index);
}

void scree_retype_body(scree_world *world, uint32_t slot, scree_body_type type)
{
    const scree_bodies *bodies = &world->bodies;
    uint32_t old = bodies_row(bodies, slot);
    scree_body_def def = scree_body_to_def(bodies, old);
    def.type = type;
    scree_row row = scree_row_from_def(&bodies->materials, &def, slot, bodies->rows.tag[old].shape,
                                       bodies_form(bodies, old), world->settings.planar);
    row.tag.flags |= bodies->rows.tag[old].flags & (SCREE_HAS_JOINTS | SCREE_HAS_MOVED);
    scree_unplace_body(world, slot);
    scree_place_body(world, &row);
}
