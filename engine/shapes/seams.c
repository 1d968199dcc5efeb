#include "shapes/seams.h"

#include "core/error.h"
#include "shapes/find.h"

enum {
    FLAT_BEND = SCREE_BEND_RIGHT / 500, /* 2 milliradians: less is taken as flat */
    MOST_NEIGHBOURS = 32,               /* looked at on one edge, so that the work stays linear */
    MOST_NEARBY = 256,                  /* the same, around one point of an open edge */
    TRIANGLES_PER_JOB = 4096
};

/* A triangle less than this many roundings wide has an uncertain normal. */
#define SLIVER_ROUNDINGS 1000.0F
/* An open edge joins what lies within this many roundings, plus this share of its length... */
#define GAP_ROUNDINGS 4.0F
#define GAP_SHARE 2e-5F
/* ...and runs along it to within this angle. It is also how far a straight crease may turn. */
#define ALIGNMENT 0.01F

/* Edge k of triangle t has the number 3 t + k. */
typedef struct seams {
    const scree_form *form;
    scree_triangle *triangles;
    const scree_triple *corners;
    uint32_t edge_count;
    uint32_t *rings; /* from each edge to the next between the same two vertices, in a circle */
} seams;

static scree_vec3 edge_vector(const scree_triangle *triangle, uint32_t k)
{
    return vec3_sub(triangle->corners[next_corner(k)], triangle->corners[k]);
}

/* In the triangle's plane, from the edge into it. */
static scree_vec3 edge_inward(const scree_triangle *triangle, uint32_t k)
{
    return vec3_unit_or(vec3_cross(triangle->normal, edge_vector(triangle, k)), vec3_splat(0));
}

static scree_status link_rings(seams *s, scree_memory *memory)
{
    scree_triple *ends = scree_allocate(memory, s->edge_count * sizeof *ends);
    if (!ends) {
        return SCREE_OUT_OF_MEMORY;
    }
    for (uint32_t edge = 0; edge < s->edge_count; edge++) {
        uint32_t from = s->corners[edge / 3].words[edge % 3];
        uint32_t to = s->corners[edge / 3].words[next_corner(edge % 3)];
        ends[edge] = (scree_triple){{index_min(from, to), index_max(from, to), 0}};
    }
    scree_status status = scree_find_duplicates(memory, ends, s->edge_count, s->rings);
    scree_release(memory, ends, s->edge_count * sizeof *ends);
    for (uint32_t edge = 0; edge < s->edge_count && status == SCREE_OK; edge++) {
        uint32_t first = s->rings[edge];
        s->rings[edge] = s->rings[first];
        s->rings[first] = edge;
    }
    return status;
}

/* ---- Slivers ---- */

static float triangle_width(const scree_triangle *triangle)
{
    scree_vec3 edges[3] = {edge_vector(triangle, 0), edge_vector(triangle, 1),
                           edge_vector(triangle, 2)};
    scree_vec3 squares = {vec3_dot(edges[0], edges[0]), vec3_dot(edges[1], edges[1]),
                          vec3_dot(edges[2], edges[2])};
    return vec3_dot(vec3_cross(edges[0], edges[1]), triangle->normal) /
           sqrtf(vec3_largest(squares));
}

/* A sliver takes the normal of its widest neighbour in whose plane it lies. */
static void steady_sliver(const seams *s, uint32_t t)
{
    scree_triangle *sliver = &s->triangles[t];
    float rounding = triangle_rounding(sliver->corners);
    float widest = triangle_width(sliver);
    if (widest > SLIVER_ROUNDINGS * rounding) {
        return;
    }
    for (uint32_t k = 0; k < 3; k++) {
        const scree_triangle *other = &s->triangles[s->rings[3 * t + k] / 3];
        float off_plane = vec3_dot(edge_vector(sliver, next_corner(k)), other->normal);
        float facing = vec3_dot(sliver->normal, other->normal);
        float width = triangle_width(other);
        if (width > 2 * widest && fabsf(off_plane) <= rounding && fabsf(facing) > 0.8F) {
            widest = width / 2;
            sliver->normal = facing > 0 ? other->normal : vec3_negate(other->normal);
        }
    }
}

/* ---- Bends ---- */

/* One edge's bend, as its neighbours are found. */
typedef struct junction {
    scree_vec3 normal, outward;
    int bend;
} junction;

/* Of the sheets that meet at the edge, the straightest limits its normals. With sheets on both
 * sides it sticks out nowhere, as if it were flat. */
static void join_sheet(junction *j, scree_vec3 onward)
{
    float ahead = vec3_dot(onward, j->outward);
    float rise = vec3_dot(onward, j->normal);
    float turn = fabsf(rise) / (fabsf(ahead) + fabsf(rise) + SCREE_TINY);
    int size = (int)((ahead >= 0 ? turn : 2 - turn) * SCREE_BEND_RIGHT + 0.5F);
    if (size > SCREE_BEND_OPEN - FLAT_BEND) {
        return;
    }
    int bend = rise < 0 ? -size : size;
    if (size < FLAT_BEND || (j->bend != SCREE_BEND_OPEN && bend * j->bend <= 0)) {
        j->bend = 0;
    } else if (bend * bend < j->bend * j->bend) {
        j->bend = bend;
    }
}

/* A search for the triangles that pass through one point of an open edge. */
typedef struct probe {
    const scree_triangle *triangles, *own;
    junction junction;
    scree_vec3 point, along;
    float gap;
    int visits;
} probe;

static bool join_nearby(void *context, uint32_t piece)
{
    probe *p = context;
    const scree_triangle *other = &p->triangles[piece];
    scree_vec3 onward = vec3_cross(other->normal, p->along);
    bool ahead = other != p->own && fabsf(vec3_dot(other->normal, p->along)) <= ALIGNMENT &&
                 fabsf(vec3_dot(vec3_sub(p->point, other->corners[0]), other->normal)) <= p->gap;
    bool behind = ahead;
    for (uint32_t k = 0; k < 3 && (ahead || behind); k++) {
        scree_vec3 inward = edge_inward(other, k);
        float inside = vec3_dot(vec3_sub(p->point, other->corners[k]), inward);
        if (inside <= p->gap) {
            ahead = ahead && inside >= -p->gap && vec3_dot(onward, inward) > -ALIGNMENT;
            behind = behind && inside >= -p->gap && vec3_dot(onward, inward) < ALIGNMENT;
        }
    }
    if (ahead) {
        join_sheet(&p->junction, onward);
    }
    if (behind) {
        join_sheet(&p->junction, vec3_negate(onward));
    }
    return ++p->visits < MOST_NEARBY;
}

/* An edge that shares its ends with no other may still lie along other triangles: at a T-junction,
 * a crack, or a dropped sliver. It is as sharp as the sharpest of a few points on it, which are
 * placed to miss the vertices of an even subdivision. */
static int bend_of_open_edge(const seams *s, const scree_triangle *triangle, uint32_t k,
                             junction open)
{
    static const float shares[] = {0.4731F, 0.1093F, 0.8861F};
    scree_vec3 edge = edge_vector(triangle, k);
    probe p = {.triangles = s->triangles,
               .own = triangle,
               .along = vec3_unit_or(edge, vec3_splat(0)),
               .gap = GAP_ROUNDINGS * triangle_rounding(triangle->corners) +
                      GAP_SHARE * vec3_length(edge)};
    int sharpest = 0;
    for (int i = 0; i < 3 && sharpest != SCREE_BEND_OPEN; i++) {
        p.junction = open;
        p.visits = 0;
        p.point = vec3_add_scaled(triangle->corners[k], edge, shares[i]);
        SCREE_WIDE(scree_form_visit_pieces)
        (s->form, 1, box_around(p.point, vec3_splat(p.gap)), join_nearby, &p);
        if (p.junction.bend * p.junction.bend > sharpest * sharpest) {
            sharpest = p.junction.bend;
        }
    }
    return sharpest;
}

static void find_bends(void *context, scree_range range)
{
    const seams *s = context;
    for (uint32_t edge = 3 * range.first; edge < 3 * range.end; edge++) {
        scree_triangle *triangle = &s->triangles[edge / 3];
        junction j = {triangle->normal, vec3_negate(edge_inward(triangle, edge % 3)),
                      SCREE_BEND_OPEN};
        uint32_t other = s->rings[edge];
        for (int seen = 0; other != edge && seen < MOST_NEIGHBOURS; seen++) {
            join_sheet(&j, edge_inward(&s->triangles[other / 3], other % 3));
            other = s->rings[other];
        }
        if (j.bend == SCREE_BEND_OPEN) {
            j.bend = bend_of_open_edge(s, triangle, edge % 3, j);
        }
        triangle->bends[edge % 3] = (int16_t)j.bend;
    }
}

/* ---- Straight creases ---- */

/* The edges at one vertex that are not flat. */
typedef struct creases {
    scree_vec3 sum; /* of their directions from it */
    uint32_t count;
} creases;

static scree_status mark_straight_corners(const seams *s, scree_memory *memory, size_t vertex_count)
{
    creases *at = scree_allocate_zeroed(memory, vertex_count * sizeof *at);
    if (!at) {
        return SCREE_OUT_OF_MEMORY;
    }
    for (uint32_t edge = 0; edge < s->edge_count; edge++) {
        const scree_triangle *triangle = &s->triangles[edge / 3];
        /* Only the first edge of a ring does not lead to an earlier one. */
        if (s->rings[edge] >= edge && triangle->bends[edge % 3] != 0) {
            scree_vec3 along = vec3_unit_or(edge_vector(triangle, edge % 3), vec3_splat(0));
            creases *from = &at[s->corners[edge / 3].words[edge % 3]];
            creases *to = &at[s->corners[edge / 3].words[next_corner(edge % 3)]];
            *from = (creases){vec3_add(from->sum, along), from->count + 1};
            *to = (creases){vec3_sub(to->sum, along), to->count + 1};
        }
    }
    for (uint32_t corner = 0; corner < s->edge_count; corner++) {
        const creases *here = &at[s->corners[corner / 3].words[corner % 3]];
        if (here->count == 2 && vec3_length(here->sum) <= ALIGNMENT) {
            s->triangles[corner / 3].straight |= (uint16_t)(1U << corner % 3);
        }
    }
    scree_release(memory, at, vertex_count * sizeof *at);
    return SCREE_OK;
}

static scree_status classify(seams *s, scree_memory *memory, scree_team *team, size_t vertex_count)
{
    uint32_t count = s->edge_count / 3;
    SCREE_TRY(link_rings(s, memory));
    for (uint32_t t = 0; t < count; t++) {
        steady_sliver(s, t);
    }
    scree_parallel_ranges(team, count, TRIANGLES_PER_JOB, find_bends, s);
    return mark_straight_corners(s, memory, vertex_count);
}

scree_status scree_find_seams(const scree_form *form, scree_memory *memory, scree_team *team,
                              const scree_triple *corners, size_t vertex_count)
{
    seams s = {.form = form,
               .triangles = form->mesh->triangles,
               .corners = corners,
               .edge_count = 3 * form->mesh->triangle_count};
    s.rings = scree_allocate(memory, s.edge_count * sizeof *s.rings);
    if (!s.rings) {
        return SCREE_OUT_OF_MEMORY;
    }
    scree_status status = classify(&s, memory, team, vertex_count);
    scree_release(memory, s.rings, s.edge_count * sizeof *s.rings);
    return status;
}
