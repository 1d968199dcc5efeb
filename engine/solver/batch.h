/* Constraints are solved in batches of eight that share no dynamic body. A short batch repeats its
 * last constraint: those lanes compute and store the same values, so no kernel needs a mask. */
#ifndef SCREE_SOLVER_BATCH_H
#define SCREE_SOLVER_BATCH_H

#include "narrowphase/narrowphase.h"

/* What the kernels change, by row. */
typedef struct scree_motions {
    scree_velocity *velocity;
    /* The velocity before this sub-step's gravity and warm start. The next sub-step begins with
     * 2 velocity - previous, which applies both again without a visit to any constraint. An impulse
     * that must not be repeated is added here too. Static and kinematic bodies are read from here.
     */
    scree_velocity *previous;
    scree_velocity *shift; /* the sum of velocity * sub-step: how far it has moved and turned */
} scree_motions;

/* A spring and damper, as the factors of an impulse. */
typedef struct scree_softness {
    float bias_rate;  /* 1/s: from error to the speed that undoes it */
    float mass_scale; /* 1: rigid */
} scree_softness;

/* With a = h w (2 zeta + h w), the mass scale is a / (1 + a), and the old impulse keeps that share
 * too. `cycles` is the frequency times the sub-step h. */
static inline scree_softness softness_of(float cycles, float damping_ratio, float substep)
{
    float phase = 2 * SCREE_PI * cycles;
    float spread = 2 * damping_ratio + phase;
    return (scree_softness){phase / (spread * substep), phase * spread / (1 + phase * spread)};
}

typedef enum scree_pass_kind {
    SCREE_PASS_SOLVE, /* normals only, pushing overlaps out and letting gaps close */
    SCREE_PASS_UNDO,  /* takes back what stopped a body that is to bounce */
    SCREE_PASS_BOUNCE,
    SCREE_PASS_RELAX, /* takes the push-out's speed away again, and applies friction */
    SCREE_PASS_COUNT
} scree_pass_kind;

typedef struct scree_pass {
    scree_motions motions;
    const scree_bodies *bodies;
    const scree_step *step;
    uint8_t
        *watched; /* by row: set for a body that the sweep must check, however little it moves */
    float *split_weights;       /* by row, in a world with joints; see joints/block_joints.h */
    scree_softness softness[2]; /* between dynamic bodies, and against anchored ones */
    float inverse_substep;
    /* See pace.h for these two. */
    float firmness;   /* up to 1: the factor on the frequency of contacts and joints */
    float warm_time;  /* s, up to a sub-step: how long the last step's forces act at the start */
    float elapsed;    /* s, at the end of this sub-step */
    uint32_t parity;  /* counts sub-steps, to vary the order of a manifold's points */
    bool first, last; /* in the last sub-step the relax pass also writes the records */
} scree_pass;

/* Batches of one kind and colour. */
typedef struct scree_run {
    void *batches;
    void *extras;  /* NULL, or for each batch the state of bouncing and rolling */
    void *tensors; /* NULL, or for each batch the inertias of bodies that are anisotropic */
    const scree_constraint *const *constraints; /* until it is prepared */
    uint32_t count;                             /* of constraints */
    uint8_t kind;
    bool anchored;
} scree_run;

static inline uint32_t run_batch_count(const scree_run *run)
{
    return (run->count + SCREE_LANES - 1) / SCREE_LANES;
}

static inline const scree_constraint *run_constraint(const scree_run *run, uint32_t batch,
                                                     uint32_t lane)
{
    return run->constraints[index_min(batch * SCREE_LANES + lane, run->count - 1)];
}

typedef struct scree_contact_head {
    uint32_t a[SCREE_LANES], b[SCREE_LANES];
    scree_lanes ceiling; /* see contact_rules.h */
} scree_contact_head;

typedef struct scree_kernels {
    size_t batch_size, extras_size, tensors_size;
    /* Fills the batches from the records, and applies the warm start. */
    void (*prepare)(const scree_pass *pass, const scree_run *run);
    /* UNDO and BOUNCE see only runs with extras. SOLVE returns whether anything was struck, and
     * BOUNCE whether anything bounced. */
    bool (*passes[SCREE_PASS_COUNT])(const scree_pass *pass, const scree_run *run);

    /* Contacts only, whose batches begin with a scree_contact_head. Relaxes one batch's normals,
     * and returns those of the `shaken` lanes that this changed. They join the impact. */
    uint32_t (*absorb)(const scree_pass *pass, const scree_run *run, uint32_t index,
                       scree_mask shaken);
} scree_kernels;

extern const scree_kernels SCREE_WIDE(scree_sphere_kernels);
extern const scree_kernels SCREE_WIDE(scree_one_point_kernels);
extern const scree_kernels SCREE_WIDE(scree_two_point_kernels);
extern const scree_kernels SCREE_WIDE(scree_four_point_kernels);
extern const scree_kernels SCREE_WIDE(scree_pin_kernels);
extern const scree_kernels SCREE_WIDE(scree_joint_kernels); /* for the other kinds of joint */

#endif
