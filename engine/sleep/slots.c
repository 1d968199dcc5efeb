/* Moves islands that fall asleep, with their contacts, out of the memory that each step reuses. */
#include "bodies/state.h"
#include "core/error.h"
#include "sleep/sleep.h"

enum {
    BODIES_PER_JOB = 1024,
    /* Small islands share a chunk up to this many bodies. It is freed when the last one wakes.
     */
    BODIES_PER_CHUNK = 128
};

typedef struct placing {
    scree_sleep *sleep;
    const scree_bodies *bodies;
    scree_bodies *moved;
    scree_forest *forest;
    size_t first_listing;
    uint32_t *rows;
} placing;

/* Gaps are forgotten: their other bodies may be gone by the time that this one wakes. */
static bool is_kept(const scree_link *link)
{
    return code_kind(link->code) != SCREE_CONTACT_GAP;
}

static void measure(void *context, scree_range range)
{
    const placing *job = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        const scree_history *history = &job->bodies->rows.history[job->sleep->sleepers[i].value];
        size_t size = 0;
        for (uint32_t k = 0; k < history->link_count; k++) {
            const scree_link *link = &history->links[k];
            size += is_kept(link) ? sizeof *link + code_size(link->code) : 0;
        }
        job->sleep->sleep_slots[i].size = size;
    }
}

static scree_status reserve_islands(scree_sleep *sleep, scree_memory *memory, size_t count)
{
    for (uint32_t free = sleep->first_free; free != 0 && count > 0; count--) {
        free = sleep->islands.items[free - 1].count;
    }
    SCREE_TRY(SCREE_RESERVE_MORE(memory, &sleep->islands, count));
    if (sleep->requested_capacity >= sleep->islands.capacity) {
        return SCREE_OK;
    }
    return scree_array_grow(memory, &sleep->requested, &sleep->requested_capacity,
                            atomic_load(&sleep->requested_count), sleep->islands.capacity,
                            sizeof *sleep->requested);
}

static uint32_t take_island(scree_sleep *sleep, scree_island_chunk *chunk, uint32_t *members)
{
    uint32_t index =
        sleep->first_free != 0 ? sleep->first_free - 1 : (uint32_t)sleep->islands.count++;
    scree_island *island = &sleep->islands.items[index];
    sleep->first_free = sleep->first_free != 0 ? island->count : 0;
    island->chunk = chunk;
    island->members = members;
    island->count = 0;
    atomic_init(&island->requested, false);
    chunk->island_count++;
    return index;
}

void scree_sleep_free_island(scree_sleep *sleep, scree_memory *memory, uint32_t index)
{
    scree_island *island = &sleep->islands.items[index];
    if (--island->chunk->island_count == 0) {
        scree_release(memory, island->chunk, island->chunk->size);
    }
    island->chunk = NULL;
    island->count = sleep->first_free;
    sleep->first_free = index + 1;
}

static bool starts_island(const scree_sleep *sleep, uint32_t i)
{
    return i == 0 || sleep->sleepers[i].key != sleep->sleepers[i - 1].key;
}

/* For the next sleepers that have no sleep slot, up to the end of an island. */
static scree_status open_chunk(scree_sleep *sleep, const scree_bodies *bodies, scree_memory *memory)
{
    uint32_t first = sleep->placed_count;
    uint32_t end = first;
    size_t link_bytes = 0;
    size_t island_count = 0;
    for (; end < sleep->sleeper_count &&
           (end - first < BODIES_PER_CHUNK || !starts_island(sleep, end));
         end++) {
        link_bytes += sleep->sleep_slots[end].size;
        island_count += starts_island(sleep, end);
    }
    SCREE_TRY(reserve_islands(sleep, memory, island_count));
    size_t head =
        sizeof(scree_island_chunk) + round_up((end - first) * sizeof(uint32_t), sizeof(scree_link));
    size_t size = head + link_bytes + SCREE_CACHE_PADDING;
    scree_island_chunk *chunk = scree_allocate(memory, size);
    if (!chunk) {
        return SCREE_OUT_OF_MEMORY;
    }
    *chunk = (scree_island_chunk){.size = size};
    uint32_t *members = (uint32_t *)(chunk + 1);
    char *next = (char *)chunk + head;
    for (uint32_t i = first, island = 0; i < end; i++) {
        island = starts_island(sleep, i) ? take_island(sleep, chunk, members) : island;
        sleep->islands.items[island].count++;
        *members++ = bodies->rows.tag[sleep->sleepers[i].value].slot;
        sleep->sleep_slots[i].island = island;
        sleep->sleep_slots[i].links = (scree_link *)next;
        next += sleep->sleep_slots[i].size;
    }
    memset(next, 0, SCREE_CACHE_PADDING);
    sleep->placed_count = end;
    return SCREE_OK;
}

scree_status scree_sleep_make_slots(scree_sleep *sleep, const scree_bodies *bodies,
                                    const scree_step *step)
{
    SCREE_TAKE(step->arenas->all.items, sleep->sleep_slots, sleep->sleeper_count);
    placing job = {.sleep = sleep, .bodies = bodies};
    scree_parallel_ranges(step->team, sleep->sleeper_count, BODIES_PER_JOB, measure, &job);
    while (sleep->placed_count < sleep->sleeper_count) {
        SCREE_TRY(open_chunk(sleep, bodies, step->memory));
    }
    return SCREE_OK;
}

void scree_sleep_move_links(scree_history *history, scree_link *to)
{
    uint32_t count = 0;
    for (uint32_t k = 0; k < history->link_count; k++) {
        count += is_kept(&history->links[k]);
    }
    char *next = (char *)(to + count);
    scree_link *copy = to;
    for (uint32_t k = 0; k < history->link_count; k++) {
        const scree_link *link = &history->links[k];
        if (is_kept(link)) {
            next = link_copy(copy++, next, link);
        }
    }
    history->links = to;
    history->link_count = count;
}

static void move_bodies(void *context, scree_range range)
{
    const placing *job = context;
    scree_bodies *bodies = job->moved;
    const scree_rows *rows = &bodies->rows;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t location = SCREE_RESTING | (bodies->resting_count + i);
        uint32_t row = bodies_row_at(bodies, location);
        job->rows[i] = job->sleep->sleepers[i].value;
        rows_copy(rows, row, rows, job->rows[i]);
        rows->velocity[row].linear = rows->velocity[row].angular = vec3_splat(0);
        row_set_resting_reach(&rows->tag[row], &rows->surface[row], rows->velocity[row].radius);
        scree_sleep_move_links(&rows->history[row], job->sleep->sleep_slots[i].links);

        uint32_t slot = rows->tag[row].slot;
        bodies->locations.items[slot] = location;
        bodies->slots.items[slot].island = job->sleep->sleep_slots[i].island;
        scree_forest_fill(job->forest, bodies, job->first_listing + i, slot);
    }
}

void scree_sleep_move_to_rest(scree_sleep *sleep, scree_bodies *bodies, scree_forest *sleepers,
                              scree_team *team)
{
    uint32_t count = sleep->sleeper_count;
    /* The sort's other buffer is free. */
    void *spare = sleep->sorting[sleep->sleepers == sleep->sorting[0].items].items;
    placing job = {sleep, bodies, bodies, sleepers, scree_forest_claim(sleepers, count), spare};
    scree_parallel_ranges(team, count, BODIES_PER_JOB, move_bodies, &job);
    bodies->resting_count += count;
    scree_bodies_remove_rows(bodies, team, false, job.rows, count);
}
