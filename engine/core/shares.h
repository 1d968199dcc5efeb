/* How a parallel loop's jobs are dealt out. They are cut into equal runs, the shares, which are the
 * leaves of a tree: threads with near numbers, and so with a cache in common, meet low in it. The
 * benchmark's replay follows the same rules, so this header needs no library. */
#ifndef SCREE_CORE_SHARES_H
#define SCREE_CORE_SHARES_H

#include "core/basics.h"

enum {
    SCREE_MAX_SHARES = 256, /* more threads than this double up, so that a crew fits the stack */
    SCREE_BRANCH_BITS = 3,  /* a node has eight children, as many as the cores of a chiplet */
    SCREE_BRANCHES = 1 << SCREE_BRANCH_BITS,
    SCREE_SHARE_NODES = 2 * SCREE_MAX_SHARES / SCREE_BRANCHES,
    SCREE_WEIGHED_JOBS = 16 /* only the order of a share's last jobs decides when it ends */
};

/* What job `index` is expected to cost, in any unit. It must not change during the loop. */
typedef size_t (*scree_weight_function)(const void *context, size_t index);

typedef struct scree_shares {
    uint32_t job_count, count;
    uint32_t height; /* the level of the root; the shares are level 0 */
} scree_shares;

/* No share is empty, unless there is no job. */
static inline scree_shares shares_for(uint32_t job_count, uint32_t threads)
{
    uint32_t count = index_max(1, index_min(index_min(job_count, threads), SCREE_MAX_SHARES));
    return (scree_shares){job_count, count, 1 + highest_bit((count - 1) | 1) / SCREE_BRANCH_BITS};
}

static inline uint32_t shares_home(scree_shares shares, uint32_t worker, uint32_t threads)
{
    return worker * shares.count / threads;
}

/* A loop of few jobs takes one thread for each, spread evenly, so that its jobs stay near the
 * threads that hold the same part of a larger loop. */
static inline bool shares_employ(scree_shares shares, uint32_t worker, uint32_t threads)
{
    uint32_t employed = index_min(shares.job_count, threads);
    return worker * employed % threads < employed;
}

/* The first job under a node. Past a level's last node, it is the count of jobs. */
static inline uint32_t shares_start(scree_shares shares, uint32_t level, uint32_t node)
{
    uint64_t share = index_min(node << SCREE_BRANCH_BITS * level, shares.count);
    return (uint32_t)((share * shares.job_count + shares.count - 1) / shares.count);
}

static inline uint32_t shares_jobs_under(scree_shares shares, uint32_t level, uint32_t node)
{
    return shares_start(shares, level, node + 1) - shares_start(shares, level, node);
}

/* A number below SCREE_SHARE_NODES for each node above level 0. */
static inline uint32_t shares_node_index(uint32_t level, uint32_t node)
{
    return ((uint32_t)SCREE_MAX_SHARES >> SCREE_BRANCH_BITS * level) + node;
}

/* The child that a thread visits in its `turn`. So it meets the shares in the order of their
 * numbers XOR its home's: the nearest first, and not in step with any other thread. */
static inline uint32_t shares_child(uint32_t level, uint32_t node, uint32_t home, uint32_t turn)
{
    uint32_t own = home >> SCREE_BRANCH_BITS * (level - 1);
    return node * SCREE_BRANCHES + (own ^ turn) % SCREE_BRANCHES;
}

/* The job that is begun at `place`, which is in `share`: at a share's end, the heaviest first. */
static inline uint32_t shares_job_at(scree_shares shares, uint32_t share, uint32_t place,
                                     scree_weight_function weigh, const void *context)
{
    uint32_t end = shares_start(shares, 0, share + 1);
    uint32_t count = index_min(end - shares_start(shares, 0, share), SCREE_WEIGHED_JOBS);
    uint32_t first = end - count;
    if (place < first) {
        return place;
    }
    size_t weights[SCREE_WEIGHED_JOBS];
    uint32_t order[SCREE_WEIGHED_JOBS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        weights[i] = weigh(context, first + i);
        uint32_t rank = i;
        for (; rank > 0 && weights[order[rank - 1]] < weights[i]; rank--) {
            order[rank] = order[rank - 1];
        }
        order[rank] = i;
    }
    return first + order[place - first];
}

#endif
