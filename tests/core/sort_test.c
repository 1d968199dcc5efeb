/* The radix sort against the C library's. */
#include "core/sort.h"
#include "support/random.h"
#include "support/test.h"

#include <string.h>

enum { MOST_ITEMS = 40001 };

/* Values rise on entry, so ordering ties by value is what a stable sort gives. */
static int by_key_then_value(const void *first, const void *second)
{
    const scree_sort_item *a = first;
    const scree_sort_item *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->value > b->value) - (a->value < b->value);
}

static void check_sort(size_t count, uint32_t varying_bits)
{
    static scree_sort_item given[MOST_ITEMS], expected[MOST_ITEMS];
    static scree_sort_item items[MOST_ITEMS], spare[MOST_ITEMS];
    size_t size = count * sizeof *given;
    test_random random = {count};
    for (uint32_t i = 0; i < count; i++)
        given[i] = (scree_sort_item){i, ((uint32_t)random_bits(&random) & varying_bits) ^ 0x5a5a5U};
    qsort(memcpy(expected, given, size), count, sizeof *expected, by_key_then_value);

    uint32_t *counters = malloc((scree_sort_counter_count(count) + 1) * sizeof *counters);
    for (scree_team team = {.threads = 1}; team.threads <= 3; team.threads += 2) {
        const scree_sort_item *sorted =
            scree_sort(&team, memcpy(items, given, size), spare, count, counters);
        assert_that(memcmp(sorted, expected, size) == 0);
    }
    free(counters);
    scree_sort_here(memcpy(items, given, size), spare, count);
    assert_that(memcmp(items, expected, size) == 0);
}

static void sorts_are_stable_at_every_size_and_spread_of_keys(void **state)
{
    (void)state;
    const size_t counts[] = {0, 1, 2, 47, 48, 49, 2047, 2048, 2049, 4097, MOST_ITEMS};
    const uint32_t spreads[] = {UINT32_MAX, 0, 7, 0xff000000U, 0x80000001U, 0x003ff800U};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        for (size_t k = 0; k < sizeof spreads / sizeof *spreads; k++) {
            test_context("%zu items, bits %08x", counts[i], spreads[k]);
            check_sort(counts[i], spreads[k]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_are_stable_at_every_size_and_spread_of_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
