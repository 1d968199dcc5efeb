#include "solver/clusters.h"

#include "core/error.h"

enum {
    LEAST_BLOCKS = 32,       /* fewer keep too few threads busy for a sync point to cost much */
    CROSSINGS_PER_JOB = 1024 /* of both bands; with fewer, too many batches would be short */
};

scree_status SCREE_WIDE(scree_clusters_open)(scree_clusters *clusters, const scree_solver *solver,
                                             const scree_tier *tier)
{
    *clusters = (scree_clusters){0};
    if (tier->block_count >= LEAST_BLOCKS && tier->crossing_count <= INT32_MAX &&
        !solver->shuns_clusters) {
        scree_arena *store = tier->pass.step->arenas->all.items;
        SCREE_TAKE(store, clusters->nodes, tier->crossing_count);
        SCREE_TAKE(store, clusters->latest, tier->pass.bodies->awake_count);
    }
    return SCREE_OK;
}

typedef struct taking {
    const scree_clusters *clusters;
    scree_tier *tier;
    uint32_t colour_count, blocks_per_job, job_count;
    _Atomic size_t taken;
} taking;

/* A cluster goes with the block that owns its root, and so mostly to the thread that has its
 * bodies. */
static scree_status gather(scree_constraints bands[SCREE_BANDS], const scree_clusters *clusters,
                           const scree_solver_block *block, scree_arena *scratch)
{
    const scree_cluster_node *nodes = clusters->nodes;
    for (uint32_t i = 0; i < block_crossing_count(block); i++) {
        if (!is_in_small_cluster(clusters, block, i)) {
            continue;
        }
        uint32_t node = block->first_crossing + i;
        const scree_constraint *crossing = &block->crossings[i];
        block->bin_places[crossing->colour][constraint_bin(crossing) % SCREE_BINS]--;
        scree_constraints *gathered = &bands[band_of(crossing)];
        size_t size = nodes[node].parent < 0 ? (size_t)-nodes[node].parent : 0;
        SCREE_TRY(SCREE_EXTEND(scratch, gathered, size));
        for (; size > 0; size--, node = nodes[node].next) {
            gathered->items[gathered->count++] = *nodes[node].crossing;
        }
    }
    return SCREE_OK;
}

static scree_status take_band(taking *job, scree_schedule *schedule, scree_constraints gathered,
                              scree_arena *store)
{
    const scree_tier *tier = job->tier;
    scree_constraint *kept;
    SCREE_TAKE(store, kept, gathered.count + 1);
    for (size_t i = 0; i < gathered.count; i++) {
        kept[i] = gathered.items[i];
        /* All crossings have tensors or none has, as some results round differently with them. */
        kept[i].flags |= tier->crossing_flags & SCREE_CONSTRAINT_ANISOTROPIC;
    }
    atomic_fetch_add_explicit(&job->taken, gathered.count, memory_order_relaxed);
    return SCREE_WIDE(scree_schedule_build)(schedule, kept, gathered.count, job->colour_count,
                                            tier->pass.step->simd, store, store);
}

static scree_status take_some(void *context, size_t index, int worker)
{
    taking *job = context;
    const scree_tier *tier = job->tier;
    const scree_step *step = tier->pass.step;
    scree_range blocks = chunk_range(index, job->blocks_per_job, tier->block_count);
    scree_arena *scratch = scree_arenas_scratch(step->scratch, worker);
    scree_constraints bands[SCREE_BANDS] = {0};
    for (uint32_t block = blocks.first; block < blocks.end; block++) {
        SCREE_TRY(gather(bands, job->clusters, &tier->blocks[block], scratch));
    }
    scree_arena *store = arenas_for_block(step->arenas, blocks.first, tier->block_count);
    for (size_t band = 0; band < SCREE_BANDS; band++) {
        SCREE_TRY(
            take_band(job, &tier->clusters[band * job->job_count + index], bands[band], store));
    }
    return SCREE_OK;
}

scree_status SCREE_WIDE(scree_clusters_take)(const scree_clusters *clusters, scree_tier *tier,
                                             uint32_t colour_count, size_t *taken)
{
    const scree_step *step = tier->pass.step;
    taking job = {.clusters = clusters, .tier = tier, .colour_count = colour_count};
    job.blocks_per_job =
        (uint32_t)divide_up((size_t)CROSSINGS_PER_JOB * tier->block_count, tier->crossing_count);
    job.job_count = (uint32_t)divide_up(tier->block_count, job.blocks_per_job);
    SCREE_TAKE(step->arenas->all.items, tier->clusters, (size_t)SCREE_BANDS * job.job_count);
    SCREE_TRY(scree_parallel_for(step->team, job.job_count, take_some, &job));
    *taken = atomic_load_explicit(&job.taken, memory_order_relaxed);
    tier->cluster_jobs = *taken > 0 ? job.job_count : 0;
    return SCREE_OK;
}
