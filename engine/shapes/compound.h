/* A rigid set of convex parts. Nested compounds are flattened into it. */
#ifndef SCREE_SHAPES_COMPOUND_H
#define SCREE_SHAPES_COMPOUND_H

#include "shapes/form.h"
#include "shapes/piece_tree.h"

enum { SCREE_MAX_COMPOUND_PIECES = 1 << 16 };

typedef struct scree_compound_piece {
    scree_form form; /* a copy: a sphere, capsule, box, cylinder or hull */
    scree_transform transform;
    uint32_t part;
} scree_compound_piece;

typedef struct scree_compound {
    scree_compound_piece *pieces; /* in the caller's order; as placements they make it again */
    uint32_t *order;              /* piece i of the tree is pieces[order[i]] */
    uint32_t count;
    scree_piece_tree tree;
} scree_compound;

void scree_compound_free(scree_compound *compound, scree_memory *memory);

#endif
