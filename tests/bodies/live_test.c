/* Bodies that are given a mass, locks, a group or a solid side, and that are changed as they run.
 */
#include "snapshot/image.h"
#include "support/random.h"
#include "support/refusal.h"

enum { ALL_TURNS = SCREE_LOCK_TURN_X | SCREE_LOCK_TURN_Y | SCREE_LOCK_TURN_Z };

static const scree_vec3 zero = {0, 0, 0};

static scree_body_def def_of(const scree_world *world, scree_body body)
{
    scree_body_def def;
    assert_ok(scree_bodies_read_defs(world, &body, 1, &def));
    return def;
}

/* ---- Mass ---- */

/* It rolls about its contact, so w^2 = m g d / (I + m (r - d)^2). */
static void weighted_ball_rocks_at_its_period_and_rights_itself(void **state)
{
    (void)state;
    test_context("a ball with its mass half way down");
    const double radius = 0.5, offset = 0.25, mass = 10, moment = 0.4;
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body_def def = scene_ball(world, radius);
    def.mass_properties =
        (scree_mass_properties){(float)mass,
                                {0, (float)-offset, 0},
                                .inertia = {(float)moment, (float)moment, (float)moment}};
    def.rotation = rotation_about((vector){0, 0, 1}, 0.1);
    scree_body rocker = scene_add(world, def, (vector){0, radius, 0});
    def.rotation = rotation_about((vector){1, 0, 1}, 2.8);
    def.angular_damping = 4;
    scree_body upended = scene_add(world, def, (vector){5, radius, 0});

    double period =
        2 * M_PI * sqrt((moment + mass * pow(radius - offset, 2)) / (mass * GRAVITY * offset));
    for (int step = 1; step <= 600; step++) {
        scene_step(world, 1);
        double angle = 2 * asin((double)scene_read(world, rocker).rotation.z);
        if (step * TIME_STEP < 2 * period)
            assert_near(angle, 0.1 * cos(2 * M_PI * step * TIME_STEP / period), 0.01);
    }
    body_state end = scene_read(world, upended);
    assert_above(vector_rotate(end.rotation, (vector){0, 1, 0}).y, cos(2 * DEGREE));
    assert_near(end.position.y, radius, 2 * radius * TOLERANCE);
    scree_hit hit =
        scree_cast_ray(world, (scree_ray){{end.position.x, 2, end.position.z}, {0, -2, 0}}, NULL);
    assert_near(hit.point.y, end.position.y + radius, 1e-4);
    scree_world_destroy(world);
}

static void impulse_meets_the_given_mass_and_inertia(void **state)
{
    (void)state;
    scree_world *world = scene_create_weightless();
    const scree_vec3 corners[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const scree_body_def forms[] = {scene_ball(world, 1), scene_cube(world, 1),
                                    scene_capsule(world, 1, 1),
                                    scene_body(scree_shape_create_cylinder(world, 1, 1)),
                                    scene_body(scree_shape_create_hull(world, corners, 4))};
    for (int i = 0; i < 5; i++) {
        test_context("form %d", i);
        scree_body_def def = forms[i];
        def.scale = 2;
        /* The first moment's axis is the body's Y. */
        def.mass_properties = (scree_mass_properties){70, {0.5f, 0, 0}, {2, 3, 4}, {0, 0, 3, 3}};
        scree_body body = scene_add(world, def, (vector){10 * i, 0, 0});
        scree_mass_properties read = scree_body_mass_properties(world, body);
        assert_that(read.mass == 70 && read.centre.x == 0.5f && read.inertia.y == 3);
        assert_near(read.axes.z, sqrt(0.5), 1e-6);
        assert_that(scree_body_mass(world, body) == 70);
        assert_near(scene_read(world, body).position.x, 10 * i, 1e-6);
        assert_ok(scree_body_apply_impulse(world, body, (scree_vec3){0, 0, 7},
                                           (vector){10 * i - 0.5, 0, 0}));
        body_state now = scene_read(world, body);
        assert_near(now.velocity.z, 0.1, 1e-6);
        assert_near(vector_distance(now.spin, (vector){0, 3.5, 0}), 0, 1e-5);
    }
    scree_body_def def = scene_box(world, (vector){1, 2, 3});
    vector moments = box_moments_per_mass((vector){1, 2, 3});
    for (int given = 0; given < 2; given++) {
        test_context("a box, given %d kg", 5 * given);
        def.mass_properties.mass = 5 * (float)given;
        scree_body box = scene_add(world, def, (vector){0, 20, 0});
        scree_mass_properties read = scree_body_mass_properties(world, box);
        assert_near(read.mass, given ? 5 : 48000, 0.01);
        assert_near(
            vector_distance(vector_scale(vector_from(read.inertia), 1 / read.mass), moments), 0,
            1e-5);
        assert_that(def_of(world, box).mass_properties.mass == def.mass_properties.mass);
    }
    scree_world_destroy(world);
}

/* Two that slide off each other's spin end rolling, which takes the less impulse the less inertia.
 */
static void hollow_balls_grip_each_other_by_their_own_inertia(void **state)
{
    (void)state;
    test_context("a spinning shell strikes another");
    scree_world *world = scene_create_weightless();
    scree_body_def def = scene_ball(world, 1);
    def.material.friction = 10;
    def.mass_properties = (scree_mass_properties){3, .inertia = {2, 2, 2}};
    scree_body struck = scene_add(world, def, (vector){2, 0, 0});
    def.linear_velocity.x = 2;
    def.angular_velocity.z = 1;
    scene_add(world, def, (vector){0, 0, 0});
    scene_step(world, 1);
    double impulse = 1 / (2.0 / 3 + 2.0 / 2);
    assert_near(scene_read(world, struck).spin.z, -impulse / 2, 0.01);
    scree_world_destroy(world);
}

/* ---- Locks ---- */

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

/* ---- Who meets whom ---- */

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
        cmocka_unit_test(weighted_ball_rocks_at_its_period_and_rights_itself),
        cmocka_unit_test(impulse_meets_the_given_mass_and_inertia),
        cmocka_unit_test(hollow_balls_grip_each_other_by_their_own_inertia),
        cmocka_unit_test(locked_axes_never_move),
        cmocka_unit_test(locks_bear_loads_and_leave_the_other_axes_free),
        cmocka_unit_test(tilted_body_on_a_locked_axle_has_the_inertia_about_that_axle),
        cmocka_unit_test(one_way_floor_lets_a_jump_through_and_holds_the_landing),
        cmocka_unit_test(one_way_floor_holds_what_is_knocked_into_it),
        cmocka_unit_test(character_jumps_through_a_one_way_lift_and_rides_it),
        cmocka_unit_test(bodies_of_one_group_never_meet),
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
