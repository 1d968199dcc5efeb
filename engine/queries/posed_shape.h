/* A posed shape is a form somewhere in the world: a body, or what a query asks about. Two of them
 * are brought together in double precision, and huge boxes and planes cropped, before floats take
 * over.
 */
#ifndef SCREE_QUERIES_POSED_SHAPE_H
#define SCREE_QUERIES_POSED_SHAPE_H

#include "queries/nearest.h"
#include "shapes/piece.h"

typedef struct scree_posed_shape {
    const scree_form *form; /* NULL for a block, which fills its bounds: a box or a half-space */
    float scale;
    bool is_plane;
    scree_pose pose;
    scree_frame frame;          /* the pose's rotation */
    scree_precise centre, half; /* its bounds, in its own frame */
} scree_posed_shape;

/* The rotation is of unit length. */
scree_posed_shape scree_posed_shape_of_form(const scree_form *form, float scale, scree_pose pose);
scree_posed_shape scree_posed_shape_of_body(const scree_bodies *bodies, uint32_t row);
scree_posed_shape scree_posed_shape_of_box(scree_aabb box);

/* In the world, with room for the tolerance of a cast. */
scree_aabb scree_posed_shape_bounds(const scree_posed_shape *posed_shape);

/* Touching counts. */
bool scree_posed_shapes_overlap(scree_posed_shape query, scree_posed_shape body);

/* Where `moving` first touches `body`, if it does by `limit` of its travel. It may also report a
 * later touch. It sets all of `hit` but the slot. */
bool scree_posed_shape_cast(scree_posed_shape moving, scree_precise travel, scree_posed_shape body,
                            double limit, scree_nearest_hit *hit);

/* A piece of a query's shape, and one of a body's. */
typedef struct scree_piece_pair {
    scree_piece query, body;
    uint32_t query_part, body_part;
    scree_transform pose; /* of the query's piece's form, in the frame */
    scree_pose frame;     /* of the body's piece's form, in the world */
} scree_piece_pair;

typedef void (*scree_pair_visitor)(void *context, const scree_piece_pair *pair);

/* Visits, in a fixed order, the pairs whose bounds are within `margin`. A box or plane may be cut
 * down, but not where that would show within the margin. */
void scree_posed_shapes_pair_up(scree_posed_shape query, scree_posed_shape body, float margin,
                                scree_pair_visitor visit, void *context);

static inline scree_posed_shape posed_shape_moved(scree_posed_shape posed_shape,
                                                  scree_precise shift)
{
    posed_shape.pose.position = precise_add(posed_shape.pose.position, shift);
    return posed_shape;
}

static inline scree_aabb aabb_pad(scree_aabb box, scree_precise padding)
{
    return (scree_aabb){precise_sub(box.lower, padding), precise_add(box.upper, padding)};
}

#endif
