/* The turns of more ranks than a test can start. */
#include "mpi/cluster.h"
#include "mpi/domain.h"
#include "support/random.h"

enum { MANY = 1000 };
#define NEAR 0.02 /* a fifth of a region */

/* Recursive bisection of a cube, with each cut off its place by up to `wobble` of the side. */
static void bisect(scree_region *regions, float wobble)
{
    test_random random = {1};
    int counts[MANY] = {MANY};
    regions[0] = (scree_region){{0, 0, 0}, {1, 1, 1}};
    for (int rank = 0; rank < MANY; rank += counts[rank] == 1) {
        scree_region *own = &regions[rank];
        int half = counts[rank] / 2;
        int axis = 0;
        for (int k = 1; k < 3; k++)
            axis = own->upper[k] - own->lower[k] > own->upper[axis] - own->lower[axis] ? k : axis;
        if (half > 0) {
            double share = (double)half / counts[rank] + random_uniform(&random, -wobble, wobble);
            own[half] = *own;
            own[half].lower[axis] = own->upper[axis] =
                own->lower[axis] + share * (own->upper[axis] - own->lower[axis]);
            counts[rank + half] = counts[rank] - half;
            counts[rank] = half;
        }
    }
}

static void near_regions_have_different_turns(void **state)
{
    (void)state;
    static scree_region regions[MANY];
    uint8_t turns[MANY];
    for (int trial = 0; cluster_rank() == 0 && trial < 3; trial++) {
        test_context("trial %d", trial);
        bisect(regions, 0.1F * (float)trial);
        scree_deal_turns(turns, regions, MANY, NEAR);
        for (int a = 0; a < MANY; a++) {
            assert_between(turns[a], SCREE_FIRST_TURN, SCREE_TURNS - 1);
            for (int b = 0; b < a; b++)
                assert_that(turns[a] != turns[b] ||
                            !scree_region_nears(&regions[a], &(scree_cell){0}, &regions[b], NEAR));
        }
    }
}

enum { SIDE = 10, BALLS = SIDE * SIDE };

/* Each ball comes at 1 m/s, and is left with the speed that it has brought the tray to. */
static double energy_after_blows_in_turn(double ball_mass, double tray_mass)
{
    double speed = 0;
    double energy = 0;
    for (int i = 0; i < BALLS; i++) {
        speed = (tray_mass * speed + ball_mass) / (tray_mass + ball_mass);
        energy += ball_mass * speed * speed / 2;
    }
    return energy + tray_mass * speed * speed / 2;
}

/* Balls rain on a free tray, which all ranks touch in two turns. */
static void ranks_of_one_turn_keep_momentum_and_add_no_energy(void **state)
{
    (void)state;
    cluster all = cluster_create(scene_weightless_def());
    cluster_add(&all, scene_box(all.world, (vector){3, 0.25, 3}), (vector){0, -0.25, 0});
    scree_body_def ball = scene_ball(all.world, 0.25);
    ball.linear_velocity.y = -1;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            cluster_add(&all, ball, (vector){0.55 * (column - 4.5), 0.3, 0.55 * (row - 4.5)});
    totals first = cluster_totals(&all, 0);
    for (int step = 0; step < 10; step++) {
        cluster_step(&all, 1);
        for (int rank = 0; rank < cluster_size(); rank++)
            all.domain->turns[rank] = (uint8_t)(SCREE_FIRST_TURN + rank % 2);
        totals now = cluster_totals(&all, 0);
        assert_below(vector_distance(now.momentum, first.momentum), 1e-5 * first.agitation);
        assert_below(now.energy, 1.0001 * first.energy);
    }
    /* Inelastic blows leave the least, the common motion, if they all come at once. */
    double common = vector_dot(first.momentum, first.momentum) / (2 * first.mass);
    double ball_mass = 2 * first.energy / BALLS;
    assert_between(cluster_totals(&all, 0).energy, 0.9999 * common,
                   1.0001 * energy_after_blows_in_turn(ball_mass, first.mass - BALLS * ball_mass));
    scree_domain_destroy(all.domain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(near_regions_have_different_turns),
        cmocka_unit_test(ranks_of_one_turn_keep_momentum_and_add_no_energy),
    };
    cluster_start();
    return cluster_finish(cmocka_run_group_tests(tests, NULL, NULL));
}
