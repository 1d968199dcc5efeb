/* Any form, seen as numbered convex pieces: itself, its parts or its triangles. */
#ifndef SCREE_SHAPES_PIECE_H
#define SCREE_SHAPES_PIECE_H

#include "shapes/compound.h"
#include "shapes/hull.h"
#include "shapes/mesh.h"

typedef enum scree_piece_kind {
    SCREE_PIECE_SPHERE,
    SCREE_PIECE_CAPSULE,
    SCREE_PIECE_BOX,
    SCREE_PIECE_CYLINDER,
    SCREE_PIECE_HULL,
    SCREE_PIECE_TRIANGLE,
    SCREE_PIECE_PLANE
} scree_piece_kind;

/* All lengths are scaled. A piece lasts as long as its form. */
typedef struct scree_piece {
    scree_piece_kind kind;
    bool placed;               /* false: `transform` is the identity, as for every triangle */
    scree_transform transform; /* in the form's frame */
    union {
        struct {
            scree_vec3 core; /* as in scree_form */
            float radius;
            const scree_hull *hull;
            float scale; /* of the hull */
        };
        scree_triangle triangle;
    };
} scree_piece;

static inline uint32_t scree_form_piece_count(const scree_form *form)
{
    if (form->mesh) {
        return form->mesh->triangle_count;
    }
    return form->compound ? form->compound->count : 1;
}

static inline const scree_compound_piece *compound_piece(const scree_compound *compound,
                                                         uint32_t piece)
{
    return &compound->pieces[compound->order[piece]];
}

/* The caller's triangle or compound part; 0 for other forms. */
static inline uint32_t scree_form_part(const scree_form *form, uint32_t piece)
{
    if (form->mesh) {
        return form->mesh->triangles[piece].part;
    }
    return form->compound ? compound_piece(form->compound, piece)->part : 0;
}

/* For hot loops: copying a piece just after it is written stalls the processor. */
SCREE_INLINE void scree_form_read_piece(const scree_form *form, float scale, uint32_t piece,
                                        scree_piece *result)
{
    static const scree_piece_kind kinds[] = {
        [SCREE_FORM_SPHERE] = SCREE_PIECE_SPHERE,     [SCREE_FORM_CAPSULE] = SCREE_PIECE_CAPSULE,
        [SCREE_FORM_BOX] = SCREE_PIECE_BOX,           [SCREE_FORM_PLANE] = SCREE_PIECE_PLANE,
        [SCREE_FORM_CYLINDER] = SCREE_PIECE_CYLINDER, [SCREE_FORM_HULL] = SCREE_PIECE_HULL};
    result->placed = form->kind == SCREE_FORM_COMPOUND;
    result->transform = transform_identity();
    if (form->kind == SCREE_FORM_MESH) {
        result->kind = SCREE_PIECE_TRIANGLE;
        result->triangle = form->mesh->triangles[piece];
        for (int k = 0; k < 3 && scale != 1; k++) {
            result->triangle.corners[k] = vec3_scale(result->triangle.corners[k], scale);
        }
        return;
    }
    if (result->placed) {
        const scree_compound_piece *part = compound_piece(form->compound, piece);
        result->transform = part->transform;
        result->transform.position = vec3_scale(part->transform.position, scale);
        form = &part->form;
    }
    result->kind = kinds[form->kind];
    result->core = vec3_scale(form->core, scale);
    result->radius = form->radius * scale;
    result->hull = form->hull;
    result->scale = scale;
}

static inline scree_piece scree_form_piece(const scree_form *form, float scale, uint32_t piece)
{
    scree_piece result;
    scree_form_read_piece(form, scale, piece, &result);
    return result;
}

/* A free-standing sphere, capsule or box: half extents `core`, grown by `radius`. */
SCREE_INLINE void scree_piece_set_core(scree_piece *piece, scree_piece_kind kind, scree_vec3 core,
                                       float radius)
{
    piece->kind = kind;
    piece->placed = false;
    piece->transform = transform_identity();
    piece->core = core;
    piece->radius = radius;
    piece->hull = NULL;
    piece->scale = 1;
}

static inline scree_piece scree_piece_of_core(scree_piece_kind kind, scree_vec3 core, float radius)
{
    scree_piece piece;
    scree_piece_set_core(&piece, kind, core, radius);
    return piece;
}

/* The centre of a ball inside the piece, in the form's frame, and its radius: 0 for a triangle and
 * SCREE_HUGE for a plane. */
scree_vec3 scree_piece_centre(const scree_piece *piece);
float scree_piece_inner_radius(const scree_piece *piece);

/* No point of the piece is further than this from `point`, which is in the form's frame. */
float scree_piece_outer_radius(const scree_piece *piece, scree_vec3 point);

/* The tight box around a piece whose form has this pose. The identity gives its local bounds. */
scree_box scree_piece_bounds(const scree_piece *piece, scree_transform pose);

/* The box around a turned form, about its origin. It is tight for convex forms and small compounds;
 * meshes and large compounds are bounded by the top boxes of their trees. */
scree_box scree_form_bounds(const scree_form *form, float scale, scree_quat rotation);

#endif
