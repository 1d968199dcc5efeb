/* A pour of equal beads in LAMMPS, whose program `lmp` runs a script that is written for it. */
#ifndef BENCH_LAMMPS_H
#define BENCH_LAMMPS_H

#include <scree/scree.h>

/* The bin has its floor at y = 0, and walls at 0 and `width` along x and z. All is in SI units. */
typedef struct bench_pour {
    size_t count;
    double diameter, density, friction, restitution, gravity;
    double width, height, duration;
    const scree_point *start;
} bench_pour;

typedef struct pour_result {
    double seconds; /* of the processor, for the steps alone */
    double dt;
    scree_point *end; /* the caller's room for the beads' last places */
} pour_result;

/* With linear springs of this many N/m. Dies if LAMMPS fails. */
void pour_in_lammps(const bench_pour *scene, double stiffness, pour_result *result);

#endif
