/* How good a result is, judged from positions and velocities alone, and so alike for all engines.
 */
#ifndef BENCH_QUALITY_H
#define BENCH_QUALITY_H

#include "engines/engine.h"

typedef enum bench_quantity {
    ESCAPED,
    MEAN_OVERLAP,
    WORST_OVERLAP,
    MEAN_SPEED,
    MEAN_HEIGHT,
    PACKING,
    WORST_DISPLACEMENT,
    ENERGY_CHANGE,
    MEAN_JOINT_GAP,
    WORST_JOINT_GAP,
    /* The trial measures the rest as it runs. */
    AWAKE_ERROR,
    MEMORY_GROWTH,
    MEMORY_KEPT,
    MEAN_RAY_LENGTH,
    QUANTITY_COUNT
} bench_quantity;

/* With its unit. */
const char *quantity_name(bench_quantity quantity);

/* Fills in the quantities before AWAKE_ERROR. Overlap is the mean over the pairs of spheres that
 * overlap, and energy is that of spheres too. Packing is their volume over that of the bounds, up
 * to twice their mean height. Once a body has escaped, overlap is not a number. */
void measure_quality(const bench_scene *scene, const body_state *states,
                     double values[QUANTITY_COUNT]);

typedef enum bench_rule {
    NO_RULE,
    SHOWN,
    AT_MOST,
    AT_MOST_JOLTS,
    AT_LEAST_JOLTS,
    NEAR_JOLTS
} bench_rule;

typedef struct bench_gate {
    bench_quantity quantity;
    bench_rule rule;
    double limit; /* AT_MOST: in the quantity's unit; NEAR_JOLTS: a share of Jolt's value */
} bench_gate;

/* In order of severity. */
typedef enum bench_verdict { VERDICT_HOLDS, VERDICT_NEEDS_JOLT, VERDICT_FAILS } bench_verdict;

/* What an engine with that slop may add to a limit on the quantity. */
double slop_allowance(bench_quantity quantity, double slop);

/* `jolts` is NULL when Jolt did not run. `slop` is the engine's, in mm. */
bench_verdict judge_gate(bench_gate gate, const double *values, const double *jolts, double slop);

#endif
