/* Steps a world on a oneTBB arena, as a program does that already has a thread pool, and checks the
 * result against one thread's. Scree starts no thread of its own. */
#include <scree/scree.h>

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>

namespace
{

constexpr int side = 24;
constexpr int steps = 30;

struct pool {
    tbb::task_arena arena;
    int uses = 0;
};

/* Isolation keeps the waiting thread from taking up another task, which might use this world. */
void run_workers(int count, void (*work)(int worker, void *job), void *job, void *context)
{
    auto *host = static_cast<pool *>(context);
    host->uses++;
    host->arena.execute([&] {
        tbb::this_task_arena::isolate([&] {
            tbb::parallel_for(
                0, count, [&](int worker) { work(worker, job); }, tbb::static_partitioner());
        });
    });
}

void check(bool succeeded)
{
    if (!succeeded) {
        std::fprintf(stderr, "tbb: %s\n", scree_last_error().message);
        std::exit(EXIT_FAILURE);
    }
}

/* Drops a cube of balls, and returns the world's hash. */
uint64_t drop_balls(scree_runtime runtime)
{
    scree_world_def settings = scree_world_def_default();
    settings.runtime = runtime;
    scree_world *world = scree_world_create(&settings);
    check(world != nullptr);

    scree_body_def ground = scree_body_def_default();
    ground.type = SCREE_STATIC;
    ground.shape = scree_shape_create_plane(world);
    check(scree_body_create(world, &ground).id != 0);

    scree_body_def ball = scree_body_def_default();
    ball.shape = scree_shape_create_sphere(world, 0.1F);
    for (int i = 0; i < side * side * side; i++) {
        const int row = i / side % side;
        const int layer = i / (side * side);
        ball.position = {0.25 * (i % side) + 0.01 * layer, 0.25 * (layer + 1), 0.25 * row};
        check(scree_body_create(world, &ball).id != 0);
    }
    for (int step = 0; step < steps; step++) {
        check(scree_world_step(world, 1.0F / 60) == SCREE_OK);
    }
    const uint64_t hash = scree_world_hash(world);
    scree_world_destroy(world);
    return hash;
}

} // namespace

int main()
{
    pool host;
    scree_runtime runtime = {};
    runtime.threads = host.arena.max_concurrency();
    runtime.run_workers = run_workers;
    runtime.context = &host;
    const uint64_t pooled = drop_balls(runtime);
    std::printf("On oneTBB's %d threads, in %d calls: %016" PRIx64 "\n", runtime.threads, host.uses,
                pooled);

    runtime = {};
    runtime.threads = 1;
    const uint64_t alone = drop_balls(runtime);
    std::printf("On one thread: %016" PRIx64 ", which is %s.\n", alone,
                alone == pooled ? "the same" : "different");
    return alone == pooled ? EXIT_SUCCESS : EXIT_FAILURE;
}
