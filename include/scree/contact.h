#ifndef SCREE_CONTACT_H
#define SCREE_CONTACT_H

#include <scree/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scree_contact {
    scree_body a, b;
    scree_point point;
    scree_vec3 normal;       /* from a to b */
    float separation;        /* negative: overlap */
    scree_vec3 force;        /* on b, friction included, averaged over the step */
    uint32_t part_a, part_b; /* the caller's triangle or compound part */
} scree_contact;
/* One item for each touching point, those of sleeping bodies included. */
size_t scree_world_read_contacts(const scree_world *world, scree_contact *out, size_t capacity);
/* The same for one body, which is always b. */
size_t scree_body_read_contacts(const scree_world *world, scree_body body, scree_contact *out,
                                size_t capacity);

/* Events are per pair of bodies. Each BEGIN or ENTER gets one END or EXIT: in the next step, with
 * the stale handle, if a body was destroyed. Falling asleep gives none. A step's events stay
 * readable until the next step. */
typedef enum scree_event_type {
    SCREE_CONTACT_BEGIN, /* a real touch, never a speculative contact that stayed open */
    SCREE_CONTACT_END,
    SCREE_SENSOR_ENTER, /* a is the sensor; crossing it within one step gives enter, then exit */
    SCREE_SENSOR_EXIT,
    SCREE_JOINT_BREAK,
    SCREE_BODY_FROZEN /* a turned non-finite or left the coordinate range, and was made static */
} scree_event_type;

typedef struct scree_event {
    scree_event_type type;
    scree_body a, b;
    scree_joint joint;
    scree_point point;
    scree_vec3 normal;
    float approach_speed;
} scree_event;
size_t scree_world_read_events(const scree_world *world, scree_event *out, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
