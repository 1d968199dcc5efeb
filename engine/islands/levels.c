#include "islands/levels.h"

#include "bodies/state.h"
#include "core/error.h"

/* ---- Meetings -------------------------------------------------------------------------------- */

/* The squares of a higher level's need would overflow their sum. */
enum { MOST_WEIGHED_LEVEL = 9 };

/* A body on level L is taken to have the need 4^L on level 0. */
typedef struct level_sum {
    _Atomic uint64_t needs, squares;
    _Atomic uint32_t kept; /* a bit for each level that the island may not go below */
} level_sum;

typedef struct merging {
    const scree_colliding *scene;
    const uint32_t *roots;
    level_sum *sums; /* by root */
    bool *changed;
} merging;

static scree_range rows_of(const merging *job, scree_range blocks)
{
    return job->scene->broadphase->tree.blocks.items[blocks.first].items;
}

static void open_sums(void *context, scree_range blocks)
{
    const merging *job = context;
    for (scree_range rows = rows_of(job, blocks); rows.first < rows.end; rows.first++) {
        if (job->roots[rows.first] == rows.first) {
            memset((void *)&job->sums[rows.first], 0, sizeof *job->sums);
        }
    }
}

/* Neighbours are mostly of one island, so each run of them is added at once. */
static void sum_levels(void *context, scree_range blocks)
{
    const merging *job = context;
    scree_range rows = rows_of(job, blocks);
    uint64_t needs = 0;
    uint64_t squares = 0;
    uint32_t kept = 1;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        uint32_t flags = job->scene->bodies->rows.tag[row].flags;
        uint32_t level = flags_level(flags);
        uint64_t need = (uint64_t)1 << 2 * index_min(level, MOST_WEIGHED_LEVEL);
        needs += need;
        squares += need * need;
        kept |= flags & SCREE_HAS_JOINTS || level > MOST_WEIGHED_LEVEL ? 1U << level : 0;
        if (row + 1 == rows.end || job->roots[row + 1] != job->roots[row]) {
            level_sum *sum = &job->sums[job->roots[row]];
            atomic_fetch_add_explicit(&sum->needs, needs, memory_order_relaxed);
            atomic_fetch_add_explicit(&sum->squares, squares, memory_order_relaxed);
            atomic_fetch_or_explicit(&sum->kept, kept, memory_order_relaxed);
            needs = squares = 0;
            kept = 1;
        }
    }
}

/* The level that a review would find, from the mean need of the most loaded part. So a few bodies
 * that were pressed for a moment do not refine the whole heap that they fall into. A linkage's need
 * is not thinned out by what it touches. */
static uint32_t merged_level(const level_sum *sum)
{
    float mean = (float)sum->squares / (float)sum->needs;
    return index_max(level_for(0, 0.5F * mean, MOST_WEIGHED_LEVEL), highest_bit(sum->kept));
}

uint32_t scree_level_of_mixture(const uint64_t counts[SCREE_LEVELS], uint32_t jointed)
{
    level_sum sum = {.kept = jointed | 1};
    for (uint32_t level = 0; level < SCREE_LEVELS; level++) {
        uint64_t need = (uint64_t)1 << 2 * index_min(level, MOST_WEIGHED_LEVEL);
        sum.needs += counts[level] * need;
        sum.squares += counts[level] * need * need;
        sum.kept |= counts[level] > 0 && level > MOST_WEIGHED_LEVEL ? 1U << level : 0;
    }
    return merged_level(&sum);
}

static void even_block(void *context, scree_range blocks)
{
    const merging *job = context;
    for (scree_range rows = rows_of(job, blocks); rows.first < rows.end; rows.first++) {
        uint32_t *flags = &job->scene->bodies->rows.tag[rows.first].flags;
        uint32_t level = merged_level(&job->sums[job->roots[rows.first]]);
        if (level != flags_level(*flags)) {
            set_refinement(flags, level << SCREE_LEVEL_SHIFT);
            job->changed[blocks.first] = true;
        }
    }
}

scree_status scree_merge_levels(const scree_islands *islands, const scree_colliding *scene,
                                bool *changed)
{
    scree_team *team = scene->step->team;
    uint32_t block_count = broadphase_dynamic_blocks(scene->broadphase);
    merging job = {.scene = scene, .roots = islands->roots};
    job.changed = changed;
    SCREE_TAKE(scene->step->arenas->all.items, job.sums,
               broadphase_dynamic_rows(scene->broadphase));
    scree_parallel_ranges(team, block_count, 1, open_sums, &job);
    scree_parallel_ranges(team, block_count, 1, sum_levels, &job);
    scree_parallel_ranges(team, block_count, 1, even_block, &job);
    return SCREE_OK;
}

/* ---- Joints ---------------------------------------------------------------------------------- */

static void ready_rows(void *context, scree_range range)
{
    const scree_colliding *scene = context;
    const scree_settings *settings = &scene->step->settings;
    const scree_rows *rows = &scene->bodies->rows;
    uint32_t top = top_level(settings);
    /* A weight sags by g over the square of the joint's angular frequency. */
    float period =
        scene->step->dt / ((float)settings->substeps * 2 * SCREE_PI * SCREE_JOINT_CYCLES);
    float least_size =
        vec3_length(acting_gravity(settings)) * period * period / (2 * settings->tolerance);
    for (uint32_t row = range.first; row < range.end; row++) {
        uint32_t *flags = &rows->tag[row].flags;
        if (*flags & SCREE_HAS_JOINTS) {
            float headroom = *flags & SCREE_IS_ANISOTROPIC ? SCREE_JOINT_HEADROOM : 1;
            uint32_t level = level_for(0, headroom * least_size / rows->surface[row].size, top);
            if (level > flags_level(*flags)) {
                set_refinement(flags, level << SCREE_LEVEL_SHIFT);
            }
        }
    }
}

void scree_ready_jointed_bodies(const scree_colliding *scene)
{
    if (scene->joints->count > 0) {
        scree_parallel_ranges(scene->step->team, broadphase_dynamic_rows(scene->broadphase),
                              SCREE_ISLAND_ROWS_PER_JOB, ready_rows, (void *)scene);
    }
}

/* ---- New settings ---------------------------------------------------------------------------- */

typedef struct capping {
    const scree_bodies *bodies;
    uint32_t top;
} capping;

static void cap_rows(void *context, scree_range range)
{
    const capping *job = context;
    const scree_bodies *bodies = job->bodies;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row =
            i < bodies->awake_count ? i : bodies->rows.first_resting + i - bodies->awake_count;
        uint32_t *flags = &bodies->rows.tag[row].flags;
        if (flags_level(*flags) > job->top) {
            *flags = (*flags & ~(uint32_t)SCREE_LEVEL_BITS) | job->top << SCREE_LEVEL_SHIFT;
        }
    }
}

void scree_cap_levels(scree_bodies *bodies, scree_team *team, const scree_settings *settings)
{
    capping job = {bodies, top_level(settings)};
    scree_parallel_ranges(team, bodies_count(bodies), SCREE_ISLAND_ROWS_PER_JOB, cap_rows, &job);
}
