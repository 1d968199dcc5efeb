/* Many joints at once: nets across blocks, hubs, ragdolls and planar linkages. */
#include "joints/rig.h"
#include "support/random.h"

static const vector origin = {0, 0, 0};

static scree_joint_def random_joint(const scree_world *world, test_random *random, scree_body a,
                                    scree_body b)
{
    vector middle =
        vector_scale(vector_add(rig_pose(world, a).position, rig_pose(world, b).position), 0.5);
    scree_joint_type type = (scree_joint_type)random_index(random, 5);
    scree_joint_def def = type == SCREE_JOINT_DISTANCE
                              ? rig_rod(a, b)
                              : rig_def(world, type, a, b, middle, random_rotation(random));
    def.limit = (scree_joint_limit){random_index(random, 2) == 0, -0.1f, 0.6f};
    def.twist = (scree_joint_limit){random_index(random, 3) == 0, -0.2f, 0.1f};
    def.motor = (scree_joint_motor){type == SCREE_JOINT_HINGE, 1, 5};
    def.spring = (scree_joint_spring){random_index(random, 3) == 0 ? 2 : 0, 0.5f, 0.3f};
    def.collide_connected = random_index(random, 2) == 0;
    return def;
}

static double joint_error(const scree_world *world, scree_joint joint)
{
    rig_reading now = rig_read(world, joint);
    scree_joint_type type = scree_joint_read_def(world, joint).type;
    if (type == SCREE_JOINT_SLIDER)
        return hypot(now.offset.y, now.offset.z);
    return type == SCREE_JOINT_DISTANCE ? 0 : now.gap;
}

static double worst_error(const scree_world *world)
{
    size_t count = scree_world_list_joints(world, NULL, 0);
    scree_joint *joints = calloc(count + 1, sizeof *joints);
    scree_world_list_joints(world, joints, count);
    double worst = 0;
    for (size_t i = 0; i < count; i++)
        worst = fmax(worst, joint_error(world, joints[i]));
    free(joints);
    return worst;
}

/* A net of every type of joint, some of them weak, tossed about on the ground. The result covers
 * the bodies and the order of the breaks. */
static uint64_t toss_net(int threads)
{
    enum { SIDE = 56 };
    test_context("%d threads", threads);
    scree_world_def world_def = scene_def();
    world_def.runtime.threads = threads;
    scree_world *world = scene_create_from(world_def);
    scene_add_ground(world);
    const scree_body_def forms[] = {scene_ball(world, 0.24), scene_cube(world, 0.2)};
    test_random random = {3};
    scree_body behind[SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        int column = i % SIDE;
        scree_body_def def = forms[random_index(&random, 2)];
        def.type = i % 101 == 0 ? SCREE_KINEMATIC : SCREE_DYNAMIC;
        def.linear_velocity = random_in_cube(&random, i % 101 == 0 ? 0.005f : 2);
        scree_body body = scene_add(world, def, (vector){0.5 * row, 0.3, 0.5 * column});
        for (int side = 0; side < 2; side++) {
            if ((side == 0 ? row : column) == 0)
                continue;
            scree_joint_def joint = random_joint(world, &random, behind[column - side], body);
            joint.break_force = random_index(&random, 20) == 0 ? 500 : 0;
            rig_add(world, joint);
        }
        behind[column] = body;
    }
    uint64_t result = 0;
    size_t breaks = 0;
    for (int step = 0; step < 8; step++) {
        scene_step(world, 1);
        scree_event events[16];
        size_t count = scree_world_read_events(world, events, 16);
        for (size_t i = 0; i < count && i < 16; i++)
            result = result * 31 + events[i].joint.id;
        breaks += count;
    }
    assert_above(breaks, 50);
    assert_that(scree_world_list_joints(world, NULL, 0) + breaks == (size_t)2 * SIDE * (SIDE - 1));
    assert_above(scree_world_stats(world).block_count, 4);
    assert_below(worst_error(world), 0.05); /* m: a tenth of the mesh, in mid-toss */
    result ^= scree_world_hash(world);
    scree_world_destroy(world);
    return result;
}

static void net_gives_the_same_bits_on_any_threads_and_simd_path(void **state)
{
    (void)state;
    uint64_t expected = toss_net(1);
    assert_that(toss_net(2) == expected);
    assert_that(toss_net(7) == expected);
    setenv("SCREE_SIMD", "baseline", 1);
    uint64_t plain = toss_net(3);
    unsetenv("SCREE_SIMD");
    assert_that(plain == expected);
}

/* Balls welded around a hub that hangs from the world. In the last quarter of the steps all must be
 * at rest, and no joint open by more than the tolerance. */
static void load_hub(int count, double radius, double mass_in_balls, int steps)
{
    test_context("%d balls on a hub of radius %g and mass %g", count, radius, mass_in_balls);
    scree_world *world = scene_create();
    scree_body_def def = scene_ball(world, radius);
    def.material.density = (float)(1000 * mass_in_balls * pow(0.1 / radius, 3));
    def.mask = 0;
    scree_body hub = scene_add(world, def, origin);
    scree_joint hook = rig_pin(world, THE_WORLD, hub, origin);
    double weight = rig_weight(world, hub);
    def = scene_ball(world, 0.1);
    def.mask = 0;
    scree_body ball = {0};
    scree_joint *welds = calloc((size_t)count, sizeof *welds);
    for (int i = 0; i < count; i++) {
        double angle = 2 * M_PI * i / count;
        vector place = {radius * cos(angle), -0.3 * (i % 50) * (count > 1000), radius * sin(angle)};
        ball = scene_add(world, def, place);
        welds[i] = rig_add(world, rig_def(world, SCREE_JOINT_WELD, hub, ball, place, UNTURNED));
        weight += rig_weight(world, ball);
    }
    scene_step(world, steps - steps / 4);
    for (int step = 0; step < steps / 4; step++) {
        scene_step(world, 1);
        assert_near(rig_force(world, hook).y, weight, 0.01 * weight);
        assert_below(joint_error(world, hook), TOLERANCE * 2 * radius);
        for (int i = 0; i < count; i++)
            assert_below(joint_error(world, welds[i]), TOLERANCE * 0.2);
        assert_below(scene_read(world, ball).speed, 0.01);
    }
    free(welds);
    assert_ok(scree_body_destroy(world, hub));
    assert_that(scree_world_list_joints(world, NULL, 0) == 0);
    scree_world_destroy(world);
}

static void hub_carries_thousands_of_joints(void **state)
{
    (void)state;
    load_hub(2000, 10, 2000, 40);
}

static void hub_lighter_than_its_load_comes_to_rest(void **state)
{
    (void)state;
    load_hub(3, 0.3, 0.2, 120);
    load_hub(8, 0.3, 0.3, 120);
    load_hub(40, 0.3, 1, 240);
}

enum { LIMBS = 10 };

/* A torso, a head, and four limbs of two parts each, all upright. No part is longer or thicker than
 * its parent. */
static const struct {
    int parent;
    double x, top, length, radius;
} plan[LIMBS] = {{-1, 0, 0.6, 0.6, 0.15},     {0, 0, 0.85, 0.25, 0.1},
                 {0, -0.22, 0.55, 0.3, 0.05}, {2, -0.22, 0.25, 0.3, 0.04},
                 {0, 0.22, 0.55, 0.3, 0.05},  {4, 0.22, 0.25, 0.3, 0.04},
                 {0, -0.1, 0, 0.45, 0.07},    {6, -0.1, -0.45, 0.45, 0.05},
                 {0, 0.1, 0, 0.45, 0.07},     {8, 0.1, -0.45, 0.45, 0.05}};

/* A joint's user data is the index of its child in the plan. */
static void add_ragdoll(scree_world *world, vector at, test_random *random, scree_body *parts)
{
    for (int i = 0; i < LIMBS; i++) {
        scree_body_def def =
            scene_capsule(world, plan[i].radius, plan[i].length / 2 - plan[i].radius);
        def.linear_velocity = random_in_cube(random, 3);
        def.linear_velocity.z -= (float)(3 * at.z);
        def.angular_damping = 3;
        parts[i] = scene_add(
            world, def, vector_add(at, (vector){plan[i].x, plan[i].top - plan[i].length / 2, 0}));
        if (i == 0)
            continue;
        bool hinge = plan[i].parent > 0;
        vector pivot = vector_add(at, (vector){plan[i].x, i == 1 ? 0.6 : plan[i].top, 0});
        scree_joint_def joint =
            rig_def(world, hinge ? SCREE_JOINT_HINGE : SCREE_JOINT_BALL, parts[plan[i].parent],
                    parts[i], pivot, hinge ? UNTURNED : X_TO_Y);
        joint.limit = (scree_joint_limit){true, 0, hinge ? 2.3f : 1};
        joint.twist = (scree_joint_limit){!hinge, -0.4f, 0.4f};
        joint.user_data = (uint64_t)i;
        rig_add(world, joint);
    }
}

static void assert_within_limits(const scree_world *world, scree_joint joint, double tolerance)
{
    scree_joint_def def = scree_joint_read_def(world, joint);
    scree_joint_limit twist = def.type == SCREE_JOINT_HINGE ? def.limit : def.twist;
    rig_reading now = rig_read(world, joint);
    assert_between(now.twist, twist.lower - tolerance, twist.upper + tolerance);
    assert_below(now.swing, (def.type == SCREE_JOINT_HINGE ? 0 : def.limit.upper) + tolerance);
}

static void heap_of_ragdolls_stays_whole_and_falls_asleep(void **state)
{
    (void)state;
    enum { DOLLS = 6, JOINTS = DOLLS * (LIMBS - 1) };
    test_context("%d ragdolls", DOLLS);
    scree_world *world = scene_create_from(scree_world_def_default());
    scene_add_ground(world);
    test_random random = {5};
    scree_body parts[DOLLS][LIMBS];
    for (int i = 0; i < DOLLS; i++)
        add_ragdoll(world, (vector){0, 1 + 0.2 * i, 0.32 * i}, &random, parts[i]);
    scree_joint joints[JOINTS];
    assert_that(scree_world_list_joints(world, joints, JOINTS) == JOINTS);
    int steps = 0;
    double widest = 0; /* in links */
    do {
        scene_step(world, 1);
        for (int i = 0; i < JOINTS; i++) {
            double link = plan[scree_joint_read_def(world, joints[i]).user_data].length;
            widest = fmax(widest, joint_error(world, joints[i]) / link);
        }
        assert_below(++steps, 20 * STEPS_PER_SECOND);
    } while (scree_world_stats(world).awake_count > 0);
    assert_below(widest, LINKAGE_GAP);
    for (int i = 0; i < JOINTS; i++) {
        double thickness = 2 * plan[scree_joint_read_def(world, joints[i]).user_data].radius;
        assert_below(joint_error(world, joints[i]) / thickness, TOLERANCE);
        assert_within_limits(world, joints[i], DEGREE);
    }
    for (int i = 0; i < DOLLS; i++)
        assert_between(scene_read(world, parts[i][0]).position.y, 0.1, 1.5);
    scree_world_destroy(world);
}

static scree_world *create_planar(void)
{
    scree_world_def def = scene_def();
    def.planar = true;
    return scene_create_from(def);
}

static void planar_crank_drives_its_piston(void **state)
{
    (void)state;
    const double throw = 0.3;
    const double rod_length = 1;
    test_context("a slider-crank");
    scree_world *world = create_planar();
    scree_body crank = scene_add(world, scene_ball(world, 0.2), origin);
    scree_body rod =
        scene_add(world, scene_box(world, (vector){0.5, 0.03, 0.03}), (vector){0.8, 0, 0});
    scree_body piston = scene_add(world, scene_cube(world, 0.1), (vector){1.3, 0, 0});
    scree_joint_def axle = rig_def(world, SCREE_JOINT_HINGE, THE_WORLD, crank, origin, X_TO_Z);
    axle.motor = (scree_joint_motor){true, 5, 1e4f};
    scree_joint driven = rig_add(world, axle);
    rig_add(world, rig_def(world, SCREE_JOINT_HINGE, crank, rod, (vector){throw, 0, 0}, X_TO_Z));
    rig_pin(world, rod, piston, (vector){1.3, 0, 0});
    rig_add(world, rig_def(world, SCREE_JOINT_SLIDER, THE_WORLD, piston, (vector){1.3, 0, 0},
                           rotation_about((vector){1, 0, 0}, M_PI / 4)));
    for (int step = 0; step < 2 * STEPS_PER_SECOND; step++) {
        scene_step(world, 1);
        double angle = rig_read(world, driven).twist;
        double x = throw *cos(angle) + sqrt(pow(rod_length, 2) - pow(throw *sin(angle), 2));
        assert_below(vector_distance(scene_read(world, piston).position, (vector){x, 0, 0}), 0.002);
    }
    assert_near(scene_read(world, crank).spin.z, 5, 0.05);
    scree_world_destroy(world);
}

/* Their frames are turned every way, so many of their axes point out of the plane. A tilted
 * slider cannot keep to its rail. */
static void planar_joints_never_leave_the_plane(void **state)
{
    (void)state;
    enum { COUNT = 100 };
    scree_world *world = create_planar();
    test_random random = {7};
    scree_body_def def = scene_cube(world, 0.1);
    scree_body bodies[COUNT];
    scree_joint joints[COUNT];
    for (int i = 0; i < COUNT; i++) {
        bodies[i] = scene_add(world, def, (vector){0.5 * i, 0, 0.01 * i});
        def.type = i % 5 == 4 ? SCREE_STATIC : SCREE_DYNAMIC;
        if (i > 0) {
            scree_joint_def joint = random_joint(world, &random, bodies[i - 1], bodies[i]);
            joint.limit.enabled |= joint.type == SCREE_JOINT_SLIDER;
            joints[i] = rig_add(world, joint);
        }
    }
    scene_step(world, 2 * STEPS_PER_SECOND);
    for (int i = 0; i < COUNT; i++) {
        test_context("body %d", i);
        body_state body = scene_read(world, bodies[i]);
        assert_that(body.position.z == 0.01 * i && body.rotation.x == 0 && body.rotation.y == 0);
        assert_below(body.speed, 10);
        if (i > 0 && scree_joint_read_def(world, joints[i]).type != SCREE_JOINT_SLIDER)
            assert_below(joint_error(world, joints[i]), 0.002);
    }
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(net_gives_the_same_bits_on_any_threads_and_simd_path),
        cmocka_unit_test(hub_carries_thousands_of_joints),
        cmocka_unit_test(hub_lighter_than_its_load_comes_to_rest),
        cmocka_unit_test(heap_of_ragdolls_stays_whole_and_falls_asleep),
        cmocka_unit_test(planar_crank_drives_its_piston),
        cmocka_unit_test(planar_joints_never_leave_the_plane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
