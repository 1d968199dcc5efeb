#include "broadphase/forest.h"

#include "bodies/state.h"
#include "core/error.h"

enum {
    FIRST_LEVEL_SIZE = 32, /* each level after it holds eight times as many */
    LEVEL_SHIFT = 28,      /* a listing is level << LEVEL_SHIFT | item */
    WAITING_LEVEL = SCREE_FOREST_LEVELS,
    SLOTS_PER_JOB = 4096,
    KEPT_SIZE = 1 << 15, /* working memory for more bodies than this is not kept */
    OUTSIZED_RATIO = 8
};

static uint32_t listing_of(size_t level, size_t item)
{
    return (uint32_t)(level << LEVEL_SHIFT | item);
}

scree_status scree_forest_reserve(scree_forest *forest, scree_memory *memory, size_t count)
{
    return SCREE_RESERVE_MORE(memory, &forest->waiting, count);
}

size_t scree_forest_claim(scree_forest *forest, size_t count)
{
    forest->count += count;
    forest->waiting.count += count;
    return forest->waiting.count - count;
}

void scree_forest_fill(scree_forest *forest, scree_bodies *bodies, size_t place, uint32_t slot)
{
    forest->waiting.items[place] = slot;
    bodies->slots.items[slot].listing = listing_of(WAITING_LEVEL, place);
}

void scree_forest_add(scree_forest *forest, scree_bodies *bodies, uint32_t slot)
{
    scree_forest_fill(forest, bodies, scree_forest_claim(forest, 1), slot);
}

void scree_forest_remove(scree_forest *forest, scree_bodies *bodies, uint32_t slot)
{
    uint32_t listing = bodies->slots.items[slot].listing;
    uint32_t level = listing >> LEVEL_SHIFT;
    uint32_t item = listing - listing_of(level, 0);
    if (level == WAITING_LEVEL) {
        scree_forest_fill(forest, bodies, item, forest->waiting.items[--forest->waiting.count]);
    } else {
        scree_grove *grove = &forest->levels[level];
        grove->slots.items[item] = SCREE_NONE;
        tree_set_item_box(&grove->tree, item, box_empty());
        grove->live_count--;
    }
    bodies->slots.items[slot].listing = SCREE_NONE;
    forest->count--;
}

typedef struct merging {
    scree_forest *forest;
    const scree_bodies *bodies;
    scree_grove *into;
    float outsized_radius;
} merging;

static uint32_t merged_row(const merging *job, uint32_t index)
{
    return bodies_row(job->bodies, job->forest->merged.items[index]);
}

static void find_centres(void *context, scree_range range)
{
    const merging *job = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        job->forest->centres.items[i] = job->bodies->rows.position[merged_row(job, i)];
    }
}

static void classify(const void *context, scree_range range, scree_sort_item *items)
{
    const merging *job = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        bool outsized =
            job->bodies->rows.velocity[merged_row(job, i)].radius > job->outsized_radius;
        items[i].key |= (uint32_t)outsized << SCREE_CLASS_SHIFT;
    }
}

static float typical_radius(const merging *job, uint32_t count)
{
    double radii[SCREE_SAMPLE_COUNT] = {0};
    uint32_t size = sample_size(count);
    for (uint32_t i = 0; i < size; i++) {
        radii[i] = job->bodies->rows.velocity[merged_row(job, sample_index(i, size, count))].radius;
    }
    sort_sample(radii, size);
    return (float)radii[size / 2];
}

static void plant(void *context, scree_tree *tree, scree_range items)
{
    const merging *job = context;
    size_t level = (size_t)(job->into - job->forest->levels);
    for (uint32_t item = items.first; item < items.end; item++) {
        uint32_t slot = job->forest->merged.items[job->forest->order.sorted[item].value];
        uint32_t row = bodies_row(job->bodies, slot);
        tree_set_item_box(tree, item, scree_body_bounds(job->bodies, row, (scree_point){0, 0, 0}));
        job->into->slots.items[item] = slot;
        job->bodies->slots.items[slot].listing = listing_of(level, item);
    }
}

static void replant(void *context, scree_tree *tree, scree_range items)
{
    const merging *job = context;
    for (uint32_t item = items.first; item < items.end; item++) {
        uint32_t slot = job->into->slots.items[item];
        if (slot != SCREE_NONE) {
            uint32_t row = bodies_row(job->bodies, slot);
            tree_set_item_box(tree, item,
                              scree_body_bounds(job->bodies, row, (scree_point){0, 0, 0}));
        }
    }
}

void scree_forest_refit(scree_forest *forest, const scree_bodies *bodies, scree_team *team)
{
    for (size_t level = 0; level < SCREE_FOREST_LEVELS; level++) {
        merging job = {forest, bodies, .into = &forest->levels[level]};
        if (job.into->live_count > 0) {
            SCREE_WIDE(scree_tree_refit)(&job.into->tree, team, replant, &job);
        }
    }
}

/* The lowest level that holds the waiting bodies and all up to it, or a higher one that is mostly
 * gaps. Returns how many bodies that makes. */
static uint32_t choose_level(const scree_forest *forest, size_t *level)
{
    size_t sum = forest->waiting.count;
    size_t count = 0;
    bool found = false;
    for (size_t i = 0; i < SCREE_FOREST_LEVELS; i++) {
        const scree_grove *grove = &forest->levels[i];
        sum += grove->live_count;
        bool fits = sum <= (size_t)FIRST_LEVEL_SIZE << 3 * i;
        bool sparse = grove->live_count > 0 && grove->live_count < grove->slots.count / 4;
        if (fits && (!found || sparse)) {
            *level = i;
            count = sum;
            found = true;
        }
    }
    return (uint32_t)count;
}

static void list_merged(scree_forest *forest, size_t level)
{
    scree_indices *merged = &forest->merged;
    memcpy(merged->items, forest->waiting.items, forest->waiting.count * sizeof(uint32_t));
    merged->count = forest->waiting.count;
    for (const scree_grove *grove = forest->levels; grove <= forest->levels + level; grove++) {
        for (size_t i = 0; grove->live_count > 0 && i < grove->slots.count; i++) {
            merged->items[merged->count] = grove->slots.items[i];
            merged->count += grove->slots.items[i] != SCREE_NONE;
        }
    }
}

static void free_grove(scree_grove *grove, scree_memory *memory)
{
    SCREE_WIDE(scree_tree_free)(&grove->tree, memory);
    SCREE_FREE(memory, &grove->slots);
}

/* A grove that is too small is replaced whole, so that a failure leaves the old one standing. */
static scree_status make_room(scree_grove *grove, scree_memory *memory, size_t level,
                              uint32_t count)
{
    if (count <= grove->slots.capacity) {
        return SCREE_OK;
    }
    scree_grove fresh = {0};
    size_t wanted =
        size_min((size_t)FIRST_LEVEL_SIZE << 3 * level, size_max(count, 2 * grove->slots.capacity));
    scree_status status = SCREE_RESERVE(memory, &fresh.slots, wanted);
    if (status == SCREE_OK) {
        status =
            SCREE_WIDE(scree_tree_reserve)(&fresh.tree, memory, (uint32_t)fresh.slots.capacity);
    }
    free_grove(status == SCREE_OK ? grove : &fresh, memory);
    if (status == SCREE_OK) {
        *grove = fresh;
    }
    return status;
}

static void free_working_memory(scree_forest *forest, scree_memory *memory)
{
    SCREE_WIDE(scree_morton_free)(&forest->order, memory);
    SCREE_FREE(memory, &forest->merged);
    SCREE_FREE(memory, &forest->centres);
}

static void empty_levels(scree_forest *forest, size_t end)
{
    for (size_t i = 0; i < end; i++) {
        forest->levels[i].live_count = 0;
        forest->levels[i].slots.count = 0;
    }
    forest->waiting.count = 0;
}

scree_status scree_forest_merge(scree_forest *forest, const scree_bodies *bodies, scree_team *team,
                                scree_memory *memory)
{
    if (forest->waiting.count == 0) {
        return SCREE_OK;
    }
    size_t level = 0;
    uint32_t count = choose_level(forest, &level);
    SCREE_TRY(SCREE_RENEW(memory, &forest->merged, (size_t)count + 1));
    SCREE_TRY(SCREE_RENEW(memory, &forest->centres, (size_t)count + 1));
    list_merged(forest, level);
    merging job = {forest, bodies, &forest->levels[level], 0};
    job.outsized_radius = OUTSIZED_RATIO * typical_radius(&job, count);
    scree_parallel_ranges(team, count, SLOTS_PER_JOB, find_centres, &job);
    SCREE_TRY(SCREE_WIDE(scree_morton_sort)(&forest->order, team, memory, forest->centres.items,
                                            count, classify, &job));
    SCREE_TRY(make_room(job.into, memory, level, count));

    empty_levels(forest, level + 1);
    SCREE_WIDE(scree_tree_build)(&job.into->tree, team, &forest->order, plant, &job);
    job.into->slots.count = job.into->live_count = count;
    if (count > KEPT_SIZE) {
        free_working_memory(forest, memory);
    }
    return SCREE_OK;
}

typedef struct unlisting {
    scree_slot *slots;
    const uint32_t *listed;
} unlisting;

static void unlist(void *context, scree_range range)
{
    const unlisting *job = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        if (job->listed[i] != SCREE_NONE) {
            job->slots[job->listed[i]].listing = SCREE_NONE;
        }
    }
}

void scree_forest_clear(scree_forest *forest, scree_bodies *bodies, scree_team *team,
                        scree_memory *memory)
{
    for (size_t i = 0; i <= SCREE_FOREST_LEVELS; i++) {
        const scree_indices *listed =
            i == WAITING_LEVEL ? &forest->waiting : &forest->levels[i].slots;
        unlisting job = {bodies->slots.items, listed->items};
        scree_parallel_ranges(team, listed->count, SLOTS_PER_JOB, unlist, &job);
    }
    if (forest->count > KEPT_SIZE) {
        scree_forest_free(forest, memory);
    }
    empty_levels(forest, SCREE_FOREST_LEVELS);
    forest->count = 0;
}

void scree_forest_free(scree_forest *forest, scree_memory *memory)
{
    for (size_t i = 0; i < SCREE_FOREST_LEVELS; i++) {
        free_grove(&forest->levels[i], memory);
    }
    SCREE_FREE(memory, &forest->waiting);
    free_working_memory(forest, memory);
}
