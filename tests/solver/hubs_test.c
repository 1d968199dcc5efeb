/* A dynamic tray that touches a thousand bodies. */
#include "support/random.h"
#include "support/scene.h"
#include "world/world.h"

enum { SIDE = 32, COUNT = SIDE * SIDE };
#define GRAIN 0.1 /* m: half a grain's width */
#define PITCH 0.3 /* m */

static const vector tray_half = {5, 0.1, 5};

typedef struct loaded_tray {
    scree_world *world;
    scree_body tray, grains[COUNT];
    double mass; /* of them all */
} loaded_tray;

/* How many hubs that share their partners the last step split. No public call tells. */
static uint32_t hub_rounds(const scree_world *world)
{
    uint32_t rounds = 0;
    for (uint32_t level = 0; level < world->solver.tier_count; level++)
        rounds = index_max(rounds, world->solver.tiers[level].hubs.round_count);
    return rounds;
}

/* One layer of balls and cubes, which do not touch each other. The tray's top is y = 0. `velocity`
 * is their mean: those on one side are faster. */
static void load_tray(loaded_tray *scene, scree_world_def world_def, double density,
                      vector velocity, float restitution)
{
    scree_world *world = scene->world = scene_create_from(world_def);
    scree_body_def def = scene_box(world, tray_half);
    def.material.density = (float)density;
    def.material.restitution = restitution;
    scene->tray = scene_add(world, def, (vector){0, -tray_half.y, 0});
    scene->mass = scree_body_mass(world, scene->tray);
    const scree_body_def forms[] = {scene_ball(world, GRAIN), scene_cube(world, GRAIN)};
    test_random random = {11};
    for (int i = 0; i < COUNT; i++) {
        int row = i / SIDE;
        def = forms[random_index(&random, 2)];
        vector place = {PITCH * (row - 15.5), GRAIN, PITCH * (i % SIDE - 15.5)};
        def.linear_velocity = vector_round(vector_scale(velocity, 1 + 0.1 * place.x));
        scene->grains[i] = scene_add(world, def, place);
        scene->mass += scree_body_mass(world, scene->grains[i]);
    }
}

/* The second is about the origin. */
static void find_momenta(const loaded_tray *scene, vector momenta[2])
{
    momenta[0] = momenta[1] = (vector){0, 0, 0};
    double ball_mass = 1000 * 4 * M_PI / 3 * pow(GRAIN, 3);
    for (int i = 0; i <= COUNT; i++) {
        scree_body body = i < COUNT ? scene->grains[i] : scene->tray;
        body_state state = scene_read(scene->world, body);
        double mass = scree_body_mass(scene->world, body);
        double moment = (mass < 1.01 * ball_mass ? 0.4 : 2.0 / 3) * GRAIN * GRAIN;
        vector moments =
            i < COUNT ? (vector){moment, moment, moment} : box_moments_per_mass(tray_half);
        vector turning = vector_add(vector_cross(state.position, state.velocity),
                                    state_spin_momentum(state, moments));
        momenta[0] = vector_add(momenta[0], vector_scale(state.velocity, mass));
        momenta[1] = vector_add(momenta[1], vector_scale(turning, mass));
    }
}

static void tray_carries_the_weight_of_its_load(void **state)
{
    (void)state;
    const double densities[] = {50, 1000};
    for (int trial = 0; trial < 2; trial++) {
        test_context("a tray of density %g", densities[trial]);
        loaded_tray scene;
        load_tray(&scene, scene_def(), densities[trial], (vector){0, 0, 0}, 0);
        scree_joint_def def = scree_joint_def_default();
        def.type = SCREE_JOINT_WELD;
        def.b = scene.tray;
        def.frame_a.position.y = -tray_half.y;
        scree_joint stand = scree_joint_create(scene.world, &def);
        scene_step(scene.world, STEPS_PER_SECOND);
        double weight = GRAVITY * scene.mass;
        for (int step = 0; step < STEPS_PER_SECOND / 4; step++) {
            scene_step(scene.world, 1);
            assert_above(hub_rounds(scene.world), 1);
            assert_near(scree_joint_force(scene.world, stand).y, weight, 0.005 * weight);
            for (int i = 0; i < COUNT; i++) {
                body_state grain = scene_read(scene.world, scene.grains[i]);
                assert_near(grain.position.y, GRAIN, 0.001);
                assert_below(grain.speed, 0.005);
            }
        }
        scree_world_destroy(scene.world);
    }
}

/* The load lands askew on a tray that floats free. */
static uint64_t strike_tray(int threads, float restitution)
{
    test_context("%d threads, restitution %g", threads, (double)restitution);
    scree_world_def def = scene_weightless_def();
    def.runtime.threads = threads;
    loaded_tray scene;
    load_tray(&scene, def, 4000, (vector){1, -3, 0.5}, restitution);
    vector before[2];
    vector after[2];
    find_momenta(&scene, before);
    scene_step(scene.world, 1);
    assert_above(hub_rounds(scene.world), 1);
    scene_step(scene.world, 5);
    find_momenta(&scene, after);
    assert_below(vector_distance(after[0], before[0]), 1e-4 * vector_length(before[0]));
    assert_below(vector_distance(after[1], before[1]), 0.01 * vector_length(before[1]));

    double parting = -scene_read(scene.world, scene.tray).velocity.y;
    for (int i = 0; i < COUNT; i++)
        parting += scene_read(scene.world, scene.grains[i]).velocity.y / COUNT;
    assert_near(parting, 3 * restitution, 0.3);
    uint64_t hash = scree_world_hash(scene.world);
    scree_world_destroy(scene.world);
    return hash;
}

static void struck_tray_keeps_momentum_with_the_same_bits_on_any_threads(void **state)
{
    (void)state;
    const float restitutions[] = {0, 0.6f};
    for (int trial = 0; trial < 2; trial++) {
        uint64_t expected = strike_tray(1, restitutions[trial]);
        assert_that(strike_tray(2, restitutions[trial]) == expected);
        setenv("SCREE_SIMD", "baseline", 1);
        uint64_t plain = strike_tray(3, restitutions[trial]);
        unsetenv("SCREE_SIMD");
        assert_that(plain == expected);
    }
}

/* Every grain touches both hubs. */
static void lid_rests_on_the_load(void **state)
{
    (void)state;
    test_context("a tray on the ground, under a lid");
    loaded_tray scene;
    load_tray(&scene, scene_def(), 1000, (vector){0, 0, 0}, 0);
    scree_body_def slab = scene_box(scene.world, tray_half);
    scene_add_static(scene.world, slab, (vector){0, -3 * tray_half.y, 0});
    vector place = {0, 2 * GRAIN + tray_half.y, 0};
    scree_body lid = scene_add(scene.world, slab, place);
    scene_step(scene.world, STEPS_PER_SECOND);
    for (int step = 0; step < STEPS_PER_SECOND / 4; step++) {
        scene_step(scene.world, 1);
        assert_above(hub_rounds(scene.world), 2);
        assert_below(vector_distance(scene_read(scene.world, lid).position, place), 0.002);
        assert_below(scene_read(scene.world, lid).speed, 0.005);
    }
    scree_world_destroy(scene.world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tray_carries_the_weight_of_its_load),
        cmocka_unit_test(struck_tray_keeps_momentum_with_the_same_bits_on_any_threads),
        cmocka_unit_test(lid_rests_on_the_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
