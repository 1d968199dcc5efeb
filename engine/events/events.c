#include "events/events.h"

#include "core/error.h"

void scree_events_free(scree_events *events, scree_memory *memory)
{
    SCREE_FREE(memory, &events->touches);
    SCREE_FREE(memory, &events->overlaps);
    SCREE_FREE(memory, &events->listed);
    SCREE_FREE(memory, &events->pending);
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
}

void scree_events_roll_back(scree_events *events)
{
    events->pending.count = 0;
}
