/* Joints that are read and changed as they run, that rub, that break by torque, and that make a
 * car. */
#include "joints/rig.h"
#include "snapshot/image.h"
#include "support/random.h"
#include "support/refusal.h"

static const vector origin = {0, 0, 0};

static void state_gives_the_coordinate_its_speed_and_the_load(void **state)
{
    (void)state;
    for (scree_joint_type type = SCREE_JOINT_BALL; type <= SCREE_JOINT_WHEEL; type++) {
        test_context("type %d", (int)type);
        scree_world *world = scene_create_weightless();
        scree_body_def def = scene_ball(world, 0.5);
        def.angular_velocity =
            (scree_vec3){type == SCREE_JOINT_BALL ? 0 : 10, 0, type == SCREE_JOINT_BALL ? 2 : 0};
        def.angular_velocity.x *= (float)(type == SCREE_JOINT_HINGE || type == SCREE_JOINT_WHEEL);
        def.linear_velocity.x = type == SCREE_JOINT_SLIDER || type == SCREE_JOINT_DISTANCE ? 3 : 0;
        def.linear_velocity.y = type == SCREE_JOINT_WHEEL ? -4 : 0;
        scree_body ball = scene_add(world, def, origin);
        scree_joint_def joint = rig_def(world, type, THE_WORLD, ball, origin, UNTURNED);
        joint.limit = (scree_joint_limit){type == SCREE_JOINT_DISTANCE, 0, 9};
        scree_joint handle = rig_add(world, joint);
        scene_step(world, STEPS_PER_SECOND);
        const double speeds[] = {2, 10, 3, 3, 0, -4};
        scree_joint_state now = scree_joint_read_state(world, handle);
        assert_near(now.coordinate, speeds[type], 1e-3);
        assert_near(now.speed, speeds[type], 1e-3);
        assert_near(now.twist, type == SCREE_JOINT_WHEEL ? 10 : 0, 1e-3);
        scree_world_destroy(world);
    }
    test_context("a cantilever");
    scree_world *world = scene_create();
    scree_body beam = scene_add(world, scene_box(world, (vector){1, 0.2, 0.2}), (vector){1, 0, 0});
    scree_joint weld =
        rig_add(world, rig_def(world, SCREE_JOINT_WELD, THE_WORLD, beam, origin, X_TO_Y));
    scene_step(world, 60);
    scree_joint_state now = scree_joint_read_state(world, weld);
    double weight = rig_weight(world, beam);
    assert_near(vector_distance(vector_from(now.force), (vector){0, weight, 0}), 0, 1e-3 * weight);
    assert_near(vector_distance(vector_from(now.torque), (vector){0, 0, weight}), 0, 1e-3 * weight);
    scree_world *twin = twin_of(world, 1);
    assert_that(scree_joint_read_state(twin, weld).torque.z == now.torque.z);
    assert_ok(scree_joint_destroy(world, weld));
    assert_near(scree_joint_read_state(world, weld).force.y, 0, 0);
    assert_last_error(SCREE_INVALID_HANDLE, "destroyed");
    scree_world_destroy(world);
    scree_world_destroy(twin);
}

/* A weight hangs straight down from a link, so every type can bear it as it is. */
static void every_field_changes_under_load_without_a_jolt(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scree_body hook = scene_add_static(world, scene_ball(world, 0.1), origin);
    scree_body_def def = scene_ball(world, 0.25);
    scree_body link = scene_add(world, def, (vector){0, -1, 0});
    def.material.density *= 4;
    scree_body weight = scene_add(world, def, (vector){0, -2, 0});
    rig_pin(world, link, weight, (vector){0, -1.5, 0});
    scree_joint joint = rig_pin(world, THE_WORLD, link, (vector){0, -0.5, 0});
    const scree_joint_def plain = scree_joint_read_def(world, joint);
    scene_step(world, 120);
    for (int change = 0; change < 16; change++) {
        test_context("change %d", change);
        scree_joint_def next = plain;
        next.type = change < 6   ? (scree_joint_type)change
                    : change < 9 ? SCREE_JOINT_HINGE
                                 : SCREE_JOINT_BALL;
        next.frame_a.position.y = next.type == SCREE_JOINT_DISTANCE ? 0 : next.frame_a.position.y;
        next.limit = (scree_joint_limit){change == 5 || change == 6 || change == 9, 0,
                                         change == 5 ? 0.1f : 1};
        next.motor = (scree_joint_motor){change == 7, 0, 100};
        next.spring.hertz = change == 8 ? 2 : 0;
        next.twist = (scree_joint_limit){change == 10, -1, 1};
        next.friction = change == 11 ? 50 : 0;
        next.break_force = next.break_torque = change == 12 ? 1e5f : 0;
        next.a = change == 13 ? hook : THE_WORLD;
        next.collide_connected = change == 13;
        next.user_data = (uint64_t)change;
        assert_ok(scree_joint_update(world, joint, &next));
        scree_joint_def read = scree_joint_read_def(world, joint);
        assert_that(read.type == next.type && read.a.id == next.a.id &&
                    read.user_data == next.user_data);
        /* A load that was lost would give five sub-steps' fall. */
        for (int step = 0; step < 30; step++) {
            scene_step(world, 1);
            assert_below(scene_read(world, weight).speed, GRAVITY * TIME_STEP / 4 / 4);
            assert_near(rig_force(world, joint).y, 5 * rig_weight(world, link),
                        0.25 * rig_weight(world, link));
        }
    }
    scree_world *twin = twin_of(world, 1);
    scree_joint_def bad = plain;
    bad.b = hook;
    assert_refused(scree_joint_update(world, joint, &bad), SCREE_INVALID_ARGUMENT,
                   "one must be dynamic");
    bad = plain;
    bad.friction = -1;
    assert_refused(scree_joint_update(world, joint, &bad), SCREE_INVALID_ARGUMENT,
                   "friction is -1");
    assert_refused(scree_joint_update(world, joint, NULL), SCREE_INVALID_ARGUMENT, "def is NULL");
    assert_same_image(world, twin);
    scree_world_destroy(world);
    scree_world_destroy(twin);
}

static void ball_joint_holds_up_to_its_friction_and_then_slips_at_it(void **state)
{
    (void)state;
    const double shares[] = {1.05, 0.5};
    for (int i = 0; i < 2; i++) {
        test_context("friction of %g of the weight's moment", shares[i]);
        scree_world *world = scene_create();
        const vector arm = {0.6, 0, 0.8};
        scree_body bob = scene_add(world, scene_ball(world, 0.1), arm);
        scree_joint_def def = rig_def(world, SCREE_JOINT_BALL, THE_WORLD, bob, origin, UNTURNED);
        def.friction = (float)(shares[i] * rig_weight(world, bob));
        scree_joint joint = rig_add(world, def);
        scene_step(world, i == 0 ? 120 : 6);
        double acceleration = fmax(0, 1 - shares[i]) * GRAVITY / (1 + 0.4 * 0.1 * 0.1);
        assert_near(scene_read(world, bob).speed, acceleration * 6 * TIME_STEP, 0.005);
        assert_above(scene_read(world, bob).position.y, i == 0 ? -0.002 : -0.03);
        assert_near(vector_length(vector_from(scree_joint_read_state(world, joint).torque)),
                    fmin(shares[i], 1) * rig_weight(world, bob), 0.01 * def.friction);
        scree_world_destroy(world);
    }
}

static void joint_breaks_at_its_torque(void **state)
{
    (void)state;
    const scree_joint_type types[] = {SCREE_JOINT_WELD, SCREE_JOINT_HINGE, SCREE_JOINT_SLIDER,
                                      SCREE_JOINT_WHEEL};
    for (int i = 0; i < 4; i++) {
        test_context("type %d", (int)types[i]);
        scree_world *world = scene_create_weightless();
        scree_body ball = scene_add(world, scene_ball(world, 0.2), origin);
        scree_joint_def def = rig_def(world, types[i], THE_WORLD, ball, origin, UNTURNED);
        def.break_torque = 100;
        rig_add(world, def);
        float torque = 80;
        while (torque < 120 && scree_world_list_joints(world, NULL, 0) == 1) {
            assert_ok(
                scree_bodies_apply_forces(world, &ball, 1, NULL, &(scree_vec3){0, 0, torque}));
            scene_step(world, 1);
            torque += 0.25f;
        }
        scree_event event;
        assert_that(scree_world_read_events(world, &event, 1) == 1 &&
                    event.type == SCREE_JOINT_BREAK);
        assert_near(torque, 100, 1);
        scree_world_destroy(world);
    }
}

/* The cart may only run along X, so the pair's momentum along X stays zero. */
static void joint_pulls_a_locked_body_along_its_free_axis(void **state)
{
    (void)state;
    for (scree_joint_type type = SCREE_JOINT_BALL; type <= SCREE_JOINT_WELD; type++) {
        test_context("type %d", (int)type);
        scree_world *world = scene_create();
        scree_body_def def = scene_ball(world, 0.2);
        scree_body bob = scene_add(world, def, (vector){1, 0, 0});
        def.locks = 63 - SCREE_LOCK_X;
        scree_body cart = scene_add(world, def, origin);
        scree_joint joint = rig_add(world, type == SCREE_JOINT_DISTANCE
                                               ? rig_rod(cart, bob)
                                               : rig_def(world, type, cart, bob, origin, X_TO_Z));
        double fastest = 0;
        for (int step = 0; step < 120; step++) {
            scene_step(world, 1);
            body_state now = scene_read(world, cart);
            assert_that(now.position.y == 0 && now.position.z == 0 && now.rotation.w == 1);
            assert_near(now.position.x + scene_read(world, bob).position.x, 1, 1e-3);
            assert_near(rig_read(world, joint).gap, type == SCREE_JOINT_DISTANCE, LINKAGE_GAP);
            fastest = fmax(fastest, now.speed);
        }
        bool swings = type != SCREE_JOINT_SLIDER && type != SCREE_JOINT_WELD;
        assert_near(fastest, swings ? sqrt(GRAVITY) : 0, 0.05 * sqrt(GRAVITY));
        scree_world_destroy(world);
    }
}

static void welded_wall_stands_and_comes_apart_in_a_blast(void **state)
{
    (void)state;
    test_context("a wall of 8 by 5 blocks");
    enum { COLUMNS = 8, ROWS = 5, COUNT = COLUMNS * ROWS };
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body_def block = scene_box(world, (vector){0.25, 0.25, 0.15});
    scree_body blocks[COUNT];
    for (int i = 0; i < COUNT; i++) {
        int row = i / COLUMNS;
        vector place = {0.5 * (i % COLUMNS) - 1.75, 0.25 + 0.5 * row, 0};
        blocks[i] = scene_add(world, block, place);
        for (int side = i % COLUMNS == 0; side < 2; side++) {
            scree_body other = side == 0 ? blocks[i - 1]
                               : row > 0 ? blocks[i - COLUMNS]
                                         : THE_WORLD;
            vector seam =
                vector_add(place, side == 0 ? (vector){-0.25, 0, 0} : (vector){0, -0.25, 0});
            scree_joint_def weld =
                rig_def(world, SCREE_JOINT_WELD, other, blocks[i], seam, UNTURNED);
            weld.break_force = (float)(20 * rig_weight(world, blocks[i]));
            weld.break_torque = weld.break_force * 0.15f;
            rig_add(world, weld);
        }
    }
    size_t welds = scree_world_list_joints(world, NULL, 0);
    scene_step(world, 30);
    assert_int_equal(scree_world_list_joints(world, NULL, 0), welds);

    const vector charge = {0, 1, -0.6};
    double energy = 0;
    for (int i = 0; i < COUNT; i++) {
        body_state now = scene_read(world, blocks[i]);
        vector away = rig_between(charge, now.position);
        vector velocity = vector_scale(away, 12 / pow(vector_length(away), 3));
        assert_ok(scree_body_set_velocity(world, blocks[i], vector_round(velocity),
                                          (scree_vec3){0, 0, 0}));
        energy += vector_dot(velocity, velocity) / 2 + GRAVITY * now.position.y;
    }
    size_t breaks = 0;
    for (int step = 0; step < 90; step++) {
        scene_step(world, 1);
        breaks += scree_world_read_events(world, NULL, 0);
        double left = 0;
        for (int i = 0; i < COUNT; i++)
            left += pow(scene_read(world, blocks[i]).speed, 2) / 2 +
                    GRAVITY * scene_read(world, blocks[i]).position.y;
        assert_below(left, energy);
    }
    assert_int_equal(scree_world_list_joints(world, NULL, 0), welds - breaks);
    assert_above(breaks, floor(0.5 * (double)welds));
    assert_above(scene_read(world, blocks[2 * COLUMNS + 3]).position.z, 5);
    scree_world_destroy(world);
}

/* ---- A car, which runs along +Z. Its first two wheels steer. ---- */

#define WHEELBASE 2.8
#define TRACK 1.7
#define WHEEL_RADIUS 0.35f
#define WHEEL_HALF_WIDTH 0.125f
#define TRAVEL 0.2f

typedef struct car {
    scree_body body, wheels[4];
    scree_joint axles[4];
} car;

static car add_car(scree_world *world, bool round_wheels, double speed)
{
    car made;
    scree_body_def def = scene_box(world, (vector){0.75, 0.25, 2});
    def.mass_properties = (scree_mass_properties){1200, .centre = {0, -0.2f, 0}};
    def.linear_velocity.z = (float)speed;
    def.group = 1;
    made.body = scene_add(world, def, (vector){0, 0.85, 0});
    def.shape = round_wheels ? scree_shape_create_sphere(world, WHEEL_RADIUS)
                             : scree_shape_create_cylinder(world, WHEEL_RADIUS, WHEEL_HALF_WIDTH);
    def.mass_properties = (scree_mass_properties){.mass = 30};
    def.rotation = X_TO_Y;
    def.material.friction = 2;
    def.angular_velocity.x = (float)(speed / WHEEL_RADIUS);
    for (int i = 0; i < 4; i++) {
        vector hub = {i % 2 ? TRACK / 2 : -TRACK / 2, WHEEL_RADIUS,
                      i < 2 ? WHEELBASE / 2 : -WHEELBASE / 2};
        made.wheels[i] = scene_add(world, def, hub);
        scree_joint_def axle =
            rig_def(world, SCREE_JOINT_WHEEL, made.body, made.wheels[i], hub, UNTURNED);
        axle.spring = (scree_joint_spring){5, 1.5f, -0.1f};
        axle.limit = (scree_joint_limit){true, -TRAVEL, TRAVEL};
        axle.motor = (scree_joint_motor){speed > 10 || i == 2, (float)(speed / WHEEL_RADIUS), 600};
        made.axles[i] = rig_add(world, axle);
    }
    return made;
}

/* Each front wheel is at right angles to the line from a centre that lies on the rear axle's line.
 */
static void steer(scree_world *world, const car *driven, double radius)
{
    for (int i = 0; i < 2; i++) {
        scree_joint_def axle = scree_joint_read_def(world, driven->axles[i]);
        axle.steering = (float)atan(WHEELBASE / (radius - axle.frame_a.position.x));
        assert_ok(scree_joint_update(world, driven->axles[i], &axle));
    }
}

static void car_steers_on_the_radius_of_ackermann(void **state)
{
    (void)state;
    const double radii[] = {6, -15};
    for (int trial = 0; trial < 4; trial++) {
        double radius = radii[trial % 2];
        test_context("a radius of %g m, on %s", radius, trial < 2 ? "cylinders" : "spheres");
        scree_world *world = scene_create();
        scene_add_ground(world);
        car driven = add_car(world, trial >= 2, 3);
        steer(world, &driven, radius);
        scene_step(world, 90);
        const scree_pose rear = {{0, 0, -WHEELBASE / 2}, UNTURNED};
        scree_pose from = rig_global(world, driven.body, rear);
        scene_step(world, 120);
        scree_pose to = rig_global(world, driven.body, rear);
        double turn = 2 * asin((double)rig_compose(to.rotation, rig_undo(from.rotation)).y);
        assert_near(vector_distance(from.position, to.position) / (2 * sin(turn / 2)), radius,
                    0.05 * fabs(radius));
        /* The spring bears a quarter of the body, with the stiffness that its rate gives a wheel.
         */
        double sag = 0;
        for (int i = 0; i < 4; i++)
            sag += (scree_joint_read_state(world, driven.axles[i]).coordinate + 0.1) / 4;
        assert_near(sag, 300 * GRAVITY / (30 * pow(2 * M_PI * 5, 2)), 0.015);
        scree_world_destroy(world);
    }
}

static void steering_turns_a_wheel_at_once_and_keeps_its_spin(void **state)
{
    (void)state;
    scree_world_def weightless = scree_world_def_default();
    weightless.gravity = (scree_vec3){0, 0, 0};
    scree_world *world = scene_create_from(weightless);
    scree_body_def def =
        scene_body(scree_shape_create_cylinder(world, WHEEL_RADIUS, WHEEL_HALF_WIDTH));
    def.rotation = X_TO_Y;
    def.angular_velocity.x = 20;
    const vector hub = {1, 2, 3};
    scree_body wheel = scene_add(world, def, hub);
    scree_joint axle =
        rig_add(world, rig_def(world, SCREE_JOINT_WHEEL, (scree_body){0}, wheel, hub, UNTURNED));
    for (int jump = 0; jump < 10; jump++) {
        scree_joint_def steered = scree_joint_read_def(world, axle);
        steered.steering = jump % 2 ? -0.5f : 0.7f;
        assert_ok(scree_joint_update(world, axle, &steered));
        scene_step(world, 1);
        assert_below(rig_read(world, axle).swing, 1e-3);
        body_state now = scene_read(world, wheel);
        assert_near(vector_length(now.spin), 20, 0.02);
        assert_below(vector_distance(now.position, hub), 1e-5);
    }
    scree_world_destroy(world);
}

static double hill_height(double x, double z)
{
    return z < 10 ? 0 : 0.5 * (1 - cos((z - 10) / 8)) * (1 + 0.2 * sin(x / 5));
}

/* Returns whether the car arrives on its wheels. Its axles must stay shut even if it does not. */
static bool arrives_over_debris(bool round_wheels, int debris, uint64_t seed)
{
    enum { COLUMNS = 41, ROWS = 101, SPACING = 2 };
    static float heights[ROWS][COLUMNS];
    for (int i = 0; i < COLUMNS * ROWS; i++) {
        int row = i / COLUMNS;
        heights[row][i % COLUMNS] =
            (float)hill_height(i % COLUMNS * SPACING - 40, row * SPACING - 10);
    }
    scree_world *world = scene_create_from(scree_world_def_default());
    scene_add_static(
        world,
        scene_body(scree_shape_create_height_field(world, heights[0], COLUMNS, ROWS, SPACING)),
        (vector){-40, 0, -10});
    test_random random = {seed};
    scree_body_def piece = scene_cube(world, 0.04);
    for (int i = 0; i < debris; i++) {
        double x = random_in_cube(&random, 2).x;
        double z = 20 + 0.8 * i;
        scene_add(world, piece, (vector){x, hill_height(x, z) + 0.06, z});
    }
    car driven = add_car(world, round_wheels, 30);
    for (int step = 0; step < 5 * STEPS_PER_SECOND; step++) {
        test_context("%s, seed %d, step %d", round_wheels ? "spheres" : "cylinders", (int)seed,
                     step);
        /* The driver steers for the middle of the road, a second ahead. */
        body_state now = scene_read(world, driven.body);
        double aim = vector_unrotate(now.rotation, (vector){-now.position.x, 0, 30}).x / 30;
        steer(world, &driven, 4 * WHEELBASE / aim);
        scene_step(world, 1);
        for (int i = 0; i < 4; i++) {
            rig_reading axle = rig_read(world, driven.axles[i]);
            /* How far the rim is from anywhere that the joint allows. */
            assert_below(hypot(axle.offset.x, axle.offset.z) + axle.swing * WHEEL_RADIUS,
                         LINKAGE_GAP * 2 * WHEEL_RADIUS);
            assert_below(fabs(axle.offset.y), TRAVEL + LINKAGE_GAP * 2 * WHEEL_RADIUS);
            vector hub = scene_read(world, driven.wheels[i]).position;
            bool upright = vector_rotate(now.rotation, (vector){0, 1, 0}).y > 0.7;
            assert_above(hub.y - hill_height(hub.x, hub.z),
                         (upright ? WHEEL_RADIUS : WHEEL_HALF_WIDTH) / 2);
        }
    }
    body_state end = scene_read(world, driven.body);
    scree_world_destroy(world);
    return fabs(end.position.z - 150) < 15 &&
           vector_rotate(end.rotation, (vector){0, 1, 0}).y > 0.9;
}

/* A crest takes 0.86 g off the wheels, so the car is airborne for up to a second. A piece of debris
 * under one rigid tyre sets it rolling at 1 rad/s, which overturns it in half of all drives. So
 * only the drive without debris must arrive, and some of the others. */
static void cross_hills_and_debris(bool round_wheels)
{
    assert_true(arrives_over_debris(round_wheels, 0, 0));
    int arrivals = 0;
    for (uint64_t seed = 4; seed < 12; seed++)
        arrivals += arrives_over_debris(round_wheels, 150, seed);
    assert_true(arrivals > 0);
}

static void car_crosses_hills_and_debris_at_speed_with_its_axles_shut(void **state)
{
    (void)state;
    cross_hills_and_debris(false);
}

static void so_does_a_car_on_spheres(void **state)
{
    (void)state;
    cross_hills_and_debris(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(state_gives_the_coordinate_its_speed_and_the_load),
        cmocka_unit_test(every_field_changes_under_load_without_a_jolt),
        cmocka_unit_test(ball_joint_holds_up_to_its_friction_and_then_slips_at_it),
        cmocka_unit_test(joint_breaks_at_its_torque),
        cmocka_unit_test(joint_pulls_a_locked_body_along_its_free_axis),
        cmocka_unit_test(welded_wall_stands_and_comes_apart_in_a_blast),
        cmocka_unit_test(car_steers_on_the_radius_of_ackermann),
        cmocka_unit_test(steering_turns_a_wheel_at_once_and_keeps_its_spin),
        cmocka_unit_test(car_crosses_hills_and_debris_at_speed_with_its_axles_shut),
        cmocka_unit_test(so_does_a_car_on_spheres),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
