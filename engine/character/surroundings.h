/* The convex pieces around a character, and how far it can move among them.
 *
 * Places are offsets, in the world's axes, from where the character stands as the step begins. The
 * pieces are where the step will leave them. */
#ifndef SCREE_CHARACTER_SURROUNDINGS_H
#define SCREE_CHARACTER_SURROUNDINGS_H

#include "joints/store.h"
#include "queries/images.h"
#include "queries/posed_shape.h"

/* One piece of a body, and one of the character's. */
typedef struct scree_obstacle {
    scree_piece own, piece;
    scree_transform pose; /* of the character at place zero, in the obstacle's frame */
    scree_quat rotation;  /* from that frame to the world's axes */
    scree_vec3 origin;    /* place zero in that frame */
    scree_box near;       /* the places at which the two may be within a few skins */
    scree_vec3 shift;     /* how far the step moves its point that is nearest to the character */
    float clearance;      /* m: the gap to keep */
    uint32_t row, flags;  /* of the body */
} scree_obstacle;

typedef struct scree_surroundings {
    scree_search search;
    const scree_joints *joints;
    scree_memory *memory;
    uint32_t row;            /* the character's */
    scree_posed_shape shape; /* at place zero, turned as the step will leave it */
    float dt;
    float skin;       /* m: the gap that it keeps where there is room */
    float yield;      /* m: the furthest that it gives way in a step */
    scree_vec3 carry; /* how far its ground moves it in the step */

    scree_indices slots;
    SCREE_ARRAY(scree_obstacle) obstacles; /* in order of slot */
} scree_surroundings;

/* Lists what it can meet within a box of places. Anchored bodies are listed up to `room` beyond
 * it. It fails only for want of memory. */
scree_status scree_surroundings_gather(scree_surroundings *around, scree_box places, float room);
void scree_surroundings_free(scree_surroundings *around);

/* Visits every body whose scree_body_bounds() about `origin` meet the box. It visits others too,
 * and which ones depends on the trees' history, so the visitor must make that test. */
void scree_surroundings_search(const scree_surroundings *around, scree_point origin, scree_box box,
                               scree_image_visitor visit, void *context);

typedef struct scree_approach {
    float gap;         /* m; negative: overlap */
    scree_vec3 normal; /* out of the obstacle */
    scree_vec3 point;  /* on the obstacle, as a place */
} scree_approach;

scree_approach scree_obstacle_approach(const scree_obstacle *obstacle, scree_vec3 place);
/* The same for a point, in place of the character. */
scree_approach scree_obstacle_probe(const scree_obstacle *obstacle, scree_vec3 point);

/* Whether a normal comes from a triangle's rim, where the surface goes on and has no such normal.
 */
bool scree_obstacle_is_seam(const scree_obstacle *obstacle, scree_vec3 normal);

static inline bool obstacle_is_near(const scree_obstacle *obstacle, scree_vec3 place)
{
    return box_overlaps(obstacle->near, (scree_box){place, place});
}

/* What ends a move. */
typedef struct scree_stop {
    const scree_obstacle *obstacle; /* NULL: nothing does */
    float fraction;                 /* of the move, at which the clearance is still kept */
    scree_vec3 normal;
    scree_vec3 limit; /* a place on the plane, across the normal, that keeps the clearance */
} scree_stop;

typedef struct scree_move {
    scree_vec3 from, to;
    uint32_t kinds; /* if not 0, only bodies with one of these flags count */
    bool is_timed;  /* it starts before the obstacles have moved */
} scree_move;

scree_stop scree_surroundings_cast(const scree_surroundings *around, scree_move move);

/* The step takes the character straight to its place, whatever way it was planned. Returns whether
 * that cuts into a dynamic body, which the solver would then throw aside with any force. */
bool scree_surroundings_ram(const scree_surroundings *around, scree_vec3 place);

/* How far the step moves the point of a body that is now at this place. */
scree_vec3 scree_surroundings_shift(const scree_surroundings *around, uint32_t row,
                                    scree_vec3 place);

static inline scree_quat rotation_after(scree_quat rotation, scree_vec3 spin, float dt)
{
    return vec3_is_zero(spin)
               ? rotation
               : quat_normalise(quat_mul(quat_from_turn(vec3_scale(spin, dt)), rotation));
}

#endif
