#include "scenes/builder.h"
#include "scenes/scenes.h"

#include <math.h>

#define GAS_SLOWEST 5.0  /* m/s */
#define GAS_FASTEST 10.0 /* m/s */

static void make_elastic(bench_scene *scene)
{
    scene->friction = 0;
    scene->restitution = 1;
    scene->restitution_threshold = 0;
}

/* Returns half the lattice's width. */
static double add_cloud(bench_scene *scene, size_t side, size_t depth, double spacing)
{
    const uint32_t ball = add_sphere(scene, 0.5F);
    for (size_t i = 0; i < side * side * depth; i++) {
        const scree_point position = {centred(i % side, side, spacing),
                                      centred(i / side % side, side, spacing),
                                      centred(i / (side * side), depth, spacing)};
        add_body(scene, ball, position, ROLE_ACTIVE);
    }
    scene->gravity = 0;
    return (double)side * spacing / 2;
}

void describe_gas(bench_scene *scene, size_t bodies)
{
    const size_t side = nearest_count(cbrt((double)bodies));
    const double half = add_cloud(scene, side, side, 1.7);
    for (size_t i = 0; i < scene->body_count; i++) {
        const double speed = random_between(&scene->random, GAS_SLOWEST, GAS_FASTEST);
        scene->bodies[i].velocity = random_direction(&scene->random, speed);
    }
    add_room(scene, (scree_aabb){{-half, -half, -half}, {half, half, half}},
             SIDES_X | SIDES_Z | SIDE_FLOOR | SIDE_CEILING);
    make_elastic(scene);
}

void describe_discs(bench_scene *scene, size_t bodies)
{
    const double half = add_cloud(scene, nearest_count(sqrt((double)bodies)), 1, 1.6);
    for (size_t i = 0; i < scene->body_count; i++) {
        const double speed = random_between(&scene->random, GAS_SLOWEST, GAS_FASTEST);
        const double angle = random_between(&scene->random, 0, 2 * M_PI);
        scene->bodies[i].velocity =
            (scree_vec3){(float)(speed * cos(angle)), (float)(speed * sin(angle)), 0};
    }
    const double drift = 0.001; /* m out of the plane, which counts as an escape */
    add_room(scene, (scree_aabb){{-half, -half, -drift}, {half, half, drift}},
             SIDES_X | SIDE_FLOOR | SIDE_CEILING);
    make_elastic(scene);
    scene->planar = true;
}

void describe_still_cloud(bench_scene *scene, size_t bodies)
{
    const size_t side = nearest_count(cbrt((double)bodies));
    add_cloud(scene, side, side, 1.01);
}

void describe_stream(bench_scene *scene, size_t bodies)
{
    describe_still_cloud(scene, bodies);
    for (size_t i = 0; i < scene->body_count; i++) {
        scene->bodies[i].velocity.x = 100;
    }
}

void describe_still_clouds(bench_scene *scene, size_t bodies)
{
    const size_t side = nearest_count(cbrt((double)bodies / 2));
    const double half = add_cloud(scene, side, side, 1.01);
    for (size_t i = 0, count = scene->body_count; i < count; i++) {
        scree_point position = scene->bodies[i].position;
        position.z += 4 * half;
        add_body(scene, 0, position, ROLE_ACTIVE);
    }
}

/* The second flies off along a diagonal, at five widths of a ball a step. */
void describe_parting_clouds(bench_scene *scene, size_t bodies)
{
    describe_still_clouds(scene, bodies);
    for (size_t i = scene->body_count / 2; i < scene->body_count; i++) {
        scene->bodies[i].velocity = (scree_vec3){173, -173, 173};
    }
}
