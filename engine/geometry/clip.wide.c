/* Seen along the normal, two faces overlap in a polygon whose every side is part of an edge of one
 * of them. So its corners are the points where each face's edges enter the other face, and eight
 * edges are clipped at once, with no branch. */
#include "geometry/clip.h"

#include "geometry/reduction.h"

/* Segments are side by side while the sine of their angle is below this. */
#define PARALLEL_SINE 0.1F
/* A face within a quarter of a degree of the view lies flat. */
#define FLAT_COSINE 0.99999F

/* A loaded rim rocks too fast for a step to follow. Between its four points it would sink, and be
 * lifted again for nothing, which feeds the rocking. So the higher points are lowered by this share
 * of their height, and at most by what the load would move the body in a step. That puts their
 * polygon outside the rim, where it takes energy out. */
#define RIM_FLATTENING 0.9F
/* Of the rim's drop: it bulges no further below a triangle within it. The far side, were it lowered
 * more, would hold a disc up that is lying down. */
#define MOST_FLATTENING 0.5F

SCREE_INLINE void add_lanes(scree_clip_points *c, scree_wide3 points, scree_lanes gaps,
                            uint32_t bits)
{
    bits &= mask_bits(lanes_at_most(gaps, lanes_splat(c->reach)));
    scree_lanes kept = lanes_select(mask_from_bits(bits), gaps, lanes_splat(SCREE_HUGE));
    c->deepest = float_min(lanes_smallest(kept), c->deepest);
    ints_append(&c->x[c->count], (scree_ints)points.x, bits);
    ints_append(&c->y[c->count], (scree_ints)points.y, bits);
    ints_append(&c->z[c->count], (scree_ints)points.z, bits);
    c->count += ints_append(&c->gap[c->count], (scree_ints)gaps, bits);
}

SCREE_INLINE void add_point(scree_clip_points *c, scree_vec3 point, float gap)
{
    c->x[c->count] = point.x;
    c->y[c->count] = point.y;
    c->z[c->count] = point.z;
    c->gap[c->count++] = gap;
    c->deepest = float_min(gap, c->deepest);
}

/* ---- Clipping ---- */

SCREE_INLINE bool is_window(const scree_outline *o)
{
    return fabsf(o->normal.z) >= SCREE_LEAST_FACING;
}

/* The part of each edge that lies over the window, as shares of its length. */
typedef struct span {
    scree_lanes enter, leave;
} span;

SCREE_INLINE span span_over(scree_wide3 from, scree_wide3 to, const scree_outline *window,
                            float overhang)
{
    span s = {lanes_zero(), lanes_splat(1)};
    for (uint32_t i = 0; i < window->count; i++) {
        scree_vec3 start = wide3_lane(&window->starts[i / SCREE_LANES], i % SCREE_LANES);
        scree_vec3 side =
            vec3_sub(wide3_lane(&window->ends[i / SCREE_LANES], i % SCREE_LANES), start);
        float allowance = overhang * (fabsf(side.x) + fabsf(side.y));
        scree_lanes before = side.x * (from.y - start.y) - side.y * (from.x - start.x) + allowance;
        scree_lanes after = side.x * (to.y - start.y) - side.y * (to.x - start.x) + allowance;
        scree_mask out_before = lanes_less(before, lanes_zero());
        scree_mask out_after = lanes_less(after, lanes_zero());
        scree_lanes crossing = before / (before - after);
        scree_lanes enter = lanes_select(out_after, lanes_splat(2), crossing);
        s.enter = lanes_max(lanes_keep(out_before, enter), s.enter);
        s.leave = lanes_min(lanes_select(out_after, crossing, s.leave), s.leave);
    }
    return s;
}

SCREE_INLINE void add_over_window(scree_clip_points *c, scree_wide3 points,
                                  const scree_outline *window, bool window_is_b, uint32_t bits)
{
    scree_vec3 base = wide3_lane(&window->starts[0], 0);
    scree_vec3 slope = vec3_scale(window->normal, 1 / window->normal.z);
    scree_lanes height = base.z - slope.x * (points.x - base.x) - slope.y * (points.y - base.y);
    if (window_is_b) {
        add_lanes(c, (scree_wide3){points.x, points.y, height}, height - points.z, bits);
    } else {
        add_lanes(c, points, points.z - height, bits);
    }
}

/* If `edges` is no window itself, nothing else gives the points where they leave. */
SCREE_INLINE void clip_edges(scree_clip_points *c, const scree_outline *edges,
                             const scree_outline *window, bool window_is_b, float overhang)
{
    for (uint32_t group = 0; group * SCREE_LANES < edges->count; group++) {
        scree_wide3 from = edges->starts[group];
        scree_wide3 along = wide3_sub(edges->ends[group], from);
        span s = span_over(from, edges->ends[group], window, overhang);
        uint32_t bits = mask_bits(lanes_at_most(s.enter, s.leave)) &
                        bits_first(edges->count - group * SCREE_LANES);
        add_over_window(c, wide3_add_scaled(from, along, s.enter), window, window_is_b, bits);
        if (!is_window(edges)) {
            add_over_window(c, wide3_add_scaled(from, along, s.leave), window, window_is_b, bits);
        }
    }
}

/* Both ends of the stretch along which two round sides lie together. `curvature` is the sum of
 * their radii: a point that is off to the side is that much further away. */
static void clip_segments(scree_clip_points *c, const scree_outline *a, const scree_outline *b,
                          float curvature)
{
    scree_vec3 start_a = wide3_lane(&a->starts[0], 0);
    scree_vec3 start_b = wide3_lane(&b->starts[0], 0);
    scree_vec3 u = vec3_sub(wide3_lane(&a->ends[0], 0), start_a);
    scree_vec3 v = vec3_sub(wide3_lane(&b->ends[0], 0), start_b);
    float uu = u.x * u.x + u.y * u.y;
    float uv = u.x * v.x + u.y * v.y;
    if (!(fabsf(u.x * v.y - u.y * v.x) < PARALLEL_SINE * fabsf(uv))) {
        return;
    }
    float first = ((start_b.x - start_a.x) * u.x + (start_b.y - start_a.y) * u.y) / uu;
    float last = first + uv / uu;
    const float shares[2] = {float_max(float_min(first, last), 0),
                             float_min(float_max(first, last), 1)};
    for (int end = 0; end < 2 && shares[0] < shares[1]; end++) {
        scree_vec3 on_b = vec3_add_scaled(start_b, v, (shares[end] - first) * uu / uv);
        scree_vec3 apart = vec3_sub(on_b, vec3_add_scaled(start_a, u, shares[end]));
        float gap = apart.z + (apart.x * apart.x + apart.y * apart.y) / (2 * curvature);
        if (gap <= c->reach) {
            add_point(c, on_b, gap);
        }
    }
}

/* `level` is the plane's height in the view. */
static void add_over_plane(scree_clip_points *c, const scree_outline *b, float level)
{
    for (uint32_t group = 0; group * SCREE_LANES < b->count; group++) {
        add_lanes(c, b->starts[group], b->starts[group].z - level,
                  bits_first(b->count - group * SCREE_LANES));
    }
    if (b->count == 1) {
        add_lanes(c, b->ends[0], b->ends[0].z - level, 1);
    }
}

/* The lanes whose points lie over the window. */
SCREE_INLINE uint32_t lie_over(scree_wide3 points, const scree_outline *window)
{
    scree_lanes least = lanes_zero();
    for (uint32_t i = 0; i < window->count; i++) {
        scree_vec3 start = wide3_lane(&window->starts[i / SCREE_LANES], i % SCREE_LANES);
        scree_vec3 side =
            vec3_sub(wide3_lane(&window->ends[i / SCREE_LANES], i % SCREE_LANES), start);
        least = lanes_min(side.x * (points.y - start.y) - side.y * (points.x - start.x), least);
    }
    return mask_bits(~lanes_less(least, lanes_zero()));
}

/* A hull's faces may be small, or meet at shallow angles, so that the least turn brings down a
 * vertex of another. Every vertex over the other piece's face is therefore a candidate. */
static void add_vertices(scree_clip_points *c, const scree_convex *convex, const scree_view *view,
                         const scree_outline *window, bool window_is_b)
{
    const scree_hull *hull = convex->hull;
    scree_projection p = projection_of(convex, view);
    for (uint32_t group = 0; group < hull->group_count; group++) {
        scree_wide3 points =
            project(&p, wide3_scale(hull->groups[group], lanes_splat(convex->scale)));
        uint32_t bits =
            lie_over(points, window) & bits_first(hull->vertex_count - group * SCREE_LANES);
        add_over_window(c, points, window, window_is_b, bits);
    }
}

/* ---- A round side on a polyhedron ---- */

static float side_radius(const scree_convex *c)
{
    return c->kind == SCREE_PIECE_CYLINDER ? c->core.x : c->radius;
}

/* A capsule's axis, or the line of a cylinder that is nearest. */
typedef struct round_side {
    scree_wide3 start, along;
    scree_lanes per_square; /* of its length across the view */
    scree_lanes ends[2];    /* the shares of that between which, slanted as it is, it is whole */
    float radius, rounding;
    bool is_b;
} round_side;

SCREE_INLINE scree_lanes share_along(const round_side *side, scree_wide3 points)
{
    scree_wide3 offset = wide3_sub(points, side->start);
    return (offset.x * side->along.x + offset.y * side->along.y) * side->per_square;
}

/* Adds those of the polyhedron's points that the side's surface passes over. */
static void add_beside(scree_clip_points *c, const round_side *side, scree_wide3 points,
                       scree_lanes share, uint32_t bits)
{
    scree_wide3 apart = wide3_sub(wide3_add_scaled(side->start, side->along, share), points);
    scree_lanes square = side->radius * side->radius - (apart.x * apart.x + apart.y * apart.y);
    scree_lanes slant = lanes_sqrt(wide3_dot(side->along, side->along) * side->per_square);
    scree_lanes bulge =
        lanes_sqrt(lanes_max(square, lanes_zero())) - (side->radius - side->rounding);
    scree_lanes gaps = (side->is_b ? apart.z : -apart.z) + side->rounding - slant * bulge;
    points.z = side->is_b ? points.z + gaps : points.z;
    add_lanes(c, points, gaps,
              bits & mask_bits(lanes_positive(square) & lanes_at_most(side->ends[0], share) &
                               lanes_at_most(share, side->ends[1])));
}

/* A side that lies along an edge is over the very border of a face, where clipping would keep any
 * part of it, or none. So the vertices beside it are candidates, and so are the points at which the
 * face's edges pass its ends. */
static void add_along_side(scree_clip_points *c, const scree_convex *round,
                           const scree_outline *line, const scree_convex *solid,
                           const scree_outline *face, const scree_view *view, bool round_is_b)
{
    round_side side = {wide3_splat(wide3_lane(&line->starts[0], 0)), .radius = side_radius(round),
                       .rounding = round->radius, .is_b = round_is_b};
    side.along = wide3_sub(wide3_splat(wide3_lane(&line->ends[0], 0)), side.start);
    scree_lanes square = side.along.x * side.along.x + side.along.y * side.along.y;
    if (!(fabsf(side.along.z[0]) < PARALLEL_SINE * sqrtf(square[0]))) {
        return;
    }
    side.per_square = 1 / square;
    side.ends[0] = side.radius * lanes_abs(side.along.z) * side.per_square;
    side.ends[1] = 1 - side.ends[0];
    bool is_hull = solid->kind == SCREE_PIECE_HULL;
    scree_projection p = projection_of(solid, view);
    for (uint32_t group = 0; is_hull && group < solid->hull->group_count; group++) {
        scree_wide3 points =
            project(&p, wide3_scale(solid->hull->groups[group], lanes_splat(solid->scale)));
        add_beside(c, &side, points, share_along(&side, points),
                   bits_first(solid->hull->vertex_count - group * SCREE_LANES));
    }
    bool is_flat = fabsf(face->normal.z) >= FLAT_COSINE;
    for (uint32_t group = 0; !is_flat && group * SCREE_LANES < face->count; group++) {
        uint32_t bits = bits_first(face->count - group * SCREE_LANES);
        scree_wide3 from = face->starts[group];
        scree_lanes first = share_along(&side, from);
        scree_lanes last = share_along(&side, face->ends[group]);
        add_beside(c, &side, from, first, is_hull ? 0 : bits);
        for (int end = 0; end < 2; end++) {
            scree_lanes level = side.ends[end];
            scree_mask passes = lanes_less(first, level) ^ lanes_less(last, level);
            scree_lanes crossing = lanes_keep(passes, (level - first) / (last - first));
            add_beside(c, &side,
                       wide3_add_scaled(from, wide3_sub(face->ends[group], from), crossing), level,
                       bits & mask_bits(passes));
        }
    }
}

/* ---- The manifold ---- */

/* The first candidates, and zero in the lanes after them. */
SCREE_INLINE scree_wide4 leading_points(const scree_clip_points *c)
{
    scree_mask used = mask_first(c->count);
    return (scree_wide4){lanes_keep(used, lanes_load(c->x)), lanes_keep(used, lanes_load(c->y)),
                         lanes_keep(used, lanes_load(c->z)), lanes_keep(used, lanes_load(c->gap))};
}

/* A few points that are well apart need no choosing. */
SCREE_INLINE bool all_are_needed(scree_wide4 points, uint32_t count, float spacing)
{
    uint32_t crowded = 0;
    SCREE_UNROLL
    for (uint32_t i = 0; i + 1 < SCREE_MAX_POINTS; i++) {
        scree_lanes x = points.x - points.x[i];
        scree_lanes y = points.y - points.y[i];
        crowded |=
            mask_bits(lanes_at_most(x * x + y * y, lanes_splat(spacing * spacing))) & ~1U << i;
    }
    return count <= SCREE_MAX_POINTS && (crowded & bits_first(count)) == 0;
}

SCREE_INLINE void gather(scree_clip_points *c, const scree_convex *a, const scree_convex *b,
                         const scree_gjk_result *nearest, const scree_view *view, float slop,
                         float overhang)
{
    scree_outline face_a;
    scree_outline face_b;
    outline_of(&face_b, b, view, -1, nearest->touch_b, slop);
    c->drop = face_b.drop;
    if (a->kind == SCREE_PIECE_PLANE) {
        add_over_plane(c, &face_b, -(nearest->distance + b->radius));
        return;
    }
    outline_of(&face_a, a, view, 1, nearest->touch_a, slop);
    c->drop = float_max(face_a.drop, face_b.drop);
    if (is_window(&face_a)) {
        clip_edges(c, &face_b, &face_a, false, overhang);
        if (b->kind == SCREE_PIECE_HULL) {
            add_vertices(c, b, view, &face_a, false);
        }
    }
    if (is_window(&face_b)) {
        clip_edges(c, &face_a, &face_b, true, overhang);
        if (a->kind == SCREE_PIECE_HULL) {
            add_vertices(c, a, view, &face_b, true);
        }
    }
    if (face_a.count == 1 && face_b.count == 1) {
        clip_segments(c, &face_a, &face_b, side_radius(a) + side_radius(b));
    } else if (face_a.count == 1 && b->kind != SCREE_PIECE_CYLINDER) {
        add_along_side(c, a, &face_a, b, &face_b, view, false);
    } else if (face_b.count == 1 && a->kind != SCREE_PIECE_CYLINDER) {
        add_along_side(c, b, &face_b, a, &face_a, view, true);
    }
}

void SCREE_WIDE(scree_clip_faces)(const scree_convex *a, const scree_convex *b,
                                  const scree_gjk_result *nearest, bool witnessed,
                                  scree_manifold_limits limits, scree_manifold *manifold)
{
    scree_vec3 normal = nearest->normal;
    scree_vec3 across = perpendicular_to(normal);
    scree_view view = {{across, vec3_cross(normal, across), normal}, nearest->point};
    float radii = a->radius + b->radius;
    scree_clip_points c;
    c.count = 0;
    c.slop = limits.slop;
    c.load = limits.load;
    c.reach = limits.reach + radii;
    c.deepest = SCREE_HUGE;
    gather(&c, a, b, nearest, &view, limits.slop, witnessed ? SCREE_OVERHANG * limits.slop : 0);
    bool hulls = a->kind == SCREE_PIECE_HULL || b->kind == SCREE_PIECE_HULL;
    c.surface = c.drop > 0 ? SCREE_ON_RIM : hulls ? SCREE_ON_VERTICES : SCREE_ON_FACES;
    float least = nearest->distance + radii;
    if (witnessed && !(c.deepest <= least + SCREE_WITNESS_MARGIN * limits.slop)) {
        add_point(&c, vec3_splat(0), least);
    }
    scree_wide4 points = leading_points(&c);
    if (!all_are_needed(points, c.count, SCREE_SPACING * limits.slop)) {
        SCREE_WIDE(scree_reduce_points)(&c, &view);
        points = leading_points(&c);
    }

    scree_wide_axes axes = {wide3_splat(view.axes.x), wide3_splat(view.axes.y),
                            wide3_splat(normal)};
    scree_wide3 on_b = axes_apply(&axes, (scree_wide3){points.x, points.y, points.z - b->radius});
    on_b = wide3_add(on_b, wide3_splat(view.origin));
    scree_lanes separations = lanes_max(points.w - radii, lanes_splat(nearest->distance));
    if (c.surface == SCREE_ON_RIM && c.load) {
        scree_lanes rise = lanes_max(separations - (c.deepest - radii), lanes_zero());
        separations -= lanes_min(RIM_FLATTENING * rise,
                                 lanes_splat(float_min(c.load->press, MOST_FLATTENING * c.drop)));
    }
    manifold->normal = normal;
    manifold->count = (int)c.count;
    SCREE_UNROLL
    for (uint32_t k = 0; k < SCREE_MAX_POINTS; k++) {
        manifold->points[k] = wide3_lane(&on_b, k);
        manifold->separations[k] = separations[k];
    }
}
