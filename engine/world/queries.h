/* The way into engine/queries for any call that asks where bodies are, between steps. */
#ifndef SCREE_WORLD_QUERIES_H
#define SCREE_WORLD_QUERIES_H

#include "queries/search.h"
#include "world/world.h"

/* Brings the trees up to date. The search holds until the world changes. NULL is the default
 * filter. */
scree_search scree_world_search(const scree_world *world, const scree_filter *filter);

#endif
