/* Rotations and poses, on top of the tests' vectors. */
#ifndef SCREE_TESTS_LAWS_FRAMES_H
#define SCREE_TESTS_LAWS_FRAMES_H

#include "support/vector.h"

#define X_AXIS ((vector){1, 0, 0})
#define Y_AXIS ((vector){0, 1, 0})
#define Z_AXIS ((vector){0, 0, 1})

static inline vector vector_subtract(vector a, vector b)
{
    return vector_add(a, vector_scale(b, -1));
}

/* Turns by `first`, then by `second`. */
static inline scree_quat rotation_after(scree_quat second, scree_quat first)
{
    vector a = {second.x, second.y, second.z}, b = {first.x, first.y, first.z};
    vector sum = vector_add(vector_scale(a, first.w), vector_scale(b, second.w));
    scree_vec3 part = vector_round(vector_add(sum, vector_cross(a, b)));
    return (scree_quat){part.x, part.y, part.z,
                        (float)((double)second.w * first.w - vector_dot(a, b))};
}

static inline vector pose_apply(scree_pose pose, vector local)
{
    return vector_add(pose.position, vector_rotate(pose.rotation, local));
}

static inline vector pose_unapply(scree_pose pose, vector point)
{
    return vector_unrotate(pose.rotation, vector_subtract(point, pose.position));
}

/* `frame` as `parent` sees it. */
static inline scree_pose pose_within(scree_pose parent, scree_pose frame)
{
    scree_quat back = parent.rotation;
    back.w = -back.w;
    return (scree_pose){pose_unapply(parent, frame.position), rotation_after(back, frame.rotation)};
}

#endif
