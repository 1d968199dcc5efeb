#include "core/parallel.h"

#include "core/error.h"
#include "platform/openmp.h"

#include <string.h>

/* Threads beyond this many share a cursor, which keeps the crew small enough for the stack. */
enum { MAX_SHARES = 128 };
enum { COPY_CHUNK = 1 << 18 }; /* bytes */

typedef struct loop {
    scree_job_function job;
    void *context;
    scree_job *times; /* NULL, or one for each job */
} loop;

/* The unclaimed jobs of one share: next in the low half, end in the high half. */
typedef struct share {
    _Alignas(SCREE_CACHE_LINE) _Atomic uint64_t jobs;
} share;

/* A loop ends when its jobs are done, not when every thread has come by. A thread reads `current`
 * only while it holds a claimed job, and so cannot see it change, however late it is. */
typedef struct scree_crew {
    share shares[MAX_SHARES];
    _Alignas(SCREE_CACHE_LINE) atomic_size_t unfinished;
    _Alignas(SCREE_CACHE_LINE) atomic_uint announced;
    atomic_bool dismissed;
    atomic_int failure;
    int share_count;
    loop current;

    scree_status (*lead)(void *context);
    void *context;
    scree_status status; /* of `lead` */
    int threads;
    atomic_bool taken[SCREE_MAX_THREADS]; /* by worker number */
} scree_crew;

static scree_status run_job(const loop *work, size_t index, int worker)
{
    if (!work->times) {
        return work->job(work->context, index, worker);
    }
    double start = scree_clock_ms();
    scree_status status = work->job(work->context, index, worker);
    work->times[index].ms = scree_clock_ms() - start;
    return status;
}

/* Owners take from the front and others from the back, so each keeps a contiguous run. */
static bool claim(share *from, bool own, size_t *index)
{
    uint64_t jobs = atomic_load_explicit(&from->jobs, memory_order_relaxed);
    while ((uint32_t)jobs < jobs >> 32) {
        uint64_t rest = own ? jobs + 1 : jobs - (1ULL << 32);
        if (atomic_compare_exchange_weak_explicit(&from->jobs, &jobs, rest, memory_order_acquire,
                                                  memory_order_relaxed)) {
            *index = own ? (uint32_t)jobs : rest >> 32;
            return true;
        }
    }
    return false;
}

/* Returns whether the loop is known to be over. */
static bool drain(scree_crew *crew, share *from, bool own, int worker)
{
    size_t done = 0;
    for (size_t index; claim(from, own, &index); done++) {
        if (atomic_load_explicit(&crew->failure, memory_order_relaxed) != SCREE_OK) {
            continue;
        }
        scree_status status = run_job(&crew->current, index, worker);
        if (status != SCREE_OK) {
            atomic_store_explicit(&crew->failure, (int)status, memory_order_relaxed);
        }
    }
    return done > 0 &&
           atomic_fetch_sub_explicit(&crew->unfinished, done, memory_order_acq_rel) == done;
}

static void help(scree_crew *crew, int worker)
{
    for (int i = 0; i < crew->share_count; i++) {
        if (drain(crew, &crew->shares[(worker + i) % crew->share_count], i == 0, worker)) {
            return;
        }
    }
}

static void serve(scree_crew *crew, int worker)
{
    unsigned seen = 0;
    int spins = 0;
    while (!atomic_load_explicit(&crew->dismissed, memory_order_acquire)) {
        unsigned announced = atomic_load_explicit(&crew->announced, memory_order_acquire);
        if (announced == seen) {
            wait_a_moment(&spins);
        } else {
            seen = announced;
            spins = 0;
            help(crew, worker);
        }
    }
}

static scree_status run_on_crew(scree_crew *crew, loop work, size_t count)
{
    crew->current = work;
    atomic_store_explicit(&crew->failure, SCREE_OK, memory_order_relaxed);
    atomic_store_explicit(&crew->unfinished, count, memory_order_relaxed);
    uint64_t shares = (uint64_t)crew->share_count;
    for (uint64_t i = 0; i < shares; i++) {
        uint64_t first = (count * i + shares - 1) / shares;
        uint64_t end = (count * (i + 1) + shares - 1) / shares;
        atomic_store_explicit(&crew->shares[i].jobs, first | end << 32, memory_order_release);
    }
    atomic_fetch_add_explicit(&crew->announced, 1, memory_order_release);

    help(crew, 0);
    for (int spins = 0; atomic_load_explicit(&crew->unfinished, memory_order_acquire) != 0;) {
        wait_a_moment(&spins);
    }
    return (scree_status)atomic_load_explicit(&crew->failure, memory_order_relaxed);
}

static bool take_number(scree_crew *crew, int worker)
{
    return !atomic_exchange_explicit(&crew->taken[worker], true, memory_order_relaxed);
}

/* Worker 0 leads. A worker's number names its scratch memory, so each of the others takes one that
 * is free. It tries its own first, and so meets the same data in step after step. */
static void take_part(int number, bool leads, void *job)
{
    scree_crew *crew = job;
    scree_float_mode mode = scree_float_mode_enter();
    if (leads) {
        crew->status = crew->lead(crew->context);
        atomic_store_explicit(&crew->dismissed, true, memory_order_release);
    } else if (number < crew->threads) {
        for (int i = 0; i < crew->threads; i++) {
            int worker = (number + i) % crew->threads;
            if (worker > 0 && take_number(crew, worker)) {
                serve(crew, worker);
                break;
            }
        }
    }
    scree_float_mode_restore(&mode);
}

/* A thread of the host's may call on other worlds before and after its work, even the one that
 * waits. So the call's name and error travel with the crew. */
typedef struct hosted_crew {
    scree_crew *crew;
    scree_call_state call;
} hosted_crew;

/* A host may run its workers one after the other, so none may wait for one that has not started:
 * the first to come leads. */
static void take_part_for_host(int worker, void *job)
{
    hosted_crew *hosted = job;
    if (!take_number(hosted->crew, 0)) {
        take_part(worker, false, hosted->crew);
        return;
    }
    scree_call_state *call = scree_this_call();
    const scree_call_state threads_own = *call;
    *call = hosted->call;
    take_part(worker, true, hosted->crew);
    hosted->call = *call;
    *call = threads_own;
}

static void run_on_host(const scree_runtime *host, scree_crew *crew)
{
    hosted_crew hosted = {crew, *scree_this_call()};
    host->run_workers(crew->threads, take_part_for_host, &hosted, host->context);
    *scree_this_call() = hosted.call;
}

scree_status scree_team_run(scree_team *team, scree_status (*lead)(void *context), void *context)
{
    if (team->threads <= 1 || team->crew) {
        return lead(context);
    }
    scree_crew crew = {.share_count = team->threads < MAX_SHARES ? team->threads : MAX_SHARES,
                       .lead = lead,
                       .context = context,
                       .threads = team->threads};
    team->crew = &crew;
    /* The shares of threads that come late, or never, are simply taken. */
    const scree_runtime *host = team->runtime;
    if (host && host->run_workers) {
        run_on_host(host, &crew);
    } else {
        int count = team->pool_size > team->threads ? team->pool_size : team->threads;
        scree_openmp_run(count, take_part, &crew);
    }
    team->crew = NULL;
    return crew.status;
}

typedef struct lone_loop {
    scree_team team;
    loop work;
    size_t count;
} lone_loop;

static scree_status lead_lone_loop(void *context)
{
    lone_loop *lone = context;
    return run_on_crew(lone->team.crew, lone->work, lone->count);
}

static scree_status run_loop(scree_team *team, loop work, size_t count)
{
    if (count <= 1 || team->threads <= 1) {
        for (size_t index = 0; index < count; index++) {
            SCREE_TRY(run_job(&work, index, 0));
        }
        return SCREE_OK;
    }
    if (team->crew) {
        return run_on_crew(team->crew, work, count);
    }
    lone_loop lone = {team_of_at_most(*team, count), work, count};
    return scree_team_run(&lone.team, lead_lone_loop, &lone);
}

/* Timing is a diagnostic: without memory for it the loop goes unrecorded, and still runs. */
static scree_job *add_job_times(scree_loop_log *log, size_t count)
{
    if (!log->memory || SCREE_RESERVE_MORE(log->memory, &log->jobs, count) != SCREE_OK) {
        return NULL;
    }
    scree_job *times = log->jobs.items + log->jobs.count;
    for (size_t i = 0; i < count; i++) {
        times[i] = (scree_job){.loop = log->loops, .phase = log->phase};
    }
    log->jobs.count += count;
    return times;
}

scree_status scree_parallel_for(scree_team *team, size_t count, scree_job_function job,
                                void *context)
{
    scree_loop_log *log = team->log;
    if (!log || count == 0) {
        return run_loop(team, (loop){job, context, NULL}, count);
    }
    loop work = {job, context, add_job_times(log, count)};
    log->loops++;
    if (count == 1) {
        return run_loop(team, work, count);
    }
    double start = scree_clock_ms();
    scree_status status = run_loop(team, work, count);
    log->parallel_ms += scree_clock_ms() - start;
    log->sync_points++;
    return status;
}

typedef struct range_loop {
    scree_range_function job;
    void *context;
    size_t item_count, chunk_size;
} range_loop;

static scree_status run_range(void *context, size_t chunk, int worker)
{
    (void)worker;
    const range_loop *ranges = context;
    ranges->job(ranges->context, chunk_range(chunk, ranges->chunk_size, ranges->item_count));
    return SCREE_OK;
}

void scree_parallel_ranges(scree_team *team, size_t item_count, size_t chunk_size,
                           scree_range_function job, void *context)
{
    range_loop ranges = {job, context, item_count, chunk_size};
    (void)scree_parallel_for(team, divide_up(item_count, chunk_size), run_range, &ranges);
}

typedef struct copy_loop {
    char *to;
    const char *from;
    size_t size;
} copy_loop;

static scree_status copy_chunk(void *context, size_t chunk, int worker)
{
    (void)worker;
    const copy_loop *copy = context;
    size_t first = chunk * COPY_CHUNK;
    memcpy(copy->to + first, copy->from + first, size_min(COPY_CHUNK, copy->size - first));
    return SCREE_OK;
}

void scree_parallel_copy(scree_team *team, void *to, const void *from, size_t size)
{
    copy_loop copy = {to, from, size};
    (void)scree_parallel_for(team, divide_up(size, COPY_CHUNK), copy_chunk, &copy);
}
