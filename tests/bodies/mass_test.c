/* Bodies that are given a mass, a centre and an inertia. */
#include "bodies/defs.h"

/* It rolls about its contact, so w^2 = m g d / (I + m (r - d)^2). */
static void weighted_ball_rocks_at_its_period_and_rights_itself(void **state)
{
    (void)state;
    test_context("a ball with its mass half way down");
    const double radius = 0.5, offset = 0.25, mass = 10, moment = 0.4;
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body_def def = scene_ball(world, radius);
    def.mass_properties =
        (scree_mass_properties){(float)mass,
                                {0, (float)-offset, 0},
                                .inertia = {(float)moment, (float)moment, (float)moment}};
    def.rotation = rotation_about((vector){0, 0, 1}, 0.1);
    scree_body rocker = scene_add(world, def, (vector){0, radius, 0});
    def.rotation = rotation_about((vector){1, 0, 1}, 2.8);
    def.angular_damping = 4;
    scree_body upended = scene_add(world, def, (vector){5, radius, 0});

    double period =
        2 * M_PI * sqrt((moment + mass * pow(radius - offset, 2)) / (mass * GRAVITY * offset));
    for (int step = 1; step <= 600; step++) {
        scene_step(world, 1);
        double angle = 2 * asin((double)scene_read(world, rocker).rotation.z);
        if (step * TIME_STEP < 2 * period)
            assert_near(angle, 0.1 * cos(2 * M_PI * step * TIME_STEP / period), 0.01);
    }
    body_state end = scene_read(world, upended);
    assert_above(vector_rotate(end.rotation, (vector){0, 1, 0}).y, cos(2 * DEGREE));
    assert_near(end.position.y, radius, 2 * radius * TOLERANCE);
    scree_hit hit =
        scree_cast_ray(world, (scree_ray){{end.position.x, 2, end.position.z}, {0, -2, 0}}, NULL);
    assert_near(hit.point.y, end.position.y + radius, 1e-4);
    scree_world_destroy(world);
}

static void impulse_meets_the_given_mass_and_inertia(void **state)
{
    (void)state;
    scree_world *world = scene_create_weightless();
    const scree_vec3 corners[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const scree_body_def forms[] = {scene_ball(world, 1), scene_cube(world, 1),
                                    scene_capsule(world, 1, 1),
                                    scene_body(scree_shape_create_cylinder(world, 1, 1)),
                                    scene_body(scree_shape_create_hull(world, corners, 4))};
    for (int i = 0; i < 5; i++) {
        test_context("form %d", i);
        scree_body_def def = forms[i];
        def.scale = 2;
        /* The first moment's axis is the body's Y. */
        def.mass_properties = (scree_mass_properties){70, {0.5f, 0, 0}, {2, 3, 4}, {0, 0, 3, 3}};
        scree_body body = scene_add(world, def, (vector){10 * i, 0, 0});
        scree_mass_properties read = scree_body_mass_properties(world, body);
        assert_that(read.mass == 70 && read.centre.x == 0.5f && read.inertia.y == 3);
        assert_near(read.axes.z, sqrt(0.5), 1e-6);
        assert_that(scree_body_mass(world, body) == 70);
        assert_near(scene_read(world, body).position.x, 10 * i, 1e-6);
        assert_ok(scree_body_apply_impulse(world, body, (scree_vec3){0, 0, 7},
                                           (vector){10 * i - 0.5, 0, 0}));
        body_state now = scene_read(world, body);
        assert_near(now.velocity.z, 0.1, 1e-6);
        assert_near(vector_distance(now.spin, (vector){0, 3.5, 0}), 0, 1e-5);
    }
    scree_body_def def = scene_box(world, (vector){1, 2, 3});
    vector moments = box_moments_per_mass((vector){1, 2, 3});
    for (int given = 0; given < 2; given++) {
        test_context("a box, given %d kg", 5 * given);
        def.mass_properties.mass = 5 * (float)given;
        scree_body box = scene_add(world, def, (vector){0, 20, 0});
        scree_mass_properties read = scree_body_mass_properties(world, box);
        assert_near(read.mass, given ? 5 : 48000, 0.01);
        assert_near(
            vector_distance(vector_scale(vector_from(read.inertia), 1 / read.mass), moments), 0,
            1e-5);
        assert_that(def_of(world, box).mass_properties.mass == def.mass_properties.mass);
    }
    scree_world_destroy(world);
}

/* Two that slide off each other's spin end rolling, which takes the less impulse the less inertia.
 */
static void hollow_balls_grip_each_other_by_their_own_inertia(void **state)
{
    (void)state;
    test_context("a spinning shell strikes another");
    scree_world *world = scene_create_weightless();
    scree_body_def def = scene_ball(world, 1);
    def.material.friction = 10;
    def.mass_properties = (scree_mass_properties){3, .inertia = {2, 2, 2}};
    scree_body struck = scene_add(world, def, (vector){2, 0, 0});
    def.linear_velocity.x = 2;
    def.angular_velocity.z = 1;
    scene_add(world, def, (vector){0, 0, 0});
    scene_step(world, 1);
    double impulse = 1 / (2.0 / 3 + 2.0 / 2);
    assert_near(scene_read(world, struck).spin.z, -impulse / 2, 0.01);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weighted_ball_rocks_at_its_period_and_rights_itself),
        cmocka_unit_test(impulse_meets_the_given_mass_and_inertia),
        cmocka_unit_test(hollow_balls_grip_each_other_by_their_own_inertia),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
