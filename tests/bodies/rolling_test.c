/* Rolling resistance. */
#include "support/random.h"
#include "support/scene.h"

/* A torque c m g r slows a rolling body by c g / (1 + I / (m r^2)). */
static void roll_out(bool cylinder, double radius, double resistance, bool on_the_ground)
{
    test_context("a %s of radius %g, resistance %g on the %s", cylinder ? "cylinder" : "ball",
                 radius, resistance, on_the_ground ? "ground" : "body");
    scree_world *world = scene_create();
    scree_body_def ground = scene_box(world, (vector){50, 1, 50});
    scree_body_def def =
        cylinder ? scene_body(scree_shape_create_cylinder(world, (float)radius, (float)radius))
                 : scene_ball(world, radius);
    (on_the_ground ? &ground : &def)->material.rolling_resistance = (float)resistance;
    scene_add_static(world, ground, (vector){0, -1, 0});
    const double speed = 2;
    def.rotation = rotation_about((vector){1, 0, 0}, 90 * DEGREE);
    def.linear_velocity.x = (float)speed;
    def.angular_velocity.z = (float)(-speed / radius);
    scree_body body = scene_add(world, def, (vector){0, radius, 0});

    double slowing = resistance * GRAVITY * (cylinder ? sqrt(2) / 1.5 : 1 / 1.4);
    scene_step(world, (int)((speed / slowing + 0.5) * STEPS_PER_SECOND));
    body_state end = scene_read(world, body);
    assert_near(end.position.x / (speed * speed / (2 * slowing)), 1, 0.03);
    assert_below(end.speed, 0.001);
    scree_world_destroy(world);
}

static void a_rolling_body_stops_where_theory_says(void **state)
{
    (void)state;
    const double radii[] = {0.005, 0.05, 0.5, 3};
    for (int i = 0; i < 4; i++) {
        roll_out(false, radii[i], 0.02, false);
        roll_out(false, radii[i], 0.2, true);
    }
    roll_out(true, 0.5, 0.05, false);
}

/* Lengths are `scale` times those of a ball of 0.2 m, and times go by its root. */
static void roll_down(double slope, double scale)
{
    test_context("a slope of %g, at a scale of %g", slope, scale);
    scree_world_def settings = scene_def();
    settings.gravity = (scree_vec3){(float)(10 * slope), -10, 0};
    scree_world *world = scene_create_from(settings);
    scene_add_static(world, scene_cube(world, 50 * scale), (vector){0, -50 * scale, 0});
    scree_body_def def = scene_ball(world, 0.2 * scale);
    def.material.rolling_resistance = 0.1F;
    scree_body ball = scene_add(world, def, (vector){0, 0.2 * scale, 0});
    for (int step = 0; step < 2 * STEPS_PER_SECOND; step++)
        assert_ok(scree_world_step(world, (float)(TIME_STEP * sqrt(scale))));
    assert_near(scene_read(world, ball).velocity.x / sqrt(scale),
                2 * 10 * fmax(0, slope - 0.1) / 1.4, 0.01);
    scree_world_destroy(world);
}

static void a_ball_holds_on_a_slope_below_its_resistance(void **state)
{
    (void)state;
    const double scales[] = {1, 1e-3, 1e-5};
    for (int i = 0; i < 3; i++) {
        roll_down(0.08, scales[i]);
        roll_down(0.15, scales[i]);
    }
}

static void poured_balls_heap_and_fall_asleep(void **state)
{
    (void)state;
    enum { COUNT = 270 };
    scree_world *world = scene_create_from(scree_world_def_default());
    scene_add_ground(world);
    scree_body_def def = scene_ball(world, 0.1);
    def.material.rolling_resistance = 0.4F;
    def.material.friction = 0.8F;
    test_random random = {4};
    scree_body balls[COUNT];
    for (int i = 0; i < COUNT; i++) {
        vector place = {0.25 * (i % 3 - 1), 1.2, 0.25 * (i / 3 % 3 - 1)};
        balls[i] =
            scene_add(world, def, vector_add(place, vector_from(random_in_cube(&random, 0.02F))));
        scene_step(world, i % 9 == 8 ? 15 : 0);
    }
    scene_step(world, 5 * STEPS_PER_SECOND);
    double top = 0;
    for (int i = 0; i < COUNT; i++)
        top = fmax(top, scene_read(world, balls[i]).position.y);
    assert_above(top, 0.55);
    assert_near(scree_world_stats(world).awake_count, 0, 0);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rolling_body_stops_where_theory_says),
        cmocka_unit_test(a_ball_holds_on_a_slope_below_its_resistance),
        cmocka_unit_test(poured_balls_heap_and_fall_asleep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
