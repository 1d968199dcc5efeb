/* The end of --scaling: all that a stranger needs to read a sweep that was made on another machine.
 */
#include "modes/modes.h"

#include "measure/machine.h"

#include <stdlib.h>
#include <sys/utsname.h>

static void add_fact(bench_study *study, const char *name, const char *text)
{
    bench_row *row = add_row(&study->report, "report: machine");
    set_text(row, "fact", name);
    set_text(row, "setting", text && *text ? text : "-");
}

static void add_count(bench_study *study, const char *name, double count)
{
    char text[CELL_SIZE];
    snprintf(text, sizeof text, "%.0f", count);
    add_fact(study, name, count > 0 ? text : NULL);
}

static void report_software(bench_study *study, const char *scene, const bench_trial *trial)
{
    const bench_row *facts = &study->report.facts;
    for (size_t i = 0; i < facts->cell_count; i++) {
        add_fact(study, facts->cells[i].column, facts->cells[i].text);
    }
    char text[CELL_SIZE];
    snprintf(text, sizeof text, "%s, %d steps after %d", scene, trial->steps, trial->warmup);
    add_fact(study, "scene", text);
    add_fact(study, "compiler", __VERSION__);
    struct utsname system;
    add_fact(study, "kernel", uname(&system) == 0 ? system.release : NULL);
}

static void report_topology(bench_study *study)
{
    const cpu_set_t all = all_processors();
    for (bench_domain domain = 0; domain < DOMAIN_PROCESSOR; domain++) {
        add_count(study, domain_name(domain), count_domains(&all, domain));
    }
    add_count(study, "hardware threads", count_domains(&all, DOMAIN_PROCESSOR));
    add_count(study, "KiB in each L2", cache_bytes(2) / 1024);
    add_count(study, "KiB in each L3", cache_bytes(3) / 1024);
    add_count(study, "MB of memory", physical_memory_bytes() / 1e6);
}

static void report_settings(bench_study *study)
{
    static const struct {
        const char *name, *path;
    } files[] = {
        {"huge pages", "/sys/kernel/mm/transparent_hugepage/enabled"},
        {"governor", "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"},
        {"NUMA balancing", "/proc/sys/kernel/numa_balancing"},
        {"processor quota", "/sys/fs/cgroup/cpu.max"},
        {"load at the end", "/proc/loadavg"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char line[NAME_SIZE];
        add_fact(study, files[i].name, read_line(files[i].path, line) ? line : NULL);
    }
    static const char *const variables[] = {"OMP_PROC_BIND", "OMP_PLACES", "OMP_WAIT_POLICY",
                                            "OMP_THREAD_LIMIT", "GOMP_CPU_AFFINITY"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        add_fact(study, variables[i], getenv(variables[i]));
    }
}

static void report_threads(bench_study *study, int threads, const bench_outcome *outcome)
{
    const bench_probe probe = probe_threads(threads);
    bench_row *row = add_row(&study->report, "report: binding and bandwidth");
    set_number(row, "threads", threads, 0);
    set_text(row, "bound", probe.bound ? "yes" : "no");
    for (bench_domain domain = 0; domain < DOMAIN_COUNT; domain++) {
        const int count = count_domains(&probe.processors, domain);
        if (count > 0) {
            set_number(row, domain_name(domain), count, 0);
        }
    }
    set_number(row, "GB/s in the triad", probe.bandwidth / 1e9, 1);
    set_number(row, "GB/s used, estimated",
               outcome->profile.bytes_moved / outcome->ms[TIME_STEP] / 1e6, 1);
}

static void report_efficiency(bench_study *study, const char *kind, int threads,
                              const bench_outcome *outcome, const bench_outcome *one_thread)
{
    static const char *const columns[PHASE_SERIAL] = {
        [PHASE_SORT] = "sort",     [PHASE_TREE] = "tree",
        [PHASE_PAIRS] = "pairs",   [PHASE_NARROWPHASE] = "narrowphase",
        [PHASE_SOLVER] = "solver", [PHASE_CONTINUOUS] = "continuous",
        [PHASE_SLEEP] = "sleep",   [PHASE_EVENTS] = "events"};
    const double negligible = 0.01; /* of a step: such a phase shows only the clock's noise */
    const double step_ms = outcome->ms[TIME_STEP];
    const double ideal = 100.0 * (double)outcome->bodies / (double)one_thread->bodies / threads;
    bench_row *row = add_row(&study->report, "report: efficiency by phase, %");
    set_text(row, "scaling", kind);
    set_number(row, "threads", threads, 0);
    set_number(row, "bodies", (double)outcome->bodies, 0);
    set_number(row, "ms a step", step_ms, 3);
    set_number(row, "sync points", outcome->profile.sync_points, 0);
    set_number(row, "serial ms", outcome->profile.phase_ms[PHASE_SERIAL], 3);
    set_number(row, "whole", ideal * one_thread->ms[TIME_STEP] / step_ms, 0);
    for (bench_phase phase = PHASE_SORT; phase < PHASE_SERIAL; phase++) {
        const double ms = outcome->profile.phase_ms[phase];
        if (ms >= negligible * step_ms) {
            set_number(row, columns[phase], ideal * one_thread->profile.phase_ms[phase] / ms, 0);
        }
    }
}

void report_scaling(bench_study *study, const char *scene, const bench_sweep sweeps[2])
{
    report_software(study, scene, sweeps[0].trials);
    report_topology(study);
    report_settings(study);
    for (const bench_sweep *sweep = sweeps; sweep < sweeps + 2; sweep++) {
        /* Scree's trials come first, starting with its one on one thread. */
        for (size_t i = 0; i < sweep->count && sweep->trials[i].engine == ENGINE_SCREE; i++) {
            const int threads = sweep->trials[i].threads;
            if (!sweep->outcomes[i].finished || !sweep->outcomes[0].finished) {
                continue;
            }
            if (!sweep->weak) {
                report_threads(study, threads, &sweep->outcomes[i]);
            }
            report_efficiency(study, sweep->weak ? "weak" : "strong", threads, &sweep->outcomes[i],
                              sweep->outcomes);
        }
    }
}
