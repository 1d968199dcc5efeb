/* Bodies whose axes are locked. */
#include "bodies/defs.h"
#include "support/random.h"

static void assert_locked(body_state now, vector start, uint32_t locks)
{
    const double moved[] = {now.position.x - start.x,
                            now.position.y - start.y,
                            now.position.z - start.z,
                            now.spin.x,
                            now.spin.y,
                            now.spin.z};
    for (int axis = 0; axis < 6; axis++)
        assert_that(!(locks >> axis & 1) || moved[axis] == 0);
}

static void locked_axes_never_move(void **state)
{
    (void)state;
    enum { COUNT = 64 };
    scree_world_def settings = scene_def();
    settings.gravity = (scree_vec3){1, -9, 2};
    scree_world *world = scene_create_from(settings);
    scene_add_room(world, 2.5, 1);
    const scree_body_def forms[] = {scene_ball(world, 0.4),
                                    scene_box(world, (vector){0.4, 0.3, 0.2}),
                                    scene_capsule(world, 0.2, 0.3)};
    test_random random = {1};
    scree_body bodies[COUNT];
    vector places[COUNT];
    for (uint32_t locks = 0; locks < COUNT; locks++) {
        scree_body_def def = forms[locks % 3];
        def.locks = locks;
        def.rotation = random_rotation(&random);
        def.linear_velocity = random_in_cube(&random, 8);
        def.angular_velocity = random_in_cube(&random, 8);
        def.material.restitution = locks % 5 == 0 ? 0.5f : 0;
        def.material.rolling_resistance = 0.05f;
        uint32_t cell = locks * 27 % COUNT;
        places[locks] = (vector){1.125 * (cell & 3) - 1.75, 1.125 * (cell >> 2 & 3) - 1.75,
                                 1.125 * (cell >> 4) - 1.75};
        bodies[locks] = scene_add(world, def, places[locks]);
    }
    for (int step = 0; step < 180; step++) {
        for (uint32_t locks = 0; locks < COUNT; locks++) {
            test_context("locks %u, step %d", locks, step);
            if (step == 30) {
                assert_ok(scree_body_apply_impulse(world, bodies[locks], (scree_vec3){90, 90, 90},
                                                   (vector){0, 0, 0}));
                assert_ok(scree_body_apply_force(world, bodies[locks], (scree_vec3){900, 900, 900},
                                                 (vector){0, 0, 0}));
            }
            body_state now = scene_read(world, bodies[locks]);
            assert_locked(now, places[locks], locks);
            assert_below(now.speed, 30);
            assert_below(
                fmax(fabs(now.position.x), fmax(fabs(now.position.y), fabs(now.position.z))), 2.5);
        }
        scene_step(world, 1);
    }
    scree_world_destroy(world);
}

static void locks_bear_loads_and_leave_the_other_axes_free(void **state)
{
    (void)state;
    test_context("a pole, a shelf and a glider");
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body_def def = scene_capsule(world, 0.3, 0.6);
    def.locks = SCREE_LOCK_TURN_X | SCREE_LOCK_TURN_Z;
    def.linear_velocity.x = 4;
    scree_body pole = scene_add(world, def, (vector){0, 0.9, 0});

    def = scene_cube(world, 0.5);
    scree_body load = scene_add(world, def, (vector){10.2, 3, 0});
    def.locks = SCREE_LOCK_Y | ALL_TURNS;
    def.material.density = 1;
    scene_add(world, def, (vector){10, 2, 0});
    /* It is sunk in the ground, which cannot press on it, and so has no grip. */
    def.linear_velocity.z = 1;
    scree_body glider = scene_add(world, def, (vector){20, 0.49, 0});
    scene_step(world, 120);
    body_state end = scene_read(world, pole);
    assert_that(end.rotation.x == 0 && end.rotation.z == 0);
    assert_near(end.position.x, 4 * 4 / (2 * 0.5 * GRAVITY), 0.02);
    assert_near(scene_read(world, load).position.y, 3, TOLERANCE);
    assert_near(scene_read(world, glider).position.z, 2, 1e-4);
    scree_world_destroy(world);
}

/* With w = (0, w, 0) forced, only the moment about Y counts, and not that about the body's axes. */
static void tilted_body_on_a_locked_axle_has_the_inertia_about_that_axle(void **state)
{
    (void)state;
    test_context("a bar at 30 degrees");
    scree_world *world = scene_create_weightless();
    scree_body_def def = scene_box(world, (vector){1, 0.1, 0.2});
    def.rotation = rotation_about((vector){0, 0, 1}, 30 * DEGREE);
    def.locks = SCREE_LOCK_TURN_X | SCREE_LOCK_TURN_Z;
    scree_body bar = scene_add(world, def, (vector){0, 0, 0});
    vector moments =
        vector_scale(box_moments_per_mass((vector){1, 0.1, 0.2}), scree_body_mass(world, bar));
    assert_ok(scree_bodies_apply_forces(world, &bar, 1, NULL, &(scree_vec3){600, 600, 600}));
    scene_step(world, 60);
    assert_near(scene_read(world, bar).spin.y, 10 / (moments.x / 4 + 3 * moments.y / 4), 1e-5);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(locked_axes_never_move),
        cmocka_unit_test(locks_bear_loads_and_leave_the_other_axes_free),
        cmocka_unit_test(tilted_body_on_a_locked_axle_has_the_inertia_about_that_axle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
