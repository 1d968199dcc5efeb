/* A form's surface as triangles, for drawing. Those of solids run anticlockwise from outside. */
#include "shapes/piece.h"

enum { SECTORS = 24, CAP_RINGS = 6 }; /* around a round shape, and from its equator to a pole */

#define PLANE_HALF_WIDTH 1000.0F /* metres, of the square that stands for a plane */

typedef struct canvas {
    scree_vec3 *out;
    size_t capacity, count;
    scree_transform transform;
} canvas;

static void draw_triangle(canvas *c, scree_vec3 p, scree_vec3 q, scree_vec3 r)
{
    const scree_vec3 corners[3] = {p, q, r};
    for (int k = 0; k < 3; k++, c->count++) {
        if (c->count < c->capacity) {
            c->out[c->count] = transform_apply(c->transform, corners[k]);
        }
    }
}

static void draw_rectangle(canvas *c, scree_vec3 centre, scree_vec3 u, scree_vec3 v)
{
    scree_vec3 low = vec3_sub(vec3_sub(centre, u), v);
    scree_vec3 high = vec3_add(vec3_add(centre, u), v);
    draw_triangle(c, low, vec3_sub(vec3_add(centre, u), v), high);
    draw_triangle(c, low, high, vec3_add(vec3_sub(centre, u), v));
}

static void draw_box(canvas *c, scree_vec3 half)
{
    const scree_vec3 axes[3] = {{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}};
    for (int k = 0; k < 3; k++) {
        draw_rectangle(c, axes[k], axes[(k + 1) % 3], axes[(k + 2) % 3]);
        draw_rectangle(c, vec3_negate(axes[k]), axes[(k + 2) % 3], axes[(k + 1) % 3]);
    }
}

/* Turns an outline in the XY plane, which runs from the lower pole to the upper, about Y. */
static void draw_lathed(canvas *c, const scree_vec3 *outline, int count)
{
    for (int sector = 0; sector < SECTORS; sector++) {
        const float step = 2 * SCREE_PI / SECTORS;
        scree_quat from = quat_from_turn(vec3(0, step * (float)sector, 0));
        scree_quat to = quat_from_turn(vec3(0, step * (float)((sector + 1) % SECTORS), 0));
        for (int i = 0; i + 1 < count; i++) {
            scree_vec3 low = quat_rotate(from, outline[i]);
            scree_vec3 high = quat_rotate(to, outline[i + 1]);
            if (i > 0) {
                draw_triangle(c, low, quat_rotate(to, outline[i]), high);
            }
            if (i + 2 < count) {
                draw_triangle(c, low, high, quat_rotate(from, outline[i + 1]));
            }
        }
    }
}

static void draw_capsule(canvas *c, float radius, float half_height)
{
    scree_vec3 outline[2 * CAP_RINGS + 2];
    int count = 2 * CAP_RINGS + (half_height > 0 ? 2 : 1);
    for (int ring = 0; ring <= CAP_RINGS; ring++) {
        scree_quat turn = quat_from_turn(vec3(0, 0, SCREE_PI / 2 * (float)ring / CAP_RINGS));
        scree_vec3 point = quat_rotate(turn, vec3(0, -radius, 0));
        outline[ring] = vec3(point.x, point.y - half_height, 0);
        outline[count - 1 - ring] = vec3(point.x, half_height - point.y, 0);
    }
    draw_lathed(c, outline, count);
}

static void draw_hull(canvas *c, const scree_hull *hull)
{
    for (uint32_t t = 0; t < hull->triangle_count; t++) {
        const uint8_t *corners = &hull->triangles[3 * t];
        draw_triangle(c, hull->vertices[corners[0]], hull->vertices[corners[1]],
                      hull->vertices[corners[2]]);
    }
}

/* A mesh's triangle is wound as the caller gave it, and a height field's faces up. */
static void draw_mesh_triangle(canvas *c, const scree_mesh_source *source,
                               const scree_triangle *triangle)
{
    if (source->heights) {
        const scree_vec3 *corners = triangle->corners;
        bool up = triangle->normal.y > 0;
        draw_triangle(c, corners[0], corners[up ? 1 : 2], corners[up ? 2 : 1]);
        return;
    }
    const uint32_t *indices = &source->indices[3 * (size_t)triangle->part];
    draw_triangle(c, source->vertices[indices[0]], source->vertices[indices[1]],
                  source->vertices[indices[2]]);
}

static void draw_form(canvas *c, const scree_form *form)
{
    scree_vec3 core = form->core;
    switch (form->kind) {
    case SCREE_FORM_SPHERE:
    case SCREE_FORM_CAPSULE:
        draw_capsule(c, form->radius, core.y);
        break;
    case SCREE_FORM_BOX:
        draw_box(c, core);
        break;
    case SCREE_FORM_PLANE:
        draw_rectangle(c, vec3_splat(0), vec3(0, 0, PLANE_HALF_WIDTH),
                       vec3(PLANE_HALF_WIDTH, 0, 0));
        break;
    case SCREE_FORM_CYLINDER: {
        const scree_vec3 outline[4] = {
            {0, -core.y, 0}, {core.x, -core.y, 0}, {core.x, core.y, 0}, {0, core.y, 0}};
        draw_lathed(c, outline, 4);
        break;
    }
    case SCREE_FORM_HULL:
        draw_hull(c, form->hull);
        break;
    case SCREE_FORM_COMPOUND:
        for (uint32_t i = 0; i < form->compound->count; i++) {
            c->transform = form->compound->pieces[i].transform;
            draw_form(c, &form->compound->pieces[i].form);
        }
        break;
    case SCREE_FORM_MESH:
        for (uint32_t i = 0; i < form->mesh->triangle_count; i++) {
            draw_mesh_triangle(c, &form->mesh->source, &form->mesh->triangles[i]);
        }
        break;
    }
}

size_t scree_form_read_triangles(const scree_form *form, scree_vec3 *out, size_t capacity)
{
    canvas c = {.capacity = capacity, .transform = transform_identity()};
    c.out = out;
    draw_form(&c, form);
    return c.count;
}
