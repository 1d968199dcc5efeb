/* Shape casts and overlaps against the bodies of a world. */
#ifndef SCREE_QUERIES_VOLUMES_H
#define SCREE_QUERIES_VOLUMES_H

#include "queries/posed_shape.h"

scree_hit scree_search_cast(const scree_search *search, const scree_posed_shape *moving,
                            scree_vec3 translation);

/* Returns the full count, and writes the `capacity` bodies of the lowest slots, in rising order. */
size_t scree_search_overlaps(const scree_search *search, const scree_posed_shape *posed_shape,
                             scree_body *out, size_t capacity);

#endif
