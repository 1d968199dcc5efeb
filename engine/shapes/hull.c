/* Making a hull: wrap the points, merge coplanar triangles into faces, and lay the result out. */
#include "shapes/hull.h"

#include "shapes/checks.h"
#include "shapes/mass.h"
#include "shapes/mesh.h"
#include "shapes/wrap.h"

/* A vertex rests with a face if it is this near its plane, as a share of the hull's width or, if
 * that is less, of its thickness. */
#define FLATNESS_BY_WIDTH 1e-4
#define FLATNESS_BY_THICKNESS 0.02

/* The faces, whose `first` here points into `corners`, which holds the wrap's vertex numbers. */
typedef struct pending {
    scree_wrap wrap;
    scree_precise areas[SCREE_MAX_WRAP_TRIANGLES]; /* as precise_area */
    bool merged[SCREE_MAX_WRAP_TRIANGLES];
    scree_hull_face faces[SCREE_MAX_WRAP_TRIANGLES];
    uint8_t corners[SCREE_MAX_WRAP_TRIANGLES * SCREE_MAX_HULL_VERTICES];
    bool on_face[SCREE_MAX_WRAP_TRIANGLES][SCREE_MAX_HULL_VERTICES];
    uint32_t face_count, corner_count;
} pending;

/* ---- Faces ---- */

static uint32_t largest_unmerged(const pending *d)
{
    uint32_t largest = SCREE_NONE;
    double best = 0;
    for (uint32_t t = 0; t < d->wrap.triangle_count; t++) {
        double square = precise_dot(d->areas[t], d->areas[t]);
        if (!d->merged[t] && square > best) {
            best = square;
            largest = t;
        }
    }
    return largest;
}

/* Merges the triangles in the seed's plane, marks their vertices, and returns their summed area. */
static scree_precise merge_plane(pending *d, uint32_t seed, bool *on_face)
{
    const scree_wrap *wrap = &d->wrap;
    scree_precise normal = precise_unit(d->areas[seed]);
    scree_vec3 base = wrap->vertices[wrap->triangles[seed][0]];
    scree_precise area = {0, 0, 0};
    for (uint32_t t = 0; t < wrap->triangle_count; t++) {
        const uint8_t *corners = wrap->triangles[t];
        bool inside = !d->merged[t];
        for (int k = 0; k < 3 && inside; k++) {
            scree_precise offset = precise_between(wrap->vertices[corners[k]], base);
            inside = fabs(precise_dot(offset, normal)) <= wrap->tolerance;
        }
        if (inside || t == seed) {
            d->merged[t] = on_face[corners[0]] = on_face[corners[1]] = on_face[corners[2]] = true;
            area = precise_add(area, d->areas[t]);
        }
    }
    return area;
}

/* Marks the vertices within `flatness` of the top along the normal too, and lists all that are. */
static uint32_t list_members(const scree_wrap *wrap, scree_precise normal, double flatness,
                             bool *on_face, uint8_t *members)
{
    double top = -INFINITY;
    for (uint32_t v = 0; v < wrap->vertex_count; v++) {
        double height = precise_dot(precise(wrap->vertices[v]), normal);
        top = height > top ? height : top;
    }
    uint32_t count = 0;
    for (uint32_t v = 0; v < wrap->vertex_count; v++) {
        on_face[v] |= precise_dot(precise(wrap->vertices[v]), normal) >= top - flatness;
        if (on_face[v]) {
            members[count++] = (uint8_t)v;
        }
    }
    return count;
}

/* How far `middle` stands outside the chord between the others, seen along the normal. */
static double bulge(const scree_vec3 *vertices, scree_precise normal, uint8_t from, uint8_t middle,
                    uint8_t to)
{
    double chord = precise_length(precise_between(vertices[to], vertices[from]));
    scree_precise area = precise_area(vertices[from], vertices[middle], vertices[to]);
    return precise_dot(area, normal) / (chord + 1e-150);
}

static uint8_t furthest_member(const scree_vec3 *vertices, const uint8_t *members, uint32_t count,
                               uint8_t from)
{
    uint8_t furthest = from;
    double best = 0;
    for (uint32_t i = 0; i < count; i++) {
        double distance = precise_length(precise_between(vertices[members[i]], vertices[from]));
        if (distance > best) {
            best = distance;
            furthest = members[i];
        }
    }
    return furthest;
}

/* The convex outline of the members, without the points that lie along its sides. */
static uint32_t trace_outline(const scree_wrap *wrap, scree_precise normal, const uint8_t *members,
                              uint32_t count, uint8_t outline[SCREE_MAX_HULL_VERTICES])
{
    outline[0] = furthest_member(wrap->vertices, members, count, members[0]);
    outline[1] = furthest_member(wrap->vertices, members, count, outline[0]);
    uint32_t length = 2;
    for (uint32_t side = 0; side < length && length < count;) {
        double best = wrap->tolerance;
        uint32_t chosen = SCREE_NONE;
        for (uint32_t i = 0; i < count; i++) {
            double out = bulge(wrap->vertices, normal, outline[side], members[i],
                               outline[(side + 1) % length]);
            if (out > best) {
                best = out;
                chosen = i;
            }
        }
        if (chosen == SCREE_NONE) {
            side++;
            continue;
        }
        memmove(&outline[side + 2], &outline[side + 1], length - side - 1);
        outline[side + 1] = members[chosen];
        length++;
    }
    return length;
}

/* A tie may have put a point from the middle of a side into the outline. */
static uint32_t drop_straight_corners(const scree_wrap *wrap, scree_precise normal,
                                      uint8_t *outline, uint32_t length)
{
    for (uint32_t k = length; k-- > 0 && length > 3;) {
        if (bulge(wrap->vertices, normal, outline[(k + length - 1) % length], outline[k],
                  outline[(k + 1) % length]) <= wrap->tolerance) {
            memmove(&outline[k], &outline[k + 1], length - k - 1);
            length--;
        }
    }
    return length;
}

static void find_faces(pending *d, double flatness)
{
    const scree_wrap *wrap = &d->wrap;
    d->face_count = d->corner_count = 0;
    for (uint32_t t = 0; t < wrap->triangle_count; t++) {
        const uint8_t *corners = wrap->triangles[t];
        d->merged[t] = false;
        d->areas[t] = precise_area(wrap->vertices[corners[0]], wrap->vertices[corners[1]],
                                   wrap->vertices[corners[2]]);
    }
    for (uint32_t seed; (seed = largest_unmerged(d)) != SCREE_NONE;) {
        uint8_t members[SCREE_MAX_HULL_VERTICES] = {0};
        uint8_t outline[SCREE_MAX_HULL_VERTICES];
        bool *on_face = memset(d->on_face[d->face_count], 0, sizeof *d->on_face);
        scree_precise normal = precise_unit(merge_plane(d, seed, on_face));
        uint32_t count = list_members(wrap, normal, flatness, on_face, members);
        uint32_t length = trace_outline(wrap, normal, members, count, outline);
        length = drop_straight_corners(wrap, normal, outline, length);
        if (length >= 3) {
            d->faces[d->face_count++] =
                (scree_hull_face){precise_round(normal), 0, d->corner_count, length};
            memcpy(&d->corners[d->corner_count], outline, length);
            d->corner_count += length;
        }
    }
}

/* The first wrap may hold points from the middle of a face or an edge. The second has corners
 * alone. */
static scree_status wrap_corners(pending *d, scree_memory *memory, const scree_vec3 *points,
                                 size_t count)
{
    SCREE_TRY(scree_wrap_points(&d->wrap, memory, points, (uint32_t)count));
    find_faces(d, 0);
    scree_vec3 corners[SCREE_MAX_HULL_VERTICES];
    uint32_t kept = 0;
    for (uint32_t v = 0; v < d->wrap.vertex_count; v++) {
        if (memchr(d->corners, (int)v, d->corner_count)) {
            corners[kept++] = d->wrap.vertices[v];
        }
    }
    return kept == d->wrap.vertex_count || kept < 4
               ? SCREE_OK
               : scree_wrap_points(&d->wrap, memory, corners, kept);
}

static double flatness_of(const scree_wrap *wrap, float volume)
{
    scree_box bounds = box_empty();
    double area = 0;
    for (uint32_t t = 0; t < wrap->triangle_count; t++) {
        const scree_vec3 c[3] = {wrap->vertices[wrap->triangles[t][0]],
                                 wrap->vertices[wrap->triangles[t][1]],
                                 wrap->vertices[wrap->triangles[t][2]]};
        bounds = box_union(bounds, triangle_bounds(c));
        area += precise_length(precise_area(c[0], c[1], c[2])) / 2;
    }
    double width = 2 * (double)vec3_largest(box_half_extents(bounds));
    return fmin(FLATNESS_BY_WIDTH * width, FLATNESS_BY_THICKNESS * 2 * (double)volume / area);
}

/* ---- Layout ---- */

static scree_hull *allocate_hull(scree_memory *memory, const pending *d, size_t point_count)
{
    uint32_t vertex_count = d->wrap.vertex_count;
    uint32_t group_count = (uint32_t)divide_up(vertex_count, SCREE_LANES);
    uint32_t face_group_count = (uint32_t)divide_up(d->face_count, SCREE_LANES);
    size_t floats = SCREE_LANES;
    for (uint32_t f = 0; f < d->face_count; f++) {
        floats += 3 * (index_min(d->faces[f].count, SCREE_MAX_FACE_CORNERS) + 1);
    }
    size_t head = round_up(sizeof(scree_hull), sizeof(scree_lanes));
    size_t size = head + (group_count + face_group_count) * sizeof(scree_wide3) +
                  (vertex_count + point_count) * sizeof(scree_vec3) +
                  d->face_count * sizeof(scree_hull_face) + floats * sizeof(float) +
                  vertex_count * face_group_count + 3 * d->wrap.triangle_count;
    scree_hull *hull = scree_allocate_zeroed(memory, size);
    if (!hull) {
        return NULL;
    }
    *hull = (scree_hull){.vertex_count = vertex_count,
                         .group_count = group_count,
                         .face_count = d->face_count,
                         .face_group_count = face_group_count,
                         .triangle_count = d->wrap.triangle_count,
                         .point_count = point_count,
                         .users = 1,
                         .size = size};
    hull->groups = (scree_wide3 *)((char *)hull + head);
    hull->normal_groups = hull->groups + group_count;
    hull->vertices = (scree_vec3 *)(hull->normal_groups + face_group_count);
    hull->faces = (scree_hull_face *)(hull->vertices + vertex_count);
    hull->outlines = (float *)(hull->faces + d->face_count);
    hull->points = (scree_vec3 *)(hull->outlines + floats);
    hull->fans = (uint8_t *)(hull->points + point_count);
    hull->triangles = hull->fans + vertex_count * face_group_count;
    return hull;
}

static void write_faces(scree_hull *hull, const pending *d)
{
    uint32_t next = 0;
    for (uint32_t f = 0; f < hull->face_count; f++) {
        const scree_hull_face *listed = &d->faces[f];
        uint32_t count = index_min(listed->count, SCREE_MAX_FACE_CORNERS);
        hull->faces[f] = (scree_hull_face){listed->normal, 0, next, count};
        for (int axis = 0; axis < 3; axis++) {
            for (uint32_t k = 0; k <= count; k++) {
                uint32_t corner = k == count ? 0 : k * listed->count / count;
                hull->outlines[next++] =
                    vec3_component(hull->vertices[d->corners[listed->first + corner]], axis);
            }
        }
    }
}

static void index_faces(scree_hull *hull, const pending *d)
{
    for (uint32_t f = 0; f < hull->face_count; f++) {
        const scree_hull_face *face = &hull->faces[f];
        wide3_set_lane(&hull->normal_groups[f / SCREE_LANES], f % SCREE_LANES, face->normal);
        for (uint32_t v = 0; v < hull->vertex_count; v++) {
            uint8_t *fan = &hull->fans[v * hull->face_group_count];
            fan[f / SCREE_LANES] |= (uint8_t)(d->on_face[f][v] << f % SCREE_LANES);
        }
    }
}

/* Sets the planes, so that none cuts a vertex off, and the radii about the centre. */
static void measure(scree_hull *hull)
{
    hull->inner_radius = SCREE_HUGE;
    for (scree_hull_face *face = hull->faces; face < hull->faces + hull->face_count; face++) {
        scree_vec3 top = hull->vertices[hull_support(hull, face->normal)];
        face->offset = vec3_dot(top, face->normal);
        hull->inner_radius =
            float_min(hull->inner_radius, vec3_dot(vec3_sub(top, hull->centre), face->normal));
    }
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        hull->outer_radius =
            float_max(hull->outer_radius, vec3_length(vec3_sub(hull->vertices[i], hull->centre)));
    }
}

static scree_form_mass weigh(const scree_wrap *wrap)
{
    scree_moments moments = {.origin = wrap->vertices[0]};
    for (uint32_t t = 0; t < wrap->triangle_count; t++) {
        const uint8_t *corners = wrap->triangles[t];
        scree_moments_add_cone(&moments, wrap->vertices[corners[0]], wrap->vertices[corners[1]],
                               wrap->vertices[corners[2]]);
    }
    return scree_moments_finish(&moments);
}

static scree_status build(scree_form *form, scree_memory *memory, pending *d,
                          const scree_vec3 *points, size_t count)
{
    SCREE_TRY(wrap_corners(d, memory, points, count));
    scree_form_mass mass = weigh(&d->wrap);
    find_faces(d, flatness_of(&d->wrap, mass.volume));
    if (d->face_count < 4) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "the points are flat: they give %u faces, and a hull needs 4",
                          d->face_count);
    }
    const scree_vec3 *vertices = d->wrap.vertices;
    uint32_t vertex_count = d->wrap.vertex_count;
    scree_hull *hull = allocate_hull(memory, d, count);
    if (!hull) {
        return SCREE_OUT_OF_MEMORY;
    }
    memcpy(hull->vertices, vertices, vertex_count * sizeof *vertices);
    memcpy(hull->triangles, d->wrap.triangles, 3 * d->wrap.triangle_count);
    memcpy(hull->points, points, count * sizeof *points);
    scree_box bounds = box_empty();
    for (uint32_t i = 0; i < hull->group_count * SCREE_LANES; i++) {
        scree_vec3 vertex = vertices[i < vertex_count ? i : 0];
        wide3_set_lane(&hull->groups[i / SCREE_LANES], i % SCREE_LANES, vertex);
        bounds = box_include(bounds, vertex);
    }
    hull->centre = mass.centroid;
    write_faces(hull, d);
    index_faces(hull, d);
    measure(hull);
    *form = (scree_form){.kind = SCREE_FORM_HULL,
                         .bounds = bounds,
                         .inner_radius = hull->inner_radius,
                         .outer_radius = hull->outer_radius,
                         .mass = mass,
                         .hull = hull};
    return SCREE_OK;
}

scree_status scree_form_make_hull(scree_form *form, scree_memory *memory, const scree_vec3 *points,
                                  size_t count)
{
    SCREE_TRY(check_item_count("count", count, 4, SCREE_MAX_HULL_POINTS));
    SCREE_TRY(check_local_points("points", points, count));
    pending *d = scree_allocate(memory, sizeof *d);
    if (!d) {
        return SCREE_OUT_OF_MEMORY;
    }
    scree_status status = build(form, memory, d, points, count);
    scree_release(memory, d, sizeof *d);
    return status;
}
