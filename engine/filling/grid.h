/* A uniform grid over a region, to which many threads add at once. An item is listed in every cell
 * that its box meets. No result may depend on the order of a list. */
#ifndef SCREE_FILLING_GRID_H
#define SCREE_FILLING_GRID_H

#include "core/array.h"
#include "core/parallel.h"

#include <stdatomic.h>

typedef struct scree_grid_entry {
    uint32_t item, next; /* the next of its cell, or SCREE_NONE */
} scree_grid_entry;

typedef struct scree_grid {
    double lower[3], per_length;
    uint32_t sides[3];
    SCREE_ARRAY(_Atomic uint32_t) heads;
    SCREE_ARRAY(scree_grid_entry) entries;
    _Atomic uint32_t used; /* entries */
} scree_grid;

/* Cells from `first` to `last` along each axis. */
typedef struct scree_grid_span {
    uint32_t first[3], last[3];
} scree_grid_span;

/* Its cells are at least `width` wide, and at most `most_cells` in number. */
scree_status scree_grid_make(scree_grid *grid, scree_aabb region, double width, size_t most_cells,
                             scree_team *team, scree_memory *memory);
void scree_grid_free(scree_grid *grid, scree_memory *memory);

scree_grid_span scree_grid_span_of(const scree_grid *grid, scree_aabb box);

/* Room for this many more entries: an item takes one for each cell of its span. */
scree_status scree_grid_reserve(scree_grid *grid, size_t count, scree_memory *memory);
void scree_grid_add(scree_grid *grid, scree_grid_span span, uint32_t item);

static inline uint32_t grid_span_size(scree_grid_span span)
{
    return (span.last[0] - span.first[0] + 1) * (span.last[1] - span.first[1] + 1) *
           (span.last[2] - span.first[2] + 1);
}

/* Returns false to stop. It may be given an item more than once. */
typedef bool (*scree_grid_visitor)(void *context, uint32_t item);

/* Returns false if it was stopped. No thread may be adding. */
SCREE_INLINE bool grid_visit(const scree_grid *grid, scree_grid_span span, scree_grid_visitor visit,
                             void *context)
{
    for (uint32_t z = span.first[2]; z <= span.last[2]; z++) {
        for (uint32_t y = span.first[1]; y <= span.last[1]; y++) {
            size_t line = ((size_t)z * grid->sides[1] + y) * grid->sides[0];
            for (uint32_t x = span.first[0]; x <= span.last[0]; x++) {
                uint32_t at =
                    atomic_load_explicit(&grid->heads.items[line + x], memory_order_relaxed);
                for (; at != SCREE_NONE; at = grid->entries.items[at].next) {
                    if (!visit(context, grid->entries.items[at].item)) {
                        return false;
                    }
                }
            }
        }
    }
    return true;
}

#endif
