/* The stage that takes each block from its pairs to warm-started batches, in one job. */
#include "epochs/pairs.h"
#include "epochs/seats.h"
#include "islands/levels.h"
#include "world/stepping.h"

static scree_range rows_of(const scree_stepping *run, size_t index)
{
    return run->broadphase->tree.blocks.items[index].items;
}

/* Hands a block's contacts and joints to the solver. */
static scree_status take_block(scree_stepping *run, size_t index,
                               const scree_pending_contacts *contacts,
                               const scree_kept_contacts *kept, scree_arena *scratch)
{
    scree_solver *solver = run->solver;
    scree_arena *arena = arenas_for_block(run->step.arenas, index, solver->block_count);
    scree_constraints constraints;
    SCREE_TRY(
        WIDE(scree_list_constraints)(&constraints, run->bodies, contacts, run->step.dt, scratch));
    SCREE_TRY(scree_block_joints_find(&run->reports[index].block_joints, &constraints, &run->scene,
                                      rows_of(run, index), solver->tiers->pass.split_weights, arena,
                                      scratch));
    SCREE_TRY(run->part ? run->part->set_aside(run, index, &constraints) : SCREE_OK);
    return WIDE(scree_solver_take_block)(solver, (uint32_t)index, &constraints, kept, scratch,
                                         &run->untaken[index]);
}

/* Those that an epoch keeps need no narrowphase, and go to `kept` instead. */
static scree_status find_pairs(scree_stepping *run, uint32_t index, scree_pairs *pairs,
                               scree_kept_block *kept, scree_arena *links, scree_arena *scratch)
{
    scree_epoch *epoch = &run->world->epoch;
    if (run->epoch_part == SCREE_CONTINUES_EPOCH) {
        SCREE_TRY(WIDE(scree_find_loose_pairs)(pairs, epoch, &run->scene, index, scratch));
        SCREE_TRY(scree_take_seats(kept, epoch, &run->scene, index, links, scratch));
        return scree_add_calm_pairs(pairs, epoch, &run->scene, rows_of(run, index), scratch);
    }
    SCREE_TRY(WIDE(scree_find_pairs)(pairs, run->broadphase, run->bodies, &run->step,
                                     rows_of(run, index), SCREE_AWAKE_AND_STATIC, scratch));
    if (run->epoch_part == SCREE_OPENS_EPOCH) {
        scree_loosen_near_compounds(epoch, &run->scene, pairs);
    }
    return SCREE_OK;
}

static scree_status collide_block(void *context, size_t number, int worker)
{
    scree_stepping *run = context;
    scree_world *world = run->world;
    uint32_t index = (uint32_t)number;
    scree_block_report *report = &run->reports[index];
    scree_range block = rows_of(run, index);
    scree_arena *scratch = scree_arenas_scratch(&world->scratch, worker);
    scree_arena *links = arenas_for_block(run->links, index, run->solver->block_count);
    scree_pairs pairs;
    scree_pending_contacts contacts;
    scree_kept_block kept = {0};

    double start = scree_clock_ms();
    SCREE_TRY(find_pairs(run, index, &pairs, &kept, links, scratch));
    report->pair_count = pairs.others.count + kept.contacts.count;
    report->kept_count = kept.contacts.count;
    double paired = scree_clock_ms();
    report->loans =
        (scree_loans){.store = arenas_for_block(run->step.arenas, index, run->solver->block_count)};
    SCREE_TRY(
        WIDE(scree_collide_pairs)(&contacts, &run->scene, &pairs, block, scratch, &report->loans));
    SCREE_TRY(WIDE(scree_cache_contacts)(&contacts, run->bodies, block, links, scratch,
                                         &report->record_bytes));
    report->loans.links = run->bodies->rows.history[block.first].links;
    if (run->epoch_part == SCREE_CONTINUES_EPOCH) {
        scree_hand_out_kept_links(&kept, &world->epoch, &run->scene, index);
        report->record_bytes += kept.link_bytes;
    }
    double collided = scree_clock_ms();
    SCREE_TRY(take_block(run, index, &contacts, &kept.contacts, scratch));
    if (run->epoch_part == SCREE_OPENS_EPOCH && !run->untaken[index]) {
        SCREE_TRY(scree_deal_seats(&world->epoch, run->solver, index, &contacts));
    }

    report->pair_ms = paired - start;
    report->collide_ms = collided - paired;
    report->prepare_ms = scree_clock_ms() - collided;
    return SCREE_OK;
}

static size_t bodies_in_block(const void *context, size_t index)
{
    scree_range block = rows_of(context, index);
    return block.end - block.first;
}

scree_status scree_collide_blocks(scree_stepping *run)
{
    scree_world *world = run->world;
    size_t blocks = run->broadphase->tree.blocks.count;
    SCREE_TRY(scree_arenas_open_step(run->step.arenas, &world->memory, world->threads, blocks));
    if (run->depth == 0) {
        SCREE_TRY(scree_arenas_open_step(run->links, &world->memory, world->threads, blocks));
    }
    SCREE_TAKE(run->step.arenas->all.items, run->reports, blocks);
    SCREE_TAKE(run->step.arenas->all.items, run->untaken, blocks);
    SCREE_TRY(WIDE(scree_solver_begin)(run->solver, run->bodies, run->broadphase, &run->step,
                                       run->pace, &world->joints));
    scree_ready_jointed_bodies(&run->scene);
    SCREE_TRY(scree_parallel_weighted(run->step.team, run->solver->block_count, collide_block,
                                      bodies_in_block, run));
    scree_lap_collision(run);
    return SCREE_OK;
}

static scree_status retake_block(void *context, size_t index, int worker)
{
    scree_stepping *run = context;
    if (!run->untaken[index]) {
        return SCREE_OK;
    }
    scree_arena *scratch = scree_arenas_scratch(&run->world->scratch, worker);
    scree_pending_contacts contacts;
    SCREE_TRY(WIDE(scree_recover_pending)(&contacts, run->bodies, rows_of(run, index), scratch));
    SCREE_TRY(take_block(run, index, &contacts, &(scree_kept_contacts){0}, scratch));
    run->reports[index].kept_count = 0;
    SCREE_ASSERT(!run->untaken[index]);
    return SCREE_OK;
}

scree_status scree_retake_blocks(scree_stepping *run)
{
    return scree_parallel_for(run->step.team, run->solver->block_count, retake_block, run);
}
