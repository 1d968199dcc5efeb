/* Why a step has too many pairs. Each cause travels up from its job as a status of its own, which
 * the step's public call turns into SCREE_LIMIT_EXCEEDED and a message. */
#ifndef SCREE_BROADPHASE_OVERLOAD_H
#define SCREE_BROADPHASE_OVERLOAD_H

#include "bodies/bodies.h"

#define SCREE_TOO_DENSE ((scree_status)101)       /* the bodies overlap already */
#define SCREE_TOO_FAST ((scree_status)102)        /* they are apart, but their paths cross */
#define SCREE_TOO_MANY_PIECES ((scree_status)103) /* of meshes or compounds */

/* One of the first two, for a list of pairs that has passed the limit. */
scree_status scree_overload_of(const scree_rows *rows, const uint32_t *owners,
                               const uint32_t *others, size_t count);

/* Passes any other status through. */
scree_status scree_explain_overload(scree_status status);

#endif
