#include "modes/modes.h"

#include "measure/machine.h"

void note_facts(bench_study *study, const char *commit, const char *build)
{
    char cpu[NAME_SIZE];
    read_cpu_name(cpu);
    bench_row *facts = &study->report.facts;
    set_text(facts, "cpu", cpu);
    set_number(facts, "processors", count_processors(), 0);
    set_text(facts, "commit", commit);
    set_text(facts, "build", build);
    set_number(facts, "repeats", study->options.repeats, 0);
}

bench_trial plan_trial(const bench_study *study, const bench_entry *benchmark, size_t bodies)
{
    const bench_options *chosen = &study->options;
    const int threads =
        benchmark->threads == 1 && chosen->mode != MODE_SCALING ? 1 : count_processors();
    return (bench_trial){
        .workload = &benchmark->workloads[0],
        .engine = ENGINE_SCREE,
        .bodies = (size_t)chosen_or(chosen->bodies, (int)bodies),
        .threads = chosen_or(chosen->threads, threads),
        .warmup = chosen_or(chosen->warmup, benchmark->warmup),
        .steps = chosen_or(chosen->steps, benchmark->steps),
    };
}

void measure(bench_study *study, const bench_trial *trials, size_t count, bench_outcome *outcomes)
{
    run_trials(trials, count, study->options.repeats, outcomes);
    for (size_t i = 0; i < count; i++) {
        if (!outcomes[i].finished) {
            study->broken = true;
        } else if (trials[i].engine == ENGINE_SCREE) {
            set_text(&study->report.facts, "simd", outcomes[i].profile.simd);
            study->missed = study->missed || outcomes[i].quality[ESCAPED] > 0;
        }
    }
}

bool is_standard_pile(const bench_trial *trial, size_t bodies)
{
    const bench_entry *spheres = find_benchmark("spheres");
    return trial->workload == spheres->workloads && trial->bodies == bodies &&
           trial->warmup == spheres->warmup && trial->steps == spheres->steps;
}

static bool reaches(const bench_target *target, double bound)
{
    return target->lower_is_better ? target->measured <= bound : target->measured >= bound;
}

static void set_bound(bench_row *row, const char *column, const bench_target *target, double bound)
{
    if (bound > 0) {
        char text[CELL_SIZE];
        snprintf(text, sizeof text, "%s %g", target->lower_is_better ? "<=" : ">=", bound);
        set_text(row, column, text);
    }
}

/* Of a target that misses no floor. */
static const char *standing(const bench_target *target)
{
    if (target->not_judged) {
        return target->not_judged;
    }
    if (target->goal > 0 && reaches(target, target->goal)) {
        return "reaches the goal";
    }
    return target->floor > 0 ? "reaches the floor" : "short of the goal";
}

void report_target(bench_study *study, bench_target target)
{
    bench_row *row = add_row(&study->report, "targets");
    set_text(row, "scene", target.scene);
    set_text(row, "target", target.label);
    set_number(row, "measured", target.measured, 2);
    set_bound(row, "floor", &target, target.floor);
    set_bound(row, "goal", &target, target.goal);
    if (target.floor > 0 || target.goal > 0) {
        const bool missed =
            !target.not_judged && target.floor > 0 && !reaches(&target, target.floor);
        set_text(row, "verdict", missed ? "MISSES THE FLOOR" : standing(&target));
        study->missed = study->missed || missed;
    }
    set_text(row, "note", target.note);
}
