/* Box against box: the separating axis test on all 15 axes, then one point where two edges cross,
 * or up to four where a face is clipped against another. No lane branches. */
#include "geometry/wide_manifold.h"

/* Edges that are closer to parallel than this give no axis that the faces do not. */
#define MIN_SINE_SQUARE 1e-5F
/* An edge axis within 6 degrees of the best face normal is left to the face, with its four points.
 */
#define FACE_LIKE_COSINE 0.995F
/* A point must stand this many slops clear of the others to be worth solving. */
#define DISTINCT_SLOPS 8.0F

/* One of three axes. */
typedef struct choice {
    scree_mask y, z; /* z overrides y; neither is x */
} choice;

SCREE_INLINE choice greatest_of(scree_wide3 v)
{
    return (choice){lanes_greater(v.y, v.x), lanes_greater(v.z, lanes_max(v.x, v.y))};
}

SCREE_INLINE choice choice_select(scree_mask mask, choice yes, choice no)
{
    return (choice){ints_select(mask, yes.y, no.y), ints_select(mask, yes.z, no.z)};
}

SCREE_INLINE scree_lanes pick(choice axis, scree_lanes x, scree_lanes y, scree_lanes z)
{
    return lanes_select(axis.z, z, lanes_select(axis.y, y, x));
}

SCREE_INLINE scree_lanes component(choice axis, scree_wide3 v)
{
    return pick(axis, v.x, v.y, v.z);
}

SCREE_INLINE scree_wide3 pick_vector(choice axis, scree_wide3 x, scree_wide3 y, scree_wide3 z)
{
    return wide3_select(axis.z, z, wide3_select(axis.y, y, x));
}

SCREE_INLINE scree_wide3 unit_along(choice axis)
{
    scree_lanes one = lanes_splat(1);
    return (scree_wide3){lanes_keep(~(axis.y | axis.z), one), lanes_keep(axis.y & ~axis.z, one),
                         lanes_keep(axis.z, one)};
}

/* Cycles the components so that the chosen one is x, and back. */
SCREE_INLINE scree_wide3 to_front(choice axis, scree_wide3 v)
{
    return (scree_wide3){pick(axis, v.x, v.y, v.z), pick(axis, v.y, v.z, v.x),
                         pick(axis, v.z, v.x, v.y)};
}

SCREE_INLINE scree_wide3 from_front(choice axis, scree_wide3 v)
{
    return (scree_wide3){pick(axis, v.x, v.z, v.y), pick(axis, v.y, v.x, v.z),
                         pick(axis, v.z, v.y, v.x)};
}

SCREE_INLINE scree_wide3 corner_toward(scree_wide3 core, scree_wide3 direction)
{
    return (scree_wide3){lanes_times_sign(core.x, direction.x),
                         lanes_times_sign(core.y, direction.y),
                         lanes_times_sign(core.z, direction.z)};
}

/* ---- The separating axis --------------------------------------------------------------------- */

typedef struct best_axes {
    scree_lanes face_gap;
    scree_mask face_of_b;
    choice face;
    scree_lanes edge_gap;
    choice edge_a, edge_b;
} best_axes;

/* The gaps along `edge` crossed with each of A's axes, as signed squares, which order alike.
 * `reach_b` is B's half width along each of those cross products. */
SCREE_INLINE scree_wide3 edge_gaps(const scree_wide_shapes *shapes, scree_wide3 edge,
                                   scree_wide3 reach_b)
{
    scree_wide3 core = shapes->core_a;
    scree_wide3 slope = wide3_abs(edge);
    scree_wide3 reach_a = {core.y * slope.z + core.z * slope.y, core.z * slope.x + core.x * slope.z,
                           core.x * slope.y + core.y * slope.x};
    scree_wide3 gap = wide3_sub(wide3_abs(wide3_cross(edge, shapes->b_in_a.position)),
                                wide3_add(reach_a, reach_b));
    scree_wide3 square = wide3_mul(edge, edge);
    scree_wide3 sine = {square.y + square.z, square.z + square.x, square.x + square.y};
    scree_wide3 signed_square = wide3_mul(gap, wide3_abs(gap));
    scree_lanes least = lanes_splat(MIN_SINE_SQUARE);
    scree_lanes never = lanes_splat(-SCREE_HUGE);
    return (scree_wide3){
        lanes_select(lanes_greater(sine.x, least), signed_square.x / (sine.x + SCREE_TINY), never),
        lanes_select(lanes_greater(sine.y, least), signed_square.y / (sine.y + SCREE_TINY), never),
        lanes_select(lanes_greater(sine.z, least), signed_square.z / (sine.z + SCREE_TINY), never)};
}

SCREE_INLINE scree_lanes greatest(scree_wide3 v)
{
    return lanes_max(v.x, lanes_max(v.y, v.z));
}

SCREE_INLINE best_axes find_best_axes(const scree_wide_shapes *shapes, const scree_wide_axes *axes,
                                      scree_lanes *distance)
{
    scree_wide_axes slopes = axes_abs(axes);
    scree_wide3 core_b = shapes->core_b;
    scree_wide3 offset = shapes->b_in_a.position;
    scree_wide3 gaps_a =
        wide3_sub(wide3_sub(wide3_abs(offset), shapes->core_a), axes_apply(&slopes, core_b));
    scree_wide3 gaps_b = wide3_sub(wide3_sub(wide3_abs(axes_unapply(axes, offset)), core_b),
                                   axes_unapply(&slopes, shapes->core_a));
    best_axes best;
    /* B's face must win by a slop, so that the choice does not flicker between parallel faces. */
    best.face_of_b = lanes_greater(greatest(gaps_b), greatest(gaps_a) + shapes->slop);
    best.face = choice_select(best.face_of_b, greatest_of(gaps_b), greatest_of(gaps_a));
    best.face_gap = lanes_max(greatest(gaps_a), greatest(gaps_b));

    scree_wide3 x = edge_gaps(
        shapes, axes->x, wide3_add_scaled(wide3_scale(slopes.z, core_b.y), slopes.y, core_b.z));
    scree_wide3 y = edge_gaps(
        shapes, axes->y, wide3_add_scaled(wide3_scale(slopes.x, core_b.z), slopes.z, core_b.x));
    scree_wide3 z = edge_gaps(
        shapes, axes->z, wide3_add_scaled(wide3_scale(slopes.y, core_b.x), slopes.x, core_b.y));
    best.edge_b = greatest_of((scree_wide3){greatest(x), greatest(y), greatest(z)});
    scree_wide3 with_best = pick_vector(best.edge_b, x, y, z);
    best.edge_a = greatest_of(with_best);
    scree_lanes square = greatest(with_best);
    best.edge_gap = lanes_times_sign(lanes_sqrt(lanes_abs(square)), square);
    *distance = lanes_max(best.face_gap, best.edge_gap);
    return best;
}

/* ---- Edges ----------------------------------------------------------------------------------- */

typedef struct crossing {
    scree_wide3 normal, arm;
} crossing;

SCREE_INLINE crossing cross_edges(const scree_wide_shapes *shapes, const scree_wide_axes *axes,
                                  const best_axes *best)
{
    scree_wide3 offset = shapes->b_in_a.position;
    scree_wide3 along_a = unit_along(best->edge_a);
    scree_wide3 local_b = unit_along(best->edge_b);
    scree_wide3 along_b = pick_vector(best->edge_b, axes->x, axes->y, axes->z);
    scree_wide3 normal = wide3_cross(along_a, along_b);
    scree_lanes sine_square = wide3_dot(normal, normal) + SCREE_TINY;
    normal = wide3_scale(
        normal, lanes_times_sign(1.0F / lanes_sqrt(sine_square), wide3_dot(normal, offset)));

    /* The middles of the two edges that face each other, then the nearest place along B's. */
    scree_wide3 middle_a = wide3_across(corner_toward(shapes->core_a, normal), along_a);
    scree_wide3 inward = wide3_negate(axes_unapply(axes, normal));
    scree_wide3 middle_b =
        axes_apply(axes, wide3_across(corner_toward(shapes->core_b, inward), local_b));
    scree_wide3 between = wide3_sub(wide3_add(offset, middle_b), middle_a);
    scree_lanes cosine = wide3_dot(along_a, along_b);
    scree_lanes half_a = component(best->edge_a, shapes->core_a);
    scree_lanes half_b = component(best->edge_b, shapes->core_b);
    scree_lanes ahead = wide3_dot(along_b, between);
    scree_lanes on_a =
        lanes_clamp((wide3_dot(along_a, between) - cosine * ahead) / sine_square, -half_a, half_a);
    scree_lanes on_b = lanes_clamp(on_a * cosine - ahead, -half_b, half_b);
    return (crossing){normal, wide3_add_scaled(middle_b, along_b, on_b)};
}

/* ---- Faces ----------------------------------------------------------------------------------- */

/* In the reference face's frame: x is the height above it, and it spans +-half in y and z. The
 * incident face is centre +- first +- second. */
typedef struct faces {
    scree_wide3 half;
    scree_lanes side; /* its sign is that of the face along the reference box's axis */
    scree_wide3 centre, first, second;
} faces;

SCREE_INLINE faces find_faces(const scree_wide_shapes *shapes, const scree_wide_axes *axes,
                              const best_axes *best)
{
    scree_mask swap = best->face_of_b;
    scree_wide3 offset = shapes->b_in_a.position;
    offset = wide3_select(swap, wide3_negate(axes_unapply(axes, offset)), offset);
    scree_wide3 core = wide3_select(swap, shapes->core_a, shapes->core_b);
    scree_wide3 edges[3] = {
        wide3_select(swap, (scree_wide3){axes->x.x, axes->y.x, axes->z.x}, axes->x),
        wide3_select(swap, (scree_wide3){axes->x.y, axes->y.y, axes->z.y}, axes->y),
        wide3_select(swap, (scree_wide3){axes->x.z, axes->y.z, axes->z.z}, axes->z)};
    faces result = {.half =
                        to_front(best->face, wide3_select(swap, shapes->core_b, shapes->core_a)),
                    .centre = to_front(best->face, offset)};
    result.side = result.centre.x;
    result.centre.x = lanes_abs(result.centre.x) - result.half.x;
    SCREE_UNROLL
    for (int i = 0; i < 3; i++) {
        edges[i] = to_front(best->face, edges[i]);
        edges[i].x = lanes_times_sign(edges[i].x, result.side);
    }
    choice facing = greatest_of(wide3_abs((scree_wide3){edges[0].x, edges[1].x, edges[2].x}));
    scree_wide3 x = wide3_scale(edges[0], core.x);
    scree_wide3 y = wide3_scale(edges[1], core.y);
    scree_wide3 z = wide3_scale(edges[2], core.z);
    scree_wide3 depth = pick_vector(facing, x, y, z);
    result.centre =
        wide3_sub_scaled(result.centre, depth, lanes_times_sign(lanes_splat(1), depth.x));
    result.first = pick_vector(facing, y, z, x);
    result.second = pick_vector(facing, z, x, y);
    return result;
}

/* The corners of the clipped face are among these: both ends of each of its four clipped edges, and
 * the reference face's four corners. One that does not exist has the height SCREE_UNUSED. */
enum { CANDIDATES = 12 };

SCREE_INLINE scree_wide3 candidate(scree_wide3 point, scree_mask exists, scree_lanes reach)
{
    point.x =
        lanes_select(exists & lanes_at_most(point.x, reach), point.x, lanes_splat(SCREE_UNUSED));
    return point;
}

/* Clips the two edges centre +- beside + t * along, for t in [-1, 1]. */
SCREE_INLINE void clip_edges(const faces *face, scree_wide3 along, scree_wide3 beside,
                             scree_lanes reach, scree_wide3 *out)
{
    scree_lanes least = lanes_splat(1e-15F);
    scree_lanes per_y = lanes_times_sign(1.0F / lanes_max(lanes_abs(along.y), least), along.y);
    scree_lanes per_z = lanes_times_sign(1.0F / lanes_max(lanes_abs(along.z), least), along.z);
    scree_lanes span_y = face->half.y * lanes_abs(per_y);
    scree_lanes span_z = face->half.z * lanes_abs(per_z);
    SCREE_UNROLL
    for (int i = 0; i < 2; i++) {
        scree_wide3 middle = i ? wide3_add(face->centre, beside) : wide3_sub(face->centre, beside);
        scree_lanes y = middle.y * per_y;
        scree_lanes z = middle.z * per_z;
        scree_lanes low = lanes_max(lanes_max(-span_y - y, -span_z - z), lanes_splat(-1));
        scree_lanes high = lanes_min(lanes_min(span_y - y, span_z - z), lanes_splat(1));
        scree_mask exists = lanes_at_most(low, high);
        out[2 * i] = candidate(wide3_add_scaled(middle, along, low), exists, reach);
        out[2 * i + 1] = candidate(wide3_add_scaled(middle, along, high), exists, reach);
    }
}

SCREE_INLINE void lift_corners(const faces *face, scree_lanes reach, scree_wide3 *out)
{
    scree_wide3 u = face->first;
    scree_wide3 v = face->second;
    scree_lanes inverse_area = 1.0F / (u.y * v.z - u.z * v.y);
    SCREE_UNROLL
    for (int i = 0; i < 4; i++) {
        scree_lanes y = i & 1 ? face->half.y : -face->half.y;
        scree_lanes z = i & 2 ? face->half.z : -face->half.z;
        scree_lanes dy = y - face->centre.y;
        scree_lanes dz = z - face->centre.z;
        scree_lanes on_u = (dy * v.z - dz * v.y) * inverse_area;
        scree_lanes on_v = (dz * u.y - dy * u.z) * inverse_area;
        scree_mask covered =
            lanes_at_most(lanes_max(lanes_abs(on_u), lanes_abs(on_v)), lanes_splat(1.0001F));
        out[i] = candidate((scree_wide3){face->centre.x + on_u * u.x + on_v * v.x, y, z}, covered,
                           reach);
    }
}

typedef struct winner {
    scree_wide3 point;
    scree_lanes score;
} winner;

SCREE_INLINE void compete(winner *best, scree_wide3 point, scree_lanes score)
{
    best->point = wide3_select(lanes_greater(score, best->score), point, best->point);
    best->score = lanes_max(score, best->score);
}

SCREE_INLINE scree_lanes turn_area(scree_wide3 from, scree_wide3 to)
{
    return from.y * to.z - from.z * to.y;
}

/* Keeps the deepest point, the one furthest from it, and the two that add most area. Slight fixed
 * leanings break ties the same way at every step. */
SCREE_INLINE void keep_four(scree_wide3 *points, scree_lanes slop, scree_lanes width,
                            scree_wide3 *kept)
{
    const winner none = {wide3_zero(), lanes_splat(-SCREE_HUGE)};
    winner deepest = none;
    scree_lanes lean = 0.2F * slop / width;
    for (int i = 0; i < CANDIDATES; i++) {
        scree_lanes leaning =
            lanes_keep(point_in_use(points[i].x), points[i].y + 0.65F * points[i].z);
        compete(&deepest, points[i], lean * leaning - points[i].x);
    }
    winner furthest = none;
    for (int i = 0; i < CANDIDATES; i++) {
        /* From here on places are from the deepest point, and a missing one lies on it. */
        scree_mask exists = point_in_use(points[i].x);
        points[i].y = lanes_keep(exists, points[i].y - deepest.point.y);
        points[i].z = lanes_keep(exists, points[i].z - deepest.point.z);
        compete(&furthest, points[i], points[i].y * points[i].y + points[i].z * points[i].z);
    }
    scree_wide3 diagonal = furthest.point;
    scree_wide3 leaning = {diagonal.x, diagonal.y + 1e-3F * diagonal.z,
                           diagonal.z - 1e-3F * diagonal.y};
    winner widest = none;
    for (int i = 0; i < CANDIDATES; i++) {
        compete(&widest, points[i], lanes_abs(turn_area(leaning, points[i])));
    }
    scree_lanes winding = turn_area(diagonal, widest.point);
    scree_lanes area = lanes_abs(winding);
    winner last = none;
    for (int i = 0; i < CANDIDATES; i++) {
        scree_lanes past_first = lanes_times_sign(turn_area(points[i], diagonal), winding);
        scree_lanes past_second = lanes_times_sign(turn_area(widest.point, points[i]), winding);
        compete(&last, points[i],
                lanes_max(lanes_max(past_first, past_second), -past_first - past_second - area));
    }

    scree_lanes least_span = DISTINCT_SLOPS * slop;
    scree_lanes least_area = lanes_sqrt(furthest.score) * least_span;
    scree_mask second = lanes_greater(furthest.score, least_span * least_span);
    scree_mask third = second & lanes_greater(area, least_area);
    const scree_mask counts[3] = {second, third, third & lanes_greater(last.score, least_area)};
    const scree_wide3 others[3] = {diagonal, widest.point, last.point};
    kept[0] = deepest.point;
    SCREE_UNROLL
    for (int k = 0; k < 3; k++) {
        kept[k + 1] = (scree_wide3){lanes_select(counts[k], others[k].x, lanes_splat(SCREE_UNUSED)),
                                    deepest.point.y + others[k].y, deepest.point.z + others[k].z};
    }
}

static void clip_faces(const scree_wide_shapes *shapes, const scree_wide_axes *axes,
                       const best_axes *best, scree_wide_manifold *manifold)
{
    faces face = find_faces(shapes, axes, best);
    scree_wide3 points[CANDIDATES];
    clip_edges(&face, face.first, face.second, shapes->reach, points);
    clip_edges(&face, face.second, face.first, shapes->reach, points + 4);
    lift_corners(&face, shapes->reach, points + 8);
    scree_wide3 kept[SCREE_MAX_POINTS];
    keep_four(points, shapes->slop, lanes_min(greatest(shapes->core_a), greatest(shapes->core_b)),
              kept);

    /* Where the faces miss each other, the incident face's lowest corner stands in. */
    manifold->inactive_edge = ~point_in_use(kept[0].x);
    scree_lanes one = lanes_splat(1);
    scree_wide3 lowest =
        wide3_sub_scaled(face.centre, face.first, lanes_times_sign(one, face.first.x));
    lowest = wide3_sub_scaled(lowest, face.second, lanes_times_sign(one, face.second.x));
    lowest.y = lanes_clamp(lowest.y, -face.half.y, face.half.y);
    lowest.z = lanes_clamp(lowest.z, -face.half.z, face.half.z);
    kept[0] = wide3_select(manifold->inactive_edge, lowest, kept[0]);

    scree_mask swap = best->face_of_b;
    for (int k = 0; k < SCREE_MAX_POINTS; k++) {
        manifold->separations[k] = kept[k].x;
        scree_lanes height = lanes_keep(~swap & point_in_use(kept[k].x), kept[k].x);
        kept[k].x = lanes_times_sign(face.half.x + height, face.side);
        scree_wide3 point = from_front(best->face, kept[k]);
        manifold->arms[k] =
            wide3_select(swap, axes_apply(axes, point), wide3_sub(point, shapes->b_in_a.position));
    }
    scree_wide3 outward = wide3_scale(unit_along(best->face), lanes_times_sign(one, face.side));
    manifold->normal = wide3_select(swap, wide3_negate(axes_apply(axes, outward)), outward);
}

void SCREE_WIDE(scree_collide_boxes)(const scree_wide_shapes *shapes, scree_wide_manifold *manifold)
{
    scree_wide_axes axes = wide_axes_of(shapes->b_in_a.rotation);
    best_axes best = find_best_axes(shapes, &axes, &manifold->distance);
    clip_faces(shapes, &axes, &best, manifold);
    manifold->most_points = SCREE_MAX_POINTS;

    scree_mask edge_wins = lanes_greater(best.edge_gap, best.face_gap + 2 * shapes->slop);
    /* Faces can also miss each other in an overlap so shallow that the edge has not won yet. */
    scree_mask rescues = manifold->inactive_edge & lanes_greater(best.edge_gap, best.face_gap);
    if (!mask_any(edge_wins | rescues)) {
        return;
    }
    crossing edges = cross_edges(shapes, &axes, &best);
    scree_mask distinct =
        lanes_less(wide3_dot(edges.normal, manifold->normal), lanes_splat(FACE_LIKE_COSINE));
    scree_mask use = (edge_wins & distinct) | rescues;
    manifold->normal = wide3_select(use, edges.normal, manifold->normal);
    manifold->arms[0] = wide3_select(use, edges.arm, manifold->arms[0]);
    manifold->separations[0] = lanes_select(use, best.edge_gap, manifold->separations[0]);
    for (int k = 1; k < SCREE_MAX_POINTS; k++) {
        manifold->separations[k] =
            lanes_select(use, lanes_splat(SCREE_UNUSED), manifold->separations[k]);
    }
    manifold->inactive_edge &= ~use;
}

#if defined(SCREE_WIDE_AVX512)
void scree_collide_sixteen_boxes(const void *shapes_low, const void *shapes_high,
                                 void *manifold_low, void *manifold_high)
{
    scree_wide_shapes shapes;
    SCREE_UNROLL
    for (size_t i = 0; i < sizeof shapes / sizeof(scree_lanes); i++) {
        ((scree_eight *)&shapes)[2 * i] = ((const scree_eight *)shapes_low)[i];
        ((scree_eight *)&shapes)[2 * i + 1] = ((const scree_eight *)shapes_high)[i];
    }
    scree_wide_manifold manifold;
    scree_collide_boxes_avx512(&shapes, &manifold);
    SCREE_UNROLL
    for (size_t i = 0; i < offsetof(scree_wide_manifold, most_points) / sizeof(scree_lanes); i++) {
        ((scree_eight *)manifold_low)[i] = ((const scree_eight *)&manifold)[2 * i];
        ((scree_eight *)manifold_high)[i] = ((const scree_eight *)&manifold)[2 * i + 1];
    }
}
#endif
