#include "broadphase/courses.h"

#include "bodies/state.h"
#include "core/error.h"

#include <float.h>

/* The boxes of a pile of spheres take up its room about once, and those of tumbled cubes twice. */
#define CROWD_RATIO 3.0F
/* Where bodies travel past their radii, nearly every two boxes that meet would make a contact. */
#define FAST_CROWD_RATIO 1.0F
/* A body is slender if its spine is this many times its thickness. */
#define SLENDER_RATIO 1.5F
/* The share of a length, or of the step, that a test gives away to cover its own rounding. */
#define ROUNDING (8 * FLT_EPSILON)

enum {
    LEAST_CROWD = 64, /* fewer bodies cannot drown in pairs, however they lie and move */
    CROWD_SAMPLES = 12
};

typedef struct scree_wide_course {
    scree_wide3 centre, drift, lag, spine;
    scree_lanes thickness;
    scree_ints flags, rows;
    scree_wide_box box;
    scree_ints filter[4];
} wide_course;

SCREE_INLINE scree_wide3 cube_of(scree_lanes half)
{
    return (scree_wide3){half, half, half};
}

/* ---- Telling a crowd ------------------------------------------------------------------------- */

static bool group_is_crowded(const scree_tree *tree, const scree_rows *rows, uint32_t first)
{
    uint32_t at[SCREE_LANES];
    lane_indices(at, first, first + SCREE_LANES);
    scree_wide3 centre = wide3_from_origin(rows->position, at, rows->position[first]);
    scree_wide_surface surface = gather_surface(rows, at);
    scree_wide3 inner = cube_of(surface.size);
    scree_wide_box places = {wide3_sub(centre, inner), wide3_add(centre, inner)};
    scree_box stand = wide_box_union(&places, SCREE_LANES);
    scree_vec3 room = vec3_sub(stand.upper, stand.lower);

    scree_wide_box boxes = tree_item_boxes(tree, first, SCREE_LANES);
    scree_wide3 sides = wide3_sub(boxes.upper, boxes.lower);
    scree_lanes shares = (sides.x / room.x) * (sides.y / room.y) * (sides.z / room.z);
    float sum = 0;
    for (int lane = 0; lane < SCREE_LANES; lane++) {
        sum += shares[lane];
    }
    uint32_t fast = mask_bits(lanes_greater(surface.travel, gather_angular(rows->velocity, at).w));
    return sum > (2 * count_bits(fast) > SCREE_LANES ? FAST_CROWD_RATIO : CROWD_RATIO);
}

/* Eight rows in a run often straddle a jump of the curve, so a quarter of the votes is enough. */
bool SCREE_WIDE(scree_is_crowd)(const scree_tree *tree, const scree_rows *rows, scree_range block)
{
    uint32_t count = block.end - block.first;
    if (count < LEAST_CROWD || rows->tag[block.first].flags & SCREE_IS_KINEMATIC) {
        return false;
    }
    uint32_t votes = 0;
    for (uint32_t i = 0; i < CROWD_SAMPLES; i++) {
        uint32_t group = sample_index(i, CROWD_SAMPLES, count / SCREE_LANES);
        votes += group_is_crowded(tree, rows, block.first + group * SCREE_LANES);
    }
    return 4 * votes >= CROWD_SAMPLES;
}

/* ---- Courses --------------------------------------------------------------------------------- */

/* The most that each body may turn in the step, in radians. */
SCREE_INLINE scree_lanes turn_of(const scree_bodies *bodies, const scree_step *step,
                                 const uint32_t *at, scree_ints flags, scree_wide3 spin)
{
    scree_lanes rate = wide3_length(spin);
    for (uint32_t pushed = mask_bits(ints_have(flags, SCREE_HAS_FORCE)); pushed != 0;
         pushed &= pushed - 1) {
        uint32_t lane = lowest_bit(pushed);
        scree_vec3 gain = scree_body_acceleration(bodies, at[lane], &step->settings).angular;
        rate[lane] += vec3_length(gain) * step->dt;
    }
    return rate * step->dt;
}

/* Replaces the sphere around each slender body by a capsule along its longest axis. */
SCREE_INLINE void fit_spines(wide_course *course, const scree_rows *rows, const uint32_t *at,
                             scree_lanes turn)
{
    scree_wide_extent extent = gather_extent(rows, at);
    scree_wide3 core = extent.core;
    scree_lanes length = lanes_max(core.x, lanes_max(core.y, core.z));
    scree_mask x = lanes_at_most(length, core.x);
    scree_mask y = ~x & lanes_at_most(length, core.y);
    scree_wide3 along = {lanes_keep(x, length), lanes_keep(y, length),
                         lanes_keep(~(x | y), length)};
    scree_lanes thickness = wide3_length(wide3_sub(core, along)) + extent.rounding +
                            turn * (course->thickness - extent.rounding);
    scree_mask slender = lanes_greater(length, SLENDER_RATIO * thickness);
    scree_wide3 spine = wide_rotate(SCREE_GATHER(rows->rotation, at), along);
    /* Parallel spines must point the same way to have a small box. No lattice is square to this. */
    scree_lanes side = wide3_dot(spine, wide3_splat(vec3(0.81F, 0.53F, 0.19F)));
    course->spine = wide3_keep(slender, wide3_scale(spine, lanes_times_sign(lanes_splat(1), side)));
    course->thickness = lanes_select(slender, thickness, course->thickness);
}

/* All but the box and the filter. */
static void plot_courses(wide_course *course, const scree_bodies *bodies, const scree_step *step,
                         const uint32_t *at, scree_point origin)
{
    const scree_rows *rows = &bodies->rows;
    scree_wide_velocity velocity = gather_velocity(rows->velocity, at);
    scree_wide_surface surface = gather_surface(rows, at);
    course->rows = ints_load(at);
    course->flags = gather_tag(rows, at).flags;
    course->centre = wide3_from_origin(rows->position, at, origin);
    course->thickness = velocity.radius;
    course->spine = wide3_zero();
    if (mask_any(ints_have(course->flags, SCREE_KIND_BITS))) {
        fit_spines(course, rows, at, turn_of(bodies, step, at, course->flags, velocity.angular));
    }
    scree_wide3 coast = wide3_scale(velocity.linear, lanes_splat(step->dt));
    scree_lanes distance = wide3_length(coast);
    course->lag =
        wide3_scale(coast, lanes_min(course->thickness / (distance + SCREE_TINY), lanes_splat(1)));
    course->drift = wide3_sub(coast, course->lag);
    scree_lanes fall = lanes_max(surface.travel - distance, lanes_zero());
    scree_wide3 far = wide3_abs(course->centre);
    course->thickness += fall + wide_half_margin(surface.size, velocity.radius) +
                         ROUNDING * (far.x + far.y + far.z + distance + velocity.radius);
}

#define GATHER(field) wide4_gather(&courses->field, sizeof *courses, at)

SCREE_INLINE void gather_courses(wide_course *course, const scree_course *courses,
                                 const uint32_t *at)
{
    scree_wide4 centre = GATHER(centre);
    scree_wide4 drift = GATHER(drift);
    scree_wide4 lag = GATHER(lag);
    scree_wide4 filter = GATHER(filter);
    course->centre = wide3_of(centre);
    course->thickness = centre.w;
    course->drift = wide3_of(drift);
    course->flags = (scree_ints)drift.w;
    course->lag = wide3_of(lag);
    course->rows = (scree_ints)lag.w;
    course->spine = wide3_of(GATHER(spine));
    course->box = (scree_wide_box){wide3_of(GATHER(lower)), wide3_of(GATHER(upper))};
    course->filter[0] = (scree_ints)filter.x;
    course->filter[1] = (scree_ints)filter.y;
    course->filter[2] = (scree_ints)filter.z;
    course->filter[3] = (scree_ints)filter.w;
}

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

SCREE_INLINE scree_mask has_spine(const wide_course *course)
{
    return lanes_positive(wide3_dot(course->spine, course->spine));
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

/* ---- Their bounds ---------------------------------------------------------------------------- */

SCREE_INLINE void bound_courses(scree_course_bounds *bounds, const wide_course *course)
{
    scree_wide3 zero = wide3_zero();
    scree_wide3 lost = wide3_scale(wide3_abs(course->drift), lanes_splat(ROUNDING));
    scree_wide3 lower =
        wide3_sub(course->box.lower, wide3_add(wide3_min(course->drift, zero), lost));
    scree_wide3 upper =
        wide3_sub(course->box.upper, wide3_sub(wide3_max(course->drift, zero), lost));
    scree_mask slender = has_spine(course);
    if (mask_any(slender)) {
        scree_wide3 half = cube_of(course->thickness);
        scree_wide3 back = wide3_sub(wide3_min(course->lag, zero), half);
        scree_wide3 forth = wide3_add(wide3_max(course->lag, zero), half);
        lower = wide3_select(slender, wide3_add(course->centre, back), lower);
        upper = wide3_select(slender, wide3_add(course->centre, forth), upper);
    }
    bounds->start = (scree_wide_box){lower, upper};
    bounds->end =
        (scree_wide_box){wide3_add(lower, course->drift), wide3_add(upper, course->drift)};
    bounds->spines = (scree_wide_box){course->spine, course->spine};
    for (int i = 0; i < 4; i++) {
        bounds->filter[i] = course->filter[i];
    }
}

SCREE_INLINE void put_union(scree_wide_box *to, scree_mask lanes, const scree_wide_box *from,
                            uint32_t count)
{
    scree_wide_box all = wide_box_splat(wide_box_union(from, count));
    to->lower = wide3_select(lanes, all.lower, to->lower);
    to->upper = wide3_select(lanes, all.upper, to->upper);
}

/* Sets some lanes of `to` to the bounds around the first `count` of `from`. */
static void put_bounds(scree_course_bounds *to, scree_mask lanes, const scree_course_bounds *from,
                       uint32_t count)
{
    put_union(&to->start, lanes, &from->start, count);
    put_union(&to->end, lanes, &from->end, count);
    put_union(&to->spines, lanes, &from->spines, count);
    for (int i = 0; i < 4; i++) {
        int32_t bits = 0;
        for (uint32_t lane = 0; lane < count; lane++) {
            bits |= from->filter[i][lane];
        }
        to->filter[i] = ints_select(lanes, ints_splat((uint32_t)bits), to->filter[i]);
    }
}

SCREE_INLINE void bound_leaf(scree_course_bounds *bounds, wide_course *course,
                             const scree_courses *courses, scree_range leaf)
{
    uint32_t at[SCREE_LANES];
    lane_indices(at, leaf.first, leaf.end);
    gather_courses(course, courses->items.items, at);
    bound_courses(bounds, course);
}

static scree_range leaf_rows(uint32_t child)
{
    return (scree_range){leaf_first(child), leaf_first(child) + leaf_size(child)};
}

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
    return lanes_at_most(when.opens, when.closes + ROUNDING);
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

/* ---- Making them ----------------------------------------------------------------------------- */

typedef struct making {
    scree_courses *courses;
    const scree_tree *tree;
    scree_point origin;
    const scree_bodies *bodies;
    const scree_step *step;
} making;

static void write_filter(scree_course *course, const scree_bodies *bodies)
{
    uint64_t category = course->flags & SCREE_IS_SENSOR ? 0 : 1;
    uint64_t mask = UINT64_MAX;
    if (course->flags & SCREE_HAS_FILTER) {
        category *= bodies_slot_of(bodies, course->row)->category;
        mask = bodies_slot_of(bodies, course->row)->mask;
    }
    course->filter[0] = (uint32_t)category;
    course->filter[1] = (uint32_t)(category >> 32);
    course->filter[2] = (uint32_t)mask;
    course->filter[3] = (uint32_t)(mask >> 32);
}

/* Lanes past the end repeat the last row. */
static void write_courses(const making *job, uint32_t first, uint32_t end)
{
    scree_course *courses = job->courses->items.items;
    uint32_t at[SCREE_LANES];
    lane_indices(at, first, end);
    wide_course course;
    plot_courses(&course, job->bodies, job->step, at, job->origin);
#define SCATTER(field, last)                                                                       \
    wide4_scatter(&courses->field, sizeof *courses, at, wide4_of(course.field, (scree_lanes)(last)))
    SCATTER(centre, course.thickness);
    SCATTER(drift, course.flags);
    SCATTER(lag, course.rows);
    SCATTER(spine, lanes_zero());
#undef SCATTER
    for (uint32_t row = first; row < index_min(first + SCREE_LANES, end); row++) {
        scree_box box = tree_item_box(job->tree, row);
        courses[row].lower = box.lower;
        courses[row].upper = box.upper;
        courses[row].unused_too = courses[row].unused_also = 0;
        write_filter(&courses[row], job->bodies);
    }
}

static uint32_t child_count(const scree_node *node)
{
    return highest_bit(mask_bits(ints_less(ints_splat(0), node->ends))) + 1;
}

/* Children first. An unused lane meets nothing, having no category. */
static void fit_nodes(const making *job, scree_range nodes)
{
    scree_course_bounds *all = job->courses->nodes.items;
    for (uint32_t index = nodes.end; index-- > nodes.first;) {
        const scree_node *node = &job->tree->nodes.items[index];
        memset(&all[index], 0, sizeof *all);
        for (uint32_t i = 0; i < child_count(node); i++) {
            uint32_t child = (uint32_t)node->children[i];
            scree_mask lane = mask_from_bits(1U << i);
            if (child & SCREE_LEAF) {
                scree_course_bounds leaf;
                wide_course course;
                bound_leaf(&leaf, &course, job->courses, leaf_rows(child));
                put_bounds(&all[index], lane, &leaf, SCREE_LANES);
            } else {
                put_bounds(&all[index], lane, &all[child],
                           child_count(&job->tree->nodes.items[child]));
            }
        }
    }
}

static void make_block(void *context, scree_range blocks)
{
    const making *job = context;
    const scree_block *block = &job->tree->blocks.items[blocks.first];
    for (uint32_t first = block->items.first; first < block->items.end; first += SCREE_LANES) {
        write_courses(job, first, block->items.end);
    }
    fit_nodes(job, block->nodes);
}

scree_status SCREE_WIDE(scree_courses_make)(scree_courses *courses, const scree_tree *tree,
                                            scree_point origin, const scree_bodies *bodies,
                                            const scree_step *step)
{
    SCREE_TRY(SCREE_RENEW(step->memory, &courses->items, tree->item_count));
    SCREE_TRY(SCREE_RENEW(step->memory, &courses->nodes, tree->nodes.capacity));
    making job = {courses, tree, origin, bodies, step};
    scree_parallel_ranges(step->team, tree->blocks.count, 1, make_block, &job);
    fit_nodes(&job, tree->top_nodes);
    courses->are_made = true;
    return SCREE_OK;
}

void SCREE_WIDE(scree_courses_free)(scree_courses *courses, scree_memory *memory)
{
    SCREE_FREE(memory, &courses->items);
    SCREE_FREE(memory, &courses->nodes);
    courses->are_made = false;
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
    plot_courses(&own, bodies, step, at, origin);
    ints_store(others + count, own.rows);
    size_t kept = 0;
    for (size_t i = 0; i < count; i += SCREE_LANES) {
        wide_course other;
        plot_courses(&other, bodies, step, others + i, origin);
        uint32_t near = bits_first(count - i) & ~mask_bits(stay_apart(&own, &other));
        kept += ints_append(others + kept, other.rows, near);
    }
    return kept;
}
