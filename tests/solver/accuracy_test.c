/* An island that is out of tolerance takes more sub-steps by itself, and the others do not. */
#include "support/refusal.h"
#include "support/scene.h"

enum { SETTLING_STEPS = 2 * STEPS_PER_SECOND, WATCHED_STEPS = STEPS_PER_SECOND / 2 };

/* A 1 m cube on a lighter one. A contact's stiffness is at most about 2 m / h^2, for the lighter
 * mass m and the sub-step h, so it overlaps by ratio * g * h^2 / 2 or more: at a ratio of 500, 43
 * mm at 4 sub-steps. */
typedef struct press {
    scree_body light, heavy;
} press;

#define HARD_RATIO 500.0f

static press add_press(scree_world *world, float ratio, double x, double z)
{
    scree_body_def def = scene_cube(world, 0.5);
    scree_body heavy = scene_add(world, def, (vector){x, 1.5, z});
    def.material.density /= ratio;
    return (press){scene_add(world, def, (vector){x, 0.5, z}), heavy};
}

/* Between its two cubes, in metres and so also as a share of their thickness. */
static double overlap_of(const scree_world *world, press pair)
{
    return 1 + scene_read(world, pair.light).position.y - scene_read(world, pair.heavy).position.y;
}

static scree_world *create_with(int max_substeps, float tolerance)
{
    scree_world_def def = scene_def();
    def.max_substeps = max_substeps;
    def.tolerance = tolerance;
    scree_world *world = scene_create_from(def);
    scene_add_ground(world);
    return world;
}

static scree_world *create_default(void)
{
    scree_world *world = scene_create();
    scene_add_ground(world);
    return world;
}

/* Runs a hard press in the world, which it then destroys. */
static uint64_t hash_of_press(scree_world *world)
{
    add_press(world, HARD_RATIO, 0, 0);
    scene_step(world, STEPS_PER_SECOND);
    uint64_t hash = scree_world_hash(world);
    scree_world_destroy(world);
    return hash;
}

static void assert_nothing_is_refined(const scree_world *world, int substeps)
{
    assert_near(scree_world_stats(world).most_substeps, substeps, 0);
    assert_near(scree_world_stats(world).refined_count, 0, 0);
}

static void defaults_are_as_documented(void **state)
{
    (void)state;
    test_context("the default definition");
    scree_world_def def = scree_world_def_default();
    assert_near(def.substeps, 4, 0);
    assert_near(def.max_substeps, 64, 0);
    assert_near(def.tolerance, TOLERANCE, 1e-9);
}

static void bad_settings_are_refused_and_change_nothing(void **state)
{
    (void)state;
    const struct {
        int substeps, max_substeps;
        float tolerance;
        const char *field;
    } trials[] = {{0, 16, 0.1f, "substeps"},          {-1, 16, 0.1f, "substeps"},
                  {1 << 30, 16, 0.1f, "substeps"},    {2, -1, 0.1f, "max_substeps"},
                  {2, 1 << 30, 0.1f, "max_substeps"}, {2, 16, -0.01f, "tolerance"},
                  {2, 16, NAN, "tolerance"},          {2, 16, INFINITY, "tolerance"}};
    scree_world *world = create_default();
    for (size_t i = 0; i < sizeof trials / sizeof *trials; i++) {
        scree_world_def def = scene_def();
        def.substeps = trials[i].substeps;
        def.max_substeps = trials[i].max_substeps;
        def.tolerance = trials[i].tolerance;
        test_context("%d to %d sub-steps, tolerance %g", def.substeps, def.max_substeps,
                     (double)def.tolerance);
        assert_that(!scree_world_create(&def));
        assert_last_error(SCREE_INVALID_ARGUMENT, trials[i].field);
        assert_refused(
            scree_world_set_accuracy(world, def.substeps, def.max_substeps, def.tolerance),
            SCREE_INVALID_ARGUMENT, trials[i].field);
    }
    test_context("after the refusals");
    assert_refused(scree_world_set_accuracy(NULL, 4, 64, 0.01f), SCREE_INVALID_ARGUMENT,
                   "world is NULL");
    assert_that(hash_of_press(world) == hash_of_press(create_default()));
}

static void setter_and_definition_agree(void **state)
{
    (void)state;
    test_context("6 to 48 sub-steps, tolerance 0.02");
    scree_world_def def = scene_def();
    def.substeps = 6;
    def.max_substeps = 48;
    def.tolerance = 0.02f;
    scree_world *made = scene_create_from(def);
    scene_add_ground(made);
    scree_world *changed = create_default();
    assert_ok(scree_world_set_accuracy(changed, def.substeps, def.max_substeps, def.tolerance));
    uint64_t expected = hash_of_press(made);
    assert_that(hash_of_press(changed) == expected);
    assert_that(hash_of_press(create_default()) != expected);
}

static void cap_of_zero_or_at_most_the_substeps_refines_nothing(void **state)
{
    (void)state;
    uint64_t hashes[5];
    for (int cap = 0; cap <= 4; cap++) {
        test_context("max_substeps %d", cap);
        scree_world *world = create_with(cap, 0.01f);
        add_press(world, HARD_RATIO, 0, 0);
        for (int step = 0; step < STEPS_PER_SECOND; step++) {
            scene_step(world, 1);
            assert_nothing_is_refined(world, 4);
        }
        hashes[cap] = scree_world_hash(world);
        assert_that(hashes[cap] == hashes[0]);
        scree_world_destroy(world);
    }
}

static void tolerance_of_zero_is_the_default(void **state)
{
    (void)state;
    test_context("tolerance 0");
    uint64_t expected = hash_of_press(create_default());
    assert_that(hash_of_press(create_with(64, 0)) == expected);
    scree_world *world = create_with(64, 0.5f);
    assert_ok(scree_world_set_accuracy(world, 4, 64, 0));
    assert_that(hash_of_press(world) == expected);
}

static scree_body add_slider(scree_world *world)
{
    scree_body_def def = scene_cube(world, 0.5);
    def.material.friction = 0.01f;
    def.linear_velocity.x = 3;
    return scene_add(world, def, (vector){10, 0.5, 0});
}

/* Where a sliding cube is depends on its sub-step, by about acceleration * h * time / 2. */
static void hard_island_refines_and_its_easy_neighbour_does_not(void **state)
{
    (void)state;
    test_context("a press and a sliding cube");
    scree_world *world = create_default();
    press pair = add_press(world, HARD_RATIO, 0, 0);
    scree_body slider = add_slider(world);
    scree_world *coarse = create_with(0, 0);
    scree_body twin = add_slider(coarse);
    scene_step(world, SETTLING_STEPS);
    scene_step(coarse, SETTLING_STEPS);
    for (int step = 0; step < WATCHED_STEPS; step++) {
        scene_step(world, 1);
        scene_step(coarse, 1);
        scree_stats stats = scree_world_stats(world);
        assert_between(stats.most_substeps, 8, 64);
        assert_near(stats.refined_count, 2, 0);
        assert_near(stats.unresolved_count, 0, 0);
        assert_near(overlap_of(world, pair), 0, 2 * TOLERANCE); /* one of two that are averaged */
        assert_below(stats.mean_overlap, TOLERANCE);
        vector expected = scene_read(coarse, twin).position;
        assert_below(vector_distance(scene_read(world, slider).position, expected), 0);
    }
    scree_world_destroy(world);
    scree_world_destroy(coarse);
}

static void one_refined_body_does_not_refine_the_heap_that_it_joins(void **state)
{
    (void)state;
    enum { SIDE = 40 };
    scree_world *world = create_default();
    scree_body_def ball = scene_ball(world, 0.5);
    for (int z = 0; z < SIDE; z++)
        for (int x = 0; x < SIDE; x++)
            scene_add(world, ball, (vector){x, 0.5, z});
    press pair = add_press(world, HARD_RATIO / 2, -5, 0);
    scene_step(world, SETTLING_STEPS);
    assert_near(scree_world_stats(world).refined_count, 2, 0);

    assert_ok(scree_body_destroy(world, pair.heavy));
    assert_ok(scree_body_set_pose(world, pair.light, (scree_pose){{3, 1.5, 3}, {0, 0, 0, 1}}));
    scene_step(world, 1);
    assert_near(scree_world_stats(world).refined_count, 0, 0);
    scree_world_destroy(world);
}

/* The slab has more partners than a group has places, and the island takes its step again. */
static void slab_that_refines_a_bed_is_not_thrown(void **state)
{
    (void)state;
    const double drop = 0.3;
    for (int side = 8; side <= 12; side += 2) {
        test_context("%d balls a side", side);
        scree_world *world = scene_create();
        scene_add_ground(world);
        scree_body_def def = scene_ball(world, 0.1);
        for (int row = 0; row < side; row++)
            for (int column = 0; column < side; column++)
                scene_add(world, def, (vector){0.2 * column + 0.1, 0.1, 0.2 * row + 0.1});
        def = scene_box(world, (vector){0.1 * side, 0.1, 0.1 * side});
        def.material.density *= 3;
        scree_body slab = scene_add(world, def, (vector){0.1 * side, 0.3 + drop, 0.1 * side});
        for (int step = 0; step < STEPS_PER_SECOND; step++) {
            scene_step(world, 1);
            assert_below(scene_read(world, slab).velocity.y, sqrt(2 * GRAVITY * drop));
        }
        scree_world_destroy(world);
    }
}

static void easy_world_reports_no_refinement(void **state)
{
    (void)state;
    test_context("a cube on its like");
    scree_world *world = create_default();
    scene_step(world, 1);
    assert_near(scree_world_stats(world).mean_overlap, 0, 0);
    assert_near(scree_world_stats(world).max_overlap, 0, 0);
    add_press(world, 1, 0, 0);
    for (int step = 0; step < SETTLING_STEPS; step++) {
        scene_step(world, 1);
        assert_nothing_is_refined(world, 4);
        assert_near(scree_world_stats(world).unresolved_count, 0, 0);
        assert_between(scree_world_stats(world).max_overlap, 0, TOLERANCE);
    }
    scree_world_destroy(world);
}

/* The statistics may leave out the slop, which is at most a twentieth of the tolerance here. */
static void overlap_statistics_agree_with_the_poses(void **state)
{
    (void)state;
    test_context("a press that may not refine");
    scree_world *world = create_with(0, 0);
    press pair = add_press(world, 50, 0, 0);
    scene_step(world, 2 * SETTLING_STEPS);
    for (int step = 0; step < WATCHED_STEPS; step++) {
        scene_step(world, 1);
        scree_stats stats = scree_world_stats(world);
        double upper = overlap_of(world, pair);
        double lower = 0.5 - scene_read(world, pair.light).position.y;
        double error = TOLERANCE / 20 + 0.1 * upper;
        assert_above(upper, 2 * error);
        assert_near(stats.max_overlap, fmax(upper, lower), error);
        assert_near(stats.mean_overlap, (upper + lower) / 2, error);
    }
    scree_world_destroy(world);
}

static void cap_that_is_too_low_is_reported(void **state)
{
    (void)state;
    test_context("at most 8 sub-steps for a tolerance of 0.001");
    scree_world *world = create_with(8, 0.001f);
    add_press(world, 200, 0, 0);
    scene_add(world, scene_cube(world, 0.5), (vector){10, 0.5, 0});
    scene_step(world, SETTLING_STEPS);
    for (int step = 0; step < WATCHED_STEPS; step++) {
        scene_step(world, 1);
        scree_stats stats = scree_world_stats(world);
        assert_near(stats.most_substeps, 8, 0);
        assert_near(stats.unresolved_count, 2, 0);
        assert_above(stats.max_overlap, 0.001);
    }

    test_context("the cap raised to 64");
    assert_ok(scree_world_set_accuracy(world, 4, 64, 0.001f));
    scene_step(world, SETTLING_STEPS);
    assert_between(scree_world_stats(world).most_substeps, 9, 64);
    assert_near(scree_world_stats(world).unresolved_count, 0, 0);

    test_context("the cap lowered to 8 again");
    assert_ok(scree_world_set_accuracy(world, 4, 8, 0.001f));
    scene_step(world, 1);
    assert_below(scree_world_stats(world).most_substeps, 8);
    scree_world_destroy(world);
}

static void substeps_come_down_when_the_load_goes(void **state)
{
    (void)state;
    test_context("a press without its heavy cube");
    scree_world *world = create_default();
    press pair = add_press(world, HARD_RATIO, 0, 0);
    scene_step(world, SETTLING_STEPS);
    assert_near(scree_world_stats(world).refined_count, 2, 0);
    assert_ok(scree_body_destroy(world, pair.heavy));
    scene_step(world, 10 * STEPS_PER_SECOND);
    for (int step = 0; step < WATCHED_STEPS; step++) {
        scene_step(world, 1);
        assert_nothing_is_refined(world, 4);
        assert_near(scene_read(world, pair.light).position.y, 0.5, TOLERANCE);
    }
    scree_world_destroy(world);
}

/* Tolerances are eight times apart, and one doubling of the sub-steps quarters the overlap. */
static void tighter_tolerance_gives_less_overlap(void **state)
{
    (void)state;
    const float tolerances[] = {0.016f, 0.002f, 0.00025f};
    double looser = INFINITY;
    for (int i = 0; i < 3; i++) {
        test_context("tolerance %g", (double)tolerances[i]);
        scree_world *world = create_with(256, tolerances[i]);
        press pair = add_press(world, HARD_RATIO, 0, 0);
        scene_step(world, 2 * SETTLING_STEPS);
        double worst = 0;
        for (int step = 0; step < WATCHED_STEPS; step++) {
            scene_step(world, 1);
            worst = fmax(worst, overlap_of(world, pair));
            assert_near(scree_world_stats(world).unresolved_count, 0, 0);
        }
        assert_below(worst, 2 * tolerances[i]); /* one of two that are averaged */
        assert_below(worst, looser / 2);
        looser = worst;
        scree_world_destroy(world);
    }
}

static void body_that_lands_on_a_refined_island_joins_it(void **state)
{
    (void)state;
    for (scene_form form = SCENE_BALL; form < SCENE_FORM_COUNT; form++) {
        test_context("a %s", scene_form_name(form));
        scree_world *world = create_default();
        press pair = add_press(world, HARD_RATIO, 0, 0);
        scene_step(world, SETTLING_STEPS);
        scree_body_def def = scene_ball_or_cube(world, form, 0.25);
        def.material.rolling_resistance = 0.1f;
        scree_body guest = scene_add(world, def, (vector){0, 4, 0});
        scene_step(world, 1);
        assert_near(scree_world_stats(world).refined_count, 2, 0);

        for (int step = 0; step < SETTLING_STEPS + WATCHED_STEPS; step++) {
            scene_step(world, 1);
            body_state now = scene_read(world, guest);
            double clearance = now.position.y - scene_read(world, pair.heavy).position.y - 0.75;
            assert_above(clearance, -2 * TOLERANCE * 0.5);
            if (step < SETTLING_STEPS)
                continue;
            assert_below(clearance, TOLERANCE * 0.5);
            assert_below(now.speed, 0.01);
            assert_near(overlap_of(world, pair), 0, 2 * TOLERANCE);
            assert_near(scree_world_stats(world).refined_count, 3, 0);
        }
        scree_world_destroy(world);
    }
}

/* Presses of three ratios, mixed, and so islands of several levels in every part of the world. One
 * more island, a slab on a field of light balls, is larger than a block. */
static uint64_t run_field(int threads)
{
    enum { SIDE = 24, BALLS = 28 };
    test_context("%d threads", threads);
    scree_world_def settings = scene_def();
    settings.runtime.threads = threads;
    scree_world *world = scene_create_from(settings);
    scene_add_ground(world);
    const float ratios[] = {1, 100, HARD_RATIO};
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        add_press(world, ratios[(i + row) % 3], -2.0 * (i % SIDE + 1), 2.0 * row);
    }
    scree_body_def ball = scene_ball(world, 0.25);
    ball.material.density = 10;
    for (int i = 0; i < BALLS * BALLS; i++) {
        int row = i / BALLS;
        scene_add(world, ball, (vector){i % BALLS + 0.5, 0.25, row + 0.5});
    }
    const double half = BALLS / 2.0;
    scene_add(world, scene_box(world, (vector){half, 0.25, half}), (vector){half, 0.75, half});

    scene_step(world, STEPS_PER_SECOND / 2);
    scree_stats stats = scree_world_stats(world);
    assert_above(stats.block_count, 4);
    assert_between(stats.refined_count, BALLS * BALLS + 2.0 * SIDE * SIDE / 3,
                   BALLS * BALLS + 4.0 * SIDE * SIDE / 3 + 1);
    uint64_t hash = scree_world_hash(world);
    scree_world_destroy(world);
    return hash;
}

static void refined_islands_give_the_same_bits_on_any_threads(void **state)
{
    (void)state;
    uint64_t expected = run_field(1);
    assert_that(run_field(3) == expected);
}

static scree_world *copy_of(const scree_world *world)
{
    size_t size = scree_world_save(world, NULL, 0);
    void *bytes = malloc(size);
    assert_that(bytes && scree_world_save(world, bytes, size) == size);
    scree_world *copy = scree_world_load(bytes, size, NULL);
    free(bytes);
    assert_that(copy);
    return copy;
}

static void assert_go_on_alike(scree_world *world, scree_world *copy, int steps)
{
    for (int step = 0; step < steps; step++) {
        scene_step(world, 1);
        scene_step(copy, 1);
        scree_stats expected = scree_world_stats(world);
        scree_stats stats = scree_world_stats(copy);
        assert_near(stats.most_substeps, expected.most_substeps, 0);
        assert_near(stats.refined_count, expected.refined_count, 0);
        assert_near(stats.unresolved_count, expected.unresolved_count, 0);
        assert_that(scree_world_hash(copy) == scree_world_hash(world));
    }
}

/* It is saved as the sub-steps go up, when they have settled, and as they come down. The presses
 * that are added afterwards show the settings: one meets the cap, and one only this tolerance. */
static void snapshot_of_a_refined_world_goes_on_bit_for_bit(void **state)
{
    (void)state;
    const int moments[] = {5, 15, SETTLING_STEPS, SETTLING_STEPS + 10};
    for (int i = 0; i < 4; i++) {
        test_context("saved after %d steps", moments[i]);
        scree_world *world = create_default();
        assert_ok(scree_world_set_accuracy(world, 6, 24, 0.0005f));
        press pair = add_press(world, HARD_RATIO, 0, 0);
        for (int step = 0; step < moments[i]; step++) {
            if (step == SETTLING_STEPS)
                assert_ok(scree_body_destroy(world, pair.heavy));
            scene_step(world, 1);
        }
        if (moments[i] == SETTLING_STEPS)
            assert_near(scree_world_stats(world).refined_count, 2, 0);
        scree_world *copy = copy_of(world);
        assert_go_on_alike(world, copy, SETTLING_STEPS);

        scree_world *both[] = {world, copy};
        for (int side = 0; side < 2; side++) {
            add_press(both[side], HARD_RATIO, 5, 0);
            add_press(both[side], 30, 10, 0);
        }
        assert_go_on_alike(world, copy, SETTLING_STEPS);
        assert_near(scree_world_stats(copy).most_substeps, 24, 0);
        assert_above(scree_world_stats(copy).refined_count, 4);
        scree_world_destroy(world);
        scree_world_destroy(copy);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_as_documented),
        cmocka_unit_test(bad_settings_are_refused_and_change_nothing),
        cmocka_unit_test(setter_and_definition_agree),
        cmocka_unit_test(cap_of_zero_or_at_most_the_substeps_refines_nothing),
        cmocka_unit_test(tolerance_of_zero_is_the_default),
        cmocka_unit_test(hard_island_refines_and_its_easy_neighbour_does_not),
        cmocka_unit_test(one_refined_body_does_not_refine_the_heap_that_it_joins),
        cmocka_unit_test(slab_that_refines_a_bed_is_not_thrown),
        cmocka_unit_test(easy_world_reports_no_refinement),
        cmocka_unit_test(overlap_statistics_agree_with_the_poses),
        cmocka_unit_test(cap_that_is_too_low_is_reported),
        cmocka_unit_test(substeps_come_down_when_the_load_goes),
        cmocka_unit_test(tighter_tolerance_gives_less_overlap),
        cmocka_unit_test(body_that_lands_on_a_refined_island_joins_it),
        cmocka_unit_test(refined_islands_give_the_same_bits_on_any_threads),
        cmocka_unit_test(snapshot_of_a_refined_world_goes_on_bit_for_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
