/* How a sample's world looks in a picture or window: colours, glass and the camera.
 *
 * The low 24 bits of a body's user_data are its colour, as 0xRRGGBB. The rest is the sample's. */
#ifndef SAMPLES_LOOKS_H
#define SAMPLES_LOOKS_H

#include "support/vector.h"

enum { COLOUR_BITS = 24 };
enum { SLATE = 0x66707E, STEEL = 0xAEB6C0, SAND = 0xE9E2D5, SKY = 0xF1F3F6, RED = 0xD8452E };

/* Values of scree_body_def::category. Glass is seen through; the ground is left out of VTK files.
 */
enum { CATEGORY_GLASS = 1 << 1, CATEGORY_GROUND = 1 << 2 };

#define TOWARDS_SUN ((scree_vec3){-0.6F, 0.64F, 0.48F})

/* A colour from deep blue at share 0, through teal and sand, to red at share 1. */
uint32_t palette(float share);

/* Red, green and blue as amounts of light, from 0 to 1. */
scree_vec3 colour_to_light(uint64_t user_data);

/* Looks at `target`, from far enough to see `radius` metres above and below it. With both angles
 * zero it looks along -Z; pitch raises it. */
typedef struct camera {
    scree_vec3 target;
    float radius;
    float yaw, pitch; /* rad */
} camera;

/* A camera as an eye and unit axes. */
typedef struct viewpoint {
    scree_vec3 eye, right, up, forward;
    float distance; /* m, to the target */
} viewpoint;

/* The tangent of half the vertical field of view. */
#define VIEW_SLOPE 0.27F

viewpoint camera_viewpoint(camera view);

/* The unit direction through a spot of the image. Both x and y count half heights from its centre,
 * and y points up. */
scree_vec3 viewpoint_direction(const viewpoint *view, float x, float y);

#endif
