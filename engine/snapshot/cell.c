/* The section of a periodic cell: one item, or none. */
#include "snapshot/sections.h"

typedef struct stored_cell {
    bool periodic[3];
    scree_aabb box;
} stored_cell;

#define CELL_FIELDS(FIELD)                                                                         \
    FIELD(u8, periodic[0])                                                                         \
    FIELD(u8, periodic[1]) FIELD(u8, periodic[2]) FIELD(point, box.lower) FIELD(point, box.upper)
SCREE_RECORD(cell, stored_cell, CELL_FIELDS)

static scree_status count_cell(scree_saving *save, size_t *count)
{
    *count = save->world.bodies->rows.cell != NULL;
    return SCREE_OK;
}

static void write_cell(const scree_saving *save, scree_range items, scree_writer *out)
{
    (void)items;
    const scree_cell *cell = &save->world.bodies->cell;
    put_cell(out, (stored_cell){{cell->length[0] > 0, cell->length[1] > 0, cell->length[2] > 0},
                                {point_of(cell->lower), point_of(cell->upper)}});
}

static scree_status open_cell(scree_loading *load, uint32_t count)
{
    SCREE_EXPECT(count <= 1, "there are %lu periodic cells; a world has one at most",
                 (unsigned long)count);
    scree_bodies_set_cell(load->world.bodies, (scree_cell){0});
    return SCREE_OK;
}

static scree_status read_cell(scree_loading *load, scree_portion *portion)
{
    stored_cell stored = get_cell(&portion->in);
    SCREE_TRY(load->world.check_cell(stored.periodic, stored.box));
    scree_bodies_set_cell(load->world.bodies, scree_cell_of(stored.periodic, stored.box));
    return SCREE_OK;
}

const scree_section scree_cell_section = {.tag = SCREE_TAG('C', 'E', 'L', 'L'),
                                          .items_per_block = 1,
                                          .least_item_size = SCREE_SIZE_cell,
                                          .count = count_cell,
                                          .write = write_cell,
                                          .open = open_cell,
                                          .read = read_cell};
