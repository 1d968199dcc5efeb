/* Every release must open version2.scree. Never make that file again. It was written from
 * create_moment(), with
 *
 *     SCREE_WRITE_SNAPSHOT=tests/snapshot/version2.scree build/tests/snapshot_version2_test
 *
 * Its physics may since have changed, so nothing here depends on the bits of a step. */
#include "fairground.h"
#include "image.h"
#include "world/world.h"

enum { ANVIL = FAIR_END, WEIGHT, DRIFTER, SUBSTEPS = 5, MAX_SUBSTEPS = 20, DRIFTING_STEPS = 3 };

#define PATH SCREE_TESTS_FOLDER "/snapshot/version2.scree"
#define STRICT_TOLERANCE 0.0005f
#define DRIFT 0.001f /* m/s */

/* The fairground, a weight that MAX_SUBSTEPS cannot hold within tolerance, and a ball that has been
 * still for a few steps. */
static scree_world *create_moment(void)
{
    scree_world *world = fair_create();
    assert_ok(scree_world_set_accuracy(world, SUBSTEPS, MAX_SUBSTEPS, STRICT_TOLERANCE));
    scene_step(world, FAIR_SETTLING_STEPS);
    scree_body_def def = scene_cube(world, 0.25);
    fair_add(world, def, (vector){20, 0.25, 0}, ANVIL);
    def.material.density *= 1000;
    fair_add(world, def, (vector){20, 0.75, 0}, WEIGHT);
    scene_step(world, 16 - DRIFTING_STEPS);
    def = scene_ball(world, 0.5);
    def.gravity_scale = 0;
    def.linear_velocity.x = DRIFT;
    fair_add(world, def, (vector){30, 5, 0}, DRIFTER);
    scene_step(world, DRIFTING_STEPS);
    return world;
}

static uint32_t row_of(const scree_world *world, int name)
{
    return bodies_row(&world->bodies, (uint32_t)fair_find(world, name).id - 1);
}

static void it_keeps_its_accuracy_levels_and_stillness(void **state)
{
    (void)state;
    image saved = image_read(PATH);
    assert_int_equal(saved.bytes[8], 2);
    scree_world *world = image_load(saved, 1);
    const scree_settings *settings = &world->settings;
    const scree_rows *rows = &world->bodies.rows;
    assert_int_equal(scree_world_list_bodies(world, NULL, 0), DRIFTER);
    assert_int_equal(scree_world_list_joints(world, NULL, 0), 5);
    assert_that(settings->substeps == SUBSTEPS && settings->max_substeps == MAX_SUBSTEPS);
    assert_that(settings->tolerance == STRICT_TOLERANCE);
    assert_near(world->bodies.fall, 9.5 * TIME_STEP * TIME_STEP, 1e-8);
    assert_that(!scree_body_is_awake(world, fair_find(world, FAIR_STACK_FOOT)));

    for (int name = ANVIL; name <= WEIGHT; name++) {
        uint32_t flags = rows->tag[row_of(world, name)].flags;
        assert_int_equal(level_substeps(settings, flags_level(flags)), MAX_SUBSTEPS);
        assert_that(flags & SCREE_IS_UNRESOLVED);
    }
    uint32_t drifter = row_of(world, DRIFTER);
    assert_int_equal(rows->tag[drifter].flags & SCREE_REFINEMENT_BITS, 0);
    assert_between(rows->history[drifter].still_time, TIME_STEP, DRIFTING_STEPS * TIME_STEP + 1e-6);
    assert_that(bodies_slot_of(&world->bodies, drifter)->still_motion.x == DRIFT);

    scene_step(world, 1);
    assert_int_equal(scree_world_stats(world).most_substeps, MAX_SUBSTEPS);
    scree_world_destroy(world);
    free(saved.bytes);
}

static void it_saves_back_to_the_same_bytes(void **state)
{
    (void)state;
    image saved = image_read(PATH);
    scree_world *world = image_load(saved, 1);
    image again = image_of(world);
    assert_int_equal(again.size, saved.size);
    assert_memory_equal(again.bytes, saved.bytes, saved.size);
    scree_world_destroy(world);
    free(again.bytes);
    free(saved.bytes);
}

int main(void)
{
    const char *path = getenv("SCREE_WRITE_SNAPSHOT");
    if (path)
        return (int)scree_world_save_file(create_moment(), path);

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_keeps_its_accuracy_levels_and_stillness),
        cmocka_unit_test(it_saves_back_to_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
