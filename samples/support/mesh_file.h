/* Reads a user's mesh, in any format that assimp knows. */
#ifndef SAMPLES_MESH_FILE_H
#define SAMPLES_MESH_FILE_H

#include <scree/types.h>

/* Returns three corners for each triangle, placed as its nodes say. The caller frees them.
 * A file that is missing, empty or broken ends the program with the cause. */
scree_vec3 *mesh_file_read(const char *path, size_t *corner_count);

#endif
