/* A form: the immutable geometry behind a shape handle, at scale 1 and in its own frame. */
#ifndef SCREE_SHAPES_FORM_H
#define SCREE_SHAPES_FORM_H

#include "core/memory.h"
#include "math/box.h"

/* A pair's kernel is chosen by these, and the later kind is the pair's body A. */
typedef enum scree_form_kind {
    SCREE_FORM_SPHERE,
    SCREE_FORM_CAPSULE,
    SCREE_FORM_BOX,
    SCREE_FORM_PLANE,
    SCREE_FORM_CYLINDER,
    SCREE_FORM_HULL,
    SCREE_FORM_COMPOUND,
    SCREE_FORM_MESH /* height fields too */
} scree_form_kind;

/* The range of a shape's dimensions, scaled or not, in metres. */
#define SCREE_MIN_SIZE 1e-6F
#define SCREE_MAX_SIZE 1e7F

typedef struct scree_mass_properties {
    float volume;
    scree_vec3 centroid;
    scree_vec3 inertia;   /* principal moments about the centroid, per unit mass */
    scree_quat principal; /* from the principal axes to the form's */
} scree_mass_properties;

typedef struct scree_form {
    scree_form_kind kind;
    /* A sphere, capsule or box is the box of these half extents, grown by this radius. */
    scree_vec3 core;
    float radius;
    scree_box bounds;           /* about the origin; a plane's reach SCREE_HUGE */
    float inner_radius;         /* of the thinnest solid piece; SCREE_HUGE for planes and meshes */
    float outer_radius;         /* about the centroid */
    scree_mass_properties mass; /* all zero for planes and meshes, but for `principal` */
} scree_form;

/* Each checks its input and records the error. After a failure there is nothing to release. */
scree_status scree_form_make_sphere(scree_form *form, float radius);
scree_status scree_form_make_box(scree_form *form, scree_vec3 half_extents);
scree_status scree_form_make_capsule(scree_form *form, float radius, float half_height);
scree_status scree_form_make_plane(scree_form *form);

void scree_form_release(scree_form *form, scree_memory *memory);

#endif
