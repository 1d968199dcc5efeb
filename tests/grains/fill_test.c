/* Filling a region: dense, uniform, free of overlaps, and the same on any threads. */
#include "grains/grains.h"

/* By the queries, which have their own tests. */
static void assert_clear(const scree_world *world, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        test_context("body %zu", i);
        scree_filter others = scree_filter_default();
        others.ignore = grains[i];
        scree_pose pose = scree_body_pose(world, grains[i]);
        scree_contact points[64];
        size_t found =
            scree_collide_shape(world, defs[i].shape, defs[i].scale, pose, 0, &others, points, 64);
        for (size_t k = 0; k < found && k < 64; k++)
            assert_above(points[k].separation, -1e-4 * defs[i].scale);
    }
}

static void spheres_fill_three_tenths_of_a_region(void **state)
{
    (void)state;
    for (int diameters = 5; diameters <= 20; diameters *= 2) {
        test_context("%d diameters wide", diameters);
        const double radius = 0.002;
        double half = diameters * radius;
        scree_world *world = scene_create();
        size_t wanted = (size_t)ceil(0.3 * 8 * half * half * half / ball_volume(radius));
        size_t count =
            fill_with(world, scene_ball(world, radius), wanted, box_about_origin(half, half, half));
        assert_near(count, wanted, 0);
        static vector places[MOST_GRAINS];
        for (size_t i = 0; i < count; i++) {
            vector at = places[i] = scree_body_pose(world, grains[i]).position;
            assert_below(fmax(fabs(at.x), fmax(fabs(at.y), fabs(at.z))), half - radius);
            double nearest = INFINITY;
            for (size_t k = 0; k < i; k++) {
                vector between = vector_add(at, vector_scale(places[k], -1));
                nearest = fmin(nearest, vector_dot(between, between));
            }
            assert_above(nearest, 4 * radius * radius);
        }
        scree_world_destroy(world);
    }
}

static void places_and_rotations_are_uniform(void **state)
{
    (void)state;
    enum { COUNT = 4000 };
    scree_world *world = scene_create();
    assert_near(fill_with(world, scene_cube(world, 0.01), COUNT, box_about_origin(1, 1, 1)), COUNT,
                0);
    int octants[2][8] = {{0}};
    for (size_t i = 0; i < COUNT; i++) {
        scree_pose pose = scree_body_pose(world, grains[i]);
        vector both[2] = {pose.position, vector_rotate(pose.rotation, (vector){0, 1, 0})};
        for (int k = 0; k < 2; k++)
            octants[k][(both[k].x > 0) + 2 * (both[k].y > 0) + 4 * (both[k].z > 0)]++;
    }
    /* Four standard deviations of a binomial count. */
    for (int k = 0; k < 2; k++) {
        for (int i = 0; i < 8; i++)
            assert_near(octants[k][i], COUNT / 8.0, 4 * sqrt(COUNT * 7.0 / 64));
    }
    scree_world_destroy(world);
}

static uint64_t fill_around_obstacles(int threads, uint64_t seed)
{
    enum { COUNT = 1500 };
    scree_world_def def = scene_def();
    def.runtime.threads = threads;
    scree_world *world = scene_create_from(def);
    scree_body_def slope = scene_body(scree_shape_create_plane(world));
    slope.rotation = rotation_about((vector){0, 0, 1}, 0.3);
    scene_add_static(world, slope, (vector){0, -2, 0});
    scene_add(world, scene_ball(world, 1), (vector){1, 1, 0});
    scree_body_def zone = scene_cube(world, 10);
    zone.sensor = true;
    scene_add_static(world, zone, (vector){0, 0, 0});
    define_mixture(world, COUNT, 1);
    size_t count = scree_bodies_fill(world, defs, COUNT, box_about_origin(3, 3, 2), seed, grains);
    assert_ok(scree_last_error().status);
    assert_between(count, 100, COUNT - 1);
    assert_near(scree_world_stats(world).body_count, count + 3, 0);
    assert_clear(world, count);
    for (size_t i = 0; i < count; i++) {
        scree_pose pose = scree_body_pose(world, grains[i]);
        for (int side = -1; side <= 1; side += 2) {
            vector way = vector_unrotate(pose.rotation, (vector){0, 0, side});
            assert_below(side * pose.position.z + defs[i].scale * kinds[i % KIND_COUNT]->reach(way),
                         2);
        }
    }
    uint64_t hash = scree_world_hash(world);
    scree_world_destroy(world);
    return hash;
}

static void any_shapes_keep_clear_until_one_finds_no_room(void **state)
{
    (void)state;
    uint64_t hash = fill_around_obstacles(1, 7);
    assert_that(fill_around_obstacles(3, 7) == hash);
    assert_that(fill_around_obstacles(1, 8) != hash);
}

static void a_planar_world_is_filled_in_its_plane(void **state)
{
    (void)state;
    scree_world_def def = scene_def();
    def.planar = true;
    scree_world *world = scene_create_from(def);
    scree_aabb region = {{0, 0, 2}, {3, 3, 2}};
    assert_near(fill_with(world, scene_cube(world, 0.1), 80, region), 80, 0);
    assert_clear(world, 80);
    for (size_t i = 0; i < 80; i++) {
        scree_pose pose = scree_body_pose(world, grains[i]);
        assert_that(pose.position.z == 2 && pose.rotation.x == 0 && pose.rotation.y == 0);
    }
    scree_world_destroy(world);
}

static void bad_input_adds_nothing(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scree_aabb room = box_about_origin(1, 1, 1);
    assert_near(fill_with(world, scene_ball(world, 1.1), 3, room), 0, 0);
    defs[0] = defs[1] = defs[2] = scene_ball(world, 0.1);
    assert_near(scree_bodies_fill(world, defs, 3, box_about_origin(1, -1, 1), 0, NULL), 0, 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "region.lower");
    assert_near(scree_bodies_fill(world, defs, 3, box_about_origin(NAN, 1, 1), 0, NULL), 0, 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "region.lower");
    assert_near(scree_bodies_fill(world, NULL, 3, room, 0, NULL), 0, 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "defs");
    defs[2].scale = -1;
    assert_near(scree_bodies_fill(world, defs, 3, room, 0, NULL), 0, 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "scale");
    defs[2] = scene_body(scree_shape_create_plane(world));
    defs[2].type = SCREE_STATIC;
    assert_near(scree_bodies_fill(world, defs, 3, room, 0, NULL), 0, 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "solid");
    assert_near(scree_world_stats(world).body_count, 0, 0);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spheres_fill_three_tenths_of_a_region),
        cmocka_unit_test(places_and_rotations_are_uniform),
        cmocka_unit_test(any_shapes_keep_clear_until_one_finds_no_room),
        cmocka_unit_test(a_planar_world_is_filled_in_its_plane),
        cmocka_unit_test(bad_input_adds_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
