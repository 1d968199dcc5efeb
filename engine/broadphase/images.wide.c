#include "broadphase/images.h"

#include <float.h>

typedef struct axis_images {
    float lower[SCREE_IMAGES_PER_AXIS], upper[SCREE_IMAGES_PER_AXIS];
    uint32_t count;
} axis_images;

static void list_along(axis_images *out, const scree_cell *cell, int axis, double origin,
                       scree_box box, scree_box bounds)
{
    double length = cell->length[axis];
    double lower = vec3_component(box.lower, axis);
    double upper = vec3_component(box.upper, axis);
    double from = vec3_component(bounds.lower, axis);
    double to = vec3_component(bounds.upper, axis);
    out->lower[0] = out->upper[0] = 0;
    if (length == 0) {
        out->count = lower <= to && from <= upper;
        return;
    }
    double least = cell->lower[axis] - origin - length;
    from = from > least ? from : least;
    to = to < least + 3 * length ? to : least + 3 * length;
    double rounding =
        2 * (double)FLT_EPSILON * (fabs(lower) + fabs(upper) + fabs(least) + 3 * length);
    out->count = 0;
    if (upper - lower >= length) {
        out->lower[0] = (float)((from < upper ? from - upper : 0) - rounding);
        out->upper[0] = (float)((to > lower ? to - lower : 0) + rounding);
        out->count = 1;
        return;
    }
    double first = ceil((from - rounding - upper) / length);
    for (; out->count < SCREE_IMAGES_PER_AXIS; out->count++) {
        double shift = (first + out->count) * length;
        if (!(lower + shift <= to + rounding)) {
            break;
        }
        out->lower[out->count] = shift == 0 ? 0 : (float)(shift - rounding);
        out->upper[out->count] = shift == 0 ? 0 : (float)(shift + rounding);
    }
}

void SCREE_WIDE(scree_list_images)(scree_images *images, const scree_cell *cell, scree_point origin,
                                   scree_box box, scree_box bounds)
{
    axis_images along[3];
    for (int axis = 0; axis < 3; axis++) {
        list_along(&along[axis], cell, axis, point_along(origin, axis), box, bounds);
    }
    images->shifts[0] = (scree_box){vec3_splat(0), vec3_splat(0)};
    images->count = 1;
    for (uint32_t x = 0; x < along[0].count; x++) {
        for (uint32_t y = 0; y < along[1].count; y++) {
            for (uint32_t z = 0; z < along[2].count; z++) {
                scree_box shift = {vec3(along[0].lower[x], along[1].lower[y], along[2].lower[z]),
                                   vec3(along[0].upper[x], along[1].upper[y], along[2].upper[z])};
                if (!vec3_is_zero(shift.lower) || !vec3_is_zero(shift.upper)) {
                    images->shifts[images->count++] = shift;
                }
            }
        }
    }
}

scree_box SCREE_WIDE(scree_tree_bounds)(const scree_tree *tree)
{
    return tree->item_count > 0
               ? wide_box_union(&tree->nodes.items[tree->root].boxes, SCREE_TREE_ARITY)
               : box_empty();
}

scree_box SCREE_WIDE(scree_forest_bounds)(const scree_forest *forest)
{
    if (forest->waiting.count > 0) {
        return box_around(vec3_splat(0), vec3_splat(SCREE_HUGE));
    }
    scree_box bounds = box_empty();
    for (const scree_grove *grove = forest->levels; grove < forest->levels + SCREE_FOREST_LEVELS;
         grove++) {
        if (grove->live_count > 0) {
            bounds = box_union(bounds, SCREE_WIDE(scree_tree_bounds)(&grove->tree));
        }
    }
    return bounds;
}

/* ---- Visits ---------------------------------------------------------------------------------- */

typedef struct round_trip {
    scree_images images;
    uint32_t image; /* that is asking */
    scree_box box;
    const scree_tree *tree;
    scree_item_visitor visit_item;
    scree_slot_visitor visit_slot;
    void *context;
} round_trip;

static bool was_met(const round_trip *trip, scree_box own)
{
    for (uint32_t i = 0; i < trip->image; i++) {
        if (box_overlaps(own, box_image(trip->box, trip->images.shifts[i]))) {
            return true;
        }
    }
    return false;
}

static bool visit_new_item(void *context, uint32_t item)
{
    const round_trip *trip = context;
    return was_met(trip, tree_item_box(trip->tree, item)) || trip->visit_item(trip->context, item);
}

static bool visit_new_slot(void *context, uint32_t slot, scree_box box)
{
    const round_trip *trip = context;
    return was_met(trip, box) || trip->visit_slot(trip->context, slot, box);
}

bool SCREE_WIDE(scree_tree_visit_around)(const scree_tree *tree, const scree_cell *cell,
                                         scree_point origin, scree_box box,
                                         scree_item_visitor visit, void *context)
{
    if (!cell) {
        return SCREE_WIDE(scree_tree_visit_by_level)(tree, box, visit, context);
    }
    round_trip trip; /* set field by field: the list is long */
    trip.box = box;
    trip.tree = tree;
    trip.visit_item = visit;
    trip.context = context;
    SCREE_WIDE(scree_list_images)
    (&trip.images, cell, origin, box, SCREE_WIDE(scree_tree_bounds)(tree));
    bool goes_on = true;
    for (trip.image = 0; goes_on && trip.image < trip.images.count; trip.image++) {
        scree_box image = box_image(box, trip.images.shifts[trip.image]);
        goes_on = SCREE_WIDE(scree_tree_visit)(tree, image, visit_new_item, &trip);
    }
    return goes_on;
}

bool SCREE_WIDE(scree_forest_visit_around)(const scree_forest *forest, const scree_bodies *bodies,
                                           scree_box box, scree_slot_visitor visit, void *context)
{
    if (!bodies->rows.cell || forest->count == 0) {
        return SCREE_WIDE(scree_forest_visit)(forest, bodies, box, visit, context);
    }
    round_trip trip;
    trip.box = box;
    trip.visit_slot = visit;
    trip.context = context;
    scree_box bounds = SCREE_WIDE(scree_forest_bounds)(forest);
    SCREE_WIDE(scree_list_images)
    (&trip.images, bodies->rows.cell, (scree_point){0, 0, 0}, box, bounds);
    bool goes_on = true;
    for (trip.image = 0; goes_on && trip.image < trip.images.count; trip.image++) {
        scree_box image = box_image(box, trip.images.shifts[trip.image]);
        goes_on = SCREE_WIDE(scree_forest_visit)(forest, bodies, image, visit_new_slot, &trip);
    }
    return goes_on;
}
