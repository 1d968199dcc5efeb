/* Accuracy by tolerance. Each island has a level, and each level doubles its sub-steps, which
 * quarters every sag. So the level that an island needs can be predicted from its present one.
 *
 * A body's flags hold its island's level, and the trend of its last reviews. */
#ifndef SCREE_ISLANDS_REFINEMENT_H
#define SCREE_ISLANDS_REFINEMENT_H

#include "islands/islands.h"

/* How far out of tolerance a body's constraints are. Up to 1 is within it. */
typedef struct scree_need {
    float strain; /* its worst lasting overlap or joint gap */
    float swing;  /* what it will need as it swings, or as a load comes on; this is no error yet */
    float lean;   /* how near the column that it stands in is to buckling */
} scree_need;

/* The other bits of a body's marks are the sweep's. */
enum { SCREE_WAS_TOO_COARSE = 128 };

/* What a block of dynamic bodies asks for. */
typedef struct scree_trouble {
    bool due;    /* a review, when the next is held */
    bool urgent; /* one now */
    uint32_t unresolved_count;
} scree_trouble;

scree_trouble scree_block_trouble(const scree_bodies *bodies, const scree_need *needs,
                                  scree_range block, const scree_step *step);

/* After the solve: moves each island to the level that it needs. A review that is not `regular`
 * only raises those in urgent need. A small island that was far too soft in this step should take
 * it again: its bodies get SCREE_WAS_TOO_COARSE in `marks`, and `any_marked` is set. */
scree_status scree_review_levels(const scree_islands *islands, const scree_colliding *scene,
                                 const scree_need *needs, bool regular, uint8_t *marks,
                                 bool *any_marked);

#endif
