/* A ledger lists the pairs of bodies that have had their BEGIN or ENTER, and are owed an END or
 * EXIT. Each step reviews it: jobs confirm the pairs that they find and add new ones, and the rest
 * end or sleep. */
#ifndef SCREE_EVENTS_LEDGER_H
#define SCREE_EVENTS_LEDGER_H

#include "bodies/bodies.h"

#include <scree/contact.h>

typedef struct scree_couple {
    scree_body a, b;
} scree_couple;

/* In rising order of couple_key(). A handle is stale if its body was destroyed since the last step,
 * and its slot is not used again until the next one ends. */
typedef SCREE_ARRAY(scree_couple) scree_couples;

static inline uint64_t couple_key(scree_couple couple)
{
    return (uint64_t)handle_slot(couple.a) << 32 | handle_slot(couple.b);
}

/* All zero is empty. */
typedef struct scree_ledger {
    /* Dormant pairs are looked at only by a step in which something stirs. Any pair may be active
     * instead, with the same results. */
    scree_couples active, dormant;

    /* Within a step: what will replace them. */
    scree_couples next_active, next_dormant;
    bool active_changed, dormant_changed;
} scree_ledger;

void scree_ledger_free(scree_ledger *ledger, scree_memory *memory);
void scree_ledger_commit(scree_ledger *ledger);
void scree_ledger_roll_back(scree_ledger *ledger);

static inline size_t ledger_count(const scree_ledger *ledger)
{
    return ledger->active.count + ledger->dormant.count;
}

/* Writes all ledger_count() pairs, in rising order of couple_key(). */
void scree_ledger_list(const scree_ledger *ledger, scree_team *team, scree_couple *out);

/* Fills an empty ledger from such a list. The handles may be anything. If they are out of order it
 * returns SCREE_BAD_DATA, and records no message. */
scree_status scree_ledger_restore(scree_ledger *ledger, scree_memory *memory,
                                  const scree_couple *pairs, size_t count);

typedef enum scree_fate { SCREE_ENDED, SCREE_ACTIVE, SCREE_DORMANT, SCREE_FATE_COUNT } scree_fate;

/* A pair that is not in the ledger. */
typedef struct scree_arrival {
    scree_event event;
    bool passing; /* it is over already */
} scree_arrival;

typedef SCREE_ARRAY(scree_arrival) scree_arrivals;
typedef SCREE_ARRAY(scree_event) scree_event_list;

typedef struct scree_review {
    /* Set by the caller. */
    scree_ledger *ledger;
    const scree_step *step;
    size_t job_count;
    /* For a pair that no job has confirmed. Any job may call it. */
    scree_fate (*judge)(const void *context, scree_couple couple);
    const void *context;

    scree_couples watched, unwatched; /* views of the pairs under review, and of the others */
    uint8_t *fates;                   /* of the watched */
    scree_arrivals *arrivals;         /* by job */
} scree_review;

/* `stirred`: dormant pairs may have ceased to be so. */
scree_status scree_review_open(scree_review *review, bool stirred);

/* The pair's fate, which one job may set to SCREE_ACTIVE, or NULL if the pair is new. */
uint8_t *scree_review_find(const scree_review *review, scree_couple couple);
scree_status scree_review_add(const scree_review *review, size_t job, scree_arrival arrival);

/* Appends the ends, the arrivals and the ends of passing ones, each in order of couple_key(), and
 * readies the ledger for its commit. */
scree_status scree_review_close(scree_review *review, scree_event_type end,
                                scree_event_list *events);

#endif
