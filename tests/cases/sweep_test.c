/* The sweep stops what contacts have missed, and leaves alone what they have held. */
#include "support/random.h"
#include "support/scene.h"

/* The blade reaches far below the floor. It may lean its push into the floor. */
static void a_blade_keeps_a_pencil_in_front(void **state)
{
    (void)state;
    test_random random = {1};
    for (int trial = 0; trial < 36; trial++) {
        const double speeds[] = {2, 5, 20};
        double speed = speeds[trial % 3];
        test_context("trial %d, %g m/s", trial, speed);
        scree_world *world = scene_create();
        scene_add_static(world, scene_body(scree_shape_create_plane(world)), (vector){0, 0, 0});
        scree_body_def def = scene_capsule(world, 0.004, 0.086);
        double yaw = random_uniform(&random, 0, (float)M_PI);
        def.rotation = rotation_about((vector){cos(yaw), 0, sin(yaw)}, M_PI / 2);
        scree_body pencil =
            scene_add(world, def, (vector){random_uniform(&random, 0.3f, 0.6f), 0.004, 0});
        def = scene_box(world, (vector){0.01, 50, 50});
        def.type = SCREE_KINEMATIC;
        def.linear_velocity = vector_round((vector){speed, trial % 2 ? -0.1 * speed : 0, 0});
        scree_body blade = scene_add(world, def, (vector){-0.01, 0, 0});
        scene_step(world, 2 * STEPS_PER_SECOND);
        assert_above(scene_read(world, pencil).position.x, scene_read(world, blade).position.x);
        assert_above(scene_read(world, pencil).position.y, 0);
        scree_world_destroy(world);
    }
}

static scree_shape create_ring(scree_world *world, double radius, double thickness)
{
    enum { PARTS = 12 };
    scree_shape link =
        scree_shape_create_capsule(world, (float)thickness, (float)(radius * tan(M_PI / PARTS)));
    scree_compound_part parts[PARTS];
    for (int i = 0; i < PARTS; i++) {
        double angle = 2 * M_PI * i / PARTS;
        parts[i] = (scree_compound_part){link,
                                         {{radius * cos(angle), radius * sin(angle), 0},
                                          rotation_about((vector){0, 0, 1}, angle)}};
    }
    return scree_shape_create_compound(world, parts, PARTS);
}

static void a_ring_stays_on_its_bar(void **state)
{
    (void)state;
    const double radius = 0.2;
    test_random random = {2};
    for (int trial = 0; trial < 60; trial++) {
        test_context("trial %d", trial);
        scree_world *world = scene_create();
        double thickness = trial % 3 ? 0.005 : 0.02;
        scree_body_def def = trial % 2 ? scene_box(world, (vector){thickness, 100, thickness})
                                       : scene_capsule(world, thickness, 100);
        def.rotation = rotation_about((vector){1, 0, 0}, M_PI / 2);
        scene_add_static(world, def, (vector){0, 0, 0});
        def = scene_body(create_ring(world, radius, 0.01));
        def.linear_velocity =
            vector_round(vector_scale(vector_from(random_unit_vector(&random)), 30));
        def.angular_velocity = random_in_cube(&random, 40);
        def.material.restitution = random_uniform(&random, 0, 0.8f);
        scree_body ring = scene_add(world, def, (vector){0, 0, 0});
        for (int step = 0; step < 2 * STEPS_PER_SECOND; step++) {
            scene_step(world, 1);
            vector centre = scene_read(world, ring).position;
            assert_below(hypot(centre.x, centre.y), radius / cos(M_PI / 12));
        }
        scree_world_destroy(world);
    }
}

static void a_rolling_wheel_is_never_put_back(void **state)
{
    (void)state;
    enum { COLUMNS = 201, ROWS = 11 };
    static const float flat[COLUMNS * ROWS];
    const double radius = 0.35;
    for (int trial = 1; trial <= 6; trial++) {
        double speed = 10.0 * trial;
        test_context("%g m/s", speed);
        scree_world *world = scene_create();
        scene_add_static(world,
                         scene_body(scree_shape_create_height_field(world, flat, COLUMNS, ROWS, 1)),
                         (vector){-5, 0, -5.3});
        scree_body_def def = scene_body(scree_shape_create_cylinder(world, (float)radius, 0.12f));
        def.rotation = rotation_about((vector){1, 0, 0}, M_PI / 2);
        def.linear_velocity.x = (float)speed;
        def.angular_velocity.z = (float)(-speed / radius);
        scree_body wheel = scene_add(world, def, (vector){0, radius, 0});
        for (int step = 0; step < 3 * STEPS_PER_SECOND; step++) {
            scene_step(world, 1);
            assert_near(scree_world_stats(world).put_back_count, 0, 0);
        }
        assert_near(scene_read(world, wheel).position.x, 3 * speed, 0.03 * speed);
        scree_world_destroy(world);
    }
}

/* A resting bullet is knocked at a sleeper, which no slice can wake. Its striker stops dead. */
static void the_statistics_count_a_bullet_that_is_put_back(void **state)
{
    (void)state;
    scree_world_def settings = scene_weightless_def();
    settings.sleeping = true;
    scree_world *world = scene_create_from(settings);
    scree_body_def def = scene_box(world, (vector){0.01, 1, 1});
    def.category = 2;
    scree_body sleeper = scene_add(world, def, (vector){0.5, 0, 0});
    scene_step(world, 2 * STEPS_PER_SECOND);
    assert_that(!scree_body_is_awake(world, sleeper));
    def = scene_ball(world, 0.05);
    def.ccd = SCREE_CCD_BULLET;
    scree_body bullet = scene_add(world, def, (vector){0, 0, 0});
    def.linear_velocity.x = 100;
    def.material.restitution = 1;
    def.mask = 1;
    scene_add(world, def, (vector){-0.2, 0, 0});
    scene_step(world, 1);
    assert_near(scree_world_stats(world).put_back_count, 1, 0);
    assert_below(scene_read(world, bullet).position.x, 0.5);
    scree_world_destroy(world);
}

/* A row of bullets, which ignore all but each other and their own strikers, are all knocked along
 * it in one step. The first is stopped by a wall, and each of the others by the one before. */
static void a_long_train_of_bullets_keeps_its_order(void **state)
{
    (void)state;
    enum { COUNT = 30 };
    scree_world_def settings = scene_weightless_def();
    settings.substeps = 512; /* so that the strikers stop where they strike */
    scree_world *world = scene_create_from(settings);
    scree_body_def bullet = scene_ball(world, 0.05);
    bullet.ccd = SCREE_CCD_BULLET;
    scree_body_def striker = scene_ball(world, 0.05);
    striker.linear_velocity.x = 1200;
    striker.material.restitution = 1;
    scree_body bullets[COUNT];
    for (int i = 0; i < COUNT; i++) {
        bullet.category = 1 | (uint64_t)2 << i;
        bullets[i] = scene_add(world, bullet, (vector){-0.5 * i, 0, 0});
        striker.mask = (uint64_t)2 << i;
        scene_add(world, striker, (vector){-0.5 * i - 0.2, 0, 0});
    }
    scene_add_static(world, scene_box(world, (vector){0.01, 1, 1}), (vector){0.5, 0, 0});
    scene_step(world, 1);
    assert_above(scree_world_stats(world).restepped_count, COUNT - 0.5);
    assert_below(scene_read(world, bullets[0]).position.x, 0.5);
    for (int i = 1; i < COUNT; i++) {
        test_context("bullet %d", i);
        assert_below(scene_read(world, bullets[i]).position.x,
                     scene_read(world, bullets[i - 1]).position.x);
    }
    scree_world_destroy(world);
}

static void a_pair_uses_the_stronger_mode(void **state)
{
    (void)state;
    for (int trial = 0; trial < 2 * SCENE_FORM_COUNT; trial++) {
        scene_form form = (scene_form)(trial / 2);
        test_context("%s, trial %d", scene_form_name(form), trial);
        scree_world *world = scene_create_weightless();
        scree_body_def def = scene_ball_or_cube(world, form, 0.5);
        def.ccd = trial % 2 ? SCREE_CCD_DISCRETE : SCREE_CCD_SPECULATIVE;
        scree_body resting = scene_add(world, def, (vector){1, 0, 0});
        def.ccd = trial % 2 ? SCREE_CCD_CONTINUOUS : SCREE_CCD_DISCRETE;
        def.linear_velocity.x = 240;
        scene_add(world, def, (vector){-1, 0, 0});
        scene_step(world, 3);
        assert_near(scene_read(world, resting).velocity.x, 120, 1.2);
        scree_world_destroy(world);
    }
}

static void a_blade_that_turns_many_times_a_step_misses_nothing(void **state)
{
    (void)state;
    for (int trial = 0; trial < 60; trial++) {
        test_context("trial %d", trial);
        scree_world *world = scene_create_weightless();
        scree_body_def def = scene_box(world, (vector){1, 0.01, 0.1});
        def.type = SCREE_KINEMATIC;
        def.angular_velocity.z = (float)((1 + 0.19 * trial) * 2 * M_PI / TIME_STEP);
        scene_add(world, def, (vector){0, 0, 0});
        double angle = 0.3 + 2.5 * scene_phase(trial % 7, 7);
        double radius = 0.2 + 0.7 * scene_phase(trial % 11, 11);
        scree_body body = scene_add(world, scene_ball_or_cube(world, (scene_form)(trial % 2), 0.02),
                                    (vector){radius * cos(angle), radius * sin(angle), 0});
        scene_step(world, 1);
        /* A blow without a bounce leaves it about as fast as the blade is there. */
        assert_above(scene_read(world, body).speed, 0.5 * radius * def.angular_velocity.z);
        scree_world_destroy(world);
    }
}

/* Its turn brings its sideways speed round to face the body, which no straight look ahead sees. */
static void a_sheet_that_slides_and_turns_passes_no_resting_body(void **state)
{
    (void)state;
    const scree_vec3 corners[] = {{-3, 0, -3}, {-3, 0, 3}, {3, 0, 3}, {3, 0, -3}};
    const uint32_t triangles[] = {0, 1, 2, 0, 2, 3};
    test_random random = {1};
    for (int trial = 0; trial < 1000; trial++) {
        test_context("trial %d", trial);
        scree_world_def settings = scene_weightless_def();
        settings.sleeping = true;
        scree_world *world = scene_create_from(settings);
        scree_body_def def = scene_body(scree_shape_create_mesh(world, corners, 4, triangles, 2));
        def.type = SCREE_KINEMATIC;
        def.linear_velocity = (scree_vec3){(float)random_uniform(&random, -15, 15),
                                           (float)random_uniform(&random, -1, 2), 0};
        def.angular_velocity.z = (float)random_uniform(&random, -20, 20);
        scree_body sheet = scene_add(world, def, (vector){0, 0, 0});
        double size = random_uniform(&random, 0.002f, 0.01f);
        vector start = {random_uniform(&random, -0.1f, 0.1f),
                        random_uniform(&random, 0.012f, 0.08f), 0};
        scree_body body =
            scene_add(world, scene_ball_or_cube(world, (scene_form)(trial % 2), size), start);
        assert_ok(scree_bodies_set_awake(world, &body, 1, trial % 4 < 2));
        for (int step = 0; step < 3; step++) {
            scene_step(world, 1);
            body_state own = scene_read(world, sheet);
            vector offset =
                vector_add(scene_read(world, body).position, vector_scale(own.position, -1));
            assert_above(vector_unrotate(own.rotation, offset).y, 0);
        }
        scree_world_destroy(world);
    }
}

/* Near the wall's lower edge, the shortest way out of the wall is down through the floor. */
static void a_thin_wedge_slides_through_no_wall_of_a_mesh(void **state)
{
    (void)state;
    const scree_vec3 corners[] = {{-4, 0, -2}, {-4, 0, 2}, {0, 0, 2},
                                  {0, 0, -2},  {0, 2, -2}, {0, 2, 2}};
    const uint32_t triangles[] = {0, 1, 2, 0, 2, 3, 3, 2, 5, 3, 5, 4};
    test_random random = {2};
    for (int trial = 0; trial < 200; trial++) {
        test_context("trial %d", trial);
        scree_world_def settings = scene_def();
        settings.gravity = (scree_vec3){7, -7, 0};
        scree_world *world = scene_create_from(settings);
        scene_add_static(world,
                         scene_body(scree_shape_create_mesh(world, corners, 6, triangles, 4)),
                         (vector){0, 0, 0});
        float tip = random_uniform(&random, 0, 0.01f);
        const scree_vec3 wedge[] = {
            {-0.2f, 0, -0.1f}, {-0.2f, 0, 0.1f}, {0, 0, 0}, {-0.2f, 0.02f, 0}, {0.2f, tip, 0}};
        scree_body_def def = scene_body(scree_shape_create_hull(world, wedge, 5));
        def.rotation = rotation_about((vector){0, 1, 0}, random_uniform(&random, -1, 1));
        def.linear_velocity.x = random_uniform(&random, 0, 5);
        scree_body body = scene_add(world, def, (vector){-0.5, 0, 0});
        for (int step = 0; step < STEPS_PER_SECOND / 2; step++) {
            scene_step(world, 1);
            body_state now = scene_read(world, body);
            assert_below(now.position.x + vector_rotate(now.rotation, vector_from(wedge[4])).x,
                         0.01);
        }
        scree_world_destroy(world);
    }
}

/* In each step it leaves the wall's circle along the tangent, by half of spin^2 radius dt^2. What
 * the next does not undo would add up. */
static void a_bouncy_ball_does_not_creep_into_a_spinning_wall(void **state)
{
    (void)state;
    const double radius = 0.02, arm = 1;
    for (int spin = 5; spin <= 11; spin += 2) {
        test_context("%d rad/s", spin);
        scree_world *world = scene_create_weightless();
        scree_compound_part part = {scene_box(world, (vector){0.1, 1, 1}).shape,
                                    {{arm + 0.1, 0, 0}, {0, 0, 0, 1}}};
        scree_body_def def = scene_body(scree_shape_create_compound(world, &part, 1));
        def.type = SCREE_KINEMATIC;
        def.angular_velocity.z = (float)spin;
        scree_body wall = scene_add(world, def, (vector){0, 0, 0});
        def = scene_ball(world, radius);
        def.material.restitution = 0.3f;
        def.material.rolling_resistance = 0.1f;
        def.linear_velocity.y = (float)(spin * (arm - radius));
        def.angular_velocity.z = (float)spin;
        scree_body ball = scene_add(world, def, (vector){arm - radius, 0, 0});
        for (int step = 0; step < STEPS_PER_SECOND / 2; step++) {
            scene_step(world, 1);
            vector place =
                vector_unrotate(scene_read(world, wall).rotation, scene_read(world, ball).position);
            assert_below(place.x, arm - radius / 2);
        }
        scree_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blade_keeps_a_pencil_in_front),
        cmocka_unit_test(a_blade_that_turns_many_times_a_step_misses_nothing),
        cmocka_unit_test(a_sheet_that_slides_and_turns_passes_no_resting_body),
        cmocka_unit_test(a_thin_wedge_slides_through_no_wall_of_a_mesh),
        cmocka_unit_test(a_bouncy_ball_does_not_creep_into_a_spinning_wall),
        cmocka_unit_test(a_ring_stays_on_its_bar),
        cmocka_unit_test(a_rolling_wheel_is_never_put_back),
        cmocka_unit_test(the_statistics_count_a_bullet_that_is_put_back),
        cmocka_unit_test(a_long_train_of_bullets_keeps_its_order),
        cmocka_unit_test(a_pair_uses_the_stronger_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
