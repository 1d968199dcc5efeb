#include "bodies/state.h"
#include "broadphase/wide_course.h"
#include "core/error.h"

/* A body is slender if its spine is this many times its thickness. */
#define SLENDER_RATIO 1.5F

/* ---- Plotting them --------------------------------------------------------------------------- */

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

void SCREE_WIDE(scree_plot_courses)(wide_course *course, const scree_bodies *bodies,
                                    const scree_step *step, const uint32_t *at, scree_point origin)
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
    course->thickness +=
        fall + wide_half_margin(surface.size, velocity.radius) +
        SCREE_COURSE_ROUNDING * (far.x + far.y + far.z + distance + velocity.radius);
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
    SCREE_WIDE(scree_plot_courses)(&course, job->bodies, job->step, at, job->origin);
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
