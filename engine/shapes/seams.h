/* Finding how a mesh's surface goes on beyond each edge, so that no inner edge acts as a bump. */
#ifndef SCREE_SHAPES_SEAMS_H
#define SCREE_SHAPES_SEAMS_H

#include "shapes/duplicates.h"
#include "shapes/form.h"

/* Sets every triangle's `bends` and `straight`, and steadies the normals of slivers. The mesh has
 * its tree, and corners[t] numbers triangle t's welded vertices, each below `vertex_count`. */
scree_status scree_find_seams(const scree_form *form, scree_memory *memory, scree_team *team,
                              const scree_triple *corners, size_t vertex_count);

#endif
