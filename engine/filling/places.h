/* Finds random free places for new bodies. It changes nothing in the world. */
#ifndef SCREE_FILLING_PLACES_H
#define SCREE_FILLING_PLACES_H

#include "core/parallel.h"
#include "queries/search.h"

typedef struct scree_filling {
    scree_search search;        /* for the bodies that are there */
    const scree_body_def *defs; /* checked, and with solid shapes */
    uint32_t count;             /* above 0 */
    scree_aabb region;
    uint64_t seed;
    bool planar;
    scree_team *team;
    scree_memory *memory;
} scree_filling;

typedef SCREE_ARRAY(scree_body_def) scree_body_defs;

/* Lists the definitions before the first that finds no room, each with its new pose. */
scree_status scree_find_places(const scree_filling *filling, scree_body_defs *placed);

#endif
