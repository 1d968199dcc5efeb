#include "laws/solid.h"

#include <assert.h>

#include "laws/draw.h"

enum { MAX_HULL_POINTS = 30, MAX_HULL_CORNERS = 6 * MAX_HULL_POINTS, MAX_CLUSTER_PARTS = 4 };

/* Makes shapes for bodies of one scale. */
typedef struct workshop {
    trial *scene;
    float body_scale;
} workshop;

static float shape_length(workshop shop, double length)
{
    return (float)(length * shop.scene->options.scale / shop.body_scale);
}

static scree_vec3 shape_vector(workshop shop, vector v)
{
    return (scree_vec3){shape_length(shop, v.x), shape_length(shop, v.y), shape_length(shop, v.z)};
}

/* Adds weight * a b^T. */
static void add_moment(solid *form, vector a, vector b, double weight)
{
    const double factors[] = {a.x, a.y, a.z};
    for (int row = 0; row < 3; row++)
        form->moments[row] = vector_add(form->moments[row], vector_scale(b, weight * factors[row]));
}

/* A solid that is symmetric about its origin's three planes, and fits a box of `size`. */
static solid symmetric(const char *name, scree_shape shape, vector size, double reach,
                       double volume, vector mean_squares)
{
    vector m = vector_scale(mean_squares, volume);
    return (solid){.name = name,
                   .shape = shape,
                   .body_scale = 1,
                   .length = fmax(size.x, fmax(size.y, size.z)),
                   .thickness = fmin(size.x, fmin(size.y, size.z)),
                   .axis = size.y >= size.x ? Y_AXIS : X_AXIS,
                   .reach = reach,
                   .volume = volume,
                   .moments = {{m.x, 0, 0}, {0, m.y, 0}, {0, 0, m.z}}};
}

static solid sphere(workshop shop, double diameter)
{
    double r = diameter / 2, square = r * r / 5;
    scree_shape shape = scree_shape_create_sphere(shop.scene->world, shape_length(shop, r));
    return symmetric("sphere", shape, (vector){diameter, diameter, diameter}, r,
                     4 * M_PI / 3 * r * r * r, (vector){square, square, square});
}

static solid box(workshop shop, vector size)
{
    vector half = vector_scale(size, 0.5);
    scree_shape shape = scree_shape_create_box(shop.scene->world, shape_vector(shop, half));
    return symmetric("box", shape, size, vector_length(half), size.x * size.y * size.z,
                     (vector){half.x * half.x / 3, half.y * half.y / 3, half.z * half.z / 3});
}

static solid cylinder(workshop shop, double diameter, double height)
{
    double r = diameter / 2, h = height / 2;
    scree_shape shape = scree_shape_create_cylinder(shop.scene->world, shape_length(shop, r),
                                                    shape_length(shop, h));
    return symmetric(r > h ? "disc" : "cylinder", shape, (vector){diameter, height, diameter},
                     hypot(r, h), M_PI * r * r * height, (vector){r * r / 4, h * h / 3, r * r / 4});
}

static solid capsule(workshop shop, double diameter, double length)
{
    double r = diameter / 2, h = fmax(length / 2 - r, r / 10);
    double tube = 2 * M_PI * r * r * h, caps = 4 * M_PI / 3 * r * r * r, volume = tube + caps;
    double across = (tube * r * r / 4 + caps * r * r / 5) / volume;
    /* A hemisphere's centre lies 3r/8 from its flat side. */
    double along = (tube * h * h / 3 + caps * (r * r / 5 + 0.75 * h * r + h * h)) / volume;
    scree_shape shape =
        scree_shape_create_capsule(shop.scene->world, shape_length(shop, r), shape_length(shop, h));
    return symmetric("capsule", shape, (vector){diameter, 2 * (h + r), diameter}, h + r, volume,
                     (vector){across, along, across});
}

/* Sums the tetrahedra between the origin and each triangle of the hull's surface. */
static solid hull(workshop shop, const vector *points, size_t count, double length)
{
    scree_vec3 given[MAX_HULL_POINTS], corners[MAX_HULL_CORNERS];
    for (size_t i = 0; i < count; i++)
        given[i] = shape_vector(shop, points[i]);
    solid form = {.name = "hull", .body_scale = 1, .length = length, .thickness = length};
    form.axis = Y_AXIS;
    form.shape = scree_shape_create_hull(shop.scene->world, given, count);
    size_t corner_count =
        scree_shape_read_triangles(shop.scene->world, form.shape, corners, MAX_HULL_CORNERS);
    assert(corner_count <= MAX_HULL_CORNERS);
    for (size_t first = 0; first + 3 <= corner_count; first += 3) {
        vector p[4] = {{0}};
        for (size_t i = 0; i < 3; i++) {
            p[i] = vector_scale(vector_from(corners[first + i]),
                                shop.body_scale / shop.scene->options.scale);
            p[3] = vector_add(p[3], p[i]);
        }
        vector normal = vector_cross(vector_subtract(p[1], p[0]), vector_subtract(p[2], p[0]));
        double volume = vector_dot(p[0], normal) / 6, width = 0;
        form.volume += volume;
        form.centre = vector_add(form.centre, vector_scale(p[3], volume / 4));
        for (int i = 0; i < 4; i++)
            add_moment(&form, p[i], p[i], volume / 20);
        for (size_t i = 0; i < count; i++)
            width = fmax(width, vector_dot(normal, vector_subtract(p[0], points[i])));
        form.thickness = fmin(form.thickness, width / vector_length(normal));
    }
    form.centre = vector_scale(form.centre, 1 / form.volume);
    add_moment(&form, form.centre, form.centre, -form.volume);
    for (size_t i = 0; i < count; i++)
        form.reach = fmax(form.reach, vector_distance(points[i], form.centre));
    return form;
}

/* Points on an ellipsoid that lies off the origin. Its six poles are among them, so the hull is at
 * least 1/sqrt(3) as thick. */
static solid draw_hull(workshop shop, vector size)
{
    vector points[MAX_HULL_POINTS] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                      {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};
    size_t count = (size_t)draw_magnitude(shop.scene, 6, MAX_HULL_POINTS);
    vector offset = vector_from(random_in_cube(&shop.scene->random, 0.5f));
    for (size_t i = 0; i < count; i++) {
        vector p = i < 6 ? points[i] : vector_from(random_unit_vector(&shop.scene->random));
        p = vector_scale(vector_add(p, offset), 0.5);
        points[i] = (vector){p.x * size.x, p.y * size.y, p.z * size.z};
    }
    return hull(shop, points, count, size.y);
}

static solid draw_convex(workshop shop, solid_kind kind, double length, double thickness)
{
    double width = draw_magnitude(shop.scene, thickness, length);
    switch (kind) {
    case SOLID_SPHERE:
        return sphere(shop, length);
    case SOLID_BOX:
        return box(shop, (vector){width, length, thickness});
    case SOLID_CAPSULE:
        return capsule(shop, thickness, length);
    case SOLID_CYLINDER:
        return cylinder(shop, thickness, length);
    case SOLID_DISC:
        return cylinder(shop, length, thickness);
    default:
        return draw_hull(shop, (vector){fmin(length, width * sqrt(3)), length,
                                        fmin(length, thickness * sqrt(3))});
    }
}

/* Where parts overlap their mass counts twice, as the API says. */
static solid compound(workshop shop, const char *name, const solid *parts, const scree_pose *poses,
                      int count, double length)
{
    solid form = {.name = name, .length = length, .thickness = length, .axis = Y_AXIS};
    const vector axes[] = {X_AXIS, Y_AXIS, Z_AXIS};
    scree_compound_part placed[SOLID_MAX_PARTS];
    for (int i = 0; i < count; i++) {
        scree_quat rotation = poses[i].rotation;
        placed[i] = (scree_compound_part){
            parts[i].shape, {vector_from(shape_vector(shop, poses[i].position)), rotation}};
        vector centre = pose_apply(poses[i], parts[i].centre);
        form.thickness = fmin(form.thickness, parts[i].thickness);
        form.volume += parts[i].volume;
        form.centre = vector_add(form.centre, vector_scale(centre, parts[i].volume));
        add_moment(&form, centre, centre, parts[i].volume);
        for (int row = 0; row < 3; row++)
            add_moment(&form, vector_rotate(rotation, axes[row]),
                       vector_rotate(rotation, parts[i].moments[row]), 1);
    }
    form.centre = vector_scale(form.centre, 1 / form.volume);
    add_moment(&form, form.centre, form.centre, -form.volume);
    for (int i = 0; i < count; i++) {
        double distance = vector_distance(pose_apply(poses[i], parts[i].centre), form.centre);
        form.reach = fmax(form.reach, distance + parts[i].reach);
    }
    form.shape = scree_shape_create_compound(shop.scene->world, placed, (size_t)count);
    return form;
}

static solid draw_dumbbell(workshop shop, double length, double thickness)
{
    double bar = fmin(thickness, length / 4);
    solid parts[3];
    scree_pose poses[3] = {[2].rotation.w = 1};
    double diameter = 0;
    for (int end = 0; end < 2; end++) {
        if (end == 0 || draw_chance(shop.scene, 0.5))
            diameter = draw_uniform(shop.scene, 1.2 * bar, length / 2);
        parts[end] = sphere(shop, diameter);
        poses[end] = (scree_pose){{0, (end - 0.5) * (length - diameter), 0}, {0, 0, 0, 1}};
    }
    parts[2] = capsule(shop, bar, length - bar);
    return compound(shop, "dumbbell", parts, poses, 3, length);
}

/* Convex parts that all hold the origin, and stick out from it. */
static solid draw_cluster(workshop shop, double length, double thickness)
{
    solid parts[MAX_CLUSTER_PARTS];
    scree_pose poses[MAX_CLUSTER_PARTS];
    int count = draw_integer(shop.scene, 2, MAX_CLUSTER_PARTS);
    double part_length = 0.6 * length;
    for (int i = 0; i < count; i++) {
        solid_kind kind = (solid_kind)draw_integer(shop.scene, 0, SOLID_HULL);
        parts[i] = draw_convex(shop, kind, part_length, fmin(thickness, part_length));
        scree_quat rotation = random_rotation(&shop.scene->random);
        vector held = vector_add(parts[i].centre, vector_scale(parts[i].axis, part_length / 3));
        poses[i] = (scree_pose){vector_scale(vector_rotate(rotation, held), -1), rotation};
    }
    return compound(shop, "cluster", parts, poses, count, length);
}

solid solid_draw(trial *scene, solid_kind kind, double length, double thickness)
{
    workshop shop = {scene, draw_chance(scene, 0.3) ? (float)draw_magnitude(scene, 0.25, 2) : 1};
    solid form;
    if (kind == SOLID_DUMBBELL)
        form = draw_dumbbell(shop, length, thickness);
    else if (kind == SOLID_CLUSTER)
        form = draw_cluster(shop, length, thickness);
    else
        form = draw_convex(shop, kind, length, thickness);
    form.body_scale = shop.body_scale;
    return form;
}

solid solid_sphere(trial *scene, double diameter)
{
    return sphere((workshop){scene, 1}, diameter);
}

solid solid_brick(trial *scene, vector size, bool as_hull)
{
    if (!as_hull)
        return box((workshop){scene, 1}, size);
    vector corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = (vector){size.x * ((i & 1) - 0.5), size.y * ((i >> 1 & 1) - 0.5),
                              size.z * ((i >> 2) - 0.5)};
    return hull((workshop){scene, 1}, corners, 8, fmax(size.x, fmax(size.y, size.z)));
}

solid solid_ring(trial *scene, double radius, double wire, int links)
{
    assert(links <= SOLID_MAX_PARTS);
    workshop shop = {scene, 1};
    solid parts[SOLID_MAX_PARTS];
    scree_pose poses[SOLID_MAX_PARTS];
    solid link = capsule(shop, wire, 2 * radius * sin(M_PI / links) + wire);
    for (int i = 0; i < links; i++) {
        scree_quat around = rotation_about(Y_AXIS, 2 * M_PI * i / links);
        parts[i] = link;
        poses[i].position = vector_rotate(around, (vector){radius * cos(M_PI / links), 0, 0});
        poses[i].rotation = rotation_after(around, rotation_about(X_AXIS, M_PI / 2));
    }
    solid form = compound(shop, "ring", parts, poses, links, 2 * radius + wire);
    form.body_scale = 1;
    form.axis = X_AXIS;
    form.reach = radius + wire / 2;
    return form;
}

double solid_spin_energy(const solid *form, vector spin)
{
    const vector *m = form->moments;
    vector product = {vector_dot(m[0], spin), vector_dot(m[1], spin), vector_dot(m[2], spin)};
    return ((m[0].x + m[1].y + m[2].z) * vector_dot(spin, spin) - vector_dot(spin, product)) / 2;
}
