/* A rigid body is held by the outermost points that it has on a plane as well as by all of them,
 * and those are solved best at once. So where the plane has several pieces, one of their manifolds
 * borrows the outermost points of all for the solve. landings.h and coplanar.h say when. */
#ifndef SCREE_NARROWPHASE_LOANS_H
#define SCREE_NARROWPHASE_LOANS_H

#include "bodies/state.h"
#include "narrowphase/narrowphase.h"

/* Which of a block's links each point is from. The first has borrowed the others. */
typedef struct scree_loan {
    uint32_t links[SCREE_MAX_POINTS];
} scree_loan;

typedef struct scree_loans {
    scree_arena *store; /* set by the caller; it must last through the solve */
    SCREE_ARRAY(scree_loan) all;
    const scree_link *links; /* set by the caller, once they are cached */
} scree_loans;

/* In B's axes. Until it is lent, each point's base is its separation. */
typedef struct scree_plane_points {
    scree_vec3 normal;
    float height; /* of B's position above the plane */
    float slop, radius;
    scree_cached_point *points; /* the caller gives both room */
    scree_pending_contact **sources;
    int count;
} scree_plane_points;

/* Of the plane through a point. */
static inline float plane_height_at(scree_vec3 normal, scree_cached_point point)
{
    return point.base - vec3_dot(normal, point.arm);
}

/* The plane at `height` below the position of the body in `row`, with no points yet. */
static inline void plane_open(scree_plane_points *all, const scree_bodies *bodies, uint32_t row,
                              scree_vec3 normal, float height)
{
    all->normal = normal;
    all->height = height;
    all->slop = slop_for(bodies->rows.surface[row].size, bodies->fall);
    all->radius = bodies->rows.velocity[row].radius;
    all->count = 0;
}

static inline void pending_set_kind(scree_pending_contact *pending, uint32_t kind)
{
    pending->link.code = (pending->link.code & ~(uint32_t)SCREE_LINK_KIND_BITS) | kind;
}

/* Keeps the ends of a long diagonal, and the furthest to each side. The first is the deepest, but
 * for a bias of `lean` slops a radius towards the far side of the first point given. */
void scree_keep_outermost(scree_plane_points *all, float lean);

/* Then gives them to the first one's source. Their sources' records must be fresh.
 * A lender stays a contact, so as to have room for its points, but has none in use meanwhile. */
scree_loan scree_lend_points(const scree_plane_points *all, const scree_pending_contact *contacts);

/* After the solve: each point goes back to its own link, with its share of the forces. */
void scree_return_points(const scree_loans *loans);

#endif
