#include "scenes/builder.h"

#include <math.h>

uint32_t add_shape(bench_scene *scene, scene_shape shape)
{
    scene->shapes =
        reserve(scene->shapes, &scene->shape_capacity, scene->shape_count + 1, sizeof shape);
    scene->shapes[scene->shape_count] = shape;
    return (uint32_t)scene->shape_count++;
}

uint32_t add_sphere(bench_scene *scene, float radius)
{
    return add_shape(scene, (scene_shape){.kind = SHAPE_SPHERE, .radius = radius});
}

uint32_t add_cube(bench_scene *scene, float half_extent)
{
    const scree_vec3 half_extents = {half_extent, half_extent, half_extent};
    return add_shape(scene, (scene_shape){.kind = SHAPE_BOX, .half_extents = half_extents});
}

scene_body *add_body(bench_scene *scene, uint32_t shape, scree_point position, body_role role)
{
    scene->bodies =
        reserve(scene->bodies, &scene->body_capacity, scene->body_count + 1, sizeof(scene_body));
    scene_body *body = &scene->bodies[scene->body_count++];
    *body = (scene_body){.position = position, .rotation.w = 1, .shape = shape, .role = role};
    return body;
}

void add_joint(bench_scene *scene, size_t a, size_t b, float hinge_limit)
{
    scene->joints =
        reserve(scene->joints, &scene->joint_capacity, scene->joint_count + 1, sizeof(scene_joint));
    scene->joints[scene->joint_count++] = (scene_joint){a, b, hinge_limit};
}

void add_slab(bench_scene *scene, scree_aabb space, body_role role)
{
    const scree_point lower = space.lower;
    const scree_point upper = space.upper;
    const scree_vec3 half_extents = {(float)(upper.x - lower.x) / 2, (float)(upper.y - lower.y) / 2,
                                     (float)(upper.z - lower.z) / 2};
    const scree_point centre = {(lower.x + upper.x) / 2, (lower.y + upper.y) / 2,
                                (lower.z + upper.z) / 2};
    const scene_shape box = {.kind = SHAPE_BOX, .half_extents = half_extents};
    add_body(scene, add_shape(scene, box), centre, role);
}

void add_floor(bench_scene *scene, double half_width)
{
    const scree_aabb above = {{-half_width, 0, -half_width}, {half_width, INFINITY, half_width}};
    add_room(scene, above, SIDE_FLOOR);
}

void add_room(bench_scene *scene, scree_aabb inside, unsigned sides)
{
    const scree_point low = inside.lower;
    const scree_point high = inside.upper;
    const scree_point least = {low.x - WALL_THICKNESS, low.y - WALL_THICKNESS,
                               low.z - WALL_THICKNESS};
    const scree_point most = {high.x + WALL_THICKNESS, high.y + WALL_THICKNESS,
                              high.z + WALL_THICKNESS};
    const struct {
        room_side side;
        scree_aabb space;
    } walls[] = {
        {SIDE_FLOOR, {least, {most.x, low.y, most.z}}},
        {SIDE_CEILING, {{least.x, high.y, least.z}, most}},
        {SIDES_X, {{least.x, low.y, least.z}, {low.x, high.y, most.z}}},
        {SIDES_X, {{high.x, low.y, least.z}, {most.x, high.y, most.z}}},
        {SIDES_Z, {{least.x, low.y, least.z}, {most.x, high.y, low.z}}},
        {SIDES_Z, {{least.x, low.y, high.z}, {most.x, high.y, most.z}}},
    };
    for (size_t i = 0; i < COUNT_OF(walls); i++) {
        if (sides & walls[i].side) {
            add_slab(scene, walls[i].space, ROLE_WALL);
        }
    }
    scene->bounds = inside;
}

double centred(size_t index, size_t side, double spacing)
{
    return ((double)index - (double)(side - 1) / 2) * spacing;
}

size_t nearest_count(double count)
{
    return (size_t)fmax(1, round(count));
}

scree_vec3 random_direction(bench_generator *random, double length)
{
    const double z = random_between(random, -1, 1);
    const double angle = random_between(random, 0, 2 * M_PI);
    const double ring = length * sqrt(1 - z * z);
    return (scree_vec3){(float)(ring * cos(angle)), (float)(ring * sin(angle)),
                        (float)(length * z)};
}

/* Shoemake's method: uniform over all rotations. */
scree_quat random_rotation(bench_generator *random)
{
    const double share = random_between(random, 0, 1);
    const double first = random_between(random, 0, 2 * M_PI);
    const double second = random_between(random, 0, 2 * M_PI);
    const double a = sqrt(1 - share);
    const double b = sqrt(share);
    return (scree_quat){(float)(a * sin(first)), (float)(a * cos(first)), (float)(b * sin(second)),
                        (float)(b * cos(second))};
}
