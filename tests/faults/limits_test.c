/* Each stated limit is refused with its cause, before any memory is taken for it. */
#include "faults/ledger.h"
#include "support/refusal.h"
#include "support/scene.h"

/* The arrays are far shorter than the counts say: nothing may be read before the refusal. */
static void counts_past_the_limits_are_refused_at_once(void **state)
{
    (void)state;
    ledger book = {0};
    scree_world_def def = scene_def();
    def.runtime = ledger_runtime(&book, 1);
    scree_world *world = scene_create_from(def);
    scree_body_def ball = scene_ball(world, 1);
    const scree_compound_part part = {ball.shape, {{0, 0, 0}, {0, 0, 0, 1}}};
    const scree_vec3 points[3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    const uint32_t indices[3] = {0, 1, 2};
    const float height = 0;
    size_t requests = book.requests;

    assert_refused(scree_bodies_create(world, &ball, (1 << 27) + 1, NULL), SCREE_LIMIT_EXCEEDED,
                   "134217728");
    assert_refused(scree_bodies_create(world, &ball, SIZE_MAX, NULL), SCREE_LIMIT_EXCEEDED,
                   "count");
    assert_that(!scree_shape_create_hull(world, points, (1 << 24) + 1).id);
    assert_last_error(SCREE_LIMIT_EXCEEDED, "16777216");
    assert_that(!scree_shape_create_compound(world, &part, (1 << 16) + 1).id);
    assert_last_error(SCREE_LIMIT_EXCEEDED, "65536");
    assert_that(!scree_shape_create_mesh(world, points, 3, indices, (1 << 26) + 1).id);
    assert_last_error(SCREE_LIMIT_EXCEEDED, "triangle_count");
    assert_that(!scree_shape_create_height_field(world, &height, 1 << 20, 1 << 20, 1).id);
    assert_last_error(SCREE_LIMIT_EXCEEDED, "columns");
    ball.position.y = 1.001e9;
    assert_that(!scree_body_create(world, &ball).id);
    assert_last_error(SCREE_INVALID_ARGUMENT, "position");

    assert_that(book.requests == requests);
    scree_world_destroy(world);
}

/* Depth itself is free, since compounds are flattened. Doubling reaches the limit on parts. */
static void nested_compounds_stop_at_the_limit_on_parts(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scree_compound_part parts[2] = {{scene_ball(world, 1).shape, {{0, 0, 0}, {0, 0, 0, 1}}}};
    for (int depth = 0; depth < 1000; depth++)
        parts[0].shape = scene_body(scree_shape_create_compound(world, parts, 1)).shape;
    int doublings = 0;
    for (; parts[0].shape.id && doublings < 20; doublings++) {
        parts[1] = parts[0];
        parts[1].pose.position.x = 2 << doublings;
        parts[0].shape = scree_shape_create_compound(world, parts, 2);
    }
    assert_near(doublings, 17, 0);
    assert_last_error(SCREE_LIMIT_EXCEEDED, "65536");
    scree_world_destroy(world);
}

static void bodies_on_one_point_get_an_error_that_names_the_cause(void **state)
{
    (void)state;
    enum { COUNT = 20000 };
    static scree_body bodies[COUNT];
    for (scene_form form = 0; form < SCENE_FORM_COUNT; form++) {
        test_context("%s", scene_form_name(form));
        scree_world_def def = scene_def();
        def.runtime = (scree_runtime){.threads = 2, .memory_limit = 512 << 20};
        scree_world *world = scene_create_from(def);
        scree_body_def body = scene_ball_or_cube(world, form, 0.5);
        for (int i = 0; i < COUNT; i++)
            bodies[i] = scene_add(world, body, (vector){0, 0, 0});
        uint64_t hash = scree_world_hash(world);
        assert_refused(scree_world_step(world, (float)TIME_STEP), SCREE_LIMIT_EXCEEDED, "overlap");
        assert_that(scree_world_hash(world) == hash && scree_world_time(world) == 0);

        assert_ok(scree_bodies_destroy(world, bodies + 10, COUNT - 10));
        scene_step(world, 1);
        assert_near(scree_world_stats(world).pair_count, 45, 0);
        scree_world_destroy(world);
    }
}

/* Every path goes through the origin halfway through the step. */
static void paths_through_one_point_are_blamed_on_speed(void **state)
{
    (void)state;
    enum { SIDE = 20 };
    scree_world *world = scene_create_weightless();
    scree_body_def ball = scene_ball(world, 0.1);
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        const int row = i / SIDE % SIDE;
        const int layer = i / (SIDE * SIDE);
        vector place = {i % SIDE, row, 5 + layer};
        ball.linear_velocity =
            (scree_vec3){(float)(-2 * place.x / TIME_STEP), (float)(-2 * place.y / TIME_STEP),
                         (float)(-2 * place.z / TIME_STEP)};
        scene_add(world, ball, place);
    }
    assert_refused(scree_world_step(world, (float)TIME_STEP), SCREE_LIMIT_EXCEEDED, "shorter dt");
    assert_ok(scree_world_step(world, (float)TIME_STEP / 8));
    scree_world_destroy(world);
}

/* Each part of one overlaps each of the other: 1,100 squared is past the limit. */
static void too_many_pairs_of_parts_are_blamed_on_the_shapes(void **state)
{
    (void)state;
    enum { PARTS = 1100 };
    static scree_compound_part parts[PARTS];
    scree_world *world = scene_create_weightless();
    scree_shape ball = scene_ball(world, 1).shape;
    for (int i = 0; i < PARTS; i++)
        parts[i] = (scree_compound_part){ball, {{1e-4 * i, 0, 0}, {0, 0, 0, 1}}};
    scree_body_def lump = scene_body(scree_shape_create_compound(world, parts, PARTS));
    scene_add(world, lump, (vector){0, 0, 0});
    scene_add(world, lump, (vector){0, 1, 0});
    assert_refused(scree_world_step(world, (float)TIME_STEP), SCREE_LIMIT_EXCEEDED, "parts");
    scree_world_destroy(world);
}

static size_t bytes_of(const scree_world *world)
{
    return scree_world_stats(world).memory_bytes;
}

/* Memory is kept while it is under twice the need, and the added bodies' own rows stay. */
static void memory_comes_back_and_no_thread_copies_a_spike(void **state)
{
    (void)state;
    enum { SIDE = 16, HEAP = 600 };
    static scree_body heap[HEAP];
    scree_world_def def = scene_def();
    def.gravity.y = 0;
    def.sleeping = false;
    def.runtime.threads = 1;
    scree_world *world = scene_create_from(def);
    scree_body_def ball = scene_ball(world, 0.5);
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        const int row = i / SIDE % SIDE;
        const int layer = i / (SIDE * SIDE);
        scene_add(world, ball, (vector){i % SIDE, row, layer});
    }
    scene_step(world, 4);
    double before = (double)bytes_of(world);
    for (int i = 0; i < HEAP; i++)
        heap[i] = scene_add(world, ball, (vector){100, 0, 0});
    scene_step(world, 1);
    double spike = (double)bytes_of(world);
    assert_above(spike, 5 * before);

    assert_ok(scree_bodies_destroy(world, heap, HEAP));
    assert_ok(scree_world_set_threads(world, 4));
    scene_step(world, 2);
    assert_below((double)scree_world_stats(world).peak_memory_bytes, spike + 2 * before);
    assert_ok(scree_world_set_threads(world, 1));
    scene_step(world, 80);
    assert_below((double)bytes_of(world), 2 * before);
    scree_world_destroy(world);
}

/* Moving the statics would take a second copy of them for a moment. */
static void the_first_bodies_beside_many_statics_move_none_of_them(void **state)
{
    (void)state;
    enum { COUNT = 20000 };
    static scree_body_def tiles[COUNT];
    scree_world *world = scene_create();
    scree_body_def ball = scene_ball(world, 0.5);
    for (int i = 0; i < COUNT; i++) {
        tiles[i] = ball;
        tiles[i].type = SCREE_STATIC;
        tiles[i].position.x = i;
    }
    assert_ok(scree_bodies_create(world, tiles, COUNT, NULL));
    size_t before = bytes_of(world);
    for (int i = 0; i < 100; i++)
        scene_add(world, ball, (vector){i, 5, 0});
    assert_below((double)scree_world_stats(world).peak_memory_bytes, 1.01 * (double)before);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_past_the_limits_are_refused_at_once),
        cmocka_unit_test(nested_compounds_stop_at_the_limit_on_parts),
        cmocka_unit_test(bodies_on_one_point_get_an_error_that_names_the_cause),
        cmocka_unit_test(paths_through_one_point_are_blamed_on_speed),
        cmocka_unit_test(too_many_pairs_of_parts_are_blamed_on_the_shapes),
        cmocka_unit_test(memory_comes_back_and_no_thread_copies_a_spike),
        cmocka_unit_test(the_first_bodies_beside_many_statics_move_none_of_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
