#include "laws/measure.h"

#include <stdlib.h>

double measure_energy(const trial *scene)
{
    double energy = 0;
    for (int i = 0; i < scene->body_count; i++) {
        const trial_body *body = &scene->bodies[i];
        body_state state = trial_state(scene, i);
        double per_kilogram = vector_dot(state.velocity, state.velocity) / 2 +
                              scene->gravity * body->gravity_scale * state.centre.y;
        double spin = solid_spin_energy(&body->solid, vector_unrotate(state.rotation, state.spin));
        energy += body->density * (body->solid.volume * per_kilogram + spin);
    }
    return energy;
}

scree_contact measure_deepest_contact(const scree_world *world)
{
    size_t count = scree_world_read_contacts(world, NULL, 0);
    scree_contact *contacts = calloc(count + 1, sizeof *contacts);
    if (!contacts)
        abort();
    scree_world_read_contacts(world, contacts, count);
    scree_contact deepest = {0};
    for (size_t i = 0; i < count; i++)
        if (contacts[i].separation < deepest.separation)
            deepest = contacts[i];
    free(contacts);
    return deepest;
}

overlap measure_overlap(const trial *scene)
{
    scree_contact deepest = scene->hosting ? scene->options.host->deepest_contact(scene)
                                           : measure_deepest_contact(scene->world);
    return (overlap){fabsf(deepest.separation) / scene->options.scale,
                     trial_index_of(scene, deepest.a), trial_index_of(scene, deepest.b)};
}

double measure_thinnest(const trial *scene)
{
    double thinnest = INFINITY;
    for (int i = 0; i < scene->body_count; i++)
        thinnest = fmin(thinnest, scene->bodies[i].solid.thickness);
    return thinnest;
}

void observe_sleep(trial *scene, double deadline)
{
    if (trial_time(scene) + scene->dt / 2 > deadline)
        trial_observe(scene, "awake", (double)trial_stats(scene).awake_count, 0);
}

energy_watch energy_watch_start(const trial *scene, double unit)
{
    double energy = measure_energy(scene);
    return (energy_watch){.unit = unit, .start = energy, .peak = energy, .lowest_peak = energy};
}

void energy_watch_observe(energy_watch *watch, trial *scene, double bound)
{
    double energy = measure_energy(scene);
    if (trial_time(scene) >= watch->second + 1) {
        watch->second++;
        watch->lowest_peak = fmin(watch->lowest_peak, watch->peak);
        watch->peak = energy;
    }
    watch->peak = fmax(watch->peak, energy);
    trial_observe(scene, "energy-gain", (energy - watch->start) / watch->unit, bound);
    trial_observe(scene, "energy-rise", (energy - watch->lowest_peak) / watch->unit, bound);
}
