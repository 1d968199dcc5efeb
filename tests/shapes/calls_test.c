/* The public calls on compounds, where handles and the caller's poses come in. */
#include "support/refusal.h"

#include <scree/scree.h>

static int make_world(void **state)
{
    scree_world_def def = scree_world_def_default();
    *state = scree_world_create(&def);
    return *state == NULL;
}

static int free_world(void **state)
{
    scree_world_destroy(*state);
    return 0;
}

static void a_compound_outlives_its_parts(void **state)
{
    scree_world *world = *state;
    const scree_vec3 corners[4] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    scree_shape hull = scree_shape_create_hull(world, corners, 4);
    const scree_compound_part parts[2] = {{hull, {{0, 0, 0}, {0, 0, 0, 1}}},
                                          {hull, {{5, 0, 0}, {0, 3, 0, 3}}}};
    scree_body_def def = scree_body_def_default();
    def.shape = scree_shape_create_compound(world, parts, 2);
    assert_that(scree_shape_destroy(world, hull) == SCREE_OK);
    assert_int_equal(scree_world_list_shapes(world, NULL, 0), 1);

    scree_body body = scree_body_create(world, &def);
    assert_near(scree_body_mass(world, body), 1000 / 3.0, 1e-3);
    assert_that(scree_shape_destroy(world, def.shape) == SCREE_OK);
    assert_int_equal(scree_shape_read_triangles(world, def.shape, NULL, 0), 24);
    assert_that(scree_body_destroy(world, body) == SCREE_OK);
    assert_int_equal(scree_shape_read_triangles(world, def.shape, NULL, 0), 0);
    assert_last_error(SCREE_INVALID_HANDLE, "shape");
}

static void a_bad_part_is_refused_by_its_number(void **state)
{
    scree_world *world = *state;
    scree_shape ball = scree_shape_create_sphere(world, 1);
    scree_shape plane = scree_shape_create_plane(world);
    const scree_pose pose = {{0, 0, 0}, {0, 0, 0, 1}};
    const struct {
        scree_compound_part part;
        scree_status status;
        const char *words;
    } faults[] = {
        {{{0}, pose}, SCREE_INVALID_HANDLE, "parts[1].shape"},
        {{plane, pose}, SCREE_INVALID_ARGUMENT, "parts[1].shape is a plane"},
        {{ball, {{0, 0, 0}, {0, 0, 0, 0}}}, SCREE_INVALID_ARGUMENT, "parts[1].pose.rotation"},
        {{ball, {{NAN, 0, 0}, {0, 0, 0, 1}}}, SCREE_INVALID_ARGUMENT, "parts[1].pose.position"}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        const scree_compound_part parts[2] = {{ball, pose}, faults[i].part};
        assert_int_equal(scree_shape_create_compound(world, parts, 2).id, 0);
        assert_last_error(faults[i].status, faults[i].words);
    }
    assert_int_equal(scree_world_list_shapes(world, NULL, 0), 2);
}

static void nesting_is_refused_once_it_passes_the_part_limit(void **state)
{
    scree_world *world = *state;
    scree_shape shape = scree_shape_create_sphere(world, 1);
    int doublings = 0;
    for (; shape.id && doublings < 20; doublings++) {
        const scree_compound_part parts[2] = {{shape, {{0, 0, 0}, {0, 0, 0, 1}}},
                                              {shape, {{2, 0, 0}, {0, 0, 0, 1}}}};
        shape = scree_shape_create_compound(world, parts, 2);
    }
    assert_last_error(SCREE_LIMIT_EXCEEDED, "65536");
    assert_int_equal(doublings, 17);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_compound_outlives_its_parts, make_world, free_world),
        cmocka_unit_test_setup_teardown(a_bad_part_is_refused_by_its_number, make_world,
                                        free_world),
        cmocka_unit_test_setup_teardown(nesting_is_refused_once_it_passes_the_part_limit,
                                        make_world, free_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
