/* A step's statistics. */
#include "world/stepping.h"

void scree_lap(scree_stepping *run, double *account, scree_phase next)
{
    double now = scree_clock_ms();
    *account += now - run->lap_start;
    run->lap_start = now;
    run->world->log.phase = run->depth == 0 ? next : SCREE_PHASE_CONTINUOUS;
}

void scree_lap_collision(scree_stepping *run)
{
    double wall = 0;
    scree_lap(run, &wall, SCREE_PHASE_SOLVER);
    double pair = 0;
    double collide = 0;
    double prepare = 0;
    for (uint32_t i = 0; i < run->solver->block_count; i++) {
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
static size_t estimate_traffic(const scree_world *world, size_t record_bytes, size_t batch_traffic)
{
    size_t substeps = (size_t)world->settings.substeps;
    size_t sorting = sizeof(scree_point) + sizeof(scree_velocity) + 10 * sizeof(scree_sort_item);
    size_t rows = 2 * sizeof(scree_row) + 2 * sizeof(scree_box) + 2 * sizeof(scree_row);
    size_t motions = substeps * 8 * sizeof(scree_velocity);
    return world->bodies.awake_count * (sorting + rows + motions) + 4 * record_bytes +
           batch_traffic;
}

void scree_sum_reports(scree_stepping *run)
{
    const scree_solver *solver = run->solver;
    scree_stats *stats = &run->stats;
    size_t record_bytes = 0;
    size_t joint_count = 0;
    scree_block_report *total = &run->total;
    stats->block_count = run->broadphase->tree.blocks.count;
    for (size_t i = 0; i < stats->block_count; i++) {
        total->outcome.flags |= run->reports[i].outcome.flags;
        total->outcome.moving_count += run->reports[i].outcome.moving_count;
    }
    for (const scree_block_report *own = run->reports; own < run->reports + solver->block_count;
         own++) {
        total->drowsy_count += own->drowsy_count;
        total->watched_count += own->watched_count;
        total->trouble.due |= own->trouble.due;
        total->trouble.urgent |= own->trouble.urgent;
        stats->unresolved_count += own->trouble.unresolved_count;
        stats->pair_count += own->pair_count;
        stats->kept_contact_count += own->kept_count;
        record_bytes += own->record_bytes;
        joint_count += own->block_joints.count;
    }
    scree_solver_tally tally = scree_solver_count(solver);
    stats->contact_count = tally.constraint_count - joint_count;
    stats->cross_contact_count = tally.crossing_count;
    stats->most_substeps = (int)tally.most_substeps;
    stats->refined_count = tally.refined_count;
    stats->mean_overlap = tally.overlaps.sum / (float)index_max(tally.overlaps.count, 1);
    stats->max_overlap = tally.overlaps.most;
    stats->bytes_moved = estimate_traffic(run->world, record_bytes, tally.batch_traffic);
}
