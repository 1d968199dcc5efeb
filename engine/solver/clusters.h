/* The crossings of a pile hang together in sheets. But those of the first two colours fall apart
 * into small clusters that share no body, and so do the rest. One job takes such a cluster through
 * all its colours, so each band of colours is one loop where each colour would be one. Every body
 * still meets its constraints in order of colour, and so no result changes. */
#ifndef SCREE_SOLVER_CLUSTERS_H
#define SCREE_SOLVER_CLUSTERS_H

#include "solver/solver.h"

enum {
    SCREE_EARLY_COLOURS = 2,   /* the first band */
    SCREE_SMALL_CLUSTER = 2048 /* crossings; a larger one would keep the other threads waiting */
};

/* A crossing, in a union-find. */
typedef struct scree_cluster_node {
    const scree_constraint *crossing;
    int32_t parent; /* of a root: minus the size of its cluster */
    uint32_t next;  /* round a ring of the whole cluster */
} scree_cluster_node;

typedef struct scree_clusters {
    scree_cluster_node *nodes; /* a block's begin at its first_crossing; NULL: none are sought */
    uint32_t (*latest)[SCREE_BANDS]; /* by row: the body's last node, if it has had any */
} scree_clusters;

static inline uint32_t cluster_root(const scree_cluster_node *nodes, uint32_t node)
{
    while (nodes[node].parent >= 0) {
        node = (uint32_t)nodes[node].parent;
    }
    return node;
}

/* The smaller goes under the larger, which keeps the trees low. */
static inline void clusters_unite(scree_cluster_node *nodes, uint32_t one, uint32_t other)
{
    one = cluster_root(nodes, one);
    other = cluster_root(nodes, other);
    if (one != other) {
        uint32_t root = nodes[one].parent < nodes[other].parent ? one : other;
        uint32_t child = one ^ other ^ root;
        uint32_t next = nodes[root].next;
        nodes[root].parent += nodes[child].parent;
        nodes[root].next = nodes[child].next;
        nodes[child].parent = (int32_t)root;
        nodes[child].next = next;
    }
}

static inline uint32_t band_of(const scree_constraint *crossing)
{
    return crossing->colour >= SCREE_EARLY_COLOURS;
}

/* Once the crossing has taken its colour from `masks`. */
static inline void clusters_add(const scree_clusters *clusters, uint32_t node,
                                const scree_constraint *crossing, const uint32_t *masks)
{
    clusters->nodes[node] = (scree_cluster_node){crossing, -1, node};
    const uint32_t rows[2] = {crossing->a, crossing->b};
    uint32_t band = band_of(crossing);
    uint32_t early = (1U << SCREE_EARLY_COLOURS) - 1;
    for (int side = 0; side < 2; side++) {
        uint32_t colours = masks[rows[side]] & (band == 0 ? early : ~early);
        if ((colours & (colours - 1)) != 0) {
            clusters_unite(clusters->nodes, node, clusters->latest[rows[side]][band]);
        }
        clusters->latest[rows[side]][band] = node;
    }
}

static inline bool may_cluster(const scree_clusters *clusters, const scree_constraint *crossing)
{
    return clusters->nodes && crossing->colour < SCREE_MASK_COLOURS;
}

static inline bool is_in_small_cluster(const scree_clusters *clusters,
                                       const scree_solver_block *block, uint32_t index)
{
    if (!may_cluster(clusters, &block->crossings[index])) {
        return false;
    }
    uint32_t root = cluster_root(clusters->nodes, block->first_crossing + index);
    return -clusters->nodes[root].parent <= SCREE_SMALL_CLUSTER;
}

/* Makes room for a tier's clusters, if it has blocks enough for them to pay. */
scree_status SCREE_WIDE(scree_clusters_open)(scree_clusters *clusters, const scree_solver *solver,
                                             const scree_tier *tier);

/* Once all are added and coloured: batches the small clusters, takes them out of
 * their blocks' bin_places, and tells how many crossings they have. */
scree_status SCREE_WIDE(scree_clusters_take)(const scree_clusters *clusters, scree_tier *tier,
                                             uint32_t colour_count, size_t *taken);

#endif
