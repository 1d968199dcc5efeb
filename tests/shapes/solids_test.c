/* Hulls, compounds and the mass properties of every solid. */
#include "shapes/piece.h"
#include "shapes/store.h"
#include "support/random.h"
#include "support/refusal.h"

#define ROUNDS 30

enum { MOST_CORNERS = 6000, CLOUD = 3000 };

static scree_memory memory;
static scree_vec3 cloud[CLOUD];

static void release(scree_form *form)
{
    scree_form_release(form, &memory);
    assert_int_equal(memory.used, 0);
}

static float moment_about(const scree_form_mass *mass, scree_vec3 axis)
{
    scree_vec3 local = quat_unrotate(mass->principal, axis);
    return vec3_dot(vec3_mul(local, local), mass->inertia);
}

/* `actual` is `expected` moved to `pose`, to within this share. */
static void expect_mass(const scree_form_mass *actual, const scree_form_mass *expected,
                        scree_transform pose, float share)
{
    test_random random = {1};
    float largest = vec3_largest(expected->inertia);
    scree_vec3 centroid = transform_apply(pose, expected->centroid);
    assert_near(actual->volume, expected->volume, share * expected->volume);
    assert_below(vec3_length(vec3_sub(actual->centroid, centroid)), share * sqrtf(largest));
    for (int i = 0; i < 12; i++) {
        scree_vec3 axis = random_unit_vector(&random);
        assert_near(moment_about(actual, quat_rotate(pose.rotation, axis)),
                    moment_about(expected, axis), share * largest);
    }
}

static scree_transform random_pose(test_random *random, float reach)
{
    scree_vec3 position = random_in_cube(random, reach);
    return (scree_transform){position, random_rotation(random)};
}

static void round_solids_weigh_what_their_slices_sum_to(void **state)
{
    (void)state;
    scree_form forms[3];
    assert_that(scree_form_make_sphere(&forms[0], 0.3F) == SCREE_OK);
    assert_that(scree_form_make_capsule(&forms[1], 0.3F, 0.7F) == SCREE_OK);
    assert_that(scree_form_make_cylinder(&forms[2], 0.3F, 0.7F) == SCREE_OK);
    for (int k = 0; k < 3; k++) {
        double volume = 0, along = 0, across = 0;
        for (int i = 0; i < 20000; i++) {
            double y = (i + 0.5) * 1e-4 - 1;
            double beyond = fmax(fabs(y) - (k ? 0.7 : 0), 0);
            double square = k == 2 && beyond > 0 ? 0 : fmax(0.09 - beyond * beyond, 0);
            double slice = M_PI * square * 1e-4;
            volume += slice;
            along += slice * square / 2;
            across += slice * (square / 4 + y * y);
        }
        scree_vec3 inertia = {(float)(across / volume), (float)(along / volume),
                              (float)(across / volume)};
        scree_form_mass sum = {(float)volume, {0, 0, 0}, inertia, quat_identity()};
        expect_mass(&forms[k].mass, &sum, transform_identity(), 1e-5F);
    }
}

static void a_cloud_that_fills_a_box_makes_that_box(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        test_context("round %d", round);
        test_random random = {(uint64_t)round};
        float size = round % 3 == 0 ? 0.001F : (float)(round % 3 * 5);
        scree_vec3 half =
            vec3_scale(vec3_add(random_in_cube(&random, 0.45F), vec3_splat(0.5F)), size);
        scree_transform pose = round % 5 ? random_pose(&random, 2 * size) : transform_identity();
        for (int i = 0; i < CLOUD; i++) {
            /* Inside, on faces, on edges and, many times over, at corners. */
            scree_vec3 p = random_in_cube(&random, 2);
            p = vec3_min(vec3_max(p, vec3_splat(-1)), vec3_splat(1));
            cloud[i] = transform_apply(pose, vec3_mul(p, half));
        }
        scree_form box, hull;
        assert_that(scree_form_make_box(&box, half) == SCREE_OK);
        assert_that(scree_form_make_hull(&hull, &memory, cloud, CLOUD) == SCREE_OK);
        assert_near(hull.hull->vertex_count, 8, 0);
        assert_near(hull.hull->face_count, 6, 0);
        assert_near(hull.inner_radius, box.inner_radius, 1e-4F * size);
        expect_mass(&hull.mass, &box.mass, pose, 2e-4F);
        release(&hull);
    }
}

static float furthest_outside(const scree_hull *hull, size_t count)
{
    float furthest = -SCREE_HUGE;
    for (size_t i = 0; i < count; i++)
        for (const scree_hull_face *f = hull->faces; f < hull->faces + hull->face_count; f++)
            furthest = fmaxf(furthest, vec3_dot(f->normal, cloud[i]) - f->offset);
    return furthest;
}

static float drawn_volume(const scree_form *form)
{
    static scree_vec3 c[MOST_CORNERS];
    size_t count = scree_form_read_triangles(form, c, MOST_CORNERS);
    assert_between(count, 12, MOST_CORNERS);
    float volume = 0;
    for (size_t i = 0; i < count; i += 3)
        volume += vec3_dot(c[i], vec3_cross(c[i + 1], c[i + 2])) / 6;
    return volume;
}

static void a_hull_holds_its_points_within_a_closed_surface(void **state)
{
    (void)state;
    for (int round = 0; round < 4 * ROUNDS; round++) {
        test_context("round %d", round);
        test_random random = {(uint64_t)round};
        scree_quat rotation = random_rotation(&random);
        scree_vec3 stretch = {1, round % 3 ? 1 : 0.002F, round % 5 ? 1 : 0.01F};
        size_t count = 10 + random_index(&random, 240);
        for (size_t i = 0; i < count; i++) {
            scree_vec3 p = random_unit_vector(&random);
            if (round % 4 == 1) /* a lattice, off by a little more than rounding */
                p = vec3_add(vec3(roundf(2 * p.x), roundf(2 * p.y), roundf(2 * p.z)),
                             random_in_cube(&random, 1e-5F));
            if (round % 4 == 2) /* a prism */
                p = vec3(cosf(9 * p.x), i % 2 ? 1 : -1, sinf(9 * p.x));
            cloud[i] = quat_rotate(rotation, vec3_mul(p, stretch));
        }
        scree_form form;
        assert_that(scree_form_make_hull(&form, &memory, cloud, count) == SCREE_OK);
        assert_near(furthest_outside(form.hull, count), 0, 1e-4);
        assert_near(drawn_volume(&form), form.mass.volume, 1e-4 + 1e-4 * form.mass.volume);
        release(&form);
    }
}

static void a_large_cloud_is_simplified_to_the_vertex_limit(void **state)
{
    (void)state;
    test_random random = {3};
    for (int i = 0; i < CLOUD; i++)
        cloud[i] = random_unit_vector(&random);
    scree_form form;
    assert_that(scree_form_make_hull(&form, &memory, cloud, CLOUD) == SCREE_OK);
    assert_int_equal(form.hull->vertex_count, SCREE_MAX_HULL_VERTICES);
    assert_below(furthest_outside(form.hull, CLOUD), 0.02);
    assert_between(form.mass.volume / (4 * M_PI / 3), 0.96, 1);
    release(&form);
}

static void a_cloud_with_no_volume_is_refused_with_the_cause(void **state)
{
    (void)state;
    static const struct {
        scree_vec3 stretch;
        const char *words;
    } faults[] = {{{1, 0, 1}, "flat"},
                  {{1, 0, 0}, "collinear"},
                  {{1e-7F, 1e-7F, 1e-7F}, "too small"},
                  {{1, NAN, 1}, "points[0]"}};
    test_random random = {4};
    scree_form form;
    for (int k = 0; k < 4; k++) {
        scree_quat rotation = random_rotation(&random);
        for (int i = 0; i < 50; i++)
            cloud[i] =
                quat_rotate(rotation, vec3_mul(random_in_cube(&random, 1), faults[k].stretch));
        assert_refused(scree_form_make_hull(&form, &memory, cloud, 50), SCREE_INVALID_ARGUMENT,
                       faults[k].words);
    }
    assert_refused(scree_form_make_hull(&form, &memory, cloud, 3), SCREE_INVALID_ARGUMENT, "count");
    assert_int_equal(memory.used, 0);
}

static void nested_parts_that_tile_a_box_weigh_as_the_box(void **state)
{
    (void)state;
    test_random random = {5};
    scree_form whole, quarter, half, compound;
    assert_that(scree_form_make_box(&whole, vec3(2, 0.6F, 0.1F)) == SCREE_OK);
    for (int i = 0; i < 8; i++)
        cloud[i] = vec3(i & 1 ? 2.0F : 0, i & 2 ? 0.6F : 0, i & 4 ? 0.1F : -0.1F);
    assert_that(scree_form_make_hull(&quarter, &memory, cloud, 8) == SCREE_OK);
    scree_placement quarters[2] = {{&quarter, transform_identity(), 0},
                                   {&quarter, {{0, 0, 0}, {1, 0, 0, 0}}, 1}};
    assert_that(scree_form_make_compound(&half, &memory, quarters, 2) == SCREE_OK);
    scree_transform pose = random_pose(&random, 3);
    scree_placement halves[2] = {
        {&half, pose, 0},
        {&half, transform_mul(pose, (scree_transform){{0, 0, 0}, {0, 1, 0, 0}}), 1}};
    assert_that(scree_form_make_compound(&compound, &memory, halves, 2) == SCREE_OK);
    scree_form_release(&quarter, &memory);
    scree_form_release(&half, &memory);

    expect_mass(&compound.mass, &whole.mass, pose, 1e-5F);
    assert_near(compound.outer_radius, whole.outer_radius, 1e-5);
    assert_near(drawn_volume(&compound), whole.mass.volume, 1e-4);
    uint32_t parts = 0;
    for (uint32_t i = 0; i < scree_form_piece_count(&compound); i++)
        parts += 1 + 9 * scree_form_part(&compound, i);
    assert_int_equal(parts, 22);
    scree_box expected = box_transform(pose, whole.bounds);
    scree_box bounds = scree_form_bounds(&compound, 2, quat_identity());
    assert_below(vec3_length(vec3_add_scaled(bounds.upper, expected.upper, -2)), 1e-5);
    release(&compound);
}

static void drawn_solids_are_closed_and_face_outward(void **state)
{
    (void)state;
    scree_form forms[4];
    assert_that(scree_form_make_sphere(&forms[0], 0.3F) == SCREE_OK);
    assert_that(scree_form_make_capsule(&forms[1], 0.3F, 0.7F) == SCREE_OK);
    assert_that(scree_form_make_cylinder(&forms[2], 0.3F, 0.7F) == SCREE_OK);
    assert_that(scree_form_make_box(&forms[3], vec3(1, 2, 3)) == SCREE_OK);
    for (int k = 0; k < 4; k++)
        assert_between(drawn_volume(&forms[k]) / forms[k].mass.volume, 0.97, 1.00001);
}

static void a_destroyed_shape_lasts_until_its_last_user(void **state)
{
    (void)state;
    scree_shape_store store = {0};
    scree_form form;
    scree_shape old, fresh;
    uint32_t index;
    assert_that(scree_form_make_sphere(&form, 1) == SCREE_OK);
    assert_that(scree_shape_store_add(&store, &memory, &form, &old) == SCREE_OK);
    assert_that(scree_shape_store_find(&store, old, true, "shape", &index) == SCREE_OK);
    scree_shape_store_retain(&store, index, 2);
    scree_shape_store_destroy(&store, &memory, index);
    scree_shape_store_release(&store, &memory, index, 1);
    assert_int_equal(shape_store_lookup(&store, old, false), index);
    assert_int_equal(shape_store_lookup(&store, old, true), SCREE_NONE);
    scree_shape_store_release(&store, &memory, index, 1);

    assert_that(scree_shape_store_add(&store, &memory, &form, &fresh) == SCREE_OK);
    assert_int_equal(shape_store_lookup(&store, fresh, true), index);
    assert_refused(scree_shape_store_find(&store, old, false, "def.shape", &index),
                   SCREE_INVALID_HANDLE, "def.shape");
    scree_shape_store_free(&store, &memory);
    assert_int_equal(memory.used, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(round_solids_weigh_what_their_slices_sum_to),
        cmocka_unit_test(a_cloud_that_fills_a_box_makes_that_box),
        cmocka_unit_test(a_hull_holds_its_points_within_a_closed_surface),
        cmocka_unit_test(a_large_cloud_is_simplified_to_the_vertex_limit),
        cmocka_unit_test(a_cloud_with_no_volume_is_refused_with_the_cause),
        cmocka_unit_test(nested_parts_that_tile_a_box_weigh_as_the_box),
        cmocka_unit_test(drawn_solids_are_closed_and_face_outward),
        cmocka_unit_test(a_destroyed_shape_lasts_until_its_last_user),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
