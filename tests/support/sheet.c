#include "support/sheet.h"

#include <string.h>

scree_shape sheet_create(scree_world *world, uint32_t columns, uint32_t rows, double cell)
{
    uint32_t stride = columns + 1;
    size_t vertex_count = (size_t)stride * (rows + 1);
    size_t cell_count = (size_t)columns * rows;
    scree_vec3 *vertices = test_malloc(vertex_count * sizeof *vertices);
    uint32_t *indices = test_malloc(6 * cell_count * sizeof *indices);
    for (uint32_t i = 0; i < vertex_count; i++) {
        uint32_t row = i / stride;
        vector place = {i % stride - columns / 2.0, 0, row - rows / 2.0};
        vertices[i] = vector_round(vector_scale(place, cell));
    }
    for (uint32_t i = 0; i < cell_count; i++) {
        uint32_t near = i / columns * stride + i % columns;
        uint32_t far = near + stride;
        const uint32_t corners[] = {near, far, near + 1, near + 1, far, far + 1};
        memcpy(&indices[6 * (size_t)i], corners, sizeof corners);
    }
    scree_shape shape =
        scree_shape_create_mesh(world, vertices, vertex_count, indices, 2 * cell_count);
    test_free(vertices);
    test_free(indices);
    return shape;
}
