/* Counts a world's events step by step, and checks that every pair's beginnings and ends take
 * turns. */
#ifndef SCREE_TESTS_EVENTS_TALLY_H
#define SCREE_TESTS_EVENTS_TALLY_H

#include "support/scene.h"

enum { TALLY_TYPES = SCREE_BODY_FROZEN + 1, TALLY_CAPACITY = 8192 };

/* All zero is empty. */
typedef struct tally {
    size_t counts[TALLY_TYPES];
    scree_event latest[TALLY_TYPES];
    scree_event open[TALLY_CAPACITY]; /* those that are owed an end */
    size_t open_count;
} tally;

static inline scree_event *tally_find(tally *seen, scree_body a, scree_body b)
{
    for (size_t i = 0; i < seen->open_count; i++)
        if (seen->open[i].a.id == a.id && seen->open[i].b.id == b.id)
            return &seen->open[i];
    return NULL;
}

static inline void tally_add(tally *seen, scree_event event)
{
    seen->counts[event.type]++;
    seen->latest[event.type] = event;
    scree_event *open = tally_find(seen, event.a, event.b);
    if (event.type == SCREE_CONTACT_BEGIN || event.type == SCREE_SENSOR_ENTER) {
        assert_that(!open && seen->open_count < TALLY_CAPACITY);
        seen->open[seen->open_count++] = event;
    } else if (event.type == SCREE_CONTACT_END || event.type == SCREE_SENSOR_EXIT) {
        assert_that(open && open->type + 1 == event.type);
        *open = seen->open[--seen->open_count];
    }
}

static inline void tally_step(tally *seen, scree_world *world, int steps)
{
    static scree_event events[TALLY_CAPACITY];
    for (int step = 0; step < steps; step++) {
        scene_step(world, 1);
        size_t count = scree_world_read_events(world, events, TALLY_CAPACITY);
        assert_below(count, TALLY_CAPACITY);
        for (size_t i = 0; i < count; i++)
            tally_add(seen, events[i]);
    }
}

/* There is one tally, for it is too large for the stack. */
static inline tally *tally_start(void)
{
    static tally seen;
    seen.open_count = 0;
    for (int type = 0; type < TALLY_TYPES; type++)
        seen.counts[type] = 0;
    return &seen;
}

#define assert_touches(seen, begins, ends)                                                         \
    (assert_near((seen)->counts[SCREE_CONTACT_BEGIN], begins, 0),                                  \
     assert_near((seen)->counts[SCREE_CONTACT_END], ends, 0))
#define assert_visits(seen, enters, exits)                                                         \
    (assert_near((seen)->counts[SCREE_SENSOR_ENTER], enters, 0),                                   \
     assert_near((seen)->counts[SCREE_SENSOR_EXIT], exits, 0))

#endif
