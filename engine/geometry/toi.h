/* The time of impact of two moving convex pieces. */
#ifndef SCREE_GEOMETRY_TOI_H
#define SCREE_GEOMETRY_TOI_H

#include "shapes/piece.h"

/* A form's motion from time 0 to 1, in a frame that both pieces share. Put that frame's origin near
 * them. */
typedef struct scree_motion {
    scree_transform start; /* of the form's frame */
    scree_vec3 pivot;      /* in the form's frame: the point that moves in a straight line */
    scree_vec3 travel;     /* of the pivot */
    scree_vec3 turn;       /* radians about the pivot, at a constant rate */
} scree_motion;

static inline scree_transform scree_motion_at(const scree_motion *motion, float time)
{
    scree_transform pose = motion->start;
    if (!vec3_is_zero(motion->turn)) {
        scree_quat turned = quat_from_turn(vec3_scale(motion->turn, time));
        scree_vec3 arm = quat_rotate(pose.rotation, motion->pivot);
        pose.position = vec3_add(pose.position, vec3_sub(arm, quat_rotate(turned, arm)));
        pose.rotation = quat_normalise(quat_mul(turned, pose.rotation));
    }
    pose.position = vec3_add_scaled(pose.position, motion->travel, time);
    return pose;
}

typedef struct scree_toi_limits {
    float target;    /* the signed distance that counts as an impact */
    float tolerance; /* above zero: the search ends this close above the target */
    float latest;    /* the last time of interest, at most 1 */
} scree_toi_limits;

/* In the shared frame. */
typedef struct scree_toi {
    float time;
    float distance;    /* then */
    scree_vec3 normal; /* from A to B */
    scree_vec3 point;  /* on B */
} scree_toi;

/* Whether the pieces come within the target, and when: never later than they truly do, and 0 if
 * they start there. A long graze while spinning may be reported early, with `distance` above the
 * target.
 */
bool scree_time_of_impact(const scree_piece *a, const scree_motion *motion_a, const scree_piece *b,
                          const scree_motion *motion_b, scree_toi_limits limits, scree_toi *impact);

#endif
