/* Projects a step onto more cores by replaying the jobs that it ran on one. */
#ifndef BENCH_REPLAY_H
#define BENCH_REPLAY_H

#include <scree/scree.h>

/* The parts of a projected step. They add up to its time. */
typedef struct bench_projection {
    double work_ms;   /* in jobs, for the average core */
    double wait_ms;   /* until the last job of a loop ends, for the average core */
    double sync_ms;   /* for the cache lines that start, share out and end the loops */
    double serial_ms; /* outside all jobs */
} bench_projection;

/* Runs one loop by the engine's rules in core/shares.h, and returns when its leader sees it end.
 * Each cache line that passes between two cores takes `transfer_ms`. */
double replay_loop(const scree_job *jobs, size_t count, size_t cores, double transfer_ms);

/* The jobs are in order of their loops, and `step_ms` is the step's time on one thread. */
bench_projection replay_step(const scree_job *jobs, size_t count, double step_ms, size_t cores);

double projection_ms(bench_projection projected);

#endif
