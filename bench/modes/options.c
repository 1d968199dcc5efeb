#include "modes/options.h"

#include "modes/catalogue.h"
#include "samples/support/count.h"
#include "samples/support/gnuplot.h"

#include <argp.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BODIES = 100000000, MOST_THREADS = 1024, MOST_STEPS = 10000000, MOST_REPEATS = 1000 };

enum {
    KEY_BODIES = 'n',
    KEY_THREADS = 't',
    KEY_STEPS = 256,
    KEY_WARMUP,
    KEY_REPEATS,
    KEY_VS,
    KEY_ONLY,
    KEY_SCALING,
    KEY_SIZES,
    KEY_REPLAY,
    KEY_RANKS,
    KEY_FORMAT,
    KEY_PLOT,
    KEY_CHECK,
    KEY_LIST
};

static const struct argp_option option_list[] = {
    {NULL, 0, NULL, 0, "The run:", 1},
    {"bodies", KEY_BODIES, "N", 0, "About this many bodies (default: see --list)", 0},
    {"threads", KEY_THREADS, "T", 0, "Threads for each engine (default: all processors)", 0},
    {"steps", KEY_STEPS, "N", 0, "Timed steps (default: see --list)", 0},
    {"warmup", KEY_WARMUP, "N", 0, "Untimed steps before them (default: see --list)", 0},
    {"repeats", KEY_REPEATS, "N", 0, "Interleaved runs, for a median and spread (default: 1)", 0},
    {"vs", KEY_VS, "ENGINES", 0,
     "Rivals to run beside Scree: any of jolt,box3d,bullet; for pour, lammps", 0},
    {"only", KEY_ONLY, "ENGINES", 0, "Run these engines alone", 0},
    {NULL, 0, NULL, 0, "Studies of one scene:", 2},
    {"scaling", KEY_SCALING, NULL, 0, "Scaling up to --threads, with a report on the machine", 0},
    {"sizes", KEY_SIZES, NULL, 0, "From 1,000 bodies up to --bodies (default: 10,000,000)", 0},
    {"replay", KEY_REPLAY, NULL, 0, "Project the recorded jobs onto 2 to 256 cores", 0},
    {"ranks", KEY_RANKS, "N", 0, "On N MPI ranks beside one, each of --threads (default: 1)", 0},
    {NULL, 0, NULL, 0, "Output:", 3},
    {"format", KEY_FORMAT, "FORMAT", 0, "table (default), csv or json", 0},
    {"plot", KEY_PLOT, "FILE", 0, "Also draw the main table with gnuplot: .svg, .png or .pdf", 0},
    {"check", KEY_CHECK, NULL, 0, "Exit with 1 if Scree fails a gate or misses a floor", 0},
    {"list", KEY_LIST, NULL, 0, "List the scenes", -1},
    {0},
};

static void list_scenes(void)
{
    printf("%-10s %8s %6s %6s\n", "scene", "bodies", "warmup", "steps");
    for (const bench_entry *at = benchmarks; at < benchmarks + benchmark_count; at++) {
        printf("%-10s %8zu %6d %6d  %s\n", at->name, at->bodies, at->warmup, at->steps,
               at->summary);
    }
    printf("%-33s  %s\n", "all", "each of the above");
    printf("%-33s  %s\n", "broadphase", "Scree's rebuild beside seven classic methods");
    printf("%-33s  %s\n", "rollback", "restoring a state beside 100,000 triangles");
    printf("%-33s  %s\n", "pour", "10,000 glass beads fall into a bin, beside LAMMPS");
}

static void parse_engines(struct argp_state *state, const char *list, bool with_scree)
{
    bench_options *chosen = state->input;
    chosen->engines[ENGINE_SCREE] = with_scree;
    if (strcmp(list, "lammps") == 0) {
        chosen->lammps = true;
        return;
    }
    const char *name = list;
    do {
        const size_t length = strcspn(name, ",");
        engine_id id = 0;
        while (id < ENGINE_COUNT &&
               (strlen(engine_name(id)) != length || strncmp(engine_name(id), name, length) != 0)) {
            id++;
        }
        if (id == ENGINE_COUNT) {
            argp_error(state,
                       "no engine is called '%.*s': there are scree, jolt, box3d and bullet, or "
                       "lammps by itself",
                       (int)length, name);
            return;
        }
        if (engine_missing(id)) {
            die("%s was not built: %s", engine_name(id), engine_missing(id));
        }
        chosen->engines[id] = true;
        name += length;
    } while (*name++ == ',');
}

static report_format parse_format(struct argp_state *state, const char *text)
{
    static const char *const names[FORMAT_COUNT] = {"table", "csv", "json"};
    report_format format = 0;
    while (format < FORMAT_COUNT && strcmp(names[format], text) != 0) {
        format++;
    }
    if (format == FORMAT_COUNT) {
        argp_error(state, "--format is '%s': it takes table, csv or json", text);
    } else if (format_missing(format)) {
        die("--format %s was not built: %s", text, format_missing(format));
    }
    return format;
}

static void choose_mode(struct argp_state *state, bench_mode mode)
{
    bench_options *chosen = state->input;
    if (chosen->mode != MODE_COMPARE && chosen->mode != mode) {
        argp_error(state,
                   "choose one of --scaling, --sizes, --replay, broadphase, rollback and pour");
    }
    chosen->mode = mode;
}

static void parse_scene(struct argp_state *state, const char *name)
{
    bench_options *chosen = state->input;
    chosen->benchmark = find_benchmark(name);
    if (state->arg_num > 0) {
        argp_error(state, "'%s' is a second scene: name one, or all", name);
    } else if (strcmp(name, "broadphase") == 0) {
        choose_mode(state, MODE_BROADPHASE);
    } else if (strcmp(name, "rollback") == 0) {
        choose_mode(state, MODE_ROLLBACK);
    } else if (strcmp(name, "pour") == 0) {
        choose_mode(state, MODE_POUR);
    } else if (!chosen->benchmark && strcmp(name, "all") != 0) {
        argp_error(state, "no scene is called '%s': --list names them", name);
    }
}

static void check_combination(struct argp_state *state)
{
    const bench_options *chosen = state->input;
    const bench_entry *benchmark = chosen->benchmark;
    const bool rivals = has_rivals(chosen);
    const bool study = chosen->mode != MODE_COMPARE && chosen->mode < MODE_BROADPHASE;
    if (chosen->ranks != UNSET && (chosen->mode != MODE_COMPARE || rivals || chosen->plot_path ||
                                   !benchmark || benchmark->workloads[0].activity != JUST_STEP)) {
        argp_error(state,
                   "--ranks takes one scene that only steps, and no rival, plot or other study");
    } else if (study && !benchmark) {
        argp_error(state, "--scaling, --sizes and --replay take one scene, not all");
    } else if (chosen->lammps && chosen->mode != MODE_POUR) {
        argp_error(state, "lammps runs no scene but pour");
    } else if (chosen->mode == MODE_POUR && (rivals || !chosen->engines[ENGINE_SCREE])) {
        argp_error(state, "pour takes no rival but --vs lammps, which is matched to Scree's run");
    } else if (chosen->mode == MODE_POUR && (chosen->threads > 1 || chosen->warmup > 0)) {
        argp_error(state, "pour runs on one thread, and has no warm-up");
    } else if (rivals && (chosen->mode == MODE_REPLAY || chosen->mode >= MODE_BROADPHASE)) {
        argp_error(state, "--replay, broadphase and rollback take no rival engine");
    } else if (rivals && benchmark && benchmark->workloads[0].activity == SAVE_AND_LOAD) {
        argp_error(state, "%s takes no rival engine", benchmark->name);
    } else if (chosen->mode == MODE_REPLAY && benchmark &&
               headline_timing(benchmark) != TIME_STEP) {
        argp_error(state, "--replay projects steps, and %s times something else", benchmark->name);
    }
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    bench_options *chosen = state->input;
    switch (key) {
    case KEY_BODIES:
        chosen->bodies = parse_count(state, "bodies", text, 1, MOST_BODIES);
        break;
    case KEY_THREADS:
        chosen->threads = parse_count(state, "threads", text, 1, MOST_THREADS);
        break;
    case KEY_STEPS:
        chosen->steps = parse_count(state, "steps", text, 1, MOST_STEPS);
        break;
    case KEY_WARMUP:
        chosen->warmup = parse_count(state, "warmup", text, 0, MOST_STEPS);
        break;
    case KEY_REPEATS:
        chosen->repeats = parse_count(state, "repeats", text, 1, MOST_REPEATS);
        break;
    case KEY_VS:
    case KEY_ONLY:
        parse_engines(state, text, key == KEY_VS);
        break;
    case KEY_SCALING:
        choose_mode(state, MODE_SCALING);
        break;
    case KEY_SIZES:
        choose_mode(state, MODE_SIZES);
        break;
    case KEY_REPLAY:
        choose_mode(state, MODE_REPLAY);
        break;
    case KEY_RANKS:
        chosen->ranks = parse_count(state, "ranks", text, 1, MOST_BODIES);
        break;
    case KEY_FORMAT:
        chosen->format = parse_format(state, text);
        break;
    case KEY_PLOT:
        if (!gnuplot_terminal(text)) {
            argp_error(state, "--plot is '%s': it takes a name ending in .svg, .png or .pdf", text);
        }
        chosen->plot_path = text;
        break;
    case KEY_CHECK:
        chosen->check = true;
        break;
    case KEY_LIST:
        list_scenes();
        exit(EXIT_SUCCESS);
    case ARGP_KEY_ARG:
        parse_scene(state, text);
        break;
    case ARGP_KEY_END:
        check_combination(state);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

bench_options parse_options(int argument_count, char **arguments)
{
    static const struct argp parser = {
        .options = option_list,
        .parser = parse_option,
        .args_doc = "[SCENE | all | broadphase]",
        .doc = "Times Scree, alone or beside other engines, and checks the quality of the result. "
               "The default scene is spheres."
               "\vExample: bench/run boxes --threads 2 --vs jolt --repeats 3\n"
               "docs/benchmarks.md describes the scenes, gates and methods.",
    };
    bench_options chosen = {
        .benchmark = &benchmarks[0],
        .bodies = UNSET,
        .threads = UNSET,
        .warmup = UNSET,
        .steps = UNSET,
        .repeats = 1,
        .ranks = UNSET,
        .engines[ENGINE_SCREE] = true,
    };
    argp_parse(&parser, argument_count, arguments, 0, NULL, &chosen);
    return chosen;
}
