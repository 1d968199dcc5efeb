/* Making a step's events, and reading them. */
#include "world/checks.h"
#include "world/stepping.h"

scree_status scree_report_meetings(scree_stepping *run)
{
    scree_world *world = run->world;
    scree_aftermath scene = {sweeping_of(run), run->total.outcome.flags,
                             world->sleep.woken_islands > 0};
    SCREE_TRY(scree_events_find(&world->events, &scene));
    scree_lap(run, &run->stats.event_ms, SCREE_PHASE_SLEEP);
    return SCREE_OK;
}

scree_status scree_report_frozen(scree_world *world)
{
    for (size_t i = 0; i < world->frozen.count; i++) {
        scree_event event = {SCREE_BODY_FROZEN,
                             .a = bodies_handle(&world->bodies, world->frozen.items[i])};
        SCREE_TRY(scree_events_add(&world->events, &world->memory, event));
    }
    return SCREE_OK;
}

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
