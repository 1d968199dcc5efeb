/* The pairs of the bodies that an epoch does not keep. A pair with a loose body is found in the
 * tree, and goes to its earlier row as usual. One of two calm bodies stays with its owner. */
#ifndef SCREE_EPOCHS_PAIRS_H
#define SCREE_EPOCHS_PAIRS_H

#include "epochs/epoch.h"

/* The first part of a block's job. Finds the pairs with a loose body, in no order, and ends the
 * keeping of the block's bodies that one meets. */
SCREE_WIDE_ENTRY(scree_status, scree_find_loose_pairs,
                 (scree_pairs * pairs, const scree_epoch *epoch, const scree_colliding *scene,
                  uint32_t block, scree_arena *scratch));

/* Once it is settled which are kept: adds the pairs of the other calm bodies, and sorts them all.
 */
scree_status scree_add_calm_pairs(scree_pairs *pairs, const scree_epoch *epoch,
                                  const scree_colliding *scene, scree_range block,
                                  scree_arena *scratch);

#endif
