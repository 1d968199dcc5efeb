/* Eight courses at once, and the bounds around them. See courses.h. */
#ifndef SCREE_BROADPHASE_WIDE_COURSE_H
#define SCREE_BROADPHASE_WIDE_COURSE_H

#include "broadphase/courses.h"

#include <float.h>

/* The share of a length, or of the step, that a test gives away to cover its own rounding. */
#define SCREE_COURSE_ROUNDING (8 * FLT_EPSILON)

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

/* All but the box and the filter. */
void SCREE_WIDE(scree_plot_courses)(wide_course *course, const scree_bodies *bodies,
                                    const scree_step *step, const uint32_t *at, scree_point origin);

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

#undef GATHER

SCREE_INLINE scree_mask has_spine(const wide_course *course)
{
    return lanes_positive(wide3_dot(course->spine, course->spine));
}

SCREE_INLINE void bound_courses(scree_course_bounds *bounds, const wide_course *course)
{
    scree_wide3 zero = wide3_zero();
    scree_wide3 lost = wide3_scale(wide3_abs(course->drift), lanes_splat(SCREE_COURSE_ROUNDING));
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
static inline void put_bounds(scree_course_bounds *to, scree_mask lanes,
                              const scree_course_bounds *from, uint32_t count)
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

static inline scree_range leaf_rows(uint32_t child)
{
    return (scree_range){leaf_first(child), leaf_first(child) + leaf_size(child)};
}

#endif
