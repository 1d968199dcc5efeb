/* Sweeping one body's path over the step against another's. */
#ifndef SCREE_CONTINUOUS_PATH_H
#define SCREE_CONTINUOUS_PATH_H

#include "geometry/toi.h"
#include "narrowphase/narrowphase.h"

/* A straight move of the body's position, and a steady turn about it. */
typedef struct scree_path {
    uint32_t row;
    scree_point start;
    scree_quat rotation; /* at the start */
    scree_vec3 travel, turn;
} scree_path;

/* The same move for the body's shape, relative to `origin`. */
scree_motion scree_path_motion(const scree_bodies *bodies, const scree_path *path,
                               scree_point origin);

/* More than 1: the paths do not meet. */
#define SCREE_NEVER 2.0F

/* The share of the step after which `mover` must not go on against `obstacle`, or SCREE_NEVER. Its
 * centre is always kept out. With `whole` its shape is too: to a slop if the pair had no contact to
 * stop it, and otherwise to half its inner radius. */
float scree_path_meets(const scree_bodies *bodies, const scree_path *mover,
                       const scree_path *obstacle, bool whole);

#endif
