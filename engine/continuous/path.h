/* A body's path over the step, or over a part of it. */
#ifndef SCREE_CONTINUOUS_PATH_H
#define SCREE_CONTINUOUS_PATH_H

#include "geometry/toi.h"
#include "narrowphase/narrowphase.h"

/* A straight move of a hub, and a steady turn about it. */
typedef struct scree_path {
    uint32_t row;
    scree_point start;   /* the body's position */
    scree_quat rotation; /* at the start */
    scree_vec3 travel, turn;
    scree_vec3 hub; /* from the start; zero unless the body rides on another */
} scree_path;

/* How far the path moves the point that starts at `point` from its start. */
scree_vec3 scree_path_shift(const scree_path *path, scree_vec3 point);

/* What is left of the path after this share of it. */
scree_path scree_path_rest(const scree_path *path, float time);

/* The body at the start of `path`, moving as one with `carrier`. */
scree_path scree_path_riding(const scree_path *path, const scree_path *carrier);

/* The steady turn from one rotation to another. Of those that differ by whole revolutions it is the
 * nearest to `like`. */
scree_vec3 scree_turn_between(scree_quat from, scree_quat to, scree_vec3 like);

/* The same move for the body's shape, relative to `origin`. */
scree_motion scree_path_motion(const scree_bodies *bodies, const scree_path *path,
                               scree_point origin);

/* The image of a path, in a periodic cell, that starts beside the other. */
static inline scree_path path_beside(const scree_bodies *bodies, scree_path path,
                                     const scree_path *other)
{
    path.start = rows_beside(&bodies->rows, other->row, other->start, path.row, path.start);
    return path;
}

/* Visits the images of `obstacle` that the mover may meet on its way, in a world that has a cell.
 * The visitor returns the share of the way that is still of interest, or below 0 for none. */
typedef float (*scree_path_visitor)(void *context, const scree_path *image);
void scree_path_visit_images(const scree_bodies *bodies, const scree_path *mover,
                             const scree_path *obstacle, scree_path_visitor visit, void *context);

#endif
