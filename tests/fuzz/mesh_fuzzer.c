/* Any triangles or heights are refused with a cause, or give a surface that keeps each triangle of
 * some width once, stops rays at it, and collides. */
#include <float.h>

#include "fuzz/input.h"
#include "support/vector.h"

enum { MOST_VERTICES = 256, MOST_TRIANGLES = 512, MOST_SIDE = 16 };

typedef struct soup {
    scree_vec3 vertices[MOST_VERTICES];
    uint32_t indices[3 * MOST_TRIANGLES];
    size_t vertex_count, triangle_count;
} soup;

static scree_shape create_mesh(scree_world *world, fuzz_input *input, soup *given)
{
    fuzz_lattice lattice = input_lattice(input);
    given->vertex_count = 1U + input_byte(input);
    for (size_t i = 0; i < given->vertex_count; i++)
        given->vertices[i] = input_point(input, &lattice);
    bool in_range = true;
    size_t count = 0;
    while ((input->size > 0 || count % 3 != 0) && count < 3 * MOST_TRIANGLES) {
        uint32_t byte = input_byte(input);
        given->indices[count] = byte == UINT8_MAX ? byte : byte % (uint32_t)given->vertex_count;
        in_range &= given->indices[count++] < given->vertex_count;
    }
    given->triangle_count = count / 3;
    scree_shape shape = scree_shape_create_mesh(world, given->vertices, given->vertex_count,
                                                given->indices, given->triangle_count);
    require(in_range || !shape.id);
    return shape;
}

static scree_shape create_height_field(scree_world *world, fuzz_input *input, soup *given)
{
    fuzz_lattice lattice = input_lattice(input);
    uint32_t columns = input_byte(input) % (MOST_SIDE + 1);
    uint32_t rows = input_byte(input) % (MOST_SIDE + 1);
    float spacing = input_coordinate(input, &lattice) * lattice.spacing;
    float heights[MOST_SIDE * MOST_SIDE];
    given->triangle_count = 0;
    for (uint32_t i = 0; i < columns * rows; i++) {
        uint32_t column = i % columns;
        uint32_t row = i / columns;
        heights[i] = input_coordinate(input, &lattice) * lattice.spacing;
        given->vertices[i] =
            (scree_vec3){(float)column * spacing, heights[i], (float)row * spacing};
        if (column + 1 < columns && row + 1 < rows) {
            const uint32_t cell[] = {i, i + columns, i + 1, i + 1, i + columns, i + columns + 1};
            memcpy(&given->indices[3 * given->triangle_count], cell, sizeof cell);
            given->triangle_count += 2;
        }
    }
    return scree_shape_create_height_field(world, heights, columns, rows, spacing);
}

typedef struct triangle {
    vector corners[3], middle, normal;
    double longest, width, reach; /* `reach` is from the origin */
} triangle;

static triangle triangle_at(const soup *given, size_t index)
{
    triangle t = {0};
    for (size_t k = 0; k < 3; k++) {
        t.corners[k] = vector_from(given->vertices[given->indices[3 * index + k]]);
        t.middle = vector_add(t.middle, vector_scale(t.corners[k], 1.0 / 3));
        t.reach = fmax(t.reach, vector_length(t.corners[k]));
    }
    vector sides[3];
    for (size_t k = 0; k < 3; k++) {
        sides[k] = vector_add(t.corners[(k + 1) % 3], vector_scale(t.corners[k], -1));
        t.longest = fmax(t.longest, vector_length(sides[k]));
    }
    vector area = vector_cross(sides[0], sides[1]);
    t.width = vector_length(area) / t.longest;
    t.normal = vector_scale(area, 1 / vector_length(area));
    return t;
}

/* Far wider than the rounding of its coordinates, and than the smallest size. */
static bool is_wide(const triangle *t)
{
    return t->width > 1e-4 * t->reach && t->width > 1e-5;
}

static bool has_corner(const scree_vec3 *corners, vector corner)
{
    for (int k = 0; k < 3; k++)
        if (vector_distance(vector_from(corners[k]), corner) < 2.0 * FLT_MIN)
            return true;
    return false;
}

static void require_kept_once(const triangle *t, const scree_vec3 *kept, size_t corner_count)
{
    int copies = 0;
    for (const scree_vec3 *c = kept; c < kept + corner_count; c += 3)
        copies += has_corner(c, t->corners[0]) && has_corner(c, t->corners[1]) &&
                  has_corner(c, t->corners[2]);
    require(copies == 1);
}

/* Another triangle may be in the way, so the hit is at the middle of the ray or before it. */
static void require_stops_ray(const scree_world *world, const triangle *t, size_t triangle_count)
{
    scree_ray ray = {vector_add(t->middle, vector_scale(t->normal, t->longest)),
                     vector_round(vector_scale(t->normal, -2 * t->longest))};
    scree_hit hit = scree_cast_ray(world, ray, NULL);
    require(hit.body.id && hit.fraction < 0.51f && hit.part < triangle_count);
    require(fabs(vector_length(vector_from(hit.normal)) - 1) < 1e-3);
}

/* A ball, a box and a capsule are thrown at one corner each. They may start within the surface, and
 * be pushed out as fast as a fall through their radius, which is at most 1.5 times their scale.
 * None may reach ten times the greater of those two speeds. */
static void require_collides(scree_world *world, const triangle *t)
{
    const scree_shape shapes[] = {scree_shape_create_sphere(world, 1),
                                  scree_shape_create_box(world, (scree_vec3){1, 0.5f, 1}),
                                  scree_shape_create_capsule(world, 0.5f, 1)};
    float scale = (float)fmin(fmax(t->longest / 4, 1e-3), 1e3);
    double limit = 10 * fmax(10, sqrt(2 * 9.81 * 1.5 * scale));
    scree_body bodies[3];
    for (int k = 0; k < 3; k++) {
        scree_body_def def = scree_body_def_default();
        def.shape = shapes[k];
        def.scale = scale;
        def.position = vector_add(t->corners[k], vector_scale(t->normal, def.scale));
        def.linear_velocity = vector_round(vector_scale(t->normal, -10));
        def.category = 2;
        def.mask = 1;
        bodies[k] = scree_body_create(world, &def);
        require(bodies[k].id != 0);
    }
    for (int step = 0; step < 2; step++)
        require(scree_world_step(world, 1.0f / 60) == SCREE_OK);
    for (int k = 0; k < 3; k++) {
        require(scree_body_mass(world, bodies[k]) > 0); /* or it was frozen */
        require(vector_length(vector_from(scree_body_linear_velocity(world, bodies[k]))) < limit);
    }
}

static void require_sound(scree_world *world, scree_shape shape, const soup *given)
{
    static scree_vec3 kept[3 * MOST_TRIANGLES];
    size_t corner_count = scree_shape_read_triangles(world, shape, kept, 3 * MOST_TRIANGLES);
    require(corner_count <= 3 * given->triangle_count);
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.shape = shape;
    require(scree_body_create(world, &def).id != 0);

    triangle target = {0};
    for (size_t i = 0; i < given->triangle_count; i++) {
        triangle t = triangle_at(given, i);
        if (is_wide(&t)) {
            require_kept_once(&t, kept, corner_count);
            require_stops_ray(world, &t, given->triangle_count);
            target = t;
        }
    }
    if (is_wide(&target))
        require_collides(world, &target);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static soup given;
    fuzz_input input = {data, size};
    scree_world *world = fuzz_world_create();
    scree_shape shape = input_byte(&input) % 4 == 3 ? create_height_field(world, &input, &given)
                                                    : create_mesh(world, &input, &given);
    if (shape.id)
        require_sound(world, shape, &given);
    else
        require(scree_last_error().status == SCREE_INVALID_ARGUMENT);
    scree_world_destroy(world);
    return 0;
}
