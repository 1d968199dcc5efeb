/* Sets Scree's rebuild beside the classic broadphases, on each kind of motion. */
#include "modes/modes.h"

#include "broadphase/motion.h"
#include "broadphase/rebuild.h"
#include "measure/machine.h"

#include <math.h>
#include <stdlib.h>

enum {
    DEFAULT_BOXES = 10000,
    DEFAULT_FRAMES = 10,
    DEFAULT_WARMUP = 20,        /* frames, until boxes leave their margins at a steady rate */
    MOST_FOR_ALL_PAIRS = 30000, /* boxes; a frame then takes it seconds */
    SCREES_PLACE = METHOD_COUNT,
    ENTRANT_COUNT
};

typedef struct race_heat {
    const bench_method *method; /* NULL: Scree */
    motion_kind kind;
    uint32_t count;
    int threads;
    int warmup, frames;
} race_heat;

typedef struct race_score {
    double ms;    /* a frame */
    size_t pairs; /* over all timed frames */
    char simd[16];
} race_score;

static void run_classic(const race_heat *heat, bench_motion *swarm, race_score *score)
{
    void *state = heat->method->create(swarm->boxes, swarm->count);
    pair_list found = {0};
    for (int frame = -heat->warmup; frame < heat->frames; frame++) {
        found.count = 0;
        const double start = now_ms();
        if (frame >= 0 || state) { /* a method without state has nothing to warm up */
            heat->method->find_pairs(state, swarm->boxes, swarm->count, &found);
        }
        if (frame >= 0) {
            score->ms += (now_ms() - start) / heat->frames;
            score->pairs += found.count;
        }
        motion_advance(swarm);
    }
    heat->method->destroy(state);
    free(found.pairs);
}

static void run_scree(const race_heat *heat, bench_motion *swarm, race_score *score)
{
    bench_rebuild world = rebuild_create(swarm->boxes, swarm->count, heat->threads);
    for (int frame = -heat->warmup; frame < heat->frames; frame++) {
        const scree_stats stats = rebuild_find_pairs(&world, swarm->boxes);
        if (frame >= 0) {
            score->ms += stats.broadphase_ms / heat->frames;
            score->pairs += stats.pair_count;
            snprintf(score->simd, sizeof score->simd, "%s", stats.simd);
        }
        motion_advance(swarm);
    }
    rebuild_destroy(&world);
}

static void run_heat(const void *input, void *result)
{
    const race_heat *heat = input;
    bench_motion swarm = motion_create(heat->kind, heat->count);
    if (heat->method) {
        run_classic(heat, &swarm, result);
    } else {
        run_scree(heat, &swarm, result);
    }
    motion_destroy(&swarm);
}

/* Leaves the median times in the scores: NaN for an entrant that was left out or died. */
static void race(bench_study *study, race_heat heat, race_score *scores, double *spreads)
{
    const size_t repeats = (size_t)study->options.repeats;
    double *times = allocate(ENTRANT_COUNT * repeats, sizeof *times);
    for (size_t turn = 0; turn < ENTRANT_COUNT * repeats; turn++) {
        const size_t place = turn % ENTRANT_COUNT;
        heat.method = place == SCREES_PLACE ? NULL : classic_methods[place];
        if (heat.method == &all_pairs_method && heat.count > MOST_FOR_ALL_PAIRS) {
            scores[place].ms = NAN;
        } else if (!run_isolated(run_heat, &heat, &scores[place], sizeof(race_score))) {
            scores[place].ms = NAN;
            study->broken = true;
        }
        times[place * repeats + turn / ENTRANT_COUNT] = scores[place].ms;
    }
    for (size_t place = 0; place < ENTRANT_COUNT; place++) {
        double *own = &times[place * repeats];
        scores[place].ms = median(own, repeats);
        spreads[place] = repeats > 1 ? (own[repeats - 1] - own[0]) / scores[place].ms : NAN;
    }
    free(times);
}

static void report_motion(bench_study *study, race_heat heat)
{
    race_score scores[ENTRANT_COUNT] = {0};
    double spreads[ENTRANT_COUNT];
    race(study, heat, scores, spreads);
    const race_score *screes = &scores[SCREES_PLACE];
    set_text(&study->report.facts, "simd", screes->simd);
    for (size_t place = 0; place < ENTRANT_COUNT; place++) {
        const race_score *own = &scores[place];
        const bool classic = place != SCREES_PLACE;
        bench_row *row = add_row(&study->report, "broadphases");
        set_text(row, "motion", motion_name(heat.kind));
        set_text(row, "method", classic ? classic_methods[place]->name : "Scree's rebuild");
        set_number(row, "boxes", heat.count, 0);
        set_number(row, "threads", classic ? 1 : heat.threads, 0);
        if (isnan(own->ms)) {
            set_text(row, "note", "no result");
            continue;
        }
        set_number(row, "ms a frame", own->ms, 4);
        set_number(row, "spread %", 100 * spreads[place], 1);
        set_number(row, "pairs a frame", (double)own->pairs / heat.frames, 1);
        set_number(row, "time / Scree's", own->ms / screes->ms, 2);
        if (!isnan(screes->ms) && own->pairs != screes->pairs) {
            set_text(row, "note", "PAIRS DIFFER FROM SCREE'S");
            study->broken = true;
        } else if (own->ms < screes->ms) {
            set_text(row, "note", "Scree loses");
        }
    }
}

void compare_broadphases(bench_study *study)
{
    const bench_options *chosen = &study->options;
    race_heat heat = {
        .count = (uint32_t)chosen_or(chosen->bodies, DEFAULT_BOXES),
        .threads = chosen_or(chosen->threads, 1),
        .warmup = chosen_or(chosen->warmup, DEFAULT_WARMUP),
        .frames = chosen_or(chosen->steps, DEFAULT_FRAMES),
    };
    for (heat.kind = 0; heat.kind < MOTION_COUNT; heat.kind++) {
        report_motion(study, heat);
    }
    study->plot = (bench_plot){.table = "broadphases",
                               .x = "motion",
                               .y = "ms a frame",
                               .series = "method",
                               .bars = true,
                               .logarithmic_y = true};
}
