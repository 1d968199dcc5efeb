/* Checks of the lane operations, for whichever instruction set the including file has chosen. */
#ifndef SCREE_TESTS_MATH_LANES_CHECKS_H
#define SCREE_TESTS_MATH_LANES_CHECKS_H

#include "math/wide.h"
#include "support/random.h"
#include "support/test.h"

#include <float.h>

enum { TRIALS = 4000 };

static bool same_bits(float a, float b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

/* Processors differ in the sign of a NaN that they make. */
static bool same_result(float a, float b)
{
    return same_bits(a, b) || (isnan(a) && isnan(b));
}

static void draw_floats(test_random *random, float *values, size_t count)
{
    static const float odd[] = {0, -0.0F, NAN,     -NAN,    INFINITY, -INFINITY,
                                1, -1,    FLT_MAX, FLT_MIN, 1e-42F};
    for (size_t i = 0; i < count; i++) {
        uint32_t pick = random_index(random, 2 * sizeof odd / sizeof *odd);
        values[i] = pick % 2 ? odd[pick / 2] : random_uniform(random, -100, 100);
    }
}

static void arithmetic_and_comparisons_are_those_of_each_lane(void **state)
{
    (void)state;
    test_random random = {1};
    for (int trial = 0; trial < TRIALS; trial++) {
        float values[2 * SCREE_LANES];
        draw_floats(&random, values, 2 * SCREE_LANES);
        scree_lanes a = lanes_load(values);
        scree_lanes b = lanes_load(values + SCREE_LANES);
        uint32_t i = (uint32_t)trial % SCREE_LANES;
        float x = values[i];
        float y = values[SCREE_LANES + i];
        test_context("%a and %a in lane %u", (double)x, (double)y, i);
        assert_that(lanes_less(a, b)[i] == -(x < y) && lanes_at_most(a, b)[i] == -(x <= y));
        assert_that(lanes_greater(a, b)[i] == -(x > y) && lanes_positive(a)[i] == -(x > 0));
        assert_that(same_bits(lanes_min(a, b)[i], x < y ? x : y));
        assert_that(same_bits(lanes_max(a, b)[i], x > y ? x : y));
        assert_that(same_bits(lanes_abs(a)[i], fabsf(x)));
        assert_that(same_bits(lanes_times_sign(a, b)[i], signbit(y) ? -x : x));
        assert_that(same_result(lanes_sqrt(a)[i], sqrtf(x)));
        assert_that(same_result((a * b + a / b)[i], x * y + x / y));
        assert_that(!(fabsf(x) < 1e9F) || lanes_truncate(a)[i] == (int32_t)x);
        scree_ints m = (scree_ints)a;
        scree_ints n = (scree_ints)b;
        assert_that(ints_less(m, n)[i] == -(m[i] < n[i]));
        assert_that(ints_equal(m, n)[i] == -(m[i] == n[i]));
    }
}

/* With a NaN or zeros of both signs, the order of the comparisons shows. */
static void the_smallest_lane_is_found_in_one_order(void **state)
{
    (void)state;
    test_random random = {2};
    for (int trial = 0; trial < TRIALS; trial++) {
        test_context("trial %d", trial);
        float v[SCREE_LANES];
        draw_floats(&random, v, SCREE_LANES);
        for (int i = 0; i < SCREE_LANES && trial % 2; i++)
            v[i] = v[i] < 0 ? -0.0F : v[i];
        scree_lanes all = lanes_load(v);
        for (int width = SCREE_LANES / 2; width > 0; width /= 2)
            for (int i = 0; i < width; i++)
                v[i] = v[i] < v[i + width] ? v[i] : v[i + width];
        assert_that(same_bits(lanes_smallest(all), v[0]));
        assert_that(same_bits(lanes_largest(-all), -v[0]));
    }
}

static void every_mask_selects_and_packs_its_lanes(void **state)
{
    (void)state;
    test_random random = {3};
    for (uint32_t bits = 0; bits <= SCREE_ALL_LANES; bits++) {
        test_context("bits %02x", bits);
        float values[2 * SCREE_LANES];
        draw_floats(&random, values, 2 * SCREE_LANES);
        scree_lanes yes = lanes_load(values);
        scree_lanes no = lanes_load(values + SCREE_LANES);
        scree_mask mask = mask_from_bits(bits);
        assert_that(mask_bits(mask) == bits && mask_any(mask) == (bits != 0));
        float packed[SCREE_LANES];
        uint32_t count = ints_append(packed, (scree_ints)yes, bits);
        uint32_t seen = 0;
        for (uint32_t i = 0; i < SCREE_LANES; i++) {
            bool set = bits >> i & 1;
            assert_that(same_bits(lanes_select(mask, yes, no)[i], set ? yes[i] : no[i]));
            assert_that(same_bits(lanes_keep(mask, yes)[i], set ? yes[i] : 0));
            assert_that(!set || same_bits(packed[seen], yes[i]));
            assert_that(i < count || same_bits(packed[i], yes[0]));
            seen += set;
        }
        assert_that(seen == count);
    }
}

/* The lanes' numbers, out of order. */
static void shuffle_lanes(uint32_t order[SCREE_LANES])
{
    for (uint32_t i = 0; i < SCREE_LANES; i++)
        order[i] = 5 * (i + 1) % SCREE_LANES;
}

static void rows_go_into_lanes_and_back_unchanged(void **state)
{
    (void)state;
    test_random random = {4};
    uint32_t order[SCREE_LANES];
    shuffle_lanes(order);
    _Alignas(scree_lanes) float rows[SCREE_LANES * 8], copy[SCREE_LANES * 8];
    draw_floats(&random, rows, SCREE_LANES * 8);
    const size_t stride = 8 * sizeof(float);
    scree_wide4 first = wide4_gather(rows, stride, order);
    scree_wide4 second = wide4_gather(rows + 4, stride, order);
    for (uint32_t i = 0; i < SCREE_LANES; i++) {
        scree_quat row = wide_quat_lane(&first, i);
        assert_that(memcmp(&row, &rows[8 * order[i]], sizeof row) == 0);
    }
    wide4_scatter(memset(copy, 0, sizeof copy), stride, order, first);
    wide4_scatter(copy + 4, stride, order, second);
    assert_that(memcmp(copy, rows, sizeof rows) == 0);

    scree_wide8 both = wide8_gather(rows, order);
    assert_that(memcmp(&both.first, &first, sizeof first) == 0);
    assert_that(memcmp(&both.second, &second, sizeof second) == 0);
    wide8_scatter(memset(copy, 0, sizeof copy), order, first, second);
    assert_that(memcmp(copy, rows, sizeof rows) == 0);
}

static void far_points_are_subtracted_before_they_are_rounded(void **state)
{
    (void)state;
    test_random random = {5};
    uint32_t to[SCREE_LANES], from[SCREE_LANES];
    shuffle_lanes(to);
    ints_store(from, ints_from(0));
    from[SCREE_LANES - 1] = to[SCREE_LANES - 1];
    scree_point points[SCREE_LANES + 1];
    for (int i = 0; i <= SCREE_LANES; i++)
        points[i] = point_add((scree_point){1e9, -1e6, 0.1}, random_in_cube(&random, 1));
    scree_wide3 between = wide3_between(points, to, points, from);
    for (uint32_t i = 0; i < SCREE_LANES; i++) {
        scree_point a = points[to[i]];
        scree_point b = points[from[i]];
        assert_that(same_bits(between.x[i], (float)(a.x - b.x)) &&
                    same_bits(between.y[i], (float)(a.y - b.y)) &&
                    same_bits(between.z[i], (float)(a.z - b.z)));
    }
}

static int run_lane_checks(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_and_comparisons_are_those_of_each_lane),
        cmocka_unit_test(the_smallest_lane_is_found_in_one_order),
        cmocka_unit_test(every_mask_selects_and_packs_its_lanes),
        cmocka_unit_test(rows_go_into_lanes_and_back_unchanged),
        cmocka_unit_test(far_points_are_subtracted_before_they_are_rounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
