/* What every part of the benchmark needs: a clock, seeded random numbers, and memory or death. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Prints the message and ends the process. In a trial, only the trial fails. */
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);

/* Zeroed memory, never NULL. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);

/* The array, moved if need be, with room for `count` items. */
__attribute__((returns_nonnull)) void *reserve(void *array, size_t *capacity, size_t count,
                                               size_t size);

double now_ms(void);

/* Any value is a seed. */
typedef struct bench_generator {
    uint64_t state;
} bench_generator;

double random_between(bench_generator *random, double lower, double upper);
size_t random_below(bench_generator *random, size_t bound);

/* Sorts the values, of which there is at least one. */
double median(double *values, size_t count);

#ifdef __cplusplus
}
#endif
#endif
