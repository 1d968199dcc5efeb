#include "queries/images.h"

#include "broadphase/images.h"
#include "queries/nearest.h"
#include "queries/posed_shape.h"

/* Bodies are less than a length outside the cell, and their windows have room for rounding. */
#define OUTSKIRTS 1.001

typedef struct tour {
    const scree_search *search;
    scree_aabb box;
    scree_vec3 travel;
    scree_image_visitor visit;
    void *context;
    scree_point shift;
    float limit;
} tour;

static float visit_row(void *context, uint32_t row)
{
    tour *job = context;
    const scree_rows *rows = &job->search->bodies->rows;
    if (!rows->cell || !vec3_is_zero(job->travel) ||
        scree_cell_has_shift(rows->cell, job->box, scree_cell_window(rows, row), job->shift)) {
        job->limit = job->visit(job->context, row, job->shift);
    }
    return job->limit;
}

static float visit_shift(void *context, scree_point shift)
{
    tour *job = context;
    job->shift = shift;
    scree_aabb box = {precise_add(job->box.lower, shift), precise_add(job->box.upper, shift)};
    SCREE_PICK(job->search->simd, scree_search_along)
    (job->search, &box, job->travel, visit_row, job);
    return job->limit;
}

/* Around every body's window. */
static scree_aabb region_of(const scree_broadphase *broadphase, const scree_cell *cell)
{
    scree_box resting = box_union(SCREE_WIDE(scree_forest_bounds)(&broadphase->statics),
                                  box_union(SCREE_WIDE(scree_forest_bounds)(&broadphase->sleepers),
                                            SCREE_WIDE(scree_forest_bounds)(&broadphase->edited)));
    scree_box awake = broadphase->tree_is_partial
                          ? box_around(vec3_splat(0), vec3_splat(SCREE_HUGE))
                          : SCREE_WIDE(scree_tree_bounds)(&broadphase->tree);
    double lower[3];
    double upper[3];
    for (int axis = 0; axis < 3; axis++) {
        double origin = point_along(broadphase->order.centre, axis);
        double rounding = (OUTSKIRTS - 1) * cell->length[axis];
        lower[axis] = double_max(double_min(vec3_component(resting.lower, axis),
                                            origin + vec3_component(awake.lower, axis)),
                                 cell->lower[axis] - cell->length[axis]) -
                      rounding;
        upper[axis] = double_min(double_max(vec3_component(resting.upper, axis),
                                            origin + vec3_component(awake.upper, axis)),
                                 cell->upper[axis] + cell->length[axis]) +
                      rounding;
    }
    return (scree_aabb){point_of(lower), point_of(upper)};
}

void scree_search_images(const scree_search *search, scree_aabb box, scree_vec3 travel,
                         scree_image_visitor visit, void *context)
{
    const scree_cell *cell = search->bodies->rows.cell;
    tour job = {search, box, travel, visit, context, .limit = 1};
    if (!cell) {
        visit_shift(&job, precise_splat(0));
    } else if (bodies_count(search->bodies) > 0) {
        scree_cell_visit_shifts(cell, box, travel, region_of(search->broadphase, cell), visit_shift,
                                &job);
    }
}

bool scree_image_holds(const scree_bodies *bodies, uint32_t row, scree_point point)
{
    const scree_rows *rows = &bodies->rows;
    if (!rows->cell || !(rows->tag[row].flags & SCREE_IS_ANCHORED)) {
        return true;
    }
    scree_aabb bounds = scree_cell_bounds(rows, row);
    scree_aabb window = scree_cell_window(rows, row);
    for (int axis = 0; axis < 3; axis++) {
        double place = point_along(point, axis);
        double lower = point_along(window.lower, axis);
        double upper = point_along(window.upper, axis);
        if (rows->cell->length[axis] > 0 &&
            ((place < lower && point_along(bounds.lower, axis) < lower) ||
             (place > upper && point_along(bounds.upper, axis) > upper))) {
            return false;
        }
    }
    return true;
}

typedef struct race {
    uint32_t row;
    scree_point shift;
    double share;
    scree_image_test test;
    void *context;
    bool is_first;
} race;

static float try_rival(void *context, scree_point shift)
{
    race *job = context;
    scree_precise between = precise_sub(shift, job->shift);
    double order = between.x != 0 ? between.x : between.y != 0 ? between.y : between.z;
    if (order < 0 || (order > 0 && job->share > 0)) {
        double share = job->test(job->context, job->row, shift);
        job->is_first = share > job->share || (share == job->share && order > 0);
    }
    return job->is_first ? limit_above(job->share) : -1;
}

bool scree_image_is_first(const scree_bodies *bodies, uint32_t row, scree_aabb box,
                          scree_vec3 travel, scree_point shift, double share, scree_image_test test,
                          void *context)
{
    const scree_rows *rows = &bodies->rows;
    race job = {row, shift, share, test, context, true};
    if (rows->cell) {
        scree_cell_visit_shifts(rows->cell, box, travel, scree_cell_window(rows, row), try_rival,
                                &job);
    }
    return job.is_first;
}
