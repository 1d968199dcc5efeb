/* What each continuous mode promises, and where the cheaper ones are known to fail. */
#include "support/shots.h"

static void discrete_stops_slow_shots_and_misses_fast_ones(void **state)
{
    (void)state;
    assert_near(shots_passing_share(shots_add_static_wall, SCREE_CCD_DISCRETE, 10), 0, 0);
    assert_above(shots_passing_share(shots_add_static_wall, SCREE_CCD_DISCRETE, 1000), 0.95);
}

static void speculative_stops_shots_that_fly_as_predicted(void **state)
{
    (void)state;
    assert_wall_stops_all_shots(shots_add_static_wall, SCREE_CCD_SPECULATIVE);
}

static void speculative_misses_a_ball_knocked_off_its_path(void **state)
{
    (void)state;
    struck_setup setup = {SCREE_CCD_SPECULATIVE, SCREE_CCD_CONTINUOUS, SCREE_STATIC};
    assert_above(struck_passing_share(setup), 0.1);
}

static void struck_bullet_never_passes_any_kind_of_body(void **state)
{
    (void)state;
    const scree_body_type types[] = {SCREE_STATIC, SCREE_KINEMATIC, SCREE_DYNAMIC};
    for (int i = 0; i < 3; i++) {
        struck_setup setup = {SCREE_CCD_BULLET, SCREE_CCD_CONTINUOUS, types[i]};
        assert_near(struck_passing_share(setup), 0, 0);
    }
}

static void struck_bullet_never_passes_another_bullet(void **state)
{
    (void)state;
    struck_setup setup = {SCREE_CCD_BULLET, SCREE_CCD_BULLET, SCREE_DYNAMIC};
    assert_near(struck_passing_share(setup), 0, 0);
}

/* Two bullets at rest are struck towards each other in the same step, so both leave their predicted
 * paths. The strikers are lighter, and fly back. */
static void knock_bullets_together(double speed, double half_distance, double phase)
{
    test_context("strikers at %g m/s, %g m apart, phase %g", speed, 2 * half_distance, phase);
    scree_world *world = scene_create_weightless();
    scree_body_def bullet = scene_ball(world, 0.05);
    bullet.ccd = SCREE_CCD_BULLET;
    bullet.material.friction = 0;
    scree_body_def striker = bullet;
    striker.material.density /= 2;
    striker.material.restitution = 1;
    scree_body bullets[2];
    for (int i = 0; i < 2; i++) {
        double side = i ? 1 : -1;
        bullets[i] = scene_add(world, bullet, (vector){side * half_distance, 0, 0});
        striker.linear_velocity.x = (float)(-side * speed);
        double start = half_distance + 0.1 + (1 + phase) * speed * TIME_STEP;
        scene_add(world, striker, (vector){side * start, 0, 0});
    }

    double least_distance = INFINITY;
    for (int step = 0; step < 8; step++) {
        scene_step(world, 1);
        double distance =
            scene_read(world, bullets[1]).position.x - scene_read(world, bullets[0]).position.x;
        least_distance = fmin(least_distance, distance);
    }
    assert_between(least_distance, 0, 0.2);
    scree_world_destroy(world);
}

static void bullets_knocked_together_never_swap_sides(void **state)
{
    (void)state;
    enum { PHASES = 20 };
    for (int trial = 0; trial < PHASES; trial++) {
        knock_bullets_together(100, 0.4, scene_phase(trial, PHASES));
        knock_bullets_together(2000, 3, scene_phase(trial, PHASES));
    }
}

/* A heavy ball drives a small one against a thin, loose and very heavy wall. */
static void a_crushed_bullet_stays_on_its_side(void **state)
{
    (void)state;
    for (int trial = 0; trial < 12; trial++) {
        test_context("trial %d", trial);
        scree_world *world = scene_create_weightless();
        scree_body_def def = scene_ball(world, 0.05);
        def.material.restitution = 0.9f;
        def.ccd = SCREE_CCD_BULLET;
        scree_body bullet = scene_add(world, def, (vector){0, 0, 0});
        def = scene_ball(world, 0.2);
        def.linear_velocity.y = 100;
        scene_add(world, def, (vector){0, -0.3 - 0.137 * trial, 0});
        scree_body wall = scene_add(world, scene_box(world, (vector){20, 0.02, 20}),
                                    (vector){0, 0.9 + 0.05 * trial, 0});
        for (int step = 0; step < 30; step++) {
            scene_step(world, 1);
            assert_below(scene_read(world, bullet).position.y, scene_read(world, wall).position.y);
        }
        scree_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crushed_bullet_stays_on_its_side),
        cmocka_unit_test(discrete_stops_slow_shots_and_misses_fast_ones),
        cmocka_unit_test(speculative_stops_shots_that_fly_as_predicted),
        cmocka_unit_test(speculative_misses_a_ball_knocked_off_its_path),
        cmocka_unit_test(struck_bullet_never_passes_any_kind_of_body),
        cmocka_unit_test(struck_bullet_never_passes_another_bullet),
        cmocka_unit_test(bullets_knocked_together_never_swap_sides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
