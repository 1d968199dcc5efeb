/* A periodic cell. Space repeats along its axes, so each body has an image at every multiple of its
 * lengths. A dynamic body is at most half a length wide, and so meets one image of another at most.
 *
 * Between steps a dynamic body's position is in the cell, and any other body reaches into it.
 * Within a step nothing is wrapped, so paths have no jumps. */
#ifndef SCREE_BODIES_CELL_H
#define SCREE_BODIES_CELL_H

#include "core/parallel.h"
#include "math/vec3.h"

struct scree_bodies;
struct scree_rows;

typedef struct scree_cell {
    double lower[3], upper[3];
    double length[3];                  /* 0, as the two above, along an axis that is not periodic */
    const struct scree_bodies *bodies; /* for their shapes and scales */
} scree_cell;

/* The widest dynamic body, as a share of the cell's length. */
#define SCREE_WIDEST_IN_CELL 0.5

static inline double point_along(scree_point point, int axis)
{
    return axis == 0 ? point.x : axis == 1 ? point.y : point.z;
}

static inline scree_point point_of(const double along[3])
{
    return (scree_point){along[0], along[1], along[2]};
}

scree_cell scree_cell_of(const bool periodic[3], scree_aabb box);

/* Gives the store its cell, which may have no periodic axis. It moves no body. */
void scree_bodies_set_cell(struct scree_bodies *bodies, scree_cell cell);

/* Of a box longer than the cell, the one length that is nearest to being the cell. */
scree_aabb scree_cell_trim(const scree_cell *cell, scree_aabb box);

/* The whole lengths to add to an offset to make it shortest. */
scree_point scree_cell_nearest(const scree_cell *cell, scree_point offset);

/* The shortest way from one place to an image of another. The cell may be NULL. */
static inline scree_vec3 cell_between(const scree_cell *cell, scree_point from, scree_point to)
{
    if (cell) {
        scree_point offset = {to.x - from.x, to.y - from.y, to.z - from.z};
        scree_point shift = scree_cell_nearest(cell, offset);
        return point_sub(offset, (scree_point){-shift.x, -shift.y, -shift.z});
    }
    return point_sub(to, from);
}

/* The rest is for rows that have a cell. */

/* What to add to the position of row b, if that is `at_b`, to have it beside row a at `at_a`. */
scree_point scree_cell_shift(const struct scree_rows *rows, uint32_t a, scree_point at_a,
                             uint32_t b, scree_point at_b);

/* From a's position to that of b beside it. */
scree_point scree_cell_offset(const struct scree_rows *rows, uint32_t a, uint32_t b);

/* Along the periodic axes, around a body's pose. `window` is the part that repeats: all of it, or
 * of a body longer than the cell the one length that is nearest to being the cell. */
scree_aabb scree_cell_bounds(const struct scree_rows *rows, uint32_t row);
scree_aabb scree_cell_window(const struct scree_rows *rows, uint32_t row);

/* Brings a body that has left the cell back in. Returns whether it had. */
bool scree_cell_admit(const struct scree_rows *rows, uint32_t row);

/* The same for the first `count` rows. */
void scree_cell_admit_rows(const struct scree_rows *rows, uint32_t count, scree_team *team);

/* Returns the share of the travel that is still of interest: 1 for all, below 0 for none. */
typedef float (*scree_shift_visitor)(void *context, scree_point shift);

/* A path is followed for this many lengths of the cell. */
enum { SCREE_MOST_CROSSINGS = 1024 };

/* Visits, once each and roughly in the order of the path, the whole lengths that bring some of a
 * moving box into `region`. Only the periodic axes are looked at. */
void scree_cell_visit_shifts(const scree_cell *cell, scree_aabb box, scree_vec3 travel,
                             scree_aabb region, scree_shift_visitor visit, void *context);

/* Whether it would visit this one for a box that stays where it is. */
bool scree_cell_has_shift(const scree_cell *cell, scree_aabb box, scree_aabb region,
                          scree_point shift);

/* A piece of a long body may be met in the image before or after the nearest. Its image has two
 * bits an axis: 1 or 2 if the other body is a length further along, or further back. */
static inline scree_vec3 cell_image_shift(const scree_cell *cell, uint32_t fields)
{
    static const double signs[4] = {0, 1, -1, 0};
    return vec3((float)(signs[fields & 3] * cell->length[0]),
                (float)(signs[fields >> 2 & 3] * cell->length[1]),
                (float)(signs[fields >> 4 & 3] * cell->length[2]));
}

#endif
