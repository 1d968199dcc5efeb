#include "mpi/frontier.h"

#include <inttypes.h>

static scree_frontier *frontier_of(const scree_stepping *run)
{
    return ((const scree_domain *)run->bodies->part)->frontier;
}

/* ---- In a block's job ------------------------------------------------------------------------ */

static scree_status set_aside(scree_stepping *run, size_t block, scree_constraints *constraints)
{
    const scree_domain *domain = frontier_of(run)->domain;
    const scree_tag *tags = run->bodies->rows.tag;
    const uint8_t *marks = domain->part.marks.items;
    scree_arena *store = arenas_for_block(run->step.arenas, block, run->solver->block_count);
    scree_constraints aside = {0};
    size_t kept = 0;
    for (size_t i = 0; i < constraints->count; i++) {
        const scree_constraint *one = &constraints->items[i];
        uint32_t a = tags[one->a].slot;
        uint32_t b = tags[one->b].slot;
        if (!((marks[a] | marks[b]) & SCREE_IS_FOREIGN)) {
            if (kept++ != i) {
                constraints->items[kept - 1] = *one;
            }
        } else if (domain_keeper(domain, a, b) == domain->post.rank) {
            SCREE_TRY(SCREE_EXTEND(store, &aside, 1));
            aside.items[aside.count++] = *one;
        }
    }
    run->reports[block].border = aside;
    run->reports[block].foreign_count = constraints->count - kept;
    constraints->count = kept;
    return SCREE_OK;
}

/* ---- Claims ---------------------------------------------------------------------------------- */

/* Counts one more rank that touches a body, in these ways. */
static scree_status add_user(scree_frontier *frontier, uint32_t slot, uint32_t use)
{
    scree_domain *domain = frontier->domain;
    scree_stepping *run = frontier->run;
    scree_resident *resident = &domain->residents.items[slot];
    if (resident->user_count == 0) {
        domain->part.marks.items[slot] |= SCREE_IS_ON_BORDER;
        SCREE_TRY(notes_add(&frontier->bordering, (scree_note){.a = slot}, domain_store(domain)));
    }
    frontier->has_contests |= ++resident->user_count > 1;
    /* A joint needs its bodies' rotations followed, so their owners must think that they have one.
     */
    uint32_t row = bodies_row(run->bodies, slot);
    if (use & SCREE_JOINS && !(run->bodies->rows.tag[row].flags & SCREE_HAS_JOINTS)) {
        run->bodies->rows.tag[row].flags |= SCREE_HAS_JOINTS;
        uint32_t block = 0;
        while (run->solver->rows_of_blocks[block].items.end <= row) {
            block++;
        }
        run->untaken[block] = true;
    }
    return SCREE_OK;
}

static scree_status use_bodies(scree_frontier *frontier, const scree_constraint *constraint)
{
    uint32_t use = SCREE_TOUCHES | (constraint->kind >= SCREE_FIRST_JOINT_KIND ? SCREE_JOINS : 0U);
    frontier->has_joints |= (use & SCREE_JOINS) != 0;
    frontier->border.bouncy_count += (constraint->flags & SCREE_CONSTRAINT_BOUNCES) != 0;
    const uint32_t rows[] = {constraint->a, constraint->b};
    for (int side = 0; side < 2; side++) {
        uint32_t slot = frontier->run->bodies->rows.tag[rows[side]].slot;
        scree_resident *resident = &frontier->domain->residents.items[slot];
        SCREE_TRY(resident->use == 0 ? add_user(frontier, slot, 0) : SCREE_OK);
        resident->use |= (uint8_t)use;
    }
    return SCREE_OK;
}

static scree_status note_claims(scree_frontier *frontier, scree_notes *notes)
{
    scree_domain *domain = frontier->domain;
    for (uint32_t block = 0; block < frontier->run->solver->block_count; block++) {
        for (size_t i = 0; i < frontier->run->reports[block].border.count; i++) {
            SCREE_TRY(use_bodies(frontier, &frontier->run->reports[block].border.items[i]));
        }
    }
    SCREE_TRY(scree_note_marked(domain, SCREE_IS_FOREIGN, SCREE_IS_FOREIGN, notes));
    size_t count = 0;
    for (size_t i = 0; i < notes->count; i++) {
        uint32_t slot = notes->items[i].a;
        const scree_resident *resident = &domain->residents.items[slot];
        notes->items[count] =
            (scree_note){resident->rank, SCREE_PARCEL_CLAIM, slot, resident->use, NULL};
        count += resident->use != 0 || !(domain->part.marks.items[slot] & SCREE_IS_LEAVING);
    }
    notes->count = count;
    return SCREE_OK;
}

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

static scree_status honour_claims(scree_frontier *frontier, const scree_notes *own,
                                  const scree_mail *mail)
{
    scree_domain *domain = frontier->domain;
    scree_notes *claims = &frontier->claims;
    SCREE_TRY(scree_read_claims(domain, mail, claims));
    for (size_t i = 0; i < claims->count; i++) {
        const scree_note *claim = &claims->items[i];
        if (claim->a == SCREE_NONE) {
            return scree_fail(SCREE_BAD_DATA, "rank %d holds a ghost of a body that is not here",
                              claim->rank);
        }
        SCREE_TRY(claim->b != 0 ? add_user(frontier, claim->a, claim->b) : SCREE_OK);
    }
    SCREE_TRY(list_rows(frontier, &frontier->held, own, false));
    SCREE_TRY(list_rows(frontier, &frontier->borrowed, own, true));
    SCREE_TRY(list_rows(frontier, &frontier->claimed, claims, false));
    SCREE_TRY(list_rows(frontier, &frontier->lent, claims, true));
    frontier->turns[SCREE_COMMON_TURN] =
        (scree_turn){.borrowed = frontier->borrowed, .lent = frontier->lent};
    scree_memory *memory = &domain->world->memory;
    SCREE_TRY(SCREE_RESERVE(memory, &domain->claims, claims->count));
    SCREE_TRY(SCREE_RESERVE(memory, &domain->loads, peers_total(&frontier->lent.peers)));

    size_t count = 0;
    for (uint32_t block = 0; block < frontier->run->solver->block_count; block++) {
        count += frontier->run->reports[block].border.count;
    }
    SCREE_TAKE(domain_store(domain), frontier->border.constraints[SCREE_UNCONTESTED].items, count);
    return scree_retake_blocks(frontier->run);
}

/* ---- The stages ------------------------------------------------------------------------------ */

static void gather_constraints(scree_frontier *frontier)
{
    const scree_stepping *run = frontier->run;
    scree_constraint *next = frontier->border.constraints[SCREE_UNCONTESTED].items;
    for (int set = 0; set < SCREE_BORDER_SETS; set++) {
        scree_constraints *all = &frontier->border.constraints[set];
        all->items = next;
        for (uint32_t block = 0; block < run->solver->block_count; block++) {
            for (size_t i = 0; i < run->reports[block].border.count; i++) {
                scree_constraint one = run->reports[block].border.items[i];
                one.level = (uint8_t)frontier->border.level;
                if ((frontier_contests(frontier, one.a) || frontier_contests(frontier, one.b)) ==
                    set) {
                    *next++ = one;
                }
            }
        }
        all->count = (size_t)(next - all->items);
    }
}

static scree_status meet(scree_stepping *run)
{
    scree_frontier *frontier = frontier_of(run);
    scree_notes own = {0};
    scree_mail mail;
    frontier->run = run;
    frontier->has_claimed = true;
    SCREE_TRY(scree_send(frontier->domain, note_claims(frontier, &own), &own, &mail));
    SCREE_TRY(scree_agree_on_level(frontier, honour_claims(frontier, &own, &mail)));

    SCREE_TRY(frontier->has_contests ? scree_plan_turns(frontier) : SCREE_OK);
    /* Only now, as a block that is taken again has new records for its joints. */
    gather_constraints(frontier);
    run->solver->border = &frontier->border;
    return SCREE_OK;
}

static scree_status agree_to_solve(scree_border *border)
{
    return scree_vote(&((scree_frontier *)border)->domain->post, SCREE_OK, NULL);
}

static void keep_awake(void *context, scree_range slots)
{
    const scree_frontier *frontier = context;
    const scree_bodies *bodies = frontier->run->bodies;
    const uint8_t *marks = frontier->domain->part.marks.items;
    for (uint32_t slot = slots.first; slot < slots.end; slot++) {
        if (marks[slot] & SCREE_IS_SHARED) {
            uint32_t row = bodies_row(bodies, slot);
            bodies->rows.history[row].still_time = 0;
            if (marks[slot] & SCREE_IS_FOREIGN) {
                frontier->run->solver->watched.items[row] = 0;
            }
        }
    }
}

/* The solver has counted neither the border, nor the ghosts out. */
static void mend_stats(const scree_frontier *frontier)
{
    scree_stepping *run = frontier->run;
    scree_stats *stats = &run->stats;
    for (uint32_t block = 0; block < run->solver->block_count; block++) {
        stats->contact_count += run->reports[block].foreign_count;
        stats->cross_contact_count += run->reports[block].border.count;
    }
    for (size_t i = 0; i < peers_total(&frontier->held.peers); i++) {
        uint32_t flags = run->bodies->rows.tag[frontier->held.rows[i]].flags;
        stats->refined_count -= flags_level(flags) > 0;
        stats->unresolved_count -= (flags & SCREE_IS_UNRESOLVED) != 0;
    }
    scree_overlaps overlaps = scree_solver_count(run->solver).overlaps;
    for (int set = 0; set < SCREE_BORDER_SETS; set++) {
        overlaps_add(&overlaps, frontier->border.tiers[set].crossing_overlaps);
    }
    stats->mean_overlap = overlaps.sum / (float)index_max(overlaps.count, 1);
    stats->max_overlap = overlaps.most;
    frontier->domain->next_loaded_count = overlaps.count;
}

static scree_status refuse_frozen(const scree_bodies *bodies)
{
    uint32_t row = 0;
    while (!(bodies->rows.tag[row].flags & SCREE_IS_FROZEN)) {
        row++;
    }
    return scree_fail(SCREE_LIMIT_EXCEEDED,
                      "the body with the user_data %" PRIu64
                      " would leave the range of speeds or coordinates, and one rank cannot freeze "
                      "it, since static bodies are on all; destroy it or stop it",
                      bodies_slot_of(bodies, row)->user_data);
}

static scree_status settle(scree_stepping *run)
{
    scree_frontier *frontier = frontier_of(run);
    const scree_bodies *bodies = run->bodies;
    scree_send_endings(frontier);
    scree_return_loads(frontier);
    scree_parallel_ranges(run->step.team, bodies->slots.count, 1 << 14, keep_awake, frontier);
    mend_stats(frontier);
    /* The survey has made room for every body that was still. Rows may not grow now. */
    if (bodies->resting_count + run->total.drowsy_count > bodies->resting_capacity) {
        run->total.drowsy_count = 0;
    }
    return run->total.outcome.flags & SCREE_IS_FROZEN ? refuse_frozen(bodies) : SCREE_OK;
}

static scree_status agree(scree_stepping *run)
{
    scree_frontier *frontier = frontier_of(run);
    SCREE_TRY(scree_undo_passages(frontier));
    for (size_t i = 0; frontier->has_joints && i < frontier->bordering.count; i++) {
        uint32_t slot = frontier->bordering.items[i].a;
        if (run->bodies->slots.items[slot].first_joint == SCREE_NONE) {
            run->bodies->rows.tag[bodies_row(run->bodies, slot)].flags &=
                ~(uint32_t)SCREE_HAS_JOINTS;
        }
    }
    /* Rows move as the step commits. */
    for (size_t i = 0; i < peers_total(&frontier->lent.peers); i++) {
        frontier->lent.rows[i] = run->bodies->rows.tag[frontier->lent.rows[i]].slot;
    }
    return SCREE_OK;
}

/* Within the step, the domain's loops run on the step's threads. */
static scree_status in_team(scree_stepping *run, scree_status (*stage)(scree_stepping *run))
{
    scree_domain *domain = frontier_of(run)->domain;
    scree_team own = domain->team;
    domain->team = *run->step.team;
    scree_status status = stage(run);
    domain->team = own;
    return status;
}

static scree_status meet_in_team(scree_stepping *run)
{
    return in_team(run, meet);
}

static scree_status agree_in_team(scree_stepping *run)
{
    return in_team(run, agree);
}

const scree_part_stages scree_frontier_stages = {set_aside, meet_in_team, settle, agree_in_team};

/* ---- Around the step ------------------------------------------------------------------------- */

void scree_open_frontier(scree_frontier *frontier, scree_domain *domain)
{
    frontier->domain = domain;
    frontier->border = (scree_border){
        .lend = scree_lend_motions, .collect = scree_collect_motions, .agree = agree_to_solve};
    domain->frontier = frontier;
}

scree_status scree_abandon_frontier(scree_frontier *frontier, scree_status status)
{
    scree_domain *domain = frontier->domain;
    scree_mail mail;
    return frontier->has_claimed ? scree_vote(&domain->post, status, NULL)
                                 : scree_send(domain, status, NULL, &mail);
}

void scree_add_foreign_load(scree_domain *domain, uint32_t slot, const scree_load *load)
{
    uint32_t *place = &domain->residents.items[slot].load;
    if (*place >= domain->loads.count || domain->loads.items[*place].slot != slot) {
        *place = (uint32_t)domain->loads.count++;
        domain->loads.items[*place] = (scree_foreign_load){.slot = slot};
    }
    load_add(&domain->loads.items[*place].load, load);
}

void scree_close_frontier(const scree_frontier *frontier)
{
    scree_domain *domain = frontier->domain;
    domain->claims.count = frontier->claims.count;
    for (size_t i = 0; i < frontier->claims.count; i++) {
        domain->claims.items[i] = frontier->claims.items[i];
    }
    domain->loads.count = 0;
    for (size_t i = 0; i < peers_total(&frontier->lent.peers); i++) {
        scree_add_foreign_load(domain, frontier->lent.rows[i],
                               (const scree_load *)frontier->lent.in + i);
    }
    domain->loaded_count = domain->next_loaded_count;
}
