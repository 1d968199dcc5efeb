/* The constants of walking. */
#ifndef SCREE_CHARACTER_TUNING_H
#define SCREE_CHARACTER_TUNING_H

/* A character keeps this gap, its skin, from all else: above rounding, below sight. It is a share
 * of its inner radius, and 6 mm for a person. */
#define SCREE_SKIN_PER_SIZE 0.02F
/* A gap may be this share short of the clearance before it stops a move. */
#define SCREE_SKIN_GIVE 0.1F
/* It stands on what lies within this many skins. */
#define SCREE_STANDING_SKINS 2.0F

/* It gives way by up to this many inner radii in a step, to what moves into it. */
#define SCREE_YIELD_PER_SIZE 2.0F
/* Following a slope makes a move at most this many times as long, so it slows beyond 60 degrees. */
#define SCREE_SLOPE_STRETCH 2.0F
/* On the ground, rising counts this many times less than turning aside, so that a slope does not
 * change its heading or its speed over the map. */
#define SCREE_RISE_EASE 100.0
/* On stairs it takes strides of this many inner radii, which is less than a tread. */
#define SCREE_STRIDE_PER_SIZE 0.5F
/* An edge holds it up only along a normal that rises by this much. */
#define SCREE_LEAST_LEDGE_RISE 0.01F

/* It pushes bodies this many steps' travel ahead of it, and up to this much faster than it walks,
 * so that they have made room by the time that it comes. */
#define SCREE_PUSH_LEAD 1.25F

/* The force on a jammed body is at most what would throw it this many times as fast as the
 * character walks, should it slip free. */
#define SCREE_MOST_KICK 8.0F

/* Bounds on the work. A move that needs more ends early. */
enum {
    SCREE_MOST_ADVANCES = 32,
    SCREE_MOST_BARRIERS = 12,
    SCREE_MOST_HALVINGS = 6,
    SCREE_MOST_STRIDES = 8
};

#endif
