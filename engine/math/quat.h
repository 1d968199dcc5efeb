/* Rotations and rigid transforms. */
#ifndef SCREE_MATH_QUAT_H
#define SCREE_MATH_QUAT_H

#include "math/vec3.h"

static inline scree_quat quat_identity(void)
{
    return (scree_quat){0, 0, 0, 1};
}

static inline scree_vec3 quat_axis_part(scree_quat q)
{
    return vec3(q.x, q.y, q.z);
}

static inline scree_quat quat_conjugate(scree_quat q)
{
    return (scree_quat){-q.x, -q.y, -q.z, q.w};
}

/* First b, then a. */
static inline scree_quat quat_mul(scree_quat a, scree_quat b)
{
    scree_vec3 u = quat_axis_part(a);
    scree_vec3 v = quat_axis_part(b);
    scree_vec3 axis = vec3_add(vec3_add_scaled(vec3_scale(v, a.w), u, b.w), vec3_cross(u, v));
    return (scree_quat){axis.x, axis.y, axis.z, a.w * b.w - vec3_dot(u, v)};
}

static inline scree_quat quat_normalise(scree_quat q)
{
    float factor = 1.0F / sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return (scree_quat){q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

static inline scree_vec3 quat_rotate(scree_quat q, scree_vec3 v)
{
    scree_vec3 axis = quat_axis_part(q);
    scree_vec3 twice = vec3_scale(vec3_cross(axis, v), 2);
    return vec3_add(vec3_add_scaled(v, twice, q.w), vec3_cross(axis, twice));
}

static inline scree_vec3 quat_unrotate(scree_quat q, scree_vec3 v)
{
    return quat_rotate(quat_conjugate(q), v);
}

/* The rotation by |turn| radians about `turn`. A series gives a small part of the angle, which is
 * then doubled up, because libm's sine differs between platforms. */
static inline scree_quat quat_from_turn(scree_vec3 turn)
{
    float square = 0.25F * vec3_dot(turn, turn); /* of the half angle x */
    int halvings = 0;
    for (; square > 0.25F && halvings < 32; halvings++) {
        square *= 0.25F;
    }
    float sinc = 1 - square * (1.0F / 6 - square * (1.0F / 120 - square * (1.0F / 5040)));
    float cosine =
        1 - square * (0.5F - square * (1.0F / 24 - square * (1.0F / 720 - square / 40320)));
    for (; halvings > 0; halvings--) {
        float doubled = cosine * cosine - square * sinc * sinc;
        sinc *= cosine;
        cosine = doubled;
        square *= 4;
    }
    scree_vec3 axis = vec3_scale(turn, 0.5F * sinc);
    return (scree_quat){axis.x, axis.y, axis.z, cosine};
}

/* A pose near the origin of some other frame: p -> position + rotation * p. */
typedef struct scree_transform {
    scree_vec3 position;
    scree_quat rotation;
} scree_transform;

static inline scree_transform transform_identity(void)
{
    return (scree_transform){vec3_splat(0), quat_identity()};
}

static inline scree_vec3 transform_apply(scree_transform t, scree_vec3 p)
{
    return vec3_add(t.position, quat_rotate(t.rotation, p));
}

static inline scree_vec3 transform_unapply(scree_transform t, scree_vec3 p)
{
    return quat_unrotate(t.rotation, vec3_sub(p, t.position));
}

/* First b, then a. */
static inline scree_transform transform_mul(scree_transform a, scree_transform b)
{
    return (scree_transform){transform_apply(a, b.position), quat_mul(a.rotation, b.rotation)};
}

static inline scree_transform transform_invert(scree_transform t)
{
    return (scree_transform){quat_unrotate(t.rotation, vec3_negate(t.position)),
                             quat_conjugate(t.rotation)};
}

#endif
