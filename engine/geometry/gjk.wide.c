/* Everything here is about the difference A - B of the cores, whose distance from the origin is
 * theirs from each other. From cheap to dear:
 *   1. Last time's face of the difference, or last time's normal, is still right: one support
 * query.
 *   2. The origin is outside: GJK, from last time's vertices.
 *   3. It is just inside: GJK again, toward a point lifted out along the best normal so far. Each
 *      such round shortens the overlap, and ends on the face above the origin.
 *   4. It is deep inside, or near an edge where another face may be closer: the expanding polytope.
 */
#include "geometry/gjk.h"

enum { MOST_ITERATIONS = 48, MOST_LIFTS = 3 };

typedef struct search {
    const scree_convex *a, *b;
    scree_simplex simplex;
    scree_axis best;
    double reach, slop; /* the reach is between the cores */
    double shallow;
    bool curved;
} search;

SCREE_INLINE double separation_at(const scree_difference *furthest, scree_vec3 normal)
{
    return -precise_dot(furthest->point, precise(normal));
}

/* Makes the direction the best, and its support the simplex, if it is better or the first. */
SCREE_INLINE void try_axis(search *s, scree_vec3 normal)
{
    scree_difference furthest = difference_support(s->a, s->b, normal);
    double separation = separation_at(&furthest, normal);
    if (s->simplex.count == 0 || separation > s->best.separation) {
        s->best = (scree_axis){normal, separation};
        s->simplex.vertices[0] = furthest;
        s->simplex.weights[0] = 1;
        s->simplex.count = 1;
    }
}

static void try_line(search *s, scree_vec3 line, scree_vec3 onward)
{
    if (vec3_dot(line, line) > 1e-6F * vec3_dot(onward, onward)) {
        line = vec3_unit_or(line, vec3(0, 1, 0));
        try_axis(s, vec3_dot(line, onward) < 0 ? vec3_negate(line) : line);
    }
}

/* GJK only creeps up on a curved surface, so the normals that resting cylinders have are tried
 * outright. */
static void try_cylinder_axes(search *s, const scree_convex *cylinder, const scree_convex *other)
{
    scree_vec3 onward = vec3_sub(convex_centre(s->b), convex_centre(s->a));
    onward = vec3_unit_or(onward, vec3(0, 1, 0));
    scree_vec3 axis = convex_long_axis(cylinder);
    try_line(s, axis, onward);
    if (other->kind == SCREE_PIECE_BOX) {
        for (int k = 0; k < 3; k++) {
            try_line(s, convex_turn(other, unit_axis(k)), onward);
        }
    } else if (other->kind <= SCREE_PIECE_CYLINDER) {
        try_line(s, vec3_add_scaled(onward, axis, -vec3_dot(onward, axis)), onward);
        try_line(s, vec3_cross(axis, convex_long_axis(other)), onward);
    }
}

/* GJK toward `target`. Returns false if that is inside the difference or on it. It stops early once
 * the cores are beyond the reach. */
static bool approach(search *s, scree_precise target)
{
    scree_simplex *simplex = &s->simplex;
    double lower = s->best.separation + precise_dot(target, precise(s->best.normal));
    double last_square = INFINITY;
    for (int iteration = 0;; iteration++) {
        scree_feature feature = simplex_nearest(simplex, target);
        if (feature.count == 4) {
            simplex->count = lower > 0 ? 3 : 4;
            return lower > 0;
        }
        if (!(feature.square < last_square) && iteration > 0) {
            simplex->count--;
            return lower > 0;
        }
        simplex_reduce(simplex, &feature);
        last_square = feature.square;
        double upper = sqrt(feature.square);
        double rounding = difference_rounding(&simplex->vertices[0]);
        if (!(upper > 0.01 * rounding) || iteration == MOST_ITERATIONS) {
            return lower > 0;
        }
        scree_vec3 normal = precise_round(precise_scale(feature.offset, 1 / upper));
        scree_difference furthest = difference_support(s->a, s->b, normal);
        double separation = separation_at(&furthest, normal);
        double bound = separation + precise_dot(target, precise(normal));
        if (bound > lower || (!s->curved && bound >= upper - rounding)) {
            lower = bound;
            s->best = (scree_axis){normal, separation};
        }
        if (lower >= upper - rounding || s->best.separation > s->reach) {
            return lower > 0 || feature.count == 3;
        }
        simplex->vertices[simplex->count++] = furthest;
    }
}

/* Whether the origin lies over the simplex's triangle. If it is below, it must be further from the
 * sides than from the plane, or a face beyond them could be nearer. */
SCREE_INLINE bool origin_is_over_face(search *s, scree_precise normal)
{
    const scree_difference *v = s->simplex.vertices;
    double w[3];
    plane_weights(v[0].point, v[1].point, v[2].point, normal, w);
    double depth = -s->best.separation;
    if (!(w[0] >= 0 && w[1] >= 0 && w[2] >= 0) || depth > s->shallow) {
        return false;
    }
    if (depth > SCREE_HARMLESS_DEPTH * s->slop) {
        double limit = 2 * depth * depth * precise_dot(normal, normal);
        for (uint32_t k = 0; k < 3; k++) {
            scree_precise side = precise_sub(v[next_corner(k)].point, v[k].point);
            double opposite = w[next_corner(next_corner(k))];
            if (s->slop == 0 || opposite * opposite < limit * precise_dot(side, side)) {
                return false;
            }
        }
    }
    memcpy(s->simplex.weights, w, sizeof w);
    return true;
}

SCREE_INLINE scree_precise face_normal(const scree_simplex *simplex)
{
    const scree_difference *v = simplex->vertices;
    return precise_cross(precise_sub(v[1].point, v[0].point), precise_sub(v[2].point, v[0].point));
}

/* Whether last time's triangle settles the matter. */
SCREE_INLINE bool face_holds(search *s)
{
    scree_precise area = face_normal(&s->simplex);
    double length = precise_length(area);
    if (!(length > 0)) {
        s->simplex.count = 1;
        return false;
    }
    scree_vec3 normal = precise_round(precise_scale(area, 1 / length));
    scree_difference furthest = difference_support(s->a, s->b, precise_round(area));
    s->best = (scree_axis){normal, separation_at(&furthest, normal)};
    double rise = separation_at(&s->simplex.vertices[0], normal) - s->best.separation;
    return s->best.separation > s->reach ||
           (rise <= SCREE_FACE_TOLERANCE * s->slop + difference_rounding(&furthest) &&
            origin_is_over_face(s, area));
}

/* One round of step 3. Returns whether the normal has come to rest. */
static bool lift(search *s)
{
    scree_vec3 before = s->best.normal;
    double depth = s->best.separation < 0 ? -s->best.separation : 0;
    double clearance = 0.25 * depth + 32 * difference_rounding(&s->simplex.vertices[0]);
    clearance += s->curved ? s->slop : 0;
    s->simplex.count = index_min(s->simplex.count, 3);
    approach(s, precise_scale(precise(before), depth + clearance + (double)SCREE_TINY));
    scree_vec3 change = vec3_sub(s->best.normal, before);
    return vec3_dot(change, change) < 1e-6F;
}

/* Step 3. Returns whether it settled the matter. */
static bool climb_out(search *s)
{
    for (int round = 0; round < MOST_LIFTS; round++) {
        if (s->best.separation >= 0 || -s->best.separation > s->shallow) {
            return false;
        }
        bool resting = lift(s);
        if (s->curved) {
            if (resting) {
                return s->best.separation <= 0 &&
                       -s->best.separation <= SCREE_CURVED_DEPTH * s->slop;
            }
        } else if (s->simplex.count == 3 && origin_is_over_face(s, face_normal(&s->simplex))) {
            return true;
        } else if (resting) {
            return false;
        }
    }
    return false;
}

static void search_in_full(search *s)
{
    if (climb_out(s) || s->best.separation > s->reach || approach(s, (scree_precise){0, 0, 0})) {
        return;
    }
    scree_axis way_out = SCREE_WIDE(scree_epa)(s->a, s->b, &s->simplex);
    if (way_out.separation > s->best.separation) {
        s->best = way_out;
    }
    /* That gave a direction alone. Lifting finds the features, and polishes a curved one's normal.
     */
    int rounds = s->curved ? MOST_LIFTS : 1;
    while (!lift(s) && --rounds > 0) {
    }
}

/* Steps 1 to 4. */
SCREE_INLINE void run_search(search *s, const scree_manifold_hint *hint, scree_vec3 guess)
{
    uint32_t count = s->curved ? 0 : index_min(hint->count, 3);
    s->simplex.count = count;
    if (count > 0) {
        SCREE_UNROLL
        for (uint32_t k = 0; k < 3; k++) {
            s->simplex.vertices[k] =
                difference_of(convex_corner(s->a, hint->a[k]), convex_corner(s->b, hint->b[k]));
        }
        if (count == 3 && face_holds(s)) {
            return;
        }
    } else {
        if (vec3_is_zero(guess)) {
            guess = vec3_sub(convex_centre(s->b), convex_centre(s->a));
        }
        try_axis(s, vec3_unit_or(guess, vec3(0, 1, 0)));
        if (s->best.separation > s->reach) {
            return;
        }
        if (s->curved) {
            bool first = s->a->kind == SCREE_PIECE_CYLINDER;
            try_cylinder_axes(s, first ? s->a : s->b, first ? s->b : s->a);
        }
    }
    search_in_full(s);
}

SCREE_INLINE void report_features(const scree_simplex *simplex, scree_manifold_hint *hint,
                                  scree_gjk_result *nearest)
{
    const scree_difference *v = simplex->vertices;
    scree_precise point = precise(v[0].on_b);
    scree_precise offset = {0, 0, 0};
    double total = simplex->weights[0];
    *hint = (scree_manifold_hint){{v[0].a}, {v[0].b}, (uint8_t)simplex->count, 0};
    for (uint32_t k = 1; k < index_min(simplex->count, 3); k++) {
        offset =
            precise_add_scaled(offset, precise_sub(precise(v[k].on_b), point), simplex->weights[k]);
        total += simplex->weights[k];
        hint->a[k] = v[k].a;
        hint->b[k] = v[k].b;
    }
    nearest->point = precise_round(precise_add_scaled(point, offset, 1 / total));
    const scree_difference *second = &v[simplex->count > 1];
    const scree_difference *last = simplex->count > 2 ? &v[2] : second;
    nearest->touch_a = (scree_touch){v[0].a, last->a == v[0].a ? second->a : last->a};
    nearest->touch_b = (scree_touch){v[0].b, last->b == v[0].b ? second->b : last->b};
}

void SCREE_WIDE(scree_gjk)(const scree_convex *a, const scree_convex *b,
                           scree_manifold_limits limits, scree_manifold_hint *hint,
                           scree_gjk_result *nearest)
{
    double radii = (double)(a->radius + b->radius);
    search s;
    s.a = a;
    s.b = b;
    s.simplex.weights[0] = s.simplex.weights[1] = s.simplex.weights[2] = 1;
    s.best = (scree_axis){vec3(0, 1, 0), -(double)SCREE_HUGE};
    s.reach = (double)float_max(limits.reach, 0) + radii;
    s.slop = (double)limits.slop;
    s.shallow = SCREE_SHALLOW_SHARE * (double)(a->thickness + b->thickness);
    s.curved = a->kind == SCREE_PIECE_CYLINDER || b->kind == SCREE_PIECE_CYLINDER;
    run_search(&s, hint, nearest->normal);
    nearest->normal = s.best.normal;
    nearest->distance = (float)(s.best.separation - radii);
    if (nearest->distance > limits.reach) {
        *hint = (scree_manifold_hint){0};
    } else {
        report_features(&s.simplex, hint, nearest);
    }
}
