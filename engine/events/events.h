/* What a step reports, and what it must remember to report the rest later. */
#ifndef SCREE_EVENTS_EVENTS_H
#define SCREE_EVENTS_EVENTS_H

#include "continuous/sweep.h"
#include "events/contacts.h"
#include "events/pair_set.h"

typedef struct scree_sensor_set {
    scree_indices slots;
    SCREE_ARRAY(scree_point) centres;
    scree_morton order;
    scree_tree tree; /* around their paths, relative to the world's origin */
} scree_sensor_set;

/* All zero is empty. Three things last from step to step, and belong in a snapshot: the two pair
 * sets (see scree_pair_set_list and scree_pair_set_restore) and the plain array `listed`. The rest
 * is left zero, and the next step rebuilds it. */
typedef struct scree_events {
    scree_pair_set touches;  /* a has the lower slot */
    scree_pair_set overlaps; /* a is the sensor */
    scree_event_list listed; /* of the last step */

    scree_event_list pending; /* of the step in progress */
    scree_owner_index owners;

    /* What a sensor scan of the bodies found. */
    scree_sensor_set static_sensors, moving_sensors;
    bool static_body_asks; /* for contact events */

    bool counted;  /* the sensor scan holds */
    bool planted;  /* so does the tree of static sensors */
    bool surveyed; /* and those have been tried against the sleepers */
} scree_events;

void scree_events_free(scree_events *events, scree_memory *memory);

/* A body with these flags was teleported. */
static inline void events_note_move(scree_events *events, uint32_t flags)
{
    if (flags & SCREE_IS_SENSOR && flags & SCREE_IS_STATIC) {
        events->planted = events->surveyed = false;
    }
}

/* Whether the sensor scan counts a body with these flags. */
static inline bool events_count_body(uint32_t flags)
{
    return flags & SCREE_IS_SENSOR || (flags & SCREE_HAS_EVENTS && flags & SCREE_IS_STATIC);
}

static inline void events_forget_sensor_scan(scree_events *events)
{
    events->counted = events->planted = events->surveyed = false;
}

/* A body with these flags came or went. */
static inline void events_note_body(scree_events *events, uint32_t flags)
{
    if (events_count_body(flags)) {
        events_forget_sensor_scan(events);
    }
}

/* A step whose bodies have all come to the ends of their paths. */
typedef struct scree_aftermath {
    scree_sweeping paths;
    uint32_t awake_flags; /* of all the awake bodies together */
    bool stirred;         /* an island woke */
} scree_aftermath;

/* Adds the contact and sensor events of the step in progress. */
scree_status scree_events_find(scree_events *events, const scree_aftermath *scene);

/* Adds one event, such as a SCREE_JOINT_BREAK, to the step in progress. The step's leading thread
 * calls it, in a reproducible order, at any time before the commit. A failed step forgets it. */
scree_status scree_events_add(scree_events *events, scree_memory *memory, scree_event event);

/* A step ends with one of these. */
void scree_events_commit(scree_events *events);
void scree_events_roll_back(scree_events *events);

/* The parts of scree_events_find. */
scree_status scree_events_scan_sensors(scree_events *events, const scree_aftermath *scene);
scree_status scree_events_find_touches(scree_events *events, const scree_aftermath *scene);
scree_status scree_events_find_overlaps(scree_events *events, const scree_aftermath *scene);

static inline bool row_sleeps(const scree_rows *rows, uint32_t row)
{
    return row >= rows->first_resting && !(rows->tag[row].flags & SCREE_IS_STATIC);
}

#endif
