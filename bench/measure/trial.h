/* One engine's run of one scene, and the medians of such runs. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "measure/profile.h"
#include "measure/quality.h"

/* What a trial does besides stepping. */
typedef enum bench_activity {
    JUST_STEP,
    MOVE_A_POST,    /* before each step */
    REPLACE_BODIES, /* before each step */
    CAST_RAYS,      /* after the last step */
    /* These come after the last step too, and are for Scree alone. */
    SAVE_AND_LOAD,
    SPAWN_A_BODY,
    PASS_A_SPIKE
} bench_activity;

typedef struct bench_workload {
    const char *label; /* among the workloads of one benchmark; may be NULL */
    scene_describer *describe;
    bench_activity activity;
    double replaced_share; /* of the dynamic bodies, each step */
} bench_workload;

typedef struct bench_trial {
    const bench_workload *workload;
    engine_id engine;
    size_t bodies;
    int threads;
    int warmup, steps; /* untimed steps, then timed ones */
    bool project;      /* replays Scree's jobs on more cores; for one thread */
} bench_trial;

typedef enum bench_timing {
    TIME_STEP, /* the mean, with the edits before each step */
    TIME_EDITS,
    TIME_INSERT,
    TIME_RAYS,
    TIME_SAVE,
    TIME_LOAD,
    TIME_SPAWN,
    TIMING_COUNT
} bench_timing;

typedef struct bench_outcome {
    bool finished;
    size_t bodies; /* the dynamic ones, and posts */
    double ms[TIMING_COUNT];
    double spread[TIMING_COUNT]; /* the range over the repeats, as a share of the median */
    double peak_bytes;           /* what the engine added to the process's resident memory */
    double quality[QUANTITY_COUNT];
    bench_profile profile;
} bench_outcome;

enum { RAYS_PER_BODY = 10 };

/* Runs the trials in turn, `repeats` times over, so that a drift in the machine's speed meets them
 * all alike. Times are medians; the rest is of the repeat with the middle step time. */
void run_trials(const bench_trial *trials, size_t count, int repeats, bench_outcome *outcomes);

#endif
