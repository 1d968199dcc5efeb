/* The physics of one machine holds across borders. The bounds on energy are
 * those of tests/laws. */
#include "mpi/cluster.h"
#include "support/random.h"

static scree_world_def periodic_def(double half)
{
    scree_world_def def = scene_weightless_def();
    def.periodic[0] = def.periodic[1] = def.periodic[2] = true;
    def.cell = (scree_aabb){{-half, -half, -half}, {half, half, half}};
    return def;
}

static scree_body add_floor(const cluster *all)
{
    return scene_add_static(all->world, scene_body(scree_shape_create_plane(all->world)),
                            (vector){0, 0, 0});
}

static int count_migrants(const cluster *all, const grain *before, const grain *after)
{
    int count = 0;
    for (int i = 0; i < all->count; i++)
        count += before[i].rank != after[i].rank;
    return count;
}

static void every_shape_and_material_keeps_momentum_in_a_periodic_cell(void **state)
{
    (void)state;
    const scree_material materials[] = {
        {1000, 0.5F, .restitution = 0.5F, .rolling_resistance = 0.1F},
        {1000, 0.5F, .youngs_modulus = 1e6F, .cohesion = 50, .cohesion_range = 0.01F}};
    for (int i = 0; i < 2; i++) {
        test_context("material %d", i);
        cluster all = cluster_create(periodic_def(1.65));
        scree_body_def like = scree_body_def_default();
        like.material = materials[i];
        cluster_add_mixture(&all, like, (int[]){6, 6, 6}, 0.5, (vector){0, 0, 0}, 6);
        totals first = cluster_totals(&all, 0);
        cluster_step(&all, 1);
        grain *before = cluster_read(&all);
        cluster_step(&all, 50);
        grain *after = cluster_read(&all);
        totals last = cluster_totals(&all, 0);
        assert_below(vector_distance(last.momentum, first.momentum), 1e-5 * first.agitation);
        assert_below(last.energy, 0.5 * first.energy);
        assert_that(cluster_size() == 1 || count_migrants(&all, before, after) > 0);
        free(before);
        free(after);
        scree_domain_destroy(all.domain);
    }
}

static void an_elastic_gas_keeps_its_energy(void **state)
{
    (void)state;
    scree_world_def def = periodic_def(4);
    def.restitution_threshold = 0;
    cluster all = cluster_create(def);
    scree_body_def ball = scene_ball(all.world, 0.25);
    ball.material.friction = 0;
    ball.material.restitution = 1;
    test_random random = {2};
    for (int i = 0; i < 512; i++) {
        ball.linear_velocity = random_in_cube(&random, 3);
        cluster_add(&all, ball, (vector){i % 8 - 3.5, (i >> 3 & 7) - 3.5, (i >> 6) - 3.5});
    }
    totals first = cluster_totals(&all, 0);
    cluster_step(&all, 2 * STEPS_PER_SECOND);
    totals last = cluster_totals(&all, 0);
    assert_near(last.energy / first.energy, 1, 0.01);
    assert_below(vector_distance(last.momentum, first.momentum), 1e-5 * first.agitation);
    scree_domain_destroy(all.domain);
}

/* It fills a sixth of a small cell, so that most bodies are touched by several ranks. */
static cluster create_dense_gas(bool of_cubes)
{
    scree_world_def def = periodic_def(1.5);
    def.restitution_threshold = 0;
    cluster all = cluster_create(def);
    scree_body_def body = of_cubes ? scene_cube(all.world, 0.137) : scene_ball(all.world, 0.17);
    body.material.friction = 0;
    body.material.restitution = 1;
    body.contact_events = true;
    test_random random = {4};
    for (int i = 0; i < 216; i++) {
        const int cell[] = {i % 6, i / 6 % 6, i / 36};
        body.linear_velocity = random_in_cube(&random, 3);
        cluster_add(&all, body,
                    vector_scale((vector){cell[0] - 2.5, cell[1] - 2.5, cell[2] - 2.5}, 0.5));
    }
    return all;
}

static void a_dense_gas_keeps_its_energy_at_the_edges_of_regions(void **state)
{
    (void)state;
    for (int of_cubes = 0; of_cubes < 2; of_cubes++) {
        test_context(of_cubes ? "cubes" : "balls");
        cluster all = create_dense_gas(of_cubes);
        totals first = cluster_totals(&all, 0);
        cluster_step(&all, STEPS_PER_SECOND / 2);
        totals last = cluster_totals(&all, 0);
        assert_near(last.energy / first.energy, 1, 0.001);
        assert_below(vector_distance(last.momentum, first.momentum), 1e-5 * first.agitation);
        scree_domain_destroy(all.domain);
    }
}

/* A body's load is the mean over its slices, on whichever ranks they had its contacts. */
static void bodies_that_are_stepped_again_have_their_whole_loads(void **state)
{
    (void)state;
    cluster all = create_dense_gas(true);
    size_t restepped = 0;
    grain *before = cluster_read(&all);
    for (int step = 0; step < 20; step++) {
        cluster_step(&all, 1);
        restepped += scree_domain_stats(all.domain).restepped_count;
        grain *after = cluster_read(&all);
        for (int i = 0; i < all.count; i++) {
            test_context("step %d, body %d", step, i);
            vector gain = vector_scale(vector_from(after[i].load.force), TIME_STEP / after[i].mass);
            assert_below(vector_distance(vector_add(before[i].state.velocity, gain),
                                         after[i].state.velocity),
                         1e-3);
        }
        free(before);
        before = after;
    }
    assert_above(restepped, 0);
    free(before);
    scree_domain_destroy(all.domain);
}

static void an_end_names_the_bodies_as_its_begin_did(void **state)
{
    (void)state;
    cluster all = create_dense_gas(false);
    int count = all.count;
    int *open = calloc((size_t)count * (size_t)count, sizeof *open); /* by a and b */
    int ends = 0;
    for (int step = 0; step < 20; step++) {
        cluster_step(&all, 1);
        scree_event events[512];
        size_t event_count = scree_world_read_events(all.world, events, 512);
        assert_below(event_count, 512);
        for (const scree_event *one = events; one < events + event_count; one++) {
            uint64_t a = scree_body_user_data(all.world, one->a);
            uint64_t b = scree_body_user_data(all.world, one->b);
            open[a * (uint64_t)count + b] += one->type == SCREE_CONTACT_BEGIN ? 1 : -1;
            ends += one->type == SCREE_CONTACT_END;
            if (one->type == SCREE_CONTACT_BEGIN && scree_body_exists(all.world, one->a)) {
                vector out = vector_add(one->point,
                                        vector_scale(scene_read(all.world, one->a).position, -1));
                assert_that(vector_length(out) > 1 ||
                            vector_dot(out, vector_from(one->normal)) > 0);
            }
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, open, count * count, MPI_INT, MPI_SUM, all.ranks);
    for (int i = 0; i < count * count; i++)
        assert_between(open[i], 0, 1);
    assert_above(cluster_sum(ends), 100);
    free(open);
    scree_domain_destroy(all.domain);
}

/* ---- A heap ---------------------------------------------------------------------------------- */

#define RADIUS 0.25

/* A column in one corner of a bin, which slumps across it. */
static scree_body build_heap(cluster *all)
{
    scree_body floor = add_floor(all);
    scree_body_def wall = scene_body(scree_shape_create_plane(all->world));
    wall.material.friction = 0;
    for (int side = 0; side < 4; side++) {
        vector inward = {(side == 0) - (side == 1), 0, (side == 2) - (side == 3)};
        wall.rotation = rotation_about(vector_cross((vector){0, 1, 0}, inward), 90 * DEGREE);
        scene_add_static(all->world, wall, vector_scale(inward, -3.5));
    }
    scree_body_def ball = scene_ball(all->world, RADIUS);
    ball.material.rolling_resistance = 0.05F;
    test_random random = {3};
    for (int i = 0; i < 1600; i++) {
        const int cell[] = {i % 10, i / 100, i / 10 % 10};
        vector place = {0.55 * cell[0] - 3.2, 0.55 * cell[1] + 0.3, 0.55 * cell[2] - 3.2};
        ball.scale = random_uniform(&random, 0.85F, 1);
        cluster_add(all, ball, vector_add(place, vector_from(random_in_cube(&random, 0.02F))));
    }
    return floor;
}

/* The mean overlap of the loaded contacts between ranks, over that of the others. */
static double border_overlap_ratio(const cluster *all)
{
    size_t count = scree_world_read_contacts(all->world, NULL, 0);
    scree_contact *contacts = calloc(count + 1, sizeof *contacts);
    scree_world_read_contacts(all->world, contacts, count);
    double sums[2] = {0};
    double counts[2] = {0};
    for (const scree_contact *one = contacts; one < contacts + count; one++) {
        bool crosses =
            !scree_body_exists(all->world, one->a) || !scree_body_exists(all->world, one->b);
        if ((crosses || scree_body_mass(all->world, one->a) > 0) &&
            vector_length(vector_from(one->force)) > 0) {
            sums[crosses] -= one->separation;
            counts[crosses]++;
        }
    }
    free(contacts);
    double inside = cluster_sum(sums[0]) / cluster_sum(counts[0]);
    return cluster_sum(sums[1]) / cluster_sum(counts[1]) / inside;
}

static void a_heap_settles_as_on_one_machine(void **state)
{
    (void)state;
    enum { STEPS = 5 * STEPS_PER_SECOND };
    double height = 0;
    if (cluster_rank() == 0) {
        cluster alone = cluster_create_on(scene_def(), MPI_COMM_SELF);
        build_heap(&alone);
        cluster_step(&alone, STEPS);
        height = cluster_totals(&alone, GRAVITY).mean_height;
        scree_domain_destroy(alone.domain);
    }
    height = cluster_sum(height);

    cluster all = cluster_create(scene_def());
    scree_body floor = build_heap(&all);
    totals first = cluster_totals(&all, GRAVITY);
    for (int step = 0; step < STEPS; step += 20) {
        cluster_step(&all, 20);
        assert_below(cluster_totals(&all, GRAVITY).energy, 1.01 * first.energy);
    }
    totals last = cluster_totals(&all, GRAVITY);
    assert_near(last.mean_height / height, 1, 0.02);
    assert_near(scree_domain_load_on(all.domain, floor).force.y / (last.mass * GRAVITY), -1, 0.01);
    scree_stats stats = scree_domain_stats(all.domain);
    assert_that(stats.body_count == (size_t)all.count + 5 &&
                stats.awake_count == (size_t)all.count);
    assert_below(stats.max_overlap, 0.1);
    assert_below(scree_domain_traffic(all.domain).owned_count, 1.15 * all.count / cluster_size());
    if (cluster_size() > 1)
        assert_below(border_overlap_ratio(&all), 1.5);

    /* Whichever ranks have solved its contacts, each grain's load is all of them. */
    grain *before = cluster_read(&all);
    cluster_step(&all, 1);
    grain *after = cluster_read(&all);
    for (int i = 0; i < all.count; i++) {
        double gain = (after[i].state.velocity.y - before[i].state.velocity.y) / TIME_STEP;
        assert_near(after[i].load.force.y / after[i].mass, GRAVITY + gain, 0.01 * GRAVITY);
    }
    free(before);
    free(after);
    scree_domain_destroy(all.domain);
}

static void a_tray_that_spans_the_ranks_carries_its_load(void **state)
{
    (void)state;
    cluster all = cluster_create(scene_def());
    scree_body floor = add_floor(&all);
    cluster_add(&all, scene_box(all.world, (vector){6, 0.25, 6}), (vector){0, 0.25, 0});
    scree_body_def ball = scene_ball(all.world, RADIUS);
    for (int row = 0; row < 20; row++)
        for (int column = 0; column < 20; column++)
            cluster_add(&all, ball, (vector){0.55 * column - 5.2, 1, 0.55 * row - 5.2});
    cluster_step(&all, STEPS_PER_SECOND);
    double mass = cluster_totals(&all, GRAVITY).mass;
    assert_near(scree_domain_load_on(all.domain, floor).force.y / (mass * GRAVITY), -1, 0.01);
    grain *grains = cluster_read(&all);
    assert_that(grains[0].load.contact_count == 401);
    assert_near(grains[0].load.force.y / (grains[0].mass * GRAVITY), 1, 0.01);
    for (int i = 1; i < all.count; i++)
        assert_near(grains[i].state.position.y, 0.5 + RADIUS, 2 * TOLERANCE * 0.5);
    free(grains);
    scree_domain_destroy(all.domain);
}

/* ---- What moves with a body ------------------------------------------------------------------ */

enum { STACKS = 8, TALL = 3, RIDERS = STACKS * TALL, EVENT_TYPES = SCREE_BODY_FROZEN + 1 };

static void count_events(const cluster *all, double counts[EVENT_TYPES])
{
    scree_event events[4 * RIDERS];
    size_t count = scree_world_read_events(all->world, events, 4 * RIDERS);
    assert_below(count, 4 * RIDERS);
    for (size_t i = 0; i < count; i++) {
        counts[events[i].type]++;
        (void)scree_body_user_data(all->world, events[i].a);
        assert_ok(scree_last_error().status);
    }
}

/* Stacks ride a belt round a periodic cell, through every border and one sensor. A contact that
 * lost its load on the way would let its stack drop for a step. */
static void stacks_keep_their_loads_and_touches_as_they_cross(void **state)
{
    (void)state;
    scree_world_def def = scene_def();
    def.periodic[0] = true;
    def.cell = (scree_aabb){{0, 0, 0}, {2 * STACKS, 0, 0}};
    cluster all = cluster_create(def);
    scree_body_def belt = scene_body(scree_shape_create_plane(all.world));
    belt.surface_velocity.x = 8;
    scene_add_static(all.world, belt, (vector){0, 0, 0});
    scree_body_def gate = scene_box(all.world, (vector){0.3, 4, 1});
    gate.sensor = true;
    scene_add_static(all.world, gate, (vector){STACKS, 0, 0});
    scree_body_def cube = scene_cube(all.world, 0.5);
    cube.contact_events = true;
    cube.linear_velocity.x = 8;
    for (int stack = 0; stack < STACKS; stack++)
        for (int level = 0; level < TALL; level++)
            cluster_add(&all, cube, (vector){2 * stack + 1 + 0.1 * (level % 2), level + 0.5, 0});

    double counts[EVENT_TYPES] = {0};
    for (int step = 0; step < 2 * STEPS_PER_SECOND; step++) {
        cluster_step(&all, 1);
        count_events(&all, counts);
        grain *grains = cluster_read(&all);
        for (int i = 0; step >= STEPS_PER_SECOND / 2 && i < RIDERS; i++) {
            test_context("step %d, body %d", step, i);
            assert_near(grains[i].load.force.y / (grains[i].mass * GRAVITY), 1, 0.02);
        }
        free(grains);
    }
    assert_between(cluster_sum(counts[SCREE_CONTACT_BEGIN]), RIDERS, RIDERS);
    assert_between(cluster_sum(counts[SCREE_CONTACT_END]), 0, 0);
    assert_between(cluster_sum(counts[SCREE_SENSOR_ENTER]), RIDERS, RIDERS);
    assert_between(cluster_sum(counts[SCREE_SENSOR_EXIT]), RIDERS, RIDERS);
    scree_domain_destroy(all.domain);
}

static void a_change_to_a_body_reaches_its_ghosts(void **state)
{
    (void)state;
    cluster all = cluster_create(scene_weightless_def());
    scree_body_def ball = scene_ball(all.world, 0.45);
    ball.linear_damping = 2;
    for (int i = 0; i < 16; i++)
        cluster_add(&all, ball, (vector){i, 0, 0});
    cluster_step(&all, 2);
    for (int i = 0; i < 16; i++) {
        scree_body body = cluster_find(&all, (uint64_t)i);
        assert_ok(scree_bodies_read_defs(all.world, &body, body.id != 0, &ball));
        ball.scale = 0.51F / 0.45F;
        assert_ok(scree_bodies_update(all.world, &body, body.id != 0, &ball));
    }
    cluster_step(&all, 40);
    grain *grains = cluster_read(&all);
    for (int i = 1; i < 16; i++)
        assert_above(grains[i].state.position.x - grains[i - 1].state.position.x, 1.01);
    free(grains);
    scree_domain_destroy(all.domain);
}

static void what_lies_away_from_borders_sleeps_until_it_is_hit(void **state)
{
    (void)state;
    cluster all = cluster_create(scree_world_def_default());
    add_floor(&all);
    scree_body_def cube = scene_cube(all.world, 0.5);
    for (int i = 0; i < 32; i++)
        cluster_add(&all, cube, (vector){10 * i, 0.5, 0});
    cluster_step(&all, STEPS_PER_SECOND);
    assert_that(scree_domain_stats(all.domain).awake_count == 0);

    scree_body_def ball = scene_ball(all.world, 0.4);
    ball.linear_velocity.x = 600;
    ball.gravity_scale = 0;
    cluster_add(&all, ball, (vector){151, 0.5, 0});
    cluster_step(&all, 1);
    grain *grains = cluster_read(&all);
    assert_above(grains[16].state.velocity.x, 100);
    free(grains);
    scree_domain_destroy(all.domain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_and_material_keeps_momentum_in_a_periodic_cell),
        cmocka_unit_test(an_elastic_gas_keeps_its_energy),
        cmocka_unit_test(a_dense_gas_keeps_its_energy_at_the_edges_of_regions),
        cmocka_unit_test(bodies_that_are_stepped_again_have_their_whole_loads),
        cmocka_unit_test(an_end_names_the_bodies_as_its_begin_did),
        cmocka_unit_test(a_heap_settles_as_on_one_machine),
        cmocka_unit_test(a_tray_that_spans_the_ranks_carries_its_load),
        cmocka_unit_test(stacks_keep_their_loads_and_touches_as_they_cross),
        cmocka_unit_test(a_change_to_a_body_reaches_its_ghosts),
        cmocka_unit_test(what_lies_away_from_borders_sleeps_until_it_is_hit),
    };
    cluster_start();
    return cluster_finish(cmocka_run_group_tests(tests, NULL, NULL));
}
