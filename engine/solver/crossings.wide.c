/* Constraints between blocks. Those of span v join the two halves of an aligned group of 2^(v+1)
 * blocks. Groups share no body, so each span is coloured in parallel, and the same for any threads.
 */
#include "core/error.h"
#include "solver/clusters.h"

enum {
    FEW_CROSSINGS = 2048,         /* so few are coloured and sorted quicker by one job */
    CONSTRAINTS_PER_JOB = 64,     /* at least */
    COLOURING_JOBS = 48,          /* at least, in a loop of several spans */
    JOBS_PER_BIN = 256,           /* at most */
    OVERFLOW = SCREE_MASK_COLOURS /* the colour of those that found none free */
};

typedef struct crossing_work {
    scree_tier *tier;
    uint32_t *masks;
    scree_clusters clusters;
    scree_range spans; /* of the present loop */
    uint32_t colour_count;
    uint32_t bin_sizes[OVERFLOW + 1][SCREE_BINS];
    uint32_t bin_starts[OVERFLOW + 1][SCREE_BINS];
    const scree_constraint **sorted;
} crossing_work;

/* A group's crossings are all owned by its lower half. */
static void colour_span(const crossing_work *work, uint32_t span, scree_range blocks)
{
    uint32_t *masks = work->masks;
    for (uint32_t index = blocks.first; index < blocks.end; index++) {
        scree_solver_block *block = &work->tier->blocks[index];
        uint32_t first = span > 0 ? block->span_ends[span - 1] : 0;
        for (uint32_t i = first; i < block->span_ends[span]; i++) {
            scree_constraint *crossing = &block->crossings[i];
            crossing->colour = take_colour(masks + crossing->a, masks + crossing->b);
            if (may_cluster(&work->clusters, crossing)) {
                clusters_add(&work->clusters, block->first_crossing + i, crossing, masks);
            }
            while (SCREE_RARELY(crossing->colour >= block->colour_count)) {
                memset(block->bin_places[block->colour_count++], 0, sizeof *block->bin_places);
            }
            block->bin_places[crossing->colour][constraint_bin(crossing) % SCREE_BINS]++;
        }
    }
}

static void colour_spans(void *context, scree_range blocks)
{
    const crossing_work *work = context;
    for (uint32_t span = work->spans.first; span < work->spans.end; span++) {
        colour_span(work, span, blocks);
    }
}

/* The first loop takes all the spans that leave it groups enough. */
static void colour_crossings(crossing_work *work, bool few)
{
    uint32_t block_count = work->tier->block_count;
    for (scree_range *spans = &work->spans; 1U << spans->first < block_count;
         spans->first = spans->end) {
        spans->end = spans->first + 1;
        while (block_count >> (spans->end + 1) >= COLOURING_JOBS) {
            spans->end++;
        }
        scree_parallel_ranges(work->tier->pass.step->team, block_count,
                              few ? block_count : 1U << spans->end, colour_spans, work);
    }
}

static void scan_colours(void *context, scree_range colours)
{
    crossing_work *work = context;
    for (uint32_t colour = colours.first; colour < colours.end; colour++) {
        uint32_t sums[SCREE_BINS] = {0};
        for (uint32_t index = 0; index < work->tier->block_count; index++) {
            const scree_solver_block *block = &work->tier->blocks[index];
            for (size_t bin = 0; colour < block->colour_count && bin < SCREE_BINS; bin++) {
                uint32_t here = block->bin_places[colour][bin];
                block->bin_places[colour][bin] = sums[bin];
                sums[bin] += here;
            }
        }
        memcpy(work->bin_sizes[colour], sums, sizeof sums);
    }
}

static void sort_crossings(void *context, scree_range blocks)
{
    const crossing_work *work = context;
    for (uint32_t index = blocks.first; index < blocks.end; index++) {
        const scree_solver_block *block = &work->tier->blocks[index];
        for (uint32_t i = 0; i < block_crossing_count(block); i++) {
            if (is_in_small_cluster(&work->clusters, block, i)) {
                continue;
            }
            const scree_constraint *crossing = &block->crossings[i];
            uint32_t bin = constraint_bin(crossing) % SCREE_BINS;
            uint32_t place = block->bin_places[crossing->colour][bin]++;
            work->sorted[work->bin_starts[crossing->colour][bin] + place] = crossing;
        }
    }
}

static uint32_t constraints_per_job(uint32_t bin_size)
{
    return (uint32_t)round_up(size_max(CONSTRAINTS_PER_JOB, divide_up(bin_size, JOBS_PER_BIN)),
                              SCREE_MOST_LANES);
}

/* Cuts each colour into runs of one job each. Small colours in a row share one job. */
static scree_status plan_stages(const crossing_work *work, scree_arena *store)
{
    scree_tier *tier = work->tier;
    uint32_t colour_count = index_min(work->colour_count, OVERFLOW);
    scree_schedule all = {.flags = tier->crossing_flags};
    size_t most_runs =
        (size_t)colour_count * SCREE_BINS + tier->crossing_count / CONSTRAINTS_PER_JOB;
    SCREE_TAKE(store, all.runs, most_runs);
    for (uint32_t colour = 0; colour < colour_count; colour++) {
        scree_run *runs = all.runs + all.run_count;
        uint32_t size = 0;
        for (uint32_t bin = 0; bin < SCREE_BINS; bin++) {
            uint32_t count = work->bin_sizes[colour][bin];
            const scree_constraint **first = work->sorted + work->bin_starts[colour][bin];
            for (uint32_t done = 0, per_job = constraints_per_job(count); done < count;
                 done += per_job) {
                all.runs[all.run_count++] = SCREE_WIDE(scree_run_of)(
                    first + done, index_min(per_job, count - done), bin, tier->pass.step->simd);
            }
            size += count;
        }
        if (size == 0) {
            continue;
        }
        bool parallel = size > 2 * CONSTRAINTS_PER_JOB;
        if (parallel || tier->stage_count == 0 || tier->stages[tier->stage_count - 1].parallel) {
            tier->stages[tier->stage_count++] = (scree_stage){{.runs = runs}, parallel};
        }
        scree_schedule *schedule = &tier->stages[tier->stage_count - 1].schedule;
        schedule->run_count = (uint32_t)(all.runs + all.run_count - schedule->runs);
    }
    SCREE_TRY(SCREE_WIDE(scree_schedule_allocate)(&all, store));
    tier->stages[0].schedule.bytes = all.bytes;
    return SCREE_OK;
}

/* Of those that found no colour free, what no hub takes is solved last, one after the other. */
static scree_status plan_overflow(const crossing_work *work, scree_arena *store)
{
    scree_tier *tier = work->tier;
    const scree_constraint **first = work->sorted + work->bin_starts[OVERFLOW][0];
    size_t count = (size_t)(work->sorted + tier->crossing_count - first);
    scree_constraint *constraints;
    SCREE_TAKE(store, constraints, count);
    for (size_t i = 0; i < count; i++) {
        constraints[i] = *first[i];
    }
    uint32_t *next;
    SCREE_TAKE(store, next, tier->pass.bodies->awake_count);
    scree_constraints left = {constraints, count, count};
    SCREE_TRY(SCREE_WIDE(scree_hubs_take)(&tier->hubs, &left, &tier->pass));
    count = left.count;
    if (count == 0) {
        return SCREE_OK;
    }
    for (size_t i = 0; i < count; i++) {
        next[constraints[i].a] = next[constraints[i].b] = 0;
    }
    uint32_t colour_count = 0;
    for (size_t i = 0; i < count; i++) {
        constraints[i].colour = take_next_colour(next + constraints[i].a, next + constraints[i].b);
        colour_count = index_max(colour_count, constraints[i].colour + 1);
    }
    scree_stage *stage = &tier->stages[tier->stage_count++];
    stage->parallel = false;
    return SCREE_WIDE(scree_schedule_build)(&stage->schedule, constraints, count, colour_count,
                                            tier->pass.step->simd, store, store);
}

/* For the `count` crossings that no small cluster has. */
static scree_status plan_colours(crossing_work *work, size_t count)
{
    const scree_step *step = work->tier->pass.step;
    uint32_t block_count = work->tier->block_count;
    scree_parallel_ranges(step->team, work->colour_count, block_count < 64 ? work->colour_count : 1,
                          scan_colours, work);
    uint32_t start = 0;
    for (uint32_t colour = 0; colour < work->colour_count; colour++) {
        for (size_t bin = 0; bin < SCREE_BINS; bin++) {
            work->bin_starts[colour][bin] = start;
            start += work->bin_sizes[colour][bin];
        }
    }
    scree_arena *store = step->arenas->all.items;
    SCREE_TAKE(store, work->sorted, count);
    bool few = work->tier->crossing_count < FEW_CROSSINGS;
    scree_parallel_ranges(step->team, block_count, few ? block_count : 1, sort_crossings, work);
    SCREE_TRY(plan_stages(work, store));
    return work->colour_count > OVERFLOW ? plan_overflow(work, store) : SCREE_OK;
}

scree_status SCREE_WIDE(scree_take_crossings)(const scree_solver *solver, scree_tier *tier)
{
    uint32_t block_count = tier->block_count;
    for (uint32_t index = 0; index < block_count; index++) {
        tier->blocks[index].first_crossing = (uint32_t)tier->crossing_count;
        tier->crossing_count += block_crossing_count(&tier->blocks[index]);
        tier->crossing_flags |= tier->blocks[index].crossing_flags;
    }
    if (tier->crossing_count == 0) {
        return SCREE_OK;
    }
    bool few = tier->crossing_count < FEW_CROSSINGS;
    crossing_work work = {.tier = tier, .masks = solver->colour_masks.items};
    SCREE_TRY(few ? SCREE_OK : SCREE_WIDE(scree_clusters_open)(&work.clusters, solver, tier));
    colour_crossings(&work, few);
    for (uint32_t index = 0; index < block_count; index++) {
        work.colour_count = index_max(work.colour_count, tier->blocks[index].colour_count);
    }
    /* Clusters are solved last, which is also the place of what has found no colour. */
    work.clusters.nodes = work.colour_count > OVERFLOW ? NULL : work.clusters.nodes;
    size_t taken = 0;
    if (work.clusters.nodes) {
        SCREE_TRY(SCREE_WIDE(scree_clusters_take)(&work.clusters, tier, work.colour_count, &taken));
    }
    SCREE_TRY(taken < tier->crossing_count ? plan_colours(&work, tier->crossing_count - taken)
                                           : SCREE_OK);
    for (uint32_t i = 0; i < tier->stage_count; i++) {
        SCREE_WIDE(scree_schedule_repack)(&tier->stages[i].schedule, solver->lane_offset);
    }
    tier->crossings_due = SCREE_WIDE(scree_run_crossings)(tier, SCREE_PASS_PREPARE);
    return SCREE_OK;
}

typedef struct stage_pass {
    const scree_schedule *schedule;
    scree_schedule *clusters;
    const scree_pass *pass;
    scree_pass_kind kind;
    _Atomic uint32_t result;
} stage_pass;

static void run_part(stage_pass *job, const scree_schedule *part)
{
    uint32_t result = SCREE_WIDE(scree_schedule_run)(part, job->pass, job->kind);
    if (result > 0) {
        atomic_fetch_add_explicit(&job->result, result, memory_order_relaxed);
    }
}

static void run_some(void *context, scree_range runs)
{
    stage_pass *job = context;
    run_part(job, &(scree_schedule){.runs = job->schedule->runs + runs.first,
                                    .run_count = runs.end - runs.first});
}

static void run_clusters(void *context, scree_range jobs)
{
    stage_pass *job = context;
    run_part(job, &job->clusters[jobs.first]);
    if (job->kind == SCREE_PASS_RELAX && job->pass->last) {
        schedule_sum_overlaps(&job->clusters[jobs.first]);
    }
}

static void run_band(stage_pass *job, const scree_tier *tier, size_t band)
{
    if (tier->cluster_jobs > 0) {
        job->clusters = tier->clusters + band * tier->cluster_jobs;
        scree_parallel_ranges(tier->pass.step->team, tier->cluster_jobs, 1, run_clusters, job);
    }
}

uint32_t SCREE_WIDE(scree_run_crossings)(const scree_tier *tier, scree_pass_kind kind)
{
    stage_pass job = {.pass = &tier->pass, .kind = kind};
    uint32_t at_hubs = SCREE_WIDE(scree_hubs_run)(&tier->hubs, &tier->pass, kind);
    run_band(&job, tier, 0);
    for (uint32_t i = 0; i < tier->stage_count; i++) {
        const scree_stage *stage = &tier->stages[i];
        job.schedule = &stage->schedule;
        uint32_t count = stage->schedule.run_count;
        scree_parallel_ranges(tier->pass.step->team, count, stage->parallel ? 1 : count, run_some,
                              &job);
    }
    run_band(&job, tier, 1);
    return at_hubs + atomic_load_explicit(&job.result, memory_order_relaxed);
}
