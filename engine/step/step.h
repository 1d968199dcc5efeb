/* What every stage of a step is told, and the means that it works with. */
#ifndef SCREE_STEP_STEP_H
#define SCREE_STEP_STEP_H

#include "core/arena.h"
#include "core/assertion.h"
#include "core/parallel.h"
#include "math/lanes.h"
#include "step/tuning.h"

typedef struct scree_settings {
    scree_vec3 gravity;
    int substeps, max_substeps;
    float tolerance;
    float restitution_threshold;
    bool sleeping, planar;
    float sleep_speed; /* m/s; 0: by each body's size */
} scree_settings;

typedef struct scree_step {
    scree_settings settings;
    float dt;      /* s */
    float gravity; /* m/s^2: see unit_gravity() */
    bool is_slice; /* of a step that is taken again */
    scree_simd simd;
    scree_team *team;
    scree_memory *memory;
    scree_arenas *scratch; /* for the length of one job */
    scree_arenas *arenas;  /* for the length of the step */
} scree_step;

/* The g in which tuning.h counts. */
static inline float unit_gravity(const scree_settings *settings)
{
    float gravity = float_min(vec3_length(settings->gravity), SCREE_MAX_SPEED);
    return gravity > 0 ? gravity : SCREE_STANDARD_GRAVITY;
}

/* A body on this level of refinement takes so many sub-steps. */
static inline uint32_t level_substeps(const scree_settings *settings, uint32_t level)
{
    uint32_t least = (uint32_t)settings->substeps;
    return index_max(least, index_min(least << level, (uint32_t)settings->max_substeps));
}

/* The first level that takes `max_substeps`. */
static inline uint32_t top_level(const scree_settings *settings)
{
    uint32_t level = 0;
    while (settings->substeps << level < settings->max_substeps) {
        level++;
    }
    return level;
}

/* `fall` is g dt^2. */
static inline float slop_for(float size, float fall)
{
    return float_clamp(SCREE_SLOP_PER_FALL * fall, SCREE_LEAST_SLOP_PER_SIZE * size,
                       SCREE_MOST_SLOP_PER_SIZE * size);
}

static inline float margin_for(float size)
{
    return SCREE_MARGIN_PER_SIZE * size;
}

SCREE_INLINE scree_lanes wide_slop_for(scree_lanes size, float fall)
{
    return lanes_clamp(lanes_splat(SCREE_SLOP_PER_FALL * fall), SCREE_LEAST_SLOP_PER_SIZE * size,
                       SCREE_MOST_SLOP_PER_SIZE * size);
}

SCREE_INLINE scree_lanes wide_margin_for(scree_lanes size)
{
    return SCREE_MARGIN_PER_SIZE * size;
}

#endif
