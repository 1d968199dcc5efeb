/* Bodies that are changed, sent somewhere or put to sleep as they run. */
#include "bodies/defs.h"
#include "snapshot/image.h"
#include "support/random.h"
#include "support/refusal.h"

static const scree_vec3 zero = {0, 0, 0};

/* ---- Changes ---- */

enum { STACK = 6, CHANGES = 19 };

/* None of these changes what the stack bears, or where it touches. */
static void change_field(scree_world *world, scree_body_def *def, scene_form form, int change)
{
    const float mass = form == SCENE_BALL ? (float)(1000 * M_PI / 6) : 1000;
    def->material.friction = change == 1 ? 0.9f : def->material.friction;
    def->material.restitution = change == 2 ? 0.5f : 0;
    def->material.rolling_resistance = change == 3 ? 0.1f : 0;
    def->linear_damping = def->angular_damping = change == 4 ? 1 : 0;
    def->ccd = change == 5 ? SCREE_CCD_BULLET : SCREE_CCD_CONTINUOUS;
    def->category = change == 6 ? 3 : 1;
    def->group = change == 7 ? 5 : 0;
    def->contact_events = change == 8;
    def->user_data = (uint64_t)change;
    def->locks = change == 9 ? SCREE_LOCK_X | ALL_TURNS : 0;
    def->type = change == 10 ? SCREE_STATIC : change == 11 ? SCREE_KINEMATIC : SCREE_DYNAMIC;
    def->mass_properties = (scree_mass_properties){.mass = change >= 12 && change <= 14 ? mass : 0};
    def->mass_properties.inertia = change == 13 ? (scree_vec3){100, 150, 200} : zero;
    def->mass_properties.centre.y = change == 14 ? -0.25f : 0;
    def->gravity_scale = change == 15 ? 0.5f : 1;
    def->material.density = change == 15 ? 2000 : 1000;
    def->scale = change == 16 ? 2 : 1;
    def->shape = scene_ball_or_cube(world, form, 0.5 / def->scale).shape;
    if (def->type != SCREE_DYNAMIC)
        def->linear_velocity = def->angular_velocity = zero;
}

static double force_on(const scree_world *world, scree_body body)
{
    scree_contact contacts[8];
    double sum = 0;
    for (size_t i = scree_body_read_contacts(world, body, contacts, 8); i > 0; i--)
        sum += contacts[i - 1].force.y;
    return sum;
}

/* A load that was lost would give a sub-step's fall for each body above. */
#define NO_JOLT (GRAVITY * TIME_STEP / 4 / 4)

static void change_under_load(bool retypes, double most)
{
    for (scene_form form = 0; form < SCENE_FORM_COUNT; form++) {
        scree_world *world = scene_create();
        scree_body ground = scene_add_ground(world);
        scree_body stack[STACK];
        for (int i = 0; i < STACK; i++)
            stack[i] =
                scene_add(world, scene_ball_or_cube(world, form, 0.5), (vector){0, 0.5 + i, 0});
        double weight = STACK * GRAVITY * scree_body_mass(world, stack[0]);
        scene_step(world, 180);
        for (int change = 0; change < CHANGES; change++) {
            if (!retypes && (change == 10 || change == 11))
                continue;
            test_context("%s, change %d", scene_form_name(form), change);
            scree_body_def def = def_of(world, change == 17 ? ground : stack[1]);
            if (change == 17)
                def.type = SCREE_KINEMATIC;
            else
                change_field(world, &def, form, change);
            double borne = force_on(world, stack[2]);
            assert_ok(scree_bodies_update(world, change == 17 ? &ground : &stack[1], 1, &def));
            assert_near(force_on(world, stack[2]), borne, 1e-4 * weight);
            for (int step = 0; step < 20; step++) {
                scene_step(world, 1);
                for (int i = 0; i < STACK; i++)
                    assert_below(scene_read(world, stack[i]).speed, most);
            }
        }
        scree_world_destroy(world);
    }
}

static void every_field_changes_under_load_without_a_jolt(void **state)
{
    (void)state;
    change_under_load(false, NO_JOLT);
}

static void new_type_keeps_the_loads(void **state)
{
    (void)state;
    change_under_load(true, INFINITY);
}

static void new_type_gives_no_jolt(void **state)
{
    (void)state;
    test_open_fault(
        "a contact with what cannot move has another mass, so its overlap settles anew");
    change_under_load(true, NO_JOLT);
}

static void writing_back_what_was_read_changes_no_bit(void **state)
{
    (void)state;
    test_context("a falling heap");
    enum { COUNT = 20 };
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body bodies[COUNT];
    scree_body_def defs[COUNT];
    test_random random = {2};
    for (int i = 0; i < COUNT; i++) {
        scree_body_def def = scene_ball_or_cube(world, (scene_form)(i % 2), 0.3);
        def.rotation = random_rotation(&random);
        def.mass_properties = (scree_mass_properties){i % 3 ? 0 : 50, .centre = {0.1f, 0, 0}};
        bodies[i] = scene_add(world, def, (vector){0.01 * i, 1 + i, 0});
        assert_ok(scree_shape_destroy(world, def.shape));
    }
    scree_world *twin = twin_of(world, 1);
    for (int step = 0; step < 100; step++) {
        assert_ok(scree_bodies_read_defs(twin, bodies, COUNT, defs));
        assert_ok(scree_bodies_update(twin, bodies, COUNT, defs));
        scene_step(world, 1);
        scene_step(twin, 1);
        assert_that(scree_world_hash(world) == scree_world_hash(twin));
    }
    scree_world_destroy(world);
    scree_world_destroy(twin);
}

static void grown_body_meets_what_was_out_of_its_reach(void **state)
{
    (void)state;
    test_context("a static box grows up to a sleeper");
    scree_world_def settings = scene_weightless_def();
    settings.sleeping = true;
    scree_world *world = scene_create_from(settings);
    scree_body block = scene_add_static(world, scene_cube(world, 0.5), (vector){0, 0, 0});
    scree_body sleeper = scene_add(world, scene_cube(world, 0.5), (vector){1.2, 0, 0});
    scene_step(world, 120);
    assert_that(!scree_body_is_awake(world, sleeper));
    scree_body_def def = def_of(world, block);
    def.scale = 2;
    assert_ok(scree_bodies_update(world, &block, 1, &def));
    assert_near(scree_cast_ray(world, (scree_ray){{0.6, 5, 0.9}, {0, -5, 0}}, NULL).point.y, 1,
                1e-6);
    scene_step(world, 60);
    assert_above(scene_read(world, sleeper).position.x, 1.5 - TOLERANCE);
    scree_world_destroy(world);
}

static void bad_definition_changes_no_body(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    const scree_body_def good = scene_ball(world, 1);
    scree_body bodies[2] = {scene_add(world, good, (vector){0, 0, 0}),
                            scene_add(world, good, (vector){3, 0, 0})};
    scree_shape gone = scree_shape_create_sphere(world, 2);
    scene_add(world, scene_body(gone), (vector){9, 0, 0});
    assert_ok(scree_shape_destroy(world, gone));
    scree_world *twin = twin_of(world, 1);
    const struct {
        scree_mass_properties mass;
        uint32_t locks;
        float side;
        const char *words;
    } cases[] = {{.mass = {.mass = -1}, .words = "mass_properties.mass is -1"},
                 {.mass = {.mass = NAN}, .words = "mass_properties.mass"},
                 {.mass = {1, .centre = {INFINITY, 0, 0}}, .words = "mass_properties.centre"},
                 {.mass = {1, .inertia = {1, 1, 2.1f}}, .words = "sum of the other two"},
                 {.mass = {1, .inertia = {1, 1, 0}}, .words = "above 0"},
                 {.mass = {1, .inertia = {1e-20f, 1, 1}}, .words = "a moment of"},
                 {.mass = {1, .axes = {0, NAN, 0, 1}}, .words = "mass_properties.axes"},
                 {.locks = 64, .words = "locks is 64"},
                 {.side = NAN, .words = "one_way"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_context("%s", cases[i].words);
        scree_body_def defs[2] = {good, good};
        defs[1].mass_properties = cases[i].mass;
        defs[1].locks = cases[i].locks;
        defs[1].one_way.x = cases[i].side;
        assert_refused(scree_bodies_update(world, bodies, 2, defs), SCREE_INVALID_ARGUMENT,
                       cases[i].words);
        assert_refused(scree_bodies_create(world, defs, 2, NULL), SCREE_INVALID_ARGUMENT,
                       cases[i].words);
    }
    const scree_body_def defs[2] = {good, scene_body(gone)};
    assert_refused(scree_bodies_update(world, bodies, 2, defs), SCREE_INVALID_HANDLE, "destroyed");
    assert_refused(scree_bodies_update(world, bodies, 2, NULL), SCREE_INVALID_ARGUMENT,
                   "defs is NULL");
    assert_refused(scree_body_move_to(world, bodies[0], (scree_pose){.rotation.w = 1}, 1),
                   SCREE_INVALID_ARGUMENT, "must be kinematic");
    assert_same_image(world, twin);
    scree_world_def settings = scene_def();
    settings.sleep_speed = -1;
    assert_that(!scree_world_create(&settings));
    assert_last_error(SCREE_INVALID_ARGUMENT, "sleep_speed is -1");
    scree_world_destroy(world);
    scree_world_destroy(twin);
}

static void kinematic_body_arrives_where_it_is_sent(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scree_body_def def = scene_cube(world, 1);
    def.type = SCREE_KINEMATIC;
    scree_body body = scene_add(world, def, (vector){1e6, 0, 0});
    test_random random = {3};
    for (int i = 0; i < 50; i++) {
        test_context("move %d", i);
        scree_pose pose = {vector_add((vector){1e6, 0, 0}, vector_from(random_in_cube(&random, 2))),
                           {0, 0, 0, 1}};
        pose.rotation = random_rotation(&random);
        assert_ok(scree_body_move_to(world, body, pose, (float)TIME_STEP));
        assert_below(vector_length(scene_read(world, body).spin) * TIME_STEP, M_PI + 1e-4);
        scene_step(world, 1);
        body_state now = scene_read(world, body);
        assert_near(vector_distance(now.position, pose.position), 0, 1e-5);
        assert_near(vector_distance(vector_rotate(now.rotation, (vector){1, 2, 3}),
                                    vector_rotate(pose.rotation, (vector){1, 2, 3})),
                    0, 1e-4);
        for (int again = 0; again < 4; again++) {
            assert_ok(scree_body_move_to(world, body, pose, (float)TIME_STEP));
            scene_step(world, 1);
        }
        assert_that(!scree_body_is_awake(world, body));
    }
    scree_world_destroy(world);
}

/* ---- Sleep ---- */

static void body_under_the_sleep_speed_sleeps(void **state)
{
    (void)state;
    test_context("two drifting balls");
    scree_world_def settings = scene_weightless_def();
    settings.sleeping = true;
    settings.sleep_speed = 0.5f;
    scree_world *first = scene_create_from(settings);
    scree_world *world = twin_of(first, 1);
    scree_body_def def = scene_ball(world, 0.5);
    def.linear_velocity.x = 0.45f;
    scree_body slow = scene_add(world, def, (vector){0, 0, 0});
    def.linear_velocity.x = 0.55f;
    scree_body fast = scene_add(world, def, (vector){0, 5, 0});
    scene_step(world, 60);
    assert_that(!scree_body_is_awake(world, slow) && scree_body_is_awake(world, fast));
    scree_world_destroy(world);
    scree_world_destroy(first);
}

static void stack_made_asleep_stays_so_until_it_is_disturbed(void **state)
{
    (void)state;
    for (int trial = 0; trial < 6; trial++) {
        int steps = trial % 2 * 5, disturbance = trial / 2;
        test_context("after %d steps, disturbance %d", steps, disturbance);
        scree_world *world = scene_create_from(scree_world_def_default());
        scene_add_ground(world);
        scree_body stack[4];
        for (int i = 0; i < 4; i++)
            stack[i] = scene_add(world, scene_cube(world, 0.5), (vector){0, 0.5 + i, 0});
        scree_body other = scene_add(world, scene_cube(world, 0.5), (vector){5, 9, 0});
        scene_step(world, steps);
        assert_ok(scree_bodies_set_awake(world, stack, steps > 0 ? 1 : 4, false));
        double height = scene_read(world, stack[3]).position.y;
        for (int step = 0; step < 3; step++) {
            for (int i = 0; i < 4; i++)
                assert_that(!scree_body_is_awake(world, stack[i]));
            assert_that(scree_body_is_awake(world, other));
            assert_that(scree_cast_ray(world, (scree_ray){{0, 9, 0}, {0, -9, 0}}, NULL).body.id ==
                        stack[3].id);
            scene_step(world, 1);
        }
        assert_that(scene_read(world, stack[3]).position.y == height);
        if (disturbance == 0)
            assert_ok(scree_bodies_set_awake(world, stack, 1, true));
        else if (disturbance == 1)
            assert_ok(scree_body_destroy(world, stack[0]));
        else
            assert_ok(
                scree_body_set_pose(world, stack[0], (scree_pose){{-5, 0.5, 0}, {0, 0, 0, 1}}));
        scene_step(world, 1);
        assert_that(scree_body_is_awake(world, stack[3]));
        scene_step(world, 90);
        assert_near(scene_read(world, stack[3]).position.y, disturbance == 0 ? 3.5 : 2.5,
                    4 * TOLERANCE);
        scree_world_destroy(world);
    }
}

static void moved_bodies_are_those_that_were_awake_in_the_step(void **state)
{
    (void)state;
    enum { COUNT = 12 };
    scree_world *world = scene_create_from(scree_world_def_default());
    scree_body bodies[COUNT] = {scene_add_ground(world)};
    for (int i = 1; i < COUNT; i++) {
        scree_body_def def = scene_cube(world, 0.25);
        def.type = i < 3 ? SCREE_KINEMATIC : i == 3 ? SCREE_STATIC : SCREE_DYNAMIC;
        def.linear_velocity.y = i == 1 ? 1 : 0;
        bodies[i] = scene_add(world, def, (vector){i, 0.3 * i, 0});
    }
    for (int step = 0; step < 150; step++) {
        test_context("step %d", step);
        scree_pose before[COUNT];
        bool awake[COUNT];
        for (int i = 0; i < COUNT; i++) {
            before[i] = scree_body_pose(world, bodies[i]);
            awake[i] = scree_body_is_awake(world, bodies[i]);
        }
        scene_step(world, 1);
        /* This moves the last resting row, which may have just fallen asleep. */
        assert_ok(scree_body_set_type(world, bodies[3], SCREE_KINEMATIC));
        assert_ok(scree_body_set_type(world, bodies[3], SCREE_STATIC));
        scree_body moved[COUNT];
        size_t count = scree_world_list_moved_bodies(world, moved, COUNT);
        assert_that(scree_world_list_moved_bodies(world, NULL, 0) == count);
        for (int i = 0; i < COUNT; i++) {
            int listed = 0;
            for (size_t k = 0; k < count; k++)
                listed += moved[k].id == bodies[i].id;
            scree_pose now = scree_body_pose(world, bodies[i]);
            assert_between(listed,
                           !SAME_FIELD(now, before[i], position) ||
                               !SAME_FIELD(now, before[i], rotation),
                           awake[i]);
        }
    }
    assert_int_equal(scree_world_list_moved_bodies(world, NULL, 0), 1);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_changes_under_load_without_a_jolt),
        cmocka_unit_test(new_type_keeps_the_loads),
        cmocka_unit_test(new_type_gives_no_jolt),
        cmocka_unit_test(writing_back_what_was_read_changes_no_bit),
        cmocka_unit_test(grown_body_meets_what_was_out_of_its_reach),
        cmocka_unit_test(bad_definition_changes_no_body),
        cmocka_unit_test(kinematic_body_arrives_where_it_is_sent),
        cmocka_unit_test(body_under_the_sleep_speed_sleeps),
        cmocka_unit_test(stack_made_asleep_stays_so_until_it_is_disturbed),
        cmocka_unit_test(moved_bodies_are_those_that_were_awake_in_the_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
