#include "geometry/reduction.h"

/* In slops: heights that differ by less are level. */
#define LEVEL_HEIGHT 0.02F

/* Twice the area of the triangle, positive if it runs anticlockwise. */
SCREE_INLINE float area_of(const scree_clip_points *c, uint32_t p, uint32_t q, uint32_t r)
{
    return (c->x[q] - c->x[p]) * (c->y[r] - c->y[p]) - (c->y[q] - c->y[p]) * (c->x[r] - c->x[p]);
}

/* The deepest point. Among points that are about as deep it is the last along a fixed direction,
 * which rounding does not change from step to step. */
SCREE_INLINE uint32_t first_point(const scree_clip_points *c, scree_vec3 direction, float margin)
{
    uint32_t chosen = 0;
    float best = -SCREE_HUGE;
    for (uint32_t i = 0; i < c->count; i++) {
        float score = c->x[i] * direction.x + c->y[i] * direction.y;
        score = c->gap[i] <= c->deepest + margin ? score : -SCREE_HUGE;
        chosen = score > best ? i : chosen;
        best = float_max(score, best);
    }
    return chosen;
}

SCREE_INLINE float square_between(const scree_clip_points *c, uint32_t p, uint32_t q)
{
    float x = c->x[q] - c->x[p];
    float y = c->y[q] - c->y[p];
    return x * x + y * y;
}

/* The factor on a point's score. On faces it is `bonus` for one that bears weight. Among vertices
 * it falls with height, so that the best is the one that the least turn would bring down. */
SCREE_INLINE float favour(const scree_clip_points *c, uint32_t p, float bonus)
{
    float height = c->gap[p] - c->deepest;
    if (c->surface == SCREE_ON_VERTICES) {
        float level = SCREE_FIRST_POINT_BIAS * c->slop;
        return height > level ? level / height : 1;
    }
    return c->surface == SCREE_ON_FACES && c->gap[p] <= c->deepest + SCREE_TOUCHING * c->slop
               ? bonus
               : 1;
}

/* The furthest point that bears weight, or else the furthest of all. */
SCREE_INLINE uint32_t second_point(const scree_clip_points *c, uint32_t first, float spacing)
{
    uint32_t chosen = SCREE_NONE;
    float best = 0;
    for (uint32_t i = 0; i < c->count; i++) {
        float square = square_between(c, first, i);
        float score = square > spacing * spacing ? square : 0;
        score *= favour(c, i, 1e3F) * favour(c, i, 1e3F);
        chosen = score > best ? i : chosen;
        best = float_max(score, best);
    }
    return chosen;
}

/* The point that adds most area to the chosen ones, which run anticlockwise; one that bears weight
 * counts for more. */
SCREE_INLINE uint32_t widest_point(const scree_clip_points *c, const uint32_t *p, int count,
                                   float least_area)
{
    uint32_t chosen = SCREE_NONE;
    float best = 0;
    for (uint32_t i = 0; i < c->count; i++) {
        float area = area_of(c, p[1], p[0], i);
        area =
            count == 2
                ? fabsf(area) * (area > 0 ? 1 : 0.99F) /* the sides must not tie */
                : float_max(area, float_max(area_of(c, p[2], p[1], i), area_of(c, p[0], p[2], i)));
        float score = area > least_area ? area : 0;
        score *= favour(c, i, 8);
        chosen = score > best ? i : chosen;
        best = float_max(score, best);
    }
    return chosen;
}

/* Of points in a line, whose deepest lies between its ends: the end that is not the second. */
static uint32_t point_beyond(const scree_clip_points *c, const uint32_t *p, float spacing)
{
    float least = sqrtf(square_between(c, p[0], p[1])) + spacing;
    uint32_t chosen = SCREE_NONE;
    float best = least * least;
    for (uint32_t i = 0; i < c->count; i++) {
        float square = square_between(c, p[1], i);
        chosen = square > best ? i : chosen;
        best = float_max(square, best);
    }
    return chosen;
}

/* The point that the least turn about the first would bring down. */
static uint32_t next_to_touch(const scree_clip_points *c, const uint32_t *p)
{
    float slop = c->slop;
    uint32_t chosen = SCREE_NONE;
    float best = 0;
    for (uint32_t i = 0; i < c->count; i++) {
        float distance = sqrtf(square_between(c, p[0], i));
        float nearest = float_min(square_between(c, p[1], i), square_between(c, p[2], i));
        float score = distance / (c->gap[i] - c->deepest + LEVEL_HEIGHT * slop + SCREE_TINY);
        score = float_min(distance * distance, nearest) > slop * slop ? score : 0;
        chosen = score > best ? i : chosen;
        best = float_max(score, best);
    }
    return chosen;
}

/* A loaded rim rests on the deepest point and its neighbour. That leaves two for every other way
 * that it may tip, so they are moved to make the widest triangle with the deepest. */
static uint32_t choose_on_rim(const scree_clip_points *c, uint32_t p[SCREE_MAX_POINTS])
{
    for (int pass = 0; pass < 2; pass++) {
        p[1] = p[2];
        p[2] = widest_point(c, p, 2, -1);
    }
    p[3] = next_to_touch(c, p);
    return p[3] == SCREE_NONE ? 3 : 4;
}

/* Returns how many of `p` it has chosen. */
static uint32_t choose(const scree_clip_points *c, const scree_view *view,
                       uint32_t p[SCREE_MAX_POINTS])
{
    float slop = c->slop;
    scree_vec3 direction = basis_unapply(&view->axes, tie_breaking_direction());
    p[0] =
        first_point(c, direction, c->surface == SCREE_ON_RIM ? 0 : SCREE_FIRST_POINT_BIAS * slop);
    p[1] = second_point(c, p[0], SCREE_SPACING * slop);
    if (p[1] == SCREE_NONE) {
        return 1;
    }
    float least_area = SCREE_SPACING * slop * sqrtf(square_between(c, p[0], p[1]));
    uint32_t third = widest_point(c, p, 2, least_area);
    if (third == SCREE_NONE) {
        p[2] = point_beyond(c, p, SCREE_SPACING * slop);
        return p[2] == SCREE_NONE ? 2 : 3;
    }
    if (c->surface == SCREE_ON_RIM && c->load) {
        p[2] = third;
        return choose_on_rim(c, p);
    }
    bool anticlockwise = area_of(c, p[0], p[1], third) >= 0;
    p[2] = anticlockwise ? third : p[1];
    p[1] = anticlockwise ? p[1] : third;
    p[3] = widest_point(c, p, 3, least_area);
    return p[3] == SCREE_NONE ? 3 : 4;
}

/* The square of a candidate's distance from the nearest of `p`. */
static float square_from_all(const scree_clip_points *c, const uint32_t *p, uint32_t count,
                             uint32_t point)
{
    float least = SCREE_HUGE;
    for (uint32_t k = 0; k < count; k++) {
        least = float_min(square_between(c, p[k], point), least);
    }
    return least;
}

static uint32_t nearest_candidate(const scree_clip_points *c, scree_vec3 point)
{
    uint32_t chosen = 0;
    float least = SCREE_HUGE;
    for (uint32_t i = 0; i < c->count; i++) {
        float square =
            (c->x[i] - point.x) * (c->x[i] - point.x) + (c->y[i] - point.y) * (c->y[i] - point.y);
        chosen = square < least ? i : chosen;
        least = float_min(square, least);
    }
    return chosen;
}

/* Among the many corners of a cap, the least turn changes which four are best. A body that had its
 * supports moved at every step would rock for ever. So those that bore the load stay, beside the
 * deepest, and the rest of `p` only fill up. Returns the new count. */
static uint32_t keep_supports(const scree_clip_points *c, const scree_view *view,
                              uint32_t p[SCREE_MAX_POINTS], uint32_t count)
{
    float apart = SCREE_SPACING * c->slop * SCREE_SPACING * c->slop;
    uint32_t kept[SCREE_MAX_POINTS];
    uint32_t kept_count = 0;
    bool has_deepest = false;
    for (int k = 0; k < c->load->count; k++) {
        uint32_t point = nearest_candidate(
            c, basis_unapply(&view->axes, vec3_sub(c->load->points[k], view->origin)));
        if (square_from_all(c, kept, kept_count, point) > apart) {
            kept[kept_count++] = point;
            has_deepest |= c->gap[point] <= c->deepest + SCREE_FIRST_POINT_BIAS * c->slop;
        }
    }
    if (!has_deepest) {
        kept_count = index_min(kept_count, SCREE_MAX_POINTS - 1);
        kept[kept_count++] = p[0];
    }
    while (kept_count < SCREE_MAX_POINTS) {
        uint32_t chosen = SCREE_NONE;
        float best = apart;
        for (uint32_t k = 0; k < count; k++) {
            float square = square_from_all(c, kept, kept_count, p[k]);
            chosen = square > best ? p[k] : chosen;
            best = float_max(square, best);
        }
        if (chosen == SCREE_NONE) {
            break;
        }
        kept[kept_count++] = chosen;
    }
    memcpy(p, kept, kept_count * sizeof *p);
    return kept_count;
}

void SCREE_WIDE(scree_reduce_points)(scree_clip_points *c, const scree_view *view)
{
    uint32_t chosen[SCREE_MAX_POINTS];
    uint32_t count = choose(c, view, chosen);
    if (c->load && c->load->count > 1) {
        count = keep_supports(c, view, chosen, count);
    }
    float *const columns[4] = {c->x, c->y, c->z, c->gap};
    for (int column = 0; column < 4; column++) {
        float kept[SCREE_MAX_POINTS] = {0};
        for (uint32_t k = 0; k < count; k++) {
            kept[k] = columns[column][chosen[k]];
        }
        memcpy(columns[column], kept, sizeof kept);
    }
    c->count = count;
}
