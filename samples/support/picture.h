/* --png: a shaded picture from Scree's own ray casts, with no display or GPU. */
#ifndef SAMPLES_PICTURE_H
#define SAMPLES_PICTURE_H

#include "support/looks.h"

#include <stdio.h>

typedef struct picture {
    int width, height;
    uint8_t *pixels; /* red, green and blue, from the top row down; the caller frees them */
} picture;

picture picture_render(const scree_world *world, camera view, int width, int rays_per_pixel);

/* These two need libpng. Writing closes the file. */
FILE *picture_open(const char *path);
void picture_write(const picture *image, FILE *file, const char *path);

#endif
