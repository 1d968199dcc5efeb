/* What the sweep knows of a body in one step, and the depths by which it judges. */
#ifndef SCREE_CONTINUOUS_MARKS_H
#define SCREE_CONTINUOUS_MARKS_H

#include "islands/refinement.h"

enum scree_sweep_mark {
    /* Why it is watched. The solver gives the first to a body that is squeezed. */
    SCREE_IS_FAST = 1,
    SCREE_CURVES = 2,       /* its surface is too far from where a straight line would have it */
    SCREE_HAS_LEFT_BOX = 4, /* by a bounce or a blow */
    /* SCREE_WAS_TOO_COARSE is a review's. What has come of all that: */
    SCREE_IS_UNSOUND = 8,
    SCREE_IS_RESTEPPED = 16, /* and it is where its slices left it */
    SCREE_IS_PUT_BACK = 32,  /* here, or in one of its slices */
    SCREE_IS_HELD = 64       /* a bullet that has given up its step */
};

/* A turn that takes a body deeper than this into a surface was not followed well enough. A manifold
 * that is reused may be out by as much. */
static inline float sunk_depth(const scree_step *step, float size, float fall)
{
    return float_max(SCREE_REUSE_SLOPS * slop_for(size, fall), 2 * size * step->settings.tolerance);
}

/* The same for two dynamic bodies that had no contact, in inner radii of the smaller. It lasts only
 * a moment, so it may be as deep as an overlap that refinement would answer at once. */
static inline float struck_depth(const scree_step *step)
{
    return 2 * SCREE_URGENT_NEED * step->settings.tolerance;
}

#endif
