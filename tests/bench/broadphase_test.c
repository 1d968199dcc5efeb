/* The classic broadphases find exactly the pairs that testing all pairs finds. */
#include "support/test.h"

#include "broadphase/motion.h"

#include <string.h>

static int compare_pairs(const void *left, const void *right)
{
    const box_pair *a = left;
    const box_pair *b = right;
    return a->a != b->a ? (a->a > b->a) - (a->a < b->a) : (a->b > b->b) - (a->b < b->b);
}

static void find_sorted(const bench_method *method, void *state, const bench_motion *swarm,
                        pair_list *found)
{
    found->count = 0;
    method->find_pairs(state, swarm->boxes, swarm->count, found);
    if (found->count > 0) {
        qsort(found->pairs, found->count, sizeof(box_pair), compare_pairs);
    }
}

/* Returns the number of pairs over all frames. */
static size_t expect_agreement(bench_motion *swarm, int frames, const char *name)
{
    void *states[METHOD_COUNT];
    for (size_t i = 0; i < METHOD_COUNT; i++) {
        states[i] = classic_methods[i]->create(swarm->boxes, swarm->count);
    }
    pair_list expected = {0};
    pair_list found = {0};
    size_t total = 0;
    for (int frame = 0; frame < frames; frame++) {
        find_sorted(&all_pairs_method, NULL, swarm, &expected);
        total += expected.count;
        for (size_t i = 1; i < METHOD_COUNT; i++) {
            test_context("%s, %u boxes, %s, frame %d", classic_methods[i]->name, swarm->count, name,
                         frame);
            find_sorted(classic_methods[i], states[i], swarm, &found);
            assert_near(found.count, expected.count, 0);
            assert_that(found.count == 0 ||
                        memcmp(found.pairs, expected.pairs, found.count * sizeof(box_pair)) == 0);
        }
        /* Several frames' travel, so that boxes leave their margins and change order. */
        for (int skipped = 0; skipped < 3; skipped++) {
            motion_advance(swarm);
        }
    }
    for (size_t i = 0; i < METHOD_COUNT; i++) {
        classic_methods[i]->destroy(states[i]);
    }
    free(expected.pairs);
    free(found.pairs);
    return total;
}

static void methods_agree_on_every_motion(void **state)
{
    (void)state;
    enum { BOXES = 1000, FRAMES = 8 };
    for (motion_kind kind = 0; kind < MOTION_COUNT; kind++) {
        bench_motion swarm = motion_create(kind, BOXES);
        assert_above(expect_agreement(&swarm, FRAMES, motion_name(kind)), 0.5 * BOXES * FRAMES);
        motion_destroy(&swarm);
    }
}

static void methods_agree_on_very_few_boxes(void **state)
{
    (void)state;
    for (uint32_t count = 1; count <= 9; count++) {
        bench_motion swarm = motion_create(MOTION_UNIFORM, count);
        expect_agreement(&swarm, 20, "few");
        motion_destroy(&swarm);
    }
}

static void coincident_boxes_all_pair(void **state)
{
    (void)state;
    enum { BOXES = 60 };
    bench_motion swarm = motion_create(MOTION_UNIFORM, BOXES);
    for (uint32_t i = 0; i < BOXES; i++) {
        swarm.boxes[i] = (bench_box){{-1, -1, -1}, {1, 1, 1}};
    }
    assert_int_equal(expect_agreement(&swarm, 1, "coincident"), BOXES * (BOXES - 1) / 2);
    motion_destroy(&swarm);
}

static void boxes_that_only_touch_pair(void **state)
{
    (void)state;
    enum { BOXES = 64 };
    bench_motion swarm = motion_create(MOTION_UNIFORM, BOXES);
    for (uint32_t i = 0; i < BOXES; i++) {
        swarm.boxes[i] = (bench_box){{(float)i - 32, 0, 0}, {(float)i - 31, 1, 1}};
    }
    assert_int_equal(expect_agreement(&swarm, 1, "a row"), BOXES - 1);
    motion_destroy(&swarm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(methods_agree_on_every_motion),
        cmocka_unit_test(methods_agree_on_very_few_boxes),
        cmocka_unit_test(coincident_boxes_all_pair),
        cmocka_unit_test(boxes_that_only_touch_pair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
