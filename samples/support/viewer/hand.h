/* Dragging a body with the pointer, on a spring. */
#ifndef SAMPLES_HAND_H
#define SAMPLES_HAND_H

#include "support/looks.h"

/* All zero holds nothing. */
typedef struct hand {
    scree_body body;
    scree_vec3 grip; /* in the body's frame */
    float depth;     /* m in front of the eye */
} hand;

/* Takes the body that lies first along `way` from the eye, behind any glass, if it is dynamic. */
hand hand_grab(const scree_world *world, const viewpoint *view, scree_vec3 way);

/* Where it holds the body, and where the pointer wants that. False if the body is gone. */
bool hand_ends(const hand *self, const scree_world *world, const viewpoint *view, scree_vec3 way,
               scree_vec3 ends[2]);

/* For the next step. */
void hand_pull(const hand *self, scree_world *world, const viewpoint *view, scree_vec3 way,
               float dt);

#endif
