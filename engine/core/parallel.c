#include "core/parallel.h"

#include "core/error.h"
#include "platform/openmp.h"

#include <string.h>

enum { COPY_CHUNK = 1 << 18 }; /* bytes */

typedef struct loop {
    scree_job_function job;
    scree_weight_function weigh; /* may be NULL */
    void *context;
    scree_job *times; /* NULL, or one for each job */
} loop;

typedef struct lone_counter {
    _Alignas(SCREE_CACHE_LINE) _Atomic uint64_t value;
} lone_counter;

/* A loop ends when its jobs are done, not when every thread has come by. A thread reads `current`
 * only while it holds a claimed job, and so cannot see it change, however late it is.
 *
 * Nothing at a sync point costs in proportion to the threads. The leader writes one cache line to
 * start a loop, as cursors and marks bear their loop's number and so need no clearing. */
typedef struct scree_crew {
    lone_counter cursors[SCREE_MAX_SHARES]; /* the loop's number << 32 | the share's next place */
    lone_counter done[SCREE_SHARE_NODES];   /* jobs under each node; zero between loops */
    /* The number of a loop in which all jobs under the node have been claimed. */
    _Alignas(SCREE_CACHE_LINE) _Atomic uint32_t drained[SCREE_SHARE_NODES];

    _Alignas(SCREE_CACHE_LINE) _Atomic uint64_t announced; /* the loop's number << 32 | its jobs */
    atomic_bool dismissed;
    atomic_int failure;
    loop current;

    _Alignas(SCREE_CACHE_LINE) atomic_int absent; /* threads that have not come, and may never */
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

/* One thread's part in one loop. */
typedef struct helper {
    scree_crew *crew;
    int worker;
    uint64_t announcement;
    scree_shares shares;
    uint32_t number; /* the loop's */
    uint32_t home;   /* the share that it starts on */
} helper;

static helper helper_for(scree_crew *crew, int worker, uint64_t announcement)
{
    uint32_t threads = (uint32_t)crew->threads;
    scree_shares shares = shares_for((uint32_t)announcement, threads);
    return (helper){.crew = crew,
                    .worker = worker,
                    .announcement = announcement,
                    .shares = shares,
                    .number = (uint32_t)(announcement >> 32),
                    .home = shares_home(shares, (uint32_t)worker, threads)};
}

static _Atomic uint64_t *done_under(const helper *self, uint32_t level, uint32_t node)
{
    return &self->crew->done[shares_node_index(level, node)].value;
}

/* Only the leader watches the root. The others learn it from the next loop's start. */
static bool is_over(const helper *self)
{
    if (self->worker > 0) {
        return atomic_load_explicit(&self->crew->announced, memory_order_relaxed) !=
               self->announcement;
    }
    return atomic_load_explicit(done_under(self, self->shares.height, 0), memory_order_acquire) ==
           self->shares.job_count;
}

/* Whoever completes a node passes its jobs on to the parent. */
static void count_done(const helper *self, uint32_t share, uint64_t jobs)
{
    for (uint32_t level = 1;; level++) {
        uint32_t node = share >> SCREE_BRANCH_BITS * level;
        _Atomic uint64_t *done = done_under(self, level, node);
        uint64_t all = shares_jobs_under(self->shares, level, node);
        /* GCC 12 miscompiles the plainer jobs += atomic_fetch_add(done, jobs) in a loop. */
        bool last = atomic_fetch_add_explicit(done, jobs, memory_order_acq_rel) == all - jobs;
        if (!last || level == self->shares.height) {
            return;
        }
        atomic_store_explicit(done, 0, memory_order_relaxed);
        jobs = all;
    }
}

/* A cursor only grows. One from an earlier loop stands for `first`; once this loop is over, it is
 * at `end` or beyond. */
static bool claim(_Atomic uint64_t *cursor, uint64_t first, uint64_t end, uint32_t *place)
{
    uint64_t seen = atomic_load_explicit(cursor, memory_order_relaxed);
    while (seen < end) {
        uint64_t next = seen < first ? first : seen;
        if (atomic_compare_exchange_weak_explicit(cursor, &seen, next + 1, memory_order_relaxed,
                                                  memory_order_relaxed)) {
            *place = (uint32_t)next;
            return true;
        }
    }
    return false;
}

static void drain_share(const helper *self, uint32_t share)
{
    scree_crew *crew = self->crew;
    uint64_t first = (uint64_t)self->number << 32 | shares_start(self->shares, 0, share);
    uint64_t end = (uint64_t)self->number << 32 | shares_start(self->shares, 0, share + 1);
    uint32_t done = 0;
    for (uint32_t index; claim(&crew->cursors[share].value, first, end, &index); done++) {
        if (atomic_load_explicit(&crew->failure, memory_order_relaxed) != SCREE_OK) {
            continue;
        }
        const loop *work = &crew->current;
        if (work->weigh) {
            index = shares_job_at(self->shares, share, index, work->weigh, work->context);
        }
        scree_status status = run_job(work, index, self->worker);
        if (status != SCREE_OK) {
            atomic_store_explicit(&crew->failure, (int)status, memory_order_relaxed);
        }
    }
    if (done > 0) {
        count_done(self, share, done);
    }
}

/* Runs what is left under a node, the nearest first. A mark spares the others that search. */
static void drain(const helper *self, uint32_t level, uint32_t node)
{
    for (uint32_t turn = 0; turn < SCREE_BRANCHES; turn++) {
        uint32_t child = shares_child(level, node, self->home, turn);
        if (child << SCREE_BRANCH_BITS * (level - 1) >= self->shares.count) {
            continue;
        }
        if (turn > 0 && is_over(self)) {
            return;
        }
        if (level == 1) {
            drain_share(self, child);
            continue;
        }
        _Atomic uint32_t *drained = &self->crew->drained[shares_node_index(level - 1, child)];
        if (atomic_load_explicit(drained, memory_order_relaxed) < self->number) {
            drain(self, level - 1, child);
            if (atomic_load_explicit(drained, memory_order_relaxed) < self->number) {
                atomic_store_explicit(drained, self->number, memory_order_relaxed);
            }
        }
    }
}

/* A thread that the loop does not employ stands in for those that are absent. */
static void help(const helper *self)
{
    const scree_crew *crew = self->crew;
    if (shares_employ(self->shares, (uint32_t)self->worker, (uint32_t)crew->threads) ||
        atomic_load_explicit(&crew->absent, memory_order_relaxed) > 0) {
        drain(self, self->shares.height, 0);
    }
}

static void serve(scree_crew *crew, int worker)
{
    atomic_fetch_sub_explicit(&crew->absent, 1, memory_order_relaxed);
    uint64_t seen = 0;
    int spins = 0;
    while (!atomic_load_explicit(&crew->dismissed, memory_order_acquire)) {
        uint64_t announced = atomic_load_explicit(&crew->announced, memory_order_acquire);
        if (announced == seen) {
            wait_a_moment(&spins);
        } else {
            seen = announced;
            spins = 0;
            helper self = helper_for(crew, worker, announced);
            help(&self);
        }
    }
}

static scree_status run_on_crew(scree_crew *crew, loop work, size_t count)
{
    uint64_t number = (atomic_load_explicit(&crew->announced, memory_order_relaxed) >> 32) + 1;
    helper self = helper_for(crew, 0, number << 32 | count);
    crew->current = work;
    atomic_store_explicit(&crew->failure, SCREE_OK, memory_order_relaxed);
    atomic_store_explicit(&crew->announced, self.announcement, memory_order_release);

    help(&self);
    for (int spins = 0; !is_over(&self);) {
        wait_a_moment(&spins);
    }
    atomic_store_explicit(done_under(&self, self.shares.height, 0), 0, memory_order_relaxed);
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
    scree_crew crew = {
        .absent = team->threads - 1, .lead = lead, .context = context, .threads = team->threads};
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
static scree_job *add_job_times(scree_loop_log *log, const loop *work, size_t count)
{
    if (!log->memory || SCREE_RESERVE_MORE(log->memory, &log->jobs, count) != SCREE_OK) {
        return NULL;
    }
    scree_job *times = log->jobs.items + log->jobs.count;
    for (size_t i = 0; i < count; i++) {
        size_t weight = work->weigh ? work->weigh(work->context, i) : 0;
        times[i] = (scree_job){.loop = log->loops, .phase = log->phase, .weight = weight};
    }
    log->jobs.count += count;
    return times;
}

scree_status scree_parallel_weighted(scree_team *team, size_t count, scree_job_function job,
                                     scree_weight_function weigh, void *context)
{
    scree_loop_log *log = team->log;
    loop work = {job, weigh, context, NULL};
    if (!log || count == 0) {
        return run_loop(team, work, count);
    }
    work.times = add_job_times(log, &work, count);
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

scree_status scree_parallel_for(scree_team *team, size_t count, scree_job_function job,
                                void *context)
{
    return scree_parallel_weighted(team, count, job, NULL, context);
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
