/* When and how two bodies met within the step in progress, and the bend that it gave their paths.
 */
#ifndef SCREE_EVENTS_HIT_H
#define SCREE_EVENTS_HIT_H

#include "continuous/sweep.h"
#include "events/points.h"

typedef struct scree_hit {
    scree_point point;
    scree_vec3 normal; /* from A to B */
    float speed;       /* m/s along it, just before */
    float time;        /* s into the step */
} scree_hit;

/* Of a bond that bore a load. */
scree_hit scree_hit_of(const scree_sweeping *scene, scree_bond bond);

/* Bodies that have met without a push are about to hit, or were stopped by something else. */
scree_hit scree_hit_at(const scree_sweeping *scene, scree_bond bond, const scree_contact *contact);

/* A body that rebounds from a wall has been where the line from its start to its end has not. */
typedef struct scree_route {
    scree_path chord;
    float share;       /* of the step, at its first blow against a static or kinematic body */
    scree_vec3 corner; /* its travel until then; both are zero if there was none */
} scree_route;

scree_route scree_route_of(const scree_sweeping *scene, uint32_t row);

/* The path's two legs if, at this share of the step, it had travelled to `corner`. */
void scree_path_split(const scree_path *path, float share, scree_vec3 corner, scree_path legs[2]);

#endif
