#include "measure/trial.h"

#include "measure/machine.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define POST_TRAVEL 0.1 /* m */

typedef struct run {
    const bench_trial *trial;
    const bench_engine *engine;
    bench_scene scene;
    void *world;
    size_t *edited; /* the bodies of the next edit */
    size_t cursor;  /* edits go round the scene's bodies, whose order is random */
    size_t replaced_count;
    bench_outcome *outcome;
} run;

static size_t next_body(run *self, body_role role)
{
    do {
        self->cursor = (self->cursor + 1) % self->scene.body_count;
    } while (self->scene.bodies[self->cursor].role != role);
    return self->cursor;
}

/* Returns the time that the engine took. */
static double edit_world(run *self)
{
    const bench_activity activity = self->trial->workload->activity;
    if (activity == MOVE_A_POST) {
        const size_t post = next_body(self, ROLE_POST);
        self->scene.bodies[post].position.y += POST_TRAVEL;
        const double start = now_ms();
        self->engine->teleport(self->world, post, self->scene.bodies[post].position);
        return now_ms() - start;
    }
    if (activity == REPLACE_BODIES) {
        for (size_t i = 0; i < self->replaced_count; i++) {
            self->edited[i] = next_body(self, ROLE_ACTIVE);
        }
        const double start = now_ms();
        self->engine->replace(self->world, self->edited, self->replaced_count);
        return now_ms() - start;
    }
    return 0;
}

static void check_awake_count(const run *self)
{
    if (self->scene.sleeping) {
        const double expected = (double)scene_count_role(&self->scene, ROLE_ACTIVE);
        const double awake = (double)self->engine->count_awake(self->world);
        double *error = &self->outcome->quality[AWAKE_ERROR];
        *error = fmax(*error, 100 * fabs(awake / expected - 1));
    }
}

static void time_steps(run *self)
{
    const bench_trial *trial = self->trial;
    bench_outcome *outcome = self->outcome;
    double halfway_bytes = NAN;
    for (int step = 0; step < trial->steps; step++) {
        const double edit_ms = edit_world(self);
        const double start = now_ms();
        self->engine->step(self->world);
        outcome->ms[TIME_STEP] += (now_ms() - start + edit_ms) / trial->steps;
        outcome->ms[TIME_EDITS] += edit_ms / trial->steps;
        if (trial->engine == ENGINE_SCREE) {
            profile_step(&outcome->profile, scree_engine_world(self->world), trial->steps);
        }
        if (trial->project) {
            project_step(&outcome->profile, scree_engine_world(self->world), trial->steps);
        }
        if (step == trial->steps / 2) {
            halfway_bytes = peak_resident_bytes();
        }
    }
    outcome->quality[MEMORY_GROWTH] = 100 * (peak_resident_bytes() / halfway_bytes - 1);
}

/* Each ray runs from the top of the bin to below its floor, between two random places. */
static void time_rays(run *self)
{
    const scree_aabb bin = self->scene.bounds;
    const size_t count = RAYS_PER_BODY * self->trial->bodies;
    scree_ray *rays = allocate(count, sizeof *rays);
    float *fractions = allocate(count, sizeof *fractions);
    for (size_t i = 0; i < count; i++) {
        double across[4];
        for (size_t j = 0; j < COUNT_OF(across); j++) {
            across[j] = random_between(&self->scene.random, bin.lower.x, bin.upper.x);
        }
        rays[i].origin = (scree_point){across[0], bin.upper.y, across[1]};
        rays[i].translation = (scree_vec3){(float)(across[2] - across[0]), (float)-bin.upper.y - 1,
                                           (float)(across[3] - across[1])};
        fractions[i] = NAN;
    }
    const double start = now_ms();
    self->engine->cast_rays(self->world, rays, count, fractions);
    self->outcome->ms[TIME_RAYS] = now_ms() - start;
    for (size_t i = 0; i < count; i++) {
        const scree_vec3 path = rays[i].translation;
        const float length = fractions[i] * hypotf(hypotf(path.x, path.y), path.z);
        self->outcome->quality[MEAN_RAY_LENGTH] += length / (double)count;
    }
    free(fractions);
    free(rays);
}

static void time_snapshot(const run *self)
{
    const scree_world *world = scree_engine_world(self->world);
    const size_t size = scree_world_save(world, NULL, 0);
    require_success();
    void *snapshot = allocate(size, 1);
    memset(snapshot, 1, size); /* mapping the caller's pages is not the engine's work */
    double start = now_ms();
    scree_world_save(world, snapshot, size);
    self->outcome->ms[TIME_SAVE] = now_ms() - start;
    require_success();

    const scree_runtime runtime = {.threads = self->trial->threads};
    start = now_ms();
    scree_world *loaded = scree_world_load(snapshot, size, &runtime);
    self->outcome->ms[TIME_LOAD] = now_ms() - start;
    require_success();
    if (scree_world_hash(loaded) != scree_world_hash(world)) {
        die("the loaded world differs from the saved one");
    }
    scree_world_destroy(loaded);
    free(snapshot);
}

/* A ball, well clear of the scene. */
static scree_body_def define_newcomer(scree_world *world)
{
    scree_body_def def = scree_body_def_default();
    def.shape = scree_shape_create_sphere(world, 0.5F);
    def.position.y = 1000;
    require_success();
    return def;
}

static void time_spawn(const run *self)
{
    scree_world *world = scree_engine_world(self->world);
    const scree_body_def def = define_newcomer(world);
    const double start = now_ms();
    scree_body_create(world, &def);
    require_success();
    self->engine->step(self->world);
    self->outcome->ms[TIME_SPAWN] = now_ms() - start;
}

/* Many balls lie on one point for one step. */
static void pass_spike(const run *self)
{
    enum { BALLS = 1500, STEPS_AFTER = 100 };
    scree_world *world = scree_engine_world(self->world);
    const double before = (double)scree_world_stats(world).memory_bytes;
    const scree_body_def def = define_newcomer(world);
    scree_body balls[BALLS];
    for (size_t i = 0; i < BALLS; i++) {
        balls[i] = scree_body_create(world, &def);
        require_success();
    }
    self->engine->step(self->world);
    scree_bodies_destroy(world, balls, BALLS);
    require_success();
    for (int step = 0; step < STEPS_AFTER; step++) {
        self->engine->step(self->world);
    }
    self->outcome->quality[MEMORY_KEPT] = (double)scree_world_stats(world).memory_bytes / before;
}

static void judge_last_step(const run *self)
{
    body_state *states = allocate(self->scene.body_count, sizeof *states);
    self->engine->read(self->world, states);
    self->engine->destroy(self->world);
    measure_quality(&self->scene, states, self->outcome->quality);
    free(states);
}

static void perform(const void *input, void *result)
{
    const bench_trial *trial = input;
    run self = {.trial = trial, .engine = engine_load(trial->engine), .outcome = result};
    self.scene = describe_scene(trial->workload->describe, trial->bodies);
    const size_t dynamic = scene_count_dynamic(&self.scene);
    self.outcome->bodies = dynamic + scene_count_role(&self.scene, ROLE_POST);
    self.replaced_count = (size_t)ceil(trial->workload->replaced_share * (double)dynamic);
    self.edited = allocate(self.replaced_count, sizeof *self.edited);

    const double bytes_before = resident_bytes();
    self.world = self.engine->create(&self.scene, engine_threads(trial->engine, trial->threads),
                                     &self.outcome->ms[TIME_INSERT]);
    if (trial->project) {
        scree_world_record_jobs(scree_engine_world(self.world), true);
        require_success();
    }
    for (int step = 0; step < trial->warmup; step++) {
        edit_world(&self);
        self.engine->step(self.world);
    }
    check_awake_count(&self);
    time_steps(&self);
    check_awake_count(&self);
    self.outcome->peak_bytes = peak_resident_bytes() - bytes_before;

    if (trial->workload->activity == CAST_RAYS) {
        time_rays(&self);
    } else if (trial->workload->activity == SAVE_AND_LOAD) {
        time_snapshot(&self);
    } else if (trial->workload->activity == SPAWN_A_BODY) {
        time_spawn(&self);
    } else if (trial->workload->activity == PASS_A_SPIKE) {
        pass_spike(&self);
    }
    judge_last_step(&self);
    free(self.edited);
    discard_scene(&self.scene);
}

static bench_outcome run_trial(const bench_trial *trial, int repeat, int repeats)
{
    const bool watched = isatty(STDERR_FILENO);
    if (watched) {
        fprintf(stderr, "Running %s on %zu bodies with %d threads (%d of %d)\n",
                engine_name(trial->engine), trial->bodies,
                engine_threads(trial->engine, trial->threads), repeat + 1, repeats);
    }
    bench_outcome result;
    const bool finished = run_isolated(perform, trial, &result, sizeof result);
    result.finished = finished;
    if (watched && finished) {
        fputs("\033[A\033[K", stderr); /* erases the line above */
    }
    return result;
}

static bench_outcome summarise(const bench_outcome *runs, size_t count)
{
    bench_outcome summary = runs[0];
    double *times = allocate(count, sizeof *times);
    for (int kind = 0; kind < TIMING_COUNT; kind++) {
        for (size_t i = 0; i < count; i++) {
            times[i] = runs[i].ms[kind];
        }
        const double middle = median(times, count);
        for (size_t i = 0; kind == TIME_STEP && i < count; i++) {
            if (runs[i].ms[kind] == times[count / 2]) {
                summary = runs[i];
            }
        }
        summary.ms[kind] = middle;
        summary.spread[kind] = count > 1 ? (times[count - 1] - times[0]) / middle : NAN;
    }
    for (size_t i = 0; i < count; i++) {
        summary.finished = summary.finished && runs[i].finished;
    }
    free(times);
    return summary;
}

void run_trials(const bench_trial *trials, size_t count, int repeats, bench_outcome *outcomes)
{
    const size_t each = (size_t)repeats;
    bench_outcome *runs = allocate(count * each, sizeof *runs);
    for (int repeat = 0; repeat < repeats; repeat++) {
        for (size_t i = 0; i < count; i++) {
            bench_outcome *own = &runs[i * each];
            if (repeat == 0 || own[repeat - 1].finished) {
                own[repeat] = run_trial(&trials[i], repeat, repeats);
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        outcomes[i] = summarise(&runs[i * each], each);
    }
    free(runs);
}
