/* A world that is saved in an epoch goes on as it would have.
 *
 * Every release must open version2_epoch.scree. Never make that file again. It was written from
 * create_columns(), with SCREE_WRITE_SNAPSHOT set to its path. */
#include "cloud.h"
#include "snapshot/image.h"
#include "snapshot/seal.h"

enum { STEPS = 72, STEPS_PER_SAVE = 6 };

static void assert_in_step(const scree_world *world, const scree_world *twin)
{
    assert_that(scree_world_hash(world) == scree_world_hash(twin));
    assert_that(scree_world_stats(world).kept_contact_count ==
                scree_world_stats(twin).kept_contact_count);
}

static void twin_on_other_threads_keeps_step(void **state)
{
    (void)state;
    static cloud own;
    for (scene_form form = 0; form < SCENE_FORM_COUNT; form++) {
        cloud_create(&own, form, 3 + form);
        assert_ok(scree_world_set_threads(own.world, 1));
        int kept_steps = 0;
        for (uint64_t step = 0; step < STEPS;) {
            scree_world *twin = twin_of(own.world, 3);
            assert_same_image(own.world, twin);
            for (int i = 0; i < STEPS_PER_SAVE; i++, step++) {
                test_context("%s, step %d", scene_form_name(form), (int)step);
                cloud_meddle(own.world, &own, step);
                cloud_meddle(twin, &own, step);
                scene_step(own.world, 1);
                scene_step(twin, 1);
                assert_in_step(own.world, twin);
                kept_steps += scree_world_stats(twin).kept_contact_count > 0;
            }
            assert_same_image(own.world, twin);
            scree_world_destroy(twin);
        }
        assert_above(kept_steps, STEPS / 2.0);
        scree_world_destroy(own.world);
    }
}

static void restored_state_replays(void **state)
{
    (void)state;
    static cloud own;
    cloud_create(&own, SCENE_BALL, 5);
    for (int round = 0; round < 4; round++) {
        test_context("round %d", round);
        scene_step(own.world, 3);
        size_t size = scree_world_save_state(own.world, NULL, 0);
        void *saved = malloc(size);
        assert_that(scree_world_save_state(own.world, saved, size) == size);
        scree_world *twin = twin_of(own.world, 1);
        assert_ok(scree_body_destroy(own.world, own.bodies[round]));
        scene_step(own.world, 2 * round);
        assert_ok(scree_world_restore_state(own.world, saved, size));
        scene_step(own.world, 1);
        scene_step(twin, 1);
        assert_in_step(own.world, twin);
        assert_above(scree_world_stats(twin).kept_contact_count, 1);
        scree_world_destroy(twin);
        free(saved);
    }
    scree_world_destroy(own.world);
}

/* Columns of two cubes or two balls, of which one stands on a kinematic cube. */
static scree_world *create_columns(scree_body tops[8])
{
    scree_world *world = scene_create();
    scene_add_ground(world);
    for (int i = 0; i < 8; i++) {
        scree_body_def def = scene_ball_or_cube(world, i < 7 ? SCENE_CUBE : SCENE_BALL, 0.5);
        tops[i] = scene_add(world, def, (vector){2 * i, 1.5, 0});
        def.type = i == 0 ? SCREE_KINEMATIC : SCREE_DYNAMIC;
        scene_add(world, def, (vector){2 * i, 0.5, 0});
    }
    scene_step(world, 30);
    return world;
}

/* A seat that is lost leaves its contact out of one step, in which a body falls by g dt^2. */
static void forged_epoch_is_refused_or_harmless(void **state)
{
    (void)state;
    scree_body tops[8];
    scree_world *world = create_columns(tops);
    image data = image_of(world);
    size_t end = offset_of_section(data, "JFRE");
    size_t outcomes[3] = {0}; /* refused, ended, and going on */
    for (size_t at = offset_of_section(data, "EPOC"); at < end; at++) {
        for (unsigned flip = 1; flip < 256; flip *= 2) {
            test_context("byte %zu, bit %u", at, flip);
            data.bytes[at] ^= (uint8_t)flip;
            seal_snapshot(data.bytes, data.size);
            scree_world *forged = scree_world_load(data.bytes, data.size, NULL);
            data.bytes[at] ^= (uint8_t)flip;
            if (!forged) {
                assert_that(scree_last_error().status == SCREE_BAD_DATA);
                outcomes[0]++;
                continue;
            }
            scene_step(forged, 1);
            outcomes[scree_world_stats(forged).kept_contact_count > 0 ? 2 : 1]++;
            for (int i = 0; i < 8; i++) {
                assert_near(scene_read(forged, tops[i]).position.y,
                            scene_read(world, tops[i]).position.y, GRAVITY * TIME_STEP * TIME_STEP);
            }
            scree_world_destroy(forged);
        }
    }
    assert_that(outcomes[0] > 0 && outcomes[1] > 0 && outcomes[2] > 0);
    free(data.bytes);
    scree_world_destroy(world);
}

static void stored_epoch_of_version_2_goes_on(void **state)
{
    (void)state;
    enum { COUNT = 17 };
    image saved = image_read(SCREE_TESTS_FOLDER "/snapshot/version2_epoch.scree");
    scree_world *world = image_load(saved, 1);
    scree_body bodies[COUNT];
    assert_that(scree_world_list_bodies(world, bodies, COUNT) == COUNT);
    scene_step(world, 1);
    assert_above(scree_world_stats(world).kept_contact_count, 1);
    scene_step(world, STEPS_PER_SECOND);
    for (int i = 1; i < COUNT; i++) {
        int column = (i - 1) / 2;
        vector built = {2 * column, i % 2 + 0.5, 0};
        assert_below(vector_distance(scene_read(world, bodies[i]).position, built), 2 * TOLERANCE);
    }
    free(saved.bytes);
    scree_world_destroy(world);
}

int main(void)
{
    const char *path = getenv("SCREE_WRITE_SNAPSHOT");
    scree_body tops[8];
    if (path)
        return (int)scree_world_save_file(create_columns(tops), path);

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twin_on_other_threads_keeps_step),
        cmocka_unit_test(restored_state_replays),
        cmocka_unit_test(stored_epoch_of_version_2_goes_on),
        cmocka_unit_test(forged_epoch_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
