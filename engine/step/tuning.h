/* The constants that shape the simulation, and the engine's limits. A length here is the most that
 * it can be: each shrinks with `size`, the inner radius of a pair's smaller body. */
#ifndef SCREE_STEP_TUNING_H
#define SCREE_STEP_TUNING_H

/* ---- Distances ------------------------------------------------------------------------------- */

/* Slop is the overlap that counts as none: above rounding and resting overlap, below sight. */
#define SCREE_MAX_SLOP 0.0005F /* m */
#define SCREE_SLOP_PER_SIZE 0.05F

/* A pair within the margin has a contact even at rest, ready for a push within the step. */
#define SCREE_MAX_MARGIN 0.02F /* m */
#define SCREE_MARGIN_PER_SIZE 0.25F

/* A manifold is reused until its bodies have moved this many slops against each other. */
#define SCREE_REUSE_SLOPS 4.0F

/* ---- Softness -------------------------------------------------------------------------------- */

/* A contact's frequency, in cycles a sub-step. Piles overlap four times as much at half of it, and
 * towers shake a sixth above it. */
#define SCREE_CONTACT_CYCLES 0.25F
/* Contacts with what cannot move are stiffer, so that a load does not press a body into them. */
#define SCREE_ANCHORED_CYCLES 0.5F
#define SCREE_CONTACT_DAMPING_RATIO 10.0F
#define SCREE_MAX_PUSH_OUT 3.0F /* m/s: how fast an overlap may be undone */

/* A loaded manifold learns its own sag and takes it up. More stiffness would topple towers. */
#define SCREE_SAG_TIME 0.25F /* s */
#define SCREE_MAX_SAG 0.001F /* m */
#define SCREE_SAG_SLOPS 4.0F

/* ---- Joints ---------------------------------------------------------------------------------- */

/* The relaxing pass overshoots a joint's locks by this factor, which sends a load along a chain
 * three times as fast. Without it the frequency below would make chains shake; above 1.6 whips
 * gain energy. A limit cannot overshoot, or it would bounce, so it has a contact's frequency. */
#define SCREE_JOINT_OVERSHOOT 1.5F
#define SCREE_JOINT_CYCLES 0.35F /* a sub-step; chains shake from 0.4 */
#define SCREE_CROWDED_CYCLES                                                                       \
    0.2F /* for joints that share out a body's mass; hubs shake at 0.25                            \
          */
#define SCREE_JOINT_DAMPING_RATIO 5.0F

/* The most of a spring's (radians a sub-step)^2 that is integrated explicitly, and so without loss.
 * A body is stable up to 4, and so on any 16 springs in line. */
#define SCREE_EXPLICIT_SPRING 0.25F

/* ---- Landings -------------------------------------------------------------------------------- */

#define SCREE_LOOK_AHEAD_STEPS 2.0F  /* so that a body that speeds up is still covered */
#define SCREE_CREEP_SPEED 0.002F     /* m/s: a point that closes slower is not looked ahead for */
#define SCREE_LINEAR_TURN 0.25F      /* rad: the most turning that is taken as a straight line */
#define SCREE_IMPACT_SPEED 0.25F     /* m/s: a point stopped from a higher speed is an impact */
#define SCREE_IMPACT_TOLERANCE 1e-4F /* m/s: what an impact's points are iterated to */
#define SCREE_SHOCK_TOLERANCE 5e-3F  /* m/s: the same for the contacts behind it */
#define SCREE_BOUNCE_CLEARANCE                                                                     \
    8.0F /* a body bounces only if its speed would lift it this many overlaps */

enum {
    SCREE_IMPACT_SWEEPS = 32,       /* over one manifold's points */
    SCREE_TILTED_IMPACT_SWEEPS = 4, /* between dynamic bodies that do not meet face to face */
    SCREE_LOOK_AHEAD_ROUNDS = 40,   /* poses tried for one pair */
    SCREE_BOUNCE_ROUNDS = 8         /* over the whole world, in one sub-step */
};

/* ---- Sleep ----------------------------------------------------------------------------------- */

/* A body is still while no point of it moves faster than this, or than this many outer radii. */
#define SCREE_MAX_STILL_SPEED 0.05F /* m/s */
#define SCREE_STILL_RADII_PER_SECOND 0.1F
#define SCREE_TIME_TO_SLEEP 0.5F /* s */

/* ---- Limits ---------------------------------------------------------------------------------- */

#define SCREE_MAX_COORDINATE 1e9 /* m: doubles still resolve a tenth of a micrometre */
#define SCREE_MIN_DT 1e-12F      /* s */
#define SCREE_MAX_DT 1e6F
#define SCREE_MAX_SPEED 1e7F /* m/s or rad/s: a faster body is frozen, before floats overflow */

enum {
    SCREE_MAX_BODIES = 1 << 27,
    SCREE_MAX_SUBSTEPS = 1024,
    /* The average over a block of neighbours. A dense pile has under 20. */
    SCREE_MAX_PAIRS_PER_BODY = 2048,
    /* On top of that, so that one large body may lie on a great many small things. */
    SCREE_SPARE_PAIRS_PER_BLOCK = 1 << 20
};

#endif
