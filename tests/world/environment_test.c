/* SCREE_THREADS and SCREE_SIMD are obeyed, and a bad value is refused by name. */
#include <omp.h>

#include "support/refusal.h"
#include "support/scene.h"

static scree_world *create_with(const char *variable, const char *value, int threads)
{
    test_context("%s=\"%s\"", variable, value);
    scree_world_def def = scree_world_def_default();
    def.runtime.threads = threads;
    setenv(variable, value, 1);
    scree_world *world = scree_world_create(&def);
    unsetenv(variable);
    return world;
}

static scree_stats stats_with(const char *variable, const char *value, int threads)
{
    scree_world *world = create_with(variable, value, threads);
    assert_that(world != NULL);
    scene_step(world, 1);
    scree_stats stats = scree_world_stats(world);
    scree_world_destroy(world);
    return stats;
}

static void assert_value_refused(const char *variable, const char *value)
{
    assert_that(create_with(variable, value, 0) == NULL);
    assert_last_error(SCREE_INVALID_ARGUMENT, variable);
    assert_last_error(SCREE_INVALID_ARGUMENT, value);
}

static void threads_come_from_the_definition_then_the_variable_then_openmp(void **state)
{
    (void)state;
    assert_int_equal(stats_with("SCREE_THREADS", "3", 5).threads, 5);
    assert_int_equal(stats_with("SCREE_THREADS", "3", 0).threads, 3);
    assert_in_range(stats_with("SCREE_THREADS", "", 0).threads, 1, omp_get_max_threads());
    int usual = omp_get_max_threads();
    omp_set_num_threads(omp_get_num_procs() + 1);
    assert_int_equal(stats_with("SCREE_THREADS", "", 0).threads, omp_get_num_procs() + 1);
    omp_set_num_threads(usual);
}

static void thread_count_may_have_blanks_around_it(void **state)
{
    (void)state;
    assert_int_equal(stats_with("SCREE_THREADS", " \t7 ", 0).threads, 7);
}

static void thread_count_may_be_1024(void **state)
{
    (void)state;
    assert_int_equal(stats_with("SCREE_THREADS", "1024", 0).threads, 1024);
}

static void bad_thread_count_is_refused(void **state)
{
    (void)state;
    const char *values[] = {"many", "-2", "4x", "2.5", "2 3", "4294967298", "99999999999999999999"};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        assert_value_refused("SCREE_THREADS", values[i]);
}

static void baseline_path_can_be_forced(void **state)
{
    (void)state;
    assert_string_equal(stats_with("SCREE_SIMD", "baseline", 0).simd, "baseline");
    assert_string_equal(stats_with("SCREE_SIMD", "BaseLINE", 0).simd, "baseline");
}

static void widest_path_that_keeps_the_clock_is_the_default(void **state)
{
    (void)state;
    const char *widest = "baseline";
#ifdef SCREE_HAS_AVX2
    if (__builtin_cpu_supports("avx2")) {
        widest = "avx2";
        assert_string_equal(stats_with("SCREE_SIMD", "AVX2", 0).simd, widest);
    }
#endif
#ifdef SCREE_HAS_AVX512
    if (__builtin_cpu_supports("avx512vl")) {
        widest = __builtin_cpu_supports("avx512vbmi2") ? "avx512" : widest;
        assert_string_equal(stats_with("SCREE_SIMD", "AVX512", 0).simd, "avx512");
    } else {
        assert_value_refused("SCREE_SIMD", "avx512");
    }
#else
    assert_value_refused("SCREE_SIMD", "avx512");
#endif
    assert_string_equal(stats_with("SCREE_SIMD", "", 0).simd, widest);
}

static void bad_simd_path_is_refused(void **state)
{
    (void)state;
    assert_value_refused("SCREE_SIMD", "mmx");
    assert_value_refused("SCREE_SIMD", "baseline2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_come_from_the_definition_then_the_variable_then_openmp),
        cmocka_unit_test(thread_count_may_have_blanks_around_it),
        cmocka_unit_test(thread_count_may_be_1024),
        cmocka_unit_test(bad_thread_count_is_refused),
        cmocka_unit_test(baseline_path_can_be_forced),
        cmocka_unit_test(widest_path_that_keeps_the_clock_is_the_default),
        cmocka_unit_test(bad_simd_path_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
