/* Scalars, vectors and double-precision points. */
#ifndef SCREE_MATH_VEC3_H
#define SCREE_MATH_VEC3_H

#include <scree/types.h>

#include <math.h>
#include <stdbool.h>

#define SCREE_PI 3.14159265358979F

/* Beyond any length, speed or impulse, yet safe to add and negate. */
#define SCREE_HUGE 1e30F

/* Unlike fminf and fmaxf these give the same bits everywhere: `b` on a NaN, and never -0. Clang may
 * pick either of two zeros, and adding 0 makes them alike. */
static inline float float_min(float a, float b)
{
    return (a < b ? a : b) + 0.0F;
}

static inline float float_max(float a, float b)
{
    return (a > b ? a : b) + 0.0F;
}

static inline float float_clamp(float value, float lower, float upper)
{
    return float_min(float_max(value, lower), upper);
}

static inline scree_vec3 vec3(float x, float y, float z)
{
    return (scree_vec3){x, y, z};
}

static inline scree_vec3 vec3_splat(float value)
{
    return vec3(value, value, value);
}

static inline float vec3_component(scree_vec3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static inline scree_vec3 vec3_add(scree_vec3 a, scree_vec3 b)
{
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline scree_vec3 vec3_sub(scree_vec3 a, scree_vec3 b)
{
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline scree_vec3 vec3_negate(scree_vec3 v)
{
    return vec3(-v.x, -v.y, -v.z);
}

static inline scree_vec3 vec3_scale(scree_vec3 v, float factor)
{
    return vec3(v.x * factor, v.y * factor, v.z * factor);
}

/* a + b * factor */
static inline scree_vec3 vec3_add_scaled(scree_vec3 a, scree_vec3 b, float factor)
{
    return vec3_add(a, vec3_scale(b, factor));
}

static inline scree_vec3 vec3_mul(scree_vec3 a, scree_vec3 b)
{
    return vec3(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline scree_vec3 vec3_min(scree_vec3 a, scree_vec3 b)
{
    return vec3(float_min(a.x, b.x), float_min(a.y, b.y), float_min(a.z, b.z));
}

static inline scree_vec3 vec3_max(scree_vec3 a, scree_vec3 b)
{
    return vec3(float_max(a.x, b.x), float_max(a.y, b.y), float_max(a.z, b.z));
}

static inline scree_vec3 vec3_abs(scree_vec3 v)
{
    return vec3(fabsf(v.x), fabsf(v.y), fabsf(v.z));
}

static inline float vec3_smallest(scree_vec3 v)
{
    return float_min(v.x, float_min(v.y, v.z));
}

static inline float vec3_largest(scree_vec3 v)
{
    return float_max(v.x, float_max(v.y, v.z));
}

static inline float vec3_dot(scree_vec3 a, scree_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline scree_vec3 vec3_cross(scree_vec3 a, scree_vec3 b)
{
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float vec3_length(scree_vec3 v)
{
    return sqrtf(vec3_dot(v, v));
}

/* `fallback` for a vector too short to have a direction. */
static inline scree_vec3 vec3_unit_or(scree_vec3 v, scree_vec3 fallback)
{
    float square = vec3_dot(v, v);
    return square > 1e-36F ? vec3_scale(v, 1.0F / sqrtf(square)) : fallback;
}

static inline bool vec3_is_zero(scree_vec3 v)
{
    return v.x == 0 && v.y == 0 && v.z == 0;
}

static inline bool vec3_is_finite(scree_vec3 v)
{
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

static inline scree_point point_add(scree_point p, scree_vec3 offset)
{
    return (scree_point){p.x + (double)offset.x, p.y + (double)offset.y, p.z + (double)offset.z};
}

/* a - b, exact until the one rounding to float. */
static inline scree_vec3 point_sub(scree_point a, scree_point b)
{
    return vec3((float)(a.x - b.x), (float)(a.y - b.y), (float)(a.z - b.z));
}

#endif
