/* A light body carries a heavy one. */
#include "support/scene.h"

/* How far a 1 m cube has sunk, 2 s after falling 0.5 m on one that is `ratio` times lighter. */
static double sinking(float ratio)
{
    test_context("mass ratio %g", (double)ratio);
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body_def def = scene_cube(world, 0.5);
    scree_body heavy = scene_add(world, def, (vector){0, 2, 0});
    def.material.density /= ratio;
    scene_add(world, def, (vector){0, 0.5, 0});
    scene_step(world, 2 * STEPS_PER_SECOND);
    double depth = 1.5 - scene_read(world, heavy).position.y;
    scree_world_destroy(world);
    return depth;
}

static void mass_ratio(void **state)
{
    (void)state;
    assert_near(sinking(100), 0, 0.01);
    assert_near(sinking(1000), 0, 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mass_ratio),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
