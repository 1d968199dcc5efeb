/* A body whose state leaves the range of numbers is frozen where it was, is reported once, and
 * harms no other. */
#include <float.h>

#include "support/specimens.h"

static const specimen *const kinds[] = {&sphere_specimen,   &box_specimen,  &capsule_specimen,
                                        &cylinder_specimen, &hull_specimen, &compound_specimen};
enum { KIND_COUNT = sizeof kinds / sizeof kinds[0], NEIGHBOURS = 8 };

typedef enum abuse { SPEED, SPIN, FORCE, TORQUE, ENDLESS_FORCE, GRAVITY_SCALE, ABUSE_COUNT } abuse;

static void apply_abuse(scree_world *world, scree_body body, abuse kind, float size)
{
    const scree_vec3 huge = {size, -size, size / 2};
    const scree_vec3 none = {0, 0, 0};
    if (kind == SPEED || kind == SPIN)
        assert_ok(scree_body_set_velocity(world, body, kind == SPEED ? huge : none,
                                          kind == SPIN ? huge : none));
    if (kind == FORCE || kind == TORQUE)
        assert_ok(scree_bodies_apply_forces(world, &body, 1, kind == FORCE ? &huge : NULL,
                                            kind == TORQUE ? &huge : NULL));
    /* The sum is infinite. */
    for (int i = 0; kind == ENDLESS_FORCE && i < 2; i++)
        assert_ok(scree_body_apply_force(world, body, (scree_vec3){FLT_MAX, FLT_MAX, 0},
                                         (scree_point){1e9, 1e9, 0}));
}

static size_t count_frozen(const scree_world *world, scree_body expected)
{
    scree_event events[64];
    size_t count = scree_world_read_events(world, events, 64);
    assert_below(count, 64);
    size_t frozen = 0;
    for (size_t i = 0; i < count; i++) {
        if (events[i].type == SCREE_BODY_FROZEN) {
            assert_that(events[i].a.id == expected.id);
            frozen++;
        }
    }
    return frozen;
}

static void assert_frozen_by_next_step(scree_world *world, scree_body body)
{
    vector before = scene_read(world, body).position;
    scene_step(world, 1);
    assert_that(count_frozen(world, body) == 1);
    scene_step(world, 2);
    assert_that(count_frozen(world, body) == 0);
    body_state after = scene_read(world, body);
    assert_near(vector_distance(after.position, before), 0, 1e-6);
    assert_that(after.speed == 0 && vector_length(after.spin) == 0);
    scree_body_def def;
    assert_ok(scree_bodies_read_defs(world, &body, 1, &def));
    assert_that(def.type == SCREE_STATIC);
}

/* The victim lies on the ground in a ring of balls that press on it, one of them jointed to it. */
static void abuse_among_neighbours(const specimen *kind, abuse what, float size)
{
    test_context("a %s, abuse %d of size %g", kind->name, (int)what, (double)size);
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body_def def = scene_body(kind->create(world));
    def.gravity_scale = what == GRAVITY_SCALE ? size : 1;
    def.contact_events = true;
    double height = kind->reach((vector){0, -1, 0});
    scree_body victim = scene_add(world, def, (vector){0, height, 0});
    scree_body neighbours[NEIGHBOURS];
    for (int i = 0; i < NEIGHBOURS; i++) {
        vector outward = {cos(i * M_PI / 4), 0, sin(i * M_PI / 4)};
        vector place = vector_scale(outward, kind->reach(outward) + 0.095);
        place.y = height;
        neighbours[i] = scene_add(world, scene_ball(world, 0.1), place);
    }
    scree_joint_def joint = scree_joint_def_default();
    joint.type = SCREE_JOINT_DISTANCE;
    joint.a = victim;
    joint.b = neighbours[0];
    assert_that(scree_joint_create(world, &joint).id);
    scene_step(world, what == GRAVITY_SCALE ? 0 : 1);

    apply_abuse(world, victim, what, size);
    assert_frozen_by_next_step(world, victim);
    for (int i = 0; i < NEIGHBOURS; i++) {
        assert_below(scene_read(world, neighbours[i]).speed, 2);
        assert_above(scree_body_mass(world, neighbours[i]), 1);
    }
    scree_world_destroy(world);
}

static void overdriven_body_is_frozen_and_its_neighbours_are_not(void **state)
{
    (void)state;
    const float sizes[] = {1e14f, 1e25f, FLT_MAX};
    for (int kind = 0; kind < KIND_COUNT; kind++)
        for (abuse what = 0; what < ABUSE_COUNT; what++)
            for (int size = 0; size < 3; size++)
                abuse_among_neighbours(kinds[kind], what, sizes[size]);
}

/* Whatever is left of a frozen body is valid input again. */
static void body_that_leaves_the_coordinate_range_is_frozen_inside_it(void **state)
{
    (void)state;
    const float speeds[] = {6, 600, 6e5f};
    for (int trial = 0; trial < 6; trial++) {
        float speed = speeds[trial / 2];
        scree_world *world = scene_create_weightless();
        scree_body_def def = scene_cube(world, 0.5);
        def.type = trial % 2 ? SCREE_KINEMATIC : SCREE_DYNAMIC;
        def.linear_velocity.z = -speed;
        test_context("type %d at %g m/s", (int)def.type, (double)speed);
        scree_body body = scene_add(world, def, (vector){0, 0, -1e9 + 2.5 * speed * TIME_STEP});
        scene_step(world, 2);
        assert_that(count_frozen(world, body) == 0);
        assert_frozen_by_next_step(world, body);

        assert_ok(scree_body_set_type(world, body, SCREE_DYNAMIC));
        assert_ok(
            scree_body_set_velocity(world, body, (scree_vec3){0, 0, 60}, (scree_vec3){0, 0, 0}));
        scene_step(world, 1);
        assert_near(scene_read(world, body).speed, 60, 1e-3);
        scree_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overdriven_body_is_frozen_and_its_neighbours_are_not),
        cmocka_unit_test(body_that_leaves_the_coordinate_range_is_frozen_inside_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
