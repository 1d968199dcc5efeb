/* Each feature across the edge of a periodic cell, against theory or against open space. */
#include "grains/cell.h"
#include "support/sheet.h"

enum { MOST_FOUND = 512 };

static const scree_aabb four_metres = {{-2, -2, -2}, {2, 2, 2}};

static scree_world *weightless_cell(const char *axes)
{
    return scene_create_from(with_cell(scene_weightless_def(), axes, four_metres));
}

static size_t count_events(const scree_world *world, scree_event_type type, scree_event *last)
{
    scree_event events[16];
    size_t count = 0;
    for (size_t i = 0, all = scree_world_read_events(world, events, 16); i < all; i++)
        if (events[i].type == type) {
            *last = events[i];
            count++;
        }
    return count;
}

static void bodies_come_back_in_on_the_periodic_axes_alone(void **state)
{
    (void)state;
    scree_world *world = weightless_cell("xz");
    scree_body_def def = scene_ball(world, 0.1);
    def.linear_velocity = (scree_vec3){3, 3, -7};
    def.mask = 0;
    for (def.type = SCREE_DYNAMIC; def.type <= SCREE_KINEMATIC; def.type++) {
        scree_body body = scene_add(world, def, (vector){8.5, 0, 0});
        assert_near(scene_read(world, body).position.x, 0.5, 0);
        scene_step(world, STEPS_PER_SECOND);
        assert_near(vector_distance(scene_read(world, body).position, (vector){-0.5, 3, 1}), 0,
                    1e-5);
        assert_ok(scree_body_set_pose(world, body, (scree_pose){{-41, 9, 0}, {0, 0, 0, 1}}));
        assert_near(scene_read(world, body).position.x, -1, 0);
    }
    scree_world_destroy(world);
}

/* One body runs into another at `place`, with a third joined to it. */
static void crash(scree_world *world, int kind_a, int kind_b, vector place, body_state out[3],
                  scree_event *begin)
{
    scree_body_def def = scene_body(kinds[kind_a]->create(world));
    def.linear_velocity = (scree_vec3){2, 2, 2};
    def.contact_events = true;
    def.rotation = rotation_about((vector){0.6, 0.8, 0}, 0.5);
    scree_body bodies[3] = {scene_add(world, def, vector_add(place, (vector){-0.4, -0.45, -0.35}))};
    bodies[1] = scene_add(world, scene_body(kinds[kind_b]->create(world)),
                          vector_add(place, (vector){0.3, 0.3, 0.3}));
    bodies[2] =
        scene_add(world, scene_ball(world, 0.2), vector_add(place, (vector){-0.6, 1.2, 0.3}));
    scree_joint_def joint = scree_joint_def_default();
    joint.type = kind_a % 2   ? SCREE_JOINT_DISTANCE
                 : kind_b % 2 ? SCREE_JOINT_HINGE
                              : SCREE_JOINT_BALL;
    joint.a = bodies[1];
    joint.b = bodies[2];
    joint.frame_a.position = kind_a % 2 ? (vector){0, 0, 0} : (vector){-0.9, 0.9, 0};
    assert_that(scree_joint_create(world, &joint).id);
    for (int step = 0; step < 20; step++) {
        scene_step(world, 1);
        if (!begin->a.id)
            count_events(world, SCREE_CONTACT_BEGIN, begin);
    }
    assert_that(begin->a.id);
    for (int i = 0; i < 3; i++)
        out[i] = scene_read(world, bodies[i]);
}

static void every_pair_of_shapes_meets_at_a_corner_as_in_open_space(void **state)
{
    (void)state;
    for (int pair = 0; pair < KIND_COUNT * KIND_COUNT; pair++) {
        test_context("%s into %s", kinds[pair / KIND_COUNT]->name, kinds[pair % KIND_COUNT]->name);
        scree_world *worlds[2] = {scene_create_weightless(), weightless_cell("xyz")};
        body_state ends[2][3];
        scree_event begins[2] = {0};
        for (int i = 0; i < 2; i++)
            crash(worlds[i], pair / KIND_COUNT, pair % KIND_COUNT, four_metres.upper, ends[i],
                  &begins[i]);
        for (int k = 0; k < 3; k++) {
            assert_near(distance_in(worlds[1], ends[0][k].position, ends[1][k].position), 0, 0.01);
            assert_near(vector_distance(ends[0][k].velocity, ends[1][k].velocity), 0, 0.03);
        }
        assert_near(distance_in(worlds[1], begins[0].point, begins[1].point), 0, 0.01);
        assert_near(begins[0].approach_speed, begins[1].approach_speed, 0.03);
        scree_world_destroy(worlds[0]);
        scree_world_destroy(worlds[1]);
    }
}

static void a_pendulum_swings_through_the_edge(void **state)
{
    (void)state;
    scree_world *worlds[2] = {scene_create(),
                              scene_create_from(with_cell(scene_def(), "x", four_metres))};
    vector ends[2];
    for (int i = 0; i < 2; i++) {
        scree_joint_def joint = scree_joint_def_default();
        joint.b = scene_add(worlds[i], scene_cube(worlds[i], 0.2), (vector){1, 0, 0});
        joint.frame_a.position.x = 2.5;
        joint.frame_b.position.x = 1.5;
        assert_that(scree_joint_create(worlds[i], &joint).id);
        scene_step(worlds[i], STEPS_PER_SECOND);
        ends[i] = scene_read(worlds[i], joint.b).position;
    }
    assert_above(ends[0].x, 3);
    assert_near(distance_in(worlds[1], ends[0], ends[1]), 0, 1e-3);
    scree_world_destroy(worlds[0]);
    scree_world_destroy(worlds[1]);
}

static scree_body add_floor(scree_world *world, int kind)
{
    scree_body_def def = kind == 0   ? scene_body(scree_shape_create_plane(world))
                         : kind == 1 ? scene_box(world, (vector){2, 0.5, 2})
                         : kind == 2 ? scene_box(world, (vector){500, 0.5, 500})
                         : kind == 3 ? scene_body(sheet_create(world, 1, 1, 4))
                                     : scene_body(sheet_create(world, kind == 4 ? 8 : 9, 8, 0.5));
    return scene_add_static(world, def,
                            (vector){kind == 2 ? 300 : 0, kind == 1 || kind == 2 ? -0.5 : 0, 0});
}

static void a_floor_that_spans_the_cell_has_no_seam(void **state)
{
    (void)state;
    for (int trial = 0; trial < 6 * KIND_COUNT; trial++) {
        const specimen *kind = kinds[trial % KIND_COUNT];
        test_context("%s on floor %d", kind->name, trial / KIND_COUNT);
        scree_world *world = scene_create_from(with_cell(scene_def(), "xz", four_metres));
        add_floor(world, trial / KIND_COUNT);
        scree_body_def def = scene_body(kind->create(world));
        def.material.friction = 0;
        def.linear_damping = def.angular_damping = 5;
        scree_body body = scene_add(world, def, (vector){0, kind->reach((vector){0, -1, 0}), 0.5});
        scene_step(world, 10);
        assert_ok(scree_bodies_read_defs(world, &body, 1, &def));
        def.linear_damping = 0;
        def.linear_velocity = (scree_vec3){4, 0, 3};
        assert_ok(scree_bodies_update(world, &body, 1, &def));
        for (int step = 0; step < 100; step++) {
            scene_step(world, 1);
            body_state now = scene_read(world, body);
            double lowest =
                now.position.y - kind->reach(vector_unrotate(now.rotation, (vector){0, -1, 0}));
            assert_near(lowest, 0, TOLERANCE);
            assert_near(hypot(now.velocity.x - 4, now.velocity.z - 3), 0, 0.005);
        }
        scree_world_destroy(world);
    }
}

/* The second ball is at rest until it is struck, so only the sweep knows where it goes. */
static void nothing_tunnels_through_a_wall_beyond_the_edge(void **state)
{
    (void)state;
    for (int trial = 0; trial < 24; trial++) {
        test_context("trial %d", trial);
        scree_world *world = weightless_cell("xyz");
        scree_body_def wall = trial % 3 == 0
                                  ? scene_body(sheet_create(world, 2, 2, 2))
                                  : scene_box(world, trial % 3 == 1 ? (vector){2, 0.005, 2}
                                                                    : (vector){0.5, 0.005, 0.5});
        wall.type = trial % 3 == 2 ? SCREE_DYNAMIC : trial % 2 ? SCREE_STATIC : SCREE_KINEMATIC;
        wall.material.density = 1e8F;
        scene_add(world, wall, (vector){0, -1.7, 0});
        scree_body_def def = scene_ball(world, 0.05);
        def.ccd = trial % 3 == 2 ? SCREE_CCD_BULLET : SCREE_CCD_CONTINUOUS;
        scree_body struck = scene_add(world, def, (vector){0, 1.9, 0});
        def.linear_velocity.y = (float)(80 + 10 * trial);
        scree_body striker = scene_add(world, def, (vector){0, 1.7, 0});
        for (int step = 0; step < 4; step++) {
            scene_step(world, 1);
            assert_near(distance_in(world, scene_read(world, struck).position, (vector){0, 2, 0}),
                        0, 0.3);
            assert_near(
                distance_in(world, scene_read(world, striker).position, (vector){0, 1.8, 0}), 0,
                0.5);
        }
        scree_world_destroy(world);
    }
}

static void a_sensor_on_the_edge_reports_each_lap_once(void **state)
{
    (void)state;
    for (int trial = 0; trial < 2; trial++) {
        test_context("trial %d", trial);
        scree_world *world = weightless_cell("xy");
        scree_body_def zone = scene_box(world, (vector){trial ? 0.01 : 0.3, 2, 1});
        zone.sensor = true;
        scene_add_static(world, zone, (vector){-1.98, 0, 0});
        scree_body_def def = scene_ball(world, 0.05);
        def.linear_velocity = trial ? (scree_vec3){40, 9, 0} : (scree_vec3){8, 5, 0};
        scene_add(world, def, (vector){0.1, 0, 0});
        size_t enters = 0;
        size_t exits = 0;
        for (int step = 0; step < STEPS_PER_SECOND; step++) {
            scene_step(world, 1);
            scree_event event;
            enters += count_events(world, SCREE_SENSOR_ENTER, &event);
            exits += count_events(world, SCREE_SENSOR_EXIT, &event);
        }
        assert_near(enters, def.linear_velocity.x / 4, 0);
        assert_near(exits, enters, 0);
        scree_world_destroy(world);
    }
}

static void sleepers_wake_for_what_happens_across_the_edge(void **state)
{
    (void)state;
    for (int trial = 0; trial < 3; trial++) {
        test_context("trial %d", trial);
        scree_world_def def = with_cell(scene_def(), "xz", four_metres);
        def.sleeping = true;
        scree_world *world = scene_create_from(def);
        scree_body shelf = scene_add_static(world, scene_cube(world, 0.4), (vector){1.95, -0.4, 0});
        scree_body sleeper = scene_add(world, scene_cube(world, 0.1), (vector){-1.85, 0.1, 0});
        scene_step(world, 90);
        assert_that(!scree_body_is_awake(world, sleeper));
        assert_near(scene_read(world, sleeper).position.y, 0.1, 0.002);
        scree_body_def ball = scene_ball(world, 0.1);
        ball.linear_velocity.x = 40;
        if (trial == 0)
            assert_ok(scree_body_destroy(world, shelf));
        else if (trial == 1)
            scene_add(world, ball, (vector){1.6, 0.11, 0});
        else
            assert_ok(scree_world_set_cell(world, box_about_origin(3, 0, 2)));
        scene_step(world, 1);
        assert_above(scene_read(world, sleeper).speed, 0.1);
        scree_world_destroy(world);
    }
}

static void a_character_walks_up_to_a_wall_beyond_the_edge(void **state)
{
    (void)state;
    scree_world *world = scene_create_from(with_cell(scene_def(), "x", four_metres));
    scree_body floor = add_floor(world, 1);
    scene_add_static(world, scene_box(world, (vector){0.1, 2, 2}), (vector){-1.5, 0, 0});
    scree_body_def def = scene_capsule(world, 0.3, 0.5);
    def.type = SCREE_KINEMATIC;
    scree_body walker = scene_add(world, def, (vector){1, 0.82, 0});
    scree_walk_def walk = scree_walk_def_default();
    for (int step = 0; step < 60; step++) {
        scree_footing footing =
            scree_body_walk(world, walker, (scree_vec3){3, -2, 0}, (float)TIME_STEP, &walk);
        assert_that(footing.ground.id == floor.id);
        scene_step(world, 1);
    }
    assert_near(scene_read(world, walker).position.x, -1.92, 0.02);
    scree_world_destroy(world);
}

/* ---- Many bodies ---- */

enum { CROWD = 80 };

/* Tumbled about until many lie across the edges. */
static scree_world *stirred_cell(int threads, size_t count, double size, int steps)
{
    scree_world_def def = with_cell(scene_def(), "xz", four_metres);
    def.runtime.threads = threads;
    scree_world *world = scene_create_from(def);
    define_mixture(world, count, size);
    grains[count] = add_floor(world, 4);
    test_random random = {3};
    for (size_t i = 0; i < count; i++) {
        defs[i].linear_velocity = random_in_cube(&random, 4);
        defs[i].user_data = i;
    }
    assert_near(
        scree_bodies_fill(world, defs, count, (scree_aabb){{-2, 0, -2}, {2, 3, 2}}, 1, grains),
        count, 0);
    scene_step(world, steps);
    return world;
}

/* Open space, with a copy of each dynamic body in each of 25 cells, on a floor under them all. */
static scree_world *tiled_copy(const scree_world *world)
{
    scree_world *tiled = scene_create();
    define_mixture(tiled, CROWD, 1);
    for (size_t i = 0; i < CROWD; i++) {
        scree_body_def def;
        assert_ok(scree_bodies_read_defs(world, &grains[i], 1, &def));
        def.shape = defs[i].shape;
        for (int x = -8; x <= 8; x += 4)
            for (int z = -8; z <= 8; z += 4)
                scene_add(tiled, def, vector_add(def.position, (vector){x, 0, z}));
    }
    scene_add_static(tiled, scene_body(sheet_create(tiled, 1, 1, 40)), (vector){0, 0, 0});
    return tiled;
}

/* Each is known by its user data, and the floor's is that of the first. */
static int number_of(const scree_world *world, scree_body body)
{
    return scree_body_mass(world, body) > 0 ? (int)scree_body_user_data(world, body) : CROWD;
}

typedef struct answers {
    scree_hit ray, cast;
    float pierced[CROWD + 1];
    int listed[3][CROWD + 1];
} answers;

static answers ask(scree_world *world, uint64_t seed)
{
    test_random random = {seed};
    scree_shape probe = kinds[seed % KIND_COUNT]->create(world);
    scree_pose pose = {vector_add(vector_from(random_in_cube(&random, 3)), (vector){0, 2, 0}),
                       {0, 0, 0, 1}};
    scree_vec3 way = random_in_cube(&random, 4);
    scree_ray ray = {pose.position, way};
    answers all = {.ray = scree_cast_ray(world, ray, NULL),
                   .cast = scree_cast_shape(world, probe, 0.4F, pose, way, NULL)};
    static scree_hit hits[MOST_FOUND];
    for (size_t i = scree_cast_ray_all(world, ray, NULL, hits, MOST_FOUND); i-- > 0;) {
        all.pierced[number_of(world, hits[i].body)] = hits[i].fraction;
        all.listed[0][number_of(world, hits[i].body)]++;
    }
    static scree_body found[MOST_FOUND];
    vector half = {fabsf(way.x), 0.2, fabsf(way.z)};
    scree_aabb box = {vector_add(pose.position, vector_scale(half, -1)),
                      vector_add(pose.position, half)};
    for (size_t i = scree_overlap_aabb(world, box, NULL, found, MOST_FOUND); i-- > 0;)
        all.listed[1][number_of(world, found[i])]++;
    for (size_t i = scree_overlap_shape(world, probe, 3, pose, NULL, found, MOST_FOUND); i-- > 0;)
        all.listed[2][number_of(world, found[i])]++;
    return all;
}

static void queries_agree_with_a_tiled_world(void **state)
{
    (void)state;
    scree_world *world = stirred_cell(1, CROWD, 0.9, 20);
    scree_world *tiled = tiled_copy(world);
    int hit_count = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        test_context("seed %d", (int)seed);
        answers own = ask(world, seed);
        answers right = ask(tiled, seed);
        hit_count += right.ray.body.id != 0;
        assert_that(!own.ray.body.id == !right.ray.body.id &&
                    !own.cast.body.id == !right.cast.body.id);
        assert_near(vector_distance(own.ray.point, right.ray.point), 0, 1e-4);
        assert_near(own.cast.fraction, right.cast.fraction, 1e-3);
        for (int i = 0; i <= CROWD; i++) {
            assert_near(own.pierced[i], right.pierced[i], 1e-4);
            for (int k = 0; k < 3; k++)
                assert_near(own.listed[k][i], right.listed[k][i] > 0, 0);
        }
    }
    assert_between(hit_count, 40, 160);
    assert_near(scree_overlap_aabb(world, box_about_origin(1e9, 1e9, 1e9), NULL, NULL, 0),
                CROWD + 1, 0);
    assert_that(!scree_cast_ray(world, (scree_ray){{0, 50, 0}, {1e30F, 0, 1e29F}}, NULL).body.id);

    scree_shape balls[2] = {scree_shape_create_sphere(world, 0.3F),
                            scree_shape_create_sphere(tiled, 0.3F)};
    size_t point_count = 0;
    for (int i = 0; i < 40; i++) {
        scree_pose pose = {{2.1, 0.6, 0.1 * i}, {0, 0, 0, 1}};
        size_t right = scree_collide_shape(tiled, balls[1], 1, pose, 0.1F, NULL, NULL, 0);
        assert_near(scree_collide_shape(world, balls[0], 1, pose, 0.1F, NULL, NULL, 0), right, 0);
        point_count += right;
    }
    assert_above(point_count, 20);
    scree_world_destroy(world);
    scree_world_destroy(tiled);
}

static void threads_and_snapshots_change_nothing(void **state)
{
    (void)state;
    enum { COUNT = 1300, SIZE = 1 << 22 };
    scree_world *worlds[3] = {stirred_cell(1, COUNT, 0.3, 12), stirred_cell(3, COUNT, 0.3, 12)};
    char *bytes = malloc(SIZE);
    worlds[2] = scree_world_load(bytes, scree_world_save(worlds[0], bytes, SIZE), NULL);
    assert_ok(scree_last_error().status);
    size_t size = scree_world_save_state(worlds[1], bytes, SIZE);
    assert_ok(scree_world_set_cell(worlds[1], box_about_origin(3, 0, 3)));
    scene_step(worlds[1], 1);
    assert_ok(scree_world_restore_state(worlds[1], bytes, size));
    free(bytes);
    uint64_t hashes[3];
    for (int i = 0; i < 3; i++) {
        assert_near(scree_world_cell(worlds[i]).upper.z, 2, 0);
        scene_step(worlds[i], 6);
        hashes[i] = scree_world_hash(worlds[i]);
        assert_that(hashes[i] == hashes[0]);
        scree_world_destroy(worlds[i]);
    }
}

static void a_new_cell_moves_dynamic_bodies_in_proportion(void **state)
{
    (void)state;
    scree_world *world = weightless_cell("xz");
    scree_body ball = scene_add(world, scene_ball(world, 0.5), (vector){1, 7, -1.5});
    scree_body post = scene_add_static(world, scene_ball(world, 0.1), (vector){1, 0, 0});
    assert_near(scree_overlap_aabb(world, box_about_origin(9, 9, 9), NULL, NULL, 0), 2, 0);
    assert_ok(scree_world_set_cell(world, (scree_aabb){{0, NAN, -1}, {8, NAN, 1}}));
    assert_near(vector_distance(scene_read(world, ball).position, (vector){6, 7, -0.75}), 0, 1e-12);
    assert_near(scene_read(world, post).position.x, 1, 0);
    assert_that(scree_cast_ray(world, (scree_ray){{6, 9, 1}, {0, -3, 0}}, NULL).body.id == ball.id);

    uint64_t hash = scree_world_hash(world);
    assert_refused(scree_world_set_cell(world, box_about_origin(2, 2, 0.9)), SCREE_INVALID_ARGUMENT,
                   "too large");
    assert_refused(scree_world_set_cell(world, box_about_origin(-2, 2, 2)), SCREE_INVALID_ARGUMENT,
                   "axis x");
    assert_that(scree_world_hash(world) == hash && scree_world_cell(world).upper.x == 8);
    scree_body_def def = scene_ball(world, 0.6);
    assert_that(!scree_body_create(world, &def).id);
    assert_last_error(SCREE_INVALID_ARGUMENT, "along z");
    assert_refused(scree_bodies_update(world, &ball, 1, &def), SCREE_INVALID_ARGUMENT, "too large");
    assert_refused(
        scree_body_set_type(world, scene_add_static(world, def, (vector){0, 0, 0}), SCREE_DYNAMIC),
        SCREE_INVALID_ARGUMENT, "too large");
    scree_world_destroy(world);

    scree_world_def settings = with_cell(scene_def(), "y", box_about_origin(1, 0, 1));
    assert_that(!scree_world_create(&settings));
    assert_last_error(SCREE_INVALID_ARGUMENT, "axis y");
    world = scene_create();
    assert_refused(scree_world_set_cell(world, four_metres), SCREE_INVALID_ARGUMENT, "periodic");
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bodies_come_back_in_on_the_periodic_axes_alone),
        cmocka_unit_test(every_pair_of_shapes_meets_at_a_corner_as_in_open_space),
        cmocka_unit_test(a_pendulum_swings_through_the_edge),
        cmocka_unit_test(a_floor_that_spans_the_cell_has_no_seam),
        cmocka_unit_test(nothing_tunnels_through_a_wall_beyond_the_edge),
        cmocka_unit_test(a_sensor_on_the_edge_reports_each_lap_once),
        cmocka_unit_test(sleepers_wake_for_what_happens_across_the_edge),
        cmocka_unit_test(a_character_walks_up_to_a_wall_beyond_the_edge),
        cmocka_unit_test(queries_agree_with_a_tiled_world),
        cmocka_unit_test(threads_and_snapshots_change_nothing),
        cmocka_unit_test(a_new_cell_moves_dynamic_bodies_in_proportion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
