/* Random calls, valid and not, with allocations that fail now and then, against a simple model of
 * the world. SCREE_SEED picks one trial. */
#include "faults/model_calls.h"

enum { TRIALS = 24, CALLS = 500 };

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
