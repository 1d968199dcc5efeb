#include "modes/catalogue.h"

#include "scenes/scenes.h"

#include <string.h>

// clang-format off
#define STANDARD(count) .bodies = (count), .steps = 240, .threads = 2
#define SETTLED_PILE {{MEAN_HEIGHT, AT_LEAST_JOLTS, 0}, {MEAN_SPEED, AT_MOST, 0.03}}
#define ELASTIC_GAS {{ENERGY_CHANGE, AT_MOST, 1}, {MEAN_OVERLAP, AT_MOST_JOLTS, 0}}

const bench_entry benchmarks[] = {
    {"spheres", "balls dropped into a bin", {{.describe = describe_spheres}},
     STANDARD(20000), .jolt_floor = 20, .goal = 20, .bytes_per_body = 1200,
     .gates = {{MEAN_OVERLAP, AT_MOST, 1.5}, {WORST_OVERLAP, AT_MOST, 20},
               {MEAN_SPEED, AT_MOST, 0.02}}},

    {"boxes", "cubes dropped into a bin", {{.describe = describe_boxes}},
     STANDARD(20000), .jolt_floor = 10, .goal = 10, .bytes_per_body = 2800,
     .gates = SETTLED_PILE},

    {"mixed", "balls, capsules and cubes dropped into a bin", {{.describe = describe_mixed}},
     STANDARD(20000), .jolt_floor = 10, .goal = 10, .gates = SETTLED_PILE},

    {"pyramids", "square pyramids of cubes, 15 high", {{.describe = describe_pyramids}},
     STANDARD(20000), .jolt_floor = 6, .goal = 10, .gates = {{WORST_DISPLACEMENT, AT_MOST, 10}}},

    {"rocks", "convex hulls dropped into a bin", {{.describe = describe_rocks}},
     STANDARD(20000), .jolt_floor = 4, .goal = 10, .gates = SETTLED_PILE},

    {"terrain", "mixed shapes dropped on a wavy mesh", {{.describe = describe_terrain}},
     STANDARD(20000), .jolt_floor = 5, .goal = 10, .gates = {{MEAN_SPEED, AT_MOST, 0.15}}},

    {"gas", "elastic balls in a closed box", {{.describe = describe_gas}},
     STANDARD(20000), .jolt_floor = 3, .goal = 10, .gates = ELASTIC_GAS},

    {"discs", "the gas in a planar world", {{.describe = describe_discs}},
     STANDARD(72000), .jolt_floor = 3, .goal = 10, .gates = ELASTIC_GAS},

    {"nets", "nets of balls on ball joints, hung by an edge", {{.describe = describe_nets}},
     STANDARD(20250), .jolt_floor = 3, .goal = 10,
     .gates = {{MEAN_JOINT_GAP, AT_MOST_JOLTS, 0}, {WORST_JOINT_GAP, SHOWN, 0}}},

    {"planks", "uneven boxes dropped into a bin", {{.describe = describe_planks}},
     STANDARD(20000), .floor = 4, .goal = 10, .gates = SETTLED_PILE},

    {"barrels", "cylinders dropped into a bin", {{.describe = describe_barrels}},
     STANDARD(20000), .floor = 4, .goal = 10, .gates = SETTLED_PILE},

    {"clumps", "pairs of fused balls dropped into a bin",
     {{"clumps", .describe = describe_clumps}, {"balls", .describe = describe_unclumped}},
     STANDARD(20000), .floor = 4, .goal = 10,
     .gates = {{MEAN_HEIGHT, AT_LEAST_JOLTS, 0}, {MEAN_SPEED, SHOWN, 0}},
     .costs = {{"step of clumps / balls", TIME_STEP, TIME_STEP, 1, 4}}},

    {"ragdolls", "figures on hinges with limits, dropped into a bin",
     {{.describe = describe_ragdolls}}, STANDARD(20000), .floor = 4, .goal = 10,
     .gates = {{MEAN_JOINT_GAP, AT_MOST_JOLTS, 0}, {WORST_JOINT_GAP, SHOWN, 0}}},

    {"drum", "small balls in a turning mesh",
     {{"turning", .describe = describe_turning_drum}, {"still", .describe = describe_still_drum}},
     STANDARD(20000), .floor = 4, .goal = 10, .gates = {{MEAN_OVERLAP, AT_MOST, 2}},
     .costs = {{"step turning / still", TIME_STEP, TIME_STEP, 1, 5}}},

    {"wall", "pyramids of cubes, 100 high and one deep", {{.describe = describe_wall}},
     STANDARD(20200), .floor = 4, .goal = 10, .gates = {{WORST_DISPLACEMENT, AT_MOST, 1000}}},

    /* The gate is 2% over the 0.6295 to which the million pack with 64 sub-steps. */
    {"deep", "a cube of 10 cm balls, 100 deep", {{.describe = describe_deep}},
     STANDARD(1000000), .floor = 4, .goal = 10,
     .gates = {{PACKING, AT_MOST, 0.6421}, {MEAN_OVERLAP, SHOWN, 0}, {MEAN_SPEED, SHOWN, 0}}},

    {"ordered", "the balls, created in spatial order",
     {{"in order", .describe = describe_ordered}, {"shuffled", .describe = describe_spheres}},
     STANDARD(20000), .gates = {{MEAN_OVERLAP, SHOWN, 0}, {MEAN_SPEED, SHOWN, 0}},
     .costs = {{"step in order / shuffled", TIME_STEP, TIME_STEP, 1, 0}}},

    {"rays", "ten rays a body cast into a pile",
     {{.describe = describe_ray_target, .activity = CAST_RAYS}},
     .bodies = 100000, .steps = 1, .threads = 1, .jolt_floor = 2,
     .gates = {{MEAN_RAY_LENGTH, NEAR_JOLTS, 0.001}}},

    {"sleepers", "a small pile beside a hundred times as many sleeping balls",
     {{"beside sleepers", .describe = describe_sleepers},
      {"alone", .describe = describe_no_sleepers}},
     .bodies = 500000, .warmup = 60, .steps = 120, .threads = 2,
     .gates = {{AWAKE_ERROR, AT_MOST, 5}},
     .costs = {{"step beside sleepers / alone", TIME_STEP, TIME_STEP, 1, 1.5}}},

    {"statics", "a small pile beside many static cubes, one of which is moved each step",
     {{"one moved", .describe = describe_statics, .activity = MOVE_A_POST},
      {"none moved", .describe = describe_statics}},
     STANDARD(200000), .warmup = 1,
     .costs = {{"step with one moved / none", TIME_STEP, TIME_STEP, 1, 1.2}}},

    {"churn", "stacked cubes, of which thousands are destroyed and created each step",
     {{"8% replaced", describe_stacks, REPLACE_BODIES, 0.08},
      {"2% replaced", describe_stacks, REPLACE_BODIES, 0.02},
      {"none replaced", .describe = describe_stacks}},
     STANDARD(50000), .gates = {{MEMORY_GROWTH, AT_MOST, 2}},
     .costs = {{"edits of 8% / of 2% (4 is in proportion)", TIME_EDITS, TIME_EDITS, 1, 5},
               {"step with 8% replaced / none", TIME_STEP, TIME_STEP, 2, 0}}},

    {"tower", "the balls, beside a column of 100 cubes",
     {{"with tower", .describe = describe_tower}, {"without", .describe = describe_spheres}},
     STANDARD(20000), .costs = {{"step with tower / without", TIME_STEP, TIME_STEP, 1, 1.2}}},
    {"stray", "the balls, and one more 1,000 km away",
     {{"with stray", .describe = describe_stray}, {"without", .describe = describe_spheres}},
     STANDARD(20000), .costs = {{"step with stray / without", TIME_STEP, TIME_STEP, 1, 1.3}}},

    {"stream", "a dense cloud of balls that all move at 100 m/s",
     {{"moving", .describe = describe_stream}, {"at rest", .describe = describe_still_cloud}},
     STANDARD(20000), .gates = {{ENERGY_CHANGE, AT_MOST, 1}},
     .costs = {{"step moving / at rest", TIME_STEP, TIME_STEP, 1, 3}}},

    {"clouds", "two dense clouds of balls, of which one flies off",
     {{"parting", .describe = describe_parting_clouds},
      {"at rest", .describe = describe_still_clouds}},
     .bodies = 20000, .steps = 60, .threads = 2, .gates = {{ENERGY_CHANGE, AT_MOST, 1}},
     .costs = {{"step parting / at rest", TIME_STEP, TIME_STEP, 1, 3}}},

    {"explosion", "a cube of balls that all fly apart at 100 m/s",
     {{"bursting", .describe = describe_explosion}, {"at rest", .describe = describe_unexploded}},
     .bodies = 20000, .steps = 3, .threads = 2,
     .costs = {{"step bursting / at rest", TIME_STEP, TIME_STEP, 1, 3}}},

    {"debris", "a heap of balls that masks keep from meeting",
     {{"heaped", .describe = describe_heaped_debris},
      {"spread", .describe = describe_spread_debris}},
     .bodies = 20000, .steps = 60, .threads = 2,
     .costs = {{"step heaped / spread", TIME_STEP, TIME_STEP, 1, 3}}},

    {"rods", "a slanted bundle of long rods that do not touch",
     {{"slanted", .describe = describe_slanted_rods},
      {"upright", .describe = describe_upright_rods}},
     .bodies = 6400, .steps = 60, .threads = 2, .gates = {{WORST_DISPLACEMENT, AT_MOST, 0}},
     .costs = {{"step slanted / upright", TIME_STEP, TIME_STEP, 1, 30}}},

    {"spawn", "the first ball in a world of static tiles",
     {{.describe = describe_tiles, .activity = SPAWN_A_BODY}},
     .bodies = 1000000, .steps = 5, .threads = 2,
     .costs = {{"its creation and first step / a frame", TIME_SPAWN, A_FRAME, 0, 1}}},

    {"spike", "a cloud of balls, and 1,500 more on one point for one step",
     {{.describe = describe_still_cloud, .activity = PASS_A_SPIKE}},
     .bodies = 4000, .steps = 10, .threads = 2, .gates = {{MEMORY_KEPT, AT_MOST, 2}}},

    {"tray", "a shallow pile of balls on one dynamic tray",
     {{"dynamic tray", .describe = describe_loose_tray},
      {"static tray", .describe = describe_fixed_tray}},
     STANDARD(20000), .gates = {{MEAN_SPEED, SHOWN, 0}, {WORST_OVERLAP, SHOWN, 0}},
     .costs = {{"step on dynamic tray / static", TIME_STEP, TIME_STEP, 1, 0}}},

    {"create", "the balls, created in one call", {{.describe = describe_spheres}},
     .bodies = 1000000, .steps = 60, .threads = 2,
     .costs = {{"creation / step", TIME_INSERT, TIME_STEP, 0, 2}}},

    {"snapshot", "the balls, saved to memory and loaded",
     {{.describe = describe_spheres, .activity = SAVE_AND_LOAD}},
     .bodies = 1000000, .warmup = 50, .steps = 10, .threads = 2,
     .costs = {{"save / step", TIME_SAVE, TIME_STEP, 0, 5},
               {"load / step", TIME_LOAD, TIME_STEP, 0, 5}}},
};
// clang-format on

const size_t benchmark_count = COUNT_OF(benchmarks);

const bench_entry *find_benchmark(const char *name)
{
    for (size_t i = 0; i < benchmark_count; i++) {
        if (strcmp(benchmarks[i].name, name) == 0) {
            return &benchmarks[i];
        }
    }
    return NULL;
}

bench_timing headline_timing(const bench_entry *benchmark)
{
    return benchmark->workloads[0].activity == CAST_RAYS ? TIME_RAYS : TIME_STEP;
}
