/* An upright container made of triangles, open below, and the places for grains inside it. */
#ifndef SAMPLES_VESSEL_H
#define SAMPLES_VESSEL_H

#include "support/interior.h"

#include <scree/scree.h>

typedef struct vessel {
    scree_body body;
    scree_vec3 foot; /* m: the point of its upright axis that is level with its outlet */
    scree_vec3 size; /* m */
} vessel;

/* Adds a cylinder with a flat floor, which has a round outlet in its middle. Lengths in metres. */
vessel vessel_add_cylinder(scree_world *world, scree_vec3 foot, float width, float height,
                           float outlet);

/* Adds a file's mesh, with its foot at the origin. `up` is the file's upward axis: x, y or z. */
vessel vessel_add_file(scree_world *world, const char *path, float scale, const char *up);

/* Finds its inside, through which `ball` at `scale` can move. The caller frees that. */
interior *vessel_find_inside(const scree_world *world, const vessel *container, scree_shape ball,
                             float scale);

/* Whether a ball fits at the place, inside and without touching anything. */
bool vessel_has_room(const scree_world *world, const interior *inside, scree_shape ball,
                     scree_vec3 place);

/* Lists up to `capacity` places with room, from the bottom up, on the densest lattice in which they
 * are `spacing` apart. Returns how many it listed. */
size_t vessel_list_places(const scree_world *world, const vessel *container, const interior *inside,
                          scree_shape ball, float spacing, scree_vec3 *out, size_t capacity);

#endif
