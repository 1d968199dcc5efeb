/* Half-spaces that a character must stay in, and the place in them that is nearest to its goal. */
#ifndef SCREE_CHARACTER_BARRIERS_H
#define SCREE_CHARACTER_BARRIERS_H

#include "character/tuning.h"
#include "shapes/precise.h"

typedef struct scree_barriers {
    scree_vec3 goal;
    scree_vec3 easy; /* zero, or a unit direction in which leaving the goal counts for less */
    float tolerance; /* m */
    int count;
    /* dot(normal, x) >= level, for x from the goal and shrunk along `easy`. */
    scree_precise normals[SCREE_MOST_BARRIERS];
    double levels[SCREE_MOST_BARRIERS];
} scree_barriers;

/* Adds the side of a plane that `normal` points to, which must exclude the last `nearest`, and
 * finds the new one. Returns false if no place is left, or the set is full. */
bool scree_barriers_add(scree_barriers *set, scree_vec3 normal, scree_vec3 point,
                        scree_vec3 *nearest);

#endif
