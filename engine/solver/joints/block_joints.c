#include "solver/joints/block_joints.h"

#include "core/error.h"
#include "core/sort.h"

enum { PREFETCH_AHEAD = 16 }; /* bodies or joints */

typedef SCREE_ARRAY(scree_sort_item) found_joints; /* key: an end; value: its body's row */

/* SCREE_NONE for the world. */
SCREE_INLINE uint32_t partner_row(const scree_colliding *scene, uint32_t end)
{
    uint32_t slot = joints_partner(scene->joints, end);
    return slot == SCREE_NONE ? SCREE_NONE : bodies_row(scene->bodies, slot);
}

/* A walk along one body's chain of joints. */
typedef struct walk {
    int64_t claims;
    uint32_t row, count;
    uint32_t end, other; /* where it is, and the row of the body across that joint */
} walk;

static void weigh_joints(walk *walks, uint32_t count, const scree_colliding *scene,
                         float *split_weights)
{
    const scree_velocity *velocities = scene->bodies->rows.velocity;
    for (uint32_t i = 0; i < count; i++) {
        walks[i].other = partner_row(scene, walks[i].end);
    }
    for (walk *one = walks; one < walks + count; one++) {
        one->claims +=
            joint_claim(velocities[one->row].inverse_mass,
                        one->other == SCREE_NONE ? 0 : velocities[one->other].inverse_mass);
        split_weights[one->row] = ++one->count > 2 ? (float)one->claims : 0;
    }
}

/* Takes each walk past its joint, and returns how many go on. Anchored bodies have later rows than
 * all the dynamic ones. */
static uint32_t advance_walks(walk *walks, uint32_t count, found_joints *found,
                              const scree_joints *joints)
{
    scree_sort_item *owned = found->items + found->count;
    for (uint32_t i = 0; i < count; i++) {
        *owned = (scree_sort_item){walks[i].row, walks[i].end};
        owned += walks[i].other > walks[i].row;
    }
    found->count = (size_t)(owned - found->items);
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t next = joints_next_end(joints, walks[i].end);
        if (next != SCREE_NONE) {
            walks[left] = walks[i];
            walks[left++].end = next;
        }
    }
    return left;
}

/* The chains are walked side by side, so that their waits for memory overlap. */
static scree_status find_owned(found_joints *found, const scree_colliding *scene, scree_range block,
                               float *split_weights, scree_arena *scratch)
{
    const scree_bodies *bodies = scene->bodies;
    walk *walks;
    SCREE_TAKE(scratch, walks, block.end - block.first);
    uint32_t count = 0;
    for (uint32_t row = block.first; row < block.end; row++) {
        uint32_t end = bodies->rows.tag[row].flags & SCREE_HAS_JOINTS
                           ? bodies_slot_of(bodies, row)->first_joint
                           : SCREE_NONE;
        if (end != SCREE_NONE) {
            walks[count++] = (walk){.row = row, .end = end};
        }
    }
    while (count > 0) {
        SCREE_TRY(SCREE_EXTEND(scratch, found, count));
        weigh_joints(walks, count, scene, split_weights);
        count = advance_walks(walks, count, found, scene->joints);
    }
    return SCREE_OK;
}

static void enlist(scree_constraint *constraint, scree_joint_record *record,
                   const scree_colliding *scene, uint32_t row, uint32_t end)
{
    uint32_t other = partner_row(scene, end);
    bool anchored = other == SCREE_NONE || scene->bodies->rows.tag[other].flags & SCREE_IS_ANCHORED;
    bool owner_is_a = end % 2 == 0;
    record->joint = joints_at_end(scene->joints, end);
    record->swapped = anchored && owner_is_a;
    other = other == SCREE_NONE ? row : other;
    bool owner_first = owner_is_a && !anchored;
    const scree_tag *tags = scene->bodies->rows.tag;
    uint32_t either = tags[row].flags | tags[other].flags;
    uint32_t kind = joints_tie(scene->joints, end)->kind;
    bool round = !anchored && !(either & SCREE_NEEDS_TENSOR) && !scene->step->settings.planar;
    kind = kind == SCREE_KIND_PIN && either & SCREE_HAS_LOCKS ? SCREE_KIND_BALL : kind;
    kind = kind == SCREE_KIND_PIN && round ? SCREE_KIND_ROUND_PIN : kind;
    uint32_t level = flags_level(tags[row].flags);
    uint32_t uneven = level != flags_level(tags[other].flags) ? SCREE_CONSTRAINT_UNEVEN : 0;
    constraint->a = owner_first ? row : other;
    constraint->b = owner_first ? other : row;
    constraint->colour = 0;
    constraint->kind = (uint8_t)(SCREE_FIRST_JOINT_KIND + kind);
    constraint->flags = (uint8_t)(anchored ? SCREE_CONSTRAINT_ANCHORED : uneven);
    constraint->level = (uint8_t)level;
    constraint->siblings = 0;
    constraint->record = record;
}

/* In order of slot and before the contacts, a joint mostly keeps its colour from step to step. */
scree_status scree_block_joints_find(scree_block_joints *block_joints,
                                     scree_constraints *constraints, const scree_colliding *scene,
                                     scree_range block, float *split_weights, scree_arena *store,
                                     scree_arena *scratch)
{
    *block_joints = (scree_block_joints){0};
    found_joints found = {0};
    SCREE_TRY(scene->joints->count > 0 ? find_owned(&found, scene, block, split_weights, scratch)
                                       : SCREE_OK);
    if (found.count == 0) {
        return SCREE_OK;
    }
    scree_sort_item *spare;
    scree_constraint *all;
    size_t total = found.count + constraints->count;
    SCREE_TAKE(scratch, spare, found.count);
    SCREE_TAKE(scratch, all, total);
    SCREE_TAKE(store, block_joints->records, found.count);
    scree_sort_here(found.items, spare, found.count);
    block_joints->count = (uint32_t)found.count;
    /* All at once: clearing each takes a slow string instruction. */
    memset(block_joints->records, 0, found.count * sizeof *block_joints->records);
    for (uint32_t i = 0; i < block_joints->count; i++) {
        scree_joint_record *record = &block_joints->records[i];
        enlist(&all[i], record, scene, found.items[i].value, found.items[i].key);
        block_joints->breakable_count += joints_tie(scene->joints, found.items[i].key)->breakable;
        prefetch_joint(record->joint);
    }
    for (size_t i = 0; i < constraints->count; i++) {
        all[found.count + i] = constraints->items[i];
    }
    *constraints = (scree_constraints){all, total, total};
    return SCREE_OK;
}

scree_status scree_block_joints_find_broken(const scree_block_joints *block_joints,
                                            const scree_joints *joints, scree_indices *broken,
                                            scree_arena *store)
{
    *broken = (scree_indices){0};
    for (uint32_t i = 0; block_joints->breakable_count > 0 && i < block_joints->count; i++) {
        const scree_joint_record *record = &block_joints->records[i];
        if (record->broken) {
            SCREE_TRY(SCREE_EXTEND(store, broken, 1));
            broken->items[broken->count++] = (uint32_t)(record->joint - joints->slots.items);
        }
    }
    return SCREE_OK;
}

void scree_block_joints_commit(const scree_block_joints *block_joints)
{
    for (uint32_t i = 0; i < block_joints->count; i++) {
        prefetch_bytes(
            &block_joints->records[index_min(i + PREFETCH_AHEAD, block_joints->count - 1)]
                 .joint->state,
            2 * SCREE_CACHE_LINE);
        block_joints->records[i].joint->state = block_joints->records[i].state;
    }
}
