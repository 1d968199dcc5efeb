/* From a link and its record to the points at which two bodies touch now. */
#ifndef SCREE_EVENTS_POINTS_H
#define SCREE_EVENTS_POINTS_H

#include "bodies/bodies.h"
#include "narrowphase/contact_cache.h"

#include <scree/contact.h>

/* A link that is not a gap, between two living bodies. */
typedef struct scree_bond {
    uint32_t a, b; /* rows */
    const scree_link *link;
} scree_bond;

static inline scree_bond bond_of(const scree_bodies *bodies, uint32_t owner, const scree_link *link)
{
    uint32_t other = bodies_row(bodies, link->other);
    return link->code & SCREE_LINK_OWNER_IS_B ? (scree_bond){other, owner, link}
                                              : (scree_bond){owner, other, link};
}

/* The same for any link between steps, when edits may have left it no pair to describe. */
bool scree_bond_find(const scree_bodies *bodies, uint32_t owner, const scree_link *link,
                     scree_bond *bond);

/* Writes the points that pushed in that step or lie within a slop, and returns their count. Each
 * is on A's surface, or midway through an overlap. */
int scree_bond_points(const scree_bodies *bodies, scree_bond bond,
                      scree_contact out[SCREE_MAX_POINTS]);

#endif
