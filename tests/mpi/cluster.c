#include "mpi/cluster.h"

#include <stdio.h>

#include "support/random.h"
#include "support/specimens.h"

void cluster_start(void)
{
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    setenv("CMOCKA_TEST_ABORT", "1", true);
    if (cluster_rank() > 0 && !freopen("/dev/null", "w", stdout))
        abort();
}

int cluster_finish(int failures)
{
    MPI_Finalize();
    return failures;
}

static int rank_in(MPI_Comm ranks)
{
    int rank;
    MPI_Comm_rank(ranks, &rank);
    return rank;
}

static int size_of(MPI_Comm ranks)
{
    int size;
    MPI_Comm_size(ranks, &size);
    return size;
}

int cluster_rank(void)
{
    return rank_in(MPI_COMM_WORLD);
}

int cluster_size(void)
{
    return size_of(MPI_COMM_WORLD);
}

double cluster_sum(double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return value;
}

double cluster_most(double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

static cluster cluster_of(scree_domain *domain, MPI_Comm ranks, int count)
{
    assert_ok(scree_last_error().status);
    return (cluster){domain, scree_domain_world(domain), ranks, count};
}

cluster cluster_create_on(scree_world_def def, MPI_Comm ranks)
{
    def.runtime.threads = def.runtime.threads > 0 ? def.runtime.threads : 1;
    return cluster_of(scree_domain_create(&def, ranks), ranks, 0);
}

cluster cluster_create(scree_world_def def)
{
    return cluster_create_on(def, MPI_COMM_WORLD);
}

cluster cluster_load(const char *path, int count, MPI_Comm ranks)
{
    return cluster_of(scree_domain_load_file(path, &(scree_runtime){.threads = 1}, ranks), ranks,
                      count);
}

void cluster_step(const cluster *all, int steps)
{
    for (int step = 0; step < steps; step++)
        assert_ok(scree_domain_step(all->domain, (float)TIME_STEP));
}

static scree_body add_on(cluster *all, int rank, scree_body_def def, vector position)
{
    def.user_data = (uint64_t)all->count++;
    return rank == rank_in(all->ranks) ? scene_add(all->world, def, position) : (scree_body){0};
}

scree_body cluster_add(cluster *all, scree_body_def def, vector position)
{
    return add_on(all, all->count % size_of(all->ranks), def, position);
}

scree_body cluster_add_together(cluster *all, scree_body_def def, vector position)
{
    return add_on(all, size_of(all->ranks) - 1, def, position);
}

static scree_body *list_dynamic(const cluster *all, size_t *count)
{
    size_t total = scree_world_list_bodies(all->world, NULL, 0);
    scree_body *bodies = calloc(total + 1, sizeof *bodies);
    assert_that(scree_world_list_bodies(all->world, bodies, total + 1) == total);
    *count = 0;
    for (size_t i = 0; i < total; i++)
        if (scree_body_mass(all->world, bodies[i]) > 0)
            bodies[(*count)++] = bodies[i];
    return bodies;
}

scree_body cluster_find(const cluster *all, uint64_t user_data)
{
    size_t count;
    scree_body *bodies = list_dynamic(all, &count);
    scree_body found = {0};
    for (size_t i = 0; i < count; i++)
        found = scree_body_user_data(all->world, bodies[i]) == user_data ? bodies[i] : found;
    free(bodies);
    return found;
}

static grain read_grain(const cluster *all, scree_body body, scree_load load)
{
    scree_mass_properties mass = scree_body_mass_properties(all->world, body);
    body_state state = scene_read(all->world, body);
    state.position =
        vector_add(state.position, vector_rotate(state.rotation, vector_from(mass.centre)));
    vector spin = vector_unrotate(mass.axes, vector_unrotate(state.rotation, state.spin));
    vector squares = {spin.x * spin.x, spin.y * spin.y, spin.z * spin.z};
    double twice =
        mass.mass * state.speed * state.speed + vector_dot(vector_from(mass.inertia), squares);
    return (grain){state, mass.mass, twice / 2, load, rank_in(all->ranks)};
}

grain *cluster_read(const cluster *all)
{
    size_t count;
    scree_body *bodies = list_dynamic(all, &count);
    scree_load *loads = calloc(count + 1, sizeof *loads);
    grain *grains = calloc((size_t)all->count + 1, sizeof *grains);
    int *seen = calloc((size_t)all->count + 1, sizeof *seen);
    assert_ok(scree_bodies_read_loads(all->world, bodies, count, loads));
    for (size_t i = 0; i < count; i++) {
        uint64_t number = scree_body_user_data(all->world, bodies[i]);
        assert_that(number < (uint64_t)all->count);
        grains[number] = read_grain(all, bodies[i], loads[i]);
        seen[number]++;
    }
    MPI_Allreduce(MPI_IN_PLACE, seen, all->count, MPI_INT, MPI_SUM, all->ranks);
    MPI_Allreduce(MPI_IN_PLACE, grains, all->count * (int)(sizeof *grains / sizeof(uint64_t)),
                  MPI_UINT64_T, MPI_BOR, all->ranks);
    for (int i = 0; i < all->count; i++)
        assert_between(seen[i], 1, 1);
    free(seen);
    free(loads);
    free(bodies);
    return grains;
}

totals cluster_totals(const cluster *all, double gravity)
{
    grain *grains = cluster_read(all);
    totals sum = {0};
    for (const grain *one = grains; one < grains + all->count; one++) {
        sum.momentum = vector_add(sum.momentum, vector_scale(one->state.velocity, one->mass));
        sum.mass += one->mass;
        sum.kinetic_energy += one->kinetic_energy;
        sum.mean_height += one->mass * one->state.position.y;
        sum.agitation += one->mass * one->state.speed;
    }
    free(grains);
    sum.energy = sum.kinetic_energy + gravity * sum.mean_height;
    sum.mean_height /= sum.mass;
    return sum;
}

uint64_t cluster_hash(const cluster *all)
{
    uint64_t hash = scree_world_hash(all->world) * (2 * (uint64_t)rank_in(all->ranks) + 1);
    MPI_Allreduce(MPI_IN_PLACE, &hash, 1, MPI_UINT64_T, MPI_SUM, all->ranks);
    return hash;
}

void cluster_add_mixture(cluster *all, scree_body_def like, const int counts[3], double size,
                         vector middle, double speed)
{
    const specimen *kinds[] = {&sphere_specimen,   &box_specimen,  &capsule_specimen,
                               &cylinder_specimen, &hull_specimen, &compound_specimen};
    scree_shape shapes[6];
    for (int i = 0; i < 6; i++)
        shapes[i] = kinds[i]->create(all->world);
    test_random random = {1};
    for (int i = 0; i < counts[0] * counts[1] * counts[2]; i++) {
        const int cell[] = {i % counts[0], i / counts[0] % counts[1], i / counts[0] / counts[1]};
        vector place = {cell[0] - (counts[0] - 1) / 2.0, cell[1] - (counts[1] - 1) / 2.0,
                        cell[2] - (counts[2] - 1) / 2.0};
        place = vector_add(vector_scale(place, 1.1), vector_from(random_in_cube(&random, 0.04F)));
        like.shape = shapes[random_index(&random, 6)];
        like.scale = (float)size;
        like.rotation = random_rotation(&random);
        like.linear_velocity = random_in_cube(&random, (float)speed);
        cluster_add(all, like, vector_add(middle, vector_scale(place, size)));
    }
}

void cluster_add_markers(cluster *all, scree_body_def ball, double length)
{
    for (int i = 0; i < 32; i++)
        cluster_add(all, ball, (vector){length * (i / 31.0 - 0.5), 1 + 0.001 * i, 0});
}
