/* Friction follows Coulomb's law, in every direction alike. */
#include "support/scene.h"

static const double friction = 0.5;

static void slide(void **state)
{
    (void)state;
    const double speed = 5;
    for (int i = 0; i < 3; i++) {
        double heading = 22.5 * i;
        test_context("heading %g degrees", heading);
        scree_world *world = scene_create();
        scene_add_ground(world);
        scree_body_def def = scene_cube(world, 0.5);
        vector direction = {cos(heading * DEGREE), 0, sin(heading * DEGREE)};
        def.linear_velocity = vector_round(vector_scale(direction, speed));
        scree_body cube = scene_add(world, def, (vector){0, 0.5, 0});

        scene_step(world, 2 * STEPS_PER_SECOND);
        body_state end = scene_read(world, cube);
        double distance = hypot(end.position.x, end.position.z);
        assert_near(distance / (speed * speed / (2 * friction * GRAVITY)), 1, 0.02);
        assert_near(atan2(end.position.z, end.position.x) / DEGREE, heading, 0.5);
        assert_below(end.speed, 1e-3);
        scree_world_destroy(world);
    }
}

/* Adds a slope through the origin that falls towards +X, and a body of 1 m at rest on it. */
static scree_body add_on_slope(scree_world *world, scene_form form, double angle)
{
    test_context("a %s on %g degrees", scene_form_name(form), angle / DEGREE);
    scree_quat tilt = rotation_about((vector){0, 0, 1}, -angle);
    scree_body_def slope = scene_box(world, (vector){50, 1, 50});
    slope.rotation = tilt;
    scene_add_static(world, slope, vector_rotate(tilt, (vector){0, -1, 0}));
    scree_body_def def = scene_ball_or_cube(world, form, 0.5);
    def.rotation = tilt;
    return scene_add(world, def, vector_rotate(tilt, (vector){0, 0.5, 0}));
}

static double downhill_acceleration(scene_form form, double angle)
{
    scree_world *world = scene_create();
    scree_body body = add_on_slope(world, form, angle);
    scene_step(world, 2 * STEPS_PER_SECOND);
    vector downhill = {cos(angle), -sin(angle), 0};
    double acceleration = vector_dot(scene_read(world, body).velocity, downhill) / 2;
    scree_world_destroy(world);
    return acceleration;
}

static void slopes(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scree_body cube = add_on_slope(world, SCENE_CUBE, 20 * DEGREE);
    vector start = scene_read(world, cube).position;
    scene_step(world, 60 * STEPS_PER_SECOND);
    assert_below(vector_distance(scene_read(world, cube).position, start), 1e-3);
    scree_world_destroy(world);

    const double angle = 30 * DEGREE;
    double sliding = GRAVITY * (sin(angle) - friction * cos(angle));
    double rolling = GRAVITY * sin(angle) * 5 / 7;
    assert_near(downhill_acceleration(SCENE_CUBE, angle) / sliding, 1, 0.02);
    assert_near(downhill_acceleration(SCENE_BALL, angle) / rolling, 1, 0.01);
}

/* The box needs at most 4 m/s^2, and friction can give it 7.8. */
static void ride_turntable(bool round, double radius, double rate)
{
    test_context("%g m out on a %s at %g rad/s", radius, round ? "disc" : "slab", rate);
    scree_world *world = scene_create_from(scree_world_def_default());
    scree_body_def def = round ? scene_body(scree_shape_create_cylinder(world, 4, 0.1f))
                               : scene_box(world, (vector){4, 0.1, 4});
    def.type = SCREE_KINEMATIC;
    def.material.friction = 0.8f;
    def.angular_velocity.y = (float)rate;
    scree_body table = scene_add(world, def, (vector){0, -0.1, 0});
    def = scene_cube(world, 0.2);
    def.material.friction = 0.8f;
    def.angular_velocity.y = (float)rate;
    def.linear_velocity.z = (float)(-rate * radius);
    vector seat = {radius, 0.2, 0};
    scree_body box = scene_add(world, def, seat);

    double slip = 0;
    for (int step = 0; step < 60 * STEPS_PER_SECOND; step++) {
        scene_step(world, 1);
        vector place = vector_rotate(scene_read(world, table).rotation, seat);
        slip = fmax(slip, vector_distance(scene_read(world, box).position, place));
    }
    /* Friction lags the turn by a sub-step h, so a box creeps at about radius * rate^3 * h^2. The
     * bound is 20 mm at 2 m and 1 rad/s. */
    assert_below(slip, 0.01 * radius * pow(fabs(rate), 3));
    scree_world_destroy(world);
}

static void box_keeps_its_place_on_a_turntable(void **state)
{
    (void)state;
    ride_turntable(true, 2, 1);
    ride_turntable(false, 2, 1);
    ride_turntable(true, 1, -2);
}

/* A disc on a small ball, started in steady precession. With no friction its centre of mass stays
 * put, and the rate p of precession obeys: axial * spin * p - across * p^2 * cos(lean) = g * arm.
 */
static void spin_top(double spin, double lean)
{
    test_context("%g rad/s, leaning %g rad", spin, lean);
    const double radius = 0.3;
    const double half_height = 0.02;
    const double tip_radius = 0.02;
    const double stem = 0.15 - tip_radius; /* between the two centres */
    double disc_volume = 2 * M_PI * radius * radius * half_height;
    double tip_volume = 4 * M_PI / 3 * pow(tip_radius, 3);
    double share = disc_volume / (disc_volume + tip_volume);
    double tip_moment = (1 - share) * 0.4 * tip_radius * tip_radius;
    double axial = share * radius * radius / 2 + tip_moment;
    double across = share * (radius * radius / 4 + half_height * half_height / 3) + tip_moment +
                    share * (1 - share) * stem * stem;
    double root = sqrt(pow(axial * spin, 2) - 4 * across * cos(lean) * GRAVITY * share * stem);
    double precession = (axial * spin - root) / (2 * across * cos(lean));

    scree_world *world = scene_create_from(scree_world_def_default());
    scene_add_ground(world);
    const scree_compound_part parts[] = {
        {scree_shape_create_sphere(world, (float)tip_radius), {{0, 0, 0}, {0, 0, 0, 1}}},
        {scree_shape_create_cylinder(world, (float)radius, (float)half_height),
         {{0, stem, 0}, {0, 0, 0, 1}}}};
    scree_body_def def = scene_body(scree_shape_create_compound(world, parts, 2));
    const vector up = {0, 1, 0};
    def.material.friction = 0;
    def.rotation = rotation_about((vector){1, 0, 0}, lean);
    def.angular_velocity = vector_round(
        vector_add(vector_scale(vector_rotate(def.rotation, up), spin - precession * cos(lean)),
                   vector_scale(up, precession)));
    scree_body top = scene_add(world, def, (vector){0, tip_radius, 0});

    double lean_error = 0;
    double heading_error = 0;
    for (int step = 1; precession * step * TIME_STEP < 2 * M_PI; step++) {
        scene_step(world, 1);
        vector axis = vector_rotate(scene_read(world, top).rotation, up);
        double lag = precession * step * TIME_STEP - atan2(axis.x, axis.z);
        lean_error = fmax(lean_error, fabs(atan2(hypot(axis.x, axis.z), axis.y) / lean - 1));
        heading_error = fmax(heading_error, fabs(remainder(lag, 2 * M_PI)) / (2 * M_PI));
    }
    assert_below(lean_error, 0.05);
    assert_below(heading_error, 0.05);
    scree_world_destroy(world);
}

static void frictionless_top_keeps_its_lean_and_precesses(void **state)
{
    (void)state;
    spin_top(30, 0.2);
    spin_top(20, 0.3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slide),
        cmocka_unit_test(slopes),
        cmocka_unit_test(box_keeps_its_place_on_a_turntable),
        cmocka_unit_test(frictionless_top_keeps_its_lean_and_precesses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
