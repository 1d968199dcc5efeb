/* Solving small clusters of crossings whole takes fewer sync points, and changes no bit. */
#include "support/random.h"
#include "support/specimens.h"
#include "world/world.h"

enum { STEPS = 3 };

typedef struct plan {
    const char *name;
    int shape_count; /* the first two turn alike about every axis */
    int wide, high;  /* such that it has the 32 blocks from which clusters are made */
    double spacing;
} plan;

typedef struct outcome {
    uint64_t hash;
    scree_stats stats;
} outcome;

/* A falling layer, of which a few bodies bounce, resist rolling or are joined to the last one. */
static void add_layer(scree_world *world, plan scene)
{
    const scree_shape shapes[] = {sphere_specimen.create(world), scene_cube(world, 0.5).shape,
                                  box_specimen.create(world), capsule_specimen.create(world)};
    test_random random = {1};
    scree_body last = {0};
    for (int i = 0; i < scene.wide * scene.wide * scene.high; i++) {
        int row = i / scene.wide;
        int layer = row / scene.wide;
        vector cell = {i % scene.wide - 0.5 * scene.wide, layer + 0.5,
                       row % scene.wide - 0.5 * scene.wide};
        scree_body_def def = scene_body(shapes[random_index(&random, (uint32_t)scene.shape_count)]);
        def.rotation = random_rotation(&random);
        def.linear_velocity = random_in_cube(&random, 1);
        def.material.restitution = random_index(&random, 50) == 0 ? 0.7f : 0;
        def.material.rolling_resistance = random_index(&random, 10) == 0 ? 0.1f : 0;
        scree_joint_def tie = scree_joint_def_default();
        tie.type = SCREE_JOINT_DISTANCE;
        tie.a = last;
        tie.b = last = scene_add(world, def, vector_scale(cell, scene.spacing));
        if (i % scene.wide > 0 && random_index(&random, 20) == 0)
            assert_that(scree_joint_create(world, &tie).id != 0);
    }
}

static outcome play(plan scene, bool shuns_clusters, int threads)
{
    scree_world_def def = scene_def();
    def.runtime.threads = threads;
    def.max_substeps = def.substeps;
    scree_world *world = scene_create_from(def);
    world->solver.shuns_clusters = shuns_clusters;
    scene_add_ground(world);
    add_layer(world, scene);
    scene_step(world, STEPS);
    outcome result = {scree_world_hash(world), scree_world_stats(world)};
    scree_world_destroy(world);
    return result;
}

static void clusters_save_sync_points_and_change_no_bit(void **state)
{
    (void)state;
    const plan scenes[] = {{"spheres", 1, 66, 8, 0.98},
                           {"spheres and cubes, in large clusters too", 2, 57, 5, 1},
                           {"mixed shapes", 4, 57, 5, 0.8}};
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        test_context("%s", scenes[i].name);
        outcome by_colour = play(scenes[i], true, 2);
        outcome by_cluster = play(scenes[i], false, 3);
        assert_that(by_cluster.hash == by_colour.hash);
        assert_that(by_cluster.stats.max_overlap == by_colour.stats.max_overlap);
        /* Clusters are one more loop, which pays only where it empties several. */
        int saved = by_colour.stats.sync_points - by_cluster.stats.sync_points;
        assert_that(scenes[i].shape_count == 1 ? saved > 0 : saved != 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clusters_save_sync_points_and_change_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
