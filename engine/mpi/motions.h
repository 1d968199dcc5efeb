/* A velocity or a shift, as it goes in a message. */
#ifndef SCREE_MPI_MOTIONS_H
#define SCREE_MPI_MOTIONS_H

#include "bodies/bodies.h"

enum { MOTION_FLOATS = 6 }; /* linear, and angular */

static inline void put_motion(float *to, const scree_velocity *motion)
{
    memcpy(to, &motion->linear, sizeof motion->linear);
    memcpy(to + 3, &motion->angular, sizeof motion->angular);
}

static inline void get_motion(scree_velocity *motion, const float *from)
{
    memcpy(&motion->linear, from, sizeof motion->linear);
    memcpy(&motion->angular, from + 3, sizeof motion->angular);
}

#endif
