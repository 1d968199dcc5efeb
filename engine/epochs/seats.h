/* A seat is a kept contact's place in its block's schedule: its colour, its batch and its lane.
 * Seats are dealt in an epoch's first step and never change. Those of a body that is no longer kept
 * are passed over, which leaves every colour valid. */
#ifndef SCREE_EPOCHS_SEATS_H
#define SCREE_EPOCHS_SEATS_H

#include "epochs/epoch.h"

typedef struct scree_seat {
    uint32_t owner;  /* a home */
    uint32_t other;  /* the same, or the slot of an anchored body */
    uint32_t record; /* its offset among the block's links, in bytes */
    uint8_t kind, flags, level;
    bool owner_is_b;
} scree_seat;

/* While rows are homes. */
static inline scree_seat seat_of(const scree_constraint *contact, uint32_t owner,
                                 const scree_bodies *bodies, const char *links)
{
    uint32_t other = contact->a ^ contact->b ^ owner;
    return (scree_seat){owner,
                        contact->flags & SCREE_CONSTRAINT_ANCHORED ? bodies->rows.tag[other].slot
                                                                   : other,
                        (uint32_t)((const char *)contact->record - links),
                        contact->kind,
                        contact->flags,
                        contact->level,
                        owner == contact->b};
}

/* In an epoch's first step, before a block's pairs are collided. */
void scree_loosen_near_compounds(const scree_epoch *epoch, const scree_colliding *scene,
                                 const scree_pairs *pairs);

/* Later in the same job, once the solver has taken the block: keeps every body that it can.
 * `contacts` have been cached, in `link_bytes`. */
scree_status scree_deal_seats(scree_epoch *epoch, const scree_solver *solver, uint32_t block,
                              const scree_pending_contacts *contacts, size_t link_bytes);

/* In a later step: copies a block's kept links to `store`, and lists the contacts that still have
 * their seats. The owner of one with a loose body is kept no longer. */
scree_status scree_take_seats(scree_kept_contacts *kept, scree_epoch *epoch,
                              const scree_colliding *scene, uint32_t block, scree_arena *store,
                              scree_arena *scratch);

/* Once the others' links are cached: gives each kept body its copy. */
void scree_hand_out_kept_links(const scree_epoch *epoch, const scree_colliding *scene,
                               uint32_t block);

#endif
