/* The schedule replay, on schedules whose outcome is known. */
#include "support/test.h"

#include "measure/replay.h"

static void equal_jobs_run_in_whole_rounds(void **state)
{
    (void)state;
    enum { JOBS = 10 };
    scree_job jobs[JOBS];
    for (int i = 0; i < JOBS; i++) {
        jobs[i] = (scree_job){.ms = 2};
    }
    for (size_t cores = 1; cores <= 16; cores++) {
        assert_near(replay_loop(jobs, JOBS, cores, 0), 2 * ceil(JOBS / (double)cores), 1e-12);
    }
}

static void an_idle_core_steals_from_a_busy_one(void **state)
{
    (void)state;
    const scree_job jobs[] = {{.ms = 5}, {.ms = 1}, {.ms = 1}, {.ms = 1}, {.ms = 1}, {.ms = 1}};
    assert_near(replay_loop(jobs, 6, 2, 0), 5, 1e-12);
}

static void a_heavy_job_starts_first_only_if_its_weight_says_so(void **state)
{
    (void)state;
    scree_job jobs[] = {{.ms = 1}, {.ms = 1}, {.ms = 5}, {.ms = 1}, {.ms = 1}, {.ms = 1}};
    assert_near(replay_loop(jobs, 6, 2, 0), 7, 1e-12);
    jobs[2].weight = 1;
    assert_near(replay_loop(jobs, 6, 2, 0), 5, 1e-12);
}

/* One job for each core. The announcement, a claim and the leader's last look take four transfers,
 * and each level of the tree up to one for each of a node's eight children. */
static void a_sync_point_costs_by_the_levels_of_the_tree(void **state)
{
    (void)state;
    static scree_job jobs[256];
    for (size_t i = 0; i < 256; i++) {
        jobs[i].ms = 1000;
    }
    assert_between(replay_loop(jobs, 8, 8, 1) - 1000, 8, 4 + 8);
    assert_between(replay_loop(jobs, 64, 64, 1) - 1000, 16, 4 + 16);
    assert_between(replay_loop(jobs, 256, 256, 1) - 1000, 20, 4 + 20);
    assert_near(replay_loop(jobs, 8, 256, 1), replay_loop(jobs, 8, 8, 1), 0);
    assert_near(replay_loop(jobs, 1, 256, 1), 1000, 0);
}

static void loops_do_not_overlap_and_serial_time_stays(void **state)
{
    (void)state;
    const scree_job jobs[] = {{.loop = 0, .ms = 3}, {.loop = 0, .ms = 1}, {.loop = 1, .ms = 2}};
    assert_near(projection_ms(replay_step(jobs, 3, 7, 1)), 7, 1e-12);

    const bench_projection four = replay_step(jobs, 3, 7, 4);
    assert_near(four.serial_ms, 1, 1e-12);
    assert_near(four.work_ms, 1.5, 1e-12);
    assert_near(four.wait_ms, 3 + 2 - 1.5, 1e-12);
    assert_between(four.sync_ms, 1e-6, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_jobs_run_in_whole_rounds),
        cmocka_unit_test(an_idle_core_steals_from_a_busy_one),
        cmocka_unit_test(a_heavy_job_starts_first_only_if_its_weight_says_so),
        cmocka_unit_test(a_sync_point_costs_by_the_levels_of_the_tree),
        cmocka_unit_test(loops_do_not_overlap_and_serial_time_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
