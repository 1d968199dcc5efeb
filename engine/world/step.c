/* The step. Start at advance(), which names the stages in order. */
#include "continuous/doubt.h"
#include "continuous/watch.h"
#include "epochs/leashes.h"
#include "islands/levels.h"
#include "sleep/stillness.h"
#include "world/checks.h"
#include "world/stepping.h"

enum { BODIES_PER_THREAD = 384 }; /* with fewer a thread would have no block to work on */

/* Wakes what was asked to wake, sorts the awake bodies and builds their tree. If they then touch
 * sleepers, those are asked to wake and it is all done again. */
static scree_status rebuild(scree_stepping *run)
{
    scree_world *world = run->world;
    scree_broadphase *broadphase = &world->broadphase;
    SCREE_TRY(
        scree_forest_merge(&broadphase->statics, &world->bodies, run->step.team, &world->memory));
    SCREE_TRY(
        scree_forest_merge(&broadphase->sleepers, &world->bodies, run->step.team, &world->memory));
    scree_lap(run, &run->stats.tree_ms, SCREE_PHASE_BROADPHASE);
    run->epoch_part = world->epoch.age > 0 ? SCREE_CONTINUES_EPOCH : SCREE_NO_EPOCH;
    do {
        if (run->permuted) {
            scree_bodies_swap_back(&world->bodies, run->step.team);
            run->permuted = false;
        }
        if (sleep_has_unwoken(&world->sleep)) {
            run->epoch_part = SCREE_NO_EPOCH;
            SCREE_TRY(scree_sleep_wake(&world->sleep, &world->bodies, &run->step));
            scree_lap(run, &run->stats.sleep_ms, SCREE_PHASE_BROADPHASE);
        }
        SCREE_TRY(WIDE(scree_broadphase_sort)(
            broadphase, &world->bodies, &run->step,
            run->epoch_part == SCREE_NO_EPOCH ? NULL : &world->epoch.cuts));
        scree_lap(run, &run->stats.sort_ms, SCREE_PHASE_BROADPHASE);
        run->permuted = true;
        SCREE_TRY(WIDE(scree_broadphase_rebuild)(broadphase, &world->bodies, &run->step));
        scree_lap(run, &run->stats.tree_ms, SCREE_PHASE_SLEEP);
        if (broadphase->sleepers.count > world->sleep.woken_rows.count) {
            SCREE_TRY(WIDE(scree_request_wake_touched)(&world->sleep, &run->scene));
        }
        scree_lap(run, &run->stats.sleep_ms, SCREE_PHASE_NARROWPHASE);
    } while (sleep_has_unwoken(&world->sleep));
    return scree_epoch_begin_step(&world->epoch, &run->scene, &run->epoch_part);
}

/* Where islands of different levels have met, they are evened out and their blocks taken again. */
static scree_status even_levels(scree_stepping *run)
{
    uint32_t block_count = run->solver->block_count;
    if (!memchr(run->untaken, true, block_count)) {
        return SCREE_OK;
    }
    SCREE_TRY(scree_find_islands(&run->islands, &run->scene));
    SCREE_TRY(scree_merge_levels(&run->islands, &run->scene, run->untaken));
    return scree_retake_blocks(run);
}

static bool holds_review(const scree_stepping *run)
{
    return run->bodies->steps % SCREE_STEPS_PER_REVIEW == 0;
}

/* Moves a block's bodies, and finds what the later stages must do for them. */
static void finish_block(void *context, scree_range blocks)
{
    scree_stepping *run = context;
    const scree_solver *solver = run->solver;
    const scree_bodies *bodies = run->bodies;
    scree_range rows = run->broadphase->tree.blocks.items[blocks.first].items;
    scree_block_report *report = &run->reports[blocks.first];
    report->outcome = WIDE(scree_solver_finish_block)(solver, blocks.first);
    if (blocks.first >= solver->block_count) {
        return;
    }
    scree_return_points(&report->loans);
    const scree_velocity *shifts = solver->shifts.items;
    if (run->epoch_part != SCREE_NO_EPOCH) {
        scree_pay_out_leashes(&run->world->epoch, bodies, shifts, rows);
    }
    report->watched_count =
        WIDE(scree_watch_block)(&run->scene, shifts, rows, solver->watched.items);
    if (run->depth > 0) {
        report->trouble = (scree_trouble){0};
        report->drowsy_count = 0;
        return;
    }
    report->trouble = scree_block_trouble(bodies, solver->needs.items, rows, &run->step);
    report->drowsy_count =
        run->step.settings.sleeping
            ? WIDE(scree_time_stillness)(bodies, shifts, rows, &run->step, holds_review(run))
            : 0;
}

static scree_status solve(scree_stepping *run)
{
    SCREE_TRY(even_levels(run));
    SCREE_TRY(run->part ? run->part->meet(run) : SCREE_OK);
    SCREE_TRY(WIDE(scree_solver_solve)(run->solver));
    scree_parallel_ranges(run->step.team, run->broadphase->tree.blocks.count, 1, finish_block, run);
    scree_sum_reports(run);
    return run->part ? run->part->settle(run) : SCREE_OK;
}

static scree_status refine(scree_stepping *run)
{
    scree_trouble trouble = run->total.trouble;
    if (trouble.urgent || (trouble.due && holds_review(run))) {
        SCREE_TRY(scree_find_islands(&run->islands, &run->scene));
        SCREE_TRY(scree_review_levels(&run->islands, &run->scene, run->solver->needs.items,
                                      holds_review(run), run->solver->watched.items,
                                      &run->was_too_coarse));
    }
    scree_lap(run, &run->stats.solver_ms, SCREE_PHASE_CONTINUOUS);
    return SCREE_OK;
}

static void doubt_block(void *context, scree_range blocks)
{
    scree_stepping *run = context;
    scree_block_report *report = &run->reports[blocks.first];
    scree_sweeping scene = sweeping_of(run);
    scree_range rows = run->broadphase->tree.blocks.items[blocks.first].items;
    report->unsound_count = report->watched_count > 0 || run->was_too_coarse
                                ? WIDE(scree_find_unsound)(&scene, rows)
                                : 0;
}

static void put_back_block(void *context, scree_range blocks)
{
    scree_stepping *run = context;
    scree_block_report *report = &run->reports[blocks.first];
    scree_sweeping scene = sweeping_of(run);
    scree_range rows = run->broadphase->tree.blocks.items[blocks.first].items;
    report->put_back_count = report->unsound_count > 0 ? scree_put_back_block(&scene, rows) : 0;
}

static void find_unsound(scree_stepping *run)
{
    scree_sweeping scene = sweeping_of(run);
    uint32_t block_count = run->solver->block_count;
    if (run->total.outcome.flags & SCREE_IS_BULLET) {
        scree_sweep_bound_paths(&scene);
    }
    scree_parallel_ranges(run->step.team, block_count, 1, doubt_block, run);
    for (uint32_t i = 0; i < block_count; i++) {
        run->total.unsound_count += run->reports[i].unsound_count;
    }
}

static scree_status put_back(scree_stepping *run)
{
    scree_sweeping scene = sweeping_of(run);
    uint32_t block_count = run->solver->block_count;
    scree_parallel_ranges(run->step.team, block_count, 1, put_back_block, run);
    for (uint32_t i = 0; i < block_count; i++) {
        run->stats.put_back_count += run->reports[i].put_back_count;
    }
    return run->total.outcome.flags & SCREE_IS_BULLET
               ? scree_sweep_bullets(&scene, &run->stats.put_back_count)
               : SCREE_OK;
}

/* Finds the paths that were unsound, and has them taken again. What that leaves is put back. */
static scree_status sweep(scree_stepping *run)
{
    if (run->total.watched_count > 0 || run->was_too_coarse) {
        find_unsound(run);
    }
    bool any = run->total.unsound_count > 0;
    SCREE_TRY((any || run->part) && run->depth < SCREE_SLICE_DEPTH ? scree_restep(run) : SCREE_OK);
    SCREE_TRY(any ? put_back(run) : SCREE_OK);
    scree_lap(run, &run->stats.continuous_ms, SCREE_PHASE_EVENTS);
    return SCREE_OK;
}

scree_status scree_take_slice(scree_stepping *run)
{
    SCREE_TRY(WIDE(scree_broadphase_sort)(run->broadphase, run->bodies, &run->step, NULL));
    SCREE_TRY(WIDE(scree_broadphase_rebuild)(run->broadphase, run->bodies, &run->step));
    SCREE_TRY(scree_collide_blocks(run));
    SCREE_TRY(solve(run));
    SCREE_TRY(sweep(run));
    return run->part ? run->part->agree(run) : SCREE_OK;
}

static scree_status find_sleepers(scree_stepping *run)
{
    scree_world *world = run->world;
    if (run->total.drowsy_count > 0) {
        SCREE_TRY(scree_find_islands(&run->islands, &run->scene));
        SCREE_TRY(
            scree_sleep_find_sleepers(&world->sleep, &world->bodies, &run->islands, &run->step));
    }
    return SCREE_OK;
}

static scree_status advance(scree_stepping *run)
{
    SCREE_TRY(rebuild(run));
    SCREE_TRY(scree_collide_blocks(run));
    SCREE_TRY(solve(run));
    SCREE_TRY(refine(run));
    SCREE_TRY(sweep(run));
    SCREE_TRY(scree_report_meetings(run));
    SCREE_TRY(scree_report_breaks(run));
    SCREE_TRY(find_sleepers(run));
    SCREE_TRY(scree_reserve_commit(run));
    return run->part ? run->part->agree(run) : SCREE_OK;
}

static scree_status lead(void *context)
{
    scree_stepping *run = context;
    run->world->bodies.fall = run->step.gravity * run->step.dt * run->step.dt;
    query_index_note_step(&run->world->query_index);
    scree_sleep_begin_step(&run->world->sleep);
    scree_status status = advance(run);
    if (status == SCREE_OK) {
        scree_commit(run);
    } else {
        scree_roll_back(run);
    }
    scree_lap(run, &run->stats.sleep_ms, SCREE_PHASE_SLEEP);
    return status;
}

/* A small world stays on the caller's thread. */
static scree_team team_for(const scree_world *world)
{
    size_t work = world->bodies.awake_count + atomic_load(&world->sleep.requested_bodies) +
                  world->broadphase.statics.waiting.count +
                  world->broadphase.sleepers.waiting.count;
    return team_of_at_most(scree_world_team(world), work / BODIES_PER_THREAD);
}

scree_status scree_run_step(scree_world *world, float dt, const scree_part_stages *part)
{
    double start = scree_clock_ms();
    scree_loop_log *log = &world->log;
    log->phase = SCREE_PHASE_BROADPHASE;
    log->loops = log->sync_points = 0;
    log->parallel_ms = 0;
    log->jobs.count = 0;
    scree_team team = team_for(world);
    team.log = log;
    scree_stepping run = {.world = world,
                          .part = part,
                          .bodies = &world->bodies,
                          .broadphase = &world->broadphase,
                          .solver = &world->solver,
                          .links = &world->links[1],
                          .pace = world->pace,
                          .last_fall = world->bodies.fall,
                          .lap_start = start};
    run.step = (scree_step){.settings = world->settings,
                            .dt = dt,
                            .simd = world->simd,
                            .gravity = unit_gravity(&world->settings),
                            .team = &team,
                            .memory = &world->memory,
                            .scratch = &world->scratch,
                            .arenas = &world->arenas};
    run.scene = (scree_colliding){&world->bodies, &world->broadphase, &run.step, &world->joints};
    SCREE_TRY(scree_arenas_open_scratch(&world->scratch, &world->memory, team.threads));
    SCREE_TRY(scree_team_run(&team, lead, &run));

    run.stats.step_ms = scree_clock_ms() - start;
    run.stats.broadphase_ms = run.stats.sort_ms + run.stats.tree_ms + run.stats.pair_ms;
    run.stats.serial_ms = run.stats.step_ms - log->parallel_ms;
    run.stats.sync_points = log->sync_points;
    world->stats = run.stats;
    return SCREE_OK;
}

scree_status scree_world_step(scree_world *world, float dt)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_whole(world, "scree_domain_step()"));
    SCREE_TRY(scree_check_range("dt", dt, SCREE_MIN_DT, SCREE_MAX_DT));
    scree_status status = scree_explain_overload(scree_run_step(world, dt, NULL));
    return scree_explain(&world->memory, status);
}
