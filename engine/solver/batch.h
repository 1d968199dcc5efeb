/* Constraints are solved in batches, one to a lane, that share no dynamic body. A short batch
 * repeats its last constraint: those lanes compute and store the same values, so no kernel needs a
 * mask. A kernel may skip work that no lane needs, but no lane's result may depend on the others.
 */
#ifndef SCREE_SOLVER_BATCH_H
#define SCREE_SOLVER_BATCH_H

#include "islands/refinement.h"
#include "solver/constraint.h"

/* What the kernels change, by row. */
typedef struct scree_motions {
    scree_velocity *velocity;
    /* The velocity before this sub-step's gravity and warm start. The next sub-step begins with
     * 2 velocity - previous, which applies both again without a visit to any constraint. An impulse
     * that must not be repeated is added here too. Static and kinematic bodies are read from here.
     */
    scree_velocity *previous;
    scree_velocity *shift; /* the sum of velocity * sub-step: how far it has moved and turned */
    uint8_t *turning;      /* whether its rotation is followed in each sub-step; see turning.h */
    scree_quat *rotation;  /* of those whose rotation is */
    uint32_t *shaken;      /* the last sweep in which an impact changed its motion, or 0 */
    scree_need *needs;
} scree_motions;

/* A spring and damper, as the factors of an impulse. */
typedef struct scree_softness {
    float bias_rate;  /* 1/s: from error to the speed that undoes it */
    float mass_scale; /* 1: rigid */
    float compliance; /* s: from the speed that an impulse gives to the error that bears it */
} scree_softness;

/* With a = h w (2 zeta + h w), the mass scale is a / (1 + a), and the old impulse keeps that share
 * too. `cycles` is the frequency times the sub-step h. */
static inline scree_softness softness_of(float cycles, float damping_ratio, float substep)
{
    float phase = 2 * SCREE_PI * cycles;
    float spread = 2 * damping_ratio + phase;
    return (scree_softness){phase / (spread * substep), phase * spread / (1 + phase * spread),
                            substep / (phase * phase)};
}

typedef enum scree_pass_kind {
    SCREE_PASS_PREPARE, /* fills the batches from the cached contacts, and applies the warm start */
    SCREE_PASS_IMPACT,  /* see impacts.h */
    SCREE_PASS_SOLVE,   /* normals only, pushing overlaps out and letting gaps close */
    SCREE_PASS_RELAX,   /* takes the push-out's speed away again, and applies friction */
    SCREE_PASS_MEASURE, /* after the last sub-step: finds the needs of contacts; see strain.h */
    /* Before and after the direct solve of joints; see joints/trees.h. */
    SCREE_PASS_READ_LOCKS,
    SCREE_PASS_PUSH_LOCKS,
    SCREE_PASS_COUNT
} scree_pass_kind;

/* Rows are grouped in regions of 2 to this power, to tell a block that an impact has reached it. */
enum { SCREE_REGION_SHIFT = 8 };

/* Which contacts an impact pass visits. */
typedef struct scree_sweep {
    uint32_t number; /* above that of every earlier sweep of the same bodies in this step */
    uint32_t since;  /* bodies shaken in this sweep or a later one have their contacts visited */
    bool first;      /* so have those that are due, or may bounce */
    bool lone;       /* if not, a blow is passed on only to anchored bodies, or by a bounce */
    _Atomic uint32_t *mass_ratio; /* is raised to that of each contact that it changes */
    _Atomic uint32_t *regions;    /* unless NULL, gets `number` wherever a body is shaken */
} scree_sweep;

typedef struct scree_pass {
    scree_motions motions;
    const scree_bodies *bodies;
    const scree_joints *joints;
    const scree_step *step;
    uint8_t *watched;     /* by row: the sweep must check the body, however little it moves */
    float *split_weights; /* by row, in a world with joints; see joints/block_joints.h */
    scree_softness softness[2][2];  /* see contact_softness() */
    float substep, inverse_substep; /* s, 1/s */
    float unit_speed;               /* g dt */
    float seating;                  /* m/s: the bias that takes a landing point to SCREE_SEATING */
    float damping;                  /* at least 1: the factor on the damping ratios */
    /* See pace.h for these two. */
    float firmness;   /* up to 1: the factor on the frequency of contacts and joints */
    float warm_time;  /* s, up to a sub-step: how long the last step's forces act at the start */
    float elapsed;    /* s, at the end of this sub-step */
    uint32_t parity;  /* counts sub-steps, to vary the order of a manifold's points */
    bool refined;     /* its tier is not the coarsest */
    bool first, last; /* in the last sub-step the relax pass also caches the results */
    scree_sweep sweep;
} scree_pass;

/* In a planar world two points are a whole face. */
static inline bool are_faces(const scree_pass *pass, size_t points)
{
    return points > (pass->step->settings.planar ? 1U : 2U);
}

static inline scree_softness contact_softness(const scree_pass *pass, size_t points, bool anchored)
{
    return pass->softness[anchored][are_faces(pass, points)];
}

static inline void pass_shake(const scree_pass *pass, uint32_t row)
{
    pass->motions.shaken[row] = pass->sweep.number;
    if (pass->sweep.regions) {
        atomic_store_explicit(&pass->sweep.regions[row >> SCREE_REGION_SHIFT], pass->sweep.number,
                              memory_order_relaxed);
    }
}

/* What the impact stage knows of a batch of contacts without touching it. Lanes are bits. */
typedef struct scree_batch_state {
    uint16_t due;      /* the lanes that will be struck in the next sub-step, if nothing changes */
    uint16_t bouncy;   /* those with a restitution */
    uint16_t rattling; /* those of them whose closed points the soft step must leave alone */
    bool has_material;
    bool struck; /* its blows are in use in this sub-step */
} scree_batch_state;

/* Of loaded contacts, as shares of the thickness. */
typedef struct scree_overlaps {
    float sum, most;
    uint32_t count, face_count; /* the latter have four points */
    bool uneven;                /* some contact is between very unequal masses */
} scree_overlaps;

static inline void overlaps_add(scree_overlaps *total, scree_overlaps part)
{
    *total = (scree_overlaps){total->sum + part.sum, float_max(total->most, part.most),
                              total->count + part.count, total->face_count + part.face_count,
                              total->uneven || part.uneven};
}

/* Batches of one kind and colour. Each array has an item for each batch. */
typedef struct scree_run {
    const struct scree_kernels *kernels;
    void *batches;
    scree_batch_state *states;             /* contacts only */
    void *blows;                           /* the same: the impulses of this sub-step's impacts */
    struct scree_wide_rolling *rolling;    /* NULL unless its contacts resist rolling */
    struct scree_wide_material *materials; /* NULL unless some may need one */
    void *tensors;                        /* NULL, or the inertias of bodies that are anisotropic */
    const scree_constraint **constraints; /* until it is prepared */
    scree_overlaps overlaps;              /* after the last sub-step */
    uint32_t count;                       /* of constraints */
    uint8_t kind;
    bool anchored, rolls;
    bool bounces;      /* any of its contacts may */
    bool has_overload; /* any of its joints may be solved directly; see joints/trees.h */
} scree_run;

/* These three are for the run's own kernels, as others may have other lanes. */

static inline uint32_t run_batch_count(const scree_run *run)
{
    return (run->count + SCREE_LANES - 1) / SCREE_LANES;
}

/* The lanes that are not repeats. */
SCREE_INLINE uint32_t run_live_lanes(const scree_run *run, uint32_t batch)
{
    return bits_first(run->count - batch * SCREE_LANES);
}

static inline const scree_constraint *run_constraint(const scree_run *run, uint32_t batch,
                                                     uint32_t lane)
{
    return run->constraints[index_min(batch * SCREE_LANES + lane, run->count - 1)];
}

/* One of several parts. More requests at once than the cache can track would stall the kernel. */
SCREE_INLINE void prefetch_part(const void *from, size_t size, size_t part, size_t parts)
{
    size_t each = round_up(divide_up(size, parts), SCREE_CACHE_LINE);
    prefetch_bytes((const char *)from + part * each, each);
}

/* The bytes from `first` to `end` of each lane's record. */
SCREE_INLINE void prefetch_records(void *const *records, size_t first, size_t end)
{
    SCREE_UNROLL
    for (int lane = 0; lane < SCREE_LANES; lane++) {
        prefetch_bytes((const char *)records[lane] + first, end - first);
    }
}

/* Every batch of contacts begins with its bodies' rows. */
typedef struct scree_contact_head {
    uint32_t a[SCREE_LANES], b[SCREE_LANES];
} scree_contact_head;

typedef struct scree_kernels {
    uint32_t lanes;
    size_t batch_size, blows_size, tensors_size, rolling_size, material_size;
    /* PREPARE and RELAX return zero unless the next impact stage must examine a lane. IMPACT
     * returns how many contacts it has changed. */
    uint32_t (*passes[SCREE_PASS_COUNT])(const scree_pass *pass, scree_run *run);
} scree_kernels;

#define SCREE_DECLARE_KERNELS(name)                                                                \
    extern const scree_kernels name##_baseline, name##_avx2, name##_avx512

SCREE_DECLARE_KERNELS(scree_sphere_kernels);
SCREE_DECLARE_KERNELS(scree_one_point_kernels);
SCREE_DECLARE_KERNELS(scree_two_point_kernels);
SCREE_DECLARE_KERNELS(scree_four_point_kernels);
SCREE_DECLARE_KERNELS(scree_pin_kernels);
SCREE_DECLARE_KERNELS(scree_joint_kernels); /* for the other kinds of joint */

#endif
