/* What a step reports, and the pairs of bodies whose touch or overlap is yet to end. */
#ifndef SCREE_EVENTS_EVENTS_H
#define SCREE_EVENTS_EVENTS_H

#include "core/array.h"

#include <scree/contact.h>

typedef struct scree_couple {
    scree_body a, b;
} scree_couple;

/* In rising order of a.id, then b.id. A handle is stale if its body was destroyed since the last
 * step. */
typedef SCREE_ARRAY(scree_couple) scree_couples;

typedef SCREE_ARRAY(scree_event) scree_event_list;

/* All zero is empty. A snapshot stores the first three arrays as they are, and nothing else. */
typedef struct scree_events {
    scree_couples touches;   /* a.id < b.id */
    scree_couples overlaps;  /* a is the sensor */
    scree_event_list listed; /* of the last step */

    /* Within a step. */
    scree_event_list pending;
} scree_events;

void scree_events_free(scree_events *events, scree_memory *memory);

/* Adds to the events of the step in progress. One thread at a time. */
scree_status scree_events_add(scree_events *events, scree_memory *memory, scree_event event);

/* A step ends with one of these. */
void scree_events_commit(scree_events *events);
void scree_events_roll_back(scree_events *events);

#endif
