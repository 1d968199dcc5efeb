/* The kinds of study. Each runs trials and adds tables to one report. */
#ifndef BENCH_MODES_H
#define BENCH_MODES_H

#include "modes/catalogue.h"
#include "modes/options.h"

typedef struct bench_study {
    bench_options options;
    bench_report report;
    bench_plot plot; /* of its main table */
    bool broken;     /* a trial died, or gave a wrong answer */
    bool missed;     /* Scree failed a gate or missed a floor */
} bench_study;

void compare_engines(bench_study *study, const bench_entry *benchmark);
void sweep_threads(bench_study *study, const bench_entry *benchmark);
void sweep_sizes(bench_study *study, const bench_entry *benchmark);
void replay_schedule(bench_study *study, const bench_entry *benchmark);
void compare_broadphases(bench_study *study);
void time_rollback(bench_study *study);
void time_pour(bench_study *study);

/* What follows is shared by the studies. */

/* Those of the report: the machine and the build. */
void note_facts(bench_study *study, const char *commit, const char *build);

/* The first workload on Scree, as the options set it. `bodies` is the default count. */
bench_trial plan_trial(const bench_study *study, const bench_entry *benchmark, size_t bodies);

/* Runs the trials, and notes the SIMD path and any trial that died or lost a body. */
void measure(bench_study *study, const bench_trial *trials, size_t count, bench_outcome *outcomes);

/* Whether the trial is of the balls, at that count and their standard steps. */
bool is_standard_pile(const bench_trial *trial, size_t bodies);

enum { MOST_THREAD_COUNTS = 11 }; /* 1, 2, 4 ... 1,024 */

/* Each engine's trials, from one thread up. */
typedef struct bench_sweep {
    bool weak; /* the world grows with the threads */
    bench_trial trials[ENGINE_COUNT * MOST_THREAD_COUNTS];
    bench_outcome outcomes[ENGINE_COUNT * MOST_THREAD_COUNTS];
    size_t count;
} bench_sweep;

/* Adds the closing tables of --scaling, from its strong and its weak sweep. */
void report_scaling(bench_study *study, const char *scene, const bench_sweep sweeps[2]);

typedef struct bench_target {
    const char *scene, *label;
    double measured;
    double floor, goal; /* 0: none */
    bool lower_is_better;
    const char *not_judged; /* why the floor does not apply; NULL if it does */
    const char *note;       /* may be NULL */
} bench_target;

void report_target(bench_study *study, bench_target target);

#endif
