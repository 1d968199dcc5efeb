/* A scene gives the same bits on any number of threads and on any SIMD path. */
#include "support/random.h"
#include "support/specimens.h"
#include "world/environment.h"

enum { SIDE = 18, COUNT = SIDE * SIDE * SIDE, STEPS = 10 };

/* Mixed bodies, packed so that they touch at once. One in fifty is fast and bouncy. */
static void add_pile(scree_world *world)
{
    const scree_shape shapes[] = {sphere_specimen.create(world), box_specimen.create(world),
                                  capsule_specimen.create(world)};
    const double spacing = 0.75;
    test_random random = {1};
    scene_add_room(world, SIDE * spacing / 2 + 0.1, 1);
    for (int i = 0; i < COUNT; i++) {
        int row = i / SIDE;
        int layer = row / SIDE;
        double middle = (SIDE - 1) / 2.0;
        vector cell = {i % SIDE - middle, row % SIDE - middle, layer - middle};
        scree_body_def def = scene_body(shapes[random_index(&random, 3)]);
        def.scale = random_uniform(&random, 0.7f, 0.9f);
        def.rotation = random_rotation(&random);
        bool fast = random_index(&random, 50) == 0;
        def.linear_velocity = random_in_cube(&random, fast ? 20 : 0.5f);
        def.material.restitution = fast ? 0.7f : 0;
        scene_add(world, def, vector_scale(cell, spacing));
    }
}

/* With `threads` 0, the count changes at every step. */
static uint64_t hash_after_run(int threads)
{
    test_context("%d threads", threads);
    scree_world_def def = scene_def();
    def.runtime.threads = threads;
    scree_world *world = scene_create_from(def);
    add_pile(world);
    uint64_t start = scree_world_hash(world);
    for (int step = 0; step < STEPS; step++) {
        if (threads == 0)
            assert_ok(scree_world_set_threads(world, 1 + step % 5));
        scene_step(world, 1);
    }
    assert_above(scree_world_stats(world).contact_count, COUNT / 4.0);
    uint64_t hash = scree_world_hash(world);
    assert_that(hash != start);
    scree_world_destroy(world);
    return hash;
}

static uint64_t one_thread_hash(void)
{
    static uint64_t hash;
    if (!hash)
        hash = hash_after_run(1);
    return hash;
}

static void hash_is_equal_on_any_thread_count(void **state)
{
    (void)state;
    const int thread_counts[] = {2, 3, 7, 64};
    uint64_t expected = one_thread_hash();
    for (int i = 0; i < 4; i++)
        assert_that(hash_after_run(thread_counts[i]) == expected);
}

static void hash_is_equal_when_the_thread_count_changes(void **state)
{
    (void)state;
    uint64_t expected = one_thread_hash();
    assert_that(hash_after_run(0) == expected);
}

static void hash_is_equal_on_every_simd_path(void **state)
{
    (void)state;
    uint64_t expected = one_thread_hash();
    for (int path = 0; path <= (int)scree_widest_simd(); path++) {
        test_context("%s", scree_simd_name((scree_simd)path));
        setenv("SCREE_SIMD", scree_simd_name((scree_simd)path), 1);
        uint64_t hash = hash_after_run(2);
        unsetenv("SCREE_SIMD");
        assert_that(hash == expected);
    }
}

static void hash_notices_the_smallest_change(void **state)
{
    (void)state;
    test_context("one ball");
    scree_world *world = scene_create();
    scree_body ball = scene_add(world, scene_ball(world, 1), (vector){1, 2, 3});
    uint64_t start = scree_world_hash(world);
    scree_pose pose = scree_body_pose(world, ball);
    pose.position.z = nextafter(pose.position.z, 4);
    assert_ok(scree_body_set_pose(world, ball, pose));
    uint64_t moved = scree_world_hash(world);
    assert_that(moved != start);
    assert_ok(
        scree_body_set_velocity(world, ball, (scree_vec3){0, 0, 0}, (scree_vec3){0, 1e-6f, 0}));
    assert_that(scree_world_hash(world) != moved);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hash_is_equal_on_any_thread_count),
        cmocka_unit_test(hash_is_equal_when_the_thread_count_changes),
        cmocka_unit_test(hash_is_equal_on_every_simd_path),
        cmocka_unit_test(hash_notices_the_smallest_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
