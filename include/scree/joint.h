#ifndef SCREE_JOINT_H
#define SCREE_JOINT_H

#include <scree/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Limit, motor and spring act on the joint's coordinate: frame_b relative to frame_a, zero when
 * they coincide. A joint is destroyed when it breaks, and with either of its bodies. */
typedef enum scree_joint_type {
    SCREE_JOINT_BALL,     /* the angle between the X axes; it takes no motor */
    SCREE_JOINT_HINGE,    /* the right-handed angle about X; max_force is a torque */
    SCREE_JOINT_SLIDER,   /* the offset along X */
    SCREE_JOINT_DISTANCE, /* between the origins: held as at creation, without a limit or spring */
    SCREE_JOINT_WELD
} scree_joint_type;

typedef struct scree_joint_limit {
    bool enabled;
    float lower, upper;
} scree_joint_limit;
typedef struct scree_joint_motor {
    bool enabled;
    float speed, max_force;
} scree_joint_motor;
typedef struct scree_joint_spring {
    float hertz, damping_ratio, target;
} scree_joint_spring;

typedef struct scree_joint_def {
    scree_joint_type type;
    scree_body a, b;             /* a null `a` is the world */
    scree_pose frame_a, frame_b; /* relative to each body's pose; not scaled */
    scree_joint_limit limit;
    scree_joint_limit twist; /* a ball joint's turn about X */
    scree_joint_motor motor;
    scree_joint_spring spring; /* hertz 0: off */
    float break_force;         /* 0: never breaks */
    bool collide_connected;    /* false */
    uint64_t user_data;
} scree_joint_def;

scree_joint_def scree_joint_def_default(void);
scree_joint scree_joint_create(scree_world *world, const scree_joint_def *def);
scree_status scree_joint_destroy(scree_world *world, scree_joint joint);
scree_joint_def scree_joint_read_def(const scree_world *world, scree_joint joint);
scree_status scree_joint_set_motor(scree_world *world, scree_joint joint, scree_joint_motor motor);
scree_vec3 scree_joint_force(const scree_world *world, scree_joint joint); /* on b */

#ifdef __cplusplus
}
#endif
#endif
