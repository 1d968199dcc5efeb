/* The benchmark program: reads the options, runs one study and prints its report. */
#include "commit.h"
#include "modes/modes.h"

#include <stdlib.h>

static void run_study(bench_study *study)
{
    const bench_entry *chosen = study->options.benchmark;
    switch (study->options.mode) {
    case MODE_COMPARE:
        for (const bench_entry *at = benchmarks; at < benchmarks + benchmark_count; at++) {
            if (!chosen || at == chosen) {
                compare_engines(study, at);
            }
        }
        break;
    case MODE_SCALING:
        sweep_threads(study, chosen);
        break;
    case MODE_SIZES:
        sweep_sizes(study, chosen);
        break;
    case MODE_REPLAY:
        replay_schedule(study, chosen);
        break;
    case MODE_BROADPHASE:
        compare_broadphases(study);
        break;
    case MODE_ROLLBACK:
        time_rollback(study);
        break;
    case MODE_POUR:
        time_pour(study);
        break;
    }
}

int main(int argument_count, char **arguments)
{
    bench_study study = {.options = parse_options(argument_count, arguments)};
    if (study.options.ranks != UNSET) {
        die("--ranks needs MPI: run it through bench/run, which starts scree_bench_ranks");
    }
    note_facts(&study, BENCH_COMMIT, BENCH_BUILD_TYPE);
    run_study(&study);
    print_report(&study.report, study.options.format, stdout);
    if (fflush(stdout) != 0) {
        die("cannot write the report");
    }
    const char *plot_path = study.options.plot_path;
    const bool plotted = !plot_path || draw_plot(&study.report, &study.plot, plot_path);
    free(study.report.rows);
    const bool failed = study.broken || !plotted || (study.options.check && study.missed);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
