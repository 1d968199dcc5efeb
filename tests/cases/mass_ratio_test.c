/* A light body carries a heavy one. */
#include "support/scene.h"

typedef struct landing {
    double deepest, highest; /* after it has first touched, in metres from its place */
    double lasting, drift;   /* the worst from 2 s to 4 s, in metres from its place */
} landing;

/* A cube falls half its size on a stack of cubes that are `ratio` times lighter. */
static landing drop(float ratio, int light_count, double size)
{
    test_context("mass ratio %g, %d light, cubes of %g m", (double)ratio, light_count, size);
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body_def def = scene_cube(world, size / 2);
    scree_body heavy = scene_add(world, def, (vector){0, (light_count + 1) * size, 0});
    def.material.density /= ratio;
    for (int level = 0; level < light_count; level++) {
        scene_add(world, def, (vector){0, (level + 0.5) * size, 0});
    }
    landing result = {0};
    for (int step = 1; step <= 4 * STEPS_PER_SECOND; step++) {
        scene_step(world, 1);
        vector place = scene_read(world, heavy).position;
        double depth = (light_count + 0.5) * size - place.y;
        result.deepest = fmax(result.deepest, depth);
        result.highest = result.deepest > 0 ? fmax(result.highest, -depth) : 0;
        if (step >= 2 * STEPS_PER_SECOND) {
            result.lasting = fmax(result.lasting, fabs(depth));
            result.drift = fmax(result.drift, hypot(place.x, place.z));
        }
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
        landing result = drop(ratios[i / 2], 1 + i % 2, 1);
        assert_below(result.deepest, 0.026);
        assert_below(result.highest, 0.003);
        assert_below(result.drift, 0.01);
    }
}

static void heavy_cube_rests_on_a_light_one(void **state)
{
    (void)state;
    const float ratios[] = {1000, 300, 100};
    for (int i = 0; i < 6; i++) {
        double size = i < 3 ? 1 : 0.5;
        landing result = drop(ratios[i % 3], 1, size);
        /* The floor's contact sags too, by a quarter as much. */
        assert_below(result.lasting, fmin(1.25 * TOLERANCE * size, 0.01));
        assert_below(result.drift, TOLERANCE * size);
    }
}

/* The step in which it lands may be unrefined, so it may sink by that step's fall beyond the sag. A
 * spring that takes a load at once overshoots to twice its sag, and then returns no higher than it
 * began. */
static void heavy_cube_is_not_thrown_by_its_refinement(void **state)
{
    (void)state;
    const float ratios[] = {1000, 3000};
    for (int i = 0; i < 2; i++) {
        landing result = drop(ratios[i], 1, 1);
        assert_below(result.deepest, 2 * 1.25 * TOLERANCE + GRAVITY * TIME_STEP * TIME_STEP);
        assert_below(result.highest, 0.003);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blow_passes_through_light_bodies_without_a_bounce),
        cmocka_unit_test(heavy_cube_rests_on_a_light_one),
        cmocka_unit_test(heavy_cube_is_not_thrown_by_its_refinement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
