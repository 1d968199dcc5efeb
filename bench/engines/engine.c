#include "engines/engine.h"

#include <dlfcn.h>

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

const bench_engine *engine_load(engine_id id)
{
    if (id == ENGINE_SCREE) {
        return &scree_engine;
    }
    void *module = dlopen(engines[id].module, RTLD_NOW);
    const bench_engine *rival = module ? dlsym(module, "rival_engine") : NULL;
    if (!rival) {
        die("cannot load %s: %s", engines[id].name, dlerror());
    }
    return rival;
}
