/* Where contacts cannot be trusted for a whole step, bodies keep their travel, their joints and
 * their energy all the same. */
#include "support/random.h"
#include "support/scene.h"
#include "support/sheet.h"

#include <stdlib.h>

/* Returns how many bodies were stepped again. None may be put back. */
static size_t step_soundly(scree_world *world)
{
    scene_step(world, 1);
    assert_near(scree_world_stats(world).put_back_count, 0, 0);
    return scree_world_stats(world).restepped_count;
}

/* ---- Bends ----------------------------------------------------------------------------------- */

enum { PANELS = 32 };
#define LANE_RADIUS 0.25
#define PINBALL 0.0135

static vector lane_corner(int corner, double height)
{
    double angle = corner * M_PI / PANELS;
    return (vector){LANE_RADIUS * cos(angle), height, LANE_RADIUS * sin(angle)};
}

static scree_shape create_panel_lane(scree_world *world)
{
    scree_vec3 corners[2 * (PANELS + 1)];
    uint32_t triangles[6 * PANELS];
    for (int i = 0; i < 2 * (PANELS + 1); i++) {
        corners[i] = vector_round(lane_corner(i / 2, i % 2 ? 0.05 : -0.05));
    }
    for (uint32_t i = 0; i < 6 * PANELS; i++) {
        triangles[i] = i / 3 + i % 3;
    }
    return scree_shape_create_mesh(world, corners, 2 * (PANELS + 1), triangles, 2 * PANELS);
}

/* Two wires, between which the ball runs. */
static scree_shape create_wire_lane(scree_world *world)
{
    scree_shape wire =
        scree_shape_create_capsule(world, 0.001f, (float)(LANE_RADIUS * sin(M_PI / PANELS / 2)));
    scree_compound_part parts[2 * PANELS];
    for (int i = 0; i < 2 * PANELS; i++) {
        double height = i % 2 ? 0.007 : -0.007;
        vector middle = vector_scale(
            vector_add(lane_corner(i / 2, height), lane_corner(i / 2 + 1, height)), 0.5);
        vector outward = {middle.x, 0, middle.z};
        parts[i] = (scree_compound_part){
            wire,
            {{middle.x, middle.y, middle.z},
             rotation_about(vector_scale(outward, 1 / vector_length(outward)), M_PI / 2)}};
    }
    return scree_shape_create_compound(world, parts, 2 * PANELS);
}

/* With no friction or bounce it loses the speed across each corner that it meets, and at most that
 * across two at a time. */
static void a_ball_runs_round_a_tight_bend(void **state)
{
    (void)state;
    const double least_kept = pow(cos(2 * M_PI / PANELS), 0.5 * PANELS);
    for (int trial = 0; trial < 10; trial++) {
        double speed = 1 << trial / 2;
        test_context("%s, %g m/s", trial % 2 ? "wires" : "panels", speed);
        scree_world *world = scene_create_weightless();
        scree_body_def def =
            scene_body(trial % 2 ? create_wire_lane(world) : create_panel_lane(world));
        def.material.friction = 0;
        scene_add_static(world, def, (vector){0, 0, 0});
        def = scene_ball(world, PINBALL);
        def.material.friction = 0;
        def.linear_velocity.z = (float)speed;
        scree_body ball = scene_add(world, def, (vector){0.236, 0, -0.02});
        double way = 0.02 + M_PI * (LANE_RADIUS - PINBALL);
        for (int step = 0; step * TIME_STEP < way / (least_kept * speed); step++) {
            step_soundly(world);
        }
        body_state end = scene_read(world, ball);
        assert_below(end.position.x, 0);
        assert_below(end.position.z, 0);
        assert_above(end.speed, least_kept * speed);
        assert_below(end.speed, speed);
        scree_world_destroy(world);
    }
}

/* Balls in a block of this many each way, which is about to run into the bend. */
static size_t restepped_in_block(int width)
{
    scree_world *world = scene_create_weightless();
    scene_add_static(world, scene_body(create_panel_lane(world)), (vector){0, 0, 0});
    scree_body_def def = scene_ball(world, PINBALL);
    def.linear_velocity.z = 2;
    for (int i = 0; i < width * width * width; i++) {
        int inward = i % width, behind = i / width % width, below = i / width / width;
        scene_add(world, def,
                  (vector){0.236 - 0.028 * inward, 0.028 * (1 - below), -0.028 * behind});
    }
    size_t count = step_soundly(world);
    scree_world_destroy(world);
    return count;
}

static void a_crowd_is_not_stepped_again_for_a_bend(void **state)
{
    (void)state;
    assert_int_equal(restepped_in_block(1), 1);
    assert_int_equal(restepped_in_block(3), 0);
}

/* ---- Spin ------------------------------------------------------------------------------------ */

static double lowest_of(body_state body, const scree_vec3 *corners, int count)
{
    double lowest = INFINITY;
    for (int i = 0; i < count; i++) {
        lowest = fmin(lowest, vector_rotate(body.rotation, vector_from(corners[i])).y);
    }
    return body.position.y + lowest;
}

/* No corner goes deeper than the tolerance of a body 1 m thick. */
static void a_spinning_body_lands_on_the_surface(void **state)
{
    (void)state;
    enum { CORNERS = 14 };
    test_random random = {1};
    for (int trial = 0; trial < 90; trial++) {
        test_context("trial %d", trial);
        bool is_rod = trial % 3 == 0;
        bool is_fast = trial % 2;
        scree_world *world = scene_create();
        scene_add_ground(world);
        scree_vec3 corners[CORNERS];
        for (int i = 0; i < CORNERS; i += 2) {
            vector corner = is_rod ? (vector){0, 0.49, 0}
                                   : vector_scale(vector_from(random_unit_vector(&random)), 0.5);
            corners[i] = vector_round(corner);
            corners[i + 1] = vector_round(vector_scale(corner, -1));
        }
        scree_body_def def = is_rod ? scene_capsule(world, 0.01, 0.49)
                                    : scene_body(scree_shape_create_hull(world, corners, CORNERS));
        def.rotation = rotation_about(vector_from(random_unit_vector(&random)), trial);
        def.linear_velocity.y = is_fast ? -30 : -5;
        def.angular_velocity =
            vector_round(vector_scale(vector_from(random_unit_vector(&random)), is_fast ? 10 : 5));
        scree_body body = scene_add(world, def, (vector){3, random_uniform(&random, 1, 2), 1});
        for (int step = 0; step < 30; step++) {
            step_soundly(world);
            double lowest = lowest_of(scene_read(world, body), corners, CORNERS);
            assert_above(lowest - (is_rod ? 0.01 : 0), -TOLERANCE);
        }
        scree_world_destroy(world);
    }
}

static void a_toppling_rod_keeps_its_tip_out(void **state)
{
    (void)state;
    const double radius = 0.02;
    for (int trial = 0; trial < 12; trial++) {
        double lean = 0.05 + 0.04 * trial;
        test_context("from %g rad", lean);
        scree_world *world = scene_create();
        scene_add_ground(world);
        scree_body_def def = scene_body(scree_shape_create_cylinder(world, (float)radius, 1));
        def.rotation = rotation_about((vector){cos(trial), 0, sin(trial)}, lean);
        scree_body rod = scene_add(world, def, (vector){0, cos(lean) + radius * sin(lean), 0});
        double upright = 1;
        for (int step = 0; step < 3 * STEPS_PER_SECOND; step++) {
            step_soundly(world);
            body_state now = scene_read(world, rod);
            upright = fmin(fabs(vector_rotate(now.rotation, (vector){0, 1, 0}).y), 1);
            assert_above(now.position.y - upright - radius * sqrt(1 - upright * upright), -0.005);
        }
        assert_below(upright, 0.01);
        scree_world_destroy(world);
    }
}

static void a_cube_bounces_flat_from_many_triangles(void **state)
{
    (void)state;
    const double cells[] = {4, 0.7, 0.25};
    for (int trial = 0; trial < 27; trial++) {
        double cell = cells[trial % 3];
        double speed = 3 * pow(4, trial / 3 % 3);
        test_context("cells of %g m, %g m/s, trial %d", cell, speed, trial);
        scree_world *world = scene_create_weightless();
        scene_add_static(world, scene_body(sheet_create(world, 16, 16, cell)), (vector){0, 0, 0});
        scree_body_def def = scene_cube(world, 0.5);
        def.material.restitution = 0.8f;
        def.rotation = rotation_about((vector){0, 1, 0}, trial);
        def.linear_velocity.y = (float)-speed;
        double height = 0.5 + (1 + scene_phase(trial / 9, 3)) * speed * TIME_STEP;
        scree_body cube = scene_add(world, def, (vector){0.13, height, 0.21});
        scene_step(world, 4);
        body_state end = scene_read(world, cube);
        assert_near(end.velocity.y, 0.8 * speed, 0.01 * speed);
        assert_below(0.5 * vector_length(end.spin), 0.01 * speed);
        scree_world_destroy(world);
    }
}

/* ---- Blows ----------------------------------------------------------------------------------- */

#define BALL 0.05
#define WALL 0.5 /* where its face is */

/* A ball at the origin, a thin wall, and a striker of the same mass that arrives early in the step.
 */
static scree_body add_shot(scree_world *world, double speed, scree_body *wall)
{
    scree_body_def def = scene_box(world, (vector){0.01, 5, 5});
    def.contact_events = true;
    def.material.friction = 0;
    *wall = scene_add_static(world, def, (vector){WALL + 0.01, 0, 0});
    def = scene_ball(world, BALL);
    def.material.restitution = 1;
    scree_body struck = scene_add(world, def, (vector){0, 0, 0});
    def.linear_velocity.x = (float)speed;
    scene_add(world, def, (vector){-2 * BALL - 0.1 * speed * TIME_STEP, 0, 0});
    return struck;
}

/* It is struck, reaches the wall and is on its way back, all in one step. */
static void a_struck_ball_keeps_its_travel_and_tells_of_its_blow(void **state)
{
    (void)state;
    for (int speed = 35; speed <= 55; speed += 5) {
        test_context("%d m/s", speed);
        scree_world *world = scene_create_weightless();
        scree_body wall;
        scree_body ball = add_shot(world, speed, &wall);
        assert_near(step_soundly(world), 2, 0);
        body_state end = scene_read(world, ball);
        assert_near(end.position.x, 2 * (WALL - BALL) - 0.9 * speed * TIME_STEP, 1e-3);
        assert_near(end.velocity.x, -speed, 1e-3 * speed);

        scree_event event;
        assert_near(scree_world_read_events(world, &event, 1), 1, 0);
        assert_that(event.type == SCREE_CONTACT_BEGIN);
        assert_near(event.point.x, WALL, 1e-3);
        assert_near(event.approach_speed, speed, 1e-3 * speed);
        scree_contact contact;
        assert_near(scree_body_read_contacts(world, wall, &contact, 1), 1, 0);
        double force = 2.0 * scree_body_mass(world, ball) * speed / TIME_STEP;
        assert_near(contact.force.x, force, 1e-3 * force);
        scree_world_destroy(world);
    }
}

/* It is shoved less than half its inner radius, which is too little to count as fast. */
static void a_body_that_is_shoved_a_little_way_stops_at_the_wall(void **state)
{
    (void)state;
    for (int trial = 0; trial < 2 * 12; trial++) {
        int centimetres = trial / 2;
        scene_form form = trial % 2 ? SCENE_CUBE : SCENE_BALL;
        test_context("%s, %d cm from the wall", scene_form_name(form), centimetres);
        scree_world *world = scene_create_weightless();
        scene_add_static(world, scene_box(world, (vector){0.01, 3, 3}), (vector){0.26, 0, 0});
        scree_body struck = scene_add(world, scene_ball_or_cube(world, form, 0.25),
                                      (vector){-0.01 * centimetres, 0, 0});
        scree_body_def shot = scene_ball(world, 0.15);
        shot.linear_velocity.x = 40;
        scene_add(world, shot, (vector){-0.01 * centimetres - 0.6, 0, 0});
        for (int step = 0; step < 4; step++) {
            scene_step(world, 1);
            assert_below(scene_read(world, struck).position.x, TOLERANCE * 0.5);
        }
        assert_above(scene_read(world, struck).position.x, -TOLERANCE * 0.5);
        scree_world_destroy(world);
    }
}

/* Only one end of a dumbbell is knocked into the wall. Its joint opens no more than a linkage's
 * may.
 */
static void a_blow_toward_a_wall_tears_no_joint(void **state)
{
    (void)state;
    const double length = 1;
    for (int speed = 35; speed <= 55; speed += 5) {
        test_context("%d m/s", speed);
        scree_world *world = scene_create_weightless();
        scree_body wall;
        scree_joint_def joint = scree_joint_def_default();
        joint.type = SCREE_JOINT_DISTANCE;
        joint.a = add_shot(world, 2 * speed, &wall);
        joint.b = scene_add(world, scene_ball(world, BALL), (vector){-0.6, 0.8, 0});
        assert_that(scree_joint_create(world, &joint).id != 0);
        for (int step = 0; step < 10; step++) {
            step_soundly(world);
            vector a = scene_read(world, joint.a).position;
            assert_below(a.x, WALL);
            assert_near(vector_distance(a, scene_read(world, joint.b).position), length,
                        0.03 * length);
        }
        scree_world_destroy(world);
    }
}

/* No axle opens by more than a linkage's joint may: 3%, here of the wheel's thickness. */
static void a_fast_cart_keeps_its_wheels(void **state)
{
    (void)state;
    test_context("30 m/s");
    enum { COLUMNS = 101, ROWS = 11, WHEELS = 4 };
    static const float flat[COLUMNS * ROWS];
    const double radius = 0.35;
    const double speed = 30;
    scree_world *world = scene_create();
    scene_add_static(world,
                     scene_body(scree_shape_create_height_field(world, flat, COLUMNS, ROWS, 1)),
                     (vector){-5, 0, -5.3});
    scree_body_def def = scene_box(world, (vector){2, 0.25, 0.75});
    def.linear_velocity.x = (float)speed;
    scree_body cart = scene_add(world, def, (vector){0, 0.75, 0});
    def.shape = scree_shape_create_cylinder(world, (float)radius, 0.12f);
    def.rotation = rotation_about((vector){1, 0, 0}, M_PI / 2);
    def.angular_velocity.z = (float)(-speed / radius);
    scree_body wheels[WHEELS];
    vector axles[WHEELS];
    for (int i = 0; i < WHEELS; i++) {
        axles[i] = (vector){i % 2 ? -1.4 : 1.4, -0.4, i / 2 ? -1.15 : 1.15};
        wheels[i] = scene_add(world, def, (vector){axles[i].x, radius, axles[i].z});
        scree_joint_def joint = scree_joint_def_default();
        joint.type = SCREE_JOINT_HINGE;
        joint.a = cart;
        joint.b = wheels[i];
        joint.frame_a = (scree_pose){{axles[i].x, axles[i].y, axles[i].z}, {1, -1, 1, 1}};
        joint.frame_b.rotation = (scree_quat){0, 0, 1, 1};
        assert_that(scree_joint_create(world, &joint).id != 0);
    }
    for (int step = 0; step < 3 * STEPS_PER_SECOND; step++) {
        step_soundly(world);
        body_state body = scene_read(world, cart);
        for (int i = 0; i < WHEELS; i++) {
            vector axle = vector_add(body.position, vector_rotate(body.rotation, axles[i]));
            assert_below(vector_distance(axle, scene_read(world, wheels[i]).position), 0.03 * 0.24);
        }
    }
    assert_near(scene_read(world, cart).position.x, 3 * speed, 0.03 * speed);
    scree_world_destroy(world);
}

/* ---- The group ------------------------------------------------------------------------------- */

/* A rod spins down on the floor and against the foot of a wall of bricks, which is one island. */
static void a_pile_is_stepped_again_only_near_the_trouble(void **state)
{
    (void)state;
    enum { LENGTH = 60, HEIGHT = 5, MOST_MEMBERS = 64 };
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body_def def = scene_box(world, (vector){0.5, 0.25, 0.25});
    scree_body far = {0};
    for (int i = 0; i < LENGTH * HEIGHT; i++) {
        int row = i / LENGTH;
        far = scene_add(
            world, def,
            (vector){i % LENGTH - floor(0.5 * LENGTH) + 0.5 * (row % 2), 0.25 + 0.5 * row, 0});
    }
    scene_step(world, 20);
    vector rest = scene_read(world, far).position;
    size_t most = 0;
    test_random random = {3};
    for (int trial = 0; trial < 8; trial++) {
        def = scene_capsule(world, 0.01, 0.49);
        def.linear_velocity = (scree_vec3){0, -20, -20};
        def.angular_velocity = random_in_cube(&random, 30);
        scree_body rod = scene_add(world, def, (vector){0, 0.8, 1});
        for (int step = 0; step < 5; step++) {
            size_t count = step_soundly(world);
            most = count > most ? count : most;
        }
        assert_ok(scree_body_destroy(world, rod));
    }
    assert_above(most, 2);
    assert_below(most, MOST_MEMBERS + 0.5);
    assert_below(vector_distance(scene_read(world, far).position, rest), TOLERANCE * 0.5);
    scree_world_destroy(world);
}

static void *allocate_counting_down(size_t size, size_t alignment, void *context)
{
    long *left = context;
    return (*left)-- == 0 ? NULL : aligned_alloc(alignment, (size / alignment + 1) * alignment);
}

static void release_plainly(void *memory, size_t size, void *context)
{
    (void)context;
    (void)size;
    free(memory);
}

/* Each allocation of a step with slices fails in turn. */
static void a_step_with_slices_fails_whole(void **state)
{
    (void)state;
    uint64_t wanted = 0;
    for (long failing = -1, left = -1; left < 0; failing++) {
        test_context("allocation %ld", failing);
        scree_world_def settings = scene_weightless_def();
        settings.runtime.allocate = allocate_counting_down;
        settings.runtime.release = release_plainly;
        settings.runtime.context = &left;
        scree_world *world = scene_create_from(settings);
        scree_body wall;
        scree_joint_def joint = scree_joint_def_default();
        joint.type = SCREE_JOINT_DISTANCE;
        joint.a = add_shot(world, 110, &wall);
        joint.b = scene_add(world, scene_ball(world, BALL), (vector){-0.6, 0.8, 0});
        assert_that(scree_joint_create(world, &joint).id != 0);
        uint64_t before = scree_world_hash(world);
        left = failing;
        if (scree_world_step(world, (float)TIME_STEP) != SCREE_OK) {
            assert_that(scree_world_hash(world) == before);
            scene_step(world, 1);
        }
        assert_near(scree_world_stats(world).restepped_count, 3, 0);
        long spare = left;
        left = -1;
        scene_step(world, 1);
        wanted = failing < 0 ? scree_world_hash(world) : wanted;
        assert_that(scree_world_hash(world) == wanted);
        scree_world_destroy(world);
        left = spare;
    }
}

/* Enough shots side by side for the slices to have several blocks. */
static uint64_t hash_of_volley(int threads)
{
    enum { SIDE = 40 };
    scree_world_def settings = scene_weightless_def();
    settings.runtime.threads = threads;
    scree_world *world = scene_create_from(settings);
    scene_add_static(world, scene_box(world, (vector){0.01, 50, 50}), (vector){WALL, 0, 0});
    scree_body_def def = scene_ball(world, BALL);
    def.material.restitution = 1;
    test_random random = {4};
    for (int i = 0; i < 2 * SIDE * SIDE; i++) {
        int row = i / 2 / SIDE;
        def.linear_velocity.x = i % 2 ? random_uniform(&random, 50, 90) : 0;
        scene_add(world, def,
                  (vector){-0.2 * (i % 2), 0.3 * row + random_uniform(&random, 0, 0.02f),
                           0.3 * (i / 2 % SIDE)});
    }
    assert_near(step_soundly(world), 2 * SIDE * SIDE, 0);
    scene_step(world, 2);
    uint64_t hash = scree_world_hash(world);
    scree_world_destroy(world);
    return hash;
}

static void slices_give_the_same_bits_on_any_threads(void **state)
{
    (void)state;
    assert_that(hash_of_volley(1) == hash_of_volley(3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_runs_round_a_tight_bend),
        cmocka_unit_test(a_crowd_is_not_stepped_again_for_a_bend),
        cmocka_unit_test(a_spinning_body_lands_on_the_surface),
        cmocka_unit_test(a_toppling_rod_keeps_its_tip_out),
        cmocka_unit_test(a_cube_bounces_flat_from_many_triangles),
        cmocka_unit_test(a_struck_ball_keeps_its_travel_and_tells_of_its_blow),
        cmocka_unit_test(a_body_that_is_shoved_a_little_way_stops_at_the_wall),
        cmocka_unit_test(a_blow_toward_a_wall_tears_no_joint),
        cmocka_unit_test(a_fast_cart_keeps_its_wheels),
        cmocka_unit_test(a_pile_is_stepped_again_only_near_the_trouble),
        cmocka_unit_test(a_step_with_slices_fails_whole),
        cmocka_unit_test(slices_give_the_same_bits_on_any_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
