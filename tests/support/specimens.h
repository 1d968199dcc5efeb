/* One shape of each kind that a dynamic body can have, with its inertia in closed form.
 *
 * Each fits in a ball of diameter 1 about its origin, so that a body's scale is its size. The
 * origin is the centre of mass, and the local axes are principal. */
#ifndef SCREE_TESTS_SUPPORT_SPECIMENS_H
#define SCREE_TESTS_SUPPORT_SPECIMENS_H

#include "support/scene.h"

typedef struct specimen {
    const char *name;
    scree_shape (*create)(scree_world *world);
    vector (*moments_per_mass)(void);
    double (*reach)(vector direction); /* how far it extends along a local unit vector */
} specimen;

extern const specimen sphere_specimen, box_specimen, capsule_specimen;
extern const specimen cylinder_specimen, hull_specimen, compound_specimen;

/* A body that has a specimen's shape. */
typedef struct specimen_body {
    const specimen *kind;
    double size;
    scree_body body;
} specimen_body;

/* Of its turning alone, about its centre of mass. */
vector specimen_spin_momentum(const scree_world *world, specimen_body body);
double specimen_kinetic_energy(const scree_world *world, specimen_body body);

#endif
