#include "engines/engine.h"

#include <dlfcn.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>

/* The build defines the path of each module that it makes. */
#ifndef BENCH_JOLT_MODULE
#define BENCH_JOLT_MODULE NULL
#endif
#ifndef BENCH_BULLET_MODULE
#define BENCH_BULLET_MODULE NULL
#endif

static const struct {
    const char *name, *module, *advice;
} engines[ENGINE_COUNT] = {
    [ENGINE_SCREE] = {"scree", NULL, NULL},
    [ENGINE_JOLT] = {"jolt", BENCH_JOLT_MODULE,
                     "it needs a C++ compiler and conda-forge's jolt-physics. Install micromamba "
                     "and let bench/run fetch it, or add its prefix to CMAKE_PREFIX_PATH"},
    [ENGINE_BULLET] = {"bullet", BENCH_BULLET_MODULE,
                       "it needs a C++ compiler and Debian's libbullet-dev"},
};

const char *engine_name(engine_id id)
{
    return engines[id].name;
}

/* Debian builds Bullet without threads. */
int engine_threads(engine_id id, int offered)
{
    return id == ENGINE_BULLET ? 1 : offered;
}

const char *engine_missing(engine_id id)
{
    return engines[id].module ? NULL : engines[id].advice;
}

/* OMP_PROC_BIND and OMP_PLACES pin the main thread, and a rival's threads would inherit that. */
static void unpin_main_thread(void)
{
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    for (int place = 0; place < omp_get_num_places(); place++) {
        const size_t count = (size_t)omp_get_place_num_procs(place);
        int *processors = allocate(count, sizeof *processors);
        omp_get_place_proc_ids(place, processors);
        for (size_t i = 0; i < count; i++) {
            CPU_SET((size_t)processors[i], &allowed);
        }
        free(processors);
    }
    if (CPU_COUNT(&allowed) > 0 && sched_setaffinity(0, sizeof allowed, &allowed) != 0) {
        die("cannot give a rival all processors: unset OMP_PROC_BIND and OMP_PLACES");
    }
}

const bench_engine *engine_load(engine_id id)
{
    if (id == ENGINE_SCREE) {
        return &scree_engine;
    }
    unpin_main_thread();
    void *module = dlopen(engines[id].module, RTLD_NOW);
    const bench_engine *rival = module ? dlsym(module, "rival_engine") : NULL;
    if (!rival) {
        die("cannot load %s: %s", engines[id].name, dlerror());
    }
    return rival;
}
