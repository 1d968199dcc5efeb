/* The sections that keep bodies' handles, past and future: each slot's generation, and the order in
 * which empty slots are used again. */
#include "snapshot/sections.h"

static scree_status count_slots(scree_saving *save, size_t *count)
{
    *count = save->world.bodies->slots.count;
    return SCREE_OK;
}

static void write_slots(const scree_saving *save, scree_range items, scree_writer *out)
{
    for (uint32_t slot = items.first; slot < items.end; slot++) {
        put_u32(out, save->world.bodies->slots.items[slot].generation);
    }
}

static scree_status open_slots(scree_loading *load, uint32_t count)
{
    scree_bodies *bodies = load->world.bodies;
    SCREE_TRY(scree_bodies_reserve_slots(bodies, load->world.memory, count));
    bodies->slots.count = bodies->locations.count = count;
    return SCREE_OK;
}

static scree_status read_slots(scree_loading *load, scree_portion *portion)
{
    scree_bodies *bodies = load->world.bodies;
    uint32_t living = 0;
    for (uint32_t slot = portion->items.first; slot < portion->items.end; slot++) {
        start_slot(bodies, slot, get_u32(&portion->in));
        living += bodies_slot_lives(bodies, slot);
    }
    atomic_fetch_add(&load->living_slots, living);
    return SCREE_OK;
}

const scree_section scree_slots_section = {.tag = SCREE_TAG('S', 'L', 'O', 'T'),
                                           .items_per_block = SCREE_SMALL_ITEMS_PER_BLOCK,
                                           .least_item_size = SCREE_SIZE_u32,
                                           .count = count_slots,
                                           .write = write_slots,
                                           .open = open_slots,
                                           .read = read_slots};

/* ---- Chains of empty slots ------------------------------------------------------------------- */

/* A chain can only be walked from its start, so it ends with SCREE_NONE and has no count. */
static void put_chain(scree_writer *out, const scree_bodies *bodies, uint32_t first)
{
    for (uint32_t slot = first; slot != SCREE_NONE; slot = bodies->slots.items[slot].listing) {
        put_u32(out, slot);
    }
    put_u32(out, SCREE_NONE);
}

static scree_status get_chain(scree_reader *in, scree_bodies *bodies, uint32_t *last)
{
    for (uint32_t slot; (slot = get_u32(in)) != SCREE_NONE;) {
        SCREE_EXPECT(slot < bodies->slots.count && !bodies_slot_lives(bodies, slot) &&
                         bodies->slots.items[slot].listing == SCREE_UNCLAIMED,
                     "slot %u is missing, in use or listed twice", slot);
        *last = slot;
        last = &bodies->slots.items[slot].listing;
        *last = SCREE_NONE;
    }
    return SCREE_OK;
}

static void write_chains(const scree_saving *save, scree_range items, scree_writer *out)
{
    (void)items;
    const scree_bodies *bodies = save->world.bodies;
    put_chain(out, bodies, bodies->first_free);
    put_chain(out, bodies, bodies->first_retired);
}

static scree_status read_chains(scree_loading *load, scree_portion *portion)
{
    scree_bodies *bodies = load->world.bodies;
    SCREE_TRY(get_chain(&portion->in, bodies, &bodies->first_free));
    return get_chain(&portion->in, bodies, &bodies->first_retired);
}

const scree_section scree_chains_section = {.tag = SCREE_TAG('F', 'R', 'E', 'E'),
                                            .items_per_block = 1,
                                            .least_item_size = 2 * SCREE_SIZE_u32,
                                            .write = write_chains,
                                            .read = read_chains};
