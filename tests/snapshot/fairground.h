/* A small world with something of everything that a snapshot holds, and random edits to it.
 * version1.scree was made from this world and is compared with it, so it must stay as it is. */
#ifndef SCREE_TESTS_SNAPSHOT_FAIRGROUND_H
#define SCREE_TESTS_SNAPSHOT_FAIRGROUND_H

#include "support/random.h"
#include "support/scene.h"

/* The user_data of the bodies that tests look at. */
enum {
    FAIR_FLOOR = 1,
    FAIR_TERRAIN,
    FAIR_RAMP,
    FAIR_SENSOR,
    FAIR_PADDLE,
    FAIR_STACK_FOOT,
    FAIR_STACK_TOP,
    FAIR_NAPPER,
    FAIR_FIRST_LINK,
    FAIR_FIRST_TOY = FAIR_FIRST_LINK + 5,
    FAIR_END = FAIR_FIRST_TOY + 6
};

/* Steps after which the stack and the napper sleep. */
enum { FAIR_SETTLING_STEPS = 48 };

static inline scree_body fair_add(scree_world *world, scree_body_def def, vector place, int name)
{
    def.user_data = (uint64_t)name;
    return scene_add(world, def, place);
}

/* A null handle if it is gone. */
static inline scree_body fair_find(const scree_world *world, int name)
{
    scree_body bodies[256];
    size_t count = scree_world_list_bodies(world, bodies, 256);
    for (size_t i = 0; i < count && i < 256; i++) {
        if (scree_body_user_data(world, bodies[i]) == (uint64_t)name)
            return bodies[i];
    }
    return (scree_body){0};
}

static inline void fair_add_scenery(scree_world *world)
{
    scree_body_def def = scene_body(scree_shape_create_plane(world));
    def.type = SCREE_STATIC;
    fair_add(world, def, (vector){0, 0, 0}, FAIR_FLOOR);

    const float heights[] = {0.4f, 0.3f, 0.4f, 0.3f, 0.1f, 0.3f, 0.4f, 0.3f, 0.4f};
    def.shape = scree_shape_create_height_field(world, heights, 3, 3, 2);
    fair_add(world, def, (vector){-2, 0, -2}, FAIR_TERRAIN);

    const scree_vec3 corners[] = {{-1, 0.2f, -1}, {1, 0.2f, -1}, {1, 0.3f, 1}, {-1, 0.3f, 1}};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    def.shape = scree_shape_create_mesh(world, corners, 4, indices, 2);
    fair_add(world, def, (vector){4, 0, 0}, FAIR_RAMP);

    def.shape = scree_shape_create_box(world, (scree_vec3){1, 1, 1});
    def.sensor = true;
    fair_add(world, def, (vector){10, 0, 0}, FAIR_SENSOR);

    def = scene_box(world, (vector){0.8, 0.1, 0.1});
    def.type = SCREE_KINEMATIC;
    def.angular_velocity.y = 1;
    fair_add(world, def, (vector){0, 0.7, -1}, FAIR_PADDLE);
}

/* A stack in the sensor, whose shape is destroyed, and a compound by itself. */
static inline void fair_add_sleepers(scree_world *world)
{
    scree_body_def def = scene_cube(world, 0.25);
    def.contact_events = true;
    fair_add(world, def, (vector){10, 0.25, 0}, FAIR_STACK_FOOT);
    fair_add(world, def, (vector){10, 0.75, 0}, FAIR_STACK_TOP);
    assert_ok(scree_shape_destroy(world, def.shape));

    const scree_vec3 wedge[] = {{-0.2f, 0, -0.2f}, {0.2f, 0, -0.2f}, {0, 0, 0.2f}, {0, 0.3f, 0}};
    scree_shape hull = scree_shape_create_hull(world, wedge, 4);
    const scree_compound_part parts[] = {{hull, {{-0.3, 0, 0}, {0, 0, 0, 1}}},
                                         {hull, {{0.3, 0, 0}, {0, 1, 0, 1}}}};
    def = scene_body(scree_shape_create_compound(world, parts, 2));
    fair_add(world, def, (vector){14, 0, 0}, FAIR_NAPPER);
}

/* One joint of each type, in a row that hangs from the world, and one that is destroyed. */
static inline void fair_add_chain(scree_world *world)
{
    scree_body_def link = scene_ball(world, 0.1);
    scree_body last = {0};
    for (int type = SCREE_JOINT_BALL; type <= SCREE_JOINT_WELD; type++) {
        scree_joint_def def = scree_joint_def_default();
        def.type = (scree_joint_type)type;
        def.a = last;
        def.b = last =
            fair_add(world, link, (vector){-7.7 + 0.3 * type, 4, 0}, FAIR_FIRST_LINK + type);
        def.frame_a.position = def.a.id ? (scree_point){0, 0, 0} : (scree_point){-8, 4, 0};
        def.frame_b.position.x = type == SCREE_JOINT_DISTANCE ? 0 : -0.3;
        def.limit = (scree_joint_limit){type == SCREE_JOINT_SLIDER, -0.05f, 0.05f};
        def.twist = (scree_joint_limit){type == SCREE_JOINT_BALL, -0.5f, 0.5f};
        def.motor = (scree_joint_motor){type == SCREE_JOINT_HINGE, 9, 2};
        def.spring = (scree_joint_spring){type == SCREE_JOINT_SLIDER ? 3 : 0, 0.5f, 0.01f};
        def.break_force = 1e6f;
        def.collide_connected = type == SCREE_JOINT_WELD;
        def.user_data = 100 + (uint64_t)type;
        scree_joint spare = scree_joint_create(world, &def);
        assert_that(scree_joint_create(world, &def).id != 0);
        assert_ok(scree_joint_destroy(world, spare));
    }
}

static inline void fair_add_toys(scree_world *world)
{
    const scree_vec3 corners[] = {{0.5f, 0, 0},  {-0.4f, 0, 0}, {0, 0.4f, 0},
                                  {0, -0.3f, 0}, {0, 0, 0.5f},  {0, 0, -0.3f}};
    scree_shape shapes[6];
    shapes[0] = scree_shape_create_sphere(world, 0.5f);
    shapes[1] = scree_shape_create_box(world, (scree_vec3){0.4f, 0.2f, 0.3f});
    shapes[2] = scree_shape_create_capsule(world, 0.2f, 0.3f);
    shapes[3] = scree_shape_create_cylinder(world, 0.35f, 0.25f);
    shapes[4] = scree_shape_create_hull(world, corners, 6);
    scree_compound_part parts[5];
    for (int i = 0; i < 5; i++)
        parts[i] = (scree_compound_part){shapes[i], {{0.1 * i, 0, 0}, {0, 0, 1, 2}}};
    shapes[5] = scree_shape_create_compound(world, parts, 5);
    test_random random = {7};
    for (int i = 0; i < 6; i++) {
        scree_body_def def = scene_body(shapes[i]);
        def.scale = 0.5f + 0.05f * (float)i;
        def.rotation = random_rotation(&random);
        def.angular_velocity = random_in_cube(&random, 3);
        def.material = (scree_material){.density = 500,
                                        .friction = 0.4f,
                                        .restitution = i == 0 ? 0.6f : 0,
                                        .rolling_resistance = i % 2 ? 0 : 0.02f};
        def.linear_damping = i == 1 ? 0.1f : 0;
        def.angular_damping = i == 2 ? 0.2f : 0;
        def.gravity_scale = i == 3 ? 1.5f : 1;
        def.ccd = i == 4 ? SCREE_CCD_SPECULATIVE : SCREE_CCD_CONTINUOUS;
        def.category = i == 5 ? 6 : 1;
        def.mask = i == 5 ? 0xff : UINT64_MAX;
        def.contact_events = i < 3;
        fair_add(world, def, (vector){i == 1 ? 4 : 0.7 * i - 2, 1.5, 0}, FAIR_FIRST_TOY + i);
    }
}

static inline scree_world *fair_create(void)
{
    scree_world_def def = scree_world_def_default();
    def.gravity = (scree_vec3){0, -9.5f, 0};
    def.runtime.threads = 1;
    def.substeps = 5;
    def.restitution_threshold = 0.75f;
    scree_world *world = scene_create_from(def);
    fair_add_scenery(world);
    fair_add_sleepers(world);
    fair_add_chain(world);
    fair_add_toys(world);
    assert_ok(scree_shape_destroy(world, scree_shape_create_sphere(world, 1)));
    return world;
}

/* One random call that changes the world. Returns the handle that it made, if any. */
static inline uint64_t fair_edit(scree_world *world, test_random *random)
{
    scree_body bodies[256];
    size_t count = scree_world_list_bodies(world, bodies, 256);
    scree_body body = bodies[1 + random_index(random, (uint32_t)count - 1)];
    scree_vec3 push = random_in_cube(random, 3);
    scree_pose pose = scree_body_pose(world, body);
    scree_body_def def = scree_body_def_default();
    scree_joint_def joint = scree_joint_def_default();
    switch (random_index(random, 12)) {
    case 0:
        scree_body_destroy(world, count > 12 ? body : (scree_body){0});
        return 0;
    case 1:
        scree_body_set_type(world, body, (scree_body_type)random_index(random, 3));
        return 0;
    case 2:
        pose.position.x += (double)push.x / 10;
        scree_body_set_pose(world, body, pose);
        return 0;
    case 3:
        scree_body_set_velocity(world, body, push, push);
        return 0;
    case 4:
        pose.position.y += 0.1;
        scree_body_apply_force(world, body, (scree_vec3){100 * push.x, 0, 0}, pose.position);
        return 0;
    case 5:
        scree_body_apply_impulse(world, body, (scree_vec3){0, 1e20f, 0}, pose.position);
        return 0;
    case 6:
        joint.b = body;
        joint.frame_a = pose;
        joint.break_force = 200 * fabsf(push.y);
        return scree_joint_create(world, &joint).id;
    default:
        def.shape = scree_shape_create_sphere(world, 0.2f);
        def.position = (scree_point){pose.position.x, pose.position.y + 0.7, pose.position.z};
        def.linear_velocity.y = -20 * fabsf(push.y);
        def.material.restitution = push.x > 0 ? 0.5f : 0;
        def.ccd = (scree_ccd)random_index(random, 4);
        def.sensor = push.z > 2.5f;
        def.contact_events = true;
        body = scree_body_create(world, &def);
        scree_shape_destroy(world, push.z < 0 ? def.shape : (scree_shape){0});
        return body.id ^ def.shape.id << 16;
    }
}

#endif
