/* What the benchmark asks of a physics engine. Any failure ends the trial through die(). */
#ifndef BENCH_ENGINE_H
#define BENCH_ENGINE_H

#ifdef __cplusplus
extern "C" {
#endif

#include "scenes/scene.h"

typedef struct body_state {
    scree_point position; /* of the shape's origin */
    scree_quat rotation;
    scree_vec3 linear_velocity, angular_velocity;
} body_state;

/* Bodies go by their index in the scene, which outlives the world. */
typedef struct bench_engine {
    /* Stores the time that the engine took to accept the bodies in `insert_ms`. */
    void *(*create)(const bench_scene *scene, int threads, double *insert_ms);
    void (*destroy)(void *world);
    void (*step)(void *world);
    void (*read)(void *world, body_state *states);
    size_t (*count_awake)(void *world);
    void (*teleport)(void *world, size_t body, scree_point position);
    /* Destroys the bodies, and creates them again as the scene describes them. */
    void (*replace)(void *world, const size_t *bodies, size_t count);
    /* A miss has the fraction 1. */
    void (*cast_rays)(void *world, const scree_ray *rays, size_t count, float *fractions);
} bench_engine;

typedef enum engine_id {
    ENGINE_SCREE,
    ENGINE_JOLT,
    ENGINE_BOX3D,
    ENGINE_BULLET,
    ENGINE_COUNT
} engine_id;

const char *engine_name(engine_id id);

/* How many threads the engine uses when offered that many. */
int engine_threads(engine_id id, int offered);

/* The overlap, in mm, that the engine's own settings allow two bodies at rest. */
double engine_slop(engine_id id);

/* NULL if the engine was built, else what to install. */
const char *engine_missing(engine_id id);

/* A rival in C++ is a module that only its own trials load: its runtime, instruction set and memory
 * never touch another engine's. It exports its functions as `rival_engine`. */
const bench_engine *engine_load(engine_id id);

extern const bench_engine scree_engine, box3d_engine;

/* The world inside one that scree_engine created, for what only Scree reports. */
scree_world *scree_engine_world(void *world);

/* The two halves of its `create`, for a world that is made in another way. */
scree_world_def scree_engine_def(const bench_scene *scene, int threads);
void scree_engine_populate(scree_world *world, const bench_scene *scene);

/* Dies with Scree's own message unless its latest call succeeded. */
void require_success(void);

#ifdef __cplusplus
}
#endif
#endif
