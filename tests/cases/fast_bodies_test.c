/* Fast bodies neither pass through what they hit nor feel what they miss. */
#include "support/random.h"
#include "support/shots.h"

static void discrete_formula(void **state)
{
    (void)state;
    for (int speed = 15; speed <= 60; speed *= 2) {
        double share = shots_passing_share(shots_add_static_wall, SCREE_CCD_DISCRETE, speed);
        assert_near(share, 1 - (SHOT_RADIUS + WALL_THICKNESS / 2) / (speed * TIME_STEP), 0.03);
    }
}

static void thin_wall(void **state)
{
    (void)state;
    assert_wall_stops_all_shots(shots_add_static_wall, SCREE_CCD_CONTINUOUS);
}

static scree_body add_loose_wall(scree_world *world)
{
    return scene_add(world, scene_box(world, (vector){WALL_THICKNESS / 2, 2, 2}),
                     (vector){0, 0, 0});
}

static void loose_wall(void **state)
{
    (void)state;
    assert_wall_stops_all_shots(add_loose_wall, SCREE_CCD_CONTINUOUS);
}

static void fire_tumbler(bool is_box, unsigned seed)
{
    test_random random = {seed};
    double speed = shot_speeds[seed % SHOT_SPEED_COUNT];
    double phase = random_uniform(&random, 0, 1);
    test_context("%s, seed %u, %g m/s, phase %g", is_box ? "box" : "capsule", seed, speed, phase);

    scree_world *world = scene_create_weightless();
    shots_add_static_wall(world);
    scree_body_def def =
        is_box ? scene_box(world, (vector){0.15, 0.05, 0.3}) : scene_capsule(world, 0.05, 0.3);
    def.material.friction = 0;
    def.rotation = random_rotation(&random);
    def.linear_velocity.x = (float)speed;
    def.angular_velocity = vector_round(vector_scale(vector_from(random_unit_vector(&random)), 30));
    scree_body shot = scene_add(world, def, (vector){-0.4 - (1 + phase) * speed * TIME_STEP, 0, 0});

    double farthest = -INFINITY;
    for (int step = 0; step < 12; step++) {
        scene_step(world, 1);
        farthest = fmax(farthest, scene_read(world, shot).position.x);
    }
    assert_between(farthest, -0.4 - speed * TIME_STEP, 0);
    assert_below(scene_read(world, shot).velocity.x, speed / 2);
    scree_world_destroy(world);
}

static void tumbling_shots(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 400; seed++)
        fire_tumbler(seed % 2 == 0, seed);
}

static void head_on(void **state)
{
    (void)state;
    enum { TRIALS = 50 };
    for (int trial = 0; trial < TRIALS; trial++) {
        double distance = 10 + 4 * scene_phase(trial, TRIALS);
        test_context("%g m apart", distance);
        scree_world *world = scene_create_weightless();
        scree_body_def def = scene_ball(world, 0.05);
        def.material.friction = 0;
        def.linear_velocity.x = 100;
        scree_body left = scene_add(world, def, (vector){-distance / 2, 0, 0});
        def.linear_velocity.x = -100;
        scree_body right = scene_add(world, def, (vector){distance / 2, 0, 0});

        for (int step = 0; step < 15; step++) {
            scene_step(world, 1);
            assert_below(scene_read(world, left).position.x, scene_read(world, right).position.x);
        }
        assert_below(scene_read(world, left).speed, 1);
        assert_below(scene_read(world, right).speed, 1);
        assert_near(scene_read(world, left).position.x, -0.05, 0.25);
        scree_world_destroy(world);
    }
}

static void land(scene_form form, double speed, double phase)
{
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body_def def = scene_ball_or_cube(world, form, 0.25);
    def.linear_velocity.y = (float)-speed;
    scree_body body = scene_add(world, def, (vector){0, 0.25 + (2 + phase) * speed * TIME_STEP, 0});

    double gap = INFINITY;
    for (int step = 1; step <= 2 * STEPS_PER_SECOND; step++) {
        test_context("%s, %g m/s, phase %g, step %d", scene_form_name(form), speed, phase, step);
        scene_step(world, 1);
        body_state now = scene_read(world, body);
        gap = now.position.y - 0.25;
        assert_above(gap, -1e-3);
        if (gap > 1e-3)
            assert_above(-now.velocity.y, speed);
    }
    assert_near(gap, 0, 0.2e-3);
    scree_world_destroy(world);
}

static void landing(void **state)
{
    (void)state;
    enum { PHASES = 20 };
    const double speeds[] = {3, 10, 30, 100};
    for (scene_form form = 0; form < SCENE_FORM_COUNT; form++)
        for (int i = 0; i < 4; i++)
            for (int trial = 0; trial < PHASES; trial++)
                land(form, speeds[i], scene_phase(trial, PHASES));
}

static void pass_by(scene_form form, scene_form obstacle, double speed, double phase)
{
    test_context("a %s past a %s, %g m/s, phase %g", scene_form_name(form),
                 scene_form_name(obstacle), speed, phase);
    scree_world *world = scene_create_weightless();
    scene_add_static(world, scene_ball_or_cube(world, obstacle, 0.5), (vector){0, 0, 0});
    scree_body_def def = scene_ball_or_cube(world, form, 0.0135);
    def.linear_velocity.x = (float)speed;
    double travel = speed * TIME_STEP;
    vector start = {-1 - (1 + phase) * travel, 0.5 + 0.0135 + 0.0005, 0};
    scree_body body = scene_add(world, def, start);

    scene_step(world, (int)(2 / travel) + 4);
    body_state end = scene_read(world, body);
    assert_below(vector_distance(end.velocity, (vector){speed, 0, 0}), 1e-3);
    assert_above(end.position.x, 1);
    scree_world_destroy(world);
}

static void near_miss(void **state)
{
    (void)state;
    enum { PHASES = 10 };
    const double speeds[] = {4.4, 30, 200};
    for (scene_form form = 0; form < SCENE_FORM_COUNT; form++)
        for (scene_form obstacle = 0; obstacle < SCENE_FORM_COUNT; obstacle++)
            for (int trial = 0; trial < 3 * PHASES; trial++)
                pass_by(form, obstacle, speeds[trial / PHASES],
                        scene_phase(trial % PHASES, PHASES));
}

static void struck_ball(void **state)
{
    (void)state;
    struck_setup setup = {SCREE_CCD_CONTINUOUS, SCREE_CCD_CONTINUOUS, SCREE_STATIC};
    assert_near(struck_passing_share(setup), 0, 0);
}

static void paddle(void **state)
{
    (void)state;
    enum { TRIALS = 50 };
    const double spin = 30;
    const double arm = 0.8;
    for (int trial = 0; trial < TRIALS; trial++) {
        double angle = 0.4 + scene_phase(trial, TRIALS);
        test_context("the ball %g rad ahead", angle);
        scree_world *world = scene_create_weightless();
        scree_body_def blade = scene_box(world, (vector){1, 0.02, 0.3});
        blade.type = SCREE_KINEMATIC;
        blade.material.friction = 0;
        blade.angular_velocity.z = (float)spin;
        scene_add(world, blade, (vector){0, 0, 0});
        vector place = {arm * cos(angle), arm * sin(angle), 0};
        scree_body ball = scene_add(world, scene_ball(world, 0.05), place);

        scene_step(world, 4);
        assert_above(scene_read(world, ball).speed, 0.9 * spin * arm);
        scree_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(discrete_formula), cmocka_unit_test(thin_wall),
        cmocka_unit_test(loose_wall),       cmocka_unit_test(tumbling_shots),
        cmocka_unit_test(head_on),          cmocka_unit_test(landing),
        cmocka_unit_test(near_miss),        cmocka_unit_test(struck_ball),
        cmocka_unit_test(paddle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
