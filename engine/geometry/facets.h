/* Clips eight pairs of small faces at once, as clip.h does one pair of any size. */
#ifndef SCREE_GEOMETRY_FACETS_H
#define SCREE_GEOMETRY_FACETS_H

#include "geometry/wide_manifold.h"

enum { SCREE_FACET_CORNERS = 4 };

/* The corners run anticlockwise about the normal. One with fewer than `count` repeats its first. */
typedef struct scree_wide_facet {
    scree_wide3 corners[SCREE_FACET_CORNERS];
    scree_wide3 normal;
    int count;
} scree_wide_facet;

/* As scree_gjk_result. */
typedef struct scree_wide_nearest {
    scree_wide3 normal;
    scree_lanes distance;
    scree_wide3 point;
} scree_wide_nearest;

SCREE_INLINE scree_wide_nearest nearest_select(scree_mask mask, const scree_wide_nearest *yes,
                                               const scree_wide_nearest *no)
{
    return (scree_wide_nearest){wide3_select(mask, yes->normal, no->normal),
                                lanes_select(mask, yes->distance, no->distance),
                                wide3_select(mask, yes->point, no->point)};
}

typedef struct scree_wide_limits {
    scree_lanes slop, reach;
    bool ahead; /* the poses are predicted ones */
} scree_wide_limits;

/* Sets the manifold's normal, points and separations, with a deepest point first. Lanes that are
 * not `witnessed` may get none. Returns the lanes that it has settled: those with no facet edge-on.
 */
scree_mask SCREE_WIDE(scree_clip_facets)(const scree_wide_facet *a, const scree_wide_facet *b,
                                         const scree_wide_nearest *nearest, scree_mask witnessed,
                                         const scree_wide_limits *limits,
                                         scree_wide_manifold *manifold);

#endif
