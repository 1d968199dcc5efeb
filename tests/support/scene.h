/* Builds and steps small scenes through the public API. A call that fails, fails the test. */
#ifndef SCREE_TESTS_SUPPORT_SCENE_H
#define SCREE_TESTS_SUPPORT_SCENE_H

#include <scree/scree.h>

#include "support/test.h"
#include "support/vector.h"

enum { STEPS_PER_SECOND = 60 };
#define TIME_STEP (1.0 / STEPS_PER_SECOND)
#define GRAVITY 9.81
/* A default world's lasting overlap or joint gap, as a share of the thinner body's thickness. */
#define TOLERANCE 0.01

#define assert_ok(status)                                                                          \
    ((status) == SCREE_OK ? (void)0                                                                \
                          : test_fail(__FILE__, __LINE__, "%s", scree_last_error().message))

/* Worlds have the default settings, except that nothing sleeps. */
scree_world_def scene_def(void);
scree_world_def scene_weightless_def(void);
scree_world *scene_create_from(scree_world_def def);
scree_world *scene_create(void);
scree_world *scene_create_weightless(void);
void scene_step(scree_world *world, int steps);

/* Default definitions of dynamic bodies, each with a new shape. */
scree_body_def scene_body(scree_shape shape);
scree_body_def scene_ball(scree_world *world, double radius);
scree_body_def scene_box(scree_world *world, vector half_extents);
scree_body_def scene_cube(scree_world *world, double half_extent);
scree_body_def scene_capsule(scree_world *world, double radius, double half_height);

typedef enum scene_form { SCENE_BALL, SCENE_CUBE, SCENE_FORM_COUNT } scene_form;
scree_body_def scene_ball_or_cube(scree_world *world, scene_form form, double half_extent);
const char *scene_form_name(scene_form form);

scree_body scene_add(scree_world *world, scree_body_def def, vector position);
scree_body scene_add_static(scree_world *world, scree_body_def def, vector position);
/* A static box, 100 m wide, whose top is y = 0. */
scree_body scene_add_ground(scree_world *world);
/* Six static boxes that enclose the cube of this half extent about the origin. */
void scene_add_room(scree_world *world, double half_extent, double thickness);

typedef struct body_state {
    vector position, velocity, spin;
    scree_quat rotation;
    double speed;
} body_state;

/* Fails the test if the body is gone or its state is not finite. */
body_state scene_read(const scree_world *world, scree_body body);

/* `moments` are the principal moments of inertia, about the body's own axes. */
vector state_spin_momentum(body_state state, vector moments);
vector box_moments_per_mass(vector half_extents);

/* Spreads the start of trial `index` of `count` evenly over one step's travel: from 0 to 1. */
double scene_phase(int index, int count);

#endif
