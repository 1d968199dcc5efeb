#ifndef SCREE_BODY_H
#define SCREE_BODY_H

#include <scree/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Static and kinematic bodies have mass 0. A kinematic one keeps the velocity that it was given,
 * and turns about its origin. */
typedef enum scree_body_type { SCREE_DYNAMIC, SCREE_KINEMATIC, SCREE_STATIC } scree_body_type;

typedef enum scree_ccd {
    SCREE_CCD_CONTINUOUS,  /* speculative contacts; a body knocked off its predicted path is also
                              swept against static and kinematic bodies */
    SCREE_CCD_BULLET,      /* the same, swept against dynamic bodies too, bullets included */
    SCREE_CCD_SPECULATIVE, /* speculative contacts alone */
    SCREE_CCD_DISCRETE     /* overlap at the start of a step alone: fast bodies can tunnel */
} scree_ccd;

typedef struct scree_material {
    float density;            /* 1000 kg/m^3 */
    float friction;           /* 0.5; a pair uses the geometric mean */
    float restitution;        /* 0; a pair uses the larger */
    float rolling_resistance; /* 0; a pair uses the larger. The torque limit is this * normal force
                                 * r1 r2 / (r1 + r2), of the dynamic bodies' bounding radii (r1
                                 alone against a static or kinematic body) */
} scree_material;

typedef struct scree_body_def {
    scree_body_type type; /* SCREE_DYNAMIC */
    scree_shape shape;
    float scale;          /* 1; uniform, so a million grain sizes share one shape */
    scree_point position; /* of the shape's origin */
    scree_quat rotation;  /* identity; normalised for the caller */
    scree_vec3 linear_velocity, angular_velocity; /* of the centre of mass, in world axes */
    scree_material material;
    float linear_damping, angular_damping; /* 0, per second */
    float gravity_scale;                   /* 1 */
    scree_ccd ccd;                         /* SCREE_CCD_CONTINUOUS */
    uint64_t category,
        mask;            /* 1 and all bits; a pair meets if each category is in the other's mask */
    bool sensor;         /* pushes nothing; reports dynamic and kinematic bodies, not sensors */
    bool contact_events; /* a pair reports if either body asks */
    uint64_t user_data;
} scree_body_def;

scree_body_def scree_body_def_default(void);
scree_body scree_body_create(scree_world *world, const scree_body_def *def);
scree_status scree_body_destroy(scree_world *world, scree_body body);
bool scree_body_exists(const scree_world *world, scree_body body);
bool scree_body_is_awake(const scree_world *world, scree_body body);
float scree_body_mass(const scree_world *world, scree_body body);
uint64_t scree_body_user_data(const scree_world *world, scree_body body);
scree_pose scree_body_pose(const scree_world *world, scree_body body);
scree_vec3 scree_body_linear_velocity(const scree_world *world, scree_body body);
scree_vec3 scree_body_angular_velocity(const scree_world *world, scree_body body);
/* Whatever changes a body wakes it, what it left and what it meets. Setting a pose teleports. */
scree_status scree_body_set_type(scree_world *world, scree_body body, scree_body_type type);
scree_status scree_body_set_pose(scree_world *world, scree_body body, scree_pose pose);
scree_status scree_body_set_velocity(scree_world *world, scree_body body, scree_vec3 linear,
                                     scree_vec3 angular);
/* Forces add up, and last for the next step. */
scree_status scree_body_apply_force(scree_world *world, scree_body body, scree_vec3 force,
                                    scree_point point);
scree_status scree_body_apply_impulse(scree_world *world, scree_body body, scree_vec3 impulse,
                                      scree_point point);

/* Bulk forms, run in parallel. Item i of each array belongs to bodies[i]; NULL skips an array.
 * Those that change bodies refuse a handle given twice. */
typedef struct scree_body_arrays {
    scree_point *positions;
    scree_quat *rotations;
    scree_vec3 *linear_velocities, *angular_velocities;
    scree_shape *shapes;
    float *scales;
} scree_body_arrays;

scree_status scree_bodies_create(scree_world *world, const scree_body_def *defs, size_t count,
                                 scree_body *out);
scree_status scree_bodies_destroy(scree_world *world, const scree_body *bodies, size_t count);
scree_status scree_bodies_read(const scree_world *world, const scree_body *bodies, size_t count,
                               const scree_body_arrays *out);
/* Definitions that would make each body again as it is now. */
scree_status scree_bodies_read_defs(const scree_world *world, const scree_body *bodies,
                                    size_t count, scree_body_def *out);
scree_status scree_bodies_set_poses(scree_world *world, const scree_body *bodies, size_t count,
                                    const scree_point *positions, const scree_quat *rotations);
scree_status scree_bodies_set_velocities(scree_world *world, const scree_body *bodies, size_t count,
                                         const scree_vec3 *linear, const scree_vec3 *angular);
scree_status scree_bodies_apply_forces(scree_world *world, const scree_body *bodies, size_t count,
                                       const scree_vec3 *forces, const scree_vec3 *torques);

#ifdef __cplusplus
}
#endif
#endif
