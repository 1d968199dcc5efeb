/* Any cloud of points is refused with a cause, or gives a closed hull that holds it, weighs what it
 * should, and collides. */
#include "fuzz/input.h"
#include "support/random.h"
#include "support/vector.h"

enum { MOST_POINTS = 1024, MOST_VERTICES = 256, MOST_CORNERS = 3 * (2 * MOST_VERTICES - 4) };

typedef struct surface {
    scree_vec3 corners[MOST_CORNERS];
    size_t count;
    double volume, area, width, reach; /* `reach` is from the origin */
} surface;

static vector between(scree_vec3 to, scree_vec3 from)
{
    return vector_add(vector_from(to), vector_scale(vector_from(from), -1));
}

static void measure(surface *hull)
{
    hull->volume = hull->area = hull->width = hull->reach = 0;
    for (const scree_vec3 *c = hull->corners; c < hull->corners + hull->count; c += 3) {
        vector area = vector_cross(between(c[1], c[0]), between(c[2], c[0]));
        hull->volume += vector_dot(area, between(c[0], hull->corners[0])) / 6;
        hull->area += vector_length(area) / 2;
    }
    for (size_t i = 0; i < hull->count; i++) {
        hull->width =
            fmax(hull->width, 2 * vector_length(between(hull->corners[i], hull->corners[0])));
        hull->reach = fmax(hull->reach, vector_length(vector_from(hull->corners[i])));
    }
}

static bool same(scree_vec3 a, scree_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static scree_vec3 next_corner(const surface *hull, size_t i)
{
    return hull->corners[i % 3 == 2 ? i - 2 : i + 1];
}

static void require_closed(const surface *hull)
{
    for (size_t i = 0; i < hull->count; i++) {
        scree_vec3 from = hull->corners[i];
        scree_vec3 to = next_corner(hull, i);
        int opposites = 0;
        for (size_t k = 0; k < hull->count; k++)
            opposites += same(hull->corners[k], to) && same(next_corner(hull, k), from);
        require(opposites == 1);
    }
}

static double support(const scree_vec3 *points, size_t count, vector direction)
{
    double furthest = -INFINITY;
    for (size_t i = 0; i < count; i++)
        furthest = fmax(furthest, vector_dot(vector_from(points[i]), direction));
    return furthest;
}

/* A point may stand a little above each face, and so further beyond a sharp edge: by the ratio of
 * the width to the inner radius, which is at least volume / area. */
static void require_holds(const surface *hull, const scree_vec3 *points, size_t count)
{
    double above_faces = 1e-5 * hull->width + 1e-6 * hull->reach;
    double tolerance = above_faces * hull->width * hull->area / hull->volume;
    test_random random = {count};
    for (int i = 0; i < 8; i++) {
        vector direction = vector_from(random_unit_vector(&random));
        double lost =
            support(points, count, direction) - support(hull->corners, hull->count, direction);
        require(lost >= 0 && (lost <= tolerance || hull->count == MOST_CORNERS));
    }
}

/* Two of them, scaled to a metre, overlap each other and the ground. */
static void require_usable(scree_world *world, scree_shape shape, const surface *hull)
{
    scree_body_def def = scree_body_def_default();
    def.shape = shape;
    def.scale = (float)(1 / hull->width);
    double scale = def.scale;
    def.position = vector_scale(vector_from(hull->corners[0]), -scale);
    scree_body bodies[2];
    for (int i = 0; i < 2; i++) {
        bodies[i] = scree_body_create(world, &def);
        if (!bodies[i].id) {
            require(strstr(scree_last_error().message, "scale") != NULL);
            return;
        }
        def.position.y += 0.01;
    }
    double mass = def.material.density * hull->volume * scale * scale * scale;
    require(fabs(scree_body_mass(world, bodies[0]) / mass - 1) < 1e-3);

    def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.shape = scree_shape_create_plane(world);
    require(scree_body_create(world, &def).id != 0);
    for (int step = 0; step < 2; step++)
        require(scree_world_step(world, 1.0f / 60) == SCREE_OK);
    for (int i = 0; i < 2; i++) {
        require(scree_body_mass(world, bodies[i]) > 0); /* or it was frozen */
        require(vector_length(vector_from(scree_body_linear_velocity(world, bodies[i]))) < 100);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static scree_vec3 points[MOST_POINTS];
    static surface hull;
    fuzz_input input = {data, size};
    fuzz_lattice lattice = input_lattice(&input);
    size_t count = 0;
    while (input.size > 0 && count < MOST_POINTS)
        points[count++] = input_point(&input, &lattice);

    scree_world *world = fuzz_world_create();
    scree_shape shape = scree_shape_create_hull(world, points, count);
    if (shape.id) {
        hull.count = scree_shape_read_triangles(world, shape, hull.corners, MOST_CORNERS);
        require(hull.count >= 12 && hull.count <= MOST_CORNERS);
        measure(&hull);
        require(hull.volume > 0);
        require_closed(&hull);
        require_holds(&hull, points, count);
        require_usable(world, shape, &hull);
    } else {
        require(scree_last_error().status == SCREE_INVALID_ARGUMENT);
    }
    scree_world_destroy(world);
    return 0;
}
