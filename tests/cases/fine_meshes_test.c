/* Bodies on meshes of many triangles each, whose contacts are merged and whose searches are kept.
 */
#include "support/scene.h"

enum { SAMPLES = 81 };

#define SPACING 0.1
#define MIDDLE (0.5 * SPACING * (SAMPLES - 1))
#define FRICTION 0.5

static double level(double x)
{
    (void)x;
    return 0;
}

static double with_trench(double x)
{
    return fabs(x) < 0.45 ? -2 : 0;
}

static double with_cliff(double x)
{
    return x > 0.05 ? -20 : 0;
}

/* Its foot is at x = 1, and it rises by 100 in a cell. */
static double with_wall(double x)
{
    return x > 1.05 ? 100 : 0;
}

/* The ground's middle is the origin. */
static scree_world *create_ground(scree_world_def def, double (*height_at)(double), double friction)
{
    static float heights[SAMPLES * SAMPLES];
    for (int i = 0; i < SAMPLES * SAMPLES; i++)
        heights[i] = (float)height_at(i % SAMPLES * SPACING - MIDDLE);
    scree_world *world = scene_create_from(def);
    scree_body_def ground = scene_body(
        scree_shape_create_height_field(world, heights, SAMPLES, SAMPLES, (float)SPACING));
    ground.material.friction = (float)friction;
    scene_add_static(world, ground, (vector){-MIDDLE, 0, -MIDDLE});
    return world;
}

static scree_body add_box(scree_world *world, vector half, double x, double yaw, double speed)
{
    scree_body_def box = scene_box(world, half);
    box.material.friction = (float)FRICTION;
    box.rotation = rotation_about((vector){0, 1, 0}, yaw);
    box.linear_velocity.x = (float)speed;
    return scene_add(world, box, (vector){x, half.y, 0.03});
}

static void a_box_slides_as_far_as_coulomb_says_and_rests_on_its_corners(void **state)
{
    (void)state;
    const double speed = 3;
    for (int trial = 0; trial < 8; trial++) {
        test_context("trial %d", trial);
        scree_world *world = create_ground(scene_def(), level, FRICTION);
        scree_body box = add_box(world, (vector){0.5, 0.2, 0.4}, 0, 0.3 * trial, speed);
        scene_step(world, STEPS_PER_SECOND);
        body_state end = scene_read(world, box);
        /* A sub-step moves at the speed that it ends with, which is out by half of one. */
        assert_near(end.position.x, speed * speed / (2 * FRICTION * GRAVITY),
                    speed * TIME_STEP / 4);
        assert_near(end.position.y, 0.2, TOLERANCE * 0.4);
        assert_below(end.speed, 1e-3);
        /* Of some 200 triangles, one is left for each corner. */
        assert_int_equal(scree_world_stats(world).contact_count, 4);
        scree_world_destroy(world);
    }
}

/* Rocking carries its corners across the edges of triangles, which must not cost them their load.
 */
static void a_box_under_thirty_times_its_weight_falls_asleep_where_it_is(void **state)
{
    (void)state;
    const vector half = {0.5, 0.5, 0.5};
    for (int trial = 0; trial < 12; trial++) {
        test_context("trial %d", trial);
        scree_world_def def = scene_def();
        def.sleeping = true;
        scree_world *world = create_ground(def, level, FRICTION);
        double x = 0.017 * trial;
        scree_body box = add_box(world, half, x, 0.4 * trial, 0);
        scree_body_def load = scene_box(world, half);
        load.rotation = rotation_about((vector){0, 1, 0}, 0.4 * trial);
        load.material.density *= 30;
        scene_add(world, load, (vector){x, 3 * half.y, 0.03});
        scene_step(world, 20 * STEPS_PER_SECOND);
        assert_false(scree_body_is_awake(world, box));
        vector end = scene_read(world, box).position;
        assert_below(hypot(end.x - x, end.z - 0.03), TOLERANCE * 2 * half.x);
        scree_world_destroy(world);
    }
}

/* No four of its corners have all such centres of mass between them. */
static void a_prism_rests_with_its_weight_near_any_part_of_its_rim(void **state)
{
    (void)state;
    enum { SIDES = 16 };
    scree_vec3 corners[2 * SIDES];
    for (int i = 0; i < 2 * SIDES; i++) {
        double angle = 2 * M_PI * (i % SIDES) / SIDES;
        corners[i] =
            vector_round((vector){0.5 * cos(angle), i < SIDES ? -0.1 : 0.1, 0.5 * sin(angle)});
    }
    for (int trial = 0; trial < 6; trial++) {
        test_context("trial %d", trial);
        scree_world *world = create_ground(scene_def(), level, FRICTION);
        scree_body_def def = scene_body(scree_shape_create_hull(world, corners, 2 * SIDES));
        def.mass_properties.mass = 100;
        def.mass_properties.centre =
            vector_round((vector){0.44 * cos(0.7 * trial), 0, 0.44 * sin(0.7 * trial)});
        scree_body prism = scene_add(world, def, (vector){0.01, 0.1, 0.03});
        scene_step(world, 2 * STEPS_PER_SECOND);
        assert_below(vector_length(scene_read(world, prism).spin), 1e-2);
        scree_world_destroy(world);
    }
}

/* It tips once gravity points outside its foot, and so only if its outermost points hold it. */
static void a_tall_box_tips_at_the_slope_that_its_foot_gives(void **state)
{
    (void)state;
    const vector half = {0.3, 1, 0.3};
    for (int side = -1; side <= 1; side += 2) {
        test_context("side %d", side);
        double slope = atan(half.x / half.y) * (1 + 0.05 * side);
        scree_world_def def = scene_def();
        def.gravity = vector_round((vector){GRAVITY * sin(slope), -GRAVITY * cos(slope), 0});
        scree_world *world = create_ground(def, level, 2);
        scree_body box = add_box(world, half, 0.02, 0, 0);
        scene_step(world, 3 * STEPS_PER_SECOND);
        double upright = vector_rotate(scene_read(world, box).rotation, (vector){0, 1, 0}).y;
        assert_that(side < 0 ? upright > 0.999 : upright < 0.5);
        scree_world_destroy(world);
    }
}

static void a_plank_bridges_a_trench_and_falls_only_past_a_brink(void **state)
{
    (void)state;
    const struct {
        double (*ground)(double), x;
        bool stays;
    } cases[] = {{with_trench, 0, true}, {with_cliff, -0.05, true}, {with_cliff, 0.05, false}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_context("case %zu", i);
        scree_world *world = create_ground(scene_def(), cases[i].ground, FRICTION);
        scree_body plank = add_box(world, (vector){1, 0.05, 0.3}, cases[i].x, 0, 0);
        scene_step(world, 3 * STEPS_PER_SECOND);
        double drop = 0.05 - scene_read(world, plank).position.y;
        assert_that(cases[i].stays ? fabs(drop) < TOLERANCE * 0.1 : drop > 0.5);
        scree_world_destroy(world);
    }
}

/* However slowly it comes, the wall's triangles are found before it is there. */
static void a_creeping_body_stops_at_a_wall_of_its_own_ground(void **state)
{
    (void)state;
    const double half = 0.4;
    for (int trial = 0; trial < 2 * 8; trial++) {
        scene_form form = (scene_form)(trial % 2);
        double speed = 0.005 * pow(1.6, trial >> 1);
        test_context("%s at %g m/s", scene_form_name(form), speed);
        scree_world *world = create_ground(scene_def(), with_wall, 0);
        scree_body_def def = scene_ball_or_cube(world, form, half);
        def.linear_velocity.x = (float)speed;
        scree_body body = scene_add(world, def, (vector){1 - half - 0.03, half, 0.03});
        double furthest = 0;
        for (int step = 0; step < 0.05 / (speed * TIME_STEP); step++) {
            scene_step(world, 1);
            furthest = fmax(furthest, scene_read(world, body).position.x + half);
        }
        /* The wall leans back by a thousandth, and a slop is 0.18 g dt^2. */
        assert_near(furthest, 1, 0.001 * half + 0.18 * GRAVITY * TIME_STEP * TIME_STEP);
        scree_world_destroy(world);
    }
}

/* Its pull is 1.5 pi gamma R, for its outer radius R, however many triangles it lies on. */
static void a_cohesive_box_lies_still_and_parts_at_the_pull_of_one_pair(void **state)
{
    (void)state;
    const vector half = {0.5, 0.25, 0.4};
    const scree_pair_material sticky = {.friction = (float)FRICTION, .cohesion = 2000};
    const double pull = 1.5 * M_PI * sticky.cohesion * vector_length(half);
    for (int trial = 0; trial < 2; trial++) {
        double share = trial ? 1.1 : 0.9;
        test_context("lifted with %g of the pull", share);
        scree_world *world = create_ground(scene_def(), level, FRICTION);
        assert_ok(scree_world_set_pair_material(world, 0, 0, &sticky));
        scree_body box = add_box(world, half, 0.013, 0.3, 0);
        for (int step = 0; step < 20; step++) {
            scene_step(world, 1);
            assert_below(scene_read(world, box).speed, GRAVITY * TIME_STEP);
        }
        double weight = GRAVITY * scree_body_mass(world, box);
        for (int step = 1; step <= 60; step++) {
            scree_vec3 lift = {0, (float)(fmin(step / 30.0, 1) * (weight + share * pull)), 0};
            assert_ok(scree_bodies_apply_forces(world, &box, 1, &lift, NULL));
            scene_step(world, 1);
        }
        assert_that((scene_read(world, box).position.y > half.y + 0.01) == (share > 1));
        scree_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_slides_as_far_as_coulomb_says_and_rests_on_its_corners),
        cmocka_unit_test(a_box_under_thirty_times_its_weight_falls_asleep_where_it_is),
        cmocka_unit_test(a_prism_rests_with_its_weight_near_any_part_of_its_rim),
        cmocka_unit_test(a_tall_box_tips_at_the_slope_that_its_foot_gives),
        cmocka_unit_test(a_plank_bridges_a_trench_and_falls_only_past_a_brink),
        cmocka_unit_test(a_cohesive_box_lies_still_and_parts_at_the_pull_of_one_pair),
        cmocka_unit_test(a_creeping_body_stops_at_a_wall_of_its_own_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
