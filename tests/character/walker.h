/* A character as a game would drive it, which must never end a step inside anything. */
#ifndef SCREE_TESTS_CHARACTER_WALKER_H
#define SCREE_TESTS_CHARACTER_WALKER_H

#include "support/scene.h"

/* Each is 0.6 m wide and 1.8 m tall. */
typedef enum build { CAPSULE, CYLINDER, BLOCK, SNOWMAN, BUILD_COUNT } build;
#define RADIUS 0.3
#define HALF_HEIGHT 0.9
/* The gap that a character keeps, and the most at which it still stands. */
#define SKIN (0.02 * RADIUS)
#define HOVER (2 * SKIN)

typedef struct walker {
    scree_world *world;
    scree_shape shape;
    scree_body body;
    scree_walk_def def;
    scree_footing footing;
    double rise; /* m/s */
    vector feet;
    int steps_in_air;
    double liveliest; /* m/s: the fastest point of any loose body nearby, before the step */
} walker;

static inline scree_shape walker_shape(scree_world *world, build kind)
{
    const scree_vec3 half = vector_round((vector){RADIUS, HALF_HEIGHT, RADIUS});
    if (kind == SNOWMAN) {
        scree_shape ball = scree_shape_create_sphere(world, half.x);
        const scree_compound_part parts[] = {{ball, {{0, -0.6, 0}, {0, 0, 0, 1}}},
                                             {ball, {{0, -0.2, 0}, {0, 0, 0, 1}}},
                                             {ball, {{0, 0.2, 0}, {0, 0, 0, 1}}},
                                             {ball, {{0, 0.6, 0}, {0, 0, 0, 1}}}};
        return scree_shape_create_compound(world, parts, 4);
    }
    return kind == CAPSULE    ? scree_shape_create_capsule(world, half.x, half.y - half.x)
           : kind == CYLINDER ? scree_shape_create_cylinder(world, half.x, half.y)
                              : scree_shape_create_box(world, half);
}

static inline walker walker_add(scree_world *world, build kind, vector feet)
{
    scree_body_def def = scene_body(walker_shape(world, kind));
    def.type = SCREE_KINEMATIC;
    scree_body body = scene_add(world, def, vector_add(feet, (vector){0, HALF_HEIGHT, 0}));
    return (walker){world, def.shape, body, scree_walk_def_default(), .feet = feet};
}

static inline void walker_plan(walker *self, double x, double z)
{
    scree_body all[512];
    size_t count = scree_world_list_bodies(self->world, all, 512);
    assert_below(count, 512);
    self->liveliest = 0;
    for (size_t i = 0; i < count; i++) {
        body_state state = scene_read(self->world, all[i]);
        if (scree_body_mass(self->world, all[i]) > 0 &&
            vector_distance(state.position, self->feet) < 3)
            self->liveliest = fmax(self->liveliest, state.speed + 0.7 * vector_length(state.spin));
    }
    self->rise -= GRAVITY * TIME_STEP;
    self->footing =
        scree_body_walk(self->world, self->body, vector_round((vector){x, self->rise, z}),
                        (float)TIME_STEP, &self->def);
    assert_ok(scree_last_error().status);
    self->rise = self->footing.ground.id ? 0 : self->rise;
    self->steps_in_air += !self->footing.ground.id;
}

/* It may not even touch what is anchored. A loose body may lean on it as on any other, and one that
 * tumbles under its foot may be pinched by as much as it moves in a step. None that tumbles reaches
 * over 0.7 m from its centre. */
static inline void walker_look(walker *self)
{
    scree_pose pose = scree_body_pose(self->world, self->body);
    self->feet = vector_add(pose.position, (vector){0, -HALF_HEIGHT, 0});
    scree_filter filter = scree_filter_default();
    filter.ignore = self->body;
    scree_contact contacts[256];
    size_t count =
        scree_collide_shape(self->world, self->shape, 1, pose, 0, &filter, contacts, 256);
    assert_below(count, 256);
    for (size_t i = 0; i < count; i++) {
        assert_above(scree_body_mass(self->world, contacts[i].a), 1e-9);
        assert_above(contacts[i].separation, -TOLERANCE * 2 * RADIUS - self->liveliest * TIME_STEP);
    }
    scree_body touched[256];
    count = scree_overlap_shape(self->world, self->shape, 1, pose, &filter, touched, 256);
    for (size_t i = 0; i < count; i++)
        assert_above(scree_body_mass(self->world, touched[i]), 1e-9);
}

static inline void walker_go(walker *self, double x, double z, int steps)
{
    for (int step = 0; step < steps; step++) {
        walker_plan(self, x, z);
        scene_step(self->world, 1);
        walker_look(self);
    }
}

/* Lets it find its feet, and counts its steps in the air from then on. */
static inline void walker_land(walker *self)
{
    walker_go(self, 0, 0, 20);
    assert_that(self->footing.ground.id != 0);
    self->steps_in_air = 0;
}

#endif
