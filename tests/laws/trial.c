#include "laws/trial.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>

#include "laws/draw.h"
#include "laws/measure.h"

/* A scene that passes a bound this many times is stopped: one that has exploded steps slowly. */
#define HOPELESS 20

static void check(trial *scene, bool succeeded)
{
    if (!succeeded && !scene->result->error[0])
        snprintf(scene->result->error, sizeof scene->result->error, "%s",
                 scree_last_error().message);
}

static scree_vec3 scaled(scree_vec3 v, double factor)
{
    return vector_round(vector_scale(vector_from(v), factor));
}

trial *trial_create(uint64_t seed, trial_options options, verdict *result)
{
    static const int rates[] = {30, 45, 60, 60, 60, 60, 60, 60, 60, 90, 120, 240};
    trial *scene = calloc(1, sizeof *scene);
    if (!scene)
        abort();
    scene->options = options;
    scene->result = result;
    scene->random.state = seed;
    scene->dt = 1.0 / rates[random_index(&scene->random, sizeof rates / sizeof *rates)];
    scene->planar = draw_chance(scene, 0.15);
    return scene;
}

void trial_destroy(trial *scene)
{
    if (scene->hosting)
        scene->options.host->close(scene);
    scree_world_destroy(scene->world);
    free(scene);
}

void trial_open(trial *scene, double gravity, double restitution_threshold)
{
    scree_world_def def = scree_world_def_default();
    def.gravity.y = (float)-gravity;
    def.restitution_threshold = (float)(restitution_threshold * sqrt(scene->options.scale));
    def.planar = scene->planar;
    double half = scene->half_cell * scene->options.scale;
    def.periodic[0] = def.periodic[2] = half > 0;
    def.cell = (scree_aabb){{-half, 0, -half}, {half, 0, half}};
    def.runtime.threads = 1;
    def.runtime.memory_limit = (size_t)1 << 30;
    scene->gravity = gravity;
    scene->world = scree_world_create(&def);
    check(scene, scene->world);
    verdict_describe(scene->result, "dt 1/%.0f%s", 1 / scene->dt, scene->planar ? ", planar" : "");
}

scree_body trial_add(trial *scene, scree_body_def def)
{
    double root = sqrt(scene->options.scale);
    def.position = vector_scale(def.position, scene->options.scale);
    def.linear_velocity = scaled(def.linear_velocity, root);
    def.angular_velocity = scaled(def.angular_velocity, 1 / root);
    def.linear_damping = (float)(def.linear_damping / root);
    def.angular_damping = (float)(def.angular_damping / root);
    scree_body body = scree_body_create(scene->world, &def);
    check(scene, body.id);
    return body;
}

static vector origin_of(const solid *form, vector centre, scree_quat rotation)
{
    return vector_subtract(centre, vector_rotate(rotation, form->centre));
}

scree_body trial_add_solid(trial *scene, const solid *form, vector centre, scree_body_def def)
{
    assert(scene->body_count < TRIAL_MAX_BODIES);
    def.shape = form->shape;
    def.scale = form->body_scale;
    def.position = origin_of(form, centre, def.rotation);
    scree_body body = trial_add(scene, def);
    trial_trace(scene, "body %d: %s %.3g x %.3g m, %.3g kg, at (%.3g, %.3g, %.3g)%s\n",
                scene->body_count, form->name, form->length, form->thickness,
                form->volume * def.material.density, centre.x, centre.y, centre.z,
                def.ccd == SCREE_CCD_BULLET ? ", bullet" : "");
    scene->bodies[scene->body_count++] =
        (trial_body){body, *form, def.material.density, def.gravity_scale};
    return body;
}

bool trial_overlaps(const trial *scene, const solid *form, vector centre, scree_quat rotation,
                    scree_body exempt)
{
    scree_filter filter = scree_filter_default();
    filter.ignore = exempt;
    scree_pose pose = {vector_scale(origin_of(form, centre, rotation), scene->options.scale),
                       rotation};
    return scree_overlap_shape(scene->world, form->shape, form->body_scale, pose, &filter, NULL, 0);
}

void trial_add_joint(trial *scene, scree_joint_def def)
{
    assert(scene->joint_count < TRIAL_MAX_JOINTS);
    scene->joints[scene->joint_count++] = def;
    double scale = scene->options.scale;
    double unit = def.type == SCREE_JOINT_SLIDER || def.type == SCREE_JOINT_DISTANCE ? scale : 1;
    def.frame_a.position = vector_scale(def.frame_a.position, scale);
    def.frame_b.position = vector_scale(def.frame_b.position, scale);
    def.limit.lower = (float)(def.limit.lower * unit);
    def.limit.upper = (float)(def.limit.upper * unit);
    def.motor.speed = (float)(def.motor.speed * unit / sqrt(scale));
    /* A motor's force times its coordinate is an energy. */
    def.motor.max_force = (float)(def.motor.max_force * scale * scale * scale * scale / unit);
    check(scene, scree_joint_create(scene->world, &def).id);
}

static void shake(trial *scene)
{
    const shaker *drive = &scene->shaker;
    double root = sqrt(scene->options.scale);
    double phase = drive->frequency * (trial_time(scene) - drive->start + scene->dt / 2);
    scree_vec3 velocity = vector_round(vector_scale(drive->velocity, cos(phase) * root));
    scree_vec3 spin = vector_round(vector_scale(drive->spin, 1 / root));
    check(scene, scree_body_set_velocity(scene->world, drive->handle, velocity, spin) == SCREE_OK);
}

static void trace_step(const trial *scene)
{
    overlap deepest = measure_overlap(scene);
    scree_stats stats = trial_stats(scene);
    trial_trace(scene, "%7.3f s  awake %zu  sub-steps %d  energy %.6g J", trial_time(scene),
                stats.awake_count, stats.most_substeps, measure_energy(scene));
    if (stats.restepped_count + stats.put_back_count > 0)
        trial_trace(scene, "  again %zu  put back %zu", stats.restepped_count,
                    stats.put_back_count);
    if (deepest.depth > 0)
        trial_trace(scene, "  overlap %.3g m (%d, %d)", deepest.depth, deepest.a, deepest.b);
    for (int i = 0; i < scene->result->law_count; i++)
        trial_trace(scene, "  | %s %.3g", scene->result->laws[i].name,
                    scene->result->laws[i].latest);
    trial_trace(scene, "\n");
}

/* The engine makes a body static when its state is no longer finite. */
static void check_for_frozen_bodies(trial *scene)
{
    scree_event event;
    if (scree_world_read_events(scene->world, &event, 1) && event.type == SCREE_BODY_FROZEN)
        snprintf(scene->result->error, sizeof scene->result->error, "a body froze at %.2f s",
                 trial_time(scene));
}

static void add_effort(trial *scene, double seconds)
{
    scree_stats stats = trial_stats(scene);
    effort *spent = &scene->result->spent;
    spent->steps++;
    spent->seconds += seconds;
    spent->bodies += (double)stats.awake_count;
    spent->contacts += (double)stats.contact_count;
    spent->substeps += stats.most_substeps;
    spent->put_back += (double)stats.put_back_count;
}

bool trial_step(trial *scene, double duration)
{
    if (scene->options.trace && scene->steps % scene->options.trace_interval == 0)
        trace_step(scene);
    if (trial_time(scene) + scene->dt / 2 > duration || verdict_severity(scene->result) > HOPELESS)
        return false;
    if (scene->shaker.handle.id)
        shake(scene);
    float dt = (float)(scene->dt * sqrt(scene->options.scale) / scene->options.divisions);
    for (int i = 0; i < scene->options.divisions && !scene->result->error[0]; i++) {
        double started = scene->options.clock ? scene->options.clock() : 0;
        const trial_host *host = scene->options.host;
        check(scene,
              (host ? host->step(scene, dt) : scree_world_step(scene->world, dt)) == SCREE_OK);
        if (scene->options.clock)
            add_effort(scene, scene->options.clock() - started);
        check_for_frozen_bodies(scene);
    }
    scene->steps++;
    return !scene->result->error[0];
}

double trial_time(const trial *scene)
{
    return scene->steps * scene->dt;
}

scree_stats trial_stats(const trial *scene)
{
    const trial_host *host = scene->options.host;
    return host && scene->hosting ? host->stats(scene) : scree_world_stats(scene->world);
}

scree_load trial_load_on(const trial *scene, scree_body scenery)
{
    if (scene->hosting)
        return scene->options.host->load_on(scene, scenery);
    scree_load load = {0};
    scree_bodies_read_loads(scene->world, &scenery, 1, &load);
    return load;
}

int trial_index_of(const trial *scene, scree_body body)
{
    int index = scene->body_count - 1;
    while (index >= 0 && scene->bodies[index].handle.id != body.id)
        index--;
    return index;
}

bool trial_is_asleep(const trial *scene)
{
    if (scene->hosting)
        return trial_stats(scene).awake_count == 0;
    for (int i = 0; i < scene->body_count; i++)
        if (scree_body_is_awake(scene->world, scene->bodies[i].handle))
            return false;
    return true;
}

scree_pose trial_pose(const trial *scene, scree_body body)
{
    if (!body.id)
        return (scree_pose){.rotation.w = 1};
    scree_pose pose = scree_body_pose(scene->world, body);
    pose.position = vector_scale(pose.position, 1 / scene->options.scale);
    return pose;
}

body_state trial_state(const trial *scene, int index)
{
    const trial_body *body = &scene->bodies[index];
    double root = sqrt(scene->options.scale);
    scree_pose pose = trial_pose(scene, body->handle);
    vector velocity = vector_from(scree_body_linear_velocity(scene->world, body->handle));
    vector spin = vector_from(scree_body_angular_velocity(scene->world, body->handle));
    return (body_state){pose_apply(pose, body->solid.centre), pose.rotation,
                        vector_scale(velocity, 1 / root), vector_scale(spin, root)};
}

void trial_observe(trial *scene, const char *name, double figure, double bound)
{
    verdict_observe(scene->result, name, figure, bound, trial_time(scene));
}

void trial_trace(const trial *scene, const char *format, ...)
{
    if (!scene->options.trace)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(scene->options.trace, format, arguments);
    va_end(arguments);
}
