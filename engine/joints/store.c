#include "joints/store.h"

#include "bodies/state.h"
#include "core/error.h"

void scree_joints_free(scree_joints *joints, scree_memory *memory)
{
    SCREE_FREE(memory, &joints->slots);
}

scree_status scree_joints_reserve(scree_joints *joints, scree_memory *memory, size_t count)
{
    return SCREE_RESERVE(memory, &joints->slots, count);
}

/* The offset is turned in two parts, since a frame may lie far from a static body's origin. */
scree_point scree_joint_origin(const scree_joint_def *def, uint32_t side,
                               const scree_bodies *bodies)
{
    scree_point offset = side == 0 ? def->frame_a.position : def->frame_b.position;
    if (joint_body(def, side) == SCREE_NONE) {
        return offset;
    }
    scree_pose pose = body_pose(bodies, bodies_row(bodies, joint_body(def, side)));
    scree_vec3 coarse = point_sub(offset, (scree_point){0, 0, 0});
    scree_vec3 fine = point_sub(offset, point_add((scree_point){0, 0, 0}, coarse));
    return point_add(point_add(pose.position, quat_rotate(pose.rotation, coarse)),
                     quat_rotate(pose.rotation, fine));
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

void scree_joints_attach(scree_joints *joints, scree_bodies *bodies, uint32_t slot)
{
    scree_joint_slot *joint = &joints->slots.items[slot];
    joints->count++;
    joints->parting_count += !joint->def.collide_connected;
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t body = joint_body(&joint->def, side);
        if (body == SCREE_NONE) {
            continue;
        }
        uint32_t *first = &bodies->slots.items[body].first_joint;
        joint->previous[side] = SCREE_NONE;
        joint->next[side] = *first;
        if (*first != SCREE_NONE) {
            joints_at_end(joints, *first)->previous[*first % 2] = 2 * slot + side;
        }
        *first = 2 * slot + side;
        bodies->rows.tag[bodies_row(bodies, body)].flags |= SCREE_HAS_JOINTS;
    }
}

static void detach(scree_joints *joints, scree_bodies *bodies, const scree_joint_slot *joint,
                   uint32_t side)
{
    uint32_t body = joint_body(&joint->def, side);
    uint32_t next = joint->next[side];
    uint32_t previous = joint->previous[side];
    if (next != SCREE_NONE) {
        joints_at_end(joints, next)->previous[next % 2] = previous;
    }
    if (previous != SCREE_NONE) {
        joints_at_end(joints, previous)->next[previous % 2] = next;
    } else {
        bodies->slots.items[body].first_joint = next;
    }
    if (next == SCREE_NONE && previous == SCREE_NONE) {
        bodies->rows.tag[bodies_row(bodies, body)].flags &= ~(uint32_t)SCREE_HAS_JOINTS;
    }
}

void scree_joints_remove(scree_joints *joints, scree_bodies *bodies, uint32_t slot)
{
    scree_joint_slot *joint = &joints->slots.items[slot];
    joints->count--;
    joints->parting_count -= !joint->def.collide_connected;
    for (uint32_t side = 0; side < 2; side++) {
        if (joint_body(&joint->def, side) != SCREE_NONE) {
            detach(joints, bodies, joint, side);
        }
    }
    /* A slot that has run through its generations stays dead, so that no handle comes back. */
    if (++joint->generation != 0) {
        joint->next_free = joints->first_free;
        joints->first_free = slot + 1;
    }
}

static bool parts_from(const scree_joints *joints, uint32_t end, uint32_t body)
{
    return joints_partner(joints, end) == body &&
           !joints_at_end(joints, end)->def.collide_connected;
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
