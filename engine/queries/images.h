/* Queries in a periodic cell. A query is moved by whole lengths of the cell to meet a body, and
 * what it finds is moved back. Without a cell there is one shift, of zero. */
#ifndef SCREE_QUERIES_IMAGES_H
#define SCREE_QUERIES_IMAGES_H

#include "queries/search.h"

/* As a scree_row_visitor, for the query moved by `shift`. */
typedef float (*scree_image_visitor)(void *context, uint32_t row, scree_point shift);

/* scree_search_along(), which visits a body once for each of its images. */
void scree_search_images(const scree_search *search, scree_aabb box, scree_vec3 travel,
                         scree_image_visitor visit, void *context);

/* Whether a point lies in the part of a body that repeats. What is met elsewhere, on a body longer
 * than the cell, is met again by another image of the query. */
bool scree_image_holds(const scree_bodies *bodies, uint32_t row, scree_point point);

/* The share of its travel at which the query, moved by `shift`, meets a body; above 1 if it never
 * does. */
typedef double (*scree_image_test)(void *context, uint32_t row, scree_point shift);

/* Whether no other image of the query meets the body sooner than this one, which does at `share`.
 * Of those that tie, one is first. */
bool scree_image_is_first(const scree_bodies *bodies, uint32_t row, scree_aabb box,
                          scree_vec3 travel, scree_point shift, double share, scree_image_test test,
                          void *context);

#endif
