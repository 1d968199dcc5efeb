#include "bodies/state.h"
#include "broadphase/images.h"
#include "core/error.h"
#include "sleep/sleep.h"

enum { BODIES_PER_JOB = 2048 };

void scree_sleep_free(scree_sleep *sleep, scree_memory *memory)
{
    for (uint32_t island = 0; island < sleep->islands.count; island++) {
        if (sleep->islands.items[island].chunk) {
            scree_sleep_free_island(sleep, memory, island);
        }
    }
    SCREE_FREE(memory, &sleep->islands);
    scree_release(memory, sleep->requested, sleep->requested_capacity * sizeof *sleep->requested);
    SCREE_FREE(memory, &sleep->woken_rows);
    SCREE_FREE(memory, &sleep->sorting[0]);
    SCREE_FREE(memory, &sleep->sorting[1]);
    SCREE_FREE(memory, &sleep->counters);
}

static void request_island(scree_sleep *sleep, uint32_t index)
{
    scree_island *island = &sleep->islands.items[index];
    if (!atomic_load_explicit(&island->requested, memory_order_relaxed) &&
        !atomic_exchange(&island->requested, true)) {
        sleep->requested[atomic_fetch_add(&sleep->requested_count, 1)] = index;
        atomic_fetch_add(&sleep->requested_bodies, island->count);
    }
}

void scree_request_wake(scree_sleep *sleep, const scree_bodies *bodies, uint32_t slot)
{
    if (bodies->slots.items[slot].island != SCREE_NONE) {
        request_island(sleep, bodies->slots.items[slot].island);
    }
}

void scree_request_wake_joined(scree_sleep *sleep, const scree_joints *joints,
                               const scree_bodies *bodies, uint32_t slot)
{
    for (uint32_t end = bodies->slots.items[slot].first_joint; end != SCREE_NONE;
         end = joints_next_end(joints, end)) {
        if (joints_partner(joints, end) != SCREE_NONE) {
            scree_request_wake(sleep, bodies, joints_partner(joints, end));
        }
    }
}

void scree_request_wake_all(scree_sleep *sleep)
{
    for (uint32_t island = 0; island < sleep->islands.count; island++) {
        if (sleep->islands.items[island].chunk) {
            request_island(sleep, island);
        }
    }
}

typedef struct requesting {
    scree_sleep *sleep;
    const scree_bodies *bodies;
} requesting;

static bool request_found(void *context, uint32_t slot, scree_box box)
{
    (void)box;
    const requesting *job = context;
    scree_request_wake(job->sleep, job->bodies, slot);
    return true;
}

void scree_request_wake_around(scree_sleep *sleep, const scree_forest *sleepers,
                               const scree_bodies *bodies, uint32_t row)
{
    requesting job = {sleep, bodies};
    scree_box box = scree_body_bounds(bodies, row, (scree_point){0, 0, 0});
    SCREE_WIDE(scree_forest_visit_around)
    (sleepers, bodies,
     box_pad(box, margin_for(float_min(bodies->rows.surface[row].size,
                                       bodies->rows.velocity[row].radius))),
     request_found, &job);
}

void scree_sleep_begin_step(scree_sleep *sleep)
{
    sleep->requested_before = atomic_load(&sleep->requested_count);
    sleep->woken_islands = sleep->woken_rows.count = 0;
    sleep->sleeper_count = sleep->placed_count = 0;
}

typedef struct waking {
    scree_bodies *bodies;
    const scree_sort_item *slots;
    uint32_t *resting_rows;
} waking;

static void copy_to_awake(void *context, scree_range range)
{
    const waking *job = context;
    scree_bodies *bodies = job->bodies;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t *location = &bodies->locations.items[job->slots[i].key];
        uint32_t row = bodies->awake_count + i;
        rows_copy(&bodies->rows, row, &bodies->rows, bodies_row_at(bodies, *location));
        bodies->rows.history[row].still_time = 0;
        job->resting_rows[i] = *location ^ SCREE_RESTING;
        *location = row;
    }
}

/* They are appended in order of slot, so it does not matter who asked to wake them, or when. */
scree_status scree_sleep_wake(scree_sleep *sleep, scree_bodies *bodies, const scree_step *step)
{
    size_t end = atomic_load(&sleep->requested_count);
    size_t most = atomic_load(&sleep->requested_bodies) - sleep->woken_rows.count;
    SCREE_TRY(SCREE_RENEW(step->memory, &sleep->sorting[0], most));
    SCREE_TRY(SCREE_RENEW(step->memory, &sleep->sorting[1], most));
    SCREE_TRY(SCREE_RENEW(step->memory, &sleep->counters, scree_sort_counter_count(most)));
    SCREE_TRY(SCREE_RESERVE_MORE(step->memory, &sleep->woken_rows, most));
    SCREE_TRY(scree_bodies_reserve_rows(bodies, step->team, step->memory, most, 0));
    uint32_t count = 0;
    for (; sleep->woken_islands < end; sleep->woken_islands++) {
        uint32_t index = sleep->requested[sleep->woken_islands];
        const scree_island *island = &sleep->islands.items[index];
        for (uint32_t i = 0; i < island->count; i++) {
            sleep->sorting[0].items[count].key = island->members[i];
            count += bodies->slots.items[island->members[i]].island == index;
        }
    }
    waking job = {bodies,
                  scree_sort(step->team, sleep->sorting[0].items, sleep->sorting[1].items, count,
                             sleep->counters.items),
                  sleep->woken_rows.items + sleep->woken_rows.count};
    scree_parallel_ranges(step->team, count, BODIES_PER_JOB, copy_to_awake, &job);
    bodies->awake_count += count;
    sleep->woken_rows.count += count;
    return SCREE_OK;
}

void scree_sleep_commit(scree_sleep *sleep, scree_bodies *bodies, scree_forest *sleepers,
                        const scree_step *step)
{
    for (size_t i = 0; i < sleep->woken_rows.count; i++) {
        uint32_t slot =
            bodies->rows.tag[bodies->rows.first_resting + sleep->woken_rows.items[i]].slot;
        scree_forest_remove(sleepers, bodies, slot);
        bodies->slots.items[slot].island = SCREE_NONE;
    }
    scree_bodies_remove_rows(bodies, step->team, true, sleep->woken_rows.items,
                             (uint32_t)sleep->woken_rows.count);
    for (size_t i = 0; i < sleep->woken_islands; i++) {
        scree_sleep_free_island(sleep, step->memory, sleep->requested[i]);
    }
    atomic_store(&sleep->requested_count, 0);
    atomic_store(&sleep->requested_bodies, 0);
    scree_sleep_move_to_rest(sleep, bodies, sleepers, step->team);
    scree_sleep_begin_step(sleep);
}

void scree_sleep_roll_back(scree_sleep *sleep, scree_bodies *bodies, scree_memory *memory)
{
    for (uint32_t i = 0; i < sleep->placed_count; i++) {
        if (i == 0 || sleep->sleep_slots[i].island != sleep->sleep_slots[i - 1].island) {
            scree_sleep_free_island(sleep, memory, sleep->sleep_slots[i].island);
        }
    }
    bodies->awake_count -= (uint32_t)sleep->woken_rows.count;
    for (size_t i = 0; i < sleep->woken_rows.count; i++) {
        uint32_t location = SCREE_RESTING | sleep->woken_rows.items[i];
        bodies->locations.items[bodies->rows.tag[bodies_row_at(bodies, location)].slot] = location;
    }
    while (atomic_load(&sleep->requested_count) > sleep->requested_before) {
        scree_island *island =
            &sleep->islands
                 .items[sleep->requested[atomic_fetch_sub(&sleep->requested_count, 1) - 1]];
        atomic_store(&island->requested, false);
        atomic_fetch_sub(&sleep->requested_bodies, island->count);
    }
    scree_sleep_begin_step(sleep);
}
