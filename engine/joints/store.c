#include "joints/store.h"

#include "bodies/state.h"
#include "core/error.h"

void scree_joints_free(scree_joints *joints, scree_memory *memory)
{
    SCREE_FREE(memory, &joints->slots);
    SCREE_FREE(memory, &joints->ties);
}

scree_status scree_joints_reserve(scree_joints *joints, scree_memory *memory, size_t count)
{
    joints->ties.count = joints->slots.count;
    SCREE_TRY(SCREE_RESERVE(memory, &joints->ties, count));
    return SCREE_RESERVE(memory, &joints->slots, count);
}

static scree_point cross(scree_point a, scree_point b)
{
    return (scree_point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* In doubles, since a frame may lie far from a static body's origin. */
scree_point scree_joint_origin(const scree_joint_def *def, uint32_t side,
                               const scree_bodies *bodies)
{
    scree_point offset = side == 0 ? def->frame_a.position : def->frame_b.position;
    if (joint_body(def, side) == SCREE_NONE) {
        return offset;
    }
    scree_pose pose = body_pose(bodies, bodies_row(bodies, joint_body(def, side)));
    scree_point axis = {pose.rotation.x, pose.rotation.y, pose.rotation.z};
    scree_point half = cross(axis, offset);
    scree_point bend = cross(axis, half);
    double w = pose.rotation.w;
    return (scree_point){pose.position.x + (offset.x + 2 * (w * half.x + bend.x)),
                         pose.position.y + (offset.y + 2 * (w * half.y + bend.y)),
                         pose.position.z + (offset.z + 2 * (w * half.z + bend.z))};
}

/* An angle is first read as the value within half a turn of this. */
static float first_angle(scree_joint_limit limit)
{
    if (!limit.enabled) {
        return 0;
    }
    return limit.upper - limit.lower < 2 * SCREE_PI ? limit.lower / 2 + limit.upper / 2
                                                    : float_clamp(0, limit.lower, limit.upper);
}

static void set_def(scree_joint_slot *joint, const scree_joint_def *def)
{
    joint->def = *def;
    joint->def.frame_a.rotation = scree_unit_rotation(def->frame_a.rotation);
    joint->def.frame_b.rotation = scree_unit_rotation(def->frame_b.rotation);
}

static float present_length(const scree_joint_def *def, const scree_bodies *bodies)
{
    return vec3_length(cell_between(bodies->rows.cell, scree_joint_origin(def, 0, bodies),
                                    scree_joint_origin(def, 1, bodies)));
}

static void start_angles(scree_joint_slot *joint)
{
    joint->state.drives[0].angle = first_angle(joint->def.limit);
    joint->state.drives[1].angle =
        joint->def.type == SCREE_JOINT_WHEEL ? 0 : first_angle(joint->def.twist);
}

static bool is_breakable(const scree_joint_def *def)
{
    return def->break_force > 0 || def->break_torque > 0;
}

scree_status scree_joints_add(scree_joints *joints, scree_bodies *bodies, scree_memory *memory,
                              const scree_joint_def *def, uint32_t *slot)
{
    if (joints->first_free == 0) {
        SCREE_TRY(scree_joints_reserve(joints, memory, joints->slots.count + 1));
        joints->slots.items[joints->slots.count++] = (scree_joint_slot){0};
        joints->first_free = (uint32_t)joints->slots.count;
    }
    *slot = joints->first_free - 1;
    scree_joint_slot *joint = &joints->slots.items[*slot];
    joints->first_free = joint->next_free;
    *joint = (scree_joint_slot){.generation = joint->generation + 1,
                                .length = present_length(def, bodies)};
    set_def(joint, def);
    start_angles(joint);
    scree_joints_attach(joints, bodies, *slot);
    return SCREE_OK;
}

static scree_joint_kind kind_of(const scree_joint_def *def)
{
    bool held_or_free = !def->limit.enabled && def->spring.hertz == 0;
    switch (def->type) {
    case SCREE_JOINT_BALL:
        return held_or_free && !def->twist.enabled && def->friction == 0 && !is_breakable(def)
                   ? SCREE_KIND_PIN
                   : SCREE_KIND_BALL;
    case SCREE_JOINT_HINGE:
        return SCREE_KIND_HINGE;
    case SCREE_JOINT_SLIDER:
        return SCREE_KIND_SLIDER;
    case SCREE_JOINT_DISTANCE:
        return held_or_free || (def->limit.enabled && def->limit.lower == def->limit.upper)
                   ? SCREE_KIND_ROD
                   : SCREE_KIND_TETHER;
    case SCREE_JOINT_WHEEL:
        return SCREE_KIND_WHEEL;
    default:
        return SCREE_KIND_WELD;
    }
}

static void chain(scree_joints *joints, scree_bodies *bodies, uint32_t end)
{
    scree_tie *tie = joints_tie(joints, end);
    uint32_t body = tie->bodies[end % 2];
    uint32_t *first = &bodies->slots.items[body].first_joint;
    tie->previous[end % 2] = SCREE_NONE;
    tie->next[end % 2] = *first;
    if (*first != SCREE_NONE) {
        joints_tie(joints, *first)->previous[*first % 2] = end;
    }
    *first = end;
    bodies->rows.tag[bodies_row(bodies, body)].flags |= SCREE_HAS_JOINTS;
}

static void unchain(scree_joints *joints, scree_bodies *bodies, uint32_t end)
{
    const scree_tie *tie = joints_tie(joints, end);
    uint32_t body = tie->bodies[end % 2];
    uint32_t next = tie->next[end % 2];
    uint32_t previous = tie->previous[end % 2];
    if (next != SCREE_NONE) {
        joints_tie(joints, next)->previous[next % 2] = previous;
    }
    if (previous != SCREE_NONE) {
        joints_tie(joints, previous)->next[previous % 2] = next;
    } else {
        bodies->slots.items[body].first_joint = next;
    }
    if (next == SCREE_NONE && previous == SCREE_NONE) {
        bodies->rows.tag[bodies_row(bodies, body)].flags &= ~(uint32_t)SCREE_HAS_JOINTS;
    }
}

void scree_joints_attach(scree_joints *joints, scree_bodies *bodies, uint32_t slot)
{
    const scree_joint_def *def = &joints->slots.items[slot].def;
    scree_tie *tie = &joints->ties.items[slot];
    *tie = (scree_tie){.bodies = {joint_body(def, 0), joint_body(def, 1)},
                       .kind = kind_of(def),
                       .parts = !def->collide_connected,
                       .breakable = is_breakable(def)};
    joints->count++;
    joints->parting_count += tie->parts;
    if (tie->bodies[0] != SCREE_NONE) {
        chain(joints, bodies, 2 * slot);
    }
    chain(joints, bodies, 2 * slot + 1);
}

static void detach(scree_joints *joints, scree_bodies *bodies, uint32_t slot)
{
    const scree_tie *tie = &joints->ties.items[slot];
    joints->count--;
    joints->parting_count -= tie->parts;
    if (tie->bodies[0] != SCREE_NONE) {
        unchain(joints, bodies, 2 * slot);
    }
    unchain(joints, bodies, 2 * slot + 1);
}

static bool same_origin(scree_pose a, scree_pose b)
{
    return vec3_is_zero(point_sub(a.position, b.position));
}

/* A part that is off has no force, whatever other joints it is solved with. */
static void clear_unused_forces(scree_joint_slot *joint)
{
    const scree_joint_def *def = &joint->def;
    scree_drive_state *drives = joint->state.drives;
    drives[0].spring = def->spring.hertz > 0 ? drives[0].spring : 0;
    drives[0].limit = def->limit.enabled ? drives[0].limit : 0;
    drives[1].limit = def->twist.enabled ? drives[1].limit : 0;
    joint->state.friction = def->friction > 0 ? joint->state.friction : vec3_splat(0);
}

void scree_joints_change(scree_joints *joints, scree_bodies *bodies, uint32_t slot,
                         const scree_joint_def *def)
{
    scree_joint_slot *joint = &joints->slots.items[slot];
    const scree_joint_def old = joint->def;
    bool same_joint = old.type == def->type && old.a.id == def->a.id && old.b.id == def->b.id;
    detach(joints, bodies, slot);
    set_def(joint, def);
    if (!same_joint || kind_of(&old) != kind_of(def) || old.limit.enabled != def->limit.enabled ||
        !same_origin(old.frame_a, def->frame_a) || !same_origin(old.frame_b, def->frame_b)) {
        joint->length = present_length(def, bodies);
    }
    /* A ball joint counts its twist only while that is limited. */
    if (!same_joint || (def->type == SCREE_JOINT_BALL && !old.twist.enabled)) {
        start_angles(joint);
    }
    clear_unused_forces(joint);
    scree_joints_attach(joints, bodies, slot);
}

void scree_joints_remove(scree_joints *joints, scree_bodies *bodies, uint32_t slot)
{
    detach(joints, bodies, slot);
    scree_joint_slot *joint = &joints->slots.items[slot];
    /* A slot that has run through its generations stays dead, so that no handle comes back. */
    if (++joint->generation != 0) {
        joint->next_free = joints->first_free;
        joints->first_free = slot + 1;
    }
}

/* Takes `count` slots off the chain at `*rest`, and returns them as a sorted chain. */
static uint32_t take_sorted(scree_joint_slot *slots, uint32_t *rest, uint32_t count)
{
    uint32_t first = *rest;
    if (count == 1) {
        *rest = slots[first - 1].next_free;
        slots[first - 1].next_free = 0;
        return first;
    }
    uint32_t halves[2];
    halves[0] = take_sorted(slots, rest, count / 2);
    halves[1] = take_sorted(slots, rest, count - count / 2);
    uint32_t *end = &first;
    while (halves[0] != 0 && halves[1] != 0) {
        uint32_t *lower = &halves[halves[1] < halves[0]];
        *end = *lower;
        end = &slots[*lower - 1].next_free;
        *lower = *end;
    }
    *end = halves[0] | halves[1];
    return first;
}

void scree_joints_sort_freed(scree_joints *joints, uint32_t count)
{
    if (count > 1) {
        uint32_t rest = joints->first_free;
        uint32_t *end = &joints->first_free;
        *end = take_sorted(joints->slots.items, &rest, count);
        while (*end != 0) {
            end = &joints->slots.items[*end - 1].next_free;
        }
        *end = rest;
    }
}

static void set_hooks(const scree_joints *joints, scree_bodies *bodies, bool hooked)
{
    for (uint32_t end = 0; joints->count > 0 && end < 2 * joints->slots.count; end++) {
        const scree_tie *tie = joints_tie(joints, end);
        if (joint_slot_lives(joints_at_end(joints, end)) && tie->bodies[end % 2] != SCREE_NONE &&
            tie->previous[end % 2] == SCREE_NONE) {
            uint32_t *flags = &bodies->rows.tag[bodies_row(bodies, tie->bodies[end % 2])].flags;
            *flags = (*flags & ~(uint32_t)SCREE_HAS_JOINTS) | (hooked ? SCREE_HAS_JOINTS : 0U);
            bodies->slots.items[tie->bodies[end % 2]].first_joint = hooked ? end : SCREE_NONE;
        }
    }
}

void scree_joints_unhook(const scree_joints *joints, scree_bodies *bodies)
{
    set_hooks(joints, bodies, false);
}

void scree_joints_rehook(const scree_joints *joints, scree_bodies *bodies)
{
    set_hooks(joints, bodies, true);
}

static bool parts_from(const scree_joints *joints, uint32_t end, uint32_t body)
{
    return joints_partner(joints, end) == body && joints_tie(joints, end)->parts;
}

/* Both chains are walked in step, so a hub's long one costs no more than its partner's. */
bool scree_joints_part(const scree_joints *joints, const scree_bodies *bodies, uint32_t row_a,
                       uint32_t row_b)
{
    const scree_tag *a = &bodies->rows.tag[row_a];
    const scree_tag *b = &bodies->rows.tag[row_b];
    if (!(a->flags & b->flags & SCREE_HAS_JOINTS) || joints->parting_count == 0) {
        return false;
    }
    uint32_t end_a = bodies->slots.items[a->slot].first_joint;
    uint32_t end_b = bodies->slots.items[b->slot].first_joint;
    while (end_a != SCREE_NONE && end_b != SCREE_NONE) {
        if (parts_from(joints, end_a, b->slot) || parts_from(joints, end_b, a->slot)) {
            return true;
        }
        end_a = joints_next_end(joints, end_a);
        end_b = joints_next_end(joints, end_b);
    }
    return false;
}
