#include "support/viewer/painter.h"

#include "support/basics.h"
#include "support/census.h"
#include "support/viewer/shaders.h"

#include <stdlib.h>

enum { OPAQUE = 255, GLASS_ALPHA = 36 };

/* In the order of drawing. The ground has a grid, and only solids cast shadows. */
typedef enum layer { LAYER_SOLID, LAYER_GROUND, LAYER_GLASS, LAYER_COUNT } layer;

typedef struct vertex {
    scree_vec3 corner, normal;
} vertex;

typedef struct instance {
    scree_vec3 place; /* from the eye */
    float scale;
    scree_quat turn;
    uint8_t colour[4];
} instance;

typedef struct crowd {
    instance *items;
    size_t count, capacity;
} crowd;

/* Vertices on the GPU, and the instances of them that wait to be drawn. */
typedef struct model {
    GLuint array;
    GLsizei vertex_count;
    shader kind;
    crowd layers[LAYER_COUNT];
} model;

struct painter {
    GLuint programs[2][SHADER_COUNT]; /* for the eye, and for the sun */
    GLuint instance_buffer, shadow_texture, shadow_frame;
    viewpoint view;
    int width, height;
    census all;
    model *models; /* one for each of the census' shapes */
    size_t model_count, model_capacity;
    model line;
};

/* ---- Models ---------------------------------------------------------------------------------- */

static void bind_attribute(GLuint location, GLint size, GLenum type, size_t offset)
{
    bool instanced = location >= ATTRIBUTE_PLACE;
    glEnableVertexAttribArray(location);
    glVertexAttribDivisor(location, instanced);
    glVertexAttribPointer(location, size, type, type == GL_UNSIGNED_BYTE,
                          instanced ? sizeof(instance) : sizeof(vertex),
                          (const void *)offset); /* NOLINT(performance-no-int-to-ptr): GL's way */
}

static model upload(const painter *brush, shader kind, const vertex *vertices, size_t count)
{
    model made = {.vertex_count = (GLsizei)count, .kind = kind};
    GLuint buffer = 0;
    glGenVertexArrays(1, &made.array);
    glBindVertexArray(made.array);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *vertices), vertices, GL_STATIC_DRAW);
    bind_attribute(ATTRIBUTE_CORNER, 3, GL_FLOAT, offsetof(vertex, corner));
    bind_attribute(ATTRIBUTE_NORMAL, 3, GL_FLOAT, offsetof(vertex, normal));
    glBindBuffer(GL_ARRAY_BUFFER, brush->instance_buffer);
    bind_attribute(ATTRIBUTE_PLACE, 4, GL_FLOAT, offsetof(instance, place));
    bind_attribute(ATTRIBUTE_TURN, 4, GL_FLOAT, offsetof(instance, turn));
    bind_attribute(ATTRIBUTE_COLOUR, 4, GL_UNSIGNED_BYTE, offsetof(instance, colour));
    return made;
}

static model model_of(const painter *brush, const census_shape *shape)
{
    static const vertex square[] = {{.corner = {-1, -1, 0}},
                                    {.corner = {1, -1, 0}},
                                    {.corner = {-1, 1, 0}},
                                    {.corner = {1, 1, 0}}};
    if (shape->ball_radius > 0) {
        return upload(brush, SHADER_BALL, square, COUNT_OF(square));
    }
    vertex *vertices = allocate(shape->corner_count, sizeof *vertices);
    for (size_t i = 0; i < shape->corner_count; i++) {
        const scree_vec3 *triangle = &shape->corners[i - i % 3];
        scree_vec3 normal =
            cross(subtract(triangle[1], triangle[0]), subtract(triangle[2], triangle[0]));
        vertices[i] = (vertex){shape->corners[i], unit(normal)};
    }
    model made = upload(brush, SHADER_SOLID, vertices, shape->corner_count);
    free(vertices);
    return made;
}

static void place_model(const painter *brush, crowd *target, scree_pose pose, float scale,
                        uint32_t colour, uint8_t alpha)
{
    target->items = reserve(target->items, &target->capacity, target->count + 1, sizeof(instance));
    target->items[target->count++] =
        (instance){subtract(to_vec3(pose.position), brush->view.eye),
                   scale,
                   pose.rotation,
                   {(uint8_t)(colour >> 16), (uint8_t)(colour >> 8), (uint8_t)colour, alpha}};
}

static void draw_model(const painter *brush, const model *target, layer which, bool for_sun)
{
    static const GLenum primitives[SHADER_COUNT] = {GL_TRIANGLES, GL_TRIANGLE_STRIP, GL_LINES};
    const crowd *instances = &target->layers[which];
    if (instances->count > 0) {
        shader_use(brush->programs[for_sun][target->kind], &brush->view,
                   (float)brush->width / (float)brush->height, which == LAYER_GROUND);
        glBindVertexArray(target->array);
        glBindBuffer(GL_ARRAY_BUFFER, brush->instance_buffer);
        glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(instances->count * sizeof(instance)),
                     instances->items, GL_STREAM_DRAW);
        glDrawArraysInstanced(primitives[target->kind], 0, target->vertex_count,
                              (GLsizei)instances->count);
    }
}

/* Reading the texture compares depths, and blends four of the answers. */
static void make_shadow_map(painter *brush)
{
    glGenTextures(1, &brush->shadow_texture);
    glBindTexture(GL_TEXTURE_2D, brush->shadow_texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, SHADOW_PIXELS, SHADOW_PIXELS, 0,
                 GL_DEPTH_COMPONENT, GL_FLOAT, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glGenFramebuffers(1, &brush->shadow_frame);
    glBindFramebuffer(GL_FRAMEBUFFER, brush->shadow_frame);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, brush->shadow_texture, 0);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

painter *painter_create(void)
{
    static const vertex line[] = {{.corner = {0, -1, 0}}, {.corner = {0, 1, 0}}};
    painter *brush = allocate(1, sizeof *brush);
    for (shader kind = 0; kind < SHADER_COUNT; kind++) {
        brush->programs[false][kind] = shader_build(kind, false);
        brush->programs[true][kind] = shader_build(kind, true);
    }
    make_shadow_map(brush);
    glGenBuffers(1, &brush->instance_buffer);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    brush->line = upload(brush, SHADER_LINE, line, COUNT_OF(line));
    return brush;
}

void painter_destroy(painter *brush)
{
    for (size_t i = 0; i < brush->model_count; i++) {
        for (layer which = 0; which < LAYER_COUNT; which++) {
            free(brush->models[i].layers[which].items);
        }
    }
    free(brush->models);
    free(brush->line.layers[LAYER_SOLID].items);
    census_free(&brush->all);
    free(brush);
}

/* ---- A frame --------------------------------------------------------------------------------- */

void painter_begin(painter *brush, viewpoint view, int width, int height)
{
    brush->view = view;
    brush->width = width;
    brush->height = height > 0 ? height : 1;
    scree_vec3 sky = colour_to_light(SKY);
    glViewport(0, 0, width, height);
    glClearColor(sqrtf(sky.x), sqrtf(sky.y), sqrtf(sky.z), 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

static void place_bodies(painter *brush, const uint32_t *tints)
{
    const census *all = &brush->all;
    brush->models = reserve(brush->models, &brush->model_capacity, all->shape_count, sizeof(model));
    for (; brush->model_count < all->shape_count; brush->model_count++) {
        brush->models[brush->model_count] = model_of(brush, &all->shapes[brush->model_count]);
    }
    for (size_t i = 0; i < brush->model_count * LAYER_COUNT; i++) {
        brush->models[i / LAYER_COUNT].layers[i % LAYER_COUNT].count = 0;
    }
    for (size_t i = 0; i < all->count; i++) {
        const scree_body_def *def = &all->defs[i];
        layer which = def->category == CATEGORY_GLASS ? LAYER_GLASS : LAYER_SOLID;
        which = def->category == CATEGORY_GROUND ? LAYER_GROUND : which;
        size_t shape = all->shape_indices[i];
        float radius = all->shapes[shape].ball_radius;
        if (!def->sensor) {
            place_model(brush, &brush->models[shape].layers[which],
                        (scree_pose){def->position, def->rotation},
                        def->scale * (radius > 0 ? radius : 1), tints[i],
                        which == LAYER_GLASS ? GLASS_ALPHA : OPAQUE);
        }
    }
}

static void draw_layer(const painter *brush, layer which, bool for_sun)
{
    for (size_t i = 0; i < brush->model_count; i++) {
        draw_model(brush, &brush->models[i], which, for_sun);
    }
}

/* What is nearer to the sun than the map reaches is pressed against its front, and still casts. */
static void draw_shadows(const painter *brush)
{
    glBindTexture(GL_TEXTURE_2D, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, brush->shadow_frame);
    glViewport(0, 0, SHADOW_PIXELS, SHADOW_PIXELS);
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_CLAMP);
    draw_layer(brush, LAYER_SOLID, true);
    glDisable(GL_DEPTH_CLAMP);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glViewport(0, 0, brush->width, brush->height);
    glBindTexture(GL_TEXTURE_2D, brush->shadow_texture);
}

float painter_draw_bodies(painter *brush, const scree_world *world, colouring colours)
{
    census_take(&brush->all, world);
    uint32_t *tints = allocate(brush->all.count, sizeof *tints);
    float red = tint_bodies(&brush->all, world, colours, 1e-3F * brush->view.distance, tints);
    place_bodies(brush, tints);
    free(tints);

    glEnable(GL_DEPTH_TEST);
    draw_shadows(brush);
    glEnable(GL_SAMPLE_ALPHA_TO_COVERAGE);
    draw_layer(brush, LAYER_SOLID, false);
    glDisable(GL_SAMPLE_ALPHA_TO_COVERAGE);
    draw_layer(brush, LAYER_GROUND, false);
    glEnable(GL_BLEND);
    glDepthMask(GL_FALSE);
    draw_layer(brush, LAYER_GLASS, false);
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
    glDisable(GL_DEPTH_TEST);
    return red;
}

static void place_line(painter *brush, scree_point middle, scree_vec3 half, uint32_t colour)
{
    scree_vec3 upwards = scaled(unit(half), half.y < 0 ? -1 : 1);
    place_model(brush, &brush->line.layers[LAYER_SOLID],
                (scree_pose){middle, turn_between(Y_AXIS, upwards)}, length(half), colour, OPAQUE);
}

static void draw_lines(painter *brush)
{
    draw_model(brush, &brush->line, LAYER_SOLID, false);
    brush->line.layers[LAYER_SOLID].count = 0;
}

void painter_draw_line(painter *brush, scree_vec3 from, scree_vec3 to, uint32_t colour)
{
    place_line(brush, to_point(mix(from, to, 0.5F)), scaled(subtract(to, from), 0.5F), colour);
    draw_lines(brush);
}

void painter_draw_contacts(painter *brush, const scree_world *world)
{
    size_t count = scree_world_read_contacts(world, NULL, 0);
    scree_contact *contacts = allocate(count, sizeof *contacts);
    scree_world_read_contacts(world, contacts, count);
    double mean_force = 0;
    for (size_t i = 0; i < count; i++) {
        mean_force += length(contacts[i].force) / (double)count;
    }
    for (const scree_contact *contact = contacts; contact < contacts + count; contact++) {
        place_line(brush, contact->point, scaled(contact->normal, 0.004F * brush->view.distance),
                   palette(length(contact->force) / (float)(3 * mean_force)));
    }
    draw_lines(brush);
    free(contacts);
}
