/* Finds the islands that may sleep. */
#include "core/error.h"
#include "sleep/sleep.h"
#include "sleep/stillness.h"

enum { BODIES_PER_JOB = SCREE_ISLAND_ROWS_PER_JOB };

typedef struct finding {
    const scree_bodies *bodies;
    const scree_step *step;
    const scree_islands *islands;
    const scree_indices *chosen; /* NULL: stillness decides */
    atomic_bool *restless;       /* by root */
    uint32_t *places;            /* by job */
    scree_sort_item *sleepers;
} finding;

static bool is_restless(const finding *job, uint32_t row)
{
    return atomic_load_explicit(&job->restless[row], memory_order_relaxed);
}

static void clear_roots(void *context, scree_range range)
{
    const finding *job = context;
    for (uint32_t row = range.first; row < range.end; row++) {
        atomic_init(&job->restless[row], job->chosen != NULL);
    }
}

/* A running motor keeps its island awake, however slow it is. */
static void mark_restless_roots(void *context, scree_range range)
{
    const finding *job = context;
    const scree_rows *rows = &job->bodies->rows;
    for (uint32_t row = range.first; row < range.end; row++) {
        uint32_t root = job->islands->roots[row];
        if (!is_restless(job, root) &&
            (rows->tag[row].flags & (SCREE_IS_ANCHORED | SCREE_IS_FROZEN) ||
             job->islands->driven[row] ||
             (!job->chosen && !body_is_drowsy(job->bodies, row, job->step)))) {
            atomic_store_explicit(&job->restless[root], true, memory_order_relaxed);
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
        uint32_t root = job->islands->roots[row];
        if (!is_restless(job, root)) {
            if (job->sleepers) {
                job->sleepers[next] = (scree_sort_item){row, root};
            }
            next++;
        }
    }
    *place = next;
}

scree_status scree_sleep_choose_sleepers(scree_sleep *sleep, const scree_bodies *bodies,
                                         const scree_islands *islands, const scree_indices *chosen,
                                         const scree_step *step)
{
    scree_arena *store = step->arenas->all.items;
    uint32_t total = bodies->awake_count;
    size_t job_count = divide_up(total, BODIES_PER_JOB);
    finding job = {.bodies = bodies, .step = step, .islands = islands, .chosen = chosen};
    SCREE_TAKE(store, job.restless, total);
    SCREE_TAKE(store, job.places, job_count);
    scree_parallel_ranges(step->team, total, BODIES_PER_JOB, clear_roots, &job);
    for (size_t i = 0; chosen && i < chosen->count; i++) {
        atomic_init(&job.restless[islands->roots[chosen->items[i]]], false);
    }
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

scree_status scree_sleep_find_sleepers(scree_sleep *sleep, const scree_bodies *bodies,
                                       const scree_islands *islands, const scree_step *step)
{
    return scree_sleep_choose_sleepers(sleep, bodies, islands, NULL, step);
}
