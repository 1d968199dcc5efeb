/* The islands of a slice, which ranks find to agree on a level. What a wrong one does to a scene
 * depends on what lies in memory past the slice's rows, so they are looked at directly. */
#include "islands/islands.h"
#include "mpi/cluster.h"
#include "world/world.h"

/* Each ball in turn is kinematic, with the links that it had, as a stand-in is in a slice. */
static void a_stand_in_ties_no_islands_together(void **state)
{
    (void)state;
    enum { BALLS = 3 };
    scree_world *world = scene_create_weightless();
    scree_body_def ball = scene_ball(world, 0.5);
    scree_body balls[BALLS];
    for (int i = 0; i < BALLS; i++)
        balls[i] = scene_add(world, ball, (vector){i, 0, 0});
    scene_step(world, 1);

    scree_team alone = {.threads = 1};
    scree_step step = {.team = &alone, .arenas = &world->arenas};
    scree_colliding scene = {&world->bodies, &world->broadphase, &step, &world->joints};
    for (int kinematic = 0; kinematic < BALLS; kinematic++) {
        test_context("ball %d", kinematic);
        uint32_t rows[BALLS];
        for (int i = 0; i < BALLS; i++)
            rows[i] = bodies_row(&world->bodies, handle_slot(balls[i]));
        world->bodies.rows.tag[rows[kinematic]].flags ^= SCREE_IS_KINEMATIC;
        scree_islands islands = {0};
        assert_ok(scree_find_islands(&islands, &scene));
        for (int i = 1; i < BALLS; i++) {
            bool are_tied = islands.roots[rows[i - 1]] == islands.roots[rows[i]];
            assert_that(are_tied == (kinematic != i - 1 && kinematic != i));
        }
        world->bodies.rows.tag[rows[kinematic]].flags ^= SCREE_IS_KINEMATIC;
    }
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_stand_in_ties_no_islands_together)};
    cluster_start();
    return cluster_finish(cmocka_run_group_tests(tests, NULL, NULL));
}
