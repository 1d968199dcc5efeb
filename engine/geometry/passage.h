/* The path of a moving point, as a turning body sees it. A grain that rides in a drum has a short
 * one, however fast the drum. */
#ifndef SCREE_GEOMETRY_PASSAGE_H
#define SCREE_GEOMETRY_PASSAGE_H

#include "math/quat.h"

#include <float.h>

/* At each share of the step, the point is within `straying` of that share of the chord. */
typedef struct scree_passage {
    scree_vec3 chord;
    float straying;
} scree_passage;

/* The point starts at `offset` from the body's pivot, and travels relative to that. All vectors are
 * in the same axes, which then turn with the body.
 *
 * The path is p(t) = turn(-t) (offset + t travel), and no curve is further from its chord than an
 * eighth of its greatest second derivative. Past a radian the straight path, padded, is as good. */
static inline scree_passage passage_of_point(scree_vec3 offset, scree_vec3 travel, scree_vec3 turn)
{
    if (vec3_is_zero(turn)) {
        return (scree_passage){travel, 0};
    }
    float angle = vec3_length(turn);
    float straight = vec3_length(travel);
    float furthest = vec3_length(offset) + straight;
    if (angle > 1) {
        return (scree_passage){travel, float_min(angle, 2) * furthest};
    }
    scree_vec3 end = quat_unrotate(quat_from_turn(turn), vec3_add(offset, travel));
    float bend = angle * (angle * furthest + 2 * straight);
    return (scree_passage){vec3_sub(end, offset), bend / 8 + 4 * FLT_EPSILON * furthest};
}

#endif
