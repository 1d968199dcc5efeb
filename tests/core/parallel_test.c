/* The parallel loop: alone, and many in one region. */
#include "core/parallel.h"
#include "support/random.h"
#include "support/test.h"

#include <stdatomic.h>
#include <string.h>

enum { MOST_JOBS = 1000, MOST_THREADS = 260 };

static const int thread_counts[] = {1, 2, 7, 21, MOST_THREADS};
enum { TEAMS = sizeof thread_counts / sizeof *thread_counts };

/* Jobs only take notes: an assertion may not fail on another thread. */
typedef struct tally {
    scree_team team;
    size_t failing_job;
    atomic_int runs[MOST_JOBS];
    atomic_int busy[MOST_THREADS];
    atomic_int faults;
} tally;

static scree_status count_run(void *context, size_t index, int worker)
{
    tally *self = context;
    if (worker < 0 || worker >= self->team.threads || self->busy[worker]++ != 0) {
        self->faults++;
        return SCREE_OK;
    }
    self->runs[index]++;
    self->busy[worker]--;
    return index == self->failing_job ? SCREE_LIMIT_EXCEEDED : SCREE_OK;
}

static size_t weigh(const void *context, size_t index)
{
    (void)context;
    return index * 5 % 7;
}

static void expect_runs(tally *self, size_t count)
{
    for (size_t i = 0; i < MOST_JOBS; i++)
        self->faults += atomic_exchange(&self->runs[i], 0) != (i < count);
}

static scree_status run_loops(void *context)
{
    tally *self = context;
    const size_t counts[] = {0, 1, 2, MOST_JOBS, 3, 257, 1, 64, 9};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        self->faults += scree_parallel_for(&self->team, counts[i], count_run, self) != SCREE_OK;
        expect_runs(self, counts[i]);
        self->faults +=
            scree_parallel_weighted(&self->team, counts[i], count_run, weigh, self) != SCREE_OK;
        expect_runs(self, counts[i]);
    }
    return SCREE_OK;
}

static void every_job_runs_once_on_a_worker_of_its_own(void **state)
{
    (void)state;
    for (int i = 0; i < TEAMS; i++) {
        test_context("%d threads", thread_counts[i]);
        tally self = {.team = {.threads = thread_counts[i]}, .failing_job = SIZE_MAX};
        if (thread_counts[i] < MOST_THREADS) /* a lone loop wakes its threads anew, which is slow */
            run_loops(&self);
        assert_that(scree_team_run(&self.team, run_loops, &self) == SCREE_OK);
        assert_near(self.faults, 0, 0);
    }
}

static scree_status fail_and_go_on(void *context)
{
    tally *self = context;
    self->failing_job = MOST_JOBS / 3;
    scree_status status = scree_parallel_for(&self->team, MOST_JOBS, count_run, self);
    for (size_t i = 0; i < MOST_JOBS; i++)
        self->faults += atomic_exchange(&self->runs[i], 0) > 1;
    self->failing_job = SIZE_MAX;
    run_loops(self);
    return status;
}

static void a_failed_job_fails_its_loop_and_not_the_next(void **state)
{
    (void)state;
    for (int i = 0; i < TEAMS; i++) {
        test_context("%d threads", thread_counts[i]);
        tally self = {.team = {.threads = thread_counts[i]}};
        assert_that(scree_team_run(&self.team, fail_and_go_on, &self) == SCREE_LIMIT_EXCEEDED);
        assert_near(self.faults, 0, 0);
    }
}

/* The first worker leads, and the others come when all is over. */
static void run_in_turn(int count, void (*work)(int worker, void *job), void *job, void *context)
{
    (void)context;
    for (int worker = 0; worker < count; worker++)
        work(worker, job);
}

static const scree_runtime serial_pool = {.run_workers = run_in_turn};

static void the_leader_alone_finds_every_job(void **state)
{
    (void)state;
    for (int threads = 2; threads <= MOST_THREADS; threads += 1 + threads / 10) {
        test_context("%d threads", threads);
        tally self = {.team = {.threads = threads, .runtime = &serial_pool},
                      .failing_job = SIZE_MAX};
        assert_that(scree_team_run(&self.team, run_loops, &self) == SCREE_OK);
        assert_near(self.faults, 0, 0);
    }
}

typedef struct diary {
    size_t jobs[MOST_JOBS], count;
} diary;

static scree_status note_job(void *context, size_t index, int worker)
{
    (void)worker;
    diary *self = context;
    self->jobs[self->count++] = index;
    return SCREE_OK;
}

static void each_share_starts_with_its_heaviest_job(void **state)
{
    (void)state;
    diary self = {0};
    scree_team team = {.threads = 2, .runtime = &serial_pool};
    assert_that(scree_parallel_weighted(&team, 8, note_job, weigh, &self) == SCREE_OK);
    const size_t expected[] = {1, 2, 3, 0, 4, 5, 6, 7}; /* weights 5, 3, 1, 0 and 6, 4, 2, 0 */
    assert_that(self.count == 8 && memcmp(self.jobs, expected, sizeof expected) == 0);
}

static void a_small_loop_employs_one_thread_for_each_share(void **state)
{
    (void)state;
    for (uint32_t threads = 2; threads <= SCREE_MAX_SHARES; threads += 1 + threads / 10) {
        for (uint32_t jobs = 1; jobs <= threads + 1; jobs++) {
            const scree_shares shares = shares_for(jobs, threads);
            uint32_t employed = 0;
            for (uint32_t worker = 0; worker < threads; worker++) {
                if (shares_employ(shares, worker, threads))
                    assert_that(shares_home(shares, worker, threads) == employed++);
            }
            assert_that(employed == index_min(jobs, threads));
        }
    }
}

enum { CHUNK = 7, ITEMS = 995 };

static void count_range(void *context, scree_range range)
{
    tally *self = context;
    self->faults += range.first % CHUNK != 0 || range.end != index_min(range.first + CHUNK, ITEMS);
    for (uint32_t i = range.first; i < range.end; i++)
        self->runs[i]++;
}

static void ranges_are_cut_alike_on_any_thread_count(void **state)
{
    (void)state;
    for (int i = 0; i < TEAMS; i++) {
        test_context("%d threads", thread_counts[i]);
        tally self = {.team = {.threads = thread_counts[i]}};
        scree_parallel_ranges(&self.team, ITEMS, CHUNK, count_range, &self);
        expect_runs(&self, ITEMS);
        assert_near(self.faults, 0, 0);
    }
}

static void a_parallel_copy_moves_exactly_its_bytes(void **state)
{
    (void)state;
    static uint8_t from[700002], to[sizeof from];
    test_random random = {1};
    for (size_t i = 0; i < sizeof from; i++)
        from[i] = (uint8_t)(random_bits(&random) | 1);
    scree_parallel_copy(&(scree_team){.threads = 3}, to, from, sizeof from - 1);
    assert_that(memcmp(to, from, sizeof from - 1) == 0 && to[sizeof from - 1] == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_job_runs_once_on_a_worker_of_its_own),
        cmocka_unit_test(a_failed_job_fails_its_loop_and_not_the_next),
        cmocka_unit_test(the_leader_alone_finds_every_job),
        cmocka_unit_test(each_share_starts_with_its_heaviest_job),
        cmocka_unit_test(a_small_loop_employs_one_thread_for_each_share),
        cmocka_unit_test(ranges_are_cut_alike_on_any_thread_count),
        cmocka_unit_test(a_parallel_copy_moves_exactly_its_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
