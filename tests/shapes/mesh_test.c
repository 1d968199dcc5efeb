/* Cleaning meshes, and finding their triangles by place. */
#include "geometry/soup.h"
#include "shapes/find.h"
#include "support/random.h"
#include "support/refusal.h"

enum { SIDE = 20 };

static scree_memory memory;
static soup triangles;
static float heights[SIDE * SIDE];

static scree_status make_hills(scree_form *form)
{
    test_random random = {1};
    for (int i = 0; i < SIDE * SIDE; i++)
        heights[i] = random_uniform(&random, -0.3F, 0.3F);
    return scree_form_make_height_field(form, &memory, &(scree_team){.threads = 2}, heights, SIDE,
                                        SIDE, 0.5F);
}

static void dirty_soup_equals_the_clean_mesh(void **state)
{
    (void)state;
    static scree_vec3 c[SOUP_CORNERS];
    scree_form clean, dirty;
    assert_that(make_hills(&clean) == SCREE_OK);
    size_t count = scree_form_read_triangles(&clean, c, SOUP_CORNERS);
    assert_int_equal(count, 6 * (SIDE - 1) * (SIDE - 1));
    test_random random = {2};
    triangles.count = 0;
    for (const scree_vec3 *t = c; t < c + count; t += 3) {
        uint32_t first = random_index(&random, 3);
        uint32_t step = 1 + random_index(&random, 2);
        soup_add(&triangles, t[first], t[(first + step) % 3], t[(first + 2 * step) % 3]);
        if (first == 0)
            soup_add(&triangles, t[2], t[1], t[0]);
        if (first == 1)
            soup_add(&triangles, t[0], t[0], t[1]);
        if (first == 2)
            soup_add(&triangles, t[0], vec3_scale(vec3_add(t[0], t[1]), 0.5F), t[1]);
    }
    assert_that(soup_make(&triangles, &dirty, &memory) == SCREE_OK);
    assert_int_equal(dirty.mesh->triangle_count, clean.mesh->triangle_count);
    for (uint32_t i = 0; i < dirty.mesh->triangle_count; i++) {
        const scree_triangle *t = &dirty.mesh->triangles[i];
        int matches = 0;
        for (uint32_t j = 0; j < clean.mesh->triangle_count; j++)
            matches += !memcmp(t, &clean.mesh->triangles[j], offsetof(scree_triangle, part));
        assert_int_equal(matches, 1);
        scree_box given = triangle_bounds(&triangles.corners[3 * t->part]);
        scree_box kept = triangle_bounds(t->corners);
        assert_memory_equal(&given, &kept, sizeof kept);
    }
    scree_form_release(&clean, &memory);
    scree_form_release(&dirty, &memory);
    assert_int_equal(memory.used, 0);
}

static float note_piece(void *context, uint32_t piece)
{
    scree_indices *list = context;
    assert_that(SCREE_RESERVE_MORE(&memory, list, 1) == SCREE_OK);
    list->items[list->count++] = piece;
    return 1;
}

static bool note_and_go_on(void *context, uint32_t piece)
{
    return note_piece(context, piece) > 0;
}

static void searches_list_what_brute_force_does_in_rising_order(void **state)
{
    (void)state;
    scree_form form;
    assert_that(make_hills(&form) == SCREE_OK);
    test_random random = {3};
    scree_indices lists[3] = {0};
    size_t total = 0;
    for (int round = 0; round < 200; round++) {
        scree_vec3 centre = vec3_mul(vec3_abs(random_in_cube(&random, 20)), vec3(1, 0.1F, 1));
        scree_box box = box_around(centre, vec3_abs(random_in_cube(&random, round ? 3 : 1e35F)));
        lists[0].count = lists[1].count = lists[2].count = 0;
        assert_that(SCREE_WIDE(scree_form_list_pieces)(&form, 2, box, &memory, &lists[0]) ==
                    SCREE_OK);
        SCREE_WIDE(scree_form_visit_pieces)(&form, 2, box, note_and_go_on, &lists[1]);
        SCREE_WIDE(scree_form_sweep_pieces)(&form, 2, box, vec3_splat(0), note_piece, &lists[2]);
        size_t found = 0;
        for (uint32_t i = 0; i < scree_form_piece_count(&form); i++) {
            scree_piece piece = scree_form_piece(&form, 2, i);
            if (!box_overlaps(box, triangle_bounds(piece.triangle.corners)))
                continue;
            for (int k = 0; k < 3; k++)
                assert_that(found < lists[k].count && lists[k].items[found] == i);
            found++;
        }
        for (int k = 0; k < 3; k++)
            assert_int_equal(lists[k].count, found);
        total += found;
    }
    assert_above(total, 2000);
    for (int k = 0; k < 3; k++)
        SCREE_FREE(&memory, &lists[k]);
    scree_form_release(&form, &memory);
}

static void a_large_mesh_is_the_same_on_any_thread_count(void **state)
{
    (void)state;
    enum { WIDE = 150 };
    static float field[WIDE * WIDE];
    test_random random = {4};
    for (int i = 0; i < WIDE * WIDE; i++)
        field[i] = random_uniform(&random, 0, 1);
    scree_form forms[2];
    for (int k = 0; k < 2; k++)
        assert_that(scree_form_make_height_field(&forms[k], &memory,
                                                 &(scree_team){.threads = 1 + 2 * k}, field, WIDE,
                                                 WIDE, 1) == SCREE_OK);
    assert_int_equal(forms[0].mesh->triangle_count, 2 * (WIDE - 1) * (WIDE - 1));
    assert_memory_equal(forms[0].mesh->triangles, forms[1].mesh->triangles,
                        forms[0].mesh->triangle_count * sizeof(scree_triangle));
    for (int k = 0; k < 2; k++)
        scree_form_release(&forms[k], &memory);
}

static void a_broken_mesh_is_refused_with_the_cause(void **state)
{
    (void)state;
    scree_form form;
    triangles.count = 0;
    soup_add(&triangles, vec3(0, 0, 0), vec3(1, 1, 1), vec3(2, 2, 2));
    assert_refused(soup_make(&triangles, &form, &memory), SCREE_INVALID_ARGUMENT, "area");
    triangles.indices[1] = 3;
    assert_refused(soup_make(&triangles, &form, &memory), SCREE_INVALID_ARGUMENT,
                   "indices[1] is 3");
    triangles.corners[2].y = INFINITY;
    assert_refused(soup_make(&triangles, &form, &memory), SCREE_INVALID_ARGUMENT, "vertices[2]");
    assert_int_equal(memory.used, 0);
}

static void a_build_that_runs_out_of_memory_leaks_nothing(void **state)
{
    (void)state;
    scree_form form;
    int failures = 0;
    for (memory.runtime.memory_limit = 64; make_hills(&form) == SCREE_OUT_OF_MEMORY; failures++) {
        assert_int_equal(memory.used, 0);
        memory.runtime.memory_limit += 1000;
    }
    memory.runtime.memory_limit = 0;
    assert_above(failures, 50);
    assert_int_equal(form.mesh->triangle_count, 2 * (SIDE - 1) * (SIDE - 1));
    scree_form_release(&form, &memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dirty_soup_equals_the_clean_mesh),
        cmocka_unit_test(searches_list_what_brute_force_does_in_rising_order),
        cmocka_unit_test(a_large_mesh_is_the_same_on_any_thread_count),
        cmocka_unit_test(a_broken_mesh_is_refused_with_the_cause),
        cmocka_unit_test(a_build_that_runs_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
