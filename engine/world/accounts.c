/* A step's statistics. */
#include "world/stepping.h"

void scree_lap(scree_stepping *run, double *account, scree_phase next)
{
    double now = scree_clock_ms();
    *account += now - run->lap_start;
    run->lap_start = now;
    run->world->log.phase = next;
}

void scree_lap_collision(scree_stepping *run)
{
    double wall = 0;
    scree_lap(run, &wall, SCREE_PHASE_SOLVER);
    double pair = 0;
    double collide = 0;
    double prepare = 0;
    for (uint32_t i = 0; i < run->world->solver.block_count; i++) {
        pair += run->reports[i].pair_ms;
        collide += run->reports[i].collide_ms;
        prepare += run->reports[i].prepare_ms;
    }
    double share = wall / (pair + collide + prepare + 1e-9);
    run->stats.pair_ms += pair * share;
    run->stats.narrowphase_ms += collide * share;
    run->stats.solver_ms += prepare * share;
}

/* What must pass between memory and the caches if a block fits in them and the world does not. */
static size_t estimate_traffic(const scree_world *world, size_t record_bytes, size_t batch_bytes)
{
    size_t substeps = (size_t)world->settings.substeps;
    size_t sorting = sizeof(scree_point) + sizeof(scree_velocity) + 10 * sizeof(scree_sort_item);
    size_t rows = 2 * sizeof(scree_row) + 2 * sizeof(scree_box) + 2 * sizeof(scree_row);
    size_t motions = substeps * 8 * sizeof(scree_velocity);
    return world->bodies.awake_count * (sorting + rows + motions) + 4 * record_bytes +
           (1 + 2 * substeps) * batch_bytes;
}

void scree_sum_reports(scree_stepping *run)
{
    const scree_world *world = run->world;
    const scree_solver *solver = &world->solver;
    scree_stats *stats = &run->stats;
    size_t record_bytes = 0;
    size_t batch_bytes = 0;
    stats->block_count = world->broadphase.tree.blocks.count;
    for (size_t i = 0; i < stats->block_count; i++) {
        const scree_outcome *outcome = &run->reports[i].outcome;
        run->outcome.flags |= outcome->flags;
        run->outcome.moving_count += outcome->moving_count;
        run->outcome.drowsy_count += outcome->drowsy_count;
        run->outcome.watched_count += outcome->watched_count;
    }
    for (uint32_t i = 0; i < solver->block_count; i++) {
        stats->pair_count += run->reports[i].pair_count;
        stats->contact_count +=
            solver->blocks[i].constraint_count - run->reports[i].block_joints.count;
        record_bytes += run->reports[i].record_bytes;
        batch_bytes += solver->blocks[i].interior.bytes;
    }
    for (uint32_t i = 0; i < solver->stage_count; i++) {
        batch_bytes += solver->stages[i].schedule.bytes;
    }
    stats->cross_contact_count = solver->crossing_count;
    stats->bytes_moved = estimate_traffic(world, record_bytes, batch_bytes);
}
