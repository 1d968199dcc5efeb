/* Box3D as a benchmark engine: its default solver, on its own threads. */
#include "engines/engine.h"

#include <box3d/box3d.h>

#include <math.h>
#include <stdlib.h>

enum {
    SUBSTEPS = 4,       /* as in its own benchmarks */
    CYLINDER_SIDES = 16 /* it has no round cylinder */
};

/* What a shape needs besides its description. */
typedef struct built_shape {
    b3BoxHull box;
    b3HullData *hull;
    b3MeshData *mesh;
} built_shape;

typedef struct adapter {
    const bench_scene *scene;
    int threads;
    b3WorldId world;
    built_shape *shapes;
    b3BodyId *bodies;
} adapter;

static b3Vec3 to_vector(scree_vec3 v)
{
    return (b3Vec3){v.x, v.y, v.z};
}

static b3Pos to_position(scree_point p)
{
    return (b3Pos){(float)p.x, (float)p.y, (float)p.z};
}

static scree_vec3 from_vector(b3Vec3 v)
{
    return (scree_vec3){v.x, v.y, v.z};
}

/* A prism of the cylinder's volume. */
static b3HullData *create_prism(const scene_shape *shape)
{
    const float angle = 2 * (float)M_PI / CYLINDER_SIDES;
    return b3CreateCylinder(2 * shape->half_height, shape->radius * sqrtf(angle / sinf(angle)),
                            -shape->half_height, CYLINDER_SIDES);
}

static b3MeshData *create_mesh(const scene_shape *shape, b3Vec3 *points)
{
    const b3MeshDef def = {.vertices = points,
                           .indices = (int32_t *)shape->indices,
                           .vertexCount = (int)shape->point_count,
                           .triangleCount = (int)shape->triangle_count,
                           .identifyEdges = true};
    return b3CreateMesh(&def, NULL, 0);
}

/* False if Box3D refuses it. */
static bool build_shape(built_shape *built, const scene_shape *shape)
{
    b3Vec3 *points = allocate(shape->point_count, sizeof *points);
    for (size_t i = 0; i < shape->point_count; i++) {
        points[i] = to_vector(shape->points[i]);
    }
    bool accepted = true;
    if (shape->kind == SHAPE_BOX) {
        const scree_vec3 half = shape->half_extents;
        built->box = b3MakeBoxHull(half.x, half.y, half.z);
    } else if (shape->kind == SHAPE_CYLINDER || shape->kind == SHAPE_HULL) {
        const int count = (int)shape->point_count;
        built->hull =
            shape->kind == SHAPE_HULL ? b3CreateHull(points, count, count) : create_prism(shape);
        accepted = built->hull != NULL;
    } else if (shape->kind == SHAPE_MESH) {
        built->mesh = create_mesh(shape, points);
        accepted = built->mesh != NULL;
    }
    free(points);
    return accepted;
}

static void attach_shape(const adapter *self, b3BodyId id, const scene_body *body)
{
    const scene_shape *shape = &self->scene->shapes[body->shape];
    const built_shape *built = &self->shapes[body->shape];
    b3ShapeDef def = b3DefaultShapeDef();
    def.density = SCENE_DENSITY;
    def.baseMaterial.friction = self->scene->friction;
    def.baseMaterial.restitution = self->scene->restitution;
    def.filter.categoryBits = 1;
    if (self->scene->debris && body_is_dynamic(body)) {
        def.filter.categoryBits = 2;
        def.filter.maskBits = 1;
    }
    switch (shape->kind) {
    case SHAPE_SPHERE:
        b3CreateSphereShape(id, &def, &(b3Sphere){{0, 0, 0}, shape->radius});
        break;
    case SHAPE_BOX:
        b3CreateHullShape(id, &def, &built->box.base);
        break;
    case SHAPE_CAPSULE:
        b3CreateCapsuleShape(
            id, &def,
            &(b3Capsule){{0, -shape->half_height, 0}, {0, shape->half_height, 0}, shape->radius});
        break;
    case SHAPE_CLUMP:
        for (size_t i = 0; i < shape->point_count; i++) {
            b3CreateSphereShape(id, &def, &(b3Sphere){to_vector(shape->points[i]), shape->radius});
        }
        break;
    case SHAPE_CYLINDER:
    case SHAPE_HULL:
        b3CreateHullShape(id, &def, built->hull);
        break;
    case SHAPE_MESH:
        b3CreateMeshShape(id, &def, built->mesh, (b3Vec3){1, 1, 1});
        break;
    }
}

static void create_body(adapter *self, size_t index)
{
    const scene_body *body = &self->scene->bodies[index];
    const scree_quat q = body->rotation;
    const bool planar = self->scene->planar;
    b3BodyDef def = b3DefaultBodyDef();
    def.type = body_is_static(body) ? b3_staticBody : b3_dynamicBody;
    if (body->role == ROLE_DRUM) {
        def.type = b3_kinematicBody;
        def.angularVelocity.z = self->scene->drum_spin;
    }
    def.position = to_position(body->position);
    def.rotation = b3NormalizeQuat((b3Quat){{q.x, q.y, q.z}, q.w});
    def.linearVelocity = to_vector(body->velocity);
    def.motionLocks = (b3MotionLocks){.linearZ = planar, .angularX = planar, .angularY = planar};
    self->bodies[index] = b3CreateBody(self->world, &def);
    attach_shape(self, self->bodies[index], body);
}

static void join(const adapter *self, scene_joint joint, b3JointDef *def)
{
    /* Its hinges turn about Z. */
    const b3Quat z_to_x = {{0, (float)M_SQRT1_2, 0}, (float)M_SQRT1_2};
    const b3Vec3 arm = to_vector(scene_joint_arm(self->scene, joint));
    def->bodyIdA = self->bodies[joint.a];
    def->bodyIdB = self->bodies[joint.b];
    def->localFrameA = (b3Transform){arm, z_to_x};
    def->localFrameB = (b3Transform){b3Neg(arm), z_to_x};
    def->collideConnected = joint.hinge_limit == 0;
}

static void create_joint(const adapter *self, scene_joint joint)
{
    if (joint.hinge_limit > 0) {
        b3RevoluteJointDef hinge = b3DefaultRevoluteJointDef();
        join(self, joint, &hinge.base);
        hinge.enableLimit = true;
        hinge.lowerAngle = -joint.hinge_limit;
        hinge.upperAngle = joint.hinge_limit;
        b3CreateRevoluteJoint(self->world, &hinge);
    } else {
        b3SphericalJointDef ball = b3DefaultSphericalJointDef();
        join(self, joint, &ball.base);
        b3CreateSphericalJoint(self->world, &ball);
    }
}

static void *create(const bench_scene *scene, int threads, double *insert_ms)
{
    b3WorldDef def = b3DefaultWorldDef();
    def.gravity = (b3Vec3){0, -scene->gravity, 0};
    def.restitutionThreshold = scene->restitution_threshold;
    def.enableSleep = scene->sleeping;
    def.workerCount = (uint32_t)threads;

    adapter *self = allocate(1, sizeof *self);
    *self = (adapter){scene, threads, b3CreateWorld(&def),
                      allocate(scene->shape_count, sizeof *self->shapes),
                      allocate(scene->body_count, sizeof *self->bodies)};
    size_t most_parts = 1;
    for (size_t i = 0; i < scene->shape_count; i++) {
        const scene_shape *shape = &scene->shapes[i];
        if (!build_shape(&self->shapes[i], shape)) {
            die("Box3D refuses shape %zu", i);
        }
        if (shape->kind == SHAPE_CLUMP && shape->point_count > most_parts) {
            most_parts = shape->point_count;
        }
    }
    if (scene->body_count * most_parts > B3_MAX_SHAPES) {
        die("Box3D cannot hold the shapes of %zu bodies", scene->body_count);
    }
    const double start = now_ms();
    for (size_t i = 0; i < scene->body_count; i++) {
        create_body(self, i);
    }
    *insert_ms = now_ms() - start;
    for (size_t i = 0; i < scene->joint_count; i++) {
        create_joint(self, scene->joints[i]);
    }
    return self;
}

static void destroy(void *world)
{
    adapter *self = world;
    b3DestroyWorld(self->world);
    for (size_t i = 0; i < self->scene->shape_count; i++) {
        if (self->shapes[i].hull) {
            b3DestroyHull(self->shapes[i].hull);
        }
        if (self->shapes[i].mesh) {
            b3DestroyMesh(self->shapes[i].mesh);
        }
    }
    free(self->shapes);
    free(self->bodies);
    free(self);
}

static void step(void *world)
{
    b3World_Step(((adapter *)world)->world, SCENE_DT, SUBSTEPS);
}

static void read_states(void *world, body_state *states)
{
    const adapter *self = world;
    for (size_t i = 0; i < self->scene->body_count; i++) {
        const b3BodyId body = self->bodies[i];
        const b3Pos p = b3Body_GetPosition(body);
        const b3Quat q = b3Body_GetRotation(body);
        states[i] = (body_state){{p.x, p.y, p.z},
                                 {q.v.x, q.v.y, q.v.z, q.s},
                                 from_vector(b3Body_GetLinearVelocity(body)),
                                 from_vector(b3Body_GetAngularVelocity(body))};
    }
}

static size_t count_awake(void *world)
{
    return (size_t)b3World_GetAwakeBodyCount(((adapter *)world)->world);
}

static void teleport(void *world, size_t body, scree_point position)
{
    const b3BodyId id = ((adapter *)world)->bodies[body];
    b3Body_SetTransform(id, to_position(position), b3Body_GetRotation(id));
}

static void replace(void *world, const size_t *bodies, size_t count)
{
    adapter *self = world;
    for (size_t i = 0; i < count; i++) {
        b3DestroyBody(self->bodies[bodies[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        create_body(self, bodies[i]);
    }
}

static void cast_rays(void *world, const scree_ray *rays, size_t count, float *fractions)
{
    const adapter *self = world;
    const b3QueryFilter filter = b3DefaultQueryFilter();
#pragma omp parallel for schedule(static) num_threads(self->threads)
    for (size_t i = 0; i < count; i++) {
        const b3RayResult ray = b3World_CastRayClosest(self->world, to_position(rays[i].origin),
                                                       to_vector(rays[i].translation), filter);
        fractions[i] = ray.hit ? ray.fraction : 1;
    }
}

const bench_engine box3d_engine = {create,      destroy,  step,    read_states,
                                   count_awake, teleport, replace, cast_rays};
