/* A body's straight path goes on through the first surface that it lands on, and may then meet the
 * edge of the next tile. That contact is a slanted plane, which would throw the body sideways if it
 * were struck first. But the tile is hidden: all of it lies behind the surface. */
#ifndef SCREE_NARROWPHASE_HIDDEN_H
#define SCREE_NARROWPHASE_HIDDEN_H

#include "narrowphase/narrowphase.h"

/* Makes gaps of the contacts with hidden static and kinematic pieces. No sleeper may have one. */
void scree_drop_hidden(const scree_pending_contacts *contacts, const scree_colliding *scene);

#endif
