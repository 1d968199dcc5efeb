/* What sets levels between reviews; refinement.h says what they are. */
#ifndef SCREE_ISLANDS_LEVELS_H
#define SCREE_ISLANDS_LEVELS_H

#include "islands/islands.h"

/* The level that meets a `need` which was found on `level`. */
static inline uint32_t level_for(uint32_t level, float need, uint32_t top)
{
    for (; need > 1 && level < top; level++) {
        need *= 0.25F;
    }
    return level;
}

static inline void set_refinement(uint32_t *flags, uint32_t bits)
{
    *flags = (*flags & ~(uint32_t)SCREE_REFINEMENT_BITS) | bits;
}

/* Before a step's collision: a joint opens within the step in which a load comes on, and no review
 * has seen that. So a body with joints is kept on a level that can at least bear its weight. */
void scree_ready_jointed_bodies(const scree_colliding *scene);

/* Before the solve, when islands of different levels have met: gives each island one level. Sets
 * `changed` for each block of the tree in which it has changed a body's. */
scree_status scree_merge_levels(const scree_islands *islands, const scree_colliding *scene,
                                bool *changed);

/* The level that that gives an island with so many bodies on each. `jointed` has a bit for each
 * level on which some have joints. */
uint32_t scree_level_of_mixture(const uint64_t counts[SCREE_LEVELS], uint32_t jointed);

/* Lowers any level that new settings do not allow. */
void scree_cap_levels(scree_bodies *bodies, scree_team *team, const scree_settings *settings);

#endif
