/* The body store. A handle names a slot, which never moves and holds what the step seldom needs.
 * The slot's location names the body's row, which moves at every step. */
#ifndef SCREE_BODIES_BODIES_H
#define SCREE_BODIES_BODIES_H

#include "bodies/materials.h"
#include "bodies/part.h"
#include "bodies/rows.h"
#include "bodies/traits.h"
#include "step/step.h"

typedef struct scree_slot {
    uint32_t generation;    /* odd while the body lives */
    uint32_t listing;       /* its place in a forest, or SCREE_NONE; of a dead slot, the next one */
    uint32_t island;        /* SCREE_NONE unless it sleeps */
    uint32_t first_joint;   /* SCREE_NONE if it has none */
    uint32_t birth;         /* the count of steps when it was made */
    _Atomic uint32_t stamp; /* of the last bulk call that named it */
    float scale;
    scree_material material;
    scree_vec3 surface_velocity;
    float linear_damping, angular_damping, gravity_scale;
    scree_vec3 still_motion; /* while its still_time is above zero; see sleep/stillness.h */
    uint32_t group;
    uint64_t category, mask, user_data;
} scree_slot;

/* Valid while the body has SCREE_HAS_FORCE. */
typedef struct scree_push {
    scree_vec3 force, torque;
} scree_push;

/* A location is an index among the awake rows, or this bit and an index among the resting ones. */
#define SCREE_RESTING 0x80000000U

/* The first resting rows, while they are as a saved state has them; see snapshot/level.c. */
typedef struct scree_level {
    uint64_t digest;
    uint32_t count;    /* 0: no rows are known to be */
    uint32_t slot_end; /* their slots are all below this */
} scree_level;

typedef struct scree_bodies {
    /* Each field is one array: two buffers of awake rows, then the resting rows. A step permutes
     * `rows` into the other buffer, and until it commits it can go back. */
    scree_rows rows, other;
    void *storage;
    uint32_t awake_count, awake_capacity, resting_count, resting_capacity;

    SCREE_ARRAY(scree_slot) slots;
    scree_indices locations;        /* by slot */
    SCREE_ARRAY(scree_push) pushes; /* by slot; empty until a force is applied */
    /* Chains of dead slots. One that a contact may still name is retired until the next step ends.
     */
    uint32_t first_free, first_retired;
    scree_trait_pool traits;
    scree_materials materials;

    uint32_t first_moved; /* no resting row before this one has SCREE_HAS_MOVED */
    scree_level level;
    scree_lock level_lock; /* saves may note the level side by side */

    uint32_t steps, stamp;
    float fall; /* m: g dt^2 of the step in progress, or else of the last; see slop_for() */
    const scree_shape_store *shapes;
    scree_cell cell;
    scree_part *part; /* NULL in a whole world */
} scree_bodies;

void scree_bodies_init(scree_bodies *bodies, const scree_shape_store *shapes);
void scree_bodies_free(scree_bodies *bodies, scree_memory *memory);

/* Room for this many more rows of each set. It moves the rows, and drops those of `other`. */
scree_status scree_bodies_reserve_rows(scree_bodies *bodies, scree_team *team, scree_memory *memory,
                                       size_t awake, size_t resting);
scree_status scree_bodies_reserve_slots(scree_bodies *bodies, scree_memory *memory, size_t count);
scree_status scree_bodies_reserve_pushes(scree_bodies *bodies, scree_memory *memory);

/* A reserved slot, with its generation advanced and nothing else set. */
uint32_t scree_bodies_take_slot(scree_bodies *bodies);
void scree_bodies_retire_slot(scree_bodies *bodies, uint32_t slot);

/* A body no longer has this for its row's `shape`. */
void scree_bodies_give_shape_back(scree_bodies *bodies, scree_shape_store *shapes,
                                  scree_memory *memory, uint32_t shape);

/* Rows are removed in two passes. Vacate each in turn, which moves none. Then fill each, on any
 * thread, which closes its gap with a row from the set's end. */
void scree_bodies_vacate_row(scree_bodies *bodies, uint32_t location);
void scree_bodies_fill_row(scree_bodies *bodies, uint32_t location);
/* Both passes, for the rows of one set with these indices. */
void scree_bodies_remove_rows(scree_bodies *bodies, scree_team *team, bool resting,
                              const uint32_t *rows, uint32_t count);

/* Takes SCREE_HAS_MOVED from the resting rows, as a step ends. */
void scree_bodies_forget_moves(scree_bodies *bodies, scree_team *team);

void scree_bodies_swap_buffers(scree_bodies *bodies);
/* Undoes a step's permutation. */
void scree_bodies_swap_back(scree_bodies *bodies, scree_team *team);
/* Frees the retired slots. */
void scree_bodies_end_step(scree_bodies *bodies);

static inline size_t bodies_count(const scree_bodies *bodies)
{
    return (size_t)bodies->awake_count + bodies->resting_count;
}

static inline bool bodies_is_ghost(const scree_bodies *bodies, uint32_t slot)
{
    return part_marks(bodies->part, slot, SCREE_IS_GHOST);
}

/* Those that the caller sees. */
static inline size_t bodies_own_count(const scree_bodies *bodies)
{
    return bodies_count(bodies) - (bodies->part ? bodies->part->ghost_count : 0);
}

/* Counting the awake rows, and then the resting ones. */
static inline uint32_t bodies_nth_row(const scree_bodies *bodies, uint32_t i)
{
    return i < bodies->awake_count ? i : bodies->rows.first_resting + (i - bodies->awake_count);
}

static inline uint32_t bodies_row_at(const scree_bodies *bodies, uint32_t location)
{
    return location & SCREE_RESTING ? bodies->rows.first_resting + (location ^ SCREE_RESTING)
                                    : location;
}

static inline uint32_t bodies_row(const scree_bodies *bodies, uint32_t slot)
{
    return bodies_row_at(bodies, bodies->locations.items[slot]);
}

static inline scree_slot *bodies_slot_of(const scree_bodies *bodies, uint32_t row)
{
    return &bodies->slots.items[bodies->rows.tag[row].slot];
}

/* These three take a row's `shape`. The first gives NULL for a body without traits. */
static inline const scree_traits *tagged_traits(const scree_bodies *bodies, uint32_t shape)
{
    return shape & SCREE_IN_TRAITS ? &bodies->traits.all.items[shape ^ SCREE_IN_TRAITS] : NULL;
}

static inline uint32_t tagged_shape(const scree_bodies *bodies, uint32_t shape)
{
    return shape & SCREE_IN_TRAITS ? bodies->traits.all.items[shape ^ SCREE_IN_TRAITS].shape
                                   : shape;
}

static inline const scree_form *tagged_form(const scree_bodies *bodies, uint32_t shape)
{
    return SCREE_RARELY(shape & SCREE_IN_TRAITS)
               ? &bodies->traits.all.items[shape ^ SCREE_IN_TRAITS].form
               : shape_store_form(bodies->shapes, shape);
}

static inline const scree_form *bodies_form(const scree_bodies *bodies, uint32_t row)
{
    return tagged_form(bodies, bodies->rows.tag[row].shape);
}

/* Its index in the shape store. */
static inline uint32_t bodies_shape(const scree_bodies *bodies, uint32_t row)
{
    return tagged_shape(bodies, bodies->rows.tag[row].shape);
}

/* For a body that has some. */
static inline const scree_traits *bodies_traits(const scree_bodies *bodies, uint32_t row)
{
    return &bodies->traits.all.items[bodies->rows.tag[row].shape ^ SCREE_IN_TRAITS];
}

/* The SCREE_LOCK_ bits that act on it. */
static inline uint32_t bodies_locks(const scree_bodies *bodies, uint32_t row)
{
    return bodies->rows.tag[row].flags & SCREE_HAS_LOCKS ? bodies_traits(bodies, row)->locks : 0;
}

/* A body is about to be changed or removed. */
static inline void bodies_note_edit(scree_bodies *bodies, uint32_t slot)
{
    if ((bodies->locations.items[slot] ^ SCREE_RESTING) < bodies->level.count) {
        bodies->level.count = 0;
    }
}

static inline bool bodies_slot_lives(const scree_bodies *bodies, uint32_t slot)
{
    return bodies->slots.items[slot].generation % 2 == 1;
}

static inline scree_body bodies_handle(const scree_bodies *bodies, uint32_t slot)
{
    return (scree_body){(uint64_t)bodies->slots.items[slot].generation << 32 | (slot + 1)};
}

static inline uint32_t handle_slot(scree_body body)
{
    return (uint32_t)body.id - 1;
}

static inline bool bodies_contain(const scree_bodies *bodies, scree_body body)
{
    uint32_t slot = handle_slot(body);
    return slot < bodies->slots.count && bodies_slot_lives(bodies, slot) &&
           bodies->slots.items[slot].generation == body.id >> 32;
}

/* Whether categories, masks and groups let two bodies meet. */
static inline bool slots_meet(const scree_slot *a, const scree_slot *b)
{
    return (a->category & b->mask) != 0 && (b->category & a->mask) != 0 &&
           (a->group != b->group || a->group == 0);
}

/* The same for two rows, neither of which may be a sensor. */
static inline bool bodies_may_pair(const scree_bodies *bodies, uint32_t a, uint32_t b)
{
    uint32_t either = bodies->rows.tag[a].flags | bodies->rows.tag[b].flags;
    return !(either & SCREE_IS_SENSOR) &&
           (!(either & SCREE_HAS_FILTER) ||
            slots_meet(bodies_slot_of(bodies, a), bodies_slot_of(bodies, b)));
}

#endif
