/* A seat is a kept contact's place in its block's schedule: its colour, its batch and its lane.
 * Seats are dealt in an epoch's first step and never change. Those of a body that is no longer kept
 * are passed over, which leaves every colour valid. */
#ifndef SCREE_EPOCHS_SEATS_H
#define SCREE_EPOCHS_SEATS_H

#include "epochs/epoch.h"

typedef struct scree_seat {
    uint32_t owner; /* a home */
    uint32_t other; /* the same, or the slot of an anchored body */
    uint16_t link;  /* which of the owner's */
    uint8_t flags, level;
} scree_seat;

enum { SCREE_MOST_KEPT_LINKS = UINT16_MAX }; /* of one body */

/* While rows are homes. */
static inline scree_seat seat_of(const scree_constraint *contact, uint32_t owner, uint32_t link,
                                 const scree_bodies *bodies)
{
    uint32_t other = contact->a ^ contact->b ^ owner;
    bool is_anchored = contact->flags & SCREE_CONSTRAINT_ANCHORED;
    return (scree_seat){owner, is_anchored ? bodies->rows.tag[other].slot : other, (uint16_t)link,
                        contact->flags, contact->level};
}

/* What a block keeps in one step. */
typedef struct scree_kept_block {
    scree_kept_contacts contacts;
    scree_link **links; /* each kept body's copy, by row from the block's first */
    size_t link_bytes;
} scree_kept_block;

/* In an epoch's first step, before a block's pairs are collided. */
void scree_loosen_near_compounds(const scree_epoch *epoch, const scree_colliding *scene,
                                 const scree_pairs *pairs);

/* Later in the same job, once the solver has taken the block: keeps every body that it can.
 * `contacts` have been cached. */
scree_status scree_deal_seats(scree_epoch *epoch, const scree_solver *solver, uint32_t block,
                              const scree_pending_contacts *contacts);

/* In a later step: copies a block's kept links to `store`, and lists the contacts that still have
 * their seats. The owner of one with a loose body is kept no longer. */
scree_status scree_take_seats(scree_kept_block *kept, const scree_epoch *epoch,
                              const scree_colliding *scene, uint32_t block, scree_arena *store,
                              scree_arena *scratch);

/* Once the others' links are cached: gives each kept body its copy. */
void scree_hand_out_kept_links(const scree_kept_block *kept, const scree_epoch *epoch,
                               const scree_colliding *scene, uint32_t block);

#endif
