/* World and body calls refuse bad input with a message that names the field, and change nothing. */
#include "support/refusal.h"
#include "support/scene.h"

#define assert_invalid(call, words) assert_refused(call, SCREE_INVALID_ARGUMENT, words)
#define assert_bad_handle(call) assert_refused(call, SCREE_INVALID_HANDLE, "bod")

static const scree_vec3 zero = {0, 0, 0};
static const scree_vec3 up = {0, 1, 0};
static const scree_vec3 not_a_number = {0, NAN, 0};
static const scree_vec3 infinite = {0, 0, -INFINITY};
static const scree_point origin = {0, 0, 0};
static const scree_quat identity = {0, 0, 0, 1};

/* Two falling balls, and the handle of a destroyed one whose slot the second may have taken. */
typedef struct fixture {
    scree_world *world;
    scree_body_def def;
    scree_body first, second, stale;
} fixture;

static fixture open_fixture(void)
{
    fixture scene = {.world = scene_create()};
    scene.def = scene_ball(scene.world, 0.5);
    scene.first = scene_add(scene.world, scene.def, (vector){5, 0, 0});
    scene.stale = scene_add(scene.world, scene.def, (vector){10, 0, 0});
    assert_ok(scree_body_destroy(scene.world, scene.stale));
    scene.second = scene_add(scene.world, scene.def, (vector){15, 0, 0});
    return scene;
}

/* The world must go on exactly like a twin that never saw the bad calls. */
static void close_unchanged(fixture scene)
{
    fixture twin = open_fixture();
    assert_int_equal(scree_world_list_bodies(scene.world, NULL, 0), 2);
    assert_int_equal(scree_world_list_shapes(scene.world, NULL, 0), 1);
    scene_step(scene.world, 2);
    scene_step(twin.world, 2);
    assert_int_equal(scree_world_hash(scene.world), scree_world_hash(twin.world));
    assert_near(scree_world_time(scene.world), scree_world_time(twin.world), 0);
    scree_world_destroy(scene.world);
    scree_world_destroy(twin.world);
}

#define assert_world_field_refused(field, value, words)                                            \
    do {                                                                                           \
        scree_world_def def = scree_world_def_default();                                           \
        def.field = value;                                                                         \
        assert_null(scree_world_create(&def));                                                     \
        assert_last_error(SCREE_INVALID_ARGUMENT, words);                                          \
    } while (0)

static void bad_world_definition_is_refused(void **state)
{
    (void)state;
    assert_world_field_refused(gravity, not_a_number, "gravity");
    assert_world_field_refused(gravity, infinite, "gravity");
    assert_world_field_refused(substeps, 0, "substeps");
    assert_world_field_refused(substeps, -17, "-17");
    assert_world_field_refused(restitution_threshold, -1, "restitution_threshold");
    assert_world_field_refused(restitution_threshold, NAN, "restitution_threshold");
    assert_world_field_refused(runtime.threads, -1, "threads");
    assert_null(scree_world_create(NULL));
    assert_last_error(SCREE_INVALID_ARGUMENT, "def");
}

static void bad_world_call_is_refused(void **state)
{
    (void)state;
    fixture scene = open_fixture();
    const float steps[] = {0, -0.25f, NAN, INFINITY};
    for (int i = 0; i < 4; i++)
        assert_invalid(scree_world_step(scene.world, steps[i]), "dt");
    assert_invalid(scree_world_step(scene.world, -0.25f), "-0.25");
    assert_invalid(scree_world_step(scene.world, 0), "scree_world_step");
    assert_invalid(scree_world_set_gravity(scene.world, not_a_number), "gravity");
    assert_invalid(scree_world_set_threads(scene.world, -1), "threads");
    close_unchanged(scene);
}

static void null_world_is_refused(void **state)
{
    (void)state;
    scree_body_def def = scree_body_def_default();
    scree_body body = {1};
    assert_invalid(scree_world_step(NULL, 0.01f), "world");
    assert_invalid(scree_world_set_gravity(NULL, zero), "world");
    assert_invalid(scree_body_destroy(NULL, body), "world");
    assert_invalid(scree_bodies_create(NULL, &def, 1, &body), "world");
    assert_int_equal(scree_shape_create_sphere(NULL, 1).id, 0);
    assert_int_equal(scree_body_create(NULL, &def).id, 0);
    assert_int_equal(scree_world_list_bodies(NULL, NULL, 0), 0);
    assert_int_equal(scree_world_stats(NULL).body_count, 0);
    assert_int_equal(scree_world_hash(NULL), 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "world");
    scree_world_destroy(NULL);
}

static void success_clears_the_last_error(void **state)
{
    (void)state;
    fixture scene = open_fixture();
    assert_invalid(scree_world_step(scene.world, 0), "dt");
    assert_above(scree_body_mass(scene.world, scene.first), 500);
    assert_last_error(SCREE_OK, "");
    close_unchanged(scene);
}

static void bad_shape_size_is_refused(void **state)
{
    (void)state;
    fixture scene = open_fixture();
    const float sizes[] = {0, -1, NAN, INFINITY};
    for (int i = 0; i < 4; i++) {
        test_context("size %g", (double)sizes[i]);
        assert_that(!scree_shape_create_sphere(scene.world, sizes[i]).id);
        assert_last_error(SCREE_INVALID_ARGUMENT, "radius");
        assert_that(!scree_shape_create_capsule(scene.world, sizes[i], 1).id);
        assert_last_error(SCREE_INVALID_ARGUMENT, "radius");
        assert_that(!scree_shape_create_box(scene.world, (scree_vec3){1, sizes[i], 1}).id);
        assert_last_error(SCREE_INVALID_ARGUMENT, "half_extents");
    }
    test_context("a negative half height");
    assert_that(!scree_shape_create_capsule(scene.world, 1, -1).id);
    assert_last_error(SCREE_INVALID_ARGUMENT, "half_height");
    close_unchanged(scene);
}

/* Alone, and as the last of a bulk call. */
static void assert_def_refused(fixture scene, scree_body_def def, scree_status status,
                               const char *words)
{
    assert_that(!scree_body_create(scene.world, &def).id);
    assert_last_error(status, words);
    const scree_body_def defs[] = {scene.def, def};
    scree_body bodies[2];
    assert_refused(scree_bodies_create(scene.world, defs, 2, bodies), status, words);
}

#define assert_body_field_refused(field, value, words)                                             \
    do {                                                                                           \
        test_context(#field " = " #value);                                                         \
        scree_body_def def = scene.def;                                                            \
        def.field = value;                                                                         \
        assert_def_refused(scene, def, SCREE_INVALID_ARGUMENT, words);                             \
    } while (0)

static void bad_body_definition_is_refused(void **state)
{
    (void)state;
    fixture scene = open_fixture();
    assert_body_field_refused(type, (scree_body_type)3, "type");
    assert_body_field_refused(ccd, (scree_ccd)-1, "ccd");
    assert_body_field_refused(scale, 0, "scale");
    assert_body_field_refused(scale, -2.5f, "-2.5");
    assert_body_field_refused(scale, INFINITY, "scale");
    assert_body_field_refused(position.x, NAN, "position");
    assert_body_field_refused(position.z, -2e9, "position");
    assert_body_field_refused(rotation.w, 0, "rotation");
    assert_body_field_refused(rotation.x, NAN, "rotation");
    assert_body_field_refused(linear_velocity, infinite, "linear_velocity");
    assert_body_field_refused(angular_velocity, not_a_number, "angular_velocity");
    assert_body_field_refused(material.density, 0, "density");
    assert_body_field_refused(material.density, NAN, "density");
    assert_body_field_refused(material.friction, -0.1f, "friction");
    assert_body_field_refused(material.restitution, -0.1f, "restitution");
    assert_body_field_refused(material.restitution, NAN, "restitution");
    assert_body_field_refused(material.rolling_resistance, -1, "rolling_resistance");
    assert_body_field_refused(linear_damping, -1, "linear_damping");
    assert_body_field_refused(angular_damping, NAN, "angular_damping");
    assert_body_field_refused(gravity_scale, INFINITY, "gravity_scale");
    assert_that(!scree_body_create(scene.world, NULL).id);
    assert_last_error(SCREE_INVALID_ARGUMENT, "def");
    close_unchanged(scene);
}

static void unusable_shape_is_refused(void **state)
{
    (void)state;
    test_context("a null shape, a dynamic plane and a destroyed shape");
    fixture scene = open_fixture();
    scree_body_def def = scree_body_def_default();
    assert_def_refused(scene, def, SCREE_INVALID_HANDLE, "shape");
    def.shape = scree_shape_create_plane(scene.world);
    assert_def_refused(scene, def, SCREE_INVALID_ARGUMENT, "plane");
    assert_ok(scree_shape_destroy(scene.world, def.shape));
    def.type = SCREE_STATIC;
    assert_def_refused(scene, def, SCREE_INVALID_HANDLE, "shape");
    assert_refused(scree_shape_destroy(scene.world, def.shape), SCREE_INVALID_HANDLE, "shape");
    close_unchanged(scene);
}

static void bad_body_edit_is_refused(void **state)
{
    (void)state;
    test_context("a live body");
    fixture scene = open_fixture();
    scree_world *world = scene.world;
    scree_body body = scene.first;
    scree_pose far_out = {{0, 2e9, 0}, identity};
    scree_pose unturnable = {origin, {0, 0, 0, 0}};
    assert_invalid(scree_body_set_pose(world, body, far_out), "position");
    assert_invalid(scree_body_set_pose(world, body, unturnable), "rotation");
    assert_invalid(scree_body_set_velocity(world, body, infinite, up), "linear");
    assert_invalid(scree_body_set_velocity(world, body, up, not_a_number), "angular");
    assert_invalid(scree_body_set_type(world, body, (scree_body_type)9), "type");
    assert_invalid(scree_body_apply_force(world, body, not_a_number, origin), "force");
    assert_invalid(scree_body_apply_force(world, body, up, (scree_point){NAN, 0, 0}), "point");
    assert_invalid(scree_body_apply_impulse(world, body, infinite, origin), "impulse");
    close_unchanged(scene);
}

static void null_stale_or_invented_handle_is_refused(void **state)
{
    (void)state;
    fixture scene = open_fixture();
    scree_world *world = scene.world;
    const scree_body handles[] = {{0}, scene.stale, {UINT64_MAX}, {0x0000123400005678}};
    for (int i = 0; i < 4; i++) {
        test_context("handle %d", i);
        scree_body body = handles[i];
        assert_that(!scree_body_exists(world, body));
        assert_bad_handle(scree_body_destroy(world, body));
        assert_bad_handle(scree_body_set_type(world, body, SCREE_STATIC));
        assert_bad_handle(scree_body_set_pose(world, body, (scree_pose){origin, identity}));
        assert_bad_handle(scree_body_set_velocity(world, body, up, up));
        assert_bad_handle(scree_body_apply_force(world, body, up, origin));
        assert_bad_handle(scree_body_apply_impulse(world, body, up, origin));
        assert_near(scree_body_mass(world, body), 0, 0);
        assert_near(scree_body_pose(world, body).position.x, 0, 0);
        assert_last_error(SCREE_INVALID_HANDLE, "bod");
    }
    close_unchanged(scene);
}

static void bulk_call_with_a_stale_or_repeated_handle_does_nothing(void **state)
{
    (void)state;
    fixture scene = open_fixture();
    scree_world *world = scene.world;
    const scree_point places[] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
    const scree_vec3 vectors[] = {up, up, up};
    scree_point read[3];
    scree_body_def defs[3];

    test_context("a stale handle");
    scree_body bodies[] = {scene.first, scene.second, scene.stale};
    assert_bad_handle(scree_bodies_destroy(world, bodies, 3));
    assert_bad_handle(scree_bodies_set_poses(world, bodies, 3, places, NULL));
    assert_bad_handle(scree_bodies_set_velocities(world, bodies, 3, vectors, NULL));
    assert_bad_handle(scree_bodies_apply_forces(world, bodies, 3, vectors, NULL));
    assert_bad_handle(scree_bodies_read(world, bodies, 3, &(scree_body_arrays){.positions = read}));
    assert_bad_handle(scree_bodies_read_defs(world, bodies, 3, defs));

    test_context("a repeated handle");
    bodies[2] = scene.first;
    assert_invalid(scree_bodies_destroy(world, bodies, 3), "bodies");
    assert_invalid(scree_bodies_set_poses(world, bodies, 3, places, NULL), "bodies");
    assert_invalid(scree_bodies_set_velocities(world, bodies, 3, vectors, NULL), "bodies");
    assert_invalid(scree_bodies_apply_forces(world, bodies, 3, vectors, NULL), "bodies");
    assert_ok(scree_bodies_read(world, bodies, 3, &(scree_body_arrays){.positions = read}));
    assert_near(read[2].x, 5, 0);
    close_unchanged(scene);
}

static void bulk_call_with_one_bad_item_does_nothing(void **state)
{
    (void)state;
    test_context("the second of two items");
    fixture scene = open_fixture();
    scree_world *world = scene.world;
    const scree_body bodies[] = {scene.first, scene.second};
    const scree_point places[] = {{1, 2, 3}, {NAN, 0, 0}};
    const scree_quat rotations[] = {{1, 0, 0, 0}, {0, 0, 0, 0}};
    const scree_vec3 good[] = {up, up};
    const scree_vec3 bad[] = {up, infinite};
    assert_invalid(scree_bodies_set_poses(world, bodies, 2, places, NULL), "position");
    assert_invalid(scree_bodies_set_poses(world, bodies, 2, NULL, rotations), "rotation");
    assert_invalid(scree_bodies_set_velocities(world, bodies, 2, good, bad), "angular");
    assert_invalid(scree_bodies_apply_forces(world, bodies, 2, good, bad), "torque");
    assert_invalid(scree_bodies_destroy(world, NULL, 2), "bodies");
    assert_ok(scree_bodies_destroy(world, NULL, 0));
    close_unchanged(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_world_definition_is_refused),
        cmocka_unit_test(bad_world_call_is_refused),
        cmocka_unit_test(null_world_is_refused),
        cmocka_unit_test(success_clears_the_last_error),
        cmocka_unit_test(bad_shape_size_is_refused),
        cmocka_unit_test(bad_body_definition_is_refused),
        cmocka_unit_test(unusable_shape_is_refused),
        cmocka_unit_test(bad_body_edit_is_refused),
        cmocka_unit_test(null_stale_or_invented_handle_is_refused),
        cmocka_unit_test(bulk_call_with_a_stale_or_repeated_handle_does_nothing),
        cmocka_unit_test(bulk_call_with_one_bad_item_does_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
