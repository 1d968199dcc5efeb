/* Cylinders, hulls and compounds come to rest as boxes do. */
#include "support/random.h"
#include "support/scene.h"

static scree_world *create_with_ground(void)
{
    scree_world_def def = scene_def();
    def.sleeping = true;
    scree_world *world = scene_create_from(def);
    scene_add_ground(world);
    return world;
}

static scree_body_def cylinder(scree_world *world, double radius, double half_height)
{
    return scene_body(scree_shape_create_cylinder(world, (float)radius, (float)half_height));
}

static void assert_asleep_within(scree_world *world, int seconds)
{
    int steps = 0;
    do {
        scene_step(world, 1);
    } while (scree_world_stats(world).awake_count > 0 && ++steps < seconds * STEPS_PER_SECOND);
    assert_near(scree_world_stats(world).awake_count, 0, 0);
}

static void a_thin_disc_dropped_tilted_lies_down(void **state)
{
    (void)state;
    const double sizes[][2] = {{1, 0.002}, {0.3, 0.005}, {0.06, 0.0006}};
    test_random random = {1};
    for (int trial = 0; trial < 24; trial++) {
        double radius = sizes[trial % 3][0];
        double half_height = sizes[trial % 3][1];
        float tilt = random_uniform(&random, 0.1f, 0.8f);
        float spin = random_uniform(&random, -2, 2);
        test_context("trial %d, radius %g", trial, radius);
        scree_world *world = create_with_ground();
        scree_body_def def = cylinder(world, radius, half_height);
        def.rotation = rotation_about((vector){1, 0, 0}, tilt);
        def.angular_velocity.y = spin;
        scree_body disc = scene_add(world, def, (vector){0, radius + 0.5, 0});
        assert_asleep_within(world, 30);
        assert_near(scene_read(world, disc).position.y, half_height, 0.1 * half_height);
        scree_world_destroy(world);
    }
}

static void a_toppling_rod_lands_on_its_far_end(void **state)
{
    (void)state;
    const double radius = 0.02;
    for (int trial = 0; trial < 10; trial++) {
        double lean = 0.05 + 0.045 * trial;
        test_context("lean %g", lean);
        scree_world *world = create_with_ground();
        scree_body_def def = cylinder(world, radius, 1);
        def.rotation = rotation_about((vector){0, 0, 1}, lean);
        scree_body rod = scene_add(world, def, (vector){0, cos(lean) + radius * sin(lean), 0});
        for (int step = 0; step < 3 * STEPS_PER_SECOND; step++) {
            scene_step(world, 1);
            body_state now = scene_read(world, rod);
            vector axis = vector_rotate(now.rotation, (vector){0, 1, 0});
            assert_above(now.position.y - fabs(axis.y) - radius * hypot(axis.x, axis.z), -0.005);
        }
        assert_below(scene_read(world, rod).position.y, 2 * radius);
        scree_world_destroy(world);
    }
}

static void discs_stacked_off_centre_sleep(void **state)
{
    (void)state;
    test_random random = {2};
    for (int trial = 0; trial < 6; trial++) {
        test_context("trial %d", trial);
        scree_world *world = create_with_ground();
        scree_body_def def = cylinder(world, 0.4, 0.025);
        scree_body top = {0};
        for (int i = 0; i < 10; i++) {
            def.rotation = rotation_about((vector){0, 1, 0}, random_uniform(&random, 0, 6));
            scree_vec3 offset = random_in_cube(&random, 0.1f);
            top = scene_add(world, def, (vector){offset.x, 0.025 + 0.052 * i, offset.z});
        }
        assert_asleep_within(world, 10);
        assert_near(scene_read(world, top).position.y, 0.475, 0.005);
        scree_world_destroy(world);
    }
}

static void sixty_discs_in_a_bin_sleep(void **state)
{
    (void)state;
    test_random random = {3};
    for (int trial = 0; trial < 3; trial++) {
        test_context("trial %d", trial);
        scree_world *world = create_with_ground();
        for (int side = -1; side <= 1; side += 2) {
            scene_add_static(world, scene_box(world, (vector){0.5, 30, 2}),
                             (vector){1.7 * side, 0, 0});
            scene_add_static(world, scene_box(world, (vector){2, 30, 0.5}),
                             (vector){0, 0, 1.7 * side});
        }
        scree_body_def def = cylinder(world, 0.4, 0.025);
        for (int i = 0; i < 60; i++) {
            int layer = i / 4;
            def.rotation = random_rotation(&random);
            scene_add(world, def,
                      (vector){i & 1 ? 0.55 : -0.55, 0.6 + layer, i & 2 ? 0.55 : -0.55});
        }
        assert_asleep_within(world, 30);
        scree_world_destroy(world);
    }
}

/* As from a convex decomposition: a bent row of overlapping lumps, each with many small faces. */
static scree_shape create_scan(scree_world *world, test_random *random)
{
    enum { PARTS = 5, POINTS = 60 };
    scree_compound_part parts[PARTS];
    for (int i = 0; i < PARTS; i++) {
        scree_vec3 points[POINTS];
        for (int k = 0; k < POINTS; k++) {
            scree_vec3 unit = random_unit_vector(random);
            points[k] = (scree_vec3){0.04f * unit.x, 0.012f * unit.y, 0.025f * unit.z};
        }
        scree_vec3 offset = random_in_cube(random, 0.004f);
        parts[i] = (scree_compound_part){scree_shape_create_hull(world, points, POINTS),
                                         {{0.04 * i, offset.y, offset.z}, {0, 0, 0, 1}}};
    }
    return scree_shape_create_compound(world, parts, PARTS);
}

static void scanned_objects_sleep(void **state)
{
    (void)state;
    test_random random = {4};
    for (int trial = 0; trial < 40; trial++) {
        test_context("trial %d", trial);
        scree_world *world = create_with_ground();
        scree_body_def def = scene_body(create_scan(world, &random));
        def.rotation = random_rotation(&random);
        scene_add(world, def, (vector){0, 0.3, 0});
        assert_asleep_within(world, 15);
        scree_world_destroy(world);
    }
}

/* A long body on two lumps, each with a narrow flat, as a hammer lies on its head and its handle.
 * It rocks from one edge of the flats to the other, and each landing must take energy out. */
static void a_body_that_rocks_on_close_points_sleeps(void **state)
{
    (void)state;
    test_random random = {5};
    for (int trial = 0; trial < 60; trial++) {
        test_context("trial %d", trial);
        scree_world *world = create_with_ground();
        float flat = random_uniform(&random, 0.002f, 0.007f);
        scree_vec3 points[8];
        for (int k = 0; k < 8; k++)
            points[k] = (scree_vec3){k & 1 ? 0.02f : -0.02f, k & 2 ? 0.015f : -0.015f,
                                     (k & 4 ? 1.0f : -1.0f) * (k & 2 ? 0.06f : flat)};
        scree_shape lump = scree_shape_create_hull(world, points, 8);
        const scree_compound_part parts[] = {{lump, {{-0.12, 0, 0}, {0, 0, 0, 1}}},
                                             {lump, {{0.12, 0, 0}, {0, 0, 0, 1}}}};
        scree_body_def def = scene_body(scree_shape_create_compound(world, parts, 2));
        def.rotation = rotation_about((vector){1, 0, 0}, random_uniform(&random, 5, 40) * flat);
        scene_add(world, def, (vector){0, 0.017, 0});
        assert_asleep_within(world, 15);
        scree_world_destroy(world);
    }
}

/* Two slabs lie in a static V, and a ball is placed a fifth of its width deep in both. Their
 * friction would hold it there under any force. It must come out to within the tenth that a heap
 * may keep. */
static void a_dent_comes_out_of_a_wedge(void **state)
{
    (void)state;
    const double radius = 0.1, half_thickness = 0.15, depth = 0.4 * radius;
    for (int degrees = 12; degrees <= 24; degrees += 4) {
        test_context("%d degrees from upright", degrees);
        scree_world *world = scene_create_weightless();
        for (int side = -1; side <= 1; side += 2) {
            scree_body_def slab = scene_box(world, (vector){0.3, half_thickness, 0.3});
            scree_body_def wall = scene_body(scree_shape_create_plane(world));
            slab.material.friction = wall.material.friction = 1;
            slab.rotation = wall.rotation =
                rotation_about((vector){0, 0, 1}, side * (90 - degrees) * DEGREE);
            vector out = vector_rotate(slab.rotation, (vector){0, -1, 0});
            scene_add(world, slab, vector_scale(out, radius - depth + half_thickness));
            scene_add_static(world, wall, vector_scale(out, radius - depth + 2 * half_thickness));
        }
        scree_body_def def = scene_ball(world, radius);
        def.material.friction = 1;
        scree_body ball = scene_add(world, def, (vector){0, 0, 0});
        scene_step(world, STEPS_PER_SECOND);
        assert_above(scene_read(world, ball).position.y * sin(degrees * DEGREE),
                     depth - 0.2 * radius);
        scree_world_destroy(world);
    }
}

/* A static body's position is its origin, and a dynamic one's its centre of mass. In one step the
 * ball comes as near to the first as it was to the second, so its old gap would seem to hold. The
 * hull is turned, so that their boxes meet and the gap is remembered. */
static void a_hull_that_is_made_static_is_still_met(void **state)
{
    (void)state;
    const double off_centre = 0.25, gap = 0.3;
    for (int order = 0; order < 4; order++) {
        test_context("order %d", order);
        double side = order & 1 ? 1 : -1, radius = order & 2 ? 0.1 : 0.5;
        scree_world *world = scene_create_weightless();
        scree_vec3 corners[8];
        for (int k = 0; k < 8; k++) {
            corners[k] = (scree_vec3){k & 1 ? 1 : -1, k & 2 ? 1 : -1, k & 4 ? 1 : -1};
            corners[k].x += (float)(off_centre * side);
        }
        scree_body_def def = scene_body(scree_shape_create_hull(world, corners, 8));
        def.rotation = rotation_about((vector){0, 0, 1}, 45 * DEGREE);
        scree_body hull = scene_add(world, def, (vector){0, 0, 0});
        vector out = vector_rotate(def.rotation, (vector){side, 0, 0});
        def = scene_ball(world, radius);
        def.linear_velocity = vector_round(vector_scale(out, -off_centre * STEPS_PER_SECOND));
        double touching = 1 + off_centre + radius;
        scree_body ball = scene_add(world, def, vector_scale(out, touching + gap));
        scene_step(world, 1);
        assert_ok(scree_body_set_type(world, hull, SCREE_STATIC));
        scree_vec3 slowly = vector_round(vector_scale(out, -0.2));
        assert_ok(scree_body_set_velocity(world, ball, slowly, (scree_vec3){0, 0, 0}));
        scene_step(world, STEPS_PER_SECOND);
        assert_near(vector_dot(scene_read(world, ball).position, out), touching, 0.005);
        scree_world_destroy(world);
    }
}

/* The far end bears too little of the load to stay down, and is levered up by a hair. */
static void a_rod_that_is_loaded_near_one_end_sleeps(void **state)
{
    (void)state;
    for (int trial = 0; trial < 4; trial++) {
        test_context("trial %d", trial);
        scree_world *world = create_with_ground();
        scree_body_def def = scene_capsule(world, 0.02, 0.1);
        def.rotation = rotation_about((vector){0, 0, 1}, 90 * DEGREE);
        scene_add(world, def, (vector){0, 0.02, 0});
        def = scene_ball(world, 0.1);
        def.material.density = 1e5f;
        def.locks = SCREE_LOCK_X | SCREE_LOCK_Z;
        scene_add(world, def, (vector){0.06 + 0.01 * trial, 0.14, 0});
        assert_asleep_within(world, 2);
        scree_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thin_disc_dropped_tilted_lies_down),
        cmocka_unit_test(a_toppling_rod_lands_on_its_far_end),
        cmocka_unit_test(discs_stacked_off_centre_sleep),
        cmocka_unit_test(sixty_discs_in_a_bin_sleep),
        cmocka_unit_test(scanned_objects_sleep),
        cmocka_unit_test(a_body_that_rocks_on_close_points_sleeps),
        cmocka_unit_test(a_rod_that_is_loaded_near_one_end_sleeps),
        cmocka_unit_test(a_dent_comes_out_of_a_wedge),
        cmocka_unit_test(a_hull_that_is_made_static_is_still_met),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
