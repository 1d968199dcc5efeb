/* The section of each body's refinement and stillness, in the order of the bodies. Version 1 has
 * none, and its bodies start unrefined. */
#include "snapshot/sections.h"

enum { UNRESOLVED = 1, MOVED = 2 };

typedef struct stored_state {
    uint8_t level, trend;
    uint8_t marks;
    scree_vec3 still_motion;
} stored_state;

#define STATE_FIELDS(FIELD)                                                                        \
    FIELD(u8, level) FIELD(u8, trend) FIELD(u8, marks) FIELD(vec3, still_motion)
SCREE_RECORD(state, stored_state, STATE_FIELDS)

static scree_status count_states(scree_saving *save, size_t *count)
{
    *count = numbered_count(&save->world);
    return SCREE_OK;
}

static void write_states(const scree_saving *save, scree_range items, scree_writer *out)
{
    const scree_bodies *bodies = save->world.bodies;
    if (!out->bytes) {
        out->size += (size_t)(items.end - items.first) * SCREE_SIZE_state;
        return;
    }
    for (uint32_t i = items.first; i < items.end; i++) {
        uint32_t row = numbered_row(&save->world, i);
        uint32_t flags = bodies->rows.tag[row].flags;
        bool still = bodies->rows.history[row].still_time > 0;
        put_state(
            out, (stored_state){(uint8_t)flags_level(flags),
                                (uint8_t)((flags & SCREE_TREND_BITS) >> SCREE_TREND_SHIFT),
                                (flags & SCREE_IS_UNRESOLVED ? UNRESOLVED : 0) |
                                    (flags & SCREE_HAS_MOVED ? MOVED : 0),
                                still ? bodies_slot_of(bodies, row)->still_motion : vec3_splat(0)});
    }
}

static scree_status open_states(scree_loading *load, uint32_t count)
{
    size_t expected = load->version > 1 ? numbered_count(&load->world) : 0;
    SCREE_EXPECT(count == expected, "there are %u items; there must be %zu", count, expected);
    return SCREE_OK;
}

static scree_status read_states(scree_loading *load, scree_portion *portion)
{
    const scree_bodies *bodies = load->world.bodies;
    uint32_t top = top_level(load->world.settings);
    for (uint32_t i = portion->items.first; i < portion->items.end; i++) {
        stored_state state = get_state(&portion->in);
        uint32_t row = numbered_row(&load->world, i);
        SCREE_EXPECT(state.level <= top && state.trend <= SCREE_TREND_BITS >> SCREE_TREND_SHIFT,
                     "a body has level %d and trend %d; the settings allow level %u", state.level,
                     state.trend, top);
        SCREE_EXPECT(vec3_length(state.still_motion) < SCREE_HUGE,
                     "a still body's motion is not finite");
        bodies->rows.tag[row].flags |= (uint32_t)state.level << SCREE_LEVEL_SHIFT |
                                       (uint32_t)state.trend << SCREE_TREND_SHIFT |
                                       (state.marks & UNRESOLVED ? SCREE_IS_UNRESOLVED : 0U) |
                                       (state.marks & MOVED ? SCREE_HAS_MOVED : 0U);
        if (bodies->rows.history[row].still_time > 0) {
            bodies_slot_of(bodies, row)->still_motion = state.still_motion;
        }
    }
    return SCREE_OK;
}

const scree_section scree_body_states_section = {.tag = SCREE_TAG('S', 'T', 'A', 'T'),
                                                 .items_per_block = SCREE_SMALL_ITEMS_PER_BLOCK,
                                                 .least_item_size = SCREE_SIZE_state,
                                                 .count = count_states,
                                                 .write = write_states,
                                                 .open = open_states,
                                                 .read = read_states};
