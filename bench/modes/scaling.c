/* Sweeps the thread count: on one world (strong), and on a world that grows with it (weak). */
#include "modes/modes.h"

#include <stdlib.h>

enum {
    STRONG_BODIES = 100000,
    WEAK_DIVISOR = 5 /* a weak world has this share of the strong one's bodies for each thread */
};

#define TWO_THREAD_FLOOR 1.8

typedef struct point {
    const char *table, *scene;
    const bench_trial *trial;
    const bench_outcome *outcome, *one_thread;
} point;

/* Speed-up is in bodies a second, which serves both kinds of scaling. */
static double report_phase(bench_study *study, const point *at, const char *name, double ms,
                           double one_thread_ms)
{
    const double speed_up =
        one_thread_ms / ms * (double)at->outcome->bodies / (double)at->one_thread->bodies;
    bench_row *row = add_row(&study->report, at->table);
    set_text(row, "scene", at->scene);
    set_text(row, "engine", engine_name(at->trial->engine));
    set_number(row, "threads", at->trial->threads, 0);
    set_number(row, "bodies", (double)at->outcome->bodies, 0);
    set_text(row, "phase", name);
    set_number(row, "ms", ms, 4);
    set_number(row, "speed-up", speed_up, 2);
    set_number(row, "efficiency %", 100 * speed_up / at->trial->threads, 1);
    return speed_up;
}

static double report_point(bench_study *study, const point *at, bench_timing headline)
{
    const double speed_up =
        report_phase(study, at, "whole", at->outcome->ms[headline], at->one_thread->ms[headline]);
    bench_row *whole = &study->report.rows[study->report.row_count - 1];
    set_number(whole, "spread %", 100 * at->outcome->spread[headline], 1);
    set_number(whole, "escaped", at->outcome->quality[ESCAPED], 0);
    for (bench_phase phase = 0; phase < PHASE_SERIAL && headline == TIME_STEP; phase++) {
        const double ms = at->outcome->profile.phase_ms[phase];
        if (ms > 0) {
            report_phase(study, at, phase_name(phase), ms, at->one_thread->profile.phase_ms[phase]);
        }
    }
    return speed_up;
}

/* Each engine's trials start with its one on one thread. */
static size_t plan_sweep(const bench_study *study, bench_trial widest, bool weak,
                         bench_trial *trials)
{
    size_t count = 0;
    for (engine_id engine = 0; engine < ENGINE_COUNT; engine++) {
        const int most =
            study->options.engines[engine] ? engine_threads(engine, widest.threads) : 0;
        for (int doubled = 1; doubled < 2 * most; doubled *= 2) {
            bench_trial *trial = &trials[count++];
            *trial = widest;
            trial->engine = engine;
            trial->threads = doubled < most ? doubled : most;
            if (weak) {
                trial->bodies = widest.bodies * (size_t)trial->threads / WEAK_DIVISOR;
            }
        }
    }
    return count;
}

static double sweep(bench_study *study, const bench_entry *benchmark, bench_trial widest,
                    bench_sweep *run)
{
    const bench_trial *trials = run->trials;
    const bench_outcome *outcomes = run->outcomes;
    run->count = plan_sweep(study, widest, run->weak, run->trials);
    measure(study, trials, run->count, run->outcomes);

    double two_over_one = 0;
    point at = {.table = run->weak ? "weak scaling" : "strong scaling", .scene = benchmark->name};
    at.one_thread = outcomes;
    for (size_t i = 0; i < run->count; i++) {
        at.trial = &trials[i];
        at.outcome = &outcomes[i];
        at.one_thread = trials[i].threads == 1 ? at.outcome : at.one_thread;
        if (at.outcome->finished && at.one_thread->finished) {
            const double speed_up = report_point(study, &at, headline_timing(benchmark));
            if (trials[i].engine == ENGINE_SCREE && trials[i].threads == 2) {
                two_over_one = speed_up;
            }
        }
    }
    return two_over_one;
}

void sweep_threads(bench_study *study, const bench_entry *benchmark)
{
    const bench_trial widest = plan_trial(study, benchmark, STRONG_BODIES);
    bench_sweep *sweeps = allocate(2, sizeof *sweeps);
    sweeps[1].weak = true;
    const double two_over_one = sweep(study, benchmark, widest, &sweeps[0]);
    sweep(study, benchmark, widest, &sweeps[1]);
    if (two_over_one > 0 && is_standard_pile(&widest, STRONG_BODIES)) {
        report_target(study, (bench_target){benchmark->name, "two threads / one", two_over_one,
                                            .floor = TWO_THREAD_FLOOR});
    }
    report_scaling(study, benchmark->name, sweeps);
    free(sweeps);
    const bool rivals = has_rivals(&study->options);
    study->plot = (bench_plot){.table = "strong scaling",
                               .x = "threads",
                               .y = "speed-up",
                               .series = rivals ? "engine" : "phase",
                               .only_column = rivals ? "phase" : NULL,
                               .only_text = "whole"};
}
