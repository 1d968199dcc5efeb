/* Rays against the bodies of a world. */
#ifndef SCREE_QUERIES_RAYS_H
#define SCREE_QUERIES_RAYS_H

#include "queries/search.h"

#include <scree/query.h>

/* The nearest hit of each of `count` checked rays, on the calling thread. */
SCREE_WIDE_ENTRY(void, scree_search_rays,
                 (const scree_search *search, const scree_ray *rays, size_t count,
                  scree_hit *hits));

/* Returns the number of bodies on a checked ray, and writes the nearest `capacity` in order. */
SCREE_WIDE_ENTRY(size_t, scree_search_ray_all,
                 (const scree_search *search, scree_ray ray, scree_hit *out, size_t capacity));

#endif
