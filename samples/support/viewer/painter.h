/* Draws a world with OpenGL: one instanced call for each shape, however many bodies share it. */
#ifndef SAMPLES_PAINTER_H
#define SAMPLES_PAINTER_H

#include "support/looks.h"

typedef enum colouring { COLOUR_OWN, COLOUR_SPEED, COLOUR_SLEEP, COLOURING_COUNT } colouring;

typedef struct painter painter;

/* Needs a current context, which owns what it makes on the GPU. */
painter *painter_create(void);
void painter_destroy(painter *brush);

/* Clears an image of this many pixels. */
void painter_begin(painter *brush, viewpoint view, int width, int height);

/* Returns the speed, in m/s, that the reddest colour stands for. */
float painter_draw_bodies(painter *brush, const scree_world *world, colouring colours);

/* A line along each contact's normal, the redder the larger its force, seen through the bodies. */
void painter_draw_contacts(painter *brush, const scree_world *world);

#endif
