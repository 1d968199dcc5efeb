/* Islands: the awake dynamic bodies that contacts and joints tie together. They are found by
 * parallel union-find. An island's root is its smallest row, so the labels do not depend on the
 * order of the unions. */
#ifndef SCREE_ISLANDS_ISLANDS_H
#define SCREE_ISLANDS_ISLANDS_H

#include "narrowphase/narrowphase.h"

enum { SCREE_ISLAND_ROWS_PER_JOB = 2048 };

/* By awake row. A kinematic body is an island of its own. */
typedef struct scree_islands {
    const uint32_t *roots; /* NULL until they are found */
    const bool *driven;    /* the body touches or is joined to a moving anchored one, or a motor */
} scree_islands;

/* From this step's cached contacts. Does nothing if they are already found. */
scree_status scree_find_islands(scree_islands *islands, const scree_colliding *scene);

/* The same between steps, when a link may name a body that has been destroyed since. */
scree_status scree_find_edited_islands(scree_islands *islands, const scree_colliding *scene);

#endif
