/* Flat triangle meshes. */
#ifndef SCREE_TESTS_SUPPORT_SHEET_H
#define SCREE_TESTS_SUPPORT_SHEET_H

#include "support/scene.h"

/* Square cells of two triangles each in the plane y = 0, centred on the origin. Columns run along X
 * and rows along Z. */
scree_shape sheet_create(scree_world *world, uint32_t columns, uint32_t rows, double cell);

#endif
