#include "world/stepping.h"

typedef struct scree_joint_tally {
    scree_joint_memory before;
    scree_joint_record record; /* of the last slice, but with the load and the break of all */
    scree_joint_record *whole; /* NULL for a joint to the boundary, which keeps what it bore */
} scree_joint_tally;

static uint32_t row_of_side(const scree_bodies *bodies, const scree_joint_slot *joint,
                            uint32_t side)
{
    uint32_t slot = joint_body(&joint->def, side);
    return slot == SCREE_NONE ? SCREE_NONE : bodies_row(bodies, slot);
}

/* It is in the block of the joint's earlier body. */
static scree_joint_record *find_record(const scree_stepping *run, const scree_joint_slot *joint)
{
    uint32_t row =
        index_min(row_of_side(run->bodies, joint, 0), row_of_side(run->bodies, joint, 1));
    const scree_block *blocks = run->broadphase->tree.blocks.items;
    uint32_t block = 0;
    for (uint32_t left = run->solver->block_count; left > 1; left -= left / 2) {
        block += blocks[block + left / 2].items.first <= row ? left / 2 : 0;
    }
    scree_joint_record *record = run->reports[block].block_joints.records;
    for (uint32_t left = run->reports[block].block_joints.count; left > 1; left -= left / 2) {
        record += record[left / 2].joint <= joint ? left / 2 : 0;
    }
    SCREE_ASSERT(record->joint == joint);
    return record;
}

scree_status scree_open_joint_tallies(scree_joint_tallies *tallies, const scree_stepping *whole,
                                      const scree_group *group, uint32_t row, scree_arena *store)
{
    const scree_bodies *bodies = whole->bodies;
    const scree_joints *joints = whole->scene.joints;
    uint32_t first = bodies_slot_of(bodies, row)->first_joint;
    size_t count = 0;
    for (uint32_t end = first; end != SCREE_NONE; end = joints_next_end(joints, end)) {
        count++;
    }
    SCREE_TAKE(store, tallies->items, count);
    for (uint32_t end = first; end != SCREE_NONE; end = joints_next_end(joints, end)) {
        scree_joint_slot *joint = joints_at_end(joints, end);
        uint32_t other = row_of_side(bodies, joint, 1 - end % 2);
        bool inside = group_has_member(group, bodies, other);
        if (!inside || row < other) {
            inside |= joint_body_is_anchored(bodies, joints_partner(joints, end));
            tallies->items[tallies->count++] = (scree_joint_tally){
                joint->state, {.joint = joint}, inside ? find_record(whole, joint) : NULL};
        }
    }
    return SCREE_OK;
}

/* What a force has gained within a slice may be a blow, which the whole step's longer sub-steps
 * would multiply. So that part is handed on as an impulse. */
static float handed_on(float now, float before)
{
    float lasting = float_clamp(now, float_min(before, 0), float_max(before, 0));
    return lasting + (now - lasting) / SCREE_SLICES;
}

static scree_joint_memory warm_start_after(scree_joint_memory now, const scree_joint_memory *before)
{
    for (int i = 0; i < SCREE_MAX_LOCKS; i++) {
        now.locks[i] = handed_on(now.locks[i], before->locks[i]);
    }
    for (int i = 0; i < SCREE_MAX_DRIVES; i++) {
        now.drives[i].limit = handed_on(now.drives[i].limit, before->drives[i].limit);
    }
    return now;
}

void scree_tally_joints(const scree_joint_tallies *tallies, const scree_stepping *slice)
{
    for (uint32_t i = 0; i < tallies->count; i++) {
        scree_joint_record *sum = &tallies->items[i].record;
        const scree_joint_record *record = find_record(slice, sum->joint);
        scree_vec3 force =
            vec3_add_scaled(sum->state.force, record->state.force, 1.0F / SCREE_SLICES);
        scree_vec3 torque =
            vec3_add_scaled(sum->state.torque, record->state.torque, 1.0F / SCREE_SLICES);
        sum->state = warm_start_after(record->state, &sum->joint->state);
        sum->joint->state = record->state;
        sum->state.torque = torque;
        sum->state.force = force;
        sum->broken |= record->broken;
    }
}

void scree_restore_joints(const scree_joint_tallies *tallies)
{
    for (uint32_t i = 0; i < tallies->count; i++) {
        tallies->items[i].record.joint->state = tallies->items[i].before;
    }
}

/* A motor has no softness, so in slices it is stiffer by the square of their count. The force that
 * it has gained there would hold as many times the energy in the whole step. */
static void ease_motors(scree_joint_memory *now, const scree_joint_memory *before)
{
    for (int i = 0; i < SCREE_MAX_DRIVES; i++) {
        now->drives[i].motor = handed_on(now->drives[i].motor, before->drives[i].motor);
    }
    now->friction = vec3(handed_on(now->friction.x, before->friction.x),
                         handed_on(now->friction.y, before->friction.y),
                         handed_on(now->friction.z, before->friction.z));
}

void scree_adopt_joints(const scree_joint_tallies *tallies)
{
    for (uint32_t i = 0; i < tallies->count; i++) {
        const scree_joint_tally *tally = &tallies->items[i];
        if (tally->whole) {
            tally->whole->state = tally->record.state;
            ease_motors(&tally->whole->state, &tally->before);
            tally->whole->broken = tally->record.broken;
        }
    }
}
