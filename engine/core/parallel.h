/* The parallel loop. It runs on the host's threads, or else on OpenMP's. */
#ifndef SCREE_CORE_PARALLEL_H
#define SCREE_CORE_PARALLEL_H

#include "core/array.h"
#include "core/shares.h"

enum { SCREE_MAX_THREADS = 4096 };

/* Job `index` of a loop, on thread `worker` (below the team's thread count). A job may not start a
 * loop on the same team, and its result may depend on its index alone. */
typedef scree_status (*scree_job_function)(void *context, size_t index, int worker);

/* What the loops of one step cost. */
typedef struct scree_loop_log {
    scree_phase phase;    /* set by the caller, for the loops that follow */
    int loops;            /* all of them */
    int sync_points;      /* those with more than one job */
    double parallel_ms;   /* the time spent in those */
    scree_memory *memory; /* not NULL: every job's time is kept in `jobs` */
    SCREE_ARRAY(scree_job) jobs;
} scree_loop_log;

/* Cheap to make on the stack: `(scree_team){.threads = n}`. One thread at a time may use one. */
typedef struct scree_team {
    int threads; /* at most SCREE_MAX_THREADS */
    /* OpenMP is asked for this many even if `threads` is less, and the rest stay idle: GCC's
     * runtime would end them, and start them again for the next large loop. */
    int pool_size;
    const scree_runtime *runtime; /* for its run_workers; may be NULL */
    scree_loop_log *log;          /* may be NULL */
    struct scree_crew *crew;      /* the waiting threads, inside scree_team_run */
} scree_team;

/* The team, for work that has a use for only so many threads. */
static inline scree_team team_of_at_most(scree_team team, size_t threads)
{
    team.threads = (int)size_min((size_t)team.threads, size_max(1, threads));
    return team;
}

/* Runs jobs 0 to count - 1 and waits for them. Thread t starts on the t-th equal share, so it meets
 * the same data in loop after loop, and then takes from its neighbours. After a failure, jobs not
 * yet begun are skipped. A loop of one job runs on the caller. */
scree_status scree_parallel_for(scree_team *team, size_t count, scree_job_function job,
                                void *context);

/* The same for jobs of uneven length. The heavy ones of a share start first, so that the loop ends
 * on light ones. */
scree_status scree_parallel_weighted(scree_team *team, size_t count, scree_job_function job,
                                     scree_weight_function weigh, void *context);

/* Calls `lead` on one thread while the team's others wait for its loops, so that a whole step pays
 * for one parallel region. On a host's pool that may not be this thread, so like a job it returns a
 * bare status. */
scree_status scree_team_run(scree_team *team, scree_status (*lead)(void *context), void *context);

/* Loops over items go in chunks of a fixed size, so that no result depends on the thread count. */
typedef struct scree_range {
    uint32_t first, end;
} scree_range;

static inline scree_range chunk_range(size_t chunk, size_t chunk_size, size_t item_count)
{
    return (scree_range){(uint32_t)(chunk * chunk_size),
                         (uint32_t)size_min((chunk + 1) * chunk_size, item_count)};
}

/* The same for a loop whose jobs cannot fail and need no scratch memory. */
typedef void (*scree_range_function)(void *context, scree_range range);
void scree_parallel_ranges(scree_team *team, size_t item_count, size_t chunk_size,
                           scree_range_function job, void *context);

void scree_parallel_copy(scree_team *team, void *to, const void *from, size_t size);

#endif
