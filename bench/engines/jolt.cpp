// Jolt as a benchmark engine: its default solver, with room enough never to drop a contact.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/GroupFilter.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include "engines/engine.h"

#include <algorithm>
#include <thread>
#include <vector>

namespace
{

constexpr size_t pairs_per_body = 12;
constexpr size_t contacts_per_body = 6;
constexpr size_t scratch_bytes_per_body = 8192;
constexpr size_t least_room = 1024; // bodies: a small world still has fixed needs

// Object and broadphase layers are the same two.
constexpr JPH::ObjectLayer static_layer = 0;
constexpr JPH::ObjectLayer moving_layer = 1;

struct Layers final : JPH::BroadPhaseLayerInterface,
                      JPH::ObjectVsBroadPhaseLayerFilter,
                      JPH::ObjectLayerPairFilter {
    bool debris = false;

    JPH::uint GetNumBroadPhaseLayers() const override
    {
        return 2;
    }
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override
    {
        return JPH::BroadPhaseLayer(static_cast<JPH::uint8>(layer));
    }
    bool ShouldCollide(JPH::ObjectLayer a, JPH::BroadPhaseLayer b) const override
    {
        return ShouldCollide(a, JPH::ObjectLayer{b.GetValue()});
    }
    bool ShouldCollide(JPH::ObjectLayer a, JPH::ObjectLayer b) const override
    {
        return a != b || (a == moving_layer && !debris);
    }
};

// A body's group is its own index, and its sub-group that of the body that it is hinged to.
struct Hinged final : JPH::GroupFilter {
    bool CanCollide(const JPH::CollisionGroup &a, const JPH::CollisionGroup &b) const override
    {
        return a.GetSubGroupID() != b.GetGroupID() && b.GetSubGroupID() != a.GetGroupID();
    }
};

struct World {
    const bench_scene &description;
    int threads;
    JPH::TempAllocatorImpl scratch;
    JPH::JobSystemThreadPool jobs;
    Layers layers;
    JPH::Ref<Hinged> hinged = new Hinged;
    JPH::PhysicsSystem system;
    std::vector<JPH::ShapeRefC> shapes;
    std::vector<JPH::BodyID> bodies;

    // The caller works too, so the pool has one thread fewer.
    World(const bench_scene &described, int thread_count, size_t room)
        : description(described), threads(thread_count), scratch(room * scratch_bytes_per_body),
          jobs(JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers, thread_count - 1)
    {
        layers.debris = described.debris;
        system.Init(static_cast<JPH::uint>(room), 0, static_cast<JPH::uint>(room * pairs_per_body),
                    static_cast<JPH::uint>(room * contacts_per_body), layers, layers, layers);
    }
};

World &unwrap(void *world)
{
    return *static_cast<World *>(world);
}

JPH::Vec3 to_jolt(scree_vec3 v)
{
    return {v.x, v.y, v.z};
}

JPH::RVec3 to_jolt(scree_point p)
{
    return {static_cast<JPH::Real>(p.x), static_cast<JPH::Real>(p.y), static_cast<JPH::Real>(p.z)};
}

scree_vec3 from_jolt(JPH::Vec3 v)
{
    return {v.GetX(), v.GetY(), v.GetZ()};
}

JPH::ShapeSettings::ShapeResult create_hull(const scene_shape &shape)
{
    JPH::Array<JPH::Vec3> points;
    for (size_t i = 0; i < shape.point_count; i++) {
        points.push_back(to_jolt(shape.points[i]));
    }
    return JPH::ConvexHullShapeSettings(points).Create();
}

JPH::ShapeSettings::ShapeResult create_clump(const scene_shape &shape)
{
    JPH::StaticCompoundShapeSettings clump;
    const JPH::ShapeRefC ball = new JPH::SphereShape(shape.radius);
    for (size_t i = 0; i < shape.point_count; i++) {
        clump.AddShape(to_jolt(shape.points[i]), JPH::Quat::sIdentity(), ball);
    }
    return clump.Create();
}

JPH::ShapeSettings::ShapeResult create_mesh(const scene_shape &shape)
{
    JPH::VertexList vertices;
    for (size_t i = 0; i < shape.point_count; i++) {
        vertices.emplace_back(shape.points[i].x, shape.points[i].y, shape.points[i].z);
    }
    JPH::IndexedTriangleList triangles;
    for (size_t i = 0; i < shape.triangle_count; i++) {
        const uint32_t *corners = &shape.indices[3 * i];
        triangles.emplace_back(corners[0], corners[1], corners[2], 0);
    }
    return JPH::MeshShapeSettings(vertices, triangles).Create();
}

// Jolt's default density is the scenes' own.
JPH::ShapeSettings::ShapeResult create_shape(const scene_shape &shape)
{
    switch (shape.kind) {
    case SHAPE_SPHERE:
        return JPH::SphereShapeSettings(shape.radius).Create();
    case SHAPE_BOX:
        return JPH::BoxShapeSettings(to_jolt(shape.half_extents)).Create();
    case SHAPE_CAPSULE:
        return JPH::CapsuleShapeSettings(shape.half_height, shape.radius).Create();
    case SHAPE_CYLINDER:
        return JPH::CylinderShapeSettings(shape.half_height, shape.radius).Create();
    case SHAPE_CLUMP:
        return create_clump(shape);
    case SHAPE_HULL:
        return create_hull(shape);
    case SHAPE_MESH:
        break;
    }
    return create_mesh(shape);
}

JPH::BodyID create_body(World &self, size_t index)
{
    const scene_body &body = self.description.bodies[index];
    const bool fixed = body_is_static(&body);
    const scree_quat q = body.rotation;
    JPH::BodyCreationSettings settings(self.shapes[body.shape], to_jolt(body.position),
                                       JPH::Quat(q.x, q.y, q.z, q.w).Normalized(),
                                       fixed ? JPH::EMotionType::Static : JPH::EMotionType::Dynamic,
                                       fixed ? static_layer : moving_layer);
    settings.mLinearVelocity = to_jolt(body.velocity);
    settings.mFriction = self.description.friction;
    settings.mRestitution = self.description.restitution;
    settings.mLinearDamping = 0;
    settings.mAngularDamping = 0;
    settings.mAllowSleeping = self.description.sleeping;
    if (self.description.planar) {
        settings.mAllowedDOFs = JPH::EAllowedDOFs::Plane2D;
    }
    if (body.role == ROLE_DRUM) {
        settings.mMotionType = JPH::EMotionType::Kinematic;
        settings.mAngularVelocity = JPH::Vec3(0, 0, self.description.drum_spin);
        // Jolt asks for a mass, which a mesh does not have.
        settings.mOverrideMassProperties = JPH::EOverrideMassProperties::MassAndInertiaProvided;
        settings.mMassPropertiesOverride.SetMassAndInertiaOfSolidBox(JPH::Vec3(1, 1, 1),
                                                                     SCENE_DENSITY);
    }
    settings.mCollisionGroup.SetGroupID(static_cast<JPH::uint32>(index));
    const JPH::Body *created = self.system.GetBodyInterfaceNoLock().CreateBody(settings);
    if (created == nullptr) {
        die("Jolt has no room for body %zu", index);
    }
    return created->GetID();
}

// Takes a copy, since Jolt reorders the batch.
void add_batch(World &self, std::vector<JPH::BodyID> batch)
{
    JPH::BodyInterface &bodies = self.system.GetBodyInterfaceNoLock();
    const int count = static_cast<int>(batch.size());
    const JPH::BodyInterface::AddState state = bodies.AddBodiesPrepare(batch.data(), count);
    bodies.AddBodiesFinalize(batch.data(), count, state, JPH::EActivation::Activate);
}

void add_joint(World &self, scene_joint joint)
{
    JPH::BodyInterface &bodies = self.system.GetBodyInterfaceNoLock();
    JPH::PointConstraintSettings ball;
    JPH::HingeConstraintSettings hinge;
    ball.mPoint1 = ball.mPoint2 = hinge.mPoint1 = hinge.mPoint2 =
        to_jolt(self.description.bodies[joint.a].position) +
        to_jolt(scene_joint_arm(&self.description, joint));
    const JPH::TwoBodyConstraintSettings *settings = &ball;
    if (joint.hinge_limit > 0) {
        hinge.mHingeAxis1 = hinge.mHingeAxis2 = JPH::Vec3::sAxisX();
        hinge.mNormalAxis1 = hinge.mNormalAxis2 = JPH::Vec3::sAxisY();
        hinge.mLimitsMin = -joint.hinge_limit;
        hinge.mLimitsMax = joint.hinge_limit;
        settings = &hinge;
        bodies.SetCollisionGroup(
            self.bodies[joint.b],
            {self.hinged, static_cast<JPH::uint32>(joint.b), static_cast<JPH::uint32>(joint.a)});
    }
    self.system.AddConstraint(
        bodies.CreateConstraint(settings, self.bodies[joint.a], self.bodies[joint.b]));
}

void *create(const bench_scene *described, int threads, double *insert_ms)
{
    const size_t room = std::max(described->body_count, least_room);
    if (room > JPH::PhysicsSystem::cMaxBodiesLimit ||
        room * contacts_per_body > JPH::PhysicsSystem::cMaxContactConstraintsLimit) {
        die("Jolt cannot hold %zu bodies and their contacts", room);
    }
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory();
    JPH::RegisterTypes();

    auto *self = new World(*described, threads, room);
    JPH::PhysicsSettings settings;
    settings.mMinVelocityForRestitution = described->restitution_threshold;
    settings.mAllowSleeping = described->sleeping;
    self->system.SetPhysicsSettings(settings);
    self->system.SetGravity(JPH::Vec3(0, -described->gravity, 0));
    for (size_t i = 0; i < described->shape_count; i++) {
        const JPH::ShapeSettings::ShapeResult shape = create_shape(described->shapes[i]);
        if (shape.HasError()) {
            die("Jolt refuses shape %zu: %s", i, shape.GetError().c_str());
        }
        self->shapes.emplace_back(shape.Get());
    }
    const double start = now_ms();
    for (size_t i = 0; i < described->body_count; i++) {
        self->bodies.push_back(create_body(*self, i));
    }
    add_batch(*self, self->bodies);
    self->system.OptimizeBroadPhase();
    *insert_ms = now_ms() - start;
    for (size_t i = 0; i < described->joint_count; i++) {
        add_joint(*self, described->joints[i]);
    }
    return self;
}

void destroy(void *world)
{
    delete &unwrap(world);
    JPH::UnregisterTypes();
    delete JPH::Factory::sInstance;
    JPH::Factory::sInstance = nullptr;
}

void step(void *world)
{
    World &self = unwrap(world);
    const JPH::EPhysicsUpdateError error =
        self.system.Update(SCENE_DT, 1, &self.scratch, &self.jobs);
    if (error != JPH::EPhysicsUpdateError::None) {
        die("Jolt overflowed a buffer and dropped contacts (error %u)",
            static_cast<unsigned>(error));
    }
}

void read_states(void *world, body_state *states)
{
    World &self = unwrap(world);
    const JPH::BodyInterface &bodies = self.system.GetBodyInterfaceNoLock();
    for (size_t i = 0; i < self.bodies.size(); i++) {
        const JPH::BodyID body = self.bodies[i];
        const JPH::RVec3 p = bodies.GetPosition(body);
        const JPH::Quat q = bodies.GetRotation(body);
        states[i] = {{p.GetX(), p.GetY(), p.GetZ()},
                     {q.GetX(), q.GetY(), q.GetZ(), q.GetW()},
                     from_jolt(bodies.GetLinearVelocity(body)),
                     from_jolt(bodies.GetAngularVelocity(body))};
    }
}

size_t count_awake(void *world)
{
    return unwrap(world).system.GetNumActiveBodies(JPH::EBodyType::RigidBody);
}

void teleport(void *world, size_t body, scree_point position)
{
    World &self = unwrap(world);
    self.system.GetBodyInterfaceNoLock().SetPosition(self.bodies[body], to_jolt(position),
                                                     JPH::EActivation::DontActivate);
}

void replace(void *world, const size_t *indices, size_t count)
{
    World &self = unwrap(world);
    std::vector<JPH::BodyID> batch(count);
    for (size_t i = 0; i < count; i++) {
        batch[i] = self.bodies[indices[i]];
    }
    self.system.GetBodyInterfaceNoLock().RemoveBodies(batch.data(), static_cast<int>(count));
    self.system.GetBodyInterfaceNoLock().DestroyBodies(batch.data(), static_cast<int>(count));
    for (size_t i = 0; i < count; i++) {
        batch[i] = self.bodies[indices[i]] = create_body(self, indices[i]);
    }
    add_batch(self, std::move(batch));
}

void cast_rays(void *world, const scree_ray *rays, size_t count, float *fractions)
{
    const World &self = unwrap(world);
    const auto shares = static_cast<size_t>(self.threads);
    const auto cast_share = [&](size_t share) {
        for (size_t i = count * share / shares; i < count * (share + 1) / shares; i++) {
            const JPH::RRayCast ray(to_jolt(rays[i].origin), to_jolt(rays[i].translation));
            JPH::RayCastResult hit;
            const bool found = self.system.GetNarrowPhaseQueryNoLock().CastRay(ray, hit);
            fractions[i] = found ? hit.mFraction : 1;
        }
    };
    std::vector<std::thread> helpers;
    for (size_t share = 1; share < shares; share++) {
        helpers.emplace_back(cast_share, share);
    }
    cast_share(0);
    for (std::thread &helper : helpers) {
        helper.join();
    }
}

} // namespace

extern "C" const bench_engine rival_engine = {create,      destroy,  step,    read_states,
                                              count_awake, teleport, replace, cast_rays};
