/* The tree over a mesh's triangles or a compound's parts. It is complete and eight wide, so it
 * needs no links: lane l of node n leads to node, or in the last level to piece, 8 n + l. */
#ifndef SCREE_SHAPES_PIECE_TREE_H
#define SCREE_SHAPES_PIECE_TREE_H

#include "core/parallel.h"
#include "math/box.h"
#include "math/wide.h"

enum { SCREE_PIECE_TREE_LEVELS = 9 }; /* for 8^9 pieces */

typedef struct scree_piece_node {
    scree_wide3 lower, upper; /* spare lanes are empty boxes */
} scree_piece_node;

typedef struct scree_piece_tree {
    scree_piece_node *nodes;
    uint32_t node_count, level_count;
    uint32_t level_starts[SCREE_PIECE_TREE_LEVELS]; /* the root's level is 0 */
} scree_piece_tree;

/* Piece i of the tree is the one with boxes[order[i]]. There must be at least one. */
scree_status scree_piece_tree_build(scree_piece_tree *tree, scree_memory *memory, scree_team *team,
                                    const scree_box *boxes, uint32_t count, uint32_t *order);
void scree_piece_tree_free(scree_piece_tree *tree, scree_memory *memory);

static inline scree_box node_lane_box(const scree_piece_node *node, uint32_t lane)
{
    return (scree_box){wide3_lane(&node->lower, lane), wide3_lane(&node->upper, lane)};
}

#endif
