/* Fires balls at walls, in weightless worlds and without friction. Walls face along X. */
#ifndef SCREE_TESTS_SUPPORT_SHOTS_H
#define SCREE_TESTS_SUPPORT_SHOTS_H

#include "support/scene.h"

#define SHOT_RADIUS 0.15
#define WALL_THICKNESS 0.1

enum { SHOT_SPEED_COUNT = 7, SHOT_PHASES = 100 };
extern const double shot_speeds[SHOT_SPEED_COUNT]; /* from 15 to 1,000 m/s */

/* Adds a wall at x = 0, at most WALL_THICKNESS thick. */
typedef scree_body wall_builder(scree_world *world);
wall_builder shots_add_static_wall;

/* Fires SHOT_PHASES balls, each in a world of its own. Every one must pass or bounce. */
double shots_passing_share(wall_builder *add_wall, scree_ccd ccd, double speed);
void assert_wall_stops_all_shots(wall_builder *add_wall, scree_ccd ccd);

/* A ball at rest is struck at 100 m/s, just before a thin wall. Its bounding box is predicted at
 * rest, so it has no speculative contact with the wall. */
typedef struct struck_setup {
    scree_ccd ball_ccd, wall_ccd;
    scree_body_type wall_type;
} struck_setup;
double struck_passing_share(struck_setup setup);

#endif
