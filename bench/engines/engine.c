#include "engines/engine.h"

#include <dlfcn.h>
#include <limits.h>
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
#ifdef BENCH_HAS_BOX3D
#define BOX3D_ENGINE (&box3d_engine)
#else
#define BOX3D_ENGINE NULL
#endif

static const struct {
    const char *name;
    const bench_engine *linked;
    const char *module;
    int most_threads;
    double slop; /* mm. Scree is allowed none, and so meets each limit as it stands. */
    const char *advice;
} engines[ENGINE_COUNT] = {
    [ENGINE_SCREE] = {"scree", .linked = &scree_engine, .most_threads = INT_MAX},
    [ENGINE_JOLT] =
        {"jolt", .module = BENCH_JOLT_MODULE, .most_threads = 32, .slop = 20,
         .advice = "it needs a C++ compiler and conda-forge's jolt-physics. Install micromamba "
                   "and let bench/run fetch it, or add its prefix to CMAKE_PREFIX_PATH"},
    [ENGINE_BOX3D] = {"box3d", .linked = BOX3D_ENGINE, .most_threads = 32, .slop = 5,
                      .advice = "install Box3D, and add its prefix to CMAKE_PREFIX_PATH"},
    /* Debian builds Bullet without threads. */
    [ENGINE_BULLET] = {"bullet", .module = BENCH_BULLET_MODULE, .most_threads = 1,
                       .advice = "it needs a C++ compiler and Debian's libbullet-dev"},
};

const char *engine_name(engine_id id)
{
    return engines[id].name;
}

int engine_threads(engine_id id, int offered)
{
    return offered < engines[id].most_threads ? offered : engines[id].most_threads;
}

double engine_slop(engine_id id)
{
    return engines[id].slop;
}

const char *engine_missing(engine_id id)
{
    return engines[id].linked || engines[id].module ? NULL : engines[id].advice;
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
    if (id != ENGINE_SCREE) {
        unpin_main_thread();
    }
    if (engines[id].linked) {
        return engines[id].linked;
    }
    void *module = dlopen(engines[id].module, RTLD_NOW);
    const bench_engine *rival = module ? dlsym(module, "rival_engine") : NULL;
    if (!rival) {
        die("cannot load %s: %s", engines[id].name, dlerror());
    }
    return rival;
}
