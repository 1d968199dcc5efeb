#include "support/shots.h"

const double shot_speeds[SHOT_SPEED_COUNT] = {15, 30, 60, 120, 250, 500, 1000};

scree_body shots_add_static_wall(scree_world *world)
{
    scree_body_def wall = scene_box(world, (vector){WALL_THICKNESS / 2, 200, 200});
    return scene_add_static(world, wall, (vector){0, 0, 0});
}

static bool shot_passes(wall_builder *add_wall, scree_ccd ccd, double speed, double phase)
{
    scree_world *world = scene_create_weightless();
    scree_body wall = add_wall(world);
    scree_body_def def = scene_ball(world, SHOT_RADIUS);
    def.material.friction = 0;
    def.material.restitution = 0.5f;
    def.ccd = ccd;
    def.linear_velocity.x = (float)speed;
    double touch = -SHOT_RADIUS - WALL_THICKNESS / 2;
    double travel = speed * TIME_STEP;
    scree_body ball = scene_add(world, def, (vector){touch - (2 + phase) * travel, 0.13, 0.07});

    double farthest = -INFINITY;
    for (int step = 0; step < 10; step++) {
        scene_step(world, 1);
        double x = scene_read(world, ball).position.x - scene_read(world, wall).position.x;
        farthest = fmax(farthest, x);
    }
    bool passed = farthest > 0;
    assert_above(farthest, touch - travel);
    if (!passed)
        assert_below(scene_read(world, ball).velocity.x, scene_read(world, wall).velocity.x);
    scree_world_destroy(world);
    return passed;
}

double shots_passing_share(wall_builder *add_wall, scree_ccd ccd, double speed)
{
    int passes = 0;
    int first = 0;
    for (int trial = SHOT_PHASES - 1; trial >= 0; trial--) {
        test_context("%g m/s, phase %g", speed, scene_phase(trial, SHOT_PHASES));
        if (shot_passes(add_wall, ccd, speed, scene_phase(trial, SHOT_PHASES))) {
            passes++;
            first = trial;
        }
    }
    test_context("%g m/s: %d pass, from phase %g", speed, passes, scene_phase(first, SHOT_PHASES));
    return (double)passes / SHOT_PHASES;
}

void assert_wall_stops_all_shots(wall_builder *add_wall, scree_ccd ccd)
{
    for (int i = 0; i < SHOT_SPEED_COUNT; i++)
        assert_near(shots_passing_share(add_wall, ccd, shot_speeds[i]), 0, 0);
}

static scree_body_def lively_ball(scree_world *world, double radius, scree_ccd ccd)
{
    scree_body_def def = scene_ball(world, radius);
    def.material.friction = 0;
    def.material.restitution = 0.9f;
    def.ccd = ccd;
    return def;
}

static bool struck_ball_passes(struck_setup setup, double wall_distance, double phase)
{
    scree_world *world = scene_create_weightless();
    /* Wide enough that a ball squeezed out sideways does not reach its rim. */
    scree_body_def wall_def = scene_box(world, (vector){0.02, 50, 50});
    wall_def.type = setup.wall_type;
    wall_def.ccd = setup.wall_ccd;
    scree_body wall = scene_add(world, wall_def, (vector){wall_distance, 0, 0});
    scree_body ball = scene_add(world, lively_ball(world, 0.05, setup.ball_ccd), (vector){0, 0, 0});
    scree_body_def striker = lively_ball(world, 0.2, setup.ball_ccd);
    striker.linear_velocity.x = 100;
    scene_add(world, striker, (vector){-0.25 - (2 + phase) * 100 * TIME_STEP, 0, 0});

    bool passed = false;
    double moved = 0;
    for (int step = 0; step < 15; step++) {
        scene_step(world, 1);
        vector position = scene_read(world, ball).position;
        passed |= position.x > scene_read(world, wall).position.x;
        moved = fmax(moved, vector_length(position));
    }
    assert_above(moved, 0.3);
    scree_world_destroy(world);
    return passed;
}

double struck_passing_share(struck_setup setup)
{
    enum { DISTANCES = 5, PHASES = 20 };
    int passes = 0;
    double failed_distance = 0;
    double failed_phase = 0;
    for (int trial = 0; trial < DISTANCES * PHASES; trial++) {
        double distance = 0.9 + 0.6 * (trial % DISTANCES) / (DISTANCES - 1);
        double phase = scene_phase(trial / DISTANCES, PHASES);
        test_context("wall at %g m, phase %g", distance, phase);
        if (struck_ball_passes(setup, distance, phase)) {
            passes++;
            failed_distance = distance;
            failed_phase = phase;
        }
    }
    test_context("%d passes, the last with the wall at %g m, phase %g", passes, failed_distance,
                 failed_phase);
    return (double)passes / (DISTANCES * PHASES);
}
