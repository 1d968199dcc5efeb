#ifndef SCREE_TYPES_H
#define SCREE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A place is a point, in double precision; a direction, size or local offset is a vec3. */
typedef struct scree_point {
    double x, y, z;
} scree_point;
typedef struct scree_vec3 {
    float x, y, z;
} scree_vec3;
typedef struct scree_quat {
    float x, y, z, w;
} scree_quat;
typedef struct scree_pose {
    scree_point position;
    scree_quat rotation;
} scree_pose;
typedef struct scree_aabb {
    scree_point lower, upper;
} scree_aabb;

/* Ids are opaque and belong to one world. They survive steps, internal reordering and save/load.
 * A destroyed one is detected. */
typedef struct scree_world scree_world;
typedef struct scree_shape {
    uint64_t id;
} scree_shape;
typedef struct scree_body {
    uint64_t id;
} scree_body;
typedef struct scree_joint {
    uint64_t id;
} scree_joint;

typedef enum scree_status {
    SCREE_OK = 0,
    SCREE_INVALID_ARGUMENT,
    SCREE_INVALID_HANDLE,
    SCREE_OUT_OF_MEMORY,
    SCREE_LIMIT_EXCEEDED,
    SCREE_BAD_DATA,
    SCREE_IO_ERROR
} scree_status;

/* The message names the call, the field and the value, and what would be accepted. */
typedef struct scree_error {
    scree_status status;
    const char *message;
} scree_error;
scree_error scree_last_error(void);
const char *scree_version(void);

#ifdef __cplusplus
}
#endif
#endif
