/* Facts about the computer and the running process. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include <stdbool.h>
#include <stddef.h>

enum { NAME_SIZE = 96 };

void read_cpu_name(char name[NAME_SIZE]);
int count_processors(void);
double physical_memory_bytes(void);
double resident_bytes(void);
double peak_resident_bytes(void);

/* Bytes a second that the threads read and write in STREAM's triad; NaN if that fails. */
double measure_bandwidth(int threads);

/* Runs `task` in a process of its own, with a fresh heap and no other engine's threads, and copies
 * back the `size` bytes that it wrote to `result`. False if it died, having said why. The calling
 * process must never start OpenMP threads, which do not survive a fork. */
bool run_isolated(void (*task)(const void *input, void *result), const void *input, void *result,
                  size_t size);

#endif
