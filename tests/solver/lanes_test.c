/* A constraint's result does not depend on its lane, on which others share its batch, or on how
 * many they are. */
#include "support/random.h"
#include "support/specimens.h"
#include "world/environment.h"
#include "world/world.h"

enum { STEPS = 36, SHAPES = 6, CHAINS = 11, LINKS = 10 };

typedef struct plan {
    const char *name;
    int shape_count; /* 1: spheres alone */
    int wide, deep, high;
    bool planar, joints;
} plan;

typedef struct outcome {
    uint64_t hashes[STEPS];
    scree_stats most;
} outcome;

/* A few bodies each have a feature, so that most batches mix lanes with and without it. */
static scree_body_def draw_body(const scree_shape *shapes, int shape_count, test_random *random)
{
    scree_body_def def = scene_body(shapes[random_index(random, (uint32_t)shape_count)]);
    def.scale = random_uniform(random, 0.9f, 1.1f);
    def.rotation = random_rotation(random);
    def.linear_velocity = random_in_cube(random, 1);
    def.linear_velocity.y -= random_index(random, 20) == 0 ? 30 : 3;
    def.angular_velocity = random_in_cube(random, random_index(random, 8) == 0 ? 40 : 1);
    def.material.friction = random_index(random, 6) == 0 ? 0 : 0.6f;
    def.material.restitution = random_index(random, 6) == 0 ? 0.8f : 0;
    def.material.rolling_resistance = random_index(random, 5) == 0 ? 0.1f : 0;
    def.linear_damping = def.angular_damping = random_index(random, 10) == 0 ? 0.5f : 0;
    return def;
}

/* A heap under a wide lid. */
static void add_heap(scree_world *world, const scree_shape *shapes, plan scene, test_random *random)
{
    for (int y = 0; y < scene.high; y++) {
        for (int i = 0; i < scene.wide * scene.deep; i++) {
            int z = i / scene.wide;
            vector place = {0.95 * (i % scene.wide) - 48, 0.5 + 0.95 * y, 0.95 * z};
            scene_add(world, draw_body(shapes, scene.shape_count, random), place);
        }
    }
    scree_body_def lid = scene_box(world, (vector){0.5 * scene.wide, 0.25, 4});
    lid.linear_velocity.y = -3;
    scene_add(world, lid, (vector){0.475 * scene.wide - 48, 0.95 * scene.high + 0.3, 0});
}

/* Heavy cubes on light ones, which must be refined, and not all as far. */
static void add_presses(scree_world *world)
{
    scree_body_def def = scene_cube(world, 0.5);
    for (int i = 0; i < 21; i++) {
        def.material.density = 100;
        scene_add(world, def, (vector){8 + 2 * i, 0.5, 0});
        def.material.density = 20000.0f * (float)(i + 1);
        scene_add(world, def, (vector){8 + 2 * i, 1.5, 0});
    }
}

static scree_joint_def draw_joint(int link, test_random *random)
{
    scree_joint_def def = scree_joint_def_default();
    def.type = (scree_joint_type)(link % (SCREE_JOINT_WELD + 1) + (link % 10 == 4));
    bool is_ball = def.type == SCREE_JOINT_BALL;
    def.frame_a.position.y = -0.6;
    def.frame_b.position.y = def.type == SCREE_JOINT_DISTANCE ? 0 : 0.6;
    def.limit = (scree_joint_limit){random_index(random, 3) == 0, 0, 0.7f};
    def.twist = (scree_joint_limit){random_index(random, 3) == 0, -0.2f, 0.2f};
    def.motor.enabled = random_index(random, 3) == 0 && !is_ball && def.type != SCREE_JOINT_WELD;
    def.motor.speed = 2;
    def.motor.max_force = 500;
    def.spring = (scree_joint_spring){random_index(random, 3) == 0 ? 3 : 0, 0.5f, 0.3f};
    def.break_force = random_index(random, 12) == 0 ? 3000 : 0;
    def.break_torque = link % 7 == 0 ? 3000 : 0;
    def.friction = random_index(random, 4) == 0 ? 200 : 0;
    def.steering = 0.2f;
    return def;
}

/* They hang from the world, and each one's third link is also tied to the last chain's. */
static void add_chains(scree_world *world, const scree_shape *shapes, test_random *random)
{
    scree_body neighbour = {0};
    for (int chain = 0; chain < CHAINS; chain++) {
        scree_point hook = {8 + 2 * chain, 20, 0};
        scree_body last = {0};
        for (int link = 0; link < LINKS; link++) {
            scree_joint_def def = draw_joint(chain + link, random);
            def.a = last;
            def.b = last = scene_add(world, draw_body(shapes, chain < 4 ? 1 : SHAPES, random),
                                     (vector){hook.x, hook.y - 0.6 - 1.2 * link, 0});
            def.frame_a.position = link == 0 ? hook : def.frame_a.position;
            assert_that(scree_joint_create(world, &def).id != 0);
            if (link == 2 && neighbour.id) {
                scree_joint_def tie = scree_joint_def_default();
                tie.type = SCREE_JOINT_DISTANCE;
                tie.a = neighbour;
                tie.b = last;
                assert_that(scree_joint_create(world, &tie).id != 0);
            }
            neighbour = link == 2 ? last : neighbour;
        }
    }
}

static outcome play(plan scene, uint32_t lane_offset, scree_simd simd)
{
    static const specimen *const kinds[SHAPES] = {&sphere_specimen,  &box_specimen,
                                                  &capsule_specimen, &cylinder_specimen,
                                                  &hull_specimen,    &compound_specimen};
    scree_world_def def = scene_def();
    def.planar = scene.planar;
    def.max_substeps = 16;
    scree_world *world = scene_create_from(def);
    world->solver.lane_offset = lane_offset;
    world->simd = simd < scree_widest_simd() ? simd : scree_widest_simd();
    scree_shape shapes[SHAPES];
    for (int i = 0; i < SHAPES; i++)
        shapes[i] = kinds[i]->create(world);
    test_random random = {1};
    scene_add_ground(world);
    add_heap(world, shapes, scene, &random);
    add_presses(world);
    if (scene.joints)
        add_chains(world, shapes, &random);

    outcome result = {0};
    scree_stats *most = &result.most;
    for (int step = 0; step < STEPS; step++) {
        scene_step(world, 1);
        result.hashes[step] = scree_world_hash(world);
        scree_stats stats = scree_world_stats(world);
        most->cross_contact_count = size_max(most->cross_contact_count, stats.cross_contact_count);
        most->refined_count = size_max(most->refined_count, stats.refined_count);
    }
    scree_world_destroy(world);
    return result;
}

/* What is expected has eight lanes, and the others as many as this processor does. */
static void repacking_the_lanes_changes_no_bit(void **state)
{
    (void)state;
    const plan scenes[] = {{"spheres", 1, 16, 16, 5, false, false},
                           {"every shape and joint", SHAPES, 16, 16, 5, false, true},
                           {"a planar world", SHAPES, 52, 1, 22, true, true}};
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        test_context("%s", scenes[i].name);
        outcome expected = play(scenes[i], 0, SCREE_SIMD_AVX2);
        assert_above(expected.most.cross_contact_count, SCREE_LANES);
        assert_above(expected.most.refined_count, 2 * SCREE_LANES);
        for (uint32_t offset = 1; offset <= 5; offset += 2) {
            outcome repacked = play(scenes[i], offset, SCREE_SIMD_AVX512);
            for (int step = 0; step < STEPS; step++) {
                test_context("%s, lanes turned by %u, step %d", scenes[i].name, offset, step);
                assert_that(repacked.hashes[step] == expected.hashes[step]);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repacking_the_lanes_changes_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
