/* Waking bodies and putting them to sleep by hand. The latter is what a step does at its start and
 * at its end, with nothing in between, and it fails whole as a step does. */
#include "bodies/state.h"
#include "world/checks.h"
#include "world/edits.h"

static uint32_t woken_slot(const scree_world *world, size_t i)
{
    const scree_rows *rows = &world->bodies.rows;
    return rows->tag[rows->first_resting + world->sleep.woken_rows.items[i]].slot;
}

/* The links of a woken body are in its island's chunk, which is about to go. */
static scree_status rehouse_links(scree_world *world)
{
    scree_bodies *bodies = &world->bodies;
    for (size_t i = 0; i < world->sleep.woken_rows.count; i++) {
        scree_history *history = &bodies->rows.history[bodies_row(bodies, woken_slot(world, i))];
        size_t size = SCREE_CACHE_PADDING;
        for (uint32_t k = 0; k < history->link_count; k++) {
            size += sizeof(scree_link) + code_size(history->links[k].code);
        }
        if (history->link_count > 0) {
            char *bytes;
            SCREE_TAKE(world->links[0].all.items, bytes, size);
            memset(bytes, 0, size);
            scree_sleep_move_links(history, (void *)bytes);
        }
    }
    return SCREE_OK;
}

static scree_status find_sleepers(scree_world *world, const scree_body *handles, size_t count,
                                  const scree_step *step)
{
    scree_bodies *bodies = &world->bodies;
    scree_sleep *sleep = &world->sleep;
    SCREE_TRY(scree_arenas_open_scratch(step->arenas, &world->memory, 1));
    SCREE_TRY(sleep_has_unwoken(sleep) ? scree_sleep_wake(sleep, bodies, step) : SCREE_OK);
    SCREE_TRY(rehouse_links(world));
    scree_indices chosen = {0};
    SCREE_TAKE(step->arenas->all.items, chosen.items, count);
    for (size_t i = 0; i < count; i++) {
        chosen.items[chosen.count] = bodies_row(bodies, handle_slot(handles[i]));
        chosen.count += chosen.items[chosen.count] < bodies->awake_count;
    }
    scree_islands islands = {0};
    scree_colliding scene = {bodies, &world->broadphase, step, &world->joints};
    SCREE_TRY(scree_find_edited_islands(&islands, &scene));
    SCREE_TRY(scree_sleep_choose_sleepers(sleep, bodies, &islands, &chosen, step));
    SCREE_TRY(
        scree_forest_reserve(&world->broadphase.sleepers, &world->memory, sleep->sleeper_count));
    SCREE_TRY(
        scree_forest_reserve(&world->broadphase.edited, &world->memory, sleep->woken_rows.count));
    SCREE_TRY(SCREE_RENEW(&world->memory, &world->places, sleep->woken_rows.count));
    return scree_bodies_reserve_rows(bodies, step->team, &world->memory, 0, sleep->sleeper_count);
}

/* A sleeper may keep a link only to a body whose end would wake it: one of its island, or one that
 * is anchored and within a margin. The others are made gaps, which it forgets. */
static void drop_far_links(const scree_bodies *bodies, uint32_t row)
{
    const scree_rows *rows = &bodies->rows;
    scree_point origin = rows->position[row];
    scree_box own = scree_body_bounds(bodies, row, origin);
    for (uint32_t i = 0; i < rows->history[row].link_count; i++) {
        scree_link *link = &rows->history[row].links[i];
        bool near = bodies_slot_lives(bodies, link->other);
        uint32_t other = near ? bodies_row(bodies, link->other) : row;
        if (rows->tag[other].flags & SCREE_IS_ANCHORED) {
            float margin =
                margin_for(float_min(rows->surface[other].size, rows->velocity[other].radius));
            near = box_overlaps(own, box_pad(scree_body_bounds(bodies, other, origin), margin));
        } else {
            near &= other < bodies->awake_count;
        }
        link->code &= near ? UINT32_MAX : ~(uint32_t)SCREE_LINK_KIND_BITS;
    }
}

static void settle(void *context, scree_range range)
{
    const scree_world *world = context;
    const scree_rows *rows = &world->bodies.rows;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = world->sleep.sleepers[i].value;
        rows->tag[row].flags &= ~(uint32_t)SCREE_HAS_FORCE;
        rows->history[row].still_time = SCREE_NEVER_STILL;
        drop_far_links(&world->bodies, row);
    }
}

static void commit(scree_world *world, const scree_step *step)
{
    scree_bodies *bodies = &world->bodies;
    scree_sleep *sleep = &world->sleep;
    scree_forest *edited = &world->broadphase.edited;
    scree_parallel_ranges(step->team, sleep->sleeper_count, SCREE_ITEMS_PER_JOB, settle, world);
    for (uint32_t i = 0; i < sleep->sleeper_count; i++) {
        uint32_t slot = bodies->rows.tag[sleep->sleepers[i].value].slot;
        const scree_slot *body = &bodies->slots.items[slot];
        if (body->listing != SCREE_NONE && body->island == SCREE_NONE) {
            scree_forest_remove(edited, bodies, slot);
        }
    }
    scree_indices *woken = &world->places;
    for (; woken->count < sleep->woken_rows.count; woken->count++) {
        woken->items[woken->count] = woken_slot(world, woken->count);
    }
    scree_sleep_commit(sleep, bodies, &world->broadphase.sleepers, step);
    for (size_t i = 0; i < woken->count; i++) {
        if (bodies->slots.items[woken->items[i]].island == SCREE_NONE) {
            scree_forest_add(edited, bodies, woken->items[i]);
        }
    }
    epoch_end(&world->epoch);
    query_index_note_edit(&world->query_index);
    events_forget_sensor_scan(&world->events);
}

static scree_status put_to_sleep(scree_world *world, const scree_body *bodies, size_t count)
{
    scree_team team = scree_world_team(world);
    scree_arenas work = {0};
    scree_step step = {.team = &team, .memory = &world->memory, .arenas = &work};
    scree_sleep_begin_step(&world->sleep);
    scree_status status = find_sleepers(world, bodies, count, &step);
    if (status == SCREE_OK && world->sleep.sleeper_count > 0) {
        commit(world, &step);
    } else {
        scree_sleep_roll_back(&world->sleep, &world->bodies, &world->memory);
    }
    scree_arenas_free(&work, &world->memory);
    return scree_explain(&world->memory, status);
}

scree_status scree_bodies_set_awake(scree_world *world, const scree_body *bodies, size_t count,
                                    bool awake)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_distinct_bodies(world, bodies, count));
    if (!awake) {
        return count > 0 ? put_to_sleep(world, bodies, count) : SCREE_OK;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = handle_slot(bodies[i]);
        float *time = &world->bodies.rows.history[bodies_row(&world->bodies, slot)].still_time;
        *time = float_min(*time, 0);
        scree_request_wake(&world->sleep, &world->bodies, slot);
    }
    return SCREE_OK;
}
