#include "queries/index.h"

#include "bodies/state.h"

enum { BODIES_PER_THREAD = 1024 }; /* some tens of microseconds */

typedef struct fitting {
    const scree_broadphase *broadphase;
    const scree_bodies *bodies;
} fitting;

static void fit_items(void *context, scree_tree *tree, scree_range items)
{
    const fitting *job = context;
    scree_point origin = job->broadphase->order.centre;
    for (uint32_t item = items.first; item < items.end; item++) {
        uint32_t row = awake_item_row(job->broadphase, job->bodies, item);
        tree_set_item_box(tree, item,
                          row == SCREE_NONE ? box_empty()
                                            : scree_body_bounds(job->bodies, row, origin));
    }
}

/* A small refresh is over before a parallel region could start. */
static int threads_for(const scree_query_index *index, const scree_broadphase *broadphase, int most)
{
    size_t work = broadphase->statics.waiting.count + broadphase->sleepers.waiting.count +
                  broadphase->edited.waiting.count;
    work += index->tree_is_fitted ? 0 : broadphase->tree.item_count;
    return (int)size_min((size_t)most, 1 + work / BODIES_PER_THREAD);
}

void SCREE_WIDE(scree_query_index_refresh)(scree_query_index *index, scree_broadphase *broadphase,
                                           const scree_bodies *bodies, scree_team *team,
                                           scree_memory *memory)
{
    lock_acquire(&index->lock);
    if (!query_index_is_ready(index)) {
        team->threads = threads_for(index, broadphase, team->threads);
        /* A merge that fails is not tried again before the next edit, as others may be reading. */
        (void)scree_forest_merge(&broadphase->statics, bodies, team, memory);
        (void)scree_forest_merge(&broadphase->sleepers, bodies, team, memory);
        (void)scree_forest_merge(&broadphase->edited, bodies, team, memory);
        if (!index->tree_is_fitted) {
            fitting job = {broadphase, bodies};
            SCREE_WIDE(scree_tree_refit)(&broadphase->tree, team, fit_items, &job);
            index->tree_is_fitted = true;
        }
        atomic_store_explicit(&index->is_ready, true, memory_order_release);
    }
    lock_release(&index->lock);
}
