/* The command line. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "engines/engine.h"
#include "report/report.h"

typedef enum bench_mode {
    MODE_COMPARE,
    MODE_SCALING,
    MODE_SIZES,
    MODE_REPLAY,
    MODE_BROADPHASE,
    MODE_ROLLBACK,
    MODE_POUR
} bench_mode;

enum { UNSET = -1 };

typedef struct bench_options {
    bench_mode mode;
    const struct bench_entry *benchmark; /* NULL: all of them, or the broadphases */
    int bodies, threads, warmup, steps;  /* each may be UNSET */
    int repeats, ranks;                  /* the second may be UNSET */
    bool engines[ENGINE_COUNT];
    bool lammps; /* a rival for the pour alone */
    report_format format;
    const char *plot_path; /* may be NULL */
    bool check;
} bench_options;

/* Ends the process after --help, --list or a mistake. */
bench_options parse_options(int argument_count, char **arguments);

static inline bool has_rivals(const bench_options *chosen)
{
    bool any = false;
    for (int rival = ENGINE_SCREE + 1; rival < ENGINE_COUNT; rival++) {
        any = any || chosen->engines[rival];
    }
    return any;
}

static inline int chosen_or(int chosen, int fallback)
{
    return chosen == UNSET ? fallback : chosen;
}

#endif
