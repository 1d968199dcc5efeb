/* Projects a scene onto more cores, and shows what the projection leaves out: memory bandwidth. */
#include "modes/modes.h"

#include "measure/machine.h"

enum { MEDIUM_PILE = 100000, LARGE_PILE = 1000000 };
enum { ON_2_CORES = 1, ON_16_CORES = 4, ON_64_CORES = 6 }; /* places among the projections */

#define EFFICIENCY_FLOOR 75.0  /* % */
#define SERIAL_SHARE_FLOOR 0.5 /* % of a step on one thread */
#define SYNC_POINT_FLOOR 70.0

static const char projection_table[] = "projection, which ignores memory bandwidth";

static double efficiency(const bench_profile *recorded, int place)
{
    return 100 * projection_ms(recorded->projections[0]) /
           (projection_ms(recorded->projections[place]) * (1 << place));
}

static void report_projections(bench_study *study, const char *scene, const bench_outcome *recorded)
{
    const bench_profile *profile = &recorded->profile;
    for (int place = 0; place < PROJECTION_COUNT; place++) {
        const bench_projection parts = profile->projections[place];
        bench_row *row = add_row(&study->report, projection_table);
        set_text(row, "scene", scene);
        set_number(row, "bodies", (double)recorded->bodies, 0);
        set_number(row, "cores", 1 << place, 0);
        set_number(row, "ms a step", projection_ms(parts), 4);
        set_number(row, "work", parts.work_ms, 4);
        set_number(row, "waits", parts.wait_ms, 4);
        set_number(row, "sync", parts.sync_ms, 4);
        set_number(row, "serial", parts.serial_ms, 4);
        set_number(row, "speed-up", efficiency(profile, place) / 100 * (1 << place), 2);
        set_number(row, "efficiency %", efficiency(profile, place), 1);
        set_number(row, "GB/s needed", profile->bytes_moved / projection_ms(parts) / 1e6, 1);
    }
}

static void report_check(bench_study *study, const bench_outcome *recorded,
                         const bench_outcome *measured)
{
    const double projected_ms = projection_ms(recorded->profile.projections[ON_2_CORES]);
    bench_row *row = add_row(&study->report, "check of the projection");
    set_number(row, "threads", 2, 0);
    set_number(row, "projected ms", projected_ms, 4);
    set_number(row, "measured ms", measured->ms[TIME_STEP], 4);
    set_number(row, "error %", 100 * (projected_ms / measured->ms[TIME_STEP] - 1), 1);
    set_text(row, "note", count_processors() < 2 ? "void: there is one processor" : NULL);
}

static void report_traffic(bench_study *study, int threads, const bench_outcome *measured)
{
    const double bytes = measured->profile.bytes_moved;
    bench_row *row = add_row(&study->report, "memory traffic");
    set_number(row, "threads", threads, 0);
    set_number(row, "MB a step, estimated", bytes / 1e6, 1);
    set_number(row, "GB/s used", bytes / measured->ms[TIME_STEP] / 1e6, 1);
    set_number(row, "GB/s measured on this machine", probe_threads(threads).bandwidth / 1e9, 1);
}

static void report_targets(bench_study *study, const char *scene, const bench_trial *trial,
                           const bench_outcome *recorded, const bench_outcome *measured)
{
    const bench_profile *profile = &recorded->profile;
    const bench_projection alone = profile->projections[0];
    const bool large = is_standard_pile(trial, LARGE_PILE);
    const bool medium = is_standard_pile(trial, MEDIUM_PILE);
    report_target(study, (bench_target){scene, "projected efficiency on 16 cores, %",
                                        efficiency(profile, ON_16_CORES),
                                        .floor = medium ? EFFICIENCY_FLOOR : 0});
    report_target(study, (bench_target){scene, "projected efficiency on 64 cores, %",
                                        efficiency(profile, ON_64_CORES),
                                        .floor = large ? EFFICIENCY_FLOOR : 0});
    report_target(study, (bench_target){scene, "serial share of a one-thread step, %",
                                        100 * alone.serial_ms / projection_ms(alone),
                                        large ? SERIAL_SHARE_FLOOR : 0, .lower_is_better = true});
    report_target(study, (bench_target){scene, "sync points a step", measured->profile.sync_points,
                                        large ? SYNC_POINT_FLOOR : 0, .lower_is_better = true});
}

void replay_schedule(bench_study *study, const bench_entry *benchmark)
{
    const bench_trial planned = plan_trial(study, benchmark, MEDIUM_PILE);
    bench_trial trials[2] = {planned, planned};
    trials[0].threads = 1;
    trials[0].project = true;
    trials[1].threads = 2;
    bench_outcome outcomes[2];
    measure(study, trials, 2, outcomes);
    if (outcomes[0].finished && outcomes[1].finished) {
        report_projections(study, benchmark->name, &outcomes[0]);
        report_check(study, &outcomes[0], &outcomes[1]);
        report_traffic(study, 1, &outcomes[0]);
        report_traffic(study, 2, &outcomes[1]);
        report_targets(study, benchmark->name, &planned, &outcomes[0], &outcomes[1]);
    }
    study->plot = (bench_plot){
        .table = projection_table, .x = "cores", .y = "efficiency %", .series = "scene"};
}
