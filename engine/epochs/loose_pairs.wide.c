#include "core/error.h"
#include "epochs/pairs.h"

/* A loose body finds only later ones. So each block looks for the later loose bodies that meet its
 * calm ones, which shares a large one's many pairs out. */
typedef struct search {
    scree_pairs *pairs;
    const scree_epoch *epoch;
    const scree_colliding *scene;
    scree_arena *scratch;
    scree_tree subtree; /* the block's */
    scree_box bounds;
    uint32_t block, loose_row;
    scree_status status;
} search;

static bool meet_body(void *context, uint32_t row)
{
    search *job = context;
    scree_leash *leash = &epoch_leashes(job->epoch)[row];
    if (leash->is_loose || !bodies_may_pair(job->scene->bodies, row, job->loose_row)) {
        return true;
    }
    leash->is_kept = false;
    if (row < job->loose_row) {
        job->status = pairs_add(job->pairs, row, job->loose_row, job->scratch);
    }
    return job->status == SCREE_OK;
}

static bool meet_block(void *context, uint32_t block)
{
    search *job = context;
    const scree_tree *tree = &job->scene->broadphase->tree;
    const uint32_t *loose = job->epoch->loose.items + tree->blocks.items[block].items.first;
    uint32_t count = block >= job->block ? job->epoch->blocks.items[block].loose_count : 0;
    for (uint32_t i = 0; i < count && job->status == SCREE_OK; i++) {
        scree_box box = tree_item_box(tree, loose[i]);
        if (box_overlaps(box, job->bounds)) {
            job->loose_row = loose[i];
            (void)SCREE_WIDE(scree_tree_visit_by_level)(&job->subtree, box, meet_body, job);
        }
    }
    if (job->pairs->others.count > pair_limit(tree->blocks.items[job->block].items)) {
        job->status = scree_overload_of(&job->scene->bodies->rows, job->pairs->owners.items,
                                        job->pairs->others.items, job->pairs->others.count);
    }
    return job->status == SCREE_OK;
}

scree_status SCREE_WIDE(scree_find_loose_pairs)(scree_pairs *pairs, const scree_epoch *epoch,
                                                const scree_colliding *scene, uint32_t block,
                                                scree_arena *scratch)
{
    const scree_tree *tree = &scene->broadphase->tree;
    const scree_block *own = &tree->blocks.items[block];
    const scree_indices loose = {epoch->loose.items + own->items.first,
                                 .count = epoch->blocks.items[block].loose_count};
    SCREE_TRY(SCREE_WIDE(scree_find_pairs_of)(pairs, scene->broadphase, scene->bodies, scene->step,
                                              own->items, &loose, scratch));
    search job = {pairs, epoch, scene, scratch, *tree, .block = block};
    job.subtree.root = own->nodes.first;
    job.bounds = wide_box_union(&tree->nodes.items[job.subtree.root].boxes, SCREE_TREE_ARITY);
    if (epoch->loose_count > 0) {
        SCREE_WIDE(scree_tree_visit_blocks)(tree, job.bounds, meet_block, &job);
    }
    return job.status;
}
