/* A wheel is turned with its steering. Left to the joint's spring, it would lag and lose spin. */
#include "bodies/state.h"
#include "world/edits.h"
#include "world/joints.h"

static bool is_steered(const scree_world *world, const scree_joint_def *old,
                       const scree_joint_def *def)
{
    const scree_bodies *bodies = &world->bodies;
    uint32_t wheel = joint_body(def, 1);
    return old->type == SCREE_JOINT_WHEEL && def->type == SCREE_JOINT_WHEEL &&
           old->a.id == def->a.id && old->b.id == def->b.id && old->steering != def->steering &&
           !world->settings.planar && !joint_body_is_anchored(bodies, wheel) &&
           !bodies_is_ghost(bodies, wheel) && bodies_locks(bodies, bodies_row(bodies, wheel)) == 0;
}

scree_status scree_steer_wheel(scree_world *world, const scree_joint_def *old,
                               const scree_joint_def *def)
{
    if (!is_steered(world, old, def)) {
        return SCREE_OK;
    }
    scree_bodies *bodies = &world->bodies;
    uint32_t wheel = joint_body(def, 1);
    SCREE_TRY(scree_forest_reserve(scree_forest_of(world, wheel), &world->memory, 1));

    scree_vec3 strut = quat_rotate(scree_unit_rotation(def->frame_a.rotation), vec3(0, 1, 0));
    scree_vec3 chassis_spin = vec3_splat(0);
    if (joint_body(def, 0) != SCREE_NONE) {
        uint32_t chassis = bodies_row(bodies, joint_body(def, 0));
        strut = quat_rotate(bodies->rows.rotation[chassis], strut);
        chassis_spin = bodies->rows.velocity[chassis].angular;
    }
    scree_quat turn = quat_from_turn(vec3_scale(strut, def->steering - old->steering));
    scree_point hub = scree_joint_origin(old, 1, bodies);

    uint32_t row = bodies_row(bodies, wheel);
    scree_velocity *velocity = &bodies->rows.velocity[row];
    scree_vec3 arm = point_sub(bodies->rows.position[row], hub);
    scree_vec3 hub_velocity = vec3_sub(velocity->linear, vec3_cross(velocity->angular, arm));
    velocity->angular =
        vec3_add(chassis_spin, quat_rotate(turn, vec3_sub(velocity->angular, chassis_spin)));
    velocity->linear =
        vec3_add(hub_velocity, vec3_cross(velocity->angular, quat_rotate(turn, arm)));

    scree_pose pose = body_pose(bodies, row);
    pose.position = point_add(hub, quat_rotate(turn, point_sub(pose.position, hub)));
    pose.rotation = quat_mul(turn, pose.rotation);
    scree_body_place(bodies, row, pose);
    scree_relist_body(world, wheel);
    scree_disturb(world, wheel);
    return SCREE_OK;
}
