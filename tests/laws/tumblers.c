/* A closed kinematic mesh turns at up to 40 rad/s and is shaken at up to 10 m/s, for 5 s. None of
 * the bodies in it gets out. */
#include "laws/draw.h"
#include "laws/families.h"

room tumbler_build(trial *scene)
{
    trial_open(scene, GRAVITY, 1);
    size_range sizes = draw_size_range(scene, 3);
    room drum = {.walls = ROOM_MESH};
    drum.sides = draw_chance(scene, 0.5) ? 4 : draw_integer(scene, 3, ROOM_MAX_SIDES);
    drum.radius = sizes.longest * draw_uniform(scene, 1.2, 3);
    drum.half_height = sizes.longest * draw_uniform(scene, 1.2, 3);
    drum.pose.rotation = rotation_about(X_AXIS, M_PI / 2);

    double spin = draw_chance(scene, 0.15) ? 0 : draw_uniform(scene, 0, 40);
    double speed = spin > 0 && draw_chance(scene, 0.3) ? 0 : draw_uniform(scene, 0, 10);
    double hertz = draw_magnitude(scene, 0.5, 6);
    bool about_its_axis = draw_chance(scene, 0.4) || scene->planar;
    scene->shaker.spin = vector_scale(about_its_axis ? Z_AXIS : draw_axis(scene), spin);
    scene->shaker.velocity = vector_scale(draw_direction(scene), speed);
    scene->shaker.frequency = 2 * M_PI * hertz;
    scree_body_def wall = scree_body_def_default();
    wall.type = SCREE_KINEMATIC;
    wall.material.friction = (float)draw_uniform(scene, 0, 0.9);
    scene->shaker.handle = room_build(scene, &drum, wall);

    double restitution = draw_chance(scene, 0.5) ? 0 : draw_uniform(scene, 0, 0.8);
    for (int count = draw_integer(scene, 1, 12); count > 0; count--) {
        solid form = draw_solid(scene, sizes);
        scree_body_def def = draw_body(scene);
        def.material.friction = (float)draw_uniform(scene, 0.2, 0.9);
        def.material.restitution = (float)restitution;
        vector centre;
        if (room_find_place(scene, &drum, form.reach, &centre))
            trial_add_solid(scene, &form, centre, def);
    }
    verdict_describe(scene->result, "%d bodies, e %.2f, %.1f rad/s %s, %.1f m/s at %.1f Hz",
                     scene->body_count, restitution, spin, about_its_axis ? "on axis" : "askew",
                     speed, hertz);
    return drum;
}

void tumbler_run(trial *scene)
{
    room drum = tumbler_build(scene);
    while (trial_step(scene, 5)) {
        drum.pose = trial_pose(scene, scene->shaker.handle);
        room_observe(scene, &drum);
    }
}
