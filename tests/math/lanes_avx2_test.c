/* The checks of lanes_test.c, compiled for AVX2. */
#include "support/test.h"

#if defined(SCREE_HAS_AVX2)

#include <immintrin.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2")
#endif

#define SCREE_WIDE_AVX2
#include "math/lanes_checks.h"

#if defined(__clang__)
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

#endif

static void this_processor_has_no_avx2(void **state)
{
    (void)state;
    skip();
}

int main(void)
{
#if defined(SCREE_HAS_AVX2)
    if (__builtin_cpu_supports("avx2"))
        return run_lane_checks();
#endif
    const struct CMUnitTest tests[] = {cmocka_unit_test(this_processor_has_no_avx2)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
