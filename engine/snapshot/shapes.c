/* The sections of shapes. Each is stored as its maker was given it, and is made again. Hulls stand
 * apart, since compounds share them with each other and with shapes. */
#include "shapes/piece.h"
#include "snapshot/sections.h"

enum { HULLS_PER_BLOCK = 16 };

typedef enum stored_kind {
    NO_SHAPE,
    SPHERE,
    CAPSULE,
    BOX,
    CYLINDER,
    HULL,
    PLANE,
    COMPOUND,
    MESH,
    HEIGHT_FIELD
} stored_kind;

typedef struct stored_shape {
    uint32_t generation;
    bool destroyed;
} stored_shape;

#define SHAPE_FIELDS(FIELD) FIELD(u32, generation) FIELD(u8, destroyed)
SCREE_RECORD(shape, stored_shape, SHAPE_FIELDS)

#define PLACEMENT_FIELDS(FIELD)                                                                    \
    FIELD(vec3, transform.position) FIELD(quat, transform.rotation) FIELD(u32, part)
SCREE_RECORD(placement, scree_placement, PLACEMENT_FIELDS)

/* ---- Arrays ---------------------------------------------------------------------------------- */

static void put_points(scree_writer *out, const scree_vec3 *points, size_t count)
{
    put_u32(out, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        put_vec3(out, points[i]);
    }
}

static scree_status expect_items(const scree_reader *in, uint64_t count, size_t least_size)
{
    SCREE_EXPECT(count <= reader_remaining(in) / least_size,
                 "a shape claims %llu items in %zu bytes", (unsigned long long)count,
                 reader_remaining(in));
    return SCREE_OK;
}

static scree_status get_points(scree_portion *portion, scree_vec3 **points, uint32_t *count)
{
    *count = get_u32(&portion->in);
    SCREE_TRY(expect_items(&portion->in, *count, SCREE_SIZE_vec3));
    SCREE_TAKE(portion->scratch, *points, *count);
    for (uint32_t i = 0; i < *count; i++) {
        (*points)[i] = get_vec3(&portion->in);
    }
    return SCREE_OK;
}

/* ---- Hulls ----------------------------------------------------------------------------------- */

/* Hulls are numbered as they are first met. A hash table of their addresses finds the numbers. */
typedef struct scree_hull_list {
    SCREE_ARRAY(const scree_hull *) all;
    uint32_t *numbers; /* SCREE_NONE in an empty cell */
    size_t cell_count;
} scree_hull_list;

static uint32_t *hull_number(const scree_hull_list *list, const scree_hull *hull)
{
    size_t cell = scramble((uintptr_t)hull) % list->cell_count;
    while (list->numbers[cell] != SCREE_NONE && list->all.items[list->numbers[cell]] != hull) {
        cell = (cell + 1) % list->cell_count;
    }
    return &list->numbers[cell];
}

/* Returns how often the form uses a hull. With a list, it adds those that are new. */
static size_t list_hulls(scree_hull_list *list, const scree_form *form)
{
    size_t uses = form->hull != NULL;
    if (list && form->hull && *hull_number(list, form->hull) == SCREE_NONE) {
        *hull_number(list, form->hull) = (uint32_t)list->all.count;
        list->all.items[list->all.count++] = form->hull;
    }
    for (uint32_t i = 0; form->compound && i < form->compound->count; i++) {
        uses += list_hulls(list, &form->compound->pieces[i].form);
    }
    return uses;
}

static size_t list_all_hulls(scree_hull_list *list, const scree_shape_store *shapes)
{
    size_t uses = 0;
    for (uint32_t i = 0; i < shapes->slots.count; i++) {
        uses += shape_store_form(shapes, i) ? list_hulls(list, shape_store_form(shapes, i)) : 0;
    }
    return uses;
}

static scree_status count_hulls(scree_saving *save, size_t *count)
{
    size_t uses = list_all_hulls(NULL, save->world.shapes);
    SCREE_TAKE(&save->work, save->hulls, 1);
    scree_hull_list *list = save->hulls;
    *list = (scree_hull_list){.cell_count = 2 * uses + 1};
    SCREE_TAKE(&save->work, list->all.items, uses);
    SCREE_TAKE(&save->work, list->numbers, list->cell_count);
    memset(list->numbers, 0xff, list->cell_count * sizeof *list->numbers);
    (void)list_all_hulls(list, save->world.shapes);
    *count = list->all.count;
    return SCREE_OK;
}

static void write_hulls(const scree_saving *save, scree_range items, scree_writer *out)
{
    for (uint32_t i = items.first; i < items.end; i++) {
        const scree_hull *hull = save->hulls->all.items[i];
        put_points(out, hull->points, hull->point_count);
    }
}

static scree_status open_hulls(scree_loading *load, uint32_t count)
{
    SCREE_TAKE(loading_arena(load), load->hulls, count);
    memset(load->hulls, 0, count * sizeof *load->hulls);
    load->hull_count = count;
    return SCREE_OK;
}

static scree_status read_hulls(scree_loading *load, scree_portion *portion)
{
    for (uint32_t i = portion->items.first; i < portion->items.end; i++) {
        scree_vec3 *points = NULL;
        uint32_t count = 0;
        SCREE_TRY(get_points(portion, &points, &count));
        SCREE_TRY(scree_form_make_hull(&load->hulls[i], load->world.memory, points, count));
    }
    return SCREE_OK;
}

const scree_section scree_hulls_section = {.tag = SCREE_TAG('H', 'U', 'L', 'L'),
                                           .items_per_block = HULLS_PER_BLOCK,
                                           .least_item_size = SCREE_SIZE_u32 + 4 * SCREE_SIZE_vec3,
                                           .count = count_hulls,
                                           .write = write_hulls,
                                           .open = open_hulls,
                                           .read = read_hulls};

/* ---- Writing shapes -------------------------------------------------------------------------- */

static stored_kind kind_of(const scree_form *form)
{
    static const stored_kind kinds[] = {
        [SCREE_FORM_SPHERE] = SPHERE,     [SCREE_FORM_CAPSULE] = CAPSULE,
        [SCREE_FORM_BOX] = BOX,           [SCREE_FORM_CYLINDER] = CYLINDER,
        [SCREE_FORM_HULL] = HULL,         [SCREE_FORM_PLANE] = PLANE,
        [SCREE_FORM_COMPOUND] = COMPOUND, [SCREE_FORM_MESH] = MESH};
    if (!form) {
        return NO_SHAPE;
    }
    return form->mesh && form->mesh->source.heights ? HEIGHT_FIELD : kinds[form->kind];
}

static void put_mesh(scree_writer *out, const scree_mesh_source *source)
{
    put_points(out, source->vertices, source->vertex_count);
    put_u32(out, (uint32_t)source->triangle_count);
    for (size_t i = 0; i < 3 * source->triangle_count; i++) {
        put_u32(out, source->indices[i]);
    }
}

static void put_height_field(scree_writer *out, const scree_mesh_source *source)
{
    put_u32(out, (uint32_t)source->columns);
    put_u32(out, (uint32_t)source->rows);
    put_f32(out, source->spacing);
    for (size_t i = 0; i < source->columns * source->rows; i++) {
        put_f32(out, source->heights[i]);
    }
}

static void put_form(scree_writer *out, const scree_hull_list *hulls, const scree_form *form)
{
    stored_kind kind = kind_of(form);
    put_u8(out, (uint8_t)kind);
    switch (kind) {
    case SPHERE:
        put_f32(out, form->radius);
        break;
    case CAPSULE:
    case CYLINDER:
        put_f32(out, kind == CAPSULE ? form->radius : form->core.x);
        put_f32(out, form->core.y);
        break;
    case BOX:
        put_vec3(out, form->core);
        break;
    case HULL:
        put_u32(out, *hull_number(hulls, form->hull));
        break;
    case COMPOUND:
        put_u32(out, form->compound->count);
        for (uint32_t i = 0; i < form->compound->count; i++) {
            const scree_compound_piece *piece = &form->compound->pieces[i];
            put_placement(out, (scree_placement){NULL, piece->transform, piece->part});
            put_form(out, hulls, &piece->form);
        }
        break;
    case MESH:
        put_mesh(out, &form->mesh->source);
        break;
    case HEIGHT_FIELD:
        put_height_field(out, &form->mesh->source);
        break;
    case PLANE:
    case NO_SHAPE:
        break;
    }
}

static scree_status count_shapes(scree_saving *save, size_t *count)
{
    *count = save->world.shapes->slots.count;
    return SCREE_OK;
}

static void write_shapes(const scree_saving *save, scree_range items, scree_writer *out)
{
    for (uint32_t i = items.first; i < items.end; i++) {
        const scree_shape_slot *slot = &save->world.shapes->slots.items[i];
        put_shape(out, (stored_shape){slot->generation, slot->destroyed});
        put_form(out, save->hulls, slot->form);
    }
}

/* ---- Reading shapes -------------------------------------------------------------------------- */

/* A hull is only borrowed from the load's list. */
static scree_status get_convex(const scree_loading *load, scree_reader *in, uint8_t kind,
                               scree_form *form)
{
    if (kind == HULL) {
        uint32_t number = get_u32(in);
        SCREE_EXPECT(number < load->hull_count, "a shape has hull %u, of %u", number,
                     load->hull_count);
        *form = load->hulls[number];
        return SCREE_OK;
    }
    if (kind == BOX) {
        return scree_form_make_box(form, get_vec3(in));
    }
    float radius = get_f32(in);
    if (kind == SPHERE) {
        return scree_form_make_sphere(form, radius);
    }
    SCREE_EXPECT(kind == CAPSULE || kind == CYLINDER, "a shape or part cannot be of kind %u", kind);
    return kind == CAPSULE ? scree_form_make_capsule(form, radius, get_f32(in))
                           : scree_form_make_cylinder(form, radius, get_f32(in));
}

static scree_status get_compound(const scree_loading *load, scree_portion *portion,
                                 scree_form *form)
{
    scree_reader *in = &portion->in;
    uint32_t count = get_u32(in);
    SCREE_TRY(expect_items(in, count, SCREE_SIZE_placement));
    scree_placement *parts;
    scree_form *forms;
    SCREE_TAKE(portion->scratch, parts, count);
    SCREE_TAKE(portion->scratch, forms, count);
    for (uint32_t i = 0; i < count; i++) {
        parts[i] = get_placement(in);
        parts[i].form = &forms[i];
        SCREE_TRY(expect_unit_rotation(parts[i].transform.rotation));
        SCREE_TRY(get_convex(load, in, get_u8(in), &forms[i]));
    }
    return scree_form_make_compound(form, load->world.memory, parts, count);
}

static scree_status get_mesh(scree_loading *load, scree_portion *portion, scree_form *form)
{
    scree_vec3 *vertices = NULL;
    uint32_t vertex_count = 0;
    SCREE_TRY(get_points(portion, &vertices, &vertex_count));
    size_t triangle_count = get_u32(&portion->in);
    SCREE_TRY(expect_items(&portion->in, triangle_count, 3 * SCREE_SIZE_u32));
    uint32_t *indices;
    SCREE_TAKE(portion->scratch, indices, 3 * triangle_count);
    for (size_t i = 0; i < 3 * triangle_count; i++) {
        indices[i] = get_u32(&portion->in);
    }
    return scree_form_make_mesh(form, load->world.memory, &load->team, vertices, vertex_count,
                                indices, triangle_count);
}

static scree_status get_height_field(scree_loading *load, scree_portion *portion, scree_form *form)
{
    size_t columns = get_u32(&portion->in);
    size_t rows = get_u32(&portion->in);
    float spacing = get_f32(&portion->in);
    SCREE_TRY(expect_items(&portion->in, (uint64_t)columns * rows, SCREE_SIZE_f32));
    float *heights;
    SCREE_TAKE(portion->scratch, heights, columns * rows);
    for (size_t i = 0; i < columns * rows; i++) {
        heights[i] = get_f32(&portion->in);
    }
    return scree_form_make_height_field(form, load->world.memory, &load->team, heights, columns,
                                        rows, spacing);
}

static scree_status get_form(scree_loading *load, scree_portion *portion, uint8_t kind,
                             scree_form *form)
{
    switch (kind) {
    case NO_SHAPE:
        return SCREE_OK;
    case PLANE:
        return scree_form_make_plane(form);
    case COMPOUND:
        return get_compound(load, portion, form);
    case MESH:
        return get_mesh(load, portion, form);
    case HEIGHT_FIELD:
        return get_height_field(load, portion, form);
    default:
        SCREE_TRY(get_convex(load, &portion->in, kind, form));
        if (form->hull) {
            form->hull->users++;
        }
        return SCREE_OK;
    }
}

static scree_status read_shapes(scree_loading *load, scree_portion *portion)
{
    for (uint32_t i = portion->items.first; i < portion->items.end; i++) {
        stored_shape stored = get_shape(&portion->in);
        uint8_t kind = get_u8(&portion->in);
        scree_form form = {0};
        SCREE_TRY(get_form(load, portion, kind, &form));
        SCREE_TRY(scree_shape_store_restore(load->world.shapes, load->world.memory,
                                            kind == NO_SHAPE ? NULL : &form, stored.generation,
                                            stored.destroyed));
    }
    return SCREE_OK;
}

const scree_section scree_shapes_section = {.tag = SCREE_TAG('S', 'H', 'A', 'P'),
                                            .items_per_block = SCREE_LARGE_ITEMS_PER_BLOCK,
                                            .least_item_size = SCREE_SIZE_shape + SCREE_SIZE_u8,
                                            .is_serial = true,
                                            .count = count_shapes,
                                            .write = write_shapes,
                                            .read = read_shapes};
