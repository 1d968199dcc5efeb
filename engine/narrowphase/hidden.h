/* A body's straight path goes on through the surface that it lands on, and a loaded one lies a
 * little below it. Either may meet the edge or side of the next tile, which would throw it sideways
 * or stop it dead. But that tile is hidden: all of it lies behind the surface. */
#ifndef SCREE_NARROWPHASE_HIDDEN_H
#define SCREE_NARROWPHASE_HIDDEN_H

#include "narrowphase/narrowphase.h"

/* Makes gaps of the contacts with hidden static and kinematic pieces. No sleeper may have one. */
void scree_drop_hidden(const scree_pending_contacts *contacts, const scree_colliding *scene);

#endif
