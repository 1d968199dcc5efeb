/* A kinematic piston sweeps a closed room at up to 10 m/s, and goes back. It scrapes the bodies
 * along the floor, or presses them down, and leaves each room to stand on end. None gets behind it,
 * and none gets out. */
#include "laws/draw.h"
#include "laws/families.h"

/* Its middle lies across its local Y. */
static scree_shape create_piston(const trial *scene, double half_width, double half_thickness)
{
    float side = (float)(half_width * scene->options.scale);
    if (half_thickness > 0) {
        float half = (float)(half_thickness * scene->options.scale);
        return scree_shape_create_box(scene->world, (scree_vec3){side, half, side});
    }
    const scree_vec3 corners[] = {
        {-side, 0, -side}, {side, 0, -side}, {side, 0, side}, {-side, 0, side}};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    return scree_shape_create_mesh(scene->world, corners, 4, indices, 2);
}

static void add_bodies(trial *scene, const room *space, size_range sizes, double most_volume)
{
    double restitution = draw_chance(scene, 0.5) ? 0 : draw_uniform(scene, 0, 0.8);
    for (int count = draw_integer(scene, 1, 12); count > 0; count--) {
        solid form = draw_solid(scene, sizes);
        scree_body_def def = draw_body(scene);
        def.material.friction = (float)draw_uniform(scene, 0.2, 0.9);
        def.material.restitution = (float)restitution;
        double volume = scene->planar ? form.length * form.length : form.volume;
        vector centre;
        if (volume < most_volume && room_find_place(scene, space, form.reach, &centre)) {
            trial_add_solid(scene, &form, centre, def);
            most_volume -= volume;
        }
    }
    verdict_describe(scene->result, "%d bodies, e %.2f", scene->body_count, restitution);
}

void piston_run(trial *scene)
{
    trial_open(scene, GRAVITY, 1);
    size_range sizes = draw_size_range(scene, 3);
    double radius = sizes.longest * draw_uniform(scene, 1.2, 2.5);
    double length = sizes.longest * draw_uniform(scene, 4, 12);
    room space = room_draw(scene, radius, length);
    bool scrapes = draw_chance(scene, 0.6);
    if (scrapes)
        space.pose.rotation = rotation_about(Z_AXIS, M_PI / 2);
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.material.friction = (float)draw_uniform(scene, 0, 0.9);
    room_build(scene, &space, def);

    /* A loose heap is a third solid. In a plane, each body counts as a square. */
    double gap = sizes.longest * draw_uniform(scene, 1.8, 3);
    add_bodies(scene, &space, sizes, scene->planar ? 2 * radius * gap : radius * radius * gap);

    double half_thickness =
        draw_chance(scene, 0.3) ? 0 : sizes.longest * draw_magnitude(scene, 0.005, 0.25);
    vector up = vector_rotate(space.pose.rotation, Y_AXIS);
    def.type = SCREE_KINEMATIC;
    def.shape = create_piston(scene, 2.5 * radius, half_thickness);
    def.position = pose_apply(space.pose, (vector){0, space.half_height + half_thickness, 0});
    def.rotation = space.pose.rotation;
    def.material.friction = (float)draw_uniform(scene, 0, 0.9);
    scree_body piston = trial_add(scene, def);

    /* The bodies land first. The stroke then takes from eight steps to three seconds. */
    while (trial_step(scene, sqrt(2 * (scrapes ? 2 * radius : length) / GRAVITY)))
        room_observe(scene, &space);
    double stroke = length - gap, start = trial_time(scene);
    double frequency = draw_magnitude(scene, 0.5, 10) / stroke;
    frequency = fmin(fmax(frequency, M_PI / 3), M_PI / (8 * scene->dt));
    verdict_describe(scene->result, "%s %.2g m thick at %.2g m/s", scrapes ? "scraper" : "press",
                     2 * half_thickness, stroke * frequency);
    scene->shaker = (shaker){.handle = piston,
                             .velocity = vector_scale(up, -stroke * frequency),
                             .frequency = frequency,
                             .start = start};
    while (trial_step(scene, start + M_PI / frequency)) {
        room_observe(scene, &space);
        scree_pose pose = trial_pose(scene, piston);
        for (int i = 0; i < scene->body_count; i++) {
            double behind = pose_unapply(pose, trial_state(scene, i).centre).y + half_thickness;
            trial_observe(scene, "behind-piston", behind / scene->bodies[i].solid.reach, 1);
        }
    }
}
