#include "mpi/post.h"

#include "broadphase/overload.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { ANNOUNCEMENT, CONTENTS }; /* tags */

/* Messages are counted in these, so that one may hold 8 GB. */
#define WORD MPI_UINT32_T
enum { WORD_SIZE = 4 };

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature */
static void count_ballots(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int k = 0; k < *count; k++) {
        const scree_ballot *one = (const scree_ballot *)in + k;
        scree_ballot *all = (scree_ballot *)out + k;
        for (int i = 0; i < SCREE_BALLOT_SIZE; i++) {
            all->sums[i] += one->sums[i];
            all->most[i] = one->most[i] > all->most[i] ? one->most[i] : all->most[i];
        }
        all->failure = one->failure > all->failure ? one->failure : all->failure;
    }
}

scree_status scree_post_open(scree_post *post, MPI_Comm ranks)
{
    int has_started;
    int has_ended;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (!has_started || has_ended) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "MPI is not running; call this between MPI_Init_thread and MPI_Finalize");
    }
    int is_between_groups = 0;
    if (ranks != MPI_COMM_NULL) {
        MPI_Comm_test_inter(ranks, &is_between_groups);
    }
    if (ranks == MPI_COMM_NULL || is_between_groups) {
        return scree_fail(SCREE_INVALID_ARGUMENT, "ranks is %s; it must be an intracommunicator",
                          is_between_groups ? "an intercommunicator" : "MPI_COMM_NULL");
    }
    *post = (scree_post){.call = scree_this_call()->call};
    MPI_Comm_dup(ranks, &post->ranks);
    /* A message that is lost cannot be made up for, whatever the caller does about its own. */
    MPI_Comm_set_errhandler(post->ranks, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(post->ranks, &post->rank);
    MPI_Comm_size(post->ranks, &post->size);
    MPI_Type_contiguous(sizeof(scree_ballot) / sizeof(uint64_t), MPI_UINT64_T, &post->ballot_type);
    MPI_Type_commit(&post->ballot_type);
    MPI_Op_create(count_ballots, true, &post->count_ballots);
    return SCREE_OK;
}

static size_t equipment_size(const scree_post *post)
{
    return (size_t)post->size * (sizeof(scree_peer) + 2 * sizeof(MPI_Request));
}

scree_status scree_post_equip(scree_post *post, scree_memory *memory)
{
    post->memory = memory;
    post->senders = scree_allocate(memory, equipment_size(post));
    if (!post->senders) {
        return SCREE_OUT_OF_MEMORY;
    }
    post->requests = (MPI_Request *)(post->senders + post->size);
    return SCREE_OK;
}

void scree_post_unequip(scree_post *post)
{
    scree_release(post->memory, post->senders, equipment_size(post));
}

void scree_post_close(scree_post *post)
{
    MPI_Op_free(&post->count_ballots);
    MPI_Type_free(&post->ballot_type);
    MPI_Comm_free(&post->ranks);
}

scree_post scree_post_begin(const scree_post *post)
{
    scree_post copy = *post;
    copy.call = scree_this_call()->call;
    copy.outcome = SCREE_OK;
    copy.traffic = (scree_traffic){0};
    return copy;
}

/* ---- Votes ----------------------------------------------------------------------------------- */

static scree_status share_failure(scree_post *post, scree_status status, int rank)
{
    struct {
        scree_status status;
        char cause[SCREE_MESSAGE_CAPACITY];
    } failure = {0};
    if (rank == post->rank) {
        failure.status = scree_explain_overload(status);
        if (post->memory && scree_last_error().status != status) {
            (void)scree_explain(post->memory, status);
        }
        const char *message = scree_last_error().message;
        const char *after_call = strstr(message, ": ");
        (void)snprintf(failure.cause, sizeof failure.cause, "%s",
                       after_call ? after_call + 2 : message);
    }
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, rank, post->ranks);
    post->outcome = failure.status;
    return scree_fail(failure.status, "on rank %d, %s", rank, failure.cause);
}

scree_status scree_vote(scree_post *post, scree_status status, scree_ballot *ballot)
{
    /* Other public calls may have been made on the way. */
    scree_this_call()->call = post->call;
    if (post->outcome != SCREE_OK) {
        return post->outcome;
    }
    scree_ballot blank = {0};
    ballot = ballot ? ballot : &blank;
    ballot->failure = status == SCREE_OK ? 0 : (uint64_t)(post->size - post->rank);
    MPI_Allreduce(MPI_IN_PLACE, ballot, 1, post->ballot_type, post->count_ballots, post->ranks);
    post->traffic.collective_count++;
    return ballot->failure == 0 ? SCREE_OK
                                : share_failure(post, status, post->size - (int)ballot->failure);
}

/* ---- Messages -------------------------------------------------------------------------------- */

static void count_round(scree_post *post, size_t message_count, size_t byte_count)
{
    scree_traffic *traffic = &post->traffic;
    traffic->round_count++;
    traffic->message_count += message_count;
    traffic->byte_count += byte_count;
    traffic->neighbour_count = size_max(traffic->neighbour_count, message_count);
}

void scree_swap(scree_post *post, size_t size, const scree_peers *receivers, const void *out,
                const scree_peers *senders, void *in)
{
    int count = 0;
    for (size_t i = 0; i < senders->count; i++) {
        scree_peer peer = senders->items[i];
        MPI_Irecv((char *)in + peer.first * size, (int)((peer.end - peer.first) * size / WORD_SIZE),
                  WORD, peer.rank, CONTENTS, post->ranks, &post->requests[count++]);
    }
    for (size_t i = 0; i < receivers->count; i++) {
        scree_peer peer = receivers->items[i];
        MPI_Isend((const char *)out + peer.first * size,
                  (int)((peer.end - peer.first) * size / WORD_SIZE), WORD, peer.rank, CONTENTS,
                  post->ranks, &post->requests[count++]);
    }
    if (count > 0) {
        MPI_Waitall(count, post->requests, MPI_STATUSES_IGNORE);
        count_round(post, receivers->count, peers_total(receivers) * size);
    }
}

static int by_rank(const void *a, const void *b)
{
    return ((const scree_peer *)a)->rank - ((const scree_peer *)b)->rank;
}

/* Tells each receiver its run, and returns the count of senders. No rank knows who will write to
 * it, so it listens until all have been heard: Hoefler's nonblocking consensus. */
static size_t announce(scree_post *post, const scree_peers *receivers)
{
    for (size_t i = 0; i < receivers->count; i++) {
        MPI_Issend(&receivers->items[i], sizeof(scree_peer), MPI_BYTE, receivers->items[i].rank,
                   ANNOUNCEMENT, post->ranks, &post->requests[i]);
    }
    size_t count = 0;
    MPI_Request barrier = MPI_REQUEST_NULL;
    for (int is_heard = false, all_are = false; !all_are;) {
        int has_come;
        MPI_Status letter;
        MPI_Iprobe(MPI_ANY_SOURCE, ANNOUNCEMENT, post->ranks, &has_come, &letter);
        if (has_come) {
            MPI_Recv(&post->senders[count], sizeof(scree_peer), MPI_BYTE, letter.MPI_SOURCE,
                     ANNOUNCEMENT, post->ranks, MPI_STATUS_IGNORE);
            post->senders[count++].rank = letter.MPI_SOURCE;
        } else if (is_heard) {
            MPI_Test(&barrier, &all_are, MPI_STATUS_IGNORE);
        } else {
            MPI_Testall((int)receivers->count, post->requests, &is_heard, MPI_STATUSES_IGNORE);
            if (is_heard) {
                MPI_Ibarrier(post->ranks, &barrier);
            }
        }
    }
    count_round(post, receivers->count, receivers->count * sizeof(scree_peer));
    post->traffic.collective_count++;
    qsort(post->senders, count, sizeof *post->senders, by_rank);
    return count;
}

static scree_status make_room(const scree_post *post, size_t sender_count, scree_mail *in,
                              scree_arena *store)
{
    for (size_t i = 0; i < sender_count; i++) {
        scree_peer sender = post->senders[i];
        if ((sender.end - sender.first) / WORD_SIZE > INT_MAX) {
            return scree_fail(SCREE_LIMIT_EXCEEDED,
                              "%zu bytes would come from rank %d in one step, and a message holds "
                              "8 GB; make the bodies on more ranks",
                              sender.end - sender.first, sender.rank);
        }
        SCREE_TRY(peers_append(&in->peers, sender.rank, sender.end - sender.first, store));
    }
    SCREE_TAKE(store, in->bytes, peers_total(&in->peers));
    return SCREE_OK;
}

scree_status scree_deliver(scree_post *post, scree_status status, const scree_mail *out,
                           scree_mail *in, scree_arena *store)
{
    *in = (scree_mail){0};
    if (post->outcome != SCREE_OK) {
        return post->outcome;
    }
    size_t sender_count = announce(post, status == SCREE_OK ? &out->peers : &(scree_peers){0});
    status = status == SCREE_OK ? make_room(post, sender_count, in, store) : status;
    SCREE_TRY(scree_vote(post, status, NULL));
    scree_swap(post, 1, &out->peers, out->bytes, &in->peers, in->bytes);
    return SCREE_OK;
}
