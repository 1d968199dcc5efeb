/* A figure is a form somewhere in the world: a body, or what a query asks about. Two of them are
 * brought together in double precision, and huge boxes and planes cropped, before floats take over.
 */
#ifndef SCREE_QUERIES_FIGURE_H
#define SCREE_QUERIES_FIGURE_H

#include "queries/nearest.h"

typedef struct scree_figure {
    const scree_form *form; /* NULL for a block, which fills its bounds: a box or a half-space */
    float scale;
    bool is_plane;
    scree_pose pose;
    scree_frame frame;          /* the pose's rotation */
    scree_precise centre, half; /* its bounds, in its own frame */
} scree_figure;

/* The rotation is of unit length. */
scree_figure scree_figure_of_form(const scree_form *form, float scale, scree_pose pose);
scree_figure scree_figure_of_body(const scree_bodies *bodies, uint32_t row);
scree_figure scree_figure_of_box(scree_aabb box);

/* In the world, with room for the tolerance of a cast. */
scree_aabb scree_figure_bounds(const scree_figure *figure);

/* Touching counts. */
bool scree_figures_overlap(scree_figure query, scree_figure body);

/* Where `moving` first touches `body`, if it does by `limit` of its travel. It may also report a
 * later touch. It sets all of `hit` but the slot. */
bool scree_figure_cast(scree_figure moving, scree_precise travel, scree_figure body, double limit,
                       scree_nearest_hit *hit);

#endif
