/* Finds the islands that may sleep, by parallel union-find. A set's root is its smallest row, so
 * the labels do not depend on the order of the unions. */
#include "bodies/state.h"
#include "core/error.h"
#include "sleep/sleep.h"

enum { BODIES_PER_JOB = 2048 };

typedef struct finding {
    const scree_bodies *bodies;
    const scree_joints *joints;
    _Atomic uint32_t *parents;
    atomic_bool *restless; /* by row, and then for each root that of its whole island */
    uint32_t *places;      /* by job */
    scree_sort_item *sleepers;
} finding;

static uint32_t find_root(_Atomic uint32_t *parents, uint32_t row)
{
    for (uint32_t parent;
         (parent = atomic_load_explicit(&parents[row], memory_order_relaxed)) != row;) {
        uint32_t above = atomic_load_explicit(&parents[parent], memory_order_relaxed);
        if (above != parent) {
            atomic_store_explicit(&parents[row], above, memory_order_relaxed);
        }
        row = above;
    }
    return row;
}

static void unite(_Atomic uint32_t *parents, uint32_t a, uint32_t b)
{
    while ((a = find_root(parents, a)) != (b = find_root(parents, b))) {
        uint32_t larger = index_max(a, b);
        if (atomic_compare_exchange_strong(&parents[larger], &larger, index_min(a, b))) {
            return;
        }
    }
}

static bool is_restless(const finding *job, uint32_t row)
{
    return atomic_load_explicit(&job->restless[row], memory_order_relaxed);
}

static void make_restless(const finding *job, uint32_t row)
{
    if (!is_restless(job, row)) {
        atomic_store_explicit(&job->restless[row], true, memory_order_relaxed);
    }
}

static void start_sets(void *context, scree_range range)
{
    const finding *job = context;
    const scree_rows *rows = &job->bodies->rows;
    for (uint32_t row = range.first; row < range.end; row++) {
        atomic_init(&job->parents[row], row);
        atomic_init(&job->restless[row],
                    rows->history[row].still_time < SCREE_TIME_TO_SLEEP ||
                        rows->tag[row].flags & (SCREE_IS_ANCHORED | SCREE_IS_FROZEN));
    }
}

static void connect(const finding *job, uint32_t row, uint32_t other_slot)
{
    const scree_rows *rows = &job->bodies->rows;
    uint32_t other = bodies_row(job->bodies, other_slot);
    if (rows->tag[other].flags & SCREE_IS_ANCHORED) {
        if (!velocity_is_zero(&rows->velocity[other])) {
            make_restless(job, row);
        }
    } else {
        unite(job->parents, row, other);
    }
}

/* A running motor keeps its island awake, however slow it is. */
static void connect_joints(const finding *job, uint32_t row)
{
    for (uint32_t end = bodies_slot_of(job->bodies, row)->first_joint; end != SCREE_NONE;
         end = joints_next_end(job->joints, end)) {
        scree_joint_motor motor = joints_at_end(job->joints, end)->def.motor;
        if (motor.enabled && motor.speed != 0 && motor.max_force > 0) {
            make_restless(job, row);
        }
        if (joints_partner(job->joints, end) != SCREE_NONE) {
            connect(job, row, joints_partner(job->joints, end));
        }
    }
}

static void join_sets(void *context, scree_range range)
{
    const finding *job = context;
    for (uint32_t row = range.first; row < range.end; row++) {
        const scree_history *history = &job->bodies->rows.history[row];
        for (uint32_t i = 0; i < history->link_count; i++) {
            if (code_kind(history->links[i].code) != SCREE_CONTACT_GAP) {
                connect(job, row, history->links[i].other);
            }
        }
        uint32_t flags = job->bodies->rows.tag[row].flags;
        if (flags & SCREE_HAS_JOINTS && !(flags & SCREE_IS_ANCHORED)) {
            connect_joints(job, row);
        }
    }
}

static void mark_restless_roots(void *context, scree_range range)
{
    const finding *job = context;
    for (uint32_t row = range.first; row < range.end; row++) {
        if (is_restless(job, row)) {
            make_restless(job, find_root(job->parents, row));
        }
    }
}

/* Counts them, or once there is a list, fills it. */
static void list_sleepers(void *context, scree_range range)
{
    const finding *job = context;
    uint32_t *place = &job->places[range.first / BODIES_PER_JOB];
    uint32_t next = job->sleepers ? *place : 0;
    for (uint32_t row = range.first; row < range.end; row++) {
        uint32_t root = find_root(job->parents, row);
        if (!is_restless(job, root)) {
            if (job->sleepers) {
                job->sleepers[next] = (scree_sort_item){row, root};
            }
            next++;
        }
    }
    *place = next;
}

scree_status scree_sleep_find_islands(scree_sleep *sleep, const scree_bodies *bodies,
                                      const scree_joints *joints, const scree_step *step)
{
    scree_arena *store = step->arenas->all.items;
    uint32_t total = bodies->awake_count;
    size_t job_count = divide_up(total, BODIES_PER_JOB);
    finding job = {.bodies = bodies, .joints = joints};
    SCREE_TAKE(store, job.parents, total);
    SCREE_TAKE(store, job.restless, total);
    SCREE_TAKE(store, job.places, job_count);
    scree_parallel_ranges(step->team, total, BODIES_PER_JOB, start_sets, &job);
    scree_parallel_ranges(step->team, total, BODIES_PER_JOB, join_sets, &job);
    scree_parallel_ranges(step->team, total, BODIES_PER_JOB, mark_restless_roots, &job);
    scree_parallel_ranges(step->team, total, BODIES_PER_JOB, list_sleepers, &job);
    uint32_t count = 0;
    for (size_t i = 0; i < job_count; i++) {
        uint32_t here = job.places[i];
        job.places[i] = count;
        count += here;
    }
    if (count == 0) {
        return SCREE_OK;
    }
    SCREE_TRY(SCREE_RENEW(step->memory, &sleep->sorting[0], count));
    SCREE_TRY(SCREE_RENEW(step->memory, &sleep->sorting[1], count));
    SCREE_TRY(SCREE_RENEW(step->memory, &sleep->counters, scree_sort_counter_count(count)));
    job.sleepers = sleep->sorting[0].items;
    scree_parallel_ranges(step->team, total, BODIES_PER_JOB, list_sleepers, &job);
    sleep->sleepers =
        scree_sort(step->team, job.sleepers, sleep->sorting[1].items, count, sleep->counters.items);
    sleep->sleeper_count = count;
    return scree_sleep_make_slots(sleep, bodies, step);
}
