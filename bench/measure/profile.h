/* What only Scree tells about its steps: phases, counters and jobs. */
#ifndef BENCH_PROFILE_H
#define BENCH_PROFILE_H

#include "measure/replay.h"

typedef enum bench_phase {
    PHASE_BROADPHASE,
    PHASE_SORT,
    PHASE_TREE,
    PHASE_PAIRS,
    PHASE_NARROWPHASE,
    PHASE_SOLVER,
    PHASE_CONTINUOUS,
    PHASE_SLEEP,
    PHASE_EVENTS,
    PHASE_SERIAL,
    PHASE_COUNT
} bench_phase;

enum { PROJECTION_COUNT = 9 }; /* on 1, 2, 4 ... 256 cores */

/* Times and bytes are means over the timed steps; counts are of the last one. */
typedef struct bench_profile {
    char simd[16];
    double phase_ms[PHASE_COUNT];
    double bytes_moved;
    size_t pairs, contacts, cross_contacts, kept_contacts, blocks, peak_bytes;
    int sync_points;
    bench_projection projections[PROJECTION_COUNT]; /* item i: on 2^i cores */
} bench_profile;

const char *phase_name(bench_phase phase);

/* Adds the world's last step, which is one of `steps`. */
void profile_step(bench_profile *profile, const scree_world *world, int steps);
void project_step(bench_profile *profile, const scree_world *world, int steps);

#endif
