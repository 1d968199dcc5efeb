/* A column of grains slumps into a heap, across the ranks of an MPI job. Shows <scree/mpi.h>. */
#include "support/sample.h"
#include "support/vtk.h"

#include <scree/mpi.h>

#include <inttypes.h>
#include <unistd.h>

#define DT (1.0F / 60)
#define RADIUS 0.25F /* m, at most */
#define SPACING 0.56 /* m between grains */

enum { DEFAULT_STEPS = 300, FRAMES = 50, GRAINS_PER_CALL = 4096 };

typedef struct job {
    int rank, ranks;
    shared_options options;
    const char *checkpoint;
    int checkpoint_every;
    scree_domain *domain;
    scree_world *world;
} job;

/* A collective call fails alike on every rank, so one of them says why. */
static void check_together(const job *run)
{
    if (scree_last_error().status != SCREE_OK) {
        if (run->rank == 0) {
            fprintf(stderr, "heap: %s\n", scree_last_error().message);
        }
        MPI_Finalize();
        exit(EXIT_FAILURE);
    }
}

/* It follows from its number alone, so the column is the same on any count of ranks. */
static scree_body_def grain(scree_shape ball, int64_t number, int64_t side, int64_t layers)
{
    uint64_t seed = (uint64_t)number * 0x2545f4914f6cdd1d;
    int64_t layer = number % layers;
    int64_t row = number / layers % side;
    int64_t column = number / layers / side;
    double corner = (layer % 2 ? 0.2 : -0.2) - (double)(side - 1) / 2;
    scree_body_def def = scree_body_def_default();
    def.shape = ball;
    def.scale = random_between(&seed, 0.75F, 1);
    def.position.x = SPACING * (corner + (double)column + random_between(&seed, -0.05F, 0.05F));
    def.position.y = SPACING * ((double)layer + 0.5);
    def.position.z = SPACING * (corner + (double)row + random_between(&seed, -0.05F, 0.05F));
    def.material.friction = 0.7F;
    def.material.rolling_resistance = 0.3F; /* without it, balls roll away and never heap */
    def.user_data = (uint64_t)number;
    return def;
}

/* Every rank makes the ground and the shape, and each a slab of the grains. */
static void build(const job *run)
{
    add_ground(run->world, (scree_material){.density = 1, .friction = 1});
    scree_shape ball = scree_shape_create_sphere(run->world, RADIUS);
    int64_t count = run->options.bodies;
    int64_t side = (int64_t)ceil(cbrt((double)count));
    int64_t layers = (count + side * side - 1) / (side * side);
    int64_t end = count * (run->rank + 1) / run->ranks;
    scree_body_def *defs = allocate(GRAINS_PER_CALL, sizeof *defs);
    for (int64_t next = count * run->rank / run->ranks; next < end;) {
        size_t ready = 0;
        while (ready < GRAINS_PER_CALL && next < end) {
            defs[ready++] = grain(ball, next++, side, layers);
        }
        scree_bodies_create(run->world, defs, ready, NULL);
        check_last_call();
    }
    free(defs);
}

static void open_domain(job *run)
{
    scree_world_def def = scree_world_def_default();
    def.runtime.threads = run->options.threads > 0 ? run->options.threads : 1;
    int resumes = run->checkpoint && access(run->checkpoint, F_OK) == 0;
    MPI_Bcast(&resumes, 1, MPI_INT, 0, MPI_COMM_WORLD);
    run->domain = resumes ? scree_domain_load_file(run->checkpoint, &def.runtime, MPI_COMM_WORLD)
                          : scree_domain_create(&def, MPI_COMM_WORLD);
    check_together(run);
    run->world = scree_domain_world(run->domain);
    if (!resumes) {
        build(run);
    }
    size_t count = scree_domain_stats(run->domain).body_count - 1;
    if (run->rank == 0) {
        printf("%s %zu grains on %d rank%s, from %.2f s on.\n", resumes ? "Resuming" : "Dropping",
               count, run->ranks, run->ranks == 1 ? "" : "s", scree_world_time(run->world));
        fflush(stdout);
    }
}

static void simulate(const job *run)
{
    const shared_options *options = &run->options;
    int steps = options->steps > 0 ? options->steps : DEFAULT_STEPS;
    int frame_every = options->vtk_every > 0 ? options->vtk_every : (steps + FRAMES - 1) / FRAMES;
    vtk_series *series =
        options->vtk ? vtk_open_part(options->vtk, "heap", run->rank, run->ranks) : NULL;
    for (long step = lround(scree_world_time(run->world) / DT);; step++) {
        if (series && (step % frame_every == 0 || step >= steps)) {
            vtk_write_frame(series, run->world);
        }
        if (step >= steps) {
            break;
        }
        scree_domain_step(run->domain, DT);
        check_together(run);
        if (run->checkpoint && (step + 1) % run->checkpoint_every == 0) {
            scree_domain_save_file(run->domain, run->checkpoint);
            check_together(run);
        }
    }
    if (series) {
        vtk_close(series);
    }
}

static void report(const job *run)
{
    size_t count = scree_world_list_bodies(run->world, NULL, 0);
    scree_body *bodies = allocate(count, sizeof *bodies);
    scree_world_list_bodies(run->world, bodies, count);
    scree_body ground = {0};
    double weight = 0;
    double height = 0;
    for (size_t i = 0; i < count; i++) {
        float mass = scree_body_mass(run->world, bodies[i]);
        ground = mass == 0 ? bodies[i] : ground;
        weight -= (double)mass * scree_world_def_default().gravity.y;
        height = fmax(height, scree_body_pose(run->world, bodies[i]).position.y);
    }
    free(bodies);
    uint64_t hash = scree_world_hash(run->world);
    MPI_Allreduce(MPI_IN_PLACE, &weight, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &height, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &hash, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    scree_load load = scree_domain_load_on(run->domain, ground);
    check_together(run);
    size_t grains = scree_domain_stats(run->domain).body_count - 1;
    scree_traffic traffic = scree_domain_traffic(run->domain);
    if (run->rank == 0) {
        printf("After %.2f s the heap of %zu grains is %.2f m high, and its hash is %016" PRIx64
               ".\n",
               scree_world_time(run->world), grains, height, hash);
        printf("The ground bears %.1f%% of its weight.\n", -100 * load.force.y / weight);
        printf("The busiest rank has %.0f%% of the mean count, and sent %zu messages of %.0f kB in "
               "all in the last step.\n",
               100.0 * (double)traffic.owned_count * run->ranks / (double)grains,
               traffic.message_count, (double)traffic.byte_count / 1000);
    }
}

static void read_options(job *run, int argc, char **argv)
{
    const sample_option own[] = {{"checkpoint", "FILE",
                                  "Save here as it runs, and resume from here if it exists",
                                  .text = &run->checkpoint},
                                 {"checkpoint-every", "N", "Steps between saves (default: 60)",
                                  .count = &run->checkpoint_every, 1, 1000000000},
                                 {0}};
    const sample_def def = {"A column of grains slumps into a heap, across MPI ranks. Each has one "
                            "thread, unless --threads says more. `samples/run heap --ranks N` "
                            "starts N on this machine (default: 2).",
                            .bodies = 30000,
                            1,
                            2000000000,
                            DEFAULT_STEPS,
                            own};
    run->options = parse_options(argc, argv, &def);
    if (run->options.view || run->options.png) {
        fail("--view and --png need all the bodies, and a rank has only its own: use --vtk");
    }
}

int main(int argc, char **argv)
{
    job run = {.checkpoint_every = 60};
    read_options(&run, argc, argv);
    int threading;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &run.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &run.ranks);
    open_domain(&run);
    simulate(&run);
    report(&run);
    scree_domain_destroy(run.domain);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
