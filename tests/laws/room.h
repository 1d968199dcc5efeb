/* Closed rooms: regular prisms about their local Y. */
#ifndef SCREE_TESTS_LAWS_ROOM_H
#define SCREE_TESTS_LAWS_ROOM_H

#include "laws/trial.h"

enum { ROOM_MAX_SIDES = 16 };

typedef enum room_walls { ROOM_PLANES, ROOM_BOXES, ROOM_MESH } room_walls;

typedef struct room {
    room_walls walls;
    int sides;
    double radius; /* from the axis to each side */
    double half_height;
    scree_pose pose;
} room;

/* An upright room of any walls, with its floor at y = 0. */
room room_draw(trial *scene, double radius, double height);

/* Adds the walls as bodies like `def`. Returns the last, which of a mesh is the only one. */
scree_body room_build(trial *scene, const room *space, scree_body_def def);

/* Looks for a place where a ball of radius `reach` is clear of the walls and the bodies. */
bool room_find_place(trial *scene, const room *space, double reach, vector *centre);

/* Holds that no body is wholly outside. */
void room_observe(trial *scene, const room *space);

#endif
