/** @file
 * Values, handles and errors, which all other headers use. */
#ifndef SCREE_TYPES_H
#define SCREE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A place, in double precision, so that a body far from the origin moves as finely as a near one.
 * Each coordinate must lie within 1e9 m of zero. */
typedef struct scree_point {
    double x; /**< m */
    double y; /**< m */
    double z; /**< m */
} scree_point;

/** A direction, size, velocity, force or local offset. */
typedef struct scree_vec3 {
    float x; /**< Along X. */
    float y; /**< Along Y. */
    float z; /**< Along Z. */
} scree_vec3;

/** A rotation by an angle about a unit axis. The identity is (0, 0, 0, 1). Scree normalises those
 * that it is given, and refuses all zeros. */
typedef struct scree_quat {
    float x; /**< axis.x * sin(angle / 2) */
    float y; /**< axis.y * sin(angle / 2) */
    float z; /**< axis.z * sin(angle / 2) */
    float w; /**< cos(angle / 2) */
} scree_quat;

/** A frame: a local point is turned by `rotation`, then moved by `position`. */
typedef struct scree_pose {
    scree_point position; /**< Of the frame's origin. */
    scree_quat rotation;  /**< From the frame's axes to its parent's. */
} scree_pose;

/** A box along the world's axes. */
typedef struct scree_aabb {
    scree_point lower; /**< The least x, y and z. */
    scree_point upper; /**< The greatest x, y and z. */
} scree_aabb;

/** A simulation, which owns its shapes, bodies and joints.
 *
 * Their handles are opaque and belong to that one world. They survive steps, internal reordering,
 * saving and loading, and the use of a destroyed one is detected. */
typedef struct scree_world scree_world;

/** The handle of a shape. */
typedef struct scree_shape {
    uint64_t id; /**< 0: null. */
} scree_shape;

/** The handle of a body. */
typedef struct scree_body {
    uint64_t id; /**< 0: null. */
} scree_body;

/** The handle of a joint. */
typedef struct scree_joint {
    uint64_t id; /**< 0: null. */
} scree_joint;

/** How a call ended. */
typedef enum scree_status {
    SCREE_OK = 0,           /**< It succeeded. */
    SCREE_INVALID_ARGUMENT, /**< A value is out of range or not finite, or a pointer is NULL. */
    SCREE_INVALID_HANDLE,   /**< A handle is null, or its object was destroyed. */
    SCREE_OUT_OF_MEMORY,    /**< An allocation failed, or would pass scree_runtime::memory_limit. */
    SCREE_LIMIT_EXCEEDED,   /**< The call would pass one of the engine's fixed limits. */
    SCREE_BAD_DATA,         /**< A snapshot is truncated, damaged or of a newer format. */
    SCREE_IO_ERROR          /**< A file could not be read or written. */
} scree_status;

/** How a call ended, and why. */
typedef struct scree_error {
    scree_status status; /**< ::SCREE_OK if the call succeeded. */
    /** Names the call, the field and its value, and what would be accepted. Never NULL; valid until
     * this thread's next call that makes or takes a world. */
    const char *message;
} scree_error;

/** How this thread's latest call that makes or takes a world ended. Each thread has its own. */
scree_error scree_last_error(void);

/** The library's version as "major.minor.patch", in static storage. */
const char *scree_version(void);

#ifdef __cplusplus
}
#endif
#endif
