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

/* Steps a stack that was built at rest until it sleeps. Its top must end within the tolerance of
 * its place. A load that comes on at once overshoots, to twice its lasting sag at most. */
static void assert_stands_and_sleeps(scree_world *world, scree_body top, double height)
{
    vector place = scene_read(world, top).position;
    double shift = 0;
    for (int step = 0; step < 15 * STEPS_PER_SECOND; step++) {
        scene_step(world, 1);
        shift = vector_distance(scene_read(world, top).position, place) / height;
        assert_below(shift, 2 * TOLERANCE);
        if (scree_world_stats(world).awake_count == 0)
            break;
    }
    assert_below(scree_world_stats(world).awake_count, 0);
    assert_below(shift, TOLERANCE);
}

static void stand_pyramid(int rows, double size)
{
    test_context("%d rows of %g m cubes", rows, size);
    scree_world *world = scene_create_from(scree_world_def_default());
    scene_add_static(world, scene_box(world, (vector){400, 1, 400}), (vector){0, -1, 0});
    scree_body_def def = scene_cube(world, size / 2);
    scree_body top = {0};
    for (int row = 0; row < rows; row++)
        for (int i = 0; i < rows - row; i++) {
            vector cell = {i + 0.5 * (row + 1 - rows), row + 0.5, 0};
            top = scene_add(world, def, vector_scale(cell, size));
        }
    assert_stands_and_sleeps(world, top, rows * size);
    scree_world_destroy(world);
}

static void pyramids_stand_and_sleep(void **state)
{
    (void)state;
    stand_pyramid(40, 1);
    stand_pyramid(25, 0.05);
}

static void pyramid_of_a_hundred_rows_stands_and_sleeps(void **state)
{
    (void)state;
    stand_pyramid(100, 1);
}

/* A half circle stands if it is thicker than 0.11 of its radius, and its friction is over 0.4. */
static void stand_arch(int stones, double radius)
{
    test_context("%d stones on a radius of %g m", stones, radius);
    scree_world *world = scene_create_from(scree_world_def_default());
    scene_add_ground(world);
    scree_body key = {0};
    for (int i = 0; i < stones; i++) {
        double middle = M_PI * (i + 0.5) / stones;
        vector centre = {radius * cos(middle), radius * sin(middle), 0};
        scree_vec3 corners[8];
        for (int k = 0; k < 8; k++) {
            double angle = M_PI * (i + k % 2) / stones, reach = radius * (k & 2 ? 1.1 : 0.9);
            corners[k] =
                vector_round((vector){reach * cos(angle) - centre.x, reach * sin(angle) - centre.y,
                                      radius * (k & 4 ? 0.15 : -0.15)});
        }
        scree_body_def def = scene_body(scree_shape_create_hull(world, corners, 8));
        def.material.friction = 0.8f;
        scree_body stone = scene_add(world, def, centre);
        key = i == stones / 2 ? stone : key;
    }
    assert_stands_and_sleeps(world, key, radius);
    scree_world_destroy(world);
}

static void arches_stand_and_sleep(void **state)
{
    (void)state;
    for (int stones = 9; stones <= 31; stones += 11) {
        stand_arch(stones, 3);
        stand_arch(stones, 10);
    }
}

/* Each brick overhangs the one below by 90% of what would just balance those above it. */
static void corbel_stands_and_sleeps(void **state)
{
    (void)state;
    enum { BRICKS = 10 };
    const double length = 0.24, height = 0.06;
    test_context("%d bricks", BRICKS);
    scree_world *world = scene_create_from(scree_world_def_default());
    scene_add_ground(world);
    scree_body_def def = scene_box(world, (vector){length / 2, height / 2, length / 4});
    scree_body top = {0};
    double x = 0;
    for (int i = 0; i <= BRICKS; i++) {
        top = scene_add(world, def, (vector){x, (i + 0.5) * height, 0});
        x += i < BRICKS ? 0.9 * length / (2 * (BRICKS - i)) : 0;
    }
    assert_stands_and_sleeps(world, top, BRICKS * height);
    scree_world_destroy(world);
}

/* A long beam on one cube rocks very slowly. */
static void loaded_beam_on_a_cube_comes_to_rest(void **state)
{
    (void)state;
    test_context("a beam of 8 m");
    scree_world *world = scene_create_from(scree_world_def_default());
    scene_add_ground(world);
    scene_add(world, scene_cube(world, 0.25), (vector){0, 0.25, 0});
    scene_add(world, scene_box(world, (vector){4, 0.25, 0.25}), (vector){0, 0.75, 0});
    scree_body load = scene_add(world, scene_cube(world, 0.25), (vector){0.8, 1.25, 0});
    scene_step(world, 30 * STEPS_PER_SECOND);
    assert_that(!scree_body_is_awake(world, load));
    assert_near(scene_read(world, load).position.y, 1.25, TOLERANCE * 1.25);
    scree_world_destroy(world);
}

/* The shapes of columns are 1 m high, about their origins. */
typedef scree_body_def piece_builder(scree_world *world);

static scree_body_def cube_piece(scree_world *world)
{
    return scene_cube(world, 0.5);
}

/* Four posts, each of which stands on its like. */
static scree_body_def compound_piece(scree_world *world)
{
    scree_shape post = scree_shape_create_box(world, (scree_vec3){0.2f, 0.5f, 0.2f});
    scree_compound_part parts[4];
    for (int i = 0; i < 4; i++) {
        vector place = {i & 1 ? 0.3 : -0.3, 0, i & 2 ? 0.3 : -0.3};
        parts[i] = (scree_compound_part){post, {place, {0, 0, 0, 1}}};
    }
    return scene_body(scree_shape_create_compound(world, parts, 4));
}

/* A prism of six sides. */
static scree_body_def hull_piece(scree_world *world)
{
    scree_vec3 corners[12];
    for (int i = 0; i < 12; i++) {
        double angle = 60 * i * DEGREE;
        corners[i] = vector_round((vector){cos(angle) / 2, i < 6 ? -0.5 : 0.5, sin(angle) / 2});
    }
    return scene_body(scree_shape_create_hull(world, corners, 12));
}

/* Each piece is up to 1% of its size off the axis, and a little turned about it. */
static void stand_column(piece_builder *piece, int count, double size)
{
    for (unsigned seed = 1; seed <= 3; seed++) {
        test_context("%d pieces of %g m, seed %u", count, size, seed);
        test_random random = {seed};
        scree_world *world = scene_create_from(scree_world_def_default());
        scene_add_ground(world);
        scree_body_def def = piece(world);
        def.scale = (float)size;
        scree_body top = {0};
        for (int level = 0; level < count; level++) {
            scree_vec3 draw = random_in_cube(&random, 0.01f);
            def.rotation = rotation_about((vector){0, 1, 0}, 5 * draw.y);
            top = scene_add(world, def, vector_scale((vector){draw.x, level + 0.5, draw.z}, size));
        }
        assert_stands_and_sleeps(world, top, count * size);
        scree_world_destroy(world);
    }
}

static void column_of_cubes_stands_and_sleeps(void **state)
{
    (void)state;
    stand_column(cube_piece, 20, 0.1);
    stand_column(cube_piece, 20, 0.4);
}

static void column_of_compounds_stands_and_sleeps(void **state)
{
    (void)state;
    stand_column(compound_piece, 5, 1);
    stand_column(compound_piece, 5, 0.1);
}

static void column_of_hulls_stands_and_sleeps(void **state)
{
    (void)state;
    stand_column(hull_piece, 10, 1);
    stand_column(hull_piece, 10, 0.1);
}

/* Four columns, each of eleven times its mass, are coupled through it. */
static void crates_on_a_light_pallet_sleep_where_they_were_put(void **state)
{
    (void)state;
    enum { CRATES = 12 };
    const vector half = {0.27, 0.15, 0.17};
    for (uint64_t seed = 0; seed < 4; seed++) {
        test_context("seed %d", (int)seed);
        test_random random = {seed};
        scree_world *world = scene_create_from(scree_world_def_default());
        scene_add_ground(world);
        scree_body_def def = scene_box(world, (vector){0.6, 0.06, 0.4});
        def.material.density = 160;
        scene_add(world, def, (vector){0, 0.06, 0});
        def = scene_box(world, half);
        def.material.density = 1200;
        scree_body top = {0};
        vector place = {0};
        for (int i = 0; i < CRATES; i++) {
            int layer = i / 4;
            scree_vec3 off = random_in_cube(&random, 0.01f);
            place = (vector){(i & 1 ? 0.29 : -0.29) + off.x, 0.12 + (2 * layer + 1) * half.y,
                             (i & 2 ? 0.19 : -0.19) + off.z};
            top = scene_add(world, def, place);
        }
        scene_step(world, 5 * STEPS_PER_SECOND);
        assert_int_equal(scree_world_stats(world).awake_count, 0);
        assert_below(vector_distance(scene_read(world, top).position, place),
                     0.01 * (place.y + half.y));
        scree_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tower),
        cmocka_unit_test(small_stack),
        cmocka_unit_test(pyramids_stand_and_sleep),
        cmocka_unit_test(pyramid_of_a_hundred_rows_stands_and_sleeps),
        cmocka_unit_test(arches_stand_and_sleep),
        cmocka_unit_test(corbel_stands_and_sleeps),
        cmocka_unit_test(loaded_beam_on_a_cube_comes_to_rest),
        cmocka_unit_test(crates_on_a_light_pallet_sleep_where_they_were_put),
        cmocka_unit_test(column_of_cubes_stands_and_sleeps),
        cmocka_unit_test(column_of_compounds_stands_and_sleeps),
        cmocka_unit_test(column_of_hulls_stands_and_sleeps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
