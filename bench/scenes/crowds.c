#include "scenes/builder.h"
#include "scenes/scenes.h"

#include <math.h>
#include <string.h>

void describe_unexploded(bench_scene *scene, size_t bodies)
{
    const double width = 0.1;
    const uint32_t ball = add_sphere(scene, (float)width / 2);
    const size_t side = nearest_count(cbrt((double)bodies));
    for (size_t i = 0; i < side * side * side; i++) {
        const size_t layer = i / (side * side);
        const scree_point position = {centred(i % side, side, width), ((double)layer + 0.5) * width,
                                      centred(i / side % side, side, width)};
        add_body(scene, ball, position, ROLE_ACTIVE);
    }
    add_floor(scene, 1000);
}

void describe_explosion(bench_scene *scene, size_t bodies)
{
    const double speed = 100;
    describe_unexploded(scene, bodies);
    for (scene_body *body = scene->bodies; body->role == ROLE_ACTIVE; body++) {
        const scree_point p = body->position;
        const double rate = speed / sqrt(p.x * p.x + p.y * p.y + p.z * p.z);
        body->velocity =
            (scree_vec3){(float)(rate * p.x), (float)(rate * p.y), (float)(rate * p.z)};
    }
}

/* A closed cylinder of radius 1 about Z, facing inwards. Its ends are fans. */
static scene_shape drum_mesh(double length)
{
    enum { AROUND = 128 };
    const uint32_t rings = (uint32_t)nearest_count(32 * length) + 1;
    const uint32_t first_hub = rings * AROUND;
    scene_shape mesh = {.kind = SHAPE_MESH, .point_count = (size_t)first_hub + 2};
    mesh.points = allocate(mesh.point_count, sizeof *mesh.points);
    mesh.indices = allocate(6 * mesh.point_count, sizeof *mesh.indices);
    mesh.points[first_hub] = (scree_vec3){0, 0, (float)-length / 2};
    mesh.points[first_hub + 1] = (scree_vec3){0, 0, (float)length / 2};
    for (uint32_t i = 0; i < first_hub; i++) {
        const double angle = 2 * M_PI * (i % AROUND) / AROUND;
        mesh.points[i] = (scree_vec3){(float)cos(angle), (float)sin(angle),
                                      (float)centred(i / AROUND, rings, length / (rings - 1))};
        const uint32_t next = i - i % AROUND + (i + 1) % AROUND;
        const uint32_t corners[] = {i,    i + AROUND < first_hub ? i + AROUND : first_hub + 1,
                                    next, i,
                                    next, i < AROUND ? first_hub : next - AROUND};
        memcpy(&mesh.indices[3 * mesh.triangle_count], corners, sizeof corners);
        mesh.triangle_count += 2;
    }
    return mesh;
}

void describe_still_drum(bench_scene *scene, size_t bodies)
{
    enum { COLUMNS = 50, ROWS = 12, BALLS_PER_SLICE = 334 };
    const double spacing = 0.041;
    const uint32_t ball = add_sphere(scene, 0.02F);
    const size_t slices = nearest_count((double)bodies / BALLS_PER_SLICE);
    for (size_t i = 0; i < slices * ROWS * COLUMNS; i++) {
        const size_t row = i / COLUMNS % ROWS;
        const scree_point position = {centred(i % COLUMNS, COLUMNS, spacing),
                                      -0.97 + (double)row * spacing,
                                      centred(i / COLUMNS / ROWS, slices, spacing)};
        if (hypot(position.x, position.y) < 0.975) {
            add_body(scene, ball, position, ROLE_ACTIVE);
        }
    }
    const double length = (double)(slices + 1) * spacing;
    add_body(scene, add_shape(scene, drum_mesh(length)), (scree_point){0, 0, 0}, ROLE_DRUM);
    scene->bounds = (scree_aabb){{-1, -1, -length / 2}, {1, 1, length / 2}};
}

void describe_turning_drum(bench_scene *scene, size_t bodies)
{
    describe_still_drum(scene, bodies);
    scene->drum_spin = 3;
}

static void add_debris(bench_scene *scene, size_t bodies, double half_width)
{
    const uint32_t ball = add_sphere(scene, 0.05F);
    for (size_t i = 0; i < bodies; i++) {
        scree_point position = {0, 0.05, 0};
        position.x = random_between(&scene->random, -half_width, half_width);
        position.z = random_between(&scene->random, -half_width, half_width);
        add_body(scene, ball, position, ROLE_ACTIVE);
    }
    add_floor(scene, half_width + 1);
    scene->debris = true;
}

void describe_heaped_debris(bench_scene *scene, size_t bodies)
{
    add_debris(scene, bodies, 0.2);
}

void describe_spread_debris(bench_scene *scene, size_t bodies)
{
    add_debris(scene, bodies, 20);
}

/* The whole bundle is turned about (1, 0, -1). */
static void add_rods(bench_scene *scene, size_t bodies, double tilt)
{
    const double spacing = 0.012;
    const uint32_t rod =
        add_shape(scene, (scene_shape){.kind = SHAPE_CAPSULE, .radius = 0.005F, .half_height = 1});
    const size_t side = nearest_count(sqrt((double)bodies));
    const float sine = (float)(sin(tilt / 2) * M_SQRT1_2);
    for (size_t i = 0; i < side * side; i++) {
        const double x = centred(i % side, side, spacing);
        const double z = centred(i / side, side, spacing);
        const double along = (x - z) / 2;
        const double across = (x + z) / 2;
        const scree_point position = {across * cos(tilt) + along, -across * M_SQRT2 * sin(tilt),
                                      across * cos(tilt) - along};
        add_body(scene, rod, position, ROLE_ACTIVE)->rotation =
            (scree_quat){sine, 0, -sine, (float)cos(tilt / 2)};
    }
    scene->gravity = 0;
}

void describe_slanted_rods(bench_scene *scene, size_t bodies)
{
    add_rods(scene, bodies, atan(M_SQRT2));
}

void describe_upright_rods(bench_scene *scene, size_t bodies)
{
    add_rods(scene, bodies, 0);
}
