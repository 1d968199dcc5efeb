/* What every stage of a step is told, and the means that it works with. */
#ifndef SCREE_STEP_STEP_H
#define SCREE_STEP_STEP_H

#include "core/arena.h"
#include "core/parallel.h"
#include "math/lanes.h"
#include "step/tuning.h"

typedef struct scree_settings {
    scree_vec3 gravity;
    int substeps;
    float restitution_threshold;
    bool sleeping, planar;
} scree_settings;

typedef struct scree_step {
    scree_settings settings;
    float dt, substep; /* s */
    scree_team *team;
    scree_memory *memory;
    scree_arenas *scratch; /* for the length of one job */
    scree_arenas *arenas;  /* for the length of the step */
} scree_step;

static inline float slop_for(float size)
{
    return float_min(SCREE_MAX_SLOP, SCREE_SLOP_PER_SIZE * size);
}

static inline float margin_for(float size)
{
    return float_min(SCREE_MAX_MARGIN, SCREE_MARGIN_PER_SIZE * size);
}

SCREE_INLINE scree_lanes wide_slop_for(scree_lanes size)
{
    return lanes_min(lanes_splat(SCREE_MAX_SLOP), SCREE_SLOP_PER_SIZE * size);
}

SCREE_INLINE scree_lanes wide_margin_for(scree_lanes size)
{
    return lanes_min(lanes_splat(SCREE_MAX_MARGIN), SCREE_MARGIN_PER_SIZE * size);
}

#endif
