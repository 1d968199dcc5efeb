/* Random calls, valid and not, with allocations that fail now and then, against a simple model of
 * the world. SCREE_SEED picks one trial. */
#include "faults/ledger.h"
#include "support/random.h"
#include "support/scene.h"

enum { TRIALS = 24, CALLS = 500, MOST = 96 /* of each kind, destroyed ones included */, BULK = 4 };

typedef struct model_shape {
    scree_shape handle;
    bool alive, solid;
} model_shape;

typedef struct model_body {
    scree_body handle;
    bool alive;
    scree_body_def def; /* as it is now */
    vector force;       /* for the next step */
} model_body;

typedef struct model_joint {
    scree_joint handle;
    bool alive;
    uint32_t a, b;
} model_joint;

/* Item 0 of each kind has the null handle, and is never alive. */
typedef struct model {
    scree_world *world;
    test_random random;
    ledger book;
    double time;
    double half_cell; /* along X, about zero; 0 unless that is periodic */
    model_shape shapes[MOST];
    model_body bodies[MOST];
    model_joint joints[MOST];
    uint32_t shape_count, body_count, joint_count;
    bool meeting[2][MOST][MOST]; /* touching, and inside a sensor, by the events so far */
    unsigned faults;             /* a bit for each status that the present call has earned */
    size_t outcomes[SCREE_IO_ERROR + 1];
    struct memory *saved;
} model;

/* A saved state, and the model as it was then. */
typedef struct memory {
    char bytes[1 << 20];
    size_t size;
    model then;
} memory;

/* From a place to the nearest image of another. */
static vector way_between(const model *m, vector from, vector to)
{
    vector way = vector_add(to, vector_scale(from, -1));
    way.x = m->half_cell > 0 ? remainder(way.x, 2 * m->half_cell) : way.x;
    return way;
}

static double distance_between(const model *m, vector from, vector to)
{
    return vector_length(way_between(m, from, to));
}

/* ---- Arguments, each of which is sometimes bad ---- */

static bool one_in(model *m, uint32_t count)
{
    return random_index(&m->random, count) == 0;
}

static void earn(model *m, bool condition, scree_status status)
{
    m->faults |= condition ? 1u << status : 0;
}

static float maybe_spoilt(model *m, float value)
{
    const float bad[] = {NAN, INFINITY, -INFINITY};
    bool spoil = one_in(m, 25);
    earn(m, spoil, SCREE_INVALID_ARGUMENT);
    return spoil ? bad[random_index(&m->random, 3)] : value;
}

static scree_vec3 any_vector(model *m, float size)
{
    scree_vec3 v = random_in_cube(&m->random, size);
    v.y = maybe_spoilt(m, v.y);
    return v;
}

static scree_body_type any_type(model *m)
{
    bool bad = one_in(m, 25);
    earn(m, bad, SCREE_INVALID_ARGUMENT);
    return bad ? 7 : one_in(m, 2) ? SCREE_DYNAMIC : random_index(&m->random, 3);
}

static model_body *any_body(model *m)
{
    model_body *body = m->bodies;
    for (int tries = 0; tries < 4 && !body->alive; tries++)
        body = &m->bodies[random_index(&m->random, m->body_count)];
    earn(m, !body->alive, SCREE_INVALID_HANDLE);
    return body;
}

static size_t any_bodies(model *m, model_body **bodies, scree_body *handles)
{
    size_t count = random_index(&m->random, BULK + 1);
    for (size_t i = 0; i < count; i++) {
        bodies[i] = any_body(m);
        handles[i] = bodies[i]->handle;
        for (size_t earlier = 0; earlier < i; earlier++)
            earn(m, bodies[earlier] == bodies[i], SCREE_INVALID_ARGUMENT);
    }
    return count;
}

static model_shape *any_shape(model *m)
{
    model_shape *shape = m->shapes;
    for (int tries = 0; tries < 3 && !shape->alive; tries++)
        shape = &m->shapes[random_index(&m->random, m->shape_count)];
    earn(m, !shape->alive, SCREE_INVALID_HANDLE);
    return shape;
}

/* Checks the status of the call just made against what its arguments have earned. */
static bool succeeded(model *m)
{
    scree_error error = scree_last_error();
    bool starved = error.status == SCREE_OUT_OF_MEMORY && m->book.refusals > 0;
    bool earned = error.status == SCREE_OK ? m->faults == 0 : m->faults >> error.status & 1;
    if (!starved && !earned)
        test_fail(__FILE__, __LINE__, "status %d (\"%s\") is not among the bits of %#x",
                  (int)error.status, error.message, m->faults);
    assert_that((error.status == SCREE_OK) == (error.message[0] == '\0'));
    m->book.refused_in_turn = 0;
    m->outcomes[error.status]++;
    return error.status == SCREE_OK;
}

/* ---- Calls ---- */

static void create_shape(model *m)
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

static void destroy_shape(model *m)
{
    model_shape *shape = any_shape(m);
    scree_shape_destroy(m->world, shape->handle);
    shape->alive &= !succeeded(m);
}

static float maybe_negative(model *m, float value)
{
    bool spoil = one_in(m, 25);
    earn(m, spoil, SCREE_INVALID_ARGUMENT);
    return spoil ? -1 : maybe_spoilt(m, value);
}

static uint32_t any_material_id(model *m)
{
    bool bad = one_in(m, 40);
    earn(m, bad, SCREE_INVALID_ARGUMENT);
    return bad ? 256 : 255 * random_index(&m->random, 2);
}

/* The moduli run from one that yields to one that the sub-steps cannot deliver. */
static scree_material any_material(model *m)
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
static scree_body_def any_body_def(model *m)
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
static scree_vec3 unlocked(const scree_body_def *def, scree_vec3 v)
{
    uint32_t locks = def->type == SCREE_DYNAMIC ? def->locks : 0;
    return (scree_vec3){locks & SCREE_LOCK_X ? 0 : v.x, locks & SCREE_LOCK_Y ? 0 : v.y,
                        locks & SCREE_LOCK_Z ? 0 : v.z};
}

static void create_bodies(model *m)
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
static void fill_region(model *m)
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

static void read_loads(model *m)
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

static void set_pair_material(model *m)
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
static void resize_cell(model *m)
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

static void destroy_bodies(model *m)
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

static void change_bodies(model *m)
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
static void walk(model *m)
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

static void update_bodies(model *m)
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
static void wake_or_lull(model *m)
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

static void send_body(model *m)
{
    model_body *body = any_body(m);
    scree_pose pose = {vector_from(any_vector(m, 3)), {0, 0, 0, 1}};
    earn(m, body->def.type != SCREE_KINEMATIC, SCREE_INVALID_ARGUMENT);
    scree_body_move_to(m->world, body->handle, pose, 2);
    if (succeeded(m))
        body->def.linear_velocity =
            vector_round(vector_scale(way_between(m, body->def.position, pose.position), 0.5));
}

static void change_type(model *m)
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
static void create_joint(model *m)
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
static void update_joint(model *m)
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

static void destroy_joint(model *m)
{
    model_joint *joint = &m->joints[random_index(&m->random, m->joint_count)];
    earn(m, !joint->alive, SCREE_INVALID_HANDLE);
    scree_joint_destroy(m->world, joint->handle);
    joint->alive &= !succeeded(m);
}

static void save_and_load(model *m)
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

static void save_state(model *m)
{
    memory *saved = m->saved;
    size_t size = scree_world_save_state(m->world, saved->bytes, sizeof saved->bytes);
    saved->size = succeeded(m) ? size : 0;
    saved->then = *m;
}

/* Shapes stay as they are, and one that was destroyed is gone unless a body still has it. */
static void restore_state(model *m)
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

/* ---- Steps ---- */

static uint32_t number_of(const model *m, scree_body handle)
{
    for (uint32_t i = 1; i < m->body_count; i++)
        if (m->bodies[i].handle.id == handle.id)
            return i;
    test_fail(__FILE__, __LINE__, "a body that was never made is named");
}

/* Beginnings and ends take turns, and no meeting outlasts one of its bodies. */
static void follow_events(model *m)
{
    static scree_event events[MOST * MOST];
    size_t count = scree_world_read_events(m->world, events, MOST * MOST);
    for (const scree_event *event = events; event < events + count; event++) {
        assert_that(event->type <= SCREE_SENSOR_EXIT);
        uint32_t a = number_of(m, event->a);
        uint32_t b = number_of(m, event->b);
        bool(*meeting)[MOST] = m->meeting[event->type >= SCREE_SENSOR_ENTER];
        bool begins = event->type == SCREE_CONTACT_BEGIN || event->type == SCREE_SENSOR_ENTER;
        assert_that(meeting[a][b] != begins);
        meeting[a][b] = meeting[b][a] = begins;
    }
    for (uint32_t a = 0; a < m->body_count; a++)
        for (uint32_t b = 0; b < m->body_count && !m->bodies[a].alive; b++)
            assert_that(!m->meeting[0][a][b] && !m->meeting[1][a][b]);
}

static bool moves_freely(const model *m, uint32_t body)
{
    const scree_body_def *def = &m->bodies[body].def;
    bool free = def->mask == 0 || def->sensor;
    for (const model_joint *joint = m->joints; joint < m->joints + m->joint_count; joint++)
        free &= !joint->alive || (joint->a != body && joint->b != body);
    return free || def->type != SCREE_DYNAMIC;
}

/* A body slower than this may fall asleep, and stop. */
#define CRAWL 0.06

static void follow_moves(const model *m)
{
    scree_body moved[MOST];
    size_t count = scree_world_list_moved_bodies(m->world, moved, MOST);
    int listed[MOST] = {0};
    for (size_t i = 0; i < count; i++)
        listed[number_of(m, moved[i])]++;
    for (uint32_t i = 0; i < m->body_count; i++) {
        const model_body *body = &m->bodies[i];
        bool shifted =
            body->alive && distance_between(m, scree_body_pose(m->world, body->handle).position,
                                            body->def.position) > 1e-6;
        assert_between(listed[i], shifted, body->alive && body->def.type != SCREE_STATIC);
    }
}

static void follow_body(model *m, uint32_t number, double dt)
{
    model_body *body = &m->bodies[number];
    body_state state = scene_read(m->world, body->handle);
    vector velocity = vector_from(body->def.linear_velocity);
    bool pushed = vector_length(body->force) > 0;
    vector gain =
        vector_scale(body->force, pushed ? dt / scree_body_mass(m->world, body->handle) : 0);
    gain = vector_from(unlocked(&body->def, vector_round(gain)));
    if (moves_freely(m, number)) {
        vector place = vector_add(body->def.position, vector_scale(velocity, dt));
        assert_below(distance_between(m, state.position, place), 1e-5 + vector_length(gain) * dt);
        bool stopped = !pushed && state.speed == 0 && vector_length(velocity) < CRAWL;
        assert_that(stopped || vector_distance(state.velocity, vector_add(velocity, gain)) < 1e-5);
    }
    body->def.position = state.position;
    body->def.linear_velocity = vector_round(state.velocity);
    body->force = (vector){0, 0, 0};
}

static void step(model *m)
{
    float dt = maybe_spoilt(m, one_in(m, 4) ? 0.25f : 0.0625f);
    scree_world_step(m->world, dt);
    if (!succeeded(m))
        return;
    m->time += dt;
    follow_events(m);
    follow_moves(m);
    for (uint32_t i = 0; i < m->body_count; i++)
        if (m->bodies[i].alive)
            follow_body(m, i, dt);
}

/* ---- Comparing ---- */

static void collide_shape(model *m)
{
    const model_shape *shape = any_shape(m);
    /* A destroyed shape may be asked about for as long as a body has it. */
    shape = shape->alive ? shape : m->shapes;
    scree_pose pose = {vector_from(any_vector(m, 3)), {0, 0, 0, 1}};
    float margin = maybe_spoilt(m, 0.5f);
    scree_contact contacts[BULK];
    size_t count =
        scree_collide_shape(m->world, shape->handle, 1, pose, margin, NULL, contacts, BULK);
    assert_that(succeeded(m) || count == 0);
    for (size_t i = 0; i < count && i < BULK; i++) {
        const model_body *body = &m->bodies[number_of(m, contacts[i].a)];
        assert_that(body->alive && !body->def.sensor && contacts[i].separation <= margin);
    }
}

/* Each shape holds its origin, so a query there finds the body. */
static void compare_body(const model *m, const model_body *body)
{
    scree_body_def def;
    assert_ok(scree_bodies_read_defs(m->world, &body->handle, 1, &def));
    assert_that(def.type == body->def.type && def.shape.id == body->def.shape.id);
    assert_that(def.user_data == body->def.user_data && def.sensor == body->def.sensor);
    assert_that(def.group == body->def.group && def.locks == body->def.locks);
    assert_that(def.one_way.x == body->def.one_way.x &&
                def.mass_properties.mass == body->def.mass_properties.mass);
    assert_memory_equal(&def.material, &body->def.material, sizeof def.material);
    assert_memory_equal(&def.surface_velocity, &body->def.surface_velocity, sizeof(scree_vec3));
    assert_near(distance_between(m, def.position, body->def.position), 0, 1e-6);
    assert_near(
        vector_distance(vector_from(def.linear_velocity), vector_from(body->def.linear_velocity)),
        0, 0);

    const vector margin = {0.01, 0.01, 0.01};
    scree_aabb box = {vector_add(def.position, vector_scale(margin, -1)),
                      vector_add(def.position, margin)};
    scree_body found[MOST];
    size_t count = scree_overlap_aabb(m->world, box, NULL, found, MOST);
    int times_found = 0;
    for (size_t i = 0; i < count; i++) {
        assert_that(m->bodies[number_of(m, found[i])].alive);
        times_found += found[i].id == body->handle.id;
    }
    assert_that(times_found == !def.sensor);

    scree_hit hits[MOST];
    scree_ray ray = {vector_add(def.position, (vector){0, 9, 0}), {0, -18, 0}};
    count = scree_cast_ray_all(m->world, ray, NULL, hits, MOST);
    for (size_t i = 0; i < count; i++)
        times_found -= hits[i].body.id == body->handle.id;
    assert_that(times_found == 0);
}

static void compare(model *m)
{
    size_t body_count = 0;
    size_t joint_count = 0;
    /* A query brings the trees up to date, so edits must also pile up without one. */
    bool closely = one_in(m, 4);
    for (model_body *body = m->bodies; body < m->bodies + m->body_count; body++) {
        body->def.linear_velocity = unlocked(&body->def, body->def.linear_velocity);
        assert_that(scree_body_exists(m->world, body->handle) == body->alive);
        body_count += body->alive;
        if (body->alive && closely)
            compare_body(m, body);
    }
    for (const model_joint *joint = m->joints; joint < m->joints + m->joint_count; joint++) {
        scree_body b = scree_joint_read_def(m->world, joint->handle).b;
        assert_that(b.id == (joint->alive ? m->bodies[joint->b].handle.id : 0));
        joint_count += joint->alive;
        double length =
            distance_between(m, m->bodies[joint->a].def.position, m->bodies[joint->b].def.position);
        assert_near(scree_joint_read_state(m->world, joint->handle).coordinate,
                    joint->alive ? length : 0, 1e-4);
    }
    assert_that(scree_world_list_bodies(m->world, NULL, 0) == body_count);
    assert_that(scree_world_list_joints(m->world, NULL, 0) == joint_count);
    assert_that(scree_world_time(m->world) == m->time);
}

static void run_trial(model *m, uint64_t seed)
{
    static void (*const calls[])(model *) = {
        create_shape,  create_shape,  destroy_shape,  create_bodies,
        create_bodies, create_bodies, destroy_bodies, change_bodies,
        change_bodies, change_type,   create_joint,   destroy_joint,
        save_and_load, walk,          collide_shape,  step,
        step,          step,          step,           step,
        step,          update_bodies, update_bodies,  wake_or_lull,
        update_joint,  send_body,     save_state,     restore_state,
        fill_region,   read_loads,    resize_cell,    set_pair_material};
    static memory saved;
    memset(m, 0, sizeof *m);
    m->saved = &saved;
    saved.size = 0;
    m->random.state = seed;
    m->shape_count = m->body_count = m->joint_count = 1;
    scree_world_def def = scene_weightless_def();
    def.sleeping = true;
    m->half_cell = seed % 3 == 2 ? 3.5 : 0;
    def.periodic[0] = m->half_cell > 0;
    def.cell = (scree_aabb){{-m->half_cell, 0, 0}, {m->half_cell, 0, 0}};
    def.runtime = ledger_runtime(&m->book, 1);
    m->world = scene_create_from(def);
    for (int i = 0; i < CALLS && m->body_count + BULK <= MOST && m->shape_count < MOST &&
                    m->joint_count < MOST;
         i++) {
        uint32_t call = random_index(&m->random, sizeof calls / sizeof calls[0]);
        test_context("SCREE_SEED=%d, call %d, of kind %u", (int)seed, i, call);
        m->faults = 0;
        m->book.refusals = 0;
        m->book.first_refused = m->book.requests + random_index(&m->random, 4);
        m->book.refused_in_turn = one_in(m, 6);
        calls[call](m);
        m->book.refused_in_turn = 0;
        compare(m);
    }
    scree_world_destroy(m->world);
    assert_balanced(m->book);
}

static void random_calls_agree_with_the_model(void **state)
{
    (void)state;
    static model m;
    const char *chosen = getenv("SCREE_SEED");
    if (chosen) {
        run_trial(&m, strtoull(chosen, NULL, 10));
        return;
    }
    size_t outcomes[SCREE_OUT_OF_MEMORY + 1] = {0};
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        run_trial(&m, seed);
        for (int status = 0; status <= SCREE_OUT_OF_MEMORY; status++)
            outcomes[status] += m.outcomes[status];
    }
    for (int status = 0; status <= SCREE_OUT_OF_MEMORY; status++)
        assert_above(outcomes[status], TRIALS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_calls_agree_with_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
