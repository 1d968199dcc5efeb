#include "mpi/frontier.h"

#include "solver/joints/trees.h"

#include <inttypes.h>

static scree_frontier *frontier_of(const scree_stepping *run)
{
    scree_frontier *frontier = ((const scree_domain *)run->bodies->part)->frontier;
    for (uint32_t depth = 0; depth < run->depth; depth++) {
        frontier = frontier->slice;
    }
    return frontier;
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
        uint32_t foreign = (marks[a] | marks[b]) & SCREE_IS_FOREIGN;
        bool keeps = !foreign || domain_keeper(domain, a, b) == domain->post.rank;
        /* A ghost that is a stand-in needs no loan. */
        if (keeps && one->flags & SCREE_CONSTRAINT_ANCHORED) {
            foreign = marks[b] & SCREE_IS_FOREIGN;
        }
        if (!foreign) {
            if (kept++ != i) {
                constraints->items[kept - 1] = *one;
            }
        } else if (keeps) {
            SCREE_TRY(SCREE_EXTEND(store, &aside, 1));
            aside.items[aside.count++] = *one;
        }
    }
    run->reports[block].border = aside;
    run->reports[block].foreign_count = constraints->count - kept;
    constraints->count = kept;
    scree_weigh_joints(frontier_of(run), block);
    return SCREE_OK;
}

static bool meets_border(const scree_domain *domain, const scree_joint_def *def)
{
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t slot = joint_body(def, side);
        if (slot != SCREE_NONE && domain->residents.items[slot].user_count > 0) {
            return true;
        }
    }
    return false;
}

/* A tree of joints is solved directly only if it bears its load alone. Its block cannot tell that
 * of one that a border touches, whose other joints and contacts may be on another rank. */
static void drop_bordering_trees(void *context, scree_range blocks)
{
    const scree_frontier *frontier = context;
    const scree_block_joints *joints = &frontier->run->reports[blocks.first].block_joints;
    for (uint32_t i = 0; i < joints->count; i++) {
        const scree_joint_record *record = &joints->records[i];
        if (record->in_tree && meets_border(frontier->domain, &record->joint->def)) {
            *record->in_tree->tree = (scree_joint_tree){0};
        }
    }
    for (uint32_t i = 0; i < joints->count; i++) {
        scree_joint_record *record = &joints->records[i];
        if (record->in_tree && record->in_tree->tree->count == 0) {
            record->in_tree = NULL;
        }
    }
}

/* ---- The stages ------------------------------------------------------------------------------ */

static scree_constraints *list_for(scree_frontier *frontier, const scree_constraint *one)
{
    if (one->flags & SCREE_CONSTRAINT_ANCHORED) {
        return &frontier->border.anchored;
    }
    bool is_contested = frontier->has_contests && (frontier_contests(frontier, one->a) ||
                                                   frontier_contests(frontier, one->b));
    return &frontier->border.constraints[is_contested ? SCREE_CONTESTED : SCREE_UNCONTESTED];
}

/* The first list has room for them all. */
static void gather_constraints(scree_frontier *frontier)
{
    const scree_stepping *run = frontier->run;
    scree_border *border = &frontier->border;
    scree_constraints *lists[] = {&border->constraints[SCREE_UNCONTESTED],
                                  &border->constraints[SCREE_CONTESTED], &border->anchored};
    scree_constraint *next = lists[0]->items;
    scree_constraint *end = next + lists[0]->capacity;
    for (size_t k = 0; k < sizeof lists / sizeof(scree_constraints *) && next < end; k++) {
        lists[k]->items = next;
        for (uint32_t block = 0; block < run->solver->block_count; block++) {
            const scree_constraints *own = &run->reports[block].border;
            for (size_t i = 0; i < own->count; i++) {
                if (list_for(frontier, &own->items[i]) == lists[k]) {
                    *next = own->items[i];
                    next++->level = (uint8_t)border->level;
                }
            }
        }
        lists[k]->count = (size_t)(next - lists[k]->items);
    }
}

static scree_status reserve_constraints(scree_frontier *frontier)
{
    scree_constraints *all = &frontier->border.constraints[SCREE_UNCONTESTED];
    for (uint32_t block = 0; block < frontier->run->solver->block_count; block++) {
        all->capacity += frontier->run->reports[block].border.count;
    }
    SCREE_TAKE(domain_store(frontier->domain), all->items, all->capacity);
    return SCREE_OK;
}

static scree_status meet(scree_stepping *run)
{
    scree_frontier *frontier = frontier_of(run);
    frontier->run = run;
    scree_status status =
        run->depth == 0 ? scree_claim_ghosts(frontier) : scree_claim_members(frontier);
    status = status == SCREE_OK ? scree_retake_blocks(run) : status;
    SCREE_TRY(scree_agree_on_level(frontier,
                                   status == SCREE_OK ? reserve_constraints(frontier) : status));
    if (frontier->has_contests) {
        scree_answer_claims(frontier);
        SCREE_TRY(scree_plan_turns(frontier));
    }
    /* Only now, as a block that is taken again has new records for its joints. */
    gather_constraints(frontier);
    if (frontier->bordering.count > 0 && run->scene.joints->count > 0) {
        scree_parallel_ranges(run->step.team, run->solver->block_count, 1, drop_bordering_trees,
                              frontier);
    }
    run->solver->border = &frontier->border;
    return SCREE_OK;
}

/* No rank can have failed since the last vote. */
static uint64_t sum_over_ranks(scree_border *border, uint64_t count)
{
    scree_ballot ballot = {.sums[0] = count};
    (void)scree_vote(&((scree_frontier *)border)->domain->post, SCREE_OK, &ballot);
    return ballot.sums[0];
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
    if (run->depth == 0) {
        scree_parallel_ranges(run->step.team, bodies->slots.count, 1 << 14, keep_awake, frontier);
        mend_stats(frontier);
    }
    /* The survey has made room for every body that was still. Rows may not grow now. */
    if (bodies->resting_count + run->total.drowsy_count > bodies->resting_capacity) {
        run->total.drowsy_count = 0;
    }
    return run->total.outcome.flags & SCREE_IS_FROZEN ? refuse_frozen(bodies) : SCREE_OK;
}

static scree_status gather(scree_stepping *run, scree_group *group)
{
    return scree_gather_across(frontier_of(run), group);
}

static void rejoin(scree_stepping *run, const scree_group *group)
{
    scree_rejoin_group(frontier_of(run), group);
}

/* The next begins with the same ghosts, where their owners have them. */
static void end_slice(scree_frontier *frontier)
{
    scree_send_endings(frontier);
    frontier_release(frontier);
    scree_frontier next = scree_frontier_like(frontier);
    next.holdings = frontier->holdings;
    next.claims = frontier->claims;
    *frontier = next;
}

static void end_step(scree_frontier *frontier)
{
    const scree_stepping *run = frontier->run;
    scree_return_loads(frontier);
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
}

static scree_status agree(scree_stepping *run)
{
    scree_frontier *frontier = frontier_of(run);
    SCREE_TRY(scree_undo_passages(frontier));
    (run->depth > 0 ? end_slice : end_step)(frontier);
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

const scree_part_stages scree_frontier_stages = {set_aside, meet_in_team, settle,
                                                 gather,    rejoin,       agree_in_team};

/* ---- Around the step ------------------------------------------------------------------------- */

void scree_open_frontier(scree_frontier *frontier, scree_domain *domain)
{
    frontier->domain = domain;
    frontier->border = (scree_border){.lend = scree_lend_motions,
                                      .collect = scree_collect_motions,
                                      .sum = sum_over_ranks,
                                      .agree = agree_to_solve};
}

scree_frontier scree_frontier_like(const scree_frontier *frontier)
{
    scree_frontier like = {.has_bullets = frontier->has_bullets,
                           .has_fast_bodies = frontier->has_fast_bodies};
    scree_open_frontier(&like, frontier->domain);
    return like;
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
