/* --view: a live window. It needs GLFW and OpenGL 3.3. */
#ifndef SAMPLES_VIEWER_H
#define SAMPLES_VIEWER_H

#include "support/looks.h"

typedef struct viewer viewer;

typedef enum viewer_request {
    VIEWER_STEP,
    VIEWER_WAIT,
    VIEWER_RESTART,
    VIEWER_QUIT
} viewer_request;

viewer *viewer_open(const char *name, camera view);

/* Takes input and draws, if a frame is due. It asks to wait while paused or ahead of real time. */
viewer_request viewer_update(viewer *self, scree_world *world, float dt);

/* The arrow keys that are held: x is 1 for right and -1 for left, and y for up and down. */
scree_vec3 viewer_arrows(const viewer *self);

/* Moves the camera's target by this much, as to follow a body. */
void viewer_pan(viewer *self, scree_vec3 shift);

/* Returns the camera as the user left it. */
camera viewer_close(viewer *self);

#endif
