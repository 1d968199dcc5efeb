/* The joint store. A handle names a slot, which never moves. Each body's joints are a chain through
 * the slots, and no result depends on the order of a chain. */
#ifndef SCREE_JOINTS_STORE_H
#define SCREE_JOINTS_STORE_H

#include "bodies/bodies.h"

#include <scree/joint.h>

enum {
    SCREE_JOINT_TYPES = SCREE_JOINT_WHEEL + 1,
    SCREE_MAX_JOINTS = 1 << 28,
    SCREE_MAX_LOCKS = 6, /* directions in which a joint allows no motion */
    SCREE_MAX_DRIVES = 2 /* those with a limit, motor or spring: its coordinate, then its twist */
};

typedef struct scree_drive_state {
    float spring, motor, limit; /* N or N m, in the last sub-step */
    float angle;                /* rad: the last value of an angle, which counts its whole turns */
} scree_drive_state;

/* What a step changes: floats alone. Forces, unlike impulses, outlast a change of dt. */
typedef struct scree_joint_memory {
    scree_vec3 force;             /* on b, over the last step */
    float locks[SCREE_MAX_LOCKS]; /* N or N m, in the last sub-step */
    scree_drive_state drives[SCREE_MAX_DRIVES];
    scree_vec3 torque;   /* on b about its frame's origin, over the last step */
    scree_vec3 friction; /* N m on b, in the last sub-step */
} scree_joint_memory;

typedef struct scree_joint_slot {
    uint32_t generation; /* odd while the joint lives */
    uint32_t next_free;  /* of a dead slot: the next one + 1, or 0 */
    scree_joint_def def; /* with rotations of unit length */
    float length;        /* m: between the frames' origins at creation */
    scree_joint_memory state;
} scree_joint_slot;

/* The types, split where that changes the solver's work. */
typedef enum scree_joint_kind {
    SCREE_KIND_PIN, /* a ball joint with no limit, spring or friction, that never breaks */
    SCREE_KIND_BALL,
    SCREE_KIND_HINGE,
    SCREE_KIND_SLIDER,
    SCREE_KIND_ROD,    /* a distance joint of one length */
    SCREE_KIND_TETHER, /* any other */
    SCREE_KIND_WELD,
    SCREE_KIND_WHEEL,
    SCREE_JOINT_KINDS
} scree_joint_kind;

/* All that a walk along a chain reads of a living joint, kept apart so that it stays in cache. An
 * end is 2 * a joint's slot, + 1 on the side of b. A body's first_joint is an end. */
typedef struct scree_tie {
    uint32_t bodies[2];            /* slots; SCREE_NONE: the world */
    uint32_t next[2], previous[2]; /* ends, in the chains of a and of b; or SCREE_NONE */
    scree_joint_kind kind;
    bool parts; /* its bodies do not collide */
    bool breakable;
} scree_tie;

/* All zero is empty. What lasts is first_free, each slot's generation, a dead slot's next_free, and
 * a living one's def, length and state. scree_joints_attach() rebuilds the rest. */
typedef struct scree_joints {
    SCREE_ARRAY(scree_joint_slot) slots;
    SCREE_ARRAY(scree_tie) ties; /* by slot */
    uint32_t first_free;         /* + 1; 0: none */
    uint32_t count;
    uint32_t parting_count; /* of those whose bodies do not collide */
} scree_joints;

void scree_joints_free(scree_joints *joints, scree_memory *memory);

/* Room for this many slots in all. */
scree_status scree_joints_reserve(scree_joints *joints, scree_memory *memory, size_t count);

/* Adds a joint for a checked definition. A failure changes nothing. */
scree_status scree_joints_add(scree_joints *joints, scree_bodies *bodies, scree_memory *memory,
                              const scree_joint_def *def, uint32_t *slot);
/* Gives a living joint another checked definition. Its forces stay as they are. */
void scree_joints_change(scree_joints *joints, scree_bodies *bodies, uint32_t slot,
                         const scree_joint_def *def);
/* Counts a filled slot, chains it to its bodies, and gives them SCREE_HAS_JOINTS. */
void scree_joints_attach(scree_joints *joints, scree_bodies *bodies, uint32_t slot);
void scree_joints_remove(scree_joints *joints, scree_bodies *bodies, uint32_t slot);

/* Once this many joints have just been removed: puts their slots in rising order of reuse. */
void scree_joints_sort_freed(scree_joints *joints, uint32_t count);

/* Makes the bodies forget all these joints, which keep their chains; and the reverse. */
void scree_joints_unhook(const scree_joints *joints, scree_bodies *bodies);
void scree_joints_rehook(const scree_joints *joints, scree_bodies *bodies);

/* Whether a joint keeps the bodies in two rows from colliding. */
bool scree_joints_part(const scree_joints *joints, const scree_bodies *bodies, uint32_t row_a,
                       uint32_t row_b);

static inline bool joint_slot_lives(const scree_joint_slot *joint)
{
    return joint->generation % 2 == 1;
}

static inline scree_joint joints_handle(const scree_joints *joints, uint32_t slot)
{
    return (scree_joint){(uint64_t)joints->slots.items[slot].generation << 32 | (slot + 1)};
}

static inline uint32_t joint_handle_slot(scree_joint joint)
{
    return (uint32_t)joint.id - 1;
}

static inline bool joints_contain(const scree_joints *joints, scree_joint joint)
{
    uint32_t slot = joint_handle_slot(joint);
    return slot < joints->slots.count && joint_slot_lives(&joints->slots.items[slot]) &&
           joints->slots.items[slot].generation == joint.id >> 32;
}

/* The slot of body a (side 0) or b (side 1). SCREE_NONE: the world. */
static inline uint32_t joint_body(const scree_joint_def *def, uint32_t side)
{
    return handle_slot(side == 0 ? def->a : def->b);
}

static inline scree_joint_slot *joints_at_end(const scree_joints *joints, uint32_t end)
{
    return &joints->slots.items[end / 2];
}

static inline scree_tie *joints_tie(const scree_joints *joints, uint32_t end)
{
    return &joints->ties.items[end / 2];
}

static inline uint32_t joints_next_end(const scree_joints *joints, uint32_t end)
{
    return joints_tie(joints, end)->next[end % 2];
}

/* The slot of the body at the joint's other end. SCREE_NONE: the world. */
static inline uint32_t joints_partner(const scree_joints *joints, uint32_t end)
{
    return joints_tie(joints, end)->bodies[1 - end % 2];
}

/* For a body's slot, or the world. */
static inline bool joint_body_is_anchored(const scree_bodies *bodies, uint32_t slot)
{
    return slot == SCREE_NONE ||
           bodies->rows.tag[bodies_row(bodies, slot)].flags & SCREE_IS_ANCHORED;
}

/* Whether neither of its bodies is dynamic. */
static inline bool joint_is_idle(const scree_joint_def *def, const scree_bodies *bodies)
{
    return joint_body_is_anchored(bodies, joint_body(def, 0)) &&
           joint_body_is_anchored(bodies, joint_body(def, 1));
}

/* frame_a's rotation on its body, turned as a wheel is steered. */
static inline scree_quat joint_steered_frame(const scree_joint_def *def)
{
    return def->type == SCREE_JOINT_WHEEL
               ? quat_mul(def->frame_a.rotation, quat_from_turn(vec3(0, def->steering, 0)))
               : def->frame_a.rotation;
}

/* Where a frame's origin is now, in world coordinates. */
scree_point scree_joint_origin(const scree_joint_def *def, uint32_t side,
                               const scree_bodies *bodies);

#endif
