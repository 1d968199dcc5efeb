// Bullet as a benchmark engine: its default broadphase and solver, on one thread.
#include "engines/engine.h"

#include <LinearMath/btConvexHullComputer.h>
#include <btBulletDynamicsCommon.h>

#include <cmath>
#include <memory>
#include <vector>

namespace
{

// Bullet adds its margin outside a hull, and the default 40 mm would make every rock larger.
constexpr btScalar hull_margin = 0.005F; // m
// As in the other engines; Bullet's own is 2 s.
constexpr btScalar time_to_sleep = 0.5F; // s

struct Shape {
    std::unique_ptr<btTriangleMesh> triangles;
    std::unique_ptr<btCollisionShape> collider;
    btScalar volume = 0;
    std::unique_ptr<btCollisionShape> part = nullptr; // of a clump
};

// The dynamics world comes last, so that it is destroyed while its bodies still exist.
struct World {
    const bench_scene &description;
    std::vector<Shape> shapes;
    std::vector<std::unique_ptr<btRigidBody>> bodies;
    std::vector<std::unique_ptr<btTypedConstraint>> joints;
    std::vector<btRigidBody *> drums;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld dynamics{&dispatcher, &broadphase, &solver, &configuration};

    explicit World(const bench_scene &described) : description(described)
    {
    }
};

World &unwrap(void *world)
{
    return *static_cast<World *>(world);
}

btVector3 to_bullet(scree_vec3 v)
{
    return {v.x, v.y, v.z};
}

btVector3 to_bullet(scree_point p)
{
    return {static_cast<btScalar>(p.x), static_cast<btScalar>(p.y), static_cast<btScalar>(p.z)};
}

scree_vec3 from_bullet(const btVector3 &v)
{
    return {v.x(), v.y(), v.z()};
}

btScalar hull_volume(const scene_shape &shape)
{
    btConvexHullComputer hull;
    hull.compute(&shape.points->x, sizeof(scree_vec3), static_cast<int>(shape.point_count), 0, 0);
    btScalar volume = 0;
    for (int face = 0; face < hull.faces.size(); face++) {
        const btConvexHullComputer::Edge *first = &hull.edges[hull.faces[face]];
        const btVector3 &corner = hull.vertices[first->getSourceVertex()];
        for (const auto *edge = first->getNextEdgeOfFace(); edge != first;
             edge = edge->getNextEdgeOfFace()) {
            volume += corner.triple(hull.vertices[edge->getSourceVertex()],
                                    hull.vertices[edge->getTargetVertex()]);
        }
    }
    return std::abs(volume) / 6;
}

Shape create_hull(const scene_shape &shape)
{
    auto hull = std::make_unique<btConvexHullShape>();
    hull->setMargin(hull_margin);
    for (size_t i = 0; i < shape.point_count; i++) {
        hull->addPoint(to_bullet(shape.points[i]));
    }
    return {nullptr, std::move(hull), hull_volume(shape)};
}

// Where spheres overlap the volume counts twice, as in the other engines.
Shape create_clump(const scene_shape &shape, btScalar ball_volume)
{
    auto ball = std::make_unique<btSphereShape>(shape.radius);
    auto clump = std::make_unique<btCompoundShape>();
    for (size_t i = 0; i < shape.point_count; i++) {
        clump->addChildShape(btTransform(btQuaternion::getIdentity(), to_bullet(shape.points[i])),
                             ball.get());
    }
    return {nullptr, std::move(clump), ball_volume * static_cast<btScalar>(shape.point_count),
            std::move(ball)};
}

Shape create_mesh(const scene_shape &shape)
{
    auto triangles = std::make_unique<btTriangleMesh>();
    for (size_t i = 0; i < shape.triangle_count; i++) {
        const uint32_t *corners = &shape.indices[3 * i];
        triangles->addTriangle(to_bullet(shape.points[corners[0]]),
                               to_bullet(shape.points[corners[1]]),
                               to_bullet(shape.points[corners[2]]));
    }
    auto mesh = std::make_unique<btBvhTriangleMeshShape>(triangles.get(), true);
    return {std::move(triangles), std::move(mesh), 0};
}

Shape create_shape(const scene_shape &shape)
{
    const btScalar disc = SIMD_PI * shape.radius * shape.radius;
    const btScalar ball = disc * shape.radius * 4 / 3;
    const btVector3 half = to_bullet(shape.half_extents);
    switch (shape.kind) {
    case SHAPE_SPHERE:
        return {nullptr, std::make_unique<btSphereShape>(shape.radius), ball};
    case SHAPE_BOX:
        return {nullptr, std::make_unique<btBoxShape>(half), 8 * half.x() * half.y() * half.z()};
    case SHAPE_CAPSULE:
        return {nullptr, std::make_unique<btCapsuleShape>(shape.radius, 2 * shape.half_height),
                ball + disc * 2 * shape.half_height};
    case SHAPE_CYLINDER:
        return {nullptr,
                std::make_unique<btCylinderShape>(
                    btVector3(shape.radius, shape.half_height, shape.radius)),
                disc * 2 * shape.half_height};
    case SHAPE_CLUMP:
        return create_clump(shape, ball);
    case SHAPE_HULL:
        return create_hull(shape);
    case SHAPE_MESH:
        break;
    }
    return create_mesh(shape);
}

void add_body(World &self, size_t index)
{
    const scene_body &body = self.description.bodies[index];
    const Shape &shape = self.shapes[body.shape];
    const bool fixed = !body_is_dynamic(&body);
    const btScalar mass = fixed ? 0 : SCENE_DENSITY * shape.volume;
    btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, shape.collider.get());
    if (!fixed) {
        shape.collider->calculateLocalInertia(mass, info.m_localInertia);
    }
    const scree_quat q = body.rotation;
    info.m_startWorldTransform =
        btTransform(btQuaternion(q.x, q.y, q.z, q.w), to_bullet(body.position));
    // Bullet multiplies the coefficients of a pair.
    info.m_friction = std::sqrt(self.description.friction);
    info.m_restitution = std::sqrt(self.description.restitution);

    auto created = std::make_unique<btRigidBody>(info);
    created->setLinearVelocity(to_bullet(body.velocity));
    if (!fixed && !self.description.sleeping) {
        created->setActivationState(DISABLE_DEACTIVATION);
    }
    if (self.description.planar) {
        created->setLinearFactor(btVector3(1, 1, 0));
        created->setAngularFactor(btVector3(0, 0, 1));
    }
    if (body.role == ROLE_DRUM) {
        created->setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
        created->setActivationState(DISABLE_DEACTIVATION);
        self.drums.push_back(created.get());
    }
    if (self.description.debris && !fixed) {
        self.dynamics.addRigidBody(created.get(), btBroadphaseProxy::DebrisFilter,
                                   btBroadphaseProxy::StaticFilter);
    } else {
        self.dynamics.addRigidBody(created.get());
    }
    self.bodies[index] = std::move(created);
}

void add_joint(World &self, scene_joint joint)
{
    const btVector3 arm = to_bullet(scene_joint_arm(&self.description, joint));
    btRigidBody &a = *self.bodies[joint.a];
    btRigidBody &b = *self.bodies[joint.b];
    if (joint.hinge_limit > 0) {
        const btVector3 axis(1, 0, 0);
        auto hinge = std::make_unique<btHingeConstraint>(a, b, arm, -arm, axis, axis);
        const btScalar start = hinge->getHingeAngle();
        hinge->setLimit(start - joint.hinge_limit, start + joint.hinge_limit);
        self.joints.push_back(std::move(hinge));
    } else {
        self.joints.push_back(std::make_unique<btPoint2PointConstraint>(a, b, arm, -arm));
    }
    self.dynamics.addConstraint(self.joints.back().get(), joint.hinge_limit > 0);
}

void *create(const bench_scene *described, int /*threads*/, double *insert_ms)
{
    gDeactivationTime = time_to_sleep;
    auto *self = new World(*described);
    self->dynamics.setGravity(btVector3(0, -described->gravity, 0));
    self->dynamics.setForceUpdateAllAabbs(false);
    self->dynamics.getSolverInfo().m_restitutionVelocityThreshold =
        described->restitution_threshold;
    for (size_t i = 0; i < described->shape_count; i++) {
        self->shapes.push_back(create_shape(described->shapes[i]));
    }
    const double start = now_ms();
    self->bodies.resize(described->body_count);
    for (size_t i = 0; i < described->body_count; i++) {
        add_body(*self, i);
    }
    *insert_ms = now_ms() - start;
    for (size_t i = 0; i < described->joint_count; i++) {
        add_joint(*self, described->joints[i]);
    }
    return self;
}

// Bullet searches every pair for each body that it removes, so the pairs go first.
void destroy(void *world)
{
    struct : btOverlapCallback {
        bool processOverlap(btBroadphasePair & /*pair*/) override
        {
            return true;
        }
    } remove_all;
    World &self = unwrap(world);
    self.broadphase.getOverlappingPairCache()->processAllOverlappingPairs(&remove_all,
                                                                          &self.dispatcher);
    delete &self;
}

// Bullet works out a kinematic body's velocity from how it has been moved.
void step(void *world)
{
    World &self = unwrap(world);
    const btQuaternion turn(btVector3(0, 0, 1), self.description.drum_spin * SCENE_DT);
    for (btRigidBody *drum : self.drums) {
        drum->getWorldTransform().setRotation(turn * drum->getOrientation());
    }
    self.dynamics.stepSimulation(SCENE_DT, 0);
}

void read_states(void *world, body_state *states)
{
    const World &self = unwrap(world);
    for (size_t i = 0; i < self.bodies.size(); i++) {
        const btRigidBody &body = *self.bodies[i];
        const btVector3 &p = body.getCenterOfMassPosition();
        const btQuaternion q = body.getOrientation();
        states[i] = {{p.x(), p.y(), p.z()},
                     {q.x(), q.y(), q.z(), q.w()},
                     from_bullet(body.getLinearVelocity()),
                     from_bullet(body.getAngularVelocity())};
    }
}

size_t count_awake(void *world)
{
    size_t count = 0;
    for (const auto &body : unwrap(world).bodies) {
        count += !body->isStaticObject() && body->isActive() ? 1U : 0U;
    }
    return count;
}

void teleport(void *world, size_t body, scree_point position)
{
    World &self = unwrap(world);
    self.bodies[body]->getWorldTransform().setOrigin(to_bullet(position));
    self.dynamics.updateSingleAabb(self.bodies[body].get());
}

void replace(void *world, const size_t *indices, size_t count)
{
    World &self = unwrap(world);
    for (size_t i = 0; i < count; i++) {
        self.dynamics.removeRigidBody(self.bodies[indices[i]].get());
        add_body(self, indices[i]);
    }
}

void cast_rays(void *world, const scree_ray *rays, size_t count, float *fractions)
{
    for (size_t i = 0; i < count; i++) {
        const btVector3 from = to_bullet(rays[i].origin);
        const btVector3 to = from + to_bullet(rays[i].translation);
        btCollisionWorld::ClosestRayResultCallback hit(from, to);
        unwrap(world).dynamics.rayTest(from, to, hit);
        fractions[i] = hit.m_closestHitFraction;
    }
}

} // namespace

extern "C" const bench_engine rival_engine = {create,      destroy,  step,    read_states,
                                              count_awake, teleport, replace, cast_rays};
