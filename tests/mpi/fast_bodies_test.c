/* Shots, blows and turning meshes across borders. The bound on escapes is that of tests/laws. */
#include "mpi/cluster.h"

static void a_shot_across_a_border_hits(void **state)
{
    (void)state;
    const scree_ccd modes[] = {SCREE_CCD_CONTINUOUS, SCREE_CCD_BULLET, SCREE_CCD_SPECULATIVE};
    for (int trial = 0; trial < 12; trial++) {
        double way = trial % 2 ? 1 : -1;
        double speed = trial / 2 % 2 ? 900 : 130;
        test_context("mode %d, %g m/s", modes[trial / 4], way * speed);
        cluster all = cluster_create(scene_weightless_def());
        scree_body_def ball = scene_ball(all.world, 0.05);
        scree_body_def shot = ball;
        shot.ccd = modes[trial / 4];
        shot.linear_velocity.x = (float)(way * speed);
        cluster_add(&all, shot, (vector){-5 * way, 0, 0});
        cluster_add(&all, scene_box(all.world, (vector){0.005, 0.2, 0.2}), (vector){5 * way, 0, 0});
        cluster_add_markers(&all, ball, 10);
        cluster_step(&all, 7);
        grain *grains = cluster_read(&all);
        double common = way * speed * grains[0].mass / (grains[0].mass + grains[1].mass);
        assert_near(grains[0].state.velocity.x, common, 0.01 * speed);
        assert_near(grains[1].state.velocity.x, common, 0.01 * speed);
        assert_above(way * (grains[1].state.position.x - grains[0].state.position.x), 0);
        free(grains);
        scree_domain_destroy(all.domain);
    }
}

static void a_shot_stays_behind_what_it_drives_into_a_wall(void **state)
{
    (void)state;
    const double speeds[] = {90, 120, 300};
    for (int trial = 0; trial < 12; trial++) {
        double way = trial % 2 ? 1 : -1;
        test_context("trial %d", trial);
        cluster all = cluster_create(scene_weightless_def());
        scene_add_static(all.world, scene_box(all.world, (vector){0.01, 0.3, 0.3}),
                         (vector){1.1 * way, 0, 0});
        scree_body_def ball = scene_ball(all.world, 0.05);
        scree_body_def shot = ball;
        shot.ccd = trial / 2 % 2 ? SCREE_CCD_BULLET : SCREE_CCD_CONTINUOUS;
        shot.linear_velocity.x = (float)(way * speeds[trial / 4]);
        cluster_add(&all, shot, (vector){-2.5 * way, 0, 0});
        cluster_add(&all, ball, (vector){0.6 * way, 0, 0});
        cluster_add_markers(&all, ball, 10);
        for (int step = 0; step < 4; step++) {
            cluster_step(&all, 1);
            grain *grains = cluster_read(&all);
            assert_above(way * (grains[1].state.position.x - grains[0].state.position.x), 0.01);
            assert_below(way * grains[1].state.position.x, 1.1);
            /* Nothing bounces, so the wall takes the whole blow. */
            for (int i = 0; step == 3 && i < 2; i++)
                assert_below(grains[i].state.speed, 0.01 * speeds[trial / 4]);
            free(grains);
        }
        scree_domain_destroy(all.domain);
    }
}

static void a_blow_passes_down_a_row_across_the_borders(void **state)
{
    (void)state;
    cluster all = cluster_create(scene_weightless_def());
    scree_body_def ball = scene_ball(all.world, 0.5);
    ball.material.restitution = 1;
    for (int i = 0; i < 16; i++) {
        ball.linear_velocity.x = i == 0 ? 5 : 0;
        cluster_add(&all, ball, (vector){i == 0 ? -0.2 : 1.0001 * i, 0, 0});
    }
    cluster_step(&all, 12);
    grain *grains = cluster_read(&all);
    for (int i = 0; i < 16; i++)
        assert_near(grains[i].state.velocity.x, i == 15 ? 5 : 0, 0.05);
    free(grains);
    scree_domain_destroy(all.domain);
}

static void nothing_gets_out_of_a_turning_mesh(void **state)
{
    (void)state;
    cluster all = cluster_create(scene_def());
    scree_vec3 corners[36];
    uint32_t indices[36];
    scree_shape cube = scree_shape_create_box(all.world, (scree_vec3){1.5F, 1.5F, 1.5F});
    assert_that(scree_shape_read_triangles(all.world, cube, corners, 36) == 36);
    for (uint32_t i = 0; i < 36; i++)
        indices[i] = i;
    scree_body_def def = scene_body(scree_shape_create_mesh(all.world, corners, 36, indices, 12));
    def.type = SCREE_KINEMATIC;
    def.angular_velocity = (scree_vec3){0.5F, 0, 3};
    scree_body drum = scene_add(all.world, def, (vector){0, 0, 0});
    cluster_add_mixture(&all, scree_body_def_default(), (int[]){5, 4, 5}, 0.45, (vector){0, 0, 0},
                        3);
    cluster_step(&all, 90);
    grain *grains = cluster_read(&all);
    for (int i = 0; i < all.count; i++) {
        vector at = vector_unrotate(scene_read(all.world, drum).rotation, grains[i].state.position);
        assert_below(fmax(fabs(at.x), fmax(fabs(at.y), fabs(at.z))), 1.5);
    }
    free(grains);
    scree_domain_destroy(all.domain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shot_across_a_border_hits),
        cmocka_unit_test(a_shot_stays_behind_what_it_drives_into_a_wall),
        cmocka_unit_test(a_blow_passes_down_a_row_across_the_borders),
        cmocka_unit_test(nothing_gets_out_of_a_turning_mesh),
    };
    cluster_start();
    return cluster_finish(cmocka_run_group_tests(tests, NULL, NULL));
}
