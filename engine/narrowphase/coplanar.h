/* A face that lies on a fine mesh has a manifold with each triangle under it. But a rigid body is
 * held as well by the outermost points of a plane as by all of them. So the manifolds of one plane
 * are merged into the few that have those points, or the deepest. */
#ifndef SCREE_NARROWPHASE_COPLANAR_H
#define SCREE_NARROWPHASE_COPLANAR_H

#include "narrowphase/narrowphase.h"

/* A plane with no more manifolds than this keeps them all. */
enum { SCREE_FEW_COPLANAR = 4 };

/* For the contacts of one body with one mesh. It makes gaps of the others. */
void scree_merge_coplanar(scree_pending_contact *first, scree_pending_contact *end,
                          const scree_bodies *bodies);

#endif
