#include "support/basics.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void check_last_call(void)
{
    scree_error error = scree_last_error();
    if (error.status != SCREE_OK) {
        fail("%s", error.message);
    }
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count > 0 ? count : 1, size);
    if (!memory) {
        fail("out of memory for %zu items of %zu bytes", count, size);
    }
    return memory;
}

void *reserve(void *array, size_t *capacity, size_t count, size_t size)
{
    if (array && count <= *capacity) {
        return array;
    }
    *capacity = count + count / 2 + 1;
    void *moved = reallocarray(array, *capacity, size);
    if (!moved) {
        fail("out of memory for %zu items of %zu bytes", count, size);
    }
    return moved;
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        fail("out of memory");
    }
    return text;
}

char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    char *bytes = NULL;
    size_t capacity = 0;
    *size = 0;
    while (file && !feof(file) && !ferror(file)) {
        bytes = reserve(bytes, &capacity, *size + BUFSIZ, 1);
        *size += fread(bytes + *size, 1, capacity - *size - 1, file);
    }
    if (!file || ferror(file)) {
        fail("cannot read %s: %s", path, strerror(errno));
    }
    fclose(file);
    if (*size == 0) {
        fail("%s is empty", path);
    }
    bytes[*size] = '\0';
    return bytes;
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* SplitMix64. */
float random_between(uint64_t *seed, float lower, float upper)
{
    uint64_t bits = *seed += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return lower + (upper - lower) * (float)(bits >> 40) * 0x1p-24F;
}
