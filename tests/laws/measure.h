/* The quantities that the laws speak of, at the scene's natural size. */
#ifndef SCREE_TESTS_LAWS_MEASURE_H
#define SCREE_TESTS_LAWS_MEASURE_H

#include "laws/trial.h"

/* J: of motion, of spin, and of height above y = 0. */
double measure_energy(const trial *scene);

typedef struct overlap {
    double depth; /* m */
    int a, b;     /* the bodies' indices; -1 for a wall */
} overlap;

/* Zero if none overlaps. */
scree_contact measure_deepest_contact(const scree_world *world);

/* The deepest of any contact. */
overlap measure_overlap(const trial *scene);

/* m: the thickness of the thinnest body. */
double measure_thinnest(const trial *scene);

/* Holds that no body is awake, if the scene has run to the `deadline`, in seconds. */
void observe_sleep(trial *scene, double deadline);

/* Follows the energy of a scene that nothing drives. */
typedef struct energy_watch {
    double unit; /* J */
    double start;
    double peak;        /* of the present second */
    double lowest_peak; /* of the start, and of the seconds that are over */
    int second;
} energy_watch;

energy_watch energy_watch_start(const trial *scene, double unit);

/* Holds the energy to `bound` units above its start (a gain), and above any level that it has
 * stayed under for a second (a rise). A shorter dip is no loss: a joint or a contact that yields as
 * far as the laws allow stores energy, and gives it back. */
void energy_watch_observe(energy_watch *watch, trial *scene, double bound);

#endif
