/* Carries contacts over a change of their bodies. A record is laid out by its bodies' kinds, and
 * measured from their positions. So each that a changed body has is written anew, with its load and
 * with no geometry that the next step would trust. */
#ifndef SCREE_NARROWPHASE_RECAST_H
#define SCREE_NARROWPHASE_RECAST_H

#include "narrowphase/narrowphase.h"

/* What a body is about to become. */
typedef struct scree_recast_body {
    uint32_t slot, flags;
    scree_vec3 shift;  /* of its position, in its own axes */
    bool keeps_pieces; /* else its contacts are forgotten */
} scree_recast_body;

typedef struct scree_recasting {
    /* Set by the caller. */
    const scree_bodies *bodies;
    const scree_recast_body *changed;
    uint32_t changed_count;
    scree_team *team;
    scree_arena *work;         /* until the histories are adopted */
    const scree_arenas *links; /* which last through the next step */

    /* By slot. Where `links` is not NULL, they and their count replace the body's own. */
    scree_history *histories;
} scree_recasting;

/* Whether a body's contacts cannot stay as they are, if only its flags change. */
static inline bool flags_need_recast(uint32_t from, uint32_t to)
{
    return (from ^ to) & (SCREE_KIND_BITS | SCREE_IS_ANCHORED) ||
           !(from & SCREE_IS_NO_PLAIN_BALL) != !(to & SCREE_IS_NO_PLAIN_BALL);
}

/* Before the bodies change. It changes nothing itself. */
scree_status scree_recast_contacts(scree_recasting *recasting);

#endif
