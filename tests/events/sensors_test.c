/* Sensors count what enters and leaves them, and push nothing. */
#include "events/tally.h"
#include "support/random.h"
#include "support/sheet.h"
#include "support/specimens.h"

static const specimen *const kinds[] = {&sphere_specimen,   &box_specimen,  &capsule_specimen,
                                        &cylinder_specimen, &hull_specimen, &compound_specimen};
enum { KIND_COUNT = 6 };

static scree_body add_sensor(scree_world *world, scree_body_def def, scree_body_type type,
                             vector position)
{
    def.sensor = true;
    def.type = type;
    return scene_add(world, def, position);
}

static void move_to(scree_world *world, scree_body body, vector position)
{
    assert_ok(scree_body_set_pose(world, body, (scree_pose){position, {0, 0, 0, 1}}));
}

static void a_thousand_fast_balls_each_enter_and_exit(void **state)
{
    (void)state;
    scree_world *world = scene_create_weightless();
    scree_body gate =
        add_sensor(world, scene_box(world, (vector){0.1, 30, 30}), SCREE_STATIC, (vector){0, 0, 0});
    scree_body_def def = scene_ball(world, 0.1);
    def.linear_velocity.x = 100;
    scree_body last = {0};
    for (int row = 0; row < 40; row++)
        for (int column = 0; column < 25; column++) {
            double x = -3 - 100 * TIME_STEP * scene_phase(25 * row + column, 1000);
            last = scene_add(world, def, (vector){x, row - 20, column - 12});
        }
    tally *seen = tally_start();
    tally_step(seen, world, 8);
    assert_visits(seen, 1000, 1000);
    assert_that(seen->latest[SCREE_SENSOR_ENTER].a.id == gate.id);
    assert_near(scene_read(world, last).velocity.x, 100, 0);
    assert_near(scree_world_read_contacts(world, NULL, 0), 0, 0);
    scree_world_destroy(world);
}

/* One body passes through the sensor, and one passes 5 mm from its side. */
static void cross(const specimen *sensor, const specimen *body, float speed, bool sensor_moves)
{
    test_context("a %s and a %s sensor, which %s, at %g m/s", body->name, sensor->name,
                 sensor_moves ? "moves" : "is static", (double)speed);
    scree_world *world = scene_create_weightless();
    scree_body_def def = scene_body(sensor->create(world));
    def.linear_velocity.x = -speed;
    add_sensor(world, def, sensor_moves ? SCREE_KINEMATIC : SCREE_STATIC, (vector){0, 0, 0});
    def = scene_body(body->create(world));
    def.linear_velocity.x = sensor_moves ? 0 : speed;
    scree_body through = scene_add(world, def, (vector){-1.5, 0, 0});
    double side = sensor->reach((vector){0, 0, 1}) + body->reach((vector){0, 0, -1}) + 0.005;
    scene_add(world, def, (vector){-3, 0, side});
    tally *seen = tally_start();
    tally_step(seen, world, 1 + (int)(5 * STEPS_PER_SECOND / speed));
    assert_visits(seen, 1, 1);
    assert_that(seen->latest[SCREE_SENSOR_ENTER].b.id == through.id);
    scree_world_destroy(world);
}

static void every_shape_counts_every_other(void **state)
{
    (void)state;
    for (int sensor = 0; sensor < KIND_COUNT; sensor++)
        for (int body = 0; body < KIND_COUNT; body++)
            for (int moves = 0; moves < 2; moves++) {
                cross(kinds[sensor], kinds[body], 20, moves);
                cross(kinds[sensor], kinds[body], 1000, moves);
            }
}

static void a_rebound_counts_before_the_wall_and_not_behind_it(void **state)
{
    (void)state;
    for (int trial = 0; trial < 40; trial++) {
        test_context("trial %d", trial);
        scree_world *world = scene_create_weightless();
        scree_body_def sheet = scene_box(world, (vector){0.01, 20, 20});
        scene_add_static(world, sheet, (vector){0, 0, 0});
        scree_body front = add_sensor(world, sheet, SCREE_STATIC, (vector){-0.03, 0, 0});
        add_sensor(world, sheet, SCREE_STATIC, (vector){0.02, 0, 0});
        scree_body_def def = scene_ball_or_cube(world, (scene_form)(trial % 2), 0.05);
        def.material = (scree_material){.density = 1000, .restitution = 0.9F};
        def.linear_velocity = (scree_vec3){100, 20, 0};
        scene_add(world, def, (vector){-1 - 100 * TIME_STEP * scene_phase(trial, 40), 0, 0});
        tally *seen = tally_start();
        tally_step(seen, world, 4);
        assert_visits(seen, 1, 1);
        assert_that(seen->latest[SCREE_SENSOR_ENTER].a.id == front.id);
        scree_world_destroy(world);
    }
}

static void a_plane_has_an_inside_and_a_mesh_has_none(void **state)
{
    (void)state;
    for (int mesh = 0; mesh < 2; mesh++) {
        scree_world *world = scene_create_weightless();
        scree_shape shape = mesh ? sheet_create(world, 8, 8, 1) : scree_shape_create_plane(world);
        add_sensor(world, scene_body(shape), SCREE_STATIC, (vector){0, 0, 0});
        scree_body_def def = scene_ball(world, 0.1);
        def.linear_velocity.y = -100;
        scene_add(world, def, (vector){0.3, 2.5, 0.2});
        tally *seen = tally_start();
        tally_step(seen, world, 1);
        assert_visits(seen, 0, 0);
        tally_step(seen, world, 5);
        assert_visits(seen, 1, mesh);
        scree_world_destroy(world);
    }
}

static void a_turning_sensor_counts_what_it_sweeps_past(void **state)
{
    (void)state;
    scree_world *world = scene_create_weightless();
    scree_body_def def = scene_box(world, (vector){2, 0.02, 0.5});
    def.angular_velocity.z = (float)(90 * DEGREE / TIME_STEP);
    add_sensor(world, def, SCREE_KINEMATIC, (vector){0, 0, 0});
    scree_body swept = scene_add(world, scene_ball(world, 0.1), (vector){1, 1, 0});
    scene_add(world, scene_ball(world, 0.1), (vector){1, -1, 0});
    tally *seen = tally_start();
    tally_step(seen, world, 1);
    assert_visits(seen, 1, 1);
    assert_that(seen->latest[SCREE_SENSOR_EXIT].b.id == swept.id);
    scree_world_destroy(world);
}

static void static_masked_and_sensor_bodies_are_not_reported(void **state)
{
    (void)state;
    scree_world *world = scene_create_weightless();
    scree_body_def def = scene_cube(world, 5);
    def.mask = 1;
    add_sensor(world, def, SCREE_STATIC, (vector){0, 0, 0});
    def = scene_ball(world, 0.4);
    scree_body fixed = scene_add_static(world, def, (vector){0, 0, 0});
    add_sensor(world, def, SCREE_DYNAMIC, (vector){1, 0, 0});
    def.category = 2;
    scene_add(world, def, (vector){2, 0, 0});
    tally *seen = tally_start();
    tally_step(seen, world, 2);
    assert_visits(seen, 0, 0);

    assert_ok(scree_body_set_type(world, fixed, SCREE_KINEMATIC));
    tally_step(seen, world, 2);
    assert_visits(seen, 1, 0);
    assert_ok(scree_body_set_type(world, fixed, SCREE_STATIC));
    tally_step(seen, world, 1);
    assert_visits(seen, 1, 1);
    scree_world_destroy(world);
}

static void sleepers_are_counted_and_not_woken(void **state)
{
    (void)state;
    scree_world *world = scene_create_from(scree_world_def_default());
    scene_add_ground(world);
    scree_body cube = scene_add(world, scene_cube(world, 0.5), (vector){0, 0.5, 0});
    scree_body first = add_sensor(world, scene_cube(world, 1), SCREE_STATIC, (vector){0, 0, 0});
    tally *seen = tally_start();
    tally_step(seen, world, STEPS_PER_SECOND);
    assert_visits(seen, 1, 0);

    move_to(world, first, (vector){9, 0, 0});
    tally_step(seen, world, 1);
    assert_visits(seen, 1, 1);
    scree_body second = add_sensor(world, scene_cube(world, 1), SCREE_STATIC, (vector){0, 0, 0});
    tally_step(seen, world, 3);
    assert_visits(seen, 2, 1);
    assert_ok(scree_body_destroy(world, second));
    tally_step(seen, world, 1);
    assert_visits(seen, 2, 2);

    assert_ok(scree_body_set_type(world, first, SCREE_KINEMATIC));
    assert_ok(
        scree_body_set_velocity(world, first, (scree_vec3){-50, 0, 0}, (scree_vec3){0, 0, 0}));
    tally_step(seen, world, 20);
    assert_visits(seen, 3, 3);
    assert_that(!scree_body_is_awake(world, cube));
    scree_world_destroy(world);
}

/* ---- Against brute force --------------------------------------------------------------------- */

enum { BALL_COUNT = 150, SENSOR_COUNT = 12, MEMBER_COUNT = BALL_COUNT + SENSOR_COUNT };
#define BALL_RADIUS 0.2
#define SENSOR_RADIUS 1.0

static scree_body add_member(scree_world *world, test_random *random, scree_shape sphere, int index)
{
    scree_body_def def = scene_body(sphere);
    def.sensor = index >= BALL_COUNT;
    def.type = def.sensor ? (scree_body_type)random_index(random, 3) : SCREE_DYNAMIC;
    def.scale = (float)(def.sensor ? SENSOR_RADIUS : BALL_RADIUS);
    def.linear_velocity = random_in_cube(random, random_index(random, 2) ? 3 : 0);
    def.linear_damping = 8;
    return scene_add(world, def, vector_from(random_in_cube(random, 3)));
}

static void compare_with_distances(const scree_world *world, const scree_body *members, tally *seen)
{
    for (int sensor = BALL_COUNT; sensor < MEMBER_COUNT; sensor++) {
        vector centre = scree_body_pose(world, members[sensor]).position;
        for (int ball = 0; ball < BALL_COUNT; ball++) {
            double gap = vector_distance(centre, scree_body_pose(world, members[ball]).position) -
                         (BALL_RADIUS + SENSOR_RADIUS);
            if (fabs(gap) > 2e-4)
                assert_that((gap < 0) ==
                            (tally_find(seen, members[sensor], members[ball]) != NULL));
        }
    }
    for (size_t i = 0; i < seen->open_count; i++)
        assert_that(scree_body_exists(world, seen->open[i].a) &&
                    scree_body_exists(world, seen->open[i].b));
}

static void events_track_the_overlaps_through_edits_and_sleep(void **state)
{
    (void)state;
    test_random random = {5};
    scree_world_def def = scene_weightless_def();
    def.sleeping = true;
    scree_world *world = scene_create_from(def);
    scree_shape sphere = scree_shape_create_sphere(world, 1);
    scree_body members[MEMBER_COUNT];
    for (int i = 0; i < MEMBER_COUNT; i++)
        members[i] = add_member(world, &random, sphere, i);
    tally *seen = tally_start();
    for (int step = 0; step < 400; step++) {
        test_context("step %d", step);
        bool sensor = random_index(&random, 3) == 0;
        int i = (int)(sensor ? BALL_COUNT + random_index(&random, SENSOR_COUNT)
                             : random_index(&random, BALL_COUNT));
        uint32_t edit = random_index(&random, 4);
        if (edit == 0) {
            assert_ok(scree_body_destroy(world, members[i]));
            members[i] = add_member(world, &random, sphere, i);
        } else if (edit == 1) {
            move_to(world, members[i], vector_from(random_in_cube(&random, 3)));
        }
        tally_step(seen, world, 1);
        compare_with_distances(world, members, seen);
    }
    assert_above(seen->counts[SCREE_SENSOR_EXIT], 100);
    assert_below(scree_world_stats(world).awake_count, BALL_COUNT / 2.0);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thousand_fast_balls_each_enter_and_exit),
        cmocka_unit_test(every_shape_counts_every_other),
        cmocka_unit_test(a_rebound_counts_before_the_wall_and_not_behind_it),
        cmocka_unit_test(a_plane_has_an_inside_and_a_mesh_has_none),
        cmocka_unit_test(a_turning_sensor_counts_what_it_sweeps_past),
        cmocka_unit_test(static_masked_and_sensor_bodies_are_not_reported),
        cmocka_unit_test(sleepers_are_counted_and_not_woken),
        cmocka_unit_test(events_track_the_overlaps_through_edits_and_sleep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
