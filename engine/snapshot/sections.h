/* A snapshot is a series of sections, each a list of items that is cut into blocks. */
#ifndef SCREE_SNAPSHOT_SECTIONS_H
#define SCREE_SNAPSHOT_SECTIONS_H

#include "core/error.h"
#include "snapshot/format.h"
#include "snapshot/snapshot.h"

/* What the sections of one save work out before they write. */
typedef struct scree_saving {
    scree_contents world;
    scree_team team;
    scree_arena work; /* lasts for the save */

    struct scree_hull_list *hulls;
    scree_level_head level;
    scree_indices loose_slots;      /* of a state: those that are not its level's */
    const scree_sort_item *islands; /* value: an island; key: its first living member */
    scree_body_pair *touches, *overlaps;
    uint32_t *rows_by_home; /* in an epoch */
} scree_saving;

/* A slot that a state lists, and what the world had there. */
typedef struct scree_loose_slot {
    uint32_t slot, generation;
    uint32_t old_location;
    scree_slot old;
} scree_loose_slot;

/* What the sections of one load hand on to later ones. */
typedef struct scree_loading {
    scree_contents world;
    scree_team team;
    scree_arenas work;    /* one arena, which lasts for the load */
    scree_arenas scratch; /* for the length of one block */

    uint64_t version; /* of the format */
    uint32_t awake_count;
    _Atomic uint32_t living_slots;
    scree_form *hulls;
    uint32_t hull_count;
    scree_lock lock; /* for the stores that few bodies use */
    scree_sort_item *sleepers;
    scree_indices requested; /* a member of each asked to wake island */
    scree_body_pairs body_pairs;
    atomic_bool has_unfit_epoch;

    /* For a state. */
    scree_level_head level;
    bool keeps_level; /* the world has it already, so it is not read */
    atomic_bool has_other_shapes;
    SCREE_ARRAY(scree_loose_slot) loose_slots;
    size_t old_slot_count; /* 0 until the loose slots are overwritten */
} scree_loading;

static inline scree_arena *loading_arena(const scree_loading *load)
{
    return load->work.all.items;
}

/* The part of a section that one job reads. */
typedef struct scree_portion {
    scree_range items;
    scree_reader in;
    scree_arena *scratch;
} scree_portion;

typedef struct scree_section {
    uint32_t tag;
    uint32_t items_per_block;
    uint32_t least_item_size; /* bytes; so a count cannot ask for much more memory than it brings */
    bool is_serial;           /* its blocks are read in order, and may run loops of their own */

    /* Counts the items, and readies what `write` needs. NULL: there is always exactly one. */
    scree_status (*count)(scree_saving *save, size_t *count);
    /* Called twice for each block: to measure it, and to write it. */
    void (*write)(const scree_saving *save, scree_range items, scree_writer *out);

    /* `open` and `close` may be NULL. They are called for a section with no blocks too. Any error
     * but SCREE_OUT_OF_MEMORY is reported as damage, with its message. */
    scree_status (*open)(scree_loading *load, uint32_t count);
    scree_status (*read)(scree_loading *load, scree_portion *portion);
    scree_status (*close)(scree_loading *load);
} scree_section;

/* In stored order. Each may rely on those before it. */
#define SCREE_SECTIONS(SECTION)                                                                    \
    SECTION(settings)                                                                              \
    SECTION(cell)                                                                                  \
    SECTION(hulls)                                                                                 \
    SECTION(shapes)                                                                                \
    SECTION(slots)                                                                                 \
    SCREE_SHARED_SECTIONS(SECTION)

/* Those of a state, after its level. */
#define SCREE_STATE_SECTIONS(SECTION)                                                              \
    SECTION(settings) SECTION(cell) SECTION(loose_slots) SCREE_SHARED_SECTIONS(SECTION)

#define SCREE_SHARED_SECTIONS(SECTION)                                                             \
    SECTION(chains)                                                                                \
    SECTION(bodies)                                                                                \
    SECTION(body_states)                                                                           \
    SECTION(contacts)                                                                              \
    SECTION(epoch)                                                                                 \
    SECTION(seats)                                                                                 \
    SECTION(islands)                                                                               \
    SECTION(joints)                                                                                \
    SECTION(joint_chain)                                                                           \
    SECTION(touches)                                                                               \
    SECTION(overlaps)                                                                              \
    SECTION(events)

#define SCREE_DECLARE_SECTION(name) extern const scree_section scree_##name##_section;
#define SCREE_SECTION_ADDRESS(name) &scree_##name##_section,
SCREE_SECTIONS(SCREE_DECLARE_SECTION)
SCREE_DECLARE_SECTION(level)
SCREE_DECLARE_SECTION(loose_slots)

/* It ends with NULL. */
static inline const scree_section *const *sections_of(const scree_contents *world)
{
    static const scree_section *const of_snapshot[] = {SCREE_SECTIONS(SCREE_SECTION_ADDRESS) NULL};
    static const scree_section *const of_state[] = {SCREE_STATE_SECTIONS(SCREE_SECTION_ADDRESS)
                                                        NULL};
    return world->is_state ? of_state : of_snapshot;
}

/* The parts of a load, in order. The first allocates nothing, and the last must follow the second.
 */
scree_status scree_load_frame(scree_loading *load, const scree_medium *medium);
scree_status scree_load_sections(scree_loading *load, const scree_medium *medium);
void scree_load_end(scree_loading *load);

/* One body of BODY or LEVL. */
enum { SCREE_LEAST_BODY_SIZE = 145 };
void scree_put_body(const scree_contents *world, uint32_t row, scree_writer *out);
scree_status scree_get_body(scree_loading *load, scree_reader *in, uint32_t location);

/* The listing of a slot that no body or chain has taken yet. */
#define SCREE_UNCLAIMED (SCREE_NONE - 1)

static inline void start_slot(scree_bodies *bodies, uint32_t slot, uint32_t generation)
{
    bodies->slots.items[slot] = (scree_slot){.generation = generation,
                                             .listing = SCREE_UNCLAIMED,
                                             .island = SCREE_NONE,
                                             .first_joint = SCREE_NONE};
    bodies->locations.items[slot] = 0;
}

/* Returns from the enclosing function with this message, unless the condition holds. */
#define SCREE_EXPECT(condition, ...)                                                               \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            (void)scree_fail(SCREE_BAD_DATA, __VA_ARGS__);                                         \
            return SCREE_BAD_DATA;                                                                 \
        }                                                                                          \
    } while (0)

/* Items of a few words, and of a few hundred bytes, that make a block worth a job. */
enum { SCREE_SMALL_ITEMS_PER_BLOCK = 16384, SCREE_LARGE_ITEMS_PER_BLOCK = 1024 };

/* Bodies are numbered in the order of their rows: the awake ones, then the resting ones that are
 * not of a state's level. */
static inline size_t numbered_count(const scree_contents *world)
{
    return bodies_count(world->bodies) - world->level_count;
}

static inline uint32_t numbered_location(const scree_contents *world, uint32_t number)
{
    uint32_t awake = world->bodies->awake_count;
    return number < awake ? number : SCREE_RESTING | (world->level_count + number - awake);
}

static inline uint32_t numbered_row(const scree_contents *world, uint32_t number)
{
    return bodies_row_at(world->bodies, numbered_location(world, number));
}

static inline bool slot_holds_body(const scree_bodies *bodies, uint32_t slot)
{
    return slot < bodies->slots.count && bodies_slot_lives(bodies, slot);
}

/* A stored rotation keeps its bits, so it must be of unit length already. */
static inline scree_status expect_unit_rotation(scree_quat q)
{
    SCREE_EXPECT(fabsf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 1e-4F,
                 "rotation is (%g, %g, %g, %g); it must be of unit length", (double)q.x,
                 (double)q.y, (double)q.z, (double)q.w);
    return SCREE_OK;
}

#endif
