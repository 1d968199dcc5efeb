/* Steps of changing length leave what is at rest where it is. */
#include "support/scene.h"

/* Each builds a scene, and returns the body that would move most. */
typedef scree_body (*builder)(scree_world *world);

static scree_body add_stack(scree_world *world)
{
    scene_add_ground(world);
    scree_body_def def = scene_cube(world, 0.5);
    scree_body top = {0};
    for (int level = 0; level < 5; level++)
        top = scene_add(world, def, (vector){0, level + 0.5, 0});
    return top;
}

static scree_body add_chain(scree_world *world)
{
    const double pitch = 0.3;
    scree_body_def def = scene_ball(world, 0.1);
    scree_joint_def joint = scree_joint_def_default();
    joint.frame_b.position.y = pitch;
    for (int link = 1; link <= 10; link++) {
        joint.type = link % 2 ? SCREE_JOINT_BALL : SCREE_JOINT_HINGE;
        joint.a = joint.b;
        joint.b = scene_add(world, def, (vector){0, -pitch * link, 0});
        assert_true(scree_joint_create(world, &joint).id != 0);
    }
    return joint.b;
}

static void interrupt(builder build, float dt, int count)
{
    test_context("%d steps of %g s", count, (double)dt);
    scree_world *world = scene_create();
    scree_body body = build(world);
    scene_step(world, STEPS_PER_SECOND);
    vector place = scene_read(world, body).position;
    for (int step = 0; step < count; step++)
        assert_ok(scree_world_step(world, dt));
    for (int step = 0; step < STEPS_PER_SECOND / 2; step++) {
        scene_step(world, 1);
        assert_below(vector_distance(scene_read(world, body).position, place), 0.02);
    }
    scree_world_destroy(world);
}

static void interrupt_in_every_way(builder build)
{
    const float lengths[] = {1e-9f, 1e-6f, 1e-4f, 2e-3f};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        interrupt(build, lengths[i], 1);
        interrupt(build, lengths[i], 2);
        interrupt(build, lengths[i], 50);
    }
}

static void stack_outlasts_short_steps(void **state)
{
    (void)state;
    interrupt_in_every_way(add_stack);
}

static void chain_outlasts_short_steps(void **state)
{
    (void)state;
    interrupt_in_every_way(add_chain);
}

static void stack_sleeps_under_uneven_steps(void **state)
{
    (void)state;
    const int rates[][2] = {{50, 70}, {60, 120}, {30, 60}};
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++) {
        test_context("steps of 1/%d and 1/%d s in turn", rates[i][0], rates[i][1]);
        scree_world *world = scene_create_from(scree_world_def_default());
        add_stack(world);
        scree_body top = scene_add(world, scene_cube(world, 0.5), (vector){0, 5.5, 0});
        for (int step = 0; step < 10 * STEPS_PER_SECOND; step++)
            assert_ok(scree_world_step(world, 1.0f / (float)rates[i][step % 2]));
        assert_that(!scree_body_is_awake(world, top));
        scree_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stack_outlasts_short_steps),
        cmocka_unit_test(chain_outlasts_short_steps),
        cmocka_unit_test(stack_sleeps_under_uneven_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
