/* Which paths were unsound: what their contacts, made at the start of the step, cannot answer for.
 */
#ifndef SCREE_CONTINUOUS_DOUBT_H
#define SCREE_CONTINUOUS_DOUBT_H

#include "continuous/sweep.h"

/* Marks those among one block's watched bodies as SCREE_IS_UNSOUND, and returns how many there are.
 * If there are bullets, the tree must hold the paths; see scree_sweep_bound_paths(). */
SCREE_WIDE_ENTRY(uint32_t, scree_find_unsound, (const scree_sweeping *scene, scree_range block));

#endif
