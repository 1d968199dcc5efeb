#include "events/events.h"

#include "core/error.h"

static void free_sensors(scree_sensor_set *set, scree_memory *memory)
{
    SCREE_FREE(memory, &set->slots);
    SCREE_FREE(memory, &set->centres);
    SCREE_WIDE(scree_morton_free)(&set->order, memory);
    SCREE_WIDE(scree_tree_free)(&set->tree, memory);
}

void scree_events_free(scree_events *events, scree_memory *memory)
{
    scree_pair_set_free(&events->touches, memory);
    scree_pair_set_free(&events->overlaps, memory);
    SCREE_FREE(memory, &events->listed);
    SCREE_FREE(memory, &events->pending);
    scree_owner_index_free(&events->owners, memory);
    free_sensors(&events->static_sensors, memory);
    free_sensors(&events->moving_sensors, memory);
}

scree_status scree_events_find(scree_events *events, const scree_aftermath *scene)
{
    if (!events->counted) {
        SCREE_TRY(scree_events_scan_sensors(events, scene));
    }
    if (events->static_body_asks || scene->awake_flags & SCREE_HAS_EVENTS ||
        pair_set_count(&events->touches) > 0) {
        SCREE_TRY(scree_events_find_touches(events, scene));
    }
    if (events->static_sensors.slots.count + events->moving_sensors.slots.count > 0 ||
        pair_set_count(&events->overlaps) > 0) {
        SCREE_TRY(scree_events_find_overlaps(events, scene));
    }
    return SCREE_OK;
}

scree_status scree_events_add(scree_events *events, scree_memory *memory, scree_event event)
{
    SCREE_TRY(SCREE_RESERVE_MORE(memory, &events->pending, 1));
    events->pending.items[events->pending.count++] = event;
    return SCREE_OK;
}

void scree_events_commit(scree_events *events)
{
    scree_event_list old = events->listed;
    events->listed = events->pending;
    events->pending = old;
    events->pending.count = 0;
    events->surveyed = true;
    owner_index_note_step(&events->owners);
    scree_pair_set_commit(&events->touches);
    scree_pair_set_commit(&events->overlaps);
}

void scree_events_roll_back(scree_events *events)
{
    events->pending.count = 0;
    scree_pair_set_roll_back(&events->touches);
    scree_pair_set_roll_back(&events->overlaps);
}
