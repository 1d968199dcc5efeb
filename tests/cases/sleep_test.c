/* Sleeping bodies do not hover, and nothing sleeps while it accelerates. */
#include "support/scene.h"

static void take_support(bool destroy)
{
    test_context("the ground %s", destroy ? "destroyed" : "moved");
    scree_world *world = scene_create_from(scree_world_def_default());
    scree_body ground = scene_add_ground(world);
    scree_body_def def = scene_cube(world, 0.5);
    scree_body top = {0};
    for (int level = 0; level < 5; level++)
        top = scene_add(world, def, (vector){0, level + 0.5, 0});
    scene_step(world, 5 * STEPS_PER_SECOND);
    assert_that(!scree_body_is_awake(world, top));
    double height = scene_read(world, top).position.y;

    if (destroy)
        assert_ok(scree_body_destroy(world, ground));
    else
        assert_ok(scree_body_set_pose(world, ground, (scree_pose){{0, -100, 0}, {0, 0, 0, 1}}));
    scene_step(world, STEPS_PER_SECOND / 2);
    assert_near((height - scene_read(world, top).position.y) / 1.23, 1, 0.05);
    scree_world_destroy(world);
}

static void support_gone(void **state)
{
    (void)state;
    take_support(true);
    take_support(false);
}

/* It rolls up for 2 s, at ever less speed, and is back at its start after 2 s more. */
static void roll_up_slope(double radius, double angle)
{
    test_context("a ball of radius %g m on %g degrees", radius, angle / DEGREE);
    scree_world *world = scene_create_from(scree_world_def_default());
    scree_quat tilt = rotation_about((vector){0, 0, 1}, angle);
    scree_body_def def = scene_body(scree_shape_create_plane(world));
    def.rotation = tilt;
    scene_add_static(world, def, (vector){0, 0, 0});
    vector uphill = vector_rotate(tilt, (vector){1, 0, 0});
    double braking = GRAVITY * sin(angle) * 5 / 7;
    double speed = 2 * braking;
    def = scene_ball(world, radius);
    def.linear_velocity = vector_round(vector_scale(uphill, speed));
    def.angular_velocity.z = (float)(-speed / radius);
    scree_body ball = scene_add(world, def, vector_rotate(tilt, (vector){0, radius, 0}));

    double error = 0;
    for (int step = 1; step <= 4 * STEPS_PER_SECOND; step++) {
        scene_step(world, 1);
        double along = vector_dot(scene_read(world, ball).velocity, uphill);
        error = fmax(error, fabs(along - (speed - braking * step * TIME_STEP)));
    }
    assert_below(error / speed, 0.02);
    scree_world_destroy(world);
}

static void ball_on_a_gentle_slope_rolls_back(void **state)
{
    (void)state;
    roll_up_slope(0.5, 0.7 * DEGREE);
    roll_up_slope(2, 0.7 * DEGREE);
    roll_up_slope(0.1, 0.2 * DEGREE);
}

static void swing_slowly(double gravity, double length, double start)
{
    test_context("%g m at %g m/s^2, from %g degrees", length, gravity, start / DEGREE);
    scree_world_def settings = scree_world_def_default();
    settings.gravity.y = (float)-gravity;
    scree_world *world = scene_create_from(settings);
    scree_joint_def rod = scree_joint_def_default();
    rod.type = SCREE_JOINT_DISTANCE;
    rod.b = scene_add(world, scene_ball(world, 0.5),
                      (vector){length * sin(start), -length * cos(start), 0});
    assert_that(scree_joint_create(world, &rod).id);

    double rate = sqrt(gravity / length) / (1 + start * start / 16);
    double error = 0;
    for (int step = 1; rate * step * TIME_STEP < 2 * M_PI; step++) {
        scene_step(world, 1);
        double angle = asin(scene_read(world, rod.b).position.x / length);
        error = fmax(error, fabs(angle - start * cos(rate * step * TIME_STEP)));
    }
    assert_below(error / start, 0.02);
    scree_world_destroy(world);
}

static void slow_pendulum_swings_on(void **state)
{
    (void)state;
    swing_slowly(GRAVITY / 10, 3, 5 * DEGREE);
    swing_slowly(GRAVITY / 10, 3, 10 * DEGREE);
    swing_slowly(GRAVITY, 30, DEGREE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(support_gone),
        cmocka_unit_test(ball_on_a_gentle_slope_rolls_back),
        cmocka_unit_test(slow_pendulum_swings_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
