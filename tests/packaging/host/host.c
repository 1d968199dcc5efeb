/* A program with OpenMP threads of its own. They must keep their numbers, and Scree must give one
 * thread's bits on several: beside them, among them, and after a fork. */
#include <omp.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <scree/scree.h>

enum { THREADS = 3, BALLS = 6000, PATIENCE = 120 /* s */ };

/* 0 on failure. */
static uint64_t hash_on(int threads)
{
    scree_world_def def = scree_world_def_default();
    def.runtime.threads = threads;
    scree_world *world = scree_world_create(&def);
    scree_body_def ball = scree_body_def_default();
    ball.shape = scree_shape_create_sphere(world, 0.6f);
    for (int i = 0; i < BALLS; i++) {
        int row = i / 80;
        ball.position = (scree_point){i % 80, 0, row};
        scree_body_create(world, &ball);
    }
    bool stepped = true;
    for (int step = 0; step < 5; step++)
        stepped &= scree_world_step(world, 0.015625f) == SCREE_OK;
    uint64_t hash = stepped ? scree_world_hash(world) : 0;
    scree_world_destroy(world);
    return hash;
}

static bool own_threads_know_their_numbers(void)
{
    int seen = 0;
#pragma omp parallel num_threads(THREADS) reduction(| : seen)
    seen |= omp_get_num_threads() == THREADS ? 1 << omp_get_thread_num() : 0;
    return seen == (1 << THREADS) - 1;
}

static bool is_same_inside_a_region(uint64_t expected)
{
    int wrong = 0;
#pragma omp parallel num_threads(2) reduction(+ : wrong)
    wrong += hash_on(THREADS) != expected;
    return wrong == 0;
}

static bool is_same_in_a_child(uint64_t expected)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE);
        _exit(hash_on(THREADS) != expected);
    }
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
}

static int failures(bool holds, const char *complaint)
{
    if (!holds)
        fprintf(stderr, "host: %s\n", complaint);
    return !holds;
}

int main(void)
{
    alarm(2 * PATIENCE);
    uint64_t expected = hash_on(1);
    int count = failures(expected != 0, "a step failed");
    count += failures(own_threads_know_their_numbers(), "its threads have the wrong numbers");
    count += failures(hash_on(THREADS) == expected, "threads change the result");
    count += failures(is_same_inside_a_region(expected), "its own region changes the result");
    count += failures(is_same_in_a_child(expected), "a forked child fails");
    count += failures(hash_on(THREADS) == expected, "the parent fails after a fork");
    count += failures(own_threads_know_their_numbers(), "its threads have lost their numbers");
    return count;
}
