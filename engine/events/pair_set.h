/* A pair set lists the pairs of bodies that have had their BEGIN or ENTER, and are owed an END or
 * EXIT. Each step reviews it: jobs confirm the pairs that they find and add new ones, and the rest
 * end or sleep. */
#ifndef SCREE_EVENTS_PAIR_SET_H
#define SCREE_EVENTS_PAIR_SET_H

#include "bodies/bodies.h"

#include <scree/contact.h>

typedef struct scree_body_pair {
    scree_body a, b;
} scree_body_pair;

/* In rising order of body_pair_key(). A handle is stale if its body was destroyed since the last
 * step, and its slot is not used again until the next one ends. */
typedef SCREE_ARRAY(scree_body_pair) scree_body_pairs;

static inline uint64_t body_pair_key(scree_body_pair body_pair)
{
    return (uint64_t)handle_slot(body_pair.a) << 32 | handle_slot(body_pair.b);
}

/* All zero is empty. */
typedef struct scree_pair_set {
    /* Dormant pairs are looked at only by a step in which something stirs. Any pair may be active
     * instead, with the same results. */
    scree_body_pairs active, dormant;

    /* Within a step: what will replace them. */
    scree_body_pairs next_active, next_dormant;
    bool active_changed, dormant_changed;
} scree_pair_set;

void scree_pair_set_free(scree_pair_set *pair_set, scree_memory *memory);
void scree_pair_set_commit(scree_pair_set *pair_set);
void scree_pair_set_roll_back(scree_pair_set *pair_set);

static inline size_t pair_set_count(const scree_pair_set *pair_set)
{
    return pair_set->active.count + pair_set->dormant.count;
}

/* Writes all pair_set_count() pairs, in rising order of body_pair_key(). */
void scree_pair_set_list(const scree_pair_set *pair_set, scree_team *team, scree_body_pair *out);

/* Fills an empty pair set from such a list. The handles may be anything. If they are out of order
 * it returns SCREE_BAD_DATA, and records no message. */
scree_status scree_pair_set_restore(scree_pair_set *pair_set, scree_memory *memory,
                                    const scree_body_pair *pairs, size_t count);

typedef enum scree_fate { SCREE_ENDED, SCREE_ACTIVE, SCREE_DORMANT, SCREE_FATE_COUNT } scree_fate;

/* A pair that is not in the pair set. */
typedef struct scree_arrival {
    scree_event event;
    bool passing; /* it is over already */
} scree_arrival;

typedef SCREE_ARRAY(scree_arrival) scree_arrivals;
typedef SCREE_ARRAY(scree_event) scree_event_list;

typedef struct scree_review {
    /* Set by the caller. */
    scree_pair_set *pair_set;
    const scree_step *step;
    size_t job_count;
    /* For a pair that no job has confirmed. Any job may call it. */
    scree_fate (*judge)(const void *context, scree_body_pair body_pair);
    const void *context;

    scree_body_pairs watched, unwatched; /* views of the pairs under review, and of the others */
    uint8_t *fates;                      /* of the watched */
    scree_arrivals *arrivals;            /* by job */
} scree_review;

/* `stirred`: dormant pairs may have ceased to be so. */
scree_status scree_review_open(scree_review *review, bool stirred);

/* The pair's fate, which one job may set to SCREE_ACTIVE, or NULL if the pair is new. */
uint8_t *scree_review_find(const scree_review *review, scree_body_pair body_pair);
scree_status scree_review_add(const scree_review *review, size_t job, scree_arrival arrival);

/* Appends the ends, the arrivals and the ends of passing ones, each in order of body_pair_key(),
 * and readies the pair set for its commit. */
scree_status scree_review_close(scree_review *review, scree_event_type end,
                                scree_event_list *events);

#endif
