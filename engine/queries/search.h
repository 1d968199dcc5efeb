/* Finds the bodies whose boxes meet a box, still or moving. The index must be ready, and no result
 * may depend on the order of the visits. */
#ifndef SCREE_QUERIES_SEARCH_H
#define SCREE_QUERIES_SEARCH_H

#include "broadphase/broadphase.h"

/* Where a query looks, and for which bodies. */
typedef struct scree_search {
    const scree_bodies *bodies;
    const scree_broadphase *broadphase;
    scree_simd simd;
    uint64_t mask;
    uint32_t ignored_slot;  /* or SCREE_NONE */
    uint32_t ignored_flags; /* a body with any of these is left out */
} scree_search;

/* No place is further from another, and a float still holds the reciprocal. */
#define SCREE_MAX_TRAVEL 1e10F /* m, along each axis */

/* Returns the share of the travel that is still of interest: 1 for all, below 0 for none. */
typedef float (*scree_row_visitor)(void *context, uint32_t row);

/* Visits, once each and mostly near ones first, the bodies whose boxes `box` meets as it moves by
 * `travel`, and perhaps a few beside its path. */
SCREE_WIDE_ENTRY(void, scree_search_along,
                 (const scree_search *search, const scree_aabb *box, scree_vec3 travel,
                  scree_row_visitor visit, void *context));

enum { SCREE_RAY_PACKET_SIZE = 32 };

typedef struct scree_ray_packet {
    scree_aabb boxes[SCREE_RAY_PACKET_SIZE];
    scree_vec3 travels[SCREE_RAY_PACKET_SIZE];
    void *contexts[SCREE_RAY_PACKET_SIZE];
    uint32_t count;
} scree_ray_packet;

/* The same for several boxes, and quicker than one by one. A body may be visited twice. */
void SCREE_WIDE(scree_search_ray_packet)(const scree_search *search,
                                         const scree_ray_packet *ray_packet,
                                         scree_row_visitor visit);

#endif
