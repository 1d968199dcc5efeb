/* Whether two whole bodies of any shapes overlap, now or anywhere on their paths. A mesh is a
 * surface, with no inside. */
#ifndef SCREE_EVENTS_OVERLAP_H
#define SCREE_EVENTS_OVERLAP_H

#include "continuous/path.h"

static inline float pair_slop(const scree_bodies *bodies, uint32_t a, uint32_t b)
{
    const scree_rows *rows = &bodies->rows;
    return slop_for(float_min(rows->surface[a].size, rows->surface[b].size), bodies->fall);
}

/* Whether the bodies of two rows are at most `distance` apart. It is quickest if `a` is the larger.
 */
bool scree_bodies_within(const scree_bodies *bodies, uint32_t a, uint32_t b, float distance);

/* Whether they overlap by about `depth`, which is above zero, or more, at some time. */
bool scree_paths_overlap(const scree_bodies *bodies, const scree_path *a, const scree_path *b,
                         float depth);

#endif
