/* The public calls on joints. */
#include "world/joints.h"

#include "solver/joints/standing.h"
#include "world/checks.h"

#include <float.h>
#include <inttypes.h>

#define MAX_DAMPING_RATIO 1e6F

scree_joint_def scree_joint_def_default(void)
{
    return (scree_joint_def){.frame_a.rotation = {0, 0, 0, 1}, .frame_b.rotation = {0, 0, 0, 1}};
}

/* ---- Checks ---------------------------------------------------------------------------------- */

static scree_status check_joint(const scree_world *world, scree_joint joint)
{
    SCREE_TRY(scree_check_world(world));
    if (joints_contain(&world->joints, joint)) {
        return SCREE_OK;
    }
    return scree_fail(SCREE_INVALID_HANDLE,
                      "joint has the id %#" PRIx64
                      ", which %s; it must be a live joint of this world",
                      joint.id, joint.id == 0 ? "is null" : "was destroyed or never made");
}

static scree_status check_limit(const char *lower, const char *upper, scree_joint_limit limit)
{
    SCREE_TRY(scree_check_range(lower, limit.lower, -FLT_MAX, FLT_MAX));
    SCREE_TRY(scree_check_range(upper, limit.upper, -FLT_MAX, FLT_MAX));
    if (limit.lower > limit.upper) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "%s is %g and %s is %g; the limits must not be crossed", lower,
                          (double)limit.lower, upper, (double)limit.upper);
    }
    return SCREE_OK;
}

static scree_status check_takes_motor(scree_joint_type type)
{
    if (type != SCREE_JOINT_BALL && type != SCREE_JOINT_WELD) {
        return SCREE_OK;
    }
    return scree_fail(
        SCREE_INVALID_ARGUMENT,
        "type is %s, which takes no motor; a hinge, slider, distance or wheel joint does",
        type == SCREE_JOINT_BALL ? "SCREE_JOINT_BALL" : "SCREE_JOINT_WELD");
}

static scree_status check_motor(scree_joint_motor motor)
{
    SCREE_TRY(scree_check_range("motor.speed", motor.speed, -SCREE_MAX_SPEED, SCREE_MAX_SPEED));
    return scree_check_range("motor.max_force", motor.max_force, 0, FLT_MAX);
}

static scree_status check_drives(const scree_joint_def *def)
{
    SCREE_TRY(check_limit("limit.lower", "limit.upper", def->limit));
    SCREE_TRY(check_limit("twist.lower", "twist.upper", def->twist));
    if (def->limit.enabled &&
        (def->type == SCREE_JOINT_BALL || def->type == SCREE_JOINT_DISTANCE)) {
        SCREE_TRY(scree_check_range("limit.upper", def->limit.upper, 0, FLT_MAX));
    }
    SCREE_TRY(def->motor.enabled ? check_takes_motor(def->type) : SCREE_OK);
    SCREE_TRY(check_motor(def->motor));
    SCREE_TRY(scree_check_range("spring.hertz", def->spring.hertz, 0, FLT_MAX));
    SCREE_TRY(
        scree_check_range("spring.damping_ratio", def->spring.damping_ratio, 0, MAX_DAMPING_RATIO));
    return scree_check_range("spring.target", def->spring.target, (float)-SCREE_MAX_COORDINATE,
                             (float)SCREE_MAX_COORDINATE);
}

scree_status scree_check_joint_def(const scree_world *world, const scree_joint_def *def)
{
    if ((unsigned)def->type >= SCREE_JOINT_TYPES) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "type is %d; it must be one of the six SCREE_JOINT_ types",
                          (int)def->type);
    }
    SCREE_TRY(def->a.id != 0 ? scree_check_body_or_ghost(world, "a", def->a) : SCREE_OK);
    SCREE_TRY(scree_check_body_or_ghost(world, "b", def->b));
    if (def->a.id == def->b.id) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "a and b are the same body, with the id %#" PRIx64
                          "; a body cannot be joined to itself",
                          def->a.id);
    }
    SCREE_TRY(scree_check_point("frame_a.position", def->frame_a.position));
    SCREE_TRY(scree_check_rotation("frame_a.rotation", def->frame_a.rotation));
    SCREE_TRY(scree_check_point("frame_b.position", def->frame_b.position));
    SCREE_TRY(scree_check_rotation("frame_b.rotation", def->frame_b.rotation));
    SCREE_TRY(check_drives(def));
    SCREE_TRY(scree_check_range("break_torque", def->break_torque, 0, FLT_MAX));
    SCREE_TRY(scree_check_range("friction", def->friction, 0, FLT_MAX));
    SCREE_TRY(scree_check_range("steering", def->steering, -2 * SCREE_PI, 2 * SCREE_PI));
    return scree_check_range("break_force", def->break_force, 0, FLT_MAX);
}

static const char *anchor_name(const scree_bodies *bodies, uint32_t slot)
{
    if (slot == SCREE_NONE) {
        return "the world";
    }
    return bodies->rows.tag[bodies_row(bodies, slot)].flags & SCREE_IS_STATIC ? "static"
                                                                              : "kinematic";
}

/* For bodies that are to be joined anew. */
static scree_status check_movable(const scree_world *world, const scree_joint_def *def)
{
    const scree_bodies *bodies = &world->bodies;
    SCREE_TRY(def->a.id != 0 ? scree_check_body(world, "a", def->a) : SCREE_OK);
    SCREE_TRY(scree_check_body(world, "b", def->b));
    if (!joint_is_idle(def, bodies)) {
        return SCREE_OK;
    }
    return scree_fail(SCREE_INVALID_ARGUMENT,
                      "a is %s and b is %s, so the joint cannot move either; one must be dynamic",
                      anchor_name(bodies, joint_body(def, 0)),
                      anchor_name(bodies, joint_body(def, 1)));
}

/* ---- Changes --------------------------------------------------------------------------------- */

static void wake_bodies(scree_world *world, const scree_joint_def *def)
{
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t slot = joint_body(def, side);
        if (slot != SCREE_NONE) {
            scree_request_wake(&world->sleep, &world->bodies, slot);
            world->bodies.rows.history[bodies_row(&world->bodies, slot)].still_time = 0;
        }
    }
}

static scree_status create_joint(scree_world *world, const scree_joint_def *def, scree_joint *out)
{
    SCREE_TRY(scree_check_world(world));
    SCREE_TRY(scree_check_pointer("def", def));
    SCREE_TRY(scree_check_joint_def(world, def));
    SCREE_TRY(check_movable(world, def));
    if (world->joints.count >= SCREE_MAX_JOINTS) {
        return scree_fail(SCREE_LIMIT_EXCEEDED, "the world has %d joints, and can hold no more",
                          SCREE_MAX_JOINTS);
    }
    uint32_t slot;
    SCREE_TRY(scree_explain(&world->memory, scree_joints_add(&world->joints, &world->bodies,
                                                             &world->memory, def, &slot)));
    wake_bodies(world, def);
    *out = joints_handle(&world->joints, slot);
    return SCREE_OK;
}

scree_joint scree_joint_create(scree_world *world, const scree_joint_def *def)
{
    SCREE_ENTER();
    scree_joint joint = {0};
    (void)create_joint(world, def, &joint);
    return joint;
}

void scree_destroy_joint(scree_world *world, uint32_t slot)
{
    wake_bodies(world, &world->joints.slots.items[slot].def);
    scree_joints_remove(&world->joints, &world->bodies, slot);
}

/* The order of a chain is not saved, so it must not decide the handles to come. */
void scree_destroy_joints_of(scree_world *world, uint32_t body_slot)
{
    const scree_slot *body = &world->bodies.slots.items[body_slot];
    uint32_t freed = 0;
    while (body->first_joint != SCREE_NONE) {
        uint32_t slot = body->first_joint / 2;
        scree_destroy_joint(world, slot);
        freed += world->joints.first_free == slot + 1;
    }
    scree_joints_sort_freed(&world->joints, freed);
}

scree_status scree_joint_destroy(scree_world *world, scree_joint joint)
{
    SCREE_ENTER();
    SCREE_TRY(check_joint(world, joint));
    scree_destroy_joint(world, joint_handle_slot(joint));
    return SCREE_OK;
}

static scree_joint_slot *slot_of(const scree_world *world, scree_joint joint)
{
    return &world->joints.slots.items[joint_handle_slot(joint)];
}

scree_status scree_joint_update(scree_world *world, scree_joint joint, const scree_joint_def *def)
{
    SCREE_ENTER();
    SCREE_TRY(check_joint(world, joint));
    SCREE_TRY(scree_check_pointer("def", def));
    SCREE_TRY(scree_check_joint_def(world, def));
    uint32_t slot = joint_handle_slot(joint);
    scree_joint_slot *own = slot_of(world, joint);
    bool same_a = def->a.id == own->def.a.id;
    bool same_b = def->b.id == own->def.b.id;
    SCREE_TRY(same_a && same_b ? SCREE_OK : check_movable(world, def));
    SCREE_TRY(scree_explain(&world->memory, scree_steer_wheel(world, &own->def, def)));
    wake_bodies(world, &own->def);
    wake_bodies(world, def);
    scree_joint_kind kind = world->joints.ties.items[slot].kind;
    own->state = same_b ? own->state : (scree_joint_memory){0};
    scree_joints_change(&world->joints, &world->bodies, slot, def);
    if (kind != world->joints.ties.items[slot].kind) {
        scree_joint_share_load(own, world->joints.ties.items[slot].kind, &world->bodies,
                               world->settings.planar);
    }
    return SCREE_OK;
}

scree_status scree_joint_set_motor(scree_world *world, scree_joint joint, scree_joint_motor motor)
{
    SCREE_ENTER();
    SCREE_TRY(check_joint(world, joint));
    scree_joint_def *def = &slot_of(world, joint)->def;
    SCREE_TRY(check_takes_motor(def->type));
    SCREE_TRY(check_motor(motor));
    def->motor = motor;
    wake_bodies(world, def);
    return SCREE_OK;
}

/* ---- Reading --------------------------------------------------------------------------------- */

scree_joint_def scree_joint_read_def(const scree_world *world, scree_joint joint)
{
    SCREE_ENTER();
    return check_joint(world, joint) == SCREE_OK ? slot_of(world, joint)->def
                                                 : (scree_joint_def){0};
}

scree_vec3 scree_joint_force(const scree_world *world, scree_joint joint)
{
    SCREE_ENTER();
    if (check_joint(world, joint) != SCREE_OK ||
        joint_is_idle(&slot_of(world, joint)->def, &world->bodies)) {
        return vec3_splat(0);
    }
    return slot_of(world, joint)->state.force;
}

scree_joint_state scree_joint_read_state(const scree_world *world, scree_joint joint)
{
    SCREE_ENTER();
    if (check_joint(world, joint) != SCREE_OK) {
        return (scree_joint_state){0};
    }
    const scree_joint_slot *own = slot_of(world, joint);
    scree_joint_state state = scree_joint_standing(own, &world->bodies);
    if (!joint_is_idle(&own->def, &world->bodies)) {
        state.force = own->state.force;
        state.torque = own->state.torque;
    }
    return state;
}

size_t scree_world_list_joints(const scree_world *world, scree_joint *out, size_t capacity)
{
    SCREE_ENTER();
    if (scree_check_world(world) != SCREE_OK ||
        scree_check_array("out", out, capacity) != SCREE_OK) {
        return 0;
    }
    const scree_joints *joints = &world->joints;
    size_t listed = 0;
    for (uint32_t slot = 0; listed < size_min(capacity, joints->count); slot++) {
        if (joint_slot_lives(&joints->slots.items[slot])) {
            out[listed++] = joints_handle(joints, slot);
        }
    }
    return joints->count;
}
