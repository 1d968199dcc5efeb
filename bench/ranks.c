/* The program behind --ranks: times a scene on every rank of an MPI job, beside one rank alone. */
#include "commit.h"
#include "modes/modes.h"

#include <scree/mpi.h>

#include <math.h>
#include <stdlib.h>
#include <time.h>

/* On two ranks of one thread, for this many balls. */
enum { JUDGED_BODIES = 200000 };
#define LEAST_SPEEDUP 1.6
#define MOST_MEMORY_OVER_SHARE 1.3
#define MOST_COUNT_OVER_MEAN 1.15

/* A world without ranks, a domain of one rank, and one of all. */
typedef enum layout { WHOLE, ONE_RANK, ALL_RANKS, LAYOUTS } layout;

typedef struct outcome {
    double step_ms, ghosts, neighbours, messages, bytes, rounds, collectives; /* means a step */
    double most_memory, most_owned; /* of any rank, at the end */
} outcome;

typedef struct plan {
    bench_scene scene;
    int rank, ranks, threads, warmup, steps;
} plan;

static outcome time_whole(const plan *job)
{
    double unused;
    void *world = scree_engine.create(&job->scene, job->threads, &unused);
    outcome result = {.most_owned = (double)scene_count_dynamic(&job->scene)};
    for (int step = -job->warmup; step < job->steps; step++) {
        const double start = now_ms();
        scree_engine.step(world);
        result.step_ms += step >= 0 ? (now_ms() - start) / job->steps : 0;
    }
    result.most_memory = (double)scree_world_stats(scree_engine_world(world)).memory_bytes;
    scree_engine.destroy(world);
    return result;
}

/* Each rank makes a slab of the dynamic bodies. A joint needs both of its own, so then one rank
 * makes all. */
static void populate(const plan *job, scree_world *world, int rank, int ranks)
{
    const bench_scene *scene = &job->scene;
    double lower = INFINITY;
    double upper = -INFINITY;
    for (size_t i = 0; i < scene->body_count; i++) {
        if (body_is_dynamic(&scene->bodies[i])) {
            lower = fmin(lower, scene->bodies[i].position.x);
            upper = fmax(upper, scene->bodies[i].position.x);
        }
    }
    bench_scene own = *scene;
    own.bodies = allocate(scene->body_count, sizeof *own.bodies);
    own.body_count = 0;
    own.joint_count = rank == 0 ? scene->joint_count : 0;
    for (size_t i = 0; i < scene->body_count; i++) {
        const scene_body *body = &scene->bodies[i];
        const double slab = (body->position.x - lower) / (upper - lower) * ranks;
        if (!body_is_dynamic(body) ||
            rank == (scene->joint_count > 0 ? 0 : (int)fmin(slab, ranks - 1))) {
            own.bodies[own.body_count++] = *body;
        }
    }
    scree_engine_populate(world, &own);
    free(own.bodies);
}

static outcome time_domain(const plan *job, bool alone)
{
    const scree_world_def def = scree_engine_def(&job->scene, job->threads);
    scree_domain *domain = scree_domain_create(&def, alone ? MPI_COMM_SELF : MPI_COMM_WORLD);
    require_success();
    populate(job, scree_domain_world(domain), job->rank, alone ? 1 : job->ranks);
    outcome result = {0};
    for (int step = -job->warmup; step < job->steps; step++) {
        const double start = now_ms();
        scree_domain_step(domain, SCENE_DT);
        require_success();
        const double weight = step >= 0 ? 1.0 / job->steps : 0;
        result.step_ms += weight * (now_ms() - start);
        const scree_traffic traffic = scree_domain_traffic(domain);
        result.ghosts += weight * (double)traffic.ghost_count;
        result.neighbours += weight * (double)traffic.neighbour_count;
        result.messages += weight * (double)traffic.message_count;
        result.bytes += weight * (double)traffic.byte_count;
        result.rounds += weight * (double)traffic.round_count;
        result.collectives += weight * (double)traffic.collective_count;
        result.most_memory = (double)traffic.memory_bytes;
        result.most_owned = (double)traffic.owned_count;
    }
    if (scree_domain_stats(domain).body_count != job->scene.body_count) {
        die("a body was lost or doubled");
    }
    scree_domain_destroy(domain);
    return result;
}

/* A barrier that leaves the processor to the rank that is being timed. */
static void wait_asleep(void)
{
    MPI_Request barrier;
    MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    for (int is_over = false; !is_over; MPI_Test(&barrier, &is_over, MPI_STATUS_IGNORE)) {
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    }
}

/* Each layout's last outcome, with the median of its times. */
static void time_layouts(const plan *job, size_t repeats, outcome outcomes[LAYOUTS])
{
    double *times = allocate(LAYOUTS * repeats, sizeof *times);
    for (size_t repeat = 0; repeat < repeats; repeat++) {
        if (job->rank == 0) {
            outcomes[WHOLE] = time_whole(job);
            outcomes[ONE_RANK] = time_domain(job, true);
        }
        wait_asleep();
        outcomes[ALL_RANKS] = time_domain(job, false);
        for (size_t i = 0; i < LAYOUTS; i++) {
            times[i * repeats + repeat] = outcomes[i].step_ms;
        }
    }
    for (size_t i = 0; i < LAYOUTS; i++) {
        outcomes[i].step_ms = median(times + i * repeats, repeats);
    }
    free(times);
}

static void report_outcomes(bench_study *study, const plan *job, const outcome outcomes[LAYOUTS])
{
    const char *scene = study->options.benchmark->name;
    const int ranks[LAYOUTS] = {0, 1, job->ranks};
    for (int i = 0; i < LAYOUTS; i++) {
        const outcome *one = &outcomes[i];
        bench_row *row = add_row(&study->report, "ranks");
        set_text(row, "scene", scene);
        set_number(row, "ranks", ranks[i], 0);
        set_number(row, "threads", job->threads, 0);
        set_number(row, "ms_a_step", one->step_ms, 2);
        set_number(row, "bodies", one->most_owned, 0);
        set_number(row, "ghosts", one->ghosts, 0);
        set_number(row, "memory_mb", one->most_memory / 1e6, 1);
        set_number(row, "neighbours", one->neighbours, 1);
        set_number(row, "rounds", one->rounds, 1);
        set_number(row, "messages", one->messages, 1);
        set_number(row, "sent_kb", one->bytes / 1e3, 0);
        set_number(row, "collectives", one->collectives, 1);
    }
    const outcome *one = &outcomes[ONE_RANK];
    const outcome *all = &outcomes[ALL_RANKS];
    const bool is_standard = study->options.benchmark == benchmarks && job->ranks == 2 &&
                             job->threads == 1 && study->options.bodies == JUDGED_BODIES &&
                             study->options.steps == UNSET;
    const char *excuse = is_standard ? NULL : "set for 200,000 spheres on 2 ranks of 1 thread";
    report_target(study,
                  (bench_target){scene, "one rank's step / all ranks'", one->step_ms / all->step_ms,
                                 LEAST_SPEEDUP, .not_judged = excuse});
    report_target(study, (bench_target){scene, "a rank's memory / its share",
                                        all->most_memory * job->ranks / one->most_memory,
                                        MOST_MEMORY_OVER_SHARE, .lower_is_better = true, excuse});
    report_target(study, (bench_target){scene, "the busiest rank's bodies / the mean",
                                        all->most_owned * job->ranks / one->most_owned,
                                        MOST_COUNT_OVER_MEAN, .lower_is_better = true});
}

int main(int argument_count, char **arguments)
{
    bench_study study = {.options = parse_options(argument_count, arguments)};
    const bench_options *chosen = &study.options;
    const bench_entry *benchmark = chosen->benchmark;
    if (chosen->ranks == UNSET) {
        die("this is the program of bench/run --ranks N");
    }
    plan job = {describe_scene(benchmark->workloads[0].describe,
                               (size_t)chosen_or(chosen->bodies, (int)benchmark->bodies)),
                .threads = chosen_or(chosen->threads, 1),
                chosen_or(chosen->warmup, benchmark->warmup),
                chosen_or(chosen->steps, benchmark->steps)};
    int threading;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
    if (job.ranks != chosen->ranks) {
        die("--ranks is %d, but MPI has started %d", chosen->ranks, job.ranks);
    }
    outcome outcomes[LAYOUTS] = {0};
    time_layouts(&job, (size_t)chosen->repeats, outcomes);
    if (job.rank == 0) {
        note_facts(&study, BENCH_COMMIT, BENCH_BUILD_TYPE);
        report_outcomes(&study, &job, outcomes);
        print_report(&study.report, chosen->format, stdout);
    }
    free(study.report.rows);
    discard_scene(&job.scene);
    MPI_Finalize();
    return chosen->check && study.missed ? EXIT_FAILURE : EXIT_SUCCESS;
}
