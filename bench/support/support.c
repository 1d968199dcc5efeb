#include "support/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count > 0 ? count : 1, size);
    if (!memory) {
        die("no memory for %zu items of %zu bytes", count, size);
    }
    return memory;
}

void *reserve(void *array, size_t *capacity, size_t count, size_t size)
{
    if (array && count <= *capacity) {
        return array;
    }
    *capacity = count + count / 2 + 16;
    void *memory = reallocarray(array, *capacity, size);
    if (!memory) {
        die("no memory for %zu items of %zu bytes", count, size);
    }
    return memory;
}

double now_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec * 1e-6;
}

/* SplitMix64, so that a scene is the same with every C library. */
static uint64_t random_bits(bench_generator *random)
{
    random->state += 0x9E3779B97F4A7C15U;
    uint64_t bits = random->state;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

double random_between(bench_generator *random, double lower, double upper)
{
    return lower + (upper - lower) * (double)(random_bits(random) >> 11) * 0x1p-53;
}

size_t random_below(bench_generator *random, size_t bound)
{
    return (size_t)(random_bits(random) % bound);
}

static int compare_values(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
