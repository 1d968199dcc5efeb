/* The command line: the flags that all samples share, and each one's own. */
#ifndef SAMPLES_OPTIONS_H
#define SAMPLES_OPTIONS_H

#include "support/looks.h"

#include <stdbool.h>
#include <stddef.h>

/* A flag with a value. Exactly one of the three pointers says where that goes. */
typedef struct sample_option {
    const char *name, *value_name, *help;
    const char **text;
    float *positive;
    int *count;
    int least, most; /* of a count */
} sample_option;

/* What a sample tells about itself. */
typedef struct sample_def {
    const char *about;
    int bodies, least_bodies, most_bodies;
    int steps;                    /* 0: the sample works them out */
    const sample_option *options; /* its own, up to one with no name; or NULL */
    bool plots;                   /* whether it has --plot */
} sample_def;

typedef struct shared_options {
    int bodies;
    int steps; /* 0 unless given */
    int threads;
    bool view;
    camera camera; /* its radius is 0 unless given */
    const char *png;
    int png_width, png_rays;
    const char *plot;
    const char *vtk;
    int vtk_every; /* 0 unless given */
} shared_options;

/* Ends the process after --help, or with a message after a bad argument. */
shared_options parse_options(int argc, char **argv, const sample_def *def);

#endif
