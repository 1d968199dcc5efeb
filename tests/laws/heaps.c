/* Forty bodies fall into a bin. Their energy never rises by 1% of what they began with, they are
 * asleep in 30 s, and no overlap over a tenth of the thinnest body lasts. */
#include "laws/draw.h"
#include "laws/families.h"
#include "laws/measure.h"

/* s: an overlap that outlives this is no longer the dent of a blow. */
#define LASTING 0.5

room heap_build(trial *scene)
{
    trial_open(scene, GRAVITY, 1);
    size_range sizes = draw_size_range(scene, 3);
    double radius = sizes.longest * draw_uniform(scene, 1.2, 2.5) * (scene->planar ? 2 : 1);
    room bin = room_draw(scene, radius, 2 * sizes.longest);
    double restitution = draw_chance(scene, 0.3) ? 0 : draw_uniform(scene, 0, 0.8);
    double rolling = draw_uniform(scene, 0.02, 0.1);
    double speed = draw_chance(scene, 0.5) ? 0 : sqrt(GRAVITY * sizes.shortest);
    verdict_describe(scene->result, "e up to %.2f, rolling %.2f", restitution, rolling);
    while (scene->body_count < 40 && !scene->result->error[0]) {
        solid form = draw_solid(scene, sizes);
        scree_body_def def = draw_body(scene);
        def.material.friction = (float)draw_uniform(scene, 0.2, 0.9);
        def.material.restitution = (float)(restitution * draw_uniform(scene, 0.5, 1));
        def.material.rolling_resistance = (float)rolling;
        draw_motion(scene, &form, speed, &def);
        vector centre;
        while (!room_find_place(scene, &bin, form.reach, &centre))
            bin.pose.position.y = bin.half_height += sizes.longest / 4;
        trial_add_solid(scene, &form, centre, def);
    }
    /* The lid is out of the way. */
    bin.pose.position.y = bin.half_height *= 1.5;
    scree_body_def wall = scree_body_def_default();
    wall.type = SCREE_STATIC;
    wall.material.friction = (float)draw_uniform(scene, 0.2, 0.9);
    room_build(scene, &bin, wall);
    return bin;
}

void heap_run(trial *scene)
{
    room bin = heap_build(scene);
    double thinnest = measure_thinnest(scene);
    energy_watch watch = energy_watch_start(scene, measure_energy(scene));
    int window = (int)lround(LASTING / scene->dt);
    double least = INFINITY; /* of the deepest overlaps in this window */
    while (!trial_is_asleep(scene) && trial_step(scene, 30)) {
        energy_watch_observe(&watch, scene, 0.01);
        room_observe(scene, &bin);
        double depth = measure_overlap(scene).depth / thinnest;
        least = fmin(least, depth);
        if (trial_is_asleep(scene)) {
            trial_observe(scene, "overlap-at-rest", depth, 0.1);
        } else if (scene->steps % window == 0) {
            trial_observe(scene, "lasting-overlap", least, 0.1);
            least = INFINITY;
        }
    }
    observe_sleep(scene, 30);
}
