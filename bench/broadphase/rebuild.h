/* Scree's own broadphase on a swarm of cubes, reached by stepping a world of them. */
#ifndef BENCH_REBUILD_H
#define BENCH_REBUILD_H

#include "broadphase/method.h"

#include <scree/scree.h>

typedef struct bench_rebuild {
    scree_world *world;
    scree_body *bodies;
    scree_point *positions;
    scree_vec3 *zeros;
    uint32_t count;
} bench_rebuild;

/* The bodies are smaller than the boxes by the margin that Scree adds to them. */
bench_rebuild rebuild_create(const bench_box *boxes, uint32_t count, int threads);

/* Steps from these boxes, at rest. The result has `broadphase_ms` and `pair_count`. */
scree_stats rebuild_find_pairs(const bench_rebuild *self, const bench_box *boxes);
void rebuild_destroy(bench_rebuild *self);

#endif
