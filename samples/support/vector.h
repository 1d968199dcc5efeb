/* Arithmetic on Scree's vectors and rotations. The samples stay near the origin, so floats do. */
#ifndef SAMPLES_VECTOR_H
#define SAMPLES_VECTOR_H

#include <math.h>
#include <scree/types.h>

#define PI 3.14159265F
#define X_AXIS ((scree_vec3){1, 0, 0})
#define Y_AXIS ((scree_vec3){0, 1, 0})
#define Z_AXIS ((scree_vec3){0, 0, 1})
#define NO_TURN ((scree_quat){0, 0, 0, 1})

static inline scree_vec3 vec3(float x, float y, float z)
{
    return (scree_vec3){x, y, z};
}

static inline scree_vec3 to_vec3(scree_point p)
{
    return vec3((float)p.x, (float)p.y, (float)p.z);
}

static inline scree_point to_point(scree_vec3 v)
{
    return (scree_point){v.x, v.y, v.z};
}

static inline scree_vec3 add(scree_vec3 a, scree_vec3 b)
{
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline scree_vec3 subtract(scree_vec3 a, scree_vec3 b)
{
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline scree_vec3 scaled(scree_vec3 v, float factor)
{
    return vec3(v.x * factor, v.y * factor, v.z * factor);
}

static inline scree_vec3 add_scaled(scree_vec3 a, scree_vec3 b, float factor)
{
    return add(a, scaled(b, factor));
}

/* From `a` at share 0 to `b` at share 1. */
static inline scree_vec3 mix(scree_vec3 a, scree_vec3 b, float share)
{
    return add_scaled(a, subtract(b, a), share);
}

static inline float dot(scree_vec3 a, scree_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline scree_vec3 cross(scree_vec3 a, scree_vec3 b)
{
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float length(scree_vec3 v)
{
    return sqrtf(dot(v, v));
}

/* Zero stays zero. */
static inline scree_vec3 unit(scree_vec3 v)
{
    float size = length(v);
    return size > 0 ? scaled(v, 1 / size) : v;
}

static inline scree_quat turn_about(scree_vec3 unit_axis, float angle)
{
    scree_vec3 v = scaled(unit_axis, sinf(angle / 2));
    return (scree_quat){v.x, v.y, v.z, cosf(angle / 2)};
}

/* The shortest turn between two unit vectors that are not opposite. */
static inline scree_quat turn_between(scree_vec3 from, scree_vec3 to)
{
    scree_vec3 halfway = unit(add(from, to));
    scree_vec3 v = cross(from, halfway);
    return (scree_quat){v.x, v.y, v.z, dot(from, halfway)};
}

/* `first`, then `second`. */
static inline scree_quat turn_then(scree_quat first, scree_quat second)
{
    scree_vec3 a = vec3(second.x, second.y, second.z);
    scree_vec3 b = vec3(first.x, first.y, first.z);
    scree_vec3 v = add_scaled(add_scaled(cross(a, b), a, first.w), b, second.w);
    return (scree_quat){v.x, v.y, v.z, first.w * second.w - dot(a, b)};
}

static inline scree_vec3 rotate(scree_quat turn, scree_vec3 v)
{
    scree_vec3 axis = vec3(turn.x, turn.y, turn.z);
    return add_scaled(v, cross(axis, add_scaled(cross(axis, v), v, turn.w)), 2);
}

/* Where a point of the pose's frame lies in the world. */
static inline scree_vec3 transform(scree_pose pose, scree_vec3 local)
{
    return add(to_vec3(pose.position), rotate(pose.rotation, local));
}

/* The least box along the axes that holds some points. */
typedef struct bounds {
    scree_vec3 lower, upper;
} bounds;

static inline bounds bounds_of(const scree_vec3 *points, size_t count)
{
    bounds box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (const scree_vec3 *p = points; p < points + count; p++) {
        box.lower =
            vec3(fminf(box.lower.x, p->x), fminf(box.lower.y, p->y), fminf(box.lower.z, p->z));
        box.upper =
            vec3(fmaxf(box.upper.x, p->x), fmaxf(box.upper.y, p->y), fmaxf(box.upper.z, p->z));
    }
    return box;
}

#endif
