/* A rank's side of its borders, within one step or shared slice. It claims its ghosts from their
 * owners, who then lend it the motions of those that it touches in each of the solver's passes. */
#ifndef SCREE_MPI_FRONTIER_H
#define SCREE_MPI_FRONTIER_H

#include "mpi/parcels.h"
#include "solver/border.h"
#include "world/stepping.h"

enum { BODIES_PER_JOB = 1024 };

typedef struct scree_frontier {
    scree_border border; /* first, so that the solver's calls lead back here */
    scree_domain *domain;
    scree_stepping *run;
    bool has_claimed;                  /* this rank has been to that delivery */
    bool has_bullets, has_fast_bodies; /* on any rank */
    bool has_joints;                   /* on any border */
    bool has_contests; /* the same: a body that several ranks touch, or that is crowded by joints */

    scree_notes bordering; /* `a` is the slot of each body that any border touches */
    scree_notes holdings,
        claims; /* this rank's claims on its ghosts, and the others' on its bodies */
    /* This rank's ghosts, and its bodies that others have; then those of each that are touched. */
    scree_shared_rows held, claimed, borrowed, lent;
    scree_turn turns[SCREE_TURNS];

    /* While a shared group takes the step again. */
    struct scree_frontier *slice;
    scree_resident *suspended; /* those of `bordering`, as they were */
} scree_frontier;

extern const scree_part_stages scree_frontier_stages;

/* Before the step. */
void scree_open_frontier(scree_frontier *frontier, scree_domain *domain);
/* One for a slice, with no ghosts yet. */
scree_frontier scree_frontier_like(const scree_frontier *frontier);

/* After a step that has failed here: goes to wherever the other ranks are waiting. */
scree_status scree_abandon_frontier(scree_frontier *frontier, scree_status status);

/* After one that has succeeded: keeps the claims, and the loads that other ranks have found. */
void scree_close_frontier(const scree_frontier *frontier);

/* In claims.c, and collective. They tell the owners what this rank's border does with its ghosts,
 * and list the bodies that are lent. The first is for a whole step. */
scree_status scree_claim_ghosts(scree_frontier *frontier);
scree_status scree_claim_members(scree_frontier *frontier);
/* Tells the other ranks what only a body's owner knows from all the claims. */
void scree_answer_claims(const scree_frontier *frontier);
/* Counts the members of a group as touched, as their slices may. */
scree_status scree_touch_members(scree_frontier *frontier, const scree_group *group);
/* In a block's job: gives its bodies the weights of their joints on all ranks. */
void scree_weigh_joints(const scree_frontier *frontier, size_t block);
/* The notes of a mail of claims. One on a body that this rank does not have has no `a`. */
scree_status scree_read_claims(scree_domain *domain, const scree_mail *mail, scree_notes *claims);

/* In groups.c: the stages of those names. */
scree_status scree_gather_across(scree_frontier *frontier, scree_group *group);
void scree_rejoin_group(scree_frontier *frontier, const scree_group *group);

/* Adds to an own body's foreign load. There must be room in `loads`. */
void scree_add_foreign_load(scree_domain *domain, uint32_t slot, const scree_load *load);

/* In levels.c, and collective: gives all islands on borders one level. */
scree_status scree_agree_on_level(scree_frontier *frontier, scree_status status);

/* In loans.c: the calls of scree_border. */
void scree_lend_motions(scree_border *border, scree_border_set set, scree_pass_kind kind);
void scree_collect_motions(scree_border *border, scree_border_set set, scree_pass_kind kind);

/* In endings.c. */
void scree_send_endings(scree_frontier *frontier);
/* Takes the paths as they now are for those that were sent. */
void scree_accept_endings(const scree_frontier *frontier);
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

/* Takes back what the borders have counted on the bodies that they touch. */
static inline void frontier_release(const scree_frontier *frontier)
{
    for (size_t i = 0; i < frontier->bordering.count; i++) {
        scree_resident *resident =
            &frontier->domain->residents.items[frontier->bordering.items[i].a];
        resident->user_count = resident->use = 0;
    }
}

#endif
