/* The checks of lanes_test.c, compiled for AVX-512. */
#include "platform/system.h"
#include "support/test.h"

#if defined(SCREE_HAS_AVX512)

#include <immintrin.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx512f,avx512dq,avx512vl,avx512bw"))),        \
                             apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx512f,avx512dq,avx512vl,avx512bw")
#endif

#define SCREE_WIDE_AVX512
#include "math/lanes_checks.h"

#if defined(__clang__)
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

#endif

static void this_processor_has_no_avx512(void **state)
{
    (void)state;
    skip();
}

int main(void)
{
#if defined(SCREE_HAS_AVX512)
    if (scree_cpu_has_avx512())
        return run_lane_checks();
#endif
    const struct CMUnitTest tests[] = {cmocka_unit_test(this_processor_has_no_avx512)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
