/* The two sections that only a state has. Its level is the first resting rows, as far as they are
 * static. A world notes the digest of its level when it saves a state, and forgets it when one of
 * those bodies changes. So a restore can tell that it has the level already, and pass over it. The
 * other slots are the loose ones. */
#include "snapshot/sections.h"

static scree_status count_level(scree_saving *save, size_t *count)
{
    const scree_bodies *bodies = save->world.bodies;
    uint32_t end = 0;
    for (; end < bodies->resting_count; end++) {
        uint32_t flags = bodies->rows.tag[bodies->rows.first_resting + end].flags;
        if ((flags & (SCREE_IS_STATIC | SCREE_HAS_MOVED)) != SCREE_IS_STATIC) {
            break;
        }
        save->level.slot_end = index_max(
            save->level.slot_end, bodies->rows.tag[bodies->rows.first_resting + end].slot + 1);
    }
    *count = save->level.count = save->world.level_count = end;
    return SCREE_OK;
}

static void write_level(const scree_saving *save, scree_range items, scree_writer *out)
{
    const scree_bodies *bodies = save->world.bodies;
    for (uint32_t i = items.first; i < items.end; i++) {
        uint32_t row = bodies->rows.first_resting + i;
        put_u32(out, out->bytes ? bodies_slot_of(bodies, row)->generation : 0);
        scree_put_body(&save->world, row, out);
    }
}

static void start_slots(void *context, scree_range slots)
{
    for (uint32_t slot = slots.first; slot < slots.end; slot++) {
        start_slot(context, slot, 1);
    }
}

static scree_status open_level(scree_loading *load, uint32_t count)
{
    scree_bodies *bodies = load->world.bodies;
    uint32_t slot_count = load->level.slot_end;
    SCREE_EXPECT(count == load->level.count && count <= SCREE_MAX_BODIES,
                 "there are %u bodies, and the head says %u", count, load->level.count);
    SCREE_TRY(scree_bodies_reserve_slots(bodies, load->world.memory, slot_count));
    SCREE_TRY(scree_bodies_reserve_rows(bodies, &load->team, load->world.memory, 0, count));
    bodies->slots.count = bodies->locations.count = slot_count;
    bodies->resting_count = count;
    bodies->stamp = 1;
    scree_parallel_ranges(&load->team, slot_count, SCREE_SMALL_ITEMS_PER_BLOCK, start_slots,
                          bodies);
    return SCREE_OK;
}

/* The generations are set afterwards, when no other job can be looking at them. Until then each
 * waits in its body's history. */
static scree_status read_level(scree_loading *load, scree_portion *portion)
{
    const scree_rows *rows = &load->world.bodies->rows;
    for (uint32_t i = portion->items.first; i < portion->items.end; i++) {
        uint32_t generation = get_u32(&portion->in);
        SCREE_EXPECT(generation % 2 == 1, "a body's slot is empty");
        SCREE_TRY(scree_get_body(load, &portion->in, SCREE_RESTING | i));
        rows->history[rows->first_resting + i].link_count = generation;
    }
    return SCREE_OK;
}

static void set_generations(void *context, scree_range range)
{
    const scree_bodies *bodies = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = bodies->rows.first_resting + i;
        bodies_slot_of(bodies, row)->generation = bodies->rows.history[row].link_count;
        bodies->rows.history[row].link_count = 0;
    }
}

static scree_status close_level(scree_loading *load)
{
    scree_parallel_ranges(&load->team, load->level.count, SCREE_SMALL_ITEMS_PER_BLOCK,
                          set_generations, load->world.bodies);
    return SCREE_OK;
}

const scree_section scree_level_section = {.tag = SCREE_TAG('L', 'E', 'V', 'L'),
                                           .items_per_block = SCREE_LARGE_ITEMS_PER_BLOCK,
                                           .least_item_size = SCREE_LEAST_BODY_SIZE,
                                           .count = count_level,
                                           .write = write_level,
                                           .open = open_level,
                                           .read = read_level,
                                           .close = close_level};

/* ---- Loose slots ----------------------------------------------------------------------------- */

/* An empty slot's location is stale, so the row must name it too. */
static bool is_of_level(const scree_contents *world, uint32_t slot)
{
    const scree_bodies *bodies = world->bodies;
    return slot < bodies->slots.count &&
           (bodies->locations.items[slot] ^ SCREE_RESTING) < world->level_count &&
           bodies->rows.tag[bodies_row(bodies, slot)].slot == slot;
}

static scree_status count_loose(scree_saving *save, size_t *count)
{
    size_t slot_count = save->world.bodies->slots.count;
    scree_indices *loose = &save->loose_slots;
    SCREE_TAKE(&save->work, loose->items, slot_count - save->world.level_count + 1);
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        loose->items[loose->count] = slot;
        loose->count += !is_of_level(&save->world, slot);
    }
    *count = loose->count;
    return SCREE_OK;
}

static void write_loose(const scree_saving *save, scree_range items, scree_writer *out)
{
    for (uint32_t i = items.first; i < items.end; i++) {
        put_u32(out, save->loose_slots.items[i]);
        put_u32(out, save->world.bodies->slots.items[save->loose_slots.items[i]].generation);
    }
}

static scree_status open_loose(scree_loading *load, uint32_t count)
{
    SCREE_TAKE(loading_arena(load), load->loose_slots.items, count);
    load->loose_slots.count = count;
    return SCREE_OK;
}

static scree_status read_loose(scree_loading *load, scree_portion *portion)
{
    for (uint32_t i = portion->items.first; i < portion->items.end; i++) {
        scree_loose_slot *loose = &load->loose_slots.items[i];
        loose->slot = get_u32(&portion->in);
        loose->generation = get_u32(&portion->in);
        SCREE_EXPECT(!is_of_level(&load->world, loose->slot), "slot %u is the level's",
                     loose->slot);
    }
    return SCREE_OK;
}

static void overwrite_loose(void *context, scree_range range)
{
    scree_loading *load = context;
    scree_bodies *bodies = load->world.bodies;
    uint32_t living = 0;
    for (uint32_t i = range.first; i < range.end; i++) {
        scree_loose_slot *loose = &load->loose_slots.items[i];
        if (loose->slot < load->old_slot_count) {
            loose->old = bodies->slots.items[loose->slot];
            loose->old_location = bodies->locations.items[loose->slot];
        }
        start_slot(bodies, loose->slot, loose->generation);
        living += bodies_slot_lives(bodies, loose->slot);
    }
    atomic_fetch_add(&load->living_slots, living);
}

/* They and the level's are all the slots, each once. */
static scree_status close_loose(scree_loading *load)
{
    scree_bodies *bodies = load->world.bodies;
    const scree_loose_slot *loose = load->loose_slots.items;
    size_t count = load->loose_slots.count;
    size_t total = count + load->level.count;
    SCREE_EXPECT(load->level.slot_end <= total, "the level has slots that are missing");
    for (size_t i = 0; i < count; i++) {
        SCREE_EXPECT(loose[i].slot < total && (i == 0 || loose[i - 1].slot < loose[i].slot),
                     "slot %u is out of range or out of order", loose[i].slot);
    }
    SCREE_TRY(scree_bodies_reserve_slots(bodies, load->world.memory,
                                         total - size_min(total, bodies->slots.count)));
    load->old_slot_count = bodies->slots.count;
    bodies->slots.count = bodies->locations.count = total;
    scree_parallel_ranges(&load->team, count, SCREE_LARGE_ITEMS_PER_BLOCK, overwrite_loose, load);
    return SCREE_OK;
}

const scree_section scree_loose_slots_section = {.tag = SCREE_TAG('L', 'O', 'O', 'S'),
                                                 .items_per_block = SCREE_SMALL_ITEMS_PER_BLOCK,
                                                 .least_item_size = 2 * SCREE_SIZE_u32,
                                                 .count = count_loose,
                                                 .write = write_loose,
                                                 .open = open_loose,
                                                 .read = read_loose,
                                                 .close = close_loose};
