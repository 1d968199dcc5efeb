/** @file
 * Joints between bodies.
 *
 * Limit, motor and spring act on the joint's coordinate: `frame_b` relative to `frame_a`, zero when
 * they coincide. It is an angle in radians or a length in metres, as the type says. A joint is
 * destroyed when it breaks, and with either of its bodies. */
#ifndef SCREE_JOINT_H
#define SCREE_JOINT_H

#include <scree/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How two bodies may move against each other, and what the joint's coordinate is. */
typedef enum scree_joint_type {
    /** The origins stay together. The coordinate is the angle between the X axes. It takes no
     * motor. */
    SCREE_JOINT_BALL,
    /** Turning about X alone. The coordinate is the right-handed angle. */
    SCREE_JOINT_HINGE,
    /** Sliding along X alone. The coordinate is the offset. */
    SCREE_JOINT_SLIDER,
    /** The coordinate is the distance between the origins. Without a limit or spring it is held as
     * at creation. */
    SCREE_JOINT_DISTANCE,
    /** The frames stay together. */
    SCREE_JOINT_WELD,
    /** `b` spins about its X axis, which `steering` turns, and slides along `frame_a`'s Y. The
     * coordinate is that offset, and takes the limit and the spring. The motor drives the spin. */
    SCREE_JOINT_WHEEL
} scree_joint_type;

/** A range that a coordinate stays within. */
typedef struct scree_joint_limit {
    bool enabled; /**< Default false. */
    float lower;  /**< rad or m. */
    float upper;  /**< rad or m, at least `lower`. */
} scree_joint_limit;

/** Drives the coordinate at a steady rate. With speed 0 it is friction. */
typedef struct scree_joint_motor {
    bool enabled;    /**< Default false. */
    float speed;     /**< rad/s or m/s. */
    float max_force; /**< N, or for a hinge or wheel a torque in N m; at least 0. */
} scree_joint_motor;

/** Pulls the coordinate towards a target. */
typedef struct scree_joint_spring {
    float hertz;         /**< The undamped frequency, whatever the masses. Default 0: off. */
    float damping_ratio; /**< 0 rings on; 1 is critical damping. */
    float target;        /**< rad or m. */
} scree_joint_spring;

/** The description of a joint. Start from scree_joint_def_default(), and set at least `b`. */
typedef struct scree_joint_def {
    scree_joint_type type;     /**< Default ::SCREE_JOINT_BALL. */
    scree_body a;              /**< Default null: the world. */
    scree_body b;              /**< Another body than `a`. */
    scree_pose frame_a;        /**< Relative to a's pose, and not scaled. Default the identity. */
    scree_pose frame_b;        /**< Relative to b's pose, and not scaled. Default the identity. */
    scree_joint_limit limit;   /**< Of the coordinate. */
    scree_joint_limit twist;   /**< Of a ball joint's turn about X, in radians. */
    scree_joint_motor motor;   /**< On the coordinate, or a wheel's spin. */
    scree_joint_spring spring; /**< On the coordinate. */
    float break_force;         /**< N: a larger force breaks the joint. Default 0: none does. */
    bool collide_connected;    /**< Whether a and b still collide. Default false. */
    uint64_t user_data;        /**< The caller's own. Default 0. */
    /** N m: a larger torque about `frame_b`'s origin breaks the joint. Default 0: none does. */
    float break_torque;
    /** N m: the most torque with which a ball joint resists turning. Default 0. */
    float friction;
    /** rad, within a whole turn of 0: a wheel's turn about `frame_a`'s Y axis. Default 0. An update
     *  turns the wheel at once. */
    float steering;
} scree_joint_def;

/** The default description: a free ball joint, with null bodies. */
scree_joint_def scree_joint_def_default(void);

/** Adds a joint, and wakes its bodies.
 * @return A null handle, with ::SCREE_INVALID_ARGUMENT, for a joint between a body and itself or
 * between two that cannot move, for crossed limits, or for another bad field. */
scree_joint scree_joint_create(scree_world *world, const scree_joint_def *def);

/** Removes a joint, and wakes its bodies. */
scree_status scree_joint_destroy(scree_world *world, scree_joint joint);

/** The joint's description, as it is now. */
scree_joint_def scree_joint_read_def(const scree_world *world, scree_joint joint);

/** Makes a joint what the description says, and wakes its bodies. Any field may change. The joint
 * keeps its handle and, while `b` stays, its load. A rod keeps its length unless its frames'
 * origins or its bodies change.
 * @return As scree_joint_create() fails, and then nothing changes. */
scree_status scree_joint_update(scree_world *world, scree_joint joint, const scree_joint_def *def);

/** Replaces a joint's motor, and wakes its bodies.
 * @return ::SCREE_INVALID_ARGUMENT if the joint's type takes no motor. */
scree_status scree_joint_set_motor(scree_world *world, scree_joint joint, scree_joint_motor motor);

/** The force that the joint put on `b` in the last step, in newtons and world axes. */
scree_vec3 scree_joint_force(const scree_world *world, scree_joint joint);

/** Where a joint stands now, and what it bore in the last step. */
typedef struct scree_joint_state {
    /** rad or m, as the type says; 0 for a weld. A hinge's counts whole turns. */
    float coordinate;
    /** rad/s or m/s: the rate of the coordinate. */
    float speed;
    /** rad: a ball joint's turn about X, or a wheel's with its whole turns; else 0. */
    float twist;
    /** N, as scree_joint_force() gives it. */
    scree_vec3 force;
    /** N m: the mean torque on `b` about `frame_b`'s origin, in world axes. */
    scree_vec3 torque;
} scree_joint_state;

/** The joint's state. */
scree_joint_state scree_joint_read_state(const scree_world *world, scree_joint joint);

#ifdef __cplusplus
}
#endif
#endif
