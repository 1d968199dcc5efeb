/* Joins bodies at points given in world coordinates, and reads the joints back. */
#ifndef SCREE_TESTS_JOINTS_RIG_H
#define SCREE_TESTS_JOINTS_RIG_H

#include "support/scene.h"

#define THE_WORLD ((scree_body){0})
#define UNTURNED ((scree_quat){0, 0, 0, 1})
#define X_TO_Y rotation_about((vector){0, 0, 1}, M_PI / 2)
#define X_TO_Z rotation_about((vector){0, 1, 0}, -M_PI / 2)

/* No linkage's energy rises by this share of a fall through one link, and no joint opens by this
 * share of a link. */
#define LINKAGE_GAIN 0.02
#define LINKAGE_GAP 0.03

static inline vector rig_between(vector from, vector to)
{
    return vector_add(to, vector_scale(from, -1));
}

/* First b, then a. */
static inline scree_quat rig_compose(scree_quat a, scree_quat b)
{
    vector u = {a.x, a.y, a.z};
    vector v = {b.x, b.y, b.z};
    scree_vec3 axis = vector_round(
        vector_add(vector_add(vector_scale(v, a.w), vector_scale(u, b.w)), vector_cross(u, v)));
    return (scree_quat){axis.x, axis.y, axis.z, (float)(a.w * b.w - vector_dot(u, v))};
}

static inline scree_quat rig_undo(scree_quat q)
{
    return (scree_quat){-q.x, -q.y, -q.z, q.w};
}

static inline scree_pose rig_pose(const scree_world *world, scree_body body)
{
    return body.id == 0 ? (scree_pose){{0, 0, 0}, UNTURNED} : scree_body_pose(world, body);
}

static inline scree_pose rig_local(const scree_world *world, scree_body body, scree_pose frame)
{
    scree_pose own = rig_pose(world, body);
    return (scree_pose){vector_unrotate(own.rotation, rig_between(own.position, frame.position)),
                        rig_compose(rig_undo(own.rotation), frame.rotation)};
}

static inline scree_pose rig_global(const scree_world *world, scree_body body, scree_pose frame)
{
    scree_pose own = rig_pose(world, body);
    return (scree_pose){vector_add(own.position, vector_rotate(own.rotation, frame.position)),
                        rig_compose(own.rotation, frame.rotation)};
}

/* A joint whose two frames now coincide at `point`, turned by `rotation`. */
static inline scree_joint_def rig_def(const scree_world *world, scree_joint_type type, scree_body a,
                                      scree_body b, vector point, scree_quat rotation)
{
    scree_joint_def def = scree_joint_def_default();
    def.type = type;
    def.a = a;
    def.b = b;
    def.frame_a = rig_local(world, a, (scree_pose){point, rotation});
    def.frame_b = rig_local(world, b, (scree_pose){point, rotation});
    return def;
}

/* A distance joint between two bodies' origins. */
static inline scree_joint_def rig_rod(scree_body a, scree_body b)
{
    scree_joint_def def = scree_joint_def_default();
    def.type = SCREE_JOINT_DISTANCE;
    def.a = a;
    def.b = b;
    return def;
}

static inline scree_joint rig_add(scree_world *world, scree_joint_def def)
{
    scree_joint joint = scree_joint_create(world, &def);
    assert_ok(scree_last_error().status);
    return joint;
}

static inline scree_joint rig_pin(scree_world *world, scree_body a, scree_body b, vector point)
{
    return rig_add(world, rig_def(world, SCREE_JOINT_BALL, a, b, point, UNTURNED));
}

/* Frame b as seen from frame a. */
typedef struct rig_reading {
    vector offset;
    double gap, swing, twist;
} rig_reading;

static inline rig_reading rig_read(const scree_world *world, scree_joint joint)
{
    scree_joint_def def = scree_joint_read_def(world, joint);
    assert_ok(scree_last_error().status);
    scree_pose a = rig_global(world, def.a, def.frame_a);
    scree_pose b = rig_global(world, def.b, def.frame_b);
    vector offset = vector_unrotate(a.rotation, rig_between(a.position, b.position));
    scree_quat steered = rig_compose(a.rotation, rotation_about((vector){0, 1, 0}, def.steering));
    scree_quat q = rig_compose(rig_undo(steered), b.rotation);
    vector axis = {q.x, q.y, q.z};
    double w = q.w;
    return (rig_reading){offset, vector_length(offset),
                         2 * atan2(hypot(axis.y, axis.z), hypot(axis.x, w)),
                         remainder(2 * atan2(axis.x, w), 2 * M_PI)};
}

static inline vector rig_force(const scree_world *world, scree_joint joint)
{
    return vector_from(scree_joint_force(world, joint));
}

static inline double rig_weight(const scree_world *world, scree_body body)
{
    return GRAVITY * scree_body_mass(world, body);
}

#endif
