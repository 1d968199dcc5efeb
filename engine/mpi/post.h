/* The three ways in which ranks talk: votes, mail that its receivers do not expect, and swaps that
 * they do.
 *
 * No failure may leave a rank waiting. So all votes are the same collective, and a rank that has
 * failed brings its status to the next vote or delivery, where the others learn of it. Whatever
 * may fail comes before a vote, and only swaps follow one. */
#ifndef SCREE_MPI_POST_H
#define SCREE_MPI_POST_H

#include "core/arena.h"
#include "core/error.h"

#include <scree/mpi.h>

enum { SCREE_BALLOT_SIZE = 24 };

/* A vote adds up `sums`, and takes the greatest of `most`. */
typedef struct scree_ballot {
    uint64_t sums[SCREE_BALLOT_SIZE], most[SCREE_BALLOT_SIZE];
    uint64_t failure; /* the post's own */
} scree_ballot;

/* A rank, and its run of a list. */
typedef struct scree_peer {
    int rank;
    size_t first, end;
} scree_peer;

/* In rising order of rank, with no gaps between the runs. */
typedef SCREE_ARRAY(scree_peer) scree_peers;

/* The runs are of bytes, and are whole words. */
typedef struct scree_mail {
    scree_peers peers;
    char *bytes;
} scree_mail;

typedef struct scree_post {
    MPI_Comm ranks;
    int rank, size;
    MPI_Datatype ballot_type;
    MPI_Op count_ballots;
    scree_memory *memory;
    MPI_Request *requests; /* two for each rank */
    scree_peer *senders;   /* one for each */

    /* Of the public call in progress. */
    const char *call;
    scree_status outcome; /* once a vote has failed, nothing more is sent */
    scree_traffic traffic;
} scree_post;

/* Its failure is this rank's alone, since there is no way to tell the others. */
scree_status scree_post_open(scree_post *post, MPI_Comm ranks);
/* Before any delivery or swap. */
scree_status scree_post_equip(scree_post *post, scree_memory *memory);
void scree_post_unequip(scree_post *post);
void scree_post_close(scree_post *post);

/* A copy for one public call. */
scree_post scree_post_begin(const scree_post *post);

/* Gives every rank the status and the message of the first that has failed. `ballot` may be NULL.
 */
scree_status scree_vote(scree_post *post, scree_status status, scree_ballot *ballot);

/* Puts a value in two places of `most`, from which a vote shows whether all ranks gave the same. */
static inline void ballot_claim(scree_ballot *ballot, int place, uint64_t value)
{
    ballot->most[place] = value;
    ballot->most[place + 1] = ~value;
}

static inline bool ballot_is_unanimous(const scree_ballot *ballot, int place)
{
    return ballot->most[place] == ~ballot->most[place + 1];
}

/* Includes a vote. `out` is not read after a failure. `in` lives in `store`. */
scree_status scree_deliver(scree_post *post, scree_status status, const scree_mail *out,
                           scree_mail *in, scree_arena *store);

/* The runs are of items of `size` bytes, a multiple of four. */
void scree_swap(scree_post *post, size_t size, const scree_peers *receivers, const void *out,
                const scree_peers *senders, void *in);

static inline size_t peers_total(const scree_peers *peers)
{
    return peers->count > 0 ? peers->items[peers->count - 1].end : 0;
}

/* Adds to the last run, or starts one. */
static inline scree_status peers_append(scree_peers *peers, int rank, size_t count,
                                        scree_arena *store)
{
    if (peers->count == 0 || peers->items[peers->count - 1].rank != rank) {
        size_t first = peers_total(peers);
        SCREE_TRY(SCREE_EXTEND(store, peers, 1));
        peers->items[peers->count++] = (scree_peer){rank, first, first};
    }
    peers->items[peers->count - 1].end += count;
    return SCREE_OK;
}

#endif
