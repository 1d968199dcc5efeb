/* Contact reduction: of the candidates that clipping has found, the four that best bear a body. */
#ifndef SCREE_GEOMETRY_REDUCTION_H
#define SCREE_GEOMETRY_REDUCTION_H

#include "geometry/clip.h"
#include "geometry/outline.h"

enum {
    SCREE_MOST_CLIP_POINTS = 2 * (SCREE_MAX_FACE_CORNERS + SCREE_MAX_HULL_VERTICES + SCREE_LANES)
};

/* What the candidates lie on, which decides how four are chosen. */
typedef enum scree_surface_kind {
    SCREE_ON_FACES,    /* flat ones, over which the points should spread */
    SCREE_ON_VERTICES, /* a hull's, of which the lowest bear the weight however close they are */
    SCREE_ON_RIM       /* a tilted circle */
} scree_surface_kind;

/* Points on B's core, in the view, with the gap between the cores there. */
typedef struct scree_clip_points {
    float x[SCREE_MOST_CLIP_POINTS], y[SCREE_MOST_CLIP_POINTS], z[SCREE_MOST_CLIP_POINTS],
        gap[SCREE_MOST_CLIP_POINTS];
    uint32_t count;
    float reach;   /* between the cores */
    float deepest; /* the least gap */
    float slop;
    float drop; /* see scree_outline */
    scree_surface_kind surface;
    const scree_manifold_load *load;
} scree_clip_points;

/* Leaves four candidates at most. */
void SCREE_WIDE(scree_reduce_points)(scree_clip_points *c, const scree_view *view);

#endif
