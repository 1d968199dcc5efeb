#include "mpi/frontier.h"

/* ---- The turns of the ranks ------------------------------------------------------------------ */

/* Opposite ends of the world count as near, since any axis may be periodic. */
static bool are_neighbours(const scree_region *a, const scree_region *b, double distance)
{
    for (int axis = 0; axis < 3; axis++) {
        bool wraps = (a->lower[axis] == -INFINITY && b->upper[axis] == INFINITY) ||
                     (b->lower[axis] == -INFINITY && a->upper[axis] == INFINITY);
        if (!wraps && (a->lower[axis] > b->upper[axis] + distance ||
                       b->lower[axis] > a->upper[axis] + distance)) {
            return false;
        }
    }
    return true;
}

/* A greedy colouring. So few ranks each have their own, for the sake of large bodies. */
void scree_deal_turns(uint8_t *turns, const scree_region *regions, int count, double distance)
{
    enum { FEW_RANKS = 16, CHOICES = SCREE_TURNS - SCREE_FIRST_TURN };
    for (int rank = 0; rank < count; rank++) {
        uint64_t taken = 0;
        for (int other = 0; other < rank; other++) {
            if (count <= FEW_RANKS || are_neighbours(&regions[rank], &regions[other], distance)) {
                taken |= 1ULL << (turns[other] - SCREE_FIRST_TURN);
            }
        }
        uint32_t choice = lowest_bit(~taken);
        turns[rank] =
            (uint8_t)(SCREE_FIRST_TURN + (choice < CHOICES ? choice : (uint32_t)rank % CHOICES));
    }
}

/* A rank that touches a usual body is within two reaches of it. The distance is rounded up to a
 * power of two, so that it seldom changes, and a run that resumes finds the same turns. */
void scree_renew_turns(scree_domain *domain, float usual_reach)
{
    int exponent;
    (void)frexpf(4 * usual_reach, &exponent);
    double distance = ldexp(1, exponent);
    if (distance != domain->turn_distance) {
        scree_deal_turns(domain->turns, domain->regions, domain->post.size, distance);
        domain->turn_distance = distance;
    }
}

/* ---- The bodies of a step -------------------------------------------------------------------- */

/* Lists those of `all` that go out, or else come in, in one turn. They get the rows and the room
 * that follow `*used` items. */
static scree_status pick_rows(const scree_frontier *frontier, scree_shared_rows *picked,
                              const scree_shared_rows *all, int turn, size_t *used)
{
    const scree_domain *domain = frontier->domain;
    size_t count = 0;
    picked->peers = (scree_peers){0};
    picked->rows += *used;
    picked->out = (char *)all->out + *used * SCREE_LARGEST_SHARED_ITEM;
    picked->in = (char *)all->in + *used * SCREE_LARGEST_SHARED_ITEM;
    for (size_t k = 0; k < all->peers.count; k++) {
        scree_peer peer = all->peers.items[k];
        int user = all == &frontier->lent ? peer.rank : domain->post.rank;
        if (turn != SCREE_COMMON_TURN && turn != domain->turns[user]) {
            continue;
        }
        for (size_t i = peer.first; i < peer.end; i++) {
            if (frontier_contests(frontier, all->rows[i]) == (turn != SCREE_COMMON_TURN)) {
                picked->rows[count++] = all->rows[i];
                SCREE_TRY(peers_append(&picked->peers, peer.rank, 1, domain_store(domain)));
            }
        }
    }
    *used += count;
    return SCREE_OK;
}

static scree_status share_masses(const scree_frontier *frontier, scree_turn *turn, bool is_own)
{
    scree_arena *store = domain_store(frontier->domain);
    const uint32_t *rows = turn->lent.rows;
    size_t count = peers_total(&turn->lent.peers);
    SCREE_TAKE(store, turn->shares, count);
    for (size_t i = 0; i < count; i++) {
        scree_resident *body = frontier_resident(frontier, rows[i]);
        body->sharer_count = is_own && body->use != 0;
    }
    for (size_t i = 0; i < count; i++) {
        frontier_resident(frontier, rows[i])->sharer_count++;
    }
    for (size_t i = 0; i < count; i++) {
        turn->shares[i] = 1 / (float)frontier_resident(frontier, rows[i])->sharer_count;
    }
    for (size_t i = 0; is_own && i < count; i++) {
        scree_resident *body = frontier_resident(frontier, rows[i]);
        if (body->use != 0 && body->sharer_count > 0) {
            body->sharer_count = 0;
            SCREE_TRY(SCREE_EXTEND(store, &turn->split, 1));
            turn->split.items[turn->split.count++] =
                (scree_split_body){.row = rows[i], .share = turn->shares[i]};
        }
    }
    return SCREE_OK;
}

static scree_status list_turns(scree_frontier *frontier)
{
    scree_arena *store = domain_store(frontier->domain);
    scree_turn blank = {0};
    size_t lent_count = 0;
    size_t borrowed_count = 0;
    SCREE_TAKE(store, blank.lent.rows, peers_total(&frontier->lent.peers));
    SCREE_TAKE(store, blank.borrowed.rows, peers_total(&frontier->borrowed.peers));
    for (int number = 0; number < SCREE_TURNS; number++) {
        scree_turn *turn = &frontier->turns[number];
        *turn = blank;
        SCREE_TRY(pick_rows(frontier, &turn->lent, &frontier->lent, number, &lent_count));
        SCREE_TRY(
            pick_rows(frontier, &turn->borrowed, &frontier->borrowed, number, &borrowed_count));
        if (number != SCREE_COMMON_TURN) {
            SCREE_TRY(share_masses(frontier, turn, number == frontier_own_turn(frontier)));
        }
    }
    return SCREE_OK;
}

scree_status scree_plan_turns(scree_frontier *frontier)
{
    return scree_vote(&frontier->domain->post, list_turns(frontier), NULL);
}
