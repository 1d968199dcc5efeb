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
    *joint = (scree_joint_slot){.generation = joint->generation + 1, .def = *def};
    joint->def.frame_a.rotation = scree_unit_rotation(def->frame_a.rotation);
    joint->def.frame_b.rotation = scree_unit_rotation(def->frame_b.rotation);
    joint->length = vec3_length(
        point_sub(scree_joint_origin(def, 1, bodies), scree_joint_origin(def, 0, bodies)));
    joint->state.drives[0].angle = first_angle(def->limit);
    joint->state.drives[1].angle = first_angle(def->twist);
    scree_joints_attach(joints, bodies, *slot);
    return SCREE_OK;
}

static scree_joint_kind kind_of(const scree_joint_def *def)
{
    bool held_or_free = !def->limit.enabled && def->spring.hertz == 0;
    switch (def->type) {
    case SCREE_JOINT_BALL:
        return held_or_free && !def->twist.enabled && def->break_force == 0 ? SCREE_KIND_PIN
                                                                            : SCREE_KIND_BALL;
    case SCREE_JOINT_HINGE:
        return SCREE_KIND_HINGE;
    case SCREE_JOINT_SLIDER:
        return SCREE_KIND_SLIDER;
    case SCREE_JOINT_DISTANCE:
        return held_or_free || (def->limit.enabled && def->limit.lower == def->limit.upper)
                   ? SCREE_KIND_ROD
                   : SCREE_KIND_TETHER;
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
                       .breakable = def->break_force > 0};
    joints->count++;
    joints->parting_count += tie->parts;
    if (tie->bodies[0] != SCREE_NONE) {
        chain(joints, bodies, 2 * slot);
    }
    chain(joints, bodies, 2 * slot + 1);
}

void scree_joints_remove(scree_joints *joints, scree_bodies *bodies, uint32_t slot)
{
    const scree_tie *tie = &joints->ties.items[slot];
    joints->count--;
    joints->parting_count -= tie->parts;
    if (tie->bodies[0] != SCREE_NONE) {
        unchain(joints, bodies, 2 * slot);
    }
    unchain(joints, bodies, 2 * slot + 1);
    scree_joint_slot *joint = &joints->slots.items[slot];
    /* A slot that has run through its generations stays dead, so that no handle comes back. */
    if (++joint->generation != 0) {
        joint->next_free = joints->first_free;
        joints->first_free = slot + 1;
    }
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
