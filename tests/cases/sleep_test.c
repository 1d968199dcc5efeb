/* Sleeping bodies do not hover. */
#include "support/scene.h"

static void take_support(bool destroy)
{
    test_context("the ground %s", destroy ? "destroyed" : "moved");
    scree_world *world = scene_create_from(scree_world_def_default());
    scree_body ground = scene_add_ground(world);
    scree_body_def def = scene_cube(world, 0.5);
    scree_body top = {0};
    for (int level = 0; level < 5; level++)
        top = scene_add(world, def, (vector){0, level + 0.5, 0});
    scene_step(world, 5 * STEPS_PER_SECOND);
    assert_that(!scree_body_is_awake(world, top));
    double height = scene_read(world, top).position.y;

    if (destroy)
        assert_ok(scree_body_destroy(world, ground));
    else
        assert_ok(scree_body_set_pose(world, ground, (scree_pose){{0, -100, 0}, {0, 0, 0, 1}}));
    scene_step(world, STEPS_PER_SECOND / 2);
    assert_near((height - scene_read(world, top).position.y) / 1.23, 1, 0.05);
    scree_world_destroy(world);
}

static void support_gone(void **state)
{
    (void)state;
    take_support(true);
    take_support(false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(support_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
