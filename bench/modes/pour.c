/* Pours glass beads into a bin, in Scree and then in LAMMPS with springs that overlap as much. */
#include "modes/modes.h"

#include "engines/lammps.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { DEFAULT_BODIES = 10000, DEFAULT_STEPS = 500 };

/* The standard bed needs these. With fewer it would be refined only after landing. */
enum { SUBSTEPS = 8 };

#define DT 0.002F
#define FILLING 0.25         /* by volume, at the start */
#define SLOWEST_BOUNCE 0.05F /* m/s: a hop of a thirtieth of a bead */
#define MOST_MISMATCH 0.15   /* between the two mean overlaps */
#define FLOOR 7.0
#define GOAL 20.0

static void add_bin(scree_world *world, const bench_pour *scene, scree_material material)
{
    static const scree_quat turns[] = {
        {0, 0, 0, 1}, {0, 0, -1, 1}, {1, 0, 0, 1}, {0, 0, 1, 1}, {-1, 0, 0, 1}};
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.shape = scree_shape_create_plane(world);
    def.material = material;
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        def.rotation = turns[i];
        def.position.x = def.position.z = i < 3 ? 0 : scene->width;
        scree_body_create(world, &def);
        require_success();
    }
}

static scree_world *build(const bench_pour *scene, scree_body *beads)
{
    scree_world_def settings = scree_world_def_default();
    settings.gravity.y = (float)-scene->gravity;
    settings.restitution_threshold = SLOWEST_BOUNCE;
    settings.substeps = SUBSTEPS;
    settings.sleeping = false;
    settings.runtime.threads = 1;
    scree_world *world = scree_world_create(&settings);
    require_success();
    scree_body_def def = scree_body_def_default();
    def.shape = scree_shape_create_sphere(world, (float)scene->diameter / 2);
    def.material = (scree_material){.density = (float)scene->density,
                                    .friction = (float)scene->friction,
                                    .restitution = (float)scene->restitution};
    add_bin(world, scene, def.material);
    scree_body_def *defs = allocate(scene->count, sizeof *defs);
    for (size_t i = 0; i < scene->count; i++) {
        defs[i] = def;
    }
    const scree_aabb bin = {.upper = {scene->width, scene->height, scene->width}};
    if (scree_bodies_fill(world, defs, scene->count, bin, 1, beads) < scene->count) {
        die("the beads do not fit in the bin");
    }
    free(defs);
    return world;
}

/* N: the sum of the normal forces between beads. */
static double total_force(const scree_world *world)
{
    const size_t count = scree_world_read_contacts(world, NULL, 0);
    scree_contact *contacts = allocate(count, sizeof *contacts);
    scree_world_read_contacts(world, contacts, count);
    double sum = 0;
    for (const scree_contact *at = contacts; at < contacts + count; at++) {
        if (scree_body_mass(world, at->a) > 0 && scree_body_mass(world, at->b) > 0) {
            sum += at->force.x * at->normal.x + at->force.y * at->normal.y +
                   at->force.z * at->normal.z;
        }
    }
    free(contacts);
    return sum;
}

/* Also writes where the beads start, and returns their total force at the end. */
static double pour_in_scree(const bench_pour *scene, scree_point *start, pour_result *result)
{
    scree_body *beads = allocate(scene->count, sizeof *beads);
    scree_world *world = build(scene, beads);
    scree_bodies_read(world, beads, scene->count, &(scree_body_arrays){.positions = start});
    const clock_t began = clock();
    for (long left = lround(scene->duration / DT); left > 0; left--) {
        scree_world_step(world, DT);
        require_success();
    }
    result->seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    result->dt = DT;
    scree_bodies_read(world, beads, scene->count, &(scree_body_arrays){.positions = result->end});
    const double force = total_force(world);
    scree_world_destroy(world);
    free(beads);
    return force;
}

/* From positions alone, and so the same for both engines. */
typedef struct bed {
    double overlap_sum, mean_overlap, depth; /* m */
    size_t escaped;
} bed;

static int by_height(const void *a, const void *b)
{
    const double rise = ((const scree_point *)a)->y - ((const scree_point *)b)->y;
    return (rise > 0) - (rise < 0);
}

static bed survey(const bench_pour *scene, scree_point *places)
{
    qsort(places, scene->count, sizeof *places, by_height);
    const scree_point *end = places + scene->count;
    bed found = {0};
    double pairs = 0;
    for (const scree_point *a = places; a < end; a++) {
        found.depth += 2 * a->y / (double)scene->count;
        found.escaped += !(a->y > 0 && fmin(a->x, a->z) > 0 && fmax(a->x, a->z) < scene->width);
        for (const scree_point *b = a + 1; b < end && b->y - a->y < scene->diameter; b++) {
            const double overlap =
                scene->diameter - hypot(hypot(b->x - a->x, b->z - a->z), b->y - a->y);
            found.overlap_sum += fmax(overlap, 0);
            pairs += overlap > 0;
        }
    }
    found.mean_overlap = found.overlap_sum / fmax(pairs, 1);
    return found;
}

static void add_result(bench_study *study, const char *engine, const bench_pour *scene,
                       const pour_result *result, bed found)
{
    bench_row *row = add_row(&study->report, "pour");
    set_text(row, "engine", engine);
    set_number(row, "bodies", (double)scene->count, 0);
    set_number(row, "dt us", 1e6 * result->dt, 1);
    set_number(row, "seconds", result->seconds, 2);
    set_number(row, "mean overlap um", 1e6 * found.mean_overlap, 2);
    set_number(row, "depth mm", 1e3 * found.depth, 1);
    set_number(row, "escaped", (double)found.escaped, 0);
}

static void compare_pours(bench_study *study, const bench_pour *scene, pour_result results[2],
                          scree_point *start)
{
    const bench_options *chosen = &study->options;
    const size_t repeats = (size_t)chosen->repeats;
    double *times = allocate(2 * repeats, sizeof *times);
    bed beds[2] = {0};
    for (size_t i = 0; i < repeats; i++) {
        const double force = pour_in_scree(scene, start, &results[0]);
        beds[0] = survey(scene, results[0].end);
        if (chosen->lammps && !(force > 0 && beds[0].overlap_sum > 0)) {
            die("no beads press on each other, so there is no overlap to match: give more --steps");
        } else if (chosen->lammps) {
            pour_in_lammps(scene, force / beds[0].overlap_sum, &results[1]);
            beds[1] = survey(scene, results[1].end);
        }
        times[i] = results[0].seconds;
        times[repeats + i] = results[1].seconds;
    }
    for (size_t i = 0; i < (chosen->lammps ? 2U : 1U); i++) {
        results[i].seconds = median(times + i * repeats, repeats);
        add_result(study, i == 0 ? "scree" : "lammps", scene, &results[i], beds[i]);
    }
    free(times);
    study->missed |= beds[0].escaped > 0;
    if (chosen->lammps) {
        bench_target target = {"pour", "time of LAMMPS / of Scree",
                               results[1].seconds / results[0].seconds, FLOOR, .goal = GOAL};
        if (scene->count != DEFAULT_BODIES ||
            chosen_or(chosen->steps, DEFAULT_STEPS) != DEFAULT_STEPS) {
            target.not_judged = "not the standard pour";
        } else if (fabs(beds[1].mean_overlap / beds[0].mean_overlap - 1) > MOST_MISMATCH) {
            target.not_judged = "the overlaps differ";
        }
        report_target(study, target);
    }
}

void time_pour(bench_study *study)
{
    const size_t count = (size_t)chosen_or(study->options.bodies, DEFAULT_BODIES);
    scree_point *places = allocate(3 * count, sizeof *places);
    bench_pour scene = {count,           .diameter = 0.004,  .density = 2500,
                        .friction = 0.5, .restitution = 0.5, .gravity = 9.81,
                        .start = places};
    scene.duration = chosen_or(study->options.steps, DEFAULT_STEPS) * (double)DT;
    /* The bed ends about as deep as it is wide. */
    scene.width = scene.diameter * (1 + cbrt((double)count));
    scene.height = scene.diameter * (1 + cbrt((double)count) * M_PI / (6 * FILLING));
    pour_result results[2] = {{.end = places + count}, {.end = places + 2 * count}};
    compare_pours(study, &scene, results, places);
    free(places);
    study->plot = (bench_plot){
        .table = "pour", .x = "engine", .y = "seconds", .series = "bodies", .bars = true};
}
