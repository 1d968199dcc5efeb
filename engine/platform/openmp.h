/* The threads of a world that was given none. OpenMP lives behind this and nowhere else. In a
 * library that is built without it, there is only the caller's thread. */
#ifndef SCREE_PLATFORM_OPENMP_H
#define SCREE_PLATFORM_OPENMP_H

#include <stdbool.h>

bool scree_has_openmp(void);

/* The count that the user gave OpenMP, or else the processors that the process can keep busy. */
int scree_default_thread_count(void);

/* Calls `work` on this thread, and at the same time on up to count - 1 others. `number` is only a
 * hint: in a program with two OpenMP runtimes it can come from the wrong one. */
void scree_openmp_run(int count, void (*work)(int number, bool is_caller, void *job), void *job);

#endif
