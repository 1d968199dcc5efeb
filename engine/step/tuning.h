/* The constants that shape the simulation, and the engine's limits. None is an absolute length,
 * speed or time. Each is a share of `size`, the inner radius of a pair's smaller body, or is
 * counted in the step's own units: g dt for a speed, and g dt^2 for a length. So a scene with its
 * lengths times s and its times times sqrt(s) behaves alike. Sizes of jobs stand beside their
 * loops. */
#ifndef SCREE_STEP_TUNING_H
#define SCREE_STEP_TUNING_H

/* The g of those units in a weightless world. */
#define SCREE_STANDARD_GRAVITY 9.81F /* m/s^2 */

/* ---- Distances ------------------------------------------------------------------------------- */

/* Slop is the overlap that counts as none: above rounding and resting overlap, below sight. */
#define SCREE_SLOP_PER_FALL 0.18F /* g dt^2: half a millimetre at 60 steps a second */
#define SCREE_LEAST_SLOP_PER_SIZE 0.001F
#define SCREE_MOST_SLOP_PER_SIZE 0.05F

/* A pair within the margin has a contact even at rest, ready for a push within the step. */
#define SCREE_MARGIN_PER_SIZE 0.04F

/* A point lands this deep, so that rounding does not leave some of a face's points open. */
#define SCREE_SEATING 0.032F /* g h^2, for the sub-step h: more than its sag would be energy */

/* A manifold is reused until its bodies have moved this many slops against each other. */
#define SCREE_REUSE_SLOPS 4.0F

/* A pair with a mesh or a compound that hardly moves looks for its pieces once in so many steps. */
enum { SCREE_STEPS_PER_SEARCH = 4 };

/* ---- Softness -------------------------------------------------------------------------------- */

/* A contact's frequency, in cycles a sub-step. Two passes can build a stiffness of at most 4 m /
 * h^2, which is 0.32 cycles. A spring below that damps a pile's slow waves, and one above feeds
 * them. */
#define SCREE_CONTACT_CYCLES 0.25F
/* Faces also bear a torque, which friction must help to hold, and friction has only one pass. Their
 * limit is about 0.25. */
#define SCREE_FACE_CYCLES 0.2F
#define SCREE_CONTACT_DAMPING_RATIO 10.0F
/* Past this many sub-steps the damping ratios grow with them. So a spring that is made stiffer
 * gives up its old overlap no faster, and does not throw its load. */
#define SCREE_DAMPED_SUBSTEPS 4.0F
/* A contact's grows no further, or a tall stack's waves would be too quick for it to damp. */
#define SCREE_MOST_DAMPING_RATIO 40.0F
/* An overlap is undone at no more than the speed of a fall through this many outer radii. */
#define SCREE_PUSH_OUT_RADII 1.0F
/* A dent is undone this many times faster, on top of the usual rate; see solver/dents.h. What does
 * not give way is a load after all, so only this share of a dent is remembered after a step. */
#define SCREE_DENT_HASTE 3.0F
#define SCREE_DENT_MEMORY 0.9F

/* A body flies free while constraints change its acceleration by less than this share. */
#define SCREE_FREE_FLIGHT_SHARE 0.05F

/* A change of dt; see pace.h. */
#define SCREE_PACE_DECAY (1.0F / 16)   /* s forgotten a second: slower than overlaps are undone */
#define SCREE_LONGEST_PACE (1.0F / 30) /* s: so that one hitch does not leave the world soft */
#define SCREE_MOST_WARM_GROWTH 16.0F

/* ---- Manifolds ------------------------------------------------------------------------------- */

/* Points within this many slops of the nearest share in placing the centre of friction. */
#define SCREE_CENTRE_SLOPS 10.0F
/* Points are solved as a block only if each way of loading them has this share of the response. */
#define SCREE_LEAST_BLOCK_RESPONSE 1e-5F
/* The share of their impulse that such a solve may be out by. */
#define SCREE_BLOCK_ROUNDING 1e-4F

enum { SCREE_REFINED_ITERATIONS = 4 }; /* at most, over points that are not, in one pass */

/* ---- Hertz's law ----------------------------------------------------------------------------- */

/* In radians a sub-step. One pass builds at most 1.4, and a stiffer spring needs a finer level. */
#define SCREE_MOST_HERTZ_PHASE 1.0F
/* A collision that stays under this lasts ten sub-steps, and is followed through them. */
#define SCREE_YIELDING_PHASE 0.35F
#define SCREE_LEAST_HERTZ_BOUNCE 0.01F /* with less, the damper would make a contact creep */
/* The bias is divided by the damper's gain, so neither that nor its ratio may be zero. */
#define SCREE_LEAST_HERTZ_DAMPING 5e-5F
#define SCREE_LEAST_GAIN 1e-12F

/* ---- Joints ---------------------------------------------------------------------------------- */

/* A sub-step. It is well under what two passes can build, since a thin body couples its joints so
 * tightly that they converge slowly. */
#define SCREE_JOINT_CYCLES 0.22F
/* For a joint to what cannot move. Past 0.27 it would damp a swing less than its drift, which lags,
 * feeds it. */
#define SCREE_ANCHORED_CYCLES 0.265F
#define SCREE_ANCHORED_LIMIT_CYCLES 0.5F
#define SCREE_CROWDED_CYCLES 0.2F /* for joints that share out a body's mass */
/* Pins between round bodies, of which nets are made, have no such trouble. The relaxing pass
 * overshoots them, which lets two passes build 0.36 cycles. */
#define SCREE_ROUND_PIN_OVERSHOOT 1.5F
#define SCREE_ROUND_PIN_CYCLES 0.33F
#define SCREE_JOINT_DAMPING_RATIO 5.0F

/* The most of a spring's (radians a sub-step)^2 that is integrated explicitly, and so without loss.
 * A body is stable up to 4, and so on any 16 springs in line. */
#define SCREE_EXPLICIT_SPRING 0.25F

/* ---- Looking ahead --------------------------------------------------------------------------- */

#define SCREE_LOOK_AHEAD_STEPS 2.0F /* so that a body that speeds up is still covered */
#define SCREE_CREEP_SLOPS 0.067F    /* a step: a point that closes slower is not looked ahead for */
#define SCREE_LINEAR_TURN 0.25F     /* rad: the most turning that is taken as a straight line */

enum {
    SCREE_LOOK_AHEAD_ROUNDS = 40, /* poses tried for one pair */
    SCREE_MAX_SPIN_PIECES = 16    /* into which a free turn is cut, to keep each linear */
};

/* ---- Stepping again -------------------------------------------------------------------------- */

/* A slice's springs are as slow as the whole step's. But it is often for a body that is driven hard
 * into something fixed, so those contacts have this many times the frequency. */
#define SCREE_SLICED_ANCHORING 2.0F

enum {
    SCREE_SLICES = 4,      /* into which a step is cut for bodies whose paths were unsound */
    SCREE_SLICE_DEPTH = 3, /* how often a slice is cut again, before a body is put back */
};

/* ---- Spin ------------------------------------------------------------------------------------ */

/* rad a step: an anisotropic body that turns further has its rotation followed in each sub-step. */
#define SCREE_FAST_TURN 0.25F
/* It spins about one axis while no more than this share of its spin is across that. */
#define SCREE_STEADY_SPIN_SHARE 0.3F

/* rad a step: what turns less carries a body along a line, as far as friction can tell. */
#define SCREE_LEAST_CARRYING_TURN 5e-4F
/* A motion is nothing if it is less than this both in radii a step and in g dt. */
#define SCREE_NEGLIGIBLE_MOTION 0x1p-40F

/* ---- Impacts --------------------------------------------------------------------------------- */

/* In g dt. Gravity alone brings a resting body to less than the first within a step. */
#define SCREE_IMPACT_SPEED 1.5F      /* a point that closes faster starts an impact */
#define SCREE_PASSED_ON_SPEED 0.1F   /* a point that an impact makes close faster joins it */
#define SCREE_IMPACT_TOLERANCE 0.01F /* what an impact's contacts are iterated to */
/* In g times a sub-step: a bouncy point that is slower may be at rest, whatever the threshold. */
#define SCREE_RATTLING_SPEED 0.25F
/* A point arrives if less than this share of its travel in the sub-step is left of its gap. */
#define SCREE_ARRIVAL_SHARE 1e-3F

enum {
    /* Over one manifold's points, in one visit. In a heap its neighbours would undo finer work. */
    SCREE_ANCHORED_ITERATIONS = 8,
    SCREE_POINT_ITERATIONS = 2,
    /* An impact is lone while it changes no more contacts than this in a sweep. */
    SCREE_LONE_IMPACT_CONTACTS = 16,
    /* It gets this many sweeps for each unit of its greatest mass ratio, which is what it takes. */
    SCREE_SWEEPS_PER_MASS_RATIO = 8,
    /* But a sub-step examines at most this many contacts for it, over the square of those that it
     * began at. A sweep counts as at least SCREE_LEAST_SWEEP_WORK. */
    SCREE_LONE_IMPACT_WORK = 1 << 20, /* in a slice, its share of this */
    SCREE_LEAST_SWEEP_WORK = 32,
    /* Any other gets this many sweeps, and this many rounds between blocks. */
    SCREE_IMPACT_SWEEPS = 16,
    SCREE_IMPACT_ROUNDS = 8,
    /* Between ranks it gets this many where many contacts bounce, since each costs messages. */
    SCREE_BORDER_ROUNDS = 3
};

/* ---- Refinement ------------------------------------------------------------------------------ */

#define SCREE_DEFAULT_TOLERANCE 0.01F

/* A column of N bodies of height a and width w, whose lowest overlap is d, buckles when its lean
 * d N^2 a / w^2 reaches 1.3. Its contacts' mean is then a quarter of that, and a wall's, whose
 * bricks each rest on two, a sixteenth. An island's mean is kept under half of a wall's. */
#define SCREE_MOST_LEAN 0.04F
/* A load of more bodies' weights than this is taken to be a heavy body, and not a taller column. */
#define SCREE_TALLEST_COLUMN 256.0F
/* Before its load has come on, a stack is taken to lean this share of what a column as tall would.
 */
#define SCREE_FORESEEN_LEAN 0.08F
/* The least square of the cosine between a normal in a column and gravity, or the line of centres.
 */
#define SCREE_UPRIGHT_SQUARE 0.98F
/* A linkage's load jumps as it whips, and a joint that is stiffened once it has opened snaps shut
 * with energy that it never had. So a joint is kept ready for this many times its load, once its
 * bodies are as fast as a fall through this many of their radii. At rest it has the least, since
 * the worst joint is above the mean. */
#define SCREE_LEAST_HEADROOM 2.0F
#define SCREE_JOINT_HEADROOM 8.0F
#define SCREE_WHIPPING_RADII 0.25F
/* rad: the most that a jointed body should turn in a sub-step. */
#define SCREE_MOST_JOINTED_TURN 0.04F

/* On a finer level, an overlap or gap of one tolerance is undone at this share of the usual rate.
 */
#define SCREE_SLACK_CLOSING 0.125F
#define SCREE_LEAST_WAITING_SLACK (1.0F / 64) /* of a joint's, so that small waves are damped */

/* A need of 1 is just within tolerance, and each level quarters it. */
#define SCREE_URGENT_NEED 4.0F  /* raises a level at once; a lesser one must last */
#define SCREE_EASY_NEED 0.1875F /* would be three quarters on the level below */
/* Between reviews, a block's contacts are looked at only if one overlaps by an urgent need. Or by
 * this, where most lie face to face: a stack buckles sooner, and is thrown up if stiffened late. */
#define SCREE_SUSPECT_STACKED_NEED 0.25F
/* They are too if a body meets one this many times its mass, which counts as bearing down on it
 * once their contact carries so many of the lighter one's weights. */
#define SCREE_UNEVEN_MASSES 30.0F
#define SCREE_SQUEEZING_WEIGHTS 4.0F

enum {
    SCREE_DEFAULT_MAX_SUBSTEPS = 64,
    SCREE_LARGEST_RETAKEN = 256, /* bodies; a larger island would make the step hitch */
    SCREE_STEPS_PER_REVIEW = 8,  /* finding islands costs about a tenth of a step */
    /* The score, in a row, to go up. A need half as large as an urgent one scores 2 at a review. A
     * lesser one, such as an avalanche's, scores 1 at every other. */
    SCREE_STRAINED_REVIEWS = 4,
    SCREE_EASY_REVIEWS = 4 /* in a row, to come down a level */
};

/* ---- Epochs ---------------------------------------------------------------------------------- */

/* A body's leash. Two calm bodies leave half of the margin between them, and two with flat faces
 * at most double what a manifold may be reused for. */
#define SCREE_LEASH_MARGINS 0.25F
#define SCREE_LEASH_SLOPS 2.0F
#define SCREE_UNEVEN_LEASHES 2.0F /* the most that a kept manifold's two leashes may differ by */
/* Of the bodies. Any other costs a little more in an epoch than it would without. */
#define SCREE_LEAST_KEPT_SHARE 0.5F

enum {
    SCREE_SHORTEST_EPOCH = 8, /* steps that leashes must be good for, for one to be opened */
    SCREE_LONGEST_EPOCH = 64, /* the colours go by the loads of its first step */
    /* With more loose bodies than one in so many, searching for each costs what is saved. */
    SCREE_BODIES_PER_LOOSE = 16,
    SCREE_JOLT_RATIO = 4 /* with this many times that, even the step in hand is taken afresh */
};

/* ---- Sleep ----------------------------------------------------------------------------------- */

/* A body of outer radius r has the natural time sqrt(r / g), and the speed sqrt(g r). */
#define SCREE_STILL_SPEED 0.016F       /* no point of a still body moves faster */
#define SCREE_STILL_RADII (1.0F / 600) /* or further in a step */
#define SCREE_TIME_TO_SLEEP 2.2F       /* half a second for a ball 1 m wide */
/* g: nor has its motion changed faster than this, on average since it became still. */
#define SCREE_STILL_ACCELERATION 0.001F
/* A change of this speed starts the time anew, or one that has just stopped would wait long. */
#define SCREE_RESTARTING_CHANGE 0.005F

/* ---- Limits ---------------------------------------------------------------------------------- */

#define SCREE_MAX_COORDINATE 1e9 /* m: doubles still resolve a tenth of a micrometre */
#define SCREE_MIN_DT 1e-12F      /* s */
#define SCREE_MAX_DT 1e6F
#define SCREE_MAX_SPEED 1e7F /* m/s or rad/s: a faster body is frozen, before floats overflow */
#define SCREE_MIN_TOLERANCE 1e-6F

enum {
    SCREE_MAX_BODIES = 1 << 27,
    SCREE_MAX_SUBSTEPS = 1024,
    /* The average over a block of neighbours. A dense pile has under 20. */
    SCREE_MAX_PAIRS_PER_BODY = 2048,
    /* On top of that, so that one large body may lie on a great many small things. */
    SCREE_SPARE_PAIRS_PER_BLOCK = 1 << 20
};

#endif
