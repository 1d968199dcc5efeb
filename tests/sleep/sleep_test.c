/* What falls asleep, and what wakes it. */
#include "support/scene.h"

enum { HEIGHT = 5 };
static const scree_vec3 zero = {0, 0, 0};
static const scree_quat upright = {0, 0, 0, 1};

/* Two sleeping stacks of 1 m cubes, each on a base of its own. */
typedef struct yard {
    scree_world *world;
    scree_body base, cubes[HEIGHT], bystander;
} yard;

static scree_world *create_world(bool weightless)
{
    scree_world_def def = weightless ? scene_weightless_def() : scene_def();
    def.sleeping = true;
    return scene_create_from(def);
}

static yard create_yard(scree_body_type base_type)
{
    yard made = {.world = create_world(false)};
    scree_body_def base = scene_box(made.world, (vector){2, 0.5, 2});
    scene_add_static(made.world, base, (vector){20, -0.5, 0});
    base.type = base_type;
    made.base = scene_add(made.world, base, (vector){0, -0.5, 0});
    scree_body_def cube = scene_cube(made.world, 0.5);
    for (int level = 0; level < HEIGHT; level++) {
        made.cubes[level] = scene_add(made.world, cube, (vector){0, level + 0.5, 0});
        made.bystander = scene_add(made.world, cube, (vector){20, level + 0.5, 0});
    }
    scene_step(made.world, 3 * STEPS_PER_SECOND);
    assert_near(scree_world_stats(made.world).awake_count, 0, 0);
    return made;
}

static void sleepers_are_still_and_cost_no_pairs(void **state)
{
    (void)state;
    yard own = create_yard(SCREE_STATIC);
    body_state before = scene_read(own.world, own.cubes[HEIGHT - 1]);
    scene_step(own.world, 10);
    body_state after = scene_read(own.world, own.cubes[HEIGHT - 1]);
    assert_near(vector_distance(before.position, after.position) + after.speed, 0, 0);
    assert_near(scree_world_stats(own.world).pair_count, 0, 0);
    scree_world_destroy(own.world);
}

static void stillness_is_relative_to_size(void **state)
{
    (void)state;
    scree_world *world = create_world(true);
    scree_body_def def = scene_ball(world, 1);
    def.linear_velocity.x = 0.01F;
    scree_body boulder = scene_add(world, def, (vector){0, 0, 0});
    def.scale = 0.002F;
    scree_body grain = scene_add(world, def, (vector){0, 5, 0});
    def.linear_velocity.x = 0.00002F;
    scree_body slow_grain = scene_add(world, def, (vector){0, 6, 0});
    def.angular_velocity.y = 1;
    scree_body spinning_grain = scene_add(world, def, (vector){0, 7, 0});
    scene_step(world, 2 * STEPS_PER_SECOND);
    assert_that(!scree_body_is_awake(world, boulder) && !scree_body_is_awake(world, slow_grain));
    assert_that(scree_body_is_awake(world, grain) && scree_body_is_awake(world, spinning_grain));
    scree_world_destroy(world);
}

static void stacks_of_every_size_fall_asleep(void **state)
{
    (void)state;
    const double halves[] = {0.01, 0.1, 1, 10};
    for (int i = 0; i < 4; i++) {
        test_context("half extent %g", halves[i]);
        scree_world *world = create_world(false);
        scene_add_ground(world);
        scree_body_def cube = scene_cube(world, halves[i]);
        for (int level = 0; level < 3; level++)
            scene_add(world, cube, (vector){0, (2 * level + 1) * halves[i], 0});
        scene_step(world, 4 * STEPS_PER_SECOND);
        assert_near(scree_world_stats(world).awake_count, 0, 0);
        scree_world_destroy(world);
    }
}

typedef enum nudge {
    NUDGE_TOUCH,
    NUDGE_KINEMATIC_TOUCH,
    NUDGE_FORCE,
    NUDGE_IMPULSE,
    NUDGE_VELOCITY,
    NUDGE_POSE,
    NUDGE_TYPE,
    NUDGE_DESTROY,
    NUDGE_NEW_WALL,
    NUDGE_COUNT
} nudge;

static void apply(const yard *own, nudge kind)
{
    scree_world *world = own->world;
    scree_body top = own->cubes[HEIGHT - 1];
    scree_pose pose = scree_body_pose(world, top);
    scree_body_def ball = scene_ball(world, 0.1);
    ball.linear_velocity.x = 6;
    ball.type = kind == NUDGE_TOUCH ? SCREE_DYNAMIC : SCREE_KINEMATIC;
    if (kind == NUDGE_TOUCH || kind == NUDGE_KINEMATIC_TOUCH)
        scene_add(world, ball, (vector){-0.65, pose.position.y, 0});
    else if (kind == NUDGE_NEW_WALL)
        scene_add_static(world, ball, (vector){-0.59, pose.position.y, 0});
    else if (kind == NUDGE_FORCE)
        assert_ok(scree_body_apply_force(world, top, (scree_vec3){1, 0, 0}, pose.position));
    else if (kind == NUDGE_IMPULSE)
        assert_ok(scree_body_apply_impulse(world, top, (scree_vec3){1, 0, 0}, pose.position));
    else if (kind == NUDGE_VELOCITY)
        assert_ok(scree_body_set_velocity(world, top, (scree_vec3){0.1F, 0, 0}, zero));
    else if (kind == NUDGE_POSE)
        assert_ok(scree_body_set_pose(world, top, (scree_pose){{0, 30, 0}, upright}));
    else if (kind == NUDGE_TYPE)
        assert_ok(scree_body_set_type(world, top, SCREE_STATIC));
    else
        assert_ok(scree_body_destroy(world, top));
}

static void a_nudge_wakes_its_whole_island_and_no_other(void **state)
{
    (void)state;
    for (int kind = 0; kind < NUDGE_COUNT; kind++) {
        test_context("nudge %d", kind);
        yard own = create_yard(SCREE_STATIC);
        apply(&own, (nudge)kind);
        scene_step(own.world, 1);
        for (int level = 0; level < HEIGHT - 1; level++)
            assert_that(scree_body_is_awake(own.world, own.cubes[level]));
        assert_that(!scree_body_is_awake(own.world, own.bystander));
        scree_world_destroy(own.world);
    }
}

static void a_struck_sleeper_moves_in_the_same_step(void **state)
{
    (void)state;
    scree_world *world = create_world(true);
    scree_body_def def = scene_ball(world, 0.1);
    def.material.restitution = 1;
    scree_body sleeper = scene_add(world, def, (vector){0, 0, 0});
    scene_step(world, STEPS_PER_SECOND);
    assert_that(!scree_body_is_awake(world, sleeper));
    def.linear_velocity.x = 300;
    scene_add(world, def, (vector){-2, 0, 0});
    scene_step(world, 1);
    assert_near(scene_read(world, sleeper).velocity.x, 300, 3);
    scree_world_destroy(world);
}

static void only_a_change_of_gravity_wakes_everything(void **state)
{
    (void)state;
    yard own = create_yard(SCREE_STATIC);
    assert_ok(scree_world_set_gravity(own.world, scene_def().gravity));
    scene_step(own.world, 1);
    assert_near(scree_world_stats(own.world).awake_count, 0, 0);
    assert_ok(scree_world_set_gravity(own.world, (scree_vec3){0, 5, 0}));
    scene_step(own.world, STEPS_PER_SECOND);
    assert_near(scene_read(own.world, own.bystander).velocity.y, 5, 0.1);
    assert_near(scree_world_stats(own.world).awake_count, 2 * HEIGHT, 0);
    scree_world_destroy(own.world);
}

static void a_stack_falls_when_its_support_leaves(void **state)
{
    (void)state;
    for (int way = 0; way < 6; way++) {
        test_context("way %d", way);
        yard own = create_yard(SCREE_KINEMATIC);
        scree_world *world = own.world;
        if (way == 0)
            assert_ok(scree_body_destroy(world, own.base));
        else if (way == 1)
            assert_ok(scree_body_destroy(world, own.cubes[0]));
        else if (way == 2)
            assert_ok(scree_body_set_pose(world, own.base, (scree_pose){{0, -50, 0}, upright}));
        else if (way == 3)
            assert_ok(scree_body_set_type(world, own.base, SCREE_DYNAMIC));
        else
            assert_ok(scree_body_set_velocity(world, own.base,
                                              (scree_vec3){0, way == 4 ? -5 : -500, 0}, zero));
        scene_step(world, 20);
        assert_near(scene_read(world, own.cubes[HEIGHT - 1]).velocity.y, -GRAVITY / 3, 0.1);
        scree_world_destroy(world);
    }
}

static void a_stack_does_not_sag_as_it_wakes(void **state)
{
    (void)state;
    yard own = create_yard(SCREE_STATIC);
    scree_body top = own.cubes[HEIGHT - 1];
    double height = scene_read(own.world, top).position.y;
    assert_ok(scree_body_set_velocity(own.world, own.cubes[0], zero, zero));
    for (int step = 0; step < 20; step++) {
        scene_step(own.world, 1);
        assert_that(scree_body_is_awake(own.world, top));
        assert_near(scene_read(own.world, top).position.y, height, 1e-4);
        assert_below(scene_read(own.world, top).speed, 0.002);
    }
    scene_step(own.world, STEPS_PER_SECOND);
    assert_that(!scree_body_is_awake(own.world, top));
    scree_world_destroy(own.world);
}

static void a_rider_on_a_creeping_platform_stays_awake(void **state)
{
    (void)state;
    yard own = create_yard(SCREE_KINEMATIC);
    assert_ok(scree_body_set_velocity(own.world, own.base, (scree_vec3){0.01F, 0, 0}, zero));
    scene_step(own.world, 3 * STEPS_PER_SECOND);
    assert_near(scene_read(own.world, own.cubes[0]).position.x, 0.03, 0.001);
    scree_world_destroy(own.world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sleepers_are_still_and_cost_no_pairs),
        cmocka_unit_test(stillness_is_relative_to_size),
        cmocka_unit_test(stacks_of_every_size_fall_asleep),
        cmocka_unit_test(a_nudge_wakes_its_whole_island_and_no_other),
        cmocka_unit_test(a_struck_sleeper_moves_in_the_same_step),
        cmocka_unit_test(only_a_change_of_gravity_wakes_everything),
        cmocka_unit_test(a_stack_falls_when_its_support_leaves),
        cmocka_unit_test(a_stack_does_not_sag_as_it_wakes),
        cmocka_unit_test(a_rider_on_a_creeping_platform_stays_awake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
