/* Stacks stand still, whether tall or small. */
#include "support/random.h"
#include "support/scene.h"

static void stand_tower(unsigned seed)
{
    enum { HEIGHT = 20 };
    test_random random = {seed};
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body_def def = scene_cube(world, 0.5);
    scree_body top = {0};
    for (int level = 0; level < HEIGHT; level++) {
        scree_vec3 offset = random_in_cube(&random, 1e-3f);
        top = scene_add(world, def, (vector){offset.x, level + 0.5, offset.z});
    }
    /* It lands beside the tower, which shows that the world runs. */
    scree_body witness = scene_add(world, def, (vector){10, 1.5, 0});

    test_context("seed %u", seed);
    scene_step(world, 40 * STEPS_PER_SECOND);
    for (int step = 0; step < 20 * STEPS_PER_SECOND; step++) {
        test_context("seed %u, %g s", seed, 40 + step * TIME_STEP);
        scene_step(world, 1);
        body_state now = scene_read(world, top);
        assert_below(hypot(now.position.x, now.position.z), 0.02);
        assert_below(now.speed, 0.01);
        assert_near(now.position.y, HEIGHT - 0.5, 0.03);
    }
    assert_near(scene_read(world, witness).position.y, 0.5, 0.01);
    scree_world_destroy(world);
}

static void tower(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= 3; seed++)
        stand_tower(seed);
}

static void small_stack(void **state)
{
    (void)state;
    test_context("the top box");
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body_def def = scene_box(world, (vector){0.05, 0.005, 0.02});
    scree_body top = {0};
    for (int level = 0; level < 5; level++)
        top = scene_add(world, def, (vector){0, 0.055 + 0.015 * level, 0});

    scene_step(world, 3 * STEPS_PER_SECOND);
    body_state end = scene_read(world, top);
    assert_near(end.position.y, 0.045, 1e-3);
    assert_below(vector_distance(end.position, (vector){0, 0.045, 0}), 1e-3);
    assert_below(end.speed, 1e-3);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tower),
        cmocka_unit_test(small_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
