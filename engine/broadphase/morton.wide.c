#include "broadphase/morton.h"

#include "core/error.h"
#include "math/wide.h"

enum {
    CELLS = 1024, /* along each axis */
    KEYS_PER_JOB = 4096,
    LONG_RUN = 16,   /* equal keys in a row; fewer make a leaf or two, whatever their order */
    GIANT_RUN = 8192 /* a run of this many, and a good share of all, is re-keyed by all threads */
};

typedef struct grid {
    scree_point centre;
    float inverse_cell;
} grid;

typedef struct keying {
    const scree_point *points;
    const scree_sort_item *from; /* whose values are the points to key; NULL: 0, 1, 2, ... */
    scree_sort_item *to;
    grid cells;
    scree_classify classify;
    const void *context;
} keying;

/* The grid covers a trimmed sample twice over, and the rest is clamped to it: true bounds would let
 * one stray body put a whole pile in one cell. Its cells and its centre snap to powers of two, so
 * that the order changes little from step to step. */
static grid choose_grid(const scree_point *points, const scree_sort_item *from, uint32_t count)
{
    uint32_t size = sample_size(count);
    double values[3][SCREE_SAMPLE_COUNT] = {{0}};
    for (uint32_t i = 0; i < size; i++) {
        uint32_t index = sample_index(i, size, count);
        scree_point point = points[from ? from[index].value : index];
        values[0][i] = point.x;
        values[1][i] = point.y;
        values[2][i] = point.z;
    }
    uint32_t trimmed = size / 16;
    double middle[3];
    double width = 1e-6;
    for (int axis = 0; axis < 3; axis++) {
        sort_sample(values[axis], size);
        double low = values[axis][trimmed];
        double high = values[axis][size - 1 - trimmed];
        middle[axis] = 0.5 * (low + high);
        width = high - low > width ? high - low : width;
    }
    int exponent;
    (void)frexp(2.5 * width / CELLS, &exponent);
    double cell = ldexp(1, exponent);
    double snap = cell * CELLS / 8;
    return (grid){{floor(middle[0] / snap + 0.5) * snap, floor(middle[1] / snap + 0.5) * snap,
                   floor(middle[2] / snap + 0.5) * snap},
                  (float)(1 / cell)};
}

/* The cell's number along one axis, with two zero bits after each of its ten. */
SCREE_INLINE scree_ints spread_cell(scree_lanes offset, float inverse_cell)
{
    scree_ints bits = lanes_truncate(
        lanes_clamp(offset * inverse_cell + 0.5F * CELLS, lanes_zero(), lanes_splat(CELLS - 1)));
    bits = (bits | bits << 16) & 0x030000ff;
    bits = (bits | bits << 8) & 0x0300f00f;
    bits = (bits | bits << 4) & 0x030c30c3;
    return (bits | bits << 2) & 0x09249249;
}

static void make_keys(void *context, scree_range range)
{
    const keying *job = context;
    for (uint32_t first = range.first; first < range.end; first += SCREE_LANES) {
        uint32_t at[SCREE_LANES];
        lane_indices(at, first, range.end);
        for (int i = 0; job->from && i < SCREE_LANES; i++) {
            at[i] = job->from[at[i]].value;
        }
        scree_wide3 offset = wide3_from_origin(job->points, at, job->cells.centre);
        float scale = job->cells.inverse_cell;
        /* Piles are wider than they are high, so height takes the lowest bit. */
        uint32_t keys[SCREE_LANES];
        ints_store(keys, spread_cell(offset.x, scale) << 2 | spread_cell(offset.z, scale) << 1 |
                             spread_cell(offset.y, scale));
        uint32_t count = index_min(SCREE_LANES, range.end - first);
        for (uint32_t i = 0; i < count; i++) {
            job->to[first + i] = (scree_sort_item){at[i], keys[i]};
        }
    }
    if (job->classify) {
        job->classify(job->context, range, job->to);
    }
}

typedef struct refining {
    scree_morton *order;
    const scree_point *points;
    scree_sort_item *fine, *spare;
    uint32_t giant;
    atomic_bool needed;
} refining;

static void look_for_runs(void *context, scree_range range)
{
    refining *job = context;
    const scree_sort_item *items = job->order->sorted;
    for (uint32_t i = range.first; i < range.end && i + LONG_RUN < job->order->count;
         i += LONG_RUN) {
        if (items[i].key == items[i + LONG_RUN].key) {
            atomic_store_explicit(&job->needed, true, memory_order_relaxed);
            return;
        }
    }
}

static void clear_fine_keys(void *context, scree_range range)
{
    const refining *job = context;
    memset(job->fine + range.first, 0, (range.end - range.first) * sizeof *job->fine);
}

typedef struct adoption {
    scree_sort_item *sorted, *fine;
    const scree_sort_item *result;
} adoption;

static void adopt_order(void *context, scree_range range)
{
    const adoption *job = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        job->fine[i] = job->result[i];
        job->sorted[i].value = job->result[i].value;
    }
}

/* Sorts one run again on a grid of its own. `team` is NULL inside a job. */
static void refine_run(const refining *job, scree_team *team, uint32_t first, uint32_t end)
{
    uint32_t count = end - first;
    adoption run = {job->order->sorted + first, job->fine + first, job->fine + first};
    keying keys = {.points = job->points, .from = run.sorted, .to = run.fine};
    keys.cells = choose_grid(job->points, run.sorted, count);
    if (team) {
        scree_parallel_ranges(team, count, KEYS_PER_JOB, make_keys, &keys);
        run.result =
            scree_sort(team, run.fine, job->spare + first, count, job->order->counters.items);
        scree_parallel_ranges(team, count, KEYS_PER_JOB, adopt_order, &run);
    } else {
        make_keys(&keys, (scree_range){0, count});
        scree_sort_here(run.fine, job->spare + first, count);
        adopt_order(&run, (scree_range){0, count});
    }
}

static uint32_t end_of_run(const scree_morton *order, uint32_t inside)
{
    return first_with_key(order->sorted, inside, order->count,
                          (uint64_t)order->sorted[inside].key + 1);
}

static void refine_runs_starting_in(void *context, scree_range range)
{
    const refining *job = context;
    const scree_sort_item *items = job->order->sorted;
    for (uint32_t i = range.first; i < range.end && i + LONG_RUN < job->order->count; i++) {
        if (items[i].key == items[i + LONG_RUN].key) {
            uint32_t end = end_of_run(job->order, i);
            if ((i == 0 || items[i - 1].key != items[i].key) && end - i < job->giant) {
                refine_run(job, NULL, i, end);
            }
            i = end - 1;
        }
    }
}

static scree_status refine(scree_morton *order, scree_team *team, scree_memory *memory,
                           const scree_point *points)
{
    uint32_t count = order->count;
    refining job = {.order = order, .points = points, .giant = index_max(GIANT_RUN, count / 16)};
    scree_parallel_ranges(team, count, 8 * (size_t)KEYS_PER_JOB, look_for_runs, &job);
    if (!atomic_load_explicit(&job.needed, memory_order_relaxed)) {
        return SCREE_OK;
    }
    SCREE_TRY(SCREE_RENEW(memory, &order->buffers[2], count));
    order->fine = job.fine = order->buffers[2].items;
    job.spare = order->buffers[order->sorted == order->buffers[0].items].items;
    scree_parallel_ranges(team, count, 8 * (size_t)KEYS_PER_JOB, clear_fine_keys, &job);
    scree_parallel_ranges(team, count, KEYS_PER_JOB, refine_runs_starting_in, &job);
    for (uint32_t probe = job.giant - 1; probe < count;) {
        uint32_t first = first_with_key(order->sorted, 0, probe, order->sorted[probe].key);
        uint32_t end = end_of_run(order, probe);
        if (end - first >= job.giant) {
            refine_run(&job, team, first, end);
        }
        probe = end + job.giant - 1;
    }
    return SCREE_OK;
}

scree_status SCREE_WIDE(scree_morton_sort)(scree_morton *order, scree_team *team,
                                           scree_memory *memory, const scree_point *points,
                                           uint32_t count, scree_classify classify,
                                           const void *context)
{
    SCREE_TRY(SCREE_RENEW(memory, &order->buffers[0], count));
    SCREE_TRY(SCREE_RENEW(memory, &order->buffers[1], count));
    SCREE_TRY(SCREE_RENEW(memory, &order->counters, scree_sort_counter_count(count)));
    keying keys = {points,   NULL,   order->buffers[0].items, choose_grid(points, NULL, count),
                   classify, context};
    scree_parallel_ranges(team, count, KEYS_PER_JOB, make_keys, &keys);
    order->sorted =
        scree_sort(team, keys.to, order->buffers[1].items, count, order->counters.items);
    order->fine = NULL;
    order->cuts = NULL;
    order->count = count;
    order->centre = keys.cells.centre;
    return refine(order, team, memory, points);
}

static void sort_one_run(void *context, scree_range cuts)
{
    const refining *job = context;
    const scree_morton *order = job->order;
    scree_range run = cut_range(order->cuts, cuts.first);
    for (uint32_t i = run.first; i < run.end; i++) {
        order->sorted[i] = (scree_sort_item){i, order->cuts->items[cuts.first].key};
    }
    refine_run(job, NULL, run.first, run.end);
}

scree_status SCREE_WIDE(scree_morton_sort_within)(scree_morton *order, scree_team *team,
                                                  scree_memory *memory, const scree_point *points,
                                                  const scree_sort_items *cuts)
{
    uint32_t count = cuts->items[cuts->count - 1].value;
    for (int i = 0; i < 3; i++) {
        SCREE_TRY(SCREE_RENEW(memory, &order->buffers[i], count));
    }
    refining job = {order, points, order->buffers[2].items, .spare = order->buffers[1].items};
    order->sorted = order->buffers[0].items;
    order->fine = job.fine;
    order->cuts = cuts;
    order->count = count;
    order->centre = choose_grid(points, NULL, count).centre;
    scree_parallel_ranges(team, cuts->count, 1, sort_one_run, &job);
    return SCREE_OK;
}

void SCREE_WIDE(scree_morton_free)(scree_morton *order, scree_memory *memory)
{
    for (int i = 0; i < 3; i++) {
        SCREE_FREE(memory, &order->buffers[i]);
    }
    SCREE_FREE(memory, &order->counters);
}
