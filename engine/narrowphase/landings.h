/* A body that lands flat across several pieces of one plane must bounce from them at once: one
 * after another, each would set it spinning. So for the solve, one of their manifolds borrows the
 * outermost points of all. The pieces may be triangles, parts or separate bodies. */
#ifndef SCREE_NARROWPHASE_LANDINGS_H
#define SCREE_NARROWPHASE_LANDINGS_H

#include "narrowphase/narrowphase.h"

/* Which of a block's links each point is from. The first has borrowed the others. */
typedef struct scree_landing {
    uint32_t links[SCREE_MAX_POINTS];
} scree_landing;

typedef struct scree_landings {
    scree_arena *store; /* set by the caller; it must last through the solve */
    SCREE_ARRAY(scree_landing) all;
} scree_landings;

/* Between colliding and caching. Manifolds with none of the outermost points become gaps. */
scree_status scree_merge_landings(scree_landings *landings, const scree_pending_contacts *contacts,
                                  const scree_bodies *bodies);

/* After the solve: each point goes back to its own link, with its share of the forces. */
void scree_part_landings(const scree_landings *landings, const scree_link *links);

#endif
