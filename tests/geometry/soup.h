/* Meshes, built a triangle at a time with no shared vertices. */
#ifndef SCREE_TESTS_GEOMETRY_SOUP_H
#define SCREE_TESTS_GEOMETRY_SOUP_H

#include "shapes/piece.h"
#include "support/test.h"

enum { SOUP_CORNERS = 9000 };

typedef struct soup {
    scree_vec3 corners[SOUP_CORNERS];
    uint32_t indices[SOUP_CORNERS];
    uint32_t count; /* of corners */
} soup;

static inline void soup_add(soup *s, scree_vec3 a, scree_vec3 b, scree_vec3 c)
{
    const scree_vec3 corners[3] = {a, b, c};
    assert_that(s->count < SOUP_CORNERS);
    for (int k = 0; k < 3; k++, s->count++) {
        s->corners[s->count] = corners[k];
        s->indices[s->count] = s->count;
    }
}

/* The parallelogram from `origin` along u and v, in cells x cells, wound both ways. */
static inline void soup_add_sheet(soup *s, scree_vec3 origin, scree_vec3 u, scree_vec3 v, int cells)
{
    for (int cell = 0; cell < cells * cells; cell++) {
        scree_vec3 p[4];
        for (int k = 0; k < 4; k++) {
            int column = cell % cells + k % 2;
            int row = cell / cells + k / 2;
            p[k] = vec3_add_scaled(vec3_add_scaled(origin, u, (float)column / (float)cells), v,
                                   (float)row / (float)cells);
        }
        soup_add(s, p[0], p[1], p[2]);
        soup_add(s, p[1], p[2], p[3]);
    }
}

static inline scree_status soup_make(const soup *s, scree_form *form, scree_memory *memory)
{
    return scree_form_make_mesh(form, memory, &(scree_team){.threads = 1}, s->corners, s->count,
                                s->indices, s->count / 3);
}

#endif
