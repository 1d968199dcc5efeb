/* Planar worlds: bodies keep their z, and turn about Z only. */
#include "support/random.h"
#include "support/specimens.h"

static const vector z_axis = {0, 0, 1};

static scree_world *create_planar(scree_vec3 gravity)
{
    scree_world_def def = scene_def();
    def.planar = true;
    def.gravity = gravity;
    return scene_create_from(def);
}

static void nothing_drifts_out_of_the_plane(void **state)
{
    (void)state;
    enum { COUNT = 60 };
    const specimen *const kinds[] = {&sphere_specimen,   &box_specimen,  &capsule_specimen,
                                     &cylinder_specimen, &hull_specimen, &compound_specimen};
    scree_world *world = create_planar((scree_vec3){0, -10, 3});
    scene_add_room(world, 5, 1);
    test_random random = {6};
    scree_body bodies[COUNT];
    scree_body_def defs[COUNT];
    for (int i = 0; i < COUNT; i++) {
        defs[i] = scene_body(kinds[i % 6]->create(world));
        defs[i].rotation = random_rotation(&random);
        defs[i].linear_velocity = random_in_cube(&random, 30);
        defs[i].angular_velocity = random_in_cube(&random, 10);
        defs[i].material.restitution = i % 4 ? 0 : 0.5F;
        defs[i].material.rolling_resistance = i % 5 ? 0 : 0.1F;
        int row = i / 8;
        defs[i].position =
            (vector){1.1 * (i % 8) - 4, 1.1 * row - 4, random_uniform(&random, -0.1F, 0.1F)};
    }
    assert_ok(scree_bodies_create(world, defs, COUNT, bodies));
    for (int step = 0; step < 3 * STEPS_PER_SECOND; step++) {
        vector point = vector_from(random_in_cube(&random, 0.2F));
        scree_body body = bodies[step % COUNT];
        point = vector_add(point, scree_body_pose(world, body).position);
        assert_ok(scree_body_apply_force(world, body, random_in_cube(&random, 1000), point));
        assert_ok(scree_body_apply_impulse(world, body, random_in_cube(&random, 10), point));
        scene_step(world, 1);
    }
    for (int i = 0; i < COUNT; i++) {
        test_context("a %s", kinds[i % 6]->name);
        body_state end = scene_read(world, bodies[i]);
        assert_near(end.position.z, defs[i].position.z, 1e-6);
        assert_that(end.velocity.z == 0 && end.spin.x == 0 && end.spin.y == 0);
        assert_near(vector_distance(vector_unrotate(end.rotation, z_axis),
                                    vector_unrotate(defs[i].rotation, z_axis)),
                    0, 1e-5);
        assert_below(fmax(fabs(end.position.x), fabs(end.position.y)), 5);
    }
    scree_world_destroy(world);
}

/* Equal elastic discs part at a right angle, along and across the line of their centres. */
static void spheres_collide_as_discs(void **state)
{
    (void)state;
    scree_world *world = create_planar((scree_vec3){0, 0, 0});
    scree_body_def def = scene_ball(world, 0.5);
    def.material.restitution = 1;
    def.material.friction = 0;
    scree_body struck = scene_add(world, def, (vector){0, 0.6, 0});
    def.linear_velocity.x = 10;
    scree_body cue = scene_add(world, def, (vector){-2.03, 0, 0});
    scene_step(world, 20);
    assert_near(vector_distance(scene_read(world, struck).velocity, (vector){6.4, 4.8, 0}), 0, 0.1);
    assert_near(vector_distance(scene_read(world, cue).velocity, (vector){3.6, -4.8, 0}), 0, 0.1);
    scree_world_destroy(world);
}

/* In three dimensions such thin plates would fall over, or be pushed apart along Z. */
static void thin_boxes_and_hulls_stack_as_polygons(void **state)
{
    (void)state;
    for (int hull = 0; hull < 2; hull++) {
        test_context("%s", hull ? "hexagons" : "squares");
        scree_world *world = create_planar((scree_vec3){0, -10, 0});
        scene_add_ground(world);
        scree_vec3 corners[12];
        for (int k = 0; k < 12; k++) {
            double angle = 60 * DEGREE * k;
            corners[k] = vector_round(
                (vector){cos(angle) / sqrt(3), sin(angle) / sqrt(3), k < 6 ? -0.01 : 0.01});
        }
        scree_body_def def = hull ? scene_body(scree_shape_create_hull(world, corners, 12))
                                  : scene_box(world, (vector){0.5, 0.5, 0.01});
        scree_body top = {0};
        /* They start with an overlap that is deeper than they are thick. */
        for (int level = 0; level < 4; level++)
            top = scene_add(world, def, (vector){0, 0.95 * level + 0.5, 0});
        scene_step(world, 3 * STEPS_PER_SECOND);
        assert_near(vector_distance(scene_read(world, top).position, (vector){0, 3.5, 0}), 0, 0.01);
        scree_world_destroy(world);
    }
}

/* Seen from above, each pair must end without overlap; the backboard must move nothing. */
static void overlapping_plates_part_within_the_plane(void **state)
{
    (void)state;
    test_random random = {9};
    for (int trial = 0; trial < 30; trial++) {
        test_context("trial %d", trial);
        scree_world *world = create_planar((scree_vec3){0, 0, 0});
        scene_add_static(world, scene_box(world, (vector){9, 9, 1}), (vector){0, 0, -1.048});
        scree_body_def def = scene_box(world, (vector){0.5, 0.5, 0.05});
        def.linear_damping = def.angular_damping = 5;
        def.rotation = rotation_about(z_axis, random_uniform(&random, 0, 6));
        scree_body plate = scene_add(world, def, (vector){0, 0, 0});
        def.shape = trial % 2 ? def.shape : scree_shape_create_sphere(world, 0.04F);
        def.rotation = rotation_about(z_axis, random_uniform(&random, 0, 6));
        vector place = vector_from(random_in_cube(&random, trial < 2 ? 0 : 0.3F));
        scree_body other = scene_add(world, def, (vector){place.x, place.y, 0});
        scene_step(world, STEPS_PER_SECOND);
        double distance =
            vector_distance(scene_read(world, plate).position, scene_read(world, other).position);
        assert_between(distance, trial % 2 ? 0.999 : 0.539, 1.6);
        scree_world_destroy(world);
    }
}

/* A tilted box may turn about Z only, so its inertia is the moment about that axis. */
static void a_torque_meets_the_moment_about_z(void **state)
{
    (void)state;
    scree_world *world = create_planar((scree_vec3){0, 0, 0});
    const vector half = {0.2, 0.5, 1};
    scree_body_def def = scene_box(world, half);
    def.rotation = rotation_about((vector){1, 2, 0}, 1);
    scree_body body = scene_add(world, def, (vector){0, 0, 0});
    assert_ok(scree_bodies_apply_forces(world, &body, 1, NULL, &(scree_vec3){500, 700, 6000}));
    scene_step(world, 30);
    body_state end = scene_read(world, body);
    double momentum =
        state_spin_momentum(end, box_moments_per_mass(half)).z * scree_body_mass(world, body);
    assert_near(momentum, 6000 * TIME_STEP, 0.1);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_drifts_out_of_the_plane),
        cmocka_unit_test(spheres_collide_as_discs),
        cmocka_unit_test(thin_boxes_and_hulls_stack_as_polygons),
        cmocka_unit_test(overlapping_plates_part_within_the_plane),
        cmocka_unit_test(a_torque_meets_the_moment_about_z),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
