/* The description of a scene, from which every engine builds the same world. */
#ifndef BENCH_SCENE_H
#define BENCH_SCENE_H

#include "support/support.h"

#include <scree/scree.h>

#define SCENE_DT (1.0F / 60.0F) /* s */
#define SCENE_DENSITY 1000.0F   /* kg/m^3 */

typedef enum shape_kind {
    SHAPE_SPHERE,
    SHAPE_BOX,
    SHAPE_CAPSULE,
    SHAPE_CYLINDER,
    SHAPE_CLUMP, /* spheres of one radius, whose centres average to the origin */
    SHAPE_HULL,
    SHAPE_MESH
} shape_kind;

typedef struct scene_shape {
    shape_kind kind;
    float radius, half_height;
    scree_vec3 half_extents;
    scree_vec3 *points; /* of a clump, hull or mesh; the scene owns them */
    size_t point_count;
    uint32_t *indices; /* three a triangle, anticlockwise from above; the scene owns them */
    size_t triangle_count;
} scene_shape;

typedef enum body_role {
    ROLE_ACTIVE,  /* dynamic: the gates look at these */
    ROLE_SLEEPER, /* the same, but expected to fall asleep */
    ROLE_PROP,    /* dynamic, and left out of the gates */
    ROLE_DRUM,    /* kinematic: it turns about Z */
    ROLE_WALL,    /* static */
    ROLE_POST     /* static, and may be moved between steps */
} body_role;

typedef struct scene_body {
    scree_point position;
    scree_quat rotation;
    scree_vec3 velocity;
    uint32_t shape;
    body_role role;
} scene_body;

/* Midway between two unturned bodies: a ball joint, whose bodies still collide, or a hinge about X,
 * whose bodies do not. */
typedef struct scene_joint {
    size_t a, b;
    float hinge_limit; /* rad, each way; 0 for a ball joint */
} scene_joint;

typedef struct bench_scene {
    float gravity; /* m/s^2, downwards */
    float friction, restitution;
    float restitution_threshold; /* m/s */
    float drum_spin;             /* rad/s */
    bool planar, sleeping;
    bool debris;                          /* the dynamic bodies pass through each other */
    bool ordered;                         /* the bodies are not shuffled */
    scree_aabb bounds;                    /* a body whose centre leaves them has escaped, */
    double (*ground)(double x, double z); /* and so has one below this height; may be NULL */
    scene_shape *shapes;
    scene_body *bodies;
    scene_joint *joints;
    size_t shape_count, body_count, joint_count;
    size_t shape_capacity, body_capacity, joint_capacity;
    bench_generator random;
} bench_scene;

/* Fills an empty scene with about `bodies` bodies. */
typedef void scene_describer(bench_scene *scene, size_t bodies);

/* The described scene with its bodies shuffled: the same on every call. */
bench_scene describe_scene(scene_describer *describe, size_t bodies);
void discard_scene(bench_scene *scene);
size_t scene_count_role(const bench_scene *scene, body_role role);
size_t scene_count_dynamic(const bench_scene *scene);

static inline bool body_is_static(const scene_body *body)
{
    return body->role == ROLE_WALL || body->role == ROLE_POST;
}

static inline bool body_is_dynamic(const scene_body *body)
{
    return !body_is_static(body) && body->role != ROLE_DRUM;
}

/* From the centre of body a to the joint; from b it is the opposite. */
static inline scree_vec3 scene_joint_arm(const bench_scene *scene, scene_joint joint)
{
    const scree_point a = scene->bodies[joint.a].position;
    const scree_point b = scene->bodies[joint.b].position;
    const scree_vec3 arm = {(float)(b.x - a.x) / 2, (float)(b.y - a.y) / 2, (float)(b.z - a.z) / 2};
    return arm;
}

#endif
