/* Reading the last step's events. */
#include "world/checks.h"

size_t scree_world_read_events(const scree_world *world, scree_event *out, size_t capacity)
{
    SCREE_ENTER();
    if (scree_check_world(world) != SCREE_OK ||
        scree_check_array("out", out, capacity) != SCREE_OK) {
        return 0;
    }
    const scree_event_list *listed = &world->events.listed;
    scree_team team = scree_world_team(world);
    scree_parallel_copy(&team, out, listed->items, size_min(capacity, listed->count) * sizeof *out);
    return listed->count;
}
