/* The contacts that are read back balance weights and changes of momentum. */
#include "support/random.h"
#include "support/refusal.h"
#include "support/sheet.h"
#include "support/specimens.h"

static const specimen *const kinds[] = {&sphere_specimen,   &box_specimen,  &capsule_specimen,
                                        &cylinder_specimen, &hull_specimen, &compound_specimen};
enum { KIND_COUNT = 6, CAPACITY = 16384 };
static scree_contact contacts[CAPACITY];

/* Leaves the body's points in `contacts`. */
static vector force_on(const scree_world *world, scree_body body)
{
    size_t count = scree_body_read_contacts(world, body, contacts, CAPACITY);
    assert_below(count, CAPACITY);
    vector sum = {0, 0, 0};
    for (size_t i = 0; i < count; i++) {
        assert_that(contacts[i].b.id == body.id && scree_body_exists(world, contacts[i].a));
        assert_near(vector_length(vector_from(contacts[i].normal)), 1, 1e-4);
        sum = vector_add(sum, vector_from(contacts[i].force));
    }
    return sum;
}

static void weigh_stack(int substeps, bool sleeping)
{
    test_context("%d sub-steps, %s", substeps, sleeping ? "asleep" : "awake");
    scree_world_def def = scene_def();
    def.substeps = substeps;
    def.sleeping = sleeping;
    scree_world *world = scene_create_from(def);
    scree_body floor = scene_add_ground(world);
    scree_body_def cube = scene_cube(world, 0.5);
    scree_body top = {0};
    for (int level = 0; level < 5; level++)
        top = scene_add(world, cube, (vector){0, level + 0.5, 0});
    scene_step(world, 3 * STEPS_PER_SECOND);
    assert_that(scree_body_is_awake(world, top) == !sleeping);
    assert_near(scree_world_read_contacts(world, NULL, 0), 20, 0);
    assert_near(force_on(world, top).y / (1000 * GRAVITY), 1, 0.01);
    assert_near(force_on(world, floor).y / (5000 * GRAVITY), -1, 0.01);
    for (int corner = 0; corner < 4; corner++) {
        vector point = contacts[corner].point;
        assert_near(
            vector_distance((vector){fabs(point.x), point.y, fabs(point.z)}, (vector){0.5, 0, 0.5}),
            0, 0.005);
        assert_near(contacts[corner].normal.y, -1, 1e-4);
        /* Five weights on a spring of a fifth of the sub-step rate. */
        double period = TIME_STEP / scree_world_stats(world).most_substeps / (2 * M_PI * 0.2);
        assert_near(contacts[corner].separation, -5 * GRAVITY * period * period, 2e-4);
    }
    scree_world_destroy(world);
}

static void the_floor_reports_the_weight_of_a_stack(void **state)
{
    (void)state;
    for (int substeps = 2; substeps <= 8; substeps *= 2) {
        weigh_stack(substeps, false);
        weigh_stack(substeps, true);
    }
}

static void friction_is_part_of_the_force(void **state)
{
    (void)state;
    for (int sliding = 0; sliding < 2; sliding++) {
        scree_world_def def = scree_world_def_default();
        def.gravity = (scree_vec3){sliding ? 8 : 3, -10, 0};
        scree_world *world = scene_create_from(def);
        scene_add_ground(world);
        scree_body slab =
            scene_add(world, scene_box(world, (vector){1, 0.125, 1}), (vector){0, 0.125, 0});
        scene_step(world, STEPS_PER_SECOND);
        vector force = force_on(world, slab);
        assert_near(force.x, sliding ? -0.5 * 10000 : -3000, 30);
        assert_near(force.y, 10000, 100);
        scree_world_destroy(world);
    }
}

static void an_open_gap_is_no_contact(void **state)
{
    (void)state;
    scree_world *world = scene_create_weightless();
    scene_add_ground(world);
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        double height = kinds[kind]->reach((vector){0, -1, 0}) + 0.005;
        scene_add(world, scene_body(kinds[kind]->create(world)), (vector){0, height, 2 * kind});
    }
    scene_add(world, scene_ball(world, 0.5), (vector){0, 1.51, 0});
    scene_step(world, 3);
    assert_above(scree_world_stats(world).contact_count, KIND_COUNT);
    assert_near(scree_world_read_contacts(world, NULL, 0), 0, 0);
    scree_world_destroy(world);
}

static void parts_are_the_callers_triangles_and_pieces(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    const scree_vec3 corners[] = {{-4, 0, -4}, {4, 0, -4}, {4, 0, 4}, {-4, 0, 4}};
    const uint32_t indices[] = {0, 0, 1, 0, 2, 1, 0, 3, 2};
    scene_add_static(world, scene_body(scree_shape_create_mesh(world, corners, 4, indices, 3)),
                     (vector){0, 0, 0});
    scree_shape ball = scree_shape_create_sphere(world, 0.25F);
    const scree_compound_part parts[] = {{ball, {{-1, 0, 0}, {0, 0, 0, 1}}},
                                         {ball, {{1, 0, 0}, {0, 0, 0, 1}}}};
    scree_body dumbbell = scene_add(world, scene_body(scree_shape_create_compound(world, parts, 2)),
                                    (vector){0, 0.25, 0});
    scene_step(world, 10);
    assert_near(scree_body_read_contacts(world, dumbbell, contacts, CAPACITY), 2, 0);
    for (int i = 0; i < 2; i++) {
        bool right = contacts[i].point.x > 0;
        assert_near(fabs(contacts[i].point.x), 1, 1e-3);
        assert_near(contacts[i].part_a, right ? 1 : 2, 0);
        assert_near(contacts[i].part_b, right, 0);
    }
    scree_world_destroy(world);
}

enum { HEAP_COUNT = 600 };

static scree_world *create_heap(int threads, scree_body *bodies)
{
    scree_world_def def = scene_def();
    def.runtime.threads = threads;
    scree_world *world = scene_create_from(def);
    scene_add_static(world, scene_body(sheet_create(world, 8, 8, 2)), (vector){0, 0, 0});
    scree_body_def forms[KIND_COUNT];
    for (int kind = 0; kind < KIND_COUNT; kind++)
        forms[kind] = scene_body(kinds[kind]->create(world));
    test_random random = {8};
    for (int i = 0; i < HEAP_COUNT; i++) {
        scree_body_def body = forms[i % 2 ? 0 : random_index(&random, KIND_COUNT)];
        body.rotation = random_rotation(&random);
        body.linear_velocity = random_in_cube(&random, 3);
        body.linear_velocity.y -= 10;
        body.material.restitution = i % 3 ? 0 : 0.5F;
        int layer = i / 100;
        bodies[i] = scene_add(world, body, (vector){i % 10 - 5, layer + 0.6, i / 10 % 10 - 5});
    }
    return world;
}

/* It asks about so many bodies that both ways of finding their contacts are used. */
static void forces_explain_each_change_of_momentum(void **state)
{
    (void)state;
    scree_body bodies[HEAP_COUNT];
    scree_vec3 before[HEAP_COUNT];
    scree_world *world = create_heap(2, bodies);
    for (int step = 0; step < 20; step++) {
        assert_ok(scree_bodies_read(world, bodies, HEAP_COUNT,
                                    &(scree_body_arrays){.linear_velocities = before}));
        scene_step(world, 1);
        for (int i = 0; i < HEAP_COUNT; i++) {
            test_context("step %d, body %d", step, i);
            double mass = scree_body_mass(world, bodies[i]);
            vector gain = vector_scale(force_on(world, bodies[i]), TIME_STEP / mass);
            gain.y -= GRAVITY * TIME_STEP;
            assert_near(vector_distance(vector_add(vector_from(before[i]), gain),
                                        scene_read(world, bodies[i]).velocity),
                        0, 0.02);
        }
    }
    scree_world_destroy(world);
}

static void lists_agree_with_each_other_on_any_thread_count(void **state)
{
    (void)state;
    static scree_contact others[CAPACITY];
    scree_body bodies[HEAP_COUNT];
    scree_world *twin = create_heap(1, bodies);
    scree_world *world = create_heap(3, bodies);
    scene_step(twin, 15);
    scene_step(world, 15);
    assert_ok(scree_bodies_destroy(twin, bodies, 50));
    assert_ok(scree_bodies_destroy(world, bodies, 50));
    size_t count = scree_world_read_contacts(world, contacts, CAPACITY);
    assert_between(count, 100, CAPACITY);
    assert_near(scree_world_read_contacts(twin, others, count - 7), count, 0);
    assert_that(others[count - 7].a.id == 0);
    for (size_t i = 0; i < count - 7; i++)
        assert_that(contacts[i].b.id == others[i].b.id && contacts[i].force.x == others[i].force.x);
    for (int body = 50; body < HEAP_COUNT; body++) {
        size_t own = 0;
        for (size_t i = 0; i < count; i++)
            own += contacts[i].a.id == bodies[body].id || contacts[i].b.id == bodies[body].id;
        assert_near(scree_body_read_contacts(world, bodies[body], NULL, 0), own, 0);
    }
    assert_near(scree_body_read_contacts(world, bodies[0], NULL, 0), 0, 0);
    assert_last_error(SCREE_INVALID_HANDLE, "body");
    assert_near(scree_world_read_contacts(world, NULL, 1), 0, 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "out");
    scree_world_destroy(twin);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_floor_reports_the_weight_of_a_stack),
        cmocka_unit_test(friction_is_part_of_the_force),
        cmocka_unit_test(an_open_gap_is_no_contact),
        cmocka_unit_test(parts_are_the_callers_triangles_and_pieces),
        cmocka_unit_test(forces_explain_each_change_of_momentum),
        cmocka_unit_test(lists_agree_with_each_other_on_any_thread_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
