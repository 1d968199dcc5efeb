/* Living in another program: on its threads, in its container, across its forks, on its stacks. */
#include <dirent.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults/digest.h"
#include "platform/openmp.h"
#include "platform/quota.h"
#include "support/refusal.h"
#include "support/scene.h"

enum { THREADS = 4 };

typedef struct worker_call {
    void (*work)(int worker, void *job);
    void *job;
    int worker;
} worker_call;

static void *make_call(void *context)
{
    const worker_call *call = context;
    call->work(call->worker, call->job);
    return NULL;
}

/* Each pool counts its uses in `context`. */
static void run_forwards(int count, void (*work)(int, void *), void *job, void *context)
{
    ++*(int *)context;
    for (int worker = 0; worker < count; worker++)
        work(worker, job);
}

static void run_backwards(int count, void (*work)(int, void *), void *job, void *context)
{
    ++*(int *)context;
    for (int worker = count - 1; worker >= 0; worker--)
        work(worker, job);
}

static void run_on_new_threads(int count, void (*work)(int, void *), void *job, void *context)
{
    ++*(int *)context;
    assert_that(count <= THREADS);
    pthread_t threads[THREADS];
    worker_call calls[THREADS];
    for (int worker = count - 1; worker >= 0; worker--) {
        calls[worker] = (worker_call){work, job, worker};
        assert_that(pthread_create(&threads[worker], NULL, make_call, &calls[worker]) == 0);
    }
    for (int worker = 0; worker < count; worker++)
        assert_that(pthread_join(threads[worker], NULL) == 0);
}

static void any_pool_gives_the_same_bits(void **state)
{
    (void)state;
    uint64_t expected = digest_of(tour_run(threaded_tour((scree_runtime){.threads = 1})));
    const scree_runtime pools[] = {{.run_workers = run_forwards},
                                   {.run_workers = run_backwards},
                                   {.run_workers = run_on_new_threads}};
    for (int i = 0; i < 3; i++) {
        test_context("pool %d", i);
        int uses = 0;
        scree_runtime runtime = pools[i];
        runtime.threads = THREADS;
        runtime.context = &uses;
        assert_that(digest_of(tour_run(threaded_tour(runtime))) == expected);
        assert_that(uses > 0);
    }
}

static scree_world *create_sheet(int count, int threads)
{
    scree_world_def def = scene_def();
    def.runtime.threads = threads;
    scree_world *world = scene_create_from(def);
    scree_body_def ball = scene_ball(world, 0.1);
    for (int i = 0; i < count; i++)
        scene_add(world, ball, (vector){i % 50, 0, (int)(i / 50)});
    return world;
}

typedef struct other_task {
    scree_world *world;
    float dt;
    int runs;
} other_task;

/* The waiting thread takes up a task on another world, before the work and after it. */
static void run_between_tasks(int count, void (*work)(int, void *), void *job, void *context)
{
    other_task *task = context;
    scree_status status = scree_world_step(task->world, task->dt);
    run_forwards(count, work, job, &task->runs);
    assert_that(scree_last_error().status == status);
    scree_world_step(task->world, task->dt);
}

static void calls_made_while_waiting_leave_the_last_error_alone(void **state)
{
    (void)state;
    enum { COUNT = 20000 };
    scree_body_def *defs = calloc(COUNT, sizeof *defs);
    for (int fails = 0; fails < 2; fails++) {
        test_context("the other call %s", fails ? "fails" : "succeeds");
        other_task task = {create_sheet(1, 1), fails ? -1 : 0.01F, 0};
        scree_world_def def = scene_def();
        def.runtime =
            (scree_runtime){.threads = 3, .context = &task, .run_workers = run_between_tasks};
        scree_world *world = scene_create_from(def);
        scree_body_def ball = scene_ball(world, 0.1);
        for (int i = 0; i < COUNT; i++) {
            defs[i] = ball;
            defs[i].position.x = i;
        }
        assert_ok(scree_bodies_create(world, defs, COUNT, NULL));
        assert_that(task.runs > 0 && scree_last_error().status == SCREE_OK);
        defs[COUNT / 2].scale = -2;
        assert_refused(scree_bodies_create(world, defs, COUNT, NULL), SCREE_INVALID_ARGUMENT,
                       "scree_bodies_create: ");
        scree_world_destroy(world);
        scree_world_destroy(task.world);
    }
    free(defs);
}

/* Linux gives each new thread a new number, so their sum changes if one is replaced. */
static long sum_of_thread_numbers(void)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads) {
        skip();
        return 0;
    }
    long sum = 0;
    for (const struct dirent *entry; (entry = readdir(threads));)
        sum += strtol(entry->d_name, NULL, 10);
    closedir(threads);
    return sum;
}

static void calls_of_any_size_keep_the_same_threads(void **state)
{
    (void)state;
    test_context("16 threads");
    enum { BALLS = 9000 };
    static scree_ray rays[BALLS];
    static scree_hit hits[BALLS];
    for (int i = 0; i < BALLS; i++)
        rays[i] = (scree_ray){{i % 50, 1, 0}, {0, -2, 0}};
    scree_world *world = create_sheet(BALLS, 16);
    assert_ok(scree_cast_rays(world, rays, BALLS, NULL, hits));
    long before = sum_of_thread_numbers();
    for (size_t frame = 1; frame <= 3; frame++) {
        scene_step(world, 1);
        assert_that(scree_world_hash(world) != 0 && scree_world_save(world, NULL, 0) > 0);
        assert_ok(scree_cast_rays(world, rays, frame * BALLS / 3, NULL, hits));
    }
    assert_that(sum_of_thread_numbers() == before);
    scree_world_destroy(world);
}

static void world_steps_in_a_forked_child_and_in_its_parent(void **state)
{
    (void)state;
    test_context("a fork after a step on two threads");
    scree_world *world = create_sheet(2500, 2);
    scree_world *alone = create_sheet(2500, 1);
    scene_step(world, 1);
    scene_step(alone, 2);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(scree_world_step(world, 1.0f / 60) != SCREE_OK ||
              scree_world_hash(world) != scree_world_hash(alone));
    }
    int status = -1;
    assert_that(waitpid(child, &status, 0) == child && status == 0);
    scene_step(world, 1);
    assert_that(scree_world_hash(world) == scree_world_hash(alone));
    scree_world_destroy(world);
    scree_world_destroy(alone);
}

/* ---- The stack ------------------------------------------------------------------------------- */

enum { PROMISED_STACK = 256 << 10, GIVEN_STACK = 4 << 20, PAINT = 0xa5 };

static void *run_tour(void *result)
{
    int uses = 0;
    scree_runtime runtime = {.threads = 2, .context = &uses, .run_workers = run_forwards};
    *(tour_result *)result = tour_run(threaded_tour(runtime));
    return NULL;
}

static void every_feature_fits_in_the_promised_stack(void **state)
{
    (void)state;
#if defined(SCREE_SANITIZED)
    skip(); /* Sanitizers pad every frame. */
#endif
    uint8_t *stack = aligned_alloc(1 << 16, GIVEN_STACK);
    memset(stack, PAINT, GIVEN_STACK);
    pthread_attr_t attributes;
    pthread_t thread;
    tour_result result;
    assert_that(pthread_attr_init(&attributes) == 0);
    assert_that(pthread_attr_setstack(&attributes, stack, GIVEN_STACK) == 0);
    assert_that(pthread_create(&thread, &attributes, run_tour, &result) == 0);
    assert_that(pthread_join(thread, NULL) == 0 && digest_of(result) != 0);
    size_t used = GIVEN_STACK;
    while (stack[GIVEN_STACK - used] == PAINT)
        used--;
    print_message("The tour used %zu KiB of stack.\n", used >> 10);
    assert_that(used <= PROMISED_STACK);
    pthread_attr_destroy(&attributes);
    free(stack);
}

/* ---- Quotas ---------------------------------------------------------------------------------- */

typedef struct mock_file {
    const char *path, *text;
} mock_file;

static void write_mock(const char *root, mock_file mock)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, mock.path);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_that(file && fputs(mock.text, file) >= 0 && fclose(file) == 0);
}

/* Removes the file, and the folders that this leaves empty. */
static void remove_mock(const char *root, mock_file mock)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, mock.path);
    while (remove(path) == 0 && strchr(path, '/'))
        *strrchr(path, '/') = '\0';
}

#define GROUPS "proc/self/cgroup"
#define TOP "sys/fs/cgroup/"

static void quota_is_the_least_of_the_groups_above(void **state)
{
    (void)state;
#if !defined(__linux__)
    skip();
#endif
    const struct {
        int processors;
        mock_file files[4];
    } cases[] = {
        {INT_MAX, {{GROUPS, "0::/\n"}}},
        {INT_MAX, {{GROUPS, "0::/\n"}, {TOP "cpu.max", "max 100000\n"}}},
        {INT_MAX, {{GROUPS, "nonsense\n:\n"}, {TOP "cpu.max", "100000 100000\n"}}},
        {3, {{GROUPS, "0::/\n"}, {TOP "cpu.max", "350000 100000\n"}}},
        {1, {{GROUPS, "0::/a\n"}, {TOP "a/cpu.max", "10000 100000\n"}}},
        {2,
         {{GROUPS, "0::/a/b\n"}, {TOP "a/b/cpu.max", "8000 1000"}, {TOP "a/cpu.max", "2000 1000"}}},
        {4,
         {{GROUPS, "3:cpuset:/\n2:cpu,cpuacct:/unseen/name\n0::/\n"},
          {TOP "cpu/cpu.cfs_quota_us", "200000\n"},
          {TOP "cpu/cpu.cfs_period_us", "50000\n"}}},
        {INT_MAX,
         {{GROUPS, "1:cpu:/\n"},
          {TOP "cpu/cpu.cfs_quota_us", "-1\n"},
          {TOP "cpu/cpu.cfs_period_us", "100000\n"}}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_context("case %zu", i);
        char root[] = "host_test.XXXXXX";
        assert_non_null(mkdtemp(root));
        for (const mock_file *file = cases[i].files; file->path; file++)
            write_mock(root, *file);
        int processors = scree_processor_quota(root);
        for (const mock_file *file = cases[i].files; file->path; file++)
            remove_mock(root, *file);
        assert_near(processors, cases[i].processors, 0);
    }
    if (!getenv("OMP_NUM_THREADS"))
        assert_that(scree_default_thread_count() <= scree_processor_quota(""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_pool_gives_the_same_bits),
        cmocka_unit_test(calls_made_while_waiting_leave_the_last_error_alone),
        cmocka_unit_test(calls_of_any_size_keep_the_same_threads),
        cmocka_unit_test(world_steps_in_a_forked_child_and_in_its_parent),
        cmocka_unit_test(every_feature_fits_in_the_promised_stack),
        cmocka_unit_test(quota_is_the_least_of_the_groups_above),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
