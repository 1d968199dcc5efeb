/* Every benchmark, with its standard setting, its gates and its targets. */
#ifndef BENCH_CATALOGUE_H
#define BENCH_CATALOGUE_H

#include "measure/trial.h"

enum { MOST_WORKLOADS = 3, MOST_GATES = 3, MOST_COSTS = 2 };

/* A control that is not measured: the time that one step simulates. */
#define A_FRAME TIMING_COUNT

/* Scree's time for something in the first workload, over its time for something in another. */
typedef struct bench_cost {
    const char *label; /* NULL ends a list */
    bench_timing timing, control_timing;
    size_t control; /* the other workload */
    double limit;   /* 0: none */
} bench_cost;

typedef struct bench_entry {
    const char *name, *summary;
    bench_workload workloads[MOST_WORKLOADS];
    size_t bodies;
    int warmup, steps;
    int threads;                  /* those that the targets are set for */
    bench_gate gates[MOST_GATES]; /* besides that no body escapes */
    /* A rival's time over Scree's; 0: none. */
    double floor;          /* the fastest that holds its gates */
    double goal;           /* the fastest of all */
    double jolt_floor;     /* Jolt, whether or not it holds its gates */
    double bytes_per_body; /* the most that Scree may use; 0: no limit */
    bench_cost costs[MOST_COSTS];
} bench_entry;

extern const bench_entry benchmarks[];
extern const size_t benchmark_count;

/* NULL if there is none of that name. */
const bench_entry *find_benchmark(const char *name);

/* The time by which engines are compared. */
bench_timing headline_timing(const bench_entry *benchmark);

#endif
