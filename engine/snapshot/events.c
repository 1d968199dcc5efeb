/* The sections of events: the pairs that are owed an END or an EXIT, and the last step's list. */
#include "snapshot/sections.h"

#define BODY_PAIR_FIELDS(FIELD) FIELD(u64, a.id) FIELD(u64, b.id)
SCREE_RECORD(body_pair, scree_body_pair, BODY_PAIR_FIELDS)

#define EVENT_FIELDS(FIELD)                                                                        \
    FIELD(choice, type)                                                                            \
    FIELD(u64, a.id)                                                                               \
    FIELD(u64, b.id)                                                                               \
    FIELD(u64, joint.id)                                                                           \
    FIELD(point, point)                                                                            \
    FIELD(vec3, normal)                                                                            \
    FIELD(f32, approach_speed)
SCREE_RECORD(event, scree_event, EVENT_FIELDS)

/* ---- Pair sets ---------------------------------------------------------------------------------
 */

static scree_status list_pair_set(scree_saving *save, const scree_pair_set *pair_set,
                                  scree_body_pair **body_pairs, size_t *count)
{
    *count = pair_set_count(pair_set);
    SCREE_TAKE(&save->work, *body_pairs, *count);
    scree_pair_set_list(pair_set, &save->team, *body_pairs);
    return SCREE_OK;
}

static void put_body_pairs(scree_writer *out, const scree_body_pair *body_pairs, scree_range items)
{
    for (uint32_t i = items.first; i < items.end; i++) {
        put_body_pair(out, body_pairs[i]);
    }
}

static scree_status open_body_pairs(scree_loading *load, uint32_t count)
{
    SCREE_TAKE(loading_arena(load), load->body_pairs.items, count);
    load->body_pairs.count = count;
    return SCREE_OK;
}

static scree_status read_body_pairs(scree_loading *load, scree_portion *portion)
{
    for (uint32_t i = portion->items.first; i < portion->items.end; i++) {
        load->body_pairs.items[i] = get_body_pair(&portion->in);
    }
    return SCREE_OK;
}

static scree_status restore_pair_set(const scree_loading *load, scree_pair_set *pair_set)
{
    scree_status status = scree_pair_set_restore(pair_set, load->world.memory,
                                                 load->body_pairs.items, load->body_pairs.count);
    SCREE_EXPECT(status != SCREE_BAD_DATA, "the pairs are out of order");
    return status;
}

static scree_status count_touches(scree_saving *save, size_t *count)
{
    return list_pair_set(save, &save->world.events->touches, &save->touches, count);
}

static void write_touches(const scree_saving *save, scree_range items, scree_writer *out)
{
    put_body_pairs(out, save->touches, items);
}

static scree_status close_touches(scree_loading *load)
{
    return restore_pair_set(load, &load->world.events->touches);
}

const scree_section scree_touches_section = {.tag = SCREE_TAG('T', 'U', 'C', 'H'),
                                             .items_per_block = SCREE_SMALL_ITEMS_PER_BLOCK,
                                             .least_item_size = SCREE_SIZE_body_pair,
                                             .count = count_touches,
                                             .write = write_touches,
                                             .open = open_body_pairs,
                                             .read = read_body_pairs,
                                             .close = close_touches};

static scree_status count_overlaps(scree_saving *save, size_t *count)
{
    return list_pair_set(save, &save->world.events->overlaps, &save->overlaps, count);
}

static void write_overlaps(const scree_saving *save, scree_range items, scree_writer *out)
{
    put_body_pairs(out, save->overlaps, items);
}

static scree_status close_overlaps(scree_loading *load)
{
    return restore_pair_set(load, &load->world.events->overlaps);
}

const scree_section scree_overlaps_section = {.tag = SCREE_TAG('S', 'E', 'N', 'S'),
                                              .items_per_block = SCREE_SMALL_ITEMS_PER_BLOCK,
                                              .least_item_size = SCREE_SIZE_body_pair,
                                              .count = count_overlaps,
                                              .write = write_overlaps,
                                              .open = open_body_pairs,
                                              .read = read_body_pairs,
                                              .close = close_overlaps};

/* ---- The last step's events ------------------------------------------------------------------ */

static scree_status count_events(scree_saving *save, size_t *count)
{
    *count = save->world.events->listed.count;
    return SCREE_OK;
}

static void write_events(const scree_saving *save, scree_range items, scree_writer *out)
{
    for (uint32_t i = items.first; i < items.end; i++) {
        put_event(out, save->world.events->listed.items[i]);
    }
}

static scree_status open_events(scree_loading *load, uint32_t count)
{
    scree_event_list *listed = &load->world.events->listed;
    SCREE_TRY(SCREE_RENEW(load->world.memory, listed, count));
    listed->count = count;
    return SCREE_OK;
}

static scree_status read_events(scree_loading *load, scree_portion *portion)
{
    for (uint32_t i = portion->items.first; i < portion->items.end; i++) {
        scree_event event = get_event(&portion->in);
        SCREE_EXPECT(event.type <= SCREE_BODY_FROZEN, "an event cannot be of type %d",
                     (int)event.type);
        load->world.events->listed.items[i] = event;
    }
    return SCREE_OK;
}

const scree_section scree_events_section = {.tag = SCREE_TAG('E', 'V', 'N', 'T'),
                                            .items_per_block = SCREE_LARGE_ITEMS_PER_BLOCK,
                                            .least_item_size = SCREE_SIZE_event,
                                            .count = count_events,
                                            .write = write_events,
                                            .open = open_events,
                                            .read = read_events};
