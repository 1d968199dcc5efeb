#include "support/sample.h"

#include "support/picture.h"
#include "support/viewer/viewer.h"
#include "support/vtk.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, DEFAULT_VTK_FRAMES = 50 };
#define SECONDS_PER_BAR 0.1

static volatile sig_atomic_t interrupted;

static void interrupt(int signal_number)
{
    (void)signal_number;
    interrupted = 1;
}

sample sample_start(int argc, char **argv, const sample_def *def)
{
    return (sample){.options = parse_options(argc, argv, def),
                    .steps = def->steps,
                    .argument_count = argc,
                    .arguments = argv};
}

scree_world *sample_create_world(sample *run, scree_world_def def)
{
    def.runtime.threads = run->options.threads;
    run->world = scree_world_create(&def);
    check_last_call();
    return run->world;
}

/* ---- Stepping -------------------------------------------------------------------------------- */

static int planned_steps(const sample *run)
{
    return run->options.steps > 0 ? run->options.steps : run->steps;
}

/* Before the first step, so that a bad path or a missing package costs no run. */
static void open_outputs(sample *run)
{
    shared_options *options = &run->options;
    if (options->camera.radius > 0) {
        run->camera = options->camera;
    }
    if (options->view) {
        run->viewer = viewer_open(program_invocation_short_name, run->camera);
    }
    if (options->png) {
        run->picture = picture_open(options->png);
    }
    if (options->plot) {
        run->plot = fopen(options->plot, "wb");
        if (!run->plot) {
            fail("cannot write %s: %s", options->plot, strerror(errno));
        }
    }
    if (options->vtk) {
        run->series = vtk_open(options->vtk, program_invocation_short_name);
        vtk_write_frame(run->series, run->world);
    }
    if (options->vtk_every == 0) {
        options->vtk_every = 1 + (planned_steps(run) - 1) / DEFAULT_VTK_FRAMES;
    }
    /* The first Ctrl-C ends the run in good order, and a second ends the process. */
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    fflush(stdout);
    run->start_time = clock_seconds();
}

static void draw_bar(sample *run)
{
    double now = clock_seconds();
    if (now - run->bar_time < SECONDS_PER_BAR || run->viewer || !isatty(STDERR_FILENO)) {
        return;
    }
    run->bar_time = now;
    double share = (double)run->steps_taken / planned_steps(run);
    char bar[BAR_WIDTH + 1] = {0};
    memset(bar, '-', BAR_WIDTH);
    memset(bar, '#', (size_t)(share * BAR_WIDTH));
    fprintf(stderr, "\r[%s] step %d of %d, %.1f ms, %.0f s left\033[K", bar, run->steps_taken,
            planned_steps(run), scree_world_stats(run->world).step_ms,
            (now - run->start_time) * (1 - share) / share);
}

static void clear_bar(sample *run)
{
    if (run->bar_time > 0) {
        fputs("\r\033[K", stderr);
        run->bar_time = 0;
    }
}

static void add_times(scree_stats *totals, scree_stats step)
{
    totals->step_ms += step.step_ms;
    totals->broadphase_ms += step.broadphase_ms;
    totals->narrowphase_ms += step.narrowphase_ms;
    totals->solver_ms += step.solver_ms;
    totals->continuous_ms += step.continuous_ms;
    totals->sleep_ms += step.sleep_ms;
    totals->event_ms += step.event_ms;
}

/* A sample has state of its own beside its world, so the whole program starts again, with the
 * camera as the user has set it. */
static _Noreturn void restart(sample *run)
{
    static const char flag[] = "--camera=";
    camera view = viewer_close(run->viewer);
    view.target = subtract(view.target, run->followed);
    int count = run->argument_count;
    count -= strncmp(run->arguments[count - 1], flag, strlen(flag)) == 0;
    char **arguments = allocate((size_t)count + 2, sizeof *arguments);
    memcpy(arguments, run->arguments, (size_t)count * sizeof *arguments);
    arguments[count] = format_text("%s%g,%g,%g,%g,%g,%g", flag, (double)view.target.x,
                                   (double)view.target.y, (double)view.target.z,
                                   (double)view.radius, (double)view.yaw, (double)view.pitch);
    fflush(NULL);
    execv("/proc/self/exe", arguments);
    fail("cannot restart: %s", strerror(errno));
}

static bool may_step(sample *run, float dt)
{
    bool endless = run->viewer && run->options.steps == 0;
    if (!endless && run->steps_taken >= planned_steps(run)) {
        return false;
    }
    viewer_request request = run->viewer ? VIEWER_WAIT : VIEWER_STEP;
    while (request == VIEWER_WAIT && !interrupted) {
        request = viewer_update(run->viewer, run->world, dt);
    }
    if (request == VIEWER_RESTART) {
        restart(run);
    }
    return request == VIEWER_STEP && !interrupted;
}

bool sample_step(sample *run, float dt)
{
    if (run->steps_taken == 0) {
        open_outputs(run);
    }
    if (!may_step(run, dt)) {
        clear_bar(run);
        return false;
    }
    if (scree_world_step(run->world, dt) != SCREE_OK) {
        clear_bar(run);
        check_last_call();
    }
    run->steps_taken++;
    add_times(&run->totals, scree_world_stats(run->world));
    if (run->series && run->steps_taken % run->options.vtk_every == 0) {
        vtk_write_frame(run->series, run->world);
    }
    draw_bar(run);
    return true;
}

scree_vec3 sample_arrows(const sample *run)
{
    return run->viewer ? viewer_arrows(run->viewer) : vec3(0, 0, 0);
}

void sample_follow(sample *run, scree_vec3 shift)
{
    run->followed = add(run->followed, shift);
    run->camera.target = add(run->camera.target, shift);
    if (run->viewer) {
        viewer_pan(run->viewer, shift);
    }
}

/* ---- Ending ---------------------------------------------------------------------------------- */

void sample_print_phases(const sample *run)
{
    if (run->steps_taken == 0) {
        return;
    }
    const scree_stats *totals = &run->totals;
    const struct {
        const char *name;
        double ms;
    } phases[] = {{"broadphase", totals->broadphase_ms},
                  {"narrowphase", totals->narrowphase_ms},
                  {"solver", totals->solver_ms},
                  {"continuous", totals->continuous_ms},
                  {"sleep and events", totals->sleep_ms + totals->event_ms},
                  {"whole step", totals->step_ms}};
    printf("\n  %-18s %10s %7s\n", "phase", "ms a step", "share");
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        printf("  %-18s %10.2f %6.0f%%\n", phases[i].name, phases[i].ms / run->steps_taken,
               100 * phases[i].ms / totals->step_ms);
    }
    scree_stats last = scree_world_stats(run->world);
    printf("\n%d steps on %d thread%s with %s kernels, in at most %.1f MB.\n", run->steps_taken,
           last.threads, last.threads == 1 ? "" : "s", last.simd,
           (double)last.peak_memory_bytes / 1e6);
}

void sample_show_table(sample *run, const table *results)
{
    table_print(results);
    if (run->plot) {
        fflush(stdout);
        table_draw(results, run->plot, run->options.plot);
        run->plot = NULL;
        printf("A plot is in %s\n", run->options.plot);
    }
}

int sample_finish(sample *run, bool succeeded)
{
    const shared_options *options = &run->options;
    fflush(stdout);
    if (run->viewer) {
        run->camera = viewer_close(run->viewer);
    }
    if (run->series) {
        if (run->steps_taken % options->vtk_every != 0) {
            vtk_write_frame(run->series, run->world);
        }
        vtk_close(run->series);
        printf("Open %s/%s.pvd in ParaView.\n", options->vtk, program_invocation_short_name);
    }
    if (run->picture) {
        picture image =
            picture_render(run->world, run->camera, options->png_width, options->png_rays);
        picture_write(&image, run->picture, options->png);
        free(image.pixels);
        printf("A picture is in %s\n", options->png);
    }
    scree_world_destroy(run->world);
    if (run->plot) {
        fail("the run ended before there was anything to plot");
    }
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* ---- Short cuts ------------------------------------------------------------------------------ */

scree_body add_body(scree_world *world, const scree_body_def *def)
{
    scree_body body = scree_body_create(world, def);
    check_last_call();
    return body;
}

scree_body *add_grains(scree_world *world, scree_body_def def, float spread, size_t count,
                       scree_aabb region)
{
    scree_body_def *defs = allocate(count, sizeof *defs);
    scree_body *grains = allocate(count, sizeof *grains);
    for (size_t i = 0; i < count; i++) {
        defs[i] = def;
        defs[i].scale = 1 + spread * (1 - (float)(2 * i + 1) / (float)count);
    }
    size_t added = scree_bodies_fill(world, defs, count, region, 1, grains);
    check_last_call();
    if (added < count) {
        fail("only %zu of %zu grains found room", added, count);
    }
    free(defs);
    return grains;
}

void paint(scree_world *world, const scree_body *bodies, size_t count, const float *shares)
{
    scree_body_def *defs = allocate(count, sizeof *defs);
    scree_bodies_read_defs(world, bodies, count, defs);
    for (size_t i = 0; i < count; i++) {
        defs[i].user_data = palette(fminf(fmaxf(shares[i], 0), 1));
    }
    scree_bodies_update(world, bodies, count, defs);
    check_last_call();
    free(defs);
}

scree_body_def static_box(scree_world *world, scree_vec3 centre, scree_vec3 half_extents,
                          uint32_t colour)
{
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.shape = scree_shape_create_box(world, half_extents);
    check_last_call();
    def.position = to_point(centre);
    def.user_data = colour;
    return def;
}

void add_ground(scree_world *world, scree_material material)
{
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.shape = scree_shape_create_plane(world);
    def.material = material;
    def.category = CATEGORY_GROUND;
    def.user_data = SAND;
    add_body(world, &def);
}

scree_event *read_events(const scree_world *world, size_t *count)
{
    *count = scree_world_read_events(world, NULL, 0);
    scree_event *events = allocate(*count, sizeof *events);
    scree_world_read_events(world, events, *count);
    return events;
}
