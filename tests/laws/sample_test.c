/* The first seeds of each family of random scenes, and checks that the judge itself is right. */
#include "laws/draw.h"
#include "laws/families.h"
#include "laws/measure.h"
#include "support/test.h"

static const trial_options plain = {.scale = 1, .divisions = 1};

static bool holds(const char *name, int seed)
{
    verdict result = family_judge(family_find(name), (uint64_t)seed, plain);
    if (verdict_severity(&result) <= 1)
        return true;
    verdict_print(&result, stderr);
    fprintf(stderr, "\n    replay: tests/laws/run --replay %s %d\n", name, seed);
    return false;
}

static void sample(const char *name, int count)
{
    int failures = 0;
    for (int seed = 1; seed <= count; seed++)
        failures += !holds(name, seed);
    assert_int_equal(failures, 0);
}

static void linkages_gain_no_energy_and_stay_shut(void **state)
{
    (void)state;
    sample("linkages", 20);
}

/* In these, a slider hits its stop as a step that is sliced ends. */
static void a_blow_on_a_limit_gives_no_energy(void **state)
{
    (void)state;
    assert_true(holds("linkages", 50456));
    assert_true(holds("linkages", 50611));
}

/* A heavy limb strikes its own root, through a thin link. */
static void a_linkage_that_strikes_itself_is_not_thrown(void **state)
{
    (void)state;
    assert_true(holds("linkages", 700512));
}

static void heaps_come_to_rest(void **state)
{
    (void)state;
    sample("heaps", 4);
}

/* It has a bullet in a corner of planes. */
static void a_bullet_at_rest_lets_its_heap_sleep(void **state)
{
    (void)state;
    assert_true(holds("heaps", 70017));
}

/* Thirty corners a step; more than its radius in a 16th of one; pieces a few slops wide; and a
 * straight path that meets only the edges of the facets ahead. */
static void the_hardest_bends_keep_their_speed(void **state)
{
    (void)state;
    const int seeds[] = {461, 1344, 1381, 5382};
    for (int i = 0; i < 4; i++)
        assert_true(holds("bends", seeds[i]));
}

static void masonry_stands(void **state)
{
    (void)state;
    sample("masonry", 4);
}

static void nothing_leaves_a_tumbler(void **state)
{
    (void)state;
    sample("tumblers", 6);
}

static void elastic_rooms_keep_their_energy(void **state)
{
    (void)state;
    sample("elastic", 20);
}

static void scaled_scenes_end_alike(void **state)
{
    (void)state;
    sample("scale", 12);
}

static void nothing_gets_behind_a_piston(void **state)
{
    (void)state;
    sample("pistons", 4);
}

static void vehicles_keep_their_wheels(void **state)
{
    (void)state;
    sample("vehicles", 8);
}

static void rings_stay_on_their_bars(void **state)
{
    (void)state;
    sample("rings", 12);
}

static void balls_keep_their_speed_in_bends(void **state)
{
    (void)state;
    sample("bends", 12);
}

static void periodic_beds_come_to_rest(void **state)
{
    (void)state;
    sample("cells", 4);
}

static void grains_of_any_material_come_to_rest(void **state)
{
    (void)state;
    sample("grains", 6);
}

static void meddling_gives_no_energy(void **state)
{
    (void)state;
    sample("meddling", 8);
}

/* An impulse J on a body at rest does work J . v / 2, where v is the velocity that it gives its
 * point. That holds only if the judge's mass, centre and inertia are the engine's. */
static void the_judge_finds_the_work_of_an_impulse_in_any_solid(void **state)
{
    (void)state;
    for (int seed = 0; seed < 25 * SOLID_KIND_COUNT; seed++) {
        verdict result = {0};
        trial *scene = trial_create((uint64_t)seed, plain, &result);
        trial_open(scene, 0, 0);
        solid form = draw_solid(scene, draw_size_range(scene, 1));
        scree_body body = trial_add_solid(scene, &form, (vector){0}, draw_body(scene));
        vector point = vector_scale(draw_direction(scene), form.reach);
        vector impulse = draw_direction(scene);
        scree_body_apply_impulse(scene->world, body, vector_round(impulse), point);
        body_state after = trial_state(scene, 0);
        vector velocity = vector_add(after.velocity, vector_cross(after.spin, point));
        test_context("seed %d: %s, %s", seed, form.name, result.scene);
        /* Single precision, in moments that differ by up to 16 squared. */
        assert_near(measure_energy(scene) / (vector_dot(impulse, velocity) / 2), 1, 1e-3);
        trial_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_judge_finds_the_work_of_an_impulse_in_any_solid),
        cmocka_unit_test(linkages_gain_no_energy_and_stay_shut),
        cmocka_unit_test(a_blow_on_a_limit_gives_no_energy),
        cmocka_unit_test(a_linkage_that_strikes_itself_is_not_thrown),
        cmocka_unit_test(heaps_come_to_rest),
        cmocka_unit_test(a_bullet_at_rest_lets_its_heap_sleep),
        cmocka_unit_test(the_hardest_bends_keep_their_speed),
        cmocka_unit_test(masonry_stands),
        cmocka_unit_test(nothing_leaves_a_tumbler),
        cmocka_unit_test(elastic_rooms_keep_their_energy),
        cmocka_unit_test(scaled_scenes_end_alike),
        cmocka_unit_test(nothing_gets_behind_a_piston),
        cmocka_unit_test(vehicles_keep_their_wheels),
        cmocka_unit_test(rings_stay_on_their_bars),
        cmocka_unit_test(balls_keep_their_speed_in_bends),
        cmocka_unit_test(meddling_gives_no_energy),
        cmocka_unit_test(periodic_beds_come_to_rest),
        cmocka_unit_test(grains_of_any_material_come_to_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
