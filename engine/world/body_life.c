/* Creating and destroying bodies, and changing their type. */
#include "bodies/state.h"
#include "world/checks.h"
#include "world/edits.h"
#include "world/joints.h"

scree_body_def scree_body_def_default(void)
{
    return (scree_body_def){.scale = 1,
                            .rotation = {0, 0, 0, 1},
                            .material = {.density = 1000, .friction = 0.5F},
                            .gravity_scale = 1,
                            .category = 1,
                            .mask = UINT64_MAX};
}

typedef struct creation {
    scree_world *world;
    const scree_body_def *defs;
    scree_body *out;
    atomic_size_t static_count, trait_count;
    atomic_bool concerns_events;
    /* Each body's slot waits in a forest, at this place among its own sort. */
    uint32_t *places;
    size_t first_edited, first_static;
} creation;

static scree_status check_def(const void *context, size_t index)
{
    creation *job = (creation *)context;
    const scree_body_def *def = &job->defs[index];
    SCREE_TRY(scree_check_body_def(job->world, def));
    if (def->type == SCREE_STATIC) {
        atomic_fetch_add_explicit(&job->static_count, 1, memory_order_relaxed);
    }
    if (def_has_traits(def)) {
        atomic_fetch_add_explicit(&job->trait_count, 1, memory_order_relaxed);
    }
    uint32_t shape;
    return scree_shape_store_find(&job->world->shapes, def->shape, true, "shape", &shape);
}

static void make_bodies(void *context, scree_range range)
{
    creation *job = context;
    scree_world *world = job->world;
    scree_bodies *bodies = &world->bodies;
    for (uint32_t i = range.first; i < range.end; i++) {
        const scree_body_def *def = &job->defs[i];
        bool fixed = def->type == SCREE_STATIC;
        scree_forest *forest = fixed ? &world->broadphase.statics : &world->broadphase.edited;
        size_t listing = (fixed ? job->first_static : job->first_edited) + job->places[i];
        uint32_t index = forest->waiting.items[listing];
        uint32_t location =
            job->places[i] + (fixed ? SCREE_RESTING | bodies->resting_count : bodies->awake_count);

        scree_slot *slot = &bodies->slots.items[index];
        scree_slot_from_def(slot, def);
        slot->island = slot->first_joint = SCREE_NONE;
        slot->birth = bodies->steps;
        atomic_init(&slot->stamp, 0);
        scree_forest_fill(forest, bodies, listing, index);
        uint32_t shape = bodies->locations.items[index];
        bodies->locations.items[index] = location;

        scree_row row = scree_row_from_def(&bodies->materials, def, index, shape,
                                           tagged_form(bodies, shape), world->settings.planar);
        rows_write(&bodies->rows, bodies_row_at(bodies, location), &row);
        rows_admit(&bodies->rows, bodies_row_at(bodies, location));
        if (events_count_body(row.tag.flags)) {
            atomic_store_explicit(&job->concerns_events, true, memory_order_relaxed);
        }
        if (job->out) {
            job->out[i] = bodies_handle(bodies, index);
        }
    }
}

/* Slots are handed out in the caller's order, which is all that cannot be done in parallel.
 * Until its row is made, a body's location holds that row's `shape`. */
static void deal_slots(creation *job, size_t count)
{
    scree_world *world = job->world;
    uint32_t counts[2] = {0};
    uint32_t *listed[2] = {world->broadphase.edited.waiting.items,
                           world->broadphase.statics.waiting.items};
    const size_t firsts[2] = {job->first_edited, job->first_static};
    for (size_t i = 0; i < count; i++) {
        bool fixed = job->defs[i].type == SCREE_STATIC;
        job->places[i] = counts[fixed]++;
        uint32_t slot = scree_bodies_take_slot(&world->bodies);
        listed[fixed][firsts[fixed] + job->places[i]] = slot;
        world->bodies.locations.items[slot] = scree_take_shape(world, &job->defs[i]);
    }
}

static void disturb_new(scree_world *world, const scree_forest *forest, size_t first)
{
    for (size_t i = first; world->broadphase.sleepers.count > 0 && i < forest->waiting.count; i++) {
        scree_disturb(world, forest->waiting.items[i]);
    }
}

scree_status scree_create_bodies(scree_world *world, const scree_body_def *defs, size_t count,
                                 scree_body *out)
{
    if (count > SCREE_MAX_BODIES - size_min(SCREE_MAX_BODIES, bodies_count(&world->bodies))) {
        return scree_fail(SCREE_LIMIT_EXCEEDED,
                          "count is %zu, with %zu bodies in the world; it can hold %d", count,
                          bodies_count(&world->bodies), SCREE_MAX_BODIES);
    }
    creation job = {.world = world, .defs = defs, .out = out};
    SCREE_TRY(scree_check_each(world, count, check_def, &job));
    size_t fixed = atomic_load(&job.static_count);
    scree_team team = scree_world_team(world);
    SCREE_TRY(SCREE_RENEW(&world->memory, &world->places, count));
    SCREE_TRY(scree_bodies_reserve_slots(&world->bodies, &world->memory, count));
    SCREE_TRY(scree_reserve_traits(world, defs, count, atomic_load(&job.trait_count)));
    SCREE_TRY(scree_reserve_bodies(world, &team, count - fixed, fixed));

    if (count > 0) {
        epoch_end(&world->epoch);
    }
    job.places = world->places.items;
    job.first_edited = scree_forest_claim(&world->broadphase.edited, count - fixed);
    job.first_static = scree_forest_claim(&world->broadphase.statics, fixed);
    deal_slots(&job, count);
    scree_parallel_ranges(&team, count, SCREE_ITEMS_PER_JOB, make_bodies, &job);
    world->bodies.awake_count += (uint32_t)(count - fixed);
    world->bodies.resting_count += (uint32_t)fixed;
    disturb_new(world, &world->broadphase.edited, job.first_edited);
    disturb_new(world, &world->broadphase.statics, job.first_static);
    if (atomic_load(&job.concerns_events)) {
        events_forget_sensor_scan(&world->events);
    }
    return SCREE_OK;
}

scree_status scree_bodies_create(scree_world *world, const scree_body_def *defs, size_t count,
                                 scree_body *out)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_world(world));
    SCREE_TRY(scree_check_array("defs", defs, count));
    return scree_explain(&world->memory, scree_create_bodies(world, defs, count, out));
}

scree_body scree_body_create(scree_world *world, const scree_body_def *def)
{
    SCREE_ENTER();
    scree_body body = {0};
    if (scree_check_world(world) == SCREE_OK && scree_check_pointer("def", def) == SCREE_OK) {
        (void)scree_explain(&world->memory, scree_create_bodies(world, def, 1, &body));
    }
    return body;
}

typedef struct destruction {
    scree_bodies *bodies;
    const scree_body *handles;
} destruction;

/* Handles come in any order, so each slot and tag is a cache miss unless it is asked for early. */
SCREE_INLINE void prefetch_ahead(const destruction *job, size_t index, size_t end)
{
    enum { AHEAD = 12 };
    const scree_bodies *bodies = job->bodies;
    if (index + 2 * AHEAD < end) {
        uint32_t slot = handle_slot(job->handles[index + 2 * AHEAD]);
        __builtin_prefetch(&bodies->slots.items[slot]);
        __builtin_prefetch(&bodies->locations.items[slot]);
        __builtin_prefetch(
            &bodies->rows.tag[bodies_row(bodies, handle_slot(job->handles[index + AHEAD]))]);
    }
}

static void close_gaps(void *context, scree_range range)
{
    const destruction *job = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        prefetch_ahead(job, i, range.end);
        scree_bodies_fill_row(job->bodies,
                              job->bodies->locations.items[handle_slot(job->handles[i])]);
    }
}

/* As in creation, slots and lists are seen to in the caller's order, and the rows in parallel. */
scree_status scree_destroy_bodies(scree_world *world, const scree_body *bodies, size_t count)
{
    SCREE_TRY(scree_check_distinct_bodies(world, bodies, count));
    destruction job = {&world->bodies, bodies};
    for (size_t i = 0; i < count; i++) {
        prefetch_ahead(&job, i, count);
        uint32_t slot = handle_slot(bodies[i]);
        uint32_t shape = world->bodies.rows.tag[bodies_row(&world->bodies, slot)].shape;
        scree_destroy_joints_of(world, slot);
        scree_withdraw_body(world, slot);
        scree_bodies_retire_slot(&world->bodies, slot);
        scree_bodies_give_shape_back(&world->bodies, &world->shapes, &world->memory, shape);
    }
    scree_team team = scree_world_team(world);
    scree_parallel_ranges(&team, count, SCREE_ITEMS_PER_JOB, close_gaps, &job);
    return SCREE_OK;
}

scree_status scree_bodies_destroy(scree_world *world, const scree_body *bodies, size_t count)
{
    SCREE_ENTER();
    return scree_destroy_bodies(world, bodies, count);
}

scree_status scree_body_destroy(scree_world *world, scree_body body)
{
    SCREE_ENTER();
    return scree_destroy_bodies(world, &body, 1);
}

scree_status scree_body_set_type(scree_world *world, scree_body body, scree_body_type type)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_body(world, "body", body));
    scree_body_def def =
        scree_body_to_def(&world->bodies, bodies_row(&world->bodies, handle_slot(body)));
    if (type == def.type) {
        return SCREE_OK;
    }
    def.type = type;
    SCREE_TRY(scree_check_body_def(world, &def));
    scree_team team = scree_world_team(world);
    SCREE_TRY(scree_explain(&world->memory, scree_reserve_bodies(world, &team, type != SCREE_STATIC,
                                                                 type == SCREE_STATIC)));
    scree_retype_body(world, handle_slot(body), type);
    return SCREE_OK;
}
