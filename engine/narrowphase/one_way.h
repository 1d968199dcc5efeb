/* Bodies that are solid from one side. A contact with one must push toward that side, and may begin
 * only at the surface: what is already inside came from elsewhere, and passes on. */
#ifndef SCREE_NARROWPHASE_ONE_WAY_H
#define SCREE_NARROWPHASE_ONE_WAY_H

#include "narrowphase/narrowphase.h"

/* Whether the bodies' solid sides let them push along this normal, from a to b in world axes. */
bool scree_sides_face(const scree_bodies *bodies, uint32_t a, uint32_t b, scree_vec3 normal);

/* Makes gaps of the contacts that one-way bodies do not have. */
void scree_let_through(const scree_pending_contacts *contacts, const scree_colliding *scene);

/* Once the step has cached its contacts: whether one is on its way through the other. */
bool scree_passes_through(const scree_bodies *bodies, uint32_t a, uint32_t b);

#endif
