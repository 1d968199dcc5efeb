/* Bounces and free flight keep the energy that theory says. */
#include "support/random.h"
#include "support/scene.h"

/* Steps through the next fall and rise, and returns the height of the body's centre at the top. */
static double next_apex(scree_world *world, scree_body body)
{
    bool rose = false;
    double apex = -INFINITY;
    for (int step = 0; step < 10 * STEPS_PER_SECOND; step++) {
        scene_step(world, 1);
        body_state now = scene_read(world, body);
        rose |= now.velocity.y > 0;
        if (rose)
            apex = fmax(apex, now.position.y);
        if (rose && now.velocity.y <= 0)
            return apex;
    }
    test_fail(__FILE__, __LINE__, "the body %s", rose ? "never fell again" : "never bounced");
}

static void rebound(void **state)
{
    (void)state;
    enum { PHASES = 20 };
    const double restitutions[] = {0.3, 0.5, 0.8, 0.95};
    for (int trial = 0; trial < 4 * PHASES; trial++) {
        double restitution = restitutions[trial / PHASES];
        double phase = scene_phase(trial % PHASES, PHASES);
        double drop = 2 + phase * sqrt(2 * GRAVITY * 2) * TIME_STEP;
        test_context("restitution %g, phase %g, drop %g m", restitution, phase, drop);
        scree_world *world = scene_create();
        scene_add_ground(world);
        scree_body_def def = scene_ball(world, 0.1);
        def.material.restitution = (float)restitution;
        scree_body ball = scene_add(world, def, (vector){0, 0.1 + drop, 0});

        assert_near((next_apex(world, ball) - 0.1) / drop, restitution * restitution, 0.02);
        scree_world_destroy(world);
    }
}

static void elastic_bounces(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body_def def = scene_ball(world, 0.5);
    def.material.restitution = 1;
    def.material.friction = 0;
    scree_body ball = scene_add(world, def, (vector){0, 5.5, 0});
    for (int bounce = 1; bounce <= 50; bounce++) {
        test_context("bounce %d", bounce);
        assert_between((next_apex(world, ball) - 0.5) / 5, 0.95, 1.01);
    }
    scree_world_destroy(world);
}

static void box_bounce(void **state)
{
    (void)state;
    enum { PHASES = 10 };
    for (int trial = 0; trial < PHASES; trial++) {
        double drop = 9.5 + trial * sqrt(2 * GRAVITY * 9.5) * TIME_STEP / PHASES;
        test_context("drop %g m", drop);
        scree_world *world = scene_create();
        scene_add_static(world, scene_box(world, (vector){0.375, 1, 0.375}), (vector){0, -1, 0});
        scree_body_def def = scene_cube(world, 0.5);
        def.material.restitution = 1;
        scree_body cube = scene_add(world, def, (vector){0, 0.5 + drop, 0});

        assert_between((next_apex(world, cube) - 0.5) / drop, 0.97, 1.005);
        assert_below(vector_length(scene_read(world, cube).spin), 0.1);
        scree_world_destroy(world);
    }
}

/* Sends a ball into a row of equal, touching, elastic ones: the last must leave with its velocity,
 * and the others stay. */
static void strike_row(scree_world_def world_def, int count, double speed, double phase,
                       double tolerance)
{
    enum { LONGEST_ROW = 5 };
    scree_world *world = scene_create_from(world_def);
    scree_body_def def = scene_ball(world, 0.5);
    def.material.restitution = 1;
    def.material.friction = 0;
    scree_body balls[1 + LONGEST_ROW];
    for (int i = 1; i <= count; i++)
        balls[i] = scene_add(world, def, (vector){i, 0, 0});
    def.linear_velocity.x = (float)speed;
    balls[0] = scene_add(world, def, (vector){-(2 + phase) * speed * TIME_STEP, 0, 0});

    scene_step(world, 20);
    for (int i = 0; i <= count; i++) {
        test_context("ball %d behind the striker, of %d; %g m/s, phase %g", i, count, speed, phase);
        assert_near(scene_read(world, balls[i]).velocity.x / speed, i == count, tolerance);
    }
    scree_world_destroy(world);
}

static void swap(void **state)
{
    (void)state;
    enum { PHASES = 10 };
    const double speeds[] = {0.05, 1, 40};
    scree_world_def def = scene_weightless_def();
    def.restitution_threshold = 0;
    for (int trial = 0; trial < 3 * PHASES; trial++)
        strike_row(def, 1, speeds[trial / PHASES], scene_phase(trial % PHASES, PHASES), 0.01);
}

static void newtons_cradle(void **state)
{
    (void)state;
    enum { PHASES = 5 };
    const double speeds[] = {2, 8, 40};
    for (int count = 4; count <= 5; count++)
        for (int trial = 0; trial < 3 * PHASES; trial++)
            strike_row(scene_weightless_def(), count, speeds[trial / PHASES],
                       scene_phase(trial % PHASES, PHASES), 0.05);
}

static void bouncy_balls_come_to_rest(void **state)
{
    (void)state;
    enum { SIDE = 4, COUNT = SIDE * SIDE * SIDE };
    test_context("restitution 0.8");
    test_random random = {1};
    scree_world *world = scene_create();
    scene_add_room(world, 1.5, 0.5);
    scree_body_def def = scene_ball(world, 0.3);
    def.material.restitution = 0.8f;
    scree_body balls[COUNT];
    for (int i = 0; i < COUNT; i++) {
        int row = i / SIDE;
        int layer = row / SIDE;
        vector cell = {i % SIDE - 1.5, layer - 1.5, row % SIDE - 1.5};
        def.linear_velocity = random_in_cube(&random, 3);
        balls[i] = scene_add(world, def, vector_scale(cell, 0.75));
    }

    scene_step(world, 20 * STEPS_PER_SECOND);
    double mean_speed = 0;
    double mean_height = 0;
    for (int i = 0; i < COUNT; i++) {
        body_state ball = scene_read(world, balls[i]);
        assert_near(ball.velocity.y, 0, 0.05);
        mean_speed += ball.speed / COUNT;
        mean_height += ball.position.y / COUNT;
    }
    assert_below(mean_speed, 0.02);
    assert_between(mean_height, -1.2, -0.4);
    scree_world_destroy(world);
}

static double height_of_column(float restitution)
{
    enum { COUNT = 20 };
    const double radius = 0.05;
    test_context("restitution %g", (double)restitution);
    scree_world_def settings = scene_def();
    settings.restitution_threshold = 0;
    scree_world *world = scene_create_from(settings);
    scene_add_ground(world);
    scree_body_def def = scene_ball(world, radius);
    def.material.restitution = restitution;
    scree_body top = {0};
    for (int i = 0; i < COUNT; i++)
        top = scene_add(world, def, (vector){0, radius * (2 + 2.5 * i), 0});

    scene_step(world, 5 * STEPS_PER_SECOND);
    body_state end = scene_read(world, top);
    assert_below(end.speed, 0.01);
    scree_world_destroy(world);
    return end.position.y;
}

static void bouncy_column_keeps_its_height_with_no_threshold(void **state)
{
    (void)state;
    assert_near(height_of_column(0.5f), height_of_column(0), 1e-3);
}

static void free_spin(void **state)
{
    (void)state;
    const vector half_extents = {0.05, 0.2, 0.5};
    vector moments = box_moments_per_mass(half_extents);
    scree_world *world = scene_create_weightless();
    scree_body_def def = scene_box(world, half_extents);
    def.angular_velocity = (scree_vec3){0.2f, 10, 0.2f};
    scree_body box = scene_add(world, def, (vector){0, 0, 0});
    body_state start = scene_read(world, box);
    vector start_momentum = state_spin_momentum(start, moments);

    int flips = 0;
    double side = 1;
    for (int step = 1; step <= 20 * STEPS_PER_SECOND; step++) {
        test_context("step %d", step);
        scene_step(world, 1);
        body_state now = scene_read(world, box);
        vector momentum = state_spin_momentum(now, moments);
        assert_below(vector_distance(momentum, start_momentum) / vector_length(start_momentum),
                     0.02);
        assert_near(vector_dot(momentum, now.spin) / vector_dot(start_momentum, start.spin), 1,
                    0.02);
        if (side * vector_rotate(now.rotation, (vector){0, 1, 0}).y < -0.9) {
            side = -side;
            flips++;
        }
    }
    /* Euler's equations turn the middle axis over about every 1.2 s. */
    assert_above(flips, 10);
    scree_world_destroy(world);
}

/* Two elastic balls start apart along X, `offset` widths apart along Y, and close at 50 widths a
 * second. Returns the state of the one that came from -X, after `time`. */
static body_state pass_balls(double size, double dt, double start, double offset, double *time)
{
    scree_world_def settings = scene_weightless_def();
    settings.restitution_threshold = 0;
    scree_world *world = scene_create_from(settings);
    scree_body_def def = scene_ball(world, size / 2);
    def.material.friction = 0;
    def.material.restitution = 1;
    def.linear_velocity.x = (float)(25 * size);
    scree_body ball = scene_add(world, def, (vector){-start * size, 0, 0});
    def.linear_velocity.x *= -1;
    scene_add(world, def, (vector){start * size, offset * size, 0});
    while (scree_world_time(world) < 0.06)
        assert_ok(scree_world_step(world, (float)dt));
    body_state end = scene_read(world, ball);
    *time = scree_world_time(world);
    scree_world_destroy(world);
    return end;
}

static void elastic_balls_turn_at_their_surfaces(void **state)
{
    (void)state;
    enum { PHASES = 3 };
    for (int trial = 0; trial < 8 * PHASES; trial++) {
        double size = trial < 4 * PHASES ? 0.004 : 0.1;
        double dt = 2e-3 / pow(4, trial / PHASES % 4);
        double start = 1 + 25 * dt * scene_phase(trial % PHASES, PHASES);
        test_context("balls of %g m, dt %g s, from %g widths", size, dt, start);
        double time = 0;
        body_state end = pass_balls(size, dt, start, 0, &time);
        /* It went in and came out at one speed, so where it ends tells where it turned. */
        double widths_at_the_turn = start - end.position.x / size - 25 * time;
        assert_near(widths_at_the_turn, 1, 0.002);

        end = pass_balls(size, dt, start, 1.01, &time);
        assert_near(atan2(end.velocity.y, end.velocity.x) / DEGREE, 0, 0.01);
    }
}

/* By symmetry nothing turns or leaves the line. The bound is a thousandth of the blow. */
static void hit_squarely(vector half_extents, double speed, float restitution, double phase)
{
    test_context("a box %g m long at %g m/s, restitution %g, phase %g", 2 * half_extents.x, speed,
                 (double)restitution, phase);
    scree_world *world = scene_create_weightless();
    scree_body_def def = scene_box(world, half_extents);
    def.material.restitution = restitution;
    scree_body boxes[2] = {scene_add(world, def, (vector){0, 0, 0})};
    def.linear_velocity.x = (float)speed;
    double start = 2 * half_extents.x + (2 + phase) * speed * TIME_STEP;
    boxes[1] = scene_add(world, def, (vector){-start, 0, 0});

    double spin = 0;
    double sideways = 0;
    for (int step = 0; step < STEPS_PER_SECOND / 2; step++) {
        scene_step(world, 1);
        for (int i = 0; i < 2; i++) {
            body_state box = scene_read(world, boxes[i]);
            spin = fmax(spin, vector_length(box.spin));
            sideways = fmax(sideways, hypot(box.velocity.y, box.velocity.z));
        }
    }
    assert_below(spin * vector_length(half_extents) / speed, 1e-3);
    assert_below(sideways / speed, 1e-3);
    assert_above(scene_read(world, boxes[0]).velocity.x / speed, 0.49);
    scree_world_destroy(world);
}

static void square_hit_gives_no_spin(void **state)
{
    (void)state;
    enum { PHASES = 4 };
    const vector boxes[] = {{0.5, 0.5, 0.5}, {0.05, 0.05, 0.05}, {0.5, 0.1, 0.2}};
    const double speeds[] = {0.2, 2, 20};
    for (int box = 0; box < 3; box++)
        for (int trial = 0; trial < 3 * PHASES; trial++)
            for (int halves = 0; halves <= 2; halves++)
                hit_squarely(boxes[box], speeds[trial / PHASES], 0.5f * (float)halves,
                             scene_phase(trial % PHASES, PHASES));
}

/* A look ahead at the triangles further on ends under the ground, and must not stop the rebound. */
static void slanted_bounce_from_a_flat_mesh(void **state)
{
    (void)state;
    enum { POINTS = 33 };
    static const float heights[POINTS * POINTS];
    test_random random = {1};
    for (int trial = 0; trial < 400; trial++) {
        test_context("trial %d", trial);
        scree_world *world = scene_create_weightless();
        scree_body_def ground =
            scene_body(scree_shape_create_height_field(world, heights, POINTS, POINTS, 0.12f));
        ground.material.friction = 0;
        scene_add_static(world, ground, (vector){-1, 0, -2});
        scree_body_def def = scene_ball_or_cube(world, (scene_form)(trial % 2), 0.08);
        vector place = vector_from(random_in_cube(&random, 0.1f));
        double speed = 40 + 300 * place.y;
        place.y = 0.08 + speed * TIME_STEP * scene_phase(trial % 10, 10);
        def.linear_velocity = (scree_vec3){(float)(speed / 4), (float)-speed, 0};
        def.material.restitution = 0.6f;
        scree_body body = scene_add(world, def, place);
        scene_step(world, 2);
        assert_near(scene_read(world, body).velocity.y, 0.6 * speed, 0.01 * speed);
        scree_world_destroy(world);
    }
}

/* At this speed its seat, too, would reach the floor within the step. */
static void stool_bounces_from_all_its_feet(void **state)
{
    (void)state;
    for (int trial = 0; trial < 20; trial++) {
        test_context("trial %d", trial);
        scree_world *world = scene_create_weightless();
        scene_add_static(world, scene_body(scree_shape_create_plane(world)), (vector){0, 0, 0});
        const scree_quat upright = {0, 0, 0, 1};
        scree_compound_part parts[5];
        for (int i = 0; i < 4; i++)
            parts[i] = (scree_compound_part){
                scree_shape_create_cylinder(world, 0.02f, 0.05f),
                {{i % 2 ? 0.11 : -0.11, -0.05, i / 2 ? 0.11 : -0.11}, upright}};
        parts[4] = (scree_compound_part){scene_box(world, (vector){0.13, 0.02, 0.13}).shape,
                                         {{0, 0, 0}, upright}};
        scree_body_def def = scene_body(scree_shape_create_compound(world, parts, 5));
        def.linear_velocity.y = -54;
        def.material.restitution = 0.5f;
        scree_body stool =
            scene_add(world, def, (vector){0, 0.1 + 54 * TIME_STEP * scene_phase(trial, 20), 0});
        scene_step(world, 2);
        assert_near(scene_read(world, stool).velocity.y, 27, 0.27);
        scree_world_destroy(world);
    }
}

/* No tile reaches under its middle and three of its corners, so none bears the whole blow. */
static void cube_bounces_flat_from_separate_tiles(void **state)
{
    (void)state;
    const double widths[] = {2, 0.7, 0.25};
    for (int trial = 0; trial < 54; trial++) {
        double width = widths[trial % 3], speed = 3 * pow(4, trial / 3 % 3);
        test_context("tiles of %g m, %g m/s, trial %d", width, speed, trial);
        scree_world *world = scene_create_weightless();
        scree_body_def def = scene_box(world, (vector){width / 2, 0.1, width / 2});
        def.type = trial < 27 ? SCREE_STATIC : SCREE_KINEMATIC;
        scree_body tiles[64];
        for (int x = 0; x < 8; x++)
            for (int z = 0; z < 8; z++)
                tiles[8 * z + x] =
                    scene_add(world, def, (vector){(x - 3.5) * width, -0.1, (z - 3.5) * width});
        def = scene_cube(world, 0.5);
        def.material.restitution = 0.8f;
        def.rotation = rotation_about((vector){0, 1, 0}, trial);
        def.linear_velocity.y = (float)-speed;
        double height = 0.5 + scene_phase(trial / 9 % 3, 3) * speed * TIME_STEP;
        scree_body cube = scene_add(world, def, (vector){0.13, height + 0.01, 0.21});
        double borne = 0;
        for (int step = 0; step < 3; step++) {
            scene_step(world, 1);
            scree_load loads[64];
            assert_ok(scree_bodies_read_loads(world, tiles, 64, loads));
            for (int i = 0; i < 64; i++) {
                double share = -loads[i].force.y * TIME_STEP / (1000 * 1.8 * speed);
                assert_below(share, 0.75);
                borne += share;
            }
        }
        body_state end = scene_read(world, cube);
        assert_near(end.velocity.y, 0.8 * speed, 0.01 * speed);
        assert_below(0.5 * vector_length(end.spin), 0.01 * speed);
        assert_near(borne, 1, 0.01);
        scree_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rebound),
        cmocka_unit_test(elastic_bounces),
        cmocka_unit_test(box_bounce),
        cmocka_unit_test(cube_bounces_flat_from_separate_tiles),
        cmocka_unit_test(swap),
        cmocka_unit_test(newtons_cradle),
        cmocka_unit_test(bouncy_balls_come_to_rest),
        cmocka_unit_test(bouncy_column_keeps_its_height_with_no_threshold),
        cmocka_unit_test(free_spin),
        cmocka_unit_test(elastic_balls_turn_at_their_surfaces),
        cmocka_unit_test(square_hit_gives_no_spin),
        cmocka_unit_test(slanted_bounce_from_a_flat_mesh),
        cmocka_unit_test(stool_bounces_from_all_its_feet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
