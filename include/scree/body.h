/** @file
 * Making, reading and changing bodies, one at a time or in bulk.
 *
 * Whatever changes a body wakes it, what it left and what it meets. Velocities, forces and points
 * are in world axes. */
#ifndef SCREE_BODY_H
#define SCREE_BODY_H

#include <scree/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What moves a body. Static and kinematic bodies have mass 0. */
typedef enum scree_body_type {
    SCREE_DYNAMIC,   /**< Gravity, forces, contacts and joints. */
    SCREE_KINEMATIC, /**< It keeps the velocity that it was given, and turns about its origin. */
    SCREE_STATIC     /**< Nothing but a change of its pose. */
} scree_body_type;

/** How a fast body is kept from passing through others. Two dynamic bodies use the stronger of
 * their modes. That of a static or kinematic body has no effect. */
typedef enum scree_ccd {
    /** Speculative contacts; a body knocked off its predicted path is also swept against static and
     * kinematic bodies. */
    SCREE_CCD_CONTINUOUS,
    /** The same, swept against dynamic bodies too, other bullets included. */
    SCREE_CCD_BULLET,
    /** Speculative contacts alone: a body struck within a step can pass a thin wall. */
    SCREE_CCD_SPECULATIVE,
    /** Overlap at the start of a step alone: fast bodies can tunnel. */
    SCREE_CCD_DISCRETE
} scree_ccd;

/** What a body is made of. No field may be negative. */
typedef struct scree_material {
    /** kg/m^3, above 0. Default 1000. */
    float density;
    /** Coulomb's coefficient. A pair uses the geometric mean. Default 0.5. */
    float friction;
    /** Rebound speed over approach speed. A pair uses the larger. Default 0. */
    float restitution;
    /** The torque against rolling is at most this * normal force * r1 r2 / (r1 + r2), of the
     * dynamic bodies' bounding radii (r1 alone against a static or kinematic body). A pair uses the
     * larger. Default 0. */
    float rolling_resistance;
    /** 0 to 255: its row in the table of scree_world_set_pair_material(). Default 0. */
    uint32_t id;
    /** Pa, from 0.001 to 1e15. A pair in which either has one follows Hertz's law, and its island
     * takes the sub-steps that this needs. Default 0: rigid. */
    float youngs_modulus;
    /** Up to 0.5, and used only with a modulus. Default 0. */
    float poisson_ratio;
    /** J/m^2. Parting takes a force of 1.5 pi * this * r1 r2 / (r1 + r2), with radii as for rolling
     * resistance. A pair uses the geometric mean. Default 0. */
    float cohesion;
    /** m: the gap up to which a pair that has touched still pulls. A pair uses the larger.
     * Default 0. */
    float cohesion_range;
} scree_material;

/** What two materials are like together. Each field is as in ::scree_material. */
typedef struct scree_pair_material {
    float friction;           /**< Coulomb's coefficient */
    float restitution;        /**< rebound speed over approach speed */
    float rolling_resistance; /**< a share of the pair's radius */
    float cohesion;           /**< J/m^2 */
} scree_pair_material;

/** Replaces the mixing rules for two material ids, in either order. NULL brings them back. It wakes
 * the bodies of both, and their contacts keep their loads.
 * @return ::SCREE_INVALID_ARGUMENT for an id over 255, or a field that is negative or too large. */
scree_status scree_world_set_pair_material(scree_world *world, uint32_t id_a, uint32_t id_b,
                                           const scree_pair_material *pair);

/** How a body's mass is spread. None of it is multiplied by the body's scale. */
typedef struct scree_mass_properties {
    /** kg. 0 in a definition: all four fields follow from the shape, scale and density, and read
     * back as zero. */
    float mass;
    /** m: the centre of mass, from the shape's origin and in the body's axes. */
    scree_vec3 centre;
    /** kg m^2: the principal moments about `centre`, each above 0 and at most the sum of the other
     * two. Zero in a definition: the shape's own moments and axes, scaled to `mass`. */
    scree_vec3 inertia;
    /** From the axes of those moments to the body's. Zero in a definition: the body's own. */
    scree_quat axes;
} scree_mass_properties;

/** The bits of scree_body_def::locks. */
enum {
    SCREE_LOCK_X = 1,       /**< The centre of mass keeps its x. */
    SCREE_LOCK_Y = 2,       /**< The centre of mass keeps its y. */
    SCREE_LOCK_Z = 4,       /**< The centre of mass keeps its z. */
    SCREE_LOCK_TURN_X = 8,  /**< The body has no spin about the world's X axis. */
    SCREE_LOCK_TURN_Y = 16, /**< The body has no spin about the world's Y axis. */
    SCREE_LOCK_TURN_Z = 32  /**< The body has no spin about the world's Z axis. */
};

/** The description of a body. Start from scree_body_def_default(), and set at least `shape`. */
typedef struct scree_body_def {
    /** Default ::SCREE_DYNAMIC. */
    scree_body_type type;
    /** A shape of the same world. */
    scree_shape shape;
    /** Above 0, and uniform, so that a million grain sizes share one shape. Default 1. */
    float scale;
    /** Of the shape's origin. Default (0, 0, 0). */
    scree_point position;
    /** Normalised for the caller. Default the identity. */
    scree_quat rotation;
    /** m/s, of the centre of mass. Default zero. */
    scree_vec3 linear_velocity;
    /** rad/s. Default zero. */
    scree_vec3 angular_velocity;
    /** Density and surface. */
    scree_material material;
    /** The rate at which linear velocity decays, per second, at least 0. Default 0. */
    float linear_damping;
    /** The rate at which angular velocity decays, per second, at least 0. Default 0. */
    float angular_damping;
    /** Multiplies the world's gravity for this body. Default 1. */
    float gravity_scale;
    /** Default ::SCREE_CCD_CONTINUOUS. */
    scree_ccd ccd;
    /** The groups that the body is in, a bit each. Default 1. */
    uint64_t category;
    /** A pair meets if each one's category shares a bit with the other's mask. Default all bits. */
    uint64_t mask;
    /** A sensor pushes nothing. It reports the dynamic and kinematic bodies that enter and leave
     * it, but no other sensor. Default false. */
    bool sensor;
    /** A pair reports the start and end of its touch if either body asks. Default false. */
    bool contact_events;
    /** The caller's own. Default 0. */
    uint64_t user_data;
    /** Replaces what the shape and density give a dynamic body. Default zero. */
    scree_mass_properties mass_properties;
    /** The motions that a dynamic body never has, as a sum of SCREE_LOCK_ bits. A velocity, force
     * or impulse loses its locked part. Default 0. */
    uint32_t locks;
    /** Bodies of one group above 0 never meet, as a ragdoll's limbs. Default 0. */
    uint32_t group;
    /** A direction in the body's axes, of any length. If it is not zero, the body is solid only to
     * what comes from that side; the rest pass through. Rays and overlaps ignore it. Default zero.
     */
    scree_vec3 one_way;
    /** m/s, in the body's axes. Friction sees its surface move so, as a belt's does, and what
     * touches it stays awake. This is how a static body conveys: its `linear_velocity` is ignored.
     * Default zero. */
    scree_vec3 surface_velocity;
} scree_body_def;

/** The default description: a dynamic body at rest at the origin, with a null shape. */
scree_body_def scree_body_def_default(void);

/** Adds a body, whose mass and inertia follow from its shape, scale and density unless
 * scree_body_def::mass_properties gives them.
 * @return A null handle, with ::SCREE_INVALID_ARGUMENT, for a bad field, for a plane, mesh or
 * height field on a dynamic body, or for a dynamic body too large for a periodic cell. */
scree_body scree_body_create(scree_world *world, const scree_body_def *def);

/** Removes a body and its joints. */
scree_status scree_body_destroy(scree_world *world, scree_body body);

/** Whether the handle names a body of the world that has not been destroyed. */
bool scree_body_exists(const scree_world *world, scree_body body);

/** Whether steps move the body: a dynamic one that is not asleep, or a kinematic one while it has a
 * velocity. A static body is never awake. */
bool scree_body_is_awake(const scree_world *world, scree_body body);

/** The mass in kilograms: 0 for a static or kinematic body. */
float scree_body_mass(const scree_world *world, scree_body body);

/** The mass, centre and inertia that a dynamic body has, whether they were given or not. A static
 * or kinematic body has zeros, and the identity for its axes. */
scree_mass_properties scree_body_mass_properties(const scree_world *world, scree_body body);

/** The body's scree_body_def::user_data. */
uint64_t scree_body_user_data(const scree_world *world, scree_body body);

/** The pose of the shape's origin, which need not be the centre of mass. */
scree_pose scree_body_pose(const scree_world *world, scree_body body);

/** The velocity of the centre of mass, in m/s. */
scree_vec3 scree_body_linear_velocity(const scree_world *world, scree_body body);

/** The angular velocity, in rad/s. */
scree_vec3 scree_body_angular_velocity(const scree_world *world, scree_body body);

/** Changes what moves a body.
 * @return ::SCREE_INVALID_ARGUMENT if it would make a plane, mesh or height field dynamic. */
scree_status scree_body_set_type(scree_world *world, scree_body body, scree_body_type type);

/** Teleports a body: it meets nothing on the way, and keeps its velocity. To push other bodies with
 * a kinematic one, set its velocity instead. */
scree_status scree_body_set_pose(scree_world *world, scree_body body, scree_pose pose);

/** Sets the velocity of the centre of mass, in m/s, and the angular velocity, in rad/s. */
scree_status scree_body_set_velocity(scree_world *world, scree_body body, scree_vec3 linear,
                                     scree_vec3 angular);

/** Gives a kinematic body the velocities that bring it to `pose` in `dt` seconds, turning the
 * shorter way. It keeps them after that, so call this before every step, or stop the body.
 * @return ::SCREE_INVALID_ARGUMENT if the body is not kinematic. */
scree_status scree_body_move_to(scree_world *world, scree_body body, scree_pose pose, float dt);

/** Applies a force, in newtons, at a point in the world. Forces add up, last for the next step, and
 * move only dynamic bodies. */
scree_status scree_body_apply_force(scree_world *world, scree_body body, scree_vec3 force,
                                    scree_point point);

/** Applies an impulse, in N s, at a point in the world. A dynamic body's velocity changes at once.
 */
scree_status scree_body_apply_impulse(scree_world *world, scree_body body, scree_vec3 impulse,
                                      scree_point point);

/** Where scree_bodies_read() writes. Each array has one item a body; NULL skips it. */
typedef struct scree_body_arrays {
    scree_point *positions;         /**< Of the shapes' origins. */
    scree_quat *rotations;          /**< Unit quaternions. */
    scree_vec3 *linear_velocities;  /**< m/s, of the centres of mass. */
    scree_vec3 *angular_velocities; /**< rad/s. */
    scree_shape *shapes;            /**< As in scree_body_def::shape. */
    float *scales;                  /**< As in scree_body_def::scale. */
} scree_body_arrays;

/** @name Bulk calls
 * These run in parallel, and are all or nothing. Item i of each array belongs to `bodies[i]`. Those
 * that change bodies refuse a handle given twice, with ::SCREE_INVALID_ARGUMENT.
 * @{ */

/** Adds `count` bodies as scree_body_create() does, and writes their handles to `out` unless it is
 * NULL. */
scree_status scree_bodies_create(scree_world *world, const scree_body_def *defs, size_t count,
                                 scree_body *out);

/** Adds `defs[0]`, `defs[1]`, ... at random places and rotations, wholly inside `region` and clear
 * of each other and of every body but sensors, until one finds no room. Their own positions and
 * rotations are not used. Equal spheres fill over 30% of a region. Give the largest bodies first.
 *
 * The same `seed` gives the same poses on any thread count. In a planar world the bodies lie in the
 * region's middle plane, and are turned about Z only. Their handles go to `out` unless it is NULL.
 * @return How many it added. 0, with ::SCREE_INVALID_ARGUMENT, for a bad definition, a plane, mesh
 * or height field, or a region whose lower corner lies above its upper one. */
size_t scree_bodies_fill(scree_world *world, const scree_body_def *defs, size_t count,
                         scree_aabb region, uint64_t seed, scree_body *out);

/** Removes `count` bodies and their joints. */
scree_status scree_bodies_destroy(scree_world *world, const scree_body *bodies, size_t count);

/** Fills those arrays of `out` that are not NULL. */
scree_status scree_bodies_read(const scree_world *world, const scree_body *bodies, size_t count,
                               const scree_body_arrays *out);

/** Writes the definitions that would make each body again as it is now. */
scree_status scree_bodies_read_defs(const scree_world *world, const scree_body *bodies,
                                    size_t count, scree_body_def *out);

/** Makes each body what its definition says. Read with scree_bodies_read_defs(), change any field,
 * and write back. A body keeps its handle, its joints, its pending force and, where its shape and
 * pose stay, its contacts' loads. It may keep a shape that has been destroyed.
 *
 * A call that changes a type, shape, scale or centre of mass, or a sphere's inertia, locks or
 * `one_way`, looks through all the world's contacts. So make many such changes in one call.
 * @return As scree_body_create() fails, for a bad definition. */
scree_status scree_bodies_update(scree_world *world, const scree_body *bodies, size_t count,
                                 const scree_body_def *defs);

/** Wakes the bodies' islands, or stops them and puts them to sleep, as for a level that is made at
 * rest. An island is the dynamic bodies that joints and the last step's contacts tie together, so
 * give all of those that have not been stepped yet. One that a motor or a moving kinematic body
 * drives stays awake. Static and kinematic bodies are passed over.
 *
 * Putting to sleep looks through all awake bodies, so do it in one call. It works even without
 * scree_world_def::sleeping. */
scree_status scree_bodies_set_awake(scree_world *world, const scree_body *bodies, size_t count,
                                    bool awake);

/** Teleports bodies as scree_body_set_pose() does. A NULL array leaves that part as it is. */
scree_status scree_bodies_set_poses(scree_world *world, const scree_body *bodies, size_t count,
                                    const scree_point *positions, const scree_quat *rotations);

/** Sets velocities, in m/s and rad/s. A NULL array leaves that part as it is. */
scree_status scree_bodies_set_velocities(scree_world *world, const scree_body *bodies, size_t count,
                                         const scree_vec3 *linear, const scree_vec3 *angular);

/** Applies forces (N) at the centres of mass, and torques (N m), for the next step. Either array
 * may be NULL. */
scree_status scree_bodies_apply_forces(scree_world *world, const scree_body *bodies, size_t count,
                                       const scree_vec3 *forces, const scree_vec3 *torques);

/** @} */

#ifdef __cplusplus
}
#endif
#endif
