/* A form: the immutable geometry behind a shape handle, at scale 1 and in its own frame. */
#ifndef SCREE_SHAPES_FORM_H
#define SCREE_SHAPES_FORM_H

#include "core/parallel.h"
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

typedef struct scree_form_mass {
    float volume;
    scree_vec3 centroid;
    scree_vec3 inertia;   /* principal moments about the centroid, per unit mass */
    scree_quat principal; /* from the principal axes to the form's */
} scree_form_mass;

typedef struct scree_form {
    scree_form_kind kind;
    /* A sphere, capsule or box is the box of these half extents, grown by this radius. A
     * cylinder's core is (radius, half height, radius), and it is not grown. */
    scree_vec3 core;
    float radius;
    scree_box bounds;        /* about the origin; a plane's reach SCREE_HUGE */
    float inner_radius;      /* of the thinnest solid piece; SCREE_HUGE for planes and meshes */
    float outer_radius;      /* about the centroid */
    scree_form_mass mass;    /* all zero for planes and meshes, but for `principal` */
    struct scree_hull *hull; /* each of these is NULL for the other kinds */
    struct scree_compound *compound;
    struct scree_mesh *mesh;
} scree_form;

/* A part of a compound that is being made. */
typedef struct scree_placement {
    const scree_form *form;
    scree_transform transform; /* with a unit rotation */
    uint32_t part;             /* what contacts and hits report for it */
} scree_placement;

/* Each checks its input and records the error. After a failure there is nothing to release. */
scree_status scree_form_make_sphere(scree_form *form, float radius);
scree_status scree_form_make_box(scree_form *form, scree_vec3 half_extents);
scree_status scree_form_make_capsule(scree_form *form, float radius, float half_height);
scree_status scree_form_make_plane(scree_form *form);
scree_status scree_form_make_cylinder(scree_form *form, float radius, float half_height);

/* These may also return a bare SCREE_OUT_OF_MEMORY. Each form keeps its input (see hull.h,
 * compound.h and mesh.h), from which the same call makes it again bit for bit. */
scree_status scree_form_make_hull(scree_form *form, scree_memory *memory, const scree_vec3 *points,
                                  size_t count);
scree_status scree_form_make_compound(scree_form *form, scree_memory *memory,
                                      const scree_placement *parts, size_t count);
scree_status scree_form_make_mesh(scree_form *form, scree_memory *memory, scree_team *team,
                                  const scree_vec3 *vertices, size_t vertex_count,
                                  const uint32_t *indices, size_t triangle_count);
scree_status scree_form_make_height_field(scree_form *form, scree_memory *memory, scree_team *team,
                                          const float *heights, size_t columns, size_t rows,
                                          float spacing);

void scree_form_release(scree_form *form, scree_memory *memory);

/* The surface, three corners a triangle. Returns the number of corners and writes at most
 * `capacity`. */
size_t scree_form_read_triangles(const scree_form *form, scree_vec3 *out, size_t capacity);

#endif
