/* What the engine asks of the operating system, apart from files. posix.c and windows.c answer. */
#ifndef SCREE_PLATFORM_SYSTEM_H
#define SCREE_PLATFORM_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

/* Never goes back. */
double scree_clock_ms(void);

/* Offers the core to another thread. */
void scree_yield(void);

/* Those that this process may run on. At least 1. */
int scree_processor_count(void);

/* Whether the CPU and the system can run the AVX2 copy of the kernels. */
bool scree_cpu_has_avx2(void);

/* The same for the AVX-512 copy, which Windows does not have. */
bool scree_cpu_has_avx512(void);

/* Whether it lowers its clock for that copy, which costs the whole step what the solver gains. */
bool scree_cpu_slows_for_avx512(void);

/* `size` is a multiple of `alignment`. NULL if there is no memory. */
void *scree_aligned_allocate(size_t alignment, size_t size);
void scree_aligned_release(void *block);

#endif
