#include "broadphase/broadphase.h"

#include "bodies/state.h"
#include "broadphase/crowds.h"
#include "core/error.h"

#include <float.h>

/* A body whose swept size is this many times the typical one would bloat its neighbours' nodes. */
#define OUTSIZED_RATIO 8.0F

/* For so many steps after a crowd has gone, its memory waits for the next. */
enum { COURSES_KEPT = 32 };

/* ---- Sorting --------------------------------------------------------------------------------- */

typedef struct sorting {
    const scree_rows *rows;
    float dt, outsized_reach;
} sorting;

/* The median of a sample's radii and travels. */
static float typical_reach(const scree_rows *rows, uint32_t count, float dt)
{
    uint32_t size = sample_size(count);
    double reaches[SCREE_SAMPLE_COUNT] = {0};
    for (uint32_t i = 0; i < size; i++) {
        const scree_velocity *velocity = &rows->velocity[sample_index(i, size, count)];
        reaches[i] = velocity->radius + float_min(vec3_length(velocity->linear) * dt, SCREE_HUGE);
    }
    sort_sample(reaches, size);
    return (float)reaches[size / 2];
}

static void classify(const void *context, scree_range range, scree_sort_item *items)
{
    const sorting *job = context;
    for (uint32_t first = range.first; first < range.end; first += SCREE_LANES) {
        uint32_t at[SCREE_LANES];
        lane_indices(at, first, range.end);
        scree_wide_velocity velocity = gather_velocity(job->rows->velocity, at);
        scree_lanes speed = wide3_length(velocity.linear);
        uint32_t kinematic = mask_bits(~lanes_positive(velocity.inverse_mass));
        uint32_t outsized = mask_bits(
            lanes_greater(velocity.radius + speed * job->dt, lanes_splat(job->outsized_reach)));
        for (uint32_t odd = kinematic | outsized; odd != 0; odd &= odd - 1) {
            uint32_t lane = lowest_bit(odd);
            uint32_t group = kinematic >> lane & 1 ? SCREE_CLASS_KINEMATIC : SCREE_CLASS_OUTSIZED;
            items[at[lane]].key |= group << SCREE_CLASS_SHIFT;
        }
    }
}

scree_status SCREE_WIDE(scree_broadphase_sort)(scree_broadphase *broadphase,
                                               const scree_bodies *bodies, const scree_step *step,
                                               const scree_sort_items *cuts)
{
    uint32_t count = bodies->awake_count;
    SCREE_TRY(SCREE_WIDE(scree_tree_reserve)(&broadphase->tree, step->memory, count));
    SCREE_TRY(SCREE_RENEW(step->memory, &broadphase->tree_slots, count));
    if (count == 0) {
        return SCREE_OK;
    }
    if (cuts) {
        return SCREE_WIDE(scree_morton_sort_within)(&broadphase->order, step->team, step->memory,
                                                    bodies->rows.position, cuts);
    }
    sorting job = {&bodies->rows, step->dt,
                   OUTSIZED_RATIO * typical_reach(&bodies->rows, count, step->dt)};
    return SCREE_WIDE(scree_morton_sort)(&broadphase->order, step->team, step->memory,
                                         bodies->rows.position, count, classify, &job);
}

/* ---- Permuting and bounding ------------------------------------------------------------------ */

typedef struct rebuilding {
    scree_broadphase *broadphase;
    scree_bodies *bodies;
    const scree_step *step;
    _Atomic uint32_t flags;
    atomic_bool has_crowd;
} rebuilding;

static void permute(const rebuilding *job, scree_range items)
{
    const scree_rows to = job->bodies->rows;
    const scree_rows from = job->bodies->other;
    const scree_sort_item *sorted = job->broadphase->order.sorted;
    uint32_t *locations = job->bodies->locations.items;
    uint32_t *tree_slots = job->broadphase->tree_slots.items;
    for (uint32_t row = items.first; row < items.end; row++) {
        uint32_t old = sorted[row].value;
        rows_copy(&to, row, &from, old);
        tree_slots[row] = from.tag[old].slot;
        __builtin_prefetch(&locations[from.tag[old].slot]);
    }
    for (uint32_t row = items.first; row < items.end; row++) {
        if (sorted[row].value != row) {
            locations[tree_slots[row]] = row;
        }
    }
}

/* The velocities at the start of the step, and what they gain in it if nothing is met. */
typedef struct outlook {
    scree_wide_velocity velocity;
    scree_wide3 linear_gain, angular_gain;
} outlook;

/* Its speed would overflow the solver, so it sits this step out and is then made static. */
static void freeze(const scree_rows *rows, uint32_t row)
{
    rows->tag[row].flags |= SCREE_IS_FROZEN;
    rows->velocity[row].linear = rows->velocity[row].angular = vec3_splat(0);
}

SCREE_INLINE outlook predict(const rebuilding *job, const uint32_t *at, scree_ints flags)
{
    const scree_step *step = job->step;
    outlook result = {gather_velocity(job->bodies->rows.velocity, at),
                      wide3_splat(vec3_scale(acting_gravity(&step->settings), step->dt)),
                      wide3_zero()};
    uint32_t odd =
        mask_bits(ints_have(flags, SCREE_IS_ANCHORED | SCREE_IS_DAMPED | SCREE_HAS_FORCE));
    for (; SCREE_RARELY(odd != 0); odd &= odd - 1) {
        uint32_t lane = lowest_bit(odd);
        scree_acceleration own = scree_body_acceleration(job->bodies, at[lane], &step->settings);
        wide3_set_lane(&result.linear_gain, lane, vec3_scale(own.linear, step->dt));
        wide3_set_lane(&result.angular_gain, lane, vec3_scale(own.angular, step->dt));
    }

    scree_wide_velocity *velocity = &result.velocity;
    scree_lanes squares = wide3_dot(velocity->linear, velocity->linear) +
                          wide3_dot(velocity->angular, velocity->angular) +
                          wide3_dot(result.linear_gain, result.linear_gain) +
                          wide3_dot(result.angular_gain, result.angular_gain);
    scree_mask sound = lanes_at_most(squares, lanes_splat(SCREE_MAX_SPEED * SCREE_MAX_SPEED));
    if (SCREE_RARELY(mask_any(~sound))) {
        for (uint32_t wild = mask_bits(~sound); wild != 0; wild &= wild - 1) {
            freeze(&job->bodies->rows, at[lowest_bit(wild)]);
        }
        result = (outlook){gather_velocity(job->bodies->rows.velocity, at),
                           wide3_keep(sound, result.linear_gain),
                           wide3_keep(sound, result.angular_gain)};
    }
    return result;
}

/* Around the position, for every rotation that the body passes through. */
SCREE_INLINE scree_wide3 turning_half_extents(const rebuilding *job, const uint32_t *at,
                                              scree_ints flags, const outlook *ahead)
{
    scree_lanes radius = ahead->velocity.radius;
    scree_wide3 sphere = {radius, radius, radius};
    if (!mask_any(ints_have(flags, SCREE_KIND_BITS))) {
        return sphere;
    }
    const scree_rows *rows = &job->bodies->rows;
    scree_wide_extent extent = gather_extent(rows, at);
    scree_wide_axes axes = wide_axes_of(SCREE_GATHER(rows->rotation, at));
    axes = axes_abs(&axes);
    scree_lanes turn =
        (wide3_length(ahead->velocity.angular) + wide3_length(ahead->angular_gain)) * job->step->dt;
    scree_lanes padding = extent.rounding + turn * (radius - extent.rounding);
    scree_wide3 box =
        wide3_add(axes_apply(&axes, extent.core), (scree_wide3){padding, padding, padding});
    return wide3_min(box, sphere);
}

static scree_lanes cohesion_ranges(const scree_bodies *bodies, const uint32_t *at)
{
    scree_lanes ranges = lanes_zero();
    for (int lane = 0; lane < SCREE_LANES; lane++) {
        ranges[lane] = bodies_slot_of(bodies, at[lane])->material.cohesion_range;
    }
    return ranges;
}

/* Returns every flag that any of them has. */
static uint32_t bound(const rebuilding *job, scree_tree *tree, scree_range items)
{
    const scree_rows *rows = &job->bodies->rows;
    const scree_broadphase *broadphase = job->broadphase;
    scree_lanes dt = lanes_splat(job->step->dt);
    scree_ints all_flags = ints_splat(0);
    for (uint32_t first = items.first; first < items.end; first += SCREE_LANES) {
        uint32_t at[SCREE_LANES];
        uint32_t old[SCREE_LANES];
        lane_indices(at, first, items.end);
        SCREE_UNROLL
        for (int i = 0; i < SCREE_LANES; i++) {
            old[i] = broadphase->order.sorted[at[i]].value;
        }
        scree_ints flags = gather_tag(rows, at).flags;
        outlook ahead = predict(job, at, flags);
        all_flags |= flags;
        scree_wide3 coast = wide3_scale(ahead.velocity.linear, dt);
        scree_wide3 fall = wide3_scale(ahead.linear_gain, dt);
        scree_wide3 both = wide3_add(coast, fall);

        scree_wide3 centre =
            wide3_from_origin(job->bodies->other.position, old, broadphase->order.centre);
        scree_lanes half_margin =
            wide_half_margin(gather_surface(rows, at).size, ahead.velocity.radius);
        scree_lanes travel = wide3_length(coast) + wide3_length(fall);
        scree_wide3 half = turning_half_extents(job, at, flags, &ahead);
        if (SCREE_RARELY(mask_any(ints_have(flags, SCREE_HAS_MATERIAL)))) {
            scree_lanes range = cohesion_ranges(job->bodies, at);
            travel += range;
            half = wide3_add(half, (scree_wide3){range, range, range});
        }
        half = wide3_add(half, (scree_wide3){half_margin, half_margin, half_margin});
        half = wide3_add_scaled(half, wide3_abs(centre), lanes_splat(2 * FLT_EPSILON));
        scree_wide3 back = wide3_min(wide3_zero(), wide3_min(coast, both));
        scree_wide3 forth = wide3_max(wide3_zero(), wide3_max(coast, both));
        scree_wide_box boxes = {wide3_add(centre, wide3_sub(back, half)),
                                wide3_add(centre, wide3_add(forth, half))};
        tree_set_item_boxes(tree, first, items.end - first, &boxes);

        scree_lanes reach = ahead.velocity.radius + travel + half_margin;
        SCREE_UNROLL
        for (int i = 0; i < SCREE_LANES; i++) {
            rows->surface[at[i]].travel = travel[i];
            rows->tag[at[i]].reach = reach[i];
        }
    }
    for (int i = 1; i < SCREE_LANES; i++) {
        all_flags[0] |= all_flags[i];
    }
    return (uint32_t)all_flags[0];
}

static void note_crowd(rebuilding *job, scree_range items)
{
    const scree_broadphase *broadphase = job->broadphase;
    if (SCREE_WIDE(scree_is_crowd)(&broadphase->tree, &broadphase->convoys, &job->bodies->rows,
                                   items)) {
        atomic_store_explicit(&job->has_crowd, true, memory_order_relaxed);
    }
}

static void permute_and_bound(void *context, scree_tree *tree, scree_range items)
{
    rebuilding *job = context;
    permute(job, items);
    atomic_fetch_or_explicit(&job->flags, bound(job, tree, items), memory_order_relaxed);
    note_crowd(job, items);
}

static void note_crowd_again(void *context, scree_range blocks)
{
    rebuilding *job = context;
    note_crowd(job, job->broadphase->tree.blocks.items[blocks.first].items);
}

/* A crowd may be none as its own bodies see it. */
static scree_status find_convoys(rebuilding *job)
{
    scree_broadphase *broadphase = job->broadphase;
    scree_obstructions around = {&broadphase->statics, &broadphase->sleepers,
                                 broadphase->order.centre};
    SCREE_TRY(SCREE_WIDE(scree_convoys_find)(&broadphase->convoys, &broadphase->tree, around,
                                             job->bodies, job->step));
    if (broadphase->convoys.are_found) {
        atomic_store(&job->has_crowd, false);
        scree_parallel_ranges(job->step->team, broadphase->tree.blocks.count, 1, note_crowd_again,
                              job);
    }
    return SCREE_OK;
}

scree_status SCREE_WIDE(scree_broadphase_rebuild)(scree_broadphase *broadphase,
                                                  scree_bodies *bodies, const scree_step *step)
{
    scree_bodies_swap_buffers(bodies);
    broadphase->tree_slots.count = bodies->awake_count;
    broadphase->convoys.are_found = broadphase->courses.are_made = false;
    rebuilding job = {.broadphase = broadphase, .bodies = bodies, .step = step};
    if (bodies->awake_count > 0) {
        SCREE_WIDE(scree_tree_build)
        (&broadphase->tree, step->team, &broadphase->order, permute_and_bound, &job);
    }
    broadphase->awake_flags = atomic_load(&job.flags);
    /* In a periodic cell, what is in a convoy's way may be on the far side. */
    if (atomic_load(&job.has_crowd) && !bodies->rows.cell) {
        SCREE_TRY(find_convoys(&job));
    }
    if (atomic_load(&job.has_crowd)) {
        broadphase->courses.idle_builds = 0;
        return SCREE_WIDE(scree_courses_make)(&broadphase->courses, &broadphase->tree,
                                              broadphase->order.centre, bodies, step);
    }
    if (++broadphase->courses.idle_builds == COURSES_KEPT) {
        SCREE_WIDE(scree_courses_free)(&broadphase->courses, step->memory);
    }
    return SCREE_OK;
}

void SCREE_WIDE(scree_broadphase_free)(scree_broadphase *broadphase, scree_memory *memory)
{
    SCREE_WIDE(scree_morton_free)(&broadphase->order, memory);
    SCREE_WIDE(scree_tree_free)(&broadphase->tree, memory);
    SCREE_WIDE(scree_convoys_free)(&broadphase->convoys, memory);
    SCREE_WIDE(scree_courses_free)(&broadphase->courses, memory);
    SCREE_FREE(memory, &broadphase->tree_slots);
    scree_forest_free(&broadphase->statics, memory);
    scree_forest_free(&broadphase->sleepers, memory);
    scree_forest_free(&broadphase->edited, memory);
}
