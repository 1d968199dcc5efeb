/* A face that rests on a fine mesh has a manifold with each triangle under it. Where all of those
 * lie in one plane they are merged, so that it rests as it would on one large face; see loans.h.
 * Near a crease or a border, four points could not hold it still, and it keeps them all. */
#ifndef SCREE_NARROWPHASE_COPLANAR_H
#define SCREE_NARROWPHASE_COPLANAR_H

#include "narrowphase/candidates.h"
#include "narrowphase/loans.h"

/* Whether these candidates, which are one body's with one mesh, are more than a few triangles with
 * no crease or border among them. A pair with a scree_rolling has none: its laws act at each
 * contact, so merging would change them. */
bool scree_is_flat_patch(const scree_pending_work *work, scree_range patch);

/* A merged patch has forgotten its inner points, so if one of its candidates is collided anew, all
 * must be. `changed` lists those that are, in rising order. Writes the full list to `widened`, and
 * returns its length. */
size_t scree_widen_to_patches(const scree_pending_work *work, const uint32_t *changed, size_t count,
                              uint32_t *widened);

/* If its contacts all last and bear a load, those with none of the outermost points become gaps,
 * and hand their forces on. */
scree_status scree_merge_coplanar(scree_loans *loans, const scree_pending_work *work,
                                  scree_range patch);

#endif
