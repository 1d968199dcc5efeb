/* Space is cut into one box for each rank, its region, by Zoltan's recursive coordinate bisection.
 * The outer ones reach to infinity. */
#ifndef SCREE_MPI_REGIONS_H
#define SCREE_MPI_REGIONS_H

#include "bodies/bodies.h"
#include "mpi/post.h"

#include <math.h>

/* It holds its lower faces, and not its upper ones. */
typedef struct scree_region {
    double lower[3], upper[3];
} scree_region;

static inline scree_region region_empty(void)
{
    return (scree_region){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

/* Gives all of space to the first rank. */
void scree_regions_reset(scree_region *regions, int count);

/* Collective: shares out the `total` dynamic bodies of all ranks evenly. */
scree_status scree_regions_cut(scree_region *regions, scree_post *post, const scree_bodies *bodies,
                               uint64_t total, scree_arena *store);

static inline bool region_holds(const scree_region *region, scree_point point)
{
    return point.x >= region->lower[0] && point.x < region->upper[0] &&
           point.y >= region->lower[1] && point.y < region->upper[1] &&
           point.z >= region->lower[2] && point.z < region->upper[2];
}

/* Whether the region comes within `distance` of any image of the box. */
bool scree_region_nears(const scree_region *region, const scree_cell *cell, const scree_region *box,
                        double distance);

/* The region with its faces where it meets others: a periodic cell's are, unless it spans that. */
scree_region scree_region_interior(const scree_region *region, const scree_cell *cell);

#endif
