/* system.h on Windows. */
#include "platform/system.h"

#if defined(_WIN32)

#include <malloc.h>
#include <windows.h>

enum { AVX2_FEATURE = 40 }; /* PF_AVX2_INSTRUCTIONS_AVAILABLE, which older headers lack */

double scree_clock_ms(void)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER ticks_per_second;
    (void)QueryPerformanceCounter(&ticks);
    (void)QueryPerformanceFrequency(&ticks_per_second);
    return 1e3 * (double)ticks.QuadPart / (double)ticks_per_second.QuadPart;
}

void scree_yield(void)
{
    (void)SwitchToThread();
}

int scree_processor_count(void)
{
    DWORD count = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return count > 1 ? (int)count : 1;
}

/* Every CPU with AVX2 has the bit instructions too. */
bool scree_cpu_has_avx2(void)
{
    return IsProcessorFeaturePresent(AVX2_FEATURE);
}

void *scree_aligned_allocate(size_t alignment, size_t size)
{
    return _aligned_malloc(size, alignment);
}

void scree_aligned_release(void *block)
{
    _aligned_free(block);
}

#endif
