/* Moves islands that fall asleep, with their contacts, out of the memory that each step reuses. */
#include "bodies/state.h"
#include "core/error.h"
#include "sleep/sleep.h"

enum {
    BODIES_PER_JOB = 1024,
    /* Small islands share a dormitory up to this many bodies. It is freed when the last one wakes.
     */
    BODIES_PER_DORMITORY = 128
};

typedef struct bedding {
    scree_sleep *sleep;
    const scree_bodies *bodies;
    scree_bodies *moved;
    scree_forest *forest;
    size_t first_listing;
    uint32_t *rows;
} bedding;

/* Gaps are forgotten: their other bodies may be gone by the time that this one wakes. */
static bool is_kept(const scree_link *link)
{
    return code_kind(link->code) != SCREE_RECORD_GAP;
}

static void measure(void *context, scree_range range)
{
    const bedding *job = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        const scree_history *history = &job->bodies->rows.history[job->sleep->sleepers[i].value];
        size_t size = 0;
        for (const scree_link *link = history->links; link != history->links + history->link_count;
             link++) {
            size += is_kept(link) ? sizeof *link + code_size(link->code) : 0;
        }
        job->sleep->beds[i].size = size;
    }
}

static scree_status reserve_islands(scree_sleep *sleep, scree_memory *memory, size_t count)
{
    for (uint32_t free = sleep->first_free; free != 0 && count > 0; count--) {
        free = sleep->islands.items[free - 1].count;
    }
    SCREE_TRY(SCREE_RESERVE_MORE(memory, &sleep->islands, count));
    if (sleep->roused_capacity >= sleep->islands.capacity) {
        return SCREE_OK;
    }
    return scree_array_grow(memory, &sleep->roused, &sleep->roused_capacity,
                            atomic_load(&sleep->roused_count), sleep->islands.capacity,
                            sizeof *sleep->roused);
}

static uint32_t take_island(scree_sleep *sleep, scree_dormitory *dormitory, uint32_t *members)
{
    uint32_t index =
        sleep->first_free != 0 ? sleep->first_free - 1 : (uint32_t)sleep->islands.count++;
    scree_island *island = &sleep->islands.items[index];
    sleep->first_free = sleep->first_free != 0 ? island->count : 0;
    island->dormitory = dormitory;
    island->members = members;
    island->count = 0;
    atomic_init(&island->roused, false);
    dormitory->island_count++;
    return index;
}

void scree_sleep_free_island(scree_sleep *sleep, scree_memory *memory, uint32_t index)
{
    scree_island *island = &sleep->islands.items[index];
    if (--island->dormitory->island_count == 0) {
        scree_release(memory, island->dormitory, island->dormitory->size);
    }
    island->dormitory = NULL;
    island->count = sleep->first_free;
    sleep->first_free = index + 1;
}

static bool starts_island(const scree_sleep *sleep, uint32_t i)
{
    return i == 0 || sleep->sleepers[i].key != sleep->sleepers[i - 1].key;
}

/* For the next sleepers that have no bed, up to the end of an island. */
static scree_status open_dormitory(scree_sleep *sleep, const scree_bodies *bodies,
                                   scree_memory *memory)
{
    uint32_t first = sleep->bedded_count;
    uint32_t end = first;
    size_t link_bytes = 0;
    size_t island_count = 0;
    for (; end < sleep->sleeper_count &&
           (end - first < BODIES_PER_DORMITORY || !starts_island(sleep, end));
         end++) {
        link_bytes += sleep->beds[end].size;
        island_count += starts_island(sleep, end);
    }
    SCREE_TRY(reserve_islands(sleep, memory, island_count));
    size_t head =
        sizeof(scree_dormitory) + round_up((end - first) * sizeof(uint32_t), sizeof(scree_link));
    size_t size = head + link_bytes + SCREE_RECORD_PADDING;
    scree_dormitory *dormitory = scree_allocate(memory, size);
    if (!dormitory) {
        return SCREE_OUT_OF_MEMORY;
    }
    *dormitory = (scree_dormitory){.size = size};
    uint32_t *members = (uint32_t *)(dormitory + 1);
    char *next = (char *)dormitory + head;
    for (uint32_t i = first, island = 0; i < end; i++) {
        island = starts_island(sleep, i) ? take_island(sleep, dormitory, members) : island;
        sleep->islands.items[island].count++;
        *members++ = bodies->rows.tag[sleep->sleepers[i].value].slot;
        sleep->beds[i].island = island;
        sleep->beds[i].links = (scree_link *)next;
        next += sleep->beds[i].size;
    }
    memset(next, 0, SCREE_RECORD_PADDING);
    sleep->bedded_count = end;
    return SCREE_OK;
}

scree_status scree_sleep_make_beds(scree_sleep *sleep, const scree_bodies *bodies,
                                   const scree_step *step)
{
    SCREE_TAKE(step->homes->all.items, sleep->beds, sleep->sleeper_count);
    bedding job = {.sleep = sleep, .bodies = bodies};
    scree_parallel_ranges(step->team, sleep->sleeper_count, BODIES_PER_JOB, measure, &job);
    while (sleep->bedded_count < sleep->sleeper_count) {
        SCREE_TRY(open_dormitory(sleep, bodies, step->memory));
    }
    return SCREE_OK;
}

void scree_sleep_move_links(scree_history *history, scree_link *to)
{
    const scree_link *end = history->links + history->link_count;
    uint32_t count = 0;
    for (const scree_link *link = history->links; link != end; link++) {
        count += is_kept(link);
    }
    char *next = (char *)(to + count);
    scree_link *copy = to;
    for (const scree_link *link = history->links; link != end; link++) {
        if (is_kept(link)) {
            size_t prefix = code_prefix_size(link->code);
            memcpy(next, (const char *)link_record(link) - prefix, code_size(link->code));
            copy->other = link->other;
            link_point_to(copy++, link->code, next + prefix);
            next += code_size(link->code);
        }
    }
    history->links = to;
    history->link_count = count;
}

static void move_bodies(void *context, scree_range range)
{
    const bedding *job = context;
    scree_bodies *bodies = job->moved;
    const scree_rows *rows = &bodies->rows;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t location = SCREE_RESTING | (bodies->resting_count + i);
        uint32_t row = bodies_row_at(bodies, location);
        job->rows[i] = job->sleep->sleepers[i].value;
        rows_copy(rows, row, rows, job->rows[i]);
        rows->velocity[row].linear = rows->velocity[row].angular = vec3_splat(0);
        row_set_resting_reach(&rows->tag[row], &rows->surface[row], rows->velocity[row].radius);
        scree_sleep_move_links(&rows->history[row], job->sleep->beds[i].links);

        uint32_t slot = rows->tag[row].slot;
        bodies->locations.items[slot] = location;
        bodies->slots.items[slot].island = job->sleep->beds[i].island;
        scree_forest_fill(job->forest, bodies, job->first_listing + i, slot);
    }
}

void scree_sleep_put_to_bed(scree_sleep *sleep, scree_bodies *bodies, scree_forest *sleepers,
                            scree_team *team)
{
    uint32_t count = sleep->sleeper_count;
    /* The sort's other buffer is free. */
    void *spare = sleep->sorting[sleep->sleepers == sleep->sorting[0].items].items;
    bedding job = {sleep, bodies, bodies, sleepers, scree_forest_claim(sleepers, count), spare};
    scree_parallel_ranges(team, count, BODIES_PER_JOB, move_bodies, &job);
    bodies->resting_count += count;
    scree_bodies_remove_rows(bodies, team, false, job.rows, count);
}
