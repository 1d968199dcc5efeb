/* Static, kinematic and dynamic bodies, and changes between them. */
#include "support/refusal.h"
#include "support/scene.h"

static void change_type(scree_body_type from, scree_body_type to)
{
    test_context("from type %d to %d", (int)from, (int)to);
    scree_world *world = scene_create();
    /* A corner of a cube: its centre of mass is off its origin. */
    const scree_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    scree_body_def def = scene_body(scree_shape_create_hull(world, corners, 4));
    def.type = from;
    def.linear_velocity.x = 2;
    scree_body body = scene_add(world, def, (vector){1, 2, 3});
    scene_step(world, 3);
    body_state before = scene_read(world, body);

    assert_ok(scree_body_set_type(world, body, to));
    assert_near(vector_distance(scene_read(world, body).position, before.position), 0, 1e-6);
    assert_near(scree_body_mass(world, body), to == SCREE_DYNAMIC ? 1000.0 / 6 : 0, 0.01);
    assert_that(scree_body_is_awake(world, body) ==
                (to == SCREE_DYNAMIC || (to == SCREE_KINEMATIC && from != SCREE_STATIC)));
    scene_step(world, STEPS_PER_SECOND);
    vector velocity = vector_scale(before.velocity, to != SCREE_STATIC);
    velocity.y -= to == SCREE_DYNAMIC ? GRAVITY : 0;
    body_state after = scene_read(world, body);
    assert_near(vector_distance(after.velocity, velocity), 0, 0.001);
    assert_near(after.position.x - before.position.x, velocity.x, 0.001);
    scree_world_destroy(world);
}

static void a_body_changes_between_all_types_in_place(void **state)
{
    (void)state;
    for (int from = 0; from < 3; from++)
        for (int to = 0; to < 3; to++)
            change_type((scree_body_type)from, (scree_body_type)to);
}

static void a_stack_stands_while_its_types_change(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body cubes[3];
    for (int level = 0; level < 3; level++)
        cubes[level] = scene_add(world, scene_cube(world, 0.5), (vector){0, level + 0.5, 0});
    for (int change = 0; change < 27; change++) {
        assert_ok(scree_body_set_type(world, cubes[change % 2], (scree_body_type)(change % 3)));
        assert_ok(scree_body_set_velocity(world, cubes[change % 2], (scree_vec3){0, 0, 0},
                                          (scree_vec3){0, 0, 0}));
        scene_step(world, 10);
    }
    assert_near(vector_distance(scene_read(world, cubes[2]).position, (vector){0, 2.5, 0}), 0,
                0.005);
    scree_world_destroy(world);
}

static void a_plane_cannot_become_dynamic(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scree_body plane =
        scene_add_static(world, scene_body(scree_shape_create_plane(world)), (vector){0, 0, 0});
    assert_refused(scree_body_set_type(world, plane, SCREE_DYNAMIC), SCREE_INVALID_ARGUMENT,
                   "plane");
    assert_ok(scree_body_set_type(world, plane, SCREE_KINEMATIC));
    scree_world_destroy(world);
}

static scree_body add_platform(scree_world *world, scree_vec3 linear, scree_vec3 angular)
{
    scree_body_def def = scene_box(world, (vector){5, 0.5, 5});
    def.type = SCREE_KINEMATIC;
    def.linear_velocity = linear;
    def.angular_velocity = angular;
    return scene_add(world, def, (vector){0, -0.5, 0});
}

static void a_platform_carries_its_load(void **state)
{
    (void)state;
    const scree_vec3 velocities[] = {{1, 0, 0}, {0, 2, 0}, {0, -1, 0}, {0.5F, 0.5F, -0.5F}};
    for (int i = 0; i < 4; i++) {
        test_context("velocity %d", i);
        scree_world *world = scene_create();
        scree_body platform = add_platform(world, velocities[i], (scree_vec3){0, 0, 0});
        scree_body load = scene_add(world, scene_cube(world, 0.5), (vector){0, 0.5, 0});
        scene_step(world, 2 * STEPS_PER_SECOND);
        body_state carried = scene_read(world, load);
        assert_near(vector_distance(carried.velocity, vector_from(velocities[i])), 0, 0.002);
        assert_near(carried.position.y - scene_read(world, platform).position.y, 1, 0.001);
        assert_near(scene_read(world, platform).position.x, 2 * velocities[i].x, 1e-5);
        scree_world_destroy(world);
    }
}

static void a_turntable_carries_its_load_round(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    add_platform(world, (scree_vec3){0, 0, 0}, (scree_vec3){0, 1, 0});
    scree_body_def def = scene_cube(world, 0.25);
    def.linear_velocity.z = -2;
    def.angular_velocity.y = 1;
    scree_body load = scene_add(world, def, (vector){2, 0.25, 0});
    scene_step(world, 3 * STEPS_PER_SECOND);
    assert_near(
        vector_distance(scene_read(world, load).position, (vector){2 * cos(3), 0.25, -2 * sin(3)}),
        0, 0.06);
    scree_world_destroy(world);
}

static void a_ram_pushes_a_row_and_is_not_slowed(void **state)
{
    (void)state;
    scree_world *world = scene_create_from(scree_world_def_default());
    scene_add_ground(world);
    scree_body_def cube = scene_cube(world, 0.5);
    scree_body last = {0};
    for (int i = 0; i < 3; i++)
        last = scene_add(world, cube, (vector){1.2 * i, 0.5, 0});
    cube.type = SCREE_KINEMATIC;
    cube.linear_velocity.x = 1;
    scree_body ram = scene_add(world, cube, (vector){-2, 0.5, 0});
    scene_step(world, 4 * STEPS_PER_SECOND);
    assert_near(scene_read(world, ram).position.x, 2, 1e-5);
    assert_near(scene_read(world, last).position.x, 5, 0.01);
    scree_world_destroy(world);
}

static void bodies_that_cannot_be_pushed_form_no_pairs(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scree_body_def def = scene_cube(world, 1);
    def.linear_velocity.x = 1;
    for (int i = 0; i < 20; i++) {
        def.type = i % 2 ? SCREE_STATIC : SCREE_KINEMATIC;
        scene_add(world, def, (vector){0.01 * i, 0, 0});
    }
    scene_step(world, 2);
    assert_near(scree_world_stats(world).pair_count, 0, 0);
    scree_world_destroy(world);
}

static void moved_static_bodies_are_met_where_they_are(void **state)
{
    (void)state;
    enum { COUNT = 300 };
    scree_world *world = scene_create();
    scree_body_def tile = scene_cube(world, 0.5);
    scree_body_def def = scene_ball(world, 0.25);
    scree_body tiles[COUNT];
    scree_body balls[COUNT];
    for (int i = 0; i < COUNT; i++) {
        tiles[i] = scene_add_static(world, tile, (vector){2 * i, -0.5, 0});
        balls[i] = scene_add(world, def, (vector){2 * i, 0.25, 0});
    }
    for (int i = 0; i < COUNT; i += 3) {
        assert_ok(
            scree_body_set_pose(world, tiles[i], (scree_pose){{2 * i, -1.5, 0}, {0, 0, 0, 1}}));
        scene_step(world, 1);
    }
    scene_step(world, STEPS_PER_SECOND);
    for (int i = 0; i < COUNT; i++)
        assert_near(scene_read(world, balls[i]).position.y, i % 3 ? 0.25 : -0.75, 0.001);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_changes_between_all_types_in_place),
        cmocka_unit_test(a_stack_stands_while_its_types_change),
        cmocka_unit_test(a_plane_cannot_become_dynamic),
        cmocka_unit_test(a_platform_carries_its_load),
        cmocka_unit_test(a_turntable_carries_its_load_round),
        cmocka_unit_test(a_ram_pushes_a_row_and_is_not_slowed),
        cmocka_unit_test(bodies_that_cannot_be_pushed_form_no_pairs),
        cmocka_unit_test(moved_static_bodies_are_met_where_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
