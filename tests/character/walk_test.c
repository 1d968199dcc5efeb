/* Characters in levels with known answers. */
#include "character/walker.h"
#include "faults/ledger.h"
#include "support/random.h"
#include "support/refusal.h"
#include "support/sheet.h"

static const vector origin = {0, 0, 0};

static scree_body add_block(scree_world *world, vector lower, vector upper)
{
    vector half = vector_scale(vector_add(upper, vector_scale(lower, -1)), 0.5);
    return scene_add_static(world, scene_box(world, half), vector_add(lower, half));
}

/* ---- Stairs and slopes ---- */

enum { STAIRS = 5 };
#define TREAD 0.35

/* They rise from x = 1 to a long landing. */
static void add_stairs(scree_world *world, double riser, bool as_mesh)
{
    scree_vec3 vertices[4 * STAIRS + 2];
    uint32_t indices[12 * STAIRS];
    for (int i = 0; i <= 2 * STAIRS; i++) {
        int across = i / 2;
        int up = (i + 1) / 2;
        vector corner = {i == 2 * STAIRS ? 30 : 1 + TREAD * across, riser * up, 30};
        vertices[2 * i] = vector_round(corner);
        vertices[2 * i + 1] = vector_round((vector){corner.x, corner.y, -30});
        if (!as_mesh && i % 2)
            add_block(world, (vector){corner.x, corner.y - riser, -30}, (vector){30, corner.y, 30});
    }
    for (uint32_t i = 0; i < 12 * STAIRS; i++)
        indices[i] = i / 3 + i % 3;
    if (as_mesh)
        scene_add_static(world,
                         scene_body(scree_shape_create_mesh(world, vertices, 4 * STAIRS + 2,
                                                            indices, 4 * STAIRS)),
                         origin);
}

static void it_climbs_and_descends_stairs_without_leaving_them(void **state)
{
    (void)state;
    static const double speeds[] = {0.5, 1.5, 6};
    for (int trial = 0; trial < BUILD_COUNT * 12; trial++) {
        double riser = trial % 2 ? 0.18 : 0.3;
        double speed = speeds[trial / 4 % 3];
        double aside = trial % 3 * 0.4 * speed;
        test_context("trial %d", trial);
        scree_world *world = scene_create();
        scene_add_ground(world);
        add_stairs(world, riser, trial / 2 % 2);
        walker self = walker_add(world, (build)(trial / 12), origin);
        walker_land(&self);
        int steps = (int)(4 / speed * STEPS_PER_SECOND);
        walker_go(&self, speed, aside, steps);
        assert_near(self.feet.x, 4, 0.1);
        assert_between(self.feet.y - STAIRS * riser, 0, HOVER);
        walker_go(&self, -speed, -aside, steps);
        assert_near(self.feet.x, 0, 0.1);
        assert_between(self.feet.y, 0, HOVER);
        assert_near(self.steps_in_air, 0, 0);
        scree_world_destroy(world);
    }
}

static void it_takes_several_stairs_in_one_long_step(void **state)
{
    (void)state;
    for (build kind = 0; kind < BUILD_COUNT; kind++) {
        test_context("build %d", kind);
        scree_world *world = scene_create();
        scene_add_ground(world);
        add_stairs(world, 0.25, false);
        walker self = walker_add(world, kind, origin);
        walker_land(&self);
        walker_go(&self, 48, 0, 5);
        assert_near(self.feet.x, 4, 0.1);
        assert_between(self.feet.y - STAIRS * 0.25, 0, HOVER);
        scree_world_destroy(world);
    }
}

static void a_step_above_its_step_height_is_a_wall_and_a_drop(void **state)
{
    (void)state;
    for (int trial = 0; trial < BUILD_COUNT * 6; trial++) {
        test_context("trial %d", trial);
        scree_world *world = scene_create();
        scene_add_ground(world);
        double limit = 0.15 * (1 + trial / 2 % 3);
        add_stairs(world, limit + 0.02, trial % 2);
        walker self = walker_add(world, (build)(trial / 6), origin);
        self.def.step_height = (float)limit;
        walker_go(&self, 3, 0, 60);
        assert_between(self.feet.x, 1 - RADIUS - HOVER, 1);
        assert_between(self.feet.y, 0, HOVER);
        add_block(world, (vector){-10, 0, -1}, (vector){-8, 1, 1});
        walker above = walker_add(world, (build)(trial / 6), (vector){-8.5, 1, 0});
        walker_land(&above);
        scree_body_set_velocity(world, self.body, vector_round(origin), vector_round(origin));
        walker_go(&above, 3, 0, 60);
        /* It falls at least what is left below its rounded foot. */
        assert_above(above.steps_in_air * TIME_STEP,
                     sqrt(2 * (1 - RADIUS) / GRAVITY) - 2 * TIME_STEP);
        assert_between(above.feet.y, 0, HOVER);
        scree_world_destroy(world);
    }
}

/* It rises along X from the origin. */
static scree_body add_slope(scree_world *world, double angle, int kind)
{
    scree_body_def def = kind == 0   ? scene_body(scree_shape_create_plane(world))
                         : kind == 1 ? scene_body(sheet_create(world, 40, 40, 0.5))
                                     : scene_box(world, (vector){10, 1e-3, 10});
    def.rotation = rotation_about((vector){0, 0, 1}, angle);
    return scene_add_static(world, def, origin);
}

static void it_keeps_its_heading_on_gentle_slopes_and_stands_still_there(void **state)
{
    (void)state;
    for (int trial = 0; trial < BUILD_COUNT * 6; trial++) {
        test_context("trial %d", trial);
        double angle = trial % 2 ? 0.3 : 0.79;
        scree_world *world = scene_create();
        scree_body slope = add_slope(world, angle, trial / 2 % 3);
        walker self = walker_add(world, (build)(trial / 6), (vector){0, 0.4, 0});
        walker_land(&self);
        vector start = self.feet;
        walker_go(&self, 0, 0, 30);
        assert_near(vector_distance(self.feet, start), 0, 0);
        assert_that(!scree_body_is_awake(world, self.body));
        for (int way = 1; way >= -1; way -= 2) {
            start = self.feet;
            walker_go(&self, 3 * way, way, 60);
            vector expected = vector_scale((vector){3, 3 * tan(angle), 1}, way);
            assert_below(vector_distance(self.feet, vector_add(start, expected)), HOVER);
        }
        assert_near(self.steps_in_air, 0, 0);
        assert_that(self.footing.ground.id == slope.id);
        assert_near(self.footing.normal.x, -sin(angle), 0.01);
        scree_world_destroy(world);
    }
}

static void a_steep_slope_stops_it_and_gives_no_footing(void **state)
{
    (void)state;
    for (int trial = 0; trial < BUILD_COUNT * 6; trial++) {
        test_context("trial %d", trial);
        double angle = trial % 2 ? 0.82 : 1.3;
        scree_world *world = scene_create();
        scree_body ground = scene_add_ground(world);
        add_slope(world, angle, trial / 2 % 3);
        walker self = walker_add(world, (build)(trial / 6), (vector){-1, 0, 0});
        walker_land(&self);
        walker_go(&self, 4, 1, 60);
        assert_between(self.feet.y, 0, HOVER);
        assert_between(self.feet.x, -RADIUS - 2 * HOVER, 0);
        assert_near(self.feet.z, 1, HOVER);
        assert_near(self.steps_in_air, 0, 0);

        scree_pose high = {{3 / tan(angle) - 0.6, 3 + HALF_HEIGHT, 0}, {0, 0, 0, 1}};
        assert_ok(scree_body_set_pose(world, self.body, high));
        for (int step = 0; step < 120 && (step == 0 || !self.footing.ground.id); step++)
            walker_go(&self, 2, 0, 1);
        assert_that(self.footing.ground.id == ground.id);
        scree_world_destroy(world);
    }
}

/* ---- Walls and ceilings ---- */

static void it_slides_along_walls_and_their_seams_at_full_speed(void **state)
{
    (void)state;
    for (int trial = 0; trial < BUILD_COUNT * 2; trial++) {
        test_context("trial %d", trial);
        scree_world *world = scene_create();
        scree_body_def sheet = scene_body(sheet_create(world, 60, 60, 0.25));
        scene_add_static(world, sheet, origin);
        sheet.rotation = rotation_about((vector){0, 0, 1}, M_PI / 2);
        if (trial % 2)
            scene_add_static(world, sheet, (vector){1, 0, 0});
        for (int i = -2; i < 14 && trial % 2 == 0; i++)
            add_block(world, (vector){1, 0, 0.5 * i}, (vector){2, 3, 0.5 * (i + 1)});
        add_block(world, (vector){-5, 0, 6}, (vector){5, 3, 7});
        walker self = walker_add(world, (build)(trial / 2), origin);
        walker_land(&self);
        walker_go(&self, 3, 0, 30);
        for (int step = 0; step < 150; step++) {
            walker_go(&self, 3, 2, 1);
            vector velocity = scene_read(world, self.body).velocity;
            assert_below(vector_distance(velocity, (vector){0, 0, 2}), 0.02);
        }
        walker_go(&self, 3, 2, 60);
        assert_below(vector_distance(self.feet, (vector){1 - RADIUS, 0, 6 - RADIUS}), HOVER);
        assert_below(scene_read(world, self.body).speed, 1e-3);
        assert_near(self.steps_in_air, 0, 0);
        scree_world_destroy(world);
    }
}

static void a_jump_is_as_high_as_its_speed_and_the_ceiling_allow(void **state)
{
    (void)state;
    for (int has_ceiling = 0; has_ceiling < 2; has_ceiling++) {
        scree_world *world = scene_create();
        scene_add_ground(world);
        if (has_ceiling)
            add_block(world, (vector){-5, 2.3, -5}, (vector){5, 2.301, 5});
        walker self = walker_add(world, CAPSULE, origin);
        walker_land(&self);
        self.rise = 5;
        double top = 0;
        for (int step = 0; step < 70; step++) {
            walker_go(&self, 1, 0, 1);
            top = fmax(top, self.feet.y);
        }
        assert_near(top, has_ceiling ? 0.5 : 25 / (2 * GRAVITY),
                    has_ceiling ? HOVER : 5 * TIME_STEP);
        assert_near(self.feet.x, 70 * TIME_STEP, 1e-4);
        assert_between(self.feet.y, 0, HOVER);
        scree_world_destroy(world);
    }
}

static void it_passes_what_its_body_does_not_meet_and_nothing_else_at_any_speed(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body_def wall = scene_box(world, (vector){1e-3, 3, 3});
    scene_add_static(world, wall, (vector){9, 0, 0});
    wall.sensor = true;
    scene_add_static(world, wall, (vector){2, 0, 0});
    wall.sensor = false;
    wall.mask = 2;
    scene_add_static(world, wall, (vector){4, 0, 0});
    walker self = walker_add(world, CAPSULE, origin);
    walker_land(&self);
    walker_go(&self, 3000, 0, 1);
    assert_near(self.feet.x, 9 - RADIUS, HOVER);
    scree_world_destroy(world);
}

static void it_gets_out_of_what_it_starts_in(void **state)
{
    (void)state;
    for (build kind = 0; kind < BUILD_COUNT; kind++) {
        test_context("build %d", kind);
        scree_world *world = scene_create();
        scene_add_ground(world);
        add_block(world, (vector){0.1, 0, -5}, (vector){5, 5, 5});
        walker self = walker_add(world, kind, (vector){0, -0.2, 0});
        walker_go(&self, 0, 0, 1);
        assert_below(vector_distance(self.feet, (vector){0.1 - RADIUS, 0, 0}), HOVER);
        scree_world_destroy(world);
    }
}

/* ---- What moves ---- */

static scree_body add_mover(scree_world *world, vector half, vector position, vector velocity)
{
    scree_body_def def = scene_box(world, half);
    def.type = SCREE_KINEMATIC;
    def.linear_velocity = vector_round(velocity);
    return scene_add(world, def, position);
}

static void it_rides_a_platform_that_changes_its_way(void **state)
{
    (void)state;
    static const vector ways[] = {{3, 0, 1}, {0, 8, 0}, {-9, -12, 2}, {0, 0, 0}, {20, 1, 0}};
    for (build kind = 0; kind < BUILD_COUNT; kind++) {
        scree_world *world = scene_create();
        scree_body platform = add_mover(world, (vector){4, 0.05, 4}, (vector){0, -0.05, 0}, origin);
        walker self = walker_add(world, kind, origin);
        walker_land(&self);
        for (int leg = 0; leg < 5; leg++) {
            test_context("build %d, leg %d", kind, leg);
            assert_ok(scree_body_set_velocity(world, platform, vector_round(ways[leg]),
                                              vector_round(origin)));
            vector start = self.feet;
            walker_go(&self, 0, leg % 2, 30);
            vector travel = vector_scale(vector_add(ways[leg], (vector){0, 0, leg % 2}), 0.5);
            assert_below(vector_distance(self.feet, vector_add(start, travel)), 1e-3);
            assert_that(self.footing.ground.id == platform.id && self.steps_in_air == 0);
            assert_below(vector_distance(vector_from(self.footing.velocity), ways[leg]), 1e-3);
        }
        scree_world_destroy(world);
    }
}

static void a_turntable_takes_it_round_a_circle(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scree_body table = add_mover(world, (vector){4, 0.5, 4}, (vector){0, -0.5, 0}, origin);
    walker self = walker_add(world, CAPSULE, (vector){2, 0, 0});
    walker_land(&self);
    assert_ok(scree_body_set_velocity(world, table, vector_round(origin), (scree_vec3){0, 2, 0}));
    walker_go(&self, 0, 0, 180);
    assert_below(vector_distance(self.feet, (vector){2 * cos(6), SKIN, -2 * sin(6)}), 1e-3);
    assert_near(vector_length(vector_from(self.footing.velocity)), 4, 0.01);
    scree_world_destroy(world);
}

static void a_loose_raft_carries_it(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body_def def = scene_box(world, (vector){1, 0.2, 1});
    def.material.friction = 0;
    scree_body raft = scene_add(world, def, (vector){0, 0.2, 0});
    walker self = walker_add(world, CAPSULE, (vector){0, 0.41, 0});
    walker_land(&self);
    assert_ok(scree_body_set_velocity(world, raft, (scree_vec3){3, 0, 0}, vector_round(origin)));
    walker_go(&self, 0, 0, 120);
    assert_near(self.feet.x, 6, HOVER);
    assert_that(self.footing.ground.id == raft.id);
    scree_world_destroy(world);
}

static void a_moving_wall_shoves_it_but_never_through_a_static_one(void **state)
{
    (void)state;
    for (int speed = 1; speed <= 30; speed += 29) {
        test_context("%d m/s", speed);
        scree_world *world = scene_create();
        scene_add_ground(world);
        add_block(world, (vector){6, 0, -5}, (vector){6.01, 5, 5});
        add_mover(world, (vector){0.005, 2, 2}, (vector){-1, 2, 0}, (vector){speed, 0, 0});
        walker self = walker_add(world, CAPSULE, (vector){0, SKIN, 0});
        walker_go(&self, -1, 0, 5 * STEPS_PER_SECOND / speed);
        assert_near(self.feet.x, 4.005 + RADIUS, HOVER);
        for (int step = 0; step < 3 * STEPS_PER_SECOND / speed; step++) {
            walker_plan(&self, 0, 0);
            scene_step(world, 1);
            vector centre = scene_read(world, self.body).position;
            assert_that(centre.x < 6 - RADIUS && centre.y > HALF_HEIGHT);
        }
        scree_world_destroy(world);
    }
}

static void two_characters_do_not_pass_through_each_other(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scene_add_ground(world);
    walker left = walker_add(world, BLOCK, (vector){-1, SKIN, 0});
    walker right = walker_add(world, BLOCK, (vector){1, SKIN, 0});
    for (int step = 0; step < 90; step++) {
        walker_plan(&left, 2, 0);
        walker_plan(&right, -3, 0);
        scene_step(world, 1);
        walker_look(&left);
        walker_look(&right);
    }
    assert_near(right.feet.x - left.feet.x, 2 * RADIUS, HOVER);
    scree_world_destroy(world);
}

/* ---- Loose bodies ---- */

static scree_body add_crate(scree_world *world, double mass, double x)
{
    scree_body_def def = scene_cube(world, 0.5);
    def.material.density = (float)mass;
    return scene_add(world, def, (vector){x, 0.5, 0});
}

/* Friction is half the weight, so 500 N moves up to 102 kg. */
static void it_pushes_the_crates_that_its_force_can_move(void **state)
{
    (void)state;
    static const double masses[] = {1, 20, 80, 110, 5000};
    for (int trial = 0; trial < 10; trial++) {
        test_context("trial %d", trial);
        double mass = masses[trial % 5];
        scree_world_def def = scree_world_def_default();
        scree_world *world = scene_create_from(def);
        scene_add_ground(world);
        scree_body crate = add_crate(world, mass, 0.5 + RADIUS + SKIN);
        walker self = walker_add(world, trial < 5 ? CAPSULE : BLOCK, origin);
        walker_go(&self, 0, 0, 60);
        assert_that(!scree_body_is_awake(world, crate));
        walker_go(&self, 2, 0, 60);
        double acceleration = fmax(500 / mass - 0.5 * GRAVITY, 0);
        assert_near(scene_read(world, crate).velocity.x, fmin(acceleration, 2), 0.02);
        walker_go(&self, 2, 0, 120);
        double moved = scene_read(world, crate).position.x - (0.5 + RADIUS + SKIN);
        double run_up = fmin(2 / acceleration, 3);
        double expected = acceleration * run_up * (3 - run_up / 2);
        assert_near(moved, expected, expected > 0 ? 4 * 2 * TIME_STEP : 1e-3);
        assert_near(self.feet.x, moved, 2 * 2 * TIME_STEP);
        scree_world_destroy(world);
    }
}

static void it_crushes_no_crates_against_a_wall(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scene_add_ground(world);
    add_block(world, (vector){5, 0, -5}, (vector){5.01, 3, 5});
    add_crate(world, 10, 1);
    scree_body last = add_crate(world, 10, 2.5);
    walker self = walker_add(world, BLOCK, origin);
    walker_go(&self, 4, 0, 180);
    assert_near(scene_read(world, last).position.x, 4.5, TOLERANCE);
    assert_near(self.feet.x, 3 - RADIUS, 2 * TOLERANCE);
    scree_world_destroy(world);
}

/* Light balls, above its knees. It goes through them, and neither over nor round. */
static void it_wades_through_a_pile(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scene_add_ground(world);
    test_random random = {1};
    scree_body_def ball = scene_ball(world, 0.11);
    ball.material.density = 50;
    ball.material.rolling_resistance = 0.3f;
    for (int i = 0; i < 9 * 8 * 4; i++) {
        int row = i / 9 % 8;
        int layer = i / 72;
        vector place = {1 + 0.24 * row, 0.12 + 0.24 * layer, 0.24 * (i % 9 - 4)};
        scene_add(world, ball, vector_add(place, vector_from(random_in_cube(&random, 0.009f))));
    }
    walker self = walker_add(world, CAPSULE, origin);
    for (int step = 0; step < 3 * STEPS_PER_SECOND; step++) {
        walker_go(&self, 1.5, 0, 1);
        assert_that(self.feet.y < 0.3 && fabs(self.feet.z) < 0.5);
    }
    assert_above(self.feet.x, 0.75 * 4.5);
    scree_world_destroy(world);
}

/* ---- Other frames ---- */

/* Stairs of three steps, in a frame and at a size. Returns where it ends, as if in neither. */
static vector climb_in(scree_pose frame, double size, bool planar)
{
    scree_world_def world_def = scene_def();
    world_def.planar = planar;
    scree_world *world = scene_create_from(world_def);
    scree_body body = {0};
    for (int i = 0; i < 5; i++) {
        scree_body_def def = i < 4 ? scene_cube(world, 5) : scene_capsule(world, RADIUS, 0.6);
        vector place = i < 4 ? (vector){i ? 5.5 + 0.4 * i : 0, 0.25 * i - 5, 0} : (vector){0, 1, 0};
        def.type = i < 4 ? SCREE_STATIC : SCREE_KINEMATIC;
        def.scale = (float)size;
        def.rotation = frame.rotation;
        place = vector_rotate(frame.rotation, vector_scale(place, size));
        body = scene_add(world, def, vector_add(frame.position, place));
    }
    scree_walk_def def = scree_walk_def_default();
    def.up = vector_round(vector_rotate(frame.rotation, (vector){0, 7, 0}));
    def.step_height *= (float)size;
    float dt = (float)(TIME_STEP * sqrt(size));
    for (int step = 0; step < 90; step++) {
        vector velocity = vector_scale((vector){2, step < 10 ? -1 : 0, 0}, sqrt(size));
        scree_body_walk(world, body, vector_round(vector_rotate(frame.rotation, velocity)), dt,
                        &def);
        assert_ok(scree_world_step(world, dt));
    }
    vector end = vector_add(scene_read(world, body).position, vector_scale(frame.position, -1));
    scree_world_destroy(world);
    return vector_scale(vector_unrotate(frame.rotation, end), 1 / size);
}

static void it_walks_alike_at_any_size_place_and_way_up(void **state)
{
    (void)state;
    test_random random = {3};
    for (int trial = 0; trial < 12; trial++) {
        test_context("trial %d", trial);
        bool planar = trial % 4 == 0;
        scree_pose frame = {{1e5 * trial, -3e4 * trial, 0},
                            planar ? rotation_about((vector){0, 0, 1}, trial)
                                   : random_rotation(&random)};
        vector end = climb_in(frame, pow(32, trial % 3 - 1), planar);
        assert_below(vector_distance(end, (vector){3, 0.75 + HALF_HEIGHT + SKIN, 0}), HOVER);
    }
}

/* ---- Refusals ---- */

static void bad_walks_are_refused_and_change_nothing(void **state)
{
    (void)state;
    ledger book = {0};
    scree_world_def world_def = scene_def();
    world_def.runtime = ledger_runtime(&book, 1);
    scree_world *world = scene_create_from(world_def);
    scree_body ground = scene_add_ground(world);
    scree_body crate = add_crate(world, 10, 0.81);
    scree_body_def sheet = scene_body(sheet_create(world, 1, 1, 1));
    sheet.type = SCREE_KINEMATIC;
    scree_body mesh = scene_add(world, sheet, (vector){0, 9, 0});
    scree_body body = walker_add(world, CAPSULE, origin).body;
    const scree_walk_def good = scree_walk_def_default();
    const scree_vec3 ahead = {1, 0, 0};
    const struct {
        scree_body body;
        scree_vec3 velocity;
        float dt;
        scree_walk_def def;
        const char *cause;
    } cases[] = {{ground, ahead, 1, good, "body is static"},
                 {crate, ahead, 1, good, "body is dynamic"},
                 {mesh, ahead, 1, good, "must be a solid"},
                 {body, {0, NAN, 0}, 1, good, "velocity is"},
                 {body, {1e30f, 0, 0}, 1, good, "velocity * dt"},
                 {body, ahead, 0, good, "dt is 0"},
                 {body, ahead, 1, {{0, 0, 0}, 0.8f, 0.3f, 1}, "up is (0, 0, 0)"},
                 {body, ahead, 1, {{0, INFINITY, 0}, 0.8f, 0.3f, 1}, "up is"},
                 {body, ahead, 1, {{0, 1, 0}, 45, 0.3f, 1}, "max_slope is 45"},
                 {body, ahead, 1, {{0, 1, 0}, 0.8f, -1, 1}, "step_height is -1"},
                 {body, ahead, 1, {{0, 1, 0}, 0.8f, 0.3f, NAN}, "max_push is"}};
    uint64_t hash = scree_world_hash(world);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        scree_footing footing =
            scree_body_walk(world, cases[i].body, cases[i].velocity, cases[i].dt, &cases[i].def);
        assert_last_error(SCREE_INVALID_ARGUMENT, cases[i].cause);
        assert_that(footing.ground.id == 0);
    }
    scree_body_walk(world, (scree_body){0}, ahead, 1, NULL);
    assert_last_error(SCREE_INVALID_HANDLE, "null");
    scree_body_walk(NULL, body, ahead, 1, NULL);
    assert_last_error(SCREE_INVALID_ARGUMENT, "world is NULL");

    scree_overlap_aabb(world, (scree_aabb){origin, origin}, NULL, NULL, 0);
    size_t allowed = 0;
    for (;; allowed++) {
        assert_that(scree_world_hash(world) == hash);
        book.first_refused = book.requests + allowed;
        book.refused_in_turn = 1;
        if (scree_body_walk(world, body, ahead, (float)TIME_STEP, NULL).ground.id)
            break;
        assert_last_error(SCREE_OUT_OF_MEMORY, "scree_body_walk");
    }
    assert_that(allowed > 0 && scree_world_hash(world) != hash);
    scree_world_destroy(world);
    assert_balanced(book);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_climbs_and_descends_stairs_without_leaving_them),
        cmocka_unit_test(it_takes_several_stairs_in_one_long_step),
        cmocka_unit_test(a_step_above_its_step_height_is_a_wall_and_a_drop),
        cmocka_unit_test(it_keeps_its_heading_on_gentle_slopes_and_stands_still_there),
        cmocka_unit_test(a_steep_slope_stops_it_and_gives_no_footing),
        cmocka_unit_test(it_slides_along_walls_and_their_seams_at_full_speed),
        cmocka_unit_test(a_jump_is_as_high_as_its_speed_and_the_ceiling_allow),
        cmocka_unit_test(it_passes_what_its_body_does_not_meet_and_nothing_else_at_any_speed),
        cmocka_unit_test(it_gets_out_of_what_it_starts_in),
        cmocka_unit_test(it_rides_a_platform_that_changes_its_way),
        cmocka_unit_test(a_turntable_takes_it_round_a_circle),
        cmocka_unit_test(a_loose_raft_carries_it),
        cmocka_unit_test(a_moving_wall_shoves_it_but_never_through_a_static_one),
        cmocka_unit_test(two_characters_do_not_pass_through_each_other),
        cmocka_unit_test(it_pushes_the_crates_that_its_force_can_move),
        cmocka_unit_test(it_crushes_no_crates_against_a_wall),
        cmocka_unit_test(it_wades_through_a_pile),
        cmocka_unit_test(it_walks_alike_at_any_size_place_and_way_up),
        cmocka_unit_test(bad_walks_are_refused_and_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
