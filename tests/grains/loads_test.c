/* Loads against statics, and against the changes of momentum that they caused. */
#include "grains/grains.h"
#include "support/sheet.h"

static scree_load loads[MOST_GRAINS];

static void a_stack_loads_its_floor_awake_or_asleep(void **state)
{
    (void)state;
    for (int sleeping = 0; sleeping < 2; sleeping++) {
        test_context("sleeping %d", sleeping);
        scree_world_def def = scene_def();
        def.sleeping = sleeping;
        scree_world *world = scene_create_from(def);
        scree_body floor = scene_add_static(world, scene_body(sheet_create(world, 20, 20, 0.4)),
                                            (vector){0, 0, 0});
        scree_body lower = scene_add(world, scene_cube(world, 0.5), (vector){2, 0.5, -1});
        scene_add(world, scene_cube(world, 0.5), (vector){2.25, 1.5, -1});
        assert_near(load_on(world, floor).contact_count, 0, 0);
        scene_step(world, 120);
        assert_that(scree_body_is_awake(world, lower) == !sleeping);
        const double weight = 1000 * GRAVITY;
        scree_load load = load_on(world, floor);
        assert_near(load.force.y / weight, -2, 0.02);
        assert_near(load.torque.z / weight, -4.25, 0.04);
        assert_near(load.torque.x / weight, -2, 0.02);
        assert_near(load.contact_count, 1, 0);
        load = load_on(world, lower);
        assert_near(load.force.y / weight, 1, 0.01);
        assert_near(vector_length(vector_from(load.torque)) / weight, 0, 0.01);
        assert_near(load.virial[1] / weight, -1.5, 0.015);
        assert_near(load.contact_count, 2, 0);
        scree_world_destroy(world);
    }
}

/* Friction, rolling resistance and twist each slow the body, which lands as it starts. */
static void torque_explains_each_change_of_spin(void **state)
{
    (void)state;
    for (int trial = 0; trial < 4; trial++) {
        scene_form form = trial == 1 ? SCENE_CUBE : SCENE_BALL;
        scree_world *world = scene_create();
        scree_body_def def = scene_ball_or_cube(world, form, 0.5);
        def.material.rolling_resistance = trial % 2 == 0 ? 0.1F : 0;
        scree_body_def base =
            trial < 2 ? scene_box(world, (vector){9, 9, 9}) : scene_ball(world, 9);
        base.gravity_scale = 0;
        scene_add(world, base, (vector){0, -9, 0});
        def.linear_velocity.x = form == SCENE_BALL ? 1 : 0;
        def.angular_velocity = (scree_vec3){form == SCENE_BALL ? 2 : 0, 3, 0};
        scree_body body = scene_add(world, def, (vector){0, 0.5, 0});
        double mass = scree_body_mass(world, body);
        double moment = mass * (form == SCENE_BALL ? 0.1 : 1.0 / 6);
        double most = 0.5 * 0.5 * mass * GRAVITY;
        for (int step = 0; step < 30; step++) {
            test_context("trial %d, step %d", trial, step);
            vector before = scene_read(world, body).spin;
            scene_step(world, 1);
            vector change = vector_add(scene_read(world, body).spin, vector_scale(before, -1));
            assert_near(vector_distance(vector_from(load_on(world, body).torque),
                                        vector_scale(change, moment / TIME_STEP)),
                        0, 0.02 * most);
        }
        scree_world_destroy(world);
    }
}

/* A closed tube about Z, with flat sides that the bed cannot slide on. */
static scree_shape make_drum(scree_world *world, double radius, double half_length)
{
    enum { SIDES = 12 };
    scree_vec3 corners[2 * SIDES + 2];
    uint32_t indices[12 * SIDES];
    for (uint32_t end = 0; end < 2; end++) {
        double z = end ? half_length : -half_length;
        corners[2 * SIDES + end] = vector_round((vector){0, 0, z});
        for (uint32_t i = 0; i < SIDES; i++) {
            double angle = 2 * M_PI * i / SIDES;
            corners[2 * i + end] =
                vector_round((vector){radius * cos(angle), radius * sin(angle), z});
            uint32_t own = 2 * i + end;
            uint32_t next = (own + 2) % (2 * SIDES);
            const uint32_t two[6] = {own, next, end ? next - 1 : own + 1,
                                     own, next, 2 * SIDES + end};
            memcpy(&indices[6 * own], two, sizeof two);
        }
    }
    return scree_shape_create_mesh(world, corners, 2 * SIDES + 2, indices, 4 * SIDES);
}

/* The drum's torque holds up the bed's weight, and makes what change there is in its spin. At this
 * speed, arms as they are after the step would be several per cent out. */
static void a_drum_lifts_its_bed_with_a_torque_of_weight_times_arm(void **state)
{
    (void)state;
    enum { COUNT = 300, STEPS = 240 };
    for (int rolling = 0; rolling < 2; rolling++) {
        test_context("rolling resistance %d", rolling);
        scree_world *world = scene_create();
        scree_body_def def = scene_body(make_drum(world, 1, 0.4));
        def.type = SCREE_KINEMATIC;
        def.angular_velocity.z = 1.2F;
        scree_body drum = scene_add(world, def, (vector){0, 0, 0});
        def = scene_ball(world, 0.06);
        def.material.rolling_resistance = rolling ? 0.2F : 0;
        assert_near(fill_with(world, def, COUNT, box_about_origin(0.65, 0.65, 0.4)), COUNT, 0);
        double mass = scree_body_mass(world, grains[0]);
        scene_step(world, 120);
        double torque = 0;
        double needed = 0;
        for (int step = 0; step <= STEPS; step++) {
            for (size_t i = 0; i < COUNT; i++) {
                body_state now = scene_read(world, grains[i]);
                double spin =
                    vector_cross(now.position, now.velocity).z + 0.4 * 0.06 * 0.06 * now.spin.z;
                needed += step < STEPS ? mass * GRAVITY * now.position.x : mass * spin / TIME_STEP;
                needed -= step == 0 ? mass * spin / TIME_STEP : 0;
            }
            scene_step(world, 1);
            torque -= step < STEPS ? load_on(world, drum).torque.z : 0;
        }
        assert_above(needed / (STEPS * COUNT * mass * GRAVITY), 0.1);
        assert_near(torque / needed, 1, 0.01);
        scree_world_destroy(world);
    }
}

/* At rest, the sum of yy is minus the weights times their heights, and that of xx is what the walls
 * push with times their distance. */
static void the_virial_of_a_bed_is_that_of_its_weight_and_walls(void **state)
{
    (void)state;
    enum { COUNT = 400 };
    scree_world *world = scene_create();
    scree_body walls[5];
    scree_body_def wall = scene_body(scree_shape_create_plane(world));
    wall.material.friction = 0;
    for (int i = 0; i < 5; i++) {
        double side = i == 4 ? 0 : i % 2 ? 1 : -1;
        wall.rotation =
            rotation_about(i < 2 ? (vector){0, 0, 1} : (vector){-1, 0, 0}, side * M_PI / 2);
        walls[i] =
            scene_add_static(world, wall, i < 2 ? (vector){side, 0, 0} : (vector){0, 0, side});
    }
    define_mixture(world, COUNT, 0.4);
    scree_aabb region = {{-1, 0, -1}, {1, 3, 1}};
    assert_near(scree_bodies_fill(world, defs, COUNT, region, 2, grains), COUNT, 0);
    scene_step(world, 240);
    assert_ok(scree_bodies_read_loads(world, grains, COUNT, loads));
    double sums[6] = {0};
    double lifted = 0;
    for (size_t i = 0; i < COUNT; i++) {
        lifted +=
            scree_body_mass(world, grains[i]) * GRAVITY * scene_read(world, grains[i]).position.y;
        for (int k = 0; k < 6; k++)
            sums[k] += loads[i].virial[k];
        scree_contact points[128];
        size_t count = scree_body_read_contacts(world, grains[i], points, 128);
        size_t partners = 0;
        for (size_t k = 0; k < count; k++)
            partners += k == 0 || points[k].a.id != points[k - 1].a.id;
        assert_near(loads[i].contact_count, partners, 0);
    }
    double across = load_on(world, walls[1]).force.x - load_on(world, walls[0]).force.x;
    assert_near(sums[1] / lifted, -1, 0.02);
    assert_near(sums[0] / across, -1, 0.02);
    scree_world_destroy(world);
}

/* The floor has too many contacts for one job. */
static void loads_have_the_same_bits_however_they_are_read(void **state)
{
    (void)state;
    enum { COUNT = 2500 };
    scree_world *world = scene_create();
    scree_aabb layer = {{-9, 0, -9}, {9, 0.25, 9}};
    assert_near(fill_with(world, scene_ball(world, 0.1), COUNT, layer), COUNT, 0);
    grains[COUNT] = scene_add_ground(world);
    scene_step(world, 15);
    assert_ok(scree_world_set_threads(world, 1));
    scree_load first[2] = {load_on(world, grains[7]), load_on(world, grains[COUNT])};
    assert_near(first[1].contact_count, COUNT, 0);
    assert_ok(scree_world_set_threads(world, 3));
    assert_ok(scree_bodies_read_loads(world, grains, COUNT + 1, loads));
    assert_memory_equal(&first[0], &loads[7], sizeof *loads);
    assert_memory_equal(&first[1], &loads[COUNT], sizeof *loads);

    assert_refused(scree_bodies_read_loads(world, grains, 1, NULL), SCREE_INVALID_ARGUMENT, "out");
    assert_ok(scree_body_destroy(world, grains[7]));
    assert_refused(scree_bodies_read_loads(world, grains, 9, loads), SCREE_INVALID_HANDLE, "7");
    assert_near(load_on(world, grains[COUNT]).contact_count, COUNT - 1, 0);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stack_loads_its_floor_awake_or_asleep),
        cmocka_unit_test(torque_explains_each_change_of_spin),
        cmocka_unit_test(a_drum_lifts_its_bed_with_a_torque_of_weight_times_arm),
        cmocka_unit_test(the_virial_of_a_bed_is_that_of_its_weight_and_walls),
        cmocka_unit_test(loads_have_the_same_bits_however_they_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
