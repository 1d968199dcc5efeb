/* A body that lands flat across several pieces of one plane must bounce from them at once: one
 * after another, each would set it spinning. So their manifolds are made one. */
#ifndef SCREE_NARROWPHASE_LANDINGS_H
#define SCREE_NARROWPHASE_LANDINGS_H

#include "narrowphase/narrowphase.h"

/* Between colliding and caching. Those that are merged into another become gaps. */
void scree_merge_landings(const scree_pending_contacts *contacts, const scree_bodies *bodies);

#endif
