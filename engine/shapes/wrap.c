#include "shapes/wrap.h"

#include "core/error.h"
#include "shapes/form.h"
#include "shapes/precise.h"

/* Steps across the cloud's box. A determinant of three differences then fits 63 bits, so whether a
 * point lies above a facet is decided exactly, and the surface stays closed and convex. */
#define GRID_STEPS 1048576.0

/* Shares of the cloud's width: the tolerance, a few grid steps, and the least thickness. */
#define PLANE_TOLERANCE 3e-6
#define LEAST_THICKNESS 2e-5
/* The share of a coordinate by which rounding to float may have moved it. */
#define COORDINATE_ROUNDING 1.2e-7

/* Each new vertex may bury old ones, so the vertex limit alone does not bound the work. */
enum { MOST_ADDITIONS = 4 * SCREE_MAX_HULL_VERTICES, FACET_SLOTS = 2 * SCREE_MAX_WRAP_TRIANGLES };

typedef struct grid_point {
    int32_t x, y, z;
} grid_point;

typedef struct facet {
    uint32_t corners[3];
    int64_t normal[3];
    double metres; /* for each unit of height() */
    enum { FACET_FREE, FACET_LIVE, FACET_BURIED } state;
} facet;

/* A point that is still outside, with the facet that it stands highest above. */
typedef struct outsider {
    uint32_t point, facet;
    float height; /* metres */
} outsider;

typedef struct wrapper {
    const scree_vec3 *points;
    uint32_t point_count;
    grid_point *grid;
    scree_precise density; /* grid steps a metre */
    double tolerance;
    outsider *outsiders;
    uint32_t outsider_count;
    facet facets[FACET_SLOTS];
    uint32_t live_count;
    uint32_t fresh[SCREE_MAX_WRAP_TRIANGLES], fresh_count; /* the latest vertex's facets */
} wrapper;

static int64_t height(const wrapper *w, const facet *f, uint32_t point)
{
    grid_point p = w->grid[point];
    grid_point base = w->grid[f->corners[0]];
    return f->normal[0] * (p.x - base.x) + f->normal[1] * (p.y - base.y) +
           f->normal[2] * (p.z - base.z);
}

static facet make_facet(const wrapper *w, uint32_t a, uint32_t b, uint32_t c)
{
    const grid_point *g = w->grid;
    const int64_t u[3] = {g[b].x - g[a].x, g[b].y - g[a].y, g[b].z - g[a].z};
    const int64_t v[3] = {g[c].x - g[a].x, g[c].y - g[a].y, g[c].z - g[a].z};
    facet f = {
        .corners = {a, b, c},
        .normal = {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]},
        .state = FACET_LIVE};
    scree_precise slope = {(double)f.normal[0] * w->density.x, (double)f.normal[1] * w->density.y,
                           (double)f.normal[2] * w->density.z};
    f.metres = 1 / (precise_length(slope) + 1e-150);
    return f;
}

static void add_facet(wrapper *w, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t slot = w->fresh_count ? w->fresh[w->fresh_count - 1] : 0;
    while (w->facets[slot].state != FACET_FREE) {
        slot++;
    }
    w->facets[slot] = make_facet(w, a, b, c);
    w->fresh[w->fresh_count++] = slot;
    w->live_count++;
}

/* ---- The first tetrahedron ---- */

/* The point furthest from the affine span of `base` and some unit directions at right angles. Its
 * own direction from the span is appended to those. */
static double furthest_from_span(const wrapper *w, uint32_t base, scree_precise *directions,
                                 int direction_count, uint32_t *furthest)
{
    double best = -1;
    for (uint32_t i = 0; i < w->point_count; i++) {
        scree_precise rest = precise_between(w->points[i], w->points[base]);
        for (int k = 0; k < direction_count; k++) {
            rest = precise_add_scaled(rest, directions[k], -precise_dot(rest, directions[k]));
        }
        if (precise_dot(rest, rest) > best) {
            best = precise_dot(rest, rest);
            directions[direction_count] = precise_unit(rest);
            *furthest = i;
        }
    }
    return sqrt(best);
}

static scree_status choose_seeds(wrapper *w, scree_box bounds, uint32_t seeds[4])
{
    static const char *const faults[] = {"too small", "collinear", "flat"};
    double width = (double)vec3_length(vec3_sub(bounds.upper, bounds.lower));
    double far = (double)vec3_largest(vec3_max(vec3_abs(bounds.lower), vec3_abs(bounds.upper)));
    w->tolerance = PLANE_TOLERANCE * width + COORDINATE_ROUNDING * far;
    double least =
        fmax(LEAST_THICKNESS * width + 4 * COORDINATE_ROUNDING * far, 2 * (double)SCREE_MIN_SIZE);
    scree_precise directions[3];
    furthest_from_span(w, 0, directions, 0, &seeds[0]);
    for (int k = 0; k < 3; k++) {
        double extent = furthest_from_span(w, seeds[0], directions, k, &seeds[k + 1]);
        if (extent < least) {
            return scree_fail(SCREE_INVALID_ARGUMENT,
                              "the points are %s: they span %g m one way, and a hull of this size "
                              "and place needs %g m every way",
                              faults[k], extent, least);
        }
    }
    return SCREE_OK;
}

static void snap_to_grid(wrapper *w, scree_box bounds)
{
    scree_precise size = precise_between(bounds.upper, bounds.lower);
    w->density = (scree_precise){GRID_STEPS / size.x, GRID_STEPS / size.y, GRID_STEPS / size.z};
    for (uint32_t i = 0; i < w->point_count; i++) {
        scree_precise p = precise_between(w->points[i], bounds.lower);
        w->grid[i] =
            (grid_point){(int32_t)(p.x * w->density.x + 0.5), (int32_t)(p.y * w->density.y + 0.5),
                         (int32_t)(p.z * w->density.z + 0.5)};
    }
}

static void start_tetrahedron(wrapper *w, const uint32_t seeds[4])
{
    facet base = make_facet(w, seeds[0], seeds[1], seeds[2]);
    bool flip = height(w, &base, seeds[3]) > 0;
    uint32_t a = seeds[0];
    uint32_t b = seeds[flip ? 2 : 1];
    uint32_t c = seeds[flip ? 1 : 2];
    add_facet(w, a, b, c);
    add_facet(w, b, a, seeds[3]);
    add_facet(w, c, b, seeds[3]);
    add_facet(w, a, c, seeds[3]);
    for (uint32_t i = 0; i < w->point_count; i++) {
        w->outsiders[i] = (outsider){.point = i, .facet = FACET_SLOTS - 1};
    }
    w->outsider_count = w->point_count;
}

/* ---- Growing ---- */

/* Hands the points of buried facets to the fresh ones, drops those that are now inside, and returns
 * the point that stands out most, if any does by more than the tolerance. */
static uint32_t sort_outsiders(wrapper *w)
{
    uint32_t kept = 0;
    outsider highest = {.point = SCREE_NONE, .height = (float)w->tolerance};
    for (uint32_t i = 0; i < w->outsider_count; i++) {
        outsider item = w->outsiders[i];
        if (w->facets[item.facet].state != FACET_LIVE) {
            item.height = 0;
            for (uint32_t k = 0; k < w->fresh_count; k++) {
                const facet *f = &w->facets[w->fresh[k]];
                float above = (float)((double)height(w, f, item.point) * f->metres);
                if (above > item.height) {
                    item = (outsider){item.point, w->fresh[k], above};
                }
            }
        }
        if (item.height > 0) {
            w->outsiders[kept++] = item;
            highest = item.height > highest.height ? item : highest;
        }
    }
    w->outsider_count = kept;
    return highest.point;
}

static bool has_edge(const wrapper *w, const uint32_t *slots, uint32_t count, uint32_t from,
                     uint32_t to)
{
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *corners = w->facets[slots[i]].corners;
        for (int k = 0; k < 3; k++) {
            if (corners[k] == from && corners[(k + 1) % 3] == to) {
                return true;
            }
        }
    }
    return false;
}

/* Buries the facets that the point sees, and joins it to their outline. */
static void add_vertex(wrapper *w, uint32_t point)
{
    uint32_t seen[SCREE_MAX_WRAP_TRIANGLES];
    uint32_t seen_count = 0;
    for (uint32_t slot = 0; slot < FACET_SLOTS; slot++) {
        facet *f = &w->facets[slot];
        if (f->state != FACET_LIVE) {
            f->state = FACET_FREE;
        } else if (height(w, f, point) > 0) {
            f->state = FACET_BURIED;
            seen[seen_count++] = slot;
        }
    }
    w->live_count -= seen_count;
    w->fresh_count = 0;
    for (uint32_t i = 0; i < seen_count; i++) {
        const uint32_t *corners = w->facets[seen[i]].corners;
        for (int k = 0; k < 3; k++) {
            if (!has_edge(w, seen, seen_count, corners[(k + 1) % 3], corners[k])) {
                add_facet(w, corners[k], corners[(k + 1) % 3], point);
            }
        }
    }
}

static void write_wrap(const wrapper *w, scree_wrap *wrap)
{
    uint32_t sources[SCREE_MAX_HULL_VERTICES];
    uint32_t count = 0;
    wrap->triangle_count = 0;
    for (const facet *f = w->facets; f < w->facets + FACET_SLOTS; f++) {
        if (f->state != FACET_LIVE) {
            continue;
        }
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = 0;
            while (vertex < count && sources[vertex] != f->corners[k]) {
                vertex++;
            }
            if (vertex == count) {
                sources[count++] = f->corners[k];
                wrap->vertices[vertex] = w->points[f->corners[k]];
            }
            wrap->triangles[wrap->triangle_count][k] = (uint8_t)vertex;
        }
        wrap->triangle_count++;
    }
    wrap->vertex_count = count;
    wrap->tolerance = w->tolerance;
}

static scree_status run(wrapper *w, scree_wrap *wrap)
{
    scree_box bounds = box_empty();
    for (uint32_t i = 0; i < w->point_count; i++) {
        bounds = box_include(bounds, w->points[i]);
    }
    uint32_t seeds[4] = {0};
    SCREE_TRY(choose_seeds(w, bounds, seeds));
    snap_to_grid(w, bounds);
    start_tetrahedron(w, seeds);
    for (int added = 0; added < MOST_ADDITIONS && w->live_count < SCREE_MAX_WRAP_TRIANGLES;
         added++) {
        uint32_t point = sort_outsiders(w);
        if (point == SCREE_NONE) {
            break;
        }
        add_vertex(w, point);
    }
    write_wrap(w, wrap);
    return SCREE_OK;
}

scree_status scree_wrap_points(scree_wrap *wrap, scree_memory *memory, const scree_vec3 *points,
                               uint32_t count)
{
    size_t size = sizeof(wrapper) + count * (sizeof(grid_point) + sizeof(outsider));
    wrapper *w = scree_allocate_zeroed(memory, size);
    if (!w) {
        return SCREE_OUT_OF_MEMORY;
    }
    w->points = points;
    w->point_count = count;
    w->grid = (grid_point *)(w + 1);
    w->outsiders = (outsider *)(w->grid + count);
    scree_status status = run(w, wrap);
    scree_release(memory, w, size);
    return status;
}
