#include "mpi/host.h"

#include <scree/mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "laws/measure.h"

/* What a body's owner tells the others. It is zero on those. */
typedef struct sighting {
    scree_pose pose;
    scree_vec3 velocity, spin;
    uint32_t owner_count, is_awake;
} sighting;

/* Bodies are numbered by their user_data: first the trial's dynamic ones, and then the scenery. */
typedef struct hosting {
    scree_domain *domain;
    scree_world *world;
    int rank, size;
    size_t count;
    scree_body *mirrored; /* by number, in the trial's world */
    scree_body *scenery;  /* by number, in this rank's */
    scree_body *listed;
    sighting *sightings;
    int still_steps[TRIAL_MAX_BODIES];
    scree_stats stats;
} hosting;

static void *allocate(size_t count, size_t size)
{
    void *items = calloc(count + 1, size);
    if (!items)
        abort();
    return items;
}

static void number_bodies(hosting *host, const trial *scene)
{
    scree_world_list_bodies(scene->world, host->listed, host->count);
    size_t next = (size_t)scene->body_count;
    for (size_t i = 0; i < host->count; i++) {
        int index = trial_index_of(scene, host->listed[i]);
        scree_body_def def;
        scree_bodies_read_defs(scene->world, &host->listed[i], 1, &def);
        def.user_data = index < 0 ? next++ : (size_t)index;
        scree_bodies_update(scene->world, &host->listed[i], 1, &def);
        host->mirrored[def.user_data] = host->listed[i];
    }
}

/* The scene goes to the ranks as a snapshot. */
static scree_status open_scene(trial *scene)
{
    hosting *host = scene->hosting = allocate(1, sizeof *host);
    MPI_Comm_rank(MPI_COMM_WORLD, &host->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &host->size);
    host->count = scree_world_list_bodies(scene->world, NULL, 0);
    host->mirrored = allocate(host->count, sizeof *host->mirrored);
    host->scenery = allocate(host->count, sizeof *host->scenery);
    host->listed = allocate(host->count, sizeof *host->listed);
    host->sightings = allocate(host->count, sizeof *host->sightings);
    number_bodies(host, scene);

    char path[] = P_tmpdir "/scree-laws-XXXXXX";
    if (host->rank == 0 &&
        (close(mkstemp(path)) != 0 || scree_world_save_file(scene->world, path) != SCREE_OK))
        abort();
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
    host->domain = scree_domain_load_file(path, &(scree_runtime){.threads = 1}, MPI_COMM_WORLD);
    if (host->rank == 0)
        remove(path);
    if (!host->domain)
        return scree_last_error().status;
    host->world = scree_domain_world(host->domain);
    for (size_t i = scree_world_list_bodies(host->world, host->listed, host->count); i-- > 0;)
        host->scenery[scree_body_user_data(host->world, host->listed[i])] = host->listed[i];
    return SCREE_OK;
}

static void close_scene(trial *scene)
{
    hosting *host = scene->hosting;
    scree_domain_destroy(host->domain);
    free(host->mirrored);
    free(host->scenery);
    free(host->listed);
    free(host->sightings);
    free(host);
}

static size_t number_of(const hosting *host, scree_body mirrored)
{
    size_t number = host->count - 1;
    while (host->mirrored[number].id != mirrored.id)
        number--;
    return number;
}

static void gather_sightings(hosting *host, const trial *scene)
{
    const scree_world *world = host->world;
    size_t count = scree_world_list_bodies(world, host->listed, host->count);
    memset(host->sightings, 0, host->count * sizeof *host->sightings);
    for (const scree_body *body = host->listed; body < host->listed + count; body++) {
        uint64_t number = scree_body_user_data(world, *body);
        if (number < (uint64_t)scene->body_count || host->rank == 0)
            host->sightings[number] = (sighting){
                scree_body_pose(world, *body), scree_body_linear_velocity(world, *body),
                scree_body_angular_velocity(world, *body), 1, scree_body_is_awake(world, *body)};
    }
    /* Whole words and zeros add up to the same bits. */
    MPI_Allreduce(MPI_IN_PLACE, host->sightings,
                  (int)(host->count * sizeof(sighting) / sizeof(uint32_t)), MPI_UINT32_T, MPI_SUM,
                  MPI_COMM_WORLD);
}

static void mirror(const hosting *host, trial *scene, size_t number)
{
    const sighting *seen = &host->sightings[number];
    scree_body_set_pose(scene->world, host->mirrored[number], seen->pose);
    scree_body_set_velocity(scene->world, host->mirrored[number], seen->velocity, seen->spin);
}

/* m: the furthest that any of a body's points can have moved. */
static double travel_between(body_state before, body_state after, double reach)
{
    const vector axes[] = {X_AXIS, Y_AXIS, Z_AXIS};
    double squares = 0;
    for (int i = 0; i < 3; i++)
        squares += pow(vector_distance(vector_rotate(before.rotation, axes[i]),
                                       vector_rotate(after.rotation, axes[i])),
                       2);
    return vector_distance(before.centre, after.centre) + reach * sqrt(squares / 2);
}

/* Brings the trial's copy of a dynamic body up to date. Returns whether it counts as awake. */
static bool follow(hosting *host, trial *scene, int index)
{
    body_state before = trial_state(scene, index);
    mirror(host, scene, (size_t)index);
    double reach = scene->bodies[index].solid.reach;
    double dt = scene->dt / scene->options.divisions;
    bool is_still = travel_between(before, trial_state(scene, index), reach) <
                    fmin(0.016 * sqrt(GRAVITY * reach) * dt, reach / 600);
    int *steps = &host->still_steps[index];
    *steps = is_still ? *steps + 1 : 0;
    bool has_waited = *steps >= 8 && *steps * dt >= 2.2 * sqrt(reach / GRAVITY);
    return host->sightings[index].is_awake && !(has_waited && host->size > 1);
}

static scree_status step_scene(trial *scene, float dt)
{
    scree_status status = scene->hosting ? SCREE_OK : open_scene(scene);
    hosting *host = scene->hosting;
    scree_body shaken = scene->shaker.handle;
    if (status == SCREE_OK && shaken.id)
        status = scree_body_set_velocity(host->world, host->scenery[number_of(host, shaken)],
                                         scree_body_linear_velocity(scene->world, shaken),
                                         scree_body_angular_velocity(scene->world, shaken));
    status = status == SCREE_OK ? scree_domain_step(host->domain, dt) : status;
    if (status != SCREE_OK)
        return status;
    gather_sightings(host, scene);
    host->stats = scree_domain_stats(host->domain);
    host->stats.awake_count = 0;
    for (int i = 0; i < scene->body_count; i++) {
        if (host->sightings[i].owner_count == 1)
            host->stats.awake_count += follow(host, scene, i);
        else
            snprintf(scene->result->error, sizeof scene->result->error, "body %d has %u owners", i,
                     host->sightings[i].owner_count);
    }
    if (shaken.id)
        mirror(host, scene, number_of(host, shaken));
    return SCREE_OK;
}

static scree_stats read_stats(const trial *scene)
{
    return ((const hosting *)scene->hosting)->stats;
}

static scree_contact find_deepest(const trial *scene)
{
    const hosting *host = scene->hosting;
    scree_contact deepest = measure_deepest_contact(host->world);
    if (deepest.separation < 0) {
        deepest.a = host->mirrored[scree_body_user_data(host->world, deepest.a)];
        deepest.b = host->mirrored[scree_body_user_data(host->world, deepest.b)];
    }
    struct {
        float separation;
        int rank;
    } least = {deepest.separation, host->rank};
    MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_FLOAT_INT, MPI_MINLOC, MPI_COMM_WORLD);
    MPI_Bcast(&deepest, sizeof deepest, MPI_BYTE, least.rank, MPI_COMM_WORLD);
    return deepest;
}

static scree_load read_load(const trial *scene, scree_body body)
{
    const hosting *host = scene->hosting;
    return scree_domain_load_on(host->domain, host->scenery[number_of(host, body)]);
}

const trial_host host_of_ranks = {step_scene, close_scene, read_stats, find_deepest, read_load};
