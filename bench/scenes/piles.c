#include "scenes/builder.h"
#include "scenes/scenes.h"

#include <math.h>
#include <string.h>

#define BIN_HEIGHT 40.0 /* m */

typedef struct lattice_plan {
    size_t layers;
    double spacing, base; /* m; base is the height of the lowest centres */
    bool turned;
} lattice_plan;

static const lattice_plan sphere_lattice = {.layers = 20, .spacing = 1.1, .base = 0.6};
static const lattice_plan box_lattice = {.layers = 20, .spacing = 1.5, .base = 0.8, .turned = true};

/* Uses all the scene's shapes so far in turn. Returns half the lattice's width. */
static double add_lattice(bench_scene *scene, lattice_plan lattice, size_t bodies)
{
    const double jitter = 0.04;
    const double odd_layer_shift = 0.25;
    const size_t side = nearest_count(sqrt((double)bodies / (double)lattice.layers));
    for (size_t i = 0; i < side * side * lattice.layers; i++) {
        const size_t layer = i / (side * side);
        const double shift = layer % 2 ? odd_layer_shift : 0;
        scree_point position = {centred(i % side, side, lattice.spacing) + shift,
                                lattice.base + (double)layer * lattice.spacing,
                                centred(i / side % side, side, lattice.spacing) + shift};
        position.x += random_between(&scene->random, -jitter, jitter);
        position.z += random_between(&scene->random, -jitter, jitter);
        const uint32_t shape = (uint32_t)(i % scene->shape_count);
        scene_body *body = add_body(scene, shape, position, ROLE_ACTIVE);
        if (lattice.turned) {
            body->rotation = random_rotation(&scene->random);
        }
    }
    return (double)side * lattice.spacing / 2;
}

static scree_aabb bin_around(double lattice_half_width)
{
    const double half = lattice_half_width + 0.5;
    return (scree_aabb){{-half, 0, -half}, {half, BIN_HEIGHT, half}};
}

static void add_pile(bench_scene *scene, lattice_plan lattice, size_t bodies)
{
    add_room(scene, bin_around(add_lattice(scene, lattice, bodies)),
             SIDES_X | SIDES_Z | SIDE_FLOOR);
}

static void add_mixed_shapes(bench_scene *scene)
{
    add_sphere(scene, 0.5F);
    add_shape(scene, (scene_shape){.kind = SHAPE_CAPSULE, .radius = 0.3F, .half_height = 0.35F});
    add_cube(scene, 0.4F);
}

void describe_spheres(bench_scene *scene, size_t bodies)
{
    add_sphere(scene, 0.5F);
    add_pile(scene, sphere_lattice, bodies);
}

void describe_boxes(bench_scene *scene, size_t bodies)
{
    add_cube(scene, 0.4F);
    add_pile(scene, box_lattice, bodies);
}

void describe_mixed(bench_scene *scene, size_t bodies)
{
    add_mixed_shapes(scene);
    add_pile(scene, box_lattice, bodies);
}

void describe_rocks(bench_scene *scene, size_t bodies)
{
    enum { HULLS = 8, POINTS = 16 };
    for (int i = 0; i < HULLS; i++) {
        scene_shape hull = {.kind = SHAPE_HULL, .point_count = POINTS};
        hull.points = allocate(POINTS, sizeof *hull.points);
        for (int point = 0; point < POINTS; point++) {
            hull.points[point] = random_direction(&scene->random, 0.65);
        }
        add_shape(scene, hull);
    }
    add_pile(scene, box_lattice, bodies);
}

void describe_planks(bench_scene *scene, size_t bodies)
{
    enum { SIZES = 8 };
    for (int i = 0; i < SIZES; i++) {
        scene_shape plank = {.kind = SHAPE_BOX};
        plank.half_extents.x = (float)random_between(&scene->random, 0.4, 0.65);
        plank.half_extents.y = (float)random_between(&scene->random, 0.05, 0.1);
        plank.half_extents.z = (float)random_between(&scene->random, 0.15, 0.25);
        add_shape(scene, plank);
    }
    add_pile(scene, box_lattice, bodies);
}

void describe_barrels(bench_scene *scene, size_t bodies)
{
    add_shape(scene, (scene_shape){.kind = SHAPE_CYLINDER, .radius = 0.4F, .half_height = 0.5F});
    add_pile(scene, box_lattice, bodies);
}

void describe_clumps(bench_scene *scene, size_t bodies)
{
    scene_shape clump = {.kind = SHAPE_CLUMP, .radius = 0.45F, .point_count = 2};
    clump.points = allocate(2, sizeof *clump.points);
    clump.points[0] = (scree_vec3){-clump.radius / 2, 0, 0};
    clump.points[1] = (scree_vec3){clump.radius / 2, 0, 0};
    add_shape(scene, clump);
    add_pile(scene, box_lattice, bodies);
}

void describe_unclumped(bench_scene *scene, size_t bodies)
{
    add_sphere(scene, 0.45F);
    add_pile(scene, box_lattice, bodies);
}

void describe_ordered(bench_scene *scene, size_t bodies)
{
    describe_spheres(scene, bodies);
    scene->ordered = true;
}

/* The lattice of the spheres, a tenth of the size and five times as deep. */
void describe_deep(bench_scene *scene, size_t bodies)
{
    const double scale = 0.1;
    lattice_plan deep = sphere_lattice;
    deep.layers = 100;
    add_sphere(scene, (float)(0.5 * scale));
    const double half = scale * bin_around(add_lattice(scene, deep, bodies)).upper.x;
    for (size_t i = 0; i < scene->body_count; i++) {
        const scree_point p = scene->bodies[i].position;
        scene->bodies[i].position = (scree_point){scale * p.x, scale * p.y, scale * p.z};
    }
    add_room(scene, (scree_aabb){{-half, 0, -half}, {half, BIN_HEIGHT, half}},
             SIDES_X | SIDES_Z | SIDE_FLOOR);
}

static double terrain_height(double x, double z)
{
    return sin(x / 3) * cos(z / 3) - 1;
}

/* A square of 1 m cells, `reach` of them each way from the origin. */
static scene_shape terrain_mesh(uint32_t reach)
{
    const uint32_t side = 2 * reach + 1;
    scene_shape mesh = {.kind = SHAPE_MESH, .point_count = (size_t)side * side};
    mesh.points = allocate(mesh.point_count, sizeof *mesh.points);
    mesh.indices = allocate(6 * mesh.point_count, sizeof *mesh.indices);
    for (uint32_t row = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++) {
            const uint32_t i = row * side + column;
            const double x = centred(column, side, 1);
            const double z = centred(row, side, 1);
            mesh.points[i] = (scree_vec3){(float)x, (float)terrain_height(x, z), (float)z};
            if (column + 1 < side && row + 1 < side) {
                const uint32_t corners[] = {i, i + side, i + 1, i + 1, i + side, i + side + 1};
                memcpy(&mesh.indices[3 * mesh.triangle_count], corners, sizeof corners);
                mesh.triangle_count += 2;
            }
        }
    }
    return mesh;
}

void describe_terrain(bench_scene *scene, size_t bodies)
{
    lattice_plan shallow = box_lattice;
    shallow.layers = 4;
    add_mixed_shapes(scene);
    const double reach = ceil(add_lattice(scene, shallow, bodies) + 30);
    const uint32_t mesh = add_shape(scene, terrain_mesh((uint32_t)reach));
    add_body(scene, mesh, (scree_point){0, 0, 0}, ROLE_WALL);
    scene->bounds = (scree_aabb){{-reach, -INFINITY, -reach}, {reach, INFINITY, reach}};
    scene->ground = terrain_height;
}

/* Without gravity nothing moves, so every engine casts at the same geometry. */
void describe_ray_target(bench_scene *scene, size_t bodies)
{
    describe_mixed(scene, bodies);
    scene->gravity = 0;
}

void describe_stray(bench_scene *scene, size_t bodies)
{
    describe_spheres(scene, bodies);
    add_body(scene, 0, (scree_point){1e6, 0, 0}, ROLE_PROP);
}

/* So slender a column stands only on the finest level. */
void describe_tower(bench_scene *scene, size_t bodies)
{
    enum { CUBES = 100 };
    describe_spheres(scene, bodies);
    const double x = scene->bounds.upper.x + 10;
    const uint32_t cube = add_cube(scene, 0.5F);
    for (int i = -1; i < CUBES; i++) {
        add_body(scene, cube, (scree_point){x, 0.5 + i, 0}, i < 0 ? ROLE_WALL : ROLE_PROP);
    }
}

/* The pile is shallow, so that a fifth of it touches the tray. */
static void add_pile_on_tray(bench_scene *scene, size_t bodies, body_role tray_role)
{
    const double thickness = 1;
    const double clearance = 0.05;
    lattice_plan shallow = sphere_lattice;
    shallow.layers = 5;
    add_sphere(scene, 0.5F);
    scree_aabb bin = bin_around(add_lattice(scene, shallow, bodies));
    const double half = bin.upper.x - clearance;
    add_slab(scene, (scree_aabb){{-half, -thickness, -half}, {half, 0, half}}, tray_role);
    bin.lower.y = -thickness;
    add_room(scene, bin, SIDES_X | SIDES_Z | SIDE_FLOOR);
    scene->bounds.lower.y = 0;
}

void describe_loose_tray(bench_scene *scene, size_t bodies)
{
    add_pile_on_tray(scene, bodies, ROLE_PROP);
}

void describe_fixed_tray(bench_scene *scene, size_t bodies)
{
    add_pile_on_tray(scene, bodies, ROLE_WALL);
}

/* One layer of bodies 1 m wide on a floor of its own, beside the bin. */
static void add_field(bench_scene *scene, uint32_t shape, size_t count, body_role role)
{
    const double spacing = 1.5;
    const size_t side = nearest_count(sqrt((double)count));
    const double half = (double)side * spacing / 2;
    const double middle = scene->bounds.upper.x + 3 * WALL_THICKNESS + half;
    for (size_t i = 0; i < side * side; i++) {
        const scree_point position = {middle + centred(i % side, side, spacing), 0.5,
                                      centred(i / side, side, spacing)};
        add_body(scene, shape, position, role);
    }
    add_slab(scene, (scree_aabb){{middle - half, -WALL_THICKNESS, -half}, {middle + half, 0, half}},
             ROLE_WALL);
}

void describe_no_sleepers(bench_scene *scene, size_t bodies)
{
    describe_spheres(scene, bodies / 100);
    scene->sleeping = true;
}

void describe_sleepers(bench_scene *scene, size_t bodies)
{
    describe_no_sleepers(scene, bodies);
    add_field(scene, 0, bodies, ROLE_SLEEPER);
}

void describe_statics(bench_scene *scene, size_t bodies)
{
    describe_spheres(scene, bodies / 40);
    add_field(scene, add_cube(scene, 0.5F), bodies, ROLE_POST);
}
