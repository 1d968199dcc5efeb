/* One random scene in its world.
 *
 * Scenes are drawn and judged at their natural size. The world holds them with lengths times
 * `scale` and times times its square root, and the functions here convert both ways. */
#ifndef SCREE_TESTS_LAWS_TRIAL_H
#define SCREE_TESTS_LAWS_TRIAL_H

#include <scree/scree.h>

#include "laws/frames.h"
#include "laws/solid.h"
#include "laws/verdict.h"
#include "support/random.h"

#define GRAVITY 9.81

enum { TRIAL_MAX_BODIES = 1100, TRIAL_MAX_JOINTS = 10 };

struct trial;

/* Takes a scene over at its first step, and steps it elsewhere. It keeps the poses and velocities
 * in the trial's world up to date, and names bodies by their handles there. */
typedef struct trial_host {
    scree_status (*step)(struct trial *scene, float dt);
    /* These are called only once it has set trial.hosting. */
    void (*close)(struct trial *scene);
    scree_stats (*stats)(const struct trial *scene);
    scree_contact (*deepest_contact)(const struct trial *scene);
    scree_load (*load_on)(const struct trial *scene, scree_body scenery);
} trial_host;

typedef struct trial_options {
    double scale;
    int divisions; /* each step is cut into this many, to tell the engine's faults from a law's */
    FILE *trace;   /* NULL: none */
    int trace_interval;     /* steps */
    double (*clock)(void);  /* s; NULL: steps are not timed */
    const trial_host *host; /* NULL: its own world steps it */
} trial_options;

/* A dynamic body. */
typedef struct trial_body {
    scree_body handle;
    solid solid;
    double density, gravity_scale;
} trial_body;

typedef struct body_state {
    vector centre;
    scree_quat rotation;
    vector velocity, spin;
} body_state;

/* A kinematic body that turns steadily, and moves at `velocity` * cos(`frequency` * time). */
typedef struct shaker {
    scree_body handle;
    vector velocity, spin;
    double frequency; /* rad/s */
    double start;     /* s, from which that time counts */
} shaker;

typedef struct trial {
    trial_options options;
    verdict *result;
    test_random random;
    scree_world *world;
    void *hosting; /* the host's own */
    double dt, gravity;
    bool planar;
    double half_cell; /* above 0 before trial_open(): X and Z are periodic, this far from zero */
    int steps;
    shaker shaker;
    int body_count, joint_count;
    trial_body bodies[TRIAL_MAX_BODIES];
    scree_joint_def joints[TRIAL_MAX_JOINTS];
} trial;

/* Draws the step length and whether the world is planar. Aborts without memory. */
trial *trial_create(uint64_t seed, trial_options options, verdict *result);
void trial_destroy(trial *scene);

/* Makes the world, which every scene does first. */
void trial_open(trial *scene, double gravity, double restitution_threshold);

/* Adds a body of any type whose shape is already at the world's scale. */
scree_body trial_add(trial *scene, scree_body_def def);

/* Adds a dynamic body with its centre of mass at `centre`. */
scree_body trial_add_solid(trial *scene, const solid *form, vector centre, scree_body_def def);

/* Whether a solid would overlap any body but `exempt`. */
bool trial_overlaps(const trial *scene, const solid *form, vector centre, scree_quat rotation,
                    scree_body exempt);

void trial_add_joint(trial *scene, scree_joint_def def);

/* Takes a step. Returns false instead after `duration` seconds, or once the scene has failed so
 * badly that more steps would tell nothing. */
bool trial_step(trial *scene, double duration);

double trial_time(const trial *scene);
bool trial_is_asleep(const trial *scene);
scree_stats trial_stats(const trial *scene);
scree_load trial_load_on(const trial *scene, scree_body scenery);

/* Among the dynamic bodies; -1 for any other. */
int trial_index_of(const trial *scene, scree_body body);

/* The null handle gives the world's frame. */
scree_pose trial_pose(const trial *scene, scree_body body);
body_state trial_state(const trial *scene, int index);

/* Notes the present figure of a law. */
void trial_observe(trial *scene, const char *name, double figure, double bound);

/* Writes to the trace, if there is one. */
void trial_trace(const trial *scene, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
