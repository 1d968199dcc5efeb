/* Sweeping one body's path against another's. */
#ifndef SCREE_CONTINUOUS_MEETING_H
#define SCREE_CONTINUOUS_MEETING_H

#include "continuous/path.h"

/* More than 1: the paths do not meet. */
#define SCREE_NEVER 2.0F

typedef struct scree_meeting {
    float time;        /* the share of the paths after which the mover must not go on */
    scree_vec3 normal; /* toward the mover */
    scree_vec3 point;  /* from the mover's start */
    uint32_t piece;    /* of the obstacle */
} scree_meeting;

/* What counts as a meeting. The centre of each of the mover's pieces is always kept out. */
typedef struct scree_strictness {
    /* So is its shape: to a slop if the pair had no contact to stop it, and otherwise to half its
     * inner radius. */
    bool whole;
    float end_depth; /* unless 0, it may not have sunk deeper than this by the end of the path */
} scree_strictness;

scree_meeting scree_paths_meet(const scree_bodies *bodies, const scree_path *mover,
                               const scree_path *obstacle, scree_strictness rule);

/* Whether the solver had a contact between two rows: with one piece of `anchored`, or with any if
 * `piece` is SCREE_NONE. */
bool scree_had_contact(const scree_rows *rows, uint32_t row, uint32_t anchored, uint32_t piece);

#endif
