/* Rotations and slabs in double precision. A query comes near a body in doubles, so that the floats
 * of the last stretch keep their digits however long the path or large the body. */
#ifndef SCREE_QUERIES_FRAME_H
#define SCREE_QUERIES_FRAME_H

#include "core/basics.h"
#include "shapes/precise.h"

/* A rotation, as the images of the three axes. */
typedef struct scree_frame {
    scree_precise x, y, z;
} scree_frame;

/* Dividing by the squared length takes out the rounding of the quaternion's own. */
SCREE_INLINE scree_frame frame_of(scree_quat rotation)
{
    double x = rotation.x;
    double y = rotation.y;
    double z = rotation.z;
    double w = rotation.w;
    double s = 2 / ((x * x + y * y) + (z * z + w * w));
    return (scree_frame){{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
                         {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
                         {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)}};
}

SCREE_INLINE scree_precise frame_apply(const scree_frame *frame, scree_precise v)
{
    return precise_add_scaled(precise_add_scaled(precise_scale(frame->x, v.x), frame->y, v.y),
                              frame->z, v.z);
}

SCREE_INLINE scree_precise frame_unapply(const scree_frame *frame, scree_precise v)
{
    return (scree_precise){precise_dot(frame->x, v), precise_dot(frame->y, v),
                           precise_dot(frame->z, v)};
}

SCREE_INLINE double double_min(double a, double b)
{
    return a < b ? a : b;
}

SCREE_INLINE double double_max(double a, double b)
{
    return a > b ? a : b;
}

SCREE_INLINE scree_precise precise_splat(double value)
{
    return (scree_precise){value, value, value};
}

SCREE_INLINE scree_precise precise_abs(scree_precise v)
{
    return (scree_precise){fabs(v.x), fabs(v.y), fabs(v.z)};
}

SCREE_INLINE double precise_largest(scree_precise v)
{
    return double_max(v.x, double_max(v.y, v.z));
}

/* A stretch of a path, in shares of its travel. It is empty if `enter` is above `leave`. */
typedef struct scree_span {
    double enter, leave;
} scree_span;

SCREE_INLINE scree_span span_common(scree_span a, scree_span b)
{
    return (scree_span){double_max(a.enter, b.enter), double_min(a.leave, b.leave)};
}

/* Where origin + t * travel lies within `half` of zero. */
SCREE_INLINE scree_span span_in_slab(double origin, double travel, double half)
{
    if (SCREE_RARELY(travel == 0)) {
        return fabs(origin) <= half ? (scree_span){-HUGE_VAL, HUGE_VAL}
                                    : (scree_span){HUGE_VAL, -HUGE_VAL};
    }
    double pace = 1 / travel;
    double ahead = copysign(half, travel);
    return (scree_span){(-ahead - origin) * pace, (ahead - origin) * pace};
}

SCREE_INLINE scree_span span_in_box(scree_precise origin, scree_precise travel, scree_precise half)
{
    return span_common(span_common(span_in_slab(origin.x, travel.x, half.x),
                                   span_in_slab(origin.y, travel.y, half.y)),
                       span_in_slab(origin.z, travel.z, half.z));
}

#endif
