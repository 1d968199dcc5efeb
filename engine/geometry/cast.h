/* Rays, casts and overlaps against one whole form, in the scaled form's frame. */
#ifndef SCREE_GEOMETRY_CAST_H
#define SCREE_GEOMETRY_CAST_H

#include "shapes/piece.h"

typedef struct scree_form_hit {
    float fraction;    /* of the translation; 0 from inside */
    scree_vec3 point;  /* on the form; a ray's origin if that is inside */
    scree_vec3 normal; /* out of the form; against a ray that starts inside */
    uint32_t part;
} scree_form_hit;

/* The nearest hit at a fraction of at most `limit`. A miss leaves `hit` alone. */
bool scree_form_cast_ray(const scree_form *form, float scale, scree_vec3 origin,
                         scree_vec3 translation, float limit, scree_form_hit *hit);

/* A scaled form, at a pose in another's frame. */
typedef struct scree_posed_form {
    const scree_form *form;
    float scale;
    scree_transform pose;
} scree_posed_form;

/* The same for a form that moves without turning. */
bool scree_form_cast_form(const scree_form *form, float scale, const scree_posed_form *moving,
                          scree_vec3 translation, float limit, scree_form_hit *hit);

/* Touching counts. A mesh is a surface, with no inside. */
bool scree_form_overlaps_form(const scree_form *form, float scale, const scree_posed_form *other);
bool scree_form_overlaps_box(const scree_form *form, float scale, scree_vec3 half_extents,
                             scree_transform box_pose);

#endif
