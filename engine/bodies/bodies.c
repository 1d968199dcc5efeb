#include "bodies/bodies.h"

#include "core/error.h"

enum {
    SPARE_ROWS = 8, /* after each region, for kernels that read past a row */
    ROWS_PER_JOB = 4096,
    /* Growing moves every body, so whatever grows leaves room for one more in this many, of each
     * kind. Then a few bodies added to a large world never move it. */
    BODIES_PER_SPARE = 32
};

static size_t rows_in_storage(size_t awake_capacity, size_t resting_capacity)
{
    return 2 * (awake_capacity + SPARE_ROWS) + resting_capacity + SPARE_ROWS;
}

static size_t storage_size(size_t awake_capacity, size_t resting_capacity)
{
    size_t rows = rows_in_storage(awake_capacity, resting_capacity);
    size_t size = 0;
#define FIELD(type, name) size += round_up(rows * sizeof(type), SCREE_CACHE_LINE);
    SCREE_BODY_FIELDS(FIELD)
#undef FIELD
    return size;
}

static scree_rows view_of_buffer(const scree_bodies *bodies, uint32_t buffer)
{
    size_t rows = rows_in_storage(bodies->awake_capacity, bodies->resting_capacity);
    uint32_t buffer_rows = bodies->awake_capacity + SPARE_ROWS;
    scree_rows view = {.first_resting = (2 - buffer) * buffer_rows, .cell = bodies->rows.cell};
    size_t offset = 0;
#define FIELD(type, name)                                                                          \
    view.name = (void *)((char *)bodies->storage + offset + sizeof(type) * buffer * buffer_rows);  \
    offset += round_up(rows * sizeof(type), SCREE_CACHE_LINE);
    SCREE_BODY_FIELDS(FIELD)
#undef FIELD
    return view;
}

void scree_bodies_init(scree_bodies *bodies, const scree_shape_store *shapes)
{
    *bodies =
        (scree_bodies){.first_free = SCREE_NONE, .first_retired = SCREE_NONE, .shapes = shapes};
}

static void release_rows(const scree_bodies *bodies, scree_memory *memory)
{
    scree_release(memory, bodies->storage,
                  storage_size(bodies->awake_capacity, bodies->resting_capacity));
}

void scree_bodies_free(scree_bodies *bodies, scree_memory *memory)
{
    release_rows(bodies, memory);
    SCREE_FREE(memory, &bodies->slots);
    SCREE_FREE(memory, &bodies->locations);
    SCREE_FREE(memory, &bodies->pushes);
    SCREE_FREE(memory, &bodies->materials.pairs);
    scree_trait_pool_free(&bodies->traits, memory);
}

static uint32_t capacity_for(uint32_t capacity, size_t wanted, size_t spare)
{
    size_t grown = wanted <= capacity ? capacity : grown_capacity(capacity, wanted);
    return (uint32_t)size_max(grown, wanted + spare);
}

typedef struct move {
    const scree_rows *to, *from;
    uint32_t awake_count;
} move;

static void move_rows(void *context, scree_range range)
{
    const move *rows = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        if (i < rows->awake_count) {
            rows_copy(rows->to, i, rows->from, i);
        } else {
            uint32_t index = i - rows->awake_count;
            rows_copy(rows->to, rows->to->first_resting + index, rows->from,
                      rows->from->first_resting + index);
        }
    }
}

scree_status scree_bodies_reserve_rows(scree_bodies *bodies, scree_team *team, scree_memory *memory,
                                       size_t awake, size_t resting)
{
    awake += bodies->awake_count;
    resting += bodies->resting_count;
    if (awake <= bodies->awake_capacity && resting <= bodies->resting_capacity) {
        return SCREE_OK;
    }
    scree_bodies grown = *bodies;
    size_t spare = (awake + resting) / BODIES_PER_SPARE;
    grown.awake_capacity = capacity_for(bodies->awake_capacity, awake, spare);
    grown.resting_capacity = capacity_for(bodies->resting_capacity, resting, spare);
    grown.storage =
        scree_allocate(memory, storage_size(grown.awake_capacity, grown.resting_capacity));
    if (!grown.storage) {
        return SCREE_OUT_OF_MEMORY;
    }
    grown.rows = view_of_buffer(&grown, 0);
    grown.other = view_of_buffer(&grown, 1);
    move rows = {&grown.rows, &bodies->rows, bodies->awake_count};
    scree_parallel_ranges(team, bodies_count(bodies), ROWS_PER_JOB, move_rows, &rows);
    release_rows(bodies, memory);
    *bodies = grown;
    return SCREE_OK;
}

scree_status scree_bodies_reserve_slots(scree_bodies *bodies, scree_memory *memory, size_t count)
{
    for (uint32_t slot = bodies->first_free; slot != SCREE_NONE && count > 0; count--) {
        slot = bodies->slots.items[slot].listing;
    }
    size_t wanted = bodies->slots.count + count;
    if (wanted > size_min(bodies->slots.capacity, bodies->locations.capacity)) {
        count += wanted / BODIES_PER_SPARE;
    }
    SCREE_TRY(SCREE_RESERVE_MORE(memory, &bodies->slots, count));
    return SCREE_RESERVE_MORE(memory, &bodies->locations, count);
}

scree_status scree_bodies_reserve_pushes(scree_bodies *bodies, scree_memory *memory)
{
    SCREE_TRY(SCREE_RESERVE(memory, &bodies->pushes, bodies->slots.count));
    bodies->pushes.count = bodies->slots.count;
    return SCREE_OK;
}

uint32_t scree_bodies_take_slot(scree_bodies *bodies)
{
    uint32_t slot = bodies->first_free;
    if (slot == SCREE_NONE) {
        slot = (uint32_t)bodies->slots.count++;
        bodies->locations.count++;
        bodies->slots.items[slot].generation = 1;
    } else {
        bodies->first_free = bodies->slots.items[slot].listing;
        bodies->slots.items[slot].generation++;
    }
    return slot;
}

void scree_bodies_retire_slot(scree_bodies *bodies, uint32_t slot)
{
    scree_slot *dead = &bodies->slots.items[slot];
    dead->island = SCREE_NONE;
    dead->listing = SCREE_NONE;
    /* A slot that has run through its generations stays dead, so that no handle comes back. */
    if (++dead->generation != 0) {
        uint32_t *chain =
            dead->birth == bodies->steps ? &bodies->first_free : &bodies->first_retired;
        dead->listing = *chain;
        *chain = slot;
    }
}

void scree_bodies_give_shape_back(scree_bodies *bodies, scree_shape_store *shapes,
                                  scree_memory *memory, uint32_t shape)
{
    scree_shape_store_release(shapes, memory, tagged_shape(bodies, shape), 1);
    scree_trait_pool_give_back(&bodies->traits, shape);
}

void scree_bodies_end_step(scree_bodies *bodies)
{
    while (bodies->first_retired != SCREE_NONE) {
        uint32_t slot = bodies->first_retired;
        bodies->first_retired = bodies->slots.items[slot].listing;
        bodies->slots.items[slot].listing = bodies->first_free;
        bodies->first_free = slot;
    }
    bodies->steps++;
}

/* The tag, being of no more use, notes that the row is vacant and which place its set gave up. */
void scree_bodies_vacate_row(scree_bodies *bodies, uint32_t location)
{
    scree_tag *tag = &bodies->rows.tag[bodies_row_at(bodies, location)];
    tag->shape = SCREE_NONE;
    tag->slot =
        location & SCREE_RESTING ? SCREE_RESTING | --bodies->resting_count : --bodies->awake_count;
    if (location & SCREE_RESTING) {
        uint32_t last = bodies->resting_count;
        uint32_t gap = bodies->first_moved <= last ? location ^ SCREE_RESTING : last;
        bodies->first_moved = index_min(bodies->first_moved, index_min(gap, last));
    }
}

/* Each place is given up once, so the trails from two gaps never meet. */
void scree_bodies_fill_row(scree_bodies *bodies, uint32_t location)
{
    if (location >=
        (location & SCREE_RESTING ? SCREE_RESTING | bodies->resting_count : bodies->awake_count)) {
        return;
    }
    const scree_tag *tags = bodies->rows.tag;
    uint32_t gap = bodies_row_at(bodies, location);
    uint32_t filler = gap;
    while (tags[filler].shape == SCREE_NONE) {
        filler = bodies_row_at(bodies, tags[filler].slot);
    }
    rows_copy(&bodies->rows, gap, &bodies->rows, filler);
    bodies->locations.items[tags[gap].slot] = location;
}

typedef struct filling {
    scree_bodies *bodies;
    const uint32_t *rows;
    uint32_t set;
} filling;

static void fill_rows(void *context, scree_range range)
{
    const filling *fill = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        scree_bodies_fill_row(fill->bodies, fill->set | fill->rows[i]);
    }
}

void scree_bodies_remove_rows(scree_bodies *bodies, scree_team *team, bool resting,
                              const uint32_t *rows, uint32_t count)
{
    filling fill = {bodies, rows, resting ? SCREE_RESTING : 0};
    for (uint32_t i = 0; i < count; i++) {
        scree_bodies_vacate_row(bodies, fill.set | rows[i]);
    }
    scree_parallel_ranges(team, count, ROWS_PER_JOB, fill_rows, &fill);
}

static void clear_moves(void *context, scree_range range)
{
    scree_tag *tags = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        tags[i].flags &= ~(uint32_t)SCREE_HAS_MOVED;
    }
}

void scree_bodies_forget_moves(scree_bodies *bodies, scree_team *team)
{
    if (bodies->first_moved < bodies->resting_count) {
        scree_parallel_ranges(team, bodies->resting_count - bodies->first_moved, ROWS_PER_JOB,
                              clear_moves,
                              bodies->rows.tag + bodies->rows.first_resting + bodies->first_moved);
    }
    bodies->first_moved = bodies->resting_count;
}

void scree_bodies_swap_buffers(scree_bodies *bodies)
{
    scree_rows rows = bodies->rows;
    bodies->rows = bodies->other;
    bodies->other = rows;
}

static void locate_awake(void *context, scree_range range)
{
    scree_bodies *bodies = context;
    for (uint32_t row = range.first; row < range.end; row++) {
        bodies->locations.items[bodies->rows.tag[row].slot] = row;
    }
}

void scree_bodies_swap_back(scree_bodies *bodies, scree_team *team)
{
    scree_bodies_swap_buffers(bodies);
    scree_parallel_ranges(team, bodies->awake_count, ROWS_PER_JOB, locate_awake, bodies);
}
