/* The contact manifold of any two convex pieces. */
#ifndef SCREE_GEOMETRY_COLLIDE_H
#define SCREE_GEOMETRY_COLLIDE_H

#include "core/simd.h"
#include "geometry/manifold.h"
#include "shapes/piece.h"

/* The vertices that were nearest last time. All zero is none, and any bytes are safe. */
typedef struct scree_manifold_hint {
    uint8_t a[3], b[3];
    uint8_t count, unused;
} scree_manifold_hint;

/* `a_in_b` is A's form frame in B's, and the manifold is in B's form frame. On entry
 * manifold->normal is the last normal, or zero. The work is least when A's kind is not before B's.
 */
SCREE_WIDE_ENTRY(void, scree_collide_pieces,
                 (const scree_piece *a, const scree_piece *b, scree_transform a_in_b,
                  scree_manifold_limits limits, scree_manifold_hint *hint,
                  scree_manifold *manifold));

/* Where two pieces are nearest, or overlap most, in B's form frame. */
typedef struct scree_gap {
    float distance;    /* negative: the depth of the overlap */
    scree_vec3 normal; /* from A to B */
    scree_vec3 point;  /* on B's surface */
} scree_gap;

/* scree_collide_pieces() for cylinders and boxes whose `gap` is known, and within the reach. */
SCREE_WIDE_ENTRY(void, scree_clip_pieces,
                 (const scree_piece *a, const scree_piece *b, scree_transform a_in_b,
                  scree_manifold_limits limits, const scree_gap *gap, scree_manifold *manifold));

/* The true signed distance, with no regard to a triangle's neighbours. Beyond `reach` it may be an
 * underestimate, along a normal that bears it out, and has no point. */
SCREE_WIDE_ENTRY(scree_gap, scree_piece_gap,
                 (const scree_piece *a, const scree_piece *b, scree_transform a_in_b, float reach,
                  scree_manifold_hint *hint));

#endif
