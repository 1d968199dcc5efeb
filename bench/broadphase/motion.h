/* Seeded swarms of cubes that pass through each other, for the broadphases to search. */
#ifndef BENCH_MOTION_H
#define BENCH_MOTION_H

#include "broadphase/method.h"

typedef enum motion_kind {
    MOTION_UNIFORM,
    MOTION_CLUSTERED,
    MOTION_COLUMN,
    MOTION_MIXED_SIZES,
    MOTION_COUNT
} motion_kind;

typedef struct bench_motion {
    uint32_t count;
    bench_box *boxes; /* of this frame; no two are within 7 mm of just touching */
    struct mover *movers;
} bench_motion;

const char *motion_name(motion_kind kind);
bench_motion motion_create(motion_kind kind, uint32_t count);
void motion_advance(bench_motion *motion);
void motion_destroy(bench_motion *motion);

#endif
