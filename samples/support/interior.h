/* Which places lie inside an upright container of triangles, however it is shaped and whatever is
 * fixed to it. The inside is where grains that are poured from above cannot leave sideways, down
 * to the outlet that holds them back. */
#ifndef SAMPLES_INTERIOR_H
#define SAMPLES_INTERIOR_H

#include "support/vector.h"

#include <scree/scree.h>

typedef struct interior interior;

/* Surveys the bodies of CATEGORY_GLASS within the box. A gap is closed if the ball `probe`, at
 * `scale`, cannot pass it. The caller frees the result. */
interior *interior_find(const scree_world *world, bounds box, scree_shape probe, float scale);

bool interior_holds(const interior *inside, const scree_world *world, scree_vec3 place);

/* m: how far the outlet is above the bottom of the box, as it is on legs or a skirt. Else 0. */
float interior_clearance(const interior *inside);

#endif
