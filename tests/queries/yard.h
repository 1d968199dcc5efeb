/* A seeded yard of bodies of every shape, type and category, and the changes made to it. */
#ifndef SCREE_TESTS_QUERIES_YARD_H
#define SCREE_TESTS_QUERIES_YARD_H

#include "support/random.h"
#include "support/scene.h"

typedef enum yard_form {
    YARD_SPHERE,
    YARD_BOX,
    YARD_CAPSULE,
    YARD_CYLINDER,
    YARD_HULL,     /* an octahedron about `hull_centre` */
    YARD_COMPOUND, /* the sphere and the box, `part_offset` to either side along x */
    YARD_MESH,
    YARD_FIELD,
    YARD_PLANE,
    YARD_FORM_COUNT
} yard_form;

#define YARD_RADIUS 0.375
#define YARD_HALF_HEIGHT 0.5
#define YARD_REACH 8.0f
static const vector box_half = {0.5, 0.25, 0.375};
static const vector hull_centre = {0.5, 0.25, 0};
static const double part_offset = 0.75;
static const scree_vec3 mesh_corners[6] = {{-1, 0, -1},   {1, 0.5f, -1}, {0, 0, 1},
                                           {-1, 1, 0.5f}, {1, 1, 0},     {0, 2, 0}};
static const float field_height = 0.25f; /* of one flat cell, 2 m wide */

enum { YARD_CAPACITY = 1024 };

typedef struct yard {
    scree_world *world;
    test_random random;
    vector centre;
    scree_shape shapes[YARD_FORM_COUNT];
    scree_body bodies[YARD_CAPACITY];
    yard_form forms[YARD_CAPACITY];
    scree_body_def defs[YARD_CAPACITY]; /* as of the last yard_read() */
    uint32_t count;
} yard;

static inline void yard_make_shapes(yard *self)
{
    scree_world *world = self->world;
    scree_shape *shapes = self->shapes;
    shapes[YARD_SPHERE] = scree_shape_create_sphere(world, YARD_RADIUS);
    shapes[YARD_BOX] = scree_shape_create_box(world, vector_round(box_half));
    shapes[YARD_CAPSULE] = scree_shape_create_capsule(world, YARD_RADIUS, YARD_HALF_HEIGHT);
    shapes[YARD_CYLINDER] = scree_shape_create_cylinder(world, YARD_RADIUS, YARD_HALF_HEIGHT);
    scree_vec3 tips[6];
    for (int i = 0; i < 6; i++) {
        vector axis = {i / 2 == 0, i / 2 == 1, i / 2 == 2};
        tips[i] = vector_round(vector_add(hull_centre, vector_scale(axis, i % 2 - 0.5)));
    }
    shapes[YARD_HULL] = scree_shape_create_hull(world, tips, 6);
    const scree_compound_part parts[2] = {
        {shapes[YARD_SPHERE], {{-part_offset, 0, 0}, {0, 0, 0, 1}}},
        {shapes[YARD_BOX], {{part_offset, 0, 0}, {0, 0, 0, 1}}}};
    shapes[YARD_COMPOUND] = scree_shape_create_compound(world, parts, 2);
    const uint32_t indices[6] = {0, 1, 2, 3, 4, 5};
    shapes[YARD_MESH] = scree_shape_create_mesh(world, mesh_corners, 6, indices, 2);
    const float heights[4] = {field_height, field_height, field_height, field_height};
    shapes[YARD_FIELD] = scree_shape_create_height_field(world, heights, 2, 2, 2);
    shapes[YARD_PLANE] = scree_shape_create_plane(world);
}

static inline scree_pose yard_pose(yard *self)
{
    vector offset = vector_from(random_in_cube(&self->random, YARD_REACH));
    return (scree_pose){vector_add(self->centre, offset), random_rotation(&self->random)};
}

static inline void yard_put(yard *self, yard_form form, const scree_body_def *def)
{
    assert_that(self->count < YARD_CAPACITY);
    self->forms[self->count] = form;
    self->bodies[self->count++] = scree_body_create(self->world, def);
    assert_ok(scree_last_error().status);
}

static inline void yard_add(yard *self)
{
    test_random *random = &self->random;
    yard_form form = (yard_form)random_index(random, YARD_PLANE);
    scree_body_def def = scene_body(self->shapes[form]);
    scree_pose pose = yard_pose(self);
    def.position = pose.position;
    def.rotation = pose.rotation;
    def.scale = random_uniform(random, 0.3f, 1.2f);
    def.category = 1u << random_index(random, 3);
    def.sensor = random_index(random, 8) == 0;
    bool fixed = form >= YARD_MESH || random_index(random, 5) == 0;
    def.type = fixed ? SCREE_STATIC : SCREE_DYNAMIC;
    if (random_index(random, 3) == 0) {
        def.type = fixed ? SCREE_KINEMATIC : SCREE_DYNAMIC;
        def.linear_velocity = random_in_cube(random, 2);
        def.angular_velocity = random_in_cube(random, 3);
    }
    yard_put(self, form, &def);
}

/* Body 0 is a tilted plane under the rest. There is no gravity, so the still ones fall asleep. */
static inline void yard_open(yard *self, uint64_t seed, vector centre, uint32_t count)
{
    scree_world_def world_def = scene_weightless_def();
    world_def.sleeping = true;
    *self = (yard){.world = scene_create_from(world_def), .random = {seed}, .centre = centre};
    yard_make_shapes(self);
    scree_body_def def = scene_body(self->shapes[YARD_PLANE]);
    def.type = SCREE_STATIC;
    def.position = vector_add(centre, (vector){0, -YARD_REACH, 0});
    def.rotation = rotation_about((vector){1, 0, 2}, 5 * DEGREE);
    yard_put(self, YARD_PLANE, &def);
    while (self->count < count) {
        yard_add(self);
    }
}

/* Creates, destroys, teleports or retypes one body. */
static inline void yard_edit(yard *self)
{
    uint32_t i = 1 + random_index(&self->random, self->count - 1);
    switch (random_index(&self->random, 4)) {
    case 0:
        yard_add(self);
        break;
    case 1:
        assert_ok(scree_body_destroy(self->world, self->bodies[i]));
        self->bodies[i] = self->bodies[--self->count];
        self->forms[i] = self->forms[self->count];
        break;
    case 2:
        assert_ok(scree_body_set_pose(self->world, self->bodies[i], yard_pose(self)));
        break;
    default:
        assert_ok(scree_body_set_type(self->world, self->bodies[i],
                                      self->forms[i] < YARD_MESH && i % 2 ? SCREE_DYNAMIC
                                                                          : SCREE_STATIC));
    }
}

static inline void yard_read(yard *self)
{
    assert_ok(scree_bodies_read_defs(self->world, self->bodies, self->count, self->defs));
}

static inline scree_filter yard_filter(yard *self)
{
    scree_filter filter = scree_filter_default();
    if (random_index(&self->random, 2) == 0) {
        filter.mask = random_index(&self->random, 8);
        filter.sensors = random_index(&self->random, 2) == 0;
        filter.ignore = self->bodies[random_index(&self->random, self->count)];
    }
    return filter;
}

static inline bool yard_admits(const yard *self, uint32_t i, const scree_filter *filter)
{
    return (self->defs[i].category & filter->mask) != 0 &&
           (filter->sensors || !self->defs[i].sensor) && self->bodies[i].id != filter->ignore.id;
}

/* One of six ways along an axis now and then, and otherwise any. */
static inline scree_vec3 yard_translation(yard *self)
{
    scree_vec3 travel = random_in_cube(&self->random, 2 * YARD_REACH);
    uint32_t axis = random_index(&self->random, 16);
    return axis > 2 ? travel
                    : (scree_vec3){axis == 0 ? travel.x : 0, axis == 1 ? travel.y : -0.0f,
                                   axis == 2 ? travel.z : 0};
}

/* Calls `check` on a new yard, and after steps, sleep, single edits and many, near the origin and
 * 1,000 km from it. */
static inline void yard_live(void (*check)(yard *self, int queries), int queries)
{
    static yard self;
    for (uint64_t seed = 0; seed < 2; seed++) {
        yard_open(&self, seed, vector_scale((vector){1e6, -3e5, 7e5}, (double)seed), 300);
        for (int round = 0; round < 4; round++) {
            test_context("seed %d, round %d", (int)seed, round);
            yard_read(&self);
            check(&self, queries);
            scene_step(self.world, round == 1 ? 45 : 2);
            size_t awake = scree_world_stats(self.world).awake_count;
            yard_read(&self);
            check(&self, queries);
            uint32_t asleep = 0;
            for (uint32_t i = 0; i < self.count; i++) {
                asleep += self.defs[i].type == SCREE_DYNAMIC &&
                          !scree_body_is_awake(self.world, self.bodies[i]);
            }
            assert_that(awake > 0 && (round != 1 || asleep > 0));
            for (int edit = 0; edit < 60; edit++) {
                yard_edit(&self);
                if (edit < 20) {
                    yard_read(&self);
                    check(&self, 1 + queries / 20);
                }
            }
        }
        scree_world_destroy(self.world);
    }
}

#endif
