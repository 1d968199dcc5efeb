/* Single joints and chains against their closed forms. */
#include "joints/rig.h"

static const vector origin = {0, 0, 0};
static const scree_joint_type pivots[] = {SCREE_JOINT_BALL, SCREE_JOINT_HINGE,
                                          SCREE_JOINT_DISTANCE};

/* Times the upward zero crossings of a signal that is read once a step. */
typedef struct stopwatch {
    double last, first_crossing, last_crossing;
    int steps, crossings;
} stopwatch;

static void stopwatch_read(stopwatch *watch, double value)
{
    if (watch->steps > 0 && watch->last < 0 && value >= 0) {
        watch->last_crossing = (watch->steps - value / (value - watch->last)) * TIME_STEP;
        if (watch->crossings++ == 0)
            watch->first_crossing = watch->last_crossing;
    }
    watch->last = value;
    watch->steps++;
}

static double stopwatch_period(const stopwatch *watch)
{
    assert_above(watch->crossings, 3);
    return (watch->last_crossing - watch->first_crossing) / (watch->crossings - 1);
}

static scree_joint hang(scree_world *world, scree_joint_type type, scree_body bob)
{
    return rig_add(world, type == SCREE_JOINT_DISTANCE
                              ? rig_rod(THE_WORLD, bob)
                              : rig_def(world, type, THE_WORLD, bob, origin, X_TO_Z));
}

static void swing_pendulum(scree_joint_type type, double radius, bool planar)
{
    test_context("type %d, radius %g, planar %d", (int)type, radius, planar);
    const double length = 2;
    const double start = 20 * DEGREE;
    scree_world_def def = scene_def();
    def.planar = planar;
    scree_world *world = scene_create_from(def);
    scree_body bob = scene_add(world, scene_ball(world, radius),
                               (vector){length * sin(start), -length * cos(start), 0});
    scree_joint joint = hang(world, type, bob);
    double gyration = type == SCREE_JOINT_DISTANCE ? 0 : 0.4 * pow(radius / length, 2);
    double weight = rig_weight(world, bob);
    stopwatch watch = {0};
    double widest = 0;
    for (int step = 0; step < 12 * STEPS_PER_SECOND; step++) {
        scene_step(world, 1);
        vector place = scene_read(world, bob).position;
        stopwatch_read(&watch, place.x);
        double cosine = -place.y / length;
        double pull = weight * (cosine + 2 * (cosine - cos(start)) / (1 + gyration));
        assert_near(-vector_dot(rig_force(world, joint), place) / length, pull, 0.03 * pull);
        widest = step > 9 * STEPS_PER_SECOND ? fmax(widest, asin(place.x / length)) : 0;
    }
    double period = 2 * M_PI * sqrt(length * (1 + gyration) / GRAVITY) * (1 + start * start / 16);
    assert_near(stopwatch_period(&watch), period, 0.01 * period);
    assert_near(widest, start, 0.01 * start);
    scree_world_destroy(world);
}

static void pendulum_has_its_period_and_force_and_keeps_swinging(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        swing_pendulum(pivots[i], 0.02, false);
        swing_pendulum(pivots[i], 0.8, false);
        swing_pendulum(pivots[i], 0.1, true);
    }
}

static void whirled_body_keeps_its_speed(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        test_context("type %d", (int)pivots[i]);
        scree_world *world = scene_create_weightless();
        scree_body_def def = scene_ball(world, 0.2);
        def.linear_velocity.y = def.angular_velocity.z = 15;
        scree_body ball = scene_add(world, def, (vector){1, 0, 0});
        scree_joint joint = hang(world, pivots[i], ball);
        scene_step(world, 5 * STEPS_PER_SECOND);
        assert_near(scene_read(world, ball).speed, 15, 0.15);
        double pull = 15 * 15 * scree_body_mass(world, ball);
        assert_near(vector_length(rig_force(world, joint)), pull, 0.03 * pull);
        scree_world_destroy(world);
    }
}

static double coordinate_of(const scree_world *world, scree_joint joint)
{
    rig_reading reading = rig_read(world, joint);
    const double of_type[] = {reading.swing, reading.twist, reading.offset.x, reading.gap};
    return of_type[scree_joint_read_def(world, joint).type];
}

/* A ball 1 m from the joint, whose coordinate starts 0.1 short of the spring's target. */
static scree_joint add_sprung(scree_world *world, scree_joint_type type, scree_joint_spring spring,
                              double partner_density)
{
    scree_body_def def = scene_ball(world, 0.2);
    scree_body b = scene_add(world, def, (vector){0, 1, 0});
    def.material.density = (float)partner_density;
    scree_body a = partner_density > 0 ? scene_add(world, def, origin) : THE_WORLD;
    scree_joint_def joint =
        rig_def(world, type, a, b, origin, type == SCREE_JOINT_SLIDER ? X_TO_Y : UNTURNED);
    spring.target = 0.1f;
    if (type == SCREE_JOINT_DISTANCE) {
        joint = rig_rod(a, b);
        spring.target += 1;
    } else if (type == SCREE_JOINT_BALL) {
        joint.frame_a.rotation = rotation_about((vector){0, 0, 1}, 0.5);
        spring.target += 0.5f;
    }
    joint.spring = spring;
    return rig_add(world, joint);
}

static void ring_spring(scree_joint_type type, float hertz, double partner_density)
{
    test_context("type %d, %g Hz, partner of density %g", (int)type, hertz, partner_density);
    scree_world *world = scene_create_weightless();
    scree_joint joint = add_sprung(world, type, (scree_joint_spring){hertz, 0, 0}, partner_density);
    double target = scree_joint_read_def(world, joint).spring.target;
    stopwatch watch = {0};
    double widest = 0;
    for (int step = 0; step < 5 * STEPS_PER_SECOND; step++) {
        scene_step(world, 1);
        double stretch = coordinate_of(world, joint) - target;
        stopwatch_read(&watch, stretch);
        widest = step > 3 * STEPS_PER_SECOND ? fmax(widest, stretch) : 0;
    }
    assert_near(1 / stopwatch_period(&watch), hertz, 0.03 * hertz);
    assert_near(widest, 0.1, 0.01);
    scree_world_destroy(world);
}

static void undamped_spring_rings_on_at_its_frequency(void **state)
{
    (void)state;
    for (scree_joint_type type = SCREE_JOINT_BALL; type <= SCREE_JOINT_DISTANCE; type++) {
        ring_spring(type, 1, 0);
        ring_spring(type, 7, 0);
        ring_spring(type, 2, 300);
    }
}

static void damped_spring_follows_theory_and_a_stiff_one_is_stable(void **state)
{
    (void)state;
    for (scree_joint_type type = SCREE_JOINT_BALL; type <= SCREE_JOINT_DISTANCE; type++) {
        test_context("type %d", (int)type);
        scree_world *world = scene_create_weightless();
        scree_joint joint = add_sprung(world, type, (scree_joint_spring){1, 1, 0}, 0);
        double target = scree_joint_read_def(world, joint).spring.target;
        for (int step = 1; step <= STEPS_PER_SECOND; step++) {
            scene_step(world, 1);
            double phase = 2 * M_PI * step * TIME_STEP;
            assert_near(target - coordinate_of(world, joint), 0.1 * (1 + phase) * exp(-phase),
                        0.002);
        }
        scree_world_destroy(world);

        world = scene_create_weightless();
        joint = add_sprung(world, type, (scree_joint_spring){1e5f, 0, 0}, 0);
        scene_step(world, 30);
        assert_near(coordinate_of(world, joint), target, 1e-3);
        scree_world_destroy(world);
    }
}

static void springs_on_one_body_each_keep_their_frequency(void **state)
{
    (void)state;
    test_context("three springs at right angles");
    scree_world *world = scene_create_weightless();
    scree_body_def ball = scene_ball(world, 0.2);
    ball.linear_velocity.x = 0.1f;
    scree_body body = scene_add(world, ball, origin);
    for (int i = 0; i < 3; i++) {
        scree_joint_def def = rig_rod(THE_WORLD, body);
        def.frame_a.position = (vector){i == 0, i == 1, i == 2};
        def.spring = (scree_joint_spring){2, 0, 1};
        rig_add(world, def);
    }
    stopwatch watch = {0};
    for (int step = 0; step < 3 * STEPS_PER_SECOND; step++) {
        scene_step(world, 1);
        stopwatch_read(&watch, scene_read(world, body).position.x);
    }
    assert_near(1 / stopwatch_period(&watch), 2, 0.06);
    scree_world_destroy(world);
}

static void motor_speeds_up_at_its_torque_and_reaches_its_speed(void **state)
{
    (void)state;
    test_context("a ball 1 m from the axle");
    scree_world *world = scene_create_weightless();
    scree_body ball = scene_add(world, scene_ball(world, 0.2), (vector){1, 0, 0});
    double inertia = scree_body_mass(world, ball) * (1 + 0.4 * 0.2 * 0.2);
    scree_joint_def def = rig_def(world, SCREE_JOINT_HINGE, THE_WORLD, ball, origin, X_TO_Z);
    def.motor = (scree_joint_motor){true, 6, (float)(4 * inertia)};
    scree_joint joint = rig_add(world, def);
    scene_step(world, STEPS_PER_SECOND);
    assert_near(scene_read(world, ball).spin.z, 4, 0.02);
    scene_step(world, STEPS_PER_SECOND);
    assert_near(scene_read(world, ball).spin.z, 6, 0.001);

    def.motor.speed = 0;
    assert_ok(scree_joint_set_motor(world, joint, def.motor));
    assert_near(scree_joint_read_def(world, joint).motor.speed, 0, 0);
    scene_step(world, STEPS_PER_SECOND);
    assert_near(scene_read(world, ball).spin.z, 2, 0.02);
    def.motor.enabled = false;
    assert_ok(scree_joint_set_motor(world, joint, def.motor));
    scene_step(world, STEPS_PER_SECOND);
    assert_near(scene_read(world, ball).spin.z, 2, 0.02);
    scree_world_destroy(world);
}

static void motor_stalls_at_its_maximum(void **state)
{
    (void)state;
    test_context("an arm that can be lifted to 30 degrees");
    scree_world *world = scene_create();
    scree_body_def ball = scene_ball(world, 0.2);
    ball.linear_damping = 3;
    scree_body arm = scene_add(world, ball, (vector){0, -1, 0});
    scree_joint_def def = rig_def(world, SCREE_JOINT_HINGE, THE_WORLD, arm, origin, X_TO_Z);
    def.motor = (scree_joint_motor){true, 0.5f, (float)(0.5 * rig_weight(world, arm))};
    scree_joint hinge = rig_add(world, def);
    scene_step(world, 6 * STEPS_PER_SECOND);
    assert_near(rig_read(world, hinge).twist, 30 * DEGREE, 0.1 * DEGREE);
    scree_world_destroy(world);

    for (int i = 0; i < 4; i++) {
        double share = i % 2 ? 0.95 : 1.5;
        test_context("lift %d, with %g of its weight", i, share);
        world = scene_create();
        scree_body load = scene_add(world, scene_cube(world, 0.2), (vector){0, -5, 0});
        def = i < 2 ? rig_def(world, SCREE_JOINT_SLIDER, THE_WORLD, load, origin, X_TO_Y)
                    : rig_rod(THE_WORLD, load);
        def.limit = (scree_joint_limit){true, -10, 10};
        def.motor =
            (scree_joint_motor){true, i < 2 ? 1 : -1, (float)(share * rig_weight(world, load))};
        scree_joint lift = rig_add(world, def);
        scene_step(world, STEPS_PER_SECOND);
        assert_near(scene_read(world, load).velocity.y, fmin(1, (share - 1) * GRAVITY), 0.002);
        assert_near(rig_force(world, lift).y / rig_weight(world, load), fmin(1, share), 0.002);
        scree_world_destroy(world);
    }
}

typedef struct limit_trial {
    scree_joint_type type;
    scree_quat frame;
    bool twist;
    double direction; /* in which the weight drives the coordinate */
} limit_trial;

/* An arm along X, pressed down by ten times its weight. On a twist limit it may not swing at all.
 */
static void press_on_limit(limit_trial trial, double size, bool body_is_a)
{
    scree_world *world = scene_create();
    scree_body_def arm = scene_box(world, (vector){size / 2, size / 20, size / 20});
    arm.gravity_scale = 10;
    scree_body body = scene_add(world, arm, (vector){size / 2, 0, 0});
    scree_body post = scene_add_static(world, scene_ball(world, 1), (vector){0, 0, 50});
    scree_body a = body_is_a ? body : post;
    scree_body b = body_is_a ? post : body;
    scree_joint_def def = rig_def(world, trial.type, a, b, origin, trial.frame);
    if (trial.type == SCREE_JOINT_DISTANCE)
        def = rig_def(world, trial.type, a, b, (vector){size / 2, 0, 0}, trial.frame);
    *(trial.twist ? &def.twist : &def.limit) = (scree_joint_limit){true, -0.3f, 0.3f};
    def.limit.enabled = true;
    scree_joint joint = rig_add(world, def);
    bool angle = trial.type <= SCREE_JOINT_HINGE;
    bool has_sign =
        trial.twist || trial.type == SCREE_JOINT_HINGE || trial.type == SCREE_JOINT_SLIDER;
    double tolerance = angle ? DEGREE : 0.002;
    double reached = 0;
    for (int step = 0; step < STEPS_PER_SECOND; step++) {
        scene_step(world, 1);
        reached = trial.twist ? rig_read(world, joint).twist : coordinate_of(world, joint);
        assert_below(fabs(reached), 0.3 + tolerance);
    }
    assert_near(reached, 0.3 * trial.direction * (body_is_a && has_sign ? -1 : 1), tolerance);
    double load = 10 * rig_weight(world, body) * (body_is_a ? -1 : 1);
    if (trial.type != SCREE_JOINT_DISTANCE) {
        assert_near(rig_force(world, joint).y, load, 0.01 * fabs(load));
        assert_below(angle ? rig_read(world, joint).gap : rig_read(world, joint).swing, 0.002);
    }
    scree_world_destroy(world);
}

static void limits_hold_ten_times_the_weight(void **state)
{
    (void)state;
    const limit_trial trials[] = {{SCREE_JOINT_HINGE, X_TO_Z, false, -1},
                                  {SCREE_JOINT_BALL, UNTURNED, false, 1},
                                  {SCREE_JOINT_BALL, X_TO_Z, true, -1},
                                  {SCREE_JOINT_SLIDER, X_TO_Y, false, -1},
                                  {SCREE_JOINT_DISTANCE, UNTURNED, false, 1}};
    for (int i = 0; i < 20; i++) {
        double size = i % 2 ? 0.3 : 2;
        test_context("trial %d, size %g, body is a: %d", i / 4, size, i / 2 % 2);
        press_on_limit(trials[i / 4], size, i / 2 % 2);
    }
}

static void hinge_limit_counts_whole_turns(void **state)
{
    (void)state;
    test_context("a wheel that may turn 15 radians");
    scree_world *world = scene_create_weightless();
    scree_body wheel = scene_add(world, scene_ball(world, 0.5), origin);
    scree_joint_def def = rig_def(world, SCREE_JOINT_HINGE, THE_WORLD, wheel, origin, UNTURNED);
    def.limit = (scree_joint_limit){true, 0, 15};
    def.motor = (scree_joint_motor){true, 10, 1e4f};
    scree_joint joint = rig_add(world, def);
    scene_step(world, 2 * STEPS_PER_SECOND);
    assert_near(rig_read(world, joint).twist, 15 - 4 * M_PI, DEGREE);
    assert_near(scene_read(world, wheel).spin.x, 0, 0.01);
    scree_world_destroy(world);
}

static void loaded_chain_stretches_under_one_percent(void **state)
{
    (void)state;
    enum { LINKS = 30 };
    const double pitch = 0.25;
    for (int type = 0; type < 4; type++) {
        test_context("kind %d", type);
        scree_world *world = scene_create();
        scree_body_def def = scene_capsule(world, 0.1 * pitch, 0.3 * pitch);
        def.linear_velocity.x = 0.001f;
        scree_body last = THE_WORLD;
        scree_joint top = {0};
        for (int i = 0; i <= LINKS; i++) {
            def.material.density = i < LINKS ? 1000 : 10000;
            scree_body link = scene_add(world, def, (vector){0, -(i + 0.5) * pitch, 0});
            scree_joint_type kind = type < 3 ? pivots[type] : SCREE_JOINT_WELD;
            scree_joint joint = rig_add(
                world, kind == SCREE_JOINT_DISTANCE
                           ? rig_rod(last, link)
                           : rig_def(world, kind, last, link, (vector){0, -i * pitch, 0}, X_TO_Z));
            top = i == 0 ? joint : top;
            last = link;
        }
        scene_step(world, 5 * STEPS_PER_SECOND);
        body_state load = scene_read(world, last);
        assert_between(-load.position.y / ((LINKS + 0.5) * pitch), 1, 1.01);
        assert_below(load.speed, 0.02);
        assert_near(rig_force(world, top).y / rig_weight(world, last), 4, 0.04);
        scree_world_destroy(world);
    }
}

/* Of two boxes of unit mass. */
static double pair_energy(const scree_world *world, const scree_body bodies[2], vector half)
{
    double energy = 0;
    for (int i = 0; i < 2; i++) {
        body_state body = scene_read(world, bodies[i]);
        vector spin_momentum = state_spin_momentum(body, box_moments_per_mass(half));
        energy += (body.speed * body.speed + vector_dot(body.spin, spin_momentum)) / 2;
    }
    return energy;
}

static void joined_pair_keeps_its_momentum_and_its_joint(void **state)
{
    (void)state;
    const vector half = {0.3, 0.1, 0.2};
    for (scree_joint_type type = SCREE_JOINT_BALL; type <= SCREE_JOINT_WELD; type++) {
        test_context("type %d", (int)type);
        scree_world *world = scene_create_weightless();
        scree_body_def def = scene_box(world, half);
        def.angular_velocity = (scree_vec3){3, -2, 4};
        def.linear_velocity = (scree_vec3){0, 1, 2};
        scree_body bodies[2] = {scene_add(world, def, origin)};
        def.rotation = rotation_about((vector){1, 2, 3}, 1);
        def.linear_velocity = def.angular_velocity = (scree_vec3){0, 0, 0};
        bodies[1] = scene_add(world, def, (vector){1, 0.3, 0});
        scree_joint_def joint = rig_def(world, type, bodies[0], bodies[1], (vector){0.5, 0, 0.1},
                                        rotation_about((vector){3, 1, 2}, 2));
        joint.frame_b.position.x += type == SCREE_JOINT_DISTANCE ? 0.5 : 0;
        joint.limit = (scree_joint_limit){type == SCREE_JOINT_SLIDER, -0.5f, 0.5f};
        scree_joint handle = rig_add(world, joint);
        vector spin = state_spin_momentum(scene_read(world, bodies[0]), box_moments_per_mass(half));
        scene_step(world, 3); /* the joint's first jerk costs energy, as a slider's stop does */
        double energy = pair_energy(world, bodies, half);
        scene_step(world, 2 * STEPS_PER_SECOND);
        if (type != SCREE_JOINT_SLIDER)
            assert_near(pair_energy(world, bodies, half), energy, 0.01 * energy);

        vector momentum = origin;
        vector turning = origin;
        for (int i = 0; i < 2; i++) {
            body_state body = scene_read(world, bodies[i]);
            momentum = vector_add(momentum, body.velocity);
            turning = vector_add(vector_add(turning, vector_cross(body.position, body.velocity)),
                                 state_spin_momentum(body, box_moments_per_mass(half)));
        }
        assert_below(vector_distance(momentum, (vector){0, 1, 2}), 1e-3);
        assert_below(vector_distance(turning, spin), 0.01 * vector_length(spin));
        rig_reading now = rig_read(world, handle);
        double error = type == SCREE_JOINT_SLIDER ? hypot(now.offset.y, now.offset.z) : now.gap;
        assert_near(error, type == SCREE_JOINT_DISTANCE ? 0.5 : 0, 0.002);
        if (type != SCREE_JOINT_BALL && type != SCREE_JOINT_DISTANCE)
            assert_below(now.swing + (type == SCREE_JOINT_HINGE ? 0 : fabs(now.twist)),
                         0.5 * DEGREE);
        scree_world_destroy(world);
    }
}

/* A bar of 10 kg and 1 m, driven against a limit at 0.5. */
static void drive_into_limit(scree_joint_type type, float speed, float force)
{
    test_context("type %d, at %g with up to %g", (int)type, (double)speed, (double)force);
    scree_world *world = scene_create();
    scree_body bar =
        scene_add(world, scene_box(world, (vector){0.5, 0.05, 0.05}), (vector){0.5, 0, 0});
    bool hinge = type == SCREE_JOINT_HINGE;
    scree_joint_def def = rig_def(world, type, THE_WORLD, bar, origin, hinge ? X_TO_Z : UNTURNED);
    if (type == SCREE_JOINT_DISTANCE) {
        def = rig_rod(THE_WORLD, bar);
        def.frame_a.position = (vector){0.5, 0.1, 0};
    }
    def.limit = (scree_joint_limit){true, -0.5f, 0.5f};
    def.motor = (scree_joint_motor){true, speed, force};
    scree_joint joint = rig_add(world, def);

    double past = 0;
    double short_of = 0;
    for (int step = 0; step < 3 * STEPS_PER_SECOND; step++) {
        scene_step(world, 1);
        double excess = fabs(coordinate_of(world, joint)) - 0.5;
        past = fmax(past, excess);
        short_of = step > STEPS_PER_SECOND ? fmax(short_of, -excess) : 0;
    }
    double tolerance = hinge ? 2 * DEGREE : 0.02;
    assert_below(past, tolerance);
    assert_below(short_of, tolerance);
    scree_world_destroy(world);
}

static void motor_of_any_strength_stalls_at_a_limit(void **state)
{
    (void)state;
    const float forces[] = {1e9f, 1e6f, 1e3f};
    for (scree_joint_type type = SCREE_JOINT_HINGE; type <= SCREE_JOINT_DISTANCE; type++)
        for (int i = 0; i < 3; i++) {
            drive_into_limit(type, 1, forces[i]);
            drive_into_limit(type, type == SCREE_JOINT_DISTANCE ? 5 : -5, forces[i]);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pendulum_has_its_period_and_force_and_keeps_swinging),
        cmocka_unit_test(whirled_body_keeps_its_speed),
        cmocka_unit_test(undamped_spring_rings_on_at_its_frequency),
        cmocka_unit_test(damped_spring_follows_theory_and_a_stiff_one_is_stable),
        cmocka_unit_test(springs_on_one_body_each_keep_their_frequency),
        cmocka_unit_test(motor_speeds_up_at_its_torque_and_reaches_its_speed),
        cmocka_unit_test(motor_stalls_at_its_maximum),
        cmocka_unit_test(limits_hold_ten_times_the_weight),
        cmocka_unit_test(hinge_limit_counts_whole_turns),
        cmocka_unit_test(loaded_chain_stretches_under_one_percent),
        cmocka_unit_test(joined_pair_keeps_its_momentum_and_its_joint),
        cmocka_unit_test(motor_of_any_strength_stalls_at_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
