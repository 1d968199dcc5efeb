/* What the manual's C blocks may use without declaring it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <scree/scree.h>

extern scree_world *world;
extern scree_shape shape;
extern scree_body player, door, ground, *bodies;
extern scree_pose pose;
extern scree_point *positions;
extern scree_quat *rotations;
extern size_t count;
extern float dt;
extern double owed, frame_seconds;
extern int saved_step, present_step;

void apply_inputs(scree_world *into, int step);
