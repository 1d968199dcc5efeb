/* The sections of joints: every slot, and the order in which the empty ones are used again. */
#include "snapshot/sections.h"

#define POSE_FIELDS(FIELD) FIELD(point, position) FIELD(quat, rotation)
SCREE_RECORD(pose, scree_pose, POSE_FIELDS)

#define LIMIT_FIELDS(FIELD) FIELD(u8, enabled) FIELD(f32, lower) FIELD(f32, upper)
SCREE_RECORD(limit, scree_joint_limit, LIMIT_FIELDS)

#define DRIVE_FIELDS(FIELD) FIELD(f32, spring) FIELD(f32, motor) FIELD(f32, limit) FIELD(f32, angle)
SCREE_RECORD(drive, scree_drive_state, DRIVE_FIELDS)

/* Of a living joint, after its generation and its type. */
#define JOINT_FIELDS(FIELD)                                                                        \
    FIELD(u64, def.a.id)                                                                           \
    FIELD(u64, def.b.id)                                                                           \
    FIELD(pose, def.frame_a)                                                                       \
    FIELD(pose, def.frame_b)                                                                       \
    FIELD(limit, def.limit)                                                                        \
    FIELD(limit, def.twist)                                                                        \
    FIELD(u8, def.motor.enabled)                                                                   \
    FIELD(f32, def.motor.speed)                                                                    \
    FIELD(f32, def.motor.max_force)                                                                \
    FIELD(f32, def.spring.hertz)                                                                   \
    FIELD(f32, def.spring.damping_ratio)                                                           \
    FIELD(f32, def.spring.target)                                                                  \
    FIELD(f32, def.break_force)                                                                    \
    FIELD(u8, def.collide_connected)                                                               \
    FIELD(u64, def.user_data)                                                                      \
    FIELD(f32, length)                                                                             \
    FIELD(vec3, state.force)                                                                       \
    FIELD(f32, state.locks[0])                                                                     \
    FIELD(f32, state.locks[1])                                                                     \
    FIELD(f32, state.locks[2])                                                                     \
    FIELD(f32, state.locks[3])                                                                     \
    FIELD(f32, state.locks[4])                                                                     \
    FIELD(f32, state.locks[5])                                                                     \
    FIELD(drive, state.drives[0])                                                                  \
    FIELD(drive, state.drives[1])
SCREE_RECORD(joint, scree_joint_slot, JOINT_FIELDS)

/* These follow only if the type has this bit, which it has unless they are all zero. */
enum { HAS_TORQUES = 0x80 };

#define TORQUE_FIELDS(FIELD)                                                                       \
    FIELD(f32, def.break_torque)                                                                   \
    FIELD(f32, def.friction)                                                                       \
    FIELD(f32, def.steering)                                                                       \
    FIELD(vec3, state.torque)                                                                      \
    FIELD(vec3, state.friction)

_Static_assert(sizeof(scree_joint_memory) == 23 * sizeof(float), "Store the new field above.");

/* The next_free of a slot that is not in the chain yet. */
#define UNCLAIMED SCREE_NONE

static scree_status count_joints(scree_saving *save, size_t *count)
{
    *count = save->world.joints->slots.count;
    return SCREE_OK;
}

static void put_living_joint(scree_writer *to, const scree_joint_slot *from)
{
    static const uint8_t zeros[SCREE_STORED_SIZE(TORQUE_FIELDS)] = {0};
    uint8_t torques[sizeof zeros];
    scree_writer *out = &(scree_writer){torques, 0};
    TORQUE_FIELDS(SCREE_PUT_FIELD)
    bool has_torques = memcmp(torques, zeros, sizeof zeros) != 0;
    out = to;
    put_u8(out, (uint8_t)(from->def.type | (has_torques ? HAS_TORQUES : 0U)));
    put_joint(out, *from);
    if (has_torques) {
        TORQUE_FIELDS(SCREE_PUT_FIELD)
    }
}

static void get_living_joint(scree_reader *in, scree_joint_slot *to)
{
    uint8_t type = get_u8(in);
    *to = get_joint(in);
    to->def.type = (scree_joint_type)(type % HAS_TORQUES);
    if (type & HAS_TORQUES) {
        TORQUE_FIELDS(SCREE_GET_FIELD)
    }
}

static void write_joints(const scree_saving *save, scree_range items, scree_writer *out)
{
    for (uint32_t slot = items.first; slot < items.end; slot++) {
        const scree_joint_slot *joint = &save->world.joints->slots.items[slot];
        put_u32(out, joint->generation);
        if (joint_slot_lives(joint)) {
            put_living_joint(out, joint);
        }
    }
}

static scree_status open_joints(scree_loading *load, uint32_t count)
{
    scree_joints *joints = load->world.joints;
    SCREE_TRY(scree_joints_reserve(joints, load->world.memory, count));
    joints->slots.count = count;
    return SCREE_OK;
}

/* The island in which a body stays asleep through the next step's start, or SCREE_NONE. */
static uint32_t island_of(const scree_contents *world, uint32_t slot)
{
    const scree_slot *body = &world->bodies->slots.items[slot];
    return sleep_holds(world->sleep, body) ? body->island : SCREE_NONE;
}

static scree_status check_joint(const scree_contents *world, const scree_joint_slot *joint)
{
    SCREE_TRY(world->check_joint(world->world, &joint->def));
    SCREE_TRY(expect_unit_rotation(joint->def.frame_a.rotation));
    SCREE_TRY(expect_unit_rotation(joint->def.frame_b.rotation));
    SCREE_EXPECT(isfinite(joint->length) && joint->length >= 0,
                 "length is %g; it must be finite and at least 0", (double)joint->length);
    uint32_t a = joint_body(&joint->def, 0);
    uint32_t b = joint_body(&joint->def, 1);
    SCREE_EXPECT(joint_body_is_anchored(world->bodies, a) ||
                     joint_body_is_anchored(world->bodies, b) ||
                     island_of(world, a) == island_of(world, b),
                 "the bodies in slots %u and %u are joined, yet do not sleep together", a, b);
    return SCREE_OK;
}

static scree_status read_joints(scree_loading *load, scree_portion *portion)
{
    for (uint32_t slot = portion->items.first; slot < portion->items.end; slot++) {
        scree_joint_slot *joint = &load->world.joints->slots.items[slot];
        uint32_t generation = get_u32(&portion->in);
        *joint = (scree_joint_slot){.generation = generation, .next_free = UNCLAIMED};
        if (joint_slot_lives(joint)) {
            get_living_joint(&portion->in, joint);
            joint->generation = generation;
            SCREE_TRY(check_joint(&load->world, joint));
        }
    }
    return SCREE_OK;
}

static scree_status close_joints(scree_loading *load)
{
    scree_joints *joints = load->world.joints;
    for (uint32_t slot = 0; slot < joints->slots.count; slot++) {
        if (joint_slot_lives(&joints->slots.items[slot])) {
            scree_joints_attach(joints, load->world.bodies, slot);
        }
    }
    return SCREE_OK;
}

const scree_section scree_joints_section = {.tag = SCREE_TAG('J', 'O', 'I', 'N'),
                                            .items_per_block = SCREE_LARGE_ITEMS_PER_BLOCK,
                                            .least_item_size = SCREE_SIZE_u32,
                                            .count = count_joints,
                                            .write = write_joints,
                                            .open = open_joints,
                                            .read = read_joints,
                                            .close = close_joints};

/* ---- The chain of empty slots ---------------------------------------------------------------- */

static void write_chain(const scree_saving *save, scree_range items, scree_writer *out)
{
    (void)items;
    const scree_joints *joints = save->world.joints;
    for (uint32_t next = joints->first_free; next != 0;
         next = joints->slots.items[next - 1].next_free) {
        put_u32(out, next - 1);
    }
    put_u32(out, SCREE_NONE);
}

static scree_status read_chain(scree_loading *load, scree_portion *portion)
{
    scree_joints *joints = load->world.joints;
    uint32_t *last = &joints->first_free;
    for (uint32_t slot; (slot = get_u32(&portion->in)) != SCREE_NONE;) {
        SCREE_EXPECT(slot < joints->slots.count && joints->slots.items[slot].next_free == UNCLAIMED,
                     "slot %u is missing, in use or listed twice", slot);
        *last = slot + 1;
        last = &joints->slots.items[slot].next_free;
        *last = 0;
    }
    return SCREE_OK;
}

const scree_section scree_joint_chain_section = {.tag = SCREE_TAG('J', 'F', 'R', 'E'),
                                                 .items_per_block = 1,
                                                 .least_item_size = SCREE_SIZE_u32,
                                                 .write = write_chain,
                                                 .read = read_chain};
