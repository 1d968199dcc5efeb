/* A contact that was looked ahead for lies on a straight path. It is in the wrong place if a static
 * or kinematic surface has bent that path. */
#ifndef SCREE_CONTINUOUS_BENDS_H
#define SCREE_CONTINUOUS_BENDS_H

#include "continuous/sweep.h"

/* How many such surfaces lay ahead of the body and pushed it, unless all were of one plane. For a
 * ball that was pushed, those that only lay ahead count too: it may have cut their corner. This
 * reads nothing but the body's own links, so other blocks may still be moving their bodies. */
uint32_t scree_count_bends(const scree_history *history, bool is_ball);

/* Whether the body must be stepped again for a bend. */
bool scree_met_a_bend(const scree_sweeping *scene, uint32_t row);

#endif
