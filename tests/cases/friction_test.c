/* Friction follows Coulomb's law, in every direction alike. */
#include "support/scene.h"

static const double friction = 0.5;

static void slide(void **state)
{
    (void)state;
    const double speed = 5;
    for (int i = 0; i < 3; i++) {
        double heading = 22.5 * i;
        test_context("heading %g degrees", heading);
        scree_world *world = scene_create();
        scene_add_ground(world);
        scree_body_def def = scene_cube(world, 0.5);
        vector direction = {cos(heading * DEGREE), 0, sin(heading * DEGREE)};
        def.linear_velocity = vector_round(vector_scale(direction, speed));
        scree_body cube = scene_add(world, def, (vector){0, 0.5, 0});

        scene_step(world, 2 * STEPS_PER_SECOND);
        body_state end = scene_read(world, cube);
        double distance = hypot(end.position.x, end.position.z);
        assert_near(distance / (speed * speed / (2 * friction * GRAVITY)), 1, 0.02);
        assert_near(atan2(end.position.z, end.position.x) / DEGREE, heading, 0.5);
        assert_below(end.speed, 1e-3);
        scree_world_destroy(world);
    }
}

/* Adds a slope through the origin that falls towards +X, and a body of 1 m at rest on it. */
static scree_body add_on_slope(scree_world *world, scene_form form, double angle)
{
    test_context("a %s on %g degrees", scene_form_name(form), angle / DEGREE);
    scree_quat tilt = rotation_about((vector){0, 0, 1}, -angle);
    scree_body_def slope = scene_box(world, (vector){50, 1, 50});
    slope.rotation = tilt;
    scene_add_static(world, slope, vector_rotate(tilt, (vector){0, -1, 0}));
    scree_body_def def = scene_ball_or_cube(world, form, 0.5);
    def.rotation = tilt;
    return scene_add(world, def, vector_rotate(tilt, (vector){0, 0.5, 0}));
}

static double downhill_acceleration(scene_form form, double angle)
{
    scree_world *world = scene_create();
    scree_body body = add_on_slope(world, form, angle);
    scene_step(world, 2 * STEPS_PER_SECOND);
    vector downhill = {cos(angle), -sin(angle), 0};
    double acceleration = vector_dot(scene_read(world, body).velocity, downhill) / 2;
    scree_world_destroy(world);
    return acceleration;
}

static void slopes(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scree_body cube = add_on_slope(world, SCENE_CUBE, 20 * DEGREE);
    vector start = scene_read(world, cube).position;
    scene_step(world, 60 * STEPS_PER_SECOND);
    assert_below(vector_distance(scene_read(world, cube).position, start), 1e-3);
    scree_world_destroy(world);

    const double angle = 30 * DEGREE;
    double sliding = GRAVITY * (sin(angle) - friction * cos(angle));
    double rolling = GRAVITY * sin(angle) * 5 / 7;
    assert_near(downhill_acceleration(SCENE_CUBE, angle) / sliding, 1, 0.02);
    assert_near(downhill_acceleration(SCENE_BALL, angle) / rolling, 1, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slide),
        cmocka_unit_test(slopes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
