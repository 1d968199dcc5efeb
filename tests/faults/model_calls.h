/* Each makes one random call, and changes the model as the call should have changed the world. */
#ifndef SCREE_TESTS_FAULTS_MODEL_CALLS_H
#define SCREE_TESTS_FAULTS_MODEL_CALLS_H

#include "faults/model.h"

static inline void create_shape(model *m)
{
    const scree_vec3 corners[] = {{-4, 0, -4}, {4, 0, -4}, {0, 0, 4}};
    const uint32_t indices[] = {0, 1, 2};
    uint32_t kind = random_index(&m->random, 5);
    float size = kind == 4 ? 0 : maybe_spoilt(m, 0.75f);
    scree_shape shape = kind == 0   ? scree_shape_create_sphere(m->world, size)
                        : kind == 1 ? scree_shape_create_box(m->world, (scree_vec3){size, 0.5f, 1})
                        : kind == 2 ? scree_shape_create_capsule(m->world, 0.5f, size)
                        : kind == 3 ? scree_shape_create_cylinder(m->world, size, 0.5f)
                                    : scree_shape_create_mesh(m->world, corners, 3, indices, 1);
    if (succeeded(m))
        m->shapes[m->shape_count++] = (model_shape){shape, true, kind != 4};
}

static inline void destroy_shape(model *m)
{
    model_shape *shape = any_shape(m);
    scree_shape_destroy(m->world, shape->handle);
    shape->alive &= !succeeded(m);
}

static inline float maybe_negative(model *m, float value)
{
    bool spoil = one_in(m, 25);
    earn(m, spoil, SCREE_INVALID_ARGUMENT);
    return spoil ? -1 : maybe_spoilt(m, value);
}

static inline uint32_t any_material_id(model *m)
{
    bool bad = one_in(m, 40);
    earn(m, bad, SCREE_INVALID_ARGUMENT);
    return bad ? 256 : 255 * random_index(&m->random, 2);
}

/* The moduli run from one that yields to one that the sub-steps cannot deliver. */
static inline scree_material any_material(model *m)
{
    scree_material material = scree_body_def_default().material;
    material.id = any_material_id(m);
    material.restitution = one_in(m, 3) ? 0.5f : 0;
    if (one_in(m, 2)) {
        material.youngs_modulus = maybe_negative(m, powf(10, random_uniform(&m->random, 4, 11)));
        material.poisson_ratio = random_uniform(&m->random, 0, 0.52f);
        earn(m, material.poisson_ratio > 0.5f, SCREE_INVALID_ARGUMENT);
    }
    if (one_in(m, 2)) {
        material.cohesion = maybe_negative(m, 1000);
        material.cohesion_range = one_in(m, 2) ? maybe_negative(m, 0.25f) : 0;
    }
    return material;
}

/* A third are ghosts, which meet nothing, so that the model can tell where they go. */
static inline scree_body_def any_body_def(model *m)
{
    scree_body_def def = scree_body_def_default();
    const model_shape *shape = any_shape(m);
    def.shape = shape->handle;
    def.type = any_type(m);
    earn(m, def.type == SCREE_DYNAMIC && !shape->solid, SCREE_INVALID_ARGUMENT);
    def.position = vector_from(any_vector(m, 3));
    def.rotation = random_rotation(&m->random);
    if (def.type != SCREE_STATIC && one_in(m, 2))
        def.linear_velocity = any_vector(m, 3);
    def.mask = one_in(m, 3) ? 0 : 1;
    def.sensor = one_in(m, 8);
    def.contact_events = one_in(m, 2);
    def.user_data = random_bits(&m->random);
    def.group = random_index(&m->random, 3);
    def.locks = one_in(m, 4) ? random_index(&m->random, 66) : 0;
    earn(m, def.locks > 63, SCREE_INVALID_ARGUMENT);
    def.one_way = one_in(m, 6) ? any_vector(m, 1) : def.one_way;
    if (one_in(m, 4))
        def.mass_properties =
            (scree_mass_properties){maybe_spoilt(m, 500), .inertia = {90, 90, 90}};
    def.material = one_in(m, 2) ? any_material(m) : def.material;
    def.surface_velocity = one_in(m, 6) ? any_vector(m, 1) : def.surface_velocity;
    return def;
}

/* Without the motion that the body cannot have. */
static inline scree_vec3 unlocked(const scree_body_def *def, scree_vec3 v)
{
    uint32_t locks = def->type == SCREE_DYNAMIC ? def->locks : 0;
    return (scree_vec3){locks & SCREE_LOCK_X ? 0 : v.x, locks & SCREE_LOCK_Y ? 0 : v.y,
                        locks & SCREE_LOCK_Z ? 0 : v.z};
}

static inline void create_bodies(model *m)
{
    scree_body_def defs[BULK] = {0};
    scree_body handles[BULK] = {0};
    size_t count = random_index(&m->random, BULK + 1);
    for (size_t i = 0; i < count; i++)
        defs[i] = any_body_def(m);
    scree_bodies_create(m->world, defs, count, handles);
    for (size_t i = 0, made = succeeded(m) ? count : 0; i < made; i++)
        m->bodies[m->body_count++] =
            (model_body){.handle = handles[i], .alive = true, .def = defs[i]};
}

/* What is added is in the region, and a query there finds nothing else. */
static inline void fill_region(model *m)
{
    scree_body_def defs[BULK] = {0};
    scree_body handles[BULK] = {0};
    size_t count = random_index(&m->random, BULK + 1);
    for (size_t i = 0; i < count; i++) {
        defs[i] = any_body_def(m);
        for (const model_shape *shape = m->shapes; shape < m->shapes + m->shape_count; shape++)
            earn(m, shape->handle.id == defs[i].shape.id && !shape->solid, SCREE_INVALID_ARGUMENT);
    }
    scree_aabb region = {{-3, -3, -3}, {3, maybe_spoilt(m, 3), 3}};
    size_t added =
        scree_bodies_fill(m->world, defs, count, region, random_bits(&m->random), handles);
    assert_that(succeeded(m) ? added <= count : added == 0);
    for (size_t i = 0; i < added; i++) {
        scree_pose pose = scree_body_pose(m->world, handles[i]);
        assert_below(fmax(fabs(pose.position.x), fabs(pose.position.y)), 2.5);
        defs[i].position = pose.position;
        m->bodies[m->body_count++] =
            (model_body){.handle = handles[i], .alive = true, .def = defs[i]};
        scree_filter others = {UINT64_MAX, handles[i], false};
        assert_that(scree_overlap_shape(m->world, defs[i].shape, 1, pose, &others, NULL, 0) == 0);
    }
}

static inline void read_loads(model *m)
{
    const model_body *body = any_body(m);
    scree_load load;
    scree_bodies_read_loads(m->world, &body->handle, 1, &load);
    if (succeeded(m)) {
        assert_below(load.contact_count, m->body_count);
        assert_that(isfinite(vector_length(vector_from(load.torque))));
        assert_that(load.contact_count > 0 || vector_length(vector_from(load.force)) == 0);
    }
}

static inline void set_pair_material(model *m)
{
    uint32_t id_a = any_material_id(m);
    uint32_t id_b = any_material_id(m);
    scree_pair_material pair = {.restitution = 0.25f, .rolling_resistance = 0.125f};
    bool listed = !one_in(m, 3);
    if (listed) {
        pair.friction = maybe_negative(m, 0.125f);
        pair.cohesion = maybe_negative(m, one_in(m, 2) ? 500 : 0);
    }
    scree_world_set_pair_material(m->world, id_a, id_b, listed ? &pair : NULL);
    (void)succeeded(m);
}

/* The model's cells are long enough for any of its bodies, or too short to be one. */
static inline void resize_cell(model *m)
{
    double half = maybe_spoilt(m, one_in(m, 8) ? 0 : random_uniform(&m->random, 3.5f, 5));
    earn(m, m->half_cell == 0 || half == 0, SCREE_INVALID_ARGUMENT);
    for (model_body *body = m->bodies; body < m->bodies + m->body_count; body++)
        if (body->alive)
            body->def.position = scree_body_pose(m->world, body->handle).position;
    scree_world_set_cell(m->world, (scree_aabb){{-half, 0, 0}, {half, 0, 0}});
    if (succeeded(m)) {
        for (model_body *body = m->bodies; body < m->bodies + m->body_count; body++)
            body->def.position.x *= body->def.type == SCREE_DYNAMIC ? half / m->half_cell : 1;
        m->half_cell = half;
    }
}

static inline void destroy_bodies(model *m)
{
    model_body *bodies[BULK];
    scree_body handles[BULK] = {0};
    size_t count = any_bodies(m, bodies, handles);
    scree_bodies_destroy(m->world, handles, count);
    for (size_t i = 0, gone = succeeded(m) ? count : 0; i < gone; i++)
        bodies[i]->alive = false;
    for (model_joint *joint = m->joints; joint < m->joints + m->joint_count; joint++)
        joint->alive &= m->bodies[joint->a].alive && m->bodies[joint->b].alive;
}

static inline void change_bodies(model *m)
{
    model_body *bodies[BULK];
    scree_body handles[BULK] = {0};
    scree_vec3 values[BULK] = {0};
    scree_point places[BULK] = {0};
    size_t count = any_bodies(m, bodies, handles);
    for (size_t i = 0; i < count; i++) {
        values[i] = any_vector(m, 3);
        places[i] = vector_from(values[i]);
    }
    enum { PLACE, LAUNCH, PUSH } change = random_index(&m->random, 3);
    if (change == PLACE)
        scree_bodies_set_poses(m->world, handles, count, places, NULL);
    else if (change == LAUNCH)
        scree_bodies_set_velocities(m->world, handles, count, values, NULL);
    else
        scree_bodies_apply_forces(m->world, handles, count, values, NULL);
    for (size_t i = 0, changed = succeeded(m) ? count : 0; i < changed; i++) {
        scree_body_def *def = &bodies[i]->def;
        if (change == PLACE)
            def->position = places[i];
        else if (change == LAUNCH && def->type != SCREE_STATIC)
            def->linear_velocity = values[i];
        else if (change == PUSH && def->type == SCREE_DYNAMIC)
            bodies[i]->force = vector_add(bodies[i]->force, places[i]);
    }
}

/* A ghost walks just as it is told. Any other pushes only what is no ghost. */
static inline void walk(model *m)
{
    model_body *body = any_body(m);
    scree_vec3 velocity = any_vector(m, 3);
    scree_walk_def def = scree_walk_def_default();
    def.step_height = maybe_spoilt(m, 0.5f);
    bool is_solid = false;
    for (const model_shape *shape = m->shapes; shape < m->shapes + m->shape_count; shape++)
        is_solid |= shape->handle.id == body->def.shape.id && shape->solid;
    earn(m, body->def.type != SCREE_KINEMATIC || !is_solid, SCREE_INVALID_ARGUMENT);
    scree_footing footing = scree_body_walk(m->world, body->handle, velocity, 0.0625f, &def);
    if (succeeded(m)) {
        body->def.linear_velocity = scree_body_linear_velocity(m->world, body->handle);
        double change =
            vector_distance(vector_from(velocity), vector_from(body->def.linear_velocity));
        assert_that(body->def.mask != 0 || (change < 1e-4 && !footing.ground.id));
        assert_that(!footing.ground.id || scree_body_exists(m->world, footing.ground));
    }
}

static inline void update_bodies(model *m)
{
    model_body *bodies[BULK];
    scree_body handles[BULK] = {0};
    scree_body_def defs[BULK] = {0};
    size_t count = any_bodies(m, bodies, handles);
    for (size_t i = 0; i < count; i++) {
        unsigned before = m->faults;
        defs[i] = any_body_def(m);
        /* It may keep a shape that has been destroyed. */
        if (bodies[i]->alive && defs[i].shape.id == bodies[i]->def.shape.id)
            m->faults &= before | ~(1u << SCREE_INVALID_HANDLE);
    }
    scree_bodies_update(m->world, handles, count, defs);
    for (size_t i = 0, changed = succeeded(m) ? count : 0; i < changed; i++) {
        bodies[i]->def = defs[i];
        bodies[i]->force = defs[i].type == SCREE_DYNAMIC ? bodies[i]->force : (vector){0, 0, 0};
    }
}

/* Which bodies share an island is the world's to say. Those that it puts to sleep have stopped. */
static inline void wake_or_lull(model *m)
{
    model_body *bodies[BULK];
    scree_body handles[BULK] = {0};
    size_t count = any_bodies(m, bodies, handles);
    bool awake = one_in(m, 2);
    scree_bodies_set_awake(m->world, handles, count, awake);
    if (!succeeded(m))
        return;
    for (size_t i = 0; awake && i < count; i++)
        assert_that(bodies[i]->def.type != SCREE_DYNAMIC ||
                    scree_body_is_awake(m->world, handles[i]));
    for (model_body *body = m->bodies; body < m->bodies + m->body_count; body++) {
        if (body->alive && !scree_body_is_awake(m->world, body->handle)) {
            body->def.linear_velocity = (scree_vec3){0, 0, 0};
            body->force = (vector){0, 0, 0};
        }
    }
}

static inline void send_body(model *m)
{
    model_body *body = any_body(m);
    scree_pose pose = {vector_from(any_vector(m, 3)), {0, 0, 0, 1}};
    earn(m, body->def.type != SCREE_KINEMATIC, SCREE_INVALID_ARGUMENT);
    scree_body_move_to(m->world, body->handle, pose, 2);
    if (succeeded(m))
        body->def.linear_velocity =
            vector_round(vector_scale(way_between(m, body->def.position, pose.position), 0.5));
}

static inline void change_type(model *m)
{
    model_body *body = any_body(m);
    scree_body_type type = any_type(m);
    for (const model_shape *shape = m->shapes; shape < m->shapes + m->shape_count; shape++)
        earn(m, shape->handle.id == body->def.shape.id && type == SCREE_DYNAMIC && !shape->solid,
             SCREE_INVALID_ARGUMENT);
    scree_body_set_type(m->world, body->handle, type);
    if (succeeded(m) && type != body->def.type) {
        body->def.type = type;
        body->force = (vector){0, 0, 0};
        if (type == SCREE_STATIC)
            body->def.linear_velocity = (scree_vec3){0, 0, 0};
    }
}

/* A slack rope or a spring, either of which suits bodies at any distance. */
static inline void create_joint(model *m)
{
    const model_body *a = any_body(m);
    const model_body *b = any_body(m);
    if (!a->handle.id)
        return;
    scree_joint_def def = scree_joint_def_default();
    def.type = SCREE_JOINT_DISTANCE;
    def.a = a->handle;
    def.b = b->handle;
    def.limit = (scree_joint_limit){true, 0, maybe_spoilt(m, 50)};
    def.spring.hertz = one_in(m, 2) ? 0.25f : 0;
    earn(m, a == b || (a->def.type != SCREE_DYNAMIC && b->def.type != SCREE_DYNAMIC),
         SCREE_INVALID_ARGUMENT);
    scree_joint joint = scree_joint_create(m->world, &def);
    if (succeeded(m))
        m->joints[m->joint_count++] =
            (model_joint){joint, true, (uint32_t)(a - m->bodies), (uint32_t)(b - m->bodies)};
}

/* The new bodies, if any, are checked as for a new joint. */
static inline void update_joint(model *m)
{
    model_joint *joint = &m->joints[random_index(&m->random, m->joint_count)];
    scree_joint_def def = scree_joint_read_def(m->world, joint->handle);
    earn(m, !joint->alive, SCREE_INVALID_HANDLE);
    const model_body *a = &m->bodies[joint->a];
    const model_body *b = one_in(m, 2) ? any_body(m) : &m->bodies[joint->b];
    def.b = b->handle;
    def.spring.hertz = one_in(m, 2) ? 0.25f : 0;
    def.break_torque = maybe_spoilt(m, 1e9f);
    earn(m,
         a == b || (b != &m->bodies[joint->b] && a->def.type != SCREE_DYNAMIC &&
                    b->def.type != SCREE_DYNAMIC),
         SCREE_INVALID_ARGUMENT);
    scree_joint_update(m->world, joint->handle, &def);
    joint->b = succeeded(m) ? (uint32_t)(b - m->bodies) : joint->b;
}

static inline void destroy_joint(model *m)
{
    model_joint *joint = &m->joints[random_index(&m->random, m->joint_count)];
    earn(m, !joint->alive, SCREE_INVALID_HANDLE);
    scree_joint_destroy(m->world, joint->handle);
    joint->alive &= !succeeded(m);
}

static inline void save_and_load(model *m)
{
    static char snapshot[1 << 20];
    size_t size = scree_world_save(m->world, snapshot, sizeof snapshot);
    if (!succeeded(m))
        return;
    scree_runtime runtime = ledger_runtime(&m->book, 1);
    scree_world *loaded = scree_world_load(snapshot, size, &runtime);
    if (succeeded(m)) {
        scree_world_destroy(m->world);
        m->world = loaded;
    }
}

static inline void save_state(model *m)
{
    memory *saved = m->saved;
    size_t size = scree_world_save_state(m->world, saved->bytes, sizeof saved->bytes);
    saved->size = succeeded(m) ? size : 0;
    saved->then = *m;
}

/* Shapes stay as they are, and one that was destroyed is gone unless a body still has it. */
static inline void restore_state(model *m)
{
    const model *then = &m->saved->then;
    earn(m, m->saved->size == 0, SCREE_BAD_DATA);
    for (uint32_t i = 0; m->saved->size > 0 && i < then->body_count; i++) {
        uint64_t shape = then->bodies[i].def.shape.id;
        bool exists = !then->bodies[i].alive;
        for (uint32_t k = 0; k < MOST; k++)
            exists |=
                (k < m->shape_count && m->shapes[k].alive && m->shapes[k].handle.id == shape) ||
                (k < m->body_count && m->bodies[k].alive && m->bodies[k].def.shape.id == shape);
        earn(m, !exists, SCREE_BAD_DATA);
    }
    scree_world_restore_state(m->world, m->saved->bytes, m->saved->size);
    if (succeeded(m)) {
        memcpy(m->bodies, then->bodies, sizeof m->bodies);
        memcpy(m->joints, then->joints, sizeof m->joints);
        memcpy(m->meeting, then->meeting, sizeof m->meeting);
        m->body_count = then->body_count;
        m->joint_count = then->joint_count;
        m->time = then->time;
        m->half_cell = then->half_cell;
    }
}

#endif
