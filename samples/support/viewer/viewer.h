/* --view: a live window. It needs GLFW and OpenGL 3.3. */
#ifndef SAMPLES_VIEWER_H
#define SAMPLES_VIEWER_H

#include "support/looks.h"

typedef struct viewer viewer;

typedef enum viewer_request { VIEWER_STEP, VIEWER_WAIT, VIEWER_QUIT } viewer_request;

viewer *viewer_open(const char *name, camera view);

/* Takes input and draws, if a frame is due. It asks to wait while paused or ahead of real time. */
viewer_request viewer_update(viewer *self, scree_world *world);

/* Returns the camera as the user left it. */
camera viewer_close(viewer *self);

#endif
