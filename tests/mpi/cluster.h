/* Builds, steps and reads worlds across ranks. The dynamic bodies of a scene have the user_data 0,
 * 1, 2 and so on. An assertion that fails on any rank ends the whole job. */
#ifndef SCREE_TESTS_MPI_CLUSTER_H
#define SCREE_TESTS_MPI_CLUSTER_H

#include <scree/mpi.h>

#include "support/scene.h"

/* Around a program's tests. Only the first rank prints their progress. */
void cluster_start(void);
int cluster_finish(int failures);

int cluster_rank(void);
int cluster_size(void);
double cluster_sum(double value);
double cluster_most(double value);

typedef struct cluster {
    scree_domain *domain;
    scree_world *world;
    MPI_Comm ranks;
    int count; /* of dynamic bodies */
} cluster;

/* With one thread a rank, unless the definition says more. */
cluster cluster_create(scree_world_def def);
cluster cluster_create_on(scree_world_def def, MPI_Comm ranks);
cluster cluster_load(const char *path, int count, MPI_Comm ranks);
void cluster_step(const cluster *all, int steps);

/* Every rank calls these. The ranks take turns to make the bodies of the first; the last rank makes
 * those of the second. The others get a null handle. */
scree_body cluster_add(cluster *all, scree_body_def def, vector position);
scree_body cluster_add_together(cluster *all, scree_body_def def, vector position);

/* Null unless this rank owns the body. */
scree_body cluster_find(const cluster *all, uint64_t user_data);

typedef struct grain {
    body_state state; /* at its centre of mass */
    double mass, kinetic_energy;
    scree_load load;
    int rank;
} grain;

/* By user_data, the same on every rank. It fails if a body is lost or doubled. Free it. */
grain *cluster_read(const cluster *all);

typedef struct totals {
    vector momentum;
    double mass, energy, kinetic_energy, mean_height;
    double agitation; /* the sum of mass times speed */
} totals;

totals cluster_totals(const cluster *all, double gravity);

/* Of every rank's bodies and handles. */
uint64_t cluster_hash(const cluster *all);

/* Bodies of all six kinds, `size` wide, on a jittered lattice about `middle`. */
void cluster_add_mixture(cluster *all, scree_body_def like, const int counts[3], double size,
                         vector middle, double speed);

/* Markers far above, along the line of fire, which put borders across it. */
void cluster_add_markers(cluster *all, scree_body_def ball, double length);

#endif
