#include "filling/grid.h"

#include "core/error.h"

#include <math.h>

enum { CELLS_PER_JOB = 65536 };

/* Cells are widened by this factor until they are few enough. */
#define WIDENING 1.125

static void clear_cells(void *context, scree_range cells)
{
    const scree_grid *grid = context;
    for (uint32_t cell = cells.first; cell < cells.end; cell++) {
        atomic_init(&grid->heads.items[cell], SCREE_NONE);
    }
}

scree_status scree_grid_make(scree_grid *grid, scree_aabb region, double width, size_t most_cells,
                             scree_team *team, scree_memory *memory)
{
    const double lengths[3] = {region.upper.x - region.lower.x, region.upper.y - region.lower.y,
                               region.upper.z - region.lower.z};
    double sides[3];
    for (;;) {
        for (int axis = 0; axis < 3; axis++) {
            sides[axis] = floor(lengths[axis] / width) + 1;
        }
        if (sides[0] * sides[1] * sides[2] <= (double)most_cells) {
            break;
        }
        width *= WIDENING;
    }
    *grid = (scree_grid){.lower = {region.lower.x, region.lower.y, region.lower.z},
                         .per_length = 1 / width,
                         .sides = {(uint32_t)sides[0], (uint32_t)sides[1], (uint32_t)sides[2]}};
    size_t count = (size_t)grid->sides[0] * grid->sides[1] * grid->sides[2];
    SCREE_TRY(SCREE_RENEW(memory, &grid->heads, count));
    scree_parallel_ranges(team, count, CELLS_PER_JOB, clear_cells, grid);
    return SCREE_OK;
}

void scree_grid_free(scree_grid *grid, scree_memory *memory)
{
    SCREE_FREE(memory, &grid->heads);
    SCREE_FREE(memory, &grid->entries);
}

static uint32_t cell_along(const scree_grid *grid, int axis, double place)
{
    double cell = (place - grid->lower[axis]) * grid->per_length;
    return cell <= 0 ? 0 : cell < grid->sides[axis] ? (uint32_t)cell : grid->sides[axis] - 1;
}

scree_grid_span scree_grid_span_of(const scree_grid *grid, scree_aabb box)
{
    return (scree_grid_span){{cell_along(grid, 0, box.lower.x), cell_along(grid, 1, box.lower.y),
                              cell_along(grid, 2, box.lower.z)},
                             {cell_along(grid, 0, box.upper.x), cell_along(grid, 1, box.upper.y),
                              cell_along(grid, 2, box.upper.z)}};
}

scree_status scree_grid_reserve(scree_grid *grid, size_t count, scree_memory *memory)
{
    grid->entries.count = atomic_load(&grid->used);
    if (count >= INT32_MAX - grid->entries.count) {
        return SCREE_OUT_OF_MEMORY;
    }
    return SCREE_RESERVE_MORE(memory, &grid->entries, count);
}

void scree_grid_add(scree_grid *grid, scree_grid_span span, uint32_t item)
{
    uint32_t at =
        atomic_fetch_add_explicit(&grid->used, grid_span_size(span), memory_order_relaxed);
    for (uint32_t z = span.first[2]; z <= span.last[2]; z++) {
        for (uint32_t y = span.first[1]; y <= span.last[1]; y++) {
            size_t line = ((size_t)z * grid->sides[1] + y) * grid->sides[0];
            for (uint32_t x = span.first[0]; x <= span.last[0]; x++, at++) {
                uint32_t next = atomic_exchange_explicit(&grid->heads.items[line + x], at,
                                                         memory_order_relaxed);
                grid->entries.items[at] = (scree_grid_entry){item, next};
            }
        }
    }
}
