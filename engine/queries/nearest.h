/* The nearest hit so far of a ray or a shape cast. */
#ifndef SCREE_QUERIES_NEAREST_H
#define SCREE_QUERIES_NEAREST_H

#include "queries/frame.h"
#include "queries/search.h"

#include <scree/query.h>

#include <float.h>

typedef struct scree_nearest_hit {
    double fraction; /* of the travel */
    uint32_t slot;   /* SCREE_NONE until there is a hit */
    uint32_t part;
    scree_point point;
    scree_precise normal; /* of any length */
} scree_nearest_hit;

static inline scree_nearest_hit nearest_hit_none(void)
{
    return (scree_nearest_hit){.fraction = 1, .slot = SCREE_NONE};
}

/* The lower slot wins a tie, so that the order of the visits has no say. */
static inline bool nearest_hit_yields(const scree_nearest_hit *best, double fraction, uint32_t slot)
{
    return fraction < best->fraction || (fraction == best->fraction && slot < best->slot);
}

/* A share of the travel as a float that is no smaller, so that ties are still looked at. */
static inline float limit_above(double fraction)
{
    return float_min((float)fraction * (1 + 4 * FLT_EPSILON) + FLT_MIN, 1);
}

/* The share of a translation that is searched: a power of two, so the direction keeps its bits. */
static inline float searched_share(scree_vec3 translation)
{
    float longest = vec3_largest(vec3_abs(translation));
    float share = 1;
    while (longest * share > SCREE_MAX_TRAVEL) {
        share *= 0.5F;
    }
    return share;
}

/* In the caller's terms. */
static inline scree_hit nearest_hit_report(const scree_nearest_hit *best,
                                           const scree_bodies *bodies, float share)
{
    if (best->slot == SCREE_NONE) {
        return (scree_hit){0};
    }
    bool has_normal = precise_dot(best->normal, best->normal) > 0;
    return (scree_hit){bodies_handle(bodies, best->slot), best->point,
                       has_normal ? precise_round(precise_unit(best->normal)) : vec3(0, 1, 0),
                       (float)best->fraction * share, best->part};
}

#endif
