/* A bounce is final, so one from a share of a body's mass loses energy for good. Where it can, the
 * impact stage therefore gives the whole mass to one rank in each round. The
 * others get next to none: their blows do nothing, but show that they have one for the next round.
 *
 * Only plain contacts between spheres allow that. The others work their masses out once a step. */
#include "mpi/frontier.h"

#define LEAST_SHARE 0x1p-16F

/* So many ranks that wait for a body have it in turn. More would run out of rounds, and share it.
 */
enum { MOST_IN_TURN = SCREE_BORDER_ROUNDS - 1 };

static scree_share even_share(const scree_frontier *frontier, uint32_t row)
{
    return (scree_share){.mass = 1 / (float)frontier_resident(frontier, row)->user_count};
}

static scree_status add_share(scree_frontier *frontier, uint32_t row, size_t place)
{
    const scree_resident *resident = frontier_resident(frontier, row);
    uint32_t uses = resident->use | resident->foreign_use;
    frontier->shares[place] = even_share(frontier, row);
    if (resident->user_count > 1 && uses & SCREE_BOUNCES && !(uses & SCREE_FIXES_MASS)) {
        SCREE_TRY(SCREE_EXTEND(domain_store(frontier->domain), &frontier->stakes, 1));
        frontier->stakes.items[frontier->stakes.count++] =
            (scree_stake){row, &frontier->shares[place]};
    }
    return SCREE_OK;
}

scree_status scree_list_shares(scree_frontier *frontier)
{
    size_t lent_count = peers_total(&frontier->lent.peers);
    SCREE_TAKE(domain_store(frontier->domain), frontier->shares,
               lent_count + frontier->split.count);
    for (size_t i = 0; i < lent_count; i++) {
        SCREE_TRY(add_share(frontier, frontier->lent.rows[i], i));
    }
    for (size_t i = 0; i < frontier->split.count; i++) {
        SCREE_TRY(add_share(frontier, frontier->split.items[i].row, lent_count + i));
    }
    return SCREE_OK;
}

static bool is_waiting(const scree_share *share)
{
    return share->has_struck && share->mass == LEAST_SHARE;
}

/* As the stage begins nobody knows who has a blow, and the first rank has the body. */
static void deal_round(const scree_frontier *frontier, bool is_first)
{
    const scree_stake *stakes = frontier->stakes.items;
    size_t count = frontier->stakes.count;
    for (size_t i = 0; i < count; i++) {
        scree_resident *body = frontier_resident(frontier, stakes[i].row);
        body->waiting_count = 0;
        body->is_dealt = false;
    }
    for (size_t i = 0; i < count; i++) {
        frontier_resident(frontier, stakes[i].row)->waiting_count += is_waiting(stakes[i].share);
    }
    for (size_t i = 0; i < count; i++) {
        scree_resident *body = frontier_resident(frontier, stakes[i].row);
        scree_share *share = stakes[i].share;
        if (body->waiting_count > MOST_IN_TURN) {
            share->mass = is_waiting(share) ? 1 / (float)body->waiting_count : LEAST_SHARE;
        } else if (is_first || body->waiting_count > 0) {
            bool has_turn = !body->is_dealt && (is_first || is_waiting(share));
            share->mass = has_turn ? 1 : LEAST_SHARE;
            body->is_dealt |= has_turn;
        }
    }
}

void scree_deal_shares(scree_frontier *frontier, scree_pass_kind kind)
{
    bool strikes = kind == SCREE_PASS_IMPACT;
    if (strikes) {
        deal_round(frontier, !frontier->is_striking);
    }
    for (size_t i = 0; !strikes && frontier->is_striking && i < frontier->stakes.count; i++) {
        scree_stake stake = frontier->stakes.items[i];
        *stake.share = even_share(frontier, stake.row);
    }
    frontier->is_striking = strikes;
}
