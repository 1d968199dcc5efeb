/* The closed-room property: bodies of 1 mm to 10 m, fired spinning at up to 2,000 m/s in a room
 * with thin walls, never get out, and their energy never grows by over 1%. */
#ifndef SCREE_TESTS_SUPPORT_CLOSED_ROOM_H
#define SCREE_TESTS_SUPPORT_CLOSED_ROOM_H

#include "support/specimens.h"

typedef enum room_crowd {
    ROOM_ONE_BODY,
    ROOM_LIKE_SIZES, /* 27 bodies, within a factor of three in size */
    ROOM_ALL_SIZES   /* 27 bodies of any size */
} room_crowd;

/* Encloses the cube of this half extent about the origin. */
typedef void room_builder(scree_world *world, double half_extent);
room_builder room_of_boxes;

typedef struct room_trials {
    room_builder *add_room;
    const specimen *const *kinds; /* ends with NULL */
    room_crowd crowd;
    unsigned count; /* of trials, whose seeds count up from 1 */
} room_trials;

/* Prints the first few trials that fail. SCREE_SEED=N in the environment runs that one alone. */
void assert_room_holds(room_trials trials);

#endif
