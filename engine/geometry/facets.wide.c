/* The method, and the choice of points on faces, are those of clip.wide.c, with a pair in each
 * lane. */
#include "geometry/facets.h"

#include "geometry/clip.h"

enum { MOST_CANDIDATES = 2 * SCREE_FACET_CORNERS + 1 };

/* A facet in the view, whose z is the normal. The first corner comes again after the last. */
typedef struct outline {
    scree_wide3 corners[SCREE_FACET_CORNERS + 1];
    scree_lanes facing, slope_x, slope_y;
    int count;
} outline;

/* Points on B in the view, each with the gap there as `w`, or SCREE_UNUSED. */
typedef struct candidates {
    scree_wide4 points[MOST_CANDIDATES];
    scree_lanes deepest;
    int count;
} candidates;

SCREE_INLINE void outline_of(outline *o, const scree_wide_facet *facet, const scree_wide_axes *view,
                             scree_wide3 origin)
{
    o->count = facet->count;
    for (int k = 0; k < facet->count; k++) {
        o->corners[k] = axes_unapply(view, wide3_sub(facet->corners[k], origin));
    }
    o->corners[o->count] = o->corners[0];
    scree_wide3 normal = axes_unapply(view, facet->normal);
    o->facing = normal.z;
    scree_lanes inverse = lanes_times_sign(
        1 / lanes_max(lanes_abs(normal.z), lanes_splat(SCREE_LEAST_FACING)), normal.z);
    o->slope_x = normal.x * inverse;
    o->slope_y = normal.y * inverse;
}

/* ---- Clipping ---- */

/* How far inside each of the window's sides each corner lies, times that side's length. */
SCREE_INLINE void measure_insides(scree_lanes insides[][SCREE_FACET_CORNERS], const outline *edges,
                                  const outline *window, scree_lanes overhang)
{
    for (int side = 0; side < window->count; side++) {
        scree_wide3 start = window->corners[side];
        scree_lanes x = lanes_times_sign(window->corners[side + 1].x - start.x, window->facing);
        scree_lanes y = lanes_times_sign(window->corners[side + 1].y - start.y, window->facing);
        scree_lanes allowance = overhang * (lanes_abs(x) + lanes_abs(y));
        for (int k = 0; k < edges->count; k++) {
            insides[k][side] = x * (edges->corners[k].y - start.y) -
                               y * (edges->corners[k].x - start.x) + allowance;
        }
        insides[edges->count][side] = insides[0][side];
    }
}

/* Adds the points where the edges enter the window. */
SCREE_INLINE void clip_edges(candidates *c, const outline *edges, const outline *window,
                             bool window_is_b, const scree_wide_limits *limits)
{
    scree_lanes insides[SCREE_FACET_CORNERS + 1][SCREE_FACET_CORNERS];
    measure_insides(insides, edges, window, SCREE_OVERHANG * limits->slop);
    for (int k = 0; k < edges->count; k++) {
        scree_lanes enter = lanes_zero();
        scree_lanes leave = lanes_splat(1);
        for (int side = 0; side < window->count; side++) {
            scree_lanes before = insides[k][side];
            scree_lanes after = insides[k + 1][side];
            scree_mask ends_outside = lanes_less(after, lanes_zero());
            scree_lanes crossing = before / (before - after);
            scree_lanes entry = lanes_select(ends_outside, lanes_splat(2), crossing);
            enter = lanes_max(lanes_keep(lanes_less(before, lanes_zero()), entry), enter);
            leave = lanes_min(lanes_select(ends_outside, crossing, leave), leave);
        }
        scree_wide3 from = edges->corners[k];
        scree_wide3 point = wide3_add_scaled(from, wide3_sub(edges->corners[k + 1], from), enter);
        scree_wide3 base = window->corners[0];
        scree_lanes height =
            base.z - window->slope_x * (point.x - base.x) - window->slope_y * (point.y - base.y);
        scree_lanes gap = window_is_b ? height - point.z : point.z - height;
        gap = lanes_select(lanes_at_most(enter, leave) & lanes_at_most(gap, limits->reach), gap,
                           lanes_splat(SCREE_UNUSED));
        c->points[c->count++] =
            (scree_wide4){point.x, point.y, window_is_b ? height : point.z, gap};
        c->deepest = lanes_min(gap, c->deepest);
    }
}

/* ---- Choosing four ---- */

/* The candidate with the highest score so far. Until one beats the first score it is not in use. */
typedef struct contest {
    scree_wide4 winner;
    scree_lanes score;
} contest;

SCREE_INLINE contest contest_from(scree_lanes score)
{
    return (contest){wide4_of(wide3_zero(), lanes_splat(SCREE_UNUSED)), score};
}

SCREE_INLINE void contest_enter(contest *so_far, scree_wide4 point, scree_lanes score,
                                scree_mask eligible)
{
    scree_mask wins = eligible & lanes_greater(score, so_far->score);
    so_far->winner = wide4_select(wins, point, so_far->winner);
    so_far->score = lanes_select(wins, score, so_far->score);
}

SCREE_INLINE scree_lanes area_of(scree_wide4 p, scree_wide4 q, scree_wide4 r)
{
    return (q.x - p.x) * (r.y - p.y) - (q.y - p.y) * (r.x - p.x);
}

SCREE_INLINE scree_lanes square_between(scree_wide4 p, scree_wide4 q)
{
    return (q.x - p.x) * (q.x - p.x) + (q.y - p.y) * (q.y - p.y);
}

/* `value`, times `bonus` for a point that bears weight. */
SCREE_INLINE scree_lanes favour(scree_lanes value, scree_wide4 point, scree_lanes touching,
                                float bonus)
{
    return lanes_select(lanes_at_most(point.w, touching), bonus * value, value);
}

SCREE_INLINE scree_wide4 first_point(const candidates *c, scree_wide3 direction, scree_lanes slop)
{
    contest first = contest_from(lanes_splat(-SCREE_HUGE));
    scree_lanes deep = c->deepest + SCREE_FIRST_POINT_BIAS * slop;
    for (const scree_wide4 *p = c->points; p < c->points + c->count; p++) {
        contest_enter(&first, *p, p->x * direction.x + p->y * direction.y,
                      lanes_at_most(p->w, deep));
    }
    return first.winner;
}

SCREE_INLINE scree_wide4 second_point(const candidates *c, scree_wide4 first, scree_lanes touching,
                                      scree_lanes spacing)
{
    contest second = contest_from(lanes_zero());
    for (const scree_wide4 *p = c->points; p < c->points + c->count; p++) {
        scree_lanes square = square_between(first, *p);
        contest_enter(&second, *p, favour(square, *p, touching, 1e6F),
                      point_in_use(p->w) & lanes_greater(square, spacing * spacing));
    }
    return second.winner;
}

/* `chosen` holds two points, or three that run anticlockwise. */
SCREE_INLINE scree_wide4 widest_point(const candidates *c, const scree_wide4 *chosen, int count,
                                      scree_lanes touching, scree_lanes least_area)
{
    contest widest = contest_from(lanes_zero());
    least_area =
        lanes_select(point_in_use(chosen[count - 1].w), least_area, lanes_splat(SCREE_HUGE));
    for (const scree_wide4 *p = c->points; p < c->points + c->count; p++) {
        scree_lanes area = area_of(chosen[1], chosen[0], *p);
        area = lanes_max(area, count == 2 ? -0.99F * area /* the sides must not tie */
                                          : lanes_max(area_of(chosen[2], chosen[1], *p),
                                                      area_of(chosen[0], chosen[2], *p)));
        contest_enter(&widest, *p, favour(area, *p, touching, 8),
                      point_in_use(p->w) & lanes_greater(area, least_area));
    }
    return widest.winner;
}

SCREE_INLINE void choose(const candidates *c, const scree_wide_axes *view, scree_lanes slop,
                         scree_wide4 chosen[SCREE_MAX_POINTS])
{
    scree_lanes touching = c->deepest + SCREE_TOUCHING * slop;
    chosen[0] = first_point(c, axes_unapply(view, wide3_splat(tie_breaking_direction())), slop);
    chosen[1] = second_point(c, chosen[0], touching, SCREE_SPACING * slop);
    scree_lanes least_area =
        SCREE_SPACING * slop * lanes_sqrt(square_between(chosen[0], chosen[1]));
    scree_wide4 third = widest_point(c, chosen, 2, touching, least_area);
    scree_mask clockwise =
        point_in_use(third.w) & lanes_less(area_of(chosen[0], chosen[1], third), lanes_zero());
    chosen[2] = wide4_select(clockwise, chosen[1], third);
    chosen[1] = wide4_select(clockwise, third, chosen[1]);
    chosen[3] = widest_point(c, chosen, 3, touching, least_area);
}

scree_mask SCREE_WIDE(scree_clip_facets)(const scree_wide_facet *a, const scree_wide_facet *b,
                                         const scree_wide_nearest *nearest, scree_mask witnessed,
                                         const scree_wide_limits *limits,
                                         scree_wide_manifold *manifold)
{
    scree_wide3 across = wide3_perpendicular(nearest->normal);
    scree_wide_axes view = {across, wide3_cross(nearest->normal, across), nearest->normal};
    outline face_a;
    outline face_b;
    outline_of(&face_a, a, &view, nearest->point);
    outline_of(&face_b, b, &view, nearest->point);

    candidates c;
    c.count = 0;
    c.deepest = lanes_splat(SCREE_UNUSED);
    clip_edges(&c, &face_b, &face_a, false, limits);
    clip_edges(&c, &face_a, &face_b, true, limits);
    scree_mask missed =
        witnessed &
        lanes_greater(c.deepest, nearest->distance + SCREE_WITNESS_MARGIN * limits->slop);
    if (mask_any(missed)) {
        c.points[c.count++] = wide4_of(
            wide3_zero(), lanes_select(missed, nearest->distance, lanes_splat(SCREE_UNUSED)));
        c.deepest = lanes_select(missed, nearest->distance, c.deepest);
    }

    scree_wide4 chosen[SCREE_MAX_POINTS];
    choose(&c, &view, limits->slop, chosen);
    manifold->normal = nearest->normal;
    manifold->most_points = SCREE_MAX_POINTS;
    for (int k = 0; k < SCREE_MAX_POINTS; k++) {
        manifold->arms[k] = wide3_add(axes_apply(&view, wide3_of(chosen[k])), nearest->point);
        manifold->separations[k] = lanes_max(chosen[k].w, nearest->distance);
    }
    return lanes_at_most(lanes_splat(SCREE_LEAST_FACING),
                         lanes_min(lanes_abs(face_a.facing), lanes_abs(face_b.facing)));
}
