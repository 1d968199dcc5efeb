/** @file
 * The contacts and events of the last step, as plain arrays in a reproducible order. */
#ifndef SCREE_CONTACT_H
#define SCREE_CONTACT_H

#include <scree/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One point at which two bodies touch. */
typedef struct scree_contact {
    scree_body a;      /**< One body. */
    scree_body b;      /**< The other. */
    scree_point point; /**< In the world. */
    scree_vec3 normal; /**< A unit vector from a to b. */
    float separation;  /**< m; negative: overlap. */
    scree_vec3 force;  /**< N, on b, friction included, averaged over the step. */
    uint32_t part_a;   /**< The caller's index of a's triangle or compound part. */
    uint32_t part_b;   /**< The same for b. */
} scree_contact;

/** Lists every touching point, those of sleeping bodies included, and returns their full count. */
size_t scree_world_read_contacts(const scree_world *world, scree_contact *out, size_t capacity);

/** Lists the touching points of one body, which is always `b`, and returns their full count. */
size_t scree_body_read_contacts(const scree_world *world, scree_body body, scree_contact *out,
                                size_t capacity);

/** What contacts did to a body, averaged over the last step. Joints have no part in it. */
typedef struct scree_load {
    /** N, friction included. */
    scree_vec3 force;
    /** N m, about its centre of mass, or a static or kinematic body's origin, at the arms at which
     * the forces acted. Rolling resistance and friction against twisting are included. */
    scree_vec3 torque;
    /** N m: the symmetric part of the sum of arm * force, as xx yy zz xy yz zx. Summed over the
     * grains of a volume and divided by it, this is their stress. Compression is negative. */
    float virial[6];
    /** The bodies that it touches, or that pushed or pulled it. */
    uint32_t contact_count;
} scree_load;

/** Writes the load on `bodies[i]` to `out[i]`, in parallel, for bodies of any type. A sleeping body
 * has the load with which it fell asleep. Read loads before you move or destroy bodies, or set
 * their velocities.
 * @return ::SCREE_INVALID_HANDLE or ::SCREE_OUT_OF_MEMORY, and then nothing is written. */
scree_status scree_bodies_read_loads(const scree_world *world, const scree_body *bodies,
                                     size_t count, scree_load *out);

/** What an event reports.
 *
 * Contact and sensor events are per pair of bodies. Each BEGIN or ENTER gets one END or EXIT: in
 * the next step, with the stale handle, if a body was destroyed. Falling asleep gives none. */
typedef enum scree_event_type {
    /** A real touch, never a speculative contact that stayed open. One of the bodies must have
     * scree_body_def::contact_events. */
    SCREE_CONTACT_BEGIN,
    /** The pair no longer touches. */
    SCREE_CONTACT_END,
    /** `b` entered the sensor `a`. Crossing it within one step gives an enter, then an exit. */
    SCREE_SENSOR_ENTER,
    /** `b` left the sensor `a`. */
    SCREE_SENSOR_EXIT,
    /** `joint` passed its scree_joint_def::break_force or `break_torque`, and was destroyed. */
    SCREE_JOINT_BREAK,
    /** The state of `a` turned non-finite or left the coordinate range. It was made static at its
     * last good pose. */
    SCREE_BODY_FROZEN
} scree_event_type;

/** Something that happened in the last step. Fields that do not apply to its type are zero. */
typedef struct scree_event {
    scree_event_type type; /**< What happened. */
    scree_body a;          /**< The first body: the sensor, in a sensor's event. */
    scree_body b;          /**< The second body. */
    scree_joint joint;     /**< The joint that broke; the handle is stale. */
    scree_point point;     /**< Where a touch began, in the world. */
    scree_vec3 normal;     /**< The unit normal there, from a to b. */
    float approach_speed;  /**< m/s along the normal, just before the touch. */
} scree_event;

/** Lists the last step's events, and returns their full count. They stay readable until the next
 * step. */
size_t scree_world_read_events(const scree_world *world, scree_event *out, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
