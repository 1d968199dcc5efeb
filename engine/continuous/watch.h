/* Which bodies the sweep must check. */
#ifndef SCREE_CONTINUOUS_WATCH_H
#define SCREE_CONTINUOUS_WATCH_H

#include "narrowphase/narrowphase.h"

/* For one block of dynamic bodies, once they have moved by `shifts`. `watched` is by row, and has
 * those that the solver found squeezed. Returns how many it then has. */
SCREE_WIDE_ENTRY(uint32_t, scree_watch_block,
                 (const scree_colliding *scene, const scree_velocity *shifts, scree_range block,
                  uint8_t *watched));

#endif
