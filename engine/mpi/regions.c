#include "mpi/regions.h"

#include <float.h>
#include <zoltan.h>

/* Zoltan is shown about this many bodies for each rank, which places a cut to within 1%. */
enum { SAMPLES_PER_RANK = 8192 };

/* Zoltan cuts across the longest side. In a round heap that would change by chance, and half the
 * bodies would move to another rank. So it is shown the world stretched, least along the usual
 * direction of gravity, in which bodies move most. */
static const double stretch[3] = {1.3, 1, 1.15};

void scree_regions_reset(scree_region *regions, int count)
{
    regions[0] = (scree_region){{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    for (int rank = 1; rank < count; rank++) {
        regions[rank] = region_empty();
    }
}

/* ---- Cutting --------------------------------------------------------------------------------- */

typedef struct sample {
    SCREE_ARRAY(scree_point) points;
    int rank;
} sample;

/* One body from each run of rows, at a place that no lattice repeats. */
static scree_status take_sample(sample *own, const scree_bodies *bodies, size_t run,
                                scree_arena *store)
{
    SCREE_TRY(SCREE_EXTEND(store, &own->points, divide_up(bodies_count(bodies), run)));
    for (size_t first = 0; first < bodies_count(bodies); first += run) {
        uint32_t i = (uint32_t)(first + scramble(first) % run);
        if (i >= bodies_count(bodies)) {
            break;
        }
        uint32_t row = bodies_nth_row(bodies, i);
        scree_tag tag = bodies->rows.tag[row];
        if (!(tag.flags & SCREE_IS_ANCHORED) && !bodies_is_ghost(bodies, tag.slot)) {
            own->points.items[own->points.count++] = bodies->rows.position[row];
        }
    }
    return SCREE_OK;
}

/* NOLINTBEGIN(readability-non-const-parameter,misc-unused-parameters): Zoltan sets these */
#define UNUSED __attribute__((unused))

static int count_points(void *data, int *error)
{
    *error = ZOLTAN_OK;
    return (int)((const sample *)data)->points.count;
}

static void name_points(void *data, int name_size, UNUSED int index_size, ZOLTAN_ID_PTR names,
                        ZOLTAN_ID_PTR indices, UNUSED int weight_count, UNUSED float *weights,
                        int *error)
{
    const sample *own = data;
    for (size_t i = 0; i < own->points.count; i++) {
        names[(size_t)name_size * i] = (ZOLTAN_ID_TYPE)own->rank;
        names[(size_t)name_size * i + 1] = indices[i] = (ZOLTAN_ID_TYPE)i;
    }
    *error = ZOLTAN_OK;
}

static int count_axes(UNUSED void *data, int *error)
{
    *error = ZOLTAN_OK;
    return 3;
}

static void place_point(void *data, UNUSED int name_size, UNUSED int index_size,
                        UNUSED ZOLTAN_ID_PTR name, ZOLTAN_ID_PTR index, double *place, int *error)
{
    for (int axis = 0; axis < 3; axis++) {
        place[axis] =
            stretch[axis] * point_along(((const sample *)data)->points.items[*index], axis);
    }
    *error = ZOLTAN_OK;
}
/* NOLINTEND(readability-non-const-parameter,misc-unused-parameters) */

static bool bisect(struct Zoltan_Struct *zoltan, sample *own)
{
    static const char *const settings[][2] = {
        {"DEBUG_LEVEL", "0"}, {"LB_METHOD", "RCB"},  {"NUM_GID_ENTRIES", "2"},
        {"KEEP_CUTS", "1"},   {"AVERAGE_CUTS", "1"}, {"RCB_RECTILINEAR_BLOCKS", "1"},
        {"CHECK_GEOM", "0"},  {"REMAP", "0"},        {"RETURN_LISTS", "NONE"}};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        Zoltan_Set_Param(zoltan, settings[i][0], settings[i][1]);
    }
    Zoltan_Set_Num_Obj_Fn(zoltan, count_points, own);
    Zoltan_Set_Obj_List_Fn(zoltan, name_points, own);
    Zoltan_Set_Num_Geom_Fn(zoltan, count_axes, own);
    Zoltan_Set_Geom_Fn(zoltan, place_point, own);
    int numbers[5];
    ZOLTAN_ID_PTR names[4];
    int *places[4];
    return Zoltan_LB_Partition(zoltan, &numbers[0], &numbers[1], &numbers[2], &numbers[3],
                               &names[0], &names[1], &places[0], &places[1], &numbers[4], &names[2],
                               &names[3], &places[2], &places[3]) >= ZOLTAN_OK;
}

static double unstretch(double side, int axis)
{
    return fabs(side) == DBL_MAX ? side * INFINITY : side / stretch[axis];
}

static bool read_region(struct Zoltan_Struct *zoltan, int rank, scree_region *region)
{
    int axis_count;
    double *lower = region->lower;
    double *upper = region->upper;
    if (Zoltan_RCB_Box(zoltan, rank, &axis_count, &lower[0], &lower[1], &lower[2], &upper[0],
                       &upper[1], &upper[2]) != ZOLTAN_OK) {
        return false;
    }
    for (int axis = 0; axis < 3; axis++) {
        lower[axis] = unstretch(lower[axis], axis);
        upper[axis] = unstretch(upper[axis], axis);
    }
    return true;
}

static scree_status explain(bool has_worked)
{
    return has_worked ? SCREE_OK
                      : scree_fail(SCREE_OUT_OF_MEMORY, "Zoltan could not cut the world");
}

scree_status scree_regions_cut(scree_region *regions, scree_post *post, const scree_bodies *bodies,
                               uint64_t total, scree_arena *store)
{
    sample own = {.rank = post->rank};
    size_t size = (size_t)post->size * sizeof *regions;
    scree_region *fresh = scree_arena_take(store, size);
    size_t run = 1 + total / ((size_t)post->size * SAMPLES_PER_RANK);
    SCREE_TRY(scree_vote(post, fresh ? take_sample(&own, bodies, run, store) : SCREE_OUT_OF_MEMORY,
                         NULL));
    float version;
    Zoltan_Initialize(0, NULL, &version);
    struct Zoltan_Struct *zoltan = Zoltan_Create(post->ranks);
    scree_status status = scree_vote(post, explain(zoltan), NULL);
    if (status == SCREE_OK && fresh) {
        bool has_worked = bisect(zoltan, &own);
        for (int rank = 0; has_worked && rank < post->size; rank++) {
            has_worked = read_region(zoltan, rank, &fresh[rank]);
        }
        status = scree_vote(post, explain(has_worked), NULL);
    }
    Zoltan_Destroy(&zoltan);
    if (status == SCREE_OK && fresh) {
        memcpy(regions, fresh, size);
    }
    return status;
}

/* ---- Distances ------------------------------------------------------------------------------- */

static double greater(double a, double b)
{
    return a > b ? a : b;
}

static double lesser(double a, double b)
{
    return a < b ? a : b;
}

bool scree_region_nears(const scree_region *region, const scree_cell *cell, const scree_region *box,
                        double distance)
{
    double square = 0;
    for (int axis = 0; axis < 3; axis++) {
        double length = cell->length[axis];
        double lower = region->lower[axis];
        double upper = region->upper[axis];
        if (length > 0) {
            lower = greater(lower, cell->lower[axis]);
            upper = lesser(upper, cell->upper[axis]);
        }
        if (lower > upper) {
            return false;
        }
        double gap = greater(lower - box->upper[axis], box->lower[axis] - upper);
        if (length > 0) {
            gap = lesser(gap, length - greater(upper - box->lower[axis], box->upper[axis] - lower));
        }
        square += gap > 0 ? gap * gap : 0;
    }
    return square <= distance * distance;
}

scree_region scree_region_interior(const scree_region *region, const scree_cell *cell)
{
    scree_region interior = *region;
    for (int axis = 0; axis < 3; axis++) {
        if (cell->length[axis] > 0 &&
            (isfinite(region->lower[axis]) || isfinite(region->upper[axis]))) {
            interior.lower[axis] = greater(region->lower[axis], cell->lower[axis]);
            interior.upper[axis] = lesser(region->upper[axis], cell->upper[axis]);
        }
    }
    return interior;
}
