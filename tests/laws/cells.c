/* A periodic cell is filled with bodies, which are thrown along a floor that spans it. They gain no
 * energy, stay above the floor and in the cell, and fall asleep in 30 s. Then none overlaps another
 * by a tenth of the thinnest, whether by its contacts or by a query, and the floor bears them all.
 */
#include "laws/draw.h"
#include "laws/families.h"
#include "laws/measure.h"

enum { COUNT = 30 };

/* It is just as wide as the cell, but does not start where that does. */
static scree_body add_floor(trial *scene, double half)
{
    static const char *const names[] = {"plane", "box", "mesh"};
    float side = (float)(half * scene->options.scale);
    const scree_vec3 corners[] = {
        {-side, 0, -side}, {side, 0, -side}, {side, 0, side}, {-side, 0, side}};
    const uint32_t indices[] = {0, 2, 1, 0, 3, 2};
    int kind = draw_integer(scene, 0, 2);
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.shape = kind == 0   ? scree_shape_create_plane(scene->world)
                : kind == 1 ? scree_shape_create_box(scene->world, (scree_vec3){side, side, side})
                            : scree_shape_create_mesh(scene->world, corners, 4, indices, 2);
    def.position = (vector){draw_uniform(scene, -half, half), kind == 1 ? -half : 0, 0};
    verdict_describe(scene->result, "on a %s", names[kind]);
    return trial_add(scene, def);
}

static void fill(trial *scene, size_range sizes, double half)
{
    double scale = scene->options.scale;
    scree_body_def defs[COUNT];
    scree_body handles[COUNT];
    for (int i = 0; i < COUNT; i++) {
        solid form = draw_solid(scene, sizes);
        defs[i] = draw_body(scene);
        defs[i].shape = form.shape;
        defs[i].scale = form.body_scale;
        defs[i].material.friction = (float)draw_uniform(scene, 0.2, 0.9);
        defs[i].material.rolling_resistance = 0.1F;
        defs[i].linear_velocity =
            vector_round(vector_scale(draw_direction(scene), sqrt(GRAVITY * half * scale)));
        scene->bodies[i] = (trial_body){{0}, form, defs[i].material.density, defs[i].gravity_scale};
    }
    double height = (scene->planar ? 8 : 3) * half;
    scree_aabb region = {vector_scale((vector){-half, 0, -half}, scale),
                         vector_scale((vector){half, height, half}, scale)};
    scene->body_count = (int)scree_bodies_fill(scene->world, defs, COUNT, region,
                                               random_bits(&scene->random), handles);
    for (int i = 0; i < scene->body_count; i++)
        scene->bodies[i].handle = handles[i];
    trial_observe(scene, "unfilled", scene->body_count == 0, 0);
}

/* The queries find their images by other means than the step. */
static double deepest_by_query(const trial *scene)
{
    enum { MOST = 256 };
    double deepest = 0;
    for (const trial_body *body = scene->bodies; body < scene->bodies + scene->body_count; body++) {
        scree_filter others = scree_filter_default();
        others.ignore = body->handle;
        scree_contact points[MOST];
        size_t count = scree_collide_shape(scene->world, body->solid.shape, body->solid.body_scale,
                                           scree_body_pose(scene->world, body->handle), 0, &others,
                                           points, MOST);
        for (size_t i = 0; i < count && i < MOST; i++)
            deepest = fmax(deepest, -points[i].separation / scene->options.scale);
    }
    return deepest;
}

void cell_run(trial *scene)
{
    size_range sizes = draw_size_range(scene, 2);
    double half = sizes.longest * draw_uniform(scene, 1.8, 3);
    scene->half_cell = half;
    trial_open(scene, GRAVITY, 1);
    scree_body floor = add_floor(scene, half);
    fill(scene, sizes, half);
    energy_watch watch = energy_watch_start(scene, measure_energy(scene));
    while (!trial_is_asleep(scene) && trial_step(scene, 30)) {
        energy_watch_observe(&watch, scene, 0.01);
        for (int i = 0; i < scene->body_count; i++) {
            vector at = trial_state(scene, i).centre;
            trial_observe(scene, "escaped", at.y < 0 || fmax(fabs(at.x), fabs(at.z)) > 1.001 * half,
                          0);
        }
    }
    observe_sleep(scene, 30);
    double depth = fmax(measure_overlap(scene).depth, deepest_by_query(scene));
    trial_observe(scene, "overlap-at-rest", depth / measure_thinnest(scene), 0.1);
    double weight = 0;
    for (int i = 0; i < scene->body_count; i++)
        weight += GRAVITY * scene->bodies[i].gravity_scale *
                  scree_body_mass(scene->world, scene->bodies[i].handle);
    scree_load load = trial_load_on(scene, floor);
    trial_observe(scene, "floor-load", fabs(load.force.y / weight + 1), 0.02);
}
