/** @file
 * Making, stepping and measuring worlds. */
#ifndef SCREE_WORLD_H
#define SCREE_WORLD_H

#include <scree/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What belongs to the machine rather than to the simulation: none of it changes a result. All
 * zeros is the default. */
typedef struct scree_runtime {
    /** 0: `SCREE_THREADS` if it is set, else `OMP_NUM_THREADS`, else the processors that the
     * process may use, within its container's quota. At most 4096. */
    int threads;
    /** The most bytes that the world may hold at once. 0: no limit. */
    size_t memory_limit;
    /** Returns `size` bytes at a multiple of `alignment`, a power of two, or NULL if it cannot.
     * NULL: the C library's allocator. Give both functions or neither. A world never runs two of
     * these calls at once, but may make them from any of its worker threads. */
    void *(*allocate)(size_t size, size_t alignment, void *context);
    /** Frees what `allocate` returned; `size` is the size that was asked for. */
    void (*release)(void *memory, size_t size, void *context);
    /** Passed to `allocate`, `release` and `run_workers`. */
    void *context;
    /** Lends the world your own threads. It must call `work(worker, job)` once for each `worker`
     * from 0 to `count` - 1, in any order, as many at once as it likes, and return when all have
     * returned. While it waits, its thread must not start another call on this world. `count` is at
     * most the world's thread count. NULL: OpenMP, or one thread if Scree was built without it. */
    void (*run_workers)(int count, void (*work)(int worker, void *job), void *job, void *context);
} scree_runtime;

/** The settings of a new world. Start from scree_world_def_default(). */
typedef struct scree_world_def {
    /** m/s^2. Default (0, -9.81, 0). */
    scree_vec3 gravity;
    /** The fewest sub-steps that a step is cut into, from 1 to 1024. An island that needs more
     * takes them by itself; see `max_substeps`. Default 4. */
    int substeps;
    /** m/s, at least 0: slower impacts do not bounce. Default 1. */
    float restitution_threshold;
    /** Whether groups of bodies at rest stop costing time until disturbed. Default true. */
    bool sleeping;
    /** If true, dynamic bodies keep their z, and turn about Z only. Default false. */
    bool planar;
    /** Threads and memory. Default all zero. */
    scree_runtime runtime;
    /** An island (bodies that touch or are joined) that `substeps` cannot hold within `tolerance`
     * takes twice as many, and so on up to this many, from 0 to 1024. At or below `substeps` none
     * does, which bounds a step's cost. Default 64. */
    int max_substeps;
    /** The lasting overlap or joint gap to stay within, as a share of the thinner dynamic body's
     * thickness, averaged over an island's most loaded part. At least 1e-6. Default 0.01, which 0
     * also gives. */
    float tolerance;
    /** m/s, at least 0: a body is still while none of its points moves faster. Default 0: the speed
     * goes by the body's size, and its motion must also have stopped changing. */
    float sleep_speed;
    /** By axis: space repeats along it, and a body that leaves `cell` comes back in on the other
     * side. A dynamic body's bounding sphere may then be half as wide as the cell at most. Static
     * and kinematic bodies repeat too, and may span the cell. Default all false. */
    bool periodic[3];
    /** Read only along the periodic axes, where it must be at least 1e-6 m long. Default zero. */
    scree_aabb cell;
} scree_world_def;

/** The default settings of a world. */
scree_world_def scree_world_def_default(void);

/** Makes an empty world, whose capacity grows by itself.
 *
 * Reads the environment variables `SCREE_THREADS` (a thread count) and `SCREE_SIMD` (`baseline`,
 * `avx2` or `avx512`; by default the one that suits the CPU). An empty value counts as unset.
 * @return NULL, with ::SCREE_INVALID_ARGUMENT, if a field or one of those variables is bad. */
scree_world *scree_world_create(const scree_world_def *def);

/** Frees a world and all that is in it. Does nothing with NULL. */
void scree_world_destroy(scree_world *world);

/** Advances the world by `dt` seconds, which must be finite and above 0.
 *
 * Keep `dt` the same from step to step: 1/60 suits bodies of a few centimetres and more.
 * @return ::SCREE_OUT_OF_MEMORY or ::SCREE_LIMIT_EXCEEDED if the step's pairs and contacts do not
 * fit. The world is then as it was, and the step can be tried again. */
scree_status scree_world_step(scree_world *world, float dt);

/** Sets gravity, in m/s^2. A change wakes the sleeping bodies. */
scree_status scree_world_set_gravity(scree_world *world, scree_vec3 gravity);

/** Resizes or moves the periodic cell, and moves the dynamic bodies' centres in proportion. They
 * keep their velocities and their contacts' loads, and wake. Other bodies stay, unless that leaves
 * them wholly outside.
 * @return ::SCREE_INVALID_ARGUMENT if the world has no periodic axis, the cell is bad, or a dynamic
 * body is too large for it. Then nothing changes. */
scree_status scree_world_set_cell(scree_world *world, scree_aabb cell);

/** The periodic cell as it is now. It is zero along the other axes. */
scree_aabb scree_world_cell(const scree_world *world);

/** Sets scree_world_def::substeps, scree_world_def::max_substeps and scree_world_def::tolerance,
 * from the next step on. A change wakes the sleeping bodies.
 * @return ::SCREE_INVALID_ARGUMENT for a value out of its range, and then nothing changes. */
scree_status scree_world_set_accuracy(scree_world *world, int substeps, int max_substeps,
                                      float tolerance);

/** Sets the thread count, as scree_runtime::threads does. A negative one is refused. */
scree_status scree_world_set_threads(scree_world *world, int threads);

/** The simulated time, in seconds: the sum of every successful step's `dt`. */
double scree_world_time(const scree_world *world);

/** Lists the world's shapes, and returns their full count. */
size_t scree_world_list_shapes(const scree_world *world, scree_shape *out, size_t capacity);

/** Lists the world's bodies, and returns their full count. */
size_t scree_world_list_bodies(const scree_world *world, scree_body *out, size_t capacity);

/** Lists the bodies that the last step moved or turned, those that then fell asleep included, and
 * returns their full count. Its time goes by the awake bodies, not by all. The order is the same on
 * any thread count. A teleport does not count. */
size_t scree_world_list_moved_bodies(const scree_world *world, scree_body *out, size_t capacity);

/** Lists the world's joints, and returns their full count. */
size_t scree_world_list_joints(const scree_world *world, scree_joint *out, size_t capacity);

/** A hash of the bits of every body's pose and velocity, to check that two runs agree. */
uint64_t scree_world_hash(const scree_world *world);

/** Counts and wall-clock times of the last step. Times are in milliseconds. */
typedef struct scree_stats {
    int threads;                /**< How many threads the world may use. */
    const char *simd;           /**< "baseline", "avx2" or "avx512", in static storage. */
    size_t body_count;          /**< Bodies of every type. */
    size_t awake_count;         /**< Those for which scree_body_is_awake() holds. */
    size_t pair_count;          /**< Pairs that the broadphase found. */
    size_t contact_count;       /**< Contacts that the solver was given. */
    size_t memory_bytes;        /**< What the world holds now. */
    double step_ms;             /**< The whole step. */
    double broadphase_ms;       /**< Sorting bodies, building the tree and finding pairs. */
    double narrowphase_ms;      /**< Turning pairs into contacts. */
    double solver_ms;           /**< Solving contacts and joints, and moving bodies. */
    double continuous_ms;       /**< Checking paths, and stepping bodies again. */
    double serial_ms;           /**< The part of `step_ms` in which only one thread could work. */
    int sync_points;            /**< How often the threads waited for each other's work. */
    double sort_ms;             /**< The part of `broadphase_ms` that sorts bodies by place. */
    double tree_ms;             /**< The part of `broadphase_ms` that builds the tree. */
    double pair_ms;             /**< The part of `broadphase_ms` that finds pairs. */
    double sleep_ms;            /**< Putting bodies to sleep and waking them. */
    double event_ms;            /**< Sensors and events. */
    size_t block_count;         /**< The spatial blocks into which the awake bodies were cut. */
    size_t cross_contact_count; /**< Contacts between bodies of different blocks. */
    size_t bytes_moved;         /**< An estimate of the step's memory traffic. */
    size_t peak_memory_bytes;   /**< The most that the world has held at once. */
    int most_substeps;          /**< The most sub-steps that any island took. */
    size_t refined_count;       /**< Bodies that took more than scree_world_def::substeps. */
    /** Awake bodies whose islands, when last reviewed, were still out of tolerance at
     * scree_world_def::max_substeps. Reviews are at most 8 steps apart. */
    size_t unresolved_count;
    float mean_overlap; /**< Of loaded contacts, as a share of the thinner dynamic body's thickness.
                         */
    float max_overlap;  /**< The largest such share. */
    size_t put_back_count; /**< Bodies put back at an obstacle, as a last resort. */
    /** Bodies that took the step again in shorter ones, since their contacts or a neighbour's could
     * not be trusted for all of it. */
    size_t restepped_count;
    /** Those of `contact_count` that were neither looked for nor sorted again, since their bodies
     * and all near them have hardly moved for some steps. */
    size_t kept_contact_count;
} scree_stats;

/** The statistics of the last step. */
scree_stats scree_world_stats(const scree_world *world);

/** A part of the step. */
typedef enum scree_phase {
    SCREE_PHASE_BROADPHASE,  /**< See scree_stats::broadphase_ms. */
    SCREE_PHASE_NARROWPHASE, /**< See scree_stats::narrowphase_ms. */
    SCREE_PHASE_SOLVER,      /**< See scree_stats::solver_ms. */
    SCREE_PHASE_CONTINUOUS,  /**< See scree_stats::continuous_ms. */
    SCREE_PHASE_SLEEP,       /**< See scree_stats::sleep_ms. */
    SCREE_PHASE_EVENTS       /**< See scree_stats::event_ms. */
} scree_phase;

/** A piece of a step's work that one thread did in one go. */
typedef struct scree_job {
    int loop;          /**< Jobs of one parallel loop share it. Each loop ends in a sync point. */
    scree_phase phase; /**< The part of the step that it belongs to. */
    double ms;         /**< Its wall-clock time, in milliseconds. */
    size_t weight; /**< Its expected cost beside its loop's others, or 0. Heavy jobs go first. */
} scree_job;

/** Turns the timing of single jobs on or off, for studies of scaling. It is off in a new world,
 * slows the step a little, and changes no result. */
scree_status scree_world_record_jobs(scree_world *world, bool enabled);

/** Lists the jobs of the last step in order, and returns their full count: 0 unless
 * scree_world_record_jobs() was on. */
size_t scree_world_read_jobs(const scree_world *world, scree_job *out, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
