#include "shapes/digest.h"

#include "shapes/piece.h"

#include <string.h>

/* `size` is in bytes, of floats or 32-bit integers. The terms do not wait for each other. */
static uint64_t absorb(uint64_t digest, const void *words, size_t size)
{
    uint64_t sum = scramble(digest + size);
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)words + at, sizeof word);
        sum += scramble((uint64_t)at << 30 | word);
    }
    return sum;
}

static uint64_t absorb_mesh(uint64_t digest, const scree_mesh_source *source)
{
    if (source->heights) {
        digest = absorb(digest + source->columns, &source->spacing, sizeof source->spacing);
        return absorb(digest, source->heights, source->columns * source->rows * sizeof(float));
    }
    digest = absorb(digest, source->vertices, source->vertex_count * sizeof(scree_vec3));
    return absorb(digest, source->indices, 3 * source->triangle_count * sizeof(uint32_t));
}

uint64_t scree_form_digest(const scree_form *form)
{
    uint64_t digest = form->kind;
    if (form->mesh) {
        return absorb_mesh(digest, &form->mesh->source);
    }
    if (form->hull) {
        return absorb(digest, form->hull->points, form->hull->point_count * sizeof(scree_vec3));
    }
    for (uint32_t i = 0; form->compound && i < form->compound->count; i++) {
        const scree_compound_piece *piece = &form->compound->pieces[i];
        digest = absorb(digest + scree_form_digest(&piece->form), &piece->transform,
                        sizeof piece->transform);
    }
    return absorb(absorb(digest, &form->core, sizeof form->core), &form->radius,
                  sizeof form->radius);
}
