/* Bodies with e = 1 and no friction bounce about a room or a shaft for 10 s. Their energy holds to
 * 1%. */
#include "laws/draw.h"
#include "laws/families.h"
#include "laws/measure.h"

room elastic_room_build(trial *scene)
{
    bool falls = draw_chance(scene, 0.4);
    trial_open(scene, falls ? GRAVITY : 0, 0);
    size_range sizes = draw_size_range(scene, 3);
    bool shaft = draw_chance(scene, 0.35);
    double radius =
        sizes.longest * (shaft ? draw_uniform(scene, 1, 1.5) : draw_uniform(scene, 2, 5));
    room space = room_draw(scene, radius, radius * (shaft ? 10 : 2));
    if (shaft)
        space.walls = ROOM_MESH;
    scree_body_def wall = scree_body_def_default();
    wall.type = SCREE_STATIC;
    wall.material.friction = 0;
    wall.material.restitution = 1;
    room_build(scene, &space, wall);

    double speed = draw_magnitude(scene, 0.5, 3) * sqrt(GRAVITY * sizes.shortest);
    verdict_describe(scene->result, "%s, up to %.2g m/s", falls ? "gravity" : "weightless", speed);
    for (int count = draw_chance(scene, 0.4) ? 1 : draw_integer(scene, 2, 8); count > 0; count--) {
        solid form = draw_solid(scene, sizes);
        scree_body_def def = draw_body(scene);
        def.material.friction = 0;
        def.material.restitution = 1;
        draw_motion(scene, &form, speed, &def);
        vector centre;
        if (room_find_place(scene, &space, form.reach, &centre)) {
            trial_add_solid(scene, &form, centre, def);
            verdict_describe(scene->result, "%s", form.name);
        }
    }
    return space;
}

void elastic_room_run(trial *scene)
{
    room space = elastic_room_build(scene);
    double start = measure_energy(scene);
    while (trial_step(scene, 10)) {
        double change = measure_energy(scene) / start - 1;
        trial_observe(scene, "energy-gain", change, 0.01);
        trial_observe(scene, "energy-loss", -change, 0.01);
        room_observe(scene, &space);
    }
}
