#include "measure/replay.h"

#include "support/support.h"

#include <math.h>
#include <stdlib.h>

/* Assumed for each doubling of the cores at each sync point: a few cache-line transfers. */
#define SYNC_MS_PER_DOUBLING 0.0005

typedef struct core {
    size_t next, end; /* the jobs left in its share */
    double busy_until;
} core;

double replay_loop(const scree_job *jobs, size_t count, size_t cores)
{
    core *team = allocate(cores, sizeof *team);
    for (size_t i = 0; i < cores; i++) {
        team[i] = (core){count * i / cores, count * (i + 1) / cores, 0};
    }
    double finish = 0;
    for (size_t done = 0; done < count; done++) {
        size_t idle = 0;
        for (size_t i = 1; i < cores; i++) {
            idle = team[i].busy_until < team[idle].busy_until ? i : idle;
        }
        size_t owner = idle;
        while (team[owner].next == team[owner].end) {
            owner = owner + 1 < cores ? owner + 1 : 0;
        }
        team[idle].busy_until += jobs[team[owner].next++].ms;
        finish = fmax(finish, team[idle].busy_until);
    }
    free(team);
    return finish;
}

bench_projection replay_step(const scree_job *jobs, size_t count, double step_ms, size_t cores)
{
    double work = 0;
    double span = 0;
    double loops = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && jobs[end].loop == jobs[first].loop) {
            work += jobs[end++].ms;
        }
        span += replay_loop(jobs + first, end - first, cores);
        loops++;
    }
    return (bench_projection){
        .work_ms = work / (double)cores,
        .wait_ms = fmax(0, span - work / (double)cores),
        .sync_ms = loops * SYNC_MS_PER_DOUBLING * log2((double)cores),
        .serial_ms = fmax(0, step_ms - work),
    };
}

double projection_ms(bench_projection projected)
{
    return projected.work_ms + projected.wait_ms + projected.sync_ms + projected.serial_ms;
}
