/* A constraint is a contact or a joint, as the solver colours and batches it. */
#ifndef SCREE_SOLVER_CONSTRAINT_H
#define SCREE_SOLVER_CONSTRAINT_H

#include "narrowphase/narrowphase.h"

enum scree_constraint_flags {
    SCREE_CONSTRAINT_ANCHORED = 1, /* A is static or kinematic */
    SCREE_CONSTRAINT_BOUNCES = 2,
    SCREE_CONSTRAINT_ROLLS = 4,
    SCREE_CONSTRAINT_ANISOTROPIC = 8, /* either body is, or has locks, or is off centre */
    SCREE_CONSTRAINT_UNEVEN = 16,     /* its bodies are dynamic, and on different levels */
    SCREE_CONSTRAINT_MATERIAL = 32    /* either body has SCREE_HAS_MATERIAL */
};

enum {
    SCREE_FIRST_JOINT_KIND = SCREE_CONTACT_FOUR_POINTS + 1,
    /* A pin between dynamic bodies that turn alike about every axis. */
    SCREE_KIND_ROUND_PIN = SCREE_JOINT_KINDS,
    /* Constraints are coloured in order of rank. Joints have 0; see constraint.wide.c. */
    SCREE_ARRIVAL_RANKS = 4,
    SCREE_RANKS = 3 * SCREE_CONTACT_FOUR_POINTS + SCREE_ARRIVAL_RANKS
};

typedef struct scree_constraint {
    uint32_t a, b;   /* rows; B is dynamic */
    uint32_t colour; /* its rank, until it is coloured */
    uint8_t kind;    /* a scree_contact_kind, or SCREE_FIRST_JOINT_KIND + a scree_joint_kind */
    uint8_t flags;
    uint8_t level; /* B's */
    uint8_t
        siblings; /* other loaded manifolds of several points, between the same dynamic bodies */
    void *record; /* a cached contact, or a scree_joint_record */
} scree_constraint;

/* Kernels move all but the record as one row. This is where a byte lies in its last word. */
#define SCREE_CONSTRAINT_SHIFT(field)                                                              \
    (8 * (int)(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__                                           \
                   ? offsetof(scree_constraint, field) % 4                                         \
                   : 3 - offsetof(scree_constraint, field) % 4))

_Static_assert(offsetof(scree_constraint, record) == 16, "a row is four words");

_Static_assert(sizeof(scree_constraint) <= 24, "a block sorts its constraints several times");

typedef SCREE_ARRAY(scree_constraint) scree_constraints;

/* A constraint is SCREE_CONSTRAINT_ANISOTROPIC if either body has any of these. */
enum { SCREE_NEEDS_TENSOR = SCREE_IS_ANISOTROPIC | SCREE_HAS_LOCKS | SCREE_IS_OFF_CENTRE };

/* Lists those that are not gaps. They must have been cached. */
SCREE_WIDE_ENTRY(scree_status, scree_list_constraints,
                 (scree_constraints * constraints, const scree_bodies *bodies,
                  const scree_pending_contacts *pending, float dt, scree_arena *scratch));

/* Contacts that an earlier step has coloured: run by run, and after the last run the crossings. */
typedef struct scree_kept_contacts {
    const scree_constraint **items;
    uint32_t *run_ends;
    uint32_t count, run_count;
    uint32_t flags; /* of them all */
} scree_kept_contacts;

#endif
