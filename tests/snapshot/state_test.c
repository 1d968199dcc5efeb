/* A restored state goes on bit for bit, and one that is refused changes nothing. */
#include "fairground.h"
#include "faults/ledger.h"
#include "image.h"
#include "snapshot/format.h"
#include "support/refusal.h"

static image state_of(const scree_world *world)
{
    size_t size = scree_world_save_state(world, NULL, 0);
    image saved = {malloc(size), size};
    assert_that(size > 0 && scree_world_save_state(world, saved.bytes, size) == size);
    return saved;
}

static void assert_image(const scree_world *world, image expected)
{
    image now = image_of(world);
    assert_that(now.size == expected.size && memcmp(now.bytes, expected.bytes, now.size) == 0);
    free(now.bytes);
}

static scree_body any_body(const scree_world *world, test_random *random)
{
    scree_body bodies[256];
    size_t count = scree_world_list_bodies(world, bodies, 256);
    return bodies[1 + random_index(random, (uint32_t)count - 1)];
}

/* A random call that makes and destroys no shape. Some are refused. */
static void alter(scree_world *world, test_random *random)
{
    scree_body body = any_body(world, random);
    scree_body_def def;
    scree_body_def other;
    assert_ok(scree_bodies_read_defs(world, &body, 1, &def));
    scree_body model = any_body(world, random);
    assert_ok(scree_bodies_read_defs(world, &model, 1, &other));
    scree_vec3 v = random_in_cube(random, 1);
    scree_joint_def joint = scree_joint_def_default();
    switch (random_index(random, 14)) {
    case 0:
        def.type = (scree_body_type)random_index(random, 3);
        break;
    case 1:
        def.shape = other.shape;
        break;
    case 2:
        def.scale *= 1 + v.x / 8;
        break;
    case 3:
        def.mass_properties =
            (scree_mass_properties){v.x > -0.5f ? 40 : 0, .centre = {0, v.y > 0 ? v.y / 8 : 0, 0}};
        def.mass_properties.inertia = v.z > 0 ? (scree_vec3){2, 3, 4} : (scree_vec3){0, 0, 0};
        break;
    case 4:
        def.locks = v.x > 0 ? random_index(random, 64) : 0;
        break;
    case 5:
        def.group = random_index(random, 3);
        def.one_way = v.x > 0 ? v : (scree_vec3){0, 0, 0};
        break;
    case 6:
        def.position.x += (double)v.x / 4;
        break;
    case 7:
    case 8:
        assert_ok(scree_bodies_set_awake(world, &body, 1, v.x > 0.5f));
        return;
    case 9:
        scree_body_destroy(world,
                           scree_world_list_bodies(world, NULL, 0) > 12 ? body : (scree_body){0});
        return;
    case 10:
        scree_body_apply_force(world, body, (scree_vec3){500 * v.x, 0, 0}, def.position);
        return;
    case 11:
        joint.a = fair_find(world, FAIR_FLOOR);
        joint.b = body;
        joint.frame_a.position = def.position;
        scree_joint_create(world, &joint);
        return;
    default:
        def.position.y += 1.5;
        scree_body_create(world, &def);
        return;
    }
    scree_bodies_update(world, &body, 1, &def);
}

/* The fairground, with no destroyed shape that could go with its last body. */
static scree_world *create_yard(void)
{
    scree_world *world = fair_create();
    scree_body stack[] = {fair_find(world, FAIR_STACK_FOOT), fair_find(world, FAIR_STACK_TOP)};
    scree_body_def defs[2];
    assert_ok(scree_bodies_read_defs(world, stack, 2, defs));
    defs[0].shape = defs[1].shape = scene_cube(world, 0.25).shape;
    assert_ok(scree_bodies_update(world, stack, 2, defs));
    scene_step(world, FAIR_SETTLING_STEPS);
    return world;
}

static void play(scree_world *world, test_random *random, int steps)
{
    for (int step = 0; step < steps; step++) {
        scene_step(world, 1);
        for (uint32_t i = random_index(random, 3); i > 0; i--)
            alter(world, random);
    }
}

static void assert_same_sight(const scree_world *world, const scree_world *twin)
{
    for (int x = -8; x <= 14; x++) {
        scree_ray ray = {{x, 9, 0.01}, {0, -10, 0}};
        scree_hit a = scree_cast_ray(world, ray, NULL);
        scree_hit b = scree_cast_ray(twin, ray, NULL);
        assert_that(SAME_FIELD(a, b, body) && SAME_FIELD(a, b, fraction));
    }
    assert_that(scree_world_read_contacts(world, NULL, 0) ==
                scree_world_read_contacts(twin, NULL, 0));
    assert_that(scree_world_list_moved_bodies(world, NULL, 0) ==
                scree_world_list_moved_bodies(twin, NULL, 0));
}

/* One world strays and is restored, one is loaded anew, and the third only goes on. */
static void world_that_strays_and_is_restored_keeps_in_step(void **state)
{
    (void)state;
    const char *chosen = getenv("SCREE_SEED");
    for (uint64_t seed = 1; seed <= 4; seed++) {
        scree_world *steady = create_yard();
        scree_world *world = create_yard();
        test_random straying = {seed + 4 * (chosen ? strtoull(chosen, NULL, 10) : 0)};
        test_random script = {~straying.state};
        for (int round = 0; round < 25; round++) {
            test_context("seed %d, round %d", (int)seed, round);
            image saved = state_of(world);
            play(world, &straying, round % 4);
            assert_ok(scree_world_restore_state(world, saved.bytes, saved.size));
            free(saved.bytes);
            assert_same_image(world, steady);
            assert_same_sight(world, steady);
            scree_world *loaded = twin_of(world, 1);
            test_random copies[2] = {script, script};
            play(steady, &script, 3);
            play(world, &copies[0], 3);
            play(loaded, &copies[1], 3);
            assert_same_image(world, steady);
            assert_same_image(loaded, steady);
            assert_same_sight(loaded, steady);
            scree_world_destroy(loaded);
        }
        scree_world_destroy(steady);
        scree_world_destroy(world);
    }
}

static void seal_state(image data)
{
    scree_writer out = {data.bytes, 0};
    put_header(&out, (scree_snapshot_header){SCREE_STATE_MAGIC, SCREE_SNAPSHOT_VERSION, data.size,
                                             checksum_share(data.bytes + SCREE_SIZE_header,
                                                            data.size - SCREE_SIZE_header,
                                                            SCREE_SIZE_header)});
}

/* With a true checksum, damage is found only when the world has been half replaced. */
static void damaged_state_is_refused_whole(void **state)
{
    (void)state;
    scree_world *world = create_yard();
    test_random random = {5};
    play(world, &random, 20);
    image saved = state_of(world);
    int late_refusals = 0;
    for (int level_changes = 0; level_changes < 2; level_changes++) {
        scene_step(world, 2);
        if (level_changes)
            assert_ok(scree_body_set_pose(world, fair_find(world, FAIR_FLOOR),
                                          (scree_pose){{0, -0.01, 0}, {0, 0, 0, 1}}));
        image before = image_of(world);
        image present = state_of(world);
        for (size_t at = (size_t)level_changes; at < saved.size; at += 11) {
            test_context("byte %zu, level changed %d", at, level_changes);
            saved.bytes[at] ^= 0x81;
            assert_that(scree_world_restore_state(world, saved.bytes, saved.size) ==
                        SCREE_BAD_DATA);
            seal_state(saved);
            if (scree_world_restore_state(world, saved.bytes, saved.size) == SCREE_OK)
                assert_ok(scree_world_restore_state(world, present.bytes, present.size));
            else
                late_refusals++;
            assert_image(world, before);
            saved.bytes[at] ^= at < SCREE_SIZE_header ? 0 : 0x81;
            seal_state(saved);
        }
        assert_refused(scree_world_restore_state(world, saved.bytes, saved.size - 8),
                       SCREE_BAD_DATA, "truncated");
        assert_refused(scree_world_restore_state(world, before.bytes, before.size), SCREE_BAD_DATA,
                       "not a state");
        scree_world *twin = image_load(before, 1);
        scene_step(world, 5);
        scene_step(twin, 5);
        assert_same_image(world, twin);
        assert_same_sight(world, twin);
        scree_world_destroy(twin);
        free(before.bytes);
        free(present.bytes);
    }
    assert_above(late_refusals, 100);
    assert_that(!scree_world_load(saved.bytes, saved.size, NULL));
    assert_last_error(SCREE_BAD_DATA, "is a state");
    free(saved.bytes);
    scree_world_destroy(world);
}

static void restore_without_memory_changes_nothing(void **state)
{
    (void)state;
    scree_world *yard = create_yard();
    test_random random = {6};
    play(yard, &random, 30);
    image start = image_of(yard);
    for (int level_changes = 0; level_changes < 2; level_changes++) {
        for (size_t allowed = 0, done = 0; !done; allowed++) {
            test_context("%zu allocations, level changed %d", allowed, level_changes);
            ledger book = {0};
            scree_runtime runtime = ledger_runtime(&book, 1);
            scree_world *world = scree_world_load(start.bytes, start.size, &runtime);
            image saved = state_of(world);
            assert_ok(scree_body_destroy(
                world, fair_find(world, level_changes ? FAIR_FLOOR : FAIR_NAPPER)));
            scene_step(world, 1);
            image before = image_of(world);
            book.first_refused = book.requests + allowed;
            book.refused_in_turn = SIZE_MAX;
            scree_status status = scree_world_restore_state(world, saved.bytes, saved.size);
            book.refused_in_turn = 0;
            done = status == SCREE_OK;
            assert_that(done ? allowed > 0 : status == SCREE_OUT_OF_MEMORY);
            assert_image(world, done ? start : before);
            scene_step(world, 1);
            scree_world_destroy(world);
            assert_balanced(book);
            free(saved.bytes);
            free(before.bytes);
        }
    }
    free(start.bytes);
    scree_world_destroy(yard);
}

/* The two fields differ in one height, and not in their bounds. */
static scree_world *create_field(float middle, int static_count)
{
    scree_world *world = scene_create();
    const float heights[] = {0, 0, 0, 0, middle, 0, 0, 0, 1};
    scene_add_static(world, scene_body(scree_shape_create_height_field(world, heights, 3, 3, 2)),
                     (vector){0, 0, 0});
    scree_body_def cube = scene_cube(world, 0.5);
    for (int i = 0; i < static_count; i++)
        scene_add_static(world, cube, (vector){10 + i, 0, 0});
    scene_add(world, cube, (vector){10, 1.2, 0});
    return world;
}

static void state_of_other_shapes_is_refused(void **state)
{
    (void)state;
    test_context("a height field");
    scree_world *worlds[] = {create_field(0.25f, 1), create_field(0.25f, 1), create_field(0.5f, 1)};
    scene_step(worlds[0], 20);
    image saved = state_of(worlds[0]);
    assert_ok(scree_world_restore_state(worlds[1], saved.bytes, saved.size));
    assert_same_image(worlds[0], worlds[1]);
    image before = image_of(worlds[2]);
    assert_refused(scree_world_restore_state(worlds[2], saved.bytes, saved.size), SCREE_BAD_DATA,
                   "other shapes");
    assert_image(worlds[2], before);

    test_context("a shape that has gone");
    scree_body bodies[3];
    scree_shape shapes[2];
    scree_world_list_bodies(worlds[0], bodies, 3);
    scree_world_list_shapes(worlds[0], shapes, 2);
    assert_ok(scree_bodies_destroy(worlds[0], bodies + 1, 2));
    assert_ok(scree_shape_destroy(worlds[0], shapes[1]));
    assert_refused(scree_world_restore_state(worlds[0], saved.bytes, saved.size), SCREE_BAD_DATA,
                   "was destroyed");
    for (int i = 0; i < 3; i++)
        scree_world_destroy(worlds[i]);
    free(saved.bytes);
    free(before.bytes);
}

/* Its bytes are spoilt, which would be found if they were read. */
static void level_is_read_only_if_it_has_changed(void **state)
{
    (void)state;
    test_context("2,000 static cubes");
    scree_world *world = create_field(0.25f, 2000);
    scene_step(world, 5);
    image before = image_of(world);
    image saved = state_of(world);
    scene_step(world, 20);
    saved.bytes[saved.size / 2] ^= 1;
    assert_ok(scree_world_restore_state(world, saved.bytes, saved.size));
    assert_image(world, before);

    scree_body bodies[2];
    scree_world_list_bodies(world, bodies, 2);
    assert_ok(scree_body_set_pose(world, bodies[1], (scree_pose){{0, -9, 0}, {0, 0, 0, 1}}));
    assert_refused(scree_world_restore_state(world, saved.bytes, saved.size), SCREE_BAD_DATA,
                   "checksum");
    saved.bytes[saved.size / 2] ^= 1;
    assert_ok(scree_world_restore_state(world, saved.bytes, saved.size));
    assert_image(world, before);
    scree_world_destroy(world);
    free(saved.bytes);
    free(before.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(world_that_strays_and_is_restored_keeps_in_step),
        cmocka_unit_test(damaged_state_is_refused_whole),
        cmocka_unit_test(restore_without_memory_changes_nothing),
        cmocka_unit_test(state_of_other_shapes_is_refused),
        cmocka_unit_test(level_is_read_only_if_it_has_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
