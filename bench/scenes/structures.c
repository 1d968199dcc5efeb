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
                add_joint(scene, body - NET_SIDE, body, 0);
            }
            if (row > 0 && column > 0) {
                add_joint(scene, body - 1, body, 0);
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

void describe_wall(bench_scene *scene, size_t bodies)
{
    enum { ROWS = 100, CUBES = ROWS * (ROWS + 1) / 2 };
    const double spacing = 5;
    const uint32_t cube = add_cube(scene, 0.5F);
    const size_t count = nearest_count((double)bodies / CUBES);
    for (size_t wall = 0; wall < count; wall++) {
        for (size_t row = 0; row < ROWS; row++) {
            for (size_t i = 0; i < ROWS - row; i++) {
                const scree_point position = {centred(i, ROWS - row, 1.05), 0.5 + (double)row,
                                              centred(wall, count, spacing)};
                add_body(scene, cube, position, ROLE_ACTIVE);
            }
        }
    }
    add_floor(scene, 2 * ROWS + (double)count * spacing);
}

enum { TRUNK, HEAD, LIMB, RAGDOLL_BODIES = 11 };

/* Upright, with its feet at `place`, and pushed over. */
static void add_ragdoll(bench_scene *scene, scree_point place)
{
    static const struct {
        double x, y;
        size_t parent;
        uint32_t shape;
        float hinge_limit;
    } parts[RAGDOLL_BODIES] = {
        {0, 1.05, 0, TRUNK, 0},      {0, 1.4, 0, TRUNK, 0.5F},    {0, 1.72, 1, HEAD, 0.7F},
        {-0.1, 0.67, 0, LIMB, 1.2F}, {-0.1, 0.22, 3, LIMB, 1.2F}, {0.1, 0.67, 0, LIMB, 1.2F},
        {0.1, 0.22, 5, LIMB, 1.2F},  {-0.28, 1.35, 1, LIMB, 2},   {-0.28, 0.9, 7, LIMB, 1.2F},
        {0.28, 1.35, 1, LIMB, 2},    {0.28, 0.9, 9, LIMB, 1.2F}};
    const size_t first = scene->body_count;
    const scree_vec3 push = random_direction(&scene->random, 1);
    for (size_t i = 0; i < RAGDOLL_BODIES; i++) {
        const scree_point position = {place.x + parts[i].x, place.y + parts[i].y, place.z};
        add_body(scene, parts[i].shape, position, ROLE_ACTIVE)->velocity = push;
        if (i > 0) {
            add_joint(scene, first + parts[i].parent, first + i, parts[i].hinge_limit);
        }
    }
}

void describe_ragdolls(bench_scene *scene, size_t bodies)
{
    enum { LAYERS = 4 };
    add_shape(scene, (scene_shape){.kind = SHAPE_BOX, .half_extents = {0.18F, 0.15F, 0.1F}});
    add_sphere(scene, 0.12F);
    add_shape(scene, (scene_shape){.kind = SHAPE_CAPSULE, .radius = 0.07F, .half_height = 0.14F});
    const size_t side = nearest_count(sqrt((double)bodies / (LAYERS * RAGDOLL_BODIES)));
    for (size_t i = 0; i < side * side * LAYERS; i++) {
        const size_t layer = i / (side * side);
        add_ragdoll(scene, (scree_point){centred(i % side, side, 1), 0.2 + 2 * (double)layer,
                                         centred(i / side % side, side, 1)});
    }
    const double half = (double)side / 2 + 0.5;
    add_room(scene, (scree_aabb){{-half, 0, -half}, {half, 20, half}},
             SIDES_X | SIDES_Z | SIDE_FLOOR);
}

/* A world with nothing that moves. */
void describe_tiles(bench_scene *scene, size_t bodies)
{
    const uint32_t tile =
        add_shape(scene, (scene_shape){.kind = SHAPE_BOX, .half_extents = {5, 0.25F, 5}});
    const size_t side = nearest_count(sqrt((double)bodies));
    for (size_t i = 0; i < side * side; i++) {
        const scree_point position = {centred(i % side, side, 10), -0.25,
                                      centred(i / side, side, 10)};
        add_body(scene, tile, position, ROLE_POST);
    }
}
