#include "support/viewer/painter.h"

#include "support/basics.h"
#include "support/census.h"
#include "support/viewer/shaders.h"

#include <stdlib.h>

enum { OPAQUE = 255, GLASS_ALPHA = 36, AWAKE_COLOUR = 0xF2A541, ASLEEP_COLOUR = 0x24507A };

typedef struct vertex {
    scree_vec3 corner, normal;
} vertex;

typedef struct instance {
    scree_vec3 place; /* from the eye */
    float scale;
    scree_quat turn;
    uint8_t colour[4];
} instance;

/* Vertices on the GPU, and the instances of them that wait to be drawn. */
typedef struct model {
    GLuint array;
    GLsizei vertex_count;
    shader kind;
    instance *instances;
    size_t instance_count, instance_capacity;
} model;

struct painter {
    GLuint programs[SHADER_COUNT];
    GLuint instance_buffer;
    viewpoint view;
    float aspect;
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

static void place_model(const painter *brush, model *target, scree_pose pose, float scale,
                        uint64_t colour, uint8_t alpha)
{
    target->instances = reserve(target->instances, &target->instance_capacity,
                                target->instance_count + 1, sizeof(instance));
    target->instances[target->instance_count++] =
        (instance){subtract(to_vec3(pose.position), brush->view.eye),
                   scale,
                   pose.rotation,
                   {(uint8_t)(colour >> 16), (uint8_t)(colour >> 8), (uint8_t)colour, alpha}};
}

static void draw_model(const painter *brush, model *target)
{
    static const GLenum primitives[SHADER_COUNT] = {GL_TRIANGLES, GL_TRIANGLE_STRIP, GL_LINES};
    if (target->instance_count > 0) {
        shader_use(brush->programs[target->kind], &brush->view, brush->aspect);
        glBindVertexArray(target->array);
        glBindBuffer(GL_ARRAY_BUFFER, brush->instance_buffer);
        glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(target->instance_count * sizeof(instance)),
                     target->instances, GL_STREAM_DRAW);
        glDrawArraysInstanced(primitives[target->kind], 0, target->vertex_count,
                              (GLsizei)target->instance_count);
        target->instance_count = 0;
    }
}

painter *painter_create(void)
{
    static const vertex line[] = {{.corner = {0, -1, 0}}, {.corner = {0, 1, 0}}};
    painter *brush = allocate(1, sizeof *brush);
    for (shader kind = 0; kind < SHADER_COUNT; kind++) {
        brush->programs[kind] = shader_build(kind);
    }
    glGenBuffers(1, &brush->instance_buffer);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    brush->line = upload(brush, SHADER_LINE, line, COUNT_OF(line));
    return brush;
}

void painter_destroy(painter *brush)
{
    for (size_t i = 0; i < brush->model_count; i++) {
        free(brush->models[i].instances);
    }
    free(brush->models);
    free(brush->line.instances);
    census_free(&brush->all);
    free(brush);
}

/* ---- A frame --------------------------------------------------------------------------------- */

void painter_begin(painter *brush, viewpoint view, int width, int height)
{
    brush->view = view;
    brush->aspect = (float)width / (float)(height > 0 ? height : 1);
    scree_vec3 sky = colour_to_light(SKY);
    glViewport(0, 0, width, height);
    glClearColor(sqrtf(sky.x), sqrtf(sky.y), sqrtf(sky.z), 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

/* Three times the mean, so that one bullet does not turn all else blue. */
static float red_speed(const census *all, float view_distance)
{
    double sum = 0;
    for (size_t i = 0; i < all->count; i++) {
        sum += length(all->defs[i].linear_velocity);
    }
    return fmaxf(3 * (float)sum / (float)all->count, 1e-3F * view_distance);
}

static void draw_layer(painter *brush, const scree_world *world, bool glass, colouring colours,
                       float top_speed)
{
    const census *all = &brush->all;
    for (size_t i = 0; i < all->count; i++) {
        const scree_body_def *def = &all->defs[i];
        if (def->sensor || (def->category == CATEGORY_GLASS) != glass) {
            continue;
        }
        uint64_t colour = def->user_data;
        if (def->type == SCREE_DYNAMIC && colours == COLOUR_SPEED) {
            colour = palette(length(def->linear_velocity) / top_speed);
        } else if (def->type == SCREE_DYNAMIC && colours == COLOUR_SLEEP) {
            colour = scree_body_is_awake(world, all->bodies[i]) ? AWAKE_COLOUR : ASLEEP_COLOUR;
        }
        size_t shape = all->shape_indices[i];
        float radius = all->shapes[shape].ball_radius;
        place_model(brush, &brush->models[shape], (scree_pose){def->position, def->rotation},
                    def->scale * (radius > 0 ? radius : 1), colour, glass ? GLASS_ALPHA : OPAQUE);
    }
    for (size_t i = 0; i < brush->model_count; i++) {
        draw_model(brush, &brush->models[i]);
    }
}

float painter_draw_bodies(painter *brush, const scree_world *world, colouring colours)
{
    census *all = &brush->all;
    census_take(all, world);
    brush->models = reserve(brush->models, &brush->model_capacity, all->shape_count, sizeof(model));
    for (; brush->model_count < all->shape_count; brush->model_count++) {
        brush->models[brush->model_count] = model_of(brush, &all->shapes[brush->model_count]);
    }

    float top_speed = red_speed(all, brush->view.distance);
    glEnable(GL_DEPTH_TEST);
    draw_layer(brush, world, false, colours, top_speed);
    glEnable(GL_BLEND);
    glDepthMask(GL_FALSE);
    draw_layer(brush, world, true, colours, top_speed);
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
    glDisable(GL_DEPTH_TEST);
    return top_speed;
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
        scree_vec3 upwards = scaled(contact->normal, contact->normal.y < 0 ? -1 : 1);
        place_model(brush, &brush->line,
                    (scree_pose){contact->point, turn_between(Y_AXIS, upwards)},
                    0.004F * brush->view.distance,
                    palette(length(contact->force) / (float)(3 * mean_force)), OPAQUE);
    }
    draw_model(brush, &brush->line);
    free(contacts);
}
