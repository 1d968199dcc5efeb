/* Tells where the tree's boxes say too little, so that pairs must be found by courses.h. */
#ifndef SCREE_BROADPHASE_CROWDS_H
#define SCREE_BROADPHASE_CROWDS_H

#include "broadphase/convoys.h"

/* Whether the block's boxes, less their convoys' travel, take up several times the room that its
 * bodies stand in. */
bool SCREE_WIDE(scree_is_crowd)(const scree_tree *tree, const scree_convoys *convoys,
                                const scree_rows *rows, scree_range block);

#endif
