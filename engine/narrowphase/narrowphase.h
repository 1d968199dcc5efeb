/* From one block's pairs to its contacts. */
#ifndef SCREE_NARROWPHASE_NARROWPHASE_H
#define SCREE_NARROWPHASE_NARROWPHASE_H

#include "broadphase/pairs.h"
#include "joints/store.h"
#include "narrowphase/contact_cache.h"

/* A pair uses the stronger of its dynamic bodies' modes. It has one such body at least. */
enum { SCREE_ASKS_NO_LOOK_AHEAD = SCREE_IS_DISCRETE | SCREE_IS_ANCHORED };

static inline bool pair_is_discrete(uint32_t flags_a, uint32_t flags_b)
{
    return flags_a & SCREE_ASKS_NO_LOOK_AHEAD && flags_b & SCREE_ASKS_NO_LOOK_AHEAD;
}

SCREE_INLINE scree_mask wide_pair_is_discrete(scree_ints flags_a, scree_ints flags_b)
{
    return ints_have(flags_a, SCREE_ASKS_NO_LOOK_AHEAD) &
           ints_have(flags_b, SCREE_ASKS_NO_LOOK_AHEAD);
}

/* A pair on its way to being a link. */
typedef struct scree_pending_contact {
    uint32_t owner, other; /* rows */
    scree_link link;       /* with no offset yet */
    const void *record;    /* what to copy: last step's, or a fresh one */
    const scree_link *old; /* last step's link, or NULL */
} scree_pending_contact;

typedef SCREE_ARRAY(scree_pending_contact) scree_pending_contacts;

static inline scree_pending_contact link_as_pending(const scree_bodies *bodies, uint32_t owner,
                                                    const scree_link *link)
{
    return (scree_pending_contact){owner, bodies_row(bodies, link->other), *link, link_record(link),
                                   NULL};
}

/* Laid out as a record with its prefix. */
typedef struct scree_fresh_record {
    scree_pieces pieces;
    scree_cached_manifold manifold;
} scree_fresh_record;

/* What the jobs of the narrowphase read. */
typedef struct scree_colliding {
    const scree_bodies *bodies;
    const scree_broadphase *broadphase;
    const scree_step *step;
    const scree_joints *joints;
} scree_colliding;

struct scree_loans;

/* Filters the pairs, finds what each remembers, and collides those that have changed. It writes
 * to nothing but `scratch`, the pairs and `loans`, which is NULL if no solve follows. */
SCREE_WIDE_ENTRY(scree_status, scree_collide_pairs,
                 (scree_pending_contacts * contacts, const scree_colliding *scene,
                  scree_pairs *pairs, scree_range block, scree_arena *scratch,
                  struct scree_loans *loans));

/* Writes the block's links and cached contacts to `store`, and points `contacts` at those. */
SCREE_WIDE_ENTRY(scree_status, scree_cache_contacts,
                 (const scree_pending_contacts *contacts, const scree_bodies *bodies,
                  scree_range block, scree_arena *store, scree_arena *scratch,
                  size_t *stored_bytes));

/* What a block's links were cached from, or would have been, but for their old links. */
SCREE_WIDE_ENTRY(scree_status, scree_recover_pending,
                 (scree_pending_contacts * contacts, const scree_bodies *bodies, scree_range block,
                  scree_arena *scratch));

/* A body's row before the step. The new row's history is rewritten while other blocks read. */
static inline const scree_history *old_history(const scree_colliding *scene, uint32_t row)
{
    const scree_bodies *bodies = scene->bodies;
    return row >= bodies->rows.first_resting
               ? &bodies->rows.history[row]
               : &bodies->other.history[scene->broadphase->order.sorted[row].value];
}

#endif
