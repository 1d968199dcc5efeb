#include "solver/joints/roster.h"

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

/* Anchored bodies have later rows than all the dynamic ones. */
static scree_status visit_body(found_joints *found, const scree_colliding *scene, uint32_t row,
                               float *burden, scree_arena *scratch)
{
    const scree_velocity *velocities = scene->bodies->rows.velocity;
    uint64_t claims = 0;
    uint32_t count = 0;
    for (uint32_t end = bodies_slot_of(scene->bodies, row)->first_joint; end != SCREE_NONE;
         end = joints_next_end(scene->joints, end), count++) {
        uint32_t other = partner_row(scene, end);
        claims += joint_claim(velocities[row].inverse_mass,
                              other == SCREE_NONE ? 0 : velocities[other].inverse_mass);
        if (other > row) {
            SCREE_TRY(SCREE_EXTEND(scratch, found, 1));
            found->items[found->count++] = (scree_sort_item){row, end};
        }
    }
    *burden = count > 2 ? (float)claims : 0;
    return SCREE_OK;
}

static scree_status find_owned(found_joints *found, const scree_colliding *scene, scree_range block,
                               float *burdens, scree_arena *scratch)
{
    const scree_bodies *bodies = scene->bodies;
    for (uint32_t row = block.first; row < block.end; row++) {
        if (bodies->rows.tag[row].flags & SCREE_HAS_JOINTS) {
            __builtin_prefetch(
                &bodies_slot_of(bodies, index_min(row + PREFETCH_AHEAD, block.end - 1))
                     ->first_joint);
            SCREE_TRY(visit_body(found, scene, row, &burdens[row], scratch));
        }
    }
    return SCREE_OK;
}

static scree_constraint constraint_for(scree_joint_record *record, const scree_colliding *scene,
                                       uint32_t row, uint32_t end)
{
    uint32_t other = partner_row(scene, end);
    bool anchored = other == SCREE_NONE || scene->bodies->rows.tag[other].flags & SCREE_IS_ANCHORED;
    bool owner_is_a = end % 2 == 0;
    *record = (scree_joint_record){.joint = joints_at_end(scene->joints, end),
                                   .swapped = anchored && owner_is_a};
    other = other == SCREE_NONE ? row : other;
    bool owner_first = owner_is_a && !anchored;
    return (scree_constraint){
        .a = owner_first ? row : other,
        .b = owner_first ? other : row,
        .record = record,
        .kind = (uint8_t)(SCREE_FIRST_JOINT_KIND + joints_tie(scene->joints, end)->kind),
        .flags = anchored ? SCREE_CONSTRAINT_ANCHORED : 0};
}

/* In order of slot and before the contacts, a joint mostly keeps its colour from step to step. */
scree_status scree_roster_draw_up(scree_roster *roster, scree_constraints *constraints,
                                  const scree_colliding *scene, scree_range block, float *burdens,
                                  scree_arena *store, scree_arena *scratch)
{
    *roster = (scree_roster){0};
    found_joints found = {0};
    SCREE_TRY(scene->joints->count > 0 ? find_owned(&found, scene, block, burdens, scratch)
                                       : SCREE_OK);
    if (found.count == 0) {
        return SCREE_OK;
    }
    scree_sort_item *spare;
    scree_constraint *all;
    size_t total = found.count + constraints->count;
    SCREE_TAKE(scratch, spare, found.count);
    SCREE_TAKE(scratch, all, total);
    SCREE_TAKE(store, roster->records, found.count);
    scree_sort_here(found.items, spare, found.count);
    roster->count = (uint32_t)found.count;
    for (uint32_t i = 0; i < roster->count; i++) {
        scree_joint_record *record = &roster->records[i];
        all[i] = constraint_for(record, scene, found.items[i].value, found.items[i].key);
        roster->breakable_count += joints_tie(scene->joints, found.items[i].key)->breakable;
    }
    for (size_t i = 0; i < constraints->count; i++) {
        all[found.count + i] = constraints->items[i];
    }
    *constraints = (scree_constraints){all, total, total};
    return SCREE_OK;
}

scree_status scree_roster_find_broken(const scree_roster *roster, const scree_joints *joints,
                                      scree_indices *broken, scree_arena *store)
{
    *broken = (scree_indices){0};
    for (uint32_t i = 0; roster->breakable_count > 0 && i < roster->count; i++) {
        const scree_joint_record *record = &roster->records[i];
        float limit = record->joint->def.break_force;
        if (limit > 0 && vec3_length(vec3_scale(record->state.force, 1 / limit)) > 1) {
            SCREE_TRY(SCREE_EXTEND(store, broken, 1));
            broken->items[broken->count++] = (uint32_t)(record->joint - joints->slots.items);
        }
    }
    return SCREE_OK;
}

void scree_roster_commit(const scree_roster *roster)
{
    for (uint32_t i = 0; i < roster->count; i++) {
        prefetch_bytes(
            &roster->records[index_min(i + PREFETCH_AHEAD, roster->count - 1)].joint->state,
            2 * SCREE_CACHE_LINE);
        roster->records[i].joint->state = roster->records[i].state;
    }
}
