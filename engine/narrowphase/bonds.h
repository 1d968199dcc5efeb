/* Cohesion pulls once for each surface that a body touches, however many triangles that has. So the
 * contacts of one piece with a mesh share the pull, as far as they face one way. */
#ifndef SCREE_NARROWPHASE_BONDS_H
#define SCREE_NARROWPHASE_BONDS_H

#include "narrowphase/narrowphase.h"

/* Once a block's contacts are cached: sets the `sharers` of each that has a mesh and a material. */
void scree_share_bonds(const scree_pending_contacts *contacts, const scree_bodies *bodies);

#endif
