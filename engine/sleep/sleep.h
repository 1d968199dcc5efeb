/* Sleep. Bodies tied by contacts or joints make an island, which sleeps and wakes as a whole. A
 * sleeper leaves the awake rows and keeps its contacts and their forces, so a stack wakes without
 * sagging.
 */
#ifndef SCREE_SLEEP_SLEEP_H
#define SCREE_SLEEP_SLEEP_H

#include "islands/islands.h"

/* One allocation for the members and the links of a few islands. */
typedef struct scree_island_chunk {
    size_t size;
    size_t island_count; /* that still sleep in it */
} scree_island_chunk;

typedef struct scree_island {
    scree_island_chunk *chunk; /* NULL in a free entry, whose `count` is the next free one + 1 */
    uint32_t *members;         /* slots; one whose `island` is not this has been destroyed */
    uint32_t count;
    atomic_bool requested; /* it counts as awake, and joins the awake rows when a step begins */
} scree_island;

/* Where a body that is about to sleep goes. */
typedef struct scree_sleep_slot {
    size_t size; /* of its links and records */
    scree_link *links;
    uint32_t island;
} scree_sleep_slot;

/* All zero is empty. No result depends on an island's index. */
typedef struct scree_sleep {
    SCREE_ARRAY(scree_island) islands;
    uint32_t first_free; /* + 1; 0: none */
    uint32_t *requested; /* with room for every island, so that a request to wake cannot fail */
    size_t requested_capacity;
    atomic_size_t requested_count, requested_bodies;

    /* Within a step. */
    size_t requested_before, woken_islands;
    scree_indices woken_rows; /* the resting rows that have been copied to the awake ones */
    scree_sort_items sorting[2];
    scree_indices counters;
    const scree_sort_item *sleepers; /* value: an awake row; key: its island's label */
    scree_sleep_slot *sleep_slots;   /* for each of those */
    uint32_t sleeper_count, placed_count;
} scree_sleep;

void scree_sleep_free(scree_sleep *sleep, scree_memory *memory);

/* ---- Waking ---------------------------------------------------------------------------------- */

/* Any job may call it. It does nothing for a body that does not sleep. */
void scree_request_wake(scree_sleep *sleep, const scree_bodies *bodies, uint32_t slot);
/* The same for every body that has a joint with this one. */
void scree_request_wake_joined(scree_sleep *sleep, const scree_joints *joints,
                               const scree_bodies *bodies, uint32_t slot);
void scree_request_wake_all(scree_sleep *sleep);
/* Asks to wake the sleepers within a margin of a body. */
void scree_request_wake_around(scree_sleep *sleep, const scree_forest *sleepers,
                               const scree_bodies *bodies, uint32_t row);

static inline bool sleep_holds(const scree_sleep *sleep, const scree_slot *slot)
{
    return slot->island != SCREE_NONE &&
           !atomic_load(&sleep->islands.items[slot->island].requested);
}

static inline bool sleep_has_unwoken(const scree_sleep *sleep)
{
    return sleep->woken_islands < atomic_load(&sleep->requested_count);
}

void scree_sleep_begin_step(scree_sleep *sleep);
/* Copies the asked to wake bodies to the awake rows. They stay among the resting ones until the
 * commit. */
scree_status scree_sleep_wake(scree_sleep *sleep, scree_bodies *bodies, const scree_step *step);
/* Asks to wake the sleepers with which an awake body has a contact. */
SCREE_WIDE_ENTRY(scree_status, scree_request_wake_touched,
                 (scree_sleep * sleep, const scree_colliding *scene));

/* ---- Falling asleep -------------------------------------------------------------------------- */

/* Finds the islands whose bodies have all been still for long enough, and gets them their sleep
 * slots. */
scree_status scree_sleep_find_sleepers(scree_sleep *sleep, const scree_bodies *bodies,
                                       const scree_islands *islands, const scree_step *step);
/* The same for the islands of the `chosen` rows, still or not, unless something drives them. */
scree_status scree_sleep_choose_sleepers(scree_sleep *sleep, const scree_bodies *bodies,
                                         const scree_islands *islands, const scree_indices *chosen,
                                         const scree_step *step);
/* The second half of those, for `sleepers` sorted by island. */
scree_status scree_sleep_make_slots(scree_sleep *sleep, const scree_bodies *bodies,
                                    const scree_step *step);
/* Copies a body's contacts to its sleep slot. */
void scree_sleep_move_links(scree_history *history, scree_link *to);

/* ---- The end of a step ----------------------------------------------------------------------- */

/* It cannot fail: there must be room for sleeper_count more resting rows and forest entries. */
void scree_sleep_commit(scree_sleep *sleep, scree_bodies *bodies, scree_forest *sleepers,
                        const scree_step *step);
/* Once the rows are back in their order from before the step. */
void scree_sleep_roll_back(scree_sleep *sleep, scree_bodies *bodies, scree_memory *memory);

/* Between waking.c and slots.c. */
void scree_sleep_free_island(scree_sleep *sleep, scree_memory *memory, uint32_t index);
void scree_sleep_move_to_rest(scree_sleep *sleep, scree_bodies *bodies, scree_forest *sleepers,
                              scree_team *team);

#endif
