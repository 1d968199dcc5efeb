/* The frame around every sample: its flags, its progress bar and the ways of seeing it.
 *
 * To copy a sample into a program of your own, put scree_world_create() in the place of
 * sample_create_world(), and scree_world_step() in that of sample_step(). */
#ifndef SAMPLES_SAMPLE_H
#define SAMPLES_SAMPLE_H

#include "support/basics.h"
#include "support/looks.h"
#include "support/options.h"
#include "support/table.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct sample {
    shared_options options;
    int steps; /* what the sample needs, if --steps does not say otherwise */
    int steps_taken;
    camera camera;
    scree_world *world;

    /* The rest is the frame's own. */
    int argument_count;
    char **arguments;
    scree_vec3 followed; /* the sum of sample_follow()'s shifts */
    scree_stats totals;  /* of the times alone */
    double start_time, bar_time;
    FILE *picture, *plot;
    struct vtk_series *series;
    struct viewer *viewer;
} sample;

/* Reads the command line. */
sample sample_start(int argc, char **argv, const sample_def *def);

/* Makes the sample's world, with the threads that were asked for. */
scree_world *sample_create_world(sample *run, scree_world_def def);

/* Steps the world. False, with no step, once the steps are used up, the window is closed or Ctrl-C
 * was pressed. */
bool sample_step(sample *run, float dt);

/* The arrow keys that are held in the window, if there is one: x is 1 for right and -1 for left,
 * and y for up and down. */
scree_vec3 sample_arrows(const sample *run);

/* Moves the camera's target by this much. */
void sample_follow(sample *run, scree_vec3 shift);

/* Prints a table of the mean time of each phase. */
void sample_print_phases(const sample *run);

/* Prints the table, and draws it if --plot asks. */
void sample_show_table(sample *run, const table *results);

/* Leaves the files that were asked for, and destroys the world. Returns main()'s status. */
int sample_finish(sample *run, bool succeeded);

/* As scree_body_create(), but a failure ends the program with Scree's message. */
scree_body add_body(scree_world *world, const scree_body_def *def);

/* Fills the region with `count` copies of `def`, whose scales run evenly from 1 + `spread` down to
 * 1 - `spread`. Returns their handles, in an array that the caller frees. */
scree_body *add_grains(scree_world *world, scree_body_def def, float spread, size_t count,
                       scree_aabb region);

/* Colours each body by its share of the palette. */
void paint(scree_world *world, const scree_body *bodies, size_t count, const float *shares);

/* The description of a static box. */
scree_body_def static_box(scree_world *world, scree_vec3 centre, scree_vec3 half_extents,
                          uint32_t colour);

/* Adds an endless floor at y = 0. */
void add_ground(scree_world *world, scree_material material);

/* The last step's events, in an array that the caller frees. */
scree_event *read_events(const scree_world *world, size_t *count);

#endif
