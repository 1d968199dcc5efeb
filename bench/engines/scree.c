/* Scree as a benchmark engine, through its public API alone. */
#include "engines/engine.h"

#include <stdlib.h>

/* Rays a bulk call: enough for every thread, and few enough that their hits stay in cache. */
enum { RAY_BATCH = 16384 };

typedef struct adapter {
    const bench_scene *scene;
    scree_world *world;
    scree_shape *shapes;
    scree_body *bodies;
} adapter;

void require_success(void)
{
    const scree_error error = scree_last_error();
    if (error.status != SCREE_OK) {
        die("%s", error.message);
    }
}

scree_world *scree_engine_world(void *world)
{
    return ((adapter *)world)->world;
}

static scree_shape create_clump(scree_world *world, const scene_shape *shape)
{
    const scree_shape ball = scree_shape_create_sphere(world, shape->radius);
    scree_compound_part *parts = allocate(shape->point_count, sizeof *parts);
    for (size_t i = 0; i < shape->point_count; i++) {
        const scree_vec3 p = shape->points[i];
        parts[i] = (scree_compound_part){ball, {{p.x, p.y, p.z}, {0, 0, 0, 1}}};
    }
    const scree_shape clump = scree_shape_create_compound(world, parts, shape->point_count);
    free(parts);
    return clump;
}

static scree_shape create_shape(scree_world *world, const scene_shape *shape)
{
    switch (shape->kind) {
    case SHAPE_SPHERE:
        return scree_shape_create_sphere(world, shape->radius);
    case SHAPE_BOX:
        return scree_shape_create_box(world, shape->half_extents);
    case SHAPE_CAPSULE:
        return scree_shape_create_capsule(world, shape->radius, shape->half_height);
    case SHAPE_CYLINDER:
        return scree_shape_create_cylinder(world, shape->radius, shape->half_height);
    case SHAPE_CLUMP:
        return create_clump(world, shape);
    case SHAPE_HULL:
        return scree_shape_create_hull(world, shape->points, shape->point_count);
    case SHAPE_MESH:
        break;
    }
    return scree_shape_create_mesh(world, shape->points, shape->point_count, shape->indices,
                                   shape->triangle_count);
}

static scree_body_def define_body(const adapter *self, size_t index)
{
    const scene_body *body = &self->scene->bodies[index];
    scree_body_def def = scree_body_def_default();
    def.type = body_is_static(body) ? SCREE_STATIC : SCREE_DYNAMIC;
    if (body->role == ROLE_DRUM) {
        def.type = SCREE_KINEMATIC;
        def.angular_velocity.z = self->scene->drum_spin;
    }
    if (self->scene->debris && body_is_dynamic(body)) {
        def.category = 2;
        def.mask = 1;
    }
    def.shape = self->shapes[body->shape];
    def.position = body->position;
    def.rotation = body->rotation;
    def.linear_velocity = body->velocity;
    def.material.density = SCENE_DENSITY;
    def.material.friction = self->scene->friction;
    def.material.restitution = self->scene->restitution;
    return def;
}

static double insert_bodies(adapter *self)
{
    const size_t count = self->scene->body_count;
    scree_body_def *defs = allocate(count, sizeof *defs);
    for (size_t i = 0; i < count; i++) {
        defs[i] = define_body(self, i);
    }
    self->bodies = allocate(count, sizeof *self->bodies);
    const double start = now_ms();
    scree_bodies_create(self->world, defs, count, self->bodies);
    const double elapsed = now_ms() - start;
    require_success();
    free(defs);
    return elapsed;
}

static void insert_joint(adapter *self, scene_joint joint)
{
    const scree_vec3 arm = scene_joint_arm(self->scene, joint);
    scree_joint_def def = scree_joint_def_default();
    const bool hinge = joint.hinge_limit > 0;
    def.type = hinge ? SCREE_JOINT_HINGE : SCREE_JOINT_BALL;
    def.limit = (scree_joint_limit){hinge, -joint.hinge_limit, joint.hinge_limit};
    def.a = self->bodies[joint.a];
    def.b = self->bodies[joint.b];
    def.frame_a.position = (scree_point){arm.x, arm.y, arm.z};
    def.frame_b.position = (scree_point){-arm.x, -arm.y, -arm.z};
    def.collide_connected = !hinge;
    scree_joint_create(self->world, &def);
    require_success();
}

scree_world_def scree_engine_def(const bench_scene *scene, int threads)
{
    scree_world_def def = scree_world_def_default();
    def.gravity = (scree_vec3){0, -scene->gravity, 0};
    def.restitution_threshold = scene->restitution_threshold;
    def.sleeping = scene->sleeping;
    def.planar = scene->planar;
    def.runtime.threads = threads;
    return def;
}

/* Returns the time that inserting the bodies took. */
static double populate(adapter *self)
{
    const bench_scene *scene = self->scene;
    self->shapes = allocate(scene->shape_count, sizeof *self->shapes);
    for (size_t i = 0; i < scene->shape_count; i++) {
        self->shapes[i] = create_shape(self->world, &scene->shapes[i]);
        require_success();
    }
    const double insert_ms = insert_bodies(self);
    for (size_t i = 0; i < scene->joint_count; i++) {
        insert_joint(self, scene->joints[i]);
    }
    return insert_ms;
}

void scree_engine_populate(scree_world *world, const bench_scene *scene)
{
    adapter self = {.scene = scene, .world = world};
    populate(&self);
    free(self.shapes);
    free(self.bodies);
}

static void *create(const bench_scene *scene, int threads, double *insert_ms)
{
    const scree_world_def def = scree_engine_def(scene, threads);
    adapter *self = allocate(1, sizeof *self);
    self->scene = scene;
    self->world = scree_world_create(&def);
    require_success();
    *insert_ms = populate(self);
    return self;
}

static void destroy(void *world)
{
    adapter *self = world;
    scree_world_destroy(self->world);
    free(self->shapes);
    free(self->bodies);
    free(self);
}

static void step(void *world)
{
    scree_world_step(scree_engine_world(world), SCENE_DT);
    require_success();
}

static void read_states(void *world, body_state *states)
{
    const adapter *self = world;
    for (size_t i = 0; i < self->scene->body_count; i++) {
        const scree_body body = self->bodies[i];
        const scree_pose pose = scree_body_pose(self->world, body);
        require_success();
        states[i] = (body_state){pose.position, pose.rotation,
                                 scree_body_linear_velocity(self->world, body),
                                 scree_body_angular_velocity(self->world, body)};
    }
}

static size_t count_awake(void *world)
{
    return scree_world_stats(scree_engine_world(world)).awake_count;
}

static void teleport(void *world, size_t body, scree_point position)
{
    const adapter *self = world;
    const scree_pose pose = {position, self->scene->bodies[body].rotation};
    scree_body_set_pose(self->world, self->bodies[body], pose);
    require_success();
}

static void replace(void *world, const size_t *bodies, size_t count)
{
    adapter *self = world;
    scree_body *handles = allocate(count, sizeof *handles);
    scree_body_def *defs = allocate(count, sizeof *defs);
    for (size_t i = 0; i < count; i++) {
        handles[i] = self->bodies[bodies[i]];
        defs[i] = define_body(self, bodies[i]);
    }
    scree_bodies_destroy(self->world, handles, count);
    require_success();
    scree_bodies_create(self->world, defs, count, handles);
    require_success();
    for (size_t i = 0; i < count; i++) {
        self->bodies[bodies[i]] = handles[i];
    }
    free(defs);
    free(handles);
}

static void cast_rays(void *world, const scree_ray *rays, size_t count, float *fractions)
{
    scree_hit *hits = allocate(RAY_BATCH, sizeof *hits);
    for (size_t first = 0; first < count; first += RAY_BATCH) {
        const size_t batch = count - first < RAY_BATCH ? count - first : RAY_BATCH;
        scree_cast_rays(scree_engine_world(world), rays + first, batch, NULL, hits);
        require_success();
        for (size_t i = 0; i < batch; i++) {
            fractions[first + i] = hits[i].body.id ? hits[i].fraction : 1;
        }
    }
    free(hits);
}

const bench_engine scree_engine = {create,      destroy,  step,    read_states,
                                   count_awake, teleport, replace, cast_rays};
