/* Takes the place of each option whose package was missing when the samples were built. */
#include "support/basics.h"
#include "support/mesh_file.h"
#include "support/picture.h"
#include "support/viewer/viewer.h"

#define LACKS(option, package)                                                                     \
    fail(option " is off, because the build found no " package ". Install it, and build again")

#ifndef SAMPLES_HAVE_PNG
#define LACKS_PNG LACKS("--png", "libpng (Debian: libpng-dev)")

FILE *picture_open(const char *path)
{
    (void)path;
    LACKS_PNG;
}

void picture_write(const picture *image, FILE *file, const char *path)
{
    (void)image, (void)file, (void)path;
    LACKS_PNG;
}
#endif

#ifndef SAMPLES_HAVE_VIEWER
#define LACKS_VIEWER LACKS("--view", "GLFW with OpenGL (Debian: libglfw3-dev)")

viewer *viewer_open(const char *name, camera view)
{
    (void)name, (void)view;
    LACKS_VIEWER;
}

viewer_request viewer_update(viewer *self, scree_world *world, float dt)
{
    (void)self, (void)world, (void)dt;
    LACKS_VIEWER;
}

scree_vec3 viewer_arrows(const viewer *self)
{
    (void)self;
    LACKS_VIEWER;
}

void viewer_pan(viewer *self, scree_vec3 shift)
{
    (void)self, (void)shift;
    LACKS_VIEWER;
}

camera viewer_close(viewer *self)
{
    (void)self;
    LACKS_VIEWER;
}
#endif

#ifndef SAMPLES_HAVE_ASSIMP
scree_vec3 *mesh_file_read(const char *path, size_t *corner_count)
{
    (void)path;
    *corner_count = 0;
    LACKS("--mesh", "assimp (Debian: libassimp-dev)");
}
#endif
