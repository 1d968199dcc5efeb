/* Writes one binary VTK PolyData file. */
#ifndef SAMPLES_VTP_FILE_H
#define SAMPLES_VTP_FILE_H

#include <stddef.h>

typedef enum vtp_type { VTP_FLOAT, VTP_DOUBLE, VTP_UINT64 } vtp_type;

/* An array with `components` values for each point. */
typedef struct vtp_array {
    const char *name;
    vtp_type type;
    size_t components;
    const void *values;
} vtp_array;

/* The first array holds the positions. Each run of `points_per_cell` points is a cell: 1 for
 * vertices, 3 for triangles. */
void vtp_write(const char *path, size_t point_count, size_t points_per_cell,
               const vtp_array *arrays, size_t array_count);

#endif
