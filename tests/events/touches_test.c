/* Contact events mean real touches, and the event list is the same on any thread count. */
#include "events/tally.h"
#include "support/random.h"
#include "support/refusal.h"
#include "support/sheet.h"
#include "support/specimens.h"

static const specimen *const kinds[] = {&sphere_specimen,   &box_specimen,  &capsule_specimen,
                                        &cylinder_specimen, &hull_specimen, &compound_specimen};
enum { KIND_COUNT = 6, PHASE_COUNT = 8 };
static const float speeds[] = {2, 20, 300};

static scree_body_def reporting(scree_body_def def)
{
    def.contact_events = true;
    return def;
}

static void a_near_miss_gives_no_event(void **state)
{
    (void)state;
    for (int kind = 0; kind < KIND_COUNT; kind++)
        for (int trial = 0; trial < 3 * PHASE_COUNT; trial++) {
            float speed = speeds[trial % 3];
            test_context("a %s at %g m/s, trial %d", kinds[kind]->name, (double)speed, trial);
            scree_world *world = scene_create_weightless();
            scene_add_static(world, scene_cube(world, 0.5), (vector){0, -0.5, 0});
            scree_body_def def = reporting(scene_body(kinds[kind]->create(world)));
            def.linear_velocity.x = speed;
            double x = -1.1 - speed * TIME_STEP * scene_phase(trial, 3 * PHASE_COUNT);
            scene_add(world, def, (vector){x, kinds[kind]->reach((vector){0, -1, 0}) + 0.005, 0});
            tally *seen = tally_start();
            tally_step(seen, world, 3 + (int)(2.2F * STEPS_PER_SECOND / speed));
            assert_touches(seen, 0, 0);
            scree_world_destroy(world);
        }
}

typedef enum target { TARGET_BOX, TARGET_PLANE, TARGET_MESH, TARGET_BALL, TARGET_COUNT } target;

/* Its top is at the origin. */
static scree_body add_target(scree_world *world, target kind)
{
    if (kind == TARGET_BOX)
        return scene_add_ground(world);
    if (kind == TARGET_BALL)
        return scene_add(world, scene_ball(world, 2), (vector){0, -2, 0});
    scree_shape shape =
        kind == TARGET_MESH ? sheet_create(world, 4, 4, 1) : scree_shape_create_plane(world);
    return scene_add_static(world, scene_body(shape), (vector){0, 0, 0});
}

static void bounce(target kind, float speed, double phase)
{
    test_context("target %d at %g m/s, phase %g", (int)kind, (double)speed, phase);
    scree_world *world = scene_create_weightless();
    scree_body wall = add_target(world, kind);
    scree_body_def def = reporting(scene_ball(world, 0.1));
    def.material.restitution = 0.8F;
    def.linear_velocity.y = -speed;
    scree_body ball = scene_add(world, def, (vector){0, 0.1 + speed * TIME_STEP * (2 + phase), 0});
    tally *seen = tally_start();
    tally_step(seen, world, 2);
    assert_touches(seen, 0, 0);
    tally_step(seen, world, 1);
    assert_touches(seen, 1, 0);
    tally_step(seen, world, 6);
    assert_touches(seen, 1, 1);

    scree_event begin = seen->latest[SCREE_CONTACT_BEGIN];
    assert_that(begin.a.id == wall.id && begin.b.id == ball.id);
    assert_near(vector_length(begin.point), 0, 0.002);
    assert_near(begin.normal.y, 1, 1e-3);
    assert_near(begin.approach_speed / speed, 1, 0.01);
    scree_event end = seen->latest[SCREE_CONTACT_END];
    assert_near(vector_length(vector_from(end.normal)) + end.approach_speed, 0, 0);
    scree_world_destroy(world);
}

static void one_bounce_gives_one_begin_and_one_end(void **state)
{
    (void)state;
    for (int kind = 0; kind < TARGET_COUNT; kind++)
        for (int trial = 0; trial < 3 * PHASE_COUNT; trial++)
            bounce((target)kind, speeds[trial % 3], scene_phase(trial, 3 * PHASE_COUNT));
}

static void a_touch_lasts_through_sliding_sleeping_and_waking(void **state)
{
    (void)state;
    for (int trial = 0; trial < 2 * TARGET_BALL * SCENE_FORM_COUNT; trial++) {
        test_context("trial %d", trial);
        scree_world *world = scene_create_from(scree_world_def_default());
        add_target(world, (target)(trial / 4));
        scree_body_def def = reporting(scene_ball_or_cube(world, (scene_form)(trial % 2), 0.2));
        def.ccd = trial / 2 % 2 ? SCREE_CCD_DISCRETE : SCREE_CCD_CONTINUOUS;
        def.material.rolling_resistance = 0.3F;
        def.linear_velocity.x = 2;
        scree_body body = scene_add(world, def, (vector){-1, 0.2, 0.3});
        tally *seen = tally_start();
        tally_step(seen, world, 2 * STEPS_PER_SECOND);
        assert_that(!scree_body_is_awake(world, body));
        assert_ok(scree_world_set_gravity(world, (scree_vec3){0, -9, 0}));
        tally_step(seen, world, STEPS_PER_SECOND);
        assert_touches(seen, 1, 0);
        scree_world_destroy(world);
    }
}

static void only_pairs_with_a_body_that_asks_are_reported(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scree_body_def cube = scene_cube(world, 0.5);
    scene_add_static(world, cube, (vector){0, 0, 0});
    scene_add(world, cube, (vector){0, 1, 0});
    scene_add(world, cube, (vector){5, 1, 0});
    scree_body asking = scene_add_static(world, reporting(cube), (vector){5, 0, 0});
    tally *seen = tally_start();
    tally_step(seen, world, 10);
    assert_touches(seen, 1, 0);
    assert_that(seen->latest[SCREE_CONTACT_BEGIN].b.id == asking.id);
    assert_near(seen->latest[SCREE_CONTACT_BEGIN].normal.y, -1, 1e-3);
    scree_world_destroy(world);
}

static void a_destroyed_body_ends_its_touches_in_the_next_step(void **state)
{
    (void)state;
    for (int trial = 0; trial < 4; trial++) {
        test_context("trial %d", trial);
        scree_world *world = scene_create_from(scree_world_def_default());
        scree_body pair[2];
        pair[0] = scene_add_ground(world);
        pair[1] = scene_add(world, reporting(scene_cube(world, 0.5)), (vector){0, 0.5, 0});
        tally *seen = tally_start();
        tally_step(seen, world, trial / 2 ? STEPS_PER_SECOND : 2);
        assert_ok(scree_body_destroy(world, pair[trial % 2]));
        scene_add(world, scene_cube(world, 0.5), (vector){0, 9, 0});
        tally_step(seen, world, 1);
        assert_touches(seen, 1, 1);
        scree_world_destroy(world);
    }
}

static void a_body_that_leaves_the_range_is_frozen_once(void **state)
{
    (void)state;
    scree_world *world = scene_create_weightless();
    scree_body_def def = scene_ball(world, 1);
    def.linear_velocity.x = 1e6F;
    scree_body runaway = scene_add(world, def, (vector){1e9 - 25000, 0, 0});
    tally *seen = tally_start();
    tally_step(seen, world, 5);
    assert_near(seen->counts[SCREE_BODY_FROZEN], 1, 0);
    assert_that(seen->latest[SCREE_BODY_FROZEN].a.id == runaway.id);
    assert_near(scene_read(world, runaway).position.x, 1e9 - 25000 + 1e6 * TIME_STEP, 1);
    assert_near(scree_body_mass(world, runaway), 0, 0);
    assert_near(scree_world_read_events(world, NULL, 1), 0, 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "out");
    scree_world_destroy(world);
}

/* ---- A busy world ---------------------------------------------------------------------------- */

typedef struct budget {
    _Atomic long allowed; /* allocations, before one fails */
} budget;

static void *allocate(size_t size, size_t alignment, void *context)
{
    budget *left = context;
    return left->allowed-- == 0
               ? NULL
               : aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static void release(void *block, size_t size, void *context)
{
    (void)context;
    (void)size;
    free(block);
}

static scree_world *create_crowd(int threads, budget *left)
{
    scree_world_def def = scene_def();
    def.runtime = (scree_runtime){
        .threads = threads, .allocate = allocate, .release = release, .context = left};
    scree_world *world = scene_create_from(def);
    scene_add_room(world, 4, 1);
    scree_body_def zone = scene_box(world, (vector){4, 1, 4});
    zone.sensor = true;
    scene_add_static(world, zone, (vector){0, 0, 0});
    scree_body_def forms[2];
    forms[0] = reporting(scene_ball(world, 0.25));
    forms[1] = scene_cube(world, 0.2);
    test_random random = {3};
    for (int i = 0; i < 2500; i++) {
        forms[i % 2].linear_velocity = random_in_cube(&random, 8);
        scene_add(world, forms[i % 2], vector_from(random_in_cube(&random, 3.7F)));
    }
    return world;
}

static void assert_same_events(const scree_world *one, const scree_world *other)
{
    static scree_event lists[2][TALLY_CAPACITY];
    size_t count = scree_world_read_events(one, lists[0], TALLY_CAPACITY);
    assert_between(count, 100, TALLY_CAPACITY);
    assert_near(scree_world_read_events(other, lists[1], TALLY_CAPACITY), count, 0);
    for (size_t i = 0; i < count; i++) {
        const scree_event *a = &lists[0][i];
        const scree_event *b = &lists[1][i];
        assert_that(a->type == b->type && a->a.id == b->a.id && a->b.id == b->b.id);
        assert_that(a->approach_speed == b->approach_speed && a->point.x == b->point.x);
    }
}

static void threads_and_failed_steps_change_no_event(void **state)
{
    (void)state;
    budget plenty = {-1};
    budget scarce = {-1};
    scree_world *plain = create_crowd(1, &plenty);
    scree_world *tried = create_crowd(3, &scarce);
    tally *seen = tally_start();
    int failures = 0;
    for (int step = 0; step < 6; step++) {
        test_context("step %d", step);
        for (scarce.allowed = 2; scree_world_step(tried, (float)TIME_STEP) != SCREE_OK;
             failures++) {
            assert_that(scree_last_error().status == SCREE_OUT_OF_MEMORY);
            scarce.allowed = 2 + failures / 16;
            if (step > 0)
                assert_same_events(plain, tried);
        }
        tally_step(seen, plain, 1);
        assert_same_events(plain, tried);
    }
    assert_above(failures, 10);
    scree_world_destroy(plain);
    scree_world_destroy(tried);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_near_miss_gives_no_event),
        cmocka_unit_test(one_bounce_gives_one_begin_and_one_end),
        cmocka_unit_test(a_touch_lasts_through_sliding_sleeping_and_waking),
        cmocka_unit_test(only_pairs_with_a_body_that_asks_are_reported),
        cmocka_unit_test(a_destroyed_body_ends_its_touches_in_the_next_step),
        cmocka_unit_test(a_body_that_leaves_the_range_is_frozen_once),
        cmocka_unit_test(threads_and_failed_steps_change_no_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
