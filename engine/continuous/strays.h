/* A stray is a body that has bounced out of its box. In a gas a quarter of all bodies are, and
 * nearly all end the step clear of everything. That is shown for eight of them at a time. */
#ifndef SCREE_CONTINUOUS_STRAYS_H
#define SCREE_CONTINUOUS_STRAYS_H

#include "continuous/sweep.h"

/* A bit for each of these rows whose bounding sphere came near no static or kinematic body, and
 * ends less than struck_depth() deep in that of any other. It may leave out some that are clear. */
uint32_t SCREE_WIDE(scree_clear_strays)(const scree_sweeping *scene,
                                        const uint32_t rows[SCREE_LANES]);

#endif
