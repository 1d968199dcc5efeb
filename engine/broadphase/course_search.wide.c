#include "broadphase/course_search.h"

#include "broadphase/wide_course.h"
#include "core/error.h"

/* ---- Two courses ----------------------------------------------------------------------------- */

SCREE_INLINE void splat_course(wide_course *course, const scree_course *one)
{
    course->centre = wide3_splat(one->centre);
    course->thickness = lanes_splat(one->thickness);
    course->drift = wide3_splat(one->drift);
    course->flags = ints_splat(one->flags);
    course->lag = wide3_splat(one->lag);
    course->rows = ints_splat(one->row);
    course->spine = wide3_splat(one->spine);
    course->box = wide_box_splat((scree_box){one->lower, one->upper});
    for (int i = 0; i < 4; i++) {
        course->filter[i] = ints_splat(one->filter[i]);
    }
}

SCREE_INLINE scree_mask filters_meet(const scree_ints *a, const scree_ints *b)
{
    scree_ints none = ints_splat(0);
    return ~(ints_equal((a[0] & b[2]) | (a[1] & b[3]), none) |
             ints_equal((b[0] & a[2]) | (b[1] & a[3]), none));
}

/* Whether B stays beyond A all through the step, along a direction of any length. */
SCREE_INLINE scree_mask stays_beyond(const wide_course *a, const wide_course *b, scree_wide3 along)
{
    scree_lanes zero = lanes_zero();
    scree_lanes gap = wide3_dot(wide3_sub(b->centre, a->centre), along) +
                      lanes_min(wide3_dot(wide3_sub(b->drift, a->drift), along), zero) +
                      lanes_min(wide3_dot(b->lag, along), zero) -
                      lanes_max(wide3_dot(a->lag, along), zero) -
                      lanes_abs(wide3_dot(a->spine, along)) - lanes_abs(wide3_dot(b->spine, along));
    scree_lanes length = wide3_length(along);
    return lanes_greater(gap, (a->thickness + b->thickness) * length) & lanes_positive(length);
}

SCREE_INLINE scree_wide3 direction_of(scree_wide3 v)
{
    return wide3_unit_or(v, wide3_length(v), wide3_zero());
}

/* Tries the line between the centres where they pass, and the lines square to the spines. */
SCREE_INLINE scree_mask stay_apart(const wide_course *a, const wide_course *b)
{
    scree_wide3 offset = wide3_sub(b->centre, a->centre);
    scree_wide3 drift = wide3_sub(b->drift, a->drift);
    scree_lanes time = -wide3_dot(offset, drift) / (wide3_dot(drift, drift) + SCREE_TINY);
    scree_wide3 line =
        wide3_add_scaled(offset, drift, lanes_clamp(time, lanes_zero(), lanes_splat(1)));
    scree_mask apart = stays_beyond(a, b, line);
    if (mask_any(ints_have(a->flags | b->flags, SCREE_KIND_BITS))) {
        scree_wide3 axis_a = direction_of(a->spine);
        scree_wide3 axis_b = direction_of(b->spine);
        scree_wide3 normal = wide3_cross(axis_a, axis_b);
        normal = wide3_scale(normal, lanes_times_sign(lanes_splat(1), wide3_dot(normal, line)));
        apart |= stays_beyond(a, b, wide3_across(line, axis_a)) |
                 stays_beyond(a, b, wide3_across(line, axis_b)) | stays_beyond(a, b, normal);
    }
    return apart;
}

/* ---- Two sets of bounds ---------------------------------------------------------------------- */

/* The shares of the step in which no gap is open. */
typedef struct window {
    scree_lanes opens, closes;
} window;

/* The gap changes evenly from `start` to `end`. */
SCREE_INLINE void need_closed(window *when, scree_lanes start, scree_lanes end)
{
    scree_lanes change = lanes_max(lanes_abs(start - end), lanes_splat(SCREE_TINY));
    scree_lanes share = lanes_abs(start) / change;
    scree_mask open_first = lanes_positive(start);
    scree_mask open_last = lanes_positive(end);
    scree_lanes opens = lanes_select(open_last, lanes_splat(2), share);
    when->opens = lanes_max(when->opens, lanes_keep(open_first, opens));
    when->closes = lanes_select(open_last, lanes_min(when->closes, share), when->closes);
}

SCREE_INLINE scree_wide3 spine_reach(const scree_course_bounds *bounds)
{
    return wide3_max(wide3_negate(bounds->spines.lower), bounds->spines.upper);
}

/* Whether they overlap along all three axes at any one time. */
SCREE_INLINE scree_mask bounds_meet(const scree_course_bounds *a, const scree_course_bounds *b)
{
    scree_wide3 spines = wide3_add(spine_reach(a), spine_reach(b));
    window when = {lanes_zero(), lanes_splat(1)};
#define NEED_CLOSED(one, other, axis)                                                              \
    need_closed(&when, (one)->start.lower.axis - (other)->start.upper.axis - spines.axis,          \
                (one)->end.lower.axis - (other)->end.upper.axis - spines.axis)
    NEED_CLOSED(a, b, x);
    NEED_CLOSED(b, a, x);
    NEED_CLOSED(a, b, y);
    NEED_CLOSED(b, a, y);
    NEED_CLOSED(a, b, z);
    NEED_CLOSED(b, a, z);
#undef NEED_CLOSED
    return lanes_at_most(when.opens, when.closes + SCREE_COURSE_ROUNDING);
}

SCREE_INLINE scree_lanes furthest_along(scree_wide3 lower, scree_wide3 upper, scree_wide3 along)
{
    scree_wide3 most = wide3_max(wide3_mul(lower, along), wide3_mul(upper, along));
    return most.x + most.y + most.z;
}

SCREE_INLINE scree_lanes spines_along(const scree_wide_box *spines, scree_wide3 along)
{
    return lanes_max(furthest_along(spines->lower, spines->upper, along),
                     furthest_along(spines->lower, spines->upper, wide3_negate(along)));
}

/* Whether they stay apart along a direction. */
static scree_mask bounds_part(const scree_course_bounds *a, const scree_course_bounds *b,
                              scree_vec3 direction)
{
    scree_wide3 along = wide3_splat(direction);
    scree_lanes spines = spines_along(&a->spines, along) + spines_along(&b->spines, along);
    scree_mask ahead = ~ints_splat(0);
    scree_mask behind = ahead;
    for (int end = 0; end < 2; end++) {
        const scree_wide_box *box_a = end ? &a->end : &a->start;
        const scree_wide_box *box_b = end ? &b->end : &b->start;
        scree_wide3 lower = wide3_sub(box_b->lower, box_a->upper);
        scree_wide3 upper = wide3_sub(box_b->upper, box_a->lower);
        ahead &= lanes_less(furthest_along(lower, upper, wide3_negate(along)), -spines);
        behind &= lanes_less(furthest_along(lower, upper, along), -spines);
    }
    return ahead | behind;
}

/* ---- Searching ------------------------------------------------------------------------------- */

typedef struct leaf_query {
    scree_wide_box box;
    scree_course_bounds bounds;
    scree_vec3 sides[2]; /* square to a spine of the leaf */
    int side_count;
} leaf_query;

static void open_query(leaf_query *query, const scree_courses *courses, scree_range leaf)
{
    scree_course_bounds own;
    wide_course course;
    bound_leaf(&own, &course, courses, leaf);
    query->box = wide_box_splat(wide_box_union(&course.box, SCREE_LANES));
    query->bounds = own;
    put_bounds(&query->bounds, ~ints_splat(0), &own, SCREE_LANES);
    uint32_t slender = mask_bits(has_spine(&course));
    query->side_count = slender != 0 ? 2 : 0;
    if (slender != 0) {
        scree_wide3 axis = direction_of(course.spine);
        scree_wide3 side = wide3_perpendicular(axis);
        scree_wide3 other = wide3_cross(axis, side);
        query->sides[0] = wide3_lane(&side, lowest_bit(slender));
        query->sides[1] = wide3_lane(&other, lowest_bit(slender));
    }
}

/* Nothing may pass through a kinematic body, even after a dead stop, so there the boxes decide. */
SCREE_INLINE uint32_t query_meets(const leaf_query *query, const scree_wide_box *boxes,
                                  const scree_course_bounds *bounds, scree_mask wanted,
                                  scree_mask kinematic)
{
    wanted &=
        wide_box_overlaps(boxes, &query->box) & filters_meet(bounds->filter, query->bounds.filter);
    if (!mask_any(wanted)) {
        return 0;
    }
    scree_mask met = bounds_meet(&query->bounds, bounds);
    for (int i = 0; i < query->side_count; i++) {
        met &= ~bounds_part(&query->bounds, bounds, query->sides[i]);
    }
    return mask_bits(wanted & (met | kinematic));
}

static scree_status list_near_rows(scree_course_search *search, const leaf_query *query,
                                   uint32_t first)
{
    const scree_tree *tree = search->tree;
    scree_ints dynamic_end =
        ints_splat(tree->blocks.items[tree->class_ends[SCREE_CLASS_COUNT - 2] - 1].items.end);
    scree_indices *queue = &search->queue;
    scree_indices *rows = &search->rows;
    queue->count = rows->count = 0;
    SCREE_TRY(SCREE_EXTEND(search->scratch, queue, 1));
    queue->items[queue->count++] = tree->root;
    for (size_t next = 0; next < queue->count; next++) {
        uint32_t child = queue->items[next];
        if (child & SCREE_LEAF) {
            scree_course_bounds bounds;
            wide_course course;
            bound_leaf(&bounds, &course, search->courses, leaf_rows(child));
            uint32_t met = query_meets(query, &course.box, &bounds, mask_first(leaf_size(child)),
                                       ints_have(course.flags, SCREE_IS_KINEMATIC));
            SCREE_TRY(SCREE_EXTEND(search->scratch, rows, SCREE_LANES));
            rows->count += ints_append(rows->items + rows->count, course.rows, met);
        } else {
            const scree_node *node = &tree->nodes.items[child];
            uint32_t met = query_meets(query, &node->boxes, &search->courses->nodes.items[child],
                                       ints_less(ints_splat(first + 1), node->ends),
                                       ints_less(dynamic_end, node->ends));
            SCREE_TRY(SCREE_EXTEND(search->scratch, queue, SCREE_LANES));
            queue->count += ints_append(queue->items + queue->count, node->children, met);
        }
    }
    return SCREE_OK;
}

scree_status SCREE_WIDE(scree_courses_near_leaf)(scree_course_search *search, scree_range leaf)
{
    leaf_query query;
    open_query(&query, search->courses, leaf);
    SCREE_TRY(list_near_rows(search, &query, leaf.first));
    scree_indices *rows = &search->rows;
    SCREE_TRY(SCREE_EXTEND(search->scratch, rows, SCREE_LANES));
    /* The leaf's first row is later than none of its own, so the padding pairs with none. */
    ints_store(rows->items + rows->count, ints_splat(leaf.first));
    search->near.count = 0;
    SCREE_TRY(SCREE_EXTEND(search->scratch, &search->near, divide_up(rows->count, SCREE_LANES)));
    for (size_t i = 0; i < rows->count; i += SCREE_LANES) {
        gather_courses(&search->near.items[search->near.count++], search->courses->items.items,
                       rows->items + i);
    }
    return SCREE_OK;
}

size_t SCREE_WIDE(scree_courses_near_row)(const scree_course_search *search, uint32_t row,
                                          uint32_t *others)
{
    wide_course own;
    splat_course(&own, &search->courses->items.items[row]);
    scree_course_bounds own_bounds;
    bound_courses(&own_bounds, &own);
    size_t count = 0;
    for (size_t i = 0; i < search->near.count; i++) {
        const wide_course *other = &search->near.items[i];
        scree_mask met = ints_less(own.rows, other->rows) &
                         wide_box_overlaps(&own.box, &other->box) &
                         filters_meet(own.filter, other->filter);
        if (!mask_any(met)) {
            continue;
        }
        scree_mask apart = stay_apart(&own, other);
        scree_mask angular = met & ~apart & ints_have(own.flags | other->flags, SCREE_KIND_BITS);
        if (mask_any(angular)) {
            scree_course_bounds bounds;
            bound_courses(&bounds, other);
            apart |= angular & ~bounds_meet(&own_bounds, &bounds);
        }
        met &= ~apart | ints_have(other->flags, SCREE_IS_KINEMATIC);
        count += ints_append(others + count, other->rows, mask_bits(met));
    }
    return count;
}

size_t SCREE_WIDE(scree_courses_sift_resting)(const scree_bodies *bodies, const scree_step *step,
                                              uint32_t row, uint32_t *others, size_t count)
{
    uint32_t at[SCREE_LANES];
    lane_indices(at, row, row + 1);
    scree_point origin = bodies->rows.position[row];
    wide_course own;
    SCREE_WIDE(scree_plot_courses)(&own, bodies, step, at, origin);
    ints_store(others + count, own.rows);
    size_t kept = 0;
    for (size_t i = 0; i < count; i += SCREE_LANES) {
        wide_course other;
        SCREE_WIDE(scree_plot_courses)(&other, bodies, step, others + i, origin);
        uint32_t near = bits_first(count - i) & ~mask_bits(stay_apart(&own, &other));
        kept += ints_append(others + kept, other.rows, near);
    }
    return kept;
}
