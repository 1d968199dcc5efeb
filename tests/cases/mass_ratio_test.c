/* A light body carries a heavy one. */
#include "support/scene.h"

typedef struct landing {
    double deepest, highest; /* after it has first touched, in metres from its place */
    double depth, drift;     /* after 2 s */
} landing;

/* A 1 m cube falls 0.5 m on a stack of cubes that are `ratio` times lighter. */
static landing drop(float ratio, int light_count, int substeps)
{
    test_context("mass ratio %g, %d light, %d sub-steps", (double)ratio, light_count, substeps);
    scree_world_def settings = scene_def();
    settings.substeps = substeps;
    scree_world *world = scene_create_from(settings);
    scene_add_ground(world);
    scree_body_def def = scene_cube(world, 0.5);
    scree_body heavy = scene_add(world, def, (vector){0, light_count + 1, 0});
    def.material.density /= ratio;
    for (int level = 0; level < light_count; level++) {
        scene_add(world, def, (vector){0, level + 0.5, 0});
    }
    landing result = {0};
    for (int step = 0; step < 2 * STEPS_PER_SECOND; step++) {
        scene_step(world, 1);
        vector place = scene_read(world, heavy).position;
        result.depth = light_count + 0.5 - place.y;
        result.drift = hypot(place.x, place.z);
        result.deepest = fmax(result.deepest, result.depth);
        result.highest = result.deepest > 0 ? fmax(result.highest, -result.depth) : 0;
    }
    scree_world_destroy(world);
    return result;
}

/* It arrives at 3.1 m/s, which is 13 mm a sub-step. */
static void a_blow_passes_through_light_bodies_without_a_bounce(void **state)
{
    (void)state;
    const float ratios[] = {1, 3, 10, 30};
    for (int i = 0; i < 8; i++) {
        landing result = drop(ratios[i / 2], 1 + i % 2, 4);
        assert_below(result.deepest, 0.026);
        assert_below(result.highest, 0.003);
        assert_below(result.drift, 0.01);
    }
}

static void mass_ratio(void **state)
{
    (void)state;
    assert_near(drop(100, 1, 4).depth, 0, 0.01);
}

static void more_substeps_carry_a_higher_ratio(void **state)
{
    (void)state;
    assert_near(drop(1000, 1, 16).depth, 0, 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blow_passes_through_light_bodies_without_a_bounce),
        cmocka_unit_test(mass_ratio),
        cmocka_unit_test(more_substeps_carry_a_higher_ratio),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
