#include "solver/joints/standing.h"

#include "solver/joints/aim.h"

static scree_wide4 wide_quat_splat(scree_quat q)
{
    return wide4_of(wide3_splat(quat_axis_part(q)), lanes_splat(q.w));
}

/* Every lane is the one joint. */
typedef struct view {
    scree_joined velocities;
    scree_axis axes[SCREE_MAX_AXES];
} view;

static void place_side(const scree_joint_def *def, uint32_t side, const scree_bodies *bodies,
                       scree_wide4 *rotation, scree_wide3 *arm, scree_wide_velocity *velocity)
{
    *rotation = wide_quat_splat(quat_identity());
    if (joint_body(def, side) != SCREE_NONE) {
        const scree_rows *rows = &bodies->rows;
        uint32_t row = bodies_row(bodies, joint_body(def, side));
        *rotation = wide_quat_splat(rows->rotation[row]);
        *arm = wide3_splat(point_sub(scree_joint_origin(def, side, bodies), rows->position[row]));
        velocity->linear = wide3_splat(rows->velocity[row].linear);
        velocity->angular = wide3_splat(rows->velocity[row].angular);
    }
}

/* With every drive that the kind may have. A distance is measured from zero. */
static void look_at(view *out, const scree_joint_slot *joint, scree_joint_kind kind,
                    const scree_bodies *bodies, bool planar)
{
    const scree_joint_def *def = &joint->def;
    const scree_wide3 steady[2] = {wide3_zero(), wide3_zero()};
    *out = (view){0};
    scree_stance now = {.velocities = &out->velocities, .gyroscopic = steady, .planar = planar};
    place_side(def, 0, bodies, &now.rotation_a, &now.arm_a, &out->velocities.a);
    place_side(def, 1, bodies, &now.rotation_b, &now.arm_b, &out->velocities.b);
    now.gap = wide3_splat(cell_between(bodies->rows.cell, scree_joint_origin(def, 0, bodies),
                                       scree_joint_origin(def, 1, bodies)));
    scree_axis_counts counts = most_axes_of(kind);
    for (uint32_t i = counts.locks; i < counts.all; i++) {
        bool counts_turns = kind != SCREE_KIND_BALL || def->twist.enabled;
        out->axes[i].position =
            lanes_splat(counts_turns ? joint->state.drives[i - counts.locks].angle : 0);
    }
    const scree_wide4 frames[2] = {wide_quat_splat(joint_steered_frame(def)),
                                   wide_quat_splat(def->frame_b.rotation)};
    const scree_lanes lengths = lanes_zero();
    SCREE_WIDE(scree_aim_axes)(out->axes, kind, counts.all - counts.locks, &now, frames, &lengths);
}

scree_joint_state scree_joint_standing(const scree_joint_slot *joint, const scree_bodies *bodies)
{
    static const scree_joint_kind kinds[SCREE_JOINT_TYPES] = {
        [SCREE_JOINT_BALL] = SCREE_KIND_BALL,     [SCREE_JOINT_HINGE] = SCREE_KIND_HINGE,
        [SCREE_JOINT_SLIDER] = SCREE_KIND_SLIDER, [SCREE_JOINT_DISTANCE] = SCREE_KIND_TETHER,
        [SCREE_JOINT_WELD] = SCREE_KIND_WELD,     [SCREE_JOINT_WHEEL] = SCREE_KIND_WHEEL};
    scree_axis_counts counts = most_axes_of(kinds[joint->def.type]);
    scree_joint_state state = {0};
    if (counts.all > counts.locks) {
        view now;
        look_at(&now, joint, kinds[joint->def.type], bodies, false);
        const scree_axis *drives = &now.axes[counts.locks];
        state.coordinate = drives[0].position[0];
        state.speed = axis_speed(drives, &now.velocities)[0];
        state.twist = counts.all > counts.locks + 1 ? drives[1].position[0] : 0;
    }
    return state;
}

/* A joint's linear axes are at right angles to each other, and so are its angular ones. */
static float load_along(const scree_axis *axis, const scree_joint_memory *state)
{
    scree_vec3 linear = wide3_lane(&axis->linear, 0);
    return vec3_is_zero(linear) ? vec3_dot(wide3_lane(&axis->lever_b, 0), state->torque)
                                : vec3_dot(linear, state->force);
}

void scree_joint_share_load(scree_joint_slot *joint, scree_joint_kind kind,
                            const scree_bodies *bodies, bool planar)
{
    const scree_joint_def *def = &joint->def;
    scree_joint_memory *state = &joint->state;
    kind = kind == SCREE_KIND_PIN ? SCREE_KIND_BALL : kind;
    scree_axis_counts counts = most_axes_of(kind);
    view now;
    look_at(&now, joint, kind, bodies, planar);
    for (uint32_t i = 0; i < SCREE_MAX_LOCKS; i++) {
        state->locks[i] = i < counts.locks ? load_along(&now.axes[i], state) : 0;
    }
    state->friction =
        def->type == SCREE_JOINT_BALL && def->friction > 0 ? state->torque : vec3_splat(0);
    for (uint32_t i = 0; i < SCREE_MAX_DRIVES; i++) {
        scree_drive_state *drive = &state->drives[i];
        bool bears = counts.locks + i < counts.all && vec3_is_zero(state->friction);
        float load = bears ? load_along(&now.axes[counts.locks + i], state) : 0;
        *drive = (scree_drive_state){.angle = drive->angle};
        if (def->motor.enabled && i == motor_drive_of(def)) {
            drive->motor = load;
        } else if (drive_limit_of(def, i).enabled) {
            drive->limit = load;
        } else if (i == 0 && def->spring.hertz > 0) {
            drive->spring = load;
        }
    }
}
