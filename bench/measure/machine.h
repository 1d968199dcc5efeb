/* Facts about the computer and the running process. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include "measure/topology.h"

#include <stdbool.h>
#include <stddef.h>

enum { NAME_SIZE = 96 };

/* The first line of a file, without its end. False if there is none. */
bool read_line(const char *path, char line[NAME_SIZE]);

void read_cpu_name(char name[NAME_SIZE]);
int count_processors(void);
double physical_memory_bytes(void);
double resident_bytes(void);
double peak_resident_bytes(void);

/* What OpenMP's threads, as Scree would get them, do in STREAM's triad. */
typedef struct bench_probe {
    double bandwidth;     /* bytes a second, read and written; NaN if the probe failed */
    cpu_set_t processors; /* those that they ended on */
    bool bound;           /* OpenMP keeps each to a place */
} bench_probe;

bench_probe probe_threads(int threads);

/* Runs `task` in a process of its own, with a fresh heap and no other engine's threads, and copies
 * back the `size` bytes that it wrote to `result`. False if it died, having said why. The calling
 * process must never start OpenMP threads, which do not survive a fork. */
bool run_isolated(void (*task)(const void *input, void *result), const void *input, void *result,
                  size_t size);

#endif
