/* A body that lands flat across several pieces of one plane must bounce from them at once: one
 * after another, each would set it spinning. So their points are lent to one manifold; see loans.h.
 * The pieces may be triangles, parts or separate bodies. */
#ifndef SCREE_NARROWPHASE_LANDINGS_H
#define SCREE_NARROWPHASE_LANDINGS_H

#include "narrowphase/loans.h"

static inline float fresh_least_gap(const scree_cached_manifold *manifold)
{
    const scree_cached_point *points = manifold->points;
    return float_min(float_min(points[0].base, points[1].base),
                     float_min(points[2].base, points[3].base));
}

/* A one-step record is always fresh, and has room for every point. */
static inline bool pending_is_about_to_land(const scree_pending_contact *pending)
{
    const scree_cached_manifold *manifold = pending->record;
    return code_kind(pending->link.code) != SCREE_CONTACT_GAP && !manifold_lasts(manifold) &&
           total_force(manifold->forces) <= 0;
}

/* Whether two bodies have one velocity, and no spin. */
static inline bool slide_as_one(const scree_rows *rows, uint32_t a, uint32_t b)
{
    return vec3_is_zero(rows->velocity[a].angular) && vec3_is_zero(rows->velocity[b].angular) &&
           vec3_is_zero(vec3_sub(rows->velocity[a].linear, rows->velocity[b].linear));
}

/* Between colliding and caching. Manifolds with none of the outermost points become gaps. */
scree_status scree_merge_landings(scree_loans *loans, const scree_pending_contacts *contacts,
                                  const scree_bodies *bodies);

#endif
