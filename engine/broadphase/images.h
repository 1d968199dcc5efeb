/* Searches across the edges of a periodic cell. The trees hold each body once, so a box asks again
 * from each of its images that can meet them. */
#ifndef SCREE_BROADPHASE_IMAGES_H
#define SCREE_BROADPHASE_IMAGES_H

#include "broadphase/forest.h"

/* A box that is less than a length wide, and bodies that are less than a length outside the cell.
 */
enum { SCREE_IMAGES_PER_AXIS = 5 };

/* Each is what to add to the corners of the box, or of any box within it, with room for rounding.
 * The first is zero. Where the box is as long as the cell, it is drawn out and not repeated. */
typedef struct scree_images {
    uint32_t count;
    scree_box shifts[SCREE_IMAGES_PER_AXIS * SCREE_IMAGES_PER_AXIS * SCREE_IMAGES_PER_AXIS + 1];
} scree_images;

/* Those that meet `bounds`. Both boxes are relative to `origin`. */
void SCREE_WIDE(scree_list_images)(scree_images *images, const scree_cell *cell, scree_point origin,
                                   scree_box box, scree_box bounds);

static inline scree_box box_image(scree_box box, scree_box shift)
{
    return (scree_box){vec3_add(box.lower, shift.lower), vec3_add(box.upper, shift.upper)};
}

SCREE_INLINE scree_wide_box wide_box_image(const scree_wide_box *boxes, scree_box shift)
{
    return (scree_wide_box){wide3_add(boxes->lower, wide3_splat(shift.lower)),
                            wide3_add(boxes->upper, wide3_splat(shift.upper))};
}

/* Around all that they hold. */
scree_box SCREE_WIDE(scree_tree_bounds)(const scree_tree *tree);
scree_box SCREE_WIDE(scree_forest_bounds)(const scree_forest *forest);

/* scree_tree_visit() and scree_forest_visit() for all the images of a box. An item is still visited
 * once. The cell may be NULL, and the tree's boxes are relative to `origin`. */
SCREE_WIDE_ENTRY(bool, scree_tree_visit_around,
                 (const scree_tree *tree, const scree_cell *cell, scree_point origin, scree_box box,
                  scree_item_visitor visit, void *context));
SCREE_WIDE_ENTRY(bool, scree_forest_visit_around,
                 (const scree_forest *forest, const scree_bodies *bodies, scree_box box,
                  scree_slot_visitor visit, void *context));

#endif
