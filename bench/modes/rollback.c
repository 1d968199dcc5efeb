/* Times a state's save and restore beside the steps that they undo, in three levels. */
#include "modes/modes.h"

#include "support/support.h"

#include <math.h>
#include <scree/scree.h>
#include <stdlib.h>

enum {
    TRIANGLES = 100000,
    BOX_TRIANGLES = 12,
    DEFAULT_BODIES = 1000,
    DEFAULT_WARMUP = 90,
    DEFAULT_ROUNDS = 41,
    STEPS_PER_ROUND = 4
};

#define LEVEL_WIDTH 224.0 /* m */
#define MOST_STEPS_PER_RESTORE 2.0

typedef enum level_kind { ONE_FIELD, MANY_BOXES, MANY_TILES, LEVEL_KINDS } level_kind;

static void require(bool succeeded)
{
    if (!succeeded) {
        die("%s", scree_last_error().message);
    }
}

static double ground_height(double x, double z)
{
    return 0.4 * sin(0.3 * x) * cos(0.2 * z);
}

static void add_field(scree_world *world, scree_body_def def)
{
    const size_t side = (size_t)ceil(sqrt(TRIANGLES / 2.0)) + 1;
    const double spacing = LEVEL_WIDTH / (double)(side - 1);
    float *heights = allocate(side * side, sizeof *heights);
    for (size_t row = 0; row < side; row++) {
        for (size_t column = 0; column < side; column++) {
            heights[row * side + column] =
                (float)ground_height(spacing * (double)column, spacing * (double)row);
        }
    }
    def.shape = scree_shape_create_height_field(world, heights, side, side, (float)spacing);
    require(scree_body_create(world, &def).id != 0);
    free(heights);
}

/* A square of static bodies, each of which has or stands for so many triangles. */
static void add_paving(scree_world *world, scree_body_def def, bool boxes)
{
    const int side = (int)ceil(sqrt((double)TRIANGLES / (boxes ? BOX_TRIANGLES : 2)));
    const float half = (float)(LEVEL_WIDTH / side / 2);
    const scree_vec3 corners[] = {
        {-half, 0, -half}, {half, 0, -half}, {half, 0, half}, {-half, 0, half}};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    def.shape = boxes ? scree_shape_create_box(world, (scree_vec3){half, 0.5F, half})
                      : scree_shape_create_mesh(world, corners, 4, indices, 2);
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
            def.position = (scree_point){(2 * column + 1) * (double)half, boxes ? -0.5 : 0,
                                         (2 * row + 1) * (double)half};
            require(scree_body_create(world, &def).id != 0);
        }
    }
}

/* Nothing sleeps, so that every round is alike. */
static scree_world *build(level_kind kind, int bodies, int threads)
{
    scree_world_def settings = scree_world_def_default();
    settings.sleeping = false;
    settings.runtime.threads = threads;
    scree_world *world = scree_world_create(&settings);
    require(world);
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    if (kind == ONE_FIELD) {
        add_field(world, def);
    } else {
        add_paving(world, def, kind == MANY_BOXES);
    }
    const scree_shape shapes[] = {scree_shape_create_sphere(world, 0.3F),
                                  scree_shape_create_box(world, (scree_vec3){0.3F, 0.3F, 0.3F}),
                                  scree_shape_create_capsule(world, 0.2F, 0.2F)};
    const double width = fmin(sqrt(bodies), LEVEL_WIDTH / 4);
    bench_generator random = {1};
    def.type = SCREE_DYNAMIC;
    for (int i = 0; i < bodies; i++) {
        def.shape = shapes[i % 3];
        def.position.x = LEVEL_WIDTH / 2 + random_between(&random, -width, width);
        def.position.y = random_between(&random, 1, 4);
        def.position.z = LEVEL_WIDTH / 2 + random_between(&random, -width, width);
        require(scree_body_create(world, &def).id != 0);
    }
    return world;
}

/* Returns the time of each. */
static double take_steps(scree_world *world, int count)
{
    const double start = now_ms();
    for (int i = 0; i < count; i++) {
        require(scree_world_step(world, 1.0F / 60) == SCREE_OK);
    }
    return (now_ms() - start) / count;
}

static void measure_level(bench_study *study, level_kind kind)
{
    static const char *const names[] = {"one height field", "static boxes", "static tiles"};
    const bench_options *chosen = &study->options;
    const int bodies = chosen_or(chosen->bodies, DEFAULT_BODIES);
    const int threads = chosen_or(chosen->threads, 1);
    const size_t rounds = (size_t)chosen_or(chosen->steps, DEFAULT_ROUNDS);
    scree_world *world = build(kind, bodies, threads);
    (void)take_steps(world, 1 + chosen_or(chosen->warmup, DEFAULT_WARMUP));
    const size_t capacity = 2 * scree_world_save_state(world, NULL, 0);
    void *state = allocate(capacity, 1);
    double *saves = allocate(3 * rounds, sizeof *saves);
    double *restores = saves + rounds;
    double *steps = restores + rounds;
    size_t size = 0;
    for (size_t round = 0; round < rounds; round++) {
        double start = now_ms();
        size = scree_world_save_state(world, state, capacity);
        saves[round] = now_ms() - start;
        (void)take_steps(world, STEPS_PER_ROUND);
        const uint64_t hash = scree_world_hash(world);
        start = now_ms();
        require(size <= capacity && scree_world_restore_state(world, state, size) == SCREE_OK);
        restores[round] = now_ms() - start;
        (void)take_steps(world, STEPS_PER_ROUND);
        study->broken |= scree_world_hash(world) != hash;
        steps[round] = take_steps(world, 1);
    }
    bench_row *row = add_row(&study->report, "rollback");
    set_text(row, "level", names[kind]);
    set_number(row, "static bodies", (double)scree_world_list_bodies(world, NULL, 0) - bodies, 0);
    set_number(row, "bodies", bodies, 0);
    set_number(row, "threads", threads, 0);
    set_number(row, "state MB", (double)size / 1e6, 2);
    set_number(row, "step ms", median(steps, rounds), 3);
    set_number(row, "save ms", median(saves, rounds), 3);
    set_number(row, "restore ms", median(restores, rounds), 3);
    report_target(study, (bench_target){names[kind], "time of a restore / of a step",
                                        median(restores, rounds) / median(steps, rounds),
                                        MOST_STEPS_PER_RESTORE, .lower_is_better = true});
    free(saves);
    free(state);
    scree_world_destroy(world);
}

void time_rollback(bench_study *study)
{
    for (level_kind kind = 0; kind < LEVEL_KINDS; kind++) {
        measure_level(study, kind);
    }
    study->plot = (bench_plot){
        .table = "rollback", .x = "level", .y = "restore ms", .series = "bodies", .bars = true};
}
