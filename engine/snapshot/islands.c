/* The section of sleeping islands: the members of each, and whether the next step wakes it. */
#include "bodies/state.h"
#include "snapshot/sections.h"

/* The first member from `place` on that has not been destroyed, or the island's count. */
static uint32_t next_member(const scree_contents *world, uint32_t index, uint32_t place)
{
    const scree_island *island = &world->sleep->islands.items[index];
    while (place < island->count &&
           world->bodies->slots.items[island->members[place]].island != index) {
        place++;
    }
    return place;
}

/* An island's index depends on the threads' timing, so they are sorted by their first members. */
static scree_status count_islands(scree_saving *save, size_t *count)
{
    const scree_sleep *sleep = save->world.sleep;
    scree_sort_item *items;
    uint32_t *counters;
    *count = 0;
    SCREE_TAKE(&save->work, items, 2 * sleep->islands.count);
    for (uint32_t index = 0; index < sleep->islands.count; index++) {
        const scree_island *island = &sleep->islands.items[index];
        uint32_t first = island->chunk ? next_member(&save->world, index, 0) : island->count;
        if (first < island->count) {
            items[(*count)++] = (scree_sort_item){index, island->members[first]};
        }
    }
    SCREE_TAKE(&save->work, counters, scree_sort_counter_count(*count));
    save->islands = scree_sort(&save->team, items, items + *count, *count, counters);
    return SCREE_OK;
}

static void write_islands(const scree_saving *save, scree_range items, scree_writer *out)
{
    for (uint32_t i = items.first; i < items.end; i++) {
        uint32_t index = save->islands[i].value;
        const scree_island *island = &save->world.sleep->islands.items[index];
        put_u8(out, atomic_load(&island->requested));
        for (uint32_t k = 0; (k = next_member(&save->world, index, k)) < island->count; k++) {
            put_u32(out, island->members[k]);
        }
        put_u32(out, SCREE_NONE);
    }
}

/* ---- Reading: the members are listed as a step lists those that fall asleep -------------------
 */

static size_t expected_sleepers(const scree_contents *world)
{
    return world->bodies->resting_count - world->broadphase->statics.count;
}

static scree_status open_islands(scree_loading *load, uint32_t count)
{
    SCREE_TAKE(loading_arena(load), load->sleepers, expected_sleepers(&load->world));
    SCREE_TAKE(loading_arena(load), load->requested.items, count);
    return SCREE_OK;
}

static scree_status add_sleeper(scree_loading *load, uint32_t slot, uint32_t island, bool requested)
{
    const scree_bodies *bodies = load->world.bodies;
    SCREE_EXPECT(slot_holds_body(bodies, slot) && bodies->slots.items[slot].island == SCREE_NONE,
                 "slot %u is missing, empty or listed twice", slot);
    uint32_t row = bodies_row(bodies, slot);
    bool stirs = !velocity_is_zero(&bodies->rows.velocity[row]) ||
                 bodies->rows.tag[row].flags & SCREE_HAS_FORCE;
    SCREE_EXPECT(row_sleeps(&bodies->rows, row) && (requested || !stirs),
                 "the body in slot %u cannot be asleep", slot);
    bodies->slots.items[slot].island = island;
    load->sleepers[load->world.sleep->sleeper_count++] = (scree_sort_item){row, island};
    return SCREE_OK;
}

static scree_status read_islands(scree_loading *load, scree_portion *portion)
{
    scree_reader *in = &portion->in;
    for (uint32_t island = portion->items.first; island < portion->items.end; island++) {
        bool requested = get_u8(in);
        uint32_t slot = get_u32(in);
        if (requested) {
            load->requested.items[load->requested.count++] = slot;
        }
        do {
            SCREE_TRY(add_sleeper(load, slot, island, requested));
        } while ((slot = get_u32(in)) != SCREE_NONE);
    }
    return SCREE_OK;
}

static void tuck_in(void *context, scree_range range)
{
    const scree_contents *world = context;
    scree_bodies *bodies = world->bodies;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = world->sleep->sleepers[i].value;
        scree_sleep_move_links(&bodies->rows.history[row], world->sleep->sleep_slots[i].links);
        bodies_slot_of(bodies, row)->island = world->sleep->sleep_slots[i].island;
        scree_forest_fill(&world->broadphase->sleepers, bodies, i, bodies->rows.tag[row].slot);
    }
}

static scree_status close_islands(scree_loading *load)
{
    scree_contents *world = &load->world;
    scree_sleep *sleep = world->sleep;
    uint32_t count = sleep->sleeper_count;
    SCREE_EXPECT(count == expected_sleepers(world), "only %u of %zu sleepers have an island", count,
                 expected_sleepers(world));
    scree_step means = {.team = &load->team, .memory = world->memory, .arenas = &load->work};
    sleep->sleepers = load->sleepers;
    SCREE_TRY(scree_forest_reserve(&world->broadphase->sleepers, world->memory, count));
    SCREE_TRY(scree_sleep_make_slots(sleep, world->bodies, &means));
    (void)scree_forest_claim(&world->broadphase->sleepers, count);
    scree_parallel_ranges(&load->team, count, SCREE_LARGE_ITEMS_PER_BLOCK, tuck_in, world);
    for (size_t i = 0; i < load->requested.count; i++) {
        scree_request_wake(sleep, world->bodies, load->requested.items[i]);
    }
    scree_sleep_begin_step(sleep);
    return SCREE_OK;
}

const scree_section scree_islands_section = {.tag = SCREE_TAG('I', 'S', 'L', 'E'),
                                             .items_per_block = SCREE_LARGE_ITEMS_PER_BLOCK,
                                             .least_item_size = SCREE_SIZE_u8 + 2 * SCREE_SIZE_u32,
                                             .is_serial = true,
                                             .count = count_islands,
                                             .write = write_islands,
                                             .open = open_islands,
                                             .read = read_islands,
                                             .close = close_islands};
