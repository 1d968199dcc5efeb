#include "measure/replay.h"

#include "core/shares.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

/* Assumed for a cache line to pass between two cores: about that between two chiplets. */
#define TRANSFER_MS 0.0001

typedef struct core {
    uint32_t home, share; /* the one that it started on, and the one that it is on */
    uint32_t uncounted;   /* the jobs that it has run there */
    double clock;         /* infinite once it has left the loop */
} core;

typedef struct tree_node {
    uint32_t done;
    double busy_until; /* cores take turns at its counter */
} tree_node;

typedef struct replay {
    const scree_job *jobs;
    scree_shares shares;
    double transfer_ms;
    uint32_t cursors[SCREE_MAX_SHARES];
    tree_node nodes[SCREE_SHARE_NODES];
    uint32_t unclaimed;
} replay;

static size_t recorded_weight(const void *jobs, size_t index)
{
    return ((const scree_job *)jobs)[index].weight;
}

static bool has_jobs(const replay *self, uint32_t share)
{
    return share < self->shares.count &&
           self->cursors[share] < shares_start(self->shares, 0, share + 1);
}

static void count_done(replay *self, core *worker)
{
    uint32_t jobs = worker->uncounted;
    for (uint32_t level = 1; level <= self->shares.height && jobs > 0; level++) {
        const uint32_t index = worker->share >> SCREE_BRANCH_BITS * level;
        tree_node *node = &self->nodes[shares_node_index(level, index)];
        worker->clock = fmax(worker->clock, node->busy_until) + self->transfer_ms;
        node->busy_until = worker->clock;
        node->done += jobs;
        jobs = node->done == shares_jobs_under(self->shares, level, index) ? node->done : 0;
    }
    worker->uncounted = 0;
}

/* Moves on to the nearest share with a job. It reads each cursor on the way, but passes over a
 * whole node that is not its own for the price of reading that node's mark. */
static void find_share(replay *self, core *worker)
{
    uint32_t distance = worker->share ^ worker->home;
    const uint32_t from = distance;
    while (!has_jobs(self, worker->home ^ distance)) {
        distance++;
    }
    for (uint32_t at = from; at < distance;) {
        uint32_t stride = 1;
        while (at > 0 && at % (stride * SCREE_BRANCHES) == 0 &&
               at + stride * SCREE_BRANCHES <= distance) {
            stride *= SCREE_BRANCHES;
        }
        at += stride;
        worker->clock += (worker->home ^ at) < self->shares.count ? self->transfer_ms : 0;
    }
    worker->share = worker->home ^ distance;
}

static void advance(replay *self, core *worker)
{
    if (has_jobs(self, worker->share)) {
        const uint32_t index =
            shares_job_at(self->shares, worker->share, self->cursors[worker->share]++,
                          recorded_weight, self->jobs);
        /* A cursor stays with its owner from one claim to the next. */
        const bool fetched = worker->uncounted++ == 0 || worker->share != worker->home;
        worker->clock += self->jobs[index].ms + (fetched ? self->transfer_ms : 0);
        self->unclaimed--;
    } else if (worker->uncounted > 0) {
        count_done(self, worker);
    } else if (self->unclaimed > 0) {
        find_share(self, worker);
    } else {
        worker->clock = INFINITY;
    }
}

double replay_loop(const scree_job *jobs, size_t count, size_t cores, double transfer_ms)
{
    const uint32_t threads = (uint32_t)cores;
    replay self = {.jobs = jobs,
                   .shares = shares_for((uint32_t)count, threads),
                   .transfer_ms = count > 1 && cores > 1 ? transfer_ms : 0,
                   .unclaimed = (uint32_t)count};
    for (uint32_t share = 0; share < self.shares.count; share++) {
        self.cursors[share] = shares_start(self.shares, 0, share);
    }
    core *team = allocate(cores, sizeof *team);
    size_t employed = 0;
    for (uint32_t worker = 0; worker < threads; worker++) {
        if (shares_employ(self.shares, worker, threads)) {
            /* The leader takes the announcement's line to write it, and then the others read it. */
            const uint32_t home = shares_home(self.shares, worker, threads);
            team[employed++] = (core){home, home, 0, (worker == 0 ? 1 : 2) * self.transfer_ms};
        }
    }
    const tree_node *root = &self.nodes[shares_node_index(self.shares.height, 0)];
    while (root->done < count) {
        core *earliest = team;
        for (core *other = team + 1; other < team + employed; other++) {
            earliest = other->clock < earliest->clock ? other : earliest;
        }
        advance(&self, earliest);
    }
    free(team);
    return root->busy_until + self.transfer_ms;
}

bench_projection replay_step(const scree_job *jobs, size_t count, double step_ms, size_t cores)
{
    double work = 0;
    double free_span = 0; /* if cores talked in no time */
    double span = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && jobs[end].loop == jobs[first].loop) {
            work += jobs[end++].ms;
        }
        free_span += replay_loop(jobs + first, end - first, cores, 0);
        span += replay_loop(jobs + first, end - first, cores, TRANSFER_MS);
    }
    return (bench_projection){
        .work_ms = work / (double)cores,
        .wait_ms = fmax(0, free_span - work / (double)cores),
        .sync_ms = fmax(0, span - free_span),
        .serial_ms = fmax(0, step_ms - work),
    };
}

double projection_ms(bench_projection projected)
{
    return projected.work_ms + projected.wait_ms + projected.sync_ms + projected.serial_ms;
}
