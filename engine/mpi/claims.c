/* A rank claims its ghosts from their owners, and says what its border does with each. */
#include "mpi/frontier.h"

/* A claim's `b` is its use of the ghost: these bits, and above them those of the ghost's joints
 * that the rank keeps, as their count up to CROWD and the sum of their joint_claim(). */
enum { TOUCHES = 1, JOINS = 2, COUNT_SHIFT = 2, CLAIMS_SHIFT = 4 };
enum { CROWD = 3, MOST_CLAIMS = UINT32_MAX >> CLAIMS_SHIFT };

/* ---- Joints on several ranks ----------------------------------------------------------------- */

static void add_joints(scree_resident *body, uint32_t count, uint32_t claims)
{
    body->joint_count = index_min(body->joint_count + count, CROWD);
    body->joint_claims = index_min(body->joint_claims + claims, MOST_CLAIMS);
}

static void add_kept_joints(const scree_frontier *frontier, uint32_t slot)
{
    const scree_domain *domain = frontier->domain;
    const scree_bodies *bodies = frontier->run->bodies;
    const scree_joints *joints = frontier->run->scene.joints;
    const scree_velocity *velocities = bodies->rows.velocity;
    for (uint32_t end = bodies->slots.items[slot].first_joint; end != SCREE_NONE;
         end = joints_next_end(joints, end)) {
        uint32_t other = joints_partner(joints, end);
        if (domain_keeper(domain, other, slot) == domain->post.rank) {
            add_joints(&domain->residents.items[slot], 1,
                       joint_claim(velocities[bodies_row(bodies, slot)].inverse_mass,
                                   other == SCREE_NONE
                                       ? 0
                                       : velocities[bodies_row(bodies, other)].inverse_mass));
        }
    }
}

static void weigh(const scree_frontier *frontier, uint32_t row)
{
    const scree_resident *body = frontier_resident(frontier, row);
    float *weights = frontier->run->solver->tiers->pass.split_weights;
    if (weights && body->user_count > 0 && body->joint_count == CROWD) {
        weights[row] = (float)body->joint_claims;
    }
}

void scree_weigh_joints(const scree_frontier *frontier, size_t block)
{
    if (!frontier->has_contests) {
        return;
    }
    scree_range rows = frontier->run->solver->rows_of_blocks[block].items;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        weigh(frontier, row);
    }
}

static void retake_block_of(const scree_stepping *run, uint32_t row)
{
    uint32_t block = 0;
    while (run->solver->rows_of_blocks[block].items.end <= row) {
        block++;
    }
    run->untaken[block] = true;
}

/* A joint needs its bodies' rotations followed, so their owners must think that they have one. */
static void add_foreign_joints(scree_frontier *frontier, uint32_t slot, uint32_t use)
{
    const scree_stepping *run = frontier->run;
    scree_resident *body = &frontier->domain->residents.items[slot];
    uint32_t row = bodies_row(run->bodies, slot);
    if (body->joint_count == 0) {
        add_kept_joints(frontier, slot);
    }
    add_joints(body, use >> COUNT_SHIFT & CROWD, use >> CLAIMS_SHIFT);
    frontier->has_contests |= body->joint_count == CROWD;
    if (body->joint_count == CROWD || !(run->bodies->rows.tag[row].flags & SCREE_HAS_JOINTS)) {
        run->bodies->rows.tag[row].flags |= SCREE_HAS_JOINTS;
        retake_block_of(run, row);
    }
}

/* ---- Making claims --------------------------------------------------------------------------- */

/* Counts one more rank that touches a body. */
static scree_status add_user(scree_frontier *frontier, uint32_t slot)
{
    scree_resident *resident = &frontier->domain->residents.items[slot];
    if (resident->user_count == 0) {
        resident->joint_count = resident->joint_claims = 0;
        SCREE_TRY(notes_add(&frontier->bordering, (scree_note){.a = slot},
                            domain_store(frontier->domain)));
    }
    frontier->has_contests |= ++resident->user_count > 1;
    return SCREE_OK;
}

static scree_status use_body(scree_frontier *frontier, uint32_t row, uint32_t use)
{
    scree_resident *resident = frontier_resident(frontier, row);
    SCREE_TRY(resident->use == 0 ? add_user(frontier, frontier->run->bodies->rows.tag[row].slot)
                                 : SCREE_OK);
    resident->use |= (uint8_t)use;
    return SCREE_OK;
}

static scree_status use_bodies(scree_frontier *frontier)
{
    for (uint32_t block = 0; block < frontier->run->solver->block_count; block++) {
        const scree_constraints *own = &frontier->run->reports[block].border;
        for (size_t i = 0; i < own->count; i++) {
            const scree_constraint *one = &own->items[i];
            bool joins = one->kind >= SCREE_FIRST_JOINT_KIND;
            uint32_t use = TOUCHES | (joins ? JOINS : 0U);
            frontier->has_joints |= joins;
            frontier->border.may_be_lone |= !joins && frontier->has_fast_bodies;
            frontier->border.bounces |= (one->flags & SCREE_CONSTRAINT_BOUNCES) != 0;
            SCREE_TRY(one->flags & SCREE_CONSTRAINT_ANCHORED ? SCREE_OK
                                                             : use_body(frontier, one->a, use));
            SCREE_TRY(use_body(frontier, one->b, use));
        }
    }
    return SCREE_OK;
}

static uint32_t use_of(const scree_frontier *frontier, uint32_t slot)
{
    const scree_resident *ghost = &frontier->domain->residents.items[slot];
    if (!(ghost->use & JOINS)) {
        return ghost->use;
    }
    add_kept_joints(frontier, slot);
    return ghost->use | ghost->joint_count << COUNT_SHIFT | ghost->joint_claims << CLAIMS_SHIFT;
}

static scree_status note_holdings(scree_frontier *frontier)
{
    scree_domain *domain = frontier->domain;
    scree_notes *notes = &frontier->holdings;
    SCREE_TRY(use_bodies(frontier));
    SCREE_TRY(scree_note_marked(domain, SCREE_IS_FOREIGN, SCREE_IS_FOREIGN, notes));
    size_t count = 0;
    for (size_t i = 0; i < notes->count; i++) {
        uint32_t slot = notes->items[i].a;
        uint32_t use = use_of(frontier, slot);
        if (use == 0 && domain->part.marks.items[slot] & SCREE_IS_LEAVING) {
            domain->part.marks.items[slot] |= SCREE_IS_UNCLAIMED;
        } else {
            notes->items[count++] = (scree_note){domain->residents.items[slot].rank,
                                                 SCREE_PARCEL_CLAIM, slot, use, NULL};
        }
    }
    notes->count = count;
    return SCREE_OK;
}

/* ---- Honouring them -------------------------------------------------------------------------- */

scree_status scree_read_claims(scree_domain *domain, const scree_mail *mail, scree_notes *claims)
{
    size_t place = 0;
    for (size_t i = 0; i < mail->peers.count; i++) {
        while (place < mail->peers.items[i].end) {
            const scree_parcel *parcel = mail_next(mail, &place);
            scree_note claim = {mail->peers.items[i].rank, SCREE_PARCEL_CLAIM,
                                scree_index_find(&domain->index, parcel->a), (uint32_t)parcel->b,
                                parcel};
            SCREE_TRY(notes_add(claims, claim, domain_store(domain)));
        }
    }
    return SCREE_OK;
}

/* Lists the bodies of the claims, which are in order of rank, or only those that are touched. */
static scree_status list_rows(const scree_frontier *frontier, scree_shared_rows *list,
                              const scree_notes *claims, bool only_touched)
{
    scree_arena *store = domain_store(frontier->domain);
    size_t count = 0;
    list->peers = (scree_peers){0};
    SCREE_TAKE(store, list->rows, claims->count);
    for (size_t i = 0; i < claims->count; i++) {
        const scree_note *claim = &claims->items[i];
        if (claim->b != 0 || !only_touched) {
            list->rows[count++] = bodies_row(frontier->run->bodies, claim->a);
            SCREE_TRY(peers_append(&list->peers, claim->rank, 1, store));
        }
    }
    char *room;
    SCREE_TAKE(store, room, (only_touched ? 2 : 1) * count * SCREE_LARGEST_SHARED_ITEM);
    list->out = room;
    list->in = only_touched ? room + count * SCREE_LARGEST_SHARED_ITEM : room;
    return SCREE_OK;
}

static scree_status list_ghosts(scree_frontier *frontier)
{
    SCREE_TRY(list_rows(frontier, &frontier->held, &frontier->holdings, false));
    return list_rows(frontier, &frontier->claimed, &frontier->claims, false);
}

static scree_status list_loans(scree_frontier *frontier)
{
    scree_domain *domain = frontier->domain;
    SCREE_TRY(list_rows(frontier, &frontier->borrowed, &frontier->holdings, true));
    SCREE_TRY(list_rows(frontier, &frontier->lent, &frontier->claims, true));
    frontier->turns[SCREE_COMMON_TURN] =
        (scree_turn){.borrowed = frontier->borrowed, .lent = frontier->lent};
    return SCREE_RESERVE(&domain->world->memory, &domain->loads,
                         peers_total(&frontier->lent.peers));
}

static scree_status honour_claims(scree_frontier *frontier)
{
    for (size_t i = 0; i < frontier->claims.count; i++) {
        const scree_note *claim = &frontier->claims.items[i];
        SCREE_TRY(claim->b != 0 ? add_user(frontier, claim->a) : SCREE_OK);
        if (claim->b & JOINS) {
            add_foreign_joints(frontier, claim->a, claim->b);
        }
    }
    return list_loans(frontier);
}

scree_status scree_claim_ghosts(scree_frontier *frontier)
{
    scree_domain *domain = frontier->domain;
    scree_notes *claims = &frontier->claims;
    scree_mail mail;
    frontier->has_claimed = true;
    SCREE_TRY(scree_send(domain, note_holdings(frontier), &frontier->holdings, &mail));
    SCREE_TRY(scree_read_claims(domain, &mail, claims));
    for (size_t i = 0; i < claims->count; i++) {
        if (claims->items[i].a == SCREE_NONE) {
            return scree_fail(SCREE_BAD_DATA, "rank %d holds a ghost of a body that is not here",
                              claims->items[i].rank);
        }
    }
    SCREE_TRY(SCREE_RESERVE(&domain->world->memory, &domain->claims, claims->count));
    SCREE_TRY(list_ghosts(frontier));
    return honour_claims(frontier);
}

/* In a slice both sides know the ghosts, and only their uses are sent. */
scree_status scree_claim_members(scree_frontier *frontier)
{
    scree_post *post = &frontier->domain->post;
    scree_status status = use_bodies(frontier);
    SCREE_TRY(scree_vote(post, status == SCREE_OK ? list_ghosts(frontier) : status, NULL));
    uint32_t *out = frontier->held.out;
    uint32_t *in = frontier->claimed.in;
    for (size_t i = 0; i < frontier->holdings.count; i++) {
        out[i] = frontier->holdings.items[i].b = use_of(frontier, frontier->holdings.items[i].a);
    }
    scree_swap(post, sizeof *out, &frontier->held.peers, out, &frontier->claimed.peers, in);
    for (size_t i = 0; i < frontier->claims.count; i++) {
        frontier->claims.items[i].b = in[i];
    }
    return honour_claims(frontier);
}

void scree_answer_claims(const scree_frontier *frontier)
{
    typedef struct answer {
        uint32_t user_count, joint_count, joint_claims;
    } answer;
    const scree_shared_rows *lent = &frontier->lent;
    const scree_shared_rows *borrowed = &frontier->borrowed;
    answer *out = lent->out;
    answer *in = borrowed->in;
    for (size_t i = 0; i < peers_total(&lent->peers); i++) {
        const scree_resident *body = frontier_resident(frontier, lent->rows[i]);
        out[i] = (answer){body->user_count, body->joint_count, body->joint_claims};
    }
    scree_swap(&frontier->domain->post, sizeof *out, &lent->peers, out, &borrowed->peers, in);
    for (size_t i = 0; i < peers_total(&borrowed->peers); i++) {
        scree_resident *ghost = frontier_resident(frontier, borrowed->rows[i]);
        ghost->user_count = in[i].user_count;
        ghost->joint_count = in[i].joint_count;
        ghost->joint_claims = in[i].joint_claims;
        weigh(frontier, borrowed->rows[i]);
    }
}

scree_status scree_touch_members(scree_frontier *frontier, const scree_group *group)
{
    const scree_bodies *bodies = frontier->run->bodies;
    for (uint32_t place = 0; place < group->count; place++) {
        uint32_t row = group->rows[place];
        SCREE_TRY(group_has_member(group, bodies, row) ? use_body(frontier, row, TOUCHES)
                                                       : SCREE_OK);
    }
    scree_notes *lists[] = {&frontier->holdings, &frontier->claims};
    for (int k = 0; k < 2; k++) {
        for (size_t i = 0; i < lists[k]->count; i++) {
            scree_note *claim = &lists[k]->items[i];
            claim->b |=
                group_has_member(group, bodies, bodies_row(bodies, claim->a)) ? TOUCHES : 0U;
        }
    }
    return list_loans(frontier);
}
