/* The expanding polytope algorithm: a polytope inside the difference A - B grows at its face
 * nearest the origin, until that face is on the difference's surface. */
#include "geometry/gjk.h"

enum { MOST_VERTICES = 96, MOST_FACES = 2 * MOST_VERTICES, MOST_EDGES = 3 * MOST_FACES };

/* A curved surface is never met exactly. The caller polishes a depth that is within this share. */
#define CURVED_TOLERANCE 1e-3

typedef struct face {
    scree_precise normal;
    double offset; /* negative while the origin is still outside it */
    uint8_t corners[3];
} face;

typedef struct polytope {
    const scree_convex *a, *b;
    scree_axis best;
    double rounding;
    scree_precise vertices[MOST_VERTICES];
    face faces[MOST_FACES];
    uint32_t vertex_count, face_count;
} polytope;

static scree_precise probe(polytope *p, scree_precise direction)
{
    scree_vec3 normal = precise_round(direction);
    scree_difference furthest = difference_support(p->a, p->b, normal);
    double separation = -precise_dot(furthest.point, precise(normal));
    if (separation > p->best.separation) {
        p->best = (scree_axis){normal, separation};
    }
    double rounding = difference_rounding(&furthest);
    p->rounding = rounding > p->rounding ? rounding : p->rounding;
    return furthest.point;
}

/* ---- The first tetrahedron ---- */

/* Unit vectors at right angles to each other and to the span of the vertices so far. Returns their
 * number. */
static uint32_t free_directions(const polytope *p, scree_precise directions[3])
{
    const scree_precise *v = p->vertices;
    if (p->vertex_count == 1) {
        directions[0] = (scree_precise){0, 1, 0};
        directions[1] = (scree_precise){1, 0, 0};
        directions[2] = (scree_precise){0, 0, 1};
    } else if (p->vertex_count == 2) {
        scree_precise along = precise_unit(precise_sub(v[1], v[0]));
        directions[0] = precise(perpendicular_to(precise_round(along)));
        directions[1] = precise_cross(along, directions[0]);
    } else {
        directions[0] =
            precise_unit(precise_cross(precise_sub(v[1], v[0]), precise_sub(v[2], v[0])));
    }
    return 4 - p->vertex_count;
}

static bool leaves_span(const polytope *p, scree_precise point, scree_precise direction)
{
    return fabs(precise_dot(precise_sub(point, p->vertices[0]), direction)) > 4 * p->rounding;
}

/* Adds a vertex outside the span: `offered` if that is, or else a support point. Returns false if
 * the difference is flat, in which case the probes have found its normal. */
static bool add_dimension(polytope *p, const scree_difference *offered)
{
    scree_precise directions[3];
    uint32_t count = free_directions(p, directions);
    for (uint32_t k = 0; k < count && offered; k++) {
        if (leaves_span(p, offered->point, directions[k])) {
            p->vertices[p->vertex_count++] = offered->point;
            return true;
        }
    }
    for (uint32_t k = 0; k < 2 * count; k++) {
        scree_precise direction = precise_scale(directions[k / 2], k % 2 ? -1 : 1);
        scree_precise point = probe(p, direction);
        if (leaves_span(p, point, direction)) {
            p->vertices[p->vertex_count++] = point;
            return true;
        }
    }
    return false;
}

static void add_face(polytope *p, uint8_t i, uint8_t j, uint8_t k)
{
    const scree_precise *v = p->vertices;
    scree_precise area = precise_cross(precise_sub(v[j], v[i]), precise_sub(v[k], v[i]));
    scree_precise normal = precise_unit(area);
    double offset = precise_dot(area, area) > 0 ? precise_dot(normal, v[i]) : (double)SCREE_HUGE;
    p->faces[p->face_count++] = (face){normal, offset, {i, j, k}};
}

static bool start(polytope *p, const scree_simplex *simplex)
{
    p->vertices[p->vertex_count++] = simplex->vertices[0].point;
    for (uint32_t k = 1; k < 4; k++) {
        if (!add_dimension(p, k < simplex->count ? &simplex->vertices[k] : NULL)) {
            return false;
        }
    }
    const scree_precise *v = p->vertices;
    scree_precise area = precise_cross(precise_sub(v[1], v[0]), precise_sub(v[2], v[0]));
    uint8_t second = precise_dot(area, precise_sub(v[3], v[0])) > 0 ? 2 : 1;
    uint8_t third = (uint8_t)(3 - second);
    add_face(p, 0, second, third);
    add_face(p, second, 0, 3);
    add_face(p, third, second, 3);
    add_face(p, 0, third, 3);
    return true;
}

/* ---- Growing ---- */

typedef struct outline {
    uint16_t edges[MOST_EDGES]; /* from << 8 | to */
    uint32_t count;
} outline;

/* An edge between two removed faces comes once each way, and cancels. */
static void toggle_edge(outline *o, uint8_t from, uint8_t to)
{
    for (uint32_t i = 0; i < o->count; i++) {
        if (o->edges[i] == (to << 8 | from)) {
            o->edges[i] = o->edges[--o->count];
            return;
        }
    }
    o->edges[o->count++] = (uint16_t)(from << 8 | to);
}

/* Returns false if there is no room. */
static bool add_vertex(polytope *p, scree_precise point)
{
    outline hole;
    hole.count = 0;
    for (uint32_t i = p->face_count; i-- > 0;) {
        const face *f = &p->faces[i];
        /* Faces that hold the point in their plane go too: they would leave slivers. */
        if (precise_dot(f->normal, point) - f->offset > -1e-4 * p->rounding) {
            for (uint32_t k = 0; k < 3; k++) {
                toggle_edge(&hole, f->corners[k], f->corners[next_corner(k)]);
            }
            p->faces[i] = p->faces[--p->face_count];
        }
    }
    if (p->vertex_count == MOST_VERTICES || hole.count == 0 ||
        p->face_count + hole.count > MOST_FACES) {
        return false;
    }
    uint8_t apex = (uint8_t)p->vertex_count++;
    p->vertices[apex] = point;
    for (uint32_t i = 0; i < hole.count; i++) {
        add_face(p, (uint8_t)(hole.edges[i] >> 8), (uint8_t)hole.edges[i], apex);
    }
    return true;
}

scree_axis SCREE_WIDE(scree_epa)(const scree_convex *a, const scree_convex *b,
                                 const scree_simplex *simplex)
{
    polytope p;
    p.a = a;
    p.b = b;
    p.best = (scree_axis){vec3(0, 1, 0), -(double)SCREE_HUGE};
    p.rounding = difference_rounding(&simplex->vertices[0]);
    p.vertex_count = p.face_count = 0;
    bool curved = a->kind == SCREE_PIECE_CYLINDER || b->kind == SCREE_PIECE_CYLINDER;
    for (bool growing = start(&p, simplex); growing;) {
        const face *nearest = p.faces;
        for (const face *f = p.faces + 1; f < p.faces + p.face_count; f++) {
            nearest = f->offset < nearest->offset ? f : nearest;
        }
        if (!(nearest->offset < (double)SCREE_HUGE)) {
            break;
        }
        scree_precise point = probe(&p, nearest->normal);
        double tolerance = p.rounding + (curved ? CURVED_TOLERANCE * fabs(nearest->offset) : 0);
        growing = -p.best.separation - nearest->offset > tolerance && add_vertex(&p, point);
    }
    return p.best;
}
