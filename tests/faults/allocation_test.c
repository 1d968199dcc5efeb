/* Running out of memory anywhere leaks nothing, changes nothing, and can be retried. */
#include "faults/digest.h"
#include "faults/ledger.h"
#include "support/scene.h"

static void stop_refusing(void *context)
{
    ((ledger *)context)->refused_in_turn = 0;
}

/* A sanitizer makes each tour several times as long. It is odd, so that both ways are tried. */
#if defined(SCREE_SANITIZED)
enum { STRIDE = 7 };
#else
enum { STRIDE = 1 };
#endif

/* By turns, memory comes back at once, or only after the call: then undoing it gets none either. */
static void each_allocation_may_fail_in_turn(void **state)
{
    (void)state;
    ledger clean = {0};
    uint64_t expected = digest_of(tour_run(small_tour(ledger_runtime(&clean, 1))));
    assert_that(expected == digest_of(tour_run(small_tour((scree_runtime){0}))));
    assert_above(clean.requests, 100);
    for (size_t trial = 0; trial < clean.requests; trial += STRIDE) {
        ledger book = {.first_refused = trial, .refused_in_turn = trial % 2 ? SIZE_MAX : 1};
        test_context("allocation %zu%s refused", trial, trial % 2 ? " and on" : "");
        tour_plan plan = small_tour(ledger_runtime(&book, 1));
        plan.before_retry = stop_refusing;
        assert_that(digest_of(tour_run(plan)) == expected);
        assert_that(book.refusals > 0);
        assert_balanced(book);
    }
}

typedef struct miser {
    ledger book;
    size_t allowance;
} miser;

/* A call that needs many allocations gets a few more at each try, up to some hundreds. */
static void refuse_again_soon(void *context)
{
    miser *own = context;
    own->allowance = own->allowance % 256 + 1 + own->allowance / 2;
    own->book.first_refused = own->book.requests + own->allowance;
}

static void allocations_may_fail_on_any_thread(void **state)
{
    (void)state;
    test_context("three threads");
    uint64_t expected = digest_of(tour_run(threaded_tour((scree_runtime){.threads = 1})));
    miser own = {.book.refused_in_turn = 1};
    tour_plan plan = threaded_tour(ledger_runtime(&own.book, 3));
    plan.before_retry = refuse_again_soon;
    assert_that(digest_of(tour_run(plan)) == expected);
    assert_above(own.book.refusals, 10);
    assert_balanced(own.book);
}

static void memory_limit_is_never_passed(void **state)
{
    (void)state;
    ledger clean = {0};
    uint64_t expected = digest_of(tour_run(small_tour(ledger_runtime(&clean, 1))));
    for (size_t limit = clean.peak; limit > 0; limit = limit * 3 / 4) {
        test_context("a limit of %zu bytes, of %zu needed", limit, clean.peak);
        ledger book = {0};
        tour_plan plan = small_tour(ledger_runtime(&book, 1));
        plan.runtime.memory_limit = limit;
        tour_result result = tour_run(plan);
        if (limit == clean.peak) {
            assert_that(digest_of(result) == expected);
        } else {
            assert_that(result.status == SCREE_OUT_OF_MEMORY);
            assert_that(strstr(result.message, "memory_limit"));
        }
        assert_that(book.peak <= limit);
        assert_balanced(book);
    }
}

/* Stacks of a box and a ball, some of them jointed or reporting, half of them in a sensor. */
static void add_steady_stacks(scree_world *world, int count)
{
    scene_add_ground(world);
    scree_body_def sensor = scene_box(world, (vector){25, 1, 50});
    sensor.sensor = true;
    scene_add_static(world, sensor, (vector){-25, 0, 0});
    scree_body_def box = scene_cube(world, 0.5);
    scree_body_def ball = scene_ball(world, 0.5);
    for (int i = 0; i < count; i++) {
        int row = i / 32;
        vector place = {i % 32 * 2 - 31, 0.5, row * 2};
        box.contact_events = i % 3 == 0;
        scree_joint_def joint = scree_joint_def_default();
        joint.a = scene_add(world, box, place);
        place.y = 1.5;
        joint.b = scene_add(world, ball, place);
        joint.frame_a.position.y = 1;
        assert_that(i % 4 != 0 || scree_joint_create(world, &joint).id);
    }
}

static void steady_scene_allocates_nothing(void **state)
{
    (void)state;
    for (int threads = 1; threads <= 3; threads += 2) {
        test_context("%d threads", threads);
        ledger book = {0};
        scree_world_def def = scene_def();
        def.runtime = ledger_runtime(&book, threads);
        scree_world *world = scene_create_from(def);
        add_steady_stacks(world, 640);
        scene_step(world, 8);
        size_t requests = book.requests;
        scene_step(world, 32);
        assert_near(book.requests, requests, 0);
        scree_stats stats = scree_world_stats(world);
        assert_above(stats.contact_count, 1000);
        assert_that(stats.memory_bytes == book.held && stats.peak_memory_bytes == book.peak);
        scree_world_destroy(world);
        assert_balanced(book);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_may_fail_in_turn),
        cmocka_unit_test(allocations_may_fail_on_any_thread),
        cmocka_unit_test(memory_limit_is_never_passed),
        cmocka_unit_test(steady_scene_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
