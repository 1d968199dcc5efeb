#include "scenes/builder.h"
#include "scenes/scenes.h"

#include <math.h>

enum { PYRAMID_HEIGHT = 15, PYRAMID_CUBES = 1240, NET_SIDE = 45 };

static void add_pyramid(bench_scene *scene, uint32_t cube, double x, double z)
{
    const double spacing = 1.05;
    for (size_t layer = 0; layer < PYRAMID_HEIGHT; layer++) {
        const size_t side = PYRAMID_HEIGHT - layer;
        for (size_t i = 0; i < side * side; i++) {
            const scree_point position = {x + centred(i % side, side, spacing), 0.5 + (double)layer,
                                          z + centred(i / side, side, spacing)};
            add_body(scene, cube, position, ROLE_ACTIVE);
        }
    }
}

void describe_pyramids(bench_scene *scene, size_t bodies)
{
    const double spacing = 20;
    const uint32_t cube = add_cube(scene, 0.5F);
    const size_t count = nearest_count((double)bodies / PYRAMID_CUBES);
    const size_t side = nearest_count(ceil(sqrt((double)count)));
    for (size_t i = 0; i < count; i++) {
        add_pyramid(scene, cube, centred(i % side, side, spacing),
                    centred(i / side, side, spacing));
    }
    add_floor(scene, (double)side * spacing / 2);
}

/* Pairs of cubes that stay put, so that a new cube fits where an old one was. */
void describe_stacks(bench_scene *scene, size_t bodies)
{
    const double spacing = 1.5;
    const uint32_t cube = add_cube(scene, 0.5F);
    const size_t side = nearest_count(sqrt((double)bodies / 2));
    for (size_t i = 0; i < 2 * side * side; i++) {
        const size_t layer = i / (side * side);
        const scree_point position = {centred(i % side, side, spacing), 0.5 + (double)layer,
                                      centred(i / side % side, side, spacing)};
        add_body(scene, cube, position, ROLE_ACTIVE);
    }
    add_floor(scene, (double)side * spacing / 2);
}

/* The net starts level and swings down from its first row, which is static. */
static void add_net(bench_scene *scene, uint32_t ball, double z)
{
    const double spacing = 0.5;
    for (size_t row = 0; row < NET_SIDE; row++) {
        for (size_t column = 0; column < NET_SIDE; column++) {
            const size_t body = scene->body_count;
            const scree_point position = {(double)row * spacing, 0,
                                          z + centred(column, NET_SIDE, spacing)};
            add_body(scene, ball, position, row == 0 ? ROLE_WALL : ROLE_ACTIVE);
            if (row > 0) {
                add_joint(scene, body - NET_SIDE, body);
            }
            if (row > 0 && column > 0) {
                add_joint(scene, body - 1, body);
            }
        }
    }
}

void describe_nets(bench_scene *scene, size_t bodies)
{
    const double spacing = 30;
    const double reach = 45; /* m: twice a net's length */
    const uint32_t ball = add_sphere(scene, 0.2F);
    const size_t count = nearest_count((double)bodies / (NET_SIDE * NET_SIDE));
    for (size_t i = 0; i < count; i++) {
        add_net(scene, ball, centred(i, count, spacing));
    }
    scene->bounds = (scree_aabb){{-reach, -reach, -INFINITY}, {reach, reach, INFINITY}};
}
