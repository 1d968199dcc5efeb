#ifndef SCREE_WORLD_H
#define SCREE_WORLD_H

#include <scree/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What belongs to the machine rather than to the simulation: none of it changes a result. */
typedef struct scree_runtime {
    int threads;         /* 0: SCREE_THREADS if set, else OpenMP's default (OMP_NUM_THREADS) */
    size_t memory_limit; /* bytes; 0: none */
    void *(*allocate)(size_t size, size_t alignment, void *context); /* NULL: the C library's */
    void (*release)(void *memory, size_t size, void *context);
    void *context;
} scree_runtime;

typedef struct scree_world_def {
    scree_vec3 gravity;          /* (0, -9.81, 0) */
    int substeps;                /* 4 */
    float restitution_threshold; /* 1 m/s: slower impacts do not bounce */
    bool sleeping;               /* true */
    bool planar;           /* false; true: dynamic bodies keep their z, and turn about Z only */
    scree_runtime runtime; /* all zero */
} scree_world_def;

scree_world_def scree_world_def_default(void);
scree_world *scree_world_create(const scree_world_def *def);
void scree_world_destroy(scree_world *world);
scree_status scree_world_step(scree_world *world, float dt);
scree_status scree_world_set_gravity(scree_world *world, scree_vec3 gravity);
scree_status scree_world_set_threads(scree_world *world, int threads);
double scree_world_time(const scree_world *world);
size_t scree_world_list_shapes(const scree_world *world, scree_shape *out, size_t capacity);
size_t scree_world_list_bodies(const scree_world *world, scree_body *out, size_t capacity);
size_t scree_world_list_joints(const scree_world *world, scree_joint *out, size_t capacity);
uint64_t scree_world_hash(const scree_world *world); /* of every body's pose and velocity */

/* Of the last step. Add fields for finer phases and counters. */
typedef struct scree_stats {
    int threads;
    const char
        *simd; /* the path in use, such as "avx2"; SCREE_SIMD=baseline forces the plain one */
    size_t body_count, awake_count, pair_count, contact_count;
    size_t memory_bytes;
    double step_ms, broadphase_ms, narrowphase_ms, solver_ms, continuous_ms;
    double serial_ms;                 /* the part of step_ms in which only one thread could work */
    int sync_points;                  /* how often the threads waited for each other's work */
    double sort_ms, tree_ms, pair_ms; /* parts of broadphase_ms */
    double sleep_ms, event_ms;
    size_t block_count, cross_contact_count;
    size_t bytes_moved; /* an estimate of the memory traffic of the step */
    size_t peak_memory_bytes;
} scree_stats;
scree_stats scree_world_stats(const scree_world *world);

typedef enum scree_phase {
    SCREE_PHASE_BROADPHASE,
    SCREE_PHASE_NARROWPHASE,
    SCREE_PHASE_SOLVER,
    SCREE_PHASE_CONTINUOUS,
    SCREE_PHASE_SLEEP,
    SCREE_PHASE_EVENTS
} scree_phase;
typedef struct scree_job {
    int loop; /* jobs of one parallel loop share it; each loop ends in a sync point */
    scree_phase phase;
    double ms;
} scree_job;
scree_status scree_world_record_jobs(scree_world *world, bool enabled);
/* Of the last step, in order. */
size_t scree_world_read_jobs(const scree_world *world, scree_job *out, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
