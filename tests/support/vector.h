/* Vectors in double precision, apart from the engine's, for the answers that tests expect. */
#ifndef SCREE_TESTS_SUPPORT_VECTOR_H
#define SCREE_TESTS_SUPPORT_VECTOR_H

#include <math.h>

#include <scree/types.h>

#define DEGREE (M_PI / 180)

typedef scree_point vector;

static inline vector vector_from(scree_vec3 v)
{
    return (vector){v.x, v.y, v.z};
}

static inline scree_vec3 vector_round(vector v)
{
    return (scree_vec3){(float)v.x, (float)v.y, (float)v.z};
}

static inline vector vector_add(vector a, vector b)
{
    return (vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vector vector_scale(vector v, double factor)
{
    return (vector){v.x * factor, v.y * factor, v.z * factor};
}

static inline double vector_dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector vector_cross(vector a, vector b)
{
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vector_length(vector v)
{
    return sqrt(vector_dot(v, v));
}

static inline double vector_distance(vector a, vector b)
{
    return vector_length(vector_add(a, vector_scale(b, -1)));
}

static inline vector vector_rotate(scree_quat q, vector v)
{
    vector axis = {q.x, q.y, q.z};
    vector twice = vector_scale(vector_cross(axis, v), 2);
    return vector_add(vector_add(v, vector_scale(twice, q.w)), vector_cross(axis, twice));
}

static inline vector vector_unrotate(scree_quat q, vector v)
{
    return vector_rotate((scree_quat){-q.x, -q.y, -q.z, q.w}, v);
}

static inline scree_quat rotation_about(vector axis, double angle)
{
    scree_vec3 part = vector_round(vector_scale(axis, sin(angle / 2) / vector_length(axis)));
    return (scree_quat){part.x, part.y, part.z, (float)cos(angle / 2)};
}

#endif
