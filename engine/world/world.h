/* A world: every store and stage, which only this folder knows all of. */
#ifndef SCREE_WORLD_WORLD_H
#define SCREE_WORLD_WORLD_H

#include "core/error.h"
#include "epochs/epoch.h"
#include "events/events.h"
#include "queries/index.h"
#include "sleep/sleep.h"
#include "solver/solver.h"
#include "world/restep.h"

#include <scree/scree.h>

struct scree_world {
    scree_memory memory;
    int threads;
    scree_simd simd;
    scree_settings settings;
    double time;
    scree_pace pace;

    scree_shape_store shapes;
    scree_bodies bodies;
    scree_joints joints;
    scree_broadphase broadphase;
    scree_query_index query_index;
    scree_sleep sleep;
    scree_events events;
    scree_epoch epoch;
    /* The awake bodies' links and records. A step reads the first, fills the second, and swaps. */
    scree_arenas links[2];

    /* What a step works in. */
    scree_solver solver;
    scree_arenas scratch, arenas;
    scree_slice_space slices[SCREE_SLICE_DEPTH];
    scree_indices frozen; /* the slots that the last step froze, in order of row */
    scree_indices places; /* what creating bodies works in */

    scree_stats stats;
    scree_loop_log log;
};

/* Creating and destroying, inside another public call. */
scree_status scree_world_make(const scree_world_def *def, scree_world **out);
void scree_world_free(scree_world *world);

/* Records the error for a NULL world. */
scree_status scree_check_world(const scree_world *world);

scree_status scree_check_accuracy(int substeps, int max_substeps, float tolerance);
scree_status scree_check_allocator(const scree_runtime *runtime);

/* scree_world_save(), inside another public call, and for a part of a world too. */
scree_status scree_save_to_memory(const scree_world *world, void *out, size_t capacity,
                                  size_t *size);

/* For the loops of one call. */
static inline scree_team scree_world_team(const scree_world *world)
{
    return (scree_team){
        .threads = world->threads, .pool_size = world->threads, .runtime = &world->memory.runtime};
}

#endif
