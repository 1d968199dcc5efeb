#include "platform/openmp.h"

#include "platform/quota.h"
#include "platform/system.h"

static int within_quota(int processors)
{
    int quota = scree_processor_quota("");
    return quota < processors ? quota : processors;
}

#if defined(SCREE_OPENMP)

#include <errno.h>
#include <omp.h>
#include <stdlib.h>

bool scree_has_openmp(void)
{
    return true;
}

int scree_default_thread_count(void)
{
    int count = omp_get_max_threads();
    const char *variable = getenv("OMP_NUM_THREADS");
    bool chosen = (variable && *variable) || count != omp_get_num_procs();
    return chosen ? count : within_quota(count);
}

void scree_openmp_run(int count, void (*work)(int number, bool is_caller, void *job), void *job)
{
    const int *callers_errno = &errno; /* each thread has its own */
#pragma omp parallel num_threads(count)
    work(omp_get_thread_num(), &errno == callers_errno, job);
}

#if !defined(__clang__) && !defined(_WIN32)

#include <pthread.h>

/* In a forked child, GCC's runtime would wait for ever for the parent's idle threads. So they end
 * before a fork, and each process starts its own when it needs them. Clang's does this itself. */
static void end_idle_threads(void)
{
    (void)omp_pause_resource_all(omp_pause_soft);
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    (void)pthread_atfork(end_idle_threads, NULL, NULL);
}

#endif

#else

bool scree_has_openmp(void)
{
    return false;
}

int scree_default_thread_count(void)
{
    return within_quota(scree_processor_count());
}

void scree_openmp_run(int count, void (*work)(int number, bool is_caller, void *job), void *job)
{
    (void)count;
    work(0, true, job);
}

#endif
