/* Who has a body when. One that the borders of several ranks touch is contested, and goes to each
 * of them in that rank's turn. Neighbours have different turns, so each has the body's whole mass
 * and its latest motion. All other bodies are lent at once, in the common turn.
 *
 * Only a large body, among many ranks, can meet several in one. They share its mass, and its owner
 * takes their mean, as for a hub. */
#ifndef SCREE_MPI_TURNS_H
#define SCREE_MPI_TURNS_H

#include "mpi/regions.h"

/* Those of the ranks follow the common one. */
enum { SCREE_COMMON_TURN, SCREE_FIRST_TURN, SCREE_TURNS = SCREE_FIRST_TURN + 32 };

/* Bodies that two ranks list in the same order. */
typedef struct scree_shared_rows {
    scree_peers peers;
    uint32_t *rows;
    void *out, *in; /* room for the largest item about each */
} scree_shared_rows;

enum { SCREE_LARGEST_SHARED_ITEM = 96 }; /* bytes */

/* A body that its owner touches in the same turn as another rank. */
typedef struct scree_split_body {
    uint32_t row;
    float share;              /* of its mass */
    scree_velocity before[3]; /* its motions, as the turn began */
} scree_split_body;

/* What one rank does in a turn. */
typedef struct scree_turn {
    scree_shared_rows borrowed, lent;
    float *shares; /* of the mass of each that is lent. NULL: all of it */
    SCREE_ARRAY(scree_split_body) split;
} scree_turn;

/* Gives each rank a turn that no other within `distance` has, as far as the turns go. */
void scree_deal_turns(uint8_t *turns, const scree_region *regions, int count, double distance);

struct scree_frontier;

/* Deals them again, if the regions or the bodies' reach have changed. */
void scree_renew_turns(scree_domain *domain, float usual_reach);

/* Collective: moves the contested bodies from the common turn to those of the ranks. */
scree_status scree_plan_turns(struct scree_frontier *frontier);

#endif
