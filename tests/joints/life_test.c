/* Making and losing joints, and how they live with sleep, body types and collisions. */
#include "joints/rig.h"
#include "support/refusal.h"

static const vector origin = {0, 0, 0};

static scree_world *create_sleepy(void)
{
    return scene_create_from(scree_world_def_default());
}

static size_t joint_count(const scree_world *world)
{
    return scree_world_list_joints(world, NULL, 0);
}

static void refuse(scree_world *world, scree_joint_def def, scree_status status, const char *words)
{
    test_context("%s", words);
    assert_that(scree_joint_create(world, &def).id == 0);
    assert_last_error(status, words);
    assert_that(joint_count(world) == 0);
}

/* A good definition with one field changed. */
#define REFUSE(field, value, words)                                                                \
    (bad = good, bad.field = (value), refuse(world, bad, SCREE_INVALID_ARGUMENT, words))

static void bad_definitions_are_refused_with_the_cause(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scree_body_def def = scene_ball(world, 1);
    scree_body ball = scene_add(world, def, origin);
    scree_body gone = scene_add(world, def, origin);
    scree_body wall = scene_add_static(world, def, origin);
    def.type = SCREE_KINEMATIC;
    scree_body paddle = scene_add(world, def, origin);
    assert_ok(scree_body_destroy(world, gone));
    refuse(world, rig_rod(ball, ball), SCREE_INVALID_ARGUMENT, "itself");
    refuse(world, rig_rod(THE_WORLD, wall), SCREE_INVALID_ARGUMENT, "the world and b is static");
    refuse(world, rig_rod(paddle, wall), SCREE_INVALID_ARGUMENT, "kinematic and b is static");
    refuse(world, rig_rod(gone, ball), SCREE_INVALID_HANDLE, "a has the id");
    refuse(world, rig_rod(ball, THE_WORLD), SCREE_INVALID_HANDLE, "b has the id");

    const scree_joint_def good = rig_def(world, SCREE_JOINT_BALL, wall, ball, origin, UNTURNED);
    scree_joint_def bad;
    REFUSE(type, (scree_joint_type)6, "type is 6");
    REFUSE(frame_a.position.y, NAN, "frame_a.position");
    REFUSE(frame_b.position.z, 1e10, "frame_b.position");
    REFUSE(frame_a.rotation.w, 0, "frame_a.rotation");
    REFUSE(frame_b.rotation.x, INFINITY, "frame_b.rotation");
    REFUSE(limit, ((scree_joint_limit){true, 2, 1}), "limit.lower is 2 and limit.upper is 1");
    REFUSE(limit, ((scree_joint_limit){true, -2, -1}), "limit.upper is -1");
    REFUSE(twist, ((scree_joint_limit){true, 1, 0}), "twist.lower is 1");
    REFUSE(twist.upper, NAN, "twist.upper");
    REFUSE(motor.enabled, true, "takes no motor");
    REFUSE(motor.speed, NAN, "motor.speed");
    REFUSE(motor.max_force, -1, "motor.max_force is -1");
    REFUSE(spring.hertz, -1, "spring.hertz is -1");
    REFUSE(spring.damping_ratio, -1, "spring.damping_ratio is -1");
    REFUSE(spring.target, INFINITY, "spring.target");
    REFUSE(break_torque, -1, "break_torque is -1");
    REFUSE(friction, NAN, "friction is");
    REFUSE(steering, 7, "steering is 7");
    REFUSE(break_force, -1, "break_force is -1");
    assert_that(scree_joint_create(world, NULL).id == 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "def is NULL");
    assert_that(scree_joint_create(NULL, &good).id == 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "world is NULL");
    scree_world_destroy(world);
}

static void calls_check_their_handles_and_motors(void **state)
{
    (void)state;
    test_context("handles");
    scree_world *world = scene_create();
    scree_body ball = scene_add(world, scene_ball(world, 1), origin);
    scree_joint stale = rig_pin(world, THE_WORLD, ball, origin);
    scree_joint_motor motor = {true, 1, 2};
    assert_refused(scree_joint_set_motor(world, stale, motor), SCREE_INVALID_ARGUMENT, "no motor");
    assert_ok(scree_joint_destroy(world, stale));

    scree_joint_def def = rig_def(world, SCREE_JOINT_HINGE, THE_WORLD, ball, origin, X_TO_Y);
    def.user_data = 77;
    scree_joint hinge = rig_add(world, def);
    assert_refused(scree_joint_destroy(world, stale), SCREE_INVALID_HANDLE, "destroyed");
    assert_refused(scree_joint_set_motor(world, stale, motor), SCREE_INVALID_HANDLE, "destroyed");
    assert_refused(scree_joint_destroy(world, (scree_joint){0}), SCREE_INVALID_HANDLE, "null");
    assert_that(scree_joint_read_def(world, stale).b.id == 0);
    assert_last_error(SCREE_INVALID_HANDLE, "destroyed");
    assert_near(scree_joint_force(world, stale).y, 0, 0);
    assert_last_error(SCREE_INVALID_HANDLE, "destroyed");
    motor.max_force = NAN;
    assert_refused(scree_joint_set_motor(world, hinge, motor), SCREE_INVALID_ARGUMENT, "max_force");
    def = scree_joint_read_def(world, hinge);
    assert_that(def.user_data == 77 && def.b.id == ball.id && !def.motor.enabled);
    scree_world_destroy(world);
}

static void joint_breaks_once_at_its_force(void **state)
{
    (void)state;
    for (scree_joint_type type = SCREE_JOINT_BALL; type <= SCREE_JOINT_WELD; type++) {
        test_context("type %d", (int)type);
        scree_world *world = scene_create();
        scree_body ball = scene_add(world, scene_ball(world, 0.1), (vector){0, -1, 0});
        double weight = rig_weight(world, ball);
        scree_joint_def def = type == SCREE_JOINT_DISTANCE
                                  ? rig_rod(THE_WORLD, ball)
                                  : rig_def(world, type, THE_WORLD, ball, origin, UNTURNED);
        def.break_force = (float)(2 * weight);
        scree_joint joint = rig_add(world, def);
        int breaks = 0;
        for (int step = 0; step < 100; step++) {
            double load = weight * (1.8 + 0.005 * step);
            scree_vec3 force = {0, (float)(weight - load), 0};
            assert_ok(scree_bodies_apply_forces(world, &ball, 1, &force, NULL));
            scene_step(world, 1);
            scree_event event;
            size_t count = scree_world_read_events(world, &event, 1);
            breaks += (int)count;
            if (count > 0) {
                assert_that(event.type == SCREE_JOINT_BREAK && event.joint.id == joint.id);
                assert_that(event.a.id == 0 && event.b.id == ball.id);
                assert_near(load, def.break_force, 0.01 * load);
            }
        }
        assert_that(breaks == 1 && joint_count(world) == 0);
        assert_below(scene_read(world, ball).position.y, -3);
        scree_world_destroy(world);
    }
}

/* Three balls hang from a static one. joints[i] holds bodies[i + 1]. */
typedef struct string {
    scree_world *world;
    scree_body bodies[4];
    scree_joint joints[3];
} string;

static string hang_asleep(scree_body_type top)
{
    string made = {.world = create_sleepy()};
    scree_body_def def = scene_ball(made.world, 0.2);
    for (int i = 0; i < 4; i++) {
        def.type = i == 0 ? top : SCREE_DYNAMIC;
        made.bodies[i] = scene_add(made.world, def, (vector){0, -i, 0});
        if (i > 0)
            made.joints[i - 1] = rig_add(made.world, rig_rod(made.bodies[i - 1], made.bodies[i]));
    }
    scene_step(made.world, STEPS_PER_SECOND);
    for (int i = 0; i < 4; i++)
        assert_that(!scree_body_is_awake(made.world, made.bodies[i]));
    return made;
}

static void destroying_a_body_takes_its_joints_along(void **state)
{
    (void)state;
    test_context("the middle of a string");
    string s = hang_asleep(SCREE_STATIC);
    assert_ok(scree_body_destroy(s.world, s.bodies[2]));
    scree_joint left[3];
    assert_that(scree_world_list_joints(s.world, left, 3) == 1 && left[0].id == s.joints[0].id);
    assert_refused(scree_joint_destroy(s.world, s.joints[2]), SCREE_INVALID_HANDLE, "destroyed");
    scene_step(s.world, 30);
    assert_that(scree_world_read_events(s.world, NULL, 0) == 0);
    assert_below(scene_read(s.world, s.bodies[3]).position.y, -4);
    assert_near(rig_force(s.world, left[0]).y / rig_weight(s.world, s.bodies[1]), 1, 0.01);
    assert_ok(scree_body_destroy(s.world, s.bodies[0]));
    assert_that(joint_count(s.world) == 0 && scree_body_is_awake(s.world, s.bodies[1]));
    scree_world_destroy(s.world);
}

static void joined_bodies_sleep_and_wake_together_with_their_forces(void **state)
{
    (void)state;
    test_context("a nudge");
    string s = hang_asleep(SCREE_STATIC);
    double weight = rig_weight(s.world, s.bodies[1]);
    double height = scene_read(s.world, s.bodies[3]).position.y;
    assert_near(rig_force(s.world, s.joints[0]).y, 3 * weight, 0.01 * weight);
    assert_ok(
        scree_body_set_velocity(s.world, s.bodies[3], (scree_vec3){0.01f, 0, 0}, (scree_vec3){0}));
    scene_step(s.world, 1);
    assert_that(scree_body_is_awake(s.world, s.bodies[1]));
    assert_near(rig_force(s.world, s.joints[0]).y, 3 * weight, 0.01 * weight);
    assert_near(scene_read(s.world, s.bodies[3]).position.y, height, 1e-5);
    scree_world_destroy(s.world);
}

static void changing_what_they_hang_from_wakes_sleepers(void **state)
{
    (void)state;
    for (int change = 0; change < 5; change++) {
        test_context("change %d", change);
        string s = hang_asleep(change == 0 ? SCREE_KINEMATIC : SCREE_STATIC);
        scree_body top = s.bodies[0];
        if (change == 0) {
            assert_ok(
                scree_body_set_velocity(s.world, top, (scree_vec3){0, -2, 0}, (scree_vec3){0}));
        } else if (change == 1) {
            assert_ok(scree_body_set_pose(s.world, top, (scree_pose){{0, -0.6, 0}, UNTURNED}));
        } else if (change == 2) {
            assert_ok(scree_body_set_type(s.world, top, SCREE_DYNAMIC));
        } else if (change == 3) {
            assert_ok(scree_joint_destroy(s.world, s.joints[0]));
        } else {
            scree_joint_def def = rig_rod(top, s.bodies[1]);
            def.limit = (scree_joint_limit){true, 1.6f, 1.6f};
            assert_ok(scree_joint_destroy(s.world, s.joints[0]));
            rig_add(s.world, def);
        }
        scene_step(s.world, 30);
        assert_below(scene_read(s.world, s.bodies[3]).position.y, -3.5);
        assert_near(rig_read(s.world, s.joints[2]).gap, 1, 0.002);
        scree_world_destroy(s.world);
    }
}

static void slow_motor_wakes_its_body_and_keeps_it_awake(void **state)
{
    (void)state;
    test_context("a turntable");
    scree_world *world = create_sleepy();
    scree_body table = scene_add(world, scene_cube(world, 0.5), origin);
    scree_joint joint =
        rig_add(world, rig_def(world, SCREE_JOINT_HINGE, THE_WORLD, table, origin, X_TO_Y));
    scene_step(world, STEPS_PER_SECOND);
    assert_that(!scree_body_is_awake(world, table));
    assert_ok(scree_joint_set_motor(world, joint, (scree_joint_motor){true, 0.01f, 1000}));
    scene_step(world, 2 * STEPS_PER_SECOND);
    assert_near(rig_read(world, joint).twist, 0.02, 1e-4);
    scree_world_destroy(world);
}

static void joint_idles_while_neither_body_can_move(void **state)
{
    (void)state;
    test_context("a string's first ball");
    string s = hang_asleep(SCREE_STATIC);
    double weight = rig_weight(s.world, s.bodies[1]);
    assert_ok(scree_body_set_type(s.world, s.bodies[1], SCREE_STATIC));
    scene_step(s.world, 20);
    assert_near(rig_force(s.world, s.joints[0]).y, 0, 0);
    assert_near(rig_force(s.world, s.joints[1]).y, 2 * weight, 0.01 * weight);
    assert_ok(scree_body_set_type(s.world, s.bodies[1], SCREE_DYNAMIC));
    scene_step(s.world, 20);
    assert_near(rig_force(s.world, s.joints[0]).y, 3 * weight, 0.01 * weight);
    scree_world_destroy(s.world);
}

static void frozen_body_holds_its_partners(void **state)
{
    (void)state;
    test_context("an absurd force");
    string s = hang_asleep(SCREE_STATIC);
    assert_ok(
        scree_bodies_apply_forces(s.world, &s.bodies[2], 1, &(scree_vec3){3e38f, 0, 0}, NULL));
    scene_step(s.world, 1);
    scree_event event;
    assert_that(scree_world_read_events(s.world, &event, 1) == 1);
    assert_that(event.type == SCREE_BODY_FROZEN && event.a.id == s.bodies[2].id);
    scene_step(s.world, 30);
    assert_below(vector_distance(scene_read(s.world, s.bodies[3]).position, (vector){0, -3, 0}),
                 0.01);
    assert_near(rig_force(s.world, s.joints[2]).y / rig_weight(s.world, s.bodies[3]), 1, 0.01);
    scree_world_destroy(s.world);
}

static void turning_kinematic_body_carries_what_is_welded_to_it(void **state)
{
    (void)state;
    for (int carrier_is_a = 0; carrier_is_a < 2; carrier_is_a++) {
        test_context("the carrier is a: %d", carrier_is_a);
        scree_world *world = scene_create();
        scree_body_def def = scene_cube(world, 0.3);
        scree_body load = scene_add(world, def, (vector){2, 0, 0});
        def.type = SCREE_KINEMATIC;
        def.linear_velocity.y = 1;
        def.angular_velocity.y = (float)M_PI;
        scree_body ends[2] = {scene_add(world, def, origin), load};
        rig_add(world, rig_def(world, SCREE_JOINT_WELD, ends[!carrier_is_a], ends[carrier_is_a],
                               (vector){1, 0, 0}, X_TO_Y));
        scene_step(world, STEPS_PER_SECOND);
        assert_below(vector_distance(scene_read(world, load).position, (vector){-2, 1, 0}), 0.002);
        scree_world_destroy(world);
    }
}

/* The frames are relative to the shape's origin, and far from the static body's own. */
static void frames_ignore_the_centre_of_mass_the_scale_and_the_distance(void **state)
{
    (void)state;
    test_context("a lopsided hull 1,000 km out");
    const vector far = {1e6 + 0.013, 0, 0};
    const scree_vec3 points[] = {{1, 0, 0}, {2, 0, 0}, {1, 1, 0}, {1, 0, 1}};
    scree_world *world = scene_create();
    scree_body post = scene_add_static(world, scene_ball(world, 1), origin);
    scree_body_def def = scene_body(scree_shape_create_hull(world, points, 4));
    def.scale = 0.5f;
    scree_body hull = scene_add(world, def, far);
    scree_joint joint = rig_pin(world, post, hull, vector_add(far, (vector){0, 0.5, 0}));
    scene_step(world, 40);
    assert_above(scene_read(world, hull).speed, 0.5);
    assert_below(rig_read(world, joint).gap, 0.001);
    scree_world_destroy(world);
}

static void joined_bodies_collide_only_if_asked(void **state)
{
    (void)state;
    for (int i = 0; i < 6; i++) {
        bool collides = i % 2;
        test_context("collide_connected %d, variant %d", collides, i / 2);
        scree_world *world = scene_create_weightless();
        scree_body_def def = scene_cube(world, 0.2);
        def.type = i / 2 == 1 ? SCREE_STATIC : SCREE_DYNAMIC;
        scree_body target = scene_add(world, def, origin);
        def.type = SCREE_DYNAMIC;
        def.ccd = i / 2 == 2 ? SCREE_CCD_BULLET : SCREE_CCD_CONTINUOUS;
        def.linear_velocity.x = 100;
        scree_body shot = scene_add(world, def, (vector){-2.5, 0, 0});
        scree_joint_def joint = rig_def(world, SCREE_JOINT_SLIDER, target, shot, origin, UNTURNED);
        joint.collide_connected = collides;
        rig_add(world, joint);
        scene_step(world, 5);
        double lead = scene_read(world, shot).position.x - scene_read(world, target).position.x;
        assert_that(collides ? lead < -0.39 : lead > 5.8);
        scree_world_destroy(world);
    }
}

/* It lasts one step at most, so it takes at most its force times that step. */
static void blast(scree_joint_type type, float break_force)
{
    test_context("type %d, breaking at %g N", (int)type, (double)break_force);
    const double speed = 20;
    scree_world *world = scene_create_weightless();
    vector place = {0, 1, 0};
    scree_body block = scene_add(world, scene_cube(world, 0.5), place);
    double mass = scree_body_mass(world, block);
    scree_joint_def def = type == SCREE_JOINT_DISTANCE
                              ? rig_rod(THE_WORLD, block)
                              : rig_def(world, type, THE_WORLD, block, place, UNTURNED);
    def.break_force = break_force;
    rig_add(world, def);
    scree_vec3 impulse = {0, (float)(mass * speed), 0};
    assert_ok(scree_body_apply_impulse(world, block, impulse, place));
    const double rounding = 1e-5 * speed;
    for (int step = 0; step < 5; step++) {
        scene_step(world, 1);
        assert_near(scene_read(world, block).velocity.y, speed,
                    break_force * TIME_STEP / mass + rounding);
        assert_that(joint_count(world) == 0);
    }
    scree_world_destroy(world);
}

static void breaking_joint_gives_no_more_than_its_force(void **state)
{
    (void)state;
    for (scree_joint_type type = SCREE_JOINT_BALL; type <= SCREE_JOINT_WELD; type++) {
        blast(type, 1);
        blast(type, 1e5f);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_definitions_are_refused_with_the_cause),
        cmocka_unit_test(calls_check_their_handles_and_motors),
        cmocka_unit_test(joint_breaks_once_at_its_force),
        cmocka_unit_test(destroying_a_body_takes_its_joints_along),
        cmocka_unit_test(joined_bodies_sleep_and_wake_together_with_their_forces),
        cmocka_unit_test(changing_what_they_hang_from_wakes_sleepers),
        cmocka_unit_test(slow_motor_wakes_its_body_and_keeps_it_awake),
        cmocka_unit_test(joint_idles_while_neither_body_can_move),
        cmocka_unit_test(frozen_body_holds_its_partners),
        cmocka_unit_test(turning_kinematic_body_carries_what_is_welded_to_it),
        cmocka_unit_test(frames_ignore_the_centre_of_mass_the_scale_and_the_distance),
        cmocka_unit_test(joined_bodies_collide_only_if_asked),
        cmocka_unit_test(breaking_joint_gives_no_more_than_its_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
