/* Joints across borders. The bounds on energy and gaps are those of tests/laws. */
#include "mpi/cluster.h"

static void a_chain_swings_through_the_borders(void **state)
{
    (void)state;
    enum { LINKS = 12 };
    const scree_joint_type types[] = {SCREE_JOINT_BALL, SCREE_JOINT_HINGE, SCREE_JOINT_WELD};
    cluster all = cluster_create(scene_def());
    scree_body_def link = scene_box(all.world, (vector){0.55, 0.1, 0.1});
    scree_joint_def joint = scree_joint_def_default();
    joint.b = scene_add_static(all.world, scene_cube(all.world, 0.05), (vector){-0.5, 0, 0});
    joint.frame_a = (scree_pose){{0.5, 0, 0}, rotation_about((vector){0, 1, 0}, 90 * DEGREE)};
    joint.frame_b = (scree_pose){{-0.5, 0, 0}, joint.frame_a.rotation};
    for (int i = 0; i < LINKS; i++) {
        joint.type = types[i % 3];
        joint.a = joint.b;
        joint.b = cluster_add_together(&all, link, (vector){i + 0.5, 0, 0});
        assert_that(joint.b.id == 0 || scree_joint_create(all.world, &joint).id != 0);
    }
    totals first = cluster_totals(&all, GRAVITY);
    double most_kinetic = 0;
    for (int step = 0; step < 130; step += 10) {
        cluster_step(&all, 10);
        totals now = cluster_totals(&all, GRAVITY);
        assert_below(now.energy - first.energy, 0.02 * first.mass * GRAVITY);
        most_kinetic = fmax(most_kinetic, now.kinetic_energy);
        assert_that(cluster_sum((double)scree_world_list_joints(all.world, NULL, 0)) == LINKS);
        grain *grains = cluster_read(&all);
        vector end = {0, 0, 0};
        for (int i = 0; i < LINKS; i++) {
            body_state own = grains[i].state;
            vector half = vector_rotate(own.rotation, (vector){0.5, 0, 0});
            assert_below(vector_distance(vector_add(end, half), own.position), 0.03);
            end = vector_add(own.position, half);
        }
        free(grains);
    }
    /* Its middle falls six links, and most of that is speed as it passes the bottom. */
    assert_above(most_kinetic, 0.75 * first.mass * GRAVITY * LINKS / 2);
    scree_domain_destroy(all.domain);
}

/* Its joints are overloaded, so the piece that one rank has must not be taken for a whole tree. */
static void a_chain_with_a_heavy_end_gains_no_energy(void **state)
{
    (void)state;
    enum { LINKS = 20 };
    const double pitch = 0.25;
    cluster all = cluster_create(scene_def());
    scree_body_def link = scene_ball(all.world, 0.1);
    scree_joint_def joint = scree_joint_def_default();
    joint.frame_a.position.x = pitch / 2;
    joint.frame_b.position.x = -pitch / 2;
    for (int i = 1; i <= LINKS; i++) {
        link.material.density *= i == LINKS ? 10 : 1;
        joint.a = joint.b;
        joint.b = cluster_add_together(&all, link, (vector){pitch * i, 0, 0});
        assert_that(joint.b.id == 0 || scree_joint_create(all.world, &joint).id != 0);
    }
    double most_energy = 0, most_kinetic = 0;
    for (int step = 0; step < 2 * STEPS_PER_SECOND; step++) {
        test_context("step %d", step);
        cluster_step(&all, 1);
        totals now = cluster_totals(&all, GRAVITY);
        most_energy = fmax(most_energy, now.energy);
        most_kinetic = fmax(most_kinetic, now.kinetic_energy);
        grain *grains = cluster_read(&all);
        for (int i = 1; i < LINKS; i++)
            assert_below(vector_distance(grains[i - 1].state.position, grains[i].state.position),
                         1.08 * pitch);
        free(grains);
    }
    assert_below(most_energy, 0.01 * most_kinetic);
    scree_domain_destroy(all.domain);
}

/* The chain is longer than a group, so its slices hang from stand-ins, on both sides of borders. A
 * link's bound is that of tests/laws. */
static void a_long_chain_holds_as_shots_drive_it_into_a_wall(void **state)
{
    (void)state;
    enum { LINKS = 600, SHOTS = 6 };
    cluster all = cluster_create(scene_weightless_def());
    scene_add_static(all.world, scene_box(all.world, (vector){LINKS, 1, 0.01}),
                     (vector){0, 0, 0.35});
    scree_body_def link = scene_ball(all.world, 0.2);
    scree_joint_def joint = scree_joint_def_default();
    joint.frame_a.position.x = 0.5;
    joint.frame_b.position.x = -0.5;
    for (int i = 0; i < LINKS; i++) {
        joint.a = joint.b;
        joint.b = cluster_add_together(&all, link, (vector){i - LINKS / 2.0, 0, 0});
        assert_that(joint.a.id == 0 || scree_joint_create(all.world, &joint).id != 0);
    }
    link.linear_velocity.z = 60;
    for (int i = 0; i < SHOTS; i++)
        cluster_add(&all, link, (vector){100 * i - 280, 0, -0.5 - i});
    double energy = cluster_totals(&all, 0).energy;
    size_t restepped = 0;
    for (int step = 0; step < 12; step++) {
        cluster_step(&all, 1);
        restepped += scree_domain_stats(all.domain).restepped_count;
        assert_below(cluster_totals(&all, 0).energy, 1.01 * energy);
        grain *grains = cluster_read(&all);
        for (int i = 1; i < LINKS; i++) {
            body_state a = grains[i - 1].state, b = grains[i].state;
            assert_below(b.position.z, 0.35);
            assert_below(
                vector_distance(
                    vector_add(a.position, vector_rotate(a.rotation, (vector){0.5, 0, 0})),
                    vector_add(b.position, vector_rotate(b.rotation, (vector){-0.5, 0, 0}))),
                0.03);
        }
        free(grains);
    }
    assert_above(restepped, 0);
    scree_domain_destroy(all.domain);
}

static void a_long_rod_holds_and_breaks_once(void **state)
{
    (void)state;
    cluster all = cluster_create(scene_weightless_def());
    scree_body_def ball = scene_ball(all.world, 0.1);
    scree_joint_def rod = scree_joint_def_default();
    rod.type = SCREE_JOINT_DISTANCE;
    rod.break_force = 1e4F;
    ball.linear_velocity.z = 20;
    rod.a = cluster_add_together(&all, ball, (vector){-5, 0, 0});
    ball.linear_velocity.z = -20;
    rod.b = cluster_add_together(&all, ball, (vector){5, 0, 0});
    assert_that(rod.a.id == 0 || scree_joint_create(all.world, &rod).id != 0);
    ball.linear_velocity.z = 0;
    cluster_add_markers(&all, ball, 12);
    cluster_step(&all, 60);
    grain *grains = cluster_read(&all);
    assert_near(vector_distance(grains[0].state.position, grains[1].state.position), 10, 0.01);

    scree_body pulled = cluster_find(&all, 0);
    scree_vec3 pull = vector_round(vector_scale(grains[0].state.position, 1e4));
    assert_ok(scree_bodies_apply_forces(all.world, &pulled, pulled.id != 0, &pull, NULL));
    double breaks = 0;
    for (int step = 0; step < 3; step++) {
        cluster_step(&all, 1);
        breaks += cluster_sum((double)scree_world_read_events(all.world, NULL, 0));
    }
    assert_that(breaks == 1 &&
                cluster_sum((double)scree_world_list_joints(all.world, NULL, 0)) == 0);
    free(grains);
    scree_domain_destroy(all.domain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_swings_through_the_borders),
        cmocka_unit_test(a_chain_with_a_heavy_end_gains_no_energy),
        cmocka_unit_test(a_long_chain_holds_as_shots_drive_it_into_a_wall),
        cmocka_unit_test(a_long_rod_holds_and_breaks_once),
    };
    cluster_start();
    return cluster_finish(cmocka_run_group_tests(tests, NULL, NULL));
}
