/* Making meshes and height fields: weld, drop what has no area or comes twice, and sort. */
#include "shapes/mesh.h"

#include "shapes/checks.h"
#include "shapes/precise.h"
#include "shapes/seams.h"

#include <scree/shape.h>

enum { TRIANGLES_PER_JOB = 1 << 15 };

/* The scratch arrays, which one function frees however the build ends. */
typedef struct builder {
    scree_memory *memory;
    scree_team *team;
    scree_mesh *mesh;
    SCREE_ARRAY(scree_vec3) vertices;
    SCREE_ARRAY(scree_triple) faces, sorted; /* each holds a triangle's vertex numbers */
    SCREE_ARRAY(scree_box) boxes;
    scree_indices numbers; /* of equal vertices, then of equal faces, then the tree's order */
    scree_indices parts;   /* the caller's number for each face */
} builder;

static bool comes_before(scree_vec3 a, scree_vec3 b)
{
    if (a.x != b.x) {
        return a.x < b.x;
    }
    return a.y != b.y ? a.y < b.y : a.z < b.z;
}

static void order_pair(const scree_vec3 *vertices, uint32_t *a, uint32_t *b)
{
    if (comes_before(vertices[*b], vertices[*a])) {
        uint32_t held = *a;
        *a = *b;
        *b = held;
    }
}

/* Gives equal vertices one number, and orders each face's corners by place, so that neither the
 * caller's numbering nor its winding shows in the result. */
static scree_status weld(builder *b)
{
    scree_vec3 *vertices = b->vertices.items;
    SCREE_TRY(SCREE_RENEW(b->memory, &b->sorted, b->vertices.count));
    SCREE_TRY(SCREE_RENEW(b->memory, &b->numbers, size_max(b->vertices.count, b->faces.count)));
    for (size_t i = 0; i < b->vertices.count; i++) {
        vertices[i] = vec3_add(vertices[i], vec3_splat(0)); /* turns -0 into 0 */
        memcpy(&b->sorted.items[i], &vertices[i], sizeof(scree_triple));
    }
    SCREE_TRY(
        scree_find_duplicates(b->memory, b->sorted.items, b->vertices.count, b->numbers.items));
    for (size_t i = 0; i < b->faces.count; i++) {
        uint32_t *corners = b->faces.items[i].words;
        for (int k = 0; k < 3; k++) {
            corners[k] = b->numbers.items[corners[k]];
        }
        order_pair(vertices, &corners[0], &corners[1]);
        order_pair(vertices, &corners[1], &corners[2]);
        order_pair(vertices, &corners[0], &corners[1]);
    }
    return SCREE_OK;
}

static void read_corners(const builder *b, scree_triple face, scree_vec3 corners[3])
{
    for (int k = 0; k < 3; k++) {
        corners[k] = b->vertices.items[face.words[k]];
    }
}

/* Whether the triangle is wider than the rounding of its corners. */
static bool has_area(const scree_vec3 corners[3])
{
    float length = 2 * vec3_length(box_half_extents(triangle_bounds(corners)));
    double area = precise_length(precise_area(corners[0], corners[1], corners[2]));
    return length >= SCREE_MIN_SIZE && area > (double)(length * triangle_rounding(corners));
}

static scree_status drop_useless_faces(builder *b, scree_box *bounds)
{
    size_t count = b->faces.count;
    SCREE_TRY(scree_find_duplicates(b->memory, b->faces.items, count, b->numbers.items));
    SCREE_TRY(SCREE_RENEW(b->memory, &b->parts, count));
    SCREE_TRY(SCREE_RENEW(b->memory, &b->boxes, count));
    size_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        scree_vec3 corners[3];
        read_corners(b, b->faces.items[i], corners);
        if (b->numbers.items[i] == i && has_area(corners)) {
            b->faces.items[kept] = b->faces.items[i];
            b->parts.items[kept] = i;
            b->boxes.items[kept] = triangle_bounds(corners);
            *bounds = box_union(*bounds, b->boxes.items[kept++]);
        }
    }
    b->faces.count = kept;
    if (kept == 0) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "none of the %zu triangles has an area%s; at least one must", count,
                          b->mesh->source.heights ? " and no corner at a SCREE_HOLE" : "");
    }
    return SCREE_OK;
}

static void write_triangles(void *context, scree_range range)
{
    builder *b = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t face = b->numbers.items[i];
        scree_triangle *triangle = &b->mesh->triangles[i];
        *triangle = (scree_triangle){.part = b->parts.items[face]};
        b->sorted.items[i] = b->faces.items[face];
        scree_vec3 *corners = triangle->corners;
        read_corners(b, b->sorted.items[i], corners);
        triangle->normal =
            precise_round(precise_unit(precise_area(corners[0], corners[1], corners[2])));
    }
}

static scree_status sort_triangles(builder *b)
{
    scree_mesh *mesh = b->mesh;
    uint32_t count = (uint32_t)b->faces.count;
    SCREE_TRY(scree_piece_tree_build(&mesh->tree, b->memory, b->team, b->boxes.items, count,
                                     b->numbers.items));
    SCREE_FREE(b->memory, &b->boxes);
    SCREE_TRY(SCREE_RENEW(b->memory, &b->sorted, count));
    mesh->triangles = scree_allocate(b->memory, count * sizeof *mesh->triangles);
    if (!mesh->triangles) {
        return SCREE_OUT_OF_MEMORY;
    }
    mesh->triangle_count = count;
    scree_parallel_ranges(b->team, count, TRIANGLES_PER_JOB, write_triangles, b);
    SCREE_FREE(b->memory, &b->vertices);
    SCREE_FREE(b->memory, &b->faces);
    return SCREE_OK;
}

/* One that touches a hole has no area. So it is dropped later, and the others keep their numbers.
 */
static scree_triple ground_face(const float *heights, uint32_t a, uint32_t b, uint32_t c)
{
    bool is_open = heights[a] == SCREE_HOLE || heights[b] == SCREE_HOLE || heights[c] == SCREE_HOLE;
    return is_open ? (scree_triple){{a, a, a}} : (scree_triple){{a, b, c}};
}

/* Each cell is two triangles, either side of the diagonal from (column + 1, row) to (column,
 * row + 1). */
static void lay_out_heights(builder *b, const scree_mesh_source *source)
{
    uint32_t columns = (uint32_t)source->columns;
    scree_triple *face = b->faces.items;
    for (uint32_t row = 0; row < source->rows; row++) {
        for (uint32_t column = 0; column < columns; column++) {
            uint32_t i = row * columns + column;
            float height = source->heights[i] == SCREE_HOLE ? 0 : source->heights[i];
            b->vertices.items[i] =
                vec3((float)column * source->spacing, height, (float)row * source->spacing);
            if (column + 1 < columns && row + 1 < source->rows) {
                *face++ = ground_face(source->heights, i, i + columns, i + 1);
                *face++ = ground_face(source->heights, i + 1, i + columns, i + columns + 1);
            }
        }
    }
}

static scree_status build(builder *b, scree_form *form)
{
    const scree_mesh_source *source = &form->mesh->source;
    SCREE_TRY(SCREE_RENEW(b->memory, &b->vertices, size_max(source->vertex_count, 1)));
    SCREE_TRY(SCREE_RENEW(b->memory, &b->faces, size_max(source->triangle_count, 1)));
    b->vertices.count = source->vertex_count;
    b->faces.count = source->triangle_count;
    if (source->heights) {
        lay_out_heights(b, source);
    } else {
        memcpy(b->vertices.items, source->vertices, source->vertex_count * sizeof(scree_vec3));
        memcpy(b->faces.items, source->indices, source->triangle_count * sizeof(scree_triple));
    }
    SCREE_TRY(weld(b));
    SCREE_TRY(drop_useless_faces(b, &form->bounds));
    SCREE_TRY(sort_triangles(b));
    form->outer_radius =
        vec3_length(vec3_max(vec3_abs(form->bounds.lower), vec3_abs(form->bounds.upper)));
    return scree_find_seams(form, b->memory, b->team, b->sorted.items, source->vertex_count);
}

/* The mesh, followed by its copy of the source's arrays. */
static size_t mesh_size(const scree_mesh_source *source)
{
    if (source->heights) {
        return sizeof(scree_mesh) + source->vertex_count * sizeof(float);
    }
    return sizeof(scree_mesh) + source->vertex_count * sizeof(scree_vec3) +
           source->triangle_count * sizeof(scree_triple);
}

static scree_status make(scree_form *form, scree_memory *memory, scree_team *team,
                         scree_mesh_source source)
{
    scree_mesh *mesh = scree_allocate(memory, mesh_size(&source));
    if (!mesh) {
        return SCREE_OUT_OF_MEMORY;
    }
    if (source.heights) {
        source.heights = memcpy(mesh + 1, source.heights, source.vertex_count * sizeof(float));
    } else {
        size_t size = source.vertex_count * sizeof(scree_vec3);
        source.vertices = memcpy(mesh + 1, source.vertices, size);
        source.indices = memcpy((char *)(mesh + 1) + size, source.indices,
                                source.triangle_count * sizeof(scree_triple));
    }
    *mesh = (scree_mesh){.source = source};
    *form = (scree_form){.kind = SCREE_FORM_MESH,
                         .bounds = box_empty(),
                         .inner_radius = SCREE_HUGE,
                         .mass.principal = quat_identity(),
                         .mesh = mesh};
    builder b = {.memory = memory, .team = team, .mesh = mesh};
    scree_status status = build(&b, form);
    SCREE_FREE(memory, &b.vertices);
    SCREE_FREE(memory, &b.faces);
    SCREE_FREE(memory, &b.sorted);
    SCREE_FREE(memory, &b.boxes);
    SCREE_FREE(memory, &b.numbers);
    SCREE_FREE(memory, &b.parts);
    if (status != SCREE_OK) {
        scree_form_release(form, memory);
    }
    return status;
}

scree_status scree_form_make_mesh(scree_form *form, scree_memory *memory, scree_team *team,
                                  const scree_vec3 *vertices, size_t vertex_count,
                                  const uint32_t *indices, size_t triangle_count)
{
    SCREE_TRY(check_item_count("vertex_count", vertex_count, 3, SCREE_MAX_MESH_VERTICES));
    SCREE_TRY(check_item_count("triangle_count", triangle_count, 1, SCREE_MAX_TRIANGLES));
    SCREE_TRY(check_local_points("vertices", vertices, vertex_count));
    SCREE_TRY(check_items("indices", indices));
    for (size_t i = 0; i < 3 * triangle_count; i++) {
        if (indices[i] >= vertex_count) {
            return scree_fail(SCREE_INVALID_ARGUMENT,
                              "indices[%zu] is %u, an index out of range in triangle %zu; it must "
                              "be below vertex_count = %zu",
                              i, indices[i], i / 3, vertex_count);
        }
    }
    return make(form, memory, team,
                (scree_mesh_source){.vertices = vertices,
                                    .indices = indices,
                                    .vertex_count = vertex_count,
                                    .triangle_count = triangle_count});
}

scree_status scree_form_make_height_field(scree_form *form, scree_memory *memory, scree_team *team,
                                          const float *heights, size_t columns, size_t rows,
                                          float spacing)
{
    SCREE_TRY(check_item_count("columns", columns, 2, SCREE_MAX_TRIANGLES));
    SCREE_TRY(check_item_count("rows", rows, 2, SCREE_MAX_TRIANGLES));
    size_t cells = (columns - 1) * (rows - 1);
    SCREE_TRY(check_item_count("(columns - 1) * (rows - 1)", cells, 1, SCREE_MAX_TRIANGLES / 2));
    SCREE_TRY(check_size("spacing", spacing));
    SCREE_TRY(check_size("the longer side, spacing * (samples - 1),",
                         spacing * (float)(size_max(columns, rows) - 1)));
    SCREE_TRY(check_items("heights", heights));
    for (size_t i = 0; i < columns * rows; i++) {
        if (!(fabsf(heights[i]) <= SCREE_MAX_SIZE) && heights[i] != SCREE_HOLE) {
            return scree_fail(
                SCREE_INVALID_ARGUMENT,
                "heights[%zu] is %g; it must be finite and within %g m of zero, or SCREE_HOLE", i,
                (double)heights[i], (double)SCREE_MAX_SIZE);
        }
    }
    return make(form, memory, team,
                (scree_mesh_source){.vertex_count = columns * rows,
                                    .triangle_count = 2 * cells,
                                    .heights = heights,
                                    .columns = columns,
                                    .rows = rows,
                                    .spacing = spacing});
}

void scree_mesh_free(scree_mesh *mesh, scree_memory *memory)
{
    scree_release(memory, mesh->triangles, mesh->triangle_count * sizeof *mesh->triangles);
    scree_piece_tree_free(&mesh->tree, memory);
    scree_release(memory, mesh, mesh_size(&mesh->source));
}
