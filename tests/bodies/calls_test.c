/* Damping, forces, masks, the bulk calls, and churn. */
#include "support/random.h"
#include "support/refusal.h"
#include "support/scene.h"

static void damping_decays_at_its_rate(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scree_body_def def = scene_ball(world, 0.5);
    def.linear_velocity.x = 10;
    def.angular_velocity.y = 10;
    def.linear_damping = 2;
    def.angular_damping = 0.5F;
    def.gravity_scale = -0.5F;
    scree_body ball = scene_add(world, def, (vector){0, 0, 0});
    def.linear_damping = def.angular_damping = 1e6F;
    scree_body stuck = scene_add(world, def, (vector){0, 0, 5});
    scene_step(world, STEPS_PER_SECOND);
    body_state end = scene_read(world, ball);
    assert_near(end.velocity.x / (10 * exp(-2)), 1, 0.01);
    assert_near(end.spin.y / (10 * exp(-0.5)), 1, 0.01);
    assert_near(end.velocity.y / (GRAVITY / 4 * (1 - exp(-2))), 1, 0.01);
    assert_below(scene_read(world, stuck).speed, 0.05);
    scree_world_destroy(world);
}

static void forces_add_up_and_last_for_one_step(void **state)
{
    (void)state;
    scree_world *world = scene_create_weightless();
    scree_body cube = scene_add(world, scene_cube(world, 0.5), (vector){7, 0, 0});
    assert_ok(scree_body_apply_force(world, cube, (scree_vec3){0, 6000, 0}, (vector){7.5, 0, 0}));
    assert_ok(scree_bodies_apply_forces(world, &cube, 1, &(scree_vec3){12000, 0, 0}, NULL));
    assert_near(scene_read(world, cube).speed, 0, 0);
    scene_step(world, 5);
    body_state end = scene_read(world, cube);
    assert_near(vector_distance(end.velocity, (vector){0.2, 0.1, 0}), 0, 1e-5);
    assert_near(vector_distance(end.spin, (vector){0, 0, 3000 * TIME_STEP * 6 / 1000}), 0, 1e-5);
    scree_world_destroy(world);
}

static void an_impulse_acts_at_once_on_dynamic_bodies_only(void **state)
{
    (void)state;
    for (int type = 0; type < 3; type++) {
        scree_world *world = scene_create_weightless();
        scree_body_def def = scene_cube(world, 0.5);
        def.type = (scree_body_type)type;
        scree_body cube = scene_add(world, def, (vector){0, 0, 0});
        assert_ok(
            scree_body_apply_impulse(world, cube, (scree_vec3){0, 1000, 0}, (vector){0.5, 0, 0}));
        assert_near(scene_read(world, cube).velocity.y, type == SCREE_DYNAMIC, 1e-5);
        assert_near(scene_read(world, cube).spin.z, 3 * (type == SCREE_DYNAMIC), 1e-5);
        scree_world_destroy(world);
    }
}

static void a_pair_meets_only_if_both_masks_agree(void **state)
{
    (void)state;
    const uint64_t high = 1ULL << 63;
    for (int trial = 0; trial < 16; trial++) {
        test_context("trial %d", trial);
        scree_world *world = scene_create_weightless();
        scree_body_def def = scene_ball(world, 0.5);
        def.type = trial & 4 ? SCREE_STATIC : SCREE_DYNAMIC;
        def.category = 6;
        def.mask = trial & 1 ? high : ~high;
        scene_add(world, def, (vector){0, 0, 0});
        def.type = SCREE_DYNAMIC;
        def.category = high;
        def.mask = trial & 2 ? 4 : 9;
        def.ccd = trial & 8 ? SCREE_CCD_BULLET : SCREE_CCD_CONTINUOUS;
        def.linear_velocity.x = 100;
        scree_body shot = scene_add(world, def, (vector){-3, 0, 0});
        scene_step(world, 5);
        assert_that((scene_read(world, shot).velocity.x < 60) == (trial % 4 == 3));
        scree_world_destroy(world);
    }
}

enum { BULK = 5000 }; /* several jobs' worth */
static scree_body_def defs[BULK];
static scree_body bodies[BULK];

static void fill_defs(scree_world *world, test_random *random)
{
    scree_body_def cube = scene_cube(world, 0.5);
    for (int i = 0; i < BULK; i++) {
        defs[i] = cube;
        defs[i].type = (scree_body_type)random_index(random, 3);
        defs[i].position = vector_from(random_in_cube(random, 30));
        defs[i].rotation = random_rotation(random);
        defs[i].user_data = (uint64_t)i;
    }
}

static void bulk_calls_do_what_single_ones_do(void **state)
{
    (void)state;
    static scree_point positions[BULK];
    static scree_vec3 vectors[BULK];
    uint64_t hashes[2];
    for (int bulk = 0; bulk < 2; bulk++) {
        test_random random = {2};
        scree_world *world = scene_create();
        fill_defs(world, &random);
        for (int i = 0; i < BULK; i++) {
            positions[i] = vector_from(random_in_cube(&random, 30));
            vectors[i] = random_in_cube(&random, 5);
        }
        if (bulk) {
            assert_ok(scree_bodies_create(world, defs, BULK, bodies));
            assert_ok(scree_bodies_set_poses(world, bodies, BULK, positions, NULL));
            assert_ok(scree_bodies_set_velocities(world, bodies, BULK, vectors, vectors));
            assert_ok(scree_bodies_apply_forces(world, bodies, BULK, vectors, NULL));
            assert_ok(scree_bodies_destroy(world, bodies, BULK / 2));
        }
        for (int i = 0; !bulk && i < BULK; i++) {
            bodies[i] = scree_body_create(world, &defs[i]);
            assert_ok(scree_body_set_pose(world, bodies[i],
                                          (scree_pose){positions[i], defs[i].rotation}));
            assert_ok(scree_body_set_velocity(world, bodies[i], vectors[i], vectors[i]));
            assert_ok(scree_body_apply_force(world, bodies[i], vectors[i], positions[i]));
        }
        for (int i = 0; !bulk && i < BULK / 2; i++)
            assert_ok(scree_body_destroy(world, bodies[i]));
        scene_step(world, 2);
        hashes[bulk] = scree_world_hash(world);

        assert_ok(scree_bodies_read(world, bodies + BULK / 2, BULK / 2,
                                    &(scree_body_arrays){.positions = positions}));
        assert_ok(scree_bodies_read_defs(world, bodies + BULK / 2, BULK / 2, defs));
        for (int i = 0; i < BULK / 2; i++) {
            assert_near(defs[i].user_data, BULK / 2.0 + i, 0);
            assert_near(vector_distance(positions[i],
                                        scree_body_pose(world, bodies[BULK / 2 + i]).position),
                        0, 0);
        }
        scree_world_destroy(world);
    }
    assert_that(hashes[0] == hashes[1]);
}

static void destroying_many_leaves_each_other_body_as_it_was(void **state)
{
    (void)state;
    enum { MANY = 9000, DESTROYED = 6000 };
    static scree_body handles[MANY];
    static size_t places[MANY];
    scree_world_def world_def = scene_weightless_def();
    world_def.runtime.threads = 3;
    scree_world *world = scene_create_from(world_def);
    scree_body_def def = scene_ball(world, 0.25);
    test_random random = {5};
    for (size_t i = 0; i < MANY; i++) {
        def.type = i % 3 == 0 ? SCREE_STATIC : SCREE_DYNAMIC;
        const size_t other = (size_t)(random_bits(&random) % (i + 1));
        handles[i] = handles[other];
        places[i] = places[other];
        handles[other] = scene_add(world, def, (vector){(double)i, 0, 0});
        places[other] = i;
    }
    assert_ok(scree_bodies_destroy(world, handles, DESTROYED));
    scene_step(world, 1);
    assert_near(scree_world_stats(world).body_count, MANY - DESTROYED, 0);
    for (size_t i = DESTROYED; i < MANY; i++)
        assert_near(scene_read(world, handles[i]).position.x, places[i], 0);
    scree_world_destroy(world);
}

static void a_bulk_call_is_all_or_nothing(void **state)
{
    (void)state;
    test_random random = {2};
    scree_world *world = scene_create();
    fill_defs(world, &random);
    assert_ok(scree_bodies_create(world, defs, BULK, bodies));
    uint64_t hash = scree_world_hash(world);
    defs[4321].scale = -1;
    assert_refused(scree_bodies_create(world, defs, BULK, NULL), SCREE_INVALID_ARGUMENT, "4321");
    bodies[4321] = bodies[7];
    assert_refused(scree_bodies_destroy(world, bodies, BULK), SCREE_INVALID_ARGUMENT, "4321");
    assert_that(scree_world_hash(world) == hash);
    scree_world_destroy(world);
}

/* A belt of places: each step empties the oldest and fills them again, with sleep and events on. */
static void memory_stays_flat_under_churn(void **state)
{
    (void)state;
    enum { SIDE = 40, COUNT = SIDE * SIDE, TURNOVER = 25, STEPS = 600 };
    scree_world_def settings = scree_world_def_default();
    settings.runtime.threads = 1;
    scree_world *world = scene_create_from(settings);
    scene_add_ground(world);
    scree_body_def ball = scene_ball(world, 0.4);
    for (int i = 0; i < COUNT; i++) {
        int row = i / SIDE;
        defs[i] = ball;
        defs[i].position = (vector){i % SIDE, 0.4, row};
        defs[i].type = i % 7 == 0 ? SCREE_STATIC : SCREE_DYNAMIC;
        defs[i].contact_events = true;
    }
    assert_ok(scree_bodies_create(world, defs, COUNT, bodies));
    size_t halfway = 0;
    for (int step = 0; step < STEPS; step++) {
        int first = step * TURNOVER % COUNT;
        scree_body old = bodies[first];
        assert_ok(scree_bodies_destroy(world, bodies + first, TURNOVER));
        assert_ok(scree_bodies_create(world, defs + first, TURNOVER, bodies + first));
        assert_that(!scree_body_exists(world, old));
        scene_step(world, 1);
        halfway = step < STEPS / 2 ? scree_world_stats(world).peak_memory_bytes : halfway;
    }
    scree_stats stats = scree_world_stats(world);
    assert_between(stats.awake_count, 0.3 * COUNT, 0.7 * COUNT);
    assert_below(stats.peak_memory_bytes, 1.02 * (double)halfway);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damping_decays_at_its_rate),
        cmocka_unit_test(forces_add_up_and_last_for_one_step),
        cmocka_unit_test(an_impulse_acts_at_once_on_dynamic_bodies_only),
        cmocka_unit_test(a_pair_meets_only_if_both_masks_agree),
        cmocka_unit_test(bulk_calls_do_what_single_ones_do),
        cmocka_unit_test(destroying_many_leaves_each_other_body_as_it_was),
        cmocka_unit_test(a_bulk_call_is_all_or_nothing),
        cmocka_unit_test(memory_stays_flat_under_churn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
