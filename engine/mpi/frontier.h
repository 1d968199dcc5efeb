/* A rank's side of its borders, within one step. It claims its ghosts from their owners, who then
 * lend it the motions of those that it touches in each of the solver's passes. */
#ifndef SCREE_MPI_FRONTIER_H
#define SCREE_MPI_FRONTIER_H

#include "mpi/parcels.h"
#include "solver/border.h"
#include "world/stepping.h"

typedef struct scree_frontier {
    scree_border border; /* first, so that the solver's calls lead back here */
    scree_domain *domain;
    scree_stepping *run;
    bool has_claimed;  /* this rank has been to that delivery */
    bool has_joints;   /* on any border */
    bool has_bullets;  /* on any rank */
    bool has_contests; /* the same */

    scree_notes bordering; /* `a` is the slot of each body that any border touches */
    scree_notes claims;
    /* This rank's ghosts, and its bodies that others have; then those of each that are touched. */
    scree_shared_rows held, claimed, borrowed, lent;
    scree_turn turns[SCREE_TURNS];
} scree_frontier;

extern const scree_part_stages scree_frontier_stages;

/* Before the step. */
void scree_open_frontier(scree_frontier *frontier, scree_domain *domain);

/* After a step that has failed here: goes to wherever the other ranks are waiting. */
scree_status scree_abandon_frontier(scree_frontier *frontier, scree_status status);

/* After one that has succeeded: keeps the claims, and the loads that other ranks have found. */
void scree_close_frontier(const scree_frontier *frontier);

/* The notes of a mail of claims. One on a body that this rank does not have has no `a`. */
scree_status scree_read_claims(scree_domain *domain, const scree_mail *mail, scree_notes *claims);

/* Adds to an own body's foreign load. There must be room in `loads`. */
void scree_add_foreign_load(scree_domain *domain, uint32_t slot, const scree_load *load);

/* In levels.c, and collective: gives all islands on borders one level. */
scree_status scree_agree_on_level(scree_frontier *frontier, scree_status status);

/* In loans.c: the calls of scree_border, and what follows the last of them. */
void scree_lend_motions(scree_border *border, scree_border_set set, scree_pass_kind kind);
void scree_collect_motions(scree_border *border, scree_border_set set, scree_pass_kind kind);
void scree_send_endings(scree_frontier *frontier);
void scree_return_loads(scree_frontier *frontier);
/* Whether a sweep has changed a path that matters to another rank since the endings were sent. */
bool scree_has_stale_endings(const scree_frontier *frontier);
/* Has the owners put their bodies back as far as any rank has put a ghost of them. */
void scree_return_stops(scree_frontier *frontier);

/* In passages.c, and collective: the step's last vote, and what the sweep has left to do. */
scree_status scree_undo_passages(scree_frontier *frontier);

static inline scree_resident *frontier_resident(const scree_frontier *frontier, uint32_t row)
{
    return &frontier->domain->residents.items[frontier->run->bodies->rows.tag[row].slot];
}

static inline bool frontier_contests(const scree_frontier *frontier, uint32_t row)
{
    return frontier_resident(frontier, row)->user_count > 1;
}

static inline int frontier_own_turn(const scree_frontier *frontier)
{
    return frontier->domain->turns[frontier->domain->post.rank];
}

#endif
