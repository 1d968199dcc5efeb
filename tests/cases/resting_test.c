/* Every dynamic shape comes to rest within 1 mm of every kind of floor. */
#include "support/random.h"
#include "support/sheet.h"
#include "support/specimens.h"

/* Adds a floor at y = 0, reaching at least 16 m from the origin. */
typedef scree_body floor_builder(scree_world *world);

static scree_body add_plane(scree_world *world)
{
    return scene_add_static(world, scene_body(scree_shape_create_plane(world)), (vector){0, 0, 0});
}

static scree_body add_mesh(scree_world *world)
{
    return scene_add_static(world, scene_body(sheet_create(world, 64, 64, 0.5)), (vector){0, 0, 0});
}

static scree_body add_height_field(scree_world *world)
{
    enum { SIDE = 65 };
    static const float heights[SIDE * SIDE] = {0};
    scree_shape field = scree_shape_create_height_field(world, heights, SIDE, SIDE, 0.5f);
    return scene_add_static(world, scene_body(field), (vector){-16, 0, -16});
}

static void drop(scree_world *world, const specimen *kind, double size, unsigned seed)
{
    test_random random = {seed};
    scree_body_def def = scene_body(kind->create(world));
    def.scale = (float)size;
    def.rotation = random_rotation(&random);
    /* Round bodies would roll for ever. */
    def.angular_damping = 3;
    scree_vec3 place = random_in_cube(&random, 1);
    scree_body body = scene_add(world, def, (vector){place.x, size, place.z});

    test_context("a %s of %g m, seed %u", kind->name, size, seed);
    scene_step(world, 8 * STEPS_PER_SECOND);
    body_state end = scene_read(world, body);
    double reach = size * kind->reach(vector_unrotate(end.rotation, (vector){0, -1, 0}));
    assert_near(end.position.y - reach, 0, 1e-3);
    assert_below(end.speed, 0.01);
    assert_ok(scree_body_destroy(world, body));
}

static void assert_all_rest_on(floor_builder *add_floor)
{
    const specimen *const kinds[] = {&sphere_specimen,   &box_specimen,  &capsule_specimen,
                                     &cylinder_specimen, &hull_specimen, &compound_specimen};
    scree_world *world = scene_create();
    add_floor(world);
    for (unsigned i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        drop(world, kinds[i], 0.2, 2 * i);
        drop(world, kinds[i], 1, 2 * i + 1);
    }
    scree_world_destroy(world);
}

static void shapes_rest_on_a_box(void **state)
{
    (void)state;
    assert_all_rest_on(scene_add_ground);
}

static void shapes_rest_on_a_plane(void **state)
{
    (void)state;
    assert_all_rest_on(add_plane);
}

static void shapes_rest_on_a_mesh(void **state)
{
    (void)state;
    assert_all_rest_on(add_mesh);
}

static void shapes_rest_on_a_height_field(void **state)
{
    (void)state;
    assert_all_rest_on(add_height_field);
}

/* By symmetry it comes straight up. It may stray by a thousandth of the way that it is pushed. */
static void push_out(floor_builder *add_floor, double size, double depth)
{
    test_context("a cube of %g m, %g m into the floor", size, depth);
    scree_world *world = scene_create();
    add_floor(world);
    scree_body cube =
        scene_add(world, scene_cube(world, size / 2), (vector){0, size / 2 - depth, 0});
    double drift = 0;
    double turn = 0;
    for (int step = 0; step < 2 * STEPS_PER_SECOND; step++) {
        scene_step(world, 1);
        body_state now = scene_read(world, cube);
        scree_quat q = now.rotation;
        drift = fmax(drift, hypot(now.position.x, now.position.z));
        turn = fmax(turn, 2 * vector_length((vector){q.x, q.y, q.z}));
    }
    assert_below(drift / depth, 1e-3);
    assert_below(turn * size / 2 / depth, 1e-3);
    assert_near(scene_read(world, cube).position.y / size, 0.5, TOLERANCE);
    scree_world_destroy(world);
}

static void box_is_pushed_straight_out_of_a_floor(void **state)
{
    (void)state;
    for (int trial = 0; trial < 4; trial++) {
        double size = trial < 2 ? 1 : 0.1;
        double depth = size * (trial % 2 ? 0.1 : 0.4);
        push_out(scene_add_ground, size, depth);
        push_out(add_plane, size, depth);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_rest_on_a_box),
        cmocka_unit_test(shapes_rest_on_a_plane),
        cmocka_unit_test(shapes_rest_on_a_mesh),
        cmocka_unit_test(shapes_rest_on_a_height_field),
        cmocka_unit_test(box_is_pushed_straight_out_of_a_floor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
