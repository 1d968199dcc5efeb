/* Whatever threads and floating-point mode the caller has, the results are the same. CTest also
 * runs this under OMP_THREAD_LIMIT and OMP_DYNAMIC. */
#include <fenv.h>
#include <omp.h>
#include <pthread.h>

#include "faults/digest.h"
#include "support/scene.h"

enum { CALLERS = 2 };

static tour_result run_threaded(void)
{
    return tour_run(threaded_tour((scree_runtime){.threads = 3}));
}

static uint64_t expected_digest(void)
{
    static uint64_t digest;
    if (!digest)
        digest = digest_of(tour_run(threaded_tour((scree_runtime){.threads = 1})));
    return digest;
}

static void large_world_is_the_same_on_many_threads(void **state)
{
    (void)state;
    test_context("enough bodies for the bulk calls to be parallel too");
    tour_plan plan = {.side = 6, .dust = 4000, .runtime.threads = 1};
    uint64_t expected = digest_of(tour_run(plan));
    plan.runtime.threads = 5;
    assert_that(digest_of(tour_run(plan)) == expected);
}

static void worlds_step_inside_an_openmp_region(void **state)
{
    (void)state;
    int usual_levels = omp_get_max_active_levels();
    for (int levels = 1; levels <= 2; levels++) {
        test_context("%d active levels", levels);
        omp_set_max_active_levels(levels);
        tour_result results[CALLERS];
#pragma omp parallel for num_threads(CALLERS)
        for (int i = 0; i < CALLERS; i++)
            results[i] = run_threaded();
        for (int i = 0; i < CALLERS; i++)
            assert_that(digest_of(results[i]) == expected_digest());
    }
    omp_set_max_active_levels(usual_levels);
}

static void *run_on_own_thread(void *result)
{
    *(tour_result *)result = run_threaded();
    return NULL;
}

static void worlds_step_on_different_threads_at_once(void **state)
{
    (void)state;
    test_context("POSIX threads");
    pthread_t threads[CALLERS];
    tour_result results[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        assert_that(pthread_create(&threads[i], NULL, run_on_own_thread, &results[i]) == 0);
    for (int i = 0; i < CALLERS; i++)
        assert_that(pthread_join(threads[i], NULL) == 0);
    for (int i = 0; i < CALLERS; i++)
        assert_that(digest_of(results[i]) == expected_digest());
}

typedef struct reading {
    const scree_world *world;
    scree_body body;
    scree_hit hit;
    uint64_t hash;
    size_t counts[4];
} reading;

/* After an edit, the first reader brings the trees up to date while the others wait. */
static void *read_world(void *context)
{
    reading *own = context;
    own->hit = scree_cast_ray(own->world, (scree_ray){{3, 5, 0}, {0, -10, 0}}, NULL);
    own->counts[0] = scree_body_read_contacts(own->world, own->body, NULL, 0);
    own->counts[1] = scree_world_read_contacts(own->world, NULL, 0);
    own->counts[2] = scree_world_save(own->world, NULL, 0);
    own->counts[3] = scree_world_stats(own->world).body_count;
    own->hash = scree_world_hash(own->world);
    return NULL;
}

static void one_world_is_read_by_several_threads_at_once(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scree_body ground = scene_add_ground(world);
    scree_body_def ball = scene_ball(world, 0.05);
    for (int round = 0; round < 4; round++) {
        test_context("round %d", round);
        scene_step(world, 1);
        for (int i = 0; i < 100; i++)
            scene_add(world, ball, (vector){0.2 * i, 0.05, round});
        pthread_t threads[CALLERS];
        reading readings[CALLERS + 1];
        for (int i = 0; i <= CALLERS; i++)
            readings[i] = (reading){.world = world, .body = ground};
        for (int i = 0; i < CALLERS; i++)
            assert_that(pthread_create(&threads[i], NULL, read_world, &readings[i]) == 0);
        for (int i = 0; i < CALLERS; i++)
            assert_that(pthread_join(threads[i], NULL) == 0);
        const reading *alone = &readings[CALLERS];
        read_world(&readings[CALLERS]);
        assert_that(alone->hit.body.id != ground.id && alone->counts[0] == 100 * (size_t)round);
        for (int i = 0; i < CALLERS; i++) {
            assert_that(readings[i].hit.body.id == alone->hit.body.id);
            assert_that(readings[i].hash == alone->hash);
            assert_memory_equal(readings[i].counts, alone->counts, sizeof alone->counts);
        }
    }
    scree_world_destroy(world);
}

/* GCC's OpenMP keeps each thread's mode from one region to the next. Clang's gives them all the
 * caller's, and undoes a change that was made inside the region. */
static void set_rounding_on_all_threads(int rounding)
{
    fesetround(rounding);
#pragma omp parallel num_threads(3)
    fesetround(rounding);
}

static void rounding_mode_neither_matters_nor_changes(void **state)
{
    (void)state;
    test_context("rounding upward");
    uint64_t expected = expected_digest();
    set_rounding_on_all_threads(FE_UPWARD);
    tour_result result = run_threaded();
    /* fegetround() may not ask the unit that the engine uses. */
    volatile float tiny = 0x1p-60f;
    volatile float sum = 1 + tiny;
    set_rounding_on_all_threads(FE_TONEAREST);
    assert_that(sum > 1);
    assert_that(digest_of(result) == expected);
}

static void traps_flags_and_denormals_stay_as_they_were(void **state)
{
    (void)state;
    test_context("traps on");
    const int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW;
    uint64_t expected = expected_digest();
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(traps);
    tour_result result = run_threaded();
    int raised = fetestexcept(traps);
    fedisableexcept(traps);
    assert_that(raised == 0);
    assert_that(digest_of(result) == expected);
    volatile float least_normal = 0x1p-126f;
    assert_that(least_normal / 2 > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_world_is_the_same_on_many_threads),
        cmocka_unit_test(worlds_step_inside_an_openmp_region),
        cmocka_unit_test(worlds_step_on_different_threads_at_once),
        cmocka_unit_test(one_world_is_read_by_several_threads_at_once),
        cmocka_unit_test(rounding_mode_neither_matters_nor_changes),
        cmocka_unit_test(traps_flags_and_denormals_stay_as_they_were),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
