/* What few bodies have: a mass of their own, locks, or a solid side. Such a body also has a form of
 * its own, which shares its shape's geometry and holds its own centre and inertia. So the step
 * reads every body's mass in the same way. */
#ifndef SCREE_BODIES_TRAITS_H
#define SCREE_BODIES_TRAITS_H

#include "shapes/store.h"

#include <scree/body.h>

enum {
    SCREE_LOCKS_ALONG = SCREE_LOCK_X | SCREE_LOCK_Y | SCREE_LOCK_Z,
    SCREE_LOCKS_ABOUT = SCREE_LOCK_TURN_X | SCREE_LOCK_TURN_Y | SCREE_LOCK_TURN_Z
};

typedef struct scree_traits {
    scree_form form; /* it owns nothing */
    uint32_t shape;  /* an index in the shape store */
    uint32_t locks;
    scree_mass_properties mass_properties;
    scree_vec3 one_way;
} scree_traits;

/* In a row's `shape`: the other bits are an index in the pool of traits. */
#define SCREE_IN_TRAITS 0x80000000U

/* All zero is empty. No result depends on an index. Taking an item leaves `free` as it is but for
 * its count, so both counts put back undo it. */
typedef struct scree_trait_pool {
    SCREE_ARRAY(scree_traits) all;
    scree_indices free; /* with room for all */
} scree_trait_pool;

static inline bool def_has_traits(const scree_body_def *def)
{
    return def->mass_properties.mass > 0 || def->locks != 0 || !vec3_is_zero(def->one_way);
}

/* The traits of a checked definition that has some. It can fail only by readying the shape. */
scree_status scree_traits_from_def(scree_traits *traits, const scree_body_def *def,
                                   scree_shape_store *shapes, scree_memory *memory);

/* Room to take this many more. */
scree_status scree_trait_pool_reserve(scree_trait_pool *pool, scree_memory *memory, size_t count);
/* Returns a row's `shape`. */
uint32_t scree_trait_pool_take(scree_trait_pool *pool, const scree_traits *traits);
/* Does nothing for a row's `shape` that names no traits. */
void scree_trait_pool_give_back(scree_trait_pool *pool, uint32_t shape);
void scree_trait_pool_free(scree_trait_pool *pool, scree_memory *memory);

/* Without the parts that three bits of `locks`, from the lowest, name. */
static inline scree_vec3 vec3_unlocked(scree_vec3 v, uint32_t locks)
{
    return vec3(locks & 1 ? 0 : v.x, locks & 2 ? 0 : v.y, locks & 4 ? 0 : v.z);
}

/* The same for a spin or a turn. */
static inline scree_vec3 spin_unlocked(scree_vec3 spin, uint32_t locks)
{
    return vec3_unlocked(spin, locks / SCREE_LOCK_TURN_X);
}

#endif
