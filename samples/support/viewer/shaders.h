/* The viewer's GLSL programs. They see the world from the eye, in the world's axes. */
#ifndef SAMPLES_SHADERS_H
#define SAMPLES_SHADERS_H

#include "support/looks.h"
#include "support/viewer/opengl.h"

/* The locations of the vertex attributes. The last three are per instance. */
enum { ATTRIBUTE_CORNER, ATTRIBUTE_NORMAL, ATTRIBUTE_PLACE, ATTRIBUTE_TURN, ATTRIBUTE_COLOUR };

/* Of the square texture of depths from the sun, which the programs read from unit 0. */
enum { SHADOW_PIXELS = 2048 };

typedef enum shader {
    SHADER_SOLID, /* a shape's triangles */
    SHADER_BALL,  /* a square, in which each pixel's ray is met with the sphere */
    SHADER_LINE,  /* unlit */
    SHADER_COUNT
} shader;

/* Returns a program of the current context, which frees it. One for the sun draws depths alone. */
GLuint shader_build(shader kind, bool for_sun);

/* Makes the program current, for an image of this width over height. */
void shader_use(GLuint program, const viewpoint *view, float aspect, bool has_grid);

#endif
