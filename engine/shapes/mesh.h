/* A two-sided triangle surface: a cleaned mesh, or a height field. */
#ifndef SCREE_SHAPES_MESH_H
#define SCREE_SHAPES_MESH_H

#include "shapes/piece_tree.h"

enum { SCREE_MAX_TRIANGLES = 1 << 26, SCREE_MAX_MESH_VERTICES = 3 * SCREE_MAX_TRIANGLES };

/* A bend tells where the surface goes on beyond an edge. Its size grows from 0 (straight on)
 * through a right angle to SCREE_BEND_OPEN (folded back, or no neighbour at all), and it is
 * positive toward the normal. */
enum { SCREE_BEND_RIGHT = 16000, SCREE_BEND_OPEN = 2 * SCREE_BEND_RIGHT };

/* Edge k runs from corner k to the next, anticlockwise about the normal. */
typedef struct scree_triangle {
    scree_vec3 corners[3];
    scree_vec3 normal;
    int16_t bends[3];
    uint16_t straight; /* bit k: a crease or border runs straight on through corner k */
    uint32_t part;     /* the caller's number for it */
} scree_triangle;

/* What the caller gave: vertices and indices, or heights. */
typedef struct scree_mesh_source {
    const scree_vec3 *vertices;
    const uint32_t *indices;
    size_t vertex_count, triangle_count;
    const float *heights; /* NULL for a mesh */
    size_t columns, rows;
    float spacing;
} scree_mesh_source;

typedef struct scree_mesh {
    scree_triangle *triangles; /* in the tree's order */
    uint32_t triangle_count;
    scree_piece_tree tree;
    scree_mesh_source source;
} scree_mesh;

void scree_mesh_free(scree_mesh *mesh, scree_memory *memory);

/* Points closer than this, to each other or to a line, differ by rounding alone. */
static inline float triangle_rounding(const scree_vec3 corners[3])
{
    scree_vec3 far = vec3_max(vec3_abs(corners[0]), vec3_abs(corners[1]));
    return 5e-7F * vec3_largest(vec3_max(far, vec3_abs(corners[2])));
}

static inline scree_box triangle_bounds(const scree_vec3 corners[3])
{
    return box_include(box_include((scree_box){corners[0], corners[0]}, corners[1]), corners[2]);
}

static inline uint32_t next_corner(uint32_t corner)
{
    return corner == 2 ? 0 : corner + 1;
}

#endif
