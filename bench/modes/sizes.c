/* Sweeps the number of bodies. */
#include "modes/modes.h"

#include "measure/machine.h"

enum { SMALL_PILE = 20000, LARGE_PILE = 1000000, LARGEST_PILE = 10000000 };

#define LARGE_OVER_SMALL_FLOOR 1.8 /* in time a body */
#define USABLE_MEMORY_SHARE 0.85   /* the rest is for the scene's description and the system */

static const size_t sizes[] = {1000,   3000,       10000,   SMALL_PILE,  100000,
                               300000, LARGE_PILE, 3000000, LARGEST_PILE};

typedef struct size_sweep {
    bench_study *study;
    const bench_entry *benchmark;
    bool running[ENGINE_COUNT]; /* an engine that dies or would not fit tries no larger world */
    double bytes_per_body[ENGINE_COUNT];
    double small_pile_ns;
} size_sweep;

static bench_row *add_size_row(const size_sweep *self, const bench_trial *trial)
{
    bench_row *row = add_row(&self->study->report, "sizes");
    set_text(row, "scene", self->benchmark->name);
    set_text(row, "engine", engine_name(trial->engine));
    set_number(row, "threads", engine_threads(trial->engine, trial->threads), 0);
    set_number(row, "size", (double)trial->bodies, 0);
    return row;
}

static void give_up(size_sweep *self, const bench_trial *trial, const char *reason)
{
    set_text(add_size_row(self, trial), "note", reason);
    self->running[trial->engine] = false;
}

static void report_size(size_sweep *self, const bench_trial *trial, const bench_outcome *outcome)
{
    const bench_timing headline = headline_timing(self->benchmark);
    const double ns = 1e6 * outcome->ms[headline] / (double)outcome->bodies;
    self->bytes_per_body[trial->engine] = outcome->peak_bytes / (double)outcome->bodies;
    bench_row *row = add_size_row(self, trial);
    set_number(row, "bodies", (double)outcome->bodies, 0);
    set_number(row, "ms", outcome->ms[headline], 4);
    set_number(row, "spread %", 100 * outcome->spread[headline], 1);
    set_number(row, "ns a body", ns, 1);
    set_number(row, "peak MB", outcome->peak_bytes / 1e6, 1);
    set_number(row, "bytes a body", self->bytes_per_body[trial->engine], 0);
    set_number(row, "escaped", outcome->quality[ESCAPED], 0);

    if (trial->engine == ENGINE_SCREE && is_standard_pile(trial, SMALL_PILE)) {
        self->small_pile_ns = ns;
    } else if (trial->engine == ENGINE_SCREE && is_standard_pile(trial, LARGE_PILE)) {
        report_target(self->study,
                      (bench_target){self->benchmark->name, "time a body at 1,000,000 / at 20,000",
                                     ns / self->small_pile_ns, LARGE_OVER_SMALL_FLOOR,
                                     .lower_is_better = true});
    }
}

static void measure_size(size_sweep *self, bench_trial planned, size_t bodies)
{
    bench_trial trials[ENGINE_COUNT];
    bench_outcome outcomes[ENGINE_COUNT];
    size_t count = 0;
    planned.bodies = bodies;
    for (planned.engine = 0; planned.engine < ENGINE_COUNT; planned.engine++) {
        const double expected_bytes = self->bytes_per_body[planned.engine] * (double)bodies;
        if (!self->running[planned.engine]) {
            continue;
        }
        if (expected_bytes > USABLE_MEMORY_SHARE * physical_memory_bytes()) {
            give_up(self, &planned, "would not fit in memory");
        } else {
            trials[count++] = planned;
        }
    }
    measure(self->study, trials, count, outcomes);
    for (size_t i = 0; i < count; i++) {
        if (outcomes[i].finished) {
            report_size(self, &trials[i], &outcomes[i]);
        } else {
            give_up(self, &trials[i], "DID NOT FINISH");
        }
    }
}

void sweep_sizes(bench_study *study, const bench_entry *benchmark)
{
    size_sweep self = {.study = study, .benchmark = benchmark};
    for (engine_id engine = 0; engine < ENGINE_COUNT; engine++) {
        self.running[engine] = study->options.engines[engine];
    }
    const bench_trial largest = plan_trial(study, benchmark, LARGEST_PILE);
    for (size_t i = 0; i < COUNT_OF(sizes) && sizes[i] < largest.bodies; i++) {
        measure_size(&self, largest, sizes[i]);
    }
    measure_size(&self, largest, largest.bodies);
    study->plot = (bench_plot){
        .table = "sizes", .x = "size", .y = "ns a body", .series = "engine", .logarithmic_y = true};
}
