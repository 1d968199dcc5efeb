/* Random choices that the families share. Draw once a statement, as support/random.h explains. */
#ifndef SCREE_TESTS_LAWS_DRAW_H
#define SCREE_TESTS_LAWS_DRAW_H

#include "laws/trial.h"

bool draw_chance(trial *scene, double probability);

/* Both ends are included. */
int draw_integer(trial *scene, int lower, int upper);
double draw_uniform(trial *scene, double lower, double upper);

/* Uniform in the logarithm, for sizes and ratios. */
double draw_magnitude(trial *scene, double lower, double upper);

/* Unit vectors along which, and about which, the world lets a body move. */
vector draw_direction(trial *scene);
vector draw_axis(trial *scene);

/* In a planar world, one of the body's own axes lies along Z. */
scree_quat draw_rotation(trial *scene);

/* The sizes of one scene's bodies: from 6 cm to 2 m long, and up to 16 times as long as thick. */
typedef struct size_range {
    double shortest, longest;
    double slenderness; /* the most */
} size_range;

/* The longest is at most `spread` times the shortest. */
size_range draw_size_range(trial *scene, double spread);
solid draw_solid(trial *scene, size_range sizes);

/* A body at rest, turned at random, of any density, in a mode that promises no tunnelling. */
scree_body_def draw_body(trial *scene);

/* Gives it up to this speed, and a spin that moves its ends at up to the same. */
void draw_motion(trial *scene, const solid *form, double speed, scree_body_def *def);

#endif
