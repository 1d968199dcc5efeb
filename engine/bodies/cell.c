#include "bodies/cell.h"

#include "bodies/bodies.h"
#include "math/box.h"
#include "shapes/precise.h"

/* A body spans the cell if it falls short by no more than this share, which covers floats. */
#define SPAN_ROUNDING 1e-5

/* A body's axis lies along the cell's if it is off by less than this, in radians. */
#define MOST_SLANT 1e-4F

/* Of a box wider than this many lengths, the middle stands for all. */
#define WIDEST_BOX 6.0

enum { ROWS_PER_JOB = 4096 };

scree_cell scree_cell_of(const bool periodic[3], scree_aabb box)
{
    scree_cell cell = {0};
    for (int axis = 0; axis < 3; axis++) {
        if (periodic[axis]) {
            cell.lower[axis] = point_along(box.lower, axis);
            cell.upper[axis] = point_along(box.upper, axis);
            cell.length[axis] = cell.upper[axis] - cell.lower[axis];
        }
    }
    return cell;
}

void scree_bodies_set_cell(scree_bodies *bodies, scree_cell cell)
{
    bodies->cell = cell;
    bodies->cell.bodies = bodies;
    bool is_periodic = cell.length[0] + cell.length[1] + cell.length[2] > 0;
    bodies->rows.cell = bodies->other.cell = is_periodic ? &bodies->cell : NULL;
}

scree_aabb scree_cell_trim(const scree_cell *cell, scree_aabb box)
{
    double lower[3];
    double upper[3];
    for (int axis = 0; axis < 3; axis++) {
        lower[axis] = point_along(box.lower, axis);
        upper[axis] = point_along(box.upper, axis);
        if (cell->length[axis] > 0 && upper[axis] - lower[axis] > cell->length[axis]) {
            lower[axis] =
                fmin(fmax(cell->lower[axis], lower[axis]), upper[axis] - cell->length[axis]);
            upper[axis] = lower[axis] + cell->length[axis];
        }
    }
    return (scree_aabb){point_of(lower), point_of(upper)};
}

static double nearest_along(double length, double offset)
{
    return length > 0 && fabs(offset) > 0.5 * length ? -length * floor(offset / length + 0.5) : 0;
}

scree_point scree_cell_nearest(const scree_cell *cell, scree_point offset)
{
    return (scree_point){nearest_along(cell->length[0], offset.x),
                         nearest_along(cell->length[1], offset.y),
                         nearest_along(cell->length[2], offset.z)};
}

/* ---- Static and kinematic bodies, of any size ------------------------------------------------ */

/* About the position. */
static scree_box bounds_of(const scree_rows *rows, uint32_t row)
{
    const scree_tag *tag = &rows->tag[row];
    if (!(tag->flags & SCREE_IS_ANCHORED)) {
        return box_around(vec3_splat(0), vec3_splat(rows->velocity[row].radius));
    }
    if (flags_kind(tag->flags) <= SCREE_FORM_PLANE) {
        scree_vec3 core = rotated_half_extents(rows->rotation[row], rows->extent[row].core);
        return box_pad(box_around(vec3_splat(0), core), rows->extent[row].rounding);
    }
    const scree_bodies *bodies = rows->cell->bodies;
    scree_box local = tagged_form(bodies, tag->shape)->bounds;
    float scale = bodies->slots.items[tag->slot].scale;
    return box_transform(
        (scree_transform){vec3_splat(0), rows->rotation[row]},
        (scree_box){vec3_scale(local.lower, scale), vec3_scale(local.upper, scale)});
}

scree_aabb scree_cell_bounds(const scree_rows *rows, uint32_t row)
{
    scree_box box = bounds_of(rows, row);
    return (scree_aabb){point_add(rows->position[row], box.lower),
                        point_add(rows->position[row], box.upper)};
}

/* The middle of the window of a body that lies from `lower` to `upper`. */
static double middle_along(const scree_cell *cell, int axis, double lower, double upper)
{
    double half = 0.5 * cell->length[axis];
    if (upper - lower <= 2 * half) {
        return 0.5 * (lower + upper);
    }
    return fmin(fmax(cell->lower[axis] + half, lower + half), upper - half);
}

scree_aabb scree_cell_window(const scree_rows *rows, uint32_t row)
{
    scree_aabb bounds = scree_cell_bounds(rows, row);
    double lower[3];
    double upper[3];
    for (int axis = 0; axis < 3; axis++) {
        double from = point_along(bounds.lower, axis);
        double to = point_along(bounds.upper, axis);
        double middle = middle_along(rows->cell, axis, from, to);
        double length = rows->cell->length[axis];
        double half = 0.5 * fmin(to - from, length) + SPAN_ROUNDING * length;
        lower[axis] = middle - half;
        upper[axis] = middle + half;
    }
    return (scree_aabb){point_of(lower), point_of(upper)};
}

static bool lies_along(scree_vec3 direction, int axis)
{
    return fabsf(vec3_component(direction, (axis + 1) % 3)) +
               fabsf(vec3_component(direction, (axis + 2) % 3)) <=
           MOST_SLANT * fabsf(vec3_component(direction, axis));
}

/* A box, capsule or cylinder that spans the cell joins its own images, and has no ends. */
static bool is_endless(const scree_rows *rows, uint32_t row, int axis)
{
    scree_form_kind kind = flags_kind(rows->tag[row].flags);
    if (kind != SCREE_FORM_BOX && kind != SCREE_FORM_CAPSULE && kind != SCREE_FORM_CYLINDER) {
        return false;
    }
    scree_vec3 own = quat_unrotate(
        rows->rotation[row], vec3((float)(axis == 0), (float)(axis == 1), (float)(axis == 2)));
    for (int k = 0; k < 3; k++) {
        if ((k == 1 || kind == SCREE_FORM_BOX) && lies_along(own, k)) {
            return lies_along(rows->velocity[row].angular, axis) &&
                   2 * (double)vec3_component(rows->extent[row].core, k) >=
                       (1 - SPAN_ROUNDING) * rows->cell->length[axis];
        }
    }
    return false;
}

/* ---- Pairs ----------------------------------------------------------------------------------- */

/* What brings a small body at `guest` into the window of a large one. Along an endless body one
 * place is like another, and the guest is put level with its position. */
static scree_point shift_to_host(const scree_rows *rows, uint32_t host, scree_point at,
                                 scree_point guest)
{
    const scree_cell *cell = rows->cell;
    scree_box box = bounds_of(rows, host);
    double shift[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        if (cell->length[axis] > 0) {
            double own = point_along(at, axis);
            double other = point_along(guest, axis);
            double middle = middle_along(cell, axis, own + vec3_component(box.lower, axis),
                                         own + vec3_component(box.upper, axis));
            shift[axis] = is_endless(rows, host, axis)
                              ? own - other
                              : nearest_along(cell->length[axis], other - middle);
        }
    }
    return point_of(shift);
}

static bool is_host(const scree_rows *rows, uint32_t row)
{
    double width = 2 * (double)rows->velocity[row].radius;
    const double *length = rows->cell->length;
    bool is_long = false;
    for (int axis = 0; axis < 3; axis++) {
        is_long |= length[axis] > 0 && width > SCREE_WIDEST_IN_CELL * length[axis];
    }
    return is_long && rows->tag[row].flags & SCREE_IS_ANCHORED;
}

scree_point scree_cell_shift(const scree_rows *rows, uint32_t a, scree_point at_a, uint32_t b,
                             scree_point at_b)
{
    bool a_is_host = is_host(rows, a);
    if (is_host(rows, b) && !(a_is_host && rows->velocity[a].radius >= rows->velocity[b].radius)) {
        return precise_scale(shift_to_host(rows, b, at_b, at_a), -1);
    }
    return a_is_host ? shift_to_host(rows, a, at_a, at_b)
                     : scree_cell_nearest(rows->cell, precise_sub(at_b, at_a));
}

scree_point scree_cell_offset(const scree_rows *rows, uint32_t a, uint32_t b)
{
    scree_point at_a = rows->position[a];
    scree_point at_b = rows->position[b];
    return precise_add(precise_sub(at_b, at_a), scree_cell_shift(rows, a, at_a, b, at_b));
}

/* ---- Wrapping -------------------------------------------------------------------------------- */

/* A static or kinematic body goes by its middle. It is left where it was put if any of it is in the
 * cell, unless it is on its way out. */
bool scree_cell_admit(const scree_rows *rows, uint32_t row)
{
    const scree_cell *cell = rows->cell;
    bool is_anchored = rows->tag[row].flags & SCREE_IS_ANCHORED;
    scree_box box = is_anchored ? bounds_of(rows, row) : (scree_box){0};
    double place[3];
    bool moves = false;
    for (int axis = 0; axis < 3; axis++) {
        place[axis] = point_along(rows->position[row], axis);
        double middle = place[axis] + vec3_component(box_centre(box), axis);
        double length = cell->length[axis];
        if (length == 0 || (middle >= cell->lower[axis] && middle < cell->upper[axis])) {
            continue;
        }
        if (is_anchored && vec3_component(rows->velocity[row].linear, axis) == 0 &&
            place[axis] + vec3_component(box.lower, axis) <= cell->upper[axis] &&
            place[axis] + vec3_component(box.upper, axis) >= cell->lower[axis]) {
            continue;
        }
        place[axis] -= length * floor((middle - cell->lower[axis]) / length);
        if (!is_anchored &&
            !(place[axis] >= cell->lower[axis] && place[axis] < cell->upper[axis])) {
            place[axis] = cell->lower[axis]; /* by rounding */
        }
        moves = true;
    }
    if (moves) {
        rows->position[row] = point_of(place);
    }
    return moves;
}

static void admit_range(void *context, scree_range range)
{
    for (uint32_t row = range.first; row < range.end; row++) {
        scree_cell_admit(context, row);
    }
}

void scree_cell_admit_rows(const scree_rows *rows, uint32_t count, scree_team *team)
{
    scree_parallel_ranges(team, count, ROWS_PER_JOB, admit_range, (void *)rows);
}

/* ---- Images of a box ------------------------------------------------------------------------- */

/* Counts of lengths, from `first` to `last`. They are whole, but may be past any integer type. */
typedef struct lattice {
    double first[3], last[3];
} lattice;

static lattice lattice_of(const scree_cell *cell, scree_aabb box, scree_aabb region)
{
    lattice range = {0};
    for (int axis = 0; axis < 3; axis++) {
        double length = cell->length[axis];
        if (length > 0) {
            double lower = point_along(box.lower, axis);
            double upper = point_along(box.upper, axis);
            double cut = 0.5 * fmax(upper - lower - WIDEST_BOX * length, 0);
            range.first[axis] = ceil((point_along(region.lower, axis) - (upper - cut)) / length);
            range.last[axis] =
                fmin(floor((point_along(region.upper, axis) - (lower + cut)) / length),
                     range.first[axis] + 2 * WIDEST_BOX);
        }
    }
    return range;
}

static bool lattice_holds(const lattice *range, const double counts[3])
{
    bool holds = true;
    for (int axis = 0; axis < 3; axis++) {
        holds &= counts[axis] >= range->first[axis] && counts[axis] <= range->last[axis];
    }
    return holds;
}

bool scree_cell_has_shift(const scree_cell *cell, scree_aabb box, scree_aabb region,
                          scree_point shift)
{
    double counts[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        if (cell->length[axis] > 0) {
            counts[axis] = floor(point_along(shift, axis) / cell->length[axis] + 0.5);
        }
    }
    lattice range = lattice_of(cell, box, region);
    return lattice_holds(&range, counts);
}

/* Those of `range` that `done` does not hold. Returns the visitor's limit. */
static float visit_lattice(const scree_cell *cell, const lattice *range, const lattice *done,
                           float limit, scree_shift_visitor visit, void *context)
{
    int sides[3];
    for (int axis = 0; axis < 3; axis++) {
        sides[axis] = (int)fmax(range->last[axis] - range->first[axis] + 1, 0);
    }
    for (int i = 0; i < sides[0] * sides[1] * sides[2] && limit >= 0; i++) {
        const int steps[3] = {i / (sides[1] * sides[2]), i / sides[2] % sides[1], i % sides[2]};
        double counts[3];
        double shift[3];
        for (int axis = 0; axis < 3; axis++) {
            counts[axis] = range->first[axis] + steps[axis];
            shift[axis] = counts[axis] * cell->length[axis];
        }
        if (!lattice_holds(done, counts)) {
            limit = float_min(limit, visit(context, point_of(shift)));
        }
    }
    return limit;
}

/* The path goes in legs of a length at most. It is straight, so a shift that an earlier leg had,
 * the last one had too. */
void scree_cell_visit_shifts(const scree_cell *cell, scree_aabb box, scree_vec3 travel,
                             scree_aabb region, scree_shift_visitor visit, void *context)
{
    double legs = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (cell->length[axis] > 0) {
            legs = fmax(legs, fabs((double)vec3_component(travel, axis)) / cell->length[axis]);
        }
    }
    scree_precise back = precise(vec3_min(travel, vec3_splat(0)));
    scree_precise forth = precise(vec3_max(travel, vec3_splat(0)));
    lattice done = {.first = {1}};
    float limit = 1;
    for (int leg = 0; leg < legs && leg < SCREE_MOST_CROSSINGS && leg <= limit * legs; leg++) {
        double from = leg / legs;
        double to = fmin((leg + 1) / legs, 1);
        scree_aabb swept = {
            precise_add_scaled(precise_add_scaled(box.lower, forth, from), back, to),
            precise_add_scaled(precise_add_scaled(box.upper, back, from), forth, to)};
        lattice range = lattice_of(cell, swept, region);
        limit = visit_lattice(cell, &range, &done, limit, visit, context);
        done = range;
    }
}
