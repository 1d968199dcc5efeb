/* What every part of the samples needs: failure, memory, files, a clock and random numbers. */
#ifndef SAMPLES_BASICS_H
#define SAMPLES_BASICS_H

#include <scree/scree.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Prints the message and ends the process with status 1. */
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);

/* Fails with Scree's own message unless its latest call succeeded. */
void check_last_call(void);

/* Zeroed memory, never NULL. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);

/* The array, moved if need be, with room for `count` items. */
__attribute__((returns_nonnull)) void *reserve(void *array, size_t *capacity, size_t count,
                                               size_t size);

/* A new string, as printf would make it. The caller frees it. */
__attribute__((returns_nonnull, format(printf, 1, 2))) char *format_text(const char *format, ...);

/* A file's bytes, at least one, with a zero after them. The caller frees them. */
__attribute__((returns_nonnull)) char *read_file(const char *path, size_t *size);

double clock_seconds(void);

/* Advances `seed`, which may start at any value. Unlike rand(), it is the same everywhere. */
float random_between(uint64_t *seed, float lower, float upper);

#endif
