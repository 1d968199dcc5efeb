/* Vectors in double precision, for the few formulas in which floats would cancel. */
#ifndef SCREE_SHAPES_PRECISE_H
#define SCREE_SHAPES_PRECISE_H

#include "math/vec3.h"

typedef scree_point scree_precise;

static inline scree_precise precise(scree_vec3 v)
{
    return (scree_precise){(double)v.x, (double)v.y, (double)v.z};
}

static inline scree_vec3 precise_round(scree_precise v)
{
    return vec3((float)v.x, (float)v.y, (float)v.z);
}

static inline scree_precise precise_add(scree_precise a, scree_precise b)
{
    return (scree_precise){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline scree_precise precise_sub(scree_precise a, scree_precise b)
{
    return (scree_precise){a.x - b.x, a.y - b.y, a.z - b.z};
}

/* a - b */
static inline scree_precise precise_between(scree_vec3 a, scree_vec3 b)
{
    return precise_sub(precise(a), precise(b));
}

static inline scree_precise precise_scale(scree_precise v, double factor)
{
    return (scree_precise){v.x * factor, v.y * factor, v.z * factor};
}

/* a + b * factor */
static inline scree_precise precise_add_scaled(scree_precise a, scree_precise b, double factor)
{
    return precise_add(a, precise_scale(b, factor));
}

static inline double precise_dot(scree_precise a, scree_precise b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline scree_precise precise_cross(scree_precise a, scree_precise b)
{
    return (scree_precise){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double precise_length(scree_precise v)
{
    return sqrt(precise_dot(v, v));
}

/* Zero stays zero. */
static inline scree_precise precise_unit(scree_precise v)
{
    return precise_scale(v, 1 / (precise_length(v) + 1e-150));
}

/* The triangle's normal, with twice its area as length. */
static inline scree_precise precise_area(scree_vec3 a, scree_vec3 b, scree_vec3 c)
{
    return precise_cross(precise_between(b, a), precise_between(c, a));
}

#endif
