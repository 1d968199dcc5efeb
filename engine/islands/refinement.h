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

/* What a block of dynamic bodies asks for. */
typedef struct scree_trouble {
    bool due;    /* a review, when the next is held */
    bool urgent; /* one now */
    uint32_t unresolved_count;
} scree_trouble;

scree_trouble scree_block_trouble(const scree_bodies *bodies, const scree_need *needs,
                                  scree_range block, const scree_step *step);

/* After the solve: moves each island to the level that it needs. A review that is not `regular`
 * only raises those in urgent need. */
scree_status scree_review_levels(const scree_islands *islands, const scree_colliding *scene,
                                 const scree_need *needs, bool regular);

/* Before a step's collision: a joint opens within the step in which a load comes on, and no review
 * has seen that. So a body with joints is kept on a level that can at least bear its weight. */
void scree_ready_jointed_bodies(const scree_colliding *scene);

/* Before the solve, when islands of different levels have met: gives every body the highest level
 * in its island. Sets `changed` for each block of the tree in which it has raised one. */
scree_status scree_merge_levels(const scree_islands *islands, const scree_colliding *scene,
                                bool *changed);

/* Lowers any level that new settings do not allow. */
void scree_cap_levels(scree_bodies *bodies, scree_team *team, const scree_settings *settings);

#endif
