/* Checking, reading and resizing a periodic cell. */
#include "world/checks.h"

scree_status scree_check_cell(const bool periodic[3], scree_aabb cell)
{
    for (int axis = 0; axis < 3; axis++) {
        double lower = point_along(cell.lower, axis);
        double upper = point_along(cell.upper, axis);
        if (periodic[axis] && !(lower >= -SCREE_MAX_COORDINATE && upper <= SCREE_MAX_COORDINATE &&
                                upper - lower >= (double)SCREE_MIN_SIZE)) {
            return scree_fail(SCREE_INVALID_ARGUMENT,
                              "cell is from %g to %g along the periodic axis %c; it must be at "
                              "least %g m long, and within %g m of 0",
                              lower, upper, "xyz"[axis], (double)SCREE_MIN_SIZE,
                              SCREE_MAX_COORDINATE);
        }
    }
    return SCREE_OK;
}

scree_status scree_check_fit(const scree_cell *cell, float radius)
{
    /* A body of just that width is let in, however its radius was rounded. */
    double width = 2 * (double)radius;
    for (int axis = 0; axis < 3; axis++) {
        double length = cell->length[axis];
        if (length > 0 && width > SCREE_WIDEST_IN_CELL * length * (1 + 1e-6)) {
            return scree_fail(SCREE_INVALID_ARGUMENT,
                              "a dynamic body is too large for the periodic cell: its bounding "
                              "sphere is %g m wide and the cell is %g m long along %c, so it could "
                              "touch two images of another; the cell must be at least %g m long",
                              width, length, "xyz"[axis], width / SCREE_WIDEST_IN_CELL);
        }
    }
    return SCREE_OK;
}

typedef struct resizing {
    scree_bodies *bodies;
    scree_cell from, to;
    atomic_bool moves_static;
} resizing;

static uint32_t row_numbered(const scree_bodies *bodies, size_t number)
{
    uint32_t index = (uint32_t)number;
    return index < bodies->awake_count ? index
                                       : bodies->rows.first_resting + (index - bodies->awake_count);
}

static scree_status check_row(const void *context, size_t number)
{
    const resizing *job = context;
    const scree_rows *rows = &job->bodies->rows;
    uint32_t row = row_numbered(job->bodies, number);
    return rows->tag[row].flags & SCREE_IS_ANCHORED
               ? SCREE_OK
               : scree_check_fit(&job->to, rows->velocity[row].radius);
}

static void move_rows(void *context, scree_range numbers)
{
    resizing *job = context;
    const scree_rows *rows = &job->bodies->rows;
    for (uint32_t number = numbers.first; number < numbers.end; number++) {
        uint32_t row = row_numbered(job->bodies, number);
        if (!(rows->tag[row].flags & SCREE_IS_ANCHORED)) {
            double place[3];
            for (int axis = 0; axis < 3; axis++) {
                place[axis] = point_along(rows->position[row], axis);
                if (job->to.lower[axis] != job->from.lower[axis] ||
                    job->to.upper[axis] != job->from.upper[axis]) {
                    double share = (place[axis] - job->from.lower[axis]) / job->from.length[axis];
                    place[axis] = job->to.lower[axis] + share * job->to.length[axis];
                }
            }
            rows->position[row] = point_of(place);
            rows->history[row].still_time = 0;
        }
        if (scree_cell_admit(rows, row) && rows->tag[row].flags & SCREE_IS_STATIC) {
            atomic_store_explicit(&job->moves_static, true, memory_order_relaxed);
        }
    }
}

static bool cells_differ(const scree_cell *a, const scree_cell *b)
{
    bool differ = false;
    for (int axis = 0; axis < 3; axis++) {
        differ |= a->lower[axis] != b->lower[axis] || a->upper[axis] != b->upper[axis];
    }
    return differ;
}

scree_status scree_world_set_cell(scree_world *world, scree_aabb cell)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_world(world));
    scree_bodies *bodies = &world->bodies;
    if (!bodies->rows.cell) {
        return scree_fail(SCREE_INVALID_ARGUMENT, "world has no periodic axis; it must be made "
                                                  "with one in scree_world_def::periodic");
    }
    const double *length = bodies->cell.length;
    const bool periodic[3] = {length[0] > 0, length[1] > 0, length[2] > 0};
    SCREE_TRY(scree_check_cell(periodic, cell));
    resizing job = {bodies, bodies->cell, scree_cell_of(periodic, cell), false};
    if (!cells_differ(&job.from, &job.to)) {
        return SCREE_OK;
    }
    SCREE_TRY(scree_check_each(world, bodies_count(bodies), check_row, &job));

    scree_team team = scree_world_team(world);
    scree_bodies_set_cell(bodies, job.to);
    scree_parallel_ranges(&team, bodies_count(bodies), SCREE_ITEMS_PER_JOB, move_rows, &job);
    scree_forest_refit(&world->broadphase.edited, bodies, &team);
    scree_forest_refit(&world->broadphase.sleepers, bodies, &team);
    if (atomic_load(&job.moves_static)) {
        scree_forest_refit(&world->broadphase.statics, bodies, &team);
        events_forget_sensor_scan(&world->events);
        bodies->level.count = 0;
    }
    query_index_note_step(&world->query_index);
    scree_request_wake_all(&world->sleep);
    return SCREE_OK;
}

scree_aabb scree_world_cell(const scree_world *world)
{
    SCREE_ENTER();
    if (scree_check_world(world) != SCREE_OK) {
        return (scree_aabb){0};
    }
    return (scree_aabb){point_of(world->bodies.cell.lower), point_of(world->bodies.cell.upper)};
}
