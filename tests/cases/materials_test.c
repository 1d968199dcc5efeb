/* Hertz's law, cohesion, pairs of materials and moving surfaces, against theory. */
#include "snapshot/image.h"
#include "support/refusal.h"
#include "support/scene.h"

static scree_body add_floor(scree_world *world, scree_material material)
{
    scree_body_def def = scene_box(world, (vector){50, 1, 50});
    def.material = material;
    return scene_add_static(world, def, (vector){0, -1, 0});
}

static void step_for(scree_world *world, double seconds, int rate)
{
    for (int step = 0; step < seconds * rate; step++)
        assert_ok(scree_world_step(world, 1.0f / (float)rate));
}

static double hertz_depth(double force, double radius, double modulus, double ratio)
{
    double reduced = modulus / (2 * (1 - ratio * ratio));
    return pow(3 * force / (4 * reduced * sqrt(radius)), 2.0 / 3);
}

/* The stiffest needs 32 sub-steps at the longer step. */
static void two_balls_sink_as_hertz_says_at_any_step(void **state)
{
    (void)state;
    const double radius = 0.05;
    const float moduli[] = {1e5f, 1e7f, 3e9f};
    for (int trial = 0; trial < 6; trial++) {
        int rate = trial % 2 ? 60 : 500;
        test_context("%g Pa, %d steps a second", (double)moduli[trial / 2], rate);
        scree_world *world = scene_create();
        scree_body_def def = scene_ball(world, radius);
        def.material.youngs_modulus = moduli[trial / 2];
        def.material.poisson_ratio = 0.3f;
        def.material.restitution = 0.2f;
        add_floor(world, def.material);
        scree_body lower = scene_add(world, def, (vector){0, radius, 0});
        scree_body upper = scene_add(world, def, (vector){0, 3 * radius, 0});
        step_for(world, 2, rate);
        double weight = GRAVITY * scree_body_mass(world, upper);
        double low = scene_read(world, lower).position.y;
        double high = scene_read(world, upper).position.y;
        assert_near((radius - low) / hertz_depth(2 * weight, radius, moduli[trial / 2], 0.3), 1,
                    0.03);
        assert_near((2 * radius - (high - low)) /
                        hertz_depth(weight, radius / 2, moduli[trial / 2], 0.3),
                    1, 0.03);
        assert_near(scree_world_stats(world).unresolved_count, 0, 0);
        scree_world_destroy(world);
    }
}

static void stiffness_that_cannot_be_delivered_is_reported(void **state)
{
    (void)state;
    test_context("a bead of glass, which rings at 7 kHz");
    scree_world *world = scene_create();
    scree_body_def def = scene_ball(world, 0.002);
    def.material.youngs_modulus = 6.3e10f;
    add_floor(world, def.material);
    scene_add(world, def, (vector){0, 0.002, 0});
    scene_step(world, STEPS_PER_SECOND);
    assert_near(scree_world_stats(world).unresolved_count, 1, 0);
    scree_world_destroy(world);
}

/* A soft ball's collision is followed, and a hard one's is a blow. Both keep their restitution. */
static void elastic_balls_bounce_by_their_restitution(void **state)
{
    (void)state;
    const float restitutions[] = {0.2f, 0.5f, 0.9f, 1};
    for (int trial = 0; trial < 8; trial++) {
        float modulus = trial % 2 ? 1e10f : 1e6f;
        test_context("%g Pa, restitution %g", (double)modulus, (double)restitutions[trial / 2]);
        scree_world *world = scene_create_weightless();
        scree_body_def def = scene_ball(world, 0.1);
        def.material.youngs_modulus = modulus;
        def.material.restitution = restitutions[trial / 2];
        scree_body target = scene_add(world, def, (vector){0.25, 0, 0});
        def.linear_velocity.x = 2;
        scree_body striker = scene_add(world, def, (vector){0, 0, 0});
        step_for(world, 0.2, 1000);
        double parting =
            scene_read(world, target).velocity.x - scene_read(world, striker).velocity.x;
        assert_near(parting / 2, restitutions[trial / 2], 0.02);
        scree_world_destroy(world);
    }
}

/* Whether a body that touches the ceiling, or another that is held, comes off under `share` of the
 * force that theory asks. */
static void bounce_is_the_same_at_a_very_short_step(void **state)
{
    (void)state;
    scree_world *world = scene_create_weightless();
    scree_body_def def = scene_ball(world, 0.005);
    def.material.youngs_modulus = 1e7f;
    def.material.restitution = 1;
    scree_body target = scene_add(world, def, (vector){0.010001, 0, 0});
    def.linear_velocity.x = 2;
    scene_add(world, def, (vector){0, 0, 0});
    step_for(world, 1e-3, 10000000);
    assert_near(scene_read(world, target).velocity.x, 2, 0.02);
    scree_world_destroy(world);
}

/* A step's fall is far longer than the range. */
static void bead_that_is_made_touching_a_ceiling_hangs(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scree_body_def ceiling = scene_box(world, (vector){0.5, 0.125, 0.5});
    ceiling.material.cohesion = 1;
    scene_add_static(world, ceiling, (vector){0, 0.125, 0});
    scree_body_def def = scene_ball(world, 0.005);
    def.material.cohesion = 1;
    def.material.cohesion_range = 1e-4f;
    scree_body bead = scene_add(world, def, (vector){0, -0.005 + 1e-5, 0});
    scene_step(world, 12);
    assert_above(scene_read(world, bead).position.y, -0.0051);
    scree_world_destroy(world);
}

static bool pulls_off(int kind, double share, float range)
{
    const double radius = 0.01;
    scree_world *world = scene_create();
    scree_body_def def = kind == 2 ? scene_cube(world, radius) : scene_ball(world, radius);
    double bounding = kind == 2 ? sqrt(3) * radius : radius;
    double weight = GRAVITY * 1000 * pow(radius, 3) * (kind == 2 ? 8 : 4 * M_PI / 3);
    def.material.cohesion =
        (float)(weight / share / (1.5 * M_PI * bounding * (kind == 1 ? 0.5 : 1)));
    def.material.cohesion_range = range;
    def.gravity_scale = 0;
    scree_body_def holder = kind == 1 ? def : scene_box(world, (vector){1, radius, 1});
    holder.material = def.material;
    holder.type = kind == 1 ? SCREE_DYNAMIC : SCREE_STATIC;
    holder.material.density = 1e9f;
    scene_add(world, holder, (vector){0, 2 * radius - 1e-6, 0});
    scree_body body = scene_add(world, def, (vector){0, 0, 0});
    step_for(world, 0.1, 600);
    for (int step = 1; step <= 400; step++) {
        assert_ok(scree_bodies_read_defs(world, &body, 1, &def));
        def.gravity_scale = fminf(1, (float)step / 100);
        assert_ok(scree_bodies_update(world, &body, 1, &def));
        step_for(world, 1.0 / 600, 600);
    }
    bool off = scene_read(world, body).position.y < -radius;
    scree_world_destroy(world);
    return off;
}

static void parting_takes_the_force_that_theory_gives(void **state)
{
    (void)state;
    for (int trial = 0; trial < 6; trial++) {
        test_context("kind %d, range %d mm", trial / 2, trial % 2);
        assert_that(!pulls_off(trial / 2, 0.97, 0.001f * (float)(trial % 2)));
        assert_that(pulls_off(trial / 2, 1.03, 0.001f * (float)(trial % 2)));
    }
}

/* Leaving takes the work F * range, whichever body has the range. Before they touch there is no
 * pull. */
static void bridge_takes_its_work_from_what_leaves(void **state)
{
    (void)state;
    const double radius = 0.01, range = 0.004, cohesion = 2;
    for (int trial = 0; trial < 2; trial++) {
        test_context("the range is the %s", trial ? "floor's" : "ball's");
        scree_world_def settings = scene_weightless_def();
        settings.restitution_threshold = 0;
        scree_world *world = scene_create_from(settings);
        scree_body_def def = scene_ball(world, radius);
        def.material.cohesion = (float)cohesion;
        def.material.restitution = 1;
        def.material.cohesion_range = trial ? (float)range : 0;
        add_floor(world, def.material);
        def.material.cohesion_range = trial ? 0 : (float)range;
        def.linear_velocity.y = -0.6f;
        scree_body ball = scene_add(world, def, (vector){0, 2 * radius, 0});
        step_for(world, 0.1, 2000);
        double work = 1.5 * M_PI * cohesion * radius * range;
        double lost =
            scree_body_mass(world, ball) * (0.36 - pow(scene_read(world, ball).speed, 2)) / 2;
        assert_near(lost / work, 1, 0.05);
        scree_world_destroy(world);
    }
}

/* The pull is 3 weights, so a friction of 0.5 holds it. */
static void friction_sees_the_pull_and_what_sticks_sleeps(void **state)
{
    (void)state;
    test_context("a cube on a wall");
    scree_world *world = scene_create_from(scree_world_def_default());
    scree_body_def def = scene_box(world, (vector){0.02, 0.1, 0.1});
    double weight = GRAVITY * 1000 * 8 * 0.02 * 0.01;
    def.material.cohesion = (float)(3 * weight / (1.5 * M_PI * sqrt(0.0204)));
    scree_body cube = scene_add(world, def, (vector){0.02 - 1e-5, 0, 0});
    def.shape = scree_shape_create_box(world, (scree_vec3){1, 9, 9});
    scene_add_static(world, def, (vector){-1, 0, 0});
    scene_step(world, 2 * STEPS_PER_SECOND);
    assert_near(scene_read(world, cube).position.y, 0, 0.002);
    assert_that(!scree_body_is_awake(world, cube));
    scree_world_destroy(world);
}

static void belt_drags_its_rider_up_to_speed_and_throws_it(void **state)
{
    (void)state;
    test_context("a belt at 2 m/s, turned to run along -Z");
    scree_world *world = scene_create_from(scree_world_def_default());
    scree_body_def belt = scene_box(world, (vector){5, 1, 1});
    belt.surface_velocity.x = 2;
    belt.rotation = rotation_about((vector){0, 1, 0}, M_PI / 2);
    scene_add_static(world, belt, (vector){0, -1, 0});
    scree_body rider =
        scene_add(world, scene_box(world, (vector){0.02, 0.005, 0.02}), (vector){0, 0.005, 0});
    scene_step(world, 18);
    assert_near(scene_read(world, rider).velocity.z / (0.5 * GRAVITY * 0.3), -1, 0.02);
    scene_step(world, 3 * STEPS_PER_SECOND);
    body_state end = scene_read(world, rider);
    assert_below(end.position.y, -1);
    assert_near(end.velocity.z, -2, 0.04);
    scree_world_destroy(world);
}

static void what_a_belt_holds_against_a_wall_stays_awake(void **state)
{
    (void)state;
    test_context("a cube at a belt's end");
    scree_world *world = scene_create_from(scree_world_def_default());
    scree_body_def belt = scene_box(world, (vector){5, 1, 1});
    belt.surface_velocity.x = 1;
    scene_add_static(world, belt, (vector){0, -1, 0});
    scene_add_static(world, scene_cube(world, 1), (vector){1.5, 1, 0});
    scree_body cube = scene_add(world, scene_cube(world, 0.5), (vector){0, 0.5, 0});
    scene_step(world, 3 * STEPS_PER_SECOND);
    assert_that(scree_body_is_awake(world, cube));
    scree_world_destroy(world);
}

static double slowing_of(scree_world *world, scree_body body)
{
    assert_ok(scree_body_set_velocity(world, body, (scree_vec3){5, 0, 0}, (scree_vec3){0}));
    scene_step(world, STEPS_PER_SECOND / 2);
    return 2 * (5 - scene_read(world, body).velocity.x) / GRAVITY;
}

static void pair_replaces_the_mixing_rules_and_is_saved(void **state)
{
    (void)state;
    test_context("two cubes on a floor of id 7");
    scree_world *world = scene_create();
    scree_body_def def = scene_box(world, (vector){0.5, 0.1, 0.5});
    scree_body plain = scene_add(world, def, (vector){-20, 0.1, 0});
    def.material.id = 7;
    add_floor(world, def.material);
    def.material.cohesion = 1e-3f;
    def.material.youngs_modulus = 1e8f;
    scree_body other = scene_add(world, def, (vector){-20, 0.1, 5});
    scene_step(world, 10);
    size_t size = scree_world_save_state(world, NULL, 0);
    void *before = test_malloc(size);
    scree_world_save_state(world, before, size);

    scree_pair_material slick = {.friction = 0.1f, .cohesion = 1e-3f, .rolling_resistance = 0.01f};
    assert_ok(scree_world_set_pair_material(world, 7, 0, &slick));
    assert_near(slowing_of(world, plain), 0.1, 0.002);
    assert_near(slowing_of(world, other), 0.5, 0.01);
    scree_world *twin = twin_of(world, 1);
    assert_near(slowing_of(world, plain), slowing_of(twin, plain), 0);
    assert_that(scree_world_hash(world) == scree_world_hash(twin));
    assert_ok(scree_world_set_pair_material(twin, 0, 7, NULL));
    assert_near(slowing_of(twin, plain), 0.5, 0.01);
    assert_ok(scree_world_restore_state(world, before, size));
    assert_near(slowing_of(world, plain), 0.5, 0.01);

    scree_pair_material bouncy = {.restitution = 0.8f};
    assert_ok(scree_world_set_pair_material(world, 0, 7, &bouncy));
    def = scene_ball(world, 0.1);
    def.gravity_scale = 0;
    def.linear_velocity.y = -5;
    scree_body ball = scene_add(world, def, (vector){0, 0.5, 0});
    scene_step(world, 10);
    assert_near(scene_read(world, ball).velocity.y, 4, 0.04);

    (void)scree_world_set_pair_material(world, 0, 256, &bouncy);
    assert_last_error(SCREE_INVALID_ARGUMENT, "id_b");
    bouncy.cohesion = -1;
    (void)scree_world_set_pair_material(world, 0, 1, &bouncy);
    assert_last_error(SCREE_INVALID_ARGUMENT, "cohesion");
    test_free(before);
    scree_world_destroy(world);
    scree_world_destroy(twin);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_balls_sink_as_hertz_says_at_any_step),
        cmocka_unit_test(stiffness_that_cannot_be_delivered_is_reported),
        cmocka_unit_test(elastic_balls_bounce_by_their_restitution),
        cmocka_unit_test(bounce_is_the_same_at_a_very_short_step),
        cmocka_unit_test(bead_that_is_made_touching_a_ceiling_hangs),
        cmocka_unit_test(parting_takes_the_force_that_theory_gives),
        cmocka_unit_test(bridge_takes_its_work_from_what_leaves),
        cmocka_unit_test(friction_sees_the_pull_and_what_sticks_sleeps),
        cmocka_unit_test(belt_drags_its_rider_up_to_speed_and_throws_it),
        cmocka_unit_test(what_a_belt_holds_against_a_wall_stays_awake),
        cmocka_unit_test(pair_replaces_the_mixing_rules_and_is_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
