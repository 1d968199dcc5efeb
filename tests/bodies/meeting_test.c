/* Which bodies meet: those with one solid side, and those of a group. */
#include "bodies/defs.h"

static void one_way_floor_lets_a_jump_through_and_holds_the_landing(void **state)
{
    (void)state;
    const scree_vec3 corners[] = {{-9, 0, -9}, {9, 0, -9}, {9, 0, 9}, {-9, 0, 9}};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    const double speeds[] = {6.5, 8, 25}; /* the first gets only half way through */
    for (int trial = 0; trial < 2 * 3 * 3 * 2; trial++) {
        int mesh = trial % 2, form = trial / 2 % 3, jump = trial / 6 % 3, discrete = trial / 18;
        test_context("mesh %d, form %d, at %g m/s, discrete %d", mesh, form, speeds[jump],
                     discrete);
        scree_world *world = scene_create();
        scree_body_def floor =
            mesh ? scene_body(scree_shape_create_mesh(world, corners, 4, indices, 2))
                 : scene_box(world, (vector){9, 0.1, 9});
        /* It is upside down, and solid from below in its own axes. */
        floor.rotation = (scree_quat){1, 0, 0, 0};
        floor.one_way.y = -3;
        scene_add_static(world, floor, (vector){0, mesh ? 2 : 1.9, 0});
        scree_body_def def = form == 2 ? scene_capsule(world, 0.25, 0.25)
                                       : scene_ball_or_cube(world, (scene_form)form, 0.5);
        def.locks = form == 2 ? ALL_TURNS : 0;
        def.linear_velocity.y = (float)speeds[jump];
        def.ccd = discrete && jump < 2 ? SCREE_CCD_DISCRETE : SCREE_CCD_CONTINUOUS;
        scree_body jumper = scene_add(world, def, (vector){1, 0, 0.3});
        double top = 0;
        for (int step = 0; step < 40 + 14 * speeds[jump]; step++) {
            scene_step(world, 1);
            top = fmax(top, scene_read(world, jumper).position.y);
        }
        assert_near(top, pow(speeds[jump], 2) / (2 * GRAVITY), speeds[jump] * TIME_STEP / 4);
        if (jump == 0)
            assert_below(scene_read(world, jumper).position.y, 0);
        else
            assert_near(scene_read(world, jumper).position.y, 2.5, TOLERANCE);
        scree_world_destroy(world);
    }
}

static void one_way_floor_holds_what_is_knocked_into_it(void **state)
{
    (void)state;
    for (int speed = 5; speed <= 20; speed += 3) {
        test_context("struck at %d m/s", speed);
        scree_world *world = scene_create();
        scree_body_def floor = scene_box(world, (vector){9, 0.05, 9});
        floor.one_way.y = 1;
        scene_add_static(world, floor, (vector){0, -0.05, 0});
        scree_body ball = scene_add(world, scene_ball(world, 0.15), (vector){0, 0.23, 0});
        scree_body_def striker = scene_cube(world, 0.2);
        striker.linear_velocity.y = (float)-speed;
        scene_add(world, striker, (vector){0, 0.61, 0});
        scene_step(world, STEPS_PER_SECOND / 2);
        assert_near(scene_read(world, ball).position.y, 0.15, TOLERANCE * 0.3);
        scree_world_destroy(world);
    }
}

static void character_jumps_through_a_one_way_lift_and_rides_it(void **state)
{
    (void)state;
    for (int lift_speed = 0; lift_speed < 2; lift_speed++) {
        test_context("a lift at %d m/s", lift_speed);
        scree_world *world = scene_create();
        scene_add_ground(world);
        scree_body_def def = scene_box(world, (vector){2, 0.1, 2});
        def.type = SCREE_KINEMATIC;
        def.one_way.y = 1;
        def.linear_velocity.y = (float)lift_speed;
        scree_body lift = scene_add(world, def, (vector){0, 1.9, 0});
        def = scene_capsule(world, 0.3, 0.5);
        def.type = SCREE_KINEMATIC;
        scree_body hero = scene_add(world, def, (vector){0, 0.81, 0});
        scree_vec3 velocity = {0, 9, 0};
        scree_footing footing = {0};
        for (int step = 0; step < 150; step++) {
            velocity.y = (footing.ground.id ? 0 : velocity.y) - (float)(GRAVITY * TIME_STEP);
            footing = scree_body_walk(world, hero, velocity, (float)TIME_STEP, NULL);
            scene_step(world, 1);
        }
        assert_that(footing.ground.id == lift.id);
        assert_near(scene_read(world, hero).position.y - scene_read(world, lift).position.y, 0.9,
                    0.03);
        scree_world_destroy(world);
    }
}

static void bodies_of_one_group_never_meet(void **state)
{
    (void)state;
    for (uint32_t trial = 0; trial < 9; trial++) {
        test_context("groups %u and %u", trial % 3, trial / 3);
        scree_world *world = scene_create_weightless();
        scree_body_def def = scene_cube(world, 0.5);
        def.group = trial % 3;
        scree_body target = scene_add(world, def, (vector){3, 0, 0});
        def.group = trial / 3;
        def.linear_velocity.x = 100;
        def.ccd = SCREE_CCD_BULLET;
        scene_add(world, def, (vector){0, 0, 0});
        scene_step(world, 4);
        assert_near(scene_read(world, target).velocity.x, trial == 4 || trial == 8 ? 0 : 50, 0.1);
        scree_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_way_floor_lets_a_jump_through_and_holds_the_landing),
        cmocka_unit_test(one_way_floor_holds_what_is_knocked_into_it),
        cmocka_unit_test(character_jumps_through_a_one_way_lift_and_rides_it),
        cmocka_unit_test(bodies_of_one_group_never_meet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
