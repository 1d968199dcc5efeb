/* Making a hull: wrap the points, merge coplanar triangles into faces, and lay the result out. */
#include "shapes/hull.h"

#include "shapes/checks.h"
#include "shapes/mass.h"
#include "shapes/wrap.h"

enum { MOST_CORNERS = 3 * SCREE_MAX_WRAP_TRIANGLES };

/* The faces, over the wrap's vertex numbers. */
typedef struct draft {
    scree_wrap wrap;
    scree_precise areas[SCREE_MAX_WRAP_TRIANGLES]; /* as precise_area */
    bool merged[SCREE_MAX_WRAP_TRIANGLES];
    scree_hull_face faces[SCREE_MAX_WRAP_TRIANGLES];
    uint8_t corners[MOST_CORNERS];
    uint32_t face_count, corner_count;
} draft;

/* ---- Faces ---- */

static uint32_t largest_unmerged(const draft *d)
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

/* Merges the triangles in the seed's plane, lists their vertices, and returns their summed area. */
static scree_precise merge_plane(draft *d, uint32_t seed, uint8_t *members, uint32_t *count)
{
    const scree_wrap *wrap = &d->wrap;
    scree_precise normal = precise_unit(d->areas[seed]);
    scree_vec3 base = wrap->vertices[wrap->triangles[seed][0]];
    scree_precise area = {0, 0, 0};
    bool listed[SCREE_MAX_HULL_VERTICES] = {false};
    for (uint32_t t = 0; t < wrap->triangle_count; t++) {
        bool inside = !d->merged[t];
        for (int k = 0; k < 3 && inside; k++) {
            scree_precise offset = precise_between(wrap->vertices[wrap->triangles[t][k]], base);
            inside = fabs(precise_dot(offset, normal)) <= wrap->tolerance;
        }
        if (!inside && t != seed) {
            continue;
        }
        d->merged[t] = true;
        area = precise_add(area, d->areas[t]);
        for (int k = 0; k < 3; k++) {
            uint8_t vertex = wrap->triangles[t][k];
            if (!listed[vertex]) {
                listed[vertex] = true;
                members[(*count)++] = vertex;
            }
        }
    }
    return area;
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

static void find_faces(draft *d)
{
    const scree_wrap *wrap = &d->wrap;
    for (uint32_t t = 0; t < wrap->triangle_count; t++) {
        const uint8_t *corners = wrap->triangles[t];
        d->areas[t] = precise_area(wrap->vertices[corners[0]], wrap->vertices[corners[1]],
                                   wrap->vertices[corners[2]]);
    }
    for (uint32_t seed; (seed = largest_unmerged(d)) != SCREE_NONE;) {
        uint8_t members[SCREE_MAX_HULL_VERTICES] = {0};
        uint8_t outline[SCREE_MAX_HULL_VERTICES];
        uint32_t count = 0;
        scree_precise normal = precise_unit(merge_plane(d, seed, members, &count));
        uint32_t length = trace_outline(wrap, normal, members, count, outline);
        length = drop_straight_corners(wrap, normal, outline, length);
        if (length >= 3) {
            d->faces[d->face_count++] = (scree_hull_face){.normal = precise_round(normal),
                                                          .first = (uint16_t)d->corner_count,
                                                          .count = (uint16_t)length};
            memcpy(&d->corners[d->corner_count], outline, length);
            d->corner_count += length;
        }
    }
}

/* Renumbers the corners over the vertices that some face uses, and returns how many those are. */
static uint32_t keep_used_vertices(draft *d, scree_vec3 kept[SCREE_MAX_HULL_VERTICES])
{
    uint16_t numbers[SCREE_MAX_HULL_VERTICES] = {0}; /* from 1 */
    uint16_t count = 0;
    for (uint32_t i = 0; i < d->corner_count; i++) {
        uint8_t vertex = d->corners[i];
        if (numbers[vertex] == 0) {
            kept[count++] = d->wrap.vertices[vertex];
            numbers[vertex] = count;
        }
        d->corners[i] = (uint8_t)(numbers[vertex] - 1);
    }
    return count;
}

/* ---- Layout ---- */

static scree_hull *allocate_hull(scree_memory *memory, const draft *d, uint32_t vertex_count,
                                 size_t point_count)
{
    uint32_t group_count = (uint32_t)divide_up(vertex_count, SCREE_LANES);
    uint32_t face_group_count = (uint32_t)divide_up(d->face_count, SCREE_LANES);
    size_t head = round_up(sizeof(scree_hull), sizeof(scree_lanes));
    size_t size = head + (group_count + face_group_count) * sizeof(scree_wide3) +
                  (vertex_count + point_count) * sizeof(scree_vec3) +
                  d->face_count * sizeof(scree_hull_face) + vertex_count * face_group_count +
                  d->corner_count;
    scree_hull *hull = scree_allocate_zeroed(memory, size);
    if (!hull) {
        return NULL;
    }
    *hull = (scree_hull){.vertex_count = vertex_count,
                         .group_count = group_count,
                         .face_count = d->face_count,
                         .face_group_count = face_group_count,
                         .point_count = point_count,
                         .users = 1,
                         .size = size};
    hull->groups = (scree_wide3 *)((char *)hull + head);
    hull->normal_groups = hull->groups + group_count;
    hull->vertices = (scree_vec3 *)(hull->normal_groups + face_group_count);
    hull->faces = (scree_hull_face *)(hull->vertices + vertex_count);
    hull->points = (scree_vec3 *)(hull->faces + d->face_count);
    hull->fans = (uint8_t *)(hull->points + point_count);
    hull->corners = hull->fans + vertex_count * face_group_count;
    return hull;
}

static void index_faces(scree_hull *hull)
{
    for (uint32_t f = 0; f < hull->face_count; f++) {
        const scree_hull_face *face = &hull->faces[f];
        wide3_set_lane(&hull->normal_groups[f / SCREE_LANES], f % SCREE_LANES, face->normal);
        for (uint32_t k = 0; k < face->count; k++) {
            uint8_t *fan = &hull->fans[hull->corners[face->first + k] * hull->face_group_count];
            fan[f / SCREE_LANES] |= (uint8_t)(1U << f % SCREE_LANES);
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

static scree_mass_properties weigh(const scree_wrap *wrap)
{
    scree_moments moments = {.origin = wrap->vertices[0]};
    for (uint32_t t = 0; t < wrap->triangle_count; t++) {
        const uint8_t *corners = wrap->triangles[t];
        scree_moments_add_cone(&moments, wrap->vertices[corners[0]], wrap->vertices[corners[1]],
                               wrap->vertices[corners[2]]);
    }
    return scree_moments_finish(&moments);
}

static scree_status build(scree_form *form, scree_memory *memory, draft *d,
                          const scree_vec3 *points, size_t count)
{
    SCREE_TRY(scree_wrap_points(&d->wrap, memory, points, (uint32_t)count));
    find_faces(d);
    if (d->face_count < 4) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "the points are flat: they give %u faces, and a hull needs 4",
                          d->face_count);
    }
    scree_vec3 vertices[SCREE_MAX_HULL_VERTICES] = {{0}};
    uint32_t vertex_count = keep_used_vertices(d, vertices);
    scree_hull *hull = allocate_hull(memory, d, vertex_count, count);
    if (!hull) {
        return SCREE_OUT_OF_MEMORY;
    }
    memcpy(hull->vertices, vertices, vertex_count * sizeof *vertices);
    memcpy(hull->faces, d->faces, d->face_count * sizeof *d->faces);
    memcpy(hull->corners, d->corners, d->corner_count);
    memcpy(hull->points, points, count * sizeof *points);
    scree_box bounds = box_empty();
    for (uint32_t i = 0; i < hull->group_count * SCREE_LANES; i++) {
        scree_vec3 vertex = vertices[i < vertex_count ? i : 0];
        wide3_set_lane(&hull->groups[i / SCREE_LANES], i % SCREE_LANES, vertex);
        bounds = box_include(bounds, vertex);
    }
    scree_mass_properties mass = weigh(&d->wrap);
    hull->centre = mass.centroid;
    index_faces(hull);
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
    draft *d = scree_allocate_zeroed(memory, sizeof *d);
    if (!d) {
        return SCREE_OUT_OF_MEMORY;
    }
    scree_status status = build(form, memory, d, points, count);
    scree_release(memory, d, sizeof *d);
    return status;
}
