/* A loaded world goes on bit for bit like the saved one. */
#include "fairground.h"
#include "image.h"
#include "support/refusal.h"

enum { MOST = 1024 };

static void assert_same_bodies(const scree_world *const worlds[2])
{
    static scree_body bodies[2][MOST];
    static scree_body_def defs[2][MOST];
    size_t count = scree_world_list_bodies(worlds[0], bodies[0], MOST);
    assert_that(scree_world_list_bodies(worlds[1], bodies[1], MOST) == count);
    assert_ok(scree_bodies_read_defs(worlds[0], bodies[0], count, defs[0]));
    assert_ok(scree_bodies_read_defs(worlds[1], bodies[1], count, defs[1]));
    for (size_t i = 0; i < count; i++) {
        scree_body body = bodies[0][i];
        scree_body_def a = defs[0][i];
        scree_body_def b = defs[1][i];
        assert_that(body.id == bodies[1][i].id && a.type == b.type && SAME_FIELD(a, b, shape));
        assert_that(SAME_FIELD(a, b, position) && SAME_FIELD(a, b, material) && a.scale == b.scale);
        assert_that(a.ccd == b.ccd && a.category == b.category && a.mask == b.mask);
        assert_that(a.sensor == b.sensor && a.user_data == b.user_data);
        assert_that(scree_body_is_awake(worlds[0], body) == scree_body_is_awake(worlds[1], body));
    }
}

static void assert_same_reports(const scree_world *const worlds[2])
{
    static scree_contact contacts[2][MOST];
    size_t count = scree_world_read_contacts(worlds[0], contacts[0], MOST);
    assert_that(scree_world_read_contacts(worlds[1], contacts[1], MOST) == count);
    for (size_t i = 0; i < count; i++) {
        scree_contact a = contacts[0][i];
        scree_contact b = contacts[1][i];
        assert_that(SAME_FIELD(a, b, a) && SAME_FIELD(a, b, b) && SAME_FIELD(a, b, point) &&
                    SAME_FIELD(a, b, force));
        assert_that(a.part_a == b.part_a && a.part_b == b.part_b);
    }
    static scree_event events[2][MOST];
    count = scree_world_read_events(worlds[0], events[0], MOST);
    assert_that(scree_world_read_events(worlds[1], events[1], MOST) == count);
    for (size_t i = 0; i < count; i++) {
        scree_event a = events[0][i];
        scree_event b = events[1][i];
        assert_that(a.type == b.type && SAME_FIELD(a, b, a) && SAME_FIELD(a, b, b) &&
                    SAME_FIELD(a, b, joint));
        assert_that(SAME_FIELD(a, b, point) && SAME_FIELD(a, b, normal) &&
                    SAME_FIELD(a, b, approach_speed));
    }
}

static void assert_same_answers(const scree_world *const worlds[2])
{
    for (int x = -8; x <= 14; x += 2) {
        scree_ray ray = {{x, 9, 0.01}, {0, -10, 0}};
        scree_hit a = scree_cast_ray(worlds[0], ray, NULL);
        scree_hit b = scree_cast_ray(worlds[1], ray, NULL);
        assert_that(a.body.id != 0 && SAME_FIELD(a, b, body) && SAME_FIELD(a, b, fraction));
    }
}

static void assert_alike(const scree_world *world, const scree_world *twin)
{
    const scree_world *const worlds[2] = {world, twin};
    assert_that(scree_world_hash(world) == scree_world_hash(twin));
    assert_that(scree_world_time(world) == scree_world_time(twin));
    assert_that(scree_world_stats(world).awake_count == scree_world_stats(twin).awake_count);
    assert_same_bodies(worlds);
    assert_same_reports(worlds);
    assert_same_answers(worlds);
    assert_same_image(world, twin);
}

static void reload(scree_world **world, int threads)
{
    scree_world *twin = twin_of(*world, threads);
    scree_world_destroy(*world);
    *world = twin;
}

/* The twin is saved and loaded after every edit and every step, and the other world never. */
static void run_script(uint64_t seed, unsigned *event_types)
{
    scree_world *world = fair_create();
    scree_world *twin = twin_of(world, 1);
    test_random randoms[2] = {{seed}, {seed}};
    for (int step = 0; step < 110; step++) {
        test_context("seed %d, step %d", (int)seed, step);
        for (int i = 0; step >= FAIR_SETTLING_STEPS && i < step % 3; i++) {
            assert_that(fair_edit(world, &randoms[0]) == fair_edit(twin, &randoms[1]));
            reload(&twin, 1);
            assert_alike(world, twin);
        }
        scene_step(world, 1);
        scene_step(twin, 1);
        assert_alike(world, twin);
        reload(&twin, 1);
        scree_event events[MOST];
        for (size_t i = scree_world_read_events(twin, events, MOST); i > 0; i--)
            *event_types |= 1U << events[i - 1].type;
    }
    scree_world_destroy(world);
    scree_world_destroy(twin);
}

static void world_that_is_reloaded_at_every_turn_keeps_in_step(void **state)
{
    (void)state;
    const char *chosen = getenv("SCREE_SEED");
    unsigned event_types = 0;
    for (uint64_t seed = 1; seed <= 4; seed++)
        run_script(seed + 4 * (chosen ? strtoull(chosen, NULL, 10) : 0), &event_types);
    assert_int_equal(event_types | 1U << SCREE_JOINT_BREAK, (2U << SCREE_BODY_FROZEN) - 1);
}

static void sleepers_stay_asleep_and_roused_ones_wake(void **state)
{
    (void)state;
    test_context("the fairground");
    scree_world *world = fair_create();
    scene_step(world, FAIR_SETTLING_STEPS);
    scree_body top = fair_find(world, FAIR_STACK_TOP);
    scree_body napper = fair_find(world, FAIR_NAPPER);
    assert_that(!scree_body_is_awake(world, top) && !scree_body_is_awake(world, napper));
    assert_ok(scree_body_destroy(world, fair_find(world, FAIR_STACK_FOOT)));

    scree_world *twin = twin_of(world, 1);
    assert_that(scree_body_is_awake(twin, top) && !scree_body_is_awake(twin, napper));
    for (int step = 0; step < 90; step++) {
        scene_step(world, 1);
        scene_step(twin, 1);
        assert_alike(world, twin);
    }
    assert_near(scene_read(twin, top).position.y, 0.25, 0.002);
    assert_that(!scree_body_is_awake(twin, top));
    scree_world_destroy(world);
    scree_world_destroy(twin);
}

/* Thousands of bodies, so that each section has several blocks. Half of them rest on the floor. */
static scree_world *create_crowd(bool planar)
{
    scree_world_def def = scree_world_def_default();
    def.planar = planar;
    scree_world *world = scene_create_from(def);
    scene_add_static(world, scene_body(scree_shape_create_plane(world)), (vector){0, 0, 0});
    scree_body_def forms[2] = {scene_ball(world, 0.25), scene_cube(world, 0.25)};
    test_random random = {3};
    for (int i = 0; i < 1500; i++) {
        scree_body_def body = forms[i % 2];
        body.contact_events = true;
        scene_add(world, body, (vector){20 + i, 0.25, 0});
        body.linear_velocity = random_in_cube(&random, 2);
        int layer = i / 150;
        scene_add(world, body, (vector){-0.52 * (i % 150), 0.3 + 0.52 * layer, 0});
    }
    return world;
}

static void crowd_goes_on_alike_on_any_thread_count(void **state)
{
    (void)state;
    for (int planar = 0; planar < 2; planar++) {
        test_context("planar %d", planar);
        scree_world *world = create_crowd(planar);
        scene_step(world, 34);
        assert_between(scree_world_stats(world).awake_count, 1025, 1900);
        image saved = image_of(world);
        scene_step(world, 7);
        for (int threads = 1; threads <= 7; threads += 6) {
            scree_world *twin = image_load(saved, threads);
            scene_step(twin, 7);
            assert_that(scree_world_hash(twin) == scree_world_hash(world));
            assert_same_image(world, twin);
            scree_world_destroy(twin);
        }
        free(saved.bytes);
        scree_world_destroy(world);
    }
}

static void stale_handles_stay_stale(void **state)
{
    (void)state;
    test_context("one ball");
    scree_world *world = scene_create();
    scree_body_def def = scene_ball(world, 1);
    scree_body gone = scene_add(world, def, (vector){0, 0, 0});
    assert_ok(scree_body_destroy(world, gone));
    assert_ok(scree_shape_destroy(world, def.shape));
    reload(&world, 1);
    scree_body next = scene_add(world, scene_ball(world, 1), (vector){0, 0, 0});
    assert_that(next.id != gone.id && !scree_body_exists(world, gone));
    assert_refused(scree_shape_destroy(world, def.shape), SCREE_INVALID_HANDLE, "destroyed");
    scree_world_destroy(world);
}

static void empty_world_is_saved_too(void **state)
{
    (void)state;
    test_context("no body");
    scree_world *world = scene_create();
    reload(&world, 0);
    scene_step(world, 1);
    assert_int_equal(scree_world_list_bodies(world, NULL, 0), 0);
    scree_world_destroy(world);
}

static void short_buffer_gets_the_size_and_is_not_overrun(void **state)
{
    (void)state;
    test_context("the fairground");
    scree_world *world = fair_create();
    image saved = image_of(world);
    saved.bytes[saved.size - 1] = 0xaa;
    assert_int_equal(scree_world_save(world, saved.bytes, saved.size - 1), saved.size);
    assert_int_equal(saved.bytes[saved.size - 1], 0xaa);
    assert_int_equal(scree_world_save(world, NULL, 1), 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "out is NULL");
    assert_int_equal(scree_world_save(NULL, NULL, 0), 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "world is NULL");
    free(saved.bytes);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(world_that_is_reloaded_at_every_turn_keeps_in_step),
        cmocka_unit_test(sleepers_stay_asleep_and_roused_ones_wake),
        cmocka_unit_test(crowd_goes_on_alike_on_any_thread_count),
        cmocka_unit_test(stale_handles_stay_stale),
        cmocka_unit_test(empty_world_is_saved_too),
        cmocka_unit_test(short_buffer_gets_the_size_and_is_not_overrun),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
