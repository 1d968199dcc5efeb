/* GLFW and the OpenGL 3.3 functions, which libGL exports directly. */
#ifndef SAMPLES_OPENGL_H
#define SAMPLES_OPENGL_H

#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>

#endif
