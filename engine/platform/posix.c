/* system.h on Linux, macOS and Emscripten. */
#include "platform/system.h"

#if !defined(_WIN32)

#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

double scree_clock_ms(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

void scree_yield(void)
{
    (void)sched_yield();
}

int scree_processor_count(void)
{
#if defined(__linux__)
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return CPU_COUNT(&allowed);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (int)online : 1;
}

bool scree_cpu_has_avx2(void)
{
#if defined(__x86_64__)
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
#else
    return false;
#endif
}

bool scree_cpu_has_avx512(void)
{
#if defined(__x86_64__)
    return scree_cpu_has_avx2() && __builtin_cpu_supports("avx512f") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512bw");
#else
    return false;
#endif
}

/* No kernel uses VBMI2. It tells Ice Lake, Zen 4 and their heirs from the processors before them.
 */
bool scree_cpu_slows_for_avx512(void)
{
#if defined(__x86_64__)
    __builtin_cpu_init();
    return !__builtin_cpu_supports("avx512vbmi2");
#else
    return false;
#endif
}

void *scree_aligned_allocate(size_t alignment, size_t size)
{
    return aligned_alloc(alignment, size);
}

void scree_aligned_release(void *block)
{
    free(block);
}

#endif
