/* Extreme sizes and places cost no precision. */
#include "support/scene.h"

static void huge_ground(void **state)
{
    (void)state;
    const double half_widths[] = {1e3, 50e3};
    for (int i = 0; i < 2; i++) {
        test_context("half width %g m", half_widths[i]);
        scree_world *world = scene_create();
        scree_body_def ground = scene_box(world, (vector){half_widths[i], 1, half_widths[i]});
        scene_add_static(world, ground, (vector){0, -1, 0});
        scree_body_def def = scene_cube(world, 0.5);
        def.rotation = rotation_about((vector){1, 0, 0.6}, 5 * DEGREE);
        scree_body cube = scene_add(world, def, (vector){3, 1.5, -2});

        scene_step(world, 3 * STEPS_PER_SECOND);
        for (int step = 0; step < STEPS_PER_SECOND; step++) {
            scene_step(world, 1);
            assert_near(scene_read(world, cube).position.y, 0.5, 5e-3);
            assert_below(scene_read(world, cube).speed, 5e-3);
        }
        scree_world_destroy(world);
    }
}

static void far_away(void **state)
{
    (void)state;
    test_context("x = 10 km");
    scree_world *world = scene_create_weightless();
    scree_body_def def = scene_ball(world, 0.5);
    def.linear_velocity.x = 0.01f;
    scree_body ball = scene_add(world, def, (vector){1e4, 0, 0});
    scene_step(world, 10 * STEPS_PER_SECOND);
    assert_near(scene_read(world, ball).position.x - 1e4, 0.1, 2e-3);
    scree_world_destroy(world);
}

/* An overlap holds no energy, so they part until they touch and then stay. Times go with the root
 * of the size, as they do under gravity. */
static void part_coincident(scene_form form, double size)
{
    test_context("two %ss of %g m", scene_form_name(form), size);
    scree_world *world = scene_create_weightless();
    scree_body_def def = scene_ball_or_cube(world, form, size / 2);
    scree_body first = scene_add(world, def, (vector){0, 0, 0});
    scree_body second = scene_add(world, def, (vector){0, 0, 0});

    for (int step = 1; step <= 4 * STEPS_PER_SECOND; step++) {
        assert_ok(scree_world_step(world, (float)(TIME_STEP * sqrt(size))));
        if (step < 2 * STEPS_PER_SECOND)
            continue;
        body_state a = scene_read(world, first);
        body_state b = scene_read(world, second);
        assert_between(vector_distance(a.position, b.position) / size, 1 - 1e-3, 1 + TOLERANCE);
        assert_below(vector_distance(a.velocity, b.velocity) / sqrt(size), TOLERANCE);
    }
    scree_world_destroy(world);
}

static const double sizes[] = {1, 1e-3, 100};

static void coincident_balls_part_and_stay(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++)
        part_coincident(SCENE_BALL, sizes[i]);
}

static void coincident_cubes_part_and_stay(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++)
        part_coincident(SCENE_CUBE, sizes[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(huge_ground),
        cmocka_unit_test(far_away),
        cmocka_unit_test(coincident_balls_part_and_stay),
        cmocka_unit_test(coincident_cubes_part_and_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
