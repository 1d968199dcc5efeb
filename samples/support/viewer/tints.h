/* The colour of each body, in each of the viewer's ways of colouring. */
#ifndef SAMPLES_TINTS_H
#define SAMPLES_TINTS_H

#include "support/census.h"

typedef enum colouring {
    COLOUR_OWN,
    COLOUR_SPEED,
    COLOUR_SLEEP,
    COLOUR_LOAD,
    COLOURING_COUNT
} colouring;

/* Writes a 0xRRGGBB for each body of the census. Returns what the reddest stands for: a speed in
 * m/s, but at least `least_speed`, or the sum of a body's contact forces in newtons. */
float tint_bodies(const census *all, const scree_world *world, colouring colours, float least_speed,
                  uint32_t *tints);

#endif
