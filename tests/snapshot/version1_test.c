/* Every release must open version1.scree. Never make that file again: a new version of the format
 * gets a file of its own. Release 1.0.0 wrote it from create_moment(), with
 *
 *     SCREE_WRITE_SNAPSHOT=tests/snapshot/version1.scree build/tests/snapshot_version1_test
 *
 * Its physics may since have changed, so nothing here depends on the bits of a step. */
#include "fairground.h"
#include "image.h"
#include "world/world.h"

enum { BULLET = FAIR_END, RUNAWAY, PEBBLE, MOST = 64 };

#define PUSH 12.0 /* m/s^2 */

/* The fairground, with a bullet about to land. The last step freezes the runaway. After it one body
 * is destroyed, and the napper is pushed upward but not yet woken. */
static scree_world *create_moment(void)
{
    scree_world *world = fair_create();
    scree_body_def def = scene_ball(world, 0.1);
    fair_add(world, def, (vector){20, 0.1, 0}, PEBBLE);
    fair_add(world, def, (vector){20, 0.3, 0}, PEBBLE);
    scree_body doomed[] = {scene_add(world, def, (vector){22, 0.1, 0}),
                           scene_add(world, def, (vector){24, 0.1, 0})};
    scene_step(world, FAIR_SETTLING_STEPS);

    def.ccd = SCREE_CCD_DISCRETE;
    def.linear_velocity.y = 1e9f;
    fair_add(world, def, (vector){30, 5, 0}, RUNAWAY);
    def.ccd = SCREE_CCD_BULLET;
    def.linear_velocity.y = -60;
    def.material.restitution = 0.5f;
    fair_add(world, def, (vector){40, 1.6, 0}, BULLET);
    assert_ok(scree_body_destroy(world, doomed[0]));
    scene_step(world, 1);

    assert_ok(scree_body_destroy(world, doomed[1]));
    scree_body napper = fair_find(world, FAIR_NAPPER);
    scree_vec3 force = {0, (float)PUSH * scree_body_mass(world, napper), 0};
    assert_ok(scree_bodies_apply_forces(world, &napper, 1, &force, NULL));
    return world;
}

static scree_world *open_fixture(void)
{
    test_context("version1.scree");
    scree_world *world = scree_world_load_file(SCREE_TESTS_FOLDER "/snapshot/version1.scree",
                                               &(scree_runtime){.threads = 1});
    assert_ok(scree_last_error().status);
    return world;
}

static void assert_same_body(const scree_world *old, const scree_world *fresh, scree_body body)
{
    scree_body_def a;
    scree_body_def b;
    assert_ok(scree_bodies_read_defs(old, &body, 1, &a));
    assert_ok(scree_bodies_read_defs(fresh, &body, 1, &b));
    test_context("body %d", (int)b.user_data);
    assert_that(a.type == b.type && a.shape.id == b.shape.id && a.scale == b.scale);
    assert_that(SAME_FIELD(a, b, material) && a.gravity_scale == b.gravity_scale && a.ccd == b.ccd);
    assert_that(a.linear_damping == b.linear_damping && a.angular_damping == b.angular_damping);
    assert_that(a.category == b.category && a.mask == b.mask && a.user_data == b.user_data);
    assert_that(a.sensor == b.sensor && a.contact_events == b.contact_events);
    assert_that(a.type == SCREE_DYNAMIC || SAME_FIELD(a, b, position));
    assert_that(scree_body_mass(old, body) == scree_body_mass(fresh, body));

    static scree_vec3 corners[2][8192];
    size_t count = scree_shape_read_triangles(fresh, b.shape, corners[1], 8192);
    assert_between(count, 3, 8192);
    assert_that(scree_shape_read_triangles(old, a.shape, corners[0], 8192) == count);
    assert_that(memcmp(corners[0], corners[1], count * sizeof(scree_vec3)) == 0);
}

static bool same_limit(scree_joint_limit a, scree_joint_limit b)
{
    return a.enabled == b.enabled && a.lower == b.lower && a.upper == b.upper;
}

static void assert_same_joint(scree_joint_def a, scree_joint_def b)
{
    test_context("joint %d", (int)b.user_data);
    assert_that(a.type == b.type && a.a.id == b.a.id && a.b.id == b.b.id);
    assert_that(SAME_FIELD(a, b, frame_a) && SAME_FIELD(a, b, frame_b) && SAME_FIELD(a, b, spring));
    assert_that(same_limit(a.limit, b.limit) && same_limit(a.twist, b.twist));
    assert_that(a.motor.enabled == b.motor.enabled && a.motor.speed == b.motor.speed);
    assert_that(a.motor.max_force == b.motor.max_force && a.break_force == b.break_force);
    assert_that(a.collide_connected == b.collide_connected && a.user_data == b.user_data);
}

static void it_opens_with_every_shape_body_and_joint(void **state)
{
    (void)state;
    scree_world *old = open_fixture();
    scree_world *fresh = create_moment();
    assert_that(scree_world_list_shapes(old, NULL, 0) == scree_world_list_shapes(fresh, NULL, 0));

    scree_body bodies[MOST];
    size_t count = scree_world_list_bodies(fresh, bodies, MOST);
    assert_int_equal(count, PEBBLE + 1);
    assert_int_equal(scree_world_list_bodies(old, NULL, 0), count);
    for (size_t i = 0; i < count; i++)
        assert_same_body(old, fresh, bodies[i]);

    scree_joint joints[5];
    assert_int_equal(scree_world_list_joints(old, joints, 5), 5);
    for (int i = 0; i < 5; i++)
        assert_same_joint(scree_joint_read_def(old, joints[i]),
                          scree_joint_read_def(fresh, joints[i]));

    scree_joint_def joint = scree_joint_def_default();
    joint.b = scene_add(old, scene_ball(old, 1), (vector){0, 9, 0});
    assert_that(joint.b.id == scene_add(fresh, scene_ball(fresh, 1), (vector){0, 9, 0}).id);
    assert_that(scree_joint_create(old, &joint).id == scree_joint_create(fresh, &joint).id);
    scree_world_destroy(old);
    scree_world_destroy(fresh);
}

static void it_keeps_its_settings_sleepers_and_reports(void **state)
{
    (void)state;
    scree_world *world = open_fixture();
    const scree_settings *settings = &world->settings;
    assert_that(settings->gravity.y == -9.5f && settings->substeps == 5);
    assert_that(settings->restitution_threshold == 0.75f && settings->sleeping &&
                !settings->planar);
    scree_world_def defaults = scree_world_def_default();
    assert_that(settings->max_substeps == defaults.max_substeps &&
                settings->tolerance == defaults.tolerance);
    for (uint32_t row = 0; row < world->bodies.awake_count; row++)
        assert_int_equal(world->bodies.rows.tag[row].flags & SCREE_REFINEMENT_BITS, 0);
    assert_near(scree_world_time(world), (FAIR_SETTLING_STEPS + 1) * TIME_STEP, 1e-6);
    scree_body foot = fair_find(world, FAIR_STACK_FOOT);
    assert_that(!scree_body_is_awake(world, foot));
    assert_that(scree_body_is_awake(world, fair_find(world, FAIR_NAPPER)));

    scree_contact contacts[MOST];
    double support = 0;
    for (size_t i = scree_body_read_contacts(world, foot, contacts, MOST); i > 0; i--)
        support += (double)contacts[i - 1].force.y;
    assert_near(support / (9.5 * (double)scree_body_mass(world, foot)), 1, 0.02);

    scree_event events[MOST];
    size_t count = scree_world_read_events(world, events, MOST);
    assert_that(count > 0 && events[count - 1].type == SCREE_BODY_FROZEN);
    assert_that(events[count - 1].a.id == fair_find(world, RUNAWAY).id);
    scree_world_destroy(world);
}

static void it_steps_on_as_physics_says(void **state)
{
    (void)state;
    scree_world *world = open_fixture();
    scene_step(world, 1);
    assert_near(scene_read(world, fair_find(world, FAIR_NAPPER)).velocity.y,
                (PUSH - 9.5) * TIME_STEP, 0.01);
    assert_near(scene_read(world, fair_find(world, BULLET)).velocity.y, 30, 1);

    scene_step(world, STEPS_PER_SECOND);
    for (int name = FAIR_STACK_FOOT; name < FAIR_END; name++) {
        test_context("body %d", name);
        body_state body = scene_read(world, fair_find(world, name));
        bool hangs = name >= FAIR_FIRST_LINK && name < FAIR_FIRST_TOY;
        assert_between(body.position.y, hangs ? 2.3 : -0.01, hangs ? 4.5 : 2);
        assert_below(body.speed, 10);
    }

    /* The stack sleeps on, and is still owed the end of its touches and its exit. */
    scree_body top = fair_find(world, FAIR_STACK_TOP);
    assert_that(!scree_body_is_awake(world, top));
    assert_ok(scree_body_destroy(world, top));
    scene_step(world, 1);
    scree_event events[MOST];
    unsigned types = 0;
    for (size_t i = scree_world_read_events(world, events, MOST); i > 0; i--)
        types |= events[i - 1].b.id == top.id ? 1U << events[i - 1].type : 0;
    assert_int_equal(types, 1U << SCREE_CONTACT_END | 1U << SCREE_SENSOR_EXIT);
    scree_world_destroy(world);
}

int main(void)
{
    const char *path = getenv("SCREE_WRITE_SNAPSHOT");
    if (path)
        return (int)scree_world_save_file(create_moment(), path);

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_opens_with_every_shape_body_and_joint),
        cmocka_unit_test(it_keeps_its_settings_sleepers_and_reports),
        cmocka_unit_test(it_steps_on_as_physics_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
