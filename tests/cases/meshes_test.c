/* A sheet of triangles stops what a wall stops, and is as smooth as a floor. */
#include "support/sheet.h"
#include "support/shots.h"

static scree_body add_mesh_wall(scree_world *world)
{
    scree_body_def def = scene_body(sheet_create(world, 8, 8, 0.5));
    def.rotation = rotation_about((vector){0, 0, 1}, 90 * DEGREE);
    return scene_add_static(world, def, (vector){0, 0, 0});
}

static void mesh_wall(void **state)
{
    (void)state;
    assert_wall_stops_all_shots(add_mesh_wall, SCREE_CCD_CONTINUOUS);
}

static void mesh_seams(void **state)
{
    (void)state;
    const vector velocity = {10, 0, 0.6};
    for (scene_form form = 0; form < SCENE_FORM_COUNT; form++) {
        scree_world *world = scene_create();
        scene_add_static(world, scene_body(sheet_create(world, 136, 20, 0.25)), (vector){0, 0, 0});
        scree_body_def def = scene_ball_or_cube(world, form, 0.5);
        def.material.friction = 0;
        def.linear_velocity = vector_round(velocity);
        scree_body body = scene_add(world, def, (vector){-15, 0.5, -1});

        for (int step = 1; step <= 3 * STEPS_PER_SECOND; step++) {
            test_context("%s, step %d", scene_form_name(form), step);
            scene_step(world, 1);
            body_state now = scene_read(world, body);
            assert_near(now.position.y, 0.5, 1e-3);
            assert_below(vector_distance(now.velocity, velocity) / vector_length(velocity), 0.005);
        }
        assert_near(scene_read(world, body).position.x, 15, 0.15);
        scree_world_destroy(world);
    }
}

static void land_flat_on_mesh(double cell, double speed, double phase)
{
    test_context("cells of %g m, %g m/s, phase %g", cell, speed, phase);
    const vector target = {0.13, 0.5, 0.21};
    scree_world *world = scene_create();
    scene_add_static(world, scene_body(sheet_create(world, 16, 16, cell)), (vector){0, 0, 0});
    scree_body_def def = scene_cube(world, 0.5);
    def.linear_velocity.y = (float)-speed;
    double height = target.y + (1 + phase) * speed * TIME_STEP;
    scree_body cube = scene_add(world, def, (vector){target.x, height, target.z});

    scene_step(world, 3);
    for (int step = 0; step < 10; step++) {
        assert_below(vector_distance(scene_read(world, cube).position, target), 2e-3);
        scene_step(world, 1);
    }
    scree_world_destroy(world);
}

static void cube_lands_flat_across_triangles(void **state)
{
    (void)state;
    enum { PHASES = 3 };
    const double speeds[] = {3, 30, 100};
    for (size_t i = 0; i < sizeof speeds / sizeof *speeds; i++) {
        for (int phase = 0; phase < PHASES; phase++) {
            land_flat_on_mesh(4, speeds[i], scene_phase(phase, PHASES));
            land_flat_on_mesh(0.25, speeds[i], scene_phase(phase, PHASES));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mesh_wall),
        cmocka_unit_test(mesh_seams),
        cmocka_unit_test(cube_lands_flat_across_triangles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
