/* Random shapes of every dynamic kind, with mass properties worked out apart from the engine. */
#ifndef SCREE_TESTS_LAWS_SOLID_H
#define SCREE_TESTS_LAWS_SOLID_H

#include "laws/frames.h"

struct trial;

enum { SOLID_MAX_PARTS = 16 };

/* The convex kinds come first. */
typedef enum solid_kind {
    SOLID_SPHERE,
    SOLID_BOX,
    SOLID_CAPSULE,
    SOLID_CYLINDER,
    SOLID_DISC,
    SOLID_HULL,
    SOLID_DUMBBELL,
    SOLID_CLUSTER,
    SOLID_KIND_COUNT
} solid_kind;

/* Lengths are those of the body, in its own axes. */
typedef struct solid {
    const char *name;
    scree_shape shape;
    float body_scale; /* that gives the shape those lengths */
    double length;
    double thickness; /* of the thinnest part */
    vector axis;      /* along which it is longest */
    double reach;     /* from the centre to the farthest point, or more */
    double volume;
    vector centre;
    vector moments[3]; /* the rows of the integral of r r^T over the volume, about the centre */
} solid;

/* It is no thinner than `thickness`. */
solid solid_draw(struct trial *scene, solid_kind kind, double length, double thickness);

solid solid_sphere(struct trial *scene, double diameter);
solid solid_brick(struct trial *scene, vector size, bool as_hull);

/* Capsules `wire` thick, joined at corners that lie `radius` from its Y axis. */
solid solid_ring(struct trial *scene, double radius, double wire, int links);

/* The kinetic energy of a spin, given in the solid's axes, at a density of 1. */
double solid_spin_energy(const solid *form, vector spin);

#endif
