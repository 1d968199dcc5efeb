/* One step of a character's walk, planned without changing the world. */
#ifndef SCREE_CHARACTER_WALK_H
#define SCREE_CHARACTER_WALK_H

#include "character/surroundings.h"

#include <scree/character.h>

/* A force on a dynamic body's centre of mass. */
typedef struct scree_shove {
    uint32_t row;
    scree_vec3 force;
} scree_shove;

typedef struct scree_walker {
    scree_surroundings around;
    scree_walk_def def;
    float level; /* the cosine of the steepest slope */
    bool planar;

    /* The plan. */
    scree_vec3 place;
    scree_footing footing;
    SCREE_ARRAY(scree_shove) shoves; /* at most one a body */
} scree_walker;

/* All input is checked, and `def.up` is of unit length. The search must leave out the walker. */
scree_walker scree_walker_make(scree_search search, const scree_joints *joints,
                               scree_memory *memory, uint32_t row, scree_walk_def def, float dt,
                               bool planar);
void scree_walker_free(scree_walker *self);

/* It fails only for want of memory. */
scree_status scree_walker_plan(scree_walker *self, scree_vec3 velocity);

/* Lists the forces on the bodies ahead of a walker at `place`, for a velocity across `up`. */
scree_status scree_walker_shove(scree_walker *self, scree_vec3 velocity, uint32_t ground_row);

/* A loose body smaller than the character is kicked about underfoot, and carries nobody. */
static inline bool walker_may_ride(const scree_walker *self, uint32_t row)
{
    const scree_rows *rows = &self->around.search.bodies->rows;
    return rows->tag[row].flags & SCREE_IS_ANCHORED ||
           rows->velocity[row].radius >= rows->surface[self->around.row].size;
}

static inline float walker_height(const scree_walker *self, scree_vec3 v)
{
    return vec3_dot(v, self->def.up);
}

static inline scree_vec3 walker_flatten(const scree_walker *self, scree_vec3 v)
{
    return vec3_add_scaled(v, self->def.up, -walker_height(self, v));
}

#endif
