/* One rank's part of a world. docs/architecture.md gives the method; start at step.c.
 *
 * A dynamic body has one owner, the rank in whose region it lies. A pair has one keeper, which is
 * the owner of one of its bodies, and holds a ghost of the other. The keeper alone has the pair's
 * contacts, joints and events. Static and kinematic bodies, the scenery, are on every rank. */
#ifndef SCREE_MPI_DOMAIN_H
#define SCREE_MPI_DOMAIN_H

#include "events/loads.h"
#include "mpi/index.h"
#include "mpi/turns.h"
#include "world/world.h"

/* Further bits of scree_part.marks. */
enum {
    SCREE_IS_SCENERY = SCREE_FIRST_SPARE_MARK,
    SCREE_IS_CLAIMED = SCREE_FIRST_SPARE_MARK << 1, /* a ghost whose owner knows of it */
    SCREE_LASTING_MARKS = SCREE_IS_GHOST | SCREE_IS_SCENERY | SCREE_IS_CLAIMED,
    /* It has been sent or received in this step. */
    SCREE_IS_SHARED = SCREE_FIRST_SPARE_MARK << 2,
    /* It is out of this rank's reach, and is here only so that its pairs can follow it. */
    SCREE_IS_LEAVING = SCREE_FIRST_SPARE_MARK << 3
};

/* Set in the identities of scenery, which are hashes. */
#define SCREE_SCENERY_BIT 0x8000000000000000ULL

/* By slot. */
typedef struct scree_resident {
    uint32_t generation; /* the slot's; if not, its body is new and has no identity yet */
    int32_t owner;       /* of a ghost, since the last step */
    uint32_t load;       /* its place in `loads`, if the slot there is this */

    /* Within a step. */
    int32_t rank;          /* that moves it, and owns it afterwards */
    float span;            /* m: its reach, and once it is shipped at least the usual one */
    uint32_t borrowing;    /* its place among the ghosts that are touched */
    uint32_t user_count;   /* the ranks whose borders touch it */
    uint32_t sharer_count; /* those of them that have one turn, while that is planned */
    uint32_t joint_count, joint_claims; /* over all of them and its owner; see block_joints.h */
    uint8_t use;                        /* by this rank */
} scree_resident;

/* Something to send: a body, a pair or a claim. parcels.h says what the fields are for each. */
typedef struct scree_note {
    int32_t rank;
    uint32_t kind, a, b;
    const void *data;
} scree_note;

typedef SCREE_ARRAY(scree_note) scree_notes;

typedef struct scree_foreign_load {
    uint32_t slot;
    scree_load load;
} scree_foreign_load;

static inline void load_add(scree_load *sum, const scree_load *more)
{
    sum->force = vec3_add(sum->force, more->force);
    sum->torque = vec3_add(sum->torque, more->torque);
    for (size_t i = 0; i < sizeof sum->virial / sizeof *sum->virial; i++) {
        sum->virial[i] += more->virial[i];
    }
    sum->contact_count += more->contact_count;
}

struct scree_domain {
    scree_part part; /* first, so that the engine's calls lead back here */
    scree_world *world;
    scree_post post;
    scree_region *regions; /* by rank */
    uint8_t *turns;        /* the same */
    double turn_distance;  /* m: what they were dealt for; 0 if the regions have changed */
    uint64_t cut_time;     /* 1 + the count of steps when they were cut; 0: they never were */

    SCREE_ARRAY(scree_resident) residents;
    uint64_t next_identity;
    scree_index scenery; /* empty while it is out of date */
    scree_arena scenery_store;

    /* From the last step. */
    scree_notes claims; /* on this rank's bodies, by those that hold ghosts of them */
    SCREE_ARRAY(scree_foreign_load) loads;
    scree_traffic traffic;
    uint32_t loaded_count, next_loaded_count; /* of contacts, which weighs the mean overlap */

    /* Within a call. */
    scree_arenas work;
    scree_team team;
    scree_index index; /* of the ghosts, and the bodies that are shared */
    struct scree_frontier *frontier;
};

static inline scree_arena *domain_store(const scree_domain *domain)
{
    return domain->work.all.items;
}

/* Makes a domain of the world. It takes the world over, even if it fails, but not the post. */
scree_status scree_domain_wrap(scree_domain **out, scree_world *world, const scree_post *post);
/* The reverse. It does nothing with NULL. */
void scree_domain_free(scree_domain *domain);

scree_team scree_domain_team(const scree_domain *domain);

/* Readies what a call works in, and entries for every slot. */
scree_status scree_domain_open_work(scree_domain *domain);
/* Entries for this many slots more. */
scree_status scree_domain_reserve(scree_domain *domain, size_t count);

/* That a runtime, which may be NULL, is whole, and that MPI's threads allow it. */
scree_status scree_check_runtime(const scree_runtime *runtime);

static inline bool domain_has_named(const scree_domain *domain, uint32_t slot)
{
    return slot < domain->residents.count && domain->residents.items[slot].generation ==
                                                 domain->world->bodies.slots.items[slot].generation;
}

/* The rank that keeps a pair in this step. `a` may be SCREE_NONE, for a joint to the world.
 *
 * Between ordinary bodies, whose spans are all the same, it is the lower rank: so only one side of
 * a border has ghosts, and only one rank touches each. A larger or faster body goes to the ranks of
 * the smaller ones, and so widens no halo but its own. */
static inline int domain_keeper(const scree_domain *domain, uint32_t a, uint32_t b)
{
    const uint8_t *marks = domain->part.marks.items;
    const scree_resident *residents = domain->residents.items;
    if (a == SCREE_NONE || marks[a] & SCREE_IS_SCENERY) {
        return marks[b] & SCREE_IS_SCENERY ? 0 : residents[b].rank;
    }
    if (marks[b] & SCREE_IS_SCENERY || residents[a].span < residents[b].span) {
        return residents[a].rank;
    }
    bool is_tie = residents[a].span == residents[b].span;
    return is_tie && residents[a].rank < residents[b].rank ? residents[a].rank : residents[b].rank;
}

#endif
