/* What the machine and its environment variables decide. Each records its error. */
#ifndef SCREE_WORLD_ENVIRONMENT_H
#define SCREE_WORLD_ENVIRONMENT_H

#include "core/simd.h"

#include <scree/world.h>

/* `asked` if it is not 0, else SCREE_THREADS, else the machine's default. It is 1 if neither the
 * runtime nor OpenMP can run more. */
scree_status scree_choose_threads(const scree_runtime *runtime, const char *field, int asked,
                                  int *threads);

/* The CPU can run this path, and all before it. */
scree_simd scree_widest_simd(void);

/* SCREE_SIMD, else the fastest of those. */
scree_status scree_choose_simd(scree_simd *simd);
const char *scree_simd_name(scree_simd simd);

#endif
