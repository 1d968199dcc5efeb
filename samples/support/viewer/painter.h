/* Draws a world with OpenGL: one instanced call for each shape, however many bodies share it. */
#ifndef SAMPLES_PAINTER_H
#define SAMPLES_PAINTER_H

#include "support/looks.h"
#include "support/viewer/tints.h"

typedef struct painter painter;

/* Needs a current context, which owns what it makes on the GPU. */
painter *painter_create(void);
void painter_destroy(painter *brush);

/* Clears an image of this many pixels. */
void painter_begin(painter *brush, viewpoint view, int width, int height);

/* With their shadows. Returns what the reddest colour stands for, as tint_bodies() does. */
float painter_draw_bodies(painter *brush, const scree_world *world, colouring colours);

/* A line along each contact's normal, the redder the larger its force, seen through the bodies. */
void painter_draw_contacts(painter *brush, const scree_world *world);

/* Seen through the bodies. */
void painter_draw_line(painter *brush, scree_vec3 from, scree_vec3 to, uint32_t colour);

#endif
