/* A flat floor made of many bodies is as smooth as one made of one. */
#include "support/scene.h"

static void cross_tiles(scene_form form, double phase)
{
    const double speed = 5;
    const double half_extent = 0.1;
    scree_world *world = scene_create();
    scree_body_def tile = scene_cube(world, 1);
    for (int i = 0; i < 10; i++)
        scene_add_static(world, tile, (vector){2.0 * i, -1, 0});
    scree_body_def def = scene_ball_or_cube(world, form, half_extent);
    def.linear_velocity.x = (float)speed;
    if (form == SCENE_BALL)
        def.angular_velocity.z = (float)(-speed / half_extent);
    else
        def.material.friction = 0;
    scree_body body = scene_add(world, def, (vector){-phase * speed * TIME_STEP, half_extent, 0});

    for (int step = 1; step <= 3 * STEPS_PER_SECOND; step++) {
        scene_step(world, 1);
        body_state now = scene_read(world, body);
        test_context("%s, phase %g, step %d, x = %g", scene_form_name(form), phase, step,
                     now.position.x);
        assert_near(now.velocity.y, 0, 0.01);
        assert_near(now.speed / speed, 1, 0.01);
    }
    assert_near(scene_read(world, body).position.x, 3 * speed, 0.25);
    scree_world_destroy(world);
}

static void tile_seams(void **state)
{
    (void)state;
    enum { PHASES = 10 };
    for (scene_form form = 0; form < SCENE_FORM_COUNT; form++)
        for (int trial = 0; trial < PHASES; trial++)
            cross_tiles(form, scene_phase(trial, PHASES));
}

static void ball_bounces_straight_up_beside_a_seam(void **state)
{
    (void)state;
    const double speeds[] = {3, 10, 50}, restitutions[] = {0, 0.5, 0.9}, radius = 0.1;
    for (int trial = 0; trial < 9 * 7 * 11; trial++) {
        test_context("trial %d", trial);
        double speed = speeds[trial % 3], restitution = restitutions[trial / 3 % 3];
        scree_world *world = scene_create_weightless();
        for (int side = -1; side <= 1; side += 2)
            scene_add_static(world, scene_cube(world, 1), (vector){side, -1, 0});
        scree_body_def def = scene_ball(world, radius);
        def.material.restitution = (float)restitution;
        def.linear_velocity.y = (float)-speed;
        scree_body ball =
            scene_add(world, def,
                      (vector){radius * scene_phase(trial % 11, 11),
                               radius + (1 + scene_phase(trial % 7, 7)) * speed * TIME_STEP, 0});
        scene_step(world, 3);
        assert_below(
            vector_distance(scene_read(world, ball).velocity, (vector){0, restitution * speed, 0}),
            0.01 * speed);
        scree_world_destroy(world);
    }
}

/* Its load presses it below the surface, where the next tile's side is. */
static void loaded_box_slides_over_seams(void **state)
{
    (void)state;
    const double speed = 4, friction = 0.2;
    for (int trial = 0; trial < 20; trial++) {
        test_context("trial %d", trial);
        scree_world *world = scene_create();
        scree_body_def def = scene_cube(world, 0.25);
        def.material.friction = (float)friction;
        for (int i = -1; i < 12; i++)
            scene_add_static(world, def, (vector){0.5 * i, -0.25, 0});
        def = scene_box(world, (vector){0.2, 0.1, 0.2});
        def.material.friction = (float)friction;
        def.linear_velocity.x = (float)speed;
        double start = -0.2 * scene_phase(trial, 20);
        scree_body box = scene_add(world, def, (vector){start, 0.1, 0});
        def.material.density *= 6;
        def.material.friction = 2;
        scene_add(world, def, (vector){start, 0.3, 0});
        scene_step(world, 3 * STEPS_PER_SECOND);
        double travel = speed * speed / (2 * friction * GRAVITY);
        assert_near(scene_read(world, box).position.x - start, travel, 0.02 * travel);
        scree_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tile_seams),
        cmocka_unit_test(loaded_box_slides_over_seams),
        cmocka_unit_test(ball_bounces_straight_up_beside_a_seam),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
