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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_past_the_limits_are_refused_at_once),
        cmocka_unit_test(nested_compounds_stop_at_the_limit_on_parts),
        cmocka_unit_test(bodies_on_one_point_get_an_error_that_names_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
