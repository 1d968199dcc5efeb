#include "measure/profile.h"

#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

const char *phase_name(bench_phase phase)
{
    static const char *const names[PHASE_COUNT] = {
        [PHASE_BROADPHASE] = "broadphase",   [PHASE_SORT] = "broadphase: sort",
        [PHASE_TREE] = "broadphase: tree",   [PHASE_PAIRS] = "broadphase: pairs",
        [PHASE_NARROWPHASE] = "narrowphase", [PHASE_SOLVER] = "solver",
        [PHASE_CONTINUOUS] = "continuous",   [PHASE_SLEEP] = "sleep",
        [PHASE_EVENTS] = "events",           [PHASE_SERIAL] = "serial, in any phase",
    };
    return names[phase];
}

void profile_step(bench_profile *profile, const scree_world *world, int steps)
{
    const scree_stats stats = scree_world_stats(world);
    const double phase_ms[PHASE_COUNT] = {
        [PHASE_BROADPHASE] = stats.broadphase_ms,
        [PHASE_SORT] = stats.sort_ms,
        [PHASE_TREE] = stats.tree_ms,
        [PHASE_PAIRS] = stats.pair_ms,
        [PHASE_NARROWPHASE] = stats.narrowphase_ms,
        [PHASE_SOLVER] = stats.solver_ms,
        [PHASE_CONTINUOUS] = stats.continuous_ms,
        [PHASE_SLEEP] = stats.sleep_ms,
        [PHASE_EVENTS] = stats.event_ms,
        [PHASE_SERIAL] = stats.serial_ms,
    };
    for (int i = 0; i < PHASE_COUNT; i++) {
        profile->phase_ms[i] += phase_ms[i] / steps;
    }
    snprintf(profile->simd, sizeof profile->simd, "%s", stats.simd);
    profile->bytes_moved += (double)stats.bytes_moved / steps;
    profile->pairs = stats.pair_count;
    profile->contacts = stats.contact_count;
    profile->cross_contacts = stats.cross_contact_count;
    profile->kept_contacts = stats.kept_contact_count;
    profile->blocks = stats.block_count;
    profile->peak_bytes = stats.peak_memory_bytes;
    profile->sync_points = stats.sync_points;
}

void project_step(bench_profile *profile, const scree_world *world, int steps)
{
    const double step_ms = scree_world_stats(world).step_ms;
    const size_t count = scree_world_read_jobs(world, NULL, 0);
    scree_job *jobs = allocate(count, sizeof *jobs);
    scree_world_read_jobs(world, jobs, count);
    for (size_t i = 0; i < PROJECTION_COUNT; i++) {
        const bench_projection step = replay_step(jobs, count, step_ms, (size_t)1 << i);
        bench_projection *mean = &profile->projections[i];
        mean->work_ms += step.work_ms / steps;
        mean->wait_ms += step.wait_ms / steps;
        mean->sync_ms += step.sync_ms / steps;
        mean->serial_ms += step.serial_ms / steps;
    }
    free(jobs);
}
